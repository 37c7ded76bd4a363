"""Censored and truncated fits, against a likelihood written with SciPy."""

import numpy as np
import pytest
from families import ROWS
from scipy import optimize

import akaike as ak

MODELS = [row.typical[0] for row in ROWS.values()]


def observe(model, design, n=300):
    rng = np.random.default_rng(21)
    x, censoring, window = model.sample(n, rng), np.zeros(n, int), None
    if design != "truncated":
        low, high = model.ppf(rng.uniform(0.05, 0.2, n)), model.ppf(rng.uniform(0.7, 0.99, n))
        censoring = (x > high).astype(int) - (x < low) * (design == "both sides")
    if design in ("truncated", "truncated and censored"):
        window = (model.ppf(0.02), model.ppf(0.995))
    keep = np.ones(n, bool) if window is None else (x > window[0]) & (x < window[1])
    if censoring.any():
        x = np.select([censoring == 1, censoring == -1], [high, low], x)
    return x[keep], censoring[keep], window


def scipy_loglik(model, x, censoring, window):
    frozen = model.to_scipy()
    low, high = frozen.cdf(window or (-np.inf, np.inf))
    cdf = frozen.cdf(x)
    with np.errstate(all="ignore"):
        chance = np.choose(censoring + 1, [cdf - low, frozen.pdf(x), high - cdf])
        return np.log(chance / (high - low)).sum()


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize("design", ["right", "both sides", "truncated", "truncated and censored"])
def test_reaches_the_maximum(model, design):
    data = x, censoring, window = observe(model, design)
    fit = ak.fit(x, model.name, censoring=censoring, truncation=window)
    assert fit.n_obs == len(x)
    assert fit.loglik == pytest.approx(scipy_loglik(fit.model, *data), abs=1e-6)
    assert fit.loglik >= scipy_loglik(model, *data)
    for name, value in fit.params.items():
        for factor in (0.999, 1.001):
            nearby = type(model)(**fit.params | {name: value * factor})
            assert not scipy_loglik(nearby, *data) > fit.loglik + 1e-6


def test_exponential_has_a_closed_form():
    x = np.array([1.0, 2.5, 0.4, 3.0, 3.0, 3.0])
    fit = ak.fit(x, "exponential", censoring=x == 3, truncation=(0.25, None))
    rate = 3 / (x - 0.25).sum()
    assert fit.params["rate"] == pytest.approx(rate, rel=1e-8)
    assert fit.stderr["rate"] == pytest.approx(rate / 3**0.5, rel=1e-5)


def test_one_failure_among_many_survivors():
    x = np.r_[3.0, np.linspace(1, 10, 30), 0.0]
    censoring = np.r_[0, np.ones(31)]
    fit = ak.fit(x, "weibull", censoring=censoring)
    # With the scale profiled out, the shape solves 1/k + log 3 = Σ xᵏ log x / Σ xᵏ.
    shape = optimize.brentq(
        lambda k: 1 / k + np.log(3) - np.average(np.log(x[:-1]), weights=x[:-1] ** k), 0.1, 20
    )
    assert fit.params["shape"] == pytest.approx(shape, rel=1e-6)
    assert fit.n_obs == 32


@pytest.mark.parametrize("family", ["normal", "laplace", "student_t", "gumbel", "uniform"])
def test_an_offset_and_weights(family):
    x, censoring, _ = observe(ROWS[family].typical[0], "both sides", 80)
    far, counts = x + 1e9, np.arange(80) % 3
    shifted = ak.fit(far, family, censoring=censoring, weights=counts)
    plain = ak.fit((far - 1e9).repeat(counts), family, censoring=censoring.repeat(counts))
    assert shifted.loglik == pytest.approx(plain.loglik, abs=1e-5)
    np.testing.assert_allclose([*shifted.stderr.values()], [*plain.stderr.values()], rtol=0.03)


def test_a_likelihood_that_levels_off_is_no_fit():
    # Above the cut, the data is wider than an exponential, which the normal only approaches.
    x = 1 + np.random.default_rng(22).gamma(0.6, size=200)
    with pytest.raises(ak.FitError, match="no maximum was reached"):
        ak.fit(x, "normal", truncation=(1, None))


