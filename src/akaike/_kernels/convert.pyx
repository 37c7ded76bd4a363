"""Between the caller's types and strides, and contiguous float64. The compiler vectorises these."""
cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_New
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from akaike._kernels.stream cimport Converters, Data

ctypedef fused number:
    double
    float
    signed char
    unsigned char
    short
    unsigned short
    int
    unsigned int
    long
    unsigned long
    long long
    unsigned long long


cdef inline bint widen_small(const number* source, Py_ssize_t n, double* out) noexcept nogil:
    """64-bit integers below 2⁵¹, by their bits: only AVX-512 has a vector instruction for it."""
    cdef uint64_t bits, seen = 0, half = 1ULL << 51
    cdef bint has_sign = <number>-1 < 0
    cdef double shifted
    cdef Py_ssize_t i
    for i in range(n):
        bits = <uint64_t>source[i] + has_sign * half
        bits, seen = bits | 0x4330000000000000ULL, seen | bits
        memcpy(&shifted, &bits, sizeof(double))
        out[i] = shifted - <double>((2 + has_sign) * half)
    return seen >> 52 == 0


cdef inline void widen(
    const number* source, Py_ssize_t stride, Py_ssize_t n, double* out
) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef double four[4]
    if stride == sizeof(number):
        if number is not double and sizeof(number) == 8 and widen_small(source, n, out):
            return
        for i in range(n):
            out[i] = <double>source[i]
        return
    for i in range(n // 4):
        for j in range(4):
            four[j] = <double>(<const number*>(<const char*>source + (4 * i + j) * stride))[0]
        for j in range(4):
            out[4 * i + j] = four[j]
    for i in range(n - n % 4, n):
        out[i] = <double>(<const number*>(<const char*>source + i * stride))[0]


cdef void read(const Data* data, Py_ssize_t first, Py_ssize_t n, double* buffer) noexcept nogil:
    cdef const char* start = data.values + first * data.stride
    cdef int dtype = data.dtype
    if dtype == cnp.NPY_DOUBLE:
        widen(<const double*>start, data.stride, n, buffer)
    elif dtype == cnp.NPY_FLOAT:
        widen(<const float*>start, data.stride, n, buffer)
    elif dtype == cnp.NPY_BYTE:
        widen(<const signed char*>start, data.stride, n, buffer)
    elif dtype == cnp.NPY_SHORT:
        widen(<const short*>start, data.stride, n, buffer)
    elif dtype == cnp.NPY_USHORT:
        widen(<const unsigned short*>start, data.stride, n, buffer)
    elif dtype == cnp.NPY_INT:
        widen(<const int*>start, data.stride, n, buffer)
    elif dtype == cnp.NPY_UINT:
        widen(<const unsigned int*>start, data.stride, n, buffer)
    elif dtype == cnp.NPY_LONG:
        widen(<const long*>start, data.stride, n, buffer)
    elif dtype == cnp.NPY_ULONG:
        widen(<const unsigned long*>start, data.stride, n, buffer)
    elif dtype == cnp.NPY_LONGLONG:
        widen(<const long long*>start, data.stride, n, buffer)
    elif dtype == cnp.NPY_ULONGLONG:
        widen(<const unsigned long long*>start, data.stride, n, buffer)
    else:
        widen(<const unsigned char*>start, data.stride, n, buffer)


cdef void write(
    const Data* out, Py_ssize_t first, Py_ssize_t n, const double* values
) noexcept nogil:
    cdef char* start = <char*>out.values + first * out.stride
    cdef Py_ssize_t i, stride = out.stride
    if out.dtype == cnp.NPY_DOUBLE:
        for i in range(n):
            (<double*>(start + i * stride))[0] = values[i]
    elif stride == sizeof(float):
        for i in range(n):
            (<float*>start)[i] = <float>values[i]
    else:
        for i in range(n):
            (<float*>(start + i * stride))[0] = <float>values[i]


cdef Converters table = Converters(read, write)
TABLE = PyCapsule_New(&table, NULL, NULL)
