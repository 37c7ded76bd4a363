# The exact Gaussian likelihood of an AR model, in terms of θ = atanh(partial autocorrelations).
#
# Every θ is a stationary model. Point t < p is predicted by the filter of order t, with variance
# σ² / weight[t], and the later points by the filter of order p. The mean and σ² have closed forms.
# A filter lists the oldest lag first: c = (−φₚ, …, −φ₁, 1).

cdef struct Model:
    Py_ssize_t n        # the points that the likelihood covers
    Py_ssize_t top      # the highest order, P
    Py_ssize_t order
    # The series: its first P values, and the windows that the triangle does not hold, which are
    # all of them if it is not `factored`.
    double* head
    double* tail
    Py_ssize_t n_tail
    bint factored
    bint backwards      # the data is in reverse order
    double* triangle    # R by rows, and by columns
    double* columns
    # What is held, in standard units; NaN where it is estimated.
    double held_mean
    double held_sigma2
    const double* held_coef     # or NULL
    double* multiplier          # of the augmented Lagrangian that holds coefficients
    double stiffness
    # What the last evaluation found.
    double mean
    double mean_weight  # the mean's conditional variance is σ² over this
    double sigma2
    double* ladder      # the filters of order 0 … p, one after another
    double* pacf        # from index 1, like `shrink`
    double* shrink      # 1 − pacf²
    double* level       # each filter's sum
    double* weight
    double* head_errors
    double* rows        # R c
    double* errors      # the filtered tail
    double rounding     # of ℓ, roughly: the most at the end of any climb
    # Scratch.
    double* adjoint
    double* spare
    double* chunk
    double* ends
    double* x           # the search: its point, bounds, gradient, H and best point
    double* lower
    double* upper
    double* grad
    double* inv_hessian
    double* best
    double* best_inv_hessian
    double* memory


cdef bint open_model(Model* m, Py_ssize_t n, Py_ssize_t top, Py_ssize_t span) noexcept nogil:
    """Lays out a model whose passes take `span` values at once. The caller frees `m.memory`."""
    cdef Py_ssize_t i, k = top + 2, line = k + PADDING, square = k * k + 2 * PADDING
    cdef double** lines[14]
    cdef double** squares[5]
    memset(m, 0, sizeof(Model))
    span += PADDING
    m.memory = <double*>calloc(16 * line + 5 * square + 2 * span + 2 * SLACK, sizeof(double))
    if m.memory == NULL:
        return False
    lines[:] = [
        &m.multiplier, &m.pacf, &m.shrink, &m.level, &m.weight, &m.head_errors, &m.rows,
        &m.adjoint, &m.spare, &m.x, &m.lower, &m.upper, &m.grad, &m.best,
    ]
    squares[:] = [&m.triangle, &m.columns, &m.ladder, &m.inv_hessian, &m.best_inv_hessian]
    for i in range(14):
        lines[i][0] = m.memory + i * line
    m.ends = m.memory + 14 * line
    for i in range(5):
        squares[i][0] = m.ends + 2 * line + i * square
    m.chunk = aligned(m.best_inv_hessian + square)
    m.errors = aligned(m.chunk + span)
    m.n, m.top, m.held_mean, m.held_sigma2 = n, top, NAN, NAN
    m.ladder[0] = m.level[0] = m.weight[0] = 1.0
    return True


cdef inline double* rung(const Model* m, Py_ssize_t order) noexcept nogil:
    return m.ladder + order * (order + 1) // 2


cdef inline void raise_order(Model* m, Py_ssize_t k, double pacf) noexcept nogil:
    """Levinson's step from the filter of order k − 1 to that of order k."""
    cdef const double* below = rung(m, k - 1)
    cdef double* c = rung(m, k)
    cdef Py_ssize_t j
    c[0], c[k] = -pacf, 1.0
    for j in range(1, k):
        c[j] = below[j - 1] - pacf * below[k - 1 - j]


cdef double set_filters(Model* m, const double* theta) noexcept nogil:
    """Fills the ladder, levels and weights. Returns −log det of the covariance matrix over σ²."""
    cdef Py_ssize_t k, p = m.order
    cdef double decay, far, near, log_det = 0.0, product = 1.0
    for k in range(1, p + 1):
        # near = 1 − |pacf| and far = 1 + |pacf| keep their digits at a unit root.
        decay = exp(-2.0 * fabs(theta[k - 1]))
        far = 2.0 / (1.0 + decay)
        near = decay * far
        m.pacf[k] = copysign(1.0 - near, theta[k - 1])
        m.shrink[k] = near * far
        m.level[k] = m.level[k - 1] * (near if theta[k - 1] > 0 else far)
        raise_order(m, k, m.pacf[k])
    m.weight[p] = 1.0
    for k in range(p - 1, -1, -1):
        m.weight[k] = m.weight[k + 1] * m.shrink[k + 1]
        product *= m.weight[k]
        if product < 1e-100:
            log_det, product = log_det + log(product), 1.0
    return log_det + log(product)


