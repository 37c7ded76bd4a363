# The power of a transform together with an AR model.
#
# λ is one more variable of each order's climb, so every order is compared at its own best λ. The
# series changes with λ, so here the filter runs over the series itself and not over its factor.
#
# The likelihood can have several maxima in λ: a trend times a cycle has one near 1, where it is
# easiest to predict, and one near 0, where its noise is even. A scan over λ finds their starts.

cdef enum:
    SUBDIVISION = 5
    MAX_SCAN = 19 + 2 * (SUBDIVISION - 1)

cdef double USUAL_POWERS[11]
USUAL_POWERS[:] = [-1.0, -0.5, -0.2, 0.0, 0.15, 0.3, 0.5, 0.75, 1.0, 1.4, 2.0]

# Half the difference in λ × spread from which the slope of z is taken.
cdef double POWER_STEP = 1e-5

cdef struct Joint:
    Model* model
    const Data* y
    Series* series      # of z
    double* slope       # ∂x/∂(λ × spread)
    int kind
    double center
    double spread       # of the logs; the variable is λ times this
    double unit         # of z
    double logs         # the log Jacobian over λ − 1
    Py_ssize_t n_scan
    double powers[MAX_SCAN]     # rising
    double* scan
    double* kept        # a point and its H


cdef double covered_jacobian(const Plan* plan, const Data* y, Py_ssize_t n) noexcept nogil:
    """The log Jacobian of the last n values: those that the likelihood covers."""
    cdef Data covered = y[0]
    covered.values, covered.n = y.values + (y.n - n) * y.stride, n
    return log_jacobian(plan, &covered)


cdef void transform_series(Joint* joint, double lmbda, double* out) noexcept nogil:
    cdef Plan plan
    cdef Data z = joint.series.data[0]
    prepare(&plan, joint.kind, lmbda, joint.center)
    standardize(&plan, 0.0, joint.unit)
    if joint.series.n == z.n:
        z.values = <const char*>out
    forward(&plan, joint.y, &z)
    if joint.series.n < z.n:
        read_series(joint.series, 0, joint.series.n, out, NULL)


cdef double joint_loglik(const double* x, double* grad, void* context) noexcept nogil:
    cdef Joint* joint = <Joint*>context
    cdef Model* m = joint.model
    cdef Py_ssize_t i, p = m.order
    cdef double* z = m.tail
    cdef double* slope = joint.slope
    cdef double above, below, value, pull
    transform_series(joint, (x[p] + POWER_STEP) / joint.spread, z)
    transform_series(joint, (x[p] - POWER_STEP) / joint.spread, slope)
    for i in range(m.n):
        above, below = z[i], slope[i]
        z[i], slope[i] = 0.5 * (above + below), above - below
    value = loglik(x, grad, m) + (x[p] / joint.spread - 1.0) * joint.logs
    if grad != NULL:
        LAGS.project(slope, 1, m.n - p, p + 1, m.errors, m.spare)
        pull = dot(p + 1, rung(m, p), m.spare)
        for i in range(p):
            pull += m.weight[i] * m.head_errors[i] * dot(i + 1, rung(m, i), slope)
        grad[p] = joint.logs / joint.spread - pull / (2 * POWER_STEP * m.sigma2)
    return value


cdef bint runs_off(const Joint* joint, double side) noexcept nogil:
    """Whether ℓ grows without bound as λ goes to side × ∞, because the differences take away
    every value beyond the mean log."""
    cdef Py_ssize_t i, lag = joint.series.season or min(joint.series.diff, 1)
    cdef double now = NAN, before = NAN, mean_log = joint.logs / joint.series.n
    for i in range(lag, joint.y.n if lag else 0):
        now, before = read(joint.y, i, 1, &now)[0], read(joint.y, i - lag, 1, &before)[0]
        if now != before:
            now = max(now, before) if side > 0 else min(now, before)
            if side * (log_gap(joint.kind, now, joint.center) - mean_log) > 1e-13 * joint.spread:
                return False
    return lag > 0


