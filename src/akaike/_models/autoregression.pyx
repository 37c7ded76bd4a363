"""Autoregressive models by exact maximum likelihood, with the order chosen by AIC."""
cimport cython
cimport numpy as cnp
from libc.float cimport DBL_EPSILON, DBL_MIN
from libc.math cimport (
    INFINITY, M_PI, NAN, atanh, copysign, exp, fabs, isfinite, isnan, ldexp, log, log10,
    sqrt,
)
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset
from libcpp.vector cimport vector

from akaike._kernels.lags cimport PADDING, Lags, cholesky, inverse_unit
from akaike._kernels.power_plan cimport Plan, log_gap
from akaike._kernels.stream cimport BLOCK, SLACK, Data, aligned, contiguous, read, table_of, view
from akaike._models.fitter cimport (
    BOUNDARY, CONSTANT, FIRST_OWN_CAUSE, FIRST_VALUE, LOGLIK, N_OBS, N_PARAMS, NEEDS_VALUES,
    NOT_REACHED, OK, OUT_OF_MEMORY, Fitter,
)
from akaike._models.power_fit cimport NOT_POSITIVE, RUNS_OFF, choose_center
from akaike._models.power_likelihood cimport (
    Likelihood, Spread, find_lambda, log_spread, open_likelihood, typical_value,
)
from akaike._models.sample cimport Sample, Summary, summarize
from akaike._models.transform cimport BOX_COX, forward, log_jacobian, prepare, standardize
from akaike._optimizer.arithmetic cimport clamp, dot
from akaike._optimizer.bfgs cimport (
    CONVERGED, Objective, Outcome, Problem, Stop, climb, measure_inv_hessian,
    new_problem,
)

import numpy as np

from akaike._models.arrays import as_array

cnp.import_array()

cdef const Lags* LAGS = <const Lags*>table_of("lags")

cpdef enum:
    TOO_SHORT = FIRST_OWN_CAUSE + 2     # after the transform's own causes
    PREDICTABLE             # the row's order is the one that predicts the series
    NEARLY_PREDICTABLE
    CONSTANT_DIFFERENCES
    NOT_STATIONARY
    VARIANCE_OUT_OF_RANGE

cpdef enum:
    DEFAULT_TOP = 50
    MAX_ORDER = 500
    MAX_DIFF = 10

include "ar_likelihood.pxi"
include "ar_lag_matrix.pxi"
include "ar_climb.pxi"
include "ar_search.pxi"