cdef double filter_body(Model* m, Py_ssize_t p) noexcept nogil:
    """Applies the filter of order p to every full window, and returns the sum of its outputs."""
    cdef Py_ssize_t k = m.top + 2
    cdef double result = 0.0
    if m.factored:
        LAGS.combine(m.columns + k, k, p + 2, p + 1, rung(m, p), m.rows)
        result = m.rows[0] * m.triangle[0]
    return result + LAGS.combine(m.tail, 1, m.n_tail - p, p + 1, rung(m, p), m.errors)


cdef double body_squares(Model* m, Py_ssize_t p, double shift) noexcept nogil:
    """Takes `shift` from each output of `filter_body`, and returns the sum of their squares."""
    cdef double result = LAGS.deviate(m.errors, m.n_tail - p, shift)
    if m.factored:
        m.rows[0] -= shift * m.triangle[0]
        result += dot(p + 2, m.rows, m.rows)
    return result


cdef double loglik(const double* theta, double* grad, void* context) noexcept nogil:
    """ℓ in standard units, at the best mean and σ² for this θ."""
    cdef Model* m = <Model*>context
    cdef Py_ssize_t t, p = m.order
    cdef double value = 0.5 * set_filters(m, theta), level = m.level[p]
    cdef double body_total = filter_body(m, p), pull = body_total * level, squares
    m.mean_weight = (m.n - p) * level * level
    for t in range(p):
        m.head_errors[t] = dot(t + 1, rung(m, t), m.head)
        pull += m.weight[t] * m.level[t] * m.head_errors[t]
        m.mean_weight += m.weight[t] * m.level[t] * m.level[t]
    m.mean = pull / m.mean_weight if isnan(m.held_mean) else m.held_mean
    squares = body_squares(m, p, m.mean * level)
    for t in range(p):
        m.head_errors[t] -= m.mean * m.level[t]
        squares += m.weight[t] * m.head_errors[t] * m.head_errors[t]
    m.sigma2 = squares / m.n if isnan(m.held_sigma2) else m.held_sigma2
    value -= 0.5 * (m.n * log(2 * M_PI * m.sigma2) + squares / m.sigma2)
    if grad != NULL:
        body_adjoint(m, body_total - (m.n - p) * m.mean * level)
    if m.held_coef != NULL:
        value -= penalty(m)
    if grad != NULL:
        descend_ladder(m, grad)
    return value


cdef void body_adjoint(Model* m, double error_total) noexcept nogil:
    """adjoint = half the derivative of the body's squares by the filter."""
    cdef Py_ssize_t j, p = m.order
    LAGS.project(m.tail, 1, m.n_tail - p, p + 1, m.errors, m.spare)
    if m.factored:
        LAGS.combine(m.triangle + 1, m.top + 2, p + 1, p + 2, m.rows, m.adjoint)
        for j in range(p + 1):
            m.spare[j] += m.adjoint[j]
    for j in range(p + 1):
        m.adjoint[j] = m.spare[j] - m.mean * error_total


cdef inline double coefficient(const Model* m, Py_ssize_t j) noexcept nogil:
    """φ at lag j + 1."""
    return -rung(m, m.order)[m.order - 1 - j]


cdef double penalty(Model* m) noexcept nogil:
    """The augmented Lagrangian's terms for held coefficients; adds their part to the adjoint."""
    cdef Py_ssize_t j, p = m.order
    cdef double gap, result = 0.0
    for j in range(p):
        if not isnan(m.held_coef[j]):
            gap = coefficient(m, j) - m.held_coef[j]
            result += gap * (m.multiplier[j] + 0.5 * m.stiffness * gap)
            m.adjoint[p - 1 - j] -= m.sigma2 * (m.multiplier[j] + m.stiffness * gap)
    return result


cdef void descend_ladder(Model* m, double* grad) noexcept nogil:
    """Carries the adjoint down through Levinson's steps, gathering the head's terms on the way."""
    cdef Py_ssize_t j, k, p = m.order
    cdef double* above = m.adjoint
    cdef double* below = m.spare
    cdef const double* c
    cdef double pacf, slope, pull, early_squares = 0.0, precision = 1.0 / m.sigma2
    for k in range(1, p + 1):
        # Each weight before point k has the factor 1 − pacf[k]².
        early_squares += m.weight[k - 1] * m.head_errors[k - 1] * m.head_errors[k - 1]
        grad[k - 1] = m.pacf[k] * (early_squares * precision - k)
    for k in range(p, 0, -1):
        c, pacf, slope = rung(m, k - 1), m.pacf[k], 0.0
        pull = m.weight[k - 1] * m.head_errors[k - 1]
        for j in range(k):
            slope += above[k - 1 - j] * c[j]
        for j in range(k):
            below[j] = above[j + 1] - pacf * above[k - 1 - j] + pull * (m.head[j] - m.mean)
        grad[k - 1] += slope * m.shrink[k] * precision
        above, below = below, above
