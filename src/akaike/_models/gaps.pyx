"""Finds missing values, and leaves them out or overwrites them without a branch for each."""
cimport numpy as cnp
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memchr, memcpy

from akaike._kernels.sieve cimport ALL, NOT_NAN, Sieve, Sifting
from akaike._kernels.stream cimport BLOCK, read, table_of, view

import numpy as np

cnp.import_array()

cdef const Sifting* SIFTING = <const Sifting*>table_of("sifting")


def missing(cnp.ndarray values, mask, bint omit_nan):
    """A new array that marks the masked values and the omitted NaN; None if there are none."""
    if not (omit_nan and cnp.PyArray_ISFLOAT(values)):
        return None if mask is None else mask.copy("K")
    absent = np.isnan(values)
    if mask is not None:
        absent |= mask
    return absent if memchr(cnp.PyArray_DATA(absent), True, cnp.PyArray_SIZE(absent)) else None


cdef const uint8_t* read_flags(
    const Data* hidden, Py_ssize_t first, Py_ssize_t n, uint8_t* flags
) noexcept nogil:
    """As `read`, for booleans."""
    cdef const uint8_t* start = <const uint8_t*>hidden.values + first * hidden.stride
    cdef Py_ssize_t i, stride = hidden.stride
    if stride == 1:
        return start
    for i in range(n):
        flags[i] = start[i * stride]
    return flags


cdef Py_ssize_t copy_present(
    const Data* data, const Data* hidden, bint omit_nan, double* values, double* weights
) noexcept nogil:
    cdef double buffer[BLOCK]
    cdef uint8_t flags[BLOCK]
    cdef Sieve sieve = Sieve(NOT_NAN if omit_nan else ALL, 0.0, 0.0, 0.0)
    cdef const double* w = data.weights
    cdef Py_ssize_t n, first = 0, kept = 0
    while first < data.n:
        n = min(<Py_ssize_t>BLOCK, data.n - first)
        kept += SIFTING.sift(
            &sieve, read(data, first, n, buffer), w + first if w else NULL,
            read_flags(hidden, first, n, flags) if hidden else NULL, n, values + kept,
            weights + kept if w else NULL,
        )
        first += n
    return kept


cpdef cnp.ndarray without(cnp.ndarray values, cnp.ndarray absent):
    """``values[~absent]`` as float64, for a series from `as_array` and as many booleans."""
    if cnp.PyArray_NDIM(values) != 1 or not cnp.PyArray_SAMESHAPE(values, absent):
        raise ValueError(f"the data must be one series, but has shape {np.shape(values)}")
    cdef Data data = view(values), hidden = view(absent)
    cdef cnp.npy_intp room = data.n
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(1, &room, cnp.NPY_DOUBLE, 0)
    cdef double* out = <double*>cnp.PyArray_DATA(result)
    with nogil:
        room = copy_present(&data, &hidden, False, out, NULL)
    return result[:room]


cpdef cnp.ndarray overwritten(cnp.ndarray values, cnp.ndarray absent, double fill):
    """``np.where(absent, fill, values)`` as float64, for arrays of one shape."""
    cdef bint by_columns = cnp.PyArray_ISFORTRAN(values)
    cdef int layout = cnp.NPY_ARRAY_FARRAY_RO if by_columns else cnp.NPY_ARRAY_CARRAY_RO
    values = cnp.PyArray_FROM_OTF(values, cnp.NPY_DOUBLE, layout)
    absent = cnp.PyArray_FROM_OTF(absent, cnp.NPY_BOOL, layout)
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(
        cnp.PyArray_NDIM(values), cnp.PyArray_DIMS(values), cnp.NPY_DOUBLE, by_columns
    )
    cdef const uint64_t* source = <const uint64_t*>cnp.PyArray_DATA(values)
    cdef const uint8_t* flags = <const uint8_t*>cnp.PyArray_DATA(absent)
    cdef uint64_t* out = <uint64_t*>cnp.PyArray_DATA(result)
    cdef uint64_t bits
    cdef Py_ssize_t i, n = cnp.PyArray_SIZE(values)
    memcpy(&bits, &fill, sizeof(double))
    cdef uint64_t filler = bits
    with nogil:
        for i in range(n):
            out[i] = source[i] ^ ((source[i] ^ filler) & -<uint64_t>(flags[i] != 0))
    return result
