"""Data whose likelihood has no maximum in λ, though it may have a local one."""

import exact_power as exact
import mpmath as mp
import numpy as np
import pytest

import akaike
from akaike import AR, FitError, Regression, Transformed

# Eight values whose roots lie close to a line, which gives a peak at λ = 0.5, and a group apart.
LINE = np.arange(1.0, 9)
X = np.c_[np.r_[LINE, 0, 0, 0, 0], np.arange(12) >= 8]
ROOTS = 2 + 0.2 * LINE + 0.003 * (-1) ** LINE


def separated(level):
    return np.r_[ROOTS**2, [level] * 4]


@mp.workdps(120)
def profile(kind, y, x, lmbda):
    """ℓ of the regression at λ, with digits to spare for the separated values."""
    z = mp.matrix([exact.transform(kind, value, lmbda) for value in y])
    design = mp.matrix(np.c_[np.ones(len(y)), x].tolist())
    squares = mp.norm(z - design * mp.lu_solve(design.T * design, design.T * z)) ** 2
    jacobian = (lmbda - 1) * sum(exact.signed_log(kind, value) for value in y)
    return float(jacobian - len(y) / 2 * (mp.log(2 * mp.pi * squares / len(y)) + 1))


@pytest.mark.parametrize("weights", [None, [1, 2] * 6])
@pytest.mark.parametrize(
    ("kind", "y", "side"),
    [
        ("boxcox", separated(500), 1),
        ("boxcox", separated(35), 1),
        ("boxcox", 1 / separated(500), -1),
        ("yeojohnson", separated(500), 1),
        ("yeojohnson", separated(500) - 6, 1),
        ("yeojohnson", separated(-3), -1),
        ("yeojohnson", separated(0), -1),
    ],
)
def test_a_separated_regression_is_refused(kind, y, side, weights):
    assert profile(kind, y, X, 40 * side) > profile(kind, y, X, 20 * side) + 5
    with pytest.raises(FitError, match=f"without bound as lmbda goes to {side * np.inf}"):
        akaike.fit(y, Transformed(kind, Regression(X)), weights=weights)


def test_several_separated_levels_are_refused():
    y, x = np.r_[ROOTS**2, 300, 300, 400, 500], np.c_[X, np.eye(12)[:, -2:]]
    with pytest.raises(FitError, match="largest values are fitted exactly"):
        akaike.fit(y, Transformed("boxcox", Regression(x)))


def test_separation_is_found_with_a_column_of_ones():
    model = Regression(np.c_[np.ones(12), X], intercept=False)
    with pytest.raises(FitError, match="without bound"):
        akaike.fit(separated(500), Transformed("boxcox", model))


@pytest.mark.parametrize(("high", "lmbda"), [(3, 0.5035), (5, 5)])
def test_bounds_give_a_separated_regression_its_highest_point(high, lmbda):
    f = akaike.fit(separated(500), Transformed("boxcox", Regression(X)), bounds=(-3, high))
    assert f.params["lmbda"] == pytest.approx(lmbda, abs=1e-4)
    assert f.loglik == pytest.approx(profile("boxcox", separated(500), X, lmbda), abs=1e-4)
    assert (f.status == "boundary") == (lmbda == high)


@pytest.mark.parametrize(
    ("y", "x"),
    [
        (separated(16), X),  # the next values lie above the geometric mean too
        (np.r_[LINE + 0.1 * (-1) ** LINE, 1e7], np.r_[LINE, 1e7]),  # a leverage of nearly 1
    ],
)
def test_a_maximum_that_exists_is_kept(y, x):
    f = akaike.fit(y, Transformed("boxcox", Regression(x)))
    lmbda = f.params["lmbda"]
    assert f.loglik == pytest.approx(profile("boxcox", y, x, lmbda), abs=1e-5)
    assert all(profile("boxcox", y, x, lmbda + step) < f.loglik for step in (-20, -0.01, 0.01, 20))


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("seed", range(40))
def test_an_exact_fit_far_from_the_start_is_found(seed, copies):
    rng = np.random.default_rng(seed)
    y, x = rng.lognormal(0, 0.5, 5), rng.normal(size=(5, 3))
    x[:, 0] = y ** rng.uniform(-10, 10) + x[:, 1:].sum(axis=1)
    with pytest.raises(FitError, match="fitted exactly"):
        akaike.fit(y.repeat(copies), Transformed("boxcox", Regression(x.repeat(copies, axis=0))))


@pytest.mark.parametrize("order", [0, 2])
def test_a_season_that_never_varies_is_refused(order):
    y = np.linspace(40, 50, 96) + np.random.default_rng(0).normal(0, 0.1, 96)
    y[::4] = 0
    model = Transformed("yeojohnson", AR(order, season=4))
    rising = [akaike.fit(y, model, fixed={"lmbda": lmbda}).loglik for lmbda in (-2, -3, -4)]
    assert (np.diff(rising) > 50).all()
    with pytest.raises(FitError, match=r"smallest values .* goes to -inf"):
        akaike.fit(y, model)
    assert akaike.fit_many(np.c_[y, y + np.sin(y.cumsum())], model).status.tolist() == [
        "failed",
        "ok",
    ]
    assert akaike.fit(y, model, bounds=(-2, 2)).params["lmbda"] == -2


def test_an_exact_prediction_names_its_power():
    with pytest.raises(FitError, match=r"lmbda = 0\.5: .* exactly predictable"):
        akaike.fit((3 + np.sin(np.arange(40))) ** 2, Transformed("boxcox", AR(2)))


@pytest.mark.parametrize("kind", ["boxcox", "yeojohnson"])
@pytest.mark.parametrize("y", [[1.0] + [5.0] * 30, [1.0] * 30 + [5.0]])
def test_two_values_have_a_maximum_under_the_normal(kind, y):
    f = akaike.fit(y, kind)
    assert all(exact.loglik(kind, y, f.params["lmbda"] * k) < f.loglik for k in (0.99, 1.01, 5))
