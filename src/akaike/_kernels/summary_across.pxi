# The first pass with a lane for each series, which reads an array a row at a time.
#
# Lane r of `along` sums the positions r, r + LANES … and the lanes are then added in order. Here
# those positions are a sweep over the rows, and the sweeps are added in order.

# A vector of series.
cdef struct Strip:
    Sums sums
    vec centre


cdef inline void add_rows(
    const Abreast* series, Py_ssize_t i, bint both, bint ragged, Strip* strip, double* buffer
) noexcept nogil:
    """Adds position i and, with `both`, position i + LANES."""
    cdef Py_ssize_t k = 0, count = series.count, step = series.step, stride = series.first.stride
    cdef const double* xs = read_row(series, i, buffer)
    cdef const double* ys = read_row(series, i + LANES, buffer + ABREAST) if both else NULL
    cdef vec x, y, w, left, moment, key = from_bits((i + 1) * STEP)
    # What is read soon: the same rows of the next series, if all their rows fit in the cache.
    cdef const char* coming = series.first.values + i * stride + (
        ABREAST * step if series.first.n <= 128 else 2 * LANES * stride
    )
    while k < count:
        x = load_some(xs + k, count - k, 0.0)
        if both:
            y = load_some(ys + k, count - k, 0.0)
        if ragged:
            left = load_some(series.lengths + k, count - k, 0.0) - <double>i
            w = where(left > 0.0, 1.0, 0.0)
        else:
            prefetch(coming + k * step)
            prefetch(coming + k * step + both * LANES * stride)
        moment = take(&strip.sums, 0, x, x - strip.centre, key, &w if ragged else NULL)
        if both:
            if ragged:
                w = where(left > <double>LANES, 1.0, 0.0)
            moment = moment + take(&strip.sums, 1, y, y - strip.centre, key, &w if ragged else NULL)
        strip.sums.first = strip.sums.first + moment
        strip, k = strip + 1, k + LANES


cdef inline void sweep(
    const Abreast* series, Py_ssize_t i, Py_ssize_t stop, bint ragged, Strip* strips, double* buffer
) noexcept nogil:
    """Adds the positions i, i + LANES … before `stop`."""
    while i + LANES < stop:
        add_rows(series, i, True, ragged, strips, buffer)
        i += 2 * LANES
    if i < stop:
        add_rows(series, i, False, ragged, strips, buffer)


cdef inline void sum_block(
    const Abreast* series, Py_ssize_t start, Strip* strips, double* buffer, double* out
) noexcept nogil:
    """Writes each series' Σd over the block at `start`, and ABREAST places later its Σd²."""
    cdef Py_ssize_t i, k, stop = min(start + BLOCK, series.first.n)
    cdef vec first, second
    cdef Sums* s
    for i in range(start, min(start + LANES, stop)):
        if series.lengths:
            sweep(series, i, stop, True, strips, buffer)
        else:
            sweep(series, i, stop, False, strips, buffer)
        k = 0
        while k < series.count:
            s = &strips[k // LANES].sums
            first = load(out + k) if i > start else splat(0.0)
            second = load(out + ABREAST + k) if i > start else splat(0.0)
            store(out + k, first + s.first)
            store(out + ABREAST + k, second + (s.second[0] + s.second[1]))
            s.first = s.second[0] = s.second[1] = splat(0.0)
            k += LANES


cdef void recall(const Block* block, const double* sums, double* out) noexcept nogil:
    sums += block.first // BLOCK * 2 * ABREAST
    out[0], out[1] = sums[0], sums[ABREAST]


# With this `reduce` combines a series' blocks, from `sum_block`, as it does those of `along`.
cdef Kernel RECALL = Kernel("summary.recall", recall, 0, 2, 0, 0.0)


cdef Py_ssize_t across(
    const Abreast* series, Summaries* out, uint64_t* fingerprints
) noexcept nogil:
    cdef double room[11 * ABREAST + SLACK]  # two rows, two sums, and the seven vectors of a strip
    cdef double centres[ABREAST]
    cdef uint64_t digests[ABREAST]
    cdef double* buffer = aligned(room)
    cdef double* sums = buffer + 2 * ABREAST
    cdef Strip* strips = <Strip*>(sums + 2 * ABREAST)
    cdef Py_ssize_t i, k, n = series.first.n, count = series.count, n_gaps = 0
    cdef Py_ssize_t n_blocks = (n + BLOCK - 1) // BLOCK, n_strips = (count + LANES - 1) // LANES
    cdef const double* x = read_row(series, centre_at(n), buffer)
    cdef double* blocks = sums
    cdef Data placeholder = contiguous(x, n)
    cdef double both[2]
    cdef double mean, mean_error, sd
    cdef bint settled
    if n_blocks > 1:
        blocks = <double*>malloc(n_blocks * 2 * ABREAST * sizeof(double))
        if not blocks:
            return count
    for k in range(n_strips):
        strips[k].centre = load_some(x + k * LANES, count - k * LANES, 0.0)
        begin(&strips[k].sums, strips[k].centre)
    for i in range(n_blocks):
        sum_block(series, i * BLOCK, strips, buffer, blocks + i * 2 * ABREAST)
    if n_blocks > 1:
        for k in range(count):
            reduce(&RECALL, &placeholder, blocks + k, both)
            sums[k], sums[ABREAST + k] = both[0], both[1]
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
    for k in range(count):
        settled = find_moments(
            out.total[k], sums[k], sums[ABREAST + k], centres[k], 1.0, &mean, &mean_error, &sd
        )
        # NaN and infinities fail one test or the other.
        settled &= can_square(half_range(out.low[k], out.high[k]))
        out.low[k] = out.low[k] if settled else NAN
        out.mean[k], out.mean_error[k], out.sd[k] = mean, mean_error, sd
        n_gaps += not settled
    return n_gaps
