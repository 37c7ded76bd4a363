# Σ u and Σ u² for u = log(x / origin), along one series or across many. Both add in the same order.

# Up to this length, a logarithm for each value costs less than setting out to pool them.
cdef enum:
    FEW = 64


cdef inline void add_logs(vec x, vec origin, const vec* w, vec* sums) noexcept nogil:
    """Adds to Σ w u and Σ w u², for u = log(x / origin). `w` is NULL for weights of 1."""
    cdef vec u = log_ratios(x, origin), moment = w[0] * u if w else u
    sums[0], sums[1] = sums[0] + moment, vfma(moment, u, sums[1])


cdef void logs_along(const Block* block, const double* c, double* out) noexcept nogil:
    cdef vec w, origin = splat(c[0])
    cdef vec sums[2]
    cdef Py_ssize_t i = 0, n = block.n
    sums[0] = sums[1] = splat(0.0)
    while not block.w and i + LANES <= n:
        add_logs(load(block.x + i), origin, NULL, sums)
        i += LANES
    while i < n:
        w = load_weights(block.w, i, n)
        add_logs(load_some(block.x + i, n - i, c[0]), origin, &w, sums)
        i += LANES
    out[0], out[1] = total_in_order(sums[0]), total_in_order(sums[1])


cdef Kernel LOG_SUMS = Kernel("density.logs", logs_along, 1, 2, 0, 0.4)
register(&LOG_SUMS)


cdef void logs_across(const Summaries* s, const double* origins, vec* totals) noexcept nogil:
    """The bits of `logs_along` about each origin, with two totals for each vector of series.

    Each lane of `logs_along` is here a sweep over the rows, which are at most BLOCK.
    """
    cdef double room[3 * ABREAST + SLACK]
    cdef double* buffer = aligned(room)
    cdef vec* sums = <vec*>(buffer + ABREAST)
    cdef const Abreast* series = &s.series
    cdef Py_ssize_t lane, i, k, left, n_strips = (s.n + LANES - 1) // LANES
    cdef const double* row
    cdef vec x, origin, w
    for k in range(2 * n_strips):
        totals[k] = sums[k] = splat(0.0)
    for lane in range(min(LANES, series.first.n)):
        i = lane
        while i < series.first.n:
            row = read_row(series, i, buffer)
            for k in range(n_strips):
                left = s.n - k * LANES
                x = load_some(row + k * LANES, left, 1.0)
                origin = load_some(origins + k * LANES, left, 1.0)
                if series.lengths:
                    w = where(load_some(series.lengths + k * LANES, left, 0.0) > <double>i, 1., 0.)
                    add_logs(x, origin, &w, sums + 2 * k)
                else:
                    add_logs(x, origin, NULL, sums + 2 * k)
            i += LANES
        for k in range(2 * n_strips):
            totals[k], sums[k] = totals[k] + sums[k], splat(0.0)


cdef inline bint has_few(const Data* data) noexcept nogil:
    return data.n <= FEW and not data.remote


cdef inline double sum_logs(const Data* data, double origin) noexcept nogil:
    cdef double sums[2]
    reduce(&LOG_SUMS, data, &origin, sums)
    return sums[0]
