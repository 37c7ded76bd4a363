# The transform and its inverse. Part of power.pyx.
#
# These keep the log's whole and fractional octaves apart, which the shared log and exp cannot do.

# A log and an exp make a chain too long for the CPU to overlap with the next. So a map has four
# short loops, over a run of values that stays in the first cache.

# What the loops hand on. The log is k ln 2 + `rest`, and the exp is 2ʲ exp of the `rest` left then.
cdef struct Stages:
    double k[RUN]
    double rest[RUN]
    double rounded[RUN]     # ROUNDER + j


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


cdef inline int forward_exp(
    const double* x, double* out, Py_ssize_t n, Guide g, const Stages* stages, bint checked
) noexcept nogil:
    cdef Lanes y
    cdef vec rounded, reduced, r, scale, z
    cdef mask rare
    cdef int flags = 0
    cdef Py_ssize_t i = 0
    while i < n:
        load_lanes(g, x, i, n, &y)
        rounded, reduced = load(stages.rounded + i), load(stages.rest + i)
        r, scale = reduced * y.power, two_to(rounded)
        z = vfma(scale, vfma(reduced * r, expm1_series(r), reduced), (scale - 1.0) * y.inv_power)
        z = vfma(z, y.gain, y.shift)
        if checked:
            rare = is_extreme(vabs(y.x) if g.two_sided else y.x, y.center, g.two_sided)
            rare = rare | ~((vabs(rounded - ROUNDER) < 1020.0) & (vabs(z) <= g.plan.ceiling))
            flags |= finish(g, y.x, z, rare, out, i, n)
        else:
            store_some(out + i, n - i, z)
        i += LANES
    return flags


cdef inline int forward_run(
    const double* x, double* out, Py_ssize_t n, Guide g, double safe
) noexcept nogil:
    cdef double room[3 * RUN + SLACK]
    cdef Stages* stages = <Stages*>aligned(room)
    cdef Lanes y
    cdef vec m, k, rest, rounded, minus_j, octaves = splat(0.0)
    cdef Py_ssize_t i = 0
    while i < n:
        load_lanes(g, x, i, n, &y)
        m = vabs(y.x) if g.two_sided else y.x
        store(stages.rest + i, split_log(m, y.center, g.two_sided, &k))
        store(stages.k + i, k)
        octaves = vmax(octaves, vabs(k))
        i += LANES
    twice_atanh(stages.rest, n)
    i = 0
    while i < n:
        load_lanes(g, x, i, n, &y)
        k, rest = load(stages.k + i), load(stages.rest + i)
        # As power k − j is exact, the error does not grow with log y.
        rounded = vfma(vfma(rest, math.M_LOG2E, k), y.power, ROUNDER)
        minus_j = ROUNDER - rounded
        store(stages.rest + i, vfma(exact_fma(y.power, k, minus_j), y.inv_power * math.M_LN2, rest))
        store(stages.rounded + i, rounded)
        octaves = vmax(octaves, vabs(minus_j))
        i += LANES
    if all_of(octaves < safe):
        return forward_exp(x, out, n, g, stages, False)
    return forward_exp(x, out, n, g, stages, True)


cdef inline int inverse_exp(
    const double* x, double* out, Py_ssize_t n, Guide g, const Stages* stages, bint checked
) noexcept nogil:
    cdef Lanes z
    cdef vec rounded, r, scale, base, y
    cdef mask plain
    cdef int flags = 0
    cdef Py_ssize_t i = 0
    while i < n:
        load_lanes(g, x, i, n, &z)
        rounded, r = load(stages.rounded + i), load(stages.rest + i)
        scale = two_to(rounded)
        y = base = z.center * scale
        if g.two_sided:
            y, base = base + (scale - 1.0), base + scale
        y = vfma(base, vfma(r * r, expm1_series(r), r), y)
        if g.two_sided:
            y = where(z.upper, y, 0.0 - y)
        if checked:
            # k is out of range too where 1 + q is not positive.
            plain = (vabs(load(stages.k + i)) < 1020.0) & (vabs(rounded - ROUNDER) < 1020.0)
            plain = plain & (vabs(y) <= g.plan.ceiling)
            flags |= finish(g, z.x, y, ~plain, out, i, n)
        else:
            store_some(out + i, n - i, y)
        i += LANES
    return flags


cdef inline vec standard_z(const Lanes* z) noexcept nogil:
    return (z.x - z.shift) * z.inv_gain


