# The climb at one order.
#
# Where a series is nearly predictable, the curvatures of ℓ span too many digits for an H to hold,
# and the maximum lies on a curved ridge as narrow as the noise. BFGS then runs in short rounds,
# each in variables that the Gauss-Newton matrix makes uncorrelated and of unit scale.

# The variance over the prediction variance, past which a model is stiff.
cdef double STIFF = 1e7
# With more rounding in ℓ than this, a climb can end far from the maximum and not know it.
cdef double DOUBTFUL = 1e-7

cdef struct Search:
    Model* model
    Objective objective
    void* context
    double value
    bint has_power      # a variable for λ follows θ
    double low          # its bounds
    double high
    int (*try_rivals)(Search*, double tolerance) noexcept nogil     # other starts; may be NULL

# The variables w, with x = model.x + root⁻¹ w.
cdef struct Frame:
    Search* search
    Py_ssize_t size
    double* root        # upper triangular, by rows
    double* x


cdef inline bint is_stiff(const Model* m) noexcept nogil:
    return m.weight[0] * STIFF < 1.0


cdef inline Search plain_search(Model* m) noexcept nogil:
    return Search(m, loglik, m, NAN, False, -INFINITY, INFINITY, NULL)


cdef void bound_last(Model* m, Problem* problem, double low, double high) noexcept nogil:
    cdef Py_ssize_t i
    if low > -INFINITY or high < INFINITY:
        for i in range(problem.n - 1):
            m.lower[i], m.upper[i] = -INFINITY, INFINITY
        m.lower[problem.n - 1], m.upper[problem.n - 1] = low, high
        problem.lower, problem.upper = m.lower, m.upper


cdef void list_errors(const Model* m, double* out) noexcept nogil:
    """The terms whose squares make up the last evaluation's sum: n_tail + 2 order + 2 at most."""
    cdef Py_ssize_t j, p = m.order
    for j in range(p):
        out[j] = sqrt(m.weight[j]) * m.head_errors[j]
        if m.held_coef != NULL and not isnan(m.held_coef[j]):
            out[p + j] = sqrt(m.stiffness) * coefficient(m, j)
    memcpy(out + 2 * p, m.rows, (p + 2) * sizeof(double))
    memcpy(out + 3 * p + 2, m.errors, (m.n_tail - p) * sizeof(double))


