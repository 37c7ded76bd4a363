"""Checks `groups` and `offsets`, and turns them into the layout of the series."""

from typing import Any, NamedTuple

import numpy as np

from akaike._models import labels as compiled
from akaike._models.arrays import is_dask, is_masked_array
from akaike._models.labels import Interleaving
from akaike._models.layout import Layout, layout_of_offsets


class Numbered(NamedTuple):
    #: An int32 for each row.
    codes: np.ndarray
    #: The distinct label of each code; some may be unused. An array, or `Texts`.
    labels: Any
    #: Whether the labels are known to be sorted, with none missing.
    is_tidy: bool = False


def read_offsets(offsets: Any, n: int) -> Layout:
    """The series ``x[offsets[i]:offsets[i + 1]]``, which together are all `n` values."""
    given = np.asarray(offsets)
    if given.ndim != 1 or len(given) < 2:
        raise ValueError(
            "offsets must list the start of each series and then the end of the last, "
            f"but has shape {given.shape}"
        )
    if given.dtype.kind not in "iu":
        raise TypeError(f"offsets must be integers, but holds {given.dtype} values")
    # A copy, since compiled code trusts it.
    layout = layout_of_offsets(given.astype(np.int64), n)
    if layout is not None:
        return layout
    falls = given[1:] < given[:-1]
    if falls.any():
        i = int(falls.argmax()) + 1
        raise ValueError(
            f"offsets must not decrease, but offsets[{i}] is {given[i]}, after {given[i - 1]}"
        )
    if int(given[-1]) > n:
        i = int(np.argmax(given > n))
        raise ValueError(
            f"offsets must not run past the end of x, whose length is {n}, "
            f"but offsets[{i}] is {given[i]}"
        )
    raise ValueError(
        f"offsets must start at 0 and end at the length of x, {n}, "
        f"but runs from {given[0]} to {given[-1]}"
    )


def read_groups(groups: Any, n: int) -> tuple[Any, Layout, Interleaving | None]:
    """The sorted labels, and the rows of each: once they are collected, if they are interleaved."""
    if is_dask(groups):
        raise TypeError("groups is a Dask collection, but x is in memory; pass groups.compute()")
    if isinstance(groups, str):
        raise TypeError(
            f"groups must hold a label for each value, but is the text {groups!r}; pass the "
            'columns themselves, as in fit_many(frame["y"], model, groups=frame["id"])'
        )
    is_flat = isinstance(groups, list | tuple) or hasattr(groups, "null_count")
    shape = getattr(groups, "shape", None) or ((len(groups),) if is_flat else np.shape(groups))
    if shape != (n,):
        raise ValueError(
            f"groups must have one label for each value, the length of x being {n}, "
            f"but has shape {shape}"
        )
    codes, labels, is_tidy = _number(groups)
    starts, stops, is_interleaved = compiled.runs_of(codes, len(labels))
    interleaving = Interleaving(codes, starts) if is_interleaved else None
    used = stops > starts
    if is_tidy and used.all():
        return labels, Layout((n,), starts, stops), interleaving
    order = np.flatnonzero(used)
    if not is_tidy:
        missing = _are_missing(labels) & used
        if missing.any():
            raise _missing_label(missing[codes])
        order = _sorted(order, labels)
    return labels[order], Layout((n,), starts[order], stops[order]), interleaving


def as_objects(items: Any) -> np.ndarray:
    """A one-dimensional array of the items, even of tuples."""
    return np.fromiter(items, dtype=object, count=len(items))


def _number(groups: Any) -> Numbered:
    if not hasattr(groups, "__array__"):
        return _number_array(as_objects(groups))
    if is_masked_array(groups) and np.ma.is_masked(groups):
        raise _missing_label(groups.mask)
    # pandas, Polars and Arrow hold text and categories without an object for each row.
    if hasattr(groups, "factorize"):
        if isinstance(groups.dtype, np.dtype):
            return _number_array(groups.to_numpy())
        return _number_pandas(getattr(groups, "array", groups))
    if hasattr(groups, "null_count"):
        if groups.null_count() if callable(groups.null_count) else groups.null_count:
            raise _missing_label(np.asarray(groups.is_null()))
        if hasattr(groups, "to_physical"):
            return _number_polars(groups)
    return _number_texts(groups) or _number_array(np.asarray(groups))


