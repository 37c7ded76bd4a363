"""One pass over the chunks of a Dask collection, and what is computed on each."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from uuid import uuid4

import dask.array as da
import numpy as np

from akaike._kernels.stream import reduce_by_name
from akaike._models.arrays import as_array, is_dask, unmask
from akaike._models.gaps import missing, overwritten, without
from akaike._models.sample import not_a_series

#: A kernel's name and constants, how many of its sums are minima, and how many it has.
Request = tuple[str, bytes, int, int]

N_QUANTILES = 128
_LEVELS = (np.arange(N_QUANTILES) + 0.5) / N_QUANTILES
_MOST_SORTED = 4096


def as_dask_array(x: Any) -> Any:
    if not hasattr(x, "to_dask_array"):
        return da.asarray(x)
    # A nullable type of pandas would become objects.
    is_nullable = x.ndim == 1 and not isinstance(x.dtype, np.dtype) and x.dtype.kind in "fiub"
    return (x.astype(np.float64) if is_nullable else x).to_dask_array()


class Chunk:
    """The values of one chunk, and which of them count."""

    def __init__(self, x: Any, weights: Any, name: str, omit_nan: bool) -> None:
        self.given, mask = unmask(x, name)
        self.values = self.given
        self.given_weights = self.weights = self.counts = None
        absent = missing(self.given, mask, omit_nan)
        if weights is not None:
            array = as_array(weights, "weights")
            if array.shape != self.given.shape:
                raise ValueError(
                    f"weights must be partitioned as {name} is, but {len(array)} of them lie "
                    f"beside {len(self.given)} values"
                )
            array = array if absent is None else overwritten(array, absent, 0.0)
            self.given_weights = self.weights = np.ascontiguousarray(array, dtype=np.float64)
            absent = ~(self.weights > 0)
        if absent is not None and absent.any():
            self.counts = ~absent
            self.values = without(self.given, absent)
            self.weights = None if self.weights is None else without(self.weights, absent)

    def sums(self, requests: Sequence[Request]) -> list[float]:
        """The sums of each request in turn."""
        return [
            each
            for name, consts, _, _ in requests
            for each in reduce_by_name(name, consts, self.values, self.weights)
        ]

    def survey(self, requests: Sequence[Request]) -> list[float]:
        """The length; the first bad weight and its place; the total weight; quantiles; `sums`."""
        bad_weight = [-1.0, 0.0]
        if self.given_weights is not None:
            is_valid = (self.given_weights >= 0) & (self.given_weights < np.inf)
            bad_weight = _first(self.given_weights, ~is_valid)
        n = len(self.values)
        total, quantiles = 0.0, np.zeros(N_QUANTILES)
        if n and bad_weight[0] < 0:
            # Multiples of the golden ratio spread evenly, and no period in the data aliases them.
            at = np.arange(min(n, _MOST_SORTED))
            if n > _MOST_SORTED:
                at = (at * 0.6180339887498949 % 1 * n).astype(np.intp)
            weights = np.ones(len(at)) if self.weights is None else self.weights[at]
            total = n if self.weights is None else self.weights.sum()
            quantiles = even_quantiles(self.values[at], weights)
        return [len(self.given), *bad_weight, total, *quantiles, *self.sums(requests)]

    def first(self, is_bad: Callable[[np.ndarray], np.ndarray]) -> list[float]:
        """The length, and the place and value of the first bad value that counts."""
        bad = is_bad(self.given.astype(np.float64))
        bad = bad if self.counts is None else bad & self.counts
        return [len(self.given), *_first(self.given, bad)]


def _first(values: np.ndarray, bad: np.ndarray) -> list[float]:
    return [float(bad.argmax()), float(values[bad.argmax()])] if bad.any() else [-1.0, 0.0]


def even_quantiles(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """N_QUANTILES of the values, in order, that each stand for the same weight."""
    order = np.argsort(values)
    passed = np.cumsum(weights[order] / weights.max())
    return values[order[np.searchsorted(passed, _LEVELS * passed[-1])]].astype(np.float64)


class Chunks:
    """A one-dimensional Dask collection, and its weights if it has any."""

    def __init__(self, x: Any, weights: Any, name: str, omit_nan: bool) -> None:
        values = as_dask_array(x)
        if values.ndim != 1:
            raise ValueError(not_a_series(name, values.shape).partition(", or use")[0])
        if values.dtype.kind != "O":
            as_array(np.empty(0, values.dtype), name)  # refuses dates and complex numbers
        self.arguments = [values, "i", None, None]
        if weights is not None:
            self.arguments[2:] = _beside(weights, values, name), "i"
        self.name, self.omit_nan = name, omit_nan

    def visit(self, method: Callable[[Chunk, Any], Any], argument: Any) -> np.ndarray:
        """A row for each chunk, in their order: the numbers that `method` gives for it."""
        rows = da.blockwise(
            partial(_visit, method, argument, self.name, self.omit_nan),
            "ij",
            *self.arguments,
            new_axes={"j": np.nan},
            adjust_chunks={"i": 1},
            align_arrays=False,
            name=f"akaike-{method.__name__}-{uuid4().hex}",
            meta=np.empty((0, 0)),
        )
        return rows.compute()


def _visit(
    method: Callable[[Chunk, Any], Any],
    argument: Any,
    name: str,
    omit_nan: bool,
    x: Any,
    weights: Any,
) -> np.ndarray:
    return np.array([method(Chunk(x, weights, name, omit_nan), argument)], dtype=np.float64)


def _beside(given: Any, values: Any, name: str) -> Any:
    """The weights, in the chunks of the values."""
    weights = as_dask_array(given if is_dask(given) else as_array(given, "weights"))
    lengths_known = not np.isnan(weights.size + values.size)
    if weights.ndim != 1 or (lengths_known and weights.shape != values.shape):
        raise ValueError(
            f"weights must have the same length as the data, {values.shape}, "
            f"but has shape {weights.shape}"
        )
    if lengths_known:
        return weights.rechunk(values.chunks)
    if weights.numblocks != values.numblocks:
        raise ValueError(
            f"weights must be partitioned as {name} is, as two columns of one Dask frame are"
        )
    return weights
