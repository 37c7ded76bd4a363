import pickle
import tracemalloc

import exact_power as exact
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn import preprocessing
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import akaike
from akaike.sklearn import PowerTransformer

RNG = np.random.default_rng(0)
POSITIVE = np.c_[RNG.lognormal(size=300), RNG.gamma(2, 30, 300), RNG.uniform(1, 9, 300)]
SIGNED = np.c_[POSITIVE - 2, -POSITIVE[:, 0], RNG.poisson(1, 300)]
AWKWARD = np.c_[
    RNG.choice([2006, 2007, 2008, 2009, 2010], 2930, p=[0.22, 0.24, 0.21, 0.22, 0.11]),
    2010 - RNG.gamma(1.5, 20, 2930).round(),
    np.r_[np.zeros(2917), exact.POOLS],
    np.r_[0, RNG.normal(1990, 10, 2929).round()],
    -np.r_[np.zeros(2917), exact.POOLS],
]


@estimator_checks.parametrize_with_checks([PowerTransformer(), PowerTransformer(standardize=False)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
    ],
)
@pytest.mark.filterwarnings("ignore:X .* feature names")
def test_names_and_frames(check):
    check("PowerTransformer", PowerTransformer())


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(("method", "X"), [("box-cox", POSITIVE), ("yeo-johnson", SIGNED)])
def test_matches_scikit_learn_where_that_is_right(method, X, standardize, order):
    X = np.array(X, order=order)
    X[::7, 1] = np.nan
    ours = PowerTransformer(method, standardize=standardize)
    peer = preprocessing.PowerTransformer(method, standardize=standardize)
    Z = ours.fit_transform(X)
    np.testing.assert_allclose(Z, peer.fit_transform(X), rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(ours.lambdas_, peer.lambdas_, atol=1e-6)
    np.testing.assert_array_equal(ours.transform(X), Z)
    np.testing.assert_allclose(ours.inverse_transform(Z), X, rtol=1e-12, atol=1e-14)
    assert not ours.limited_.any()
    assert ours.get_params() == peer.get_params()


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(("dtype", "tolerance"), [("f8", 1e-8), ("f4", 1e-4)])
def test_no_column_loses_its_values(dtype, tolerance, standardize):
    X, t = AWKWARD.astype(dtype), PowerTransformer(standardize=standardize)
    Z = t.fit_transform(X)
    back = t.inverse_transform(Z)
    assert Z.dtype == back.dtype == dtype
    assert [len(np.unique(z)) for z in Z.T] == [len(np.unique(x)) for x in X.T]
    plain = 0.5 * np.finfo(dtype).eps * np.abs(X - X.mean(0))  # what standardising alone costs
    assert (np.abs(back - X) <= np.maximum(tolerance * np.abs(X).clip(1), 100 * plain)).all()
    assert t.limited_.tolist() == [False, False, True, True, True]
    best = [akaike.fit(x, "yeojohnson").params["lmbda"] for x in X.T]
    np.testing.assert_allclose(t.best_lambdas_, best, rtol=1e-12)
    if standardize:
        np.testing.assert_allclose(Z.mean(0, dtype=float), 0, atol=1e-6)
        np.testing.assert_allclose(Z.std(0, dtype=float), 1, rtol=1e-6)


def test_values_near_zero_survive_in_a_column_of_both_signs():
    x = np.r_[np.random.default_rng(0).normal(-1e5, 1e3, 2000), 0.5, 1, 2, 3e4][:, None]
    t = PowerTransformer().fit(x)
    assert t.limited_[0]
    np.testing.assert_allclose(t.inverse_transform(t.transform(x)), x, rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(
    "x", [np.r_[np.linspace(98, 102, 2000), 1e-20], np.r_[np.ones(500), 1 + 4e-7]]
)
def test_no_value_is_rounded_out_of_the_range(x, dtype, standardize):
    X = x.astype(dtype)[:, None]
    t = PowerTransformer("box-cox", standardize=standardize)
    np.testing.assert_allclose(t.inverse_transform(t.fit_transform(X)), X, rtol=0.1)


def test_the_limit_is_no_tighter_than_it_must_be():
    x = AWKWARD[:, 2]
    lmbda = PowerTransformer().fit(x[:, None]).lambdas_[0]

    def error_at(power):
        t = akaike.YeoJohnson(power, center=800)
        z = t(x)
        return np.abs(t.inverse((z - z.mean()) / z.std() * z.std() + z.mean()) - x).max() / 800

    assert lmbda == pytest.approx(-3, abs=0.01) and error_at(lmbda - 0.5) > 1e-8


def test_constant_and_empty_columns_do_not_stop_the_others():
    X = np.c_[np.full(300, 3.7), POSITIVE[:, 0], np.full(300, np.nan), np.r_[5, [np.nan] * 299]]
    for method in ("box-cox", "yeo-johnson"):
        t = PowerTransformer(method)
        Z = t.fit_transform(X)
        assert t.lambdas_[[0, 2, 3]].tolist() == [1, 1, 1] and not Z[:, 0].any()
        np.testing.assert_array_equal(
            Z[:, 1], PowerTransformer(method).fit_transform(X[:, [1]])[:, 0]
        )
        np.testing.assert_allclose(t.inverse_transform(Z), X)


def test_weights_are_frequencies():
    X, weights = SIGNED.copy(), np.arange(300) % 4
    X[5, 0] = np.nan
    weighted = PowerTransformer().fit_transform(X, sample_weight=weights)
    repeated = PowerTransformer().fit(X.repeat(weights, axis=0))
    np.testing.assert_allclose(weighted, repeated.transform(X), atol=1e-7)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_mostly_zero_column_with_gaps(weighted):
    x, weights = AWKWARD[:, 2].copy(), np.arange(2930) % 3 if weighted else None
    x[::10] = np.nan
    t = PowerTransformer().fit(np.c_[x, 0 * x], sample_weight=weights)
    f = akaike.fit(x, "yeojohnson", weights=weights, nan_policy="omit")
    assert t.best_lambdas_ == pytest.approx([f.params["lmbda"], 1], rel=1e-8)
    Z = t.transform(np.c_[x, x])[:, 0].repeat(1 if weights is None else weights)
    assert (np.nanmean(Z), np.nanstd(Z)) == pytest.approx((0, 1))


def test_in_place():
    X, t = POSITIVE.copy(), PowerTransformer("box-cox", copy=False)
    t.fit(X)
    X[7, 2] = 0
    with pytest.raises(ValueError, match=r"X\[7, 2\] is 0.0"):
        t.transform(X)
    X[7, 2] = POSITIVE[7, 2]
    np.testing.assert_array_equal(X, POSITIVE)
    assert t.transform(X) is X
    np.testing.assert_allclose(X[:, 0], stats.zscore(stats.boxcox(POSITIVE[:, 0])[0]), atol=1e-6)


@pytest.mark.parametrize("order", "CF")
def test_a_large_table_needs_only_its_output_and_any_threads_agree(order):
    X = np.array(np.random.default_rng(0).gamma(2, size=(9000, 70)), order=order)
    try:
        akaike.set_num_threads(1)
        tracemalloc.start()
        Z = PowerTransformer().fit_transform(X)
        assert tracemalloc.get_traced_memory()[1] < 1.05 * X.nbytes
        akaike.set_num_threads(4)
        np.testing.assert_array_equal(PowerTransformer().fit_transform(X), Z)
    finally:
        tracemalloc.stop()
        akaike.set_num_threads(None)
    np.testing.assert_allclose(Z[:, -1], stats.zscore(stats.yeojohnson(X[:, -1])[0]), atol=1e-6)


def test_in_a_grid_search_and_a_pickle():
    y = np.log(POSITIVE[:, 0])
    grid = {"powertransformer__method": ["yeo-johnson", "box-cox"]}
    search = GridSearchCV(make_pipeline(PowerTransformer(), Ridge()), grid).fit(POSITIVE, y)
    assert search.best_params_ == {"powertransformer__method": "box-cox"}
    assert b"akaike._" not in pickle.dumps(search)
    assert pickle.loads(pickle.dumps(search)).score(POSITIVE, y) > 0.99


def test_missing_values_of_any_kind():
    expected = PowerTransformer().fit_transform([[1.0], [np.nan], [4.0], [9.0]])
    for X in (
        np.ma.array([[1], [-9999], [4], [9]], mask=[0, 1, 0, 0]),
        pd.DataFrame({"a": [1, None, 4, 9]}, dtype="Int64"),
        pl.DataFrame({"a": [1, None, 4, 9]}),
    ):
        np.testing.assert_array_equal(PowerTransformer().fit_transform(X), expected)


def test_errors_name_the_cause():
    frame = pd.DataFrame({"price": [1.0, 2.0, 9.0], "area": [3.0, 0.0, 1.0]})
    with pytest.raises(ValueError, match=r"X\[1, 1\] \('area'\) is 0.0.*yeo-johnson"):
        PowerTransformer("box-cox").fit(frame)
    with pytest.raises(ValueError, match=r"infinity: X\[1, 0\]"):
        PowerTransformer().fit([[1], [np.inf], [np.nan]])
    with pytest.raises(akaike.FitError, match="column 0"):
        PowerTransformer().fit([[1e-320], [2e-320], [9e-320]])
    with pytest.raises(ValueError, match="method"):
        PowerTransformer("log").fit(frame)
    t = PowerTransformer().fit(POSITIVE)
    with pytest.raises(ValueError, match="infinity"):
        t.transform([[1, 1, np.inf]])
    with pytest.raises(ValueError, match=r"range.*X\[0, 0\] is 50"):
        t.inverse_transform([[50, 0, 0]])
    assert np.isnan(t.inverse_transform([[50, 0, 0]], out_of_range="nan")).tolist() == [[1, 0, 0]]


@pytest.mark.parametrize("standardize", [True, False])
def test_a_heavy_tail_in_float32_keeps_its_lambda(standardize):
    X = ((np.arange(1, 3001) / 3000) ** -2.0).astype("f4")[:, None]
    t = PowerTransformer(standardize=standardize)
    Z = t.fit_transform(X)
    assert t.lambdas_[0] == pytest.approx(stats.yeojohnson_normmax(X[:, 0].astype(float)), abs=1e-6)
    assert len(np.unique(Z)) == len(X)
    np.testing.assert_allclose(t.inverse_transform(Z), X, rtol=1e-2)
    X[1] = X[0] * (1 - 2e-4)  # These two would merge.
    Z = t.fit_transform(X)
    assert t.limited_[0] and len(np.unique(Z)) == len(X)


def test_a_far_outlier_in_float32_moves_lambda_only_as_far_as_it_must():
    X = np.r_[(np.arange(1, 3001) / 3000) ** -1.0, 1e7].astype("f4")[:, None]
    t = PowerTransformer().fit(X)
    assert t.best_lambdas_ == PowerTransformer().fit(X.astype(float)).lambdas_
    assert 0.7 < t.lambdas_[0] / t.best_lambdas_[0] < 1
    np.testing.assert_allclose(t.inverse_transform(t.transform(X)), X, rtol=1e-2)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_indicator_columns_come_out_as_in_scikit_learn(dtype):
    X = (np.arange(1000)[:, None] < [1, 20, 100, 500, 900, 990]).astype(dtype)
    expected = preprocessing.PowerTransformer().fit_transform(X)
    np.testing.assert_allclose(PowerTransformer().fit_transform(X), expected, rtol=1e-5)


def test_weights_skip_whole_blocks_and_empty_columns():
    X = np.random.default_rng(0).gamma(2, size=(9000, 3)) - [0, 1, 0]
    weights = np.arange(9000) % 3
    X[:2500, 0], X[weights > 0, 2], weights[4000:7000] = np.nan, np.nan, 0
    weighted = PowerTransformer().fit(X, sample_weight=weights)
    repeated = PowerTransformer().fit(X.repeat(weights, axis=0))
    np.testing.assert_allclose(weighted.transform(X), repeated.transform(X), atol=1e-7)


@pytest.mark.filterwarnings("ignore")
def test_box_cox_fails_only_the_checks_that_feed_it_non_positive_data():
    results = estimator_checks.check_estimator(PowerTransformer("box-cox"), on_fail=None)
    for error in (result["exception"] for result in results if result["status"] == "failed"):
        assert "must be positive" in f"{error} {error.__cause__}"


def test_a_limited_column_keeps_the_textbook_form():
    X, t = AWKWARD[:, [2, 4]], PowerTransformer(standardize=False)
    for x, z, lmbda in zip(X.T, t.fit_transform(X).T, t.lambdas_, strict=True):
        np.testing.assert_allclose(z, stats.yeojohnson(x, lmbda), rtol=1e-13)


def test_the_inverse_refuses_columns_in_another_order():
    frame = pd.DataFrame(POSITIVE, columns=list("abc"))
    t = PowerTransformer().set_output(transform="pandas")
    Z = t.fit_transform(frame, sample_weight=np.int64(2))
    for given in (Z, Z.to_numpy(), pd.DataFrame(Z.to_numpy())):
        np.testing.assert_allclose(t.inverse_transform(given), POSITIVE)
    with pytest.raises(ValueError, match="same order"):
        t.inverse_transform(Z[list("bac")])
