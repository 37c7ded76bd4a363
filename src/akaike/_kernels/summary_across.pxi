# The first pass with a lane for each series, which reads an array a row at a time.
#
# Lane r of `along` sums the positions r, r + LANES … and the lanes are then added in order. Here
# those positions are a sweep over the rows, and the sweeps are added in order.

# A vector of series.
cdef struct Strip:
    Sums sums
    vec centre

# Where the series' weights come from.
cdef enum Weighing:
    EQUAL
    RAGGED      # 1 up to each one's length
    WEIGHTED

# Arrays of ABREAST values in the buffer. The first four take rows that need converting.
cdef enum:
    COUNTS = 4 * ABREAST    # Σw over the sweep
    BUFFER = 5 * ABREAST


cdef inline void fetch_soon(const Abreast* series, Py_ssize_t i, Py_ssize_t k) noexcept nogil:
    """The same row of the next series, if all their rows fit in the cache; else a later row."""
    cdef Py_ssize_t step = series.step, stride = series.first.stride
    cdef Py_ssize_t ahead = ABREAST * step if series.first.n <= 128 else 2 * LANES * stride
    prefetch(series.first.values + i * stride + k * step + ahead)


cdef inline void add_rows(
    const Abreast* given, Py_ssize_t i, bint both, Weighing weighing, Strip* strip, double* buffer
) noexcept nogil:
    """Adds position i and, with `both`, position i + LANES."""
    cdef Abreast series = given[0], weights = given.weights[0] if weighing == WEIGHTED else series
    cdef const double* xs[2]
    cdef const double* ws[2]
    cdef double* counts = buffer + <int>COUNTS
    cdef vec x[2]
    cdef vec w[2]
    cdef vec moment, key = from_bits((i + 1) * STEP)
    cdef Py_ssize_t left, k = 0
    cdef int j
    for j in range(1 + both):
        ws[j] = xs[j] = read_row(&series, i + j * LANES, buffer + j * ABREAST)
        if weighing == WEIGHTED:
            ws[j] = read_row(&weights, i + j * LANES, buffer + (2 + j) * ABREAST)
    while k < series.count:
        left, moment = series.count - k, splat(-0.0)
        # All is loaded before any sum is stored, so that each is stored once.
        for j in range(1 + both):
            x[j] = load_some(xs[j] + k, left, 0.0)
            if weighing == RAGGED:
                w[j] = load_some(series.lengths + k, left, 0.0)
                w[j] = where(w[j] > <double>(i + j * LANES), 1.0, 0.0)
            else:
                fetch_soon(&series, i + j * LANES, k)
            if weighing == WEIGHTED:
                fetch_soon(&weights, i + j * LANES, k)
                w[j] = load_some(ws[j] + k, left, 1.0)
                x[j] = where(w[j] > 0.0, x[j], NAN)
                store(counts + k, load(counts + k) + w[j])
        for j in range(1 + both):
            moment = moment + take(
                &strip.sums, j, x[j], x[j] - strip.centre, key, &w[j] if weighing != EQUAL else NULL
            )
        strip.sums.first = strip.sums.first + moment
        strip, k = strip + 1, k + LANES


cdef inline void sweep(
    const Abreast* series, Py_ssize_t i, Py_ssize_t stop, Weighing weighing, Strip* strips,
    double* buffer,
) noexcept nogil:
    """Adds the positions i, i + LANES … before `stop`."""
    while i + LANES < stop:
        add_rows(series, i, True, weighing, strips, buffer)
        i += 2 * LANES
    if i < stop:
        add_rows(series, i, False, weighing, strips, buffer)


cdef inline void add_to(double* total, vec part, bint begun) noexcept nogil:
    store(total, (load(total) if begun else splat(0.0)) + part)


