# When to stop, where nothing is known of the scales. Every test compares the slope g·H·g, which is
# twice the gain that is left, with another change in f. A maximum is claimed only on the evidence
# of a measured H.

cdef double ARRIVED = 1e-15     # the slope at which to stop, as a share of the relief

cdef struct Check:
    # The last measurement of H.
    Shape shape
    double value
    double slope
    Py_ssize_t age      # steps since
    int idle            # measurements in a row with no gain between them
    bint current        # it was made at what looked like a maximum, and x has stayed there


cdef inline double near_slope(const Climb* c) noexcept nogil:
    # A log-likelihood's H is a covariance. Six digits of it need a point within about 5e-7 √n
    # standard errors of the maximum, where |f| stands in for the number n of terms.
    if c.problem.unit > 0:
        return clamp(1.5e-13 * fabs(c.here.value), 4e-11 * c.problem.unit, 1e-6 * c.problem.unit)
    return 1e-7 * c.relief


cdef bint near(const Climb* c, double slope) noexcept nogil:
    """Whether it is time to measure H."""
    if not c.problem.has_grad and slope <= 16 * c.n * rounding(c, c.here.value):
        return True
    return slope <= near_slope(c) or negligible(c, slope) or at_resolution(c)


cdef double first_step(const Climb* c) noexcept nogil:
    """1, unless that would carry a parameter far beyond any size that it has had."""
    cdef Py_ssize_t i
    cdef double step = 1, size
    for i in range(c.n):
        size = 30 * max(fabs(c.start[i]), c.span[i])
        if c.start[i] != 0 and step * fabs(c.direction[i]) > size:
            step = size / fabs(c.direction[i])
    return max(step, 1e-6)


cdef bint still_holds(const Climb* c, const Check* check) noexcept nogil:
    """Whether f has gained no more than was foreseen, and the same parameters are free."""
    cdef Py_ssize_t j
    for j in range(c.n):
        if (c.held[j] != 0) != (c.basis[j * c.n + j] == 0):
            return False
    return c.here.value - check.value <= 4 * check.slope + 1024 * rounding(c, c.here.value)


cdef bint arrived(Climb* c, const Check* check) noexcept nogil:
    cdef Py_ssize_t j
    cdef double slope = 0   # by the measured H, since updates beside a kink can shrink H at will
    for j in range(c.n):
        slope += newton_along(c, j) * c.bend[j] * newton_along(c, j)
    # A Newton step that all but removes the slope shows that f is smooth and H is right. Where f
    # has no curvature at its maximum, each step removes only a fixed share.
    if slope <= 1e-3 * check.slope:
        return slope <= ARRIVED * c.relief
    return 0.02 * check.slope <= slope <= check.slope / 2 and negligible(c, slope) and falls_away(c)


cdef bint was_easy(const Climb* c) noexcept nogil:
    """Whether the climb has gone as it never does near a kink. A standard error asks for more."""
    if c.problem.unit > 0 and (c.n_iter > 12 + 2 * c.n or c.n_iter - c.easy_steps > 5):
        return False
    return c.easy_steps >= 3 and not c.central


cdef double make_check(Climb* c, Check* check) noexcept nogil:
    """Measure H, and return the new slope."""
    cdef bint gained = c.here.value - check.value > 4 * rounding(c, c.here.value)
    cdef bint easy = was_easy(c)
    if c.noise > 0 and c.here.value - c.noisy_value > 1e3 * c.noise:
        c.noise = 0     # it was measured far from here
        measure_noise(c)
    cdef Py_ssize_t expected = c.n_evals + c.n * (c.n + 5)
    check.shape, c.uneven = measure(c), False
    easy = easy and c.n_evals <= expected
    check.slope = find_direction(c)
    check.value = c.here.value
    check.age = 0
    check.idle = 0 if gained else check.idle + 1
    check.current = near(c, check.slope / 100) and still_holds(c, check)
    if check.current and check.shape == CONCAVE and not (easy or c.problem.has_grad):
        check.shape = ROUGH if has_kink(c) else CONCAVE
    return check.slope


cdef bint step_unseen(Climb* c, double slope, double error) noexcept nogil:
    """Take the whole step without finding a gradient, if it gains slope/2 to within `error`."""
    cdef Py_ssize_t i
    for i in range(c.n):
        if c.held[i] or step_to_wall(c, i) <= 1:
            return False
    place_trial(c, 1)
    if not (find_value(c, &c.trial) and fabs(c.trial.value - c.here.value - slope / 2) <= error):
        return False
    copy_point(c.n, &c.best, &c.trial)
    memset(c.best.grad, 0, c.n * sizeof(double))    # as H predicts
    move(c, 1)
    return True


