# Climbing beside a wall: an end of the support that lies very close to the data.
#
# The likelihood then has a narrow, curved ridge, on which BFGS crawls. It is straight if the
# location is replaced by y = log(1 + ξ z) / ξ of the value nearest the wall, the anchor.

# A gap, 1 + ξ z, below the first makes such a ridge. Below the second, rounding hides its top.
cdef double NARROW_GAP = 0.02
cdef double LEAST_GAP = 1e-8


cdef inline double nearest(const Ascent* a, double xi) noexcept nogil:
    return a.summary.low if xi > 0.0 else a.summary.high


cdef double gap_at(
    const Ascent* a, const Family* family, const double* working, double origin
) noexcept nogil:
    cdef const double* placed = working + family.n_params - 2
    return 1.0 + working[0] * ((nearest(a, working[0]) - origin) - placed[0]) / placed[1]


cdef double wall_gap(const Ascent* a, const double* working) noexcept nogil:
    """Infinite where there is no wall, or none that the data presses against."""
    cdef const Family* family = a.family
    if not family.walled or fabs(working[0]) <= 1.0:
        return INFINITY
    if family.roles[1] == NON_NEGATIVE and working[1] > LEAST_GAP * LEAST_GAP:
        return INFINITY
    return gap_at(a, family, working, a.origin)


cdef inline bint wants_anchor(const Ascent* a, double gap) noexcept nogil:
    return gap < NARROW_GAP and isnan(a.fixed[a.family.n_params - 2])


cdef void drop_anchor(Ascent* a, const double* theta) noexcept nogil:
    """Gives the location's θ its other meaning, if that helps. Call it after `standard_units`."""
    cdef double[MAX_PARAMS] working, slopes
    unfold(a, theta, working, slopes)
    cdef double gap = wall_gap(a, working)
    if gap > 0.0 and wants_anchor(a, gap):
        a.anchor, a.reduced = nearest(a, working[0]) - a.origin, log(gap) / working[0]


cdef void follow_anchor(
    const Ascent* a, const double* theta, double* working, double* slopes, double* drags
) noexcept nogil:
    """As `unfold`. `drags` are the further changes of the location by each parameter's θ."""
    cdef int k = 0, loc = a.family.n_params - 2
    unfold(a, theta, working, slopes)
    if isnan(a.anchor):
        return
    while a.free[k] != loc:
        k += 1
    # Few values feel y, so its unit is long.
    cdef double xi = working[0], unit = sqrt(a.size), y = a.reduced + unit * theta[k]
    cdef double scale = working[loc + 1], distance = -scale * expm1(xi * y) / xi
    cdef double slope = -scale * exp(xi * y)
    working[loc], slopes[k] = a.anchor + distance, slope * unit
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
    if isnan(a.anchor) and (a.pilot.n or a.n_steps > 30) and wants_anchor(a, gap):
        a.given_up = True
    a.given_up |= gap < LEAST_GAP