cdef inline void sum_block(
    const Abreast* series, Py_ssize_t start, Strip* strips, double* buffer, double* out
) noexcept nogil:
    """Writes each series' Σd, Σd² and, with weights, Σw over a block, ABREAST places apart."""
    cdef Py_ssize_t i, k, stop = min(start + BLOCK, series.first.n)
    cdef double* counts = buffer + <int>COUNTS
    cdef bint weighted = series.weights != NULL
    cdef Sums* s
    for i in range(start, min(start + LANES, stop)):
        if weighted:
            memset(counts, 0, ABREAST * sizeof(double))
            sweep(series, i, stop, WEIGHTED, strips, buffer)
        elif series.lengths:
            sweep(series, i, stop, RAGGED, strips, buffer)
        else:
            sweep(series, i, stop, EQUAL, strips, buffer)
        k = 0
        while k < series.count:
            s = &strips[k // LANES].sums
            add_to(out + k, s.first, i > start)
            add_to(out + ABREAST + k, s.second[0] + s.second[1], i > start)
            if weighted:
                add_to(out + 2 * ABREAST + k, load(counts + k), i > start)
            s.first = s.second[0] = s.second[1] = splat(0.0)
            k += LANES


cdef void recall(const Block* block, const double* sums, double* out) noexcept nogil:
    sums += block.first // BLOCK * 3 * ABREAST
    out[0], out[1], out[2] = sums[0], sums[ABREAST], sums[2 * ABREAST]


# With this `reduce` combines a series' blocks, from `sum_block`, as it does those of `along`.
cdef Kernel RECALL = Kernel("summary.recall", recall, 0, 3, 0, 0.0)


cdef Py_ssize_t across(
    const Abreast* series, Summaries* out, uint64_t* fingerprints
) noexcept nogil:
    cdef double room[BUFFER + 10 * ABREAST + SLACK]  # with three sums, and a strip's seven vectors
    cdef double centres[ABREAST]
    cdef uint64_t digests[ABREAST]
    cdef double* buffer = aligned(room)
    cdef double* sums = buffer + <int>BUFFER
    cdef Strip* strips = <Strip*>(sums + 3 * ABREAST)
    cdef Py_ssize_t i, k, n = series.first.n, count = series.count, n_gaps = 0
    cdef Py_ssize_t n_blocks = (n + BLOCK - 1) // BLOCK, n_strips = (count + LANES - 1) // LANES
    cdef const double* x = read_row(series, centre_at(n), buffer)
    cdef double* blocks = sums
    cdef Data placeholder = contiguous(x, n)
    cdef double found[3]
    cdef double mean, mean_error, sd
    cdef bint settled
    if n_blocks > 1:
        blocks = <double*>calloc(n_blocks * 3 * ABREAST, sizeof(double))
        if not blocks:
            return count
    for k in range(n_strips):
        strips[k].centre = load_some(x + k * LANES, count - k * LANES, 0.0)
        begin(&strips[k].sums, strips[k].centre)
    for i in range(n_blocks):
        sum_block(series, i * BLOCK, strips, buffer, blocks + i * 3 * ABREAST)
    if n_blocks > 1:
        for k in range(count):
            reduce(&RECALL, &placeholder, blocks + k, found)
            sums[k], sums[ABREAST + k], sums[2 * ABREAST + k] = found[0], found[1], found[2]
        free(blocks)
    for k in range(n_strips):
        store(out.low + k * LANES, strips[k].sums.low)
        store(out.high + k * LANES, strips[k].sums.high)
        store(centres + k * LANES, strips[k].centre)
        store(buffer + k * LANES, strips[k].sums.digest)
    memcpy(digests, buffer, count * sizeof(double))
    for k in range(count):
        fingerprints[k], out.total[k] = fingerprint_of(digests[k]), n
    if series.lengths:
        memcpy(out.total, series.lengths, count * sizeof(double))
    if series.weights:
        memcpy(out.total, sums + 2 * ABREAST, count * sizeof(double))
    for k in range(count):
        settled = find_moments(
            out.total[k], sums[k], sums[ABREAST + k], centres[k], 1.0, &mean, &mean_error, &sd
        )
        # NaN and infinities fail one test or the other.
        settled &= can_square(half_range(out.low[k], out.high[k]))
        out.low[k] = out.low[k] if settled else NAN
        out.mean[k], out.mean_error[k], out.sd[k] = mean, mean_error, sd
        n_gaps += not settled
    for k in range(count if series.weights else 0):
        if not (isnan(out.low[k]) or can_weigh(out.total[k], half_range(out.low[k], out.high[k]))):
            out.low[k] = NAN
            n_gaps += 1
    return n_gaps
