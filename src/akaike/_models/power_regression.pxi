# The search for λ under a regression. Part of power_fit.pyx.
#
# Once z is divided by the geometric mean of its slopes, the best λ has the least residual sum of
# squares, which is far nearer a parabola than ℓ is. It can have several minima.

cdef const Lags* LAGS = <const Lags*>table_of("lags")

cdef enum:
    ROWS = 512
    LINE = ROWS + PADDING

# The step in λ × spread from which the slope of z is taken. It is one-sided, to leave z exact.
cdef double POWER_STEP = 5e-8

cdef struct Regressed:
    const Data* y
    int kind
    double center
    double spread       # of the logs; the variable is λ times this
    double mean_log     # about the centre
    const double* basis
    Py_ssize_t k        # its rows
    double* coef        # of z in the basis, and then room for twice as many
    double low          # bounds on the variable
    double high
    # Clipping y to these leaves the residuals as they are, and spares them the rounding of z there.
    double least
    double most
    bint clipped
    double unit         # of the objective
    # The last point, with the sum of squares and half its slope and curvature, the last roughly.
    double x
    double squares
    double slope
    double bend


cdef bint sweep(Regressed* r, double x) noexcept nogil:
    """One pass, which corrects the last coefficients. False if that cancels many digits."""
    cdef double room[3 * LINE + SLACK]
    cdef double* errors = aligned(room)
    cdef double* slopes = errors + LINE
    cdef double* spare = slopes + LINE
    cdef const double* y
    cdef const double* basis
    cdef Plan plans[2]
    cdef double sums[3]
    cdef double lmbda, inv_step = 1.0 / POWER_STEP
    cdef Py_ssize_t i, n, first = 0, k = r.k, stride = r.y.n + PADDING
    cdef double* parts = r.coef + k     # of the errors in the basis, and then of the slopes
    cdef double* part = parts + 2 * k
    for i in range(2):
        lmbda = (x + i * POWER_STEP) / r.spread
        prepare(&plans[i], r.kind, lmbda, r.center)
        standardize(
            &plans[i], 0.0,
            (r.kind + math.fabs(r.center)) * r.spread * math.exp((lmbda - 1.0) * r.mean_log),
        )
    memset(room, 0, sizeof(room))
    memset(parts, 0, 2 * k * sizeof(double))
    r.x, r.squares, r.slope, r.bend = x, 0.0, 0.0, 0.0
    while first < r.y.n:
        n, basis = min(<Py_ssize_t>ROWS, r.y.n - first), r.basis + first
        y = read(r.y, first, n, spare)
        if r.clipped:
            for i in range(n):
                spare[i] = min(max(y[i], r.least), r.most)
            y = spare
        KERNELS.forward(y, errors, n, <const double*>&plans[0])
        KERNELS.forward(y, slopes, n, <const double*>&plans[1])
        LAGS.combine(basis, stride, n, k, r.coef, spare)
        for i in range(n):
            slopes[i] = (slopes[i] - errors[i]) * basis[i] * inv_step
            errors[i] = errors[i] * basis[i] - spare[i]
        LAGS.project(basis, stride, n, k, errors, part)
        LAGS.project(basis, stride, n, k, slopes, part + k)
        for i in range(2 * k):
            parts[i] += part[i]
        LAGS.project(errors, LINE, n, 2, errors, sums)
        LAGS.project(slopes, LINE, n, 1, slopes, sums + 2)
        r.squares, r.slope, r.bend = r.squares + sums[0], r.slope + sums[1], r.bend + sums[2]
        first += n
    cdef double before = r.squares
    for i in range(k):
        r.squares -= parts[i] * parts[i]
        r.slope -= parts[i] * parts[k + i]
        r.bend -= parts[k + i] * parts[k + i]
        r.coef[i] += parts[i]
    r.bend += r.squares
    return not r.squares < 1e-4 * before


cdef void regress(Regressed* r, double x) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(r.k):
        if not math.fabs(r.coef[i]) < 10.0:  # A wild trial step must not spoil the next.
            r.coef[i] = 0.0
    if not sweep(r, x):
        sweep(r, x)


cdef double closeness(const double* x, double* grad, void* context) noexcept nogil:
    cdef Regressed* r = <Regressed*>context
    if x[0] != r.x:
        regress(r, x[0])
    if grad:
        grad[0] = -r.slope / r.unit
    return -0.5 * r.squares / r.unit


cdef double descend(Regressed* r, double exact, double* x) noexcept nogil:
    """From the last point to a minimum x. Returns its sum of squares, or inf if none is reached.

    A sum below `exact` times its curvature is 0.
    """
    cdef double grad = NAN, inv_hessian = 1.0
    cdef Problem problem = new_problem(1, closeness, r)
    cdef Outcome outcome
    problem.lower, problem.upper = &r.low, &r.high
    problem.size, problem.has_inv_hessian = 1.0, True
    problem.tolerance = 1e-8 * max(1.0, math.fabs(r.x))
    x[0], r.unit = r.x, r.bend
    if not r.unit > 0:
        return INFINITY
    cdef bint converged = climb(&problem, x, &grad, &inv_hessian, &outcome) == CONVERGED
    # The last step is taken without another pass.
    cdef double squares = r.squares + r.slope * (x[0] - r.x) if converged else r.squares
    if squares <= max(exact * r.bend, 1e-22) < INFINITY:
        return 0.0
    if r.low < x[0] < r.high and not math.fabs(r.slope) < 1e-5 * r.bend * max(1.0, math.fabs(r.x)):
        return INFINITY
    return squares if converged else INFINITY


