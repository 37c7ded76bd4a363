# JohnsonSU(a, b, loc, scale): z = a + b asinh y is standard normal, with y = (x − loc) / scale.

cdef void johnson_su_prepare(const double* p, double origin, double* c) noexcept nogil:
    normal_prepare(p + 2, origin, c)
    c[CONSTANT] += log(p[1])
    c[POWER], c[OWN], c[OWN + 1] = -0.5, p[0], p[1]
    # The density's width at its mode, which lies near |y| = exp(|a| / b − 1 / b²) if it is skewed.
    c[UNIT] *= min(1.0, 1.0 / p[1]) * exp(min(max(fabs(p[0]) - 1.0 / p[1], 0.0) / p[1], 200.0))


cdef inline vec johnson_su_head(vec x, const double* c) noexcept nogil:
    """exp(asinh |y|) − 1."""
    cdef vec size = vabs(standardize(x, c)), square = size * size
    cdef vec excess = vsqrt(square + 1.0) - 1.0
    # It solves 2 e = y² − e², which restores the digits that a small one has lost.
    return size + where(size < 1.0, 0.5 * vfma(-excess, excess, square), excess)


cdef inline void johnson_su_term(vec x, const double* c, bint careful, Term* t) noexcept nogil:
    cdef vec y = standardize(x, c), size = vabs(y), root = t.head + (1.0 - size), angle, z
    add_log1p_square(x, y, c, careful, t)
    angle = log1p_normal(t.head)
    if careful:
        angle = where(size > 1e150, vfma(t.logs[0], 0.5, M_LN2), angle)
        root = where(size > 1e150, size, root)
    angle = with_sign_of(angle, y)
    z = vfma(angle, c[OWN + 1], c[OWN])
    t.value = vfma(-0.5 * z, z, t.value)
    root = 1.0 / root
    pull(vfma(z, c[OWN + 1], y * root) * root, y, t)
    t.sums[2], t.sums[3] = z, z * angle


cdef void johnson_su_loops(
    Mode mode, const Block* block, const double* c, double* out
) noexcept nogil:
    run_in_two(johnson_su_head, johnson_su_term, LOG1P, mode, block, c, out)


cdef void johnson_su_score(const double* c, const double* sums, double* grad) noexcept nogil:
    grad[0], grad[1] = -sums[SUMS + 2], sums[COUNT] - c[OWN + 1] * sums[SUMS + 3]
    location_scale_score(c, sums, grad + 2)


cdef bint johnson_su_start(const Sketch* sketch, int attempt, double* p) noexcept nogil:
    # Symmetric, skewed each way and nearly normal. What is not fixed then matches the median,
    # loc + scale sinh(angle), and the width there, scale cosh(angle) / b, for angle = −a / b.
    cdef double[4] tails = [1.5, 3.0, 3.0, 15.0]
    cdef double[4] angles = [0.0, 1.5, -1.5, 0.0]
    cdef const double* fixed = sketch.fixed
    cdef double width = 1.4 * sketch.spread
    if attempt >= 4:
        return False
    cdef double b = tails[attempt] if isnan(fixed[1]) else fixed[1], angle = angles[attempt]
    if not isnan(fixed[0]):
        angle = -fixed[0] / b
    elif angle and width * b > fixed[3]:
        angle = copysign(log(2.0 * width * b / fixed[3]), angle)
    p[3] = width * b / cosh(angle) if isnan(fixed[3]) else fixed[3]
    if isnan(fixed[0]) and not isnan(fixed[2]):
        angle = asinh((sketch.median - fixed[2]) / p[3])
    if isnan(fixed[1]) and not angle:
        b = max(b, p[3] / width)
    p[0], p[1], p[2] = -angle * b, b, sketch.median - p[3] * sinh(angle)
    return True


# The family together with its limits, the shifted lognormal and the normal, where the maximum
# often lies. Its parameters are (k, v, median, s), and with w = (x − median) / s,
#
#     dw/dz = R = √((1 + k w)² + v w²),    tanh(σ z / 2) = σ w / (1 + R),    σ² = k² + v.
#
# v = 0 is the lognormal, and k = v = 0 the normal.

cdef enum:
    SKEW = OWN
    EXCESS
    SIGMA
    INV_SIGMA
    LONG_SIDE
    SHORT_SIDE


