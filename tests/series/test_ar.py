import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats
from series_cases import (
    AIR_PASSENGERS,
    SUNSPOTS,
    ar_series,
    dense_ar_loglik,
    hessian,
    precise_ar_loglik,
)

import akaike
from akaike import AR, FitError, fit

Y = 3 + ar_series([0.9, -0.5], 60)
T = np.arange(300.0)
NOISE = np.random.default_rng(5).standard_normal(300)


def values(f):
    return np.array(list(f.params.values()))


def dense_maximum(y, start, held):
    """The highest dense ℓ near `start`, with the parameters at the indices `held` kept."""
    free = [i for i in range(len(start)) if i not in held]

    def loss(x):
        point = start.copy()
        point[free] = x
        try:
            return -dense_ar_loglik(y, point)
        except np.linalg.LinAlgError:
            return 1e9

    return -optimize.minimize(loss, start[free] * 0.99, method="BFGS").fun


def test_sunspots_match_r():
    # arima(method = "ML") in R 4.2.
    expected = [319.11606, 107.40087, 45.24737, 43.49535, 42.69685, 43.14231, 44.57022, 42.70905]
    expected += [39.73651, 19.24387, 14.89184, 15.77954, 17.16084, 18.59513, 20.58981, 20.90344]
    y = np.log10(SUNSPOTS)
    f = fit(y, AR(max_order=15))
    assert_allclose(f.aic_by_order, expected, rtol=0, atol=1e-5)
    assert (f.name, f.model.order, f.n_params, f.n_obs, f.status) == ("AR(10)", 10, 12, 231, "ok")
    assert f.aic == f.aic_by_order.min()
    assert_allclose([fit(y, AR(p)).aic for p in range(16)], f.aic_by_order, rtol=0, atol=1e-7)


def test_order_zero_is_the_normal():
    f, normal = fit(Y, AR(0)), fit(Y, "normal")
    assert f.aic == pytest.approx(normal.aic, rel=1e-14)
    assert_allclose(values(f), [Y.mean(), Y.var()], rtol=1e-14)
    assert f.stderr["mean"] == pytest.approx(normal.stderr["loc"])
    assert_allclose(f.conf_int()["mean"], normal.conf_int()["loc"], rtol=1e-6)


@pytest.mark.parametrize(("n", "order"), [(4, 1), (8, 3), (25, 1), (40, 6), (70, 17)])
def test_the_fit_is_the_maximum_of_the_dense_likelihood(n, order):
    y = 10 + ar_series([0.9, -0.5], n, seed=n)
    f = fit(y, AR(order))
    assert f.loglik == pytest.approx(dense_ar_loglik(y, values(f)), abs=1e-9)
    assert f.loglik == pytest.approx(f.model.loglik(y), abs=1e-9)
    assert dense_maximum(y, values(f), []) < f.loglik + 1e-9


@pytest.mark.parametrize("n", [2047, 2052, 2053, 4200, 30_000])
@pytest.mark.parametrize("walk", [False, True])
def test_blocks_join_up(n, walk):
    y = ar_series([0.6, -0.3], n)
    y = y.cumsum().cumsum() if walk else y
    for spec in (AR(4), AR(4, diff=2, season=7)):
        f = fit(y, spec)
        assert f.loglik == pytest.approx(f.model.loglik(y), rel=1e-7 if walk else 1e-13)
        assert_array_equal(values(fit(np.repeat(y, 2)[::2], spec)), values(f))


@pytest.mark.parametrize(
    ("y", "order"),
    [
        (NOISE.cumsum(), 2),
        (NOISE.cumsum().cumsum(), 3),
        (T + 1e-2 * NOISE, 5),
        (np.sin(0.3 * T) + 1e-5 * NOISE, 4),
        (np.sin(0.3 * T) + np.cos(1.1 * T) + 1e-4 * NOISE, 6),
        (ar_series(-np.poly([0.9] * 6)[1:], 300), 6),
        (np.exp(T / 60) + 1e-2 * NOISE, 3),
    ],
)
def test_nearly_predictable_series_keep_their_digits(y, order):
    f = fit(y, AR(order))
    peak = precise_ar_loglik(y, f.model.mean, f.model.sigma2, f.model.coef)
    assert f.loglik == pytest.approx(peak, abs=1e-5)
    # The likelihood is the same backwards, but the search is not.
    search, backwards = fit(y, AR()), fit(y[::-1], AR())
    assert_allclose(search.aic_by_order, backwards.aic_by_order, rtol=0, atol=1e-4)
    assert np.diff(search.aic_by_order).max() < 2 + 1e-5
    assert all(0 < error < np.inf for error in f.stderr.values())


