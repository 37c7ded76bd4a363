"""`fit_many` gives what `fit` gives on each series, whatever the layout."""

import datetime
import pickle
import pickletools
from contextlib import nullcontext

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats

import akaike
from akaike._distributions import FAMILIES

MODELS = [
    *(family.name for family in FAMILIES),
    "boxcox",
    "yeojohnson",
    akaike.AR(),
    akaike.AR(2, diff=1),
    akaike.Transformed("boxcox", akaike.AR(max_order=3)),
]


def table_of(rows=60, columns=5, seed=0):
    return np.random.default_rng(seed).beta(2, 5, size=(rows, columns))


def assert_matches(table, series, model, options=None, **shared):
    """Each row has the bits, or the message, of `fit`."""
    assert len(table) == len(series)
    for i, x in enumerate(series):
        try:
            fit = akaike.fit(x, model, **(options[i] if options else {}), **shared)
        except ValueError as error:
            assert (table.status[i], table.reason[i]) == ("failed", str(error))
            assert np.isnan([table.aic[i], *(each[i] for each in table.params.values())]).all()
            with pytest.raises(akaike.FitError, match="failed"):
                table[i]
            continue
        assert (table.status[i], table.reason[i]) == (fit.status, "")
        assert {name: table.params[name][i] for name in fit.params} == fit.params
        for name in ("loglik", "aic", "aicc", "n_obs", "n_params"):
            assert getattr(table, name)[i] == getattr(fit, name)
        assert table.bic[i] == pytest.approx(fit.bic, rel=1e-14)
        assert (type(table[i]), table[i].params) == (type(fit), fit.params)
        with pytest.raises(ValueError, match="overflow") if fit.aic == np.inf else nullcontext():
            akaike.rank([table[i], fit])  # refuses fits of different data


def test_agrees_with_scipy():
    x = table_of()
    table = akaike.fit_many(x, "gamma")
    expected = np.array([stats.gamma.fit(column, floc=0) for column in x.T])
    np.testing.assert_allclose(table.params["shape"], expected[:, 0], rtol=1e-9)
    np.testing.assert_allclose(table.params["scale"], expected[:, 2], rtol=1e-9)


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_every_model_with_bad_series_among_the_good(model):
    x = table_of(columns=8)
    x[7, 1], x[:, 2], x[9, 3], x[4, 5] = np.nan, 0.5, -1.0, np.inf
    before = x.copy()
    assert_matches(akaike.fit_many(x, model), x.T, model)
    np.testing.assert_array_equal(x, before)


@pytest.mark.parametrize("rows", [3, 2049, 300_000])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int16, ">f8"])
def test_any_layout_and_type(rows, dtype):
    x = (1000 * table_of(rows, 3) + 1).astype(dtype)
    for given, axis in [(x, 0), (np.asfortranarray(x), -2), (x.T, 1), (x.T.copy(), -1)]:
        assert_matches(akaike.fit_many(given, "gamma", axis=axis), x.T, "gamma")
    assert_matches(akaike.fit_many(x[::-1, ::-2], "gamma"), x[::-1, ::-2].T, "gamma")


CLOSED_FORMS = [
    ("normal", {}),
    ("normal", {"loc": 0.25}),
    ("normal", {"scale": 2}),
    ("lognormal", {}),
    ("lognormal", {"meanlog": 0.3}),
    ("exponential", {}),
    ("uniform", {}),
    ("uniform", {"low": 0.01}),
    ("gamma", {}),
    ("gamma", {"scale": 2}),
    ("pareto", {}),
    ("pareto", {"shape": 2}),
    ("pareto", {"scale": 0.02}),
    ("laplace", {}),
    ("laplace", {"loc": 0.25}),
    ("laplace", {"scale": 2}),
]


