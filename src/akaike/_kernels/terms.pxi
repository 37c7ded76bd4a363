# What a family's formula is made of, and the loops that run one.

# One vector of observations' share of log f and of the score.
#
# Σ log q = log Π q spares most logarithms. A formula that is not told to be careful leaves the
# arguments of up to two logarithms in `logs`, and the loop pools them. If anything overflows or
# lies outside the support, the block is done again with care: then `value` is the whole of
# log f − CONSTANT, NaN in it means −inf, and `logs` holds the logarithms themselves.
cdef struct Term:
    vec head    # given: the result of the formula's Head
    vec value
    vec logs[2]
    vec sums[5]
    vec guard   # negative outside the support

ctypedef void (*Formula)(vec x, const double* c, bint careful, Term* t) noexcept nogil

# The first half of a long formula. It runs over the whole block beforehand: two short loops keep
# their values in registers, and give the processor no long chain to wait on.
ctypedef vec (*Head)(vec x, const double* c) noexcept nogil

# Which parts of a Term a formula uses.
cdef enum:
    PLAIN = 0
    LOG1P = 1           # logs[0] is u ≥ 0, for POWER log(1 + u)
    LOG = 2             # logs[0] is q, for POWER log q
    LOG_2 = 4           # logs[1] is q, for POWER_2 log q
    GUARDED = 8
    MAY_NEED_CARE = 16  # its `prepare` can set CAREFUL
    WHOLE_LINE = 32     # a careful `value` is NaN only where x is
    CARE = 64           # to the loops: pool nothing

cdef enum:
    POOL_DEPTH = 32


cdef inline void locate(double origin, double loc, double scale, double* c) noexcept nogil:
    c[ORIGIN], c[INV], c[UNIT] = origin, 1.0 / scale, scale
    c[SHIFT] = -loc * c[INV]


cdef inline vec standardize(vec x, const double* c) noexcept nogil:
    return vfma(x - c[ORIGIN], c[INV], c[SHIFT])


cdef inline void pull(vec psi, vec z, Term* t) noexcept nogil:
    """The terms for `location_scale_score`, given psi = −d log f / dz."""
    t.sums[0], t.sums[1] = psi, psi * z


cdef inline void curve(vec slope, vec z, Term* t) noexcept nogil:
    """The further terms of a `curved` family, given slope = d psi / dz."""
    t.sums[2], t.sums[3], t.sums[4] = slope, slope * z, slope * z * z


cdef void location_scale_score(const double* c, const double* sums, double* grad) noexcept nogil:
    grad[0], grad[1] = sums[SUMS] * c[INV], sums[SUMS + 1] - sums[COUNT]


cdef inline void add_log1p(vec u, const double* c, bint careful, Term* t) noexcept nogil:
    """Adds POWER log(1 + u), for 0 ≤ u ≤ 1."""
    t.logs[0] = u
    if careful:
        t.logs[0] = log1p_normal(u)
        t.value = vfma(t.logs[0], c[POWER], t.value)


cdef inline vec times_log(double factor, vec logarithm) noexcept nogil:
    """The product, with 0 log 0 = 0."""
    if factor == 0.0:
        return where(logarithm == logarithm, 0.0, logarithm)
    return logarithm * factor


cdef inline mask is_near_zero(vec d) noexcept nogil:
    return (d > -0.29) & (d < 0.41)


cdef inline vec log1p_minus_near_zero(vec d) noexcept nogil:
    cdef vec s = d / (d + 2.0)
    return s * vfma(s * s, atanh_series(s * s), -d)


cdef inline vec log1p_minus(vec d, vec logarithm) noexcept nogil:
    """log(1 + d) − d without cancellation, given logarithm = log(1 + d)."""
    return where(is_near_zero(d), log1p_minus_near_zero(d), logarithm - d)


cdef inline vec with_sign_of(vec magnitude, vec x) noexcept nogil:
    return magnitude ^ bits_and(x, splat(-0.0))


