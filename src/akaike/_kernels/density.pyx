"""The log-density kernels: one formula per family, in the loops of terms.pxi."""
from cpython.pycapsule cimport PyCapsule_New
from libc.math cimport (
    INFINITY, M_LN2, M_PI, NAN, asinh, copysign, cosh, exp, fabs, fma, isinf, isnan, log, log1p,
    sinh, sqrt, tanh,
)

from akaike._kernels.elementary cimport (
    atanh_series, log1p_normal, log_ratio, log_ratios, rough_exp, vexp, vlog, vlog1p,
)
from akaike._kernels.family cimport (
    ABOVE_HALF, ABOVE_ZERO, ABSENT, ANY_VALUE, CAREFUL, CONSTANT, COUNT, DEPTH, EXP_LOCATION,
    FROM_ZERO, HEIGHT, INDEX, INV, LOCATION, LOG_LOCATION, LOGLIK, LOGPDF, LOGS, LOGS_2, LOWER_END,
    MANY, MAX_PARAMS, N_CONSTS, N_SUMS, NON_NEGATIVE, ORIGIN, OWN, POSITIVE, POWER, POWER_2, REAL,
    RECIPROCAL, SCALE, SCORE, SHIFT, SUMS, TAIL_SHAPE, UNIT, UPPER_END, VALUE, ZERO_TO_ONE,
    Densities, Domain, Family, Mode, Role, Sketch, Solutions, quantile, set_consts, sum_terms,
)
from akaike._kernels.moments cimport ABREAST, Abreast, Summaries, read_row
from akaike._kernels.order cimport median
from akaike._kernels.simd cimport (
    LANES, all_of, any_of, bits_and, load, load_some, load_weights, mask, splat, store,
    store_some, total, total_in_order, vabs, vec, vfma, vmax, vmin, vsqrt, where,
)
from akaike._kernels.special cimport HALF_LOG_2PI, digamma_gap, half_step, stirling_error
from akaike._kernels.stream cimport (
    BLOCK, SLACK, Block, Data, Kernel, Summary, aligned, reduce, register,
)

include "terms.pxi"
include "closed_form.pxi"
include "deviations.pxi"

cdef Family[32] families
cdef Densities table


cdef inline void dispatch(
    Mode mode, const Block* block, const double* c, double* out
) noexcept nogil:
    families[<int>c[INDEX]].loops(mode, block, c, out)


cdef int logpdf(const double* x, double* out, Py_ssize_t n, const double* c) noexcept nogil:
    cdef Block block = Block(x, NULL, n, 0)
    dispatch(LOGPDF, &block, c, out)
    return 0


cdef int pdf(const double* x, double* out, Py_ssize_t n, const double* c) noexcept nogil:
    cdef Py_ssize_t i = 0
    if families[<int>c[INDEX]].pdf:
        return families[<int>c[INDEX]].pdf(x, out, n, c)
    logpdf(x, out, n, c)
    while i < n:
        store_some(out + i, n - i, vexp(load_some(out + i, n - i, 0.0)))
        i += LANES
    return 0


cdef void loglik(const Block* block, const double* c, double* out) noexcept nogil:
    dispatch(LOGLIK, block, c, out)


cdef void score(const Block* block, const double* c, double* out) noexcept nogil:
    dispatch(SCORE, block, c, out)


cdef void ties(const Block* block, const double* c, double* out) noexcept nogil:
    cdef Py_ssize_t i
    cdef double weight = 0.0
    for i in range(block.n):
        weight += (block.x[i] == c[0]) * (block.w[i] if block.w else 1.0)
    out[0] = weight


cdef void sum_at(
    const Family* family, Mode mode, const Data* data, const double* working, double origin,
    double* sums,
) noexcept nogil:
    """The family's sums at any parameters, which is where its sufficient statistics come from."""
    cdef double c[N_CONSTS]
    set_consts(&table, family, working, origin, c)
    sum_terms(&table, mode, data, c, sums)


cdef Family* add_family(
    const char* name, Domain domain, Role first, Role second=ABSENT, Role third=ABSENT,
    Role fourth=ABSENT,
) noexcept:
    cdef Family* family = &families[table.n_families]
    table.n_families += 1
    family.name, family.domain, family.logpdf, family.cost = name, domain, logpdf, 1.0
    family.roles = [first, second, third, fourth]
    family.n_params = 1 + (second != ABSENT) + (third != ABSENT) + (fourth != ABSENT)
    return family


table = Densities(
    0, &families[0], pdf,
    Kernel("density.loglik", loglik, N_CONSTS, N_SUMS, 0, 0.2),
    Kernel("density.score", score, N_CONSTS, N_SUMS, 0, 0.4),
    Kernel("density.ties", ties, 1, 1, 0, 0.7),
)
register(&table.loglik)
register(&table.score)
register(&table.ties)
TABLE = PyCapsule_New(&table, NULL, NULL)

# A file may use the formulas of those above it.
include "families/normal.pxi"
include "families/lognormal.pxi"
include "families/student_t.pxi"
include "families/cauchy.pxi"
include "families/pearson7.pxi"
include "families/exponential.pxi"
include "families/gamma.pxi"
include "families/chi2.pxi"
include "families/beta.pxi"
include "families/gumbel.pxi"
include "families/weibull.pxi"
include "families/gev.pxi"
include "families/genpareto.pxi"
include "families/pareto.pxi"
include "families/laplace.pxi"
include "families/logistic.pxi"
include "families/uniform.pxi"
include "families/johnson_su.pxi"
