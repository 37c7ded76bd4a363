"""Checks the data arguments of a fit, and gathers them into a `Sample`."""

from typing import Any

import numpy as np

from akaike._arguments import read_interval
from akaike._errors import FitError
from akaike._models.arrays import as_array, is_dask, is_masked_array, place, unmask
from akaike._models.gaps import missing, overwritten, without
from akaike._models.sample import Sample, not_a_series, with_range

_NO_GAPS = "dropping a gap would shift time, so fill it or use a stretch without gaps"


def read_sample(
    x: Any,
    weights: Any = None,
    censoring: Any = None,
    truncation: Any = None,
    nan_policy: str = "raise",
    name: str = "x",
) -> Sample:
    """The observations that count: masked values, zero weights and omitted NaN are left out."""
    if is_dask(x):
        return _read_dask(x, weights, censoring, truncation, nan_policy, name)
    values, mask = unmask(x, name)
    if weights is censoring is truncation is mask is None and nan_policy == "raise":
        return Sample(values, None, None, None, None, name)
    check_nan_policy(nan_policy)
    if values.ndim != 1:
        raise ValueError(not_a_series(name, values.shape))
    if not values.size:
        raise ValueError(f"{name} is empty")
    absent = missing(values, mask, nan_policy == "omit")
    if absent is not None and absent[0] and np.count_nonzero(absent) == len(values):
        raise ValueError(f"{name} is empty once its NaN and masked values are left out")
    if weights is not None:
        weights, least = _read_weights(weights, values.shape, absent, "weights")
        absent = None if least else weights == 0
    if censoring is not None:
        censoring = read_censoring(censoring, values.shape, absent)
    if absent is not None:
        values = without(values, absent)
        weights = None if weights is None else without(weights, absent)
        censoring = None if censoring is None else censoring[~absent]
    if censoring is not None and not censoring.any():
        censoring = None
    sample = Sample(values, weights, absent, censoring, read_truncation(truncation), name)
    if censoring is not None and censoring.all():
        raise FitError("every value of x is censored; at least one must be exact")
    if sample.truncation is not None:
        low, high = sample.truncation
        if sample.low < low or sample.high > high:
            culprit = sample.first(lambda v: (v < low) | (v > high))
            raise ValueError(f"x must lie within the truncation ({low}, {high}), but {culprit}")
    return sample


def _read_dask(
    x: Any, weights: Any, censoring: Any, truncation: Any, nan_policy: str, name: str
) -> Sample:
    from akaike._dask.sample import DaskSample

    check_nan_policy(nan_policy)
    if censoring is not None or read_truncation(truncation) is not None:
        raise ValueError(
            "a fit with censoring or truncation cannot be done from sums, and x is a Dask "
            "collection, which is never gathered; if it fits in memory, pass x.compute()"
        )
    return DaskSample(x, name, weights, nan_policy == "omit")


def read_series(y: Any, name: str = "x", nan_advice: str = f"; {_NO_GAPS}") -> Sample:
    """Observations whose order matters, so that none may be left out."""
    values = as_array(y, name)
    if is_masked_array(y) and values.ndim == 1 and np.ma.is_masked(y):
        index = np.argmax(y.mask)
        raise ValueError(f"{name} must have no gaps, but {name}[{index}] is masked{nan_advice}")
    return Sample(values, None, None, None, None, name, nan_advice)


def check_series_options(
    model: str, weights: Any, censoring: Any, truncation: Any, nan_policy: str
) -> None:
    """Refuses the options that need independent observations."""
    if nan_policy != "raise":
        check_nan_policy(nan_policy)
        raise ValueError(f'nan_policy="omit" cannot be used with {model}: {_NO_GAPS}')
    if weights is not None or censoring is not None or truncation is not None:
        given = {"weights": weights, "censoring": censoring, "truncation": truncation}
        option = next(name for name, value in given.items() if value is not None)
        raise ValueError(
            f"{option} cannot be used with {model}, whose observations are not independent"
        )


def check_nan_policy(nan_policy: str) -> None:
    if nan_policy not in ("raise", "omit"):
        raise ValueError(f'nan_policy must be "raise" or "omit", but is {nan_policy!r}')


def read_weights(
    weights: Any, shape: tuple[int, ...], absent: np.ndarray | None = None, name: str = "weights"
) -> np.ndarray:
    """Frequencies as contiguous float64, zero where the observation is `absent`."""
    return _read_weights(weights, shape, absent, name)[0]


def _read_weights(
    weights: Any, shape: tuple[int, ...], absent: np.ndarray | None, name: str
) -> tuple[np.ndarray, float]:
    """The weights, and the least of them."""
    array, least, largest = with_range(_beside_data(weights, name, shape, absent))
    if not least >= 0:
        _refuse(array, ~((array >= 0) & (array < np.inf)), name, "finite and not negative")
    if largest == 0:
        raise ValueError(f"{name} are all zero, so no observation counts")
    return array, least


def read_censoring(censoring: Any, shape: tuple[int, ...], absent: np.ndarray | None) -> np.ndarray:
    array = _beside_data(censoring, "censoring", shape, absent)
    invalid = (array != 0) & (np.abs(array) != 1)
    if invalid.any():
        _refuse(array, invalid, "censoring", "0 (exact), 1 (right) or -1 (left)")
    return array.astype(np.int8)


def read_truncation(truncation: Any) -> tuple[float, float] | None:
    if truncation is None:
        return None
    low, high = read_interval(truncation, "truncation must be a pair (low, high)")
    if not low < high:
        raise ValueError(f"truncation must have low < high, but is ({low}, {high})")
    return None if (low, high) == (-np.inf, np.inf) else (low, high)


def _beside_data(
    given: Any, name: str, shape: tuple[int, ...], absent: np.ndarray | None
) -> np.ndarray:
    array = as_array(given, name)
    if array.shape != shape:
        raise ValueError(
            f"{name} must have the same length as the data, {shape}, but has shape {array.shape}"
        )
    return array if absent is None else overwritten(array, absent, 0.0)


def _refuse(array: np.ndarray, invalid: np.ndarray, name: str, rule: str) -> None:
    index = np.argmax(invalid)
    culprit = place(name, array.shape, index)
    raise ValueError(f"{name} must be {rule}, but {culprit} is {array.flat[index]}")
