# Pareto(α, scale): log f = log(α / scale) − (α + 1) log(x / scale), for x ≥ scale.

cdef void pareto_prepare(const double* p, double origin, double* c) noexcept nogil:
    locate(p[1], 0.0, p[1], c)
    c[CONSTANT], c[POWER], c[OWN] = log(p[0]) - log(p[1]), -1.0 - p[0], p[0]
    c[UNIT] = p[1] / (1.0 + p[0])


cdef inline void pareto_term(vec x, const double* c, bint careful, Term* t) noexcept nogil:
    t.guard = x - c[ORIGIN]
    if careful:
        t.logs[0] = log_ratio(x, c[ORIGIN])
        t.value = t.logs[0] * c[POWER]
    else:
        t.logs[0] = t.guard * c[INV]


cdef void pareto_loops(Mode mode, const Block* block, const double* c, double* out) noexcept nogil:
    run(pareto_term, LOG1P | GUARDED, mode, block, c, out)


cdef void pareto_score(const double* c, const double* sums, double* grad) noexcept nogil:
    grad[0], grad[1] = sums[COUNT] - c[OWN] * sums[LOGS], sums[COUNT] * c[OWN] * c[INV]


cdef inline vec pareto_form(const Moments* m, vec* p) noexcept nogil:
    """The origin is the scale."""
    p[0], p[1] = unless_fixed(p[0], m.total / m.deviations), unless_fixed(p[1], m.low)
    cdef vec loglik = m.total * (vlog(p[0]) - vlog(p[1])) - (p[0] + 1.0) * m.deviations
    return where(p[1] > m.low, -INFINITY, loglik)


cdef double pareto_solve(const Data* data, const Summary* summary, double* p) noexcept nogil:
    cdef double sums[N_SUMS]
    cdef double[2] working = [1.0, summary.low if isnan(p[1]) else min(p[1], summary.low)]
    cdef Moments m
    if has_few(data):
        sums[LOGS] = sum_few(LOG_RATIO, data, working[1])
    else:
        sum_at(PARETO, LOGLIK, data, working, 0.0, sums)
    m.total, m.low, m.deviations = splat(summary.total), splat(summary.low), splat(sums[LOGS])
    return solve_lane(pareto_form, 2, &m, p)


cdef void pareto_solve_many(const Summaries* s, const double* fixed, Solutions out) noexcept nogil:
    cdef double scales[ABREAST]
    cdef Py_ssize_t i
    for i in range(s.n):
        scales[i] = s.low[i] if isnan(fixed[1]) else fixed[1]
    solve_about(pareto_form, LOG_RATIO, s, scales, fixed, out)


cdef Family* PARETO = add_family("pareto", ABOVE_ZERO, POSITIVE, LOWER_END)
PARETO.prepare = pareto_prepare
PARETO.loops = pareto_loops
PARETO.score = pareto_score
PARETO.solve = pareto_solve
PARETO.solve_many = pareto_solve_many
PARETO.reads_up_to = FEW
