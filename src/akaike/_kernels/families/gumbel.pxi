# GumbelMin(loc, scale): log f = z − exp(z) − log scale. Gumbel is the same in −z.

cdef void gumbel_min_prepare(const double* p, double origin, double* c) noexcept nogil:
    locate(origin, p[0], p[1], c)
    c[CONSTANT] = -log(p[1])


cdef void gumbel_prepare(const double* p, double origin, double* c) noexcept nogil:
    gumbel_min_prepare(p, origin, c)
    c[INV], c[SHIFT] = -c[INV], -c[SHIFT]


cdef inline vec gumbel_tail(vec z, bint careful, Term* t) noexcept nogil:
    """exp z, with the terms of the score."""
    cdef vec tail = vexp(z) if careful else rough_exp(z)
    pull(tail - 1.0, z, t)
    curve(tail, z, t)
    return tail


cdef inline void gumbel_term(vec x, const double* c, bint careful, Term* t) noexcept nogil:
    cdef vec z = standardize(x, c)
    t.value = z - gumbel_tail(z, careful, t)


cdef void gumbel_loops(Mode mode, const Block* block, const double* c, double* out) noexcept nogil:
    run(gumbel_term, PLAIN, mode, block, c, out)


cdef double balance_tails(const double* sums, double* shift) noexcept nogil:
    """With the scale known, the best location makes Σ exp z = n: it takes `shift` from each z.

    The sums are about the value of highest z, so none overflows. Returns the mean of `VALUE` then.
    """
    shift[0] = log(sums[SUMS + 2] / sums[COUNT])
    return (sums[VALUE] + sums[SUMS + 2]) / sums[COUNT] - shift[0] - 1.0


cdef double solve_gumbel_side(
    const Family* family, const Data* data, double end, double sign, double* p
) noexcept nogil:
    cdef double sums[N_SUMS]
    cdef double[2] working = [0.0, p[1]]
    cdef double shift
    sum_at(family, SCORE, data, working, end, sums)
    cdef double value = balance_tails(sums, &shift)
    p[0] = end - sign * shift * p[1]
    return sums[COUNT] * (value - log(p[1]))


cdef double gumbel_solve(const Data* data, const Summary* summary, double* p) noexcept nogil:
    return solve_gumbel_side(GUMBEL, data, summary.low, 1.0, p)


cdef double gumbel_min_solve(const Data* data, const Summary* summary, double* p) noexcept nogil:
    return solve_gumbel_side(GUMBEL_MIN, data, summary.high, -1.0, p)


cdef inline void gumbel_moments(const Summary* summary, double sign, double* p) noexcept nogil:
    p[1] = summary.sd * sqrt(6.0) / M_PI
    p[0] = summary.mean - sign * 0.5772156649015329 * p[1]


cdef bint gumbel_start(const Sketch* sketch, int attempt, double* p) noexcept nogil:
    gumbel_moments(sketch.summary, 1.0, p)
    return attempt == 0


cdef bint gumbel_min_start(const Sketch* sketch, int attempt, double* p) noexcept nogil:
    gumbel_moments(sketch.summary, -1.0, p)
    return attempt == 0


cdef Family* GUMBEL = add_family("gumbel", ANY_VALUE, LOCATION, SCALE)
GUMBEL.cost = 2.0
GUMBEL.prepare = gumbel_prepare
GUMBEL.loops = gumbel_loops
GUMBEL.score = location_scale_score
GUMBEL.solve, GUMBEL.obstacle = gumbel_solve, 1
GUMBEL.start = gumbel_start
GUMBEL.starts_well = GUMBEL.curved = True

cdef Family* GUMBEL_MIN = add_family("gumbel_min", ANY_VALUE, LOCATION, SCALE)
GUMBEL_MIN.cost = 2.0
GUMBEL_MIN.prepare = gumbel_min_prepare
GUMBEL_MIN.loops = gumbel_loops
GUMBEL_MIN.score = location_scale_score
GUMBEL_MIN.solve, GUMBEL_MIN.obstacle = gumbel_min_solve, 1
GUMBEL_MIN.start = gumbel_min_start
GUMBEL_MIN.starts_well = GUMBEL_MIN.curved = True
