# The search for a family's highest maximum: which starts are tried, and on which data.

cdef enum:
    SKETCH = 128
    PILOT = 1024
    MAX_SEEN = 16

cdef struct Search:
    Ascent ascent
    const double* only_start    # NULL, unless the maximum wanted is the one above this start
    int code        # of the best maximum, or of the first failure; −1 before either
    double loglik
    double reached  # the highest that any climb on the whole data got, even one that failed
    double params[MAX_PARAMS]
    int n_seen
    double seen[MAX_SEEN]   # the heights of the pilot's maxima

# A sorted copy of the data, searched over the location alone.
cdef struct Scan:
    Data sorted
    int loc
    double params[MAX_PARAMS]
    double unit
    double margin   # how far below the best a range may seem, and still be searched
    double bar


cdef void record(Search* s, int code, const double* params, double loglik) noexcept nogil:
    if s.code < 0 or (code <= BOUNDARY and (s.code > BOUNDARY or loglik > s.loglik)):
        s.code, s.loglik = code, loglik
        memcpy(s.params, params, sizeof(s.params))


cdef void try_start(Search* s, const double* start, bint trust_pilot) noexcept nogil:
    cdef Ascent* a = &s.ascent
    cdef double params[MAX_PARAMS]
    cdef double loglik = NAN
    cdef int j
    for j in range(a.family.n_params):
        params[j] = start[j] if isnan(a.fixed[j]) else a.fixed[j]
    a.on_pilot = a.pilot.n > 0
    if not mpile_start(a, params):
        return
    if a.on_pilot and trust_pilot:
        if ascend(a, params, &loglik) > BOUNDARY:
            return
        for j in range(s.n_seen):
            if fabs(loglik - s.seen[j]) < 1e-7 * a.size:
                return
        if s.n_seen < MAX_SEEN:
            s.seen[s.n_seen] = loglik
            s.n_seen += 1
    a.on_pilot = False
    j = ascend(a, params, &loglik)
    s.reached = max(s.reached, loglik)
    record(s, j, params, loglik)


cdef double slice_loglik(Scan* scan, const Family* family, Py_ssize_t first, Py_ssize_t stop,
                         double loc, bint at_mode) noexcept nogil:
    """ℓ of a run of the sorted values at this location, or as if they all lay on it."""
    cdef double consts[N_CONSTS]
    cdef double sums[N_SUMS]
    cdef Data part = contiguous(<const double*>scan.sorted.values + first, stop - first)
    part.weights = scan.sorted.weights + first if scan.sorted.weights else NULL
    scan.params[scan.loc] = loc
    prepare(family, scan.params, consts)
    if not at_mode:
        return total_loglik(&part, consts)
    if not part.weights:
        return part.n * consts[CONSTANT]
    reduce(&TABLE.loglik, &part, consts, sums)
    return sums[COUNT] * consts[CONSTANT]


cdef void raise_bar(Search* s, Scan* scan) noexcept nogil:
    cdef double value = slice_loglik(
        scan, s.ascent.family, 0, scan.sorted.n, s.params[scan.loc], False
    )
    scan.bar = max(scan.bar, value - scan.margin)


