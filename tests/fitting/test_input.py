"""Data as people hold it, and bad input."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import akaike as ak

X = np.random.default_rng(0).integers(1, 100, 5000).astype(np.float64)


def read_only(x):
    x = x.copy()
    x.flags.writeable = False
    return x


HOLDERS = {
    "list": lambda x: x.tolist(),
    "tuple of ints": lambda x: tuple(map(int, x)),
    "NumPy scalars": list,
    "ints, then floats": lambda x: [*map(int, x[:9]), *x[9:].tolist()],
    "floats, then ints": lambda x: (*x[:9], *map(int, x[9:])),
    "Decimals": lambda x: [Decimal(value) for value in x],
    "strided": lambda x: x.repeat(3)[::3],
    "reversed view": lambda x: x[::-1].copy()[::-1],
    "read-only": read_only,
    "unaligned": lambda x: np.frombuffer(b"." + x.tobytes(), offset=1),
    "masked": lambda x: np.ma.masked_less(np.insert(x, [3, 9], -9999), 0),
    "masked NaN": lambda x: np.ma.masked_invalid(np.insert(x, 3, np.nan)),
    "masked last": lambda x: np.ma.masked_less(np.r_[x, -1, -1].astype("i2"), 0),
    "masked and strided": lambda x: np.ma.masked_less(np.r_[-1, x].repeat(2), 0)[::2],
    "masked text": lambda x: np.ma.masked_array([*x, "n/a"], [False] * len(x) + [True], object),
    "nothing masked": np.ma.masked_array,
    "pandas": lambda x: pd.Series(x, index=np.arange(len(x))[::-1]),
    "nullable pandas": lambda x: pd.Series(x).astype("Int64"),
    "Polars": lambda x: pl.Series(x).cast(pl.Int32),
} | {
    dtype: lambda x, dtype=dtype: x.astype(dtype)
    for dtype in ["f2", "f4", "g", ">f8", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "q", "O"]
}


@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
def test_the_same_result_as_a_clean_array(hold):
    for x in (X[:50], X):
        assert ak.Cauchy(50, 9).loglik(hold(x)) == ak.Cauchy(50, 9).loglik(x)
        for family in ("gumbel", "laplace", "gamma"):
            assert ak.fit(hold(x), family).params == ak.fit(x, family).params


@pytest.mark.parametrize(
    ("dtype", "edge"),
    [("i8", 2**51), ("i8", -(2**51)), ("i8", 2**62), ("i8", -7), ("u8", 2**52), ("u8", 2**64 - 9)],
)
def test_large_integers_round_as_in_numpy(dtype, edge):
    model = ak.Laplace(edge, 1)
    for offsets in (range(-8, 0), range(-8, 1), range(-8, 8)):
        x = np.array([edge + offset for offset in offsets], dtype)
        np.testing.assert_array_equal(model.logpdf(x), model.logpdf(x.astype(float)))


@pytest.mark.parametrize("dtype", ["f8", "f4", "i2", "u1"])
@pytest.mark.parametrize("n", [3, 4, 9, 64, 4999])
def test_masks_omitted_nan_and_zero_weights_together(dtype, n):
    rng = np.random.default_rng(n)
    x, weights = X[:n].astype(dtype), rng.integers(0, 4, n).astype(float)
    mask, is_nan = rng.random((2, n)) < [[0.3], [0.2 * (x.dtype.kind == "f")]]
    mask[:2], is_nan[:2], weights[:2] = False, False, 1
    x[is_nan], weights[mask] = np.full(is_nan.sum(), np.nan), np.nan
    counts = ~(mask | is_nan) & (weights > 0)
    fit = ak.fit(np.ma.masked_array(x, mask), "normal", weights=weights, nan_policy="omit")
    assert fit.params == ak.fit(X[:n][counts], "normal", weights=weights[counts]).params


def test_a_later_change_of_the_mask_does_not_move_the_rows_of_a_regression():
    y = np.ma.masked_array(X[:30], np.arange(30) % 7 == 0)
    expected = ak.fit(y.compressed(), ak.Regression(X[30:60][~y.mask])).robust_stderr
    fit = ak.fit(y, ak.Regression(X[30:60]))
    y.mask[:] = False
    assert fit.robust_stderr == pytest.approx(expected)


@pytest.mark.parametrize("view", [lambda a: a, np.transpose, lambda a: a[::2, ::-3], np.flip])
def test_densities_of_any_layout(view):
    model, table = ak.Gumbel(50, 9), X[:4900].reshape(70, 70)
    expected = model.logpdf(table.ravel()).reshape(table.shape)
    np.testing.assert_array_equal(model.logpdf(view(table)), view(expected))
    masked = model.logpdf(view(np.ma.masked_less(table, 20)))
    np.testing.assert_array_equal(masked.filled(0), view(np.where(table < 20, 0, expected)))
    loglik = model.loglik(view(np.ma.masked_less(table, 20)))
    assert loglik == pytest.approx(masked.sum(), rel=1e-14)


def test_the_callers_arrays_are_untouched():
    x, weights, censoring = X[:99].copy(), X[99:198].copy(), (X[:99] > 90).astype(int)
    ak.compare(x, weights=weights)
    ak.fit(x, "laplace", weights=weights, censoring=censoring)
    np.testing.assert_array_equal(np.r_[x, weights, censoring], np.r_[X[:198], X[:99] > 90])


@pytest.mark.parametrize("hold", [list, pl.Series, lambda x: pd.Series(x, dtype="Float64")])
def test_omitting_missing_values(hold):
    fit = ak.fit(
        hold([1.0, None, 4.0, 2.5]), "normal", weights=[1, np.nan, 2, 1], nan_policy="omit"
    )
    assert fit.params == pytest.approx(ak.fit([1, 4, 4, 2.5], "normal").params)


def test_an_index_counts_the_values_that_were_left_out():
    with pytest.raises(ValueError, match=r"x\[3\] is -1.0"):
        ak.fit([np.nan, 1, np.nan, -1], "gamma", nan_policy="omit")


@pytest.mark.parametrize("name", ["norm", "NORMAL", ak.Normal])
def test_names(name):
    assert ak.fit(X, name).name == "normal"


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([], {}, "empty"),
        ([np.nan], {"nan_policy": "omit"}, "empty"),
        ([1, np.nan, 2], {}, r"x\[1\] is NaN"),
        ([1, 2, -np.inf], {"nan_policy": "omit"}, r"x\[2\] is -inf"),
        (np.ones((3, 2)), {}, "one-dimensional"),
        (3.0, {}, "single value"),
        ([[1, 2], [3]], {}, "rows of one length"),
        ([1, 2j], {}, "complex"),
        ([1, "2"], {}, r"x\[1\] is text"),
        (np.array(["1", "2"]), {}, r"x\[0\] is text"),
        (pd.Series(["1", "2"]), {}, "text"),
        (np.arange(3).astype("M8[D]"), {}, "dates"),
        ({1.0, 2.0}, {}, "is a set"),
        ([1, 2], {"model": "gauss"}, "unknown family 'gauss'"),
        ([1, 2], {"model": ak.Normal()}, "distribution class"),
        ([1, 2], {"fixed": {"mean": 0}}, "'mean', which is unknown"),
        ([1, 2], {"fixed": {"scale": -1}}, "scale of Normal must be positive"),
        ([1, 2], {"weights": [1, -1]}, r"weights\[1\] is -1"),
        ([1, 2], {"weights": [1, np.nan]}, r"weights\[1\] is nan"),
        ([1, 2], {"weights": [np.inf, 1]}, r"weights\[0\] is inf"),
        ([1, 2], {"weights": [0, 0]}, "all zero"),
        ([1, 2], {"weights": [1]}, "same length"),
        ([1, 2], {"censoring": [0, 0, 0]}, "same length"),
        ([1, 2], {"censoring": [0, 2]}, r"censoring\[1\] is 2"),
        ([1, 2], {"censoring": [1, -1]}, "every value of x is censored"),
        ([1, 2], {"truncation": (1.5, 9)}, r"within the truncation .* x\[0\] is 1.0"),
        ([1, 2], {"truncation": (9, 0)}, "low < high"),
        ([1, 2], {"truncation": 0}, "pair"),
        ([1, 2], {"nan_policy": "drop"}, "nan_policy"),
    ],
)
def test_bad_input_is_named(x, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ak.fit(x, **{"model": "normal"} | options)


@pytest.mark.parametrize("model", ["normal", "exponential", "gamma", "laplace", "cauchy", "boxcox"])
@pytest.mark.parametrize("unit", [1, 1e-30, 1e-100, 1e100])
def test_weights_of_any_size_give_the_same_fit_or_are_refused(model, unit):
    x, weights = X[:301] * unit, np.random.default_rng(1).uniform(0.5, 1, 301)
    expected = ak.fit(x, model, weights=weights)
    sizes = np.array([1e-323, 1e-300, 1e-200, 1e-100, 1e-30, 1e30, 1e100, 1e200, 1e300, 1e308])
    table = ak.fit_many(np.tile(x[:, None], len(sizes)), model, weights=np.outer(weights, sizes))
    for i, size in enumerate(sizes):
        if abs(np.log10(size)) + 2 * abs(np.log10(unit)) < 240:
            fit = ak.fit(x, model, weights=weights * size)
            assert fit.params == pytest.approx(expected.params, rel=1e-6, abs=0)
            assert fit.loglik / size == pytest.approx(expected.loglik, rel=1e-10)
            assert table[i].params == fit.params
        else:
            with pytest.raises(ValueError, match=r"the weights sum to .* rescale them"):
                ak.fit(x, model, weights=weights * size)
            assert "rescale them" in table.reason[i]


@pytest.mark.parametrize("name", ["cauchy", "exponential", "gamma", "laplace", "gev"])
def test_a_scale_out_of_range_is_named_as_the_cause(name):
    x = np.random.default_rng(1).gamma(5, size=200) * 1e-310
    with pytest.raises(ak.FitError, match=r"standard deviation of 2\.\d+e-310.*rescale it"):
        ak.fit(x, name)