cdef void johnson_limits_prepare(const double* p, double origin, double* c) noexcept nogil:
    cdef double sigma = max(sqrt(p[0] * p[0] + p[1]), 1e-100)
    normal_prepare(p + 2, origin, c)
    c[POWER], c[SKEW], c[EXCESS], c[SIGMA], c[INV_SIGMA] = -0.5, p[0], p[1], sigma, 1.0 / sigma
    c[LONG_SIDE] = sigma + fabs(p[0])
    c[SHORT_SIDE] = p[1] / c[LONG_SIDE]


cdef inline void johnson_limits_term(vec x, const double* c, bint careful, Term* t) noexcept nogil:
    cdef vec w = standardize(x, c), size = vabs(w), linear = vfma(w, c[SKEW], 1.0)
    cdef vec square = vfma(linear, linear, w * w * c[EXCESS]), r = vsqrt(square)
    # Divisions are what this costs, so each gives two reciprocals.
    cdef vec q = size * c[SIGMA], both = 1.0 / (square + r)
    cdef vec inv_r = both * (r + 1.0), half = both * r * w
    # 1 / (1 + R − q), rearranged where the difference would cancel.
    cdef vec side = where(linear > 1.0, c[LONG_SIDE], c[SHORT_SIDE])
    cdef vec gap = where(q > 1.0, 2.0 * size * side, r + 1.0 - q)
    both = where(q > 1.0, r + q - 1.0, 1.0) / (gap * (r + 1.0 + q))
    cdef vec inv_gap = both * (r + 1.0 + q)
    cdef vec z = with_sign_of(vlog1p(2.0 * q * inv_gap) * c[INV_SIGMA], w)
    t.value, t.logs[0] = -0.5 * z * z, square
    if careful:
        t.logs[0] = vlog(square)
        t.value = vfma(t.logs[0], -0.5, t.value)
    pull(vfma(vfma(linear, c[SKEW], w * c[EXCESS]), inv_r, z) * inv_r, w, t)
    # The scores for k and σ², each with the other held.
    cdef vec y = half * half * (c[SIGMA] * c[SIGMA])
    cdef vec stretched = w * (r + 1.0) * both  # half / (1 − y)
    cdef vec series = vfma(vfma(vfma(y, 8.0 / 9, 6.0 / 7), y, 0.8), y, 2.0 / 3)
    cdef vec bend = vfma(z, -0.5, stretched) * c[INV_SIGMA] * c[INV_SIGMA]
    bend = where(y < 5e-4, half * half * half * series, bend)
    t.sums[2] = (2.0 * z * half * stretched - w * inv_r) * inv_r
    t.sums[3] = vfma(0.5 * w, t.sums[2], -z * bend)


cdef void johnson_limits_loops(
    Mode mode, const Block* block, const double* c, double* out
) noexcept nogil:
    run(johnson_limits_term, LOG, mode, block, c, out)


cdef void johnson_limits_score(const double* c, const double* sums, double* grad) noexcept nogil:
    grad[0], grad[1] = sums[SUMS + 2] + 2.0 * c[SKEW] * sums[SUMS + 3], sums[SUMS + 3]
    location_scale_score(c, sums, grad + 2)


cdef bint johnson_limits_start(const Sketch* sketch, int attempt, double* p) noexcept nogil:
    # In a lognormal, the gaps from the median to the outer deciles have the ratio exp(1.28 k).
    cdef double above = quantile(sketch, 0.9) - sketch.median
    cdef double below = sketch.median - quantile(sketch, 0.1), skew = log(above / below) / 1.28
    p[0], p[1] = skew if fabs(skew) < INFINITY else 0.0, 0.3
    p[2], p[3] = sketch.median, 1.4 * sketch.spread
    if attempt == 1:
        p[0], p[1], p[2], p[3] = 0.0, 0.0, sketch.summary.mean, sketch.summary.sd
    elif attempt == 2:
        p[1] = 3.0
    elif attempt > 2:
        p[0], p[1] = 2.0 if attempt == 3 else -2.0, 0.0
        p[3] = 1.005 * p[0] * (p[2] - (sketch.summary.low if p[0] > 0.0 else sketch.summary.high))
    # Values piled up at both ends give a maximum at the lognormal of each sign. For the normal,
    # the deciles are 3.8 spreads apart.
    return attempt < (5 if above + below < 3.3 * sketch.spread else 3)


cdef bint johnson_su_to_limits(const double* p, double* wider) noexcept nogil:
    cdef double angle = -p[0] / p[1]
    cdef int n_free = isnan(p[0]) + isnan(p[1]) + isnan(p[2]) + isnan(p[3])
    if n_free:
        wider[0] = wider[1] = wider[2] = wider[3] = NAN
        return n_free == 4
    wider[0], wider[1] = tanh(angle) / p[1], (p[1] * cosh(angle)) ** -2
    wider[2], wider[3] = p[2] + p[3] * sinh(angle), p[3] * cosh(angle) / p[1]
    return True


