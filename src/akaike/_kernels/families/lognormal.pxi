# LogNormal(meanlog, sdlog): log x is normal. It is taken as log(x / origin), to keep its digits.

cdef void lognormal_prepare(const double* p, double origin, double* c) noexcept nogil:
    normal_prepare(p, origin, c)
    c[CONSTANT] -= log(origin)


cdef inline void lognormal_term(vec x, const double* c, bint careful, Term* t) noexcept nogil:
    cdef vec u = log_ratio(x, c[ORIGIN])
    t.value = -u
    bell(vfma(u, c[INV], c[SHIFT]), t)


cdef void lognormal_loops(
    Mode mode, const Block* block, const double* c, double* out
) noexcept nogil:
    run(lognormal_term, PLAIN, mode, block, c, out)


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


cdef inline void logs_across(const Summaries* s, vec* totals) noexcept nogil:
    """The bits of `logs_along` about each mean, with two totals for each vector of series.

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
                origin = load_some(s.mean + k * LANES, left, 1.0)
                if series.lengths:
                    w = where(load_some(series.lengths + k * LANES, left, 0.0) > <double>i, 1., 0.)
                    add_logs(x, origin, &w, sums + 2 * k)
                else:
                    add_logs(x, origin, NULL, sums + 2 * k)
            i += LANES
        for k in range(2 * n_strips):
            totals[k], sums[k] = totals[k] + sums[k], splat(0.0)


cdef inline mask log_moments(vec origin, const vec* sums, Moments* m) noexcept nogil:
    """The moments of log x, given `m.total`. False where another origin would do better."""
    cdef vec shift = sums[0] / m.total, variance = vmax(sums[1] / m.total - shift * shift, 0.0)
    m.mean, m.mean_error, m.sd = vlog(origin) + shift, splat(0.0), vsqrt(variance)
    return shift * shift <= 100.0 * variance


cdef inline vec lognormal_form(const Moments* logs, vec* p) noexcept nogil:
    return normal_form(logs, p) - logs.total * logs.mean


cdef double lognormal_solve(const Data* data, const Summary* summary, double* p) noexcept nogil:
    cdef double found[2]
    cdef vec sums[2]
    cdef double origin = summary.mean
    cdef Moments m
    cdef int _attempt
    m.total = splat(summary.total)
    for _attempt in range(2):
        reduce(&LOG_SUMS, data, &origin, found)
        sums[0], sums[1] = splat(found[0]), splat(found[1])
        if all_of(log_moments(splat(origin), sums, &m)):
            break
        origin *= exp(found[0] / summary.total)
    return solve_lane(lognormal_form, 2, &m, p)


cdef void lognormal_solve_many(
    const Summaries* s, const double* fixed, Solutions out
) noexcept nogil:
    cdef double room[2 * ABREAST + SLACK]
    cdef vec* sums = <vec*>aligned(room)
    cdef Moments m
    cdef mask settled
    cdef Py_ssize_t i = 0
    logs_across(s, sums)
    while i < s.n:
        m.total = load_some(s.total + i, s.n - i, 1.0)
        settled = log_moments(load_some(s.mean + i, s.n - i, 1.0), sums + i // LANES * 2, &m)
        m.mean = where(settled, m.mean, NAN)
        solve_lanes(lognormal_form, 2, &m, fixed, out, i, s.n - i)
        i += LANES


cdef Family* LOGNORMAL = add_family("lognormal", ABOVE_ZERO, LOG_LOCATION, SCALE)
LOGNORMAL.cost = 2.0
LOGNORMAL.prepare = lognormal_prepare
LOGNORMAL.loops = lognormal_loops
LOGNORMAL.score = location_scale_score
LOGNORMAL.solve = lognormal_solve
LOGNORMAL.solve_many = lognormal_solve_many
LOGNORMAL.reads_values = True
