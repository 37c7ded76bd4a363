# How a batch reads its series: which values count, where they are copied, and their summaries.

cdef enum:
    FEWEST = 4  # series that are worth summarising side by side
    SHORT = 32  # the longest series that is worth copying for that

cdef const FirstPass* FIRST_PASS = <const FirstPass*>table_of("summary")
cdef Summary MISSING = Summary(False, 1.0, NAN, 1.0, 1.0, 0.0, 1.0, 0)
# A fit makes several passes, so a strided or narrow series is copied once, up to this length.
cdef Py_ssize_t LONGEST_COPY = 1 << 18

# The arrays that a batch reads.
cdef enum:
    VALUES
    WEIGHTS
    MASK
    N_PARTS

# One thread's means of reading series. The buffers are allocated on first use.
cdef struct Reader:
    Tile tiles[N_PARTS]
    Py_ssize_t next     # the series after the last one read
    Py_ssize_t stop
    double* copy
    Py_ssize_t copy_size
    Abreast weights
    bint alone          # whether a fit may use threads of its own


cdef inline double* new_values(Py_ssize_t n) noexcept nogil:
    return <double*>malloc(n * sizeof(double))


cdef inline void open_reader(
    Reader* reader, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t longest, bint alone
) noexcept nogil:
    cdef int part
    reader.next, reader.stop, reader.alone = first, stop, alone
    reader.copy = NULL
    reader.copy_size = 0
    for part in range(N_PARTS):
        reader.tiles[part] = Tile(NULL, first, 0, 0, longest)


cdef inline void close_reader(Reader* reader) noexcept nogil:
    cdef int part
    free(reader.copy)
    for part in range(N_PARTS):
        free(reader.tiles[part].values)


cdef inline bint reserve(Reader* reader, Py_ssize_t n) noexcept nogil:
    """Makes room for n values in `copy`, if there is the memory."""
    if n > reader.copy_size:
        free(reader.copy)
        reader.copy = new_values(n)
        reader.copy_size = n if reader.copy else 0
    return n <= reader.copy_size


cdef inline bint has_zero(const double* w, Py_ssize_t n) noexcept nogil:
    cdef double found = 0.0
    cdef Py_ssize_t j
    for j in range(n):
        found = 1.0 if w[j] == 0.0 else found
    return found != 0.0


