# Σ u and Σ u² for deviations u from an origin, along one series or across many, to the same bits.

cdef enum Deviation:
    LOG_RATIO   # log(x / origin)
    DISTANCE    # |x − origin|

# Up to this length, these sums cost less than setting out on a family's own loops.
cdef enum:
    FEW = 64


cdef inline void add_deviations(
    Deviation kind, vec x, vec origin, const vec* w, vec* sums
) noexcept nogil:
    """Adds to Σ w u and Σ w u². `w` is NULL for weights of 1."""
    cdef vec u = log_ratios(x, origin) if kind == LOG_RATIO else vabs(x - origin)
    cdef vec moment = w[0] * u if w else u
    sums[0], sums[1] = sums[0] + moment, vfma(moment, u, sums[1])


cdef inline void deviations_along(
    Deviation kind, const Block* block, const double* c, double* out
) noexcept nogil:
    cdef vec w, origin = splat(c[0])
    cdef vec sums[2]
    cdef Py_ssize_t i = 0, n = block.n
    sums[0] = sums[1] = splat(0.0)
    while not block.w and i + LANES <= n:
        add_deviations(kind, load(block.x + i), origin, NULL, sums)
        i += LANES
    while i < n:
        w = load_weights(block.w, i, n)
        add_deviations(kind, load_some(block.x + i, n - i, c[0]), origin, &w, sums)
        i += LANES
    out[0], out[1] = total_in_order(sums[0]), total_in_order(sums[1])


cdef void logs_along(const Block* block, const double* c, double* out) noexcept nogil:
    deviations_along(LOG_RATIO, block, c, out)


cdef void distances_along(const Block* block, const double* c, double* out) noexcept nogil:
    deviations_along(DISTANCE, block, c, out)


cdef Kernel LOG_SUMS = Kernel("density.logs", logs_along, 1, 2, 0, 0.4)
cdef Kernel DISTANCE_SUMS = Kernel("density.distances", distances_along, 1, 2, 0, 0.1)
register(&LOG_SUMS)


cdef void deviations_across(
    Deviation kind, const Summaries* s, const double* origins, vec* totals
) noexcept nogil:
    """The bits of `deviations_along` about each origin, with two totals for each vector of series.

    Each of its lanes is here a sweep over the rows, which are at most BLOCK.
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
                    add_deviations(kind, x, origin, &w, sums + 2 * k)
                else:
                    add_deviations(kind, x, origin, NULL, sums + 2 * k)
            i += LANES
        for k in range(2 * n_strips):
            totals[k], sums[k] = totals[k] + sums[k], splat(0.0)


cdef inline bint has_few(const Data* data) noexcept nogil:
    return data.n <= FEW and not data.remote


cdef inline double sum_few(Deviation kind, const Data* data, double origin) noexcept nogil:
    cdef double sums[2]
    reduce(&LOG_SUMS if kind == LOG_RATIO else &DISTANCE_SUMS, data, &origin, sums)
    return sums[0]


cdef inline void solve_about(
    ClosedForm form, Deviation kind, const Summaries* s, const double* origins, const double* fixed,
    Solutions out,
) noexcept nogil:
    """As `solve_each`, for two parameters that follow from the deviations about each origin."""
    cdef double room[2 * ABREAST + SLACK]
    cdef vec* sums = <vec*>aligned(room)
    cdef Moments m
    cdef Py_ssize_t i = 0
    deviations_across(kind, s, origins, sums)
    while i < s.n:
        m.total, m.low = load_some(s.total + i, s.n - i, 1.0), load_some(s.low + i, s.n - i, 1.0)
        m.origin, m.deviations = load_some(origins + i, s.n - i, 1.0), sums[i // LANES * 2]
        solve_lanes(form, 2, &m, fixed, out, i, s.n - i)
        i += LANES
