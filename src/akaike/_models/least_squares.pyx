"""Weighted least squares: regressors are factored once, and then fit any response."""
cimport cython
cimport numpy as cnp
from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, M_PI, fabs, fma, isfinite, isnan, log, sqrt
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset
from libcpp.vector cimport vector

from akaike._kernels.lags cimport PADDING, Lags, cholesky, inverse_unit
from akaike._kernels.stream cimport Data, Summary, contiguous, read, table_of, view
from akaike._models.fitter cimport (
    FIRST_OWN_CAUSE, FIRST_VALUE, LOGLIK, N_OBS, N_PARAMS, OK, OUT_OF_MEMORY, Fitter,
)
from akaike._models.sample cimport summarize

from math import fsum

import numpy as np

cnp.import_array()

cdef const Lags* KERNELS = <const Lags*>table_of("lags")

cpdef enum:
    EXACT = FIRST_OWN_CAUSE     # the residuals are only rounding
    OVERFLOWED
    WRONG_LENGTH

include "least_squares_design.pxi"


@cython.final
cdef class LeastSquares(Fitter):
    """The fit of a design to any response with its weights. `scale` is NaN unless it is fixed.

    A row holds the intercept if the design is centred, the coefficients and the scale.
    For `many` responses, Z is formed once.
    """

    cdef Design design
    cdef double scale
    cdef vector[double] held    # Z by columns, if it is kept

    def __init__(self, Design design not None, double scale, bint many):
        self.design, self.scale = design, scale
        self.width, self.cost = FIRST_VALUE + design.centred + design.p + 1, 1.0 + 0.3 * design.p
        if many:
            self.held.resize(design.n * design.p + PADDING)
            design.fill(0, design.n, self.held.data(), design.n)

    cdef int solve(self, const Data* data, const Summary* summary, double* row) noexcept nogil:
        cdef Py_ssize_t j, p = self.design.p
        cdef Py_ssize_t block = 0 if self.held.size() else p * min(data.n, ROWS) + PADDING
        if data.n != self.design.n:
            return WRONG_LENGTH
        cdef Column y = column_of(summary, self.design.centred)
        cdef double* coef = row + <int>FIRST_VALUE + self.design.centred
        cdef double* slopes = <double*>calloc(2 * p + block + 1, sizeof(double))
        if not slopes:
            return OUT_OF_MEMORY
        cdef const double* t = <const double*>cnp.PyArray_DATA(self.design.inverse)
        cdef double squares = 0.0, explained
        cdef int step
        for j in range(p):
            coef[j] = 0.0
        # Iterative refinement; a well-conditioned design takes one round or two.
        for step in range(6):
            squares = self.sweep(data, &y, coef if step else NULL, slopes, slopes + p)
            explained = correct(t, p, slopes, slopes + p, coef)
            if explained <= (0.95 if self.design.is_nearly_orthogonal else 1e-16) * squares:
                squares -= explained
                break
        free(slopes)

        cdef double n = summary.total, rms = sqrt(squares / n) / y.scale, intercept = y.mean
        cdef double rounding = y.size + 8.0 * y.reach
        cdef const Column* column
        for j in range(p):
            column = &self.design.columns[j]
            coef[j] = coef[j] * column.scale / y.scale
            intercept = fma(-coef[j], column.mean, intercept)
            rounding += fabs(coef[j]) * column.size
        if self.design.centred:
            row[FIRST_VALUE] = intercept + y.mean_error
        cdef bint is_free = isnan(self.scale)
        cdef double scale = rms if is_free else self.scale
        coef[p], row[N_PARAMS], row[N_OBS] = scale, self.design.centred + p + is_free, n
        row[LOGLIK] = -n * (0.5 * log(2 * M_PI) + log(scale) + 0.5 * (rms / scale) ** 2)
        if is_free and rms <= DBL_EPSILON * rounding < INFINITY:
            return EXACT
        return OK if isfinite(row[LOGLIK]) and isfinite(intercept) else OVERFLOWED

    cdef double sweep(
        self, const Data* data, const Column* y, const double* coef, double* slopes, double* work
    ) noexcept nogil:
        """For the residuals e at `coef` (NULL for zeros), returns eᵀe and writes Zᵀe."""
        cdef double[ROWS + PADDING] e, fitted
        cdef Py_ssize_t i, j, count, first = 0, n = data.n, p = self.design.p
        cdef Py_ssize_t stride = n if self.held.size() else min(n, ROWS)
        cdef double squares = 0.0
        cdef double* z = work + p
        for j in range(p):
            slopes[j] = 0.0
        while first < n:
            count = min(n - first, ROWS)
            if self.held.size():
                z = self.held.data() + (first if p else 0)
            else:
                self.design.fill(first, count, z, stride)
            self.design.standardize(y, read(data, first, count, e), first, count, e)
            if coef:
                KERNELS.combine(z, stride, count, p, coef, fitted)
                for i in range(count):
                    e[i] -= fitted[i]
            KERNELS.project(z, stride, count, p, e, work)
            for j in range(p):
                slopes[j] += work[j]
            squares += KERNELS.deviate(e, count, 0.0)
            first += count
        return squares


cdef double correct(
    const double* t, Py_ssize_t p, const double* slopes, double* q, double* coef
) noexcept nogil:
    """Adds T q to `coef`, where q = Tᵀ slopes; returns the sum of squares that this explains."""
    cdef Py_ssize_t i, j
    cdef double explained = 0.0
    for j in range(p):
        q[j] = 0.0
    for i in range(p):
        for j in range(i, p):
            q[j] += t[i * p + j] * slopes[i]
    for i in range(p):
        explained += q[i] * q[i]
        for j in range(i, p):
            coef[i] += t[i * p + j] * q[j]
    return explained


def exact_dot(list a, list b):
    """Σ ab, rounded once."""
    cdef double x, y
    cdef list parts = []
    for x, y in zip(a, b):
        parts += [x * y, fma(x, y, -(x * y))]
    return fsum(parts)
