"""Every family's fit reaches the maximum, in any units."""

import math
import tracemalloc
import warnings

import mpmath as mp
import numpy as np
import pytest
from families import ROWS, TYPICAL
from scipy import optimize, special, stats

import akaike as ak

MODELS = [row.typical[0] for row in ROWS.values()]
#: The families that a change of units maps onto themselves.
SCALABLE = [model for model in MODELS if model.name not in ("beta", "chi2")]
LOCATED = [model for model in MODELS if {"loc", "low"} & set(model.params)]
#: What SciPy must hold fixed to fit the same parameters.
FROM_ZERO = ["exponential", "lognormal", "gamma", "weibull", "genpareto", "pareto"]
HELD = {name: {"floc": 0} for name in FROM_ZERO}
HELD |= {name: {"floc": 0, "fscale": 1} for name in ["chi2", "beta"]}


def best_of_scipy(model, x):
    """The higher of SciPy's fits from its own start and from the truth."""
    frozen = model.to_scipy()
    *shapes, loc, scale = (*frozen.args, 0, 1)[: frozen.dist.numargs + 2]
    held = HELD.get(model.name, {})
    guesses = {key: v for key, v in (("loc", loc), ("scale", scale)) if f"f{key}" not in held}
    with warnings.catch_warnings(action="ignore"):
        fits = [frozen.dist.fit(x, **held), frozen.dist.fit(x, *shapes, **guesses, **held)]
        return max(-frozen.dist.nnlf(fit, x) for fit in fits)


@pytest.mark.parametrize("model", TYPICAL, ids=repr)
@pytest.mark.parametrize("n", [40, 400])
def test_never_below_scipy(model, n):
    x = model.sample(n, rng=n)
    best = best_of_scipy(model, x)
    for unit in [1.0] if model.name in ("beta", "chi2") else [1e-12, 1.0, 1e12]:
        fit = ak.fit(x * unit, model.name)
        assert fit.loglik + n * math.log(unit) > best - 1e-7
        assert fit.loglik == pytest.approx(fit.model.to_scipy().logpdf(x * unit).sum(), abs=1e-6)


@pytest.mark.parametrize("model", SCALABLE, ids=repr)
@pytest.mark.parametrize("unit", [1e-200, 1e-12, 1e12, 1e200])
@pytest.mark.parametrize("n", [60, 6000])
def test_units_change_only_what_they_must(model, unit, n):
    x = model.sample(n, rng=7)
    plain, scaled = ak.fit(x, model.name), ak.fit(x * unit, model.name)
    assert scaled.status == plain.status
    assert scaled.loglik + n * math.log(unit) == pytest.approx(plain.loglik, abs=1e-11 * n)
    p = [0.05, 0.5, 0.95]
    np.testing.assert_allclose(scaled.model.ppf(p) / unit, plain.model.ppf(p), rtol=1e-7)


@pytest.mark.parametrize("model", LOCATED, ids=repr)
@pytest.mark.parametrize("n", [60, 6000])
def test_a_shift_moves_only_the_location(model, n):
    far = model.sample(n, rng=8) + 1e9
    plain, shifted = ak.fit(far - 1e9, model.name), ak.fit(far, model.name)
    assert shifted.loglik == pytest.approx(plain.loglik, abs=1e-6)
    for name, value in plain.params.items():
        moved = 1e9 * (name in ("loc", "low", "high"))
        assert shifted.params[name] - moved == pytest.approx(value, rel=1e-7, abs=3e-16 * moved)


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize("n", [100, 5000])
def test_fixing_a_parameter(model, n):
    x = model.sample(n, rng=9)
    free = ak.fit(x, model.name)
    for name, truth in model.params.items():
        again = ak.fit(x, model.name, fixed={name: free.params[name]})
        assert again.loglik == pytest.approx(free.loglik, abs=1e-7)
        fit = ak.fit(x, model.name, fixed={name: truth})
        assert (fit.params[name], fit.n_params) == (truth, free.n_params - 1)
        assert fit.loglik == pytest.approx(fit.model.loglik(x), abs=1e-7)
        assert model.loglik(x) - 1e-9 <= fit.loglik <= free.loglik + 1e-9
    assert ak.fit(x, model.name, fixed=model.params).aic == pytest.approx(-2 * model.loglik(x))


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize("n", [50, 5000])
def test_weights_are_frequencies(model, n):
    x, counts = model.sample(n, rng=10), np.random.default_rng(n).integers(0, 4, n)
    weighted, repeated = ak.fit(x, model.name, weights=counts), ak.fit(x.repeat(counts), model.name)
    assert weighted.n_obs == repeated.n_obs
    assert weighted.loglik == pytest.approx(repeated.loglik, rel=1e-11)
    assert weighted.params == pytest.approx(repeated.params, rel=1e-6)
    tiny = ak.fit(x, model.name, weights=counts * 1e-9)
    assert tiny.params == pytest.approx(weighted.params, rel=1e-6)


