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
    const Data* series, Py_ssize_t position, Py_ssize_t step, Py_ssize_t count, double* buffer
) noexcept nogil:
    cdef Data row = series[0]
    row.values += position * series.stride
    row.stride, row.n = step, count
    return read(&row, 0, count, buffer)


cdef inline void sweep(
    const Data* series, Py_ssize_t step, Py_ssize_t count, Py_ssize_t i, Strip* strips,
    double* buffer,
) noexcept nogil:
    """Adds the positions i, i + LANES …"""
    cdef Py_ssize_t k, n = series.n, paired = n - n % (2 * LANES)
    cdef const double* x
    cdef const double* y
    cdef const char* coming
    cdef Strip* strip
    cdef vec key, value
    # What is read soon: the same row of the next series, if all their rows fit in the cache.
    cdef Py_ssize_t ahead = ABREAST * step if n <= 128 else 2 * LANES * series.stride
    while i < n:
        key, strip, k = from_bits((i + 1) * STEP), strips, 0
        x = read_row(series, i, step, count, buffer)
        coming = series.values + i * series.stride + ahead
        if i < paired:
            y = read_row(series, i + LANES, step, count, buffer + ABREAST)
            i += 2 * LANES
            while k < count:
                prefetch(coming + k * step)
                prefetch(coming + k * step + LANES * series.stride)
                add_two(
                    &strip.sums, load_some(x + k, count - k, 0.0),
                    load_some(y + k, count - k, 0.0), key, strip.centre,
                )
                strip, k = strip + 1, k + LANES
        else:
            i += LANES
            while k < count:
                prefetch(coming + k * step)
                value = load_some(x + k, count - k, 0.0)
                add_one(&strip.sums, value, splat(1.0), key, value - strip.centre)
                strip, k = strip + 1, k + LANES


cdef Py_ssize_t across(
    const Data* series, Py_ssize_t step, Summaries* out, uint64_t* fingerprints
) noexcept nogil:
    cdef double room[11 * ABREAST + SLACK]  # two rows, and the nine vectors of each strip
    cdef double[ABREAST] centres, firsts, seconds
    cdef uint64_t digests[ABREAST]
    cdef double* buffer = aligned(room)
    cdef Strip* strips = <Strip*>(buffer + 2 * ABREAST)
    cdef Py_ssize_t i, k, count = out.n, n_strips = (count + LANES - 1) // LANES
    cdef const double* x = read_row(series, 0, step, count, buffer)
    cdef Strip* strip
    cdef double n = series.n, mean, mean_error, sd
    cdef bint settled
    cdef Py_ssize_t n_gaps = 0
    for k in range(n_strips):
        strip = &strips[k]
        strip.centre = load_some(x + k * LANES, count - k * LANES, 0.0)
        strip.first = strip.second = splat(0.0)
        begin(&strip.sums, strip.centre)
    for i in range(min(LANES, series.n)):
        sweep(series, step, count, i, strips, buffer)
        for k in range(n_strips):
            strip = &strips[k]
            strip.first = strip.first + strip.sums.first
            strip.second = strip.second + (strip.sums.second + strip.sums.other)
            strip.sums.first = strip.sums.second = strip.sums.other = splat(0.0)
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
    for k in range(count):
        settled = find_moments(n, firsts[k], seconds[k], centres[k], 1.0, &mean, &mean_error, &sd)
        # NaN and infinities fail one test or the other.
        settled &= can_square(half_range(out.low[k], out.high[k]))
        out.total[k], out.low[k] = n, out.low[k] if settled else NAN
        out.mean[k], out.mean_error[k], out.sd[k] = mean, mean_error, sd
        n_gaps += not settled
    return n_gaps
