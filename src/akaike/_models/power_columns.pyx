"""A power transform for each column of a table, limited so that no column loses its values."""
cimport numpy as cnp
from libc cimport math
from libc.float cimport DBL_EPSILON, DBL_MAX, FLT_EPSILON, FLT_MAX
from libc.math cimport INFINITY, NAN, fabs
from libc.stdlib cimport free, malloc
from libc.string cimport memmove
from libcpp.algorithm cimport lower_bound

from akaike._kernels.cpu cimport share
from akaike._kernels.power_plan cimport Plan
from akaike._kernels.stream cimport BLOCK, Block, Data, Kernel, contiguous, read, reduce
from akaike._models.fitter cimport NOT_REACHED, OK, OUT_OF_MEMORY
from akaike._models.gaps cimport copy_present
from akaike._models.power_fit cimport NOT_POSITIVE, choose_center
from akaike._models.power_likelihood cimport (
    BY_EITHER, Likelihood, Spread, find_lambda, measure, moments_about, open_likelihood, pool_zeros,
)
from akaike._models.sample cimport Summary, summarize
from akaike._models.transform cimport BOX_COX, forward_one, prepare

import numpy as np

cnp.import_array()

include "power_limit.pxi"

cdef enum:
    NOT_FINITE = NOT_POSITIVE + 1

# A column's output is (z − mean) / sd, for the transform z about `center` (NaN: the textbook's).
cdef struct Column:
    double lmbda
    double center
    double mean
    double sd
    double best     # the λ of highest likelihood
    double code

cdef struct Table:
    Data first      # column
    Py_ssize_t step  # in bytes, to the next column

cdef struct FitJob:
    Table x
    int kind
    bint standardize
    const double* weights
    Column* columns

cdef struct Sieve:
    const Kernel* kernel
    const double* consts


cdef Table table_of_array(cnp.ndarray x) noexcept:
    cdef Data first = contiguous(<const double*>cnp.PyArray_DATA(x), cnp.PyArray_DIM(x, 0))
    first.stride, first.dtype = cnp.PyArray_STRIDE(x, 0), cnp.PyArray_TYPE(x)
    return Table(first, cnp.PyArray_STRIDE(x, 1))


cdef int fit_values(
    const FitJob* job, const Data* data, const Summary* summary, Column* column
) noexcept nogil:
    cdef int kind = job.kind
    if not summary.finite:
        return NOT_FINITE
    if kind == BOX_COX and summary.low <= 0:
        return NOT_POSITIVE
    if summary.high - summary.low <= 4 * DBL_EPSILON * fabs(summary.mean):
        column.center = summary.mean if job.standardize else NAN
        return OK
    cdef Likelihood likelihood
    cdef Spread spread
    cdef bint single = job.x.first.dtype == cnp.NPY_FLOAT
    cdef Demand demand
    set_demand(kind, summary, single, &demand)
    open_likelihood(&likelihood, kind, data, summary, NAN, NAN)
    if find_lambda(&likelihood, -INFINITY, INFINITY, &spread) != OK:
        return NOT_REACHED
    column.best = spread.lmbda
    if single:
        excuse_outliers(&likelihood, &spread, &demand, 0)
        excuse_outliers(&likelihood, &spread, &demand, 1)
    limit(&likelihood, &demand, &spread)
    column.lmbda = spread.lmbda
    if not job.standardize:
        if column.lmbda != column.best:
            column.lmbda = toward_textbook(kind, column.lmbda, &demand)
        if not textbook_holds(kind, column.lmbda, &demand):
            # The value that is compressed most, since the output may have few digits.
            column.center = min(max(summary.low, 0.0), summary.high)
            if not 0 <= spread.lmbda <= 2:
                column.center = summary.high if spread.lmbda < 0 else summary.low
        return OK
    if not choose_center(&likelihood, spread.lmbda, &column.center):
        return NOT_REACHED
    moments_about(kind, &spread, column.center, &column.mean, &column.sd)
    return OK if 1e-305 < column.sd < INFINITY and math.isfinite(column.mean) else NOT_REACHED


cdef void sum_present(const Block* block, const double* given, double* out) noexcept nogil:
    cdef const Sieve* sieve = <const Sieve*>given
    cdef double values[BLOCK]
    cdef double weights[BLOCK]
    cdef Data source = contiguous(block.x, block.n)
    source.weights = block.w
    cdef Py_ssize_t n = copy_present(&source, NULL, True, values, weights)
    cdef Block present = Block(&values[0], &weights[0], n, block.first)
    cdef int j
    if present.n:
        sieve.kernel.sum(&present, sieve.consts, out)
    else:
        for j in range(sieve.kernel.n_out):
            out[j] = INFINITY if j < sieve.kernel.n_min else 0.0


cdef void reduce_present(
    const Kernel* kernel, const double* consts, double* out, void* source
) noexcept nogil:
    """Leaves out NaN and zero weights a block at a time, where a copy would take two columns."""
    cdef Sieve sieve = Sieve(kernel, consts)
    cdef Kernel sifting = kernel[0]
    sifting.sum = sum_present
    reduce(&sifting, <const Data*>source, <const double*>&sieve, out)


cdef void fit_column(Py_ssize_t j, void* context) noexcept nogil:
    cdef const FitJob* job = <const FitJob*>context
    cdef Column* column = job.columns + j
    cdef Data source = job.x.first
    cdef Summary summary
    column[0] = Column(1.0, NAN, 0.0, 1.0, 1.0, OK)
    source.values, source.weights = source.values + j * job.x.step, job.weights
    cdef Data data = source
    cdef double* scratch = pool_zeros(&data)
    summary.finite = False
    if not scratch and job.weights:
        data.remote, data.context = reduce_present, &source
    elif not scratch:
        if source.stride <= <Py_ssize_t>sizeof(double):
            summarize(&source, &summary)
        if not summary.finite:  # A copy leaves out NaN, and is faster than a long stride.
            scratch = <double*>malloc(source.n * sizeof(double))
            if not scratch:
                column.code = OUT_OF_MEMORY
                return
            data = contiguous(scratch, copy_present(&source, NULL, True, scratch, NULL))
            data.threaded = source.threaded
    if data.n and not summary.finite:
        summarize(&data, &summary)
    if data.n and summary.total:
        column.code = fit_values(job, &data, &summary, column)
    free(scratch)


def fit_columns(int kind, cnp.ndarray x, cnp.ndarray weights, bint standardized):
    """For an aligned 2-D float array: rows of λ, centre, mean, sd, the best λ and the code.

    NaN is left out. `weights` is None or contiguous float64, and may hold zeros.
    """
    cdef Py_ssize_t n_columns = cnp.PyArray_DIM(x, 1)
    cdef cnp.ndarray result = np.empty((n_columns, sizeof(Column) // sizeof(double)))
    cdef FitJob job = FitJob(
        table_of_array(x), kind, standardized, NULL, <Column*>cnp.PyArray_DATA(result)
    )
    if weights is not None:
        job.weights = <const double*>cnp.PyArray_DATA(weights)
    job.x.first.threaded = n_columns == 1
    with nogil:
        share(fit_column, &job, n_columns, 4.0 * n_columns * job.x.first.n)
    return result.T
