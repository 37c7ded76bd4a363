cimport numpy as cnp

from akaike._kernels.stream cimport Data


# Copies the values that count and their weights, and returns their number. `hidden` may be NULL.
# The copies may overwrite the data from the front. They need room for all of it.
cdef Py_ssize_t copy_present(
    const Data* data, const Data* hidden, bint omit_nan, double* values, double* weights
) noexcept nogil

cpdef cnp.ndarray without(cnp.ndarray values, cnp.ndarray absent)
cpdef cnp.ndarray overwritten(cnp.ndarray values, cnp.ndarray absent, double fill)
