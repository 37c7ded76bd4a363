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
# How far from the first minimum others are looked for, besides at λ = 0 and 1.
cdef double OFFSETS[4]
OFFSETS[:] = [-0.5, 0.5, -2.0, 2.0]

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
        # A wild trial step must not spoil the next.
        r.coef[i] = r.coef[i] + parts[i] if math.fabs(parts[i]) < 10.0 else 0.0
    r.bend += r.squares
    return not r.squares < 1e-4 * before


cdef void regress(Regressed* r, double x) noexcept nogil:
    if not sweep(r, x):
        sweep(r, x)


cdef double closeness(const double* x, double* grad, void* context) noexcept nogil:
    cdef Regressed* r = <Regressed*>context
    if x[0] != r.x:
        regress(r, x[0])
    if grad:
        grad[0] = -r.slope / r.unit
    return -0.5 * r.squares / r.unit


cdef double descend(Regressed* r, double* x) noexcept nogil:
    """From the last point to a minimum x. Returns its sum of squares, or inf if none is reached."""
    cdef double grad = NAN, inv_hessian = 1.0
    cdef Problem problem = new_problem(1, closeness, r)
    cdef Outcome outcome
    problem.lower, problem.upper = &r.low, &r.high
    problem.size, problem.has_inv_hessian = 1.0, True
    problem.tolerance = 1e-8 * max(1.0, math.fabs(r.x))
    x[0], r.unit = r.x, r.bend
    if not r.unit > 0 or climb(&problem, x, &grad, &inv_hessian, &outcome) != CONVERGED:
        return INFINITY
    if r.low < x[0] < r.high and not math.fabs(r.slope) < 1e-5 * r.bend * max(1.0, math.fabs(r.x)):
        return INFINITY
    # The last step is taken without another pass.
    return r.squares + r.slope * (x[0] - r.x)


cdef double regression_lambda(
    const Likelihood* likelihood, const Data* y, const double* basis, Py_ssize_t k, double* room,
    double* lmbda, double lower, double upper,
) noexcept nogil:
    """Moves λ to the least sum of squares and returns that, or inf. `room` holds 5 k zeros."""
    cdef double center = typical_value(likelihood), spread = log_spread(likelihood)
    cdef Plan plan
    prepare(&plan, likelihood.kind, 2.0, center)
    cdef double mean_log = log_jacobian(&plan, likelihood.data) / likelihood.summary.total
    cdef Regressed r = Regressed(
        y, likelihood.kind, center, spread, mean_log, basis, k, room, lower * spread,
        upper * spread, NAN, NAN, NAN, NAN, NAN,
    )
    cdef double first = NAN, x = NAN, squares
    regress(&r, lmbda[0] * spread)
    cdef double lowest = descend(&r, &first), best = first
    cdef int i
    if lowest == INFINITY:
        return lowest
    # Other minima come with a close fit or few observations.
    for i in range(6 if lowest < 0.01 or y.n < 10_000 else 0):
        x = min(max(first + OFFSETS[i] if i < 4 else (i - 4) * spread, r.low), r.high)
        if x != best:
            regress(&r, x)
            if r.squares < lowest or r.slope * (x - best) < 0:
                squares = descend(&r, &x)
                if squares < lowest:
                    lowest, best = squares, x
    lmbda[0] = lower if best <= r.low else upper if best >= r.high else best / spread
    return lowest
