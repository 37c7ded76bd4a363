"""Likelihoods with several maxima, against SciPy's densities climbed from the right place."""

from functools import partial

import numpy as np
import pytest
from scipy import optimize, stats

import akaike as ak

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning:scipy")


def top(loglik, start):
    options = {"xatol": 1e-7, "fatol": 1e-7, "maxfev": 4000}
    found = optimize.minimize(lambda p: -loglik(*p), start, method="Nelder-Mead", options=options)
    return pytest.approx(-found.fun, abs=1e-4)


def johnson_profile(x, loc, log_scale):
    angles = np.arcsinh((x - loc) / np.exp(log_scale))
    a, b = -angles.mean() / angles.std(), 1 / angles.std()
    return stats.johnsonsu.logpdf(x, a, b, loc, np.exp(log_scale)).sum()


def piled(seed, n, share):
    """A broad hump, and a narrow pile of values just above 0."""
    rng = np.random.default_rng(seed)
    return np.where(rng.random(n) < share, rng.exponential(0.05, n), rng.normal(5, 1.5, n))


@pytest.mark.parametrize(("seed", "n"), [(4, 300), (12, 6000)])
def test_gev_finds_the_large_shape_that_a_pile_suits(seed, n):
    x = np.abs(piled(seed, n, 0.4))

    def loglik(shape, log_gap, scale):
        loc = x.min() - np.exp(log_gap) + scale / shape
        return stats.genextreme.logpdf(x, -shape, loc, scale).sum()

    assert ak.fit(x, "gev").loglik == top(loglik, [3, -8, 0.5])


@pytest.mark.parametrize(("seed", "n"), [(3, 300), (2, 2000), (6, 2000), (11, 8000)])
@pytest.mark.parametrize("unit", [1, 1e-3, 7e5])
def test_gev_finds_a_very_narrow_pile_in_any_units(seed, n, unit):
    rng = np.random.default_rng([seed, n])
    x = np.abs(np.where(rng.random(n) < 0.3, rng.exponential(1e-3, n), rng.normal(5, 1.5, n)))

    def loglik(shape, log_gap, log_scale):
        loc = x.min() - np.exp(log_gap) + np.exp(log_scale) / shape
        return stats.genextreme.logpdf(x, -shape, loc, np.exp(log_scale)).sum()

    assert ak.fit(x * unit, "gev").loglik + n * np.log(unit) == top(loglik, [4.5, -13, -2])


@pytest.mark.parametrize("seed", [5, 7])
def test_gev_does_not_overshoot_a_maximum_at_a_negative_shape(seed):
    x = np.append(np.random.default_rng(seed).normal(size=6000), -550)

    def loglik(shape, log_gap, scale):
        loc = x.max() + np.exp(log_gap) + scale / shape
        return stats.genextreme.logpdf(x, -shape, loc, scale).sum()

    assert ak.fit(x, "gev").loglik == top(loglik, [-0.8, -5, 3])


@pytest.mark.parametrize("seed", [14, 28])
def test_censored_gev_ends_just_below_its_truncation(seed):
    rng, model = np.random.default_rng(seed), ak.GEV(2.5, 1, 2)
    x, ends = model.sample(4000, rng), model.ppf(rng.uniform(0.02, 0.99, 4000))
    low = model.ppf(0.005)
    x, censored = np.minimum(x, ends)[x > low], (x > ends)[x > low]

    def loglik(shape, log_gap, scale):
        frozen = stats.genextreme(-shape, x.min() - np.exp(log_gap) + scale / shape, scale)
        exact, beyond = frozen.logpdf(x[~censored]), frozen.logsf(x[censored])
        return exact.sum() + beyond.sum() - len(x) * frozen.logsf(low)

    f = ak.fit(x, "gev", censoring=censored, truncation=(low, None))
    assert f.loglik == top(loglik, [2.5, -4.4, 2])


@pytest.mark.parametrize("seed", [1, 8, 19])
def test_genpareto_weighs_both_signs_of_its_shape(seed):
    rng = np.random.default_rng(seed)
    x = np.abs(np.where(rng.random(300) < 0.55, rng.normal(0, 1, 300), rng.normal(11, 0.7, 300)))
    # Given ξ / scale, the best ξ is the mean of log(1 + x ξ / scale).
    ratios = np.r_[-(1 - np.geomspace(1e-7, 0.99, 4000)) / x.max(), np.geomspace(1e-3, 1e3, 4000)]
    shapes = np.log1p(np.outer(ratios, x)).mean(axis=1)
    profile = -len(x) * (np.log(shapes / ratios) + shapes + 1)
    peaks = (profile[1:-1] > profile[:-2]) & (profile[1:-1] > profile[2:])
    assert ak.fit(x, "genpareto").loglik == pytest.approx(profile[1:-1][peaks].max(), abs=1e-3)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("seed", "n"), [(1, 300), (11, 6000), (20, 6000)])