cdef bint gauss_newton(Search* s, double* root) noexcept nogil:
    """Writes the triangular root of the information at the model's point; false without memory."""
    cdef Model* m = s.model
    cdef Py_ssize_t i, j, p = m.order, size = s.has_power + p
    cdef Py_ssize_t n = ((m.n_tail + 2 * p + 2) // PADDING + 1) * PADDING
    cdef double* jacobian = <double*>calloc((size + 1) * n + PADDING, sizeof(double))
    cdef double* column
    cdef double here, precision
    if jacobian == NULL:
        return False
    s.objective(m.x, NULL, s.context)
    precision = 1.0 / sqrt(m.sigma2)
    memset(root, 0, size * size * sizeof(double))
    for j in range(size):
        # The determinant and the head's weights bend ℓ too, by about this much.
        root[j * size + j] = sqrt(1.0 + j)
        here, column = m.x[j], jacobian + j * n
        for i in range(2):
            m.x[j] = here + (-1e-5 if i else 1e-5)
            s.objective(m.x, NULL, s.context)
            list_errors(m, jacobian + size * n if i else column)
        m.x[j] = here
        for i in range(n):
            column[i] -= jacobian[size * n + i]
            column[i] *= (1.0 if p <= i < 2 * p else precision) / 2e-5
    LAGS.absorb(jacobian, n, size, root, m.spare)
    free(jacobian)
    s.objective(m.x, NULL, s.context)
    return True


cdef void unwhiten(
    const double* root, Py_ssize_t size, const double* w, double* out
) noexcept nogil:
    """out = root⁻¹ w."""
    cdef Py_ssize_t i
    for i in range(size - 1, -1, -1):
        out[i] = w[i] - dot(size - i - 1, root + i * size + i + 1, out + i + 1)
        out[i] /= root[i * size + i]


cdef double whitened(const double* w, double* grad, void* context) noexcept nogil:
    cdef Frame* frame = <Frame*>context
    cdef Search* s = frame.search
    cdef Py_ssize_t i, j, size = frame.size
    unwhiten(frame.root, size, w, frame.x)
    for i in range(size):
        frame.x[i] += s.model.x[i]
    cdef double value = s.objective(frame.x, grad, s.context)
    if grad != NULL:
        for i in range(size):
            grad[i] /= frame.root[i * size + i]
            for j in range(i + 1, size):
                grad[j] -= grad[i] * frame.root[i * size + j]
    return value


cdef int climb_ridge(Search* s) noexcept nogil:
    cdef Model* m = s.model
    cdef Py_ssize_t size = s.has_power + m.order, last = size - 1
    cdef double* w = <double*>calloc(size * (size + 2), sizeof(double))
    if w == NULL:
        return OUT_OF_MEMORY
    cdef Frame frame = Frame(s, size, w + 2 * size, w + size)
    cdef Problem problem = new_problem(size, whitened, &frame)
    cdef Outcome outcome
    cdef double gain, unit, low, high, rounding = 0.0
    cdef int _round, stalls = 0, code = NOT_REACHED
    problem.has_inv_hessian, problem.max_iter = True, 30 + 2 * size
    for _round in range(1000):
        if not gauss_newton(s, frame.root):
            code = OUT_OF_MEMORY
            break
        # Prediction errors are rounded in proportion to the series, not to themselves.
        problem.size = clamp(sqrt(m.n / m.weight[0]), m.n, 1e13)
        rounding = DBL_EPSILON * problem.size
        problem.tolerance = 1e-7 + 10 * rounding
        memset(w, 0, size * sizeof(double))
        s.value = whitened(w, m.grad, &frame)
        # The root is triangular, so the last w alone moves the last x.
        unit = frame.root[size * size - 1]
        low, high = (s.low - m.x[last]) * unit, (s.high - m.x[last]) * unit
        bound_last(m, &problem, low, high)
        gain = dot(last, m.grad, m.grad) + m.grad[last] * clamp(m.grad[last], low, high)
        set_diagonal(m.inv_hessian, size, 1.0)
        climb(&problem, w, m.grad, m.inv_hessian, &outcome)
        stalls = 0 if outcome.value > s.value + 1e-7 + rounding else stalls + 1
        s.value = whitened(w, NULL, &frame)
        memcpy(m.x, frame.x, size * sizeof(double))
        m.x[last] = s.low if w[last] <= low else s.high if w[last] >= high else m.x[last]
        if gain < 1e-6 + 10 * rounding:
            code = OK
        if code == OK or stalls == 5:
            break
    m.rounding = max(m.rounding, rounding)
    set_diagonal(m.inv_hessian, size, 1.0 / m.n)
    free(w)
    return code


cdef void set_diagonal(double* matrix, Py_ssize_t size, double value) noexcept nogil:
    cdef Py_ssize_t i
    memset(matrix, 0, size * size * sizeof(double))
    for i in range(size):
        matrix[i * size + i] = value


cdef Stop climb_plain(Search* s, double tolerance, Py_ssize_t max_iter) noexcept nogil:
    cdef Model* m = s.model
    cdef Problem problem = new_problem(s.has_power + m.order, s.objective, s.context)
    cdef Outcome outcome
    problem.has_inv_hessian, problem.max_iter = True, max_iter
    problem.size, problem.tolerance = m.n, tolerance
    bound_last(m, &problem, s.low, s.high)
    cdef Stop stop = climb(&problem, m.x, m.grad, m.inv_hessian, &outcome)
    s.value = outcome.value
    return stop


cdef int ascend(Search* s, double tolerance) noexcept nogil:
    """Climbs from the model's point and H to a maximum."""
    cdef Model* m = s.model
    cdef Py_ssize_t size = s.has_power + m.order
    if size == 0:
        s.value = s.objective(m.x, NULL, s.context)
        return OK if isfinite(s.value) else NOT_REACHED
    if not is_stiff(m) and climb_plain(s, tolerance, 50 + 5 * size) == CONVERGED:
        if not is_stiff(m):
            return OK
    return climb_ridge(s)
