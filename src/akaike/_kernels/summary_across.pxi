# The first pass with a lane for each series, which reads an array a row at a time.
#
# Lane r of `along` sums the positions r, r + LANES … and the lanes are then added in order. Here
# those positions are a sweep over the rows, and the sweeps are added in order.

# A vector of series.
cdef struct Strip:
    Sums sums
    vec centre
    vec first   # of the sweeps so far
    vec second


cdef inline const double* read_row(
    const Abreast* series, Py_ssize_t position, double* buffer
) noexcept nogil:
    cdef Data row = series.first
    row.values += position * row.stride
    row.stride, row.n = series.step, series.count
    return read(&row, 0, row.n, buffer)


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
    const Abreast* series, Py_ssize_t i, bint ragged, Strip* strips, double* buffer
) noexcept nogil:
    """Adds the positions i, i + LANES …"""
    while i + LANES < series.first.n:
        add_rows(series, i, True, ragged, strips, buffer)
        i += 2 * LANES
    if i < series.first.n:
        add_rows(series, i, False, ragged, strips, buffer)


cdef Py_ssize_t across(
    const Abreast* series, Summaries* out, uint64_t* fingerprints
) noexcept nogil:
    cdef double room[11 * ABREAST + SLACK]  # two rows, and the nine vectors of each strip
    cdef double[ABREAST] centres, firsts, seconds
    cdef uint64_t digests[ABREAST]
    cdef double* buffer = aligned(room)
    cdef Strip* strips = <Strip*>(buffer + 2 * ABREAST)
    cdef Py_ssize_t i, k, count = series.count, n_strips = (count + LANES - 1) // LANES
    cdef const double* x = read_row(series, 0, buffer)
    cdef Strip* strip
    cdef double mean, mean_error, sd
    cdef bint settled
    cdef Py_ssize_t n_gaps = 0
    for k in range(n_strips):
        strip = &strips[k]
        strip.centre = load_some(x + k * LANES, count - k * LANES, 0.0)
        strip.first = strip.second = splat(0.0)
        begin(&strip.sums, strip.centre)
    for i in range(min(LANES, series.first.n)):
        if series.lengths:
            sweep(series, i, True, strips, buffer)
        else:
            sweep(series, i, False, strips, buffer)
        for k in range(n_strips):
            strip = &strips[k]
            strip.first = strip.first + strip.sums.first
            strip.second = strip.second + (strip.sums.second[0] + strip.sums.second[1])
            strip.sums.first = strip.sums.second[0] = strip.sums.second[1] = splat(0.0)
    for k in range(n_strips):
        strip, i = &strips[k], k * LANES
        store(out.low + i, strip.sums.low)
        store(out.high + i, strip.sums.high)
        store(centres + i, strip.centre)
        store(firsts + i, strip.first)
        store(seconds + i, strip.second)
        store(buffer + i, strip.sums.digest)
    memcpy(digests, buffer, count * sizeof(double))
    for k in range(count):
        fingerprints[k] = fingerprint_of(digests[k])
        out.total[k] = series.first.n
    if series.lengths:
        memcpy(out.total, series.lengths, count * sizeof(double))
    for k in range(count):
        settled = find_moments(
            out.total[k], firsts[k], seconds[k], centres[k], 1.0, &mean, &mean_error, &sd
        )
        # NaN and infinities fail one test or the other.
        settled &= can_square(half_range(out.low[k], out.high[k]))
        out.low[k] = out.low[k] if settled else NAN
        out.mean[k], out.mean_error[k], out.sd[k] = mean, mean_error, sd
        n_gaps += not settled
    return n_gaps