cdef void scan_range(Search* s, Scan* scan, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
    """Branch and bound over the locations nearest to the sorted values first … stop − 1."""
    cdef const double* x = <const double*>scan.sorted.values
    cdef const Family* family = s.ascent.family
    cdef Py_ssize_t n = scan.sorted.n, middle = (first + stop) // 2
    cdef double low = 0.5 * (x[max(first - 1, 0)] + x[first])
    cdef double high = 0.5 * (x[stop - 1] + x[min(stop, n - 1)])
    # No location in [low, high] gives a value more density than the one nearest to it.
    cdef double bound = (
        slice_loglik(scan, family, 0, first, low, False)
        + slice_loglik(scan, family, first, stop, low, True)
        + slice_loglik(scan, family, stop, n, high, False)
    )
    if not bound > scan.bar:
        return
    if x[stop - 1] - x[first] > 0.5 * scan.unit:
        scan_range(s, scan, first, middle)
        scan_range(s, scan, middle, stop)
    elif fabs(x[middle] - s.params[scan.loc]) > 0.5 * scan.unit:
        scan.params[scan.loc] = x[middle]
        try_start(s, scan.params, scan.margin > 0)
        raise_bar(s, scan)


cdef void scan_modes(Search* s, int loc) noexcept nogil:
    """Heavy tails with a fixed scale can have a maximum at every cluster of values."""
    cdef Ascent* a = &s.ascent
    cdef vector[double] values, weights
    cdef Scan scan
    cdef const Data* source = a.data
    cdef double[MAX_PARAMS] theta, lower, upper
    memcpy(scan.params, s.params, sizeof(s.params))
    standard_units(a, s.params, theta, lower, upper)
    scan.loc, scan.unit, scan.margin, scan.bar = loc, a.unit, 0.0, -INFINITY
    if a.pilot.n and a.unit > 0.125 * a.sketch.spread:
        # So wide a density cannot resolve what the pilot lacks.
        source = &a.pilot
    elif a.data.remote:
        s.code = NEEDS_VALUES
        return
    if source != a.data or a.correction:
        scan.margin = 3.0 * sqrt(<double>source.n)
    if not sorted_copy(source, &values, &weights, &scan.sorted):
        s.code = OUT_OF_MEMORY
        return
    raise_bar(s, &scan)
    scan_range(s, &scan, 0, scan.sorted.n)


cdef bint too_many_ties(Search* s) noexcept nogil:
    """With df ≥ 1 fixed, a maximum needs under df / (df + 1) of the values to be equal."""
    cdef Ascent* a = &s.ascent
    cdef int loc = a.family.n_params - 2
    cdef double df = a.fixed[0] if loc else 1.0, tied = a.fixed[loc], weight
    cdef Py_ssize_t i, span = a.sketch.n // 4
    if not 1.0 <= df < INFINITY or a.correction:
        return False
    for i in range(a.sketch.n - span):
        if isnan(a.fixed[loc]):
            if a.sketch.sorted[i + span] != a.sketch.sorted[i] or a.sketch.sorted[i] == tied:
                continue
            tied = a.sketch.sorted[i]
        reduce(&TABLE.ties, a.data, &tied, &weight)
        if weight * (df + 1.0) >= df * a.size:
            s.params[0], s.params[1] = tied, weight
            return True
        if not isnan(a.fixed[loc]):
            break
    return False


cdef void draw_sketch(
    Sketch* sketch, const Data* data, const Summary* summary, double* values
) noexcept nogil:
    cdef int side
    sketch.summary, sketch.sorted = summary, values
    sketch.n = thin(data, summary, SKETCH, values)
    sort_values(values, sketch.n)
    sketch.median = quantile(sketch, 0.5)
    sketch.spread = 0.5 * quantile(sketch, 0.75) - 0.5 * quantile(sketch, 0.25)
    if not sketch.spread > 0.0:
        sketch.spread = summary.sd or fabs(summary.mean) or 1.0
    sketch.piles = [quantile(sketch, 0.2) - summary.low, quantile(sketch, 0.8) - summary.high]
    for side in range(2):
        sketch.piles[side] *= sketch.n >= MANY and fabs(sketch.piles[side]) < 0.25 * sketch.spread


cdef void keep_pile(
    Ascent* a, double* thinned, vector[double]* values, vector[double]* weights
) noexcept nogil:
    """Beside a wall each of the outermost values can make a maximum, so the pilot needs all."""
    cdef double low = -INFINITY, high = INFINITY
    cdef Py_ssize_t i
    sort_values(thinned, PILOT)
    if a.sketch.piles[0]:
        high = thinned[PILOT // 32]
    else:
        low = thinned[PILOT - 1 - PILOT // 32]
    if isnan(copy_between(a.data, low, high, values, weights)):
        return
    a.pile, a.pilot.n = contiguous(values.data(), values.size()), 0
    a.pile.weights = weights.data() if a.data.weights else NULL
    for i in range(a.pile.n):
        a.pile_weight += a.pile.weights[i] if a.pile.weights else 1.0
    for i in range(PILOT):
        thinned[a.pilot.n] = thinned[i]
        a.pilot.n += not low <= thinned[i] <= high


cdef void try_from_ridge(Search* s, const double* start, int last) noexcept nogil:
    """Frees parameter `last` only once the rest are at their best, so that no step overshoots."""
    cdef Ascent* a = &s.ascent
    cdef const double* fixed = a.fixed
    cdef double[MAX_PARAMS] held, params
    cdef double loglik
    cdef int j, n_free = 0
    for j in range(a.family.n_params):
        params[j] = start[j] if isnan(fixed[j]) else fixed[j]
        held[j] = params[j] if j == last else fixed[j]
        n_free += isnan(held[j])
    a.fixed, a.on_pilot = held, a.pilot.n > 0
    if n_free and mpile_start(a, params):
        ascend(a, params, &loglik)
    a.fixed = fixed
    try_start(s, params, False)


cdef void search_from_starts(Search* s, const double* hint) noexcept nogil:
    """Tries `hint`, if it is not NULL, and the family's starts; then looks for other modes."""
    cdef Ascent* a = &s.ascent
    cdef double start[MAX_PARAMS]
    cdef int attempt, loc = free_with_role(a.family, a.fixed, LOCATION)
    cdef bint free_scale = free_with_role(a.family, a.fixed, SCALE) >= 0, trust_pilot = True
    s.code, s.n_seen, s.reached, a.sketch.fixed = -1, 0, -INFINITY, a.fixed
    if a.family.heavy and free_scale and too_many_ties(s):
        s.code = TIES
        return
    if s.only_start:
        try_start(s, s.only_start, False)
        s.code = OUTSIDE if s.code < 0 else s.code
        return
    while True:
        if hint:
            try_start(s, hint, trust_pilot)
        attempt = 0
        while a.family.start and a.family.start(&a.sketch, attempt, start):
            try_start(s, start, trust_pilot)
            attempt += 1
            if s.code == SHAPE_LIMIT and a.pilot.n and not trust_pilot:
                break  # The pilot has said the same from every start.
        if 0 <= s.code <= BOUNDARY or not (trust_pilot and a.pilot.n):
            break
        trust_pilot = False
    attempt = 0
    while a.family.pile_start and a.family.pile_start(&a.sketch, attempt, start):
        # The generalised Pareto's two maxima are so shallow that its pilot can merge them.
        try_start(s, start, a.family.walled or a.family.heavy)
        attempt += 1
    if s.code == SHAPE_LIMIT:
        a.family.start(&a.sketch, 1, start)
        start[0] = -0.95
        try_from_ridge(s, start, 0)
    if s.code < 0:
        s.code = OUTSIDE
    elif s.code == OK and a.family.heavy and loc >= 0 and not free_scale:
        scan_modes(s, loc)


cdef void search_closure(Search* s, const double* wider_fixed, const double* start) noexcept nogil:
    """Searches the family's closure, from one start or all, and maps the maximum back."""
    cdef Ascent* a = &s.ascent
    cdef const Family* family = a.family
    cdef const double* fixed = a.fixed
    cdef double wider[MAX_PARAMS]
    cdef double reached
    a.family, a.fixed = family.closure, wider_fixed
    if start:
        s.code = -1
        try_start(s, start, False)
    else:
        search_from_starts(s, NULL)
    a.family, a.fixed, a.on_pilot = family, fixed, False
    if s.code < 0:
        s.code = NOT_REACHED
    elif s.code <= BOUNDARY:
        memcpy(wider, s.params, sizeof(wider))
        memcpy(s.params, fixed, sizeof(wider))
        family.from_closure(wider, s.params)
    if s.code == BOUNDARY:
        # Report the likelihood of the finite parameters that stand in for the limit.
        reached, s.loglik = s.loglik, loglik_at(a, s.params)
        if not s.loglik > reached - 1e-3:
            s.code = NOT_REACHED


cdef bint is_near_limit(const Family* family, const double* params, double* wider) noexcept nogil:
    """Whether the likelihood is so level here that only the closure can judge it."""
    cdef int j
    family.to_closure(params, wider)
    for j in range(family.n_params):
        if family.closure.roles[j] == NON_NEGATIVE and wider[j] < 1e-7:
            return True
    return False


cdef bint search_limits(Search* s) noexcept nogil:
    """Finds the best of the limits that the fixed parameters allow; false if they name none."""
    cdef double[MAX_PARAMS] held, best
    cdef double height = NAN
    cdef int attempt = 0, code = NOT_REACHED
    while s.ascent.family.limit and s.ascent.family.limit(s.ascent.fixed, attempt, held):
        search_closure(s, held, NULL)
        record(s, code, best, height)
        code, height = s.code, s.loglik
        memcpy(best, s.params, sizeof(best))
        attempt += 1
    return attempt > 0


cdef bint take_hint(const Search* s, double* hint) noexcept nogil:
    """The maximum just found, if any, with the fixed parameters put back."""
    cdef int j
    for j in range(s.ascent.family.n_params):
        hint[j] = s.params[j] if isnan(s.ascent.fixed[j]) else s.ascent.fixed[j]
    return s.code <= BOUNDARY


cdef void search_with_closure(Search* s) noexcept nogil:
    """The closure is best near a limit, and the family's own parameters far from one."""
    cdef Ascent* a = &s.ascent
    cdef const Family* family = a.family
    cdef double[MAX_PARAMS] wider_fixed, hint, limit, wider
    cdef bint same_problem = family.to_closure(a.fixed, wider_fixed)
    cdef double height, gap, slack = 1e-9 * a.size
    search_closure(s, wider_fixed, NULL)
    if same_problem and s.code != NOT_REACHED:
        return
    cdef bint has_hint = take_hint(s, hint), has_limit = search_limits(s) and take_hint(s, limit)
    search_from_starts(s, &hint[0] if has_hint else NULL)
    a.on_pilot = False
    if has_limit:
        # A climb rises too slowly towards a limit to reach it.
        try_start(s, limit, False)
        height = loglik_at(a, limit)
        if height > s.reached - slack and is_near_limit(family, limit, wider):
            record(s, BOUNDARY, limit, height)
    # A climb may have failed on a narrow ridge, above every maximum reached.
    if s.code <= BOUNDARY and (
        (has_hint and loglik_at(a, hint) > s.loglik + slack)
        or (has_limit and height > s.loglik + slack)
    ):
        s.code = NOT_REACHED
    if s.code == OK and is_near_limit(family, s.params, wider):
        s.code = BOUNDARY
        # Right beside a wall, the family's own parameters resolve more than the closure's.
        gap = INFINITY if a.correction else fabs(gap_at(a, family.closure, wider, 0.0))
        if same_problem and gap > 1e3 * LEAST_GAP:
            search_closure(s, wider_fixed, wider)


cdef void search(Search* s, const Data* guide, const Summary* summary) noexcept nogil:
    """Finds the best maximum. `guide` holds every value, even those that are censored."""
    cdef Ascent* a = &s.ascent
    cdef double hint[MAX_PARAMS]
    cdef double sketched[SKETCH]
    cdef double thinned[PILOT]
    cdef vector[double] values, weights
    cdef const Family* widest = a.family.closure if a.family.closure else a.family
    cdef double[2] extremes = [a.summary.low, a.summary.high]
    draw_sketch(&a.sketch, guide, summary, sketched)
    a.size, a.extremes, a.pilot = summary.total, contiguous(extremes, 2), contiguous(thinned, 0)
    a.pile.n, a.pile_weight = 0, 0.0
    if guide.remote:
        a.pilot = contiguous(sketched, a.sketch.n)
    elif a.data.n > 4 * PILOT:
        a.pilot.n = thin(a.data, a.summary, PILOT, thinned)
        if widest.walled and (a.sketch.piles[0] or a.sketch.piles[1]):
            keep_pile(a, thinned, &values, &weights)

    if a.family.closure:
        search_with_closure(s)
    elif a.family.solve:
        memcpy(hint, a.fixed, sizeof(hint))
        a.family.solve(guide, summary, hint)
        search_from_starts(s, hint)
    else:
        search_from_starts(s, NULL)
