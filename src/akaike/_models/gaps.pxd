cimport numpy as cnp


cdef extern from "numpy/arrayobject.h":
    cnp.npy_intp count_true "PyArray_CountNonzero"(cnp.ndarray booleans)

cpdef cnp.ndarray without(cnp.ndarray values, cnp.ndarray absent)
cpdef cnp.ndarray overwritten(cnp.ndarray values, cnp.ndarray absent, double fill)
