# The sums over one side's logs from which λ is chosen. Part of power.pyx.


cdef inline double fill_logs(
    const Block* block, const Logs* given, double* w, bint two_sided, bint close, bint sifted
) noexcept nogil:
    """Writes w, which is zero off the side and in the padding. Returns the side's weight."""
    cdef Logs side = given[0]
    cdef vec m, u, count = splat(0.0)
    cdef mask inside
    cdef const double* x = block.x
    cdef Py_ssize_t i = 0, n = block.n
    while i < n:
        m = load_some(x + i, n - i, side.sign * side.center)
        m = m * side.sign if two_sided else m
        if sifted:
            inside = m >= side.least
            m = where(inside, m, side.center)
            count = count + where(inside, load_weights(block.w, i, n), 0.0)
        u = log_steps(m, side.center, close) if two_sided else log_ratio(m, side.center)
        store(w + i, u * side.inv_unit)
        i += LANES
    return total(count) if sifted else n


cdef double standard_logs(const Block* block, const Logs* side, double* w) noexcept nogil:
    cdef bint close = side.center < 3.0 or side.inv_unit > 2.0
    if block.w or side.least > -math.INFINITY:
        return fill_logs(block, side, w, side.offset != 0, close, True)
    if side.offset:
        return fill_logs(block, side, w, True, close, False)
    return fill_logs(block, side, w, False, False, False)


cdef inline void raise_powers(
    const double* standard, double* reached, Py_ssize_t n, int count, double* out
) noexcept nogil:
    """The sums of the next `count` powers, an even number up to 8."""
    cdef vec sums[8]
    cdef vec w, square, power
    cdef Py_ssize_t i = 0
    cdef int j
    for j in range(count):
        sums[j] = splat(0.0)
    while i < n:
        w, power = load(standard + i), load(reached + i)
        square = w * w
        for j in range(0, count, 2):
            sums[j] = vfma(power, w, sums[j])
            power = power * square
            sums[j + 1] = sums[j + 1] + power
        store(reached + i, power)
        i += LANES
    for j in range(count):
        out[j] = total(sums[j])


cdef void moments(const Block* block, const double* consts, double* out) noexcept nogil:
    cdef const Logs* side = <const Logs*>consts
    cdef double room[2 * BLOCK + SLACK]
    cdef double* standard = aligned(room)
    cdef double* reached = standard + BLOCK  # the weight times the highest power so far
    cdef Py_ssize_t i = 0, n = block.n
    cdef int k = 0, terms = <int>side.detail
    out[0] = standard_logs(block, side, standard)
    while i < n:
        store(reached + i, load_some(block.w + i, n - i, 0.0) if block.w else splat(1.0))
        i += LANES
    while LANES == 16 and k + 8 <= terms:  # Narrower levels lack the registers.
        raise_powers(standard, reached, n, 8, out + 1 + k)
        k += 8
    while k < terms:
        raise_powers(standard, reached, n, 4, out + 1 + k)
        k += 4
    for k in range(terms + 1, MAX_TERMS + 1):
        out[k] = 0.0


cdef void powers(const Block* block, const double* consts, double* out) noexcept nogil:
    """θ is not zero, and θ w is never large enough for E² to overflow."""
    cdef const Logs* side = <const Logs*>consts
    cdef double room[BLOCK + SLACK]
    cdef double* standard = aligned(room)
    cdef double theta = side.detail, inv_theta = 1.0 / theta
    cdef vec w, r, series, scale, e, d, weight, weighted
    cdef vec sum_w = splat(0.0), sum_e = sum_w, sum_ee = sum_w, sum_d = sum_w, sum_ed = sum_w
    cdef mask small
    cdef Py_ssize_t i = 0, n = block.n
    standard_logs(block, side, standard)
    while i < n:
        w = load(standard + i)
        r = less_octaves(vmax(w * theta, -700.0), &scale)
        series, small = expm1_series(r), scale == 1.0
        r = vfma(r * r, series, r)
        e = vfma(scale, r, scale - 1.0) * inv_theta
        # D = (w exp(θ w) − E) / θ, which for small θ w is taken from the series instead.
        d = where(small, w * vfma(-w, series, e), (w * vfma(scale, r, scale) - e) * inv_theta)
        weighted = e
        if block.w:
            weight = load_some(block.w + i, n - i, 0.0)
            w, d, weighted = w * weight, d * weight, e * weight
        sum_w, sum_e, sum_d = sum_w + w, sum_e + weighted, sum_d + d
        sum_ee, sum_ed = vfma(weighted, e, sum_ee), vfma(e, d, sum_ed)
        i += LANES
    out[0], out[1], out[2] = total(sum_w), total(sum_e), total(sum_ee)
    out[3], out[4] = total(sum_d), total(sum_ed)


