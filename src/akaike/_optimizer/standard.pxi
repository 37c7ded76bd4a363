# When to stop, for a problem in standard units.

cdef bint within_tolerance(const Climb* c, bint measured) noexcept nogil:
    """Whether the step is short, and not merely because an estimated H is too small."""
    cdef Py_ssize_t i
    cdef double tolerance = c.problem.tolerance
    for i in range(c.n):
        if not fabs(c.direction[i]) < tolerance:
            return False
        if not (measured or c.held[i] or fabs(c.here.grad[i]) < 30 * tolerance * c.problem.size):
            return False
    return True


cdef Stop climb_standard(Climb* c) noexcept nogil:
    cdef double slope
    cdef bint measured = False
    cdef Shape shape = CONCAVE
    cdef int measurements = 0
    # Forward differences err by about √rounding, which only a loose tolerance can ignore.
    cdef bint trusted = c.problem.has_grad or (
        c.problem.tolerance >= 1e-3 and rounding(c, c.here.value) < 1e-8 * c.problem.size
    )
    while c.n_iter < c.problem.max_iter:
        if c.problem.hessian and not measured:
            shape, measured = measure(c), True
        slope = find_direction(c)
        if within_tolerance(c, measured and shape == CONCAVE) and (trusted or c.central):
            c.here.value += place_trial(c, 1) / 2
            copy(c.n, c.here.x, c.trial.x)
            return CONVERGED
        if (
            (c.problem.has_grad or c.central or slope > 1e3 * rounding(c, c.here.value))
            and slope > 0 and advance(c, 1)
        ):
            measured = False
        elif measured or measurements == 5:
            if shape != CONCAVE:
                return NOT_A_MAXIMUM
            return CONVERGED if slope <= 64 * rounding(c, c.here.value) else NO_PROGRESS
        else:
            shape = measure(c)
            measured = True
            measurements += 1
    return MAX_ITERATIONS
