# One climb of a family's likelihood, from one start.

cdef inline void add_sums(
    Mode mode, const Data* data, const double* consts, double* sums
) noexcept nogil:
    cdef double more[N_SUMS]
    cdef int j
    if data.n:
        sum_terms(TABLE, mode, data, consts, more)
        for j in range(N_SUMS):
            sums[j] += more[j]


cdef double objective(const double* theta, double* grad, void* context) noexcept nogil:
    cdef Ascent* a = <Ascent*>context
    cdef Mode mode = SCORE if grad else FOR_LOGLIK
    cdef double[MAX_PARAMS] working, slopes, drags, score
    cdef double sums[N_SUMS]
    cdef double consts[N_CONSTS]
    cdef double value
    cdef int j
    follow_anchor(a, theta, working, slopes, drags)
    set_consts(TABLE, a.family, working, a.origin, consts)
    if not isfinite(consts[CONSTANT]):
        return -INFINITY
    sum_terms(TABLE, mode, <const Data*>&a.pilot if a.on_pilot else a.data, consts, sums)
    if a.on_pilot:
        for j in range(N_SUMS):
            sums[j] *= (a.summary.total - a.pile_weight) / a.pilot.n
        add_sums(mode, &a.extremes, consts, sums)
        add_sums(mode, &a.pile, consts, sums)
    # The unit's logarithm is a constant that would only add rounding.
    value = sums[VALUE] + sums[COUNT] * (consts[CONSTANT] + log(a.unit))
    if grad:
        memcpy(a.last_theta, theta, a.n_free * sizeof(double))
        memcpy(a.last_sums, sums, sizeof(sums))
        a.last_inv = consts[INV]
        a.family.score(consts, sums, score)
        for j in range(a.n_free):
            grad[j] = score[a.free[j]] * slopes[j]
            if not isnan(a.anchor):
                grad[j] += score[a.family.n_params - 2] * drags[a.free[j]]
    if a.correction and isfinite(value):
        value += add_correction(a, theta, slopes, drags, grad)
    if grad and value > a.highest and a.family.roles[a.free[0]] == TAIL_SHAPE:
        a.highest = value
        a.n_at_limit = a.n_at_limit + 1 if theta[0] < -0.9999 and grad[0] < 0.0 else 0
        a.given_up |= a.n_at_limit >= 4
    return value


cdef void hessian(const double* theta, double* out, void* context) noexcept nogil:
    """For a curved family, whose θ is a location and a log scale, or Weibull's −log scale."""
    cdef Ascent* a = <Ascent*>context
    cdef const double* s = a.last_sums + <int>SUMS
    cdef double[MAX_PARAMS] grad, factors
    cdef int[MAX_PARAMS] order
    cdef int j, k
    if memcmp(theta, a.last_theta, a.n_free * sizeof(double)):
        objective(theta, grad, a)
    # −ℓ″ by the number of times that the log scale enters: Σψ′, Σ(ψ′z + ψ) and Σ(ψ′z² + ψz).
    cdef double[3] bends = [s[2], s[3] + s[0], s[4] + s[1]]
    for k in range(a.n_free):
        order[k] = is_logarithmic(a.family.roles[a.free[k]])
        factors[k] = 1.0 if a.family.roles[a.free[k]] == SCALE else -1.0
        if not order[k]:
            factors[k] = a.last_inv * a.unit
        for j in range(k + 1):
            out[k * a.n_free + j] = -factors[j] * factors[k] * bends[order[j] + order[k]]
            out[j * a.n_free + k] = out[k * a.n_free + j]


cdef inline double to_loglik(const Ascent* a, double value) noexcept nogil:
    """Undoes the objective's change of units."""
    value -= (a.summary.total + a.extremes.n * a.on_pilot) * log(a.unit)
    return value if isfinite(value) else -INFINITY


cdef double loglik_at(Ascent* a, const double* params) noexcept nogil:
    cdef double[MAX_PARAMS] theta, lower, upper
    standard_units(a, params, theta, lower, upper)
    return to_loglik(a, objective(theta, NULL, a))


