"""A transform with any inner model."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, optimize, special, stats

import akaike
from akaike import Transformed

SUNSPOTS = akaike.datasets.sunspots().clip(0.1)
RNG = np.random.default_rng(0)
X = RNG.uniform(1, 5, size=(80, 2))
Y = (4 + X @ [1.0, 0.5] + RNG.normal(0, 0.2, 80)) ** 2.5


def best_of(loglik_of_z, y, bounds=(-2, 2), covered=slice(None)):
    """λ and ℓ by SciPy's search over the textbook formula."""

    def cost(lmbda):
        return -loglik_of_z(special.boxcox(y, lmbda)) - (lmbda - 1) * np.log(y[covered]).sum()

    found = optimize.minimize_scalar(cost, bounds=bounds, options={"xatol": 1e-9})
    return found.x, -found.fun


def assert_same(f, expected):
    assert f.params["lmbda"] == pytest.approx(expected[0], abs=2e-5)
    assert f.loglik == pytest.approx(expected[1], abs=1e-6)


@pytest.mark.parametrize(
    ("model", "peer", "held"),
    [
        ("logistic", stats.logistic, {}),
        ("gumbel", stats.gumbel_r, {}),
        ("laplace", stats.laplace, {}),
        ("uniform", stats.uniform, {}),
        ("gamma", stats.gamma, {"floc": 0}),
        ("exponential", stats.expon, {"floc": 0}),
    ],
)
def test_distributions(model, peer, held):
    y = SUNSPOTS + 2
    f = akaike.fit(y, Transformed("boxcox", model))
    assert_same(f, best_of(lambda z: peer.logpdf(z, *peer.fit(z, **held)).sum(), y, (-0.5, 2)))
    assert (f.transform.center is None) == bool(held)
    assert f.n_params == akaike.fit(y, model).n_params + 1
    assert f.model.loglik(y) == pytest.approx(f.loglik, rel=1e-12)
    low, high = f.conf_int(names="lmbda")["lmbda"]
    for end in (low, high):
        fall = f.loglik - akaike.fit(y, Transformed("boxcox", model), fixed={"lmbda": end}).loglik
        assert 2 * fall == pytest.approx(stats.chi2.ppf(0.95, 1), rel=1e-4)


@pytest.mark.parametrize("intercept", [True, False])
def test_regression(intercept):
    design = np.c_[np.ones(80), X] if intercept else X

    def loglik(z):
        return -40 * (np.log(2 * np.pi * np.linalg.lstsq(design, z, rcond=None)[1][0] / 80) + 1)

    f = akaike.fit(Y, Transformed("boxcox", akaike.Regression(X, intercept)))
    assert_same(f, best_of(loglik, Y))
    assert f.n_params == 4 + intercept
    assert f.inner.params == {k: v for k, v in f.params.items() if k != "lmbda"}


def least_squares_loglik(columns):
    n = len(columns)
    design = np.c_[np.ones(n), columns]

    def loglik(z):
        errors = z - design @ np.linalg.lstsq(design, z, rcond=None)[0]
        return -n / 2 * (np.log(2 * np.pi * (errors @ errors) / n) + 1)

    return loglik


@pytest.mark.parametrize("n", [9, 513, 12_001])
@pytest.mark.parametrize("bounds", [(-2, 2), (0.7, 2)])
def test_a_weighted_regression_is_that_of_repeated_rows(n, bounds):
    rng = np.random.default_rng(n)
    x, weights = rng.uniform(1, 5, (n, 2)), rng.integers(0, 4, n) + (n < 10)
    y = (4 + x @ [1.0, 0.5] + rng.normal(0, 0.2, n)) ** 2.5
    model = Transformed("boxcox", akaike.Regression(x * [1e-6, 1] + [0, 1e4]))
    f = akaike.fit(y, model, weights=weights, bounds=bounds)
    loglik = least_squares_loglik(x.repeat(weights, axis=0))
    lmbda, peak = best_of(loglik, y.repeat(weights), bounds)
    assert f.params["lmbda"] == pytest.approx(lmbda, abs=2e-6)
    assert f.loglik == pytest.approx(peak, abs=1e-6 * n)
    assert (f.status == "boundary") == (lmbda < 0.7001 and bounds[0] == 0.7)


@pytest.mark.parametrize("seed", range(6))
def test_a_close_regression_reaches_its_highest_maximum(seed):
    rng = np.random.default_rng(seed)
    columns = np.vander(rng.uniform(-1, 1, 200), 6)[:, :-1]
    y = np.exp(columns @ rng.normal(size=5) + rng.normal(0, 1e-5, 200))
    f = akaike.fit(y, Transformed("boxcox", akaike.Regression(columns)))
    at_zero = least_squares_loglik(columns)(np.log(y)) - np.log(y).sum()
    assert at_zero - 1e-6 < f.loglik < at_zero + 10


