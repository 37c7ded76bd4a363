# One quasi-Newton step: direction, line search and update.

cdef void reset_inv_hessian(Climb* c) noexcept nogil:
    cdef Py_ssize_t i
    memset(c.inv_hessian, 0, c.n * c.n * sizeof(double))
    for i in range(c.n):
        c.inv_hessian[i * c.n + i] = 1 / c.curvature[i]


cdef inline bint blocked(const Climb* c, Py_ssize_t i, double move) noexcept nogil:
    return (move <= 0 and c.here.x[i] <= c.lower[i]) or (move >= 0 and c.here.x[i] >= c.upper[i])


cdef bint decouple(Climb* c, Py_ssize_t a) noexcept nogil:
    """Make H that of the other parameters given parameter a. Return whether this changed it."""
    cdef Py_ssize_t i, k, n = c.n
    cdef double* h = c.inv_hessian
    cdef bint coupled = False
    for i in range(n):
        if i != a and h[a * n + i] != 0:
            coupled = True
            for k in range(i + 1):
                if k != a:
                    h[i * n + k] -= h[a * n + i] / h[a * n + a] * h[a * n + k]
                    h[k * n + i] = h[i * n + k]
    for i in range(n):
        if i != a:
            h[a * n + i] = h[i * n + a] = 0
    return coupled


cdef double find_direction(Climb* c) noexcept nogil:
    """Set the direction to H·grad over the parameters free to move, and return its slope."""
    cdef Py_ssize_t i, n = c.n
    cdef bint again = True
    if c.bounded:
        for i in range(n):
            c.held[i] = c.lower[i] == c.upper[i] or (
                blocked(c, i, c.here.grad[i]) and (c.standard or c.here.grad[i] != 0)
            )
            if c.held[i]:
                decouple(c, i)
    while again:
        again = False
        for i in range(n):
            c.direction[i] = 0 if c.held[i] else dot(n, c.inv_hessian + i * n, c.here.grad)
        if c.bounded:
            for i in range(n):
                if blocked(c, i, c.direction[i]):
                    again |= decouple(c, i)
    return dot(n, c.here.grad, c.direction)


cdef void update_inv_hessian(Climb* c, double step) noexcept nogil:
    """The BFGS update for the step from `here` to `best`; none without positive curvature."""
    cdef Py_ssize_t i, k, n = c.n
    cdef double* h = c.inv_hessian
    cdef double* s = c.probe
    cdef double* y = c.change
    cdef double* hy = c.scratch
    cdef double sy, yhy, grow, kept, weight = 1
    for i in range(n):
        s[i] = c.best.x[i] - c.here.x[i]
        y[i] = 0 if c.held[i] else c.here.grad[i] - c.best.grad[i]
    for i in range(n):
        hy[i] = dot(n, h + i * n, y)
    sy = dot(n, s, y)
    yhy = dot(n, y, hy)
    if not (0 < sy < INFINITY and 0 < yhy < INFINITY):
        return
    # The secant gives the mean curvature over the step. The cubic through the two values and slopes
    # gives it at the end, which is where the next step begins.
    if sy > 1e4 * rounding(c, c.here.value):
        weight = 6 * (c.best.value - c.here.value - dot(n, s, c.best.grad)) / sy
        weight = clamp(weight - 2, 0.5, 2)
        rescale(n, y, weight)
        rescale(n, hy, weight)
        sy *= weight
        yhy *= weight * weight
    if c.guess != NULL and not c.central and sy > 1e-2 * c.problem.unit and follow_guide(
        c, s, y, yhy / sy * step * dot(n, s, c.here.grad) / sy, fabs(weight - 1) < 0.2
    ):
        for i in range(n):
            hy[i] = dot(n, h + i * n, y)
        yhy = dot(n, y, hy)
    # BFGS soon mends an H that is too large, but not one that is too small: scale that one up.
    # After the first step this pays only where a step that is too long is cheap to mend; and for a
    # log-likelihood, only once a long climb has shown that the start was far out.
    grow = 1
    if (c.n_iter == 0 or not c.problem.has_grad) and (c.problem.unit == 0 or c.n_iter > 6 + n):
        grow = clamp(sy / yhy, 1, 100)
    if not c.problem.has_grad:
        # The same update on the diagonal of H⁻¹, for which H⁻¹ s = step · grad.
        weight = step / dot(n, c.here.grad, c.direction)
        for i in range(n):
            if not c.held[i]:
                kept = c.curvature[i] - weight * c.here.grad[i] * c.here.grad[i]
                c.curvature[i] = max(kept, 1e-3 * c.curvature[i]) / grow + y[i] / sy * y[i]
    weight = 1 + grow * yhy / sy
    for i in range(n):
        hy[i] *= grow
    for i in range(n):
        for k in range(i + 1):
            h[i * n + k] = h[k * n + i] = (
                grow * h[i * n + k] + (weight * s[i] - hy[i]) / sy * s[k] - s[i] / sy * hy[k]
            )


cdef void move(Climb* c, double step) noexcept nogil:
    """Go to `best`, which lies `step` along the direction."""
    if c.problem.observer != NULL:
        c.problem.observer(
            c.here.x, c.here.value, c.here.grad, c.inv_hessian, step, c.best.x, c.problem.context
        )
    update_inv_hessian(c, step)
    if not c.standard:
        record_step(c)
    copy_point(c.n, &c.here, &c.best)
    c.n_iter += 1
    c.easy_steps = c.easy_steps + 1 if 0.3 < step < 3 else 0


cdef bint advance(Climb* c, double first_step) noexcept nogil:
    """Search along the direction, and return whether a step was taken."""
    cdef double step = line_search(c, first_step)
    if step == 0 or interrupted(c):
        c.easy_steps = 0
        return False
    move(c, step)
    return True