cdef bint widen(const Ascent* a, int attempt, double* p) noexcept nogil:
    """Moves the free parameters toward a density that reaches further, if any can."""
    cdef int j = free_with_role(a.family, a.fixed, SCALE)
    if j >= 0:
        p[j] *= 4.0
        return True
    cdef bint moved = False
    cdef double step = 0.5 * a.unit * min(2.0 ** attempt / a.size, 1.0)
    for j in range(a.family.n_params):
        if not isnan(a.fixed[j]):
            continue
        if a.family.roles[j] == TAIL_SHAPE or a.family.roles[j] == POSITIVE:
            p[j] *= 0.4
        elif a.family.roles[j] == LOWER_END:
            p[j] -= step
        elif a.family.roles[j] == UPPER_END:
            p[j] += step
        else:
            continue
        moved = True
    return moved


cdef bint improve(Ascent* a, const double* trial, double* params, double* loglik) noexcept nogil:
    cdef double value = loglik_at(a, trial)
    if not value > loglik[0]:
        return False
    loglik[0] = value
    memcpy(params, trial, MAX_PARAMS * sizeof(double))
    return True


cdef bint mend_start(Ascent* a, double* params) noexcept nogil:
    """Rescues a start that leaves values outside its support, or far out in a thin tail."""
    cdef double trial[MAX_PARAMS]
    cdef double loglik = loglik_at(a, params)
    cdef int j, attempt
    if loglik > -a.size * (log(a.sketch.spread) + 6.0):
        return True
    memcpy(trial, params, sizeof(trial))
    for attempt in range(100 if a.correction else 1000):
        if not widen(a, attempt, trial):
            break
        if not improve(a, trial, params, &loglik) and loglik > -INFINITY:
            break
    j = max(
        free_with_role(a.family, a.fixed, LOCATION), free_with_role(a.family, a.fixed, EXP_LOCATION)
    )
    if j >= 0:
        memcpy(trial, params, sizeof(trial))
        trial[j] = a.summary.low
        improve(a, trial, params, &loglik)
        trial[j] = a.summary.high
        improve(a, trial, params, &loglik)
    return loglik > -INFINITY


cdef bint is_spike(const Ascent* a) noexcept nogil:
    """Whether the density has narrowed onto one value, far inside the gap to any other."""
    cdef const double* x = a.sketch.sorted
    cdef Py_ssize_t i, near = 0
    # With fewer parameters, only the generalised Pareto can, and only at a value of zero.
    if a.family.n_params < 3 and not (a.family.roles[0] == TAIL_SHAPE and a.summary.low == 0.0):
        return False
    for i in range(a.sketch.n):
        near += fabs(x[i] - a.origin) < 1e4 * a.unit and (i == 0 or x[i] != x[i - 1])
    return near < 2


cdef inline bint is_truncated(const Ascent* a) noexcept nogil:
    return a.correction and (isfinite(a.window[0]) or isfinite(a.window[1]))


cdef bint is_level(const Ascent* a, const double* inv_hessian) noexcept nogil:
    """Whether one observation's information would leave an error of a thousand standard units."""
    cdef int k
    for k in range(a.n_free):
        if not inv_hessian[k * a.n_free + k] * a.summary.total < 1e6:
            return True
    return False


cdef bint is_plateau(Ascent* a, const Problem* problem, const double* theta) noexcept nogil:
    """Under truncation, ℓ can level off as parameters run away, which looks like convergence."""
    cdef double inv_hessian[MAX_PARAMS * MAX_PARAMS]
    cdef double far[MAX_PARAMS]
    cdef double top
    cdef int j, k, way, n = a.n_free
    for k in range(n):
        if a.family.roles[a.free[k]] == LOWER_END or a.family.roles[a.free[k]] == UPPER_END:
            return False
    measure_inv_hessian(problem, theta, inv_hessian)
    if is_level(a, inv_hessian):
        return True
    top = objective(theta, NULL, a)
    for k in range(n):
        # A long step along the ridge must go down, each way.
        for way in range(-2, 3, 4):
            for j in range(n):
                far[j] = theta[j] + way * inv_hessian[k * n + j] / inv_hessian[k * n + k]
            if fabs(objective(far, NULL, a) - top) < 1e-7 * a.summary.total:
                return True
    return False


