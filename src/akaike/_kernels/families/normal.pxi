# Normal(loc, scale): log f = −z² / 2 − log scale − ½ log 2π.

cdef void normal_prepare(const double* p, double origin, double* c) noexcept nogil:
    locate(origin, p[0], p[1], c)
    c[CONSTANT] = -log(p[1]) - HALF_LOG_2PI


cdef inline void bell(vec z, Term* t) noexcept nogil:
    t.value = vfma(-0.5 * z, z, t.value)
    pull(z, z, t)


cdef inline void normal_term(vec x, const double* c, bint careful, Term* t) noexcept nogil:
    bell(standardize(x, c), t)


cdef void normal_loops(Mode mode, const Block* block, const double* c, double* out) noexcept nogil:
    run(normal_term, PLAIN, mode, block, c, out)


cdef inline vec vhypot(vec x, vec y) noexcept nogil:
    cdef vec large = vmax(vabs(x), vabs(y)), ratio = vmin(vabs(x), vabs(y)) / large
    return where(large == 0.0, 0.0, large * vsqrt(vfma(ratio, ratio, 1.0)))


cdef inline vec normal_form(const Moments* m, vec* p) noexcept nogil:
    p[0] = unless_fixed(p[0], m.mean)
    cdef vec spread = vhypot(m.sd, (m.mean - p[0]) + m.mean_error)
    p[1] = unless_fixed(p[1], spread)
    cdef vec z = spread / p[1]
    return -m.total * (0.5 * z * z + vlog(p[1]) + HALF_LOG_2PI)


cdef double normal_solve(const Data* data, const Summary* summary, double* p) noexcept nogil:
    return solve_one(normal_form, 2, summary, p)


cdef void normal_solve_many(const Summaries* s, const double* fixed, Solutions out) noexcept nogil:
    solve_each(normal_form, 2, s, fixed, out)


cdef Family* NORMAL = add_family("normal", ANY_VALUE, LOCATION, SCALE)
NORMAL.prepare = normal_prepare
NORMAL.loops = normal_loops
NORMAL.score = location_scale_score
NORMAL.solve = normal_solve
NORMAL.solve_many = normal_solve_many