def test_a_regression_that_some_power_fits_exactly_is_refused():
    with pytest.raises(akaike.FitError, match=r"at lmbda = 0\.4 the response is fitted exactly"):
        akaike.fit((4 + X @ [1.0, 0.5]) ** 2.5, Transformed("boxcox", akaike.Regression(X)))


@pytest.mark.parametrize(("intercept", "fixed"), [(False, None), (True, 2.0)])
def test_the_names_of_regressors_do_not_matter(intercept, fixed):
    def fit(*names):
        model = akaike.Regression(pd.DataFrame(X, columns=names), intercept)
        return akaike.fit(Y, Transformed("boxcox", model), fixed=fixed and {names[0]: fixed})

    f = fit("a", "low")
    assert f.center is None and f.loglik == fit("u", "v").loglik


@pytest.mark.parametrize("model", [akaike.AR(1), akaike.Regression(np.arange(300.0))])
def test_predictions_go_back_through_the_fitted_power(model):
    y = np.r_[1e-12, np.random.default_rng(0).exponential(0.01, 298), 50.0]
    f = akaike.fit(y, Transformed("yeojohnson", model))
    assert not akaike.fit(y, "yeojohnson").holds
    assert f.transform == f.model.transform
    np.testing.assert_allclose(f.transform.inverse(f.transform(y)), y, rtol=1e-10, atol=1e-13)


def test_the_covariance_is_the_inverse_information():
    f = akaike.fit(Y, Transformed("boxcox", akaike.Regression(X)))
    logs = np.log(Y / f.center)

    def loglik(lmbda, intercept, x0, x1, scale):
        errors = f.center * np.expm1(lmbda * logs) / lmbda - intercept - X @ [x0, x1]
        return -0.5 * (errors / scale) ** 2 - np.log(scale) + (lmbda - 1) * logs

    own = akaike.mle(loglik, f.params, bounds={"scale": (0, None)})
    errors = np.array(list(own.stderr.values()))
    np.testing.assert_allclose((f.cov - own.cov) / np.outer(errors, errors), 0, atol=1e-4)
    np.testing.assert_allclose(
        list(f.conf_int().values()), list(own.conf_int().values()), rtol=1e-4
    )
    assert f.tic - f.aic == pytest.approx(own.tic - own.aic, abs=1e-2)


def test_the_jacobian_covers_only_what_the_inner_fit_does():
    model = akaike.AR(2, diff=1, season=11)
    f = akaike.fit(SUNSPOTS, Transformed("boxcox", model))
    assert_same(
        f, best_of(lambda z: akaike.fit(z, model).loglik, SUNSPOTS, covered=slice(12, None))
    )
    assert (f.n_obs, f.model.order) == (219, 2)


def test_a_huge_power_under_another_model():
    y = 2020 - np.random.default_rng(0).gamma(2, 8, 100)
    f = akaike.fit(y, Transformed("boxcox", "logistic"))
    expected = best_of(lambda z: akaike.fit(z, "logistic").loglik, y / 2000, (10, 300))
    assert f.params["lmbda"] == pytest.approx(expected[0], rel=1e-5)
    assert f.loglik == pytest.approx(expected[1] - 100 * np.log(2000))


def test_a_fixed_scale_is_on_the_textbook_scale():
    f = akaike.fit(SUNSPOTS, "boxcox", fixed={"scale": 3})
    assert_same(f, best_of(lambda z: stats.norm.logpdf(z, z.mean(), 3).sum(), SUNSPOTS))
    assert f.transform.center is None and f.n_params == 2


def test_censoring_truncation_and_weights():
    y = SUNSPOTS[SUNSPOTS > 3]
    censored, y, weights = y > 120, np.minimum(y, 120), 1 + np.arange(len(y)) % 3

    def cost(theta):
        z, model = special.boxcox(y, theta[0]), stats.norm(*theta[1:])
        terms = np.where(censored, model.logsf(z), model.logpdf(z) + (theta[0] - 1) * np.log(y))
        return -weights @ (terms - model.logsf(special.boxcox(3, theta[0])))

    best = optimize.minimize(cost, [0.3, 7, 3], method="Nelder-Mead", tol=1e-8)
    f = akaike.fit(y, "boxcox", censoring=censored, truncation=(3, None), weights=weights)
    assert_same(f, (best.x[0], -best.fun))


