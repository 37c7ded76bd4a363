"""Regression against statsmodels, exact rational arithmetic and its own likelihood."""

import math
import pickle

import mpmath
import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import akaike
from akaike import FitError, Regression


@pytest.fixture
def data():
    rng = np.random.default_rng(1)
    X = rng.normal([0, 2, -1], size=(60, 3))
    return X, 1 + X @ [2, -1, 0.5] + rng.normal(size=60) * (1 + X[:, 0] ** 2)


def values(mapping):
    return np.array(list(mapping.values()))


def exact(X, y):
    """Estimates and standard errors, with an intercept, in 150 digits."""
    with mpmath.workdps(150):
        A, b = mpmath.matrix([[1, *row] for row in X.tolist()]), mpmath.matrix(y.tolist())
        norms = mpmath.diag([1 / mpmath.norm(A[:, j]) for j in range(A.cols)])
        inverse = norms * ((A * norms).T * (A * norms)) ** -1 * norms
        coef = inverse * (A.T * b)
        scale = mpmath.norm(b - A * coef) / mpmath.sqrt(len(y))
        stderr = [scale * mpmath.sqrt(inverse[j, j]) for j in range(A.cols)]
        stderr.append(scale / mpmath.sqrt(2 * len(y)))
        return np.array([*coef, scale], float), np.array(stderr, float)


@pytest.mark.parametrize("intercept", [True, False])
def test_matches_statsmodels(data, intercept):
    X, y = data
    f = akaike.fit(y, Regression(X, intercept))
    model = sm.OLS(y, sm.add_constant(X) if intercept else X)
    ols = model.fit()
    assert_allclose(values(f.params)[:-1], ols.params, rtol=1e-12)
    assert_allclose([f.loglik, f.aic], [ols.llf, ols.aic + 2], rtol=1e-13)
    assert_allclose(f.cov[:-1, :-1], ols.cov_params() * ols.df_resid / 60, rtol=1e-10)
    assert_allclose(values(f.robust_stderr)[:-1], model.fit(cov_type="HC0").bse, rtol=1e-7)
    assert_allclose(f.model.predict(X), ols.fittedvalues, rtol=1e-11)
    assert np.abs(values(f.gradient)).max() < 1e-11


@pytest.mark.parametrize(
    ("factors", "offsets", "y_factor", "y_offset"),
    [
        ([1, 1, 1], [1e9, 0, -1e12], 1, 0),
        ([1e-12, 1, 1e12], [0, 0, 0], 1, 1e9),
        ([1e200, 1e-100, 1], [0, 0, 0], 1e200, 0),
        ([1e-200, 1, 1], [0, 1e6, 0], 1e-200, 0),
    ],
)
def test_any_units(data, factors, offsets, y_factor, y_offset):
    X, y = data[0] * factors + offsets, data[1] * y_factor + y_offset
    f = akaike.fit(y, Regression(X))
    assert_allclose([values(f.params), values(f.stderr)], exact(X, y), rtol=1e-11)


def test_robust_errors_ignore_offsets(data):
    X, y = data
    plain, moved = akaike.fit(y, Regression(X)), akaike.fit(y + 1e8, Regression(X + 1e8))
    assert_allclose(values(moved.robust_stderr)[1:], values(plain.robust_stderr)[1:], rtol=1e-4)


@pytest.mark.parametrize(("degree", "rtol"), [(2, 1e-11), (3, 1e-10), (5, 1e-9), (10, 1e-5)])
def test_ill_conditioned_polynomials(degree, rtol):
    rng = np.random.default_rng(degree)
    t = rng.uniform(3, 9, 82)
    X, y = t[:, None] ** np.arange(1, degree + 1), np.sin(t) + 0.01 * rng.normal(size=82)
    f = akaike.fit(y, Regression(X))
    params, stderr = exact(X, y)
    assert_allclose(values(f.stderr), stderr, rtol=rtol)
    # Some coefficients are near zero, so their errors are judged against their standard errors.
    assert_allclose((values(f.params) - params) / stderr, 0, atol=rtol)


def test_a_very_close_fit_keeps_its_scale(data):
    X, noise = data
    y = X @ [2, -1, 0.5] + 1e-10 * noise
    assert_allclose(akaike.fit(y, Regression(X)).params["scale"], exact(X, y)[0][-1], rtol=1e-5)


