# The search for the best λ. Part of power_likelihood.pyx.

cdef struct Search:
    const Likelihood* likelihood
    Route route
    double unit     # the search runs on λ × unit
    Spread* last


cdef double objective(const double* x, double* grad, void* context) noexcept nogil:
    cdef Search* search = <Search*>context
    measure(search.likelihood, x[0] / search.unit, search.route, search.last)
    if grad:
        grad[0] = search.last.slope / search.unit
    return search.last.loglik


cdef bint ascend(
    Search* search, double lower, double upper, double* lmbda, double* inv_hessian
) noexcept nogil:
    """Climbs from λ within the bounds; returns whether the maximum was reached."""
    cdef double x = lmbda[0] * search.unit, grad = NAN
    cdef double low = lower * search.unit, high = upper * search.unit
    cdef Problem problem = new_problem(1, objective, search)
    cdef Outcome outcome
    problem.lower, problem.upper, problem.size, problem.has_inv_hessian = &low, &high, 1.0, True
    problem.tolerance = 1e-8 * max(1.0, fabs(x))
    cdef Stop stop = climb(&problem, &x, &grad, inv_hessian, &outcome)
    lmbda[0] = lower if x <= low else upper if x >= high else x / search.unit
    # The likelihood is concave, so a step that rounding hides is a maximum too.
    return stop == CONVERGED or fabs(grad * inv_hessian[0]) < 1e-6 * max(1.0, fabs(x))


cdef double asymptote(const Tail* tail, double lmbda) noexcept nogil:
    """Where the maximum would be if it lay far beyond `lmbda`.

    For a large power, ℓ / n tends to log |power| − |power| d, where d is the distance from the
    mean log to the end that is stretched.
    """
    cdef double side = math.copysign(1.0, power_of(tail, lmbda))
    return power_of(tail, side / (tail.unit * max(1.0 - side * tail.mean, 1e-12)))


cdef double newton_step(const Tail* tail, double* inv_hessian) noexcept nogil:
    """The λ that one step of Newton's method reaches from power 0, by the logs' central moments."""
    cdef double m = tail.mean, m2 = max(tail.variance, 1e-14)
    cdef double m3 = 6.0 * tail.first[2] - m * (3.0 * m2 + m * m)
    cdef double m4 = 24.0 * tail.first[3] - m * (4.0 * m3 + m * (6.0 * m2 + m * m))
    inv_hessian[0] = 1.0 / max((7.0 / 12.0 * m4 - 0.5 * m3 * m3 / m2) / (m2 * m2) - 0.25, 0.3)
    return power_of(tail, -0.5 * m3 * inv_hessian[0] / (m2 * m2 * tail.unit))


cdef int find_lambda(
    const Likelihood* likelihood, double lower, double upper, Spread* spread
) noexcept nogil:
    cdef Search search = Search(likelihood, BY_SERIES, log_spread(likelihood), spread)
    cdef const Tail* tail = &likelihood.tails[0]
    cdef double low = lower, high = upper, reach, inv_hessian = 1 / 1.5  # as for normal logs
    cdef double lmbda = 1.0 if likelihood.n_tails == 2 else newton_step(tail, &inv_hessian)
    cdef bint found = False
    cdef int i
    if search.unit < 1e-305:  # λ would overflow
        return NOT_REACHED
    for i in range(likelihood.n_tails):
        tail = &likelihood.tails[i]
        reach = tail.terms / (6.0 * tail.unit)
        low, high = max(low, power_of(tail, 0) - reach), min(high, power_of(tail, 0) + reach)
    if low <= high:
        found = ascend(&search, low, high, &lmbda, &inv_hessian)
        if (lmbda == low and low > lower) or (lmbda == high and high < upper):
            found = False
            if likelihood.n_tails == 1:
                lmbda = asymptote(tail, lmbda)
                inv_hessian = (power_of(tail, lmbda) * search.unit) ** 2
        elif found:
            if spread.lmbda != lmbda:
                measure(likelihood, lmbda, BY_SERIES, spread)
            found = is_exact(spread)
    if not found:
        search.route = BY_PASS
        if not ascend(&search, lower, upper, &lmbda, &inv_hessian):
            return NOT_REACHED
        # The last pass will do if it is within the tolerance.
        reach = 0 if lmbda == lower or lmbda == upper else max(1 / search.unit, fabs(lmbda))
        if not fabs(spread.lmbda - lmbda) <= 1e-8 * reach:
            measure(likelihood, lmbda, BY_PASS, spread)
    if not math.isfinite(spread.loglik):
        return NOT_REACHED
    return BOUNDARY if lmbda == lower or lmbda == upper else OK
