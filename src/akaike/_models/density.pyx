"""The compiled base of every distribution: its density and log-likelihood."""
cimport numpy as cnp
from libc.math cimport INFINITY, isfinite, isinf, isnan

from akaike._kernels.family cimport (
    CONSTANT, COUNT, LOGLIK, N_SUMS, RECIPROCAL, VALUE, set_consts, sum_terms, to_working,
)
from akaike._kernels.stream cimport BLOCK, apply, contiguous, table_of, view
from akaike._models.arrays cimport as_array, is_dask, masked_like, unmask
from akaike._models.gaps cimport without

cnp.import_array()

cdef const Densities* TABLE = <const Densities*>table_of("density")
cdef dict INDICES = {TABLE.families[i].name.decode(): i for i in range(TABLE.n_families)}
cdef const Family* NORMAL = family_named("normal")


cdef const Densities* densities() noexcept nogil:
    return TABLE


cdef const Family* family_named(str name) except NULL:
    return TABLE.families + <int>INDICES[name]


cdef void prepare(const Family* family, const double* params, double* consts) noexcept nogil:
    cdef double working[MAX_PARAMS]
    if family.roles[0] == RECIPROCAL and isinf(params[0]):
        # t with df = inf is the normal, however far out.
        family, params = NORMAL, params + 1
    cdef double origin = to_working(family, params, working)
    set_consts(TABLE, family, working, origin, consts)


cdef double total_loglik(const Data* data, const double* consts) noexcept nogil:
    cdef double sums[N_SUMS]
    sum_terms(TABLE, LOGLIK, data, consts, sums)
    return sums[VALUE] + sums[COUNT] * consts[CONSTANT]


cdef class Density:
    """A family, by name, at parameters that are already known to be valid."""

    def __init__(self, str name, tuple values):
        cdef double params[MAX_PARAMS]
        self.family = family_named(name)
        for j in range(self.family.n_params):
            params[j] = values[j]
        prepare(self.family, params, self.consts)

    def loglik(self, x):
        """The log-likelihood of independent data: the sum of `logpdf`, constants included.

        It is −inf if a value lies outside the support. Masked values are left out.

        Examples
        --------
        >>> import akaike
        >>> round(akaike.Normal().loglik([0.0, 1.0]), 4)
        -2.3379
        """
        if is_dask(x):
            return self.remote_loglik(self._dask_sums(x))
        cdef cnp.ndarray values = None, mask = None
        if cnp.PyArray_CheckExact(x):
            values = as_array(x)
        else:
            values, mask = unmask(x)
        if mask is not None:
            values = without(values.ravel(), mask.ravel())
        cdef double result
        if cnp.PyArray_NDIM(values) != 1:
            values = cnp.PyArray_Ravel(values, cnp.NPY_ANYORDER)
        cdef Data data = view(values)
        if data.n <= BLOCK:
            result = total_loglik(&data, self.consts)
        else:
            with nogil:
                result = total_loglik(&data, self.consts)
        if isfinite(result):
            return result
        Sample(values)  # raises if the cause is data that is not finite
        # NaN is left where one value is at a pole and another is outside the support.
        return -INFINITY if isnan(result) else result

    cdef remote_loglik(self, Sample sample):
        cdef double result = total_loglik(&sample.data, self.consts)
        sample.raise_pending()
        if not isfinite(result):
            sample.check_finite()
        return -INFINITY if isnan(result) else result

    def logpdf(self, x):
        """The log density at each value; −inf outside the support.

        Examples
        --------
        >>> import akaike
        >>> float(akaike.Logistic().logpdf(-950.0))
        -950.0
        """
        return self.evaluate(self.family.logpdf, x)

    def pdf(self, x):
        """The density at each value.

        Examples
        --------
        >>> import akaike
        >>> akaike.Uniform(0, 4).pdf([1.0, 5.0])
        array([0.25, 0.  ])
        """
        return self.evaluate(TABLE.pdf, x)

    cdef object evaluate(self, BlockMap kernel, object x):
        cdef cnp.ndarray result, values = as_array(x)
        cdef int ndim = cnp.PyArray_NDIM(values)
        if ndim > 1 and not cnp.PyArray_ISONESEGMENT(values):
            values = result = values.astype("d", "C")
        else:
            result = cnp.PyArray_EMPTY(
                ndim, cnp.PyArray_DIMS(values), cnp.NPY_DOUBLE, cnp.PyArray_ISFORTRAN(values)
            )
        if ndim != 1:
            values = cnp.PyArray_Ravel(values, cnp.NPY_ANYORDER)
        cdef Data data = view(values)
        cdef Data out = contiguous(<const double*>cnp.PyArray_DATA(result), data.n)
        with nogil:
            apply(kernel, 0.7, &data, self.consts, &out)
        return masked_like(x, result if ndim else result[()])
