"""From data as people hold it to an array that the kernels can stream."""
cimport numpy as cnp
from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.math cimport NAN

from akaike._models.gaps cimport overwritten

import numbers
import sys

import numpy as np

cnp.import_array()

cdef extern from "numpy/arrayobject.h":
    cnp.npy_intp count_true "PyArray_CountNonzero"(cnp.ndarray booleans)

cdef object FLOAT64 = np.float64


cpdef cnp.ndarray as_array(object x, str name="x"):
    """`x` as an aligned array of float64, float32, integers or bools, of any shape.

    It is a view wherever it can be. Masked and missing values become NaN.
    """
    if type(x) is list or type(x) is tuple:
        x = from_sequence(x, len(x) > 0 and type(x[0]) is int)
    if not cnp.PyArray_CheckExact(x):
        x = from_container(x, name)
    cdef cnp.ndarray array = <cnp.ndarray>x
    cdef int dtype = cnp.PyArray_TYPE(array)
    if dtype <= cnp.NPY_DOUBLE and cnp.PyArray_ISBEHAVED_RO(array):
        return array
    kind = x.dtype.kind
    if kind in "fiub":
        return x.astype(np.float64)
    if kind == "O" or (kind in "UST" and x.size):
        return from_objects(x, name)
    held = {"c": "complex numbers", "M": "dates", "m": "time spans"}.get(kind, f"{x.dtype} values")
    raise NotNumbers(f"{name} must hold real numbers, but holds {held}")


class NotNumbers(TypeError, ValueError):
    """Data that is not real numbers."""


cdef from_sequence(values, bint whole):
    """An array if the items are floats or ints: many times faster than NumPy's route."""
    cdef cnp.npy_intp i, n = len(values)
    cdef cnp.ndarray array = cnp.PyArray_EMPTY(1, &n, cnp.NPY_INT64 if whole else cnp.NPY_DOUBLE, 0)
    cdef PyObject** items = PySequence_Fast_ITEMS(values)
    cdef void* out = cnp.PyArray_DATA(array)
    cdef long long integer
    cdef int overflow = 0
    for i in range(n):
        if type(<object>items[i]) is float or type(<object>items[i]) is FLOAT64:
            if whole:
                return from_sequence(values, False)
            (<double*>out)[i] = PyFloat_AS_DOUBLE(<object>items[i])
            continue
        if type(<object>items[i]) is not int:
            return values
        integer = PyLong_AsLongLongAndOverflow(<object>items[i], &overflow)
        if overflow:
            return values
        if whole:
            (<cnp.int64_t*>out)[i] = integer
        else:
            (<double*>out)[i] = integer
    return array


cpdef bint is_dask(object x):
    if cnp.PyArray_CheckExact(x) or "dask" not in sys.modules:
        return False
    return hasattr(type(x), "__dask_graph__") and sys.modules["dask"].is_dask_collection(x)


cpdef bint is_masked_array(object x):
    # Naming np.ma would import it.
    return isinstance(x, cnp.ndarray) and not cnp.PyArray_CheckExact(x) and hasattr(x, "filled")


cpdef tuple unmask(object x, str name="x"):
    """As `as_array`, but what is masked holds any number; and the mask, or None if nothing is."""
    if not is_masked_array(x):
        return as_array(x, name), None
    cdef cnp.ndarray values = np.asarray(x), mask = np.ma.getmaskarray(x)
    if not cnp.PyArray_ISBOOL(mask) or not count_true(mask):
        return as_array(values, name), None
    return as_array(values if cnp.PyArray_ISNUMBER(values) else np.asarray(x.filled(0)), name), mask


cpdef masked_like(object given, object result):
    """The result under a copy of the mask of `given`, if that is a masked array."""
    if is_masked_array(given):
        return np.ma.masked_array(result, np.ma.getmaskarray(given).copy())
    return result


cdef from_container(object x, str name):
    if is_dask(x):
        raise NotNumbers(
            f"{name} is a Dask collection, which is never gathered, and this cannot be done from "
            f"sums; if it fits in memory, pass {name}.compute()"
        )
    if is_masked_array(x):
        values, mask = unmask(x, name)
        return values if mask is None else overwritten(values, mask, NAN)
    if hasattr(type(x), "iloc") and hasattr(type(x), "columns"):
        x = x.to_numpy()  # A pandas frame's `__array__` first builds a series of its types.
    try:
        # np.asarray would first probe a Series for two other protocols, which takes far longer.
        array = np.asarray(x.__array__() if hasattr(type(x), "__array__") else x)
    except ValueError as error:
        raise ValueError(f"{name} must be an array of numbers, with rows of one length") from error
    # NumPy turns the numbers in a mixed list into text too; keep them apart to name the culprit.
    return np.asarray(x, dtype=object) if array.dtype.kind in "US" else array


cdef from_objects(object array, str name):
    values = []
    for item in array.ravel().tolist():
        if item is None or type(item).__name__ in ("NAType", "MaskedConstant"):
            values.append(np.nan)
        elif isinstance(item, (numbers.Real, np.bool_)) or type(item).__name__ == "Decimal":
            values.append(float(item))
        else:
            kind = "text" if isinstance(item, (str, bytes)) else f"a {type(item).__name__}"
            raise NotNumbers(
                f"{name} must hold real numbers, "
                f"but {place(name, array.shape, len(values))} is {kind}: {item!r:.40}"
            )
    return np.array(values, dtype=np.float64).reshape(array.shape)


def place(str name, tuple shape, flat_index):
    """How a message names one element: ``x[3]``, ``x[1, 2]``, or ``x`` for a scalar."""
    if not shape:
        return name
    return f"{name}[{', '.join([str(i) for i in np.unravel_index(flat_index, shape)])}]"
