from akaike._kernels.stream cimport Data, Summary


# Summarises at least one value: one pass, or more where the moments would lose digits.
cdef void summarize(const Data* data, Summary* summary) noexcept nogil


cdef class Sample:
    cdef Data data
    cdef Summary summary
    cdef readonly object values, weights, censoring, truncation
    cdef object positions
    cdef readonly str name
    cdef public object parts    # exact and censored values apart, once a model has needed them

    cpdef raise_pending(self)