@pytest.mark.parametrize("n", [200, 2000])
@pytest.mark.parametrize("noise", [1e-8, 1e-9, 1e-10])
def test_an_aic_lost_in_rounding_is_never_returned(n, noise):
    """Other units give other rounding errors, so they show what the AICs are worth."""
    rng, t = np.random.default_rng(1), np.arange(n)
    for signal in (t / n, np.sin(0.3 * t), np.exp(3 * t / n), rng.normal(size=7)[t % 7]):
        y, aics = signal + noise * rng.normal(size=n), []
        for unit in (1, 3, 5, 7):
            try:
                aics.append(fit(unit * y, AR(max_order=10)).aic_by_order - 2 * n * np.log(unit))
            except FitError as error:
                assert "predictable" in str(error)
        assert not aics or np.ptp(aics, axis=0).max() < 0.03


def test_a_held_drift_beside_a_nearly_predictable_trend():
    y = np.cumsum(T + 1e-6 * NOISE)
    f = fit(y, AR(2, diff=1), fixed={"mean": 100.0})
    assert f.loglik == pytest.approx(fit(np.diff(y), AR(2), fixed={"mean": 100.0}).loglik, abs=1e-3)


@pytest.mark.parametrize("spec", [AR(), AR(3, diff=1), AR(max_order=4, season=5)])
@pytest.mark.parametrize(("unit", "offset"), [(1e-140, 0), (-1e140, 0), (1, 2.0**45), (1e-3, 7)])
def test_units_and_offset_do_not_matter(spec, unit, offset):
    y = np.round(Y * 64) / 64
    f, g = fit(y, spec), fit(y * unit + offset, spec)
    shift = 2 * f.n_obs * np.log(abs(unit))
    assert_allclose(g.aic_by_order - shift, f.aic_by_order, rtol=0, atol=1e-7)
    assert_allclose(g.model.coef, f.model.coef, atol=1e-9)
    assert g.model.sigma2 / unit**2 == pytest.approx(f.model.sigma2, rel=1e-9)
    assert g.stderr["mean"] / abs(unit) == pytest.approx(f.stderr["mean"], rel=1e-6)
    assert g.stderr["sigma2"] / unit**2 == pytest.approx(f.stderr["sigma2"], rel=1e-6)


def test_containers_and_threads_agree():
    y = np.round(20 * Y)
    kinds = [y.tolist(), y.astype("f4"), y.astype("i2"), pd.Series(y), np.ma.array(y)] * 8
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda x: fit(x, AR(diff=1)).params, kinds))
    assert all(params == fit(y, AR(diff=1)).params for params in results)


def test_the_default_order_is_safe_on_short_series():
    rng = np.random.default_rng(0)
    for n in range(2, 60):
        f = fit(rng.standard_normal(n), AR())
        assert 4 * (len(f.aic_by_order) - 1) < n
        assert np.isfinite(f.aic_by_order).all()
    assert len(fit(SUNSPOTS, AR()).aic_by_order) == 24


def test_differences_are_a_fit_to_the_differenced_series():
    y = np.log(AIR_PASSENGERS)
    f = fit(y, AR(max_order=14, diff=1, season=12))
    g = fit(np.diff(y[12:] - y[:-12]), AR(max_order=14))
    assert (f.n_obs, f.name) == (131, f"AR({g.order}, diff=1, season=12)")
    assert_allclose(f.aic_by_order, g.aic_by_order, rtol=1e-11)
    assert_allclose(f.residuals, g.residuals, atol=1e-10)


def test_likelihoods_of_different_points_are_never_ranked():
    assert akaike.compare(Y, ["normal", AR(1), AR()]).best.name == "AR(2)"
    assert len(akaike.compare(Y, [AR(1, diff=2), AR(2, season=2)])) == 2
    with pytest.raises(ValueError, match="points"):
        akaike.compare(Y, [AR(1), AR(1, diff=1)])
    with pytest.raises(ValueError, match="points"):
        akaike.rank([fit(Y, "normal"), fit(Y, AR(1, season=4))])


@pytest.mark.parametrize(
    "fixed",
    [
        {},
        {"mean": 2.0},
        {"sigma2": 3.0},
        {"ar2": 0.0},
        {"ar1": 1.9},
        {"mean": 0.0, "ar1": 0.5, "ar3": -0.1},
        {"ar1": 0.2, "ar2": 0.1, "ar3": 0.0},
    ],
)
def test_fixed_values_and_the_observed_information(fixed):
    f = fit(Y, AR(3), fixed=fixed)
    held = [i for i, name in enumerate(f.params) if name in fixed]
    assert f.params.items() >= fixed.items()
    assert f.n_params == 5 - len(fixed)
    assert f.aic_by_order[3] == f.aic
    assert f.loglik == pytest.approx(dense_ar_loglik(Y, values(f)), abs=1e-6)
    assert dense_maximum(Y, values(f), held) < f.loglik + 1e-6
    curvature = hessian(lambda x: dense_ar_loglik(Y, x), values(f), np.full(5, 1e-4))
    expected = np.linalg.inv(-np.delete(np.delete(curvature, held, 0), held, 1))
    scale = np.sqrt(np.outer(expected.diagonal(), expected.diagonal()))
    assert_allclose(f.cov / scale, expected / scale, atol=1e-4)


