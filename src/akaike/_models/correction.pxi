# What censoring and truncation add to the log-likelihood of the exact values.
#
# That is a weighted sum of log P over intervals, which Python gives. Shifting or stretching the
# distribution changes P only through the density at the interval's ends, so just the shapes need
# differences.

cdef class Correction:
    """An interval runs from a value up to the window's end, or after the first `n_above` down."""

    cdef const Family* family
    cdef object function    # of the parameters: the sum, and each log P
    cdef cnp.ndarray values, weights
    cdef Py_ssize_t n_above
    cdef double window[2]
    cdef object error

# The correction's slopes as the distribution shifts, and stretches about its centre.
cdef struct Motion:
    double centre
    bint of_logs    # whether it is log x that moves
    double shift
    double stretch


cdef void add_end(Motion* m, double x, double weight, double log_ratio) noexcept nogil:
    """For the lower end of an interval, where the density over P is exp(log_ratio)."""
    if not isfinite(log_ratio):
        return  # outside the support, or at a pole on its fixed end
    cdef double flow = weight * exp(log_ratio)
    if m.of_logs:
        if x == 0.0:
            return
        flow, x = flow * x, log(x)
    m.shift += flow
    m.stretch += flow * (x - m.centre)


cdef int find_motion(Correction self, const double* params, cnp.ndarray logs, Motion* m) except -1:
    cdef double consts[N_CONSTS]
    cdef double at_window[2]
    cdef cnp.ndarray densities = cnp.PyArray_EMPTY(1, cnp.PyArray_DIMS(logs), cnp.NPY_DOUBLE, 0)
    cdef Data values = view(self.values), out = view(densities)
    cdef const double* x = <const double*>values.values
    cdef const double* log_f = <const double*>out.values
    cdef const double* w = <const double*>cnp.PyArray_DATA(self.weights)
    cdef const double* log_p = <const double*>cnp.PyArray_DATA(logs)
    cdef Py_ssize_t i
    cdef bint above
    prepare(self.family, params, consts)
    apply(self.family.logpdf, 0.0, &values, consts, &out)
    self.family.logpdf(self.window, at_window, 2, consts)
    for i in range(values.n):
        above = i < self.n_above
        add_end(m, x[i], w[i] if above else -w[i], log_f[i] - log_p[i])
        add_end(m, self.window[above], -w[i] if above else w[i], at_window[above] - log_p[i])
    return 0


cdef double call_correction(
    void* correction, const Family* family, const double* given, Motion* motion=NULL
) noexcept with gil:
    """`given` are the parameters of `family`, which may be the closure of the one fitted."""
    cdef Correction self = <Correction>correction
    cdef double[MAX_PARAMS] params = [NAN, NAN, NAN, NAN]
    cdef double total
    if family == self.family:
        memcpy(params, given, sizeof(params))
    else:
        self.family.from_closure(given, params)
    if self.error is None:
        try:
            total, logs = self.function([params[j] for j in range(self.family.n_params)])
            if motion and isfinite(total):
                find_motion(self, params, logs, motion)
            return total
        except BaseException as error:
            self.error = error
    return NAN


cdef double correction_at(const Ascent* a, const double* theta, Motion* m=NULL) noexcept nogil:
    cdef double[MAX_PARAMS] working, slopes, drags, params
    cdef Role role
    cdef int j
    follow_anchor(a, theta, working, slopes, drags)
    to_public(a.family, working, a.origin, params)
    for j in range(a.family.n_params if m else 0):
        role = a.family.roles[j]
        if is_location(role):
            m.centre = log(params[j]) if role == EXP_LOCATION else params[j]
            m.of_logs = role != LOCATION
    return call_correction(a.correction, a.family, params, m)


cdef double add_correction(
    const Ascent* a, const double* theta, const double* slopes, const double* drags, double* grad
) noexcept nogil:
    """The correction at θ. Adds its gradient to `grad`, unless that is NULL."""
    cdef Motion motion = Motion(0.0, False, 0.0, 0.0)
    cdef double moved[MAX_PARAMS]
    cdef double value = correction_at(a, theta, &motion if grad else NULL), step = 1e-5, above
    cdef Role role
    cdef int k
    if not grad or not isfinite(value):
        return value
    memcpy(moved, theta, a.n_free * sizeof(double))
    for k in range(a.n_free):
        role = a.family.roles[a.free[k]]
        if is_location(role):
            grad[k] += motion.shift * slopes[k]
        elif role == SCALE or motion.of_logs:
            # Weibull's shape is one over the scale of log x.
            grad[k] += motion.stretch if role == SCALE else -motion.stretch
            if not isnan(a.anchor):
                grad[k] += motion.shift * drags[a.free[k]]
        else:
            moved[k] = theta[k] + step
            above = correction_at(a, moved)
            if is_from_zero(role) and theta[k] < step:
                moved[k] = theta[k] + 2.0 * step
                grad[k] += (4.0 * above - 3.0 * value - correction_at(a, moved)) / (2.0 * step)
            else:
                moved[k] = theta[k] - step
                grad[k] += (above - correction_at(a, moved)) / (2.0 * step)
            moved[k] = theta[k]
    return value
