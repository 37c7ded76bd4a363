# What a climb learns of a problem whose scales it was not told: the relief and noise of f, and
# whether f is regular at a bound.

cdef enum:
    APPROACHES = 3      # steps towards a bound before one may land on it


cdef void find_relief(Climb* c) noexcept nogil:
    """The least of the gain so far and of the falls in f over the distances that x spans."""
    cdef Py_ssize_t i
    cdef double widest = 0, size, variance
    if c.problem.unit > 0 or c.n_iter == 0:
        return
    c.relief = c.climbed
    for i in range(c.n):
        if c.span[i] > 0 and not c.held[i]:
            variance = c.inv_hessian[i * c.n + i]
            size = max(fabs(c.here.x[i]), 1e-5 * c.span[i])
            c.relief = min(c.relief, size / variance * size)
            widest = max(widest, c.span[i] / variance * c.span[i])
    c.relief = clamp(c.relief, 0, widest)


cdef void record_step(Climb* c) noexcept nogil:
    """Take note of the step from `here` to `best`."""
    cdef Py_ssize_t i
    cdef double gain = c.best.value - c.here.value, bound, before, after
    if gain <= 16 * rounding(c, c.here.value):
        gain = 0
        for i in range(c.n):
            gain += (c.here.grad[i] + c.best.grad[i]) / 2 * (c.best.x[i] - c.here.x[i])
    c.climbed += max(gain, 0.0)
    for i in range(c.n):
        c.span[i] = max(c.span[i], fabs(c.best.x[i] - c.start[i]))
        if c.best.x[i] == c.floor[i] or c.best.x[i] == c.ceiling[i]:
            # The gain left, gradient × distance, shrinks unless f is singular at the bound.
            bound = c.lower[i] if c.best.x[i] == c.floor[i] else c.upper[i]
            before = c.here.grad[i] * (bound - c.here.x[i])
            after = c.best.grad[i] * (bound - c.best.x[i])
            c.approaches[i] = c.approaches[i] + 1 if 0 < after <= 0.6 * before else 0
        elif not fabs(c.best.x[i] - c.here.x[i]) < fabs(c.direction[i]) / 2:
            c.approaches[i] = 0


cdef inline double stop_short(double x, double bound, double approaches) noexcept nogil:
    if approaches >= APPROACHES or not isfinite(bound) or fabs(x - bound) <= least_step(x):
        return bound
    return bound + (x - bound) * (0.1 if approaches == 0 else 0.01 if approaches == 1 else 1e-6)


cdef void set_walls(Climb* c) noexcept nogil:
    """Keep the next step off the bounds, until f has shown that it is regular there."""
    cdef Py_ssize_t i
    for i in range(c.n):
        c.floor[i] = stop_short(
            c.here.x[i], c.lower[i], c.approaches[i] if c.here.grad[i] < 0 else 0
        )
        c.ceiling[i] = stop_short(
            c.here.x[i], c.upper[i], c.approaches[i] if c.here.grad[i] > 0 else 0
        )


cdef bint open_bound(Climb* c) noexcept nogil:
    """Move inwards, by a hair, each bound on which the trial point failed; return whether any."""
    cdef Py_ssize_t i
    cdef double x, bound, inside
    cdef bint moved = False
    for i in range(c.n):
        x, bound = c.here.x[i], c.trial.x[i]
        if c.approaches[i] < APPROACHES or x == bound:
            continue
        inside = nextafter(bound + 1e-9 * (x - bound), x)
        if c.problem.lower != NULL and bound == c.problem.lower[i]:
            c.floor[i] = c.lower[i] = inside
            moved = True
        elif c.problem.upper != NULL and bound == c.problem.upper[i]:
            c.ceiling[i] = c.upper[i] = inside
            moved = True
    return moved


cdef bint measure_noise(Climb* c) noexcept nogil:
    """Read the noise of f from third differences; return whether it is more than was thought."""
    cdef Py_ssize_t i, k, n = c.n
    cdef double rises[13]
    cdef double noise = 0, spacing = 1e-2
    cdef int changes, flips, even_runs = 0
    for i in range(n):
        c.change[i] = 0
        if not c.held[i]:
            c.change[i] = max(fabs(c.basis[i * n + i]), least_step(c.here.x[i]))
            if c.upper[i] - c.here.x[i] < c.here.x[i] - c.lower[i]:
                c.change[i] *= -1
    # A value that is rounded coarsely does not change at all over a short spacing.
    while noise == 0 and spacing < 1e14 and even_runs < 2:
        changes = 0
        for k in range(13):
            rises[k] = rise_along(c, &c.here, c.change, (k + 1) * spacing)
            if not isfinite(rises[k]):
                return False
            changes += k > 0 and rises[k] != rises[k - 1]
            if k == 2 and changes == 0:
                break
        spacing *= 10
        if changes < 8:
            continue
        even_runs, flips = even_runs + 1, 0
        for k in range(10):
            rises[k] = rises[k + 3] - 3 * (rises[k + 2] - rises[k + 1]) - rises[k]
            flips += k > 0 and not rises[k] * rises[k - 1] > 0
        if flips < 2:   # They are the third derivative's, so any noise needs a closer look.
            spacing /= 1e3
            continue
        for k in range(10):
            rises[k] = fabs(rises[k])
        # A kink or a jump upsets three of them, so those are passed over.
        sort(&rises[0], &rises[10])
        noise = rises[6] / 2
    if not noise > 4 * rounding(c, c.here.value):
        return False
    c.noise, c.noisy_value = noise, c.here.value
    return True


cdef bint suspect_cancellation(Climb* c) noexcept nogil:
    """Allow for terms as large as the climb that cancel within f, as in cos(x) - 1.

    Return whether their rounding is more than was thought.
    """
    cdef double noise = DBL_EPSILON * c.climbed
    cdef Py_ssize_t j
    if c.problem.has_grad or c.problem.unit > 0 or not noise > 4 * rounding(c, c.here.value):
        return False
    if fabs(c.here.value) > 1e-5 * c.climbed:
        return False
    for j in range(c.n):
        # The longer steps that noise calls for must not stride over a real saddle.
        if c.bend[j] < 0 and (
            fabs(c.basis[j * c.n + j]) * sqrt(noise / -c.bend[j]) > 1e-6 * c.span[j]
        ):
            return False
    c.noise, c.noisy_value = noise, INFINITY
    return True
