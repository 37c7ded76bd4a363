# Beta(a, b), written about its mean m as two gamma terms: one in x / m with shape a, and one in
# (1 − x) / (1 − m) with shape b. Their linear parts cancel.

cdef enum:
    SHAPE_2 = SHAPE + 1
    COMPLEMENT
    INV_2


cdef inline double beta_constant(double a, double b) noexcept nogil:
    return gamma_constant(a) + gamma_constant(b) - gamma_constant(a + b)


cdef void beta_prepare(const double* p, double origin, double* c) noexcept nogil:
    cdef double a = p[0], b = p[1], size = a + b, mean = a / size, error = 0.0
    if origin:
        mean, c[COMPLEMENT] = origin, 1.0 - origin
    else:
        error = (fma(-mean, size, a) - mean * ((max(a, b) - size) + min(a, b))) / size
        c[COMPLEMENT] = b / size
    c[ORIGIN], c[SHIFT], c[INV], c[INV_2] = mean, -error, 1.0 / mean, 1.0 / c[COMPLEMENT]
    c[SHAPE], c[SHAPE_2], c[POWER], c[POWER_2] = a, b, a - 1.0, b - 1.0
    c[CONSTANT] = beta_constant(a, b) - log(mean * c[COMPLEMENT])
    c[DEPTH] = pool_depth(min(a, b))
    if size > 2.0 * LARGE_SHAPE:
        c[CAREFUL] = <int>LOGLIK


cdef inline void beta_term(vec x, const double* c, bint careful, Term* t) noexcept nogil:
    cdef vec delta = (x - c[ORIGIN]) + c[SHIFT]
    t.sums[0], t.sums[2] = delta * c[INV], delta * -c[INV_2]
    if careful:
        t.value = deviance(x, c[ORIGIN], 0, c, t) + deviance(1.0 - x, c[COMPLEMENT], 1, c, t)
    else:
        t.logs[0], t.logs[1] = x * c[INV], (1.0 - x) * c[INV_2]


cdef void beta_loops(Mode mode, const Block* block, const double* c, double* out) noexcept nogil:
    run(beta_term, LOG | LOG_2 | MAY_NEED_CARE, mode, block, c, out)


cdef inline double total_log(bint careful, const double* sums, int side) noexcept nogil:
    return total_excess(careful, sums, side) + sums[SUMS + 2 * side]


cdef void beta_score(const double* c, const double* sums, double* grad) noexcept nogil:
    cdef double bend, both = digamma_gap(c[SHAPE] + c[SHAPE_2], &bend), gap
    cdef int side
    for side in range(2):
        gap = digamma_gap(c[SHAPE + side], &bend) - both
        grad[side] = c[SHAPE + side] * (total_log(c[CAREFUL] != 0, sums, side) + sums[COUNT] * gap)


cdef inline void beta_drift(const double* p, const double* means, double* out) noexcept nogil:
    """The logs of the model's E x and E(1 − x) over `means`."""
    cdef double size = p[0] + p[1], delta = (p[0] * means[1] - p[1] * means[0]) / size, d
    cdef int side
    for side in range(2):
        d = (-delta if side else delta) / means[side]
        out[side] = log1p(d) if fabs(d) < 0.5 else log(p[side] / size / means[side])


cdef double beta_solve(const Data* data, const Summary* summary, double* p) noexcept nogil:
    cdef double[2] means = [summary.mean, 1.0 - summary.mean]
    cdef double[2] guess, logs, drift, residual, inverse, shortfall
    cdef bint[2] free = [isnan(p[0]), isnan(p[1])]
    cdef double sums[N_SUMS]
    cdef double size = min(max(means[0] / summary.sd * means[1] / summary.sd - 1.0, 0.01), 1e300)
    cdef double both, bend, bend_both, coupling, step, longest = INFINITY
    cdef int side, _iteration
    guess[0], guess[1] = size * means[0], size * means[1]
    sum_at(BETA, SCORE, data, guess, summary.mean, sums)
    for side in range(2):
        logs[side] = total_log(guess[0] + guess[1] > 2.0 * LARGE_SHAPE, sums, side) / summary.total
        if free[side]:
            p[side] = guess[side] if free[1 - side] else p[1 - side] * means[side] / means[1 - side]
    # Newton's method. The information is diag ψ′(p) − ψ′(a + b), and 1 / ψ′(p) = p − shortfall.
    for _iteration in range(500):
        beta_drift(p, means, drift)
        if longest < 1e-8:
            return summary.total * (
                p[0] * (logs[0] - drift[0]) + p[1] * (logs[1] - drift[1]) - logs[0] - logs[1]
                + beta_constant(p[0], p[1]) - log(means[0] * means[1])
            )
        size = p[0] + p[1]
        both = digamma_gap(size, &bend_both)
        for side in range(2):
            residual[side] = logs[side] - drift[side] + (digamma_gap(p[side], &bend) - both)
            shortfall[side] = bend / (1.0 + bend / p[side])
            inverse[side] = p[side] / (1.0 + bend / p[side]) if free[side] else 0.0
            if not free[side]:
                shortfall[side] = p[side]
        coupling = (residual[0] * inverse[0] + residual[1] * inverse[1]) / (
            shortfall[0] + shortfall[1] - bend_both / (1.0 + bend_both / size)
        )
        longest = 0.0
        for side in range(2):
            step = (residual[side] + coupling) * inverse[side] / p[side]
            p[side] *= 1.0 + step if step > -0.5 else 0.25 / -step
            longest = max(longest, fabs(step))
    p[0] = NAN
    return NAN


cdef Family* BETA = add_family("beta", ZERO_TO_ONE, POSITIVE, POSITIVE)
BETA.prepare = beta_prepare
BETA.loops = beta_loops
BETA.score = beta_score
BETA.solve = beta_solve
