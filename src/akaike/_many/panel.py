"""Checks the data arguments of `fit_many`, and gives any one of its series."""

from collections.abc import Sized
from functools import cached_property
from typing import Any

import numpy as np

from akaike._estimator import Estimator
from akaike._many.groups import as_objects, read_groups, read_offsets
from akaike._models.arrays import as_array, is_dask, is_masked_array
from akaike._models.gaps import missing
from akaike._models.labels import Interleaving
from akaike._models.layout import Layout
from akaike._models.sample import Sample
from akaike._observations import (
    check_nan_policy,
    check_series_options,
    read_censoring,
    read_sample,
    read_series,
    read_truncation,
    read_weights,
)


class Arrangement:
    """How the caller's data was divided into series.

    `by` is "axis", "frame" (whose labels are the keys), "groups" or "offsets". Without `keys` the
    series go by position.
    """

    def __init__(
        self,
        keys: Any,
        by: str,
        axis: int,
        layout: Layout | None = None,
        interleaving: Interleaving | None = None,
    ) -> None:
        self._keys, self.by, self.axis = keys, by, axis
        self.layout, self.interleaving = layout, interleaving

    @cached_property
    def keys(self) -> np.ndarray:
        if self._keys is None and self.layout is not None:
            return np.arange(self.layout.n_series)
        self._keys = np.asarray(self._keys)
        return self._keys

    def inward(self, array: np.ndarray) -> np.ndarray:
        """An array in the caller's shape and order, as the layout has it."""
        if self.interleaving is not None:
            return self.interleaving.collect(array)
        return array if self.axis else array.T

    def outward(self, array: np.ndarray) -> np.ndarray:
        """Undoes `inward`."""
        if self.interleaving is not None:
            return self.interleaving.disperse(array)
        return self.inward(array)

    def state(self) -> dict[str, Any]:
        """Plain values. The rest is left out, since it can be as large as the data."""
        return {"keys": self.keys, "by": self.by, "axis": self.axis}


class Panel:
    """Many series in one array, copied only if groups are interleaved. In 2-D a row is a series.

    One-dimensional data without groups or offsets takes those of an `earlier` panel, if it had any.
    """

    def __init__(
        self,
        x: Any,
        axis: int,
        groups: Any,
        offsets: Any,
        name: str = "x",
        earlier: Arrangement | None = None,
    ) -> None:
        if groups is not None and offsets is not None:
            raise ValueError("give groups or offsets, but not both")
        if is_dask(x):
            raise TypeError(
                f"{name} is a Dask collection, which is never gathered; "
                "call fit_many on each block, or fit on each series"
            )
        given = _read_values(x, name)
        self.shape = given.shape
        if not given.size:
            raise ValueError(f"{name} is empty, with shape {given.shape}")
        if not isinstance(axis, (int, np.integer)):
            raise TypeError(f"axis must be 0 for columns or 1 for rows, but is {axis!r}")
        if not -given.ndim <= axis < given.ndim:
            raise ValueError(f"axis is {axis}, but {name} is {given.ndim}-dimensional")

        ragged = groups is not None or offsets is not None
        if given.ndim == 2 and not ragged:
            self.arranged = _along_axis(x, given.shape, int(axis) % 2)
        elif given.ndim == 1 and groups is not None:
            keys, layout, interleaving = read_groups(groups, len(given))
            self.arranged = Arrangement(keys, "groups", 0, layout, interleaving)
        elif given.ndim == 1 and offsets is not None:
            self.arranged = Arrangement(None, "offsets", 0, read_offsets(offsets, len(given)))
        elif given.ndim == 1 and earlier is not None and earlier.by in ("groups", "offsets"):
            if earlier.layout is None or earlier.layout.total != len(given):
                raise ValueError(
                    f"pass the {earlier.by} of {name}: those of the fit serve only for data of the "
                    "same length, and are not pickled"
                )
            self.arranged = earlier
        else:
            raise ValueError(
                f"{name} must be two-dimensional, or one-dimensional with groups or offsets, "
                f"but has shape {given.shape}" + ("; pass one column" if ragged else "")
            )
        assert self.arranged.layout is not None
        self.layout = self.arranged.layout
        self.values = self.arranged.inward(given)
        is_masked = is_masked_array(x) and np.ma.is_masked(x)
        self.mask = self.arranged.inward(x.mask) if is_masked else None


