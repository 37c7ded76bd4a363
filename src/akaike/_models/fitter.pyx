"""What `fit` and `fit_many` share: one model, ready to be fitted to any series."""
from libc.math cimport NAN
from libcpp.vector cimport vector


cdef class Fitter:
    """A model and its fixed parameters. Subclasses set `width` and `cost`, and give `solve`."""

    cdef int solve(self, const Data* data, const Summary* summary, double* row) noexcept nogil:
        return NOT_REACHED

    cdef void solve_many(
        self, const Summaries* summaries, double* columns, Py_ssize_t stride, int8_t* codes
    ) noexcept nogil:
        pass

    cpdef tuple run(self, Sample sample):
        """Fit one sample; returns the code and the row."""
        cdef vector[double] row
        cdef int code
        row.assign(self.width, NAN)
        if self.cost * sample.data.n < 500 and not sample.data.remote:  # not worth leaving the GIL
            return self.solve(&sample.data, &sample.summary, row.data()), row
        with nogil:
            code = self.solve(&sample.data, &sample.summary, row.data())
        sample.raise_pending()
        return code, row


def by_name(tuple names, list row):
    """The first values of a row, as a dict; several times faster than ``dict(zip(...))``."""
    cdef Py_ssize_t j, n = min(len(names), len(row) - FIRST_VALUE)
    return {names[j]: row[FIRST_VALUE + j] for j in range(n)}