def test_weights_are_frequencies(data):
    X, y = data
    w = np.random.default_rng(2).integers(0, 4, 60)
    f = akaike.fit(y, Regression(X), weights=w)
    g = akaike.fit(np.repeat(y, w), Regression(np.repeat(X, w, axis=0)))
    for name in ("params", "stderr", "robust_stderr"):
        assert_allclose(values(getattr(f, name)), values(getattr(g, name)), rtol=1e-8)
    assert_allclose([f.loglik, f.bic, f.tic], [g.loglik, g.bic, g.tic], rtol=1e-9)


def test_one_specification_serves_many_fits(data):
    X, y = data
    shared, w = Regression(X), np.ones(60)
    for options in ({}, {"weights": w}, {"weights": w}, {"fixed": {"x1": 0}}, {}):
        w[:30] += 1
        expected = akaike.fit(y, Regression(X), **options).params
        assert akaike.fit(y, shared, **options).params == expected


def test_missing_responses_drop_their_rows(data):
    X, y = data
    gone = np.arange(60) % 7 == 3
    expected = akaike.fit(y[~gone], Regression(X[~gone])).params
    X[3, 1] = np.nan
    assert akaike.fit(np.ma.array(y, mask=gone), Regression(X)).params == expected
    y[gone] = np.nan
    assert akaike.fit(y, Regression(X), nan_policy="omit").params == expected
    with pytest.raises(ValueError, match="X has 59 rows and the response 60"):
        akaike.fit(y, Regression(X[:59]), nan_policy="omit")


def test_fixed(data):
    X, y = data
    f = akaike.fit(y, Regression(X), fixed={"x1": -1, "intercept": 3})
    ols = sm.OLS(y - 3 + X[:, 1], X[:, [0, 2]]).fit()
    assert f.free == ("x0", "x2", "scale")
    assert_allclose([f.params["x0"], f.params["x2"], f.loglik], [*ols.params, ols.llf], rtol=1e-12)
    g = akaike.fit(y, Regression(X), fixed={"scale": 2})
    residuals = y - g.model.predict(X)
    assert_allclose(g.loglik, -30 * math.log(8 * math.pi) - residuals @ residuals / 8)
    held = akaike.fit(y, Regression(X), fixed=g.params)
    assert_allclose(held.aic, -2 * g.loglik)


@pytest.mark.parametrize("fixed", [{}, {"scale": 2.0}, {"intercept": 0.0}])
def test_profile_ends_cost_the_cutoff(data, fixed):
    X, y = data
    f = akaike.fit(y, Regression(X), fixed=fixed)
    for name, ends in f.conf_int().items():
        for end in ends:
            refit = akaike.fit(y, Regression(X), fixed={**fixed, name: end})
            assert_allclose(2 * (f.loglik - refit.loglik), 3.841458820694124, rtol=1e-5)


def test_containers_and_names(data):
    X, y = data
    X = X.astype(np.float32)
    expected = values(akaike.fit(y, Regression(X.astype(float))).params)
    for same in (X, X.tolist(), np.asfortranarray(X), pd.DataFrame(X)):
        f = akaike.fit(y.tolist(), Regression(same))
        assert list(f.params) == ["intercept", "x0", "x1", "x2", "scale"]
        assert_allclose(values(f.params), expected, rtol=1e-14)
    columns = dict(zip(["age", "<b>", "scale"], X.T, strict=True))
    for frame in (pd.DataFrame(columns), pl.DataFrame(columns)):
        f = akaike.fit(y, Regression(frame))
        assert list(f.params) == ["intercept", "age", "<b>", "scale_", "scale"]
        assert "age" in akaike.fit(y, Regression(frame["age"])).params


def test_no_columns_is_the_normal(data):
    y = data[1]
    f = akaike.fit(y, Regression(np.empty((60, 0))))
    assert_allclose(values(f.params), [y.mean(), y.std()], rtol=1e-14)
    assert_allclose(f.stderr["intercept"], y.std() / math.sqrt(60), rtol=1e-14)


