"""Between the caller's types and strides, and contiguous float64. The compiler vectorises these."""
cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_New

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


cdef inline void widen(
    const number* source, Py_ssize_t stride, Py_ssize_t n, double* out
) noexcept nogil:
    cdef Py_ssize_t i
    if stride == sizeof(number):
        for i in range(n):
            out[i] = <double>source[i]
    else:
        for i in range(n):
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