ORDERS = {
    "random": lambda x: x,
    "sorted": np.sort,
    "tied": lambda x: np.r_[x[1:].round(), 9],
    "periodic": lambda x: np.arange(len(x)) % 2,
    "up and down": lambda x: np.r_[np.sort(x)[::2], np.sort(x)[1::2][::-1]],
    "nearly constant": lambda x: np.r_[np.zeros(len(x) - 1), 1],
}


@pytest.mark.parametrize("order", ORDERS.values(), ids=ORDERS)
def test_laplace_location_is_the_median(order):
    for n in [*range(2, 70), 2048, 2049, 3000, 3001, 20000, 300_001]:
        x = order(np.random.default_rng(n).normal(size=n))
        assert ak.fit(x, "laplace").params["loc"] == np.median(x)


@pytest.mark.parametrize("scale", [1e-3, 0.7, 1e3])
@pytest.mark.parametrize("n", [1, 30, 5000])
def test_extremes_of_a_known_scale_have_a_closed_form(scale, n):
    x = ak.Gumbel(3, 2).sample(n, rng=n)
    loc = -scale * special.logsumexp(-x / scale, b=1 / n)
    fits = [
        ak.fit(x, "gumbel", fixed={"scale": scale}),
        ak.fit(-x, "gumbel_min", fixed={"scale": scale}),
        ak.fit(np.exp(-x), "weibull", fixed={"shape": 1 / scale}),
    ]
    found = [fits[0].params["loc"], -fits[1].params["loc"], -math.log(fits[2].params["scale"])]
    assert found == pytest.approx([loc] * 3, abs=1e-14 * (1 + scale))
    loglik = stats.gumbel_r(loc, scale).logpdf(x).sum()
    assert [fit.loglik for fit in fits] == pytest.approx([loglik, loglik, loglik + x.sum()], 1e-12)


@pytest.mark.parametrize("shape", [0.02, 0.2, 0.3, 1, 7, 90, 1e4])
@pytest.mark.parametrize("n", [20, 64, 65])
@mp.workdps(40)
def test_the_gammas_shape_solves_its_equation(shape, n):
    x = ak.Gamma(shape, 3).sample(n, rng=n)
    gap = mp.log(mp.fsum(x) / n) - mp.fsum(map(mp.log, x)) / n
    found = ak.fit(x, "gamma").params["shape"]
    exact = mp.findroot(lambda a: mp.log(a) - mp.digamma(a) - gap, (found, 1.001 * found))
    assert found == pytest.approx(float(exact), rel=3e-14, abs=0)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(("n", "scale"), [(9, 0.3), (60, 0.02), (300, 1e-4), (5000, 1.0)])
def test_cauchy_with_a_fixed_scale_finds_the_highest_mode(seed, n, scale):
    rng = np.random.default_rng(seed)
    x = rng.choice([-20, -3, 9, 30], n) + rng.normal(size=n) * rng.uniform(0.2, 3)
    best = max(ak.Cauchy(loc, scale).loglik(x) for loc in x[:500])
    assert ak.fit(x, "cauchy", fixed={"scale": scale}).loglik >= best - 1e-9


