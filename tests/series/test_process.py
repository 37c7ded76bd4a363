import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg
from series_cases import ar_autocovariance, ar_series, dense_ar_loglik

from akaike import ARProcess

COEF = [1.1, -0.6, 0.2]


@pytest.mark.parametrize("n", [1, 2, 3, 4, 19, 90])
def test_loglik_and_residuals_match_the_dense_factor(n):
    y, model = ar_series(COEF, n), ARProcess(COEF, 0.3, 1.7)
    assert model.loglik(y) == pytest.approx(dense_ar_loglik(y, [0.3, 1.7, *COEF]), rel=1e-12)
    factor = linalg.cholesky(linalg.toeplitz(ar_autocovariance(COEF, 1.7, n)), lower=True)
    white = linalg.solve_triangular(factor, y - 0.3, lower=True)
    assert_allclose(model.residuals(y, standardized=True), white, atol=1e-12)
    assert_allclose(model.residuals(y), white * factor.diagonal(), atol=1e-12)


def test_pacf_is_the_last_coefficient_of_each_order():
    acov = ar_autocovariance(COEF, 1.0, 4)
    expected = [linalg.solve_toeplitz(acov[:k], acov[1 : k + 1])[-1] for k in (1, 2, 3)]
    assert_allclose(ARProcess(COEF).pacf, expected, rtol=1e-12)


def test_simulation_is_stationary_from_the_first_value():
    noise = np.random.default_rng(4).standard_normal(30)
    factor = linalg.cholesky(linalg.toeplitz(ar_autocovariance(COEF, 2.0, 30)), lower=True)
    assert_allclose(ARProcess(COEF, 5.0, 2.0).simulate(30, rng=4), 5 + factor @ noise, rtol=1e-12)


@pytest.mark.parametrize("n", [15, 16, 17, 2064, 5000])
def test_residuals_of_a_differenced_series_of_any_length(n):
    y = np.random.default_rng(0).normal(size=n).cumsum()
    model = ARProcess([0.5, -0.3], 0.2, 4.0, diff=2, season=12)
    x = np.diff(y[12:] - y[:-12], 2) - 0.2
    expected = np.convolve(x, [1, -0.5, 0.3])[: len(x)]
    expected[1:2] = x[1:2] - 0.5 / 1.3 * x[0]  # by the autocorrelation at lag 1
    np.testing.assert_allclose(model.residuals(y), expected, atol=1e-12)


def test_simulation_undoes_the_differences():
    start = [3, 1, 4, 1, 5, 9]
    y = ARProcess(COEF, 0.5, diff=2, season=4).simulate(41, rng=1, start=start)
    assert y[:6].tolist() == start
    assert_allclose(np.diff(y[4:] - y[:-4], 2), ARProcess(COEF, 0.5).simulate(35, 1), atol=1e-11)
    assert ARProcess([], diff=2).simulate(1).tolist() == [0.0]


def test_it_is_an_immutable_value():
    coef = np.array(COEF)
    model = ARProcess(coef, 1.0, 2.0, season=4)
    coef[0] = 0
    twin = pickle.loads(pickle.dumps(model))
    assert twin == model == eval(repr(model)) != ARProcess(COEF, 1.0, 2.0)
    assert hash(twin) == hash(model)
    assert_array_equal(twin.simulate(9, 0), model.simulate(9, 0))
    with pytest.raises(AttributeError):
        model.mean = 3
    with pytest.raises(ValueError, match="read-only"):
        model.coef[0] = 0


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ARProcess([1.0]), "stationary"),
        (lambda: ARProcess([0.7, 0.5]), "stationary"),
        (lambda: ARProcess([np.nan]), "NaN"),
        (lambda: ARProcess([0.5], sigma2=0), "positive"),
        (lambda: ARProcess(np.zeros(501)), "limit"),
        (lambda: ARProcess([0.5], season=4).loglik([1, 2, 3]), "too short"),
        (lambda: ARProcess([0.5], diff=1).simulate(5, start=[1, 2]), "start"),
    ],
)
def test_refuses(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("index", [0, 300, 700, 1099])
@pytest.mark.parametrize("options", [{}, {"diff": 1}, {"season": 800}])
def test_residuals_name_a_bad_value_wherever_it_is(bad, index, options):
    y = np.arange(1100.0)
    y[index] = bad
    with pytest.raises(ValueError, match=rf"y\[{index}\] is (NaN|inf)"):
        ARProcess([0.0, 0.5], **options).residuals(y)


@pytest.mark.parametrize("n", [513, 514, 515, 1026, 1500])
def test_residuals_are_a_convolution_across_blocks(n):
    y = np.random.default_rng(n).normal(3, 1, n)
    errors = ARProcess([0.5, -0.3], 3.0, 4.0).residuals(y, standardized=True)
    np.testing.assert_allclose(
        errors[2:], np.convolve(y - 3, [0.5, -0.25, 0.15], "valid"), 0, 1e-14
    )
