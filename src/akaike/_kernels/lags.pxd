# Kernels for dependent data. A matrix is k columns of n values, each `stride` after the last, so a
# stride of 1 gives the lags of a series. Every array must have PADDING spare values at its end.
from libc.math cimport frexp, ldexp, sqrt

cdef enum:
    PADDING = 16

cdef struct Lags:
    # out = A c; returns its sum.
    double (*combine)(
        const double* a, Py_ssize_t stride, Py_ssize_t n, Py_ssize_t k, const double* c, double* out
    ) noexcept nogil
    # out = Aᵀ v.
    void (*project)(
        const double* a, Py_ssize_t stride, Py_ssize_t n, Py_ssize_t k, const double* v, double* out
    ) noexcept nogil
    # Adds one block's share of Σ x[i] x[i + lag] to sums[lag], for k lags. x can be read from
    # −PADDING to n + k + 2 PADDING, and is zero outside the series, which stops at `end`. Blocks
    # before the last have a multiple of 2 PADDING values.
    void (*autocorrelate)(
        const double* x, Py_ssize_t n, Py_ssize_t end, Py_ssize_t k, double* sums
    ) noexcept nogil
    # out = (x scale − mean) − rest.
    void (*center)(
        const double* x, Py_ssize_t n, double scale, double mean, double rest, double* out
    ) noexcept nogil
    # Σ (x scale − shift). This and `center` need no padding.
    double (*sum)(const double* x, Py_ssize_t n, double scale, double shift) noexcept nogil
    # Takes `shift` from x, and returns the sum of its squares.
    double (*deviate)(double* x, Py_ssize_t n, double shift) noexcept nogil
    # Updates the upper triangle R (k × k, by rows) so that RᵀR gains AᵀA, and destroys A. Here n is
    # the stride too, and a multiple of PADDING.
    void (*absorb)(double* a, Py_ssize_t n, Py_ssize_t k, double* r, double* scratch) noexcept nogil
    # For the Toeplitz matrix C of the m autocorrelations in `acf`, writes log det C and xᵀC⁻¹x to
    # `out`. Returns 0, or the lag at which C stops being positive definite. Destroys x, acf and
    # `scratch` (m).
    Py_ssize_t (*toeplitz_form)(
        double* x, Py_ssize_t n, double* acf, Py_ssize_t m, double* scratch, double* out
    ) noexcept nogil


cdef inline double inverse_unit(double sd) noexcept nogil:
    """The power of two that brings `sd` near 1, and so scales a series without rounding."""
    cdef int exponent
    frexp(sd, &exponent)
    return ldexp(1.0, -max(exponent, -1000))


cdef inline bint cholesky(double* r, Py_ssize_t k, double least) noexcept nogil:
    """Turns the upper triangle of RᵀR into R; false unless every pivot is above `least`."""
    cdef Py_ssize_t i, j, b
    cdef double factor
    for j in range(k):
        if not r[j * k + j] > least:
            return False
        factor = 1.0 / sqrt(r[j * k + j])
        for b in range(j, k):
            r[j * k + b] *= factor
        for i in range(j + 1, k):
            factor = r[j * k + i]
            for b in range(i, k):
                r[i * k + b] -= factor * r[j * k + b]
    return True