def awkward_columns(rows, columns):
    x = table_of(rows, columns, seed=rows)
    x[-1, 1], x[:, 2], x[0, 3], x[rows // 2, 4], x[0, 5] = np.nan, 0.25, -1.0, np.inf, 1e9
    x[:, 6:10] *= [1e300, 1e-300, 1e-320, 0]
    x[:, 10] += 1e12
    x[:, 11] = np.resize([-1.7e308, 1.7e308], rows)
    return x


@pytest.mark.parametrize("rows", [1, 2, 7, 16, 20, 33, 64, 65, 131, 2048, 2049, 40_000])
@pytest.mark.parametrize(("model", "fixed"), CLOSED_FORMS, ids=str)
def test_closed_forms_side_by_side(model, fixed, rows):
    x = awkward_columns(rows, 21)
    for given in (x, np.asfortranarray(x), x[::-1, ::-1], table_of(rows, 9).astype(np.float32)):
        assert_matches(akaike.fit_many(given, model, fixed=fixed), given.T, model, fixed=fixed)
    options = {"fixed": fixed, "nan_policy": "omit"}
    assert_matches(akaike.fit_many(x, model, **options), x.T, model, **options)
    options["weights"] = 1 + np.arange(rows) % 3
    assert_matches(akaike.fit_many(x, model, **options), x.T, model, **options)


@pytest.mark.parametrize("shape", [(1, 9), (5, 300), (33, 21), (200, 530), (4200, 70)])
@pytest.mark.parametrize("model", ["normal", "exponential", "uniform", "lognormal"])
def test_real_weights_side_by_side(shape, model):
    x, weights = table_of(*shape), np.random.default_rng(5).lognormal(0, 2, shape)
    x[0, 3], weights[0, 3], weights[-1, 4], weights[:, 5] = 1e9, 0, 0, 1
    for part in (np.s_[:], np.s_[::-1, ::-1]):
        table = akaike.fit_many(x[part], model, weights=weights[part])
        assert_matches(table, x[part].T, model, [{"weights": each} for each in weights[part].T])


@pytest.mark.parametrize("shape", [(9, 40), (100, 70), (2100, 35)])
@pytest.mark.parametrize("orders", ["CCC", "CFC", "FCF", "FFC"])
@pytest.mark.parametrize("least", [0, 1])
def test_weights_and_masks_in_any_order(shape, orders, least):
    rng = np.random.default_rng(4)
    arrays = table_of(*shape), rng.integers(least, 6, shape) / 2, rng.random(shape) < 0.1
    x, weights, mask = map(np.asarray, arrays, [None] * 3, orders)
    options = [{"weights": column} for column in weights.T]
    for given in (x, np.ma.masked_array(x, mask)):
        assert_matches(akaike.fit_many(given, "gamma", weights=weights), given.T, "gamma", options)


@pytest.mark.parametrize("rows", [5, 20, 300])
def test_lognormal_columns_far_from_their_mean_or_close_to_it(rows):
    logs = np.random.default_rng(0).normal(size=(rows, 600)) * np.geomspace(1e-3, 60, 600)
    x = np.exp(logs)
    x[1:, 7], x[0, 7] = 1e-50, 1e50
    table = akaike.fit_many(x, "lognormal")
    assert_matches(table, x.T, "lognormal")
    np.testing.assert_allclose(table.params["meanlog"], np.log(x).mean(axis=0), atol=1e-12)
    np.testing.assert_allclose(table.params["sdlog"], np.log(x).std(axis=0), rtol=1e-12)


def test_criteria_past_the_largest_float_are_infinite_without_a_warning():
    x, fixed = np.array([[1.0, 1.0], [2.0, 1.0], [1.5e154, 4.0]]), {"loc": 0, "scale": 1}
    table = akaike.fit_many(x, "normal", fixed=fixed)
    assert table.loglik[0] == pytest.approx(-1.125e308)
    for values in (table.aic, table.aicc, table.bic):
        assert values.tolist() == [np.inf, -2 * table.loglik[1]]


@pytest.mark.parametrize("rows", [2049, 35_000])
def test_many_long_columns(rows):
    x = awkward_columns(rows, 70)
    assert_matches(akaike.fit_many(x, "normal"), x.T, "normal")


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int16])
@pytest.mark.parametrize(("model", "fixed"), CLOSED_FORMS, ids=str)
def test_short_series_of_many_lengths(model, fixed, dtype):
    rng = np.random.default_rng(6)
    offsets = np.cumsum([0, *rng.integers(36, size=300), 500, 0])
    x = (30 * rng.standard_t(2, size=offsets[-1]) ** 2).clip(max=30_000).astype(dtype)
    if dtype is not np.int16:
        x[[100, 900]] = np.nan, np.inf
    table = akaike.fit_many(x[::-1], model, offsets=offsets, fixed=fixed)
    assert_matches(table, np.split(x[::-1], offsets[1:-1]), model, fixed=fixed)


