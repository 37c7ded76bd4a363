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


cdef double laplace_solve(const Data* data, const Summary* summary, double* p) noexcept nogil:
    cdef double sums[N_SUMS]
    if isnan(p[0]):
        if data.remote:
            return NAN
        p[0] = median(data, summary)
    cdef double[2] working = [0.0, max(fabs(summary.high - p[0]), fabs(p[0] - summary.low))]
    if not isnan(p[1]):
        return NAN
    sum_at(LAPLACE, LOGLIK, data, working, p[0], sums)
    p[1] = -sums[VALUE] / summary.total * working[1]
    return -summary.total * (log(p[1]) + (M_LN2 + 1.0))


cdef Family* LAPLACE = add_family("laplace", ANY_VALUE, LOCATION, SCALE)
LAPLACE.prepare = laplace_prepare
LAPLACE.loops = laplace_loops
LAPLACE.score = location_scale_score
LAPLACE.solve = laplace_solve
