# The transform and its inverse. Part of power.pyx.
#
# These keep the log's whole and fractional octaves apart, which the shared log and exp cannot do.

# A log and an exp make a chain too long for the CPU to overlap with the next. So a map has four
# short loops, over a run of values that stays in the first cache.
cdef enum:
    RUN = 256

# What the loops hand on. The log is k ln 2 + `rest`, and the exp is 2ʲ exp of the `rest` left then.
cdef struct Stages:
    double k[RUN]
    double rest[RUN]
    double rounded[RUN]     # ROUNDER + j

ctypedef int (*Extreme)(const Plan* plan, double given, double* result) noexcept nogil


cdef inline vec split_log(vec m, vec center, bint two_sided, vec* k) noexcept nogil:
    """s with u = k ln 2 + 2 atanh(s). It is small, and has no cancellation near the centre."""
    cdef vec base = center + 1.0 if two_sided else center, gap, scale
    if two_sided:
        scale = bits_sub(splat(1.0), octave(m + 1.0, base * math.M_SQRT1_2, k))
        gap = vfma(m, scale, -center) + (scale - 1.0)
    else:
        gap = bits_sub(m, octave(m, base * math.M_SQRT1_2, k)) - center
    return gap / (gap + (base + base))


cdef inline void twice_atanh(double* values, Py_ssize_t n) noexcept nogil:
    cdef vec s, z
    cdef Py_ssize_t i = 0
    while i < n:
        s = load(values + i)
        z = s * s
        store(values + i, vfma(s * z, atanh_series(z), s + s))
        i += LANES


cdef inline mask is_extreme(vec m, vec center, bint two_sided) noexcept nogil:
    """Where `split_log` does not hold."""
    if two_sided:
        return (m > 1e307) | (center > 1e307)
    return (m < 1e-307) | (m > 1e307) | (center < 1e-290) | (center > 1e307)


cdef inline vec exact_fma(vec x, vec y, vec z) noexcept nogil:
    """x y + z, right to rounding though the two nearly cancel."""
    if FUSED:
        return vfma(x, y, z)
    return (x * y + z) + product_error(x, y, x * y)


cdef inline vec two_to(vec rounded) noexcept nogil:
    """2ⁿ from ROUNDER + n."""
    return bits_add(splat(1.0), bits_left(rounded, 52))


cdef inline vec by_side(mask upper, double above, double below, bint two_sided) noexcept nogil:
    return where(upper, above, below) if two_sided else splat(above)


cdef int mend(
    Extreme extreme, const Plan* plan, const double* given, const double* marks, double* result,
    Py_ssize_t n,
) noexcept nogil:
    cdef int flags = 0
    cdef Py_ssize_t i
    for i in range(n):
        if marks[i]:
            flags |= extreme(plan, given[i], result + i)
    return flags


cdef inline int finish(
    Extreme extreme, const Plan* plan, vec given, vec result, mask rare, double* out, Py_ssize_t n
) noexcept nogil:
    """Stores the result, with its rare lanes done again. NaN passes through."""
    cdef double values[16]
    cdef double marks[16]
    rare = rare & (given == given)
    store_some(out, n, where(given == given, result, given))
    if not any_of(rare):
        return 0
    store(values, given)
    store(marks, where(rare, 1.0, 0.0))
    return mend(extreme, plan, values, marks, out, min(n, LANES))


cdef inline int forward_exp(
    const double* x, double* out, Py_ssize_t n, const Plan* given, const Stages* stages,
    bint two_sided, bint checked,
) noexcept nogil:
    cdef Plan plan = given[0]
    cdef vec y, center, inv_power, rounded, reduced, r, scale, z
    cdef mask upper, rare
    cdef int flags = 0
    cdef Py_ssize_t i = 0
    while i < n:
        y = load_some(x + i, n - i, 1.0)
        upper, rounded, reduced = y >= plan.least_y, load(stages.rounded + i), load(stages.rest + i)
        inv_power = by_side(upper, plan.upper.inv_power, plan.lower.inv_power, two_sided)
        r = reduced * by_side(upper, plan.upper.power, plan.lower.power, two_sided)
        scale = two_to(rounded)
        z = vfma(scale, vfma(reduced * r, expm1_series(r), reduced), (scale - 1.0) * inv_power)
        z = vfma(
            z,
            by_side(upper, plan.upper.gain, plan.lower.gain, two_sided),
            by_side(upper, plan.upper.shift, plan.lower.shift, two_sided),
        )
        if checked:
            center = by_side(upper, plan.upper.center, plan.lower.center, two_sided)
            rare = is_extreme(vabs(y) if two_sided else y, center, two_sided)
            rare = rare | ~((vabs(rounded - ROUNDER) < 1020.0) & (vabs(z) <= plan.ceiling))
            flags |= finish(forward_extreme, given, y, z, rare, out + i, n - i)
        else:
            store_some(out + i, n - i, z)
        i += LANES
    return flags


