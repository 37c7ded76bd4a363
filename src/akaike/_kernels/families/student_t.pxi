# StudentT(df, loc, scale): log f = CONSTANT − (df + 1) / 2 · log(1 + y²), y = z / √df.
# It is searched in η = 1 / df, so that the normal is an ordinary point, η = 0.

cdef enum:
    T_ETA = OWN
    T_SLOPE


cdef void student_t_prepare(const double* p, double origin, double* c) noexcept nogil:
    # At η = 1e-30 the normal is met to rounding, and the formula still holds.
    cdef double eta = p[0] if p[0] > 0.0 else 1e-30
    locate(origin, p[1], p[2] / sqrt(eta), c)
    c[CONSTANT] = half_step(0.5 / eta, c + <int>T_SLOPE) - HALF_LOG_2PI - log(p[2])
    c[UNIT], c[POWER], c[T_ETA] = p[2], -0.5 - 0.5 / eta, eta
    if eta < 1e-4:
        c[CAREFUL] = <int>SCORE


cdef inline void add_log1p_square(
    vec x, vec y, const double* c, bint careful, Term* t
) noexcept nogil:
    """Adds POWER log(1 + y²) for y = standardize(x), though y² or y itself may overflow."""
    cdef mask huge = y * y > 1e300
    cdef vec logarithm
    if not careful:
        t.logs[0] = y * y
        return
    t.logs[0] = log1p_normal(y * y)
    if any_of(huge):
        logarithm = vlog(vabs(0.5 * x - 0.5 * c[ORIGIN])) + vlog(splat(c[INV])) + M_LN2
        t.logs[0] = where(huge, 2.0 * logarithm, t.logs[0])
    t.value = vfma(t.logs[0], c[POWER], t.value)


cdef inline void student_t_term(vec x, const double* c, bint careful, Term* t) noexcept nogil:
    cdef vec y = standardize(x, c)
    add_log1p_square(x, y, c, careful, t)
    if careful:
        y = where(vabs(y) > 1e150, with_sign_of(splat(1e150), y), y)
    pull(y / vfma(y, y, 1.0), y, t)
    if careful:
        # log(1 + y²) − y² / (1 + y²), which is of order η².
        t.sums[2] = -log1p_minus(-t.sums[1], -t.logs[0])


cdef void student_t_loops(
    Mode mode, const Block* block, const double* c, double* out
) noexcept nogil:
    run(student_t_term, LOG1P | MAY_NEED_CARE | WHOLE_LINE, mode, block, c, out)


cdef void power_tail_score(const double* c, const double* sums, double* grad) noexcept nogil:
    grad[0] = -2.0 * c[POWER] * sums[SUMS] * c[INV]
    grad[1] = -2.0 * c[POWER] * sums[SUMS + 1] - sums[COUNT]


cdef void student_t_score(const double* c, const double* sums, double* grad) noexcept nogil:
    cdef double eta = c[T_ETA]
    cdef double excess = sums[SUMS + 2] if c[CAREFUL] else sums[LOGS] - sums[SUMS + 1]
    grad[0] = 0.5 * (excess / eta - sums[SUMS + 1]) / eta - 2.0 * sums[COUNT] * c[T_SLOPE]
    power_tail_score(c, sums, grad + 1)


cdef bint densest_third(const Sketch* sketch, double* p) noexcept nogil:
    """The middle and half-width of the narrowest run, other than ties, of a third of the values."""
    cdef Py_ssize_t i, span = max(sketch.n // 3, 2)
    cdef double half
    p[1] = INFINITY
    for i in range(sketch.n - span):
        half = 0.5 * (sketch.sorted[i + span] - sketch.sorted[i])
        if 0.0 < half < p[1]:
            p[0], p[1] = sketch.sorted[i + span // 2], half
    return p[1] < INFINITY


cdef bint student_t_start(const Sketch* sketch, int attempt, double* p) noexcept nogil:
    # A small sample can have a maximum at each of moderate, normal and very heavy tails.
    if attempt == 0:
        p[0], p[1], p[2] = 4.0, sketch.median, 1.35 * sketch.spread
    elif attempt == 1:
        p[0], p[1], p[2] = INFINITY, sketch.summary.mean, sketch.summary.sd
    else:
        p[0] = 0.8 if attempt == 2 else 2.0
        return attempt < (4 if sketch.n < 50 else 3) and densest_third(sketch, p + 1)
    return True


cdef Py_ssize_t count_ties(const double* x, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i, count = 0
    for i in range(n):
        count += x[i] == x[i + 1]
    return count


cdef bint tight_run(const Sketch* sketch, int index, double* p) noexcept nogil:
    """The middle and half-width of the `index`-th cluster of a tenth of the values or more.

    A few values that repeat are none: they are one value, as rounding errors have left it.
    """
    cdef const double* x = sketch.sorted
    cdef Py_ssize_t i, span = sketch.n // 10
    cdef double width, widest = 0.08 * sketch.spread, passed = -INFINITY
    p[1] = INFINITY
    for i in range(sketch.n - span if sketch.n >= MANY else 0):
        width = x[i + span] - x[i]
        if width < widest and count_ties(x + i, span) <= span // 4:
            index -= x[i] > passed
            passed = x[i + span]
            if index == -1 and 0.5 * width < p[1]:
                p[0], p[1] = x[i + span // 2], 0.5 * width
    return p[1] < INFINITY


cdef bint student_t_pile_start(const Sketch* sketch, int attempt, double* p) noexcept nogil:
    p[0] = 0.2
    return tight_run(sketch, attempt, p + 1)


cdef Family* STUDENT_T = add_family("student_t", ANY_VALUE, RECIPROCAL, LOCATION, SCALE)
STUDENT_T.prepare = student_t_prepare
STUDENT_T.loops = student_t_loops
STUDENT_T.score = student_t_score
STUDENT_T.start = student_t_start
STUDENT_T.pile_start = student_t_pile_start
STUDENT_T.heavy = True