def test_thousands_of_short_series():
    x = np.tile(awkward_columns(20, 97), 31)
    table = akaike.fit_many(x, "normal")
    assert_matches(table, x.T, "normal")
    assert_matches(
        akaike.fit_many(x.T.ravel(), "normal", offsets=range(0, 60141, 20)), x.T, "normal"
    )
    plain = np.arange(x.shape[1]) % 97 > 11
    loc, scale = x[:, plain].mean(axis=0), x[:, plain].std(axis=0)
    expected = [loc, scale, stats.norm.logpdf(x[:, plain], loc, scale).sum(axis=0)]
    found = np.array([*table.params.values(), table.loglik])[:, plain]
    np.testing.assert_allclose(found, expected, rtol=1e-13, atol=1e-13)


def test_writing_to_a_column_leaves_the_fits_alone():
    table = akaike.fit_many([[1], [3]], "normal")
    table.params["loc"][:] = table.loglik[:] = table.n_obs[:] = 0
    assert (table[0].params["loc"], table[0].n_obs) == (2, 2) and table[0].loglik < 0


@pytest.mark.parametrize("model", ["student_t", "boxcox", akaike.AR()], ids=str)
def test_offsets_with_empty_short_and_long_series(model):
    offsets = np.cumsum([0, 0, 1, 40, 0, 9000, 2, 2048, 30, 0])
    x = np.random.default_rng(1).gamma(3, size=offsets[-1])
    table = akaike.fit_many(x, model, offsets=offsets.astype(np.uint32))
    assert_matches(table, np.split(x, offsets[1:-1]), model)


NAMES = np.array(["pear", "apple", "a rather long label", "fig"])
DAYS = np.array(["2020-03-01", "2019-01-01", "2021-07-04", "2020-01-01"], "datetime64[D]")
LABELS = {
    "int": lambda codes: np.array([7, -3, 2**62, 0])[codes],
    "narrow int": lambda codes: np.array([-100, -97, -90, -99], np.int8)[codes],
    "large uint": lambda codes: np.uint64(2**64 - 9) + 2 * codes.astype(np.uint64),
    "int8": lambda codes: codes.astype(np.int8),
    "float": lambda codes: np.array([0.5, -1.0, 0.0, 2.0])[codes] * np.where(codes == 2, -1, 1),
    "text": lambda codes: NAMES[codes],
    "bytes": lambda codes: NAMES.astype("S")[codes],
    "list": lambda codes: NAMES[codes].tolist(),
    "dates": lambda codes: DAYS[codes],
    "pandas text": lambda codes: pd.Series(NAMES[codes]),
    "pandas pieces": lambda codes: pd.concat(
        [pd.Series(NAMES[part]) for part in ([0, *codes[:70]], codes[70:])]
    ).iloc[1:],
    "pandas objects": lambda codes: pd.Series(NAMES[codes], dtype=object),
    "pandas index": lambda codes: pd.CategoricalIndex(NAMES[codes]),
    "arrow text": lambda codes: pa.chunked_array([NAMES[codes[:9]], NAMES[codes[9:]]]),
    "polars pieces": lambda codes: pl.concat(
        [pl.Series(NAMES[part]) for part in ([0, *codes[:70]], codes[70:])], rechunk=False
    )[1:],
    "polars enum": lambda codes: pl.Series(NAMES[codes]).cast(pl.Enum([*NAMES, "unused"])),
    "pandas category": lambda codes: pd.Series(pd.Categorical(NAMES[codes], [*NAMES, "unused"])),
    "pandas nullable": lambda codes: pd.Series(codes, dtype="Int32"),
    "pandas dates": lambda codes: pd.Series(DAYS[codes]),
    "polars text": lambda codes: pl.Series(NAMES[codes]),
    "polars category": lambda codes: pl.Series(NAMES[codes]).cast(pl.Categorical),
    "polars dates": lambda codes: pl.Series(DAYS[codes]),
}


