# The state of one climb, and the evaluation of f and its gradient.

cdef enum:
    VECTORS = 20        # arrays of length n in a Climb
    STACK_DOUBLES = 32 * (32 + VECTORS)

cdef struct Point:
    double* x
    double* grad
    double value

cdef struct Climb:
    const Problem* problem
    Py_ssize_t n
    Py_ssize_t n_iter
    Py_ssize_t n_evals
    bint standard       # the problem is in standard units
    bint bounded
    bint careful        # there is no climb, and H is measured to as many digits as can be had
    Point here
    Point trial
    Point best          # the result of a line search
    double* inv_hessian
    double* direction
    double* lower       # the bounds, moved inwards where f is not finite on them
    double* upper
    double* floor       # how far towards the bounds this step may go
    double* ceiling
    double* approaches  # the run of steps towards a bound on which f looked regular
    double* held        # 1 for a parameter held on a bound
    double* start
    double* span        # the greatest distance from the start so far
    double* curvature   # the diagonal of H⁻¹
    double* basis       # row j is a conjugate direction, and is zero after element j
    double* bend        # minus the second difference of f along each row of the basis
    double* rise        # f(x + row) - f(x)
    double* slope       # the derivative along each row
    double* probe
    double* change
    double* scratch
    double* hessian     # the caller's Hessian, or NULL
    double* guess       # room for the guide's guess, or NULL
    bint central        # difference gradients are central, along the basis
    bint bends_hold     # x is within a step of where the bends were measured
    Py_ssize_t easy_steps   # the run of steps whose length H foretold
    bint runaway        # a line search found no end to the rise
    bint uneven         # values within the measured steps stray from the parabola: suspect noise
    double climbed      # the gain since the start
    double noise        # the noise measured in f, or zero
    double noisy_value  # f where that was measured
    double relief       # the range of f over which its shape is known to matter
    double* heap


cdef bint open_climb(Climb* c, const Problem* problem, double* stack) noexcept nogil:
    """Lay out the arrays, on `stack` if they fit. The caller frees `c.heap`."""
    cdef Py_ssize_t i, n = problem.n
    cdef Py_ssize_t count = n * (VECTORS + (2 * n if problem.hessian or problem.guide else n))
    cdef double* memory = stack
    memset(c, 0, sizeof(Climb))
    if count > STACK_DOUBLES:
        memory = c.heap = <double*>malloc(count * sizeof(double))
        if memory == NULL:
            return False
    memset(memory, 0, VECTORS * n * sizeof(double))
    cdef double** vectors[VECTORS]
    vectors[:] = [
        &c.trial.x, &c.trial.grad, &c.best.x, &c.best.grad, &c.direction, &c.lower, &c.upper,
        &c.floor, &c.ceiling, &c.approaches, &c.held, &c.start, &c.span, &c.curvature, &c.bend,
        &c.rise, &c.slope, &c.probe, &c.change, &c.scratch,
    ]
    for i in range(VECTORS):
        vectors[i][0] = memory + i * n
    c.basis = memory + VECTORS * n
    if problem.hessian != NULL:
        c.hessian = c.basis + n * n
    elif problem.guide != NULL and not problem.has_grad:
        c.guess = c.basis + n * n
    c.problem = problem
    c.n = n
    c.standard = problem.size > 0
    c.relief = problem.size + problem.unit
    for i in range(n):
        c.floor[i] = c.lower[i] = problem.lower[i] if problem.lower != NULL else -INFINITY
        c.ceiling[i] = c.upper[i] = problem.upper[i] if problem.upper != NULL else INFINITY
        c.bounded |= isfinite(c.lower[i]) or isfinite(c.upper[i])
        c.curvature[i] = problem.size
    return True


cdef inline void copy(Py_ssize_t n, double* target, const double* source) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        target[i] = source[i]


cdef inline void copy_point(Py_ssize_t n, Point* target, const Point* source) noexcept nogil:
    copy(n, target.x, source.x)
    copy(n, target.grad, source.grad)
    target.value = source.value


cdef inline bint all_finite(Py_ssize_t n, const double* a) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        if not isfinite(a[i]):
            return False
    return True


cdef inline bint interrupted(const Climb* c) noexcept nogil:
    return c.problem.interrupted != NULL and c.problem.interrupted[0]


cdef inline bint joint(const Climb* c) noexcept nogil:
    """Whether the gradient comes with the value."""
    return c.problem.has_grad and c.problem.gradient == NULL


cdef inline double evaluate(Climb* c, const double* x, double* grad) noexcept nogil:
    if interrupted(c):
        return NAN
    c.n_evals += 1
    return c.problem.objective(x, grad, c.problem.context)


cdef inline bint find_value(Climb* c, Point* point) noexcept nogil:
    point.value = evaluate(c, point.x, point.grad if joint(c) else NULL)
    return isfinite(point.value)


cdef bint find_gradient(Climb* c, Point* point) noexcept nogil:
    """Complete a point whose value has been found."""
    if interrupted(c):
        return False
    if not c.problem.has_grad:
        difference_gradient(c, point)
    elif not joint(c):
        c.problem.gradient(point.x, point.grad, c.problem.context)
    return all_finite(c.n, point.grad)


cdef inline double rounding(const Climb* c, double value) noexcept nogil:
    """The error to expect in a value of f."""
    return max(c.noise, DBL_EPSILON * (fabs(value) + c.relief) + DBL_MIN)