def test_pickles_and_leaves_the_arrays_alone(data):
    X, y = data
    before = X.copy(), y.copy()
    model = Regression(X)
    f = akaike.fit(y, model)
    assert (before[0] == X).all() and (before[1] == y).all()
    X[:] = 0
    assert akaike.fit(y, pickle.loads(pickle.dumps(model))).params == f.params
    assert pickle.loads(pickle.dumps(f)).model == f.model


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (lambda X: X[:, 1], "x3 is a linear combination of x1 and"),
        (lambda X: 0.1 * X[:, 0] - 0.7 * X[:, 2], "x3 is a linear combination of x0, x2"),
        (lambda X: X[:, 1] / 3 + 1e9, "x3 is a linear combination of x1 and"),
        (lambda X: np.full(60, 0.1), "x3 is constant.*intercept=False"),
    ],
)
def test_collinear_columns_are_named(data, column, cause):
    X, y = data
    with pytest.raises(FitError, match=f"collinear: {cause}"):
        akaike.fit(y, Regression(np.column_stack([X, column(X)])))


def test_a_full_set_of_dummies_is_collinear():
    rng = np.random.default_rng(3)
    dummies, y = np.eye(5)[rng.integers(5, size=100_000)], rng.normal(size=100_000)
    with pytest.raises(FitError, match="collinear"):
        akaike.fit(y, Regression(dummies))


def test_bad_input(data):
    X, y = data
    for exactly in (X @ [0.1, 0.2, 0.3], 1e9 + X[:, 0] / 3):
        with pytest.raises(FitError, match="fitted exactly"):
            akaike.fit(exactly, Regression(X))
    with pytest.raises(FitError, match="fitted exactly"):
        akaike.fit(y[:4], Regression(X[:4]))
    with pytest.raises(FitError, match="constant"):
        akaike.fit(np.full(60, 0.1), Regression(X))
    with pytest.raises(FitError, match="too few"):
        akaike.fit(y[:3], Regression(X[:3]))
    with pytest.raises(ValueError, match="lengths differ"):
        akaike.fit(y, Regression(X.T))
    with pytest.raises(ValueError, match="no censoring or truncation"):
        akaike.fit(y, Regression(X), truncation=(-1e3, None))
    with pytest.raises(ValueError, match="positive"):
        akaike.fit(y, Regression(X), fixed={"scale": 0})
    with pytest.raises(ValueError, match="2-D"):
        Regression(X[None])
    with pytest.raises(ValueError, match="'a' is repeated"):
        Regression(pd.DataFrame(X, columns=["a", "b", "a"]))
    for value, shown in ((np.nan, "NaN"), (np.inf, "inf")):
        X[7, 2] = value
        with pytest.raises(ValueError, match=rf"X\[7, 2\] is {shown}"):
            akaike.fit(y, Regression(X))


@pytest.mark.parametrize("offset", [0, 1e6])
def test_robust_errors_of_many_rows(offset):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40_000, 2))
    y = X @ [1, 2] + X[:, 0] * rng.normal(size=len(X))
    y[5] = np.nan
    f = akaike.fit(y, akaike.Regression(X + offset), nan_policy="omit")
    A, y = np.delete(np.column_stack([X, np.ones(len(X))]), 5, 0), np.delete(y, 5)
    inverse = np.linalg.pinv(A)
    expected = np.linalg.norm(inverse * (y - A @ (inverse @ y)), axis=1)
    assert [f.robust_stderr["x0"], f.robust_stderr["x1"]] == pytest.approx(expected[:2], rel=1e-7)


def test_robust_errors_beside_fixed_coefficients():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(50, 3)), rng.normal(size=50)
    f = akaike.fit(y, Regression(X, intercept=False), fixed={"x1": 0.2})
    expected = sm.OLS(y - 0.2 * X[:, 1], X[:, ::2]).fit().HC0_se
    assert_allclose([f.robust_stderr["x0"], f.robust_stderr["x2"]], expected, rtol=1e-10)


@pytest.mark.parametrize("intercept", [True, False])
def test_coefficients_that_overflow_are_not_taken_for_an_exact_fit(intercept):
    model = akaike.Regression(np.array([1, 4, 2, 8, 5]) * 1e-310, intercept)
    with pytest.raises(akaike.FitError, match="estimates overflow"):
        akaike.fit([0.3, 1.0, 0.1, 2.0, 3.0], model)
