# The strong-Wolfe line search. Its path follows the direction, and bends along any bound it meets.

cdef double SUFFICIENT = 1e-4   # the share of the predicted gain that a step must realise
cdef double FLATTER = 0.9       # the share of the first slope that may remain

cdef struct Sample:
    double step
    double value    # NaN outside the domain of f
    double slope    # NaN where the gradient was not needed


cdef inline double wall(const Climb* c, Py_ssize_t i) noexcept nogil:
    return c.ceiling[i] if c.direction[i] > 0 else c.floor[i]


cdef inline double step_to_wall(const Climb* c, Py_ssize_t i) noexcept nogil:
    return (wall(c, i) - c.here.x[i]) / c.direction[i] if c.direction[i] != 0 else INFINITY


cdef double place_trial(Climb* c, double step) noexcept nogil:
    """Move the trial point to `step`, and return the gain that the gradient predicts."""
    cdef Py_ssize_t i
    cdef double predicted = 0
    for i in range(c.n):
        c.trial.x[i] = c.here.x[i] + step * c.direction[i]
        if c.bounded:
            if step >= step_to_wall(c, i):
                c.trial.x[i] = wall(c, i)
            c.trial.x[i] = clamp(c.trial.x[i], c.floor[i], c.ceiling[i])
        predicted += c.here.grad[i] * (c.trial.x[i] - c.here.x[i])
    return predicted


cdef double peak(const Sample* a, const Sample* b, double noise) noexcept nogil:
    """Where the curve through two samples is highest: 0 at a, 1 at b, and infinite if nowhere."""
    cdef double width = b.step - a.step, rise = b.value - a.value
    cdef double first = a.slope * width, last = b.slope * width, square, cube, root
    if not isfinite(last):
        return first / (2 * (first - rise)) if first > rise else INFINITY
    if first <= noise:
        return first / (first - last) if first > last else INFINITY
    # The cubic is first·(t + square·t² + cube·t³).
    square = (3 * rise - last) / first - 2
    cube = (last - 2 * rise) / first + 1
    root = sqrt(square * square - 3 * cube) - square
    return 1 / root if root > 0 else INFINITY


cdef void refine(Climb* c, const Sample* low, Sample* now, double limit) noexcept nogil:
    """Move the trial point towards the top of the line, by values alone."""
    cdef double share, step, near = 1.5
    cdef int _attempt
    # The dearer a likelihood's gradient, the smaller a miss that is worth another value.
    if c.problem.unit > 0 and now.value - low.value > 1e-3 * c.problem.unit:
        near = min(near, 1 + 1.0 / c.n)
    for _attempt in range(2):
        share = peak(low, now, 0)
        step = low.step + min(share, 10.0) * (now.step - low.step)
        if 1.005 / near < share < near or step >= limit:
            break
        near = 1.5
        place_trial(c, step)
        if not (find_value(c, &c.trial) and c.trial.value > now.value):
            break
        now[0] = Sample(step, c.trial.value, NAN)
    place_trial(c, now.step)
    c.trial.value = now.value


cdef double line_search(Climb* c, double step) noexcept nogil:
    """Leave a better point in `best` and return its step, or return zero."""
    cdef Py_ssize_t i, n = c.n
    cdef double slope = dot(n, c.here.grad, c.direction), straight = INFINITY
    cdef double noise = (1024 if c.problem.has_grad else 4) * rounding(c, c.here.value)
    cdef double predicted, share, retreat = 0.3, growth = 10
    cdef Sample low = Sample(0, c.here.value, slope), high = Sample(INFINITY, NAN, NAN), now, last
    cdef bint better, level
    cdef int _attempt, level_trials = 0
    if c.bounded:
        for i in range(n):
            straight = min(straight, step_to_wall(c, i))
    last = low
    for _attempt in range(50):
        predicted = place_trial(c, step)
        if step > straight and not predicted > 0:
            step = straight
            predicted = place_trial(c, step)
        if not predicted > 0 or interrupted(c):
            break
        now = Sample(step, NAN, NAN)
        better = level = False
        if isfinite(predicted) and find_value(c, &c.trial):
            now.value = c.trial.value
            # Where values differ only by rounding, the slope alone decides.
            level = predicted <= noise and fabs(now.value - c.here.value) <= noise
            better = level or (
                now.value - c.here.value >= SUFFICIENT * predicted and now.value >= low.value
            )
            if better and not (level or c.problem.has_grad) and step < straight:
                # A gradient will cost n values, so a few spent on the line are well spent.
                refine(c, &low, &now, min(high.step, straight))
                step = now.step
            if better or joint(c):
                if find_gradient(c, &c.trial):
                    now.slope = dot(n, c.trial.grad, c.direction)
                else:
                    now.value = NAN
                    better = False
        if not (c.standard or isfinite(now.value)) and open_bound(c):
            continue
        if better and (step >= straight or fabs(now.slope) <= FLATTER * slope):
            copy_point(n, &c.best, &c.trial)
            return step
        if better and now.slope > 0:
            last, low = low, now
            copy_point(n, &c.best, &c.trial)
        else:
            high = now
        level_trials += level and high.step < INFINITY
        if level_trials > 3 or high.step - low.step <= 1e-3 * low.step:
            break
        if high.step == INFINITY:
            if step > 1e40:
                c.runaway = True
                break
            share = last.step + peak(&last, &low, noise) * (low.step - last.step)
            step = clamp(share, 2 * step, growth * step)
            growth = min(growth * 3, 1e4)
            continue
        if isfinite(high.value):
            share = clamp(peak(&low, &high, noise), retreat / 3, 0.9)
        else:
            share = retreat
        retreat = max(retreat / 3, 1e-4) if low.step == 0 else 0.3
        step = min(low.step + share * (high.step - low.step), straight)
    return low.step if low.value - c.here.value > noise else 0