@cython.final
cdef class Source:
    """The series of a batch. It keeps the fingerprint of each that is read."""

    cdef Layout layout
    cdef Grid grids[N_PARTS]
    cdef bint omit_nan, sifted
    cdef bint across, gathered  # whether series can be summarised side by side: in place, or copied
    cdef Py_ssize_t tiles[N_PARTS]  # how many series are copied at once
    cdef uint64_t* fingerprints

    cdef open(self, Layout layout, values, weights, mask, bint omit_nan):
        self.layout, self.omit_nan = layout, omit_nan
        cdef int part
        for part, array in enumerate([values, weights, mask]):
            self.grids[part] = layout.grid(array)
            self.tiles[part] = layout.tile_of(&self.grids[part], layout.longest)
            if part == MASK or not self.grids[part].step:  # a mask is read as bytes
                self.tiles[part] = 1
        self.sifted = weights is not None or mask is not None
        # A few long columns are read faster in tiles, which go through memory in order.
        self.across = mask is None and layout.n_series >= (8 if layout.longest <= BLOCK else 64)
        for part in range(MASK if self.sifted else WEIGHTS):
            self.across = self.across and layout.tile_of(&self.grids[part], 1) > 1
        self.gathered = not self.sifted and layout.total <= 0.75 * SHORT * layout.n_series

    cdef int prepare(
        self, Reader* reader, Py_ssize_t i, Data* data, Summary* summary
    ) noexcept nogil:
        """Gives the values of series i that count, and their summary. PENDING if all is well."""
        cdef Data series[N_PARTS]
        cdef bint sifted = self.sifted, in_turn = i == reader.next
        cdef int part
        reader.next = i + 1
        for part in range(N_PARTS if sifted else 1):
            series[part] = self.fetch(reader, part, i, in_turn)
        data[0] = series[VALUES]
        cdef bint plain = data.dtype == cnp.NPY_DOUBLE and data.stride == sizeof(double)
        cdef bint copied = sifted or not (plain or data.n > LONGEST_COPY)
        cdef Py_ssize_t n = data.n, size = 2 * n if self.grids[WEIGHTS].data.values else n
        while True:
            if copied:
                if not reserve(reader, size):
                    return OUT_OF_MEMORY
                data[0] = contiguous(read(series, 0, n, reader.copy), n)
            if sifted:
                self.weigh(series, reader.copy, data)
            if data.n == 0:
                return UNREADABLE
            data.threaded = reader.alone
            summarize(data, summary)
            if summary.finite or sifted or not self.omit_nan:
                break
            copied = sifted = True
        self.fingerprints[i] = summary.fingerprint
        return PENDING if summary.finite else UNREADABLE

    cdef inline Data fetch(
        self, Reader* reader, int part, Py_ssize_t i, bint in_turn
    ) noexcept nogil:
        """Series i: from a tile, if series share cache lines and are being read in turn."""
        cdef const Grid* grid = &self.grids[part]
        cdef Tile* tile = &reader.tiles[part]
        cdef const char* coming
        if not grid.data.values:
            return grid.data
        if self.tiles[part] == 1:
            # Groups are taken in the order of their labels, not of their rows.
            coming = self.layout.part(grid, min(i + 8, reader.stop - 1)).values
            prefetch(coming)
            prefetch(coming + 64)
        elif in_turn and not tile.first <= i < tile.first + tile.count:
            tile.values = tile.values if tile.values else new_values(self.tiles[part] * tile.n)
            if tile.values:
                tile.first, tile.count = i, min(self.tiles[part], reader.stop - i)
                self.layout.read_tile(grid, tile[0])
        if tile.first <= i < tile.first + tile.count:
            return contiguous(tile.values + (i - tile.first) * tile.n, tile.n)
        return self.layout.part(grid, i)

    cdef void weigh(self, const Data* series, double* copy, Data* data) noexcept nogil:
        """Gives contiguous `data` its weights, and moves what counts to `copy` unless all does."""
        cdef Py_ssize_t n = data.n
        cdef const Data* hidden = &series[MASK] if self.grids[MASK].data.values else NULL
        if self.grids[WEIGHTS].data.values:
            data.weights = read(&series[WEIGHTS], 0, n, copy + n)
            if not (hidden or self.omit_nan or has_zero(data.weights, n)):
                return
        data.n = copy_present(data, hidden, self.omit_nan, copy, copy + n)
        data.values, data.weights = <const char*>copy, copy + n if data.weights else NULL

    cdef inline Abreast abreast(self, int part, Py_ssize_t first, Py_ssize_t n) noexcept nogil:
        cdef const Grid* grid = &self.grids[part]
        return Abreast(self.layout.part(grid, first), grid.step, n, NULL, NULL)

    cdef Py_ssize_t summarize_abreast(
        self, Reader* reader, Py_ssize_t first, Summaries* s
    ) noexcept nogil:
        """As `FirstPass.across`, for s.n series. `s.series` lasts until the reader's next use."""
        s.series = self.abreast(VALUES, first, s.n)
        if self.grids[WEIGHTS].data.values:
            reader.weights, s.series.weights = self.abreast(WEIGHTS, first, s.n), &reader.weights
        if s.n >= FEWEST and (
            self.across or self.gathered and self.gather(reader, first, &s.series)
        ):
            return FIRST_PASS.across(&s.series, s, self.fingerprints + first)
        return s.n

    cdef void fill_gaps(
        self, Reader* reader, Py_ssize_t first, Summaries* s, Py_ssize_t n_gaps
    ) noexcept nogil:
        """Summarises the series that were left out, one by one."""
        cdef Summary summary
        cdef Data data
        cdef Py_ssize_t k
        for k in range(s.n if n_gaps else 0):
            if n_gaps < s.n and not isnan(s.low[k]):
                continue
            if self.prepare(reader, first + k, &data, &summary) != PENDING:
                summary = MISSING
            s.total[k], s.low[k], s.high[k] = summary.total, summary.low, summary.high
            s.mean[k], s.mean_error[k], s.sd[k] = summary.mean, summary.mean_error, summary.sd

    cdef bint gather(self, Reader* reader, Py_ssize_t first, Abreast* series) noexcept nogil:
        """Copies short series side by side. Any other is given one zero, and so is left out."""
        cdef const double* starts[ABREAST]
        cdef Py_ssize_t lasts[ABREAST]
        cdef Py_ssize_t j, k, count = series.count, longest = 1
        cdef double zero = 0.0
        cdef Data data
        if not reserve(reader, (2 * SHORT + 1) * count):
            return False
        cdef double* rows = reader.copy
        cdef double* converted = rows + SHORT * count
        cdef double* lengths = converted + SHORT * count
        for k in range(count):
            data = self.layout.part(self.grids, first + k)
            if not 0 < data.n <= SHORT:
                data = contiguous(&zero, 1)
            starts[k] = read(&data, 0, data.n, converted + k * SHORT)
            prefetch(starts[k])
            prefetch(starts[k] + data.n - 1)
            lengths[k], lasts[k], longest = data.n, data.n - 1, max(longest, data.n)
        for j in range(longest):
            for k in range(count):
                rows[j * count + k] = starts[k][min(j, lasts[k])]
        series[0] = Abreast(contiguous(rows, longest), sizeof(double), count, lengths, NULL)
        series.first.stride = count * sizeof(double)
        return True
