cimport numpy as cnp


cpdef cnp.ndarray as_array(object x, str name=*)
cpdef bint is_dask(object x)
cpdef bint is_masked_array(object x)
cpdef tuple unmask(object x, str name=*)
cpdef masked_like(object given, object result)