cdef void add_power(Joint* joint, double lmbda, double lower, double upper) noexcept nogil:
    lmbda = clamp(lmbda, lower, upper)
    if joint.n_scan == 0 or lmbda > joint.powers[joint.n_scan - 1]:
        joint.powers[joint.n_scan] = lmbda
        joint.n_scan += 1


cdef void list_powers(Joint* joint, double lower, double upper) noexcept nogil:
    """The usual powers, and more beyond them where the logs vary so little that those matter."""
    cdef int i
    joint.n_scan = 0
    for i in range(4):
        add_power(joint, min(1.0 - ldexp(4.0, -i) / joint.spread, -1.0), lower, upper)
    for i in range(11):
        add_power(joint, USUAL_POWERS[i], lower, upper)
    for i in range(4):
        add_power(joint, 1.0 + ldexp(0.5, i) / joint.spread, lower, upper)


cdef void subdivide(Joint* joint, Py_ssize_t g) noexcept nogil:
    """Puts more powers on each side of the one at g."""
    cdef double coarse[MAX_SCAN]
    cdef Py_ssize_t i, j, n = joint.n_scan
    memcpy(coarse, joint.powers, sizeof(coarse))
    joint.n_scan = 1
    for i in range(1, n):
        for j in range(SUBDIVISION - 1 if i == g or i == g + 1 else 0, -1, -1):
            joint.powers[joint.n_scan] = coarse[i] - j * (coarse[i] - coarse[i - 1]) / SUBDIVISION
            joint.n_scan += 1


