"""The fit of one distribution family to one series."""
cimport numpy as cnp
from libc.math cimport INFINITY, NAN, exp, expm1, fabs, hypot, isfinite, isnan, log, log1p, sqrt
from libc.stdint cimport int8_t
from libc.string cimport memcmp, memcpy
from libcpp.algorithm cimport fill_n
from libcpp.vector cimport vector

from akaike._kernels.family cimport (
    ABOVE_HALF, ABOVE_ZERO, CONSTANT, COUNT, EXP_LOCATION, FROM_ZERO, INV, LOCATION, LOG_LOCATION,
    LOGLIK as FOR_LOGLIK, LOWER_END, MANY, MAX_PARAMS, N_CONSTS, N_SUMS, NON_NEGATIVE, POSITIVE,
    REAL, RECIPROCAL, SCALE, SCORE, SUMS, TAIL_SHAPE, UNIT, UPPER_END, VALUE, ZERO_TO_ONE,
    Densities, Family, Mode, Role, Sketch, Solutions, is_solvable, quantile, set_consts, sum_terms,
    to_public, to_working,
)
from akaike._kernels.moments cimport Summaries
from akaike._kernels.order cimport copy_between, sort_values, sorted_copy, thin
from akaike._kernels.special cimport digamma_gap
from akaike._kernels.stream cimport (
    Block, Data, Summary, apply, contiguous, read, reduce, view,
)
from akaike._models.density cimport densities, family_named, prepare, total_loglik
from akaike._models.fitter cimport (
    BOUNDARY, CONSTANT as CONSTANT_DATA, FIRST_OWN_CAUSE, FIRST_VALUE, LOGLIK, N_OBS, N_PARAMS,
    NEEDS_VALUES, NOT_REACHED, OK, OUT_OF_MEMORY, Fitter,
)
from akaike._models.sample cimport Sample
from akaike._optimizer.bfgs cimport (
    CONVERGED, Outcome, Problem, climb, measure_inv_hessian, new_problem,
)

cnp.import_array()

cpdef enum:
    DOMAIN = FIRST_OWN_CAUSE    # a value that the family never gives
    OUTSIDE                     # a value outside the support that the fixed parameters allow
    TIES                        # the row holds the value and its count
    COLLAPSE
    SHAPE_LIMIT

cdef const Densities* TABLE = densities()

include "standard_units.pxi"
include "wall.pxi"
include "correction.pxi"
include "ascent.pxi"
include "pilot.pxi"
include "search.pxi"
include "modes.pxi"
include "closure.pxi"


cdef inline bint in_domain(const Family* family, double low, double high) noexcept nogil:
    if family.domain == FROM_ZERO:
        return low >= 0.0
    if family.domain == ZERO_TO_ONE:
        return low > 0.0 and high < 1.0
    return family.domain != ABOVE_ZERO or low > 0.0


