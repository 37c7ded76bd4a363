# Exponential(rate): log f = log rate − rate x, for x ≥ 0.

cdef void exponential_prepare(const double* p, double origin, double* c) noexcept nogil:
    c[CONSTANT], c[INV] = log(p[0]), p[0]


cdef inline void exponential_term(vec x, const double* c, bint careful, Term* t) noexcept nogil:
    t.value, t.guard = x * -c[INV], x


cdef void exponential_loops(
    Mode mode, const Block* block, const double* c, double* out
) noexcept nogil:
    run(exponential_term, GUARDED, mode, block, c, out)


cdef void exponential_score(const double* c, const double* sums, double* grad) noexcept nogil:
    grad[0] = sums[COUNT] + sums[VALUE]


cdef inline vec exponential_form(const Moments* m, vec* p) noexcept nogil:
    p[0] = 1.0 / m.mean
    return m.total * (vlog(p[0]) - 1.0)


cdef double exponential_solve(const Data* data, const Summary* summary, double* p) noexcept nogil:
    return solve_one(exponential_form, 1, summary, p)


cdef void exponential_solve_many(
    const Summaries* s, const double* fixed, Solutions out
) noexcept nogil:
    solve_each(exponential_form, 1, s, fixed, out)


cdef Family* EXPONENTIAL = add_family("exponential", FROM_ZERO, POSITIVE)
EXPONENTIAL.prepare = exponential_prepare
EXPONENTIAL.loops = exponential_loops
EXPONENTIAL.score = exponential_score
EXPONENTIAL.solve = exponential_solve
EXPONENTIAL.solve_many = exponential_solve_many
