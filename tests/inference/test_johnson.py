"""Johnson SU at its limits, against the shifted lognormal and the normal written out."""

import math

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import akaike

CHI2 = stats.chi2.ppf(0.95, 1)
HALF = np.random.default_rng(0).uniform(size=40)
SYMMETRIC = np.concatenate([HALF, -HALF])


def at_the_lognormal(kind, n, seed):
    x = getattr(np.random.default_rng(seed), kind)(size=n)
    f = akaike.fit(x, "johnson_su")
    assert f.status == "boundary"
    return x, f


SAMPLES = [("lognormal", 30, 2), ("lognormal", 500, 1), ("normal", 30, 2), ("uniform", 500, 2)]


@pytest.mark.parametrize("sample", SAMPLES, ids=str)
def test_errors_and_tic_are_the_shifted_lognormal_s(sample):
    x, f = at_the_lognormal(*sample)
    b, loc = f.params["b"], f.params["loc"]
    with mpmath.workdps(30):
        # With z = b (log d − m) and d = |x − loc|, each term is log b − log d − z²/2.
        d = np.array([mpmath.mpf(value) - loc for value in x])
        logs = np.array([mpmath.log(abs(value)) for value in d])
        e, b = logs - logs.mean(), mpmath.mpf(b)
        scores = np.array([1 / b - b * e * e, (1 + b * b * e) / d, b * b * e])
        J = mpmath.zeros(3)
        J[0, 0], J[2, 2] = (1 / b**2 + e * e).sum(), len(x) * b * b
        J[1, 1] = ((b * b - 1 - b * b * e) / d**2).sum()
        J[0, 1] = J[1, 0] = (-2 * b * e / d).sum()
        J[1, 2] = J[2, 1] = (b * b / d).sum()
        cov, outer = J**-1, mpmath.matrix((scores @ scores.T).tolist())
        errors, robust, trace = (
            np.array(matrix.tolist(), float).diagonal()
            for matrix in (cov, cov * outer * cov, cov * outer)
        )
    for ours, variances in (f.stderr, errors), (f.robust_stderr, robust):
        assert_allclose(list(ours.values()), [np.nan, *np.sqrt(variances[:2]), np.nan], rtol=1e-4)
    assert_allclose(f.tic + 2 * f.loglik, 2 * (trace.sum() + 1), rtol=1e-4)


def test_a_skew_too_slight_for_the_family_s_own_parameters():
    x = SYMMETRIC + 1e-4 * SYMMETRIC**2
    f = akaike.fit(x, "johnson_su")
    assert f.status == "boundary" and f.params["b"] > 1e3
    # The skew 1/b has a like error in both samples.
    wider = akaike.fit(SYMMETRIC + 1e-2 * SYMMETRIC**2, "johnson_su")
    errors = [g.stderr["b"] / g.params["b"] ** 2 for g in (f, wider)]
    assert errors[0] == pytest.approx(errors[1], rel=0.01)


@pytest.mark.parametrize("sample", SAMPLES[1:3], ids=str)
@pytest.mark.parametrize("censored", [False, True])
def test_quantile_ends_cost_the_cutoff(sample, censored):
    x, _ = at_the_lognormal(*sample)
    beyond = (x > np.quantile(x, 0.9)) & censored
    x = np.where(beyond, np.quantile(x, 0.9), x)
    f = akaike.fit(x, "johnson_su", censoring=beyond)
    z = stats.norm.ppf(0.9)

    def cost(p, q):
        a, b, scale = p[0], math.exp(p[1]), math.exp(p[2])
        model = akaike.JohnsonSU(a, b, q - scale * math.sinh((z - a) / b), scale)
        return -model.loglik(x[~beyond]) - model.logsf(x[beyond]).sum()

    for end in f.quantile_interval(0.9):
        options = {"args": (end,), "method": "Nelder-Mead", "options": {"maxfev": 1500}}
        least = min(optimize.minimize(cost, [a, 0.3, -1], **options).fun for a in (-2, 1))
        assert 2 * (f.loglik + least) == pytest.approx(CHI2, abs=0.01)


