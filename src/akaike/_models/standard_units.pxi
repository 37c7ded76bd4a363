# What a climb knows, and the standard units θ in which it runs.

cdef struct Ascent:
    const Family* family
    const double* fixed     # NaN where a parameter is free
    const Summary* summary  # of `data`
    const Data* data
    Sketch sketch
    double size             # the number of observations, censored ones included
    # A thinned copy that is searched first; empty if the data is small. The data's two extremes
    # go with it, so that whatever suits the pilot has the data in its support.
    Data pilot
    Data extremes
    Data pile               # the outermost values at a piled end, which go with it unthinned
    double pile_weight
    bint on_pilot
    void* correction        # a Correction, or NULL
    double window[2]        # the truncation, beyond which an end of the support changes nothing
    # θ = 0 stands for these working parameters.
    double base[MAX_PARAMS]
    double origin
    double unit
    int n_free
    int free[MAX_PARAMS]
    # Beside a wall, the nearest value less the origin, and its y; see wall.pxi. Elsewhere NaN.
    double anchor
    double reduced
    double softness
    double excess_unit
    double stride
    # A climb that keeps rising along ξ = −1, or along a wall, is given up.
    double highest
    int n_steps
    int n_at_limit
    int n_at_wall
    bint given_up
    # The last evaluation, from which a curved family's Hessian follows.
    double last_theta[MAX_PARAMS]
    double last_sums[N_SUMS]
    double last_inv

# How far one climb may shrink a scale, as a logarithm, before the units are drawn again.
cdef double SHRINK_LIMIT = -7.0


cdef inline bint is_logarithmic(Role role) noexcept nogil:
    return role == POSITIVE or role == SCALE or role == ABOVE_HALF


cdef inline bint is_location(Role role) noexcept nogil:
    return role == LOCATION or role == LOG_LOCATION or role == EXP_LOCATION


cdef inline bint is_from_zero(Role role) noexcept nogil:
    return role == RECIPROCAL or role == NON_NEGATIVE


cdef int free_with_role(const Family* family, const double* fixed, Role role) noexcept nogil:
    """The index of the free parameter with this role, or −1."""
    cdef int j
    for j in range(family.n_params):
        if family.roles[j] == role and isnan(fixed[j]):
            return j
    return -1


cdef inline void put_fixed(const Ascent* a, const double* given, double* params) noexcept nogil:
    """Copies the parameters, but for the fixed ones, which get their own values."""
    cdef int j
    for j in range(a.family.n_params):
        params[j] = given[j] if isnan(a.fixed[j]) else a.fixed[j]


cdef void standard_units(
    Ascent* a, const double* params, double* theta, double* lower, double* upper
) noexcept nogil:
    """Centres θ on `params`."""
    cdef double consts[N_CONSTS]
    cdef int j, k = 0
    cdef Role role
    a.origin = to_working(a.family, params, a.base)
    set_consts(TABLE, a.family, a.base, a.origin, consts)
    a.unit = consts[UNIT] if consts[UNIT] else 1.0
    for j in range(a.family.n_params):
        if not isnan(a.fixed[j]):
            continue
        role = a.family.roles[j]
        a.free[k], theta[k], lower[k], upper[k] = j, 0.0, -INFINITY, INFINITY
        if is_from_zero(role):
            theta[k], lower[k] = log1p(a.base[j]), 0.0
        elif role == SCALE:
            lower[k] = SHRINK_LIMIT
        elif role == TAIL_SHAPE:
            theta[k], lower[k], a.base[j] = params[j], -1.0, 0.0
        elif role == LOWER_END:
            a.base[j] = a.summary.low
            theta[k] = (params[j] - a.base[j]) / a.unit
            lower[k], upper[k] = (a.window[0] - a.base[j]) / a.unit, 0.0
        elif role == UPPER_END:
            a.base[j] = a.summary.high
            theta[k] = (params[j] - a.base[j]) / a.unit
            lower[k], upper[k] = 0.0, (a.window[1] - a.base[j]) / a.unit
        k += 1
    a.n_free, a.anchor = k, NAN


cdef void unfold(
    const Ascent* a, const double* theta, double* working, double* slopes
) noexcept nogil:
    """The working parameters at θ, and the factors that turn their score into θ's."""
    cdef int j, k
    cdef Role role
    for j in range(a.family.n_params):
        working[j] = a.base[j]
    for k in range(a.n_free):
        j = a.free[k]
        role = a.family.roles[j]
        if is_logarithmic(role):
            working[j], slopes[k] = a.base[j] * exp(theta[k]), 1.0
        elif is_from_zero(role):
            working[j] = expm1(theta[k])
            slopes[k] = working[j] + 1.0
        else:
            slopes[k] = 1.0 if role == REAL or role == TAIL_SHAPE else a.unit
            working[j] += slopes[k] * theta[k]
