"""A table of fitted transforms applies each series' own."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import akaike


@pytest.fixture
def y():
    rng = np.random.default_rng(0)
    years = 2021 - rng.geometric(0.1, 3000)
    return np.column_stack([rng.lognormal(size=3000), rng.gamma(9, size=3000), years])


def one_by_one(y, model):
    return np.column_stack([akaike.fit(column, model).transform(column) for column in y.T])


@pytest.mark.parametrize(
    "model", ["boxcox", "yeojohnson", akaike.Transformed("boxcox", akaike.AR(1))], ids=str
)
def test_each_layout_gives_each_series_own_transform(y, model):
    expected = one_by_one(y, model)
    cases = [
        (y, {}, expected),
        (y.T.copy(), {"axis": 1}, expected.T),
        (y.T.ravel(), {"offsets": [0, 3000, 6000, 9000]}, expected.T.ravel()),
        (y.ravel(), {"groups": np.tile(["c", "a", "b"], 3000)}, expected.ravel()),
    ]
    for given, layout, z in cases:
        transform = akaike.fit_many(given, model, **layout).transform
        np.testing.assert_array_equal(transform(given), z)
        np.testing.assert_allclose(transform.inverse(z), given, rtol=1e-10)


@pytest.mark.parametrize("shape", [(5, 2), (40_000, 3), (33, 17), (9, 130), (1100, 259), (7, 530)])
@pytest.mark.parametrize(
    ("model", "fixed"), [("boxcox", {}), ("boxcox", {"lmbda": 0}), ("yeojohnson", {})], ids=str
)
def test_rows_are_mapped_to_the_bits_of_columns(model, fixed, shape):
    rng = np.random.default_rng(1)
    y = rng.gamma(3, size=shape) * rng.lognormal(size=shape[1]) - 2 * (model == "yeojohnson")
    fitted = y.copy()
    fitted[0, 0] = np.nan  # This series fails.
    transform = akaike.fit_many(fitted, model, fixed=fixed).transform
    y[-1, -1], y[1, 1], y[2, 0] = np.nan, np.inf, -1
    offsets = np.arange(0, y.size + 1, len(y))
    for given in (y, y.astype(np.float32), np.repeat(y, 2, axis=1)[::-1, ::2]):
        z = transform(given)
        assert np.isnan(z[:, 0]).all() and np.isfinite(z[2:-2, 1:]).all()
        np.testing.assert_array_equal(z, transform(np.asfortranarray(given)))
        np.testing.assert_array_equal(z.T.ravel(), transform(given.T.ravel(), offsets=offsets))
    z = transform(y) * 3
    np.testing.assert_array_equal(
        transform.inverse(z, out_of_range="nan").T.ravel(),
        transform.inverse(z.T.ravel(), offsets=offsets, out_of_range="nan"),
    )


@pytest.mark.parametrize(("rows", "columns"), [(30_000, 5), (1100, 300)])
def test_a_fault_in_a_row_is_laid_to_its_series(rows, columns):
    y = np.random.default_rng(2).gamma(3, size=(rows, columns))
    transform = akaike.fit_many(y, "boxcox").transform
    y[rows - 7, columns - 2] = 0
    with pytest.raises(ValueError, match=rf"in series {columns - 2}: .* y\[{rows - 7}\] is 0"):
        transform(y)


def test_a_logarithm_among_other_powers():
    y = np.random.default_rng(3).lognormal(size=(50, 40))
    table = akaike.fit_many(y, "boxcox", bounds=(0, 1))
    assert 0 < np.count_nonzero(table.params["lmbda"]) < 40
    expected = [table[i].transform(column) for i, column in enumerate(y.T)]
    np.testing.assert_array_equal(table.transform(y).T, expected)


def test_it_is_box_cox_in_other_units(y):
    table = akaike.fit_many(y[:, :2], "boxcox")
    for column, z, lmbda in zip(
        y.T, table.transform(y[:, :2]).T, table.params["lmbda"], strict=False
    ):
        expected, best = stats.boxcox(column)
        assert lmbda == pytest.approx(best, abs=1e-6)
        np.testing.assert_allclose(stats.zscore(z), stats.zscore(expected), atol=1e-5)


def test_a_model_that_is_fitted_one_series_at_a_time(y):
    model, y = akaike.Transformed("boxcox", "logistic"), y[:100]
    np.testing.assert_array_equal(akaike.fit_many(y, model).transform(y), one_by_one(y, model))


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_are_matched_by_name(y, library):
    frame = library.DataFrame(dict(zip("abc", y.T, strict=True)))
    transform = akaike.fit_many(frame, "boxcox").transform
    z = transform(frame[["c", "a"]][5:7])
    assert isinstance(z, library.DataFrame) and list(z.columns) == ["c", "a"]
    np.testing.assert_array_equal(z.to_numpy(), one_by_one(y, "boxcox")[5:7, [2, 0]])
    with pytest.raises(ValueError, match="no series have the key 'd'"):
        transform(library.DataFrame({"d": [1.0]}))


def test_new_rows_and_a_pickled_table(y):
    table = akaike.fit_many(y.ravel(), "boxcox", groups=np.tile([30, 10, 20], 3000))
    transform = pickle.loads(pickle.dumps(table)).transform
    z = transform(pd.Series([2000, 1.5, np.nan], index=[7, 8, 9]), groups=[20, 30, 20])
    expected = [table.by_key(20).transform(2000), table.by_key(30).transform(1.5), np.nan]
    pd.testing.assert_series_equal(z, pd.Series(expected, index=[7, 8, 9]))
    for call in (lambda: transform(y.ravel()), lambda: table.transform(y[0])):
        with pytest.raises(ValueError, match="pass the groups"):
            call()


def test_faults(y):
    y[5, 1] = -1
    table = akaike.fit_many(y, "boxcox")
    assert np.isnan(table.transform(y)).any(axis=0).tolist() == [False, True, False]
    assert np.isnan(table.transform(y)[:, 1]).all()
    with pytest.raises(ValueError, match=r"in series 0: y must be positive .* y\[1\] is 0"):
        table.transform([[1, 1, 2000], [0, 1, 2000]])
    with pytest.raises(ValueError, match=r"in series 2: z must lie in the range"):
        table.transform.inverse([[0, 0, -1e6]])
    assert np.isnan(table.transform.inverse([[0, 0, -1e6]], out_of_range="nan")[0, 2])
    with pytest.raises(ValueError, match="holds 2 series, but the table has 3"):
        table.transform(y[:, :2])
    assert not hasattr(akaike.fit_many(y, "normal"), "transform")


def test_a_power_that_cannot_keep_values_apart_is_limited_unless_fixed():
    y = np.zeros((3000, 1))
    y[:3, 0] = [500, 600, 700]
    transform = akaike.fit_many(y, "yeojohnson").transform
    np.testing.assert_array_equal(transform(y), one_by_one(y, "yeojohnson"))
    np.testing.assert_allclose(transform.inverse(transform(y)), y, rtol=1e-10)
    with pytest.raises(akaike.FitError, match=r"in series 0: .* bounds"):
        akaike.fit_many(y, "yeojohnson", fixed={"lmbda": -400}).transform(y)
    bounded = akaike.fit_many(y, "yeojohnson", bounds=(-3, 3))
    assert len(np.unique(bounded.transform(y))) == 4