def test_bounds_and_a_profile_that_only_levels_off():
    model = Transformed("boxcox", "pareto")
    with pytest.raises(akaike.FitError, match="no maximum over lmbda"):
        akaike.fit(SUNSPOTS + 2, model)
    f = akaike.fit(SUNSPOTS + 2, model, bounds=(-1, 2))
    assert (f.params["lmbda"], f.status) == (2, "boundary")


def test_raw_and_transformed_share_one_scale():
    y = np.random.default_rng(0).normal(10, 2.5, 2000) ** 0.4
    ranking = akaike.compare(y, ["normal", "gamma", "lognormal", "boxcox"])
    assert ranking.best.name == "boxcox"
    for lmbda, name in [(1, "normal"), (0, "lognormal")]:
        f = akaike.fit(y, "boxcox", fixed={"lmbda": lmbda})
        assert f.aic == pytest.approx(ranking[name].aic, rel=1e-12)


def test_the_model_is_on_the_original_scale():
    model = akaike.TransformedModel(akaike.BoxCox(0, center=2), akaike.Normal(1, 3))
    peer, x = stats.lognorm(1.5, scale=2 * np.exp(0.5)), [-1, 0, 0.3, 7, np.inf]
    for method in ("pdf", "logpdf", "cdf", "sf"):
        np.testing.assert_allclose(getattr(model, method)(x), getattr(peer, method)(x), rtol=1e-12)
    np.testing.assert_allclose(model.ppf([0, 0.1, 1]), peer.ppf([0, 0.1, 1]), rtol=1e-12)
    assert stats.kstest(model.sample(500, rng=0), peer.cdf).pvalue > 0.01
    assert (model.support, model.scale) == ((0, np.inf), 3)

    model = akaike.TransformedModel(akaike.YeoJohnson(-0.5), akaike.Normal(0, 1))
    assert model.prob(-1, 4) == pytest.approx(integrate.quad(model.pdf, -1, 4)[0])
    assert model.ppf(0.99) == np.inf


def test_the_bootstrap_finds_the_bias_that_aic_assumes():
    y = np.random.default_rng(0).normal(10, 1.5, 300) ** 2
    result = akaike.fit(y, "boxcox").bootstrap(300, rng=0)
    assert abs(result.bias - 3) < 3 * result.bias_stderr < 1
    assert result.ad_pvalue > 0.05


def test_a_specification_pickles():
    spec = Transformed(akaike.YeoJohnson, akaike.Logistic, bounds=(0, 1))
    assert repr(pickle.loads(pickle.dumps(spec))) == repr(spec)


def test_errors_name_the_cause():
    with pytest.raises(ValueError, match="kind"):
        Transformed("log")
    with pytest.raises(ValueError, match="already transformed"):
        Transformed("boxcox", "yeojohnson")
    with pytest.raises(ValueError, match=r"x\[1\] is 0"):
        akaike.fit([1, 0, 2], Transformed("boxcox", "cauchy"))
    with pytest.raises(ValueError, match=r"z = BoxCox.*z\[0\]"):
        akaike.fit([0.5, 2, 3], Transformed("boxcox", "gamma"))


@pytest.mark.parametrize("method", ["pdf", "logpdf", "cdf", "sf", "logcdf", "logsf", "ppf"])
def test_the_model_of_logs_is_the_lognormal_and_keeps_a_mask(method):
    model = akaike.TransformedModel(akaike.BoxCox(0), akaike.Normal(0, 2))
    result = getattr(model, method)(np.ma.array([1e-9, 0.4, -9999], mask=[0, 0, 1]))
    assert result.mask.tolist() == [False, False, True]
    np.testing.assert_allclose(result[:2], getattr(stats.lognorm(2), method)([1e-9, 0.4]))


@pytest.mark.parametrize(("seed", "n"), [(10, 40), (12, 40), (7, 150), (9, 150), (10, 600)])
def test_t_takes_a_second_cluster_for_its_tail_at_another_lambda(seed, n):
    rng = np.random.default_rng([seed, n])
    y = np.exp(0.3 * rng.normal(size=n) + 2 * (rng.random(n) < 0.25))

    def cost(p):
        z = stats.yeojohnson(y, p[0])
        logs = stats.t.logpdf(z, np.exp(p[1]), np.median(z) + p[2], np.exp(p[3]))
        return -logs.sum() - (p[0] - 1) * np.log1p(y).sum()

    f = akaike.fit(y, Transformed("yeojohnson", "student_t"))
    best = optimize.minimize(cost, [1.0, 0.0, 0.0, -1.0], method="BFGS")
    assert f.loglik == pytest.approx(-best.fun, abs=1e-4)
    assert f.loglik > akaike.fit(y, "yeojohnson").loglik + 0.5
