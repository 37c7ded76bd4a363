"""Fits a power transform with a normal model: λ, the centre, and the table over λ."""
from libc cimport math
from libc.math cimport INFINITY, NAN
from libc.stdlib cimport free
from libc.string cimport memset
from libcpp.vector cimport vector

from akaike._kernels.lags cimport PADDING, Lags
from akaike._kernels.power_plan cimport MAX_RUNGS, Plan, Table, after_step, log_gap, log_step
from akaike._kernels.stream cimport SLACK, Data, aligned, read, reduce, table_of
from akaike._models.fitter cimport (
    BOUNDARY, CONSTANT, LOGLIK, N_OBS, N_PARAMS, NOT_REACHED, OK, Fitter,
)
from akaike._models.power_likelihood cimport (
    BY_EITHER, Likelihood, Spread, Tail, find_lambda, log_spread, measure, measure_grid,
    moments_about, open_likelihood, pool_zeros, power_of, typical_value,
)
from akaike._models.sample cimport Sample, Summary
from akaike._models.transform cimport BOX_COX, forward_one, log_jacobian, prepare, standardize
from akaike._optimizer.bfgs cimport CONVERGED, Outcome, Problem, climb, new_problem

import numpy as np

cdef const Table* KERNELS = <const Table*>table_of("power")

# The end that the transform compresses may have its slope, against log y, fall by exp of this.
cdef double SQUEEZE = 3.0
# Only a centre near zero keeps Yeo-Johnson's tiny values apart, so more is allowed to stay there.
# The far end then comes back to a few ε exp(squeeze) / |power| of 1 + y, and 1e-10 of y is allowed.
cdef double SQUEEZE_AT_ZERO = 12.0


cdef bint choose_center(const Likelihood* likelihood, double lmbda, double* center) noexcept nogil:
    cdef int kind = likelihood.kind
    cdef double low = likelihood.summary.low, high = likelihood.summary.high
    cdef bint positive = low >= 0 or (high > 0 and lmbda < 1)
    cdef double sign = 1.0 if positive else -1.0, power = lmbda if positive else 2.0 - lmbda
    cdef double near = max(low if positive else -high, 0.0), far = high if positive else -low
    cdef double squeezed = far if power < 0 else near, stretched = near if power < 0 else far
    cdef double chosen = math.fabs(typical_value(likelihood)), allowed = SQUEEZE
    cdef Plan plan
    if kind != BOX_COX and near <= 1e-3 * min(chosen, 1.0):
        chosen = near
        allowed = max(SQUEEZE, SQUEEZE_AT_ZERO + math.log(math.fabs(power) * far / (1.0 + far)))
    if power * log_step(kind, chosen, squeezed) > allowed:
        chosen = min(max(after_step(kind, squeezed, SQUEEZE / power), near), far)
    center[0] = sign * chosen + 0.0
    if far < 1e100 and low >= 0 and math.fabs(power) * (far - near) < 200 * (kind + near):
        return True
    prepare(&plan, kind, lmbda, center[0])
    if forward_one(&plan, high) - forward_one(&plan, low) < INFINITY:
        return True
    if low < 0 < high:
        center[0] = low if (2 - lmbda) * math.log1p(-low) > lmbda * math.log1p(high) else high
    else:
        center[0] = sign * stretched + 0.0
    return False


cdef bint blurs_tiny_values(const Likelihood* likelihood, double center) noexcept nogil:
    """Away from the centre, Yeo-Johnson's values near zero come back only to an absolute few ε."""
    cdef double size = likelihood.tails[0].near, blurred = 1e-5 * min(math.fabs(center), 1.0)
    if likelihood.kind == BOX_COX or size >= blurred:
        return False
    if size == 0:
        reduce(KERNELS.smallest, likelihood.data, &center, &size)
    return size < blurred


