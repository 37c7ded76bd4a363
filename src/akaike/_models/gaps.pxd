cimport numpy as cnp


cdef extern from "numpy/arrayobject.h":
    cnp.npy_intp count_true "PyArray_CountNonzero"(cnp.ndarray booleans)

cpdef cnp.ndarray without(cnp.ndarray values, cnp.ndarray absent)
cpdef cnp.ndarray overwritten(cnp.ndarray values, cnp.ndarray absent, double fill)


cdef inline Py_ssize_t sift(
    const double* x, const double* w, const double* hidden, bint omit_nan, Py_ssize_t n,
    double* values, double* weights,
) noexcept nogil:
    """Copies the values that count and their weights, and returns their number.

    `w` and `hidden` may be NULL, and the copies may overwrite `x` and `w` from the front.
    """
    cdef Py_ssize_t i, kept = 0
    cdef bint counts
    for i in range(n):
        counts = (x[i] == x[i]) | (not omit_nan)
        if hidden:
            counts &= hidden[i] == 0
        if w:
            counts &= w[i] > 0
            weights[kept] = w[i]
        values[kept] = x[i]
        kept += counts
    return kept
