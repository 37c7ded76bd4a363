# Scalar arithmetic for short vectors, shared by the optimiser and the models that steer it.

cdef inline double dot(Py_ssize_t n, const double* a, const double* b) noexcept nogil:
    cdef Py_ssize_t i
    cdef double total = 0
    for i in range(n):
        total += a[i] * b[i]
    return total


cdef inline double clamp(double value, double low, double high) noexcept nogil:
    """The nearest value in [low, high]; `low` for NaN."""
    return min(value, high) if value > low else low
