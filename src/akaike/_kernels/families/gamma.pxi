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


# A Chebyshev fit of a t in v = 1 − 1 / √(1 + 4 t / 3) ≤ ½, where t = log a − ψ(a), to 8e-9.
cdef double[11] SHAPE_TIMES_GAP = [
    6.617261571, -18.20012885, 20.65475693, -11.9219901, 2.942964317, 0.462256333, -0.3587288255,
    0.02854255501, 0.2498737876, 0.250001699, 0.4999999959,
]


cdef inline double shape_near(double gap) noexcept nogil:
    cdef double v = min(1.0 - 1.0 / sqrt(1.0 + gap * (4.0 / 3.0)), 0.5), product = 0.0
    cdef int j
    for j in range(11):
        product = product * v + SHAPE_TIMES_GAP[j]
    return product / gap


cdef double gamma_given(double count, double mean, double target, double* p) noexcept nogil:
    """As `solve`, for a free shape. `target` is log(arithmetic mean / geometric mean)."""
    cdef double gap, bend, step, a = shape_near(target)
    cdef int _iteration
    if not isnan(p[1]):
        step = log(mean) - log(p[1]) - target
        a = exp(step) + 0.5 if step > -2.0 else -1.0 / step
    # Newton's method in log a, whose last step leaves an error of under half its square.
    for _iteration in range(50):
        gap = digamma_gap(a, &bend)
        if isnan(p[1]):
            step = log(gap / target) * gap * a / bend
        else:
            step = (log(mean / p[1] / a) + gap - target) / (1.0 + bend / a)
        if not fabs(step) > 1e-8:
            a += a * step
            break
        a *= exp(step)
    p[0] = a
    if not isnan(p[1]):
        return NAN
    p[1] = mean / a
    return count * (gamma_constant(a) - (a - 1.0) * target - log(mean))


cdef inline double moment_shape(double mean, double sd) noexcept nogil:
    return min((mean / sd) ** 2, 1e100)


cdef double gamma_solve(const Data* data, const Summary* summary, double* p) noexcept nogil:
    cdef double sums[N_SUMS]
    cdef double mean = summary.mean, a = moment_shape(mean, summary.sd), target
    if not isnan(p[0]):
        p[1] = mean / p[0]
        return NAN
    if has_few(data) and a <= LARGE_SHAPE:
        target = summary.mean_error / mean - sum_few(LOG_RATIO, data, mean) / summary.total
    else:
        sum_at(GAMMA, SCORE, data, &a, mean, sums)
        target = -total_excess(a > LARGE_SHAPE, sums, 0) / summary.total
        target -= 0.5 * (sums[SUMS] / summary.total) ** 2  # for the mean's rounding
    return gamma_given(summary.total, mean, target, p)


cdef void gamma_solve_many(const Summaries* s, const double* fixed, Solutions out) noexcept nogil:
    cdef double room[2 * ABREAST + SLACK]
    cdef double* sums = aligned(room)
    cdef double p[2]
    cdef double logs, mean
    cdef Py_ssize_t i
    cdef bint all_free = isnan(fixed[0]) and isnan(fixed[1])
    if all_free:
        deviations_across(LOG_RATIO, s, s.mean, <vec*>sums)
    for i in range(s.n):
        p[0] = p[1] = out.loglik[i] = NAN
        mean = s.mean[i]
        if all_free and s.low[i] > 0.0 and moment_shape(mean, s.sd[i]) <= LARGE_SHAPE:
            logs = sums[i + i // LANES * LANES] / s.total[i]
            out.loglik[i] = gamma_given(s.total[i], mean, s.mean_error[i] / mean - logs, p)
        out.params[i], out.params[out.stride + i] = p[0], p[1]


cdef Family* GAMMA = add_family("gamma", ABOVE_ZERO, POSITIVE, SCALE)
GAMMA.prepare = gamma_prepare
GAMMA.loops = gamma_loops
GAMMA.score = gamma_score
GAMMA.solve = gamma_solve
GAMMA.solve_many = gamma_solve_many
GAMMA.reads_up_to = FEW