def test_intervals_are_open_only_towards_the_limit():
    x, f = at_the_lognormal("lognormal", 500, 1)
    ends = f.conf_int()
    assert (ends["a"][0], ends["scale"][0]) == (-math.inf, 0)
    for name in ("a", "scale"):
        refit = akaike.fit(x, "johnson_su", fixed={name: ends[name][1]})
        assert 2 * (f.loglik - refit.loglik) == pytest.approx(CHI2, rel=1e-4)


@pytest.mark.parametrize("fixed", [{}, {"a": 0}, {"loc": 0}], ids=str)
def test_the_normal_limit(fixed):
    f, normal = akaike.fit(SYMMETRIC, "johnson_su", fixed=fixed), akaike.fit(SYMMETRIC, "normal")
    expected = dict.fromkeys(f.free, math.nan)
    if fixed:
        expected.update({"loc": normal.stderr["loc"]} if "a" in fixed else {"a": 80**-0.5})
    assert f.status == "boundary"
    assert f.stderr == pytest.approx(expected, rel=1e-3, nan_ok=True)
    if "a" in fixed:
        assert_allclose(f.quantile_interval(0.5), normal.quantile_interval(0.5), rtol=1e-4)


@pytest.mark.parametrize("b", [150, 1000, 3000])
def test_a_large_fixed_b_gives_the_lognormal(b):
    x = np.random.default_rng(1).normal(size=100)
    f = akaike.fit(x, "johnson_su", fixed={"b": b})

    def cost(shift):
        logs = np.log(shift - x)
        return logs.sum() - stats.norm.logpdf(logs, logs.mean(), 1 / b).sum()

    best = optimize.minimize_scalar(cost, bounds=(0.3 * b, 3 * b))
    assert (f.status, f.loglik) == ("boundary", pytest.approx(-best.fun, abs=1e-7))
    assert f.model.loglik(x) == pytest.approx(f.loglik, abs=1e-5)
    table = akaike.fit_many(np.c_[x, -x], "johnson_su", fixed={"b": b})
    assert_allclose(table.loglik, -best.fun, atol=1e-7, rtol=0)


@pytest.mark.parametrize("kind", ["censoring", "truncation"])
def test_incomplete_data_reaches_the_normal_limit_of_the_profiles(kind):
    x = akaike.JohnsonSU(0.5, 3, 1, 2).sample(60, 4)
    if kind == "censoring":
        x, options = np.minimum(x, 1.2), {"censoring": x > 1.2}
    else:
        x, options = x[x > -0.2], {"truncation": (-0.2, np.inf)}
    f, normal = (akaike.fit(x, name, **options) for name in ("johnson_su", "normal"))
    drop = f._estimator.limit_drops(f, "b")[1]
    assert drop == pytest.approx(f.loglik - normal.loglik, abs=1e-7)
    assert 2 * drop < CHI2 and f.conf_int(names="b")["b"][1] == math.inf


def test_a_quantile_interval_follows_the_higher_branch_of_its_profile():
    x = np.array(
        [49, 76, 582, 767, 874, 884, 924, 1452, 1466, 1650, 2165, 2252, 2659, 2916, 3016.0]
    )
    f = akaike.fit(x, "johnson_su")
    high, z = f.quantile_interval(0.99)[1], stats.norm.ppf(0.99)

    def drop(point):
        loc, sigma = point
        return (
            f.loglik - stats.lognorm.logpdf(x, sigma, loc, (high - loc) / np.exp(z * sigma)).sum()
        )

    best = optimize.minimize(drop, [-200, 0.9], method="Nelder-Mead")
    assert 2 * best.fun == pytest.approx(CHI2, abs=2e-3)
