# Tests of a point at which H has been measured: is it a maximum?


cdef bint at_resolution(const Climb* c) noexcept nogil:
    """Whether the step is lost in the rounding of x."""
    cdef Py_ssize_t i
    for i in range(c.n):
        if not fabs(c.direction[i]) <= 4 * DBL_EPSILON * fabs(c.here.x[i]):
            return False
    return True


cdef bint negligible(const Climb* c, double slope) noexcept nogil:
    """Whether the step is nothing beside the whole climb, as near a maximum with no curvature."""
    cdef Py_ssize_t i
    for i in range(c.n):
        if not fabs(c.direction[i]) <= 1e-4 * c.span[i]:
            return False
    return slope <= 1e-18 * c.climbed and c.problem.unit == 0


cdef inline double newton_along(const Climb* c, Py_ssize_t j) noexcept nogil:
    """The length of the Newton step along row j, in units of that row."""
    return fabs(dot(j + 1, c.basis + j * c.n, c.here.grad) / c.bend[j]) if c.bend[j] != 0 else 0


cdef double newton_in_rows(const Climb* c) noexcept nogil:
    cdef Py_ssize_t j
    cdef double longest = 0
    for j in range(c.n):
        longest = max(longest, newton_along(c, j))
    return longest


cdef bint falls_away(Climb* c) noexcept nogil:
    """Whether f falls on both sides along each row that bends, well past the Newton step.

    This tells a maximum such as -x⁴ from an inflection such as x³.
    """
    cdef Py_ssize_t j, n = c.n
    cdef double times
    cdef double* v
    cdef int _side
    for j in range(n):
        if c.bend[j] == 0:
            continue
        v = c.basis + j * n
        times = max(4.0, 30 * newton_along(c, j))
        for _side in range(2):
            times = -times
            if not c.problem.has_grad:
                if rise_along(c, &c.here, v, times) >= 0:
                    return False
            elif gradient_along(c, v, times) and times * dot(n, v, c.trial.grad) >= 0:
                return False
    return True


cdef bint flat_topped(Climb* c) noexcept nogil:
    """Whether f is level over the Newton step, whose slope is then an error of differences."""
    cdef Py_ssize_t j
    cdef double times, noise = 16 * rounding(c, c.here.value)
    for j in range(c.n):
        times = newton_along(c, j)
        if times * times * fabs(c.bend[j]) > noise and (
            fabs(rise_along(c, &c.here, c.basis + j * c.n, times / 2)) > noise
            or fabs(rise_along(c, &c.here, c.basis + j * c.n, -times / 2)) > noise
        ):
            return False
    return True


cdef bint has_kink(Climb* c) noexcept nogil:
    """Whether f sags below the measured parabola along some row, as it does beside a kink.

    Central differences are drawn to a kink, and there report a slope of zero.
    """
    cdef Py_ssize_t j
    cdef double slope, ahead, behind, error = 8 * rounding(c, c.here.value)
    cdef double* v
    for j in range(c.n):
        if not c.bend[j] > 0:
            continue
        v = c.basis + j * c.n
        slope = 0.3 * dot(j + 1, v, c.here.grad)
        ahead = rise_along(c, &c.here, v, 0.3) - slope
        behind = rise_along(c, &c.here, v, -0.3) + slope
        c.uneven |= fabs(ahead + behind + 0.09 * c.bend[j]) > 1e-6 * c.bend[j] + 2 * error
        # The parabola falls by 0.045 of its bend, and a kink by 0.15.
        if fmin(ahead, behind) < -0.08 * c.bend[j] - error:
            return True
    return False


cdef bint values_agree(Climb* c) noexcept nogil:
    """Whether values of f confirm that its given gradient vanishes, on one slanting line."""
    cdef Py_ssize_t i, j, n = c.n
    cdef double noise = 1024 * rounding(c, c.here.value), fall = 0, rise, weight
    cdef double bend = max(100 * noise, 1e-8 * c.relief, 1e3 * dot(n, c.here.grad, c.direction))
    memset(c.change, 0, n * sizeof(double))
    for j in range(n):
        if c.bend[j] > 0:
            weight = (1 + 1 / (j + 1.7)) * sqrt(bend / c.bend[j])
            fall += weight * c.bend[j] * weight / 2
            for i in range(j + 1):
                c.change[i] += weight * c.basis[j * n + i]
    if fall == 0:
        return True
    rise = rise_along(c, &c.here, c.change, 1)
    if fabs(rise + fall) < 0.9 * fall:
        return True
    rise = max(rise_along(c, &c.here, c.change, -1), rise)
    # A much smaller fall shows that the curvature measured was a kink's.
    return not rise > (-fall / 10 if fall < 1e-3 * c.climbed else noise)


