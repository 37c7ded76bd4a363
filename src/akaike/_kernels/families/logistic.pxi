# Logistic(loc, scale): log f = −|z| − 2 log(1 + exp(−|z|)) − log scale.

cdef void logistic_prepare(const double* p, double origin, double* c) noexcept nogil:
    locate(origin, p[0], p[1], c)
    c[CONSTANT], c[POWER] = -log(p[1]), -2.0


cdef inline vec logistic_head(vec x, const double* c) noexcept nogil:
    return rough_exp(-vabs(standardize(x, c)))


cdef inline void logistic_term(vec x, const double* c, bint careful, Term* t) noexcept nogil:
    cdef vec z = standardize(x, c), tail = t.head
    t.value = -vabs(z)
    add_log1p(tail, c, careful, t)
    cdef vec psi = with_sign_of((1.0 - tail) / (1.0 + tail), z)
    pull(psi, z, t)
    curve(vfma(-0.5 * psi, psi, 0.5), z, t)


cdef void logistic_loops(
    Mode mode, const Block* block, const double* c, double* out
) noexcept nogil:
    run_in_two(logistic_head, logistic_term, LOG1P, mode, block, c, out)


cdef bint logistic_start(const Sketch* sketch, int attempt, double* p) noexcept nogil:
    # The scale is at least the share of the range that one outlier gives it.
    cdef const Summary* summary = sketch.summary
    p[0] = sketch.median
    p[1] = max(0.91 * sketch.spread, summary.sd * (summary.sd / (summary.high - summary.low)))
    return attempt == 0


cdef Family* LOGISTIC = add_family("logistic", ANY_VALUE, LOCATION, SCALE)
LOGISTIC.cost = 2.0
LOGISTIC.prepare = logistic_prepare
LOGISTIC.loops = logistic_loops
LOGISTIC.score = location_scale_score
LOGISTIC.start = logistic_start
LOGISTIC.curved = True