cpdef Py_ssize_t default_max_order(Py_ssize_t n) noexcept nogil:
    """10 log₁₀ n, but with more than four points for each lag, and at most DEFAULT_TOP."""
    if n < 5:
        return 0
    return min(<Py_ssize_t>(10 * log10(<double>n)), (n - 1) // 4, <Py_ssize_t>DEFAULT_TOP)


cpdef (Py_ssize_t, Py_ssize_t, Py_ssize_t) layout(Py_ssize_t width) noexcept:
    """Where a row of this width has its order, θ and AICs."""
    cdef Py_ssize_t top = (width - FIRST_VALUE - 4) // 3, order_at = FIRST_VALUE + 2 + top
    return order_at, order_at + 1, order_at + 1 + top


cdef class ARFitter(Fitter):
    """Fits order `top`, or with `choose` the best up to it; `automatic` lowers it on short series.

    `held` lists the mean, σ² and any leading coefficients, with NaN for those to be estimated.
    From FIRST_VALUE the row has the mean, σ² and `top` coefficients (zero past the order). The
    order is at `order_at`, θ from `theta_at`, and the AIC of orders 0 … top from `aic_at` (NaN
    for those not tried).
    """

    cdef readonly Py_ssize_t top, diff, season, order_at, theta_at, aic_at
    cdef bint choose, automatic
    cdef Py_ssize_t n_held_coef, n_free_moments
    cdef vector[double] held

    def __init__(
        self, Py_ssize_t top, bint choose, bint automatic, Py_ssize_t diff, Py_ssize_t season,
        vector[double] held,
    ):
        self.top, self.choose, self.automatic = top, choose, automatic
        self.diff, self.season, self.held = diff, season, held
        self.held.resize(top + 2, NAN)
        self.n_free_moments = <bint>isnan(self.held[0]) + <bint>isnan(self.held[1])
        self.n_held_coef = sum([not isnan(self.held[j]) for j in range(2, held.size())])
        self.width = FIRST_VALUE + 3 * top + 4
        self.order_at, self.theta_at, self.aic_at = layout(self.width)
        self.cost = 20.0 * (top + 1)

    cdef int solve(self, const Data* data, const Summary* summary, double* row) noexcept nogil:
        cdef Model model
        cdef Series series
        cdef int code = self.open(&model, &series, data, summary, BLOCK, row)
        if code == OK:
            code = self.maximize(&model, &series, summary, 0.0, row)
            free(model.memory)
        return code

    cdef int open(
        self, Model* m, Series* series, const Data* data, const Summary* summary, Py_ssize_t span,
        double* row,
    ) noexcept nogil:
        cdef Py_ssize_t n = data.n - self.diff - self.season
        cdef Py_ssize_t top = min(self.top, default_max_order(n)) if self.automatic else self.top
        row[N_OBS] = max(n, 0)
        if data.remote:
            return NEEDS_VALUES
        if n < 2 * top + 2:
            return TOO_SHORT
        if summary.low == summary.high:
            return CONSTANT
        series[0] = Series(data, self.diff, self.season, n, 1.0, 0.0)
        return OK if open_model(m, n, top, min(n, span + top) + self.diff) else OUT_OF_MEMORY

    cdef int make_pass(
        self, Model* m, Series* series, const Summary* summary, double* row
    ) noexcept nogil:
        """Makes the pass over the series, and checks that something is left to estimate."""
        series.scale = inverse_unit(summary.sd)
        if not factor_lags(m, series):
            return OUT_OF_MEMORY
        cdef int n_differences = self.diff + (self.season > 0)
        cdef double magnitude = max(-summary.low, summary.high) * series.scale
        cdef double noise = ldexp(DBL_EPSILON * magnitude, n_differences)
        m.order, m.held_mean, m.held_sigma2 = 0, NAN, NAN
        loglik(m.x, NULL, m)
        if n_differences and m.sigma2 <= 0.25 * noise * noise:
            return CONSTANT_DIFFERENCES
        cdef double sign = -1.0 if m.backwards and n_differences % 2 else 1.0
        m.held_mean = sign * self.held[0] * series.scale - series.centre
        m.held_sigma2 = self.held[1] * series.scale * series.scale
        row[self.order_at] = predictable_order(m, 1.5 * noise, 1e-11)
        return PREDICTABLE if row[self.order_at] else OK

    cdef int maximize(
        self, Model* m, Series* series, const Summary* summary, double offset, double* row
    ) noexcept nogil:
        cdef int code = self.make_pass(m, series, summary, row)
        if code != OK:
            return code
        cdef Search search = plain_search(m)
        code = self.run_search(&search, offset + m.n * log(series.scale), row)
        if code != OK:
            return diagnose(m, code)
        if m.rounding > DOUBTFUL and not m.backwards:
            code = self.confirm(series.data, summary, offset, row, 0, m.top)
        return self.report(m, series, row + FIRST_VALUE) if code == OK else code

    cdef int confirm(
        self, const Data* data, const Summary* summary, double offset, const double* row,
        Py_ssize_t lowest, Py_ssize_t highest,
    ) noexcept nogil:
        """Checks the AICs of these orders by fitting the series backwards, which has the same
        likelihood but other rounding errors."""
        cdef Model m
        cdef Series series
        cdef Data backwards = data[0]
        cdef Py_ssize_t j
        cdef double* twin = <double*>calloc(self.width, sizeof(double))
        if twin == NULL:
            return OUT_OF_MEMORY
        backwards.values, backwards.stride = data.values + (data.n - 1) * data.stride, -data.stride
        cdef int code = self.open(&m, &series, &backwards, summary, BLOCK, twin)
        if code == OK:
            m.backwards = True
            if self.maximize(&m, &series, summary, offset, twin) != OK:
                code = NEARLY_PREDICTABLE
            for j in range(self.aic_at + lowest, self.aic_at + highest + 1):
                if fabs(twin[j] - row[j]) > 0.005:
                    code = NEARLY_PREDICTABLE
            free(m.memory)
        free(twin)
        return code

    cdef int run_search(self, Search* s, double offset, double* row) noexcept nogil:
        """Runs the search, and fills the row but for the parameters. Each ℓ gains `offset`."""
        cdef Model* m = s.model
        cdef double* aic = row + self.aic_at
        cdef Py_ssize_t p, others = self.n_free_moments + s.has_power
        cdef int code = search_orders(s, self.choose, aic)
        if code == OK and self.n_held_coef:
            code = hold_coefficients(s, self.held.data() + 2)
        if code != OK:
            return code
        for p in range(m.top + 1):
            aic[p] = NAN if self.n_held_coef else 2 * (p + others - (aic[p] + offset))
        row[LOGLIK], row[N_PARAMS] = s.value + offset, m.order + others - self.n_held_coef
        aic[m.order] = 2 * (row[N_PARAMS] - row[LOGLIK])
        row[self.order_at] = m.order
        memcpy(row + self.theta_at, m.x, m.order * sizeof(double))
        s.objective(m.x, NULL, s.context)
        return OK

    cdef int report(self, const Model* m, const Series* series, double* params) noexcept nogil:
        """Writes the mean, σ² and coefficients of the last evaluation, in the data's units."""
        cdef Py_ssize_t j
        params[0] = (series.centre + m.mean) / series.scale
        params[1] = m.sigma2 / series.scale / series.scale
        for j in range(self.top):
            params[2 + j] = coefficient(m, j) if j < m.order else 0.0
        for j in range(self.top + 2):
            if not isnan(self.held[j]):
                params[j] = self.held[j]
        return OK if DBL_MIN <= params[1] < INFINITY else VARIANCE_OUT_OF_RANGE

    def covariance_factor(self, Sample sample):
        """F with F Fᵀ the inverse of the observed information; None if the fit fails.

        Its rows are the mean, σ² and the coefficients. Held coefficients are still to be
        conditioned on.
        """
        cdef Model m
        cdef Series series
        cdef Search search = plain_search(&m)
        cdef vector[double] row = vector[double](self.width, NAN)
        if self.open(&m, &series, &sample.data, &sample.summary, BLOCK, row.data()) != OK:
            return None
        try:
            if self.maximize(&m, &series, &sample.summary, 0.0, row.data()) != OK:
                return None
            return measure_factor(&search, series.scale)
        finally:
            free(m.memory)


cdef int diagnose(const Model* m, int code) noexcept nogil:
    """The cause of a failed search."""
    return NEARLY_PREDICTABLE if code == NOT_REACHED and predictable_order(m, 0.0, 1e-3) else code


cdef object standard_steps(Search* s):
    """Rows that are uncorrelated steps of one standard error in the search's variables."""
    cdef Model* m = s.model
    cdef Py_ssize_t j, size = s.has_power + m.order
    cdef double[:, ::1] steps = np.eye(size), root = np.empty((size, size))
    cdef Problem problem = new_problem(size, s.objective, s.context)
    problem.size = m.n
    if size == 0:
        return steps.base
    if not is_stiff(m) and measure_inv_hessian(&problem, m.x, m.inv_hessian):
        return np.linalg.cholesky(np.asarray(<double[:size, :size]>m.inv_hessian)).T.copy()
    if not gauss_newton(s, &root[0, 0]):
        raise MemoryError
    for j in range(size):
        unwhiten(&root[0, 0], size, &steps[j, 0], &steps[j, 0])
    return steps.base


cdef object measure_factor(Search* s, double scale):
    """Steps of one standard error: in θ with the mean and σ² following, and then in those alone."""
    cdef Model* m = s.model
    cdef Py_ssize_t i, j, p = m.order
    cdef double side, length
    cdef double[:, ::1] factor = np.zeros((p + 2, p + 2))
    if isnan(m.held_mean):
        factor[0, p] = sqrt(m.sigma2 / m.mean_weight) / scale
    if isnan(m.held_sigma2):
        factor[1, p + 1] = m.sigma2 * sqrt(2.0 / m.n) / scale / scale
    cdef double[:, ::1] steps = standard_steps(s)
    for j in range(p):
        length = min(1e-2, 1e-5 / sqrt(dot(p, &steps[j, 0], &steps[j, 0])))
        for side in (length, -length):
            for i in range(p):
                m.best[i] = m.x[i] + side * steps[j, i]
            loglik(m.best, NULL, m)
            factor[0, j] += m.mean / (2 * side) / scale
            factor[1, j] += m.sigma2 / (2 * side) / scale / scale
            for i in range(p):
                factor[2 + i, j] += coefficient(m, i) / (2 * side)
    return factor.base


include "ar_filter.pxi"
include "ar_power.pxi"