def test_profile_intervals_end_at_the_cutoff():
    f = fit(Y, AR(max_order=5))
    for index, (name, ends) in enumerate(f.conf_int().items()):
        assert ends[0] < f.params[name] < ends[1]
        for end in ends:
            start = values(f)
            start[index] = end
            drop = f.loglik - dense_maximum(Y, start, [index])
            assert 2 * drop == pytest.approx(stats.chi2.ppf(0.95, 1), abs=1e-4)


def test_a_profile_interval_stays_stationary():
    low, high = fit(NOISE.cumsum().cumsum(), AR(1)).conf_int()["ar1"]
    assert 0.99 < low < high < 1


def test_tic_and_the_bootstrap_count_about_k():
    f = fit(ar_series([0.5, 0.2], 4000), AR(2))
    assert f.tic == pytest.approx(f.aic, abs=0.8)
    g = fit(ar_series([0.5], 400).cumsum(), AR(1, diff=1))
    assert g.bootstrap(300, rng=0).eic == pytest.approx(g.aic, abs=1.5)


def test_a_pickle_keeps_the_results_but_not_the_data():
    f = fit(ar_series([0.5], 5000), AR(max_order=3, season=2))
    stream = pickle.dumps(f)
    twin = pickle.loads(stream)
    assert len(stream) < 3000
    assert b"akaike._" not in stream
    assert (twin.model, twin.stderr, twin.order) == (f.model, f.stderr, f.order)
    assert_array_equal(twin.aic_by_order, f.aic_by_order)
    with pytest.raises(ValueError, match="needs the data"):
        twin.residuals  # noqa: B018
    assert pickle.loads(pickle.dumps(AR(2, diff=1))) == AR(2, diff=1) != AR(2)


@pytest.mark.parametrize(
    ("y", "spec", "message"),
    [
        (Y[:11], AR(5), "too short, with 11 values where order 5 needs 12.* is 4"),
        (Y[:11], AR(max_order=5), "too short"),
        (Y[:12], AR(0, season=12), "too short, with 0 values after differencing"),
        ([1.0], AR(), "too short"),
        ([0.1] * 50, AR(1), "constant"),
        (0.1 * T, AR(1, diff=1), "constant after differencing"),
        (np.tile(Y[:7], 9), AR(season=7), "constant after differencing"),
        (0.1 * T + 1e6, AR(2), "exactly predictable from its last 1 value,"),
        (np.sin(0.3 * T), AR(), "exactly predictable from its last 2 values"),
        ((-1) ** T, AR(1), "exactly predictable"),
        (0.9**T, AR(3), "exactly predictable"),
        (np.tile(Y[:5], 30), AR(), "exactly predictable from its last 4 values"),
        (T**3, AR(diff=1), "exactly predictable"),
        (Y * 1e200, AR(1), "rescale"),
    ],
)
def test_series_without_a_maximum(y, spec, message):
    with pytest.raises(FitError, match=message):
        fit(y, spec)


@pytest.mark.parametrize("place", [0, 3, 50, 96, 99])
def test_a_lone_spike_is_not_called_predictable(place):
    y = np.arange(100) == place
    f = fit(y, AR(6))
    assert f.loglik == pytest.approx(dense_ar_loglik(y, values(f)), abs=1e-8)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fit([*Y, np.nan], AR(1)), r"x\[60\] is NaN; dropping a gap would shift time"),
        (lambda: fit(Y, AR(1), nan_policy="omit"), "omit.*shift time"),
        (lambda: akaike.compare(Y, ["normal", AR(1)], nan_policy="omit"), "omit.*shift time"),
        (lambda: fit(np.ma.masked_greater(Y, 4), AR(1)), "masked"),
        (lambda: fit(Y, AR(1), weights=np.ones(60)), "weights.*not independent"),
        (lambda: fit(Y, AR(1), censoring=np.zeros(60)), "censoring"),
        (lambda: fit(Y, AR(1), truncation=(-9, 99)), "truncation"),
        (lambda: fit(Y, AR(), fixed={"ar1": 0}), "given order"),
        (lambda: fit(Y, AR(1), fixed={"ar2": 0}), "unknown"),
        (lambda: fit(Y, AR(1), fixed={"sigma2": 0}), "positive"),
        (lambda: fit(Y, AR(1), fixed={"mean": np.inf}), "finite"),
        (lambda: fit(Y, AR(1), fixed={"ar1": 1.0}), "no stationary"),
        (lambda: fit(Y, AR(2), fixed={"ar1": 1.5, "ar2": 0}), "no stationary"),
        (lambda: AR(-1), "order must be from 0"),
        (lambda: AR(1.0), "order must be an integer"),
        (lambda: AR(max_order=10**9), "limit"),
        (lambda: AR(1, max_order=2), "not both"),
        (lambda: AR(diff=-1), "diff"),
        (lambda: AR(season=0), "season"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
