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


cdef double normal_from_moments(
    double n, double mean, double mean_error, double sd, double* p
) noexcept nogil:
    if isnan(p[0]):
        p[0] = mean
    cdef double spread = hypot(sd, (mean - p[0]) + mean_error)
    if isnan(p[1]):
        p[1] = spread
    return -n * (0.5 * (spread / p[1]) ** 2 + log(p[1]) + HALF_LOG_2PI)


cdef double normal_solve(const Data* data, const Summary* summary, double* p) noexcept nogil:
    return normal_from_moments(summary.total, summary.mean, summary.mean_error, summary.sd, p)


cdef Family* NORMAL = add_family("normal", ANY_VALUE, LOCATION, SCALE)
NORMAL.prepare = normal_prepare
NORMAL.loops = normal_loops
NORMAL.score = location_scale_score
NORMAL.solve = normal_solve