@pytest.mark.parametrize("shuffled", [True, False])
@pytest.mark.parametrize("kind", LABELS)
def test_groups_keep_the_order_of_their_rows(kind, shuffled):
    rng = np.random.default_rng(2)
    codes = rng.integers(4, size=300)
    groups = LABELS[kind](codes if shuffled else np.sort(codes))
    x, labels = rng.normal(size=300).cumsum(), np.asarray(groups)
    table = akaike.fit_many(x, akaike.AR(1), groups=groups)
    assert table.keys.tolist() == np.unique(labels).tolist()
    assert_matches(table, [x[labels == key] for key in table.keys], akaike.AR(1))
    assert table.by_key(labels[0]).params == akaike.fit(x[labels == labels[0]], akaike.AR(1)).params
    assert pl.DataFrame(table.to_dict()).height == len(pd.DataFrame(table.to_dict())) == 4
    assert pl.Object not in pl.DataFrame(table.to_dict()).dtypes


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int32])
def test_many_groups(dtype):
    rng = np.random.default_rng(3)
    groups, x = rng.integers(5000, size=100_000) << 32, rng.integers(1, 99, 100_000).astype(dtype)
    table = akaike.fit_many(x, "exponential", groups=groups)
    means = pd.Series(x, dtype=float).groupby(groups).mean()
    assert table.keys.tolist() == means.index.tolist()
    np.testing.assert_allclose(table.params["rate"], 1 / means, rtol=1e-14)


@pytest.mark.parametrize("container", [list, pd.Series, pl.Series])
def test_texts_of_every_length_that_differ_in_one_letter(container):
    texts = ["a" * i + letter + "a" * j for i in range(20) for j in range(20) for letter in "aé\0"]
    texts = ["", *texts] * 2
    x = np.arange(1.0, len(texts) + 1)
    table = akaike.fit_many(x, "exponential", groups=container(texts))
    assert table.keys.tolist() == sorted(set(texts))
    means = [x[[text == key for text in texts]].mean() for key in table.keys]
    np.testing.assert_allclose(1 / table.params["rate"], means, rtol=1e-14)


@pytest.mark.parametrize("column", [np.array, lambda x: pd.Series(x, dtype="float64[pyarrow]")])
def test_zeros_of_both_signs_are_one_label(column):
    table = akaike.fit_many([1, 5, 3], "exponential", groups=column([0.0, 1.0, -0.0]))
    assert table.params["rate"].tolist() == [0.5, 0.2]


@pytest.mark.parametrize(
    "column",
    [
        lambda a, b: pd.DataFrame({"a": a, "b": b}).to_records(index=False),
        lambda a, b: np.rec.fromarrays([a, [0.1, 0.2, 0.3], b])[["f0", "f2"]],
        lambda a, b: pl.DataFrame({"a": a, "b": b}).to_struct(),
    ],
)
def test_records_are_tuples(column):
    groups = column([2, 1, 2], [f"shop {i}" for i in (7, 8, 7)])
    table = akaike.fit_many([1, 5, 3], "exponential", groups=groups)
    assert table.keys.tolist() == [(1, "shop 8"), (2, "shop 7")]
    assert table.params["rate"].tolist() == [0.2, 0.5]


@pytest.mark.parametrize("column", [list, pl.Series, lambda x: np.array(x[::-1], object)[::-1]])
@pytest.mark.parametrize("prefix", ["", "a shared beginning "])
def test_texts_sort_as_in_python(column, prefix):
    rng = np.random.default_rng(0)
    parts = ["", "\0", "a", "é", "\uffff", "\U0001f600", "abcdefgh"]
    texts = [prefix + "".join(parts[i] for i in row) for row in rng.integers(7, size=(3000, 4))]
    table = akaike.fit_many(np.ones(3000), "normal", groups=column(texts), fixed={"scale": 1})
    assert table.keys.tolist() == sorted(set(texts))
    assert table.n_obs.tolist() == [texts.count(key) for key in table.keys]


