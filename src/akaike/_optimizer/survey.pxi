# The first look at a problem whose scales are unknown: the units of its parameters, and H₀.

cdef double FIRST_SHARE = 1e-4      # of a parameter's size: the first difference of values


cdef bint survey_axis(Climb* c, Py_ssize_t j) noexcept nogil:
    """Find the curvature along axis j and a difference slope; return whether f is concave there."""
    cdef double wanted = wanted_bend(c), reach
    cdef double size = fabs(c.here.x[j]) if c.here.x[j] != 0 else 1
    cdef double share = 1e-7 if c.problem.has_grad else FIRST_SHARE
    # H₀ need only be rough, and a log-likelihood is a parabola over a fair share of its size.
    cdef double slack = clamp(1e3 * fabs(c.here.value) * c.problem.unit, 1e4, 3e7)
    cdef double* v = c.basis + j * c.n
    c.curvature[j] = 1
    if c.lower[j] == c.upper[j]:
        if not c.problem.has_grad:
            c.here.grad[j] = 0
        return False
    v[j] = share * size
    cdef bint bent = size_step(c, j, wanted, slack)
    if not bent and fabs(v[j]) < share and fabs(c.slope[j]) < wanted:
        size, v[j] = 1, share   # x is so small that it says nothing of the scale
        bent = size_step(c, j, wanted, slack)
    if bent and wanted < 1e-290 and c.slope[j] == 0:
        c.relief = max(c.relief, fabs(c.bend[j]))   # f and its slope are 0: no other cue
    if not c.problem.has_grad:
        c.here.grad[j] = c.slope[j] / v[j]
    # The curvature at which the step would be the size of x. It damps a long step a little,
    # and rules where f is not concave.
    reach = fabs(c.here.grad[j]) / size
    if bent:
        c.curvature[j] = fabs(c.bend[j]) / v[j] / v[j]
        if c.bend[j] < 0 and c.here.x[j] != 0:
            c.curvature[j] = max(c.curvature[j], reach)
        elif c.here.x[j] != 0:
            c.curvature[j] = clamp(4 * reach, c.curvature[j], 10 * c.curvature[j])
    else:
        c.curvature[j] = reach if reach > 0 else (fabs(c.here.value) + c.relief) / size / size
    if not 1e-300 < c.curvature[j] < 1e300:
        c.curvature[j] = 1
    return bent and c.bend[j] > 0


cdef inline bint is_coefficient(const Climb* c, Py_ssize_t j) noexcept nogil:
    return c.here.x[j] == 0 and c.lower[j] < 0 < c.upper[j]


cdef inline double misjudged(const Climb* c, Py_ssize_t j) noexcept nogil:
    """The curvature along axis j, as a multiple of the guide's guess."""
    return c.curvature[j] / c.guess[j * (c.n + 1)]


cdef bint survey_coefficients(Climb* c, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
    """Survey the later axes that start at zero; return whether H₀⁻¹ has been left in `guess`.

    Far from the top, the guide misjudges scales and shapes, but the coefficients of a regression by
    about one common factor. If the first and last agree on it, those between need one value each.
    """
    cdef Py_ssize_t i, j, n = c.n
    cdef double* factors = c.direction
    cdef double bend, common
    cdef bint concave = survey_axis(c, last)
    for j in range(first + 1, last):
        if is_coefficient(c, j):
            c.basis[j * n + j] = FIRST_SHARE
            c.rise[j] = rise_along(c, &c.here, c.basis + j * n, 1)
    concave &= c.problem.guide(c.here.x, c.guess, c.problem.context)
    common = sqrt(misjudged(c, first) * misjudged(c, last))
    cdef bint agree = concave and 0.5 < misjudged(c, first) / common < 2
    for j in range(n):
        factors[j] = sqrt(misjudged(c, j)) if j == first or j == last else NAN
        if first < j < last and is_coefficient(c, j):
            c.curvature[j] = common * c.guess[j * (n + 1)]
            bend = c.curvature[j] * FIRST_SHARE * FIRST_SHARE
            c.here.grad[j] = (c.rise[j] + bend / 2) / FIRST_SHARE
            if (agree and 1e-12 < bend < 1e-2 and isfinite(c.rise[j])) or survey_axis(c, j):
                factors[j] = sqrt(misjudged(c, j))
    for i in range(n):
        for j in range(n):
            c.guess[i * n + j] *= factors[i] * factors[j]
            if i == j or not isfinite(c.guess[i * n + j]):
                c.guess[i * n + j] = c.curvature[i] if i == j else 0
    return agree


cdef bint survey_axes(Climb* c) noexcept nogil:
    """Set H₀ from the curvature along each axis, and find a difference gradient.

    H₀ is diagonal, unless given derivatives or the guide show the rest for free.
    """
    cdef Py_ssize_t j, n = c.n, first = -1, last = -1
    cdef bint concave, whole = c.problem.has_grad or c.hessian != NULL
    cdef bint guided = c.guess != NULL and c.noise == 0 and c.problem.guide(
        c.here.x, NULL, c.problem.context
    )
    if c.hessian != NULL and not interrupted(c):
        c.problem.hessian(c.here.x, c.hessian, c.problem.context)
    memset(c.basis, 0, n * n * sizeof(double))
    c.central = False
    for j in range(n):
        if first >= 0 and is_coefficient(c, j):
            last = j
            continue
        concave = survey_axis(c, j)
        if guided and concave and is_coefficient(c, j):
            first = j
        whole = whole and concave and sweep(c, j) and c.bend[j] > 0
    if last > 0 and survey_coefficients(c, first, last) and invert(n, c.guess, c.scratch):
        copy(n * n, c.inv_hessian, c.guess)
    else:
        reset_inv_hessian(c)
    if whole:
        memset(c.held, 0, n * sizeof(double))
        assemble_inv_hessian(c, wanted_bend(c))
    return all_finite(n, c.here.grad)
