# GenPareto(ξ, scale): log f = −(1 + 1 / ξ) log(1 + ξ z) − log scale, for z ≥ 0.

cdef void genpareto_prepare(const double* p, double origin, double* c) noexcept nogil:
    set_tail_shape(p[0], c)
    c[INV], c[UNIT], c[CONSTANT], c[POWER] = 1.0 / p[1], p[1], -log(p[1]), -1.0 - c[INV_XI]
    if fabs(p[0]) < 0.01:
        # Rounding 1 + ξ z would cost digits.
        c[CAREFUL] = <int>LOGLIK


cdef inline void genpareto_term(vec x, const double* c, bint careful, Term* t) noexcept nogil:
    cdef vec slope, logarithm, y, z = x * c[INV]
    t.guard = x
    if careful:
        logarithm = vlog1p(z * c[XI])
        y = unbend(z, logarithm, c, &slope, &t.sums[1])
        t.value = times_log(c[POWER], logarithm if c[XI] else y)
    else:
        t.logs[0] = vfma(z, c[XI], 1.0)
        slope = 1.0 / t.logs[0]
        t.sums[2] = z * slope
    t.sums[0] = z * slope


cdef void genpareto_loops(
    Mode mode, const Block* block, const double* c, double* out
) noexcept nogil:
    run(genpareto_term, LOG | GUARDED | MAY_NEED_CARE, mode, block, c, out)


cdef void genpareto_score(const double* c, const double* sums, double* grad) noexcept nogil:
    # The bend of the pooled values comes from their logarithm.
    cdef double bend = sums[SUMS + 1] + (sums[LOGS] * c[INV_XI] - sums[SUMS + 2]) * c[INV_XI]
    grad[0] = bend - sums[SUMS]
    grad[1] = (1.0 + c[XI]) * sums[SUMS] - sums[COUNT]


cdef bint genpareto_start(const Sketch* sketch, int attempt, double* p) noexcept nogil:
    # The upper quartile is 1 + 2^ξ times the median.
    cdef double xi = log(quantile(sketch, 0.75) / sketch.median - 1.0) / M_LN2
    cdef double[3] shapes = [min(max(xi, -0.6), 20.0) if fabs(xi) < INFINITY else 0.1, -0.3, 3.0]
    if attempt >= 3:
        return False
    p[0] = shapes[attempt]
    p[1] = (sketch.median if sketch.median else sketch.summary.mean) / M_LN2 * 1.5 ** -p[0]
    p[1] = max(p[1], -1.2 * p[0] * sketch.summary.high)
    return True


cdef bint genpareto_pile_start(const Sketch* sketch, int attempt, double* p) noexcept nogil:
    # Values piled at 0, yet with a short upper tail, can have a maximum at each sign of ξ.
    cdef double reach = sketch.summary.high / sketch.summary.mean
    if attempt >= 2 or reach > 8.0 or quantile(sketch, 0.25) > 0.2 * sketch.summary.mean:
        return False
    if attempt:
        return genpareto_start(sketch, 2, p)
    p[0], p[1] = -0.8, 0.801 * sketch.summary.high
    return True


cdef Family* GENPARETO = add_family("genpareto", FROM_ZERO, TAIL_SHAPE, SCALE)
GENPARETO.prepare = genpareto_prepare
GENPARETO.loops = genpareto_loops
GENPARETO.score = genpareto_score
GENPARETO.start = genpareto_start
GENPARETO.pile_start = genpareto_pile_start
GENPARETO.shallow = True