cdef inline int forward_run(
    const double* x, double* out, Py_ssize_t n, const Plan* given, double safe, bint two_sided
) noexcept nogil:
    cdef Plan plan = given[0]
    cdef double room[3 * RUN + SLACK]
    cdef Stages* stages = <Stages*>aligned(room)
    cdef vec y, k, rest, center, power, inv_power, rounded, minus_j, octaves = splat(0.0)
    cdef mask upper
    cdef Py_ssize_t i = 0
    while i < n:
        y = load_some(x + i, n - i, 1.0)
        center = by_side(y >= plan.least_y, plan.upper.center, plan.lower.center, two_sided)
        store(stages.rest + i, split_log(vabs(y) if two_sided else y, center, two_sided, &k))
        store(stages.k + i, k)
        octaves = vmax(octaves, vabs(k))
        i += LANES
    twice_atanh(stages.rest, n)
    i = 0
    while i < n:
        upper = load_some(x + i, n - i, 1.0) >= plan.least_y
        k, rest = load(stages.k + i), load(stages.rest + i)
        power = by_side(upper, plan.upper.power, plan.lower.power, two_sided)
        inv_power = by_side(upper, plan.upper.inv_power, plan.lower.inv_power, two_sided)
        # As power k − j is exact, the error does not grow with log y.
        rounded = vfma(vfma(rest, math.M_LOG2E, k), power, ROUNDER)
        minus_j = ROUNDER - rounded
        store(stages.rest + i, vfma(exact_fma(power, k, minus_j), inv_power * math.M_LN2, rest))
        store(stages.rounded + i, rounded)
        octaves = vmax(octaves, vabs(minus_j))
        i += LANES
    if all_of(octaves < safe):
        return forward_exp(x, out, n, given, stages, two_sided, False)
    return forward_exp(x, out, n, given, stages, two_sided, True)


cdef inline int inverse_exp(
    const double* x, double* out, Py_ssize_t n, const Plan* given, const Stages* stages,
    bint two_sided, bint checked,
) noexcept nogil:
    cdef Plan plan = given[0]
    cdef vec z, rounded, r, scale, base, y
    cdef mask upper, plain
    cdef int flags = 0
    cdef Py_ssize_t i = 0
    while i < n:
        z = load_some(x + i, n - i, plan.upper.shift)
        upper, rounded, r = z >= plan.least_z, load(stages.rounded + i), load(stages.rest + i)
        scale = two_to(rounded)
        y = base = by_side(upper, plan.upper.center, plan.lower.center, two_sided) * scale
        if two_sided:
            y, base = base + (scale - 1.0), base + scale
        y = vfma(base, vfma(r * r, expm1_series(r), r), y)
        if two_sided:
            y = where(upper, y, 0.0 - y)
        if checked:
            # k is out of range too where 1 + q is not positive.
            plain = (vabs(load(stages.k + i)) < 1020.0) & (vabs(rounded - ROUNDER) < 1020.0)
            plain = plain & (vabs(y) <= plan.ceiling)
            flags |= finish(inverse_extreme, given, z, y, ~plain, out + i, n - i)
        else:
            store_some(out + i, n - i, y)
        i += LANES
    return flags


cdef inline vec standard_z(const Plan* plan, vec z, mask upper, bint two_sided) noexcept nogil:
    z = z - by_side(upper, plan.upper.shift, plan.lower.shift, two_sided)
    return z * by_side(upper, plan.upper.inv_gain, plan.lower.inv_gain, two_sided)