cdef double place_transform(
    const Likelihood* likelihood, double lmbda, double lower, double upper, double* center
) noexcept nogil:
    """Writes the centre, and returns the factor from λ to the nearest that keeps all the values.

    If that one is outside [lower, upper], returns what `choose_center` does.
    """
    cdef bint in_range = choose_center(likelihood, lmbda, center)
    if in_range and not blurs_tiny_values(likelihood, center[0]):
        return 1.0
    cdef const Tail* tail = &likelihood.tails[0]
    cdef double anchor = tail.logs.sign * tail.near + 0.0 if in_range else center[0]
    cdef double limited = lmbda, squeeze = SQUEEZE_AT_ZERO - 1.0, width, reach, power
    cdef int i
    for i in range(likelihood.n_tails):
        tail = &likelihood.tails[i]
        width, power = 2.0 * tail.unit, power_of(tail, limited)
        reach = squeeze / width * tail.far / (likelihood.kind + tail.far)
        reach = (squeeze + math.log(min(reach, 1.0))) / width
        if power < -reach or (power > reach and tail.logs.sign * anchor > 0):
            limited = power_of(tail, math.copysign(reach, power))
    if limited == lmbda or not lower <= limited <= upper:
        return in_range
    center[0] = anchor
    return limited / lmbda


cdef class PowerFitter(Fitter):
    """λ within [lower, upper], which fix it if they are equal, and the normal's parameters.

    A `center` of NaN is chosen from the data.
    """

    cdef int kind
    cdef double lower, upper, center

    def __init__(self, int kind, double lower, double upper, double center=NAN):
        self.kind, self.lower, self.upper, self.center = kind, lower, upper, center
        self.width, self.cost = KEPT + 1, 4.0

    cdef int solve(self, const Data* data, const Summary* summary, double* row) noexcept nogil:
        if self.kind == BOX_COX and summary.low <= 0:
            return NOT_POSITIVE
        if summary.low == summary.high:
            return CONSTANT
        cdef Data pooled = data[0]
        cdef double* memory = pool_zeros(&pooled) if summary.low <= 0 <= summary.high else NULL
        cdef int code = self.maximize(&pooled, summary, row)
        free(memory)
        return code

    cdef int maximize(self, const Data* data, const Summary* summary, double* row) noexcept nogil:
        cdef Likelihood likelihood
        cdef Spread spread
        cdef bint is_free = self.lower < self.upper
        cdef int code = OK
        if is_free:
            open_likelihood(&likelihood, self.kind, data, summary, NAN, NAN)
            code = find_lambda(&likelihood, self.lower, self.upper, &spread)
        else:
            open_likelihood(&likelihood, self.kind, data, summary, self.lower, self.lower)
            measure(&likelihood, self.lower, BY_EITHER, &spread)
        if code > BOUNDARY or not math.isfinite(spread.loglik):
            return NOT_REACHED
        row[LOGLIK], row[N_PARAMS] = summary.total * spread.loglik, 2 + is_free
        row[N_OBS], row[LMBDA] = summary.total, spread.lmbda
        row[CENTER], row[KEPT] = self.center, 1.0
        if math.isnan(self.center):
            row[KEPT] = place_transform(
                &likelihood, spread.lmbda, self.lower, self.upper, &row[CENTER]
            )
        moments_about(self.kind, &spread, row[CENTER], &row[LOC], &row[SCALE])
        return code


cdef struct Held:
    const Likelihood* likelihood
    double unit
    double center
    double loc
    double scale


cdef double held_loglik(const double* x, double* grad, void* context) noexcept nogil:
    cdef const Held* held = <const Held*>context
    cdef Spread spread
    cdef double mean = NAN, sd = NAN
    measure(held.likelihood, x[0] / held.unit, BY_EITHER, &spread)
    moments_about(held.likelihood.kind, &spread, held.center, &mean, &sd)
    if math.isnan(held.scale):
        return spread.loglik - 0.5 * math.log1p(((mean - held.loc) / sd) ** 2)
    return spread.loglik + math.log(sd / held.scale) + 0.5 * (1 - (sd / held.scale) ** 2)


include "power_regression.pxi"


