"""One compiled fit, run on each of many series."""
cimport cython
cimport numpy as cnp
from libc.math cimport NAN, isnan
from libc.stdint cimport int8_t, uint8_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memchr, memset

from akaike._kernels.cpu cimport prefetch
from akaike._kernels.moments cimport ABREAST, Abreast, FirstPass, Summaries
from akaike._kernels.stream cimport BLOCK, Data, Summary, contiguous, read, table_of
from akaike._models.fitter cimport OUT_OF_MEMORY, Fitter
from akaike._models.gaps cimport copy_present
from akaike._models.layout cimport Grid, Layout, Tile
from akaike._models.sample cimport summarize

cnp.import_array()

cpdef enum:
    UNREADABLE = 127    # the code of a series that is empty or not finite

cdef enum:
    PENDING = -1

include "batch_source.pxi"


@cython.final
cdef class Batch:
    """The code, the row and the fingerprint of each series, and whether it is constant.

    The arrays are from `as_array`, in the shape of the layout. Values are left out where the
    weight is zero, where the mask is true and, with `omit_nan`, where they are NaN.
    """

    cdef readonly object codes, rows, fingerprints, constant
    cdef int8_t* code_at
    cdef double* row_at
    cdef uint8_t* constant_at
    cdef Fitter fitter
    cdef Source source
    cdef Py_ssize_t n_series
    cdef bint together  # whether `solve_many` goes first

    def __init__(
        self, Fitter fitter not None, Layout layout not None, values, weights, mask, bint omit_nan,
        progress,
    ):
        self.fitter, self.source, self.n_series = fitter, Source(), layout.n_series
        self.source.open(layout, values, weights, mask, omit_nan)
        cdef cnp.npy_intp[2] shape = [layout.n_series, fitter.width]
        self.codes = cnp.PyArray_EMPTY(1, shape, cnp.NPY_INT8, 0)
        self.rows = cnp.PyArray_EMPTY(2, shape, cnp.NPY_DOUBLE, 1)
        self.fingerprints = cnp.PyArray_ZEROS(1, shape, cnp.NPY_UINT64, 0)
        self.constant = cnp.PyArray_ZEROS(1, shape, cnp.NPY_BOOL, 0)
        self.code_at = <int8_t*>cnp.PyArray_DATA(self.codes)
        self.row_at = <double*>cnp.PyArray_DATA(self.rows)
        self.source.fingerprints = <uint64_t*>cnp.PyArray_DATA(self.fingerprints)
        self.constant_at = <uint8_t*>cnp.PyArray_DATA(self.constant)
        cdef Py_ssize_t tile = self.source.tiles[VALUES]
        self.together = fitter.by_summary and not (
            fitter.reads_up_to and (self.source.sifted or layout.longest > fitter.reads_up_to)
        )
        if self.together and self.source.across:
            tile = ABREAST
        layout.run(fit_some, <void*>self, fitter.cost, tile, progress)

    cdef void fit_range(self, Py_ssize_t first, Py_ssize_t stop, bint alone) noexcept nogil:
        cdef Reader reader
        open_reader(&reader, first, stop, self.source.layout.longest, alone)
        cdef double* row = new_values(self.fitter.width)
        cdef Summaries summaries
        cdef Py_ssize_t n_gaps, i = first
        memset(self.code_at + first, PENDING if row else OUT_OF_MEMORY, stop - first)
        while self.together and i < stop:
            summaries.n = min(<Py_ssize_t>ABREAST, stop - i)
            n_gaps = self.source.summarize_abreast(&reader, i, &summaries)
            if not self.fitter.reads_up_to:
                self.source.fill_gaps(&reader, i, &summaries, n_gaps)
            if not self.fitter.reads_up_to or n_gaps < summaries.n:
                self.fitter.solve_many(&summaries, self.row_at + i, self.n_series, self.code_at + i)
            i += ABREAST
        # Whatever has not plainly succeeded is done as `fit` would do it.
        if memchr(self.code_at + first, PENDING, stop - first):
            for i in range(first, stop):
                if self.code_at[i] == PENDING:
                    self.fit_one(&reader, i, row)
        free(row)
        close_reader(&reader)

    cdef void fit_one(self, Reader* reader, Py_ssize_t i, double* row) noexcept nogil:
        cdef Data data
        cdef Summary summary
        cdef Py_ssize_t j
        cdef int code = self.source.prepare(reader, i, &data, &summary)
        for j in range(self.fitter.width):
            row[j] = NAN
        if code == PENDING:
            self.constant_at[i] = summary.low == summary.high
            code = self.fitter.solve(&data, &summary, row)
        self.code_at[i] = code
        for j in range(self.fitter.width):
            self.row_at[j * self.n_series + i] = row[j]


cdef void fit_some(void* batch, Py_ssize_t first, Py_ssize_t stop, bint alone) noexcept nogil:
    (<Batch>batch).fit_range(first, stop, alone)
