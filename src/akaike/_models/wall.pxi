# Climbing beside a wall: an end of the support that lies very close to the data.
#
# The likelihood then has a narrow, curved ridge, on which BFGS crawls. It is straight if the
# location is replaced by y = log(gap) / ξ, for the gap 1 + ξ z of the nearest value, the anchor.
#
# Johnson SU's wall is soft. Its core, √v / |ξ| on the scale of the gap, lets values through. There
# gap = exp(ξ y) − core² exp(−ξ y) / 4, with the core as it was when the climb set out.

# A gap below the first makes such a ridge. Below the second, rounding hides its top.
cdef double NARROW_GAP = 0.02
cdef double LEAST_GAP = 1e-8
# How far one climb may narrow the gap, as a logarithm. Unchecked, a step that gains elsewhere can
# leap into the wall, for few values feel it.
cdef double NARROW_LIMIT = 3.0


cdef inline double nearest(const Ascent* a, double xi) noexcept nogil:
    return a.summary.low if xi > 0.0 else a.summary.high


cdef double gap_at(
    const Ascent* a, const Family* family, const double* working, double origin
) noexcept nogil:
    cdef const double* placed = working + family.n_params - 2
    return 1.0 + working[0] * ((nearest(a, working[0]) - origin) - placed[0]) / placed[1]


cdef inline double core_of(const Family* family, const double* working) noexcept nogil:
    return sqrt(working[1]) / fabs(working[0]) if family.roles[1] == NON_NEGATIVE else 0.0


cdef double wall_gap(const Ascent* a, const double* working) noexcept nogil:
    """The gap, or the core if wider. Infinite where the data presses against no wall."""
    if not a.family.walled or fabs(working[0]) <= 1.0:
        return INFINITY
    cdef double gap = gap_at(a, a.family, working, a.origin), core = core_of(a.family, working)
    return hypot(gap, core) if core else gap


cdef inline bint wants_anchor(const Ascent* a, double gap) noexcept nogil:
    return gap < NARROW_GAP and isnan(a.fixed[a.family.n_params - 2])


cdef void drop_anchor(Ascent* a, double* theta, double* lower, double* upper) noexcept nogil:
    """Gives θ its other meaning, if that helps. Call it after `standard_units`."""
    cdef double[MAX_PARAMS] working, slopes
    cdef int k
    unfold(a, theta, working, slopes)
    cdef double width = wall_gap(a, working), xi = working[0]
    if not (width > 0.0 and wants_anchor(a, width)):
        return
    cdef double gap = gap_at(a, a.family, working, a.origin), core = core_of(a.family, working)
    a.anchor, a.softness = nearest(a, xi) - a.origin, 0.25 * core * core
    a.reduced = log(0.5 * (gap + width) if gap > 0.0 else 2.0 * a.softness / (width - gap)) / xi
    a.excess_unit = (xi * (width if gap > 0.0 else core)) ** 2
    # Few values feel these two, so their unit is long.
    a.stride = sqrt(a.size)
    for k in range(a.n_free):
        if a.family.roles[a.free[k]] == NON_NEGATIVE:
            theta[k] = log1p(working[1] / a.excess_unit) / a.stride
            upper[k] = theta[k] + 2.0 * NARROW_LIMIT / a.stride
        elif a.free[k] == a.family.n_params - 2:
            upper[k] = NARROW_LIMIT / fabs(xi) / a.stride
            lower[k] = -upper[k]


cdef void follow_anchor(
    const Ascent* a, const double* theta, double* working, double* slopes, double* drags
) noexcept nogil:
    """As `unfold`. `drags` are the further changes of the location by each parameter's θ."""
    cdef int k = 0, loc = a.family.n_params - 2
    unfold(a, theta, working, slopes)
    if isnan(a.anchor):
        return
    while a.free[k] != loc:
        if a.family.roles[a.free[k]] == NON_NEGATIVE:
            working[1] = a.excess_unit * expm1(a.stride * theta[k])
            slopes[k] = (working[1] + a.excess_unit) * a.stride
        k += 1
    cdef double xi = working[0], y = a.reduced + a.stride * theta[k], scale = working[loc + 1]
    cdef double gap = exp(xi * y), through = a.softness / gap if a.softness else 0.0
    cdef double distance = -scale * (expm1(xi * y) - through) / xi
    cdef double slope = -scale * (gap + through)
    working[loc], slopes[k] = a.anchor + distance, slope * a.stride
    drags[0], drags[1], drags[loc], drags[loc + 1] = (slope * y - distance) / xi, 0.0, 0.0, distance


cdef void watch_wall(
    const double* x, double value, const double* grad, const double* inv_hessian, double step,
    const double* reached, void* context,
) noexcept nogil:
    """Gives up a climb that has run into the wall, or that should go on from an anchor."""
    cdef Ascent* a = <Ascent*>context
    cdef double[MAX_PARAMS] working, slopes, drags
    if not a.family.walled:
        return
    follow_anchor(a, reached, working, slopes, drags)
    cdef double gap = wall_gap(a, working)
    a.n_steps += 1
    # A small sample keeps to short steps at first, which cannot leap past a shallow maximum.
    if isnan(a.anchor) and (a.sketch.n >= MANY or a.n_steps > 30) and wants_anchor(a, gap):
        a.given_up = True
    a.n_at_wall = a.n_at_wall + 1 if gap < LEAST_GAP else 0
    a.given_up |= a.n_at_wall > 3 or gap < 1e-6 * LEAST_GAP
