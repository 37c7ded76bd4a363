# Taking H from the caller's guess at the Hessian, where a step bears that guess out.

cdef bint invert(Py_ssize_t n, double* a, double* diagonal) noexcept nogil:
    """Gauss-Jordan in place; false unless the matrix is clearly positive definite."""
    cdef Py_ssize_t i, j, k
    cdef double factor
    for k in range(n):
        diagonal[k] = a[k * n + k]
    for k in range(n):
        if not 1e-6 * diagonal[k] < a[k * n + k] < INFINITY:
            return False
        factor, a[k * n + k] = a[k * n + k], 1
        rescale(n, a + k * n, 1 / factor)
        for i in range(n):
            if i != k:
                factor, a[i * n + k] = a[i * n + k], 0
                for j in range(n):
                    a[i * n + j] -= factor * a[k * n + j]
    return True


cdef double quadratic_form(Py_ssize_t n, const double* a, const double* v) noexcept nogil:
    cdef Py_ssize_t i
    cdef double total = 0
    for i in range(n):
        total += v[i] * dot(n, a + i * n, v)
    return total


cdef bint follow_guide(
    Climb* c, const double* s, const double* y, double rival, bint steady
) noexcept nogil:
    """Replace H by the guess, scaled to the step s, if it foretells the change y in the gradient.

    A matrix H is judged by (yᵀ H y)(sᵀ H⁻¹ s) / (sᵀ y)², which is 1 at best, and `rival` for the
    present one. A guess of the wrong size is of a wrong model, the more so if the curvature
    was `steady` over the step.
    """
    cdef Py_ssize_t i, k, n = c.n
    cdef double sy = dot(n, s, y), scale
    if not c.problem.guide(c.best.x, c.guess, c.problem.context):
        return False
    for i in range(n):
        if c.held[i]:
            for k in range(n):
                c.guess[i * n + k] = c.guess[k * n + i] = c.curvature[i] if i == k else 0
    scale = quadratic_form(n, c.guess, s) / sy
    if not max(scale, 1 / scale) < (2 if steady else 5) or not invert(n, c.guess, c.trial.grad):
        return False
    if not quadratic_form(n, c.guess, y) / sy * scale < rival + 0.1:
        return False
    for i in range(n * n):
        c.inv_hessian[i] = scale * c.guess[i]
    return True
