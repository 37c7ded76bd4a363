# Gamma(a, scale), written about its mean m = a scale so that a huge shape cancels nothing:
# log f = (a − 1) log(1 + d) − a d + CONSTANT, with d = x / m − 1.

cdef enum:
    SHAPE = OWN

# Above this shape, rounding x / m would cost digits, and each value gets its own series.
cdef double LARGE_SHAPE = 100.0


cdef inline double gamma_constant(double a) noexcept nogil:
    """a log a − a − log Γ(a)."""
    return 0.5 * log(a) - HALF_LOG_2PI - stirling_error(a)


cdef inline double pool_depth(double a) noexcept nogil:
    """Values are about exp(−1 / a), so a small shape's products soon underflow."""
    return min(1.0 + 150.0 * a, <double>POOL_DEPTH)


cdef void gamma_prepare(const double* p, double origin, double* c) noexcept nogil:
    # An origin, if there is one, is the exact mean.
    cdef double mean = origin if origin else p[0] * p[1]
    locate(mean, 0.0 if origin else fma(p[0], p[1], -mean), mean, c)
    c[CONSTANT], c[POWER], c[SHAPE] = gamma_constant(p[0]) - log(mean), p[0] - 1.0, p[0]
    c[DEPTH] = pool_depth(p[0])
    if p[0] > LARGE_SHAPE:
        c[CAREFUL] = <int>LOGLIK


cdef inline vec deviance(vec x, double mean, int side, const double* c, Term* t) noexcept nogil:
    """(a − 1) log(1 + d) − a d, for a = c[SHAPE + side] and d = t.sums[2 side] = x / mean − 1.

    For a large shape it records log(1 + d) − d, and otherwise the logarithm.
    """
    cdef double a = c[SHAPE + side]
    cdef vec d = t.sums[2 * side], logarithm, excess, value = d
    cdef mask near = is_near_zero(d)
    if c[CAREFUL] and all_of(near):
        excess = log1p_minus_near_zero(d)
    else:
        t.logs[side] = logarithm = log_ratio(x, mean)
        value = vfma(d, -a, times_log(a - 1.0, logarithm))
        if not c[CAREFUL]:
            return value
        excess = log1p_minus(d, logarithm)
    t.sums[2 * side + 1] = excess
    return where(near, vfma(excess, a - 1.0, -d), value)


cdef inline void gamma_term(vec x, const double* c, bint careful, Term* t) noexcept nogil:
    cdef vec d = standardize(x, c)
    t.sums[0] = d
    if careful:
        t.value = deviance(x, c[ORIGIN], 0, c, t)
    else:
        t.value, t.logs[0] = d * -c[SHAPE], x * c[INV]


cdef void gamma_loops(Mode mode, const Block* block, const double* c, double* out) noexcept nogil:
    run(gamma_term, LOG | MAY_NEED_CARE, mode, block, c, out)


cdef inline double total_excess(bint careful, const double* sums, int side) noexcept nogil:
    """Σ log(1 + d) − d."""
    return sums[SUMS + 2 * side + 1] if careful else sums[LOGS + side] - sums[SUMS + 2 * side]


cdef void gamma_score(const double* c, const double* sums, double* grad) noexcept nogil:
    cdef double bend, a = c[SHAPE]
    grad[1] = a * sums[SUMS]
    grad[0] = grad[1] + a * (
        total_excess(c[CAREFUL] != 0, sums, 0) + sums[COUNT] * digamma_gap(a, &bend)
    )


cdef double gamma_solve(const Data* data, const Summary* summary, double* p) noexcept nogil:
    cdef double sums[N_SUMS]
    cdef double a = min((summary.mean / summary.sd) ** 2, 1e100), target, gap, bend, step
    cdef int _iteration
    if isnan(p[0]):
        sum_scores(GAMMA, data, &a, summary.mean, sums)
        # The log of the arithmetic over the geometric mean; the last term is the mean's rounding.
        target = -total_excess(a > LARGE_SHAPE, sums, 0) / summary.total
        target -= 0.5 * (sums[SUMS] / summary.total) ** 2
        a = (1.0 + sqrt(1.0 + target * 4.0 / 3.0)) / (4.0 * target)
        if not isnan(p[1]):
            step = log(summary.mean) - log(p[1]) - target
            a = exp(step) + 0.5 if step > -2.0 else -1.0 / step
        # Newton's method in log a.
        for _iteration in range(50):
            gap = digamma_gap(a, &bend)
            if isnan(p[1]):
                step = log(gap / target) * gap * a / bend
            else:
                step = (log(summary.mean / p[1] / a) + gap - target) / (1.0 + bend / a)
            a *= exp(step)
            if not fabs(step) > 1e-9:
                break
        p[0] = a
        if isnan(p[1]):
            p[1] = summary.mean / a
            return summary.total * (gamma_constant(a) - (a - 1.0) * target - log(summary.mean))
    if isnan(p[1]):
        p[1] = summary.mean / p[0]
    return NAN


cdef Family* GAMMA = add_family("gamma", ABOVE_ZERO, POSITIVE, SCALE)
GAMMA.prepare = gamma_prepare
GAMMA.loops = gamma_loops
GAMMA.score = gamma_score
GAMMA.solve = gamma_solve