cdef double absorb_level(Regressed* r, double level, double side) noexcept nogil:
    """The next value inwards, if X fits the indicator of y = level exactly; otherwise NaN."""
    cdef double buffer[ROWS]
    cdef const double* y
    cdef double* coef = r.coef + r.k
    cdef double error, explained = 0.0, squares = 0.0, inner = -INFINITY
    cdef Py_ssize_t i, j, n, first = 0, stride = r.y.n + PADDING
    memset(coef, 0, r.k * sizeof(double))
    while first < r.y.n:
        n = min(<Py_ssize_t>ROWS, r.y.n - first)
        y = read(r.y, first, n, buffer)
        for i in range(n):
            if y[i] == level:
                for j in range(r.k):
                    coef[j] += r.basis[first + i] * r.basis[j * stride + first + i]
        first += n
    for j in range(r.k):
        explained += coef[j] * coef[j]
    if explained < 0.999 * coef[0]:  # coef[0] is the indicator's own sum of squares
        return NAN
    for i in range(r.y.n):
        y = read(r.y, i, 1, buffer)
        error = r.basis[i] if y[0] == level else 0.0
        for j in range(r.k):
            error -= coef[j] * r.basis[j * stride + i]
        squares += error * error
        if inner < side * y[0] < side * level:
            inner = side * y[0]
    return side * inner if squares < 1e-20 * coef[0] else NAN


cdef bint runs_off(Regressed* r, double* end, double side) noexcept nogil:
    """Whether the squares tend to 0 as λ goes to side × ∞. Moves `end` past the levels X fits.

    They grow as exp(2 λ d), where d is from the mean log to the first level that X cannot fit.
    """
    cdef double inner
    while side * (log_gap(r.kind, end[0], r.center) - r.mean_log) > 1e-13 * r.spread:
        inner = absorb_level(r, end[0], side)
        if math.isnan(inner):
            return False
        end[0], r.clipped = inner, True
    return True


cdef double regression_lambda(
    const Likelihood* likelihood, const Data* y, const double* basis, Py_ssize_t k, double* room,
    double* lmbda, double lower, double upper,
) noexcept nogil:
    """Moves λ, perhaps to ±∞, to the least sum of squares. `room` holds 5 k zeros.

    Returns that sum, which is 0 if ℓ is unbounded; or inf if no minimum is reached.
    """
    cdef double center = typical_value(likelihood), spread = log_spread(likelihood)
    cdef Plan plan
    prepare(&plan, likelihood.kind, 2.0, center)
    cdef double mean_log = log_jacobian(&plan, likelihood.data) / likelihood.summary.total
    cdef Regressed r = Regressed(
        y, likelihood.kind, center, spread, mean_log, basis, k, room, lower * spread,
        upper * spread, likelihood.summary.low, likelihood.summary.high, False, NAN, NAN, NAN, NAN,
        NAN,
    )
    cdef double first = NAN, x = NAN, squares
    cdef bint falls = runs_off(&r, &r.least, -1.0), rises = runs_off(&r, &r.most, 1.0)
    if falls and rises:
        return 0.0
    if (falls and lower == -INFINITY) or (rises and upper == INFINITY):
        lmbda[0] = lower if falls else upper
        return 0.0
    regress(&r, lmbda[0] * spread)
    # If the residuals can only grow or shrink together, they may vanish at any λ, however far.
    cdef double parallel = r.slope * r.slope / (r.squares * (r.bend - r.squares))
    cdef bint one_way = y.n == k + 1 or parallel > 1.0 - 1e-8
    cdef double exact = 1e-9 if one_way else 1e-22, growth = 1.4 if one_way else 4.0
    cdef double lowest = descend(&r, exact, &first), best = first
    cdef int i
    # Other minima come with a close fit or few observations. Try λ = 0 and 1, and then ever
    # further to each side of the first.
    for i in range(-2, 30 if one_way else 4 if lowest < 0.01 or y.n < 10_000 else -2):
        x = (i + 2) * spread if i < 0 else first + (i % 2 - 0.5) * math.pow(growth, i // 2)
        x = min(max(x, r.low), r.high)
        if x != best and 0 < lowest < INFINITY:
            regress(&r, x)
            if one_way or r.squares < lowest or r.slope * (x - best) < 0:
                squares = descend(&r, exact, &x)
                if squares < lowest:
                    lowest, best = squares, x
    if falls or rises:
        regress(&r, r.low if falls else r.high)
        if r.squares < lowest:
            lowest, best = r.squares, r.x
    lmbda[0] = lower if best <= r.low else upper if best >= r.high else best / spread
    return lowest