def test_johnson_su_puts_its_core_on_a_pile(seed, n, sign):
    x = piled(seed, n, 0.3)
    assert ak.fit(sign * x, "johnson_su").loglik == top(partial(johnson_profile, x), [0.01, -4])


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("seed", "n"), [(2, 300), (1, 2000), (0, 8000)])
def test_a_narrow_core_among_the_values_is_no_lognormal_limit(seed, n, sign):
    x = ak.GEV(4.5).sample(n, np.random.default_rng([seed, n]))
    f = ak.fit(sign * x, "johnson_su")
    loc, scale = sign * f.params["loc"], f.params["scale"]
    assert f.status == "ok" and loc > x.min()
    assert f.loglik == top(
        lambda *p: johnson_profile(x, loc + p[0] * scale, p[1]), [0.1, np.log(scale)]
    )


def test_johnson_su_finds_a_shallow_maximum_that_its_pilot_lacks():
    x = ak.Uniform().sample(6000, 0)

    def loglik(a, loc, scale):
        return stats.johnsonsu.logpdf(x, a, 2, loc, scale).sum()

    assert ak.fit(x, "johnson_su", fixed={"b": 2}).loglik == top(loglik, [0.2, 0.6, 0.5])


def test_johnson_su_sees_the_outermost_values_in_any_order():
    rng = np.random.default_rng(0)
    for _ in range(16):
        x = rng.pareto(0.4, 5000)
        fits = [ak.fit(y, "johnson_su").loglik for y in (x, np.sort(x), rng.permutation(x))]
        assert np.ptp(fits) < 1e-4


@pytest.mark.parametrize("family", ["student_t", "pearson7"])
@pytest.mark.parametrize("n", [300, 6000])
def test_heavy_tails_centre_on_a_tight_cluster(family, n):
    rng = np.random.default_rng(n)
    x = np.where(rng.random(n) < 0.2, rng.normal(0.6, 1e-7, n), rng.normal(size=n))

    def loglik(df, shift, log_scale):
        return stats.t.logpdf(x, df, 0.6 + 1e-7 * shift, np.exp(log_scale)).sum()

    assert ak.fit(x, family).loglik == top(loglik, [0.1, 0.1, -15])


def test_ties_that_rounding_has_split_are_no_cluster():
    steps = np.random.default_rng(0).standard_t(4, 2000).round(0) + 1
    prices = (100 + 0.01 * steps.cumsum()).round(2)
    split = np.diff(prices.astype(np.float32))
    whole = ak.fit(np.diff(prices).round(2), "student_t")
    assert ak.fit(split, "student_t").params == pytest.approx(whole.params, rel=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_johnson_su_has_no_maximum_on_many_zeros(seed):
    rng = np.random.default_rng(seed)
    x = rng.gamma(1.5, size=8000) * (rng.random(8000) > 0.22)
    with pytest.raises(ak.FitError, match="no maximum"):
        ak.fit(x, "johnson_su")


@pytest.mark.parametrize("seed", range(10))
def test_johnson_su_skewed_the_wrong_way_reaches_the_normal(seed):
    x = np.random.default_rng(seed).gamma(1.2, size=5000)
    normal = stats.norm.logpdf(x, x.mean(), x.std()).sum()
    assert ak.fit(x, "johnson_su", fixed={"a": 3}).loglik == pytest.approx(normal, abs=1e-4)


@pytest.mark.parametrize("seed", [1, 2, 3, 5])  # At some others, ℓ rises to a spike.
def test_johnson_su_resolves_a_pile_far_narrower_than_the_rest(seed):
    rng = np.random.default_rng(seed)
    x = np.abs(np.where(rng.random(200) < 0.28, rng.exponential(1e-4, 200), rng.normal(5, 1, 200)))
    f = ak.fit(x, "johnson_su")
    loc, scale = f.params["loc"], f.params["scale"]
    assert max(abs(loc), scale) < 1e-3
    assert f.loglik == top(
        lambda *p: johnson_profile(x, loc + p[0] * scale, p[1]), [0.1, np.log(scale)]
    )
