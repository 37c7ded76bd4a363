"""Finds missing values, and leaves them out or overwrites them without a branch for each."""
cimport numpy as cnp
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

import numpy as np

cnp.import_array()

ctypedef fused word:
    uint8_t
    uint16_t
    uint32_t
    uint64_t


def missing(cnp.ndarray values, mask, bint omit_nan):
    """A new array that marks the masked values and the omitted NaN; None if there are none."""
    if not (omit_nan and cnp.PyArray_ISFLOAT(values)):
        return None if mask is None else mask.copy("K")
    absent = np.isnan(values)
    if mask is not None:
        absent |= mask
    return absent if count_true(absent) else None


cdef void compact(
    const char* source, Py_ssize_t stride, const uint8_t* absent, Py_ssize_t n, word* out
) noexcept nogil:
    """Each value is written, and kept by moving on. So the last must be one that is kept."""
    cdef Py_ssize_t i, j, kept = 0
    for i in range(n // 4):
        for j in range(4):
            out[kept] = (<const word*>source)[0]
            kept, source = kept + (absent[4 * i + j] == 0), source + stride
    for i in range(n - n % 4, n):
        out[kept] = (<const word*>source)[0]
        kept, source = kept + (absent[i] == 0), source + stride


cpdef cnp.ndarray without(cnp.ndarray values, cnp.ndarray absent):
    """``values[~absent]``, for a series from `as_array` and as many booleans."""
    if cnp.PyArray_NDIM(values) != 1 or not cnp.PyArray_SAMESHAPE(values, absent):
        raise ValueError(f"the data must be one series, but has shape {np.shape(values)}")
    absent = cnp.PyArray_GETCONTIGUOUS(absent)
    cdef Py_ssize_t n = cnp.PyArray_DIM(values, 0), stride = cnp.PyArray_STRIDE(values, 0)
    cdef cnp.npy_intp count = n - count_true(absent)
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(1, &count, cnp.PyArray_TYPE(values), 0)
    cdef const uint8_t* flags = <const uint8_t*>cnp.PyArray_DATA(absent)
    cdef const char* source = cnp.PyArray_BYTES(values)
    cdef void* out = cnp.PyArray_DATA(result)
    cdef Py_ssize_t size = cnp.PyArray_ITEMSIZE(values)
    with nogil:
        while n and flags[n - 1]:
            n -= 1
        if size == 8:
            compact(source, stride, flags, n, <uint64_t*>out)
        elif size == 4:
            compact(source, stride, flags, n, <uint32_t*>out)
        elif size == 2:
            compact(source, stride, flags, n, <uint16_t*>out)
        else:
            compact(source, stride, flags, n, <uint8_t*>out)
    return result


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