cdef bint johnson_su_pile_start(const Sketch* sketch, int attempt, double* p) noexcept nogil:
    # A pile at an end can hold the lognormal's threshold, or a core of any width. One elsewhere can
    # hold a core.
    cdef double[4] shares = [-0.003, 0.003, 0.03, 0.3]
    cdef double reach, angle, mean = 0.0, square = 0.0
    cdef Py_ssize_t i
    for i in range(2):
        if sketch.piles[i] and attempt < 4:
            reach = shares[attempt] * sketch.piles[i]
            p[2] = (sketch.summary.high if i else sketch.summary.low) + reach
            p[3] = fabs(reach) * (1.0 if attempt else 0.1)
            break
        attempt -= 4 if sketch.piles[i] else 0
    else:
        if not tight_run(sketch, attempt, p + 2):
            return False
    for i in range(sketch.n):
        angle = asinh((sketch.sorted[i] - p[2]) / p[3])
        mean, square = mean + angle / sketch.n, square + angle * angle / sketch.n
    p[1] = 1.0 / sqrt(square - mean * mean)
    p[0] = -mean * p[1]
    return True


cdef bint johnson_limits_pile_start(const Sketch* sketch, int attempt, double* p) noexcept nogil:
    cdef double own[MAX_PARAMS]
    if not johnson_su_pile_start(sketch, attempt, own):
        return False
    johnson_su_to_limits(own, p)
    p[1] *= sketch.summary.low <= own[2] <= sketch.summary.high  # a threshold lies outside
    return True


cdef bint johnson_su_limit(const double* fixed, int attempt, double* wider) noexcept nogil:
    # Any scale comes close to the lognormal. With b fixed, its skew is ±1 / b.
    wider[0], wider[1], wider[2], wider[3] = (1 - 2 * attempt) / fixed[1], 0.0, NAN, NAN
    if isnan(fixed[0]) and isnan(fixed[2]) and isnan(fixed[1]) != isnan(fixed[3]):
        return attempt < (1 if isnan(fixed[1]) else 2)
    return False


cdef void johnson_su_from_limits(const double* wider, double* p) noexcept nogil:
    # At a limit, a v too small to change the density keeps the parameters finite.
    cdef double k = wider[0], v = wider[1] if wider[1] else 1e-14 if fabs(k) < 0.01 else 1e-50
    cdef double ratio = p[3] / wider[3]
    if not (wider[1] or isnan(p[1])):
        v = 1e-50  # which leaves a fixed b as it is
    if not (wider[1] or isnan(ratio)):
        k = copysign(max(fabs(k), 1e-6), k)
        v = (2.0 * ratio * k * k / (1.0 + sqrt(max(1.0 - (2.0 * ratio * k) ** 2, 0.0)))) ** 2
    cdef double square = k * k + v
    p[1] = 1.0 / sqrt(square)
    p[0] = -p[1] * asinh(k / sqrt(v))
    p[2], p[3] = wider[2] - wider[3] * k / square, wider[3] * sqrt(v) / square


cdef Family* JOHNSON_LIMITS = add_family(
    "johnson_limits", ANY_VALUE, REAL, NON_NEGATIVE, LOCATION, SCALE
)
JOHNSON_LIMITS.cost = 6.0
JOHNSON_LIMITS.prepare = johnson_limits_prepare
JOHNSON_LIMITS.loops = johnson_limits_loops
JOHNSON_LIMITS.score = johnson_limits_score
JOHNSON_LIMITS.start = johnson_limits_start
JOHNSON_LIMITS.pile_start = johnson_limits_pile_start
JOHNSON_LIMITS.walled = True

cdef Family* JOHNSON_SU = add_family("johnson_su", ANY_VALUE, REAL, POSITIVE, LOCATION, SCALE)
JOHNSON_SU.cost = 4.0
JOHNSON_SU.prepare = johnson_su_prepare
JOHNSON_SU.loops = johnson_su_loops
JOHNSON_SU.score = johnson_su_score
JOHNSON_SU.start = johnson_su_start
JOHNSON_SU.pile_start = johnson_su_pile_start
JOHNSON_SU.closure = JOHNSON_LIMITS
JOHNSON_SU.to_closure = johnson_su_to_limits
JOHNSON_SU.from_closure = johnson_su_from_limits
JOHNSON_SU.limit = johnson_su_limit