cdef bint too_noisy(const Climb* c) noexcept nogil:
    """Whether noise hides the maximum: it is felt beside the climb, and H needed long steps."""
    cdef Py_ssize_t j
    # A likelihood may have the noise of single precision, while that is small beside its unit.
    cdef double tolerable = c.problem.unit * clamp(3e-7 * fabs(c.here.value), 1e-3, 0.03)
    if c.noise > max(1e-6 * c.climbed, tolerable):
        for j in range(c.n):
            if fabs(c.basis[j * c.n + j]) > 1e-3 * fabs(c.here.x[j]):
                return True
    return False


cdef bint levels_off(Climb* c) noexcept nogil:
    """Whether a flat row is the far end of a slope: f falls towards the start or zero, not away."""
    cdef Py_ssize_t j
    cdef double times, back
    cdef double* v
    cdef int target
    for j in range(c.n):
        v = c.basis + j * c.n
        if c.bend[j] != 0 or v[j] == 0:
            continue
        for target in range(2):
            times = 0.999 * (target * c.start[j] - c.here.x[j]) / v[j]
            back = rise_along(c, &c.here, v, times)
            if fabs(back) > 1e6 * rounding(c, c.here.value) and (
                back > 0 or rise_along(c, &c.here, v, -times) > 1e-3 * back
            ):
                return True
    return False


cdef bint climbs_into_bound(Climb* c) noexcept nogil:
    """Whether f still gains as much as ever on nearing a bound at which it is not finite."""
    cdef Py_ssize_t i
    cdef double near, far
    if c.problem.lower == NULL or c.problem.upper == NULL:
        return False
    for i in range(c.n):
        memset(c.change, 0, c.n * sizeof(double))
        if c.here.x[i] == c.lower[i]:
            c.change[i] = c.lower[i] - c.problem.lower[i]
        elif c.here.x[i] == c.upper[i]:
            c.change[i] = c.upper[i] - c.problem.upper[i]
        if c.change[i] != 0:
            near = -rise_along(c, &c.here, c.change, 1e2)
            far = -rise_along(c, &c.here, c.change, 1e4) - near
            if near > max(far / 2, 1024 * rounding(c, c.here.value)):
                return True
    return False


cdef Stop confirm(Climb* c, Shape shape) noexcept nogil:
    """The verdict on a point from which f seems to fall, or stay level, in every direction."""
    if too_noisy(c) or (c.problem.has_grad and not values_agree(c)):
        return NO_PROGRESS
    if climbs_into_bound(c):
        return UNBOUNDED
    if shape == FLAT:
        return NO_PROGRESS if levels_off(c) else RIDGE
    # Updates over the last tiny steps have only added rounding errors to the measured H.
    assemble_inv_hessian(c, 1)
    return CONVERGED


cdef Stop judge_stall(Climb* c, Shape shape, double slope, bint smooth) noexcept nogil:
    """The verdict where no step helps; `smooth` if a kink has been ruled out."""
    # At a kink the Newton step is as long as the steps that measured H, however short they are.
    cdef bint settled = not c.problem.has_grad and c.n_iter > 0 and negligible(c, slope)
    if shape == ROUGH or not (
        settled or at_resolution(c)
        or (slope <= 64 * rounding(c, c.here.value) and newton_in_rows(c) <= 0.02)
        or (not c.problem.has_grad and newton_in_rows(c) <= 0.3 and flat_topped(c))
    ):
        return NO_PROGRESS
    if not (c.problem.has_grad or smooth) and has_kink(c):
        return NO_PROGRESS
    # Where there is no curvature to speak of, its measured sign means less than the values do.
    if (shape == CONVEX and not settled) or not falls_away(c):
        return NOT_A_MAXIMUM
    return confirm(c, FLAT if shape == FLAT else CONCAVE)
