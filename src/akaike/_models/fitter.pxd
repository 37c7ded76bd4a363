from libc.stdint cimport int8_t

from akaike._kernels.moments cimport Summaries
from akaike._kernels.stream cimport Data
from akaike._models.sample cimport Sample, Summary

# How a fit ended. A model numbers its own causes of failure from FIRST_OWN_CAUSE.
cpdef enum:
    OK
    BOUNDARY
    CONSTANT
    NOT_REACHED
    OUT_OF_MEMORY
    NEEDS_VALUES    # the data is remote, and sums are not enough
    FIRST_OWN_CAUSE

# A row of results begins with these; the model's own values follow.
cpdef enum:
    LOGLIK
    N_PARAMS
    N_OBS
    FIRST_VALUE


cdef class Fitter:
    cdef readonly Py_ssize_t width  # of a row
    cdef readonly double cost       # roughly, nanoseconds a value for a whole fit
    cdef bint by_summary            # whether it has `solve_many`
    cdef Py_ssize_t reads_up_to     # 0, or else that needs the series too, up to this length

    # Fits finite data, and returns its code. Many threads may call it at once. The row arrives
    # full of NaN; after a failure it may hold details for the message.
    cdef int solve(self, const Data* data, const Summary* summary, double* row) noexcept nogil
    # The same for many series. Entry j of series i goes to columns[j * stride + i]. It sets
    # the code of each fit that is OK, and leaves the rest to `solve`.
    cdef void solve_many(
        self, const Summaries* summaries, double* columns, Py_ssize_t stride, int8_t* codes
    ) noexcept nogil
    cpdef tuple run(self, Sample sample)