cdef inline int inverse_run(
    const double* x, double* out, Py_ssize_t n, const Plan* given, double safe, bint two_sided
) noexcept nogil:
    """m = (offset + center) (1 + q)^(1 / power) − offset, with q = power (z − shift) / gain."""
    cdef Plan plan = given[0]
    cdef double room[3 * RUN + SLACK]
    cdef Stages* stages = <Stages*>aligned(room)
    cdef vec z, q, k, rest, power, inv_power, rounded, minus_j, r, scale, octaves = splat(0.0)
    cdef mask upper
    cdef Py_ssize_t i = 0
    while i < n:
        z = load_some(x + i, n - i, plan.upper.shift)
        upper = z >= plan.least_z
        power = by_side(upper, plan.upper.power, plan.lower.power, two_sided)
        q = standard_z(&plan, z, upper, two_sided) * power
        scale = bits_sub(splat(1.0), octave(q + 1.0, splat(math.M_SQRT1_2), &k))
        q = vfma(q, scale, scale - 1.0)
        store(stages.rest + i, q / (q + 2.0))
        store(stages.k + i, k)
        octaves = vmax(octaves, vabs(k))
        i += LANES
    twice_atanh(stages.rest, n)
    i = 0
    while i < n:
        z = load_some(x + i, n - i, plan.upper.shift)
        upper, k, rest = z >= plan.least_z, load(stages.k + i), load(stages.rest + i)
        power = by_side(upper, plan.upper.power, plan.lower.power, two_sided)
        inv_power = by_side(upper, plan.upper.inv_power, plan.lower.inv_power, two_sided)
        r = vfma(rest, math.M_LOG2E, k)
        rounded = vfma(r, inv_power, ROUNDER)
        minus_j = ROUNDER - rounded
        rest = vfma(exact_fma(minus_j, power, k), math.M_LN2, rest) * inv_power
        if two_sided:  # q may have underflowed
            rest = where(vabs(r) < 1e-200, standard_z(&plan, z, upper, True), rest)
        store(stages.rest + i, rest)
        store(stages.rounded + i, rounded)
        octaves = vmax(octaves, vabs(minus_j))
        i += LANES
    if all_of(octaves < safe):
        return inverse_exp(x, out, n, given, stages, two_sided, False)
    return inverse_exp(x, out, n, given, stages, two_sided, True)


cdef inline int map_logarithm(
    const double* x, double* out, Py_ssize_t n, const Plan* given, bint backward
) noexcept nogil:
    """Box-Cox at λ = 0, the commonest power, needs only half of the work."""
    cdef Plan plan = given[0]
    cdef Extreme extreme = inverse_extreme if backward else forward_extreme
    cdef vec value, u, result
    cdef mask plain
    cdef int flags = 0
    cdef Py_ssize_t i = 0
    while i < n:
        value = load_some(x + i, n - i, plan.upper.shift if backward else 1.0)
        if backward:
            u = (value - plan.upper.shift) * plan.upper.inv_gain
            result = vexp(u) * plan.upper.center
            plain = (vabs(u) < 700.0) & (result <= plan.ceiling)
        else:
            result = vfma(log_ratio(value, plan.upper.center), plan.upper.gain, plan.upper.shift)
            plain = vabs(result) <= plan.ceiling
        if all_of(plain):
            store_some(out + i, n - i, result)
        else:
            flags |= finish(extreme, given, value, result, ~plain, out + i, n - i)
        i += LANES
    return flags


ctypedef int (*Run)(const double*, double*, Py_ssize_t, const Plan*, double, bint) noexcept nogil


cdef double safe_octaves(const Plan* plan) noexcept nogil:
    """While |k| and |j| are below this, all values are ordinary and no result overflows.

    One maximum costs less than a check of each value. Values outside the domain have |k| > 1000.
    """
    cdef double size = 1.0 + math.fabs(plan.center)
    size += math.fabs(plan.upper.gain) + math.fabs(plan.upper.shift)
    size += math.fabs(plan.lower.gain) + math.fabs(plan.lower.shift)
    if not (size < 1e30 and plan.offset + plan.upper.center > 1e-30):
        return 0.0
    return min(math.log2(plan.ceiling / size) - 12.0, 800.0)


cdef inline int map_runs(
    Run run, const double* x, double* out, Py_ssize_t n, const Plan* plan
) noexcept nogil:
    cdef double safe = safe_octaves(plan) if n > 4 * LANES else 0.0
    cdef int flags = 0
    cdef Py_ssize_t i = 0
    while i < n:
        if plan.offset:
            flags |= run(x + i, out + i, min(n - i, <Py_ssize_t>RUN), plan, safe, True)
        else:
            flags |= run(x + i, out + i, min(n - i, <Py_ssize_t>RUN), plan, safe, False)
        i += RUN
    return flags


cdef inline bint is_log(const Plan* plan) noexcept nogil:
    return plan.lmbda == 0 and not plan.offset


cdef int forward(const double* x, double* out, Py_ssize_t n, const double* plan) noexcept nogil:
    if is_log(<const Plan*>plan):
        return map_logarithm(x, out, n, <const Plan*>plan, False)
    return map_runs(forward_run, x, out, n, <const Plan*>plan)


cdef int inverse(const double* x, double* out, Py_ssize_t n, const double* plan) noexcept nogil:
    if is_log(<const Plan*>plan):
        return map_logarithm(x, out, n, <const Plan*>plan, True)
    return map_runs(inverse_run, x, out, n, <const Plan*>plan)
