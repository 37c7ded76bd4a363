# GEV(ξ, loc, scale): log f = −(1 + ξ) y − exp(−y) − log scale, with y = log(1 + ξ z) / ξ.

cdef enum:
    XI = OWN
    INV_XI


cdef inline void set_tail_shape(double xi, double* c) noexcept nogil:
    if fabs(xi) > 1e-150:
        c[XI], c[INV_XI] = xi, 1.0 / xi


cdef void gev_prepare(const double* p, double origin, double* c) noexcept nogil:
    gumbel_min_prepare(p + 1, origin, c)
    set_tail_shape(p[0], c)


cdef inline vec gev_head(vec x, const double* c) noexcept nogil:
    return vlog1p(standardize(x, c) * c[XI])


cdef inline vec unbend(vec z, vec logarithm, const double* c, vec* slope, vec* bend) noexcept nogil:
    """y, from logarithm = log(1 + ξ z). Sets `slope` to ∂y/∂z and `bend` to −∂y/∂ξ."""
    if c[XI] == 0.0:
        slope[0], bend[0] = splat(1.0), 0.5 * z * z
        return z
    cdef vec u = z * c[XI]
    slope[0] = 1.0 / (u + 1.0)
    bend[0] = log1p_minus(-u * slope[0], -logarithm) * -(c[INV_XI] * c[INV_XI])
    return logarithm * c[INV_XI]


cdef inline void gev_term(vec x, const double* c, bint careful, Term* t) noexcept nogil:
    cdef vec slope, bend, z = standardize(x, c)
    cdef vec y = unbend(z, t.head, c, &slope, &bend)
    cdef vec tail = vexp(-y) if careful else rough_exp(-y), fall = (1.0 + c[XI]) - tail
    t.value = (times_log(-1.0 - c[XI], y) if careful else y * (-1.0 - c[XI])) - tail
    pull(fall * slope, z, t)
    t.sums[2] = vfma(fall, bend, -y)


cdef void gev_loops(Mode mode, const Block* block, const double* c, double* out) noexcept nogil:
    run_in_two(gev_head, gev_term, PLAIN, mode, block, c, out)


cdef void gev_score(const double* c, const double* sums, double* grad) noexcept nogil:
    grad[0] = sums[SUMS + 2]
    location_scale_score(c, sums, grad + 1)


cdef bint gev_start(const Sketch* sketch, int attempt, double* p) noexcept nogil:
    # At these three probabilities y = −log 4, 0 and log 4, so the two gaps have the ratio 4^ξ.
    cdef double low = quantile(sketch, exp(-4.0)), high = quantile(sketch, exp(-0.25))
    cdef double loc = quantile(sketch, exp(-1.0))
    cdef double xi = log((high - loc) / (loc - low)) / log(4.0)
    cdef double[3] shapes = [min(max(xi, -0.6), 5.0) if fabs(xi) < INFINITY else 0.1, -0.3, 0.9]
    if attempt >= 3:
        return False
    p[0], p[1], p[2] = shapes[attempt], loc, 1.3 * sketch.spread
    if p[0] > 1.0 and loc > low:
        p[2] = p[0] * (loc - low)
    # Widen the scale until the support holds the data with room to spare.
    cdef double end = sketch.summary.low if p[0] > 0.0 else sketch.summary.high
    p[2] = max(p[2], 1.2 * p[0] * (loc - end))
    return True


cdef bint gev_pile_start(const Sketch* sketch, int attempt, double* p) noexcept nogil:
    # A pile at the lower end suits a large ξ, with the support's end just below it.
    p[0], p[1], p[2] = 3.0, sketch.summary.low + 4.0 * sketch.piles[0], 12.1 * sketch.piles[0]
    return attempt == 0 and sketch.piles[0] > 0.0


cdef Family* GEV = add_family("gev", ANY_VALUE, TAIL_SHAPE, LOCATION, SCALE)
GEV.cost = 4.0
GEV.prepare = gev_prepare
GEV.loops = gev_loops
GEV.score = gev_score
GEV.start = gev_start
GEV.pile_start = gev_pile_start
GEV.walled = True
