# Cauchy(loc, scale): log f = −log(1 + z²) − log(π scale), which is t with one degree of freedom.

cdef void cauchy_prepare(const double* p, double origin, double* c) noexcept nogil:
    locate(origin, p[0], p[1], c)
    c[CONSTANT], c[POWER] = -log(p[1]) - log(M_PI), -1.0
    c[HEIGHT] = c[INV] / M_PI


cdef int cauchy_pdf(const double* x, double* out, Py_ssize_t n, const double* c) noexcept nogil:
    return map_ratios(student_t_term, x, out, n, c)


cdef bint cauchy_start(const Sketch* sketch, int attempt, double* p) noexcept nogil:
    # With both parameters free, the likelihood has one stationary point.
    p[0], p[1] = sketch.median, sketch.spread
    return attempt == 0


cdef Family* CAUCHY = add_family("cauchy", ANY_VALUE, LOCATION, SCALE)
CAUCHY.prepare = cauchy_prepare
CAUCHY.pdf = cauchy_pdf
CAUCHY.loops = student_t_loops
CAUCHY.score = power_tail_score
CAUCHY.start = cauchy_start
CAUCHY.heavy = True
