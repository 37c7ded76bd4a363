# The search for a family's highest maximum: which starts are tried, and on which data.

cdef enum:
    MAX_SEEN = 16

cdef struct Search:
    Ascent ascent
    const double* only_start    # NULL, unless the maximum wanted is the one above this start
    int code        # of the best maximum, or of the first failure; −1 before either
    double loglik
    double reached  # the highest that any climb on the whole data got, even one that failed
    double pilot_reached
    double params[MAX_PARAMS]
    int n_seen
    double seen[MAX_SEEN]   # the heights of the pilot's maxima


cdef void record(Search* s, int code, const double* params, double loglik) noexcept nogil:
    if s.code < 0 or (code <= BOUNDARY and (s.code > BOUNDARY or loglik > s.loglik)):
        s.code, s.loglik = code, loglik
        memcpy(s.params, params, sizeof(s.params))


cdef void prefer_start(Ascent* a, const double* start, double* params, double top) noexcept nogil:
    """Goes back to a start that the pilot cannot tell from its own top: it is then the nearer."""
    cdef double held[MAX_PARAMS]
    put_fixed(a, start, held)
    if loglik_at(a, held) > top - 4.0 * a.size / a.pilot.n:
        memcpy(params, held, sizeof(held))


cdef void try_start(Search* s, const double* start, bint trust_pilot) noexcept nogil:
    cdef Ascent* a = &s.ascent
    cdef double params[MAX_PARAMS]
    cdef double loglik = NAN
    cdef int j
    put_fixed(a, start, params)
    a.on_pilot = a.pilot.n > 0
    if not mend_start(a, params):
        return
    if a.on_pilot and trust_pilot:
        j = ascend(a, params, &loglik)
        s.pilot_reached = max(s.pilot_reached, loglik)
        if j > BOUNDARY:
            return
        for j in range(s.n_seen):
            if fabs(loglik - s.seen[j]) < 1e-7 * a.size:
                return
        if s.n_seen < MAX_SEEN:
            s.seen[s.n_seen] = loglik
            s.n_seen += 1
        if a.family.starts_well:
            prefer_start(a, start, params, loglik)
    a.on_pilot = False
    j = ascend(a, params, &loglik)
    s.reached = max(s.reached, loglik)
    record(s, j, params, loglik)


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


cdef void try_from_ridge(Search* s) noexcept nogil:
    """A climb can overshoot a maximum at a negative ξ, unless the rest start at their best."""
    cdef Ascent* a = &s.ascent
    cdef const double* fixed = a.fixed
    cdef double[MAX_PARAMS] held, params
    cdef double loglik
    a.family.start(&a.sketch, 1, params)
    memcpy(held, fixed, sizeof(held))
    held[0] = -0.95
    a.fixed, a.on_pilot = held, a.pilot.n > 0
    put_fixed(a, params, params)
    if mend_start(a, params):
        ascend(a, params, &loglik)
    a.fixed = fixed
    try_start(s, params, False)


cdef void try_piles(Search* s) noexcept nogil:
    cdef const Family* family = s.ascent.family
    cdef double start[MAX_PARAMS]
    cdef int attempt = 0
    while family.pile_start and family.pile_start(&s.ascent.sketch, attempt, start):
        try_start(s, start, not family.shallow)
        attempt += 1


cdef void search_from_starts(Search* s, const double* hint) noexcept nogil:
    """Tries `hint`, if it is not NULL, and the family's starts; then looks for other modes."""
    cdef Ascent* a = &s.ascent
    cdef double start[MAX_PARAMS]
    cdef int attempt, loc = free_with_role(a.family, a.fixed, LOCATION)
    cdef bint free_scale = free_with_role(a.family, a.fixed, SCALE) >= 0, trust_pilot = True
    s.code, s.n_seen, a.sketch.fixed = -1, 0, a.fixed
    s.reached = s.pilot_reached = -INFINITY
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
    try_piles(s)
    if s.code == SHAPE_LIMIT and a.n_free > 1:
        try_from_ridge(s)
    if s.code < 0:
        s.code = OUTSIDE
    elif s.code == OK and a.family.heavy and loc >= 0 and not free_scale:
        scan_modes(s, loc)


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
    elif not a.family.start:
        memcpy(hint, a.fixed, sizeof(hint))
        a.family.solve(guide, summary, hint)
        search_from_starts(s, hint)
    else:
        search_from_starts(s, NULL)
