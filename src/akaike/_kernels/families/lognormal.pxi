# LogNormal(meanlog, sdlog): log x is normal. It is taken as log(x / origin), to keep its digits.

cdef void lognormal_prepare(const double* p, double origin, double* c) noexcept nogil:
    normal_prepare(p, origin, c)
    c[CONSTANT] -= log(origin)


cdef inline vec lognormal_head(vec x, const double* c) noexcept nogil:
    return log_ratio(x, c[ORIGIN])


cdef inline void lognormal_term(vec x, const double* c, bint careful, Term* t) noexcept nogil:
    cdef vec u = t.head
    t.value = -u
    bell(vfma(u, c[INV], c[SHIFT]), t)


cdef void lognormal_loops(
    Mode mode, const Block* block, const double* c, double* out
) noexcept nogil:
    run_in_two(lognormal_head, lognormal_term, PLAIN, mode, block, c, out)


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
    deviations_across(LOG_RATIO, s, s.mean, sums)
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
LOGNORMAL.reads_up_to = BLOCK