cdef inline void climb_rungs(
    const double* factors, double* reached, const Block* block, bint pair, bint weighted,
    double* out,
) noexcept nogil:
    """Two rungs at a time, if `pair`, which halves the loads and stores."""
    cdef vec factor, grown, e, term
    cdef vec first = splat(0.0), second = first, third = first, fourth = first
    cdef Py_ssize_t i = 0, n = block.n
    while i < n:
        factor = load(factors + i)
        grown = load(reached + i) * factor
        e = term = grown - 1.0
        if weighted:
            term = e * load_some(block.w + i, n - i, 0.0)
        first, second = first + term, vfma(term, e, second)
        if pair:
            grown = grown * factor
            e = grown - 1.0
            third, fourth = third + e, vfma(e, e, fourth)
        store(reached + i, grown)
        i += LANES
    out[0], out[1] = total(first), total(second)
    if pair:
        out[2], out[3] = total(third), total(fourth)


cdef inline bint are_even(const double* thetas, int n, double theta, double step) noexcept nogil:
    """Whether n steps from θ reach these values, as nearly as a grid's rounding allows."""
    cdef int k
    for k in range(n):
        theta += step
        if not math.fabs(theta - thetas[k]) <= 1e-14 * math.fabs(theta) + 1e-13 * math.fabs(step):
            return False
    return True


cdef void ladder(const Block* block, const double* consts, double* out) noexcept nogil:
    """Each exp(θ w) is the last one times a factor, which even steps share. |θ w| is under 300."""
    cdef const Ladder* given = <const Ladder*>consts
    cdef const double* thetas = &given.thetas[0]
    cdef double room[3 * BLOCK + SLACK]
    cdef double* standard = aligned(room)
    cdef double* factors = standard + BLOCK
    cdef double* reached = factors + BLOCK
    cdef double theta = 0.0, step = math.NAN
    cdef Py_ssize_t i = 0
    cdef int count, k = 0, n_rungs = <int>given.logs.detail
    standard_logs(block, &given.logs, standard)
    cdef vec w, term, first = splat(0.0), second = first
    while i < block.n:
        w = term = load(standard + i)
        if block.w:
            term = w * load_some(block.w + i, block.n - i, 0.0)
        first, second = first + term, vfma(term, w, second)
        store(reached + i, splat(1.0))
        i += LANES
    out[2 * MAX_RUNGS], out[2 * MAX_RUNGS + 1] = total(first), total(second)
    while k < n_rungs:
        if not are_even(thetas + k, 1, theta, step):
            step, i = thetas[k] - theta, 0
            while i < block.n:
                store(factors + i, vexp(load(standard + i) * step))
                i += LANES
        if not block.w and k + 1 < n_rungs and are_even(thetas + k, 2, theta, step):
            count = 2
            climb_rungs(factors, reached, block, True, False, out + 2 * k)
        else:
            count = 1
            climb_rungs(factors, reached, block, False, block.w != NULL, out + 2 * k)
        theta, k = theta + count * step, k + count
    for k in range(2 * n_rungs, 2 * MAX_RUNGS):
        out[k] = 0.0
