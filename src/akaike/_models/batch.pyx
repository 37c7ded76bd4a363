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
from akaike._models.layout cimport Grid, Layout, Tile, copy_values
from akaike._models.sample cimport summarize

cnp.import_array()

cpdef enum:
    UNREADABLE = 127    # the code of a series that is empty or not finite

cdef enum:
    PENDING = -1
    FEWEST = 4  # series worth summarising side by side
    SHORT = 32  # series of up to this length are worth copying, to be summarised side by side

cdef const FirstPass* FIRST_PASS = <const FirstPass*>table_of("summary")
cdef Summary MISSING = Summary(False, 1.0, NAN, 1.0, 1.0, 0.0, 1.0, 0)
# A fit makes several passes, so a strided or narrow series is copied once, up to this length.
cdef Py_ssize_t LONGEST_COPY = 1 << 18

# One thread's means of reading series. The buffers are allocated on first use.
cdef struct Reader:
    Tile tile
    Py_ssize_t next     # the series after the last one read
    Py_ssize_t stop
    double* copy
    Py_ssize_t copy_size
    bint alone          # whether a fit may use threads of its own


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
    cdef bint omit_nan, sifted
    cdef bint across, gathered  # whether series are summarised side by side: in place, or copied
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
        self.sifted = weights is not None or mask is not None
        cdef bint abreast = fitter.by_summary and not self.sifted
        # A few long columns are read faster in tiles, which go through memory in order.
        self.across = (
            abreast and layout.tile_of(&self.values, 1) > 1
            and layout.n_series >= (8 if layout.longest <= BLOCK else 64)
        )
        self.gathered = abreast and not self.across and layout.total <= 0.75 * SHORT * layout.n_series
        cdef cnp.npy_intp[2] shape = [layout.n_series, fitter.width]
        self.codes = cnp.PyArray_EMPTY(1, shape, cnp.NPY_INT8, 0)
        self.rows = cnp.PyArray_EMPTY(2, shape, cnp.NPY_DOUBLE, 1)
        self.fingerprints = cnp.PyArray_ZEROS(1, shape, cnp.NPY_UINT64, 0)
        self.constant = cnp.PyArray_ZEROS(1, shape, cnp.NPY_BOOL, 0)
        self.code_at = <int8_t*>cnp.PyArray_DATA(self.codes)
        self.row_at = <double*>cnp.PyArray_DATA(self.rows)
        self.fingerprint_at = <uint64_t*>cnp.PyArray_DATA(self.fingerprints)
        self.constant_at = <uint8_t*>cnp.PyArray_DATA(self.constant)
        layout.run(
            fit_some, <void*>self, fitter.cost, ABREAST if self.across else self.tile, progress
        )

    cdef void fit_range(self, Py_ssize_t first, Py_ssize_t stop, bint alone) noexcept nogil:
        cdef Tile empty = Tile(NULL, first, 0, 0, self.layout.longest)
        cdef Reader reader = Reader(empty, first, stop, NULL, 0, alone)
        cdef double* row = new_values(self.fitter.width)
        cdef Py_ssize_t i = first
        memset(self.code_at + first, PENDING if row else OUT_OF_MEMORY, stop - first)
        while self.fitter.by_summary and i < stop:
            self.fit_abreast(&reader, i, min(<Py_ssize_t>ABREAST, stop - i))
            i += ABREAST
        if memchr(self.code_at + first, PENDING, stop - first):
            for i in range(first, stop):
                if self.code_at[i] == PENDING:
                    self.fit_one(&reader, i, row)
        free(row)
        free(reader.tile.values)
        free(reader.copy)

    cdef void fit_abreast(self, Reader* reader, Py_ssize_t first, Py_ssize_t n) noexcept nogil:
        """Fits n series from their summaries. Any that does not plainly succeed stays PENDING."""
        cdef Summaries s
        cdef Summary summary
        cdef Data data = self.layout.part(&self.values, first)
        cdef Abreast series = Abreast(data, self.values.step, n, NULL)
        cdef double lengths[ABREAST]
        cdef Py_ssize_t k, n_gaps = n
        cdef bint together = n >= FEWEST and (
            self.across or self.gathered and self.gather(reader, first, &series, lengths)
        )
        s.n = n
        if together:
            n_gaps = FIRST_PASS.across(&series, &s, self.fingerprint_at + first)
        for k in range(n if n_gaps else 0):
            if n_gaps < n and not isnan(s.low[k]):
                continue
            if self.prepare(reader, first + k, &data, &summary) != PENDING:
                summary = MISSING
            s.total[k], s.low[k], s.high[k] = summary.total, summary.low, summary.high
            s.mean[k], s.mean_error[k], s.sd[k] = summary.mean, summary.mean_error, summary.sd
        self.fitter.solve_many(&s, self.row_at + first, self.layout.n_series, self.code_at + first)

    cdef bint gather(
        self, Reader* reader, Py_ssize_t first, Abreast* series, double* lengths
    ) noexcept nogil:
        """Copies short series side by side. Any other is given one zero, and so is left out."""
        cdef const double* starts[ABREAST]
        cdef Py_ssize_t lasts[ABREAST]
        cdef Py_ssize_t j, k, count = series.count, longest = 1
        cdef double zero = 0.0
        cdef Data data
        if not reserve(reader, 2 * SHORT * count):
            return False
        cdef double* rows = reader.copy
        cdef double* converted = rows + SHORT * count
        for k in range(count):
            data = self.layout.part(&self.values, first + k)
            if not 0 < data.n <= SHORT:
                data = contiguous(&zero, 1)
            starts[k] = read(&data, 0, data.n, converted + k * SHORT)
            prefetch(starts[k])
            prefetch(starts[k] + data.n - 1)
            lengths[k], lasts[k], longest = data.n, data.n - 1, max(longest, data.n)
        for j in range(longest):
            for k in range(count):
                rows[j * count + k] = starts[k][min(j, lasts[k])]
        series[0] = Abreast(contiguous(rows, longest), sizeof(double), count, lengths)
        series.first.stride = count * sizeof(double)
        return True

    cdef void fit_one(self, Reader* reader, Py_ssize_t i, double* row) noexcept nogil:
        cdef Data data
        cdef Summary summary
        cdef Py_ssize_t j
        cdef int code = self.prepare(reader, i, &data, &summary)
        for j in range(self.fitter.width):
            row[j] = NAN
        if code == PENDING:
            self.constant_at[i] = summary.low == summary.high
            code = self.fitter.solve(&data, &summary, row)
        self.code_at[i] = code
        for j in range(self.fitter.width):
            self.row_at[j * self.layout.n_series + i] = row[j]

    cdef inline Data fetch(self, Reader* reader, Py_ssize_t i) noexcept nogil:
        """Series i: from a tile, if series share cache lines and are being read in turn."""
        cdef Tile* tile = &reader.tile
        cdef const char* coming
        cdef bint in_turn = i == reader.next
        reader.next = i + 1
        if self.tile == 1:
            # Groups are taken in the order of their labels, not of their rows.
            coming = self.layout.part(&self.values, min(i + 8, reader.stop - 1)).values
            prefetch(coming)
            prefetch(coming + 64)
        elif in_turn and not tile.first <= i < tile.first + tile.count:
            tile.values = tile.values if tile.values else new_values(self.tile * tile.n)
            if tile.values:
                tile.first, tile.count = i, min(self.tile, reader.stop - i)
                self.layout.read_tile(&self.values, tile[0])
        if tile.first <= i < tile.first + tile.count:
            return contiguous(tile.values + (i - tile.first) * tile.n, tile.n)
        return self.layout.part(&self.values, i)

    cdef int prepare(
        self, Reader* reader, Py_ssize_t i, Data* data, Summary* summary
    ) noexcept nogil:
        """Gives the values of series i that count, and their summary. PENDING if all is well."""
        data[0] = self.fetch(reader, i)
        cdef Data series = data[0]
        cdef bint plain = data.dtype == cnp.NPY_DOUBLE and data.stride == sizeof(double)
        cdef bint sifted = self.sifted, copied = sifted or not (plain or data.n > LONGEST_COPY)
        cdef Py_ssize_t n = data.n, size = 2 * n if self.weights.data.values else n
        while True:
            if copied:
                if not reserve(reader, size):
                    return OUT_OF_MEMORY
                copy_values(&series, 0, n, reader.copy)
                data[0] = self.sift(i, reader.copy, n) if sifted else contiguous(reader.copy, n)
            if data.n == 0:
                return UNREADABLE
            data.threaded = reader.alone
            summarize(data, summary)
            if summary.finite or sifted or not self.omit_nan:
                break
            copied = sifted = True
        self.fingerprint_at[i] = summary.fingerprint
        return PENDING if summary.finite else UNREADABLE

    cdef void finish(
        self, Py_ssize_t i, int code, const Data* data, const Summary* summary, double* row
    ) noexcept nogil:
        cdef Py_ssize_t j
        for j in range(self.fitter.width):
            row[j] = NAN
        if code == PENDING:
            self.constant_at[i] = summary.low == summary.high
            code = self.fitter.solve(data, summary, row)
        self.code_at[i] = code
        for j in range(self.fitter.width):
            self.row_at[j * self.layout.n_series + i] = row[j]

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


cdef inline double* new_values(Py_ssize_t n) noexcept nogil:
    return <double*>malloc(n * sizeof(double))


cdef inline bint reserve(Reader* reader, Py_ssize_t n) noexcept nogil:
    """Makes room for n values in `copy`, if there is the memory."""
    if n > reader.copy_size:
        free(reader.copy)
        reader.copy = new_values(n)
        reader.copy_size = n if reader.copy else 0
    return n <= reader.copy_size


cdef void fit_some(void* batch, Py_ssize_t first, Py_ssize_t stop, bint alone) noexcept nogil:
    (<Batch>batch).fit_range(first, stop, alone)
