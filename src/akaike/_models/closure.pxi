# The search of a family whose maximum may lie at a limit of its parameters.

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


cdef bint is_near_limit(const Ascent* a, const double* params, double* wider) noexcept nogil:
    """Whether the likelihood is so level here that only the closure can judge it."""
    cdef const Family* closure = a.family.closure
    a.family.to_closure(params, wider)
    if closure.roles[1] != NON_NEGATIVE or not wider[1] < 1e-7:
        return False
    # However narrow, a core that reaches the data is no limit.
    return fabs(wider[0]) <= 1.0 or core_of(closure, wider) < 0.03 * gap_at(a, closure, wider, 0.0)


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
    put_fixed(&s.ascent, s.params, hint)
    return s.code <= BOUNDARY


cdef bint is_outdone(const Search* s) noexcept nogil:
    """Whether a climb that failed got higher than every maximum."""
    cdef double best = -INFINITY
    cdef int j
    for j in range(s.n_seen):
        best = max(best, s.seen[j])
    return s.code > BOUNDARY or s.reached > s.loglik + 0.01 or s.pilot_reached > best + 0.01


cdef void search_with_closure(Search* s) noexcept nogil:
    """The closure is best near a limit, and the family's own parameters far from one."""
    cdef Ascent* a = &s.ascent
    cdef const Family* family = a.family
    cdef double[MAX_PARAMS] wider_fixed, hint, limit, wider
    cdef bint same_problem = family.to_closure(a.fixed, wider_fixed)
    cdef double height, gap, slack = 1e-9 * a.size
    search_closure(s, wider_fixed, NULL)
    if same_problem and s.code != NOT_REACHED:
        if is_outdone(s):
            # Right beside a wall, the family's own parameters resolve more than the closure's.
            s.n_seen = 0
            try_piles(s)
        return
    cdef bint has_hint = take_hint(s, hint), has_limit = search_limits(s) and take_hint(s, limit)
    search_from_starts(s, &hint[0] if has_hint else NULL)
    a.on_pilot = False
    if has_limit:
        # A climb rises too slowly towards a limit to reach it.
        try_start(s, limit, False)
        height = loglik_at(a, limit)
        if a.pilot.n and height > s.reached - slack and family.start(&a.sketch, 0, wider):
            # A pilot can lack a shallow maximum, and lead every start past it to the limit.
            try_start(s, wider, False)
        if height > s.reached - slack and is_near_limit(a, limit, wider):
            record(s, BOUNDARY, limit, height)
    # A climb may have failed on a narrow ridge, above every maximum reached.
    if s.code <= BOUNDARY and (
        (has_hint and loglik_at(a, hint) > s.loglik + slack)
        or (has_limit and height > s.loglik + slack)
    ):
        s.code = NOT_REACHED
    if s.code == OK and is_near_limit(a, s.params, wider):
        s.code = BOUNDARY
        # Right beside a wall, the family's own parameters resolve more than the closure's.
        gap = INFINITY if a.correction else fabs(gap_at(a, family.closure, wider, 0.0))
        if same_problem and gap > 1e3 * LEAST_GAP:
            search_closure(s, wider_fixed, wider)
