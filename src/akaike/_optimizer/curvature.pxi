# Measuring H. Directions are made conjugate one at a time, and each step is sized until f bends
# over it by an amount that stands clear of rounding. H = Σ v vᵀ / bend is then accurate whatever
# the units of the parameters, and however strongly they are correlated.

cdef enum Shape:
    CONCAVE
    FLAT        # no curvature could be found in some direction
    CONVEX      # f curves upwards in some direction
    ROUGH       # f has a kink or noise


cdef double wanted_bend(const Climb* c) noexcept nogil:
    """The second difference at which rounding and truncation errors are both small."""
    cdef double error = rounding(c, c.here.value), hill = max(c.climbed, c.relief)
    # Where f has a large offset or noise, the usual multiple of its error is too much of the hill.
    if c.problem.has_grad:
        return max(1e-12 * c.relief, error * clamp(1e-6 * hill / error, 1e-4, 1))
    if c.problem.unit > 0:
        hill = c.problem.unit
        if c.noise == 0:    # A likelihood is the more nearly a parabola, the more terms it has.
            return max(1e-7 * hill, 1e3 * error, min(1e7 * error, 1e-2 * hill))
    return max(1e-7 * c.problem.unit, error * clamp(10 * cbrt(hill / error), 1e3, 1e6))


cdef bint gradient_along(Climb* c, const double* v, double times) noexcept nogil:
    """Find the given gradient at x + times·v, in `trial`."""
    if not shift(c, c.here.x, v, times):
        return False
    copy(c.n, c.trial.x, c.probe)
    return (not joint(c) or find_value(c, &c.trial)) and find_gradient(c, &c.trial)


cdef bint bend_along(Climb* c, double* v, Stencil* out) noexcept nogil:
    """Measure f along v. Where derivatives are given, leave -Hessian · v in `change`."""
    cdef Py_ssize_t i, n = c.n
    if not c.problem.has_grad and not fit_parabola(c, &c.here, v, out):
        return False
    if c.hessian != NULL:
        for i in range(n):
            c.change[i] = -dot(n, c.hessian + i * n, v)
    elif c.problem.has_grad and c.careful:
        if not gradient_along(c, v, -1):
            return False
        copy(n, c.change, c.trial.grad)
        if not gradient_along(c, v, 1):
            return False
        for i in range(n):
            c.change[i] = (c.change[i] - c.trial.grad[i]) / 2
    elif c.problem.has_grad:
        if not gradient_along(c, v, 1):
            rescale(n, v, -1)
            if not gradient_along(c, v, 1):
                return False
        for i in range(n):
            c.change[i] = c.here.grad[i] - c.trial.grad[i]
    else:
        return True
    if c.problem.has_grad:
        out.rise = out.slope = dot(n, v, c.here.grad)
    out.bend = dot(n, v, c.change)
    return isfinite(out.bend)


cdef bint size_step(Climb* c, Py_ssize_t j, double wanted, double slack) noexcept nogil:
    """Scale row j until it bends by about `wanted`, and return whether a bend was found.

    A bend that is `slack` times greater than the usual margin allows will also do.
    """
    cdef double* v = c.basis + j * c.n
    cdef double* x = c.here.x
    cdef double length = 1, short = 0, long = INFINITY, factor = 1, least, bend, goal
    cdef double leap = 1e3, margin = 10 if c.problem.unit > 0 else 30
    cdef Stencil stencil
    cdef Py_ssize_t i
    cdef int attempt
    cdef bint found = False
    if c.problem.has_grad:
        margin = 30 if c.careful else 1e3
    if c.careful and c.noise > 0:
        margin = 2      # there is little room between the noise and the fourth-order error
    c.bend[j] = c.rise[j] = c.slope[j] = 0
    for attempt in range(24):
        least = least_step(x[j]) / fabs(v[j])
        factor = max(factor, least)
        length *= factor
        for i in range(j + 1):
            v[i] = (x[i] + factor * v[i]) - x[i]
        if not bend_along(c, v, &stencil):
            if factor == least or interrupted(c):
                return False
            found = False
            long = length
            factor = 1 / leap
        else:
            c.bend[j], c.rise[j], c.slope[j] = stencil.bend, stencil.rise, stencil.slope
            bend = fabs(stencil.bend)
            goal = max(wanted, 1e-9 * fabs(stencil.slope))
            found = bend * margin >= goal
            if found and (bend <= slack * margin * goal or factor == least or wanted < 1e-290):
                return True
            if found:
                long = length
            elif goal > 1e3 * wanted and attempt >= 2:
                return False    # f is straight, and its slope has been measured well
            else:
                short = length
            factor = sqrt(goal / bend) if bend > 1e-5 * goal else leap
        if long < 2 * short or length > (1e250 if c.careful else 1e60):
            break
        if c.careful and slant(c, j) > 1e11:
            break
        if attempt >= 2:
            leap = min(leap * 1e3, 1e12)
        if not short < length * factor < long:
            factor = sqrt(short) * sqrt(long) / length
    return found


