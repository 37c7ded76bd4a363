# GumbelMin(loc, scale): log f = z − exp(z) − log scale. Gumbel is the same in −z.

cdef void gumbel_min_prepare(const double* p, double origin, double* c) noexcept nogil:
    locate(origin, p[0], p[1], c)
    c[CONSTANT] = -log(p[1])


cdef void gumbel_prepare(const double* p, double origin, double* c) noexcept nogil:
    gumbel_min_prepare(p, origin, c)
    c[INV], c[SHIFT] = -c[INV], -c[SHIFT]


cdef inline vec gumbel_tail(vec z, Term* t) noexcept nogil:
    """exp z, with the terms of the score."""
    cdef vec tail = vexp(z)
    pull(tail - 1.0, z, t)
    curve(tail, z, t)
    return tail


cdef inline void gumbel_term(vec x, const double* c, bint careful, Term* t) noexcept nogil:
    cdef vec z = standardize(x, c)
    t.value = z - gumbel_tail(z, t)


cdef void gumbel_loops(Mode mode, const Block* block, const double* c, double* out) noexcept nogil:
    run(gumbel_term, PLAIN, mode, block, c, out)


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
GUMBEL.start = gumbel_start
GUMBEL.curved = True

cdef Family* GUMBEL_MIN = add_family("gumbel_min", ANY_VALUE, LOCATION, SCALE)
GUMBEL_MIN.cost = 2.0
GUMBEL_MIN.prepare = gumbel_min_prepare
GUMBEL_MIN.loops = gumbel_loops
GUMBEL_MIN.score = location_scale_score
GUMBEL_MIN.start = gumbel_min_start
GUMBEL_MIN.curved = True
