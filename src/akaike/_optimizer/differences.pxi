# Derivatives of f from its values.

cdef struct Stencil:
    double slope    # the derivative along v
    double bend     # minus the second derivative along v
    double rise     # f(x + v) - f(x)


cdef bint shift(Climb* c, const double* x, const double* v, double times) noexcept nogil:
    """Put x + times·v in `probe`, and return whether it is within the bounds."""
    cdef Py_ssize_t i
    cdef bint inside = True
    for i in range(c.n):
        c.probe[i] = x[i] + times * v[i]
        inside &= c.lower[i] <= c.probe[i] <= c.upper[i] and isfinite(c.probe[i])
    return inside


cdef double rise_along(Climb* c, const Point* point, const double* v, double times) noexcept nogil:
    if not shift(c, point.x, v, times):
        return NAN
    return evaluate(c, c.probe, NULL) - point.value


cdef inline void rescale(Py_ssize_t n, double* v, double factor) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        v[i] *= factor


cdef bint fit_parabola(Climb* c, const Point* point, double* v, Stencil* out) noexcept nogil:
    """Fit f at three points along v: central if possible, else one-sided, which may reverse v."""
    cdef double ahead = rise_along(c, point, v, 1), behind = rise_along(c, point, v, -1)
    if c.careful and not isfinite(ahead + behind):
        return False
    if not isfinite(ahead):
        if not isfinite(behind):
            return False
        rescale(c.n, v, -1)
        ahead, behind = behind, ahead
    if not isfinite(behind):
        behind = rise_along(c, point, v, 2) - 3 * ahead
    out.slope = (ahead - behind) / 2
    out.bend = -(ahead + behind)
    out.rise = ahead
    return isfinite(out.bend)


cdef inline double extrapolate(double bend, double doubled) noexcept nogil:
    """A central bend without its fourth-order error, given that over twice the step."""
    return (16 * bend - doubled) / 12


cdef double central_bend(Climb* c, const double* v, double times) noexcept nogil:
    return -(rise_along(c, &c.here, v, times) + rise_along(c, &c.here, v, -times))


cdef inline double least_step(double x) noexcept nogil:
    """The shortest difference step that the rounding of x does not swamp."""
    return 1024 * DBL_EPSILON * fabs(x) + 1e-300


cdef double forward_difference(Climb* c, const Point* point, Py_ssize_t i) noexcept nogil:
    # The step balances rounding, 2ε/h, against truncation, h·curvature/2.
    cdef double x = point.x[i], rise
    cdef double h = max(2 * sqrt(rounding(c, point.value) / c.curvature[i]), least_step(x) / 256)
    cdef int _attempt
    if c.lower[i] == c.upper[i]:
        return 0
    h = min(h, max(c.upper[i] - x, x - c.lower[i]) / 2)
    copy(c.n, c.probe, point.x)
    for _attempt in range(2):
        c.probe[i] = x + h
        if c.lower[i] < c.probe[i] < c.upper[i]:
            rise = evaluate(c, c.probe, NULL) - point.value
            if isfinite(rise):
                return rise / ((x + h) - x)
        h = -h
    return NAN


cdef void gradient_from_slopes(Climb* c, double* grad) noexcept nogil:
    """Solve basis · grad = slope."""
    cdef Py_ssize_t j
    cdef double* v
    for j in range(c.n):
        v = c.basis + j * c.n
        if v[j] != 0:
            grad[j] = (c.slope[j] - dot(j, v, grad)) / v[j]


cdef void difference_gradient(Climb* c, Point* point) noexcept nogil:
    cdef Py_ssize_t j, n = c.n
    cdef Stencil stencil
    cdef bint central = c.central
    for j in range(n):
        if not central or c.basis[j * n + j] == 0:
            continue
        c.slope[j] = NAN
        if c.bends_hold:
            c.slope[j] = rise_along(c, point, c.basis + j * n, 1) + c.bend[j] / 2
        if not isfinite(c.slope[j]):
            central = fit_parabola(c, point, c.basis + j * n, &stencil)
            c.slope[j] = stencil.slope
    for j in range(n):
        if not central or c.basis[j * n + j] == 0:
            point.grad[j] = forward_difference(c, point, j)
    if central:
        gradient_from_slopes(c, point.grad)
