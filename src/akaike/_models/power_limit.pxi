# How far λ may go before rounding the output loses a column's values. Part of power_columns.pyx.

cdef enum:
    MAX_OUTLIERS = 256

# How exactly some of a column's values must come back from an output of its type: the two ends,
# zero for data of both signs, and any outliers. Between those the error is smaller.
cdef struct Demand:
    double rounding     # half a unit in the last place, relative
    double ceiling
    double tolerance
    double safest       # the log keeps values of one sign to one precision; λ = 1 changes nothing
    int n_ends
    double ends[3 + 2 * MAX_OUTLIERS]
    double allowed[3 + 2 * MAX_OUTLIERS]


cdef double allowance(
    int kind, const Summary* summary, double rounding, double tolerance, double y
) noexcept nogil:
    # Relative to the value; but Yeo-Johnson's zero has no size, and an offset lends none.
    cdef double size = max(fabs(y), kind * min(1.0, summary.sd))
    # Never ask for more than the input holds, or much more than plain standardising keeps.
    return max(
        min(tolerance * size, min(100 * tolerance, 0.01) * (summary.high - summary.low)),
        rounding * fabs(y),
        100 * rounding * max(fabs(y - summary.mean), summary.sd),
    )


cdef inline double leeway(int kind, double lmbda, double y) noexcept nogil:
    """An error that leaves y well inside the transform's range, so that it has an inverse."""
    cdef double power = lmbda if y >= 0 else 2.0 - lmbda
    if kind != BOX_COX and power >= 0:
        return INFINITY
    return 0.1 * (kind + fabs(y)) / max(fabs(power), 1.0)


cdef void set_demand(int kind, const Summary* summary, bint single, Demand* demand) noexcept nogil:
    cdef int i
    demand.tolerance = 1e-4 if single else 1e-8
    demand.rounding = 0.5 * (FLT_EPSILON if single else DBL_EPSILON)
    demand.ceiling = FLT_MAX if single else DBL_MAX
    demand.ends[0], demand.ends[1], demand.ends[2] = summary.low, summary.high, 0.0
    demand.n_ends = 3 if summary.low < 0 < summary.high else 2
    demand.safest = 1.0 if demand.n_ends == 3 else 0.0 if summary.high > 0 else 2.0
    for i in range(demand.n_ends):
        demand.allowed[i] = allowance(
            kind, summary, demand.rounding, demand.tolerance, demand.ends[i]
        )


cdef double blur(int kind, const Spread* spread, double rounding, double y) noexcept nogil:
    """How far rounding the standardised output can move y.

    About a centre at y, z is 0 with slope 1. So the output there is −mean / sd, and rounding it
    moves y by sd times half a unit in its last place.
    """
    cdef double mean = NAN, sd = NAN
    cdef int exponent = 0
    moments_about(kind, spread, y, &mean, &sd)
    if not math.isfinite(mean + sd):
        return INFINITY
    if sd > 0:
        math.frexp(1.001 * mean / sd, &exponent)
    return math.ldexp(rounding, exponent - 1) * sd


cdef double excess(int kind, const Spread* spread, const Demand* demand) noexcept nogil:
    """The log of the error of the worst end over what is allowed."""
    cdef double allowed, worst = 0.0
    cdef int i
    for i in range(demand.n_ends):
        allowed = min(demand.allowed[i], leeway(kind, spread.lmbda, demand.ends[i]))
        worst = max(worst, blur(kind, spread, demand.rounding, demand.ends[i]) / allowed)
    return math.log(worst)


cdef int outermost(const Data* data, double sign, double* found) noexcept nogil:
    """Writes the least distinct values of sign × y that count, in order; returns their number."""
    cdef double buffer[BLOCK]
    cdef const double* block = NULL
    cdef double value, bar = INFINITY
    cdef int place, count = 0
    cdef Py_ssize_t i
    for i in range(data.n):
        if i % BLOCK == 0:
            block = read(data, i, min(<Py_ssize_t>BLOCK, data.n - i), buffer)
        value = sign * block[i % BLOCK]
        if not value < bar or (data.weights and not data.weights[i]):
            continue
        place = lower_bound(found, found + count, value) - found
        if place == count or found[place] != value:
            count = min(count + 1, <int>MAX_OUTLIERS)
            memmove(found + place + 1, found + place, (count - 1 - place) * sizeof(double))
            found[place] = value
            if count == MAX_OUTLIERS:
                bar = found[count - 1]
    return count