cdef inline void evaluate(
    Formula formula, int uses, vec x, const double* head, const double* c, Term* t
) noexcept nogil:
    t.head = load(head)
    # The compiler drops the addition of −0, so what a formula leaves alone costs nothing.
    t.value = t.guard = t.logs[0] = t.logs[1] = splat(-0.0)
    t.sums[0] = t.sums[1] = t.sums[2] = t.sums[3] = t.sums[4] = splat(-0.0)
    formula(x, c, uses & CARE, t)
    cdef mask inside = (t.value == t.value) & (t.guard >= 0.0)
    if uses & (CARE | WHOLE_LINE) == CARE and not all_of(inside):
        t.value = where(x == x, where(inside, t.value, -INFINITY), x)


cdef inline void map_points(
    Formula formula, int uses, const Block* block, const double* heads, const double* c, double* out
) noexcept nogil:
    cdef Py_ssize_t i = 0, n = block.n
    cdef const double* x = block.x
    cdef Term t
    while i < n:
        evaluate(formula, uses | CARE, load_some(x + i, n - i, x[i]), heads + i, c, &t)
        store_some(out + i, n - i, t.value + c[CONSTANT])
        i += LANES


cdef inline int map_ratios(
    Formula formula, const double* x, double* out, Py_ssize_t n, const double* consts
) noexcept nogil:
    """The density where it is HEIGHT / (1 + logs[0]), which needs neither log nor exp."""
    cdef Py_ssize_t i
    cdef vec points, density
    cdef mask huge
    cdef Term t
    cdef double unused[16]
    cdef double c[N_CONSTS]
    for i in range(N_CONSTS):
        c[i] = consts[i]
    i = 0
    while i < n:
        points = load_some(x + i, n - i, x[i])
        evaluate(formula, PLAIN, points, unused, c, &t)
        density = where(t.guard < 0.0, 0.0, (t.value + c[HEIGHT]) / (t.logs[0] + 1.0))
        huge = t.logs[0] > 1e300
        if any_of(huge):
            evaluate(formula, CARE, points, unused, c, &t)
            density = where(huge, vexp(t.value + c[CONSTANT]), density)
        store_some(out + i, n - i, density)
        i += LANES
    return 0


cdef inline void clear_totals(Term* totals) noexcept nogil:
    totals.value = totals.guard = totals.logs[0] = totals.logs[1] = splat(0.0)
    totals.sums[0] = totals.sums[1] = totals.sums[2] = totals.sums[3] = totals.sums[4] = splat(0.0)


cdef vec weighted_logs(
    const double* q, const double* w, Py_ssize_t n, bint plus_one
) noexcept nogil:
    """Σ w log q or Σ w log(1 + q), which cannot be pooled. A loop of its own keeps it short."""
    cdef vec result = splat(0.0)
    cdef Py_ssize_t i = 0
    while i < n:
        result = vfma(load(w + i), vlog1p(load(q + i)) if plus_one else vlog(load(q + i)), result)
        i += LANES
    return result


cdef inline bint sum_vectors(
    Formula formula, int uses, bint score, const double* x, const double* w, const double* heads,
    Py_ssize_t n, const double* c, Term* out,
) noexcept nogil:
    """Sums n values, a multiple of LANES, and returns whether the result can be trusted."""
    cdef Py_ssize_t start, stop, i = 0, depth = <Py_ssize_t>c[DEPTH] or POOL_DEPTH
    cdef vec first, second, weight, smallest = splat(1.0)
    cdef double arguments[2][POOL_DEPTH * 16]
    cdef Term t, totals
    cdef int j
    clear_totals(&totals)
    while i < n:
        start, stop = i, min(n, i + depth * LANES)
        first, second = splat(0.0 if uses & LOG1P else 1.0), splat(1.0)
        while i < stop:
            evaluate(formula, uses, load(x + i), heads + i, c, &t)
            weight = load(w + i) if w else splat(1.0)
            totals.value = totals.value + weight * t.value
            if uses & CARE:
                for j in range(2):
                    totals.logs[j] = totals.logs[j] + t.logs[j]
            if uses & GUARDED:
                totals.guard = vmin(totals.guard, t.guard)
            if w:
                for j in range(2):
                    if uses & (LOG_2 if j else LOG1P | LOG):
                        store(arguments[j] + (i - start), t.logs[j])
                    if uses & (LOG_2 if j else LOG):
                        smallest = vmin(smallest, t.logs[j])
            elif uses & LOG1P:
                # Holding Π(1 + u) − 1 keeps the digits of small u.
                first = vfma(first, t.logs[0] + 1.0, t.logs[0])
            elif uses & LOG:
                first = first * t.logs[0]
                smallest = vmin(smallest, vmin(first, t.logs[0]))
            if uses & LOG_2 and not w:
                second = second * t.logs[1]
                smallest = vmin(smallest, second)
            if score:
                for j in range(5):
                    totals.sums[j] = totals.sums[j] + weight * t.sums[j]
            i += LANES
        if uses & (LOG1P | LOG):
            totals.logs[0] = totals.logs[0] + (
                weighted_logs(arguments[0], w + start, stop - start, uses & LOG1P) if w
                else vlog1p(first) if uses & LOG1P else vlog(first)
            )
        if uses & LOG_2:
            totals.logs[1] = totals.logs[1] + (
                weighted_logs(arguments[1], w + start, stop - start, False) if w else vlog(second)
            )
    for j in range(0 if uses & CARE else 2):
        totals.value = vfma(totals.logs[j], c[POWER + j], totals.value)
    out[0] = totals
    return all_of((vabs(totals.value) < INFINITY) & (totals.guard >= 0.0) & (smallest > 1e-300))


