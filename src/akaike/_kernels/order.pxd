from libcpp.vector cimport vector

from akaike._kernels.stream cimport Data, Summary


# Writes up to `most` unweighted values that stand for the data, and returns how many.
cdef Py_ssize_t thin(
    const Data* data, const Summary* summary, Py_ssize_t most, double* out
) noexcept nogil

cdef void sort_values(double* values, Py_ssize_t n) noexcept nogil

# Copies the values in [low, high]; returns the weight below them, or NaN without memory.
cdef double copy_between(
    const Data* data, double low, double high, vector[double]* values, vector[double]* weights
) noexcept nogil

# Sorts a copy, and views it as `out`. Returns false if there is no memory for it.
cdef bint sorted_copy(
    const Data* data, vector[double]* values, vector[double]* weights, Data* out
) noexcept nogil

# The weighted median, midway between two values where they tie for it; NaN without memory.
cdef double median(const Data* data, const Summary* summary) noexcept nogil
