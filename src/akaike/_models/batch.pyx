"""One compiled fit, run on each of many series."""
cimport cython
cimport numpy as cnp
from libc.math cimport NAN
from libc.stdint cimport int8_t, uint8_t, uint64_t
from libc.stdlib cimport free, malloc

from akaike._kernels.cpu cimport prefetch
from akaike._kernels.stream cimport BLOCK, Data, Summary, contiguous
from akaike._models.fitter cimport OUT_OF_MEMORY, Fitter
from akaike._models.layout cimport Grid, Layout, Tile, copy_values
from akaike._models.sample cimport summarize

cnp.import_array()

cpdef enum:
    UNREADABLE = 127    # the code of a series that is empty or not finite

# A fit makes several passes, so a strided or narrow series is copied once, up to this length.
cdef Py_ssize_t LONGEST_COPY = 1 << 18


@cython.final
cdef class Batch:
    """The code, the row and the fingerprint of each series, and whether it is constant.

    The arrays are from `as_array`, in the shape of the layout. Values are left out where the
    weight is zero, where the mask is true and, with `omit_nan`, where they are NaN.
    """

    cdef readonly object codes, rows, fingerprints, constant
    cdef int8_t* code_at
    cdef double* row_at
    cdef uint64_t* fingerprint_at
    cdef uint8_t* constant_at
    cdef Fitter fitter
    cdef Layout layout
    cdef Grid values, weights, mask
    cdef bint omit_nan
    cdef Py_ssize_t tile

    def __init__(
        self, Fitter fitter not None, Layout layout not None, values, weights, mask, bint omit_nan,
        progress,
    ):
        self.fitter, self.layout, self.omit_nan = fitter, layout, omit_nan
        self.values = layout.grid(values)
        self.weights = layout.grid(weights)
        self.mask = layout.grid(mask)
        self.tile = layout.tile_of(&self.values, layout.longest)
        cdef cnp.npy_intp[2] shape = [layout.n_series, fitter.width]
        self.codes = cnp.PyArray_EMPTY(1, shape, cnp.NPY_INT8, 0)
        self.rows = cnp.PyArray_EMPTY(2, shape, cnp.NPY_DOUBLE, 0)
        self.fingerprints = cnp.PyArray_ZEROS(1, shape, cnp.NPY_UINT64, 0)
        self.constant = cnp.PyArray_ZEROS(1, shape, cnp.NPY_BOOL, 0)
        self.code_at = <int8_t*>cnp.PyArray_DATA(self.codes)
        self.row_at = <double*>cnp.PyArray_DATA(self.rows)
        self.fingerprint_at = <uint64_t*>cnp.PyArray_DATA(self.fingerprints)
        self.constant_at = <uint8_t*>cnp.PyArray_DATA(self.constant)
        layout.run(fit_some, <void*>self, fitter.cost, self.tile, progress)

    cdef void fit_range(self, Py_ssize_t first, Py_ssize_t stop, bint alone) noexcept nogil:
        cdef Py_ssize_t i, j, width = self.fitter.width, n = self.layout.longest
        cdef Py_ssize_t count = min(self.tile, stop - first)
        cdef double* tile = <double*>malloc(count * n * sizeof(double)) if count > 1 else NULL
        cdef double* scratch
        cdef const char* coming
        cdef Data data
        for i in range(first, stop):
            for j in range(width):
                self.row_at[i * width + j] = NAN
            data = self.layout.part(&self.values, i)
            if tile:
                j = (i - first) % count
                if j == 0:
                    self.layout.read_tile(&self.values, Tile(tile, i, min(count, stop - i), 0, n))
                data = contiguous(tile + j * n, n)
            elif i + 4 < stop:
                # Groups are taken in the order of their labels, not of their rows.
                coming = self.layout.part(&self.values, i + 4).values
                prefetch(coming)
                prefetch(coming + 64)
            scratch = NULL
            self.code_at[i] = self.fit_one(i, &data, alone, &scratch)
            free(scratch)
        free(tile)

    cdef int fit_one(
        self, Py_ssize_t i, const Data* series, bint alone, double** scratch
    ) noexcept nogil:
        cdef double nearby[2 * BLOCK]
        cdef Data data = series[0]
        cdef Summary summary
        cdef bint plain = data.dtype == cnp.NPY_DOUBLE and data.stride == sizeof(double)
        cdef bint sifted = self.weights.data.values != NULL or self.mask.data.values != NULL
        cdef bint copied = sifted or not (plain or data.n > LONGEST_COPY)
        cdef double* copy = nearby
        while True:
            if copied:
                if data.n > BLOCK and not scratch[0]:
                    copy = scratch[0] = <double*>malloc(
                        (2 if self.weights.data.values else 1) * data.n * sizeof(double)
                    )
                    if not copy:
                        return OUT_OF_MEMORY
                copy_values(series, 0, data.n, copy)
                data = self.sift(i, copy, data.n) if sifted else contiguous(copy, data.n)
            if data.n == 0:
                return UNREADABLE
            data.threaded = alone
            summarize(&data, &summary)
            if summary.finite or sifted or not self.omit_nan:
                break
            copied = sifted = True
        self.fingerprint_at[i] = summary.fingerprint
        if not summary.finite:
            return UNREADABLE
        self.constant_at[i] = summary.low == summary.high
        return self.fitter.solve(&data, &summary, self.row_at + i * self.fitter.width)

    cdef Data sift(self, Py_ssize_t i, double* x, Py_ssize_t n) noexcept nogil:
        """Moves the values that count to the front of `x`, and puts their weights from x[n]."""
        cdef double hidden[BLOCK]
        cdef double* w = x + n if self.weights.data.values else NULL
        cdef bint masked = self.mask.data.values != NULL, counts
        cdef Py_ssize_t j, kept = 0
        cdef Data weights = self.layout.part(&self.weights, i)
        cdef Data mask = self.layout.part(&self.mask, i)
        if w:
            copy_values(&weights, 0, n, w)
        for j in range(n):
            counts = (x[j] == x[j]) | (not self.omit_nan)
            if masked:
                if j % BLOCK == 0:
                    copy_values(&mask, j, min(<Py_ssize_t>BLOCK, n - j), hidden)
                counts &= hidden[j % BLOCK] == 0
            if w:
                counts &= w[j] > 0
                w[kept] = w[j]
            x[kept] = x[j]
            kept += counts
        cdef Data data = contiguous(x, kept)
        data.weights = w
        return data


cdef void fit_some(void* batch, Py_ssize_t first, Py_ssize_t stop, bint alone) noexcept nogil:
    (<Batch>batch).fit_range(first, stop, alone)