cdef class DistributionFitter(Fitter):
    """A family, with the names of its parameters in order, and the values of the fixed ones.

    Given a `start`, it finds the local maximum above that.
    """

    cdef const Family* family
    cdef double fixed[MAX_PARAMS]
    cdef int n_free
    cdef vector[double] start

    def __init__(self, str name, tuple names, fixed, start=None):
        self.family = family_named(name)
        if start is not None:
            self.start = start
        for j in range(self.family.n_params):
            self.fixed[j] = fixed[names[j]] if names[j] in fixed else NAN
            self.n_free += isnan(self.fixed[j])
        self.width = FIRST_VALUE + self.family.n_params
        self.cost = 2.0 if is_solvable(self.family, self.fixed) else 50.0
        self.by_summary = self.n_free and self.family.solve_many != NULL
        self.reads_up_to = self.family.reads_up_to

    cdef int solve(self, const Data* data, const Summary* summary, double* row) noexcept nogil:
        return self.solve_with(data, summary, data, summary, NULL, row)

    cdef void solve_many(
        self, const Summaries* summaries, double* columns, Py_ssize_t stride, int8_t* codes
    ) noexcept nogil:
        cdef Solutions out = Solutions(
            columns + <int>LOGLIK * stride, columns + <int>FIRST_VALUE * stride, stride
        )
        cdef const Family* family = self.family
        cdef double low, high
        cdef Py_ssize_t i, n = summaries.n
        family.solve_many(summaries, self.fixed, out)
        fill_n(columns + <int>N_PARAMS * stride, n, <double>self.n_free)
        memcpy(columns + <int>N_OBS * stride, summaries.total, n * sizeof(double))
        for i in range(n):
            low, high = summaries.low[i], summaries.high[i]
            if low < high and in_domain(family, low, high) and isfinite(out.loglik[i]):
                codes[i] = OK

    cdef int solve_with(
        self, const Data* data, const Summary* summary, const Data* exact,
        const Summary* exact_summary, void* correction, double* row,
    ) noexcept nogil:
        cdef double* params = row + <int>FIRST_VALUE
        cdef bint constant = summary.low == summary.high
        cdef Search s
        cdef int j
        row[N_PARAMS], row[N_OBS] = self.n_free, summary.total
        if not in_domain(self.family, exact_summary.low, exact_summary.high):
            return DOMAIN
        if constant and self.n_free == self.family.n_params:
            # One value can fix one parameter; a run of equal ones is a fault in the data.
            if self.n_free > 1 or (data.n > 1 and not correction):
                return CONSTANT_DATA
        s.ascent.family, s.ascent.fixed = self.family, &self.fixed[0]
        s.ascent.correction = correction
        s.only_start = self.start.data() if self.start.size() else NULL
        if correction:
            memcpy(s.ascent.window, (<Correction>correction).window, sizeof(s.ascent.window))
        s.ascent.data, s.ascent.summary = exact, exact_summary
        memcpy(s.params, self.fixed, sizeof(s.params))
        if self.n_free == 0 or (is_solvable(self.family, self.fixed) and not correction):
            self.solve_directly(&s)
        else:
            search(&s, data, summary)
        for j in range(self.family.n_params):
            params[j] = s.params[j] if isnan(self.fixed[j]) or s.code == TIES else self.fixed[j]
        if s.code <= BOUNDARY:
            row[LOGLIK] = s.loglik
        return CONSTANT_DATA if constant and s.code > BOUNDARY and s.code != OUTSIDE else s.code

    cdef void solve_directly(self, Search* s) noexcept nogil:
        cdef const Data* data = s.ascent.data
        cdef double consts[N_CONSTS]
        cdef int j
        s.loglik = self.family.solve(data, s.ascent.summary, s.params) if self.n_free else NAN
        for j in range(self.family.n_params):
            if isnan(self.fixed[j]) and not isfinite(s.params[j]):
                s.code = NEEDS_VALUES if data.remote else NOT_REACHED
                return
        if s.ascent.correction or not isfinite(s.loglik):
            prepare(self.family, s.params, consts)
        if isnan(s.loglik):
            s.loglik = total_loglik(data, consts)
        if s.ascent.correction:
            s.loglik += call_correction(s.ascent.correction, self.family, s.params)
        if isfinite(s.loglik):
            s.code = OK
        else:
            s.code = COLLAPSE if consts[CONSTANT] == INFINITY else OUTSIDE

    def run_corrected(self, Sample everything, Sample exact, function, intervals):
        """As `run`, for the likelihood of the `exact` values and the `intervals`."""
        cdef Correction correction = Correction()
        cdef vector[double] row
        cdef int code
        correction.family, correction.function = self.family, function
        correction.values, correction.weights = intervals.values, intervals.weights
        correction.n_above, correction.window = intervals.n_above, intervals.window
        row.assign(self.width, NAN)
        with nogil:
            code = self.solve_with(
                &everything.data, &everything.summary, &exact.data, &exact.summary,
                <void*>correction, row.data(),
            )
        if correction.error is not None:
            raise correction.error
        return code, row

    @property
    def domain(self):
        """Which values the family can give: 0 any, 1 from zero, 2 positive, 3 in (0, 1)."""
        return <int>self.family.domain

    @property
    def walled(self):
        """Whether the shape puts an end to the support."""
        return self.family.walled

    def admits(self, Sample sample):
        """Whether the family can give every value."""
        return in_domain(self.family, sample.summary.low, sample.summary.high)

    cdef double unpack(self, values, double* working, double* consts) except? -1:
        cdef double params[MAX_PARAMS]
        for j in range(self.family.n_params):
            params[j] = values[j]
        cdef double origin = to_working(self.family, params, working)
        set_consts(TABLE, self.family, working, origin, consts)
        return origin

    def units(self, values):
        """For each parameter, roughly the change that one observation could detect."""
        cdef double working[MAX_PARAMS]
        cdef double consts[N_CONSTS]
        cdef double origin = self.unpack(values, working, consts)
        cdef Role role
        units = []
        for j in range(self.family.n_params):
            role = self.family.roles[j]
            if is_logarithmic(role):
                units.append(working[j])
            elif role == RECIPROCAL:
                units.append(values[j] * (1.0 + 0.5 * values[j]))
            elif role == REAL or role == TAIL_SHAPE or role == NON_NEGATIVE:
                units.append(1.0)
            else:
                units.append(consts[UNIT] * (origin if role == EXP_LOCATION else 1.0))
        return units

    def to_closure(self, vector[double] values):
        """The same model in the parameters of the family's closure."""
        cdef vector[double] wider = values
        self.family.to_closure(values.data(), wider.data())
        return wider

    def from_closure(self, vector[double] wider):
        cdef vector[double] values
        values.assign(&self.fixed[0], &self.fixed[0] + wider.size())
        self.family.from_closure(wider.data(), values.data())
        return values

    def loglik_and_score(self, Sample sample, values, bint with_score):
        """ℓ at valid parameters, and its gradient or None."""
        cdef double[MAX_PARAMS] working, score
        cdef double consts[N_CONSTS]
        cdef double sums[N_SUMS]
        cdef int j, n = self.family.n_params
        cdef double origin = self.unpack(values, working, consts)
        with nogil:
            sum_terms(TABLE, SCORE if with_score else FOR_LOGLIK, &sample.data, consts, sums)
        sample.raise_pending()
        loglik = sums[VALUE] + sums[COUNT] * consts[CONSTANT]
        if not with_score:
            return loglik, None
        self.public_score(consts, sums, working, origin, score)
        return loglik, [score[j] for j in range(n)]

    cdef void public_score(
        self, const double* consts, const double* sums, const double* working, double origin,
        double* score,
    ) noexcept:
        cdef int j
        self.family.score(consts, sums, score)
        for j in range(self.family.n_params):
            if is_logarithmic(self.family.roles[j]):
                score[j] /= working[j]
            elif self.family.roles[j] == RECIPROCAL:
                score[j] *= -working[j] * working[j]
            elif self.family.roles[j] == EXP_LOCATION:
                score[j] /= origin

    def term_scores(self, Sample sample, values, vector[int] wanted):
        """Each value's own score: a row for each parameter whose index is `wanted`."""
        cdef double[MAX_PARAMS] working, score
        cdef double consts[N_CONSTS]
        cdef double sums[N_SUMS]
        cdef double x, origin = self.unpack(values, working, consts)
        cdef Block one = Block(NULL, NULL, 1, 0)
        cdef cnp.npy_intp[2] shape = [wanted.size(), sample.data.n]
        cdef cnp.ndarray scores = cnp.PyArray_EMPTY(2, shape, cnp.NPY_DOUBLE, 0)
        cdef Py_ssize_t i, j
        for i in range(shape[1]):
            one.x = read(&sample.data, i, 1, &x)
            TABLE.score.sum(&one, consts, sums)
            self.public_score(consts, sums, working, origin, score)
            for j in range(shape[0]):
                (<double*>cnp.PyArray_DATA(scores))[j * shape[1] + i] = score[wanted[j]]
        return scores


def gamma_shape_information(double shape):
    """One value's information on the gamma's log shape, with the mean held: a² ψ′(a) − a."""
    cdef double information
    digamma_gap(shape, &information)
    return information