def test_text_that_has_no_utf8():
    table = akaike.fit_many([1, 5, 3], "exponential", groups=["\udc80", "a", "\udc80"])
    assert table.keys.tolist() == ["a", "\udc80"]


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int16])
def test_many_columns_in_row_order(dtype):
    x = (1000 * table_of(1100, 77) + 1).astype(dtype)
    x[:, 40] = 1
    table = akaike.fit_many(x, "boxcox")
    assert_matches(table, x.T, "boxcox")
    np.testing.assert_array_equal(table.transform(x), table.transform(np.asfortranarray(x)))


def test_labels_that_numpy_would_merge_stay_apart():
    assert akaike.fit_many([1, 2, 3], "exponential", groups=[1, "1", 1]).keys.tolist() == [1, "1"]
    table = akaike.fit_many([1, 2, 3], "exponential", groups=[("b", 1), ("a", 2), ("b", 1)])
    assert table["b", 1].params == {"rate": 0.5}


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_of_mixed_types(library):
    x = table_of(columns=3)
    columns = {"b": x[:, 0], "a": (99 * x[:, 1]).astype(int), "c": x[:, 2].astype(np.float32)}
    columns["gaps"] = [None, *range(59)]
    table = akaike.fit_many(library.DataFrame(columns), "normal")
    assert table.keys.tolist() == list(columns)
    assert_matches(table, list(columns.values()), "normal")
    assert table["a"].params == table[1].params
    for wrong in ["text", datetime.date(2020, 1, 1)]:
        with pytest.raises(ValueError, match=r"x\['when'\] must hold real numbers"):
            akaike.fit_many(library.DataFrame({**columns, "when": [wrong] * 60}), "normal")


def test_rows_of_a_frame_are_keyed_by_its_index():
    frame = pd.DataFrame(table_of(2, 9), index=["u", "v"])
    assert akaike.fit_many(frame, "normal", axis=1).keys.tolist() == ["u", "v"]


@pytest.mark.parametrize("rows", [60, 5000])
@pytest.mark.parametrize("model", ["student_t", "laplace", "boxcox"])
def test_weights_masks_and_omitted_nan(model, rows):
    rng = np.random.default_rng(4)
    x, weights = table_of(rows), rng.integers(3, size=(rows, 5)).astype(float)
    weights[:, 1] = 0
    gaps = rng.random(x.shape) < 0.1
    gaps[:, 2], gaps[:, 3] = True, False
    holed, masked = np.where(gaps, np.nan, x), np.ma.masked_array(x, gaps)
    each = [{"weights": column} for column in weights.T]
    for given, options in [(holed, {"nan_policy": "omit"}), (masked, {}), (holed, {})]:
        assert_matches(akaike.fit_many(given, model, **options), given.T, model, **options)
        table = akaike.fit_many(given, model, weights=weights, **options)
        assert_matches(table, given.T, model, each, **options)
        groups = np.tile(np.arange(5), rows)
        table = akaike.fit_many(
            given.ravel(), model, groups=groups, weights=weights.ravel(), **options
        )
        assert_matches(table, given.T, model, each, **options)
    table = akaike.fit_many(x, model, weights=weights[:, 0])
    assert_matches(table, x.T, model, weights=weights[:, 0])


def test_ar_refuses_gaps():
    masked = np.ma.masked_array(table_of(), np.eye(60, 5, 3))
    assert_matches(akaike.fit_many(masked, akaike.AR(1)), masked.T, akaike.AR(1))
    with pytest.raises(ValueError, match="cannot be used with AR"):
        akaike.fit_many(masked, akaike.AR(1), nan_policy="omit")


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("student_t", {"fixed": {"df": 4}}),
        ("boxcox", {"fixed": {"lmbda": 0.5}}),
        ("boxcox", {"bounds": (0.9, 2)}),
        ("weibull", {"censoring": np.arange(60) % 4 == 0}),
        ("normal", {"truncation": (0.03, None)}),
        (akaike.Regression(np.arange(60)), {}),
        (akaike.Transformed("boxcox", "logistic"), {}),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, dict) else str(value),
)
def test_the_other_options_of_fit(model, options):
    x = table_of()
    x[:, 1] = np.nan
    table = akaike.fit_many(x, model, **options)
    assert_matches(table, x.T, model, **options)
    assert pickle.loads(pickle.dumps(table))[0].params == table[0].params