cdef inline void sum_with_care(
    Formula formula, const Block* block, const double* heads, Py_ssize_t i, const double* c,
    Term* sums, double* out,
) noexcept nogil:
    """Adds the weighted values from i on to `sums`, and writes the totals."""
    cdef Py_ssize_t n = block.n
    cdef Term t, totals = sums[0]
    cdef vec x, w, count = splat(0.0)
    cdef int j
    out[COUNT] = 0.0 if block.w else i
    for j in range(i // LANES if block.w else 0):
        count = count + load(block.w + j * LANES)
    while i < n:
        x = load_some(block.x + i, n - i, block.x[i])
        evaluate(formula, CARE, x, heads + i, c, &t)
        w = load_weights(block.w, i, n)
        count = count + w
        totals.value = vfma(w, where(w > 0.0, t.value, 0.0), totals.value)
        for j in range(2):
            totals.logs[j] = vfma(w, t.logs[j], totals.logs[j])
        for j in range(5):
            totals.sums[j] = vfma(w, t.sums[j], totals.sums[j])
        i += LANES
    out[COUNT] += total(count)
    out[VALUE] = total(totals.value)
    out[LOGS], out[LOGS_2] = total(totals.logs[0]), total(totals.logs[1])
    for j in range(5):
        out[SUMS + j] = total(totals.sums[j])


cdef inline void run_in_two(
    Head head, Formula formula, int uses, Mode mode, const Block* block, const double* consts,
    double* out,
) noexcept nogil:
    cdef const double* x = block.x
    cdef const double* w = block.w
    cdef Py_ssize_t i, n = block.n, whole = n - n % LANES
    cdef bint done
    cdef Term totals
    cdef double heads[BLOCK]
    cdef double c[N_CONSTS]  # a copy, which the compiler knows that no store can change
    for i in range(N_CONSTS):
        c[i] = consts[i]
    i = 0
    while head and i < n:
        store(heads + i, head(load_some(x + i, n - i, x[i]), c))
        i += LANES
    if mode == LOGPDF:
        if uses & MAY_NEED_CARE and c[CAREFUL]:
            map_points(formula, uses, block, heads, c, out)
        else:
            c[CAREFUL] = 0.0  # and now the compiler knows it
            map_points(formula, uses, block, heads, c, out)
        return
    if not whole:
        done = False
    elif uses & MAY_NEED_CARE and 0 < c[CAREFUL] <= <int>mode:
        done = not w and sum_vectors(formula, CARE, True, x, NULL, heads, whole, c, &totals)
    elif w:
        done = sum_vectors(formula, uses, True, x, w, heads, whole, c, &totals)
    elif mode == SCORE:
        done = sum_vectors(formula, uses, True, x, NULL, heads, whole, c, &totals)
    else:
        done = sum_vectors(formula, uses, False, x, NULL, heads, whole, c, &totals)
    if not done:
        clear_totals(&totals)
    sum_with_care(formula, block, heads, whole if done else 0, c, &totals, out)


cdef inline void run(
    Formula formula, int uses, Mode mode, const Block* block, const double* c, double* out
) noexcept nogil:
    run_in_two(NULL, formula, uses, mode, block, c, out)
