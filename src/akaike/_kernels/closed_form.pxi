# Fits that need only a series' summary. The formula is on vectors, with a lane for each series.

cdef struct Moments:
    vec total
    vec low
    vec high
    vec mean
    vec mean_error
    vec sd
    vec origin
    vec deviations  # Σ u about the origin, where a family has asked for it

# As `Family.solve`.
ctypedef vec (*ClosedForm)(const Moments* m, vec* p) noexcept nogil


cdef inline vec unless_fixed(vec fixed, vec estimate) noexcept nogil:
    return where(fixed == fixed, fixed, estimate)


cdef inline double first_lane(vec x) noexcept nogil:
    cdef double lanes[16]
    store(lanes, x)
    return lanes[0]


cdef inline double solve_lane(
    ClosedForm form, int n_params, const Moments* m, double* params
) noexcept nogil:
    cdef vec p[MAX_PARAMS]
    cdef int j
    for j in range(n_params):
        p[j] = splat(params[j])
    cdef vec loglik = form(m, p)
    for j in range(n_params):
        params[j] = first_lane(p[j])
    return first_lane(loglik)


cdef inline double solve_one(
    ClosedForm form, int n_params, const Summary* summary, double* params
) noexcept nogil:
    cdef Moments m
    m.total, m.low, m.high = splat(summary.total), splat(summary.low), splat(summary.high)
    m.mean, m.mean_error, m.sd = splat(summary.mean), splat(summary.mean_error), splat(summary.sd)
    return solve_lane(form, n_params, &m, params)


cdef inline void solve_lanes(
    ClosedForm form, int n_params, const Moments* m, const double* fixed, Solutions out,
    Py_ssize_t i, Py_ssize_t left,
) noexcept nogil:
    cdef vec p[MAX_PARAMS]
    cdef int j
    for j in range(n_params):
        p[j] = splat(fixed[j])
    store_some(out.loglik + i, left, form(m, p))
    for j in range(n_params):
        store_some(out.params + j * out.stride + i, left, p[j])


cdef inline void solve_each(
    ClosedForm form, int n_params, const Summaries* s, const double* fixed, Solutions out
) noexcept nogil:
    cdef Moments m
    cdef Py_ssize_t left, i = 0
    while i < s.n:
        left = s.n - i
        m.total, m.sd = load_some(s.total + i, left, 1.0), load_some(s.sd + i, left, 1.0)
        m.low, m.high = load_some(s.low + i, left, 0.0), load_some(s.high + i, left, 1.0)
        m.mean = load_some(s.mean + i, left, 1.0)
        m.mean_error = load_some(s.mean_error + i, left, 0.0)
        solve_lanes(form, n_params, &m, fixed, out, i, left)
        i += LANES
