# Weibull(k, scale): log f = log(k / scale) + (k − 1) u − exp(k u), with u = log(x / scale).

cdef void weibull_prepare(const double* p, double origin, double* c) noexcept nogil:
    c[ORIGIN], c[INV], c[SHIFT], c[UNIT] = origin, p[0], -p[1], 1.0 / p[0]
    c[CONSTANT] = log(p[0]) - log(origin) - p[1]


cdef inline vec weibull_head(vec x, const double* c) noexcept nogil:
    return log_ratio(x, c[ORIGIN]) + c[SHIFT]


cdef inline void weibull_term(vec x, const double* c, bint careful, Term* t) noexcept nogil:
    cdef vec u = t.head, tail = gumbel_tail(u * c[INV], careful, t)
    t.value = times_log(c[INV] - 1.0, u) - tail if careful else vfma(u, c[INV] - 1.0, -tail)


cdef void weibull_loops(Mode mode, const Block* block, const double* c, double* out) noexcept nogil:
    run_in_two(weibull_head, weibull_term, PLAIN, mode, block, c, out)


cdef void weibull_score(const double* c, const double* sums, double* grad) noexcept nogil:
    grad[0], grad[1] = sums[COUNT] - sums[SUMS + 1], sums[SUMS] * c[INV]


cdef double weibull_solve(const Data* data, const Summary* summary, double* p) noexcept nogil:
    cdef double sums[N_SUMS]
    cdef double[2] working = [p[0], 0.0]
    cdef double shift
    sum_at(WEIBULL, SCORE, data, working, summary.high, sums)
    cdef double value = balance_tails(sums, &shift), root = exp(0.5 * shift / p[0])
    p[1] = summary.high * root * root
    return sums[COUNT] * (value + log(p[0]) - log(summary.high))


cdef bint weibull_start(const Sketch* sketch, int attempt, double* p) noexcept nogil:
    # log(−log(1 − p)) is 0 at p = 0.632, and rises by 2.085 from p = 0.25 to 0.9.
    cdef double width = log(quantile(sketch, 0.9) / quantile(sketch, 0.25))
    p[0] = 2.085 / width if 0.0 < width < INFINITY else 1.0 + sketch.median / sketch.spread
    p[1] = quantile(sketch, 0.632)
    return attempt == 0


cdef Family* WEIBULL = add_family("weibull", ABOVE_ZERO, POSITIVE, EXP_LOCATION)
WEIBULL.cost = 3.0
WEIBULL.prepare = weibull_prepare
WEIBULL.loops = weibull_loops
WEIBULL.score = weibull_score
WEIBULL.solve, WEIBULL.obstacle = weibull_solve, 0
WEIBULL.start = weibull_start
WEIBULL.curved = True
