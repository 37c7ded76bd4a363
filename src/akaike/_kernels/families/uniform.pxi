# Uniform(low, high): log f = −log(high − low), on the closed interval.

cdef inline vec log_width(vec low, vec high) noexcept nogil:
    cdef mask overflows = high - low == INFINITY
    cdef vec half = where(overflows, 0.5, 1.0)
    return vlog(half * high - half * low) + where(overflows, M_LN2, 0.0)


cdef void uniform_prepare(const double* p, double origin, double* c) noexcept nogil:
    c[OWN], c[OWN + 1], c[UNIT] = p[0], p[1], p[1] - p[0]
    c[CONSTANT] = -first_lane(log_width(splat(p[0]), splat(p[1])))
    c[HEIGHT] = 1.0 / c[UNIT]


cdef inline void uniform_term(vec x, const double* c, bint careful, Term* t) noexcept nogil:
    t.value = x * 0.0  # carries a NaN through
    t.guard = vmin(x - c[OWN], c[OWN + 1] - x)


cdef void uniform_loops(Mode mode, const Block* block, const double* c, double* out) noexcept nogil:
    run(uniform_term, GUARDED, mode, block, c, out)


cdef int uniform_pdf(const double* x, double* out, Py_ssize_t n, const double* c) noexcept nogil:
    return map_ratios(uniform_term, x, out, n, c)


cdef void uniform_score(const double* c, const double* sums, double* grad) noexcept nogil:
    grad[0], grad[1] = sums[COUNT] / c[UNIT], -sums[COUNT] / c[UNIT]


cdef inline vec uniform_form(const Moments* m, vec* p) noexcept nogil:
    p[0], p[1] = unless_fixed(p[0], m.low), unless_fixed(p[1], m.high)
    return where((p[0] > m.low) | (p[1] < m.high), -INFINITY, -m.total * log_width(p[0], p[1]))


cdef double uniform_solve(const Data* data, const Summary* summary, double* p) noexcept nogil:
    return solve_one(uniform_form, 2, summary, p)


cdef void uniform_solve_many(const Summaries* s, const double* fixed, Solutions out) noexcept nogil:
    solve_each(uniform_form, 2, s, fixed, out)


cdef Family* UNIFORM = add_family("uniform", ANY_VALUE, LOWER_END, UPPER_END)
UNIFORM.prepare = uniform_prepare
UNIFORM.pdf = uniform_pdf
UNIFORM.loops = uniform_loops
UNIFORM.score = uniform_score
UNIFORM.solve = uniform_solve
UNIFORM.solve_many = uniform_solve_many