cdef void excuse_outliers(
    const Likelihood* likelihood, const Spread* spread, Demand* demand, int end
) noexcept nogil:
    """Allows the values at an end 1e-2, as far as each stays clear of the next.

    Otherwise a heavy tail in float32 would change λ for the sake of values that are not lost.
    """
    cdef int i, place = end, kind = likelihood.kind
    cdef const Summary* summary = likelihood.summary
    cdef double values[MAX_OUTLIERS]
    cdef double y = demand.ends[end], sign = -1.0 if end else 1.0, usual, gap
    cdef double error = blur(kind, spread, demand.rounding, y)
    # An end that is lost altogether is no heavy tail, and λ must move far in any case.
    if not demand.allowed[end] < error < 1e3 * allowance(kind, summary, demand.rounding, 1e-2, y):
        return
    cdef int count = outermost(likelihood.data, sign, values)
    for i in range(count):
        y = sign * values[i]
        usual = allowance(kind, summary, demand.rounding, demand.tolerance, y)
        if i:
            if blur(kind, spread, demand.rounding, y) <= usual:
                return
            place, demand.n_ends = demand.n_ends, demand.n_ends + 1
        gap = 0.4 * (values[i + 1] - values[i]) if i + 1 < count else 0.0
        gap = min(gap, allowance(kind, summary, demand.rounding, 1e-2, y))
        demand.ends[place], demand.allowed[place] = y, max(usual, gap)


cdef void limit(const Likelihood* likelihood, const Demand* demand, Spread* spread) noexcept nogil:
    """Moves λ to the nearest at which the demand is met. The excess is nearly linear in λ."""
    cdef double bad = spread.lmbda, at_bad = excess(likelihood.kind, spread, demand)
    if at_bad <= 0:
        return
    cdef double good = demand.safest
    measure(likelihood, good, BY_EITHER, spread)
    cdef double at_good = excess(likelihood.kind, spread, demand), fraction, found
    cdef Spread trial
    cdef int step
    for step in range(100):
        if not at_good < -0.03 or fabs(bad - good) < 1e-4 * fabs(good):
            return
        fraction = (-0.02 - at_good) / (at_bad - at_good)
        if at_bad == INFINITY or (step > 5 and step % 2):
            fraction = 0.125 if at_bad == INFINITY else 0.5
        measure(likelihood, good + fraction * (bad - good), BY_EITHER, &trial)
        found = excess(likelihood.kind, &trial, demand)
        if found <= -0.01:
            good, at_good, spread[0] = trial.lmbda, found, trial
        else:
            bad, at_bad = trial.lmbda, found


cdef bint textbook_holds(int kind, double lmbda, const Demand* demand) noexcept nogil:
    cdef Plan plan
    cdef double error, y
    cdef int i
    for i in range(demand.n_ends):
        y = demand.ends[i]
        prepare(&plan, kind, lmbda, NAN)
        if not fabs(forward_one(&plan, y)) < demand.ceiling:
            return False
        prepare(&plan, kind, lmbda, y)
        error = 4 * demand.rounding * fabs(forward_one(&plan, 1.0 - kind))
        if not error <= max(demand.allowed[i], 8 * demand.rounding * fabs(y)):
            return False
        if error > 4 * leeway(kind, lmbda, y):
            return False
    return True


cdef double toward_textbook(int kind, double lmbda, const Demand* demand) noexcept nogil:
    """A λ that is limited anyway, moved up to a fifth further if the textbook form then holds."""
    cdef double trial
    cdef int step
    for step in range(21):
        trial = lmbda + 0.01 * step * (demand.safest - lmbda)
        if textbook_holds(kind, trial, demand):
            return trial
    return lmbda