@pytest.mark.parametrize("family", ["student_t", "pearson7"])
def test_light_tails_give_the_normal_limit(family):
    x = np.random.default_rng(11).uniform(size=200)
    fit, normal = ak.fit(x, family), ak.fit(x, "normal")
    assert fit.status == "boundary"
    assert fit.loglik == pytest.approx(normal.loglik, abs=1e-9)
    assert fit.model.ppf(0.999) == pytest.approx(normal.model.ppf(0.999))
    assert fit.stderr["loc"] == pytest.approx(normal.stderr["loc"], rel=1e-5)


def test_johnson_su_reaches_its_lognormal_limit():
    x = np.random.default_rng(12).gamma(5, size=300)
    fit = ak.fit(x, "johnson_su")
    best = optimize.minimize_scalar(
        lambda shift: -ak.fit(x - shift, "lognormal").loglik, bounds=(-20, x.min() - 0.01)
    )
    assert fit.status == "boundary"
    assert fit.loglik == pytest.approx(-best.fun, abs=1e-7)
    assert fit.loglik == pytest.approx(stats.johnsonsu(*fit.params.values()).logpdf(x).sum())


@pytest.mark.parametrize(
    "family", ["cauchy", "student_t", "gumbel", "gumbel_min", "logistic", "weibull", "genpareto"]
)
@pytest.mark.parametrize("outlier", [1e6, 1e100])
@pytest.mark.parametrize("n", [2000, 20000])
def test_one_wild_value(family, outlier, n):
    x = np.random.default_rng(13).lognormal(size=n)
    x[n // 3] = outlier
    fit = ak.fit(x, family)
    for name, value in fit.params.items():
        step = 1e-3 * abs(fit.params["scale"] if name == "loc" else value)
        for moved in (value - step, value + step):
            assert type(fit.model)(**fit.params | {name: moved}).loglik(x) < fit.loglik


@pytest.mark.parametrize("model", [ak.GEV(-0.85, 3, 2), ak.GEV(2.5), ak.GenPareto(-0.85)], ids=repr)
def test_shapes_whose_maximum_hugs_the_end_of_the_support(model):
    x = model.sample(20000, rng=14)
    fit = ak.fit(x, model.name)
    assert fit.loglik > model.loglik(x)
    assert fit.params["shape"] == pytest.approx(model.shape, abs=0.05)


@pytest.mark.parametrize("family", ["genpareto", "student_t"])
def test_a_maximum_many_decades_below_the_quartiles(family):
    x = ak.Gamma(0.1).sample(300, rng=16)
    fit = ak.fit(x, family)
    assert fit.params["scale"] < 1e-3 * np.median(x)
    for factor in (0.9, 1.1):
        nearby = fit.params | {"scale": factor * fit.params["scale"]}
        assert type(fit.model)(**nearby).loglik(x) <= fit.loglik + 1e-9


def test_a_profile_that_never_turns_is_no_fit():
    x = ak.Gamma(0.1).sample(300, rng=16)
    scales = 10.0 ** np.arange(-4, -34, -3)
    profile = [ak.fit(x, "johnson_su", fixed={"scale": scale}).loglik for scale in scales]
    assert (np.diff(profile) > 0).all()
    with pytest.raises(ak.FitError, match="no maximum"):
        ak.fit(x, "johnson_su")


def test_johnson_su_with_a_far_fixed_parameter():
    x = ak.JohnsonSU(0.5, 1.2, 1, 2).sample(30, rng=0)
    profile = [ak.fit(x, "johnson_su", fixed={"a": a}).loglik for a in np.arange(5, 12, 0.3)]
    assert np.ptp(profile) < 0.01


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_nothing_of_size_n_is_allocated_by_numpy(model):
    x = model.sample(200_000, rng=15)
    ak.fit(x[:100], model.name)
    tracemalloc.start()
    model.loglik(x), ak.fit(x, model.name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000


@pytest.mark.parametrize("n", [2, 3, 10, 301, 5000, 20_001])
@pytest.mark.parametrize("digits", [0, 9])
def test_a_weighted_median_is_that_of_the_repeated_values(n, digits):
    rng = np.random.default_rng(n)
    for _ in range(10):
        x, counts = (
            rng.normal(size=n).round(digits) + 5 * (np.arange(n) == 0),
            rng.integers(1, 4, n),
        )
        assert ak.fit(x, "laplace", weights=counts).params["loc"] == np.median(x.repeat(counts))