@pytest.mark.parametrize("offset", [1e6, 1e9])
@pytest.mark.parametrize("design", ["right", "both sides", "truncated and censored"])
@pytest.mark.parametrize(
    ("name", "limit"), [("gamma", "normal"), ("lognormal", "normal"), ("weibull", "gumbel_min")]
)
def test_a_positive_family_far_from_zero_fits_as_its_limit(name, limit, design, offset):
    x, censoring, window = observe(ak.Normal(), design, n=60)
    near = ak.fit(x, limit, censoring=censoring, truncation=window)
    window = window and tuple(np.add(window, offset))
    far = ak.fit(x + offset, name, censoring=censoring, truncation=window)
    assert far.status == "ok"
    assert far.loglik == pytest.approx(near.loglik, abs=1e-3)
    assert far.model.ppf([0.1, 0.9]) - offset == pytest.approx(near.model.ppf([0.1, 0.9]), abs=1e-4)


@pytest.mark.parametrize("model", [ak.LogNormal(5, 0.002), ak.Weibull(500, 7)], ids=repr)
def test_a_narrow_family_with_one_parameter_held_at_its_estimate(model):
    x, censoring, _ = observe(model, "both sides")
    free = ak.fit(x, model.name, censoring=censoring)
    for name, value in free.params.items():
        held = ak.fit(x, model.name, censoring=censoring, fixed={name: value})
        assert held.loglik == pytest.approx(scipy_loglik(free.model, x, censoring, None), abs=1e-7)


def test_an_exponential_forgets_a_distant_truncation():
    x = ak.Exponential().sample(50, rng=0) + 1e9
    fit = ak.fit(x, "exponential", truncation=(1e9, None))
    assert fit.params["rate"] == pytest.approx(1 / np.mean(x - 1e9), rel=1e-6)


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
@pytest.mark.parametrize("seed", [219, 428])
def test_a_ridge_that_levels_off_is_not_a_maximum(seed, unit):
    rng = np.random.default_rng(seed)
    x = ak.LogNormal(1, 0.6).sample(rng.choice([12, 40, 200]), rng) * unit
    low, high = np.quantile(x, [0.25, 0.85])
    with pytest.raises(ak.FitError, match="run off"):
        ak.fit(x[(x > low) & (x < high)], "lognormal", truncation=(low, high))


@pytest.mark.parametrize("seed", range(12))
def test_a_truncated_laplace_finds_the_best_kink(seed):
    x = ak.Laplace(3, 2).sample(60, rng=seed)
    window = tuple(np.quantile(x, [0.25, 0.85]))
    x = x[(x > window[0]) & (x < window[1])]
    exact = np.zeros(len(x), int)
    best = max(scipy_loglik(ak.Laplace(loc, 2), x, exact, window) for loc in x)
    assert ak.fit(x, "laplace", truncation=window, fixed={"scale": 2}).loglik > best - 1e-9


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_tails_that_grow_ever_heavier_are_not_a_maximum(unit):
    x, fixed = np.linspace(-4, 4, 50) * unit, {"loc": 0, "scale": unit}
    with pytest.raises(ak.FitError, match="run off"):
        ak.fit(x, "pearson7", truncation=(-4.1 * unit, 4.1 * unit), fixed=fixed)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("uniform", {"fixed": {"low": 10}}, r"x\[0\] is 0.0, outside the support"),
        ("uniform", {"fixed": {"high": 2}, "censoring": [1, 0, 0, 0]}, r"x\[2\] is 3.0, outside"),
        ("gamma", {"censoring": [-1, 0, 0, 0]}, r"x\[0\] is 0.0 and censored"),
        ("normal", {"censoring": [0, 0, 0, 1], "truncation": (-1, 9)}, r"x\[3\] is 9.0 and cens"),
    ],
)
def test_an_impossible_observation_is_named(name, options, message):
    with pytest.raises(ak.FitError, match=message):
        ak.fit([0.0, 1.0, 3.0, 9.0], name, **options)


def test_errors_beside_a_kink_come_from_the_observed_information():
    # Neither family is true, so the scores' variance would give other errors.
    x = ak.LogNormal(8, 1.5).sample(3000, rng=23)
    x = x[x > 5000]
    pareto = ak.fit(x, "pareto", truncation=(5000, None))
    assert pareto.stderr["shape"] == pytest.approx(pareto.params["shape"] / len(x) ** 0.5, rel=1e-4)
    laplace = ak.fit(x, "laplace", truncation=(5000, None), fixed={"loc": 0})
    expected = (x.mean() - 5000) / len(x) ** 0.5
    assert laplace.stderr["scale"] == pytest.approx(expected, rel=1e-4)