class Observations:
    """A panel, and how each of its series is to be read."""

    def __init__(
        self, panel: Panel, weights: Any, censoring: Any, truncation: Any, nan_policy: str
    ) -> None:
        check_nan_policy(nan_policy)
        self.panel, self.nan_policy = panel, nan_policy
        self.weights = self._beside(weights, "weights", read_weights)
        self.censoring = self._beside(censoring, "censoring", read_censoring)
        self.truncation = read_truncation(truncation)

    def _beside(self, given: Any, name: str, read: Any) -> np.ndarray | None:
        """An array with an entry for each value, or for each position along the axis."""
        if given is None:
            return None
        panel, array = self.panel, as_array(given, name)
        if array.ndim < panel.values.ndim:
            return np.broadcast_to(read(array, panel.values.shape[1:], None), panel.values.shape)
        absent = missing(panel.values, panel.mask, self.nan_policy == "omit")
        absent = None if absent is None else panel.arranged.outward(absent)
        return panel.arranged.inward(read(array, panel.shape, absent))

    @property
    def is_whole(self) -> bool:
        """Whether every value counts, and just once."""
        if self.weights is not None or self.panel.mask is not None:
            return False
        return self.nan_policy == "raise" or not np.isnan(self.panel.values).any()

    def check(self, estimator: Estimator) -> None:
        """Refuses the options that the model cannot take."""
        if not estimator.independent:
            check_series_options(
                estimator.name, self.weights, self.censoring, self.truncation, self.nan_policy
            )

    def sample(self, i: int, estimator: Estimator) -> Sample:
        """Series i, as `fit` would read it."""
        panel = self.panel
        at = panel.layout.select(i)
        x = panel.values[at]
        if panel.mask is not None:
            x = np.ma.masked_array(x, panel.mask[at])
        if not estimator.independent:
            return read_series(x)
        weights = None if self.weights is None else self.weights[at]
        censoring = None if self.censoring is None else self.censoring[at]
        return read_sample(x, weights, censoring, self.truncation, self.nan_policy)


def _along_axis(x: Any, shape: tuple[int, ...], axis: int) -> Arrangement:
    layout = Layout(shape if axis else shape[::-1])
    labels = getattr(x, "index" if axis else "columns", None) if _is_frame(x) else None
    if labels is None:
        return Arrangement(None, "axis", axis, layout)
    keys = as_objects(labels) if isinstance(labels, list) else np.array(labels)
    return Arrangement(keys, "frame", axis, layout)


def _read_values(x: Any, name: str) -> np.ndarray:
    if type(x) is np.ndarray:
        return as_array(x, name)
    if _is_frame(x):
        return _frame_values(x, name)
    if isinstance(x, dict):
        raise TypeError(f"{name} is a dict; pass a data frame, or one array with groups")
    is_nested = isinstance(x, list | tuple) and len(x) > 0 and np.ndim(x[0]) == 1
    if is_nested and len({len(row) for row in x if isinstance(row, Sized)}) > 1:
        raise ValueError(
            f"{name} holds series of different lengths; pass np.concatenate({name}) with "
            f"offsets=np.cumsum([0, *map(len, {name})])"
        )
    return as_array(x, name)


def _is_frame(x: Any) -> bool:
    return hasattr(x, "columns") and hasattr(x, "dtypes") and len(x.shape) == 2


def _frame_values(frame: Any, name: str) -> np.ndarray:
    """A pandas or Polars frame as an array, which is a view where the frame is one block."""
    if len(set(frame.dtypes)) <= 1:
        whole = np.asarray(frame)
        if whole.dtype.kind in "fiub":
            return as_array(whole, name)
    # Converted as a whole, dates beside numbers would become numbers.
    values = np.empty(frame.shape, order="F")
    columns = (column for _, column in frame.items()) if hasattr(frame, "items") else frame
    for j, column in enumerate(columns):
        values[:, j] = as_array(column, f"{name}[{column.name!r}]")
    return values