@pytest.mark.parametrize(("n", "p"), [(9, 0), (9, 1), (200, 3), (700, 6)])
@pytest.mark.parametrize("intercept", [True, False])
def test_regressions(n, p, intercept):
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, p)) * 10.0 ** np.arange(p)
    y = rng.normal(size=(n, 40)) + X @ rng.normal(size=(p, 40))
    model = akaike.Regression(X, intercept)
    table = akaike.fit_many(y, model)
    design = np.column_stack([np.ones(n), X])[:, 1 - intercept :]
    coef = np.linalg.lstsq(design, y, rcond=None)[0]
    scale = np.sqrt(np.mean((y - design @ coef) ** 2, axis=0))
    np.testing.assert_allclose(list(table.params.values()), [*coef, scale], atol=1e-9)
    assert table[3].stderr == akaike.fit(y[:, 3], model).stderr

    y[:, 0], y[:, 1], y[2, 2] = 0, X.sum(axis=1), np.nan
    for options in (
        {},
        {"fixed": {"scale": 2}},
        {"fixed": {model.param_names[0]: 2}},
        {"nan_policy": "omit"},
        {"weights": np.arange(n)},
    ):
        assert_matches(akaike.fit_many(y, model, **options), y.T, model, **options)
    masked = np.ma.masked_invalid(y)
    assert_matches(akaike.fit_many(masked, model), masked.T, model)


@pytest.mark.parametrize("X", [[1, 2, 4, 8], [1, 1, 1, 1], [1, 2, np.nan, 8], np.eye(4), [1, 2, 4]])
def test_regressions_that_fail(X):
    y, model = np.array([1.0, 3, 2, 7, 5, 1, 2]), akaike.Regression(X)
    assert_matches(akaike.fit_many(y, model, offsets=[0, 4, 7]), [y[:4], y[4:]], model)


def test_ar_orders():
    x = np.random.default_rng(5).normal(size=(200, 4))
    x[1:, 1] += 0.9 * x[:-1, 1]
    table = akaike.fit_many(x, akaike.AR(max_order=4))
    assert table.order.tolist() == [akaike.fit(y, akaike.AR(max_order=4)).order for y in x.T]
    assert (table.params["ar4"] != 0).tolist() == (table.order == 4).tolist()
    chosen = akaike.fit_many(x, akaike.AR())
    assert len(chosen.params) == 2 + chosen.order.max()


def test_a_series_gives_a_whole_fit_until_its_data_changes():
    x = table_of()
    x[:, 4] = -1
    table = akaike.fit_many(x, "gamma")
    assert table[0].conf_int() == akaike.fit(x[:, 0], "gamma").conf_int()
    x[0] = 0.5
    assert table[-4].params["shape"] == table.params["shape"][1]
    with pytest.raises(ValueError, match="changed"):
        _ = table[1].stderr
    assert "changed" in table.reason[4]


def test_indexing():
    table = akaike.fit_many([1, 5, 3, 9], "normal", groups=[20, 10, 20, 10])
    assert [fit.params["loc"] for fit in table] == [7, 2] == [f.params["loc"] for f in table[:]]
    assert 20 in table and 0 not in table
    with pytest.raises(IndexError, match="by_key"):
        table[20]
    with pytest.raises(KeyError, match="no series"):
        table["20"]


def test_text_and_html():
    groups = ["<b>"] * 2 + [f"s{i // 2}" for i in range(100)]
    table = akaike.fit_many([1, 1, *range(100)], "normal", groups=groups)
    assert "51 series, of which 1 failed" in str(table) and len(str(table).splitlines()) < 30
    assert "'<b>' failed: cannot fit normal" in repr(table)
    assert "<b>" not in table._repr_html_() and "&lt;b&gt;" in table._repr_html_()