cdef inline int inverse_run(
    const double* x, double* out, Py_ssize_t n, Guide g, double safe
) noexcept nogil:
    """m = (offset + center) (1 + q)^(1 / power) − offset, with q = power (z − shift) / gain."""
    cdef double room[3 * RUN + SLACK]
    cdef Stages* stages = <Stages*>aligned(room)
    cdef Lanes z
    cdef vec q, k, rest, rounded, minus_j, r, scale, octaves = splat(0.0)
    cdef Py_ssize_t i = 0
    while i < n:
        load_lanes(g, x, i, n, &z)
        q = standard_z(&z) * z.power
        scale = bits_sub(splat(1.0), octave(q + 1.0, splat(math.M_SQRT1_2), &k))
        q = vfma(q, scale, scale - 1.0)
        store(stages.rest + i, q / (q + 2.0))
        store(stages.k + i, k)
        octaves = vmax(octaves, vabs(k))
        i += LANES
    twice_atanh(stages.rest, n)
    i = 0
    while i < n:
        load_lanes(g, x, i, n, &z)
        k, rest = load(stages.k + i), load(stages.rest + i)
        r = vfma(rest, math.M_LOG2E, k)
        rounded = vfma(r, z.inv_power, ROUNDER)
        minus_j = ROUNDER - rounded
        rest = vfma(exact_fma(minus_j, z.power, k), math.M_LN2, rest) * z.inv_power
        if g.two_sided:  # q may have underflowed
            rest = where(vabs(r) < 1e-200, standard_z(&z), rest)
        store(stages.rest + i, rest)
        store(stages.rounded + i, rounded)
        octaves = vmax(octaves, vabs(minus_j))
        i += LANES
    if all_of(octaves < safe):
        return inverse_exp(x, out, n, g, stages, False)
    return inverse_exp(x, out, n, g, stages, True)


cdef inline int map_logarithm(
    const double* x, double* out, Py_ssize_t n, Guide g
) noexcept nogil:
    """Box-Cox at λ = 0, the commonest power, needs only half of the work."""
    cdef Lanes v
    cdef vec u, result
    cdef mask plain
    cdef int flags = 0
    cdef Py_ssize_t i = 0
    while i < n:
        load_lanes(g, x, i, n, &v)
        if g.backward:
            u = standard_z(&v)
            result = vexp(u) * v.center
            plain = (vabs(u) < 700.0) & (result <= g.plan.ceiling)
        else:
            result = vfma(log_ratios(v.x, v.center), v.gain, v.shift)
            plain = vabs(result) <= g.plan.ceiling
        if all_of(plain):
            store_some(out + i, n - i, result)
        else:
            flags |= finish(g, v.x, result, ~plain, out, i, n)
        i += LANES
    return flags


cdef inline int map_runs(const double* x, double* out, Py_ssize_t n, Guide g) noexcept nogil:
    cdef double safe = (<const Plans*>g.given).safe if g.each else 0.0
    cdef int flags = 0
    cdef Py_ssize_t i = 0
    if not g.each and n > 4 * LANES:
        safe = safe_octaves(plan_size(g.plan), g.plan.ceiling)
    while i < n:
        if g.backward:
            flags |= inverse_run(x + i, out + i, min(n - i, <Py_ssize_t>RUN), g, safe)
        else:
            flags |= forward_run(x + i, out + i, min(n - i, <Py_ssize_t>RUN), g, safe)
        i += RUN
    return flags


cdef inline int map_values(
    const double* x, double* out, Py_ssize_t n, const double* given, bint each, bint backward
) noexcept nogil:
    cdef Plan plan = (<const Plans*>given).first if each else (<const Plan*>given)[0]
    if is_log(&plan):
        return map_logarithm(x, out, n, Guide(&plan, given, each, False, backward))
    if not plan.offset:
        return map_runs(x, out, n, Guide(&plan, given, each, False, backward))
    return map_runs(x, out, n, Guide(&plan, given, each, True, backward))


cdef int forward(const double* x, double* out, Py_ssize_t n, const double* plan) noexcept nogil:
    return map_values(x, out, n, plan, False, False)


cdef int inverse(const double* x, double* out, Py_ssize_t n, const double* plan) noexcept nogil:
    return map_values(x, out, n, plan, False, True)


cdef int forward_each(const double* x, double* out, Py_ssize_t n, const double* c) noexcept nogil:
    return map_values(x, out, n, c, True, False)


cdef int inverse_each(const double* x, double* out, Py_ssize_t n, const double* c) noexcept nogil:
    return map_values(x, out, n, c, True, True)