def assert_stationary(fit, *data):
    """A parabola through SciPy's likelihood, along each parameter, peaks at the estimate."""
    at = scipy_loglik(fit.model, *data)
    assert fit.loglik == pytest.approx(at, rel=1e-11)
    for name, value in fit.params.items():
        step = 1e-2 * fit.stderr[name]
        moved = (type(fit.model)(**fit.params | {name: value + way * step}) for way in (-1, 1))
        below, above = (scipy_loglik(model, *data) for model in moved)
        assert abs(above - below) / (2 * at - above - below) < 2e-2


@pytest.mark.parametrize(
    "model", [m for m in MODELS if m.name not in ("uniform", "pareto", "laplace")], ids=repr
)
@pytest.mark.parametrize("design", ["both sides", "truncated and censored"])
def test_many_distinct_censored_values(model, design):
    data = x, censoring, window = observe(model, design, 16_000)
    assert_stationary(ak.fit(x, model.name, censoring=censoring, truncation=window), *data)


def test_censored_values_in_clusters_far_apart():
    rng = np.random.default_rng(3)
    limits = np.r_[rng.normal(size=1500), rng.normal(-300, 1, 1100), rng.normal(300, 1, 900)]
    x, censoring = np.r_[rng.standard_cauchy(3000), limits], np.repeat([0, 1], [3000, 3500])
    assert_stationary(ak.fit(x, "cauchy", censoring=censoring), x, censoring, None)


@pytest.mark.parametrize("fixed", [None, "shape", "scale"])
def test_a_left_censored_pareto_far_from_zero(fixed):
    excess = np.random.default_rng(4).exponential(size=200)
    far, censoring = 1e9 + np.maximum(excess, 0.3), np.where(excess < 0.3, -1, 0)
    near = np.exp(1e9 * np.log1p((far - 1e9) / 1e9))
    held = [{fixed: 1e9}, {fixed: 1.0}] if fixed else [None, None]
    fit = ak.fit(far, "pareto", censoring=censoring, fixed=held[0])
    plain = ak.fit(near, "pareto", censoring=censoring, fixed=held[1])
    assert fit.params["shape"] == pytest.approx(1e9 * plain.params["shape"], rel=1e-6)
    assert fit.params["scale"] - 1e9 == pytest.approx(np.log(plain.params["scale"]), abs=1e-6)


@pytest.mark.parametrize("n", [100, 7000])
@pytest.mark.parametrize("seed", range(5))
def test_a_truncated_pareto_whose_shape_falls_to_zero(n, seed):
    x = np.random.default_rng(seed).uniform(1, 9, n)
    with pytest.raises(ak.FitError, match="no maximum"):
        ak.fit(x, "pareto", truncation=(1, 9))


def test_a_uniform_whose_end_stops_at_a_censored_value():
    x = np.r_[np.linspace(1, 2, 12), np.repeat([0.9, 1.2, 1.9], [41, 30, 15])]
    censoring = np.repeat([0, 1, -1, 1], [12, 41, 30, 15])
    fit = ak.fit(x, "uniform", censoring=censoring)
    grid = [(low, high) for low in np.linspace(0.5, 1, 51) for high in np.linspace(2, 3, 51)]
    best = max(scipy_loglik(ak.Uniform(*ends), x, censoring, None) for ends in grid)
    assert best <= fit.loglik < best + 0.01


@pytest.mark.parametrize("seed", range(12))
def test_a_censored_laplace_is_level_or_kinked_at_its_location(seed):
    rng = np.random.default_rng(seed)
    life, limit = rng.laplace(size=5000), rng.laplace(size=5000)
    x, censoring = np.minimum(life, limit), (life > limit).astype(int)
    fit = ak.fit(x, "laplace", censoring=censoring)
    loc, scale = fit.params.values()
    for step in (-1e-5, 1e-5):
        assert scipy_loglik(ak.Laplace(loc + step, scale), x, censoring, None) < fit.loglik + 1e-8