cdef bint step_to_check(Climb* c, const Check* check, double slope, double before) noexcept nogil:
    """Step without a gradient to where H is due to be measured, which will give one."""
    # The slope is expected to shrink as it did over the last step.
    return (
        check.age > 0 and not check.current
        and slope * slope <= (20 if c.problem.unit > 0 else 1) * near_slope(c) * before
        and slope < (1e-3 * c.problem.unit if c.problem.unit > 0 else 1e2 * near_slope(c))
        and step_unseen(c, slope, 0.1 * slope)
    )


cdef void polish(Climb* c) noexcept nogil:
    """After a vast climb, what is left can be nothing beside it and yet show in the value."""
    cdef int _step
    for _step in range(3):
        if not find_direction(c) > max(1e-10, 1e3 * DBL_EPSILON * fabs(c.here.value)):
            break
        c.bends_hold = False
        if at_resolution(c) or c.n_iter >= c.problem.max_iter or not advance(c, 1):
            break
        assemble_inv_hessian(c, 1)


cdef bint try_step(Climb* c, const Check* check, double slope) noexcept nogil:
    cdef bint fresh = check.age == 0 and check.shape == CONCAVE
    if not slope > 0 or at_resolution(c):
        return False
    if check.age == 0 and check.idle >= (8 if c.problem.has_grad else 2):
        return False
    if c.central and check.current and (
        newton_in_rows(c) * wanted_bend(c) <= 4 * rounding(c, c.here.value)
    ):
        return False    # the slopes are no more than their rounding errors
    c.bends_hold = c.central and fresh and newton_in_rows(c) < 2
    return advance(c, 1 if fresh and check.current else first_step(c))


cdef Stop climb_scale_free(Climb* c) noexcept nogil:
    """Climb, and start afresh with longer differences wherever noise may have misled them."""
    cdef Stop verdict = climb_to_a_verdict(c)
    cdef int _survey
    for _survey in range(3):
        if verdict == UNBOUNDED or verdict == MAX_ITERATIONS:
            break
        if verdict == CONVERGED and not c.uneven:
            break
        if not (measure_noise(c) or (verdict != CONVERGED and suspect_cancellation(c))):
            break
        if c.problem.unit > 0 and c.noise > 1e-4 + 1e-6 * fabs(c.here.value):
            return NO_PROGRESS  # the formula has broken down, and steps would only wander
        survey_axes(c)
        verdict = climb_to_a_verdict(c)
    return verdict


cdef Stop climb_to_a_verdict(Climb* c) noexcept nogil:
    cdef Check check = Check(CONCAVE, -INFINITY, 0, 1, 0, False)
    cdef bint stalled = False, false_summit = False, close
    cdef double slope, error, previous = 0
    cdef Stop verdict
    while not interrupted(c):
        slope = find_direction(c)
        find_relief(c)
        close = near(c, slope)
        check.current = check.current and still_holds(c, &check)
        if check.current and check.shape == CONCAVE and not stalled and arrived(c, &check):
            verdict = confirm(c, CONCAVE)
            if verdict == CONVERGED:
                polish(c)
            if verdict != NO_PROGRESS:
                return verdict
            stalled = True
        if c.n_iter >= c.problem.max_iter:
            break
        check.current = check.current and close and check.age < 4
        # A long climb outgrows its H and its difference steps, so they are renewed now and then.
        if stalled or check.age > 30 + 5 * c.n or (
            not check.current and (close or c.hessian != NULL)
        ):
            slope = make_check(c, &check)
            false_summit = close and slope > 1e2 * near_slope(c) + 1e6 * rounding(c, check.value)
        elif false_summit and check.shape != ROUGH:
            c.central = False   # the climb goes on, and forward differences will do again
        if c.bounded:
            set_walls(c)
        if not c.problem.has_grad:
            # Of a likelihood only the estimates are wanted, so its last step needs no gradient.
            if c.problem.unit > 0 and check.age == 0 and check.current and check.shape == CONCAVE:
                # Central slopes are off by a sixth of the third derivative, which is of order 1.
                error = 1e-3 * slope + 16 * rounding(c, c.here.value) + sqrt(slope) * wanted_bend(c)
                if step_unseen(c, slope, error):
                    return confirm(c, CONCAVE)
            elif step_to_check(c, &check, slope, previous):
                previous, stalled = 0, True
                continue
        previous = slope
        stalled = not try_step(c, &check, slope)
        if c.runaway:
            return UNBOUNDED
        if not stalled:
            check.age += 1
        elif check.age == 0 or (check.current and c.central):
            verdict = judge_stall(c, check.shape, slope, check.current and check.shape == CONCAVE)
            if verdict == CONVERGED or check.age == 0:
                c.uneven |= c.problem.unit > 0  # a likelihood seldom stalls but for noise
                return verdict
    return MAX_ITERATIONS
