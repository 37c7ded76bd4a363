from akaike._kernels.family cimport MAX_PARAMS, N_CONSTS, Densities, Family
from akaike._kernels.stream cimport BlockMap, Data
from akaike._models.sample cimport Sample


cdef const Densities* densities() noexcept nogil
cdef const Family* family_named(str name) except NULL

# The constants for `family.logpdf` and `total_loglik`, from valid public parameters.
cdef void prepare(const Family* family, const double* params, double* consts) noexcept nogil
# NaN if the data holds NaN.
cdef double total_loglik(const Data* data, const double* consts) noexcept nogil


cdef class Density:
    cdef const Family* family
    cdef double consts[N_CONSTS]

    cdef remote_loglik(self, Sample sample)
    cdef object evaluate(self, BlockMap kernel, object x)