cdef double cross_bend(Climb* c, Py_ssize_t j, Py_ssize_t k) noexcept nogil:
    """-uᵀ Hessian v for rows j and k, from values along u + v."""
    cdef Py_ssize_t i, n = c.n
    cdef double bend, ahead, behind, rises = c.rise[j] + c.rise[k], times = 1
    for i in range(n):
        c.change[i] = c.basis[j * n + i] + c.basis[k * n + i]
    while c.careful and times > 0.1:    # shorter if it leaves the domain
        bend = extrapolate(central_bend(c, c.change, times), central_bend(c, c.change, 2 * times))
        if isfinite(bend):
            return (bend / times / times - c.bend[j] - c.bend[k]) / 2
        times /= 2
    ahead = rises - rise_along(c, &c.here, c.change, 1)
    # One side leaves an error of the third order, which is too much for a standard error.
    if isfinite(ahead) and c.problem.unit == 0:
        return ahead
    behind = rises - 2 * (c.slope[j] + c.slope[k]) - rise_along(c, &c.here, c.change, -1)
    if isfinite(ahead + behind):
        return (ahead + behind) / 2
    return ahead if isfinite(ahead) else behind


cdef double conjugate(Climb* c, Py_ssize_t j) noexcept nogil:
    """Find the multiples of earlier rows that row j contains, and the bend left without them."""
    cdef Py_ssize_t k
    cdef double cross, left = c.bend[j]
    for k in range(j):
        c.scratch[k] = 0
        if c.bend[k] == 0:
            continue
        if c.problem.has_grad or c.hessian != NULL:
            cross = dot(k + 1, c.basis + k * c.n, c.change)
        else:
            cross = cross_bend(c, j, k)
        if isfinite(cross):
            c.scratch[k] = cross / c.bend[k]
            left -= cross * c.scratch[k]
    return left


cdef bint sweep(Climb* c, Py_ssize_t j) noexcept nogil:
    """Make the measured row j conjugate to the earlier rows; return whether its bend survives."""
    cdef Py_ssize_t i, k, n = c.n
    cdef double whole = c.bend[j]
    cdef double least = 1e-3 if c.problem.has_grad else 0.5 if c.problem.unit > 0 else 0.1
    if c.careful:
        least = 0.02
    c.bend[j] = conjugate(c, j)
    for k in range(j):
        c.slope[j] -= c.scratch[k] * c.slope[k]
        for i in range(k + 1):
            c.basis[j * n + i] -= c.scratch[k] * c.basis[k * n + i]
    c.rise[j] = c.slope[j] - c.bend[j] / 2
    return fabs(c.bend[j]) > least * fabs(whole)


cdef double slant(const Climb* c, Py_ssize_t j) noexcept nogil:
    """How far row j moves earlier parameters, in their own steps: far if they are collinear."""
    cdef Py_ssize_t i, n = c.n
    cdef double most = 0
    for i in range(j):
        if c.bend[i] != 0:
            most = max(most, fabs(c.basis[j * n + i] / c.basis[i * n + i]))
    return most