cdef class LogView:
    """What the logs of a sample tell about its transforms, for λ from `least` to `most`.

    The sample is not constant, and lies in the domain.
    """

    cdef Sample sample
    cdef Data pooled
    cdef double* memory
    cdef Likelihood likelihood

    def __init__(self, int kind, Sample sample, double least=NAN, double most=NAN):
        self.sample, self.pooled = sample, sample.data
        with nogil:
            self.memory = pool_zeros(&self.pooled)
            open_likelihood(&self.likelihood, kind, &self.pooled, &sample.summary, least, most)
        sample.raise_pending()

    def __dealloc__(self):
        free(self.memory)

    @property
    def spread(self):
        """The standard deviation of the logs."""
        return log_spread(&self.likelihood)

    def center(self, double lmbda, double lower, double upper):
        """The centre for this λ, and the row's KEPT."""
        cdef double center = NAN, kept
        with nogil:
            kept = place_transform(&self.likelihood, lmbda, lower, upper, &center)
        self.sample.raise_pending()
        return center, kept

    def best(self, double lower, double upper):
        """The best λ under a normal model; NaN if none was found."""
        cdef Spread spread
        cdef int code
        with nogil:
            code = find_lambda(&self.likelihood, lower, upper, &spread)
        self.sample.raise_pending()
        return spread.lmbda if code <= BOUNDARY else NAN

    def best_given(self, const double[:, ::1] basis, double start, double lower, double upper):
        """The best λ under a regression with `Design.basis`, and the residuals' mean square.

        That is of order 1 where nothing is explained, 0 if the likelihood is unbounded, and inf if
        no maximum was reached.
        """
        cdef double squares
        cdef vector[double] room = vector[double](5 * basis.shape[0])
        with nogil:
            squares = regression_lambda(
                &self.likelihood, &self.sample.data, &basis[0, 0], basis.shape[0], room.data(),
                &start, lower, upper,
            )
        return start, squares

    def at(self, double lmbda, double center):
        """The normal model's ℓ, loc and scale, for the transform about `center`."""
        cdef Spread spread
        cdef double mean = NAN, sd = NAN
        with nogil:
            measure(&self.likelihood, lmbda, BY_EITHER, &spread)
            moments_about(self.likelihood.kind, &spread, center, &mean, &sd)
        self.sample.raise_pending()
        return self.sample.summary.total * spread.loglik, mean, sd

    def peak_given(
        self, double center, double loc, double scale, double lmbda, double lower, double upper
    ):
        """The highest ℓ near `lmbda`, with `loc` or `scale` held and the other one NaN."""
        cdef Held held = Held(&self.likelihood, log_spread(&self.likelihood), center, loc, scale)
        cdef Problem problem = new_problem(1, held_loglik, &held)
        cdef Outcome outcome
        cdef double x = lmbda * held.unit, low = lower * held.unit, high = upper * held.unit
        cdef double grad = NAN, inv_hessian = NAN
        problem.lower, problem.upper, problem.has_grad = &low, &high, False
        problem.size, problem.tolerance = 1.0, 1e-7
        with nogil:
            climb(&problem, &x, &grad, &inv_hessian, &outcome)
        self.sample.raise_pending()
        return self.sample.summary.total * outcome.value

    def table(self, const double[::1] lambdas):
        """Rows of the normal model's ℓ, and the textbook form's log Jacobian, mean and variance."""
        result = np.empty((4, len(lambdas)))
        cdef double[:, ::1] rows = result
        cdef double total = self.sample.summary.total, logs, sd = NAN
        cdef int kind = self.likelihood.kind
        cdef Spread spreads[MAX_RUNGS]
        cdef Spread* spread
        cdef Py_ssize_t i, n = lambdas.shape[0]
        with nogil:
            for i in range(n):
                if i % MAX_RUNGS == 0:
                    measure_grid(
                        &self.likelihood, &lambdas[i], min(n - i, <Py_ssize_t>MAX_RUNGS), spreads
                    )
                spread = &spreads[i % MAX_RUNGS]
                moments_about(kind, spread, NAN, &rows[2, i], &sd)
                logs = log_gap(kind, spread.origin, 1.0 - kind) + spread.mean_log
                rows[0, i], rows[1, i] = total * spread.loglik, total * (lambdas[i] - 1.0) * logs
                rows[3, i] = sd * sd
        self.sample.raise_pending()
        return result
