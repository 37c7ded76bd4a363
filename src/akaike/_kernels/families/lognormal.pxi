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


cdef double lognormal_solve(const Data* data, const Summary* summary, double* p) noexcept nogil:
    cdef double[2] standard = [0.0, 1.0]
    cdef double sums[N_SUMS]
    cdef double origin = summary.mean, shift = 0.0, variance = 0.0, n = summary.total
    cdef int _attempt
    for _attempt in range(2):
        origin *= exp(shift)
        sum_scores(LOGNORMAL, data, standard, origin, sums)
        shift = sums[SUMS] / n
        variance = max(sums[SUMS + 1] / n - shift * shift, 0.0)
        if shift * shift <= 100.0 * variance:
            break
    cdef Summary logs = summary[0]
    logs.mean, logs.mean_error, logs.sd = log(origin) + shift, 0.0, sqrt(variance)
    return normal_solve(NULL, &logs, p) - n * logs.mean


cdef Family* LOGNORMAL = add_family("lognormal", ABOVE_ZERO, LOG_LOCATION, SCALE)
LOGNORMAL.cost = 2.0
LOGNORMAL.prepare = lognormal_prepare
LOGNORMAL.loops = lognormal_loops
LOGNORMAL.score = location_scale_score
LOGNORMAL.solve = lognormal_solve
