"""Standard errors and intervals of the families, against SciPy's densities and closed forms."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import akaike as ak

CHI2 = stats.chi2.ppf(0.95, 1)
SMOOTH = [
    ak.Normal(1, 2),
    ak.Cauchy(1, 2),
    ak.PearsonVII(2.5, 1, 2),
    ak.StudentT(4, 1, 2),
    ak.Exponential(2),
    ak.ChiSquare(3),
    ak.Gumbel(1, 2),
    ak.GumbelMin(1, 2),
    ak.LogNormal(1, 0.5),
    ak.Gamma(2, 3),
    ak.Weibull(1.5, 2),
    ak.Logistic(1, 2),
    ak.GEV(0.2, 1, 2),
    ak.GenPareto(0.3, 2),
    ak.Beta(2, 3),
    ak.JohnsonSU(0.5, 1.2, 1, 2),
]
IRREGULAR = [ak.Laplace(1, 2), ak.Uniform(1, 3), ak.Pareto(2, 3)]


def each(models):
    return pytest.mark.parametrize("model", models, ids=lambda model: model.name)


def values(mapping):
    return np.array(list(mapping.values()))


@each(SMOOTH)
def test_covariance_sandwich_and_tic(model):
    from statsmodels.tools.numdiff import approx_fprime, approx_hess3

    x = model.sample(200, 1)
    f = ak.fit(x, type(model))

    def terms(theta):
        return type(model)(*theta).to_scipy().logpdf(x)

    theta = values(f.params)
    coarse, fine = (approx_hess3(theta, lambda t: terms(t).sum(), h) for h in (2e-3, 1e-3))
    cov = np.linalg.inv((coarse - 4 * fine) / 3)
    scores = approx_fprime(theta, terms, 1e-6, centered=True).reshape(200, -1)
    spread = np.sqrt(cov.diagonal())
    assert_allclose(values(f.stderr), spread, rtol=2e-6)
    assert_allclose((f.cov - cov) / np.outer(spread, spread), 0, atol=4e-6)
    robust = cov @ scores.T @ scores @ cov
    assert_allclose(values(f.robust_stderr), np.sqrt(robust.diagonal()), rtol=1e-5)
    assert_allclose(f.tic + 2 * f.loglik, 2 * np.trace(cov @ scores.T @ scores), rtol=1e-5)
    assert np.abs(values(f.gradient) * spread).max() < 1e-5


@each([*SMOOTH, ak.Laplace(1, 2)])
@pytest.mark.parametrize("level", [0.5, 0.95])
def test_profile_ends_cost_the_cutoff(model, level):
    x = model.sample(300, 1)
    f = ak.fit(x, type(model))
    for name, (low, high) in f.conf_int(level).items():
        assert low < f.params[name] < high
        for end in (low, high):
            refit = ak.fit(x, type(model), fixed={name: end})
            assert_allclose(2 * (f.loglik - refit.loglik), stats.chi2.ppf(level, 1), rtol=1e-4)


@pytest.mark.parametrize("family", ["normal", "cauchy", "t", "gev", "laplace", "uniform"])
@pytest.mark.parametrize(("offset", "unit"), [(1e9, 1), (0, 1e-12), (0, 1e200)])
def test_units_change_only_what_they_must(family, offset, unit):
    x = (ak.StudentT(3).sample(80, 2) + 1e9) - 1e9
    plain, moved = ak.fit(x, family), ak.fit(offset + unit * x, family)
    for method in ("profile", "delta"):
        ends = (np.array(moved.quantile_interval(0.9, method=method)) - offset) / unit
        assert_allclose(ends, plain.quantile_interval(0.9, method=method), rtol=1e-4)
    assert_allclose(
        moved.tic - moved.aic, plain.tic - plain.aic, atol=1e-3 + (family == "laplace") / 20
    )
    for name, ends in moved.conf_int().items():
        shift = offset if name in ("loc", "low", "high") else 0
        factor = 1 if name in ("df", "shape") else unit
        assert_allclose(moved.stderr[name] / factor, plain.stderr[name], rtol=2e-6)
        assert_allclose((np.array(ends) - shift) / factor, plain.conf_int()[name], atol=1e-5)


@pytest.mark.parametrize("family", ["gamma", "weibull", "cauchy", "pareto"])
def test_weights_are_frequencies(family):
    rng = np.random.default_rng(3)
    x, w = rng.gamma(3, size=40), rng.integers(0, 4, 40)
    f, g = ak.fit(x, family, weights=w), ak.fit(np.repeat(x, w), family)
    for measure in (
        lambda fit: values(fit.stderr),
        lambda fit: values(fit.robust_stderr),
        lambda fit: values(fit.conf_int()),
        lambda fit: fit.quantile_interval(0.9),
        lambda fit: [fit.n_obs, fit.aicc, fit.bic, fit.tic],
    ):
        assert_allclose(measure(f), measure(g), rtol=1e-5)


def test_censored_exponential():
    x = np.minimum(ak.Exponential(0.5).sample(100, 4), 3)
    f = ak.fit(x, "exponential", censoring=x == 3)
    events, rate = (x < 3).sum(), f.params["rate"]
    assert_allclose(f.stderr["rate"], rate / math.sqrt(events), rtol=1e-6)
    ratio = np.array(f.conf_int()["rate"]) / rate
    assert_allclose(2 * events * (ratio - 1 - np.log(ratio)), CHI2, rtol=1e-5)
    assert_allclose(f.quantile_interval(0.5), math.log(2) / (ratio * rate)[::-1], rtol=1e-5)


def test_infinite_df():
    x = np.random.default_rng(0).uniform(size=60)
    f, normal = ak.fit(x, "t"), ak.fit(x, "normal")
    assert f.status == "boundary"
    assert_allclose(values(f.stderr), [math.nan, *values(normal.stderr)], rtol=1e-6)
    low, high = f.conf_int()["df"]
    assert high == math.inf
    assert_allclose(2 * (f.loglik - ak.fit(x, "t", fixed={"df": low}).loglik), CHI2, rtol=1e-5)
    assert_allclose(f.tic, normal.tic + 2, rtol=1e-7)
    assert "df is at a boundary" in f.summary()
    # Heavier tails stay possible, so a far quantile may be higher than under the normal.
    assert f.quantile_interval(0.999)[1] > normal.quantile_interval(0.999)[1]
    assert_allclose(ak.fit(x, "pearson7").quantile_interval(0.999), f.quantile_interval(0.999))


def test_the_uniform_has_exact_intervals():
    x = ak.Uniform(1, 3).sample(20, 5)
    f, low, high = ak.fit(x, "uniform"), x.min(), x.max()
    reach = (high - low) * (0.05 ** (-1 / 19) - 1)
    assert_allclose(values(f.conf_int()), [[low - reach, low], [high, high + reach]], rtol=1e-6)
    q = f.model.ppf(0.7)
    assert_allclose(f.quantile_interval(0.7), [q - 0.3 * reach, q + 0.7 * reach], rtol=1e-6)
    held = ak.fit(x, "uniform", fixed={"low": 0}).conf_int()["high"]
    assert_allclose(held, [high, high * 0.05 ** (-1 / 20)], rtol=1e-6)


@pytest.mark.parametrize("model", [ak.Gumbel(1, 2), ak.Normal(1, 2), ak.Laplace(1, 2)], ids=repr)
@pytest.mark.parametrize("p", [0.3, 0.999])
def test_quantile_profile_by_elimination(model, p):
    x = model.sample(41, 6)
    f, family = ak.fit(x, type(model)), type(model)
    z = family(0, 1).ppf(p)
    for end in f.quantile_interval(p):
        best = optimize.minimize_scalar(
            lambda scale, end=end: -family(end - z * scale, scale).loglik(x),
            bounds=(0.2, 10),
            options={"xatol": 1e-10},
        )
        assert_allclose(
            2 * (f.loglik + best.fun), CHI2, rtol=1e-3 if family is ak.Laplace else 1e-5
        )


@pytest.mark.parametrize(
    ("family", "limit"), [("lognormal", "normal"), ("gamma", "normal"), ("weibull", "gumbel_min")]
)
@pytest.mark.parametrize("method", ["profile", "delta"])
def test_quantiles_far_from_zero_are_those_of_the_limit(family, limit, method):
    z = ak.Normal().sample(50, 0)
    ends = np.subtract(ak.fit(z + 1e9, family).quantile_interval(0.9, method=method), 1e9)
    assert_allclose(ends, ak.fit(z, limit).quantile_interval(0.9, method=method), atol=1e-3)


def test_a_far_quantile_of_many_uniform_values():
    x = ak.Uniform(1, 2).sample(500, 1)
    f, reach = ak.fit(x, "uniform"), np.ptp(x) * (0.05 ** (-1 / 499) - 1)
    ends = np.subtract(f.quantile_interval(0.995), f.model.ppf(0.995))
    assert_allclose(ends, [-0.005 * reach, 0.995 * reach], rtol=1e-4)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_sandwich_of_a_long_sample(weighted):
    x = ak.Gamma(2).sample(40_000, 0)
    w = 1 + np.arange(len(x)) % 3 * weighted
    f = ak.fit(x, "normal", weights=w if weighted else None)
    e = np.repeat(x, w) - f.params["loc"]
    expected = np.array([e.std(), (e * e).std() / (2 * e.std())]) / math.sqrt(len(e))
    assert_allclose(values(f.robust_stderr), expected, rtol=1e-6)


@pytest.mark.parametrize("n", [60, 20_000])
@pytest.mark.parametrize("family", ["gamma", "lognormal"])
def test_tic_far_from_zero_is_that_of_the_normal(family, n):
    x = ak.Gamma(3).sample(n, 0)
    f = ak.fit(x + 1e9, family)
    assert f.tic + 2 * f.loglik == pytest.approx(1 + stats.kurtosis(x, fisher=False), rel=1e-3)


def test_delta_method():
    f = ak.fit(ak.Gumbel(1, 2).sample(50, 7), "gumbel")
    slope = np.array([1, -math.log(-math.log(0.99))])
    half = math.sqrt(CHI2 * slope @ f.cov @ slope)
    expected = f.model.ppf(0.99) + np.array([-half, half])
    assert_allclose(f.quantile_interval(0.99, method="delta"), expected, rtol=1e-9)


@each([*SMOOTH[:-1], *IRREGULAR])
def test_coverage(model):
    """Over 600 samples, a true 90% lies within ±4.5% with odds of thousands to one."""
    rng = np.random.default_rng(8)
    hits = dict.fromkeys(model.params, 0)
    for _ in range(600):
        for name, (low, high) in ak.fit(model.sample(150, rng), type(model)).conf_int(0.9).items():
            hits[name] += low <= model.params[name] <= high
    assert_allclose(values(hits) / 600, 0.9, atol=0.045)


@each([ak.Weibull(1.5, 2), ak.Pareto(2, 3)])
def test_quantile_coverage(model):
    rng, q = np.random.default_rng(9), model.ppf(0.99)
    fits = [ak.fit(model.sample(60, rng), type(model)) for _ in range(250)]
    for method, slack in (("profile", 0.08), ("delta", 0.09)):
        ends = np.array([f.quantile_interval(0.99, 0.8, method) for f in fits])
        assert_allclose(((ends[:, 0] <= q) & (q <= ends[:, 1])).mean(), 0.8, atol=slack)


def test_bad_arguments():
    f = ak.fit([1.2, 0.7, 3.1, 1.9], "gamma", fixed={"scale": 1})
    for level in (0, 1, 95, math.nan, "wald", None):
        with pytest.raises(ValueError, match="level must lie between 0 and 1"):
            f.conf_int(level)
    with pytest.raises(ValueError, match="method must be"):
        f.conf_int(method="bca")
    with pytest.raises(ValueError, match="the estimated parameters are shape"):
        f.conf_int(names="scale")
    with pytest.raises(ValueError, match="p must lie between 0 and 1"):
        f.quantile_interval(99)
    with pytest.raises(ValueError, match="not a distribution"):
        ak.fit([1, 3, 2, 5], ak.Regression([1, 2, 3, 4])).quantile_interval(0.5)
    with pytest.raises(ValueError, match="not a distribution"):
        ak.fit(ak.Gamma(3).sample(30, 0), ak.Transformed("boxcox", ak.AR(1))).quantile_interval(0.5)


def test_a_quantile_under_a_transform():
    x = ak.Gamma(3).sample(30, 0)
    logged = ak.fit(x, "boxcox", fixed={"lmbda": 0}).quantile_interval(0.9)
    assert_allclose(logged, ak.fit(x, "lognormal").quantile_interval(0.9), rtol=1e-5)


@pytest.mark.parametrize("p", [1e-4, 0.3, 0.5, 0.51, 0.995])
@pytest.mark.parametrize(("n", "kind"), [(2, ""), (9, ""), (80, ""), (50, "ties"), (50, "weights")])
def test_laplace_quantile_ends_lie_on_the_cutoff(n, kind, p):
    x = ak.Laplace(1, 2).sample(n, 0)
    x = x.round() if kind == "ties" else x
    weights = np.linspace(0.2, 3, n) if kind == "weights" else None
    f, z = ak.fit(x, "laplace", weights=weights), stats.laplace.ppf(p)

    def drop(log_scale, q):
        terms = stats.laplace.logpdf(x, q - z * math.exp(log_scale), math.exp(log_scale))
        return f.loglik - np.average(terms, weights=weights) * f.n_obs

    low, high = f.quantile_interval(p)
    assert low < f.model.ppf(p) < high
    for end in low, high:
        best = optimize.minimize_scalar(drop, (-1, 1), args=(end,), tol=1e-11)
        assert 2 * best.fun == pytest.approx(CHI2, abs=1e-4)


def test_quantile_profile_that_just_reaches_infinite_df():
    x = ak.StudentT(8, 1, 2).sample(80, 0)
    f = ak.fit(x, "student_t")
    low, z = f.quantile_interval(0.995)[0], stats.norm.ppf(0.995)
    best = optimize.minimize_scalar(
        lambda scale: f.loglik - stats.norm.logpdf(x, low - z * scale, scale).sum(), (2, 2.1)
    )
    assert 2 * best.fun == pytest.approx(CHI2, abs=1e-4)


@pytest.mark.parametrize("p", [1e-4, 0.5, 0.99])
@pytest.mark.parametrize("n", [5, 22, 3000])
def test_uniform_and_pareto_quantile_ends_lie_on_the_cutoff(n, p):
    x = ak.Pareto(2, 3).sample(n, 0)
    f = ak.fit(x, "uniform")
    for end in f.quantile_interval(p):
        width = max((end - x.min()) / p, (x.max() - end) / (1 - p))
        cutoff = stats.chi2.ppf(0.95, 2) * n / (n - 1)
        assert 2 * n * math.log(width / np.ptp(x)) == pytest.approx(cutoff, rel=1e-7)

    f = ak.fit(x, "pareto")

    def drop(shape, q):
        scale = min(q * (1 - p) ** (1 / shape), x.min())
        return f.loglik - stats.pareto.logpdf(x, shape, scale=scale).sum()

    low, high = f.quantile_interval(p)
    assert low < f.model.ppf(p) < high
    for end in low, high:
        most = -math.log1p(-p) / math.log(end / x.min()) if end > x.min() else 50
        best = optimize.minimize_scalar(drop, bounds=(most / 1e3, most), args=(end,))
        assert 2 * min(best.fun, drop(most, end)) == pytest.approx(CHI2, abs=1e-3)


@pytest.mark.parametrize("p", [0.2, 0.5, 0.99])
@pytest.mark.parametrize(("seed", "low"), [(1, -np.inf), (2, -np.inf), (0, -1), (28, -1), (32, -1)])
def test_incomplete_laplace_quantile_ends_lie_on_the_cutoff(seed, low, p):
    x = np.random.default_rng([seed, 40]).laplace(1, 2, 40)
    x, cap = x[x > low], 3 if low == -np.inf else np.inf
    options = {"censoring": x > cap} if low == -np.inf else {"truncation": (low, None)}
    f, z = ak.fit(np.minimum(x, cap), "laplace", **options), stats.laplace.ppf(p)
    for end in f.quantile_interval(p):
        scale = np.geomspace(0.2, 20, 1000)
        for _ in range(6):
            model = stats.laplace(np.maximum(end - z * scale, low), scale)
            terms = np.where(x[:, None] > cap, model.logsf(cap), model.logpdf(x[:, None]))
            heights = (terms - model.logsf(low)).sum(0)
            scale = np.linspace(*scale.take(heights.argmax() + np.array([-1, 1]), mode="clip"), 21)
        statistic = 2 * (f.loglik - heights.max())
        assert statistic < CHI2 if end == -np.inf else statistic == pytest.approx(CHI2, abs=1e-4)
