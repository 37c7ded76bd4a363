# Laplace(loc, scale): log f = −|z| − log(2 scale).

cdef void laplace_prepare(const double* p, double origin, double* c) noexcept nogil:
    locate(origin, p[0], p[1], c)
    c[CONSTANT] = -log(p[1]) - M_LN2


cdef inline void laplace_term(vec x, const double* c, bint careful, Term* t) noexcept nogil:
    cdef vec z = standardize(x, c)
    t.value = -vabs(z)
    pull(where(z == 0.0, 0.0, with_sign_of(splat(1.0), z)), z, t)


cdef void laplace_loops(Mode mode, const Block* block, const double* c, double* out) noexcept nogil:
    run(laplace_term, WHOLE_LINE, mode, block, c, out)


cdef inline vec laplace_form(const Moments* m, vec* p) noexcept nogil:
    cdef vec distance = m.deviations / m.total
    p[0], p[1] = m.origin, unless_fixed(p[1], distance)
    return -m.total * (vlog(p[1]) + (M_LN2 + distance / p[1]))


cdef double laplace_solve(const Data* data, const Summary* summary, double* p) noexcept nogil:
    cdef double sums[N_SUMS]
    cdef Moments m
    if isnan(p[0]):
        if data.remote:
            return NAN
        p[0] = median(data, summary)
    cdef double[2] working = [0.0, max(fabs(summary.high - p[0]), fabs(p[0] - summary.low))]
    m.origin = splat(p[0])
    if has_few(data) and 1e-200 < working[1] < 1e200:
        m.total, m.deviations = splat(summary.total), splat(sum_few(DISTANCE, data, p[0]))
        return solve_lane(laplace_form, 2, &m, p)
    if not isnan(p[1]):
        return NAN
    # Per observation, since the distances' sum may overflow.
    sum_at(LAPLACE, LOGLIK, data, working, p[0], sums)
    m.total, m.deviations = splat(1.0), splat(-sums[VALUE] / summary.total * working[1])
    return summary.total * solve_lane(laplace_form, 2, &m, p)


cdef void laplace_solve_many(const Summaries* s, const double* fixed, Solutions out) noexcept nogil:
    cdef double locations[ABREAST]
    cdef Data data = s.series.first
    cdef Summary summary
    cdef Py_ssize_t i
    for i in range(s.n):
        locations[i] = fixed[0]
        if isnan(fixed[0]) and not isnan(s.low[i]):
            summary.total, data.n = s.total[i], <Py_ssize_t>s.total[i]  # there are no weights
            locations[i] = median(&data, &summary)
        data.values += s.series.step
    solve_about(laplace_form, DISTANCE, s, locations, fixed, out)


cdef Family* LAPLACE = add_family("laplace", ANY_VALUE, LOCATION, SCALE)
LAPLACE.prepare = laplace_prepare
LAPLACE.loops = laplace_loops
LAPLACE.score = location_scale_score
LAPLACE.solve = laplace_solve
LAPLACE.solve_many = laplace_solve_many
LAPLACE.reads_up_to = FEW