@pytest.mark.parametrize(
    "model", ["gamma", "boxcox", akaike.AR(1), akaike.Transformed("boxcox", akaike.AR(1))], ids=str
)
def test_pickles_without_data_or_internals(model):
    x = table_of(5000)
    x[3, 1] = np.nan
    table = akaike.fit_many(x.ravel(), model, groups=np.tile(list("abcde"), 5000))
    stored = pickle.dumps(table)
    assert len(stored) < 4000
    assert not [arg for _, arg, _ in pickletools.genops(stored) if "akaike._" in str(arg)]
    back = pickle.loads(stored)
    pd.testing.assert_frame_equal(pd.DataFrame(back.to_dict()), pd.DataFrame(table.to_dict()))
    assert back["c"].model == table["c"].model
    with pytest.raises(ValueError, match="pickled table"):
        _ = back["c"].stderr


def test_progress(capsys):
    calls = []
    akaike.fit_many(table_of(), "normal", progress=lambda *counts: calls.append(counts))
    assert calls[-1] == (5, 5)
    akaike.fit_many(table_of(), "normal", progress=True)
    assert "5/5" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"offsets": [0, 4, 2, 6]}, r"must not decrease, but offsets\[2\] is 2"),
        ({"offsets": np.array([0, 4, 2, 6], np.uint64)}, "must not decrease"),
        ({"offsets": [0, 3, 2**40]}, r"past the end .* offsets\[2\]"),
        ({"offsets": [-1, 6]}, "start at 0"),
        ({"offsets": [0, 5]}, "end at the length"),
        ({"offsets": [0]}, "offsets must list"),
        ({"offsets": [0.0, 6.0]}, "integers"),
        ({"groups": [1, 2]}, "one label for each value"),
        ({"groups": "id"}, "pass the columns"),
        ({"groups": [[1]] * 6}, "unhashable"),
        ({"groups": [1] * 6, "offsets": [0, 6]}, "not both"),
        ({"groups": [1] * 6, "axis": 1}, "axis is 1"),
        ({"groups": [1] * 6, "weights": [1, 1, -1, 1, 1, 1]}, r"weights\[2\]"),
        ({"groups": [1] * 6, "weights": [1]}, "same length"),
        ({"groups": [1] * 6, "fixed": {"df": 1}}, "unknown"),
        ({"groups": [1] * 6, "nan_policy": "drop"}, "nan_policy"),
        ({}, "two-dimensional"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        akaike.fit_many(np.arange(6.0), "normal", **options)


@pytest.mark.parametrize(
    "groups",
    [
        [1.0, 2.0, np.nan],
        ["a", "b", None],
        ["a", "b", np.nan],
        np.array(["a", "b", pd.NA], object),
        np.array(["2020", "2021", "NaT"], "datetime64[D]"),
        np.ma.masked_array([1, 2, 3], [0, 0, 1]),
        pd.Series(["a", "b", None]),
        pd.Series(["a", "b", None], dtype="category"),
        pl.Series(["a", "b", None]),
        pl.Series([1, 2, None]),
        pa.chunked_array([pa.array(["a", "b", None]).dictionary_encode()]),
        pd.Categorical.from_codes([0, 1, 99], ["a", "b"], validate=False),
        pd.MultiIndex.from_arrays([[1, 1, 1], [1, 2, None]]),
    ],
)
def test_missing_labels(groups):
    with pytest.raises(ValueError, match=r"groups\[2\] is missing"):
        akaike.fit_many([1, 2, 3], "normal", groups=groups)


def test_masks_and_lists_select_several_fits():
    x = pd.DataFrame({"a": [1.0, 2, 6], "b": [7.0, 7, 7], "c": [0.0, 4, 8]})
    table = akaike.fit_many(x, "normal")
    for index in (table.status == "ok", [0, -1], ["a", "c"], np.array([0, 2]), slice(0, 3, 2)):
        assert [fit.params["loc"] for fit in table[index]] == [3, 4]
    assert table[[]] == []


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([[1, 2, 4], np.ones(5)], {}, "different lengths.*offsets"),
        ({"a": [1, 2, 4]}, {}, "dict; pass a data frame"),
        (np.eye(3), {"axis": None}, "axis must be 0"),
    ],
)
def test_other_arrangements_are_told_the_way_in(x, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        akaike.fit_many(x, "normal", **options)