cdef int ascend(Ascent* a, double* params, double* loglik) noexcept nogil:
    """Climbs from `params`, leaves there the last point, and returns a code."""
    cdef double[MAX_PARAMS] theta, lower, upper, grad, working, slopes, drags
    cdef double inv_hessian[MAX_PARAMS * MAX_PARAMS]
    cdef double unit, gap
    cdef Outcome outcome
    cdef Role role
    cdef bint converged, cut_short, settled = False
    cdef int k, _round, code = OK
    standard_units(a, params, theta, lower, upper)
    cdef Problem problem = new_problem(a.n_free, objective, a)
    problem.lower, problem.upper, problem.size = &lower[0], &upper[0], a.size
    problem.interrupted = &a.given_up
    problem.observer, a.n_steps = watch_wall, 0
    problem.max_iter = 80 if a.correction else 300
    # Long data needs more digits, so as to give the same ones however it is divided.
    problem.tolerance = (
        1e-4 if a.on_pilot else 1e-7 if a.correction else 1e-8 if not a.pilot.n
        else 1e-12 if a.data.remote else 1e-10
    )
    if a.family.curved and a.pilot.n and not (a.on_pilot or a.correction):
        # With the exact Hessian each pass doubles the digits, so the last step can be longer.
        problem.hessian, problem.tolerance = hessian, 1e-7 if a.data.remote else 1e-5
    for _round in range(4 if a.correction else 100):
        if a.sketch.n >= MANY or _round:
            drop_anchor(a, theta, lower, upper)
        if a.pilot.n and not a.on_pilot and not problem.hessian:
            a.highest, a.given_up = INFINITY, False
            a.on_pilot = True
            problem.has_inv_hessian = (
                measure_inv_hessian(&problem, theta, inv_hessian) and not is_level(a, inv_hessian)
            )
            a.on_pilot = False
        a.highest, a.n_at_limit, a.n_at_wall, a.given_up = -INFINITY, 0, 0, False
        converged = climb(&problem, theta, grad, inv_hessian, &outcome) == CONVERGED
        loglik[0] = to_loglik(a, outcome.value)
        if loglik[0] == -INFINITY:
            return NOT_REACHED
        follow_anchor(a, theta, working, slopes, drags)
        gap = wall_gap(a, working)
        if gap < LEAST_GAP:
            return NOT_REACHED
        # An anchor that has lost its wall may have held the climb back.
        cut_short = a.given_up or (gap == INFINITY and not isnan(a.anchor))
        to_public(a.family, working, a.origin, params)
        code = OK
        for k in range(a.n_free):
            role = a.family.roles[a.free[k]]
            if role == TAIL_SHAPE and theta[k] <= (-1.0 if converged else -0.9):
                return SHAPE_LIMIT
            if theta[k] == (upper[k] if role == UPPER_END else lower[k]):
                code = BOUNDARY
            # These bounds are only this round's, and the unit need not have changed with them.
            if role == SCALE or role == LOCATION:
                cut_short |= theta[k] == lower[k]
            cut_short |= theta[k] == upper[k] and (role == LOCATION or role == NON_NEGATIVE)
        # The tolerance means little if the units have changed much, so climb again in new ones.
        unit = a.unit
        standard_units(a, params, theta, lower, upper)
        settled = 0.1 < a.unit / unit < 10.0 and not cut_short
        if settled:
            break
        if a.unit < unit and is_spike(a):
            return COLLAPSE
    if converged and settled and not (is_truncated(a) and is_plateau(a, &problem, theta)):
        return code
    return NOT_REACHED