cdef inline double* scanned(const Joint* joint, Py_ssize_t g, Py_ssize_t order) noexcept nogil:
    """What the scan found at power g: ℓ, and then θ."""
    return joint.scan + MAX_SCAN * (order * (order + 1) // 2) + g * (order + 1)


cdef void scan_orders(Joint* joint, Py_ssize_t g, double offset) noexcept nogil:
    """Rough fits of a factored model: Burg's, with a short climb where least squares beats it."""
    cdef Model* m = joint.model
    cdef Search search = plain_search(m)
    cdef Py_ssize_t p
    cdef double pivot
    for p in range(m.top + 1):
        if p:
            add_lag(&search)
        search.value, pivot = loglik(m.x, NULL, m), m.triangle[(p + 1) * (m.top + 3)]
        if p and m.sigma2 * (m.n - m.top - p - 1) > 1.2 * pivot * pivot:
            climb_plain(&search, 1e-3, 10 + 2 * p)
        scanned(joint, g, p)[0] = search.value + offset
        memcpy(scanned(joint, g, p) + 1, m.x, p * sizeof(double))


cdef int try_rivals(Search* s, double tolerance) noexcept nogil:
    """Climbs from each peak of the scan but the one in hand, and keeps the highest maximum."""
    cdef Joint* joint = <Joint*>s.context
    cdef Model* m = s.model
    cdef Py_ssize_t g, p = m.order, size = p + 1, last = joint.n_scan - 1
    cdef const double* score
    cdef double value, lmbda
    cdef int code
    for g in range(joint.n_scan):
        score, lmbda = scanned(joint, g, p), m.x[p] / joint.spread
        if (g > 0 and not score[0] > score[-size]) or (g < last and not score[0] > score[size]):
            continue
        if (g == 0 or joint.powers[g - 1] < lmbda) and (g == last or lmbda < joint.powers[g + 1]):
            if score[0] <= s.value - m.n * log(joint.unit):
                continue
        value = s.value
        memcpy(joint.kept, m.x, size * sizeof(double))
        memcpy(joint.kept + size, m.inv_hessian, size * size * sizeof(double))
        memcpy(m.x, score + 1, p * sizeof(double))
        m.x[p] = joint.powers[g] * joint.spread
        set_diagonal(m.inv_hessian, size, 1.0 / m.n)
        joint_loglik(m.x, NULL, joint)
        code = ascend(s, tolerance)
        if s.value > value + (1e-7 if code == OK else 1.0):
            if code != OK:
                return code
            continue
        s.value = value
        memcpy(m.x, joint.kept, size * sizeof(double))
        memcpy(m.inv_hessian, joint.kept + size, size * size * sizeof(double))
        joint_loglik(m.x, NULL, joint)
    return OK


cdef class PowerARFitter(Fitter):
    """λ within [lower, upper], which fix it if they are equal, together with `inner`.

    The row is that of `inner`, with λ put in at FIRST_VALUE, and at the end the transform's centre
    and whether it stays in range.
    """

    cdef readonly ARFitter inner
    cdef int kind
    cdef double lower, upper

    def __init__(self, ARFitter inner, int kind, double lower, double upper):
        self.inner, self.kind, self.lower, self.upper = inner, kind, lower, upper
        self.width, self.cost = inner.width + 3, inner.cost * (1 if lower == upper else 5)

    cdef int solve(self, const Data* data, const Summary* summary, double* row) noexcept nogil:
        if self.kind == BOX_COX and summary.low <= 0:
            return NOT_POSITIVE
        cdef Model model
        cdef Series series
        cdef Data z
        cdef Joint joint
        cdef double lmbda = self.lower if self.lower == self.upper else NAN
        cdef double* memory
        cdef Py_ssize_t i, k
        cdef int code = self.inner.open(&model, &series, data, summary, data.n, row + 1)
        if code == OK:
            k = model.top + 2
            memory = <double*>calloc(2 * data.n + k * k * (1 + MAX_SCAN) + PADDING, sizeof(double))
            z, series.data = contiguous(memory, data.n), &z
            joint.model, joint.y, joint.series, joint.kind = &model, data, &series, self.kind
            code = OUT_OF_MEMORY
            if memory != NULL:
                joint.slope, joint.kept = memory + data.n, memory + 2 * data.n + PADDING
                joint.scan = joint.kept + k * k
                code = self.maximize(&joint, summary, &lmbda, row + 1)
            free(memory)
            free(model.memory)
        for i in range(FIRST_VALUE):
            row[i] = row[i + 1]
        row[FIRST_VALUE] = lmbda
        return code

    cdef int maximize(
        self, Joint* joint, const Summary* summary, double* lmbda, double* row
    ) noexcept nogil:
        cdef Model* m = joint.model
        cdef Likelihood likelihood
        cdef Summary z_summary
        cdef double* center = row + self.inner.width
        cdef double jacobian = NAN
        cdef int check, code = OK
        cdef bint is_free = self.lower < self.upper
        open_likelihood(&likelihood, self.kind, joint.y, summary, NAN, NAN)
        joint.center, joint.spread = typical_value(&likelihood), log_spread(&likelihood)
        if is_free:
            code = self.search(joint, &likelihood, lmbda, row)
            if code != OK and code != NOT_REACHED:
                return code
        cdef Py_ssize_t order = m.order
        center[1] = choose_center(&likelihood, lmbda[0], center)
        if not settle(joint, lmbda[0], center[0], &z_summary, &jacobian):
            return VARIANCE_OUT_OF_RANGE if code == OK else code
        if not is_free:
            return self.inner.maximize(m, joint.series, &z_summary, jacobian, row)
        check = self.inner.make_pass(m, joint.series, &z_summary, row)
        if check != OK or code != OK:
            return diagnose(m, code) if check == OK else check
        if m.rounding > DOUBTFUL:
            # λ is one more parameter, which costs as much as 1 in ℓ.
            check = self.inner.confirm(
                joint.series.data, &z_summary, jacobian - 1.0, row, order, order
            )
            if check != OK:
                return check
        row[self.inner.order_at] = m.order = order
        row[LOGLIK] = loglik(m.x, NULL, m) + jacobian + m.n * log(joint.series.scale)
        row[self.inner.aic_at + order] = 2 * (row[N_PARAMS] - row[LOGLIK])
        code = self.inner.report(m, joint.series, row + FIRST_VALUE)
        return BOUNDARY if code == OK and lmbda[0] in (self.lower, self.upper) else code

    cdef int scan(self, Joint* joint, double* failed_at, double* row) noexcept nogil:
        cdef Model* m = joint.model
        cdef Summary summary
        cdef Py_ssize_t g, p
        cdef double jacobian, lmbda
        cdef int code
        for g in range(joint.n_scan):
            lmbda, code = joint.powers[g], NOT_REACHED
            if settle(joint, lmbda, joint.center, &summary, &jacobian):
                code = self.inner.make_pass(m, joint.series, &summary, row)
                # At a far power, a few values can outweigh the rest and only seem predictable.
                if code != OK and fabs(lmbda) * joint.spread < 2.0:
                    failed_at[0] = lmbda
                    return code
            if code == OK:
                scan_orders(joint, g, jacobian + m.n * log(joint.series.scale))
            else:
                for p in range(m.top + 1):
                    scanned(joint, g, p)[0] = -INFINITY
        return OK

    cdef int search(
        self, Joint* joint, const Likelihood* likelihood, double* lmbda, double* row
    ) noexcept nogil:
        cdef Model* m = joint.model
        cdef Spread independent
        cdef Plan plan
        cdef Py_ssize_t g, best = 0
        cdef double side
        list_powers(joint, self.lower, self.upper)
        cdef int code = self.scan(joint, lmbda, row)
        for g in range(joint.n_scan):
            if scanned(joint, g, m.top)[0] > scanned(joint, best, m.top)[0]:
                best = g
        # A smooth series, which gains over 4 a point from its past, can have maxima close together.
        if code == OK and scanned(joint, best, m.top)[0] - scanned(joint, best, 0)[0] > 4 * m.n:
            subdivide(joint, best)
            code = self.scan(joint, lmbda, row)
        if code != OK:
            return code
        prepare(&plan, self.kind, 2.0, joint.center)
        joint.logs = covered_jacobian(&plan, joint.y, m.n)
        for side in (-1.0, 1.0):
            lmbda[0] = self.upper if side > 0 else self.lower
            if not isfinite(lmbda[0]) and runs_off(joint, side):
                return RUNS_OFF
        lmbda[0] = clamp(1.0, self.lower, self.upper)
        if find_lambda(likelihood, self.lower, self.upper, &independent) <= BOUNDARY:
            lmbda[0] = independent.lmbda
        joint.unit = (self.kind + fabs(joint.center)) * joint.spread
        joint.series.scale, joint.series.centre = 1.0, 0.0
        m.head = m.tail = m.chunk
        m.held_mean = self.inner.held[0]    # it can only be held at zero, which has no units
        m.n_tail, m.factored, m.order = m.n, False, 0
        m.x[0], m.inv_hessian[0] = lmbda[0] * joint.spread, 1.0 / (1.5 * m.n)
        cdef Search search = Search(
            m, joint_loglik, joint, NAN, True, self.lower * joint.spread, self.upper * joint.spread,
            try_rivals,
        )
        code = self.inner.run_search(&search, -m.n * log(joint.unit), row)
        lmbda[0] = m.x[m.order] / joint.spread
        if not search.low < m.x[m.order] < search.high:
            lmbda[0] = self.lower if m.x[m.order] <= search.low else self.upper
        # An overflow must not stay behind as padding.
        memset(m.chunk, 0, (m.n + joint.series.diff) * sizeof(double))
        return code


cdef bint settle(
    Joint* joint, double lmbda, double center, Summary* summary, double* jacobian
) noexcept nogil:
    """Makes z the transform about `center`; false if that overflows or leaves it constant."""
    cdef Plan plan
    prepare(&plan, joint.kind, lmbda, center)
    forward(&plan, joint.y, joint.series.data)
    summarize(joint.series.data, summary)
    jacobian[0] = covered_jacobian(&plan, joint.y, joint.series.n)
    return summary.finite and summary.low < summary.high
