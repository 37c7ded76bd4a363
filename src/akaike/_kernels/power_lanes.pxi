# Which constants each lane of a map gets, and what becomes of a rare lane. Part of power.pyx.

# The three flags are constants in each compiled loop, provided that this is passed by value.
cdef struct Guide:
    const Plan* plan    # a copy, which the compiler knows that no store can change
    const double* given
    bint each           # whether `given` is a Plans, with a plan for each value, or else a Plan
    bint two_sided
    bint backward

# A vector of values, and for each the Side that it falls on.
cdef struct Lanes:
    vec x
    mask upper
    vec center
    vec power
    vec inv_power
    vec gain
    vec inv_gain
    vec shift


cdef inline vec field(Guide g, const double* member, Py_ssize_t i) noexcept nogil:
    """A member of `g.plan`, for the values from i on."""
    if g.each:
        return load(&(<const Plans*>g.given).fields[member - <const double*>g.plan][i])
    return splat(member[0])


cdef inline vec by_side(
    Guide g, mask upper, const double* above, const double* below, Py_ssize_t i
) noexcept nogil:
    if g.two_sided:
        return where(upper, field(g, above, i), field(g, below, i))
    return field(g, above, i)


cdef inline void load_lanes(
    Guide g, const double* x, Py_ssize_t i, Py_ssize_t n, Lanes* v
) noexcept nogil:
    """The compiler drops whatever a loop does not use."""
    cdef const Side* above = &g.plan.upper
    cdef const Side* below = &g.plan.lower
    v.x = load_some(x + i, n - i, above.shift if g.backward else 1.0)
    v.upper = v.x >= field(g, &g.plan.least_z if g.backward else &g.plan.least_y, i)
    v.center = by_side(g, v.upper, &above.center, &below.center, i)
    v.power = by_side(g, v.upper, &above.power, &below.power, i)
    v.inv_power = by_side(g, v.upper, &above.inv_power, &below.inv_power, i)
    v.gain = by_side(g, v.upper, &above.gain, &below.gain, i)
    v.inv_gain = by_side(g, v.upper, &above.inv_gain, &below.inv_gain, i)
    v.shift = by_side(g, v.upper, &above.shift, &below.shift, i)


cdef int mend(
    const double* given, bint each, bint backward, const double* x, const double* marks,
    double* out, Py_ssize_t first, Py_ssize_t n,
) noexcept nogil:
    cdef Plans* plans = <Plans*>given
    cdef Plan own
    cdef const Plan* plan = &own if each else <Plan*>given
    cdef int met, flags = 0
    cdef Py_ssize_t i, j
    if each:
        own = plans.first
    for i in range(n):
        if not marks[i]:
            continue
        for j in range(n_fields(plans) if each else 0):
            (<double*>&own)[j] = plans.fields[j][first + i]
        met = (inverse_extreme if backward else forward_extreme)(plan, x[i], out + first + i)
        if each:
            plans.flags[first + i] |= met
        flags |= met
    return flags


cdef inline int finish(
    Guide g, vec x, vec result, mask rare, double* out, Py_ssize_t i, Py_ssize_t n
) noexcept nogil:
    """Stores the result at i, with its rare lanes done again. NaN passes through."""
    cdef double values[16]
    cdef double marks[16]
    rare = rare & (x == x)
    store_some(out + i, n - i, where(x == x, result, x))
    if not any_of(rare):
        return 0
    store(values, x)
    store(marks, where(rare, 1.0, 0.0))
    return mend(g.given, g.each, g.backward, values, marks, out, i, min(n - i, LANES))