def _number_texts(column: Any) -> Numbered | None:
    found = compiled.number_texts(column) if hasattr(column, "__arrow_c_stream__") else None
    return found and Numbered(*found, is_tidy=True)


def _number_polars(column: Any) -> Numbered:
    kind = type(column.dtype).__name__
    if kind in ("Categorical", "Enum"):
        codes, firsts = compiled.number_items(column.to_physical().to_numpy())
        return Numbered(codes, as_objects(column[firsts].to_list()))
    if kind == "Struct":
        return _number_objects(column.struct.unnest().rows())
    if kind in ("Int128", "UInt128", "Array"):
        return _number_objects(column.to_list())
    return _number_texts(column) or _number_array(column.to_numpy())


def _number_array(array: np.ndarray) -> Numbered:
    if array.dtype.kind == "O" and (found := compiled.number_strings(array)):
        return Numbered(*found, is_tidy=True)
    # The bytes of a record may hold pointers and padding.
    if array.dtype.kind in "OTV":
        return _number_objects(array.tolist())
    if array.dtype.kind in "iu":
        low = array.min()
        span = int(array.max()) - int(low) + 1
        if span < min(len(array) // 4, 2**31, np.iinfo(array.dtype).max):
            codes = np.subtract(array, low, out=np.empty(len(array), np.int32), casting="unsafe")
            return Numbered(codes, np.arange(span, dtype=array.dtype) + low, is_tidy=True)
    codes, firsts = compiled.number_items(array)
    return _merged(codes, array[firsts])


def _merged(codes: np.ndarray, labels: np.ndarray) -> Numbered:
    """Equal numbers, such as 0.0 and -0.0, can differ in their bytes."""
    if labels.dtype.kind not in "fc" or len(np.unique(labels)) == len(labels):
        return Numbered(codes, labels)
    labels, merged = np.unique(labels, return_inverse=True)
    return Numbered(merged.astype(np.int32)[codes], labels)


def _number_pandas(column: Any) -> Numbered:
    """For an extension array."""
    is_arrow = getattr(column.dtype, "storage", None) == "pyarrow"
    if is_arrow and (numbered := _number_texts(column.__arrow_array__())):
        return numbered
    is_coded = hasattr(column, "categories")
    codes, labels = (column.codes, column.categories) if is_coded else column.factorize()
    if codes.min() < 0 or codes.max() >= len(labels):
        raise _missing_label((codes < 0) | (codes >= len(labels)))
    return _merged(codes.astype(np.int32), np.asarray(labels))


def _number_objects(items: list[Any]) -> Numbered:
    try:
        codes, firsts = compiled.number_objects(items)
    except TypeError as error:
        raise TypeError(f"groups must hold numbers, text or dates, but holds an {error}") from None
    labels = [items[i] for i in firsts.tolist()]
    # NumPy would turn 1 into "1" beside text, and round a large integer beside a float.
    is_uniform = len(set(map(type, labels))) == 1 and isinstance(
        labels[0], int | float | np.generic
    )
    if is_uniform and (array := np.array(labels)).tolist() == labels:
        return Numbered(codes, array)
    return Numbered(codes, as_objects(labels))


def _sorted(codes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The codes in the order of their labels."""
    if labels.dtype.kind in "mM":
        labels = labels.astype(np.int64)  # which sorts several times faster
    if labels.dtype.kind != "O":
        return codes[labels[codes].argsort()]
    try:
        return np.array(sorted(codes.tolist(), key=labels.tolist().__getitem__))
    except TypeError:
        # Labels of mixed types have no order but that of their appearance.
        return codes


def _are_missing(labels: np.ndarray) -> np.ndarray:
    if labels.dtype.kind != "O":
        return labels != labels
    if set(map(type, labels.tolist())) == {str}:
        return np.zeros(len(labels), bool)
    return np.array([item is None or _is_nan(item) for item in labels])


def _is_nan(item: Any) -> bool:
    """Whether a label, or a part of it, does not equal itself."""
    if isinstance(item, tuple):
        return any(map(_is_nan, item))
    return type(item).__name__ == "NAType" or item != item


def _missing_label(missing: np.ndarray) -> ValueError:
    return ValueError(
        f"groups must give every value a label, but groups[{missing.argmax()}] is missing; "
        "drop those rows, or label them"
    )