cdef bint is_parabola(Climb* c, Py_ssize_t j, double tolerance) noexcept nogil:
    """Whether twice row j bends four times as much; if so, remove the fourth-order error.

    Along the tangent of a curved ridge, f falls as the fourth power; across a kink, as the first.
    """
    cdef Stencil stencil
    cdef Py_ssize_t i
    cdef double* doubled = c.scratch
    cdef double* change = c.direction   # there is none in careful work
    if c.problem.has_grad and fabs(c.bend[j]) <= 1e-6 and slant(c, j) <= 20:
        return True     # too short a step to be in doubt
    copy(c.n, change, c.change)
    copy(c.n, doubled, c.basis + j * c.n)
    rescale(c.n, doubled, 2)
    if not bend_along(c, doubled, &stencil):
        return False
    if not fabs(stencil.bend / 4 - c.bend[j]) < tolerance * fabs(c.bend[j]):
        return False
    c.bend[j] = extrapolate(c.bend[j], stencil.bend)
    for i in range(c.n):
        c.change[i] = extrapolate(change[i], 2 * c.change[i])
    return True


cdef Shape measure_row(Climb* c, Py_ssize_t j, double wanted, double tolerance) noexcept nogil:
    """Measure and sweep row j, again after much cancellation. Its bend is zero if it has none.

    In careful work, f must be a parabola along the row to within `tolerance`.
    """
    cdef double* v = c.basis + j * c.n
    cdef double guess = v[j]
    cdef int _attempt
    for _attempt in range(6 if c.careful else 4):
        if not size_step(c, j, wanted, 1):
            break
        if slant(c, j) > (1e11 if c.careful else 1e9):  # the rounding of x may be all that bends it
            c.slope[j] = 0
            break
        if c.careful and not is_parabola(c, j, tolerance):
            return ROUGH
        if sweep(c, j):
            return CONCAVE if c.bend[j] > 0 else CONVEX
        rescale(c.n, v, sqrt(wanted / max(fabs(c.bend[j]), 1e-6 * wanted)))
        c.slope[j] = 0
    # The search for a bend may have gone far, so return to the step that H suggested.
    guess = min(fabs(guess / v[j]), 1e3 / slant(c, j))
    rescale(c.n, v, guess)
    c.slope[j] *= guess
    c.bend[j] = 0
    return FLAT


cdef void guess_basis(Climb* c, double wanted) noexcept nogil:
    """Factor H into rows that would be conjugate, and bend by `wanted`, if H were right."""
    cdef Py_ssize_t i, j, k, n = c.n
    cdef double* v
    cdef double pivot
    copy(n * n, c.basis, c.inv_hessian)
    for j in range(n - 1, -1, -1):
        v = c.basis + j * n
        pivot = v[j]
        if c.held[j] or not 1e-14 * c.inv_hessian[j * n + j] < pivot < INFINITY:
            memset(v, 0, n * sizeof(double))
            v[j] = 0 if c.held[j] else sqrt(wanted / c.curvature[j])
            continue
        for i in range(j):
            for k in range(i + 1):
                c.basis[i * n + k] -= v[i] / pivot * v[k]
        for i in range(n):
            v[i] = v[i] / sqrt(pivot) * sqrt(wanted) if i <= j and not c.held[i] else 0


cdef void assemble_inv_hessian(Climb* c, double flat_bend) noexcept nogil:
    """H = Σ v vᵀ / |bend|, which is positive definite whatever the shape of f."""
    cdef Py_ssize_t i, j, k, n = c.n
    cdef double* h = c.inv_hessian
    cdef double* v
    cdef double bend
    for i in range(n):
        for k in range(n):
            if i != k or not c.held[i]:
                h[i * n + k] = 0
    for j in range(n):
        v = c.basis + j * n
        bend = fabs(c.bend[j]) if c.bend[j] != 0 else flat_bend
        for i in range(j + 1):
            for k in range(i + 1):
                h[i * n + k] += v[i] / bend * v[k]
    for i in range(n):
        for k in range(i):
            h[k * n + i] = h[i * n + k]


cdef Shape measure(Climb* c) noexcept nogil:
    """Replace H by its measured value over the parameters that are not held."""
    cdef Py_ssize_t j, n = c.n
    cdef double wanted = wanted_bend(c)
    cdef Shape shape = CONCAVE
    if c.hessian != NULL and not interrupted(c):
        c.problem.hessian(c.here.x, c.hessian, c.problem.context)
    guess_basis(c, wanted)
    for j in range(n):
        c.bend[j] = 0
        if not c.held[j]:
            shape = max(shape, measure_row(c, j, wanted, 0))
    assemble_inv_hessian(c, wanted)
    if not c.problem.has_grad:
        gradient_from_slopes(c, c.here.grad)
        c.central = True
    return shape
