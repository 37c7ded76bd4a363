"""Weighted least squares: regressors are factored once, and then fit any response."""
cimport cython
cimport numpy as cnp
from libc.float cimport DBL_EPSILON
from libc.math cimport M_PI, fabs, fma, isfinite, isnan, log, sqrt
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset
from libcpp.vector cimport vector

from akaike._kernels.lags cimport PADDING, Lags, inverse_unit
from akaike._kernels.stream cimport Data, Summary, contiguous, read, table_of, view
from akaike._models.fitter cimport (
    FIRST_OWN_CAUSE, FIRST_VALUE, LOGLIK, N_OBS, N_PARAMS, OK, OUT_OF_MEMORY, Fitter,
)
from akaike._models.sample cimport summarize

from math import fsum

import numpy as np

cnp.import_array()

cdef const Lags* KERNELS = <const Lags*>table_of("lags")

# The normal equations lose the square of the condition number. Past this one, they are repeated.
cdef double WELL_CONDITIONED = 300.0
# Below this one, their solution needs no refinement unless the fit is close.
cdef double NEARLY_ORTHOGONAL = 4.0


cdef enum:
    ROWS = 256      # at a time, so that a block of columns stays in cache
    PANEL = 1920    # for a matrix product

cpdef enum:
    EXACT = FIRST_OWN_CAUSE     # the residuals are only rounding
    OVERFLOWED
    WRONG_LENGTH

# A regressor or the response, whose standard form is (value − mean − mean_error) × scale.
cdef struct Column:
    double mean
    double mean_error
    double scale
    double reach    # the largest |value − mean|
    double size     # the largest |value|


class Collinear(Exception):
    """Its arguments are a column, and the earlier ones of which it is a combination."""


class NotFinite(Exception):
    """A regressor is NaN or infinite, or its range overflows."""


cdef inline double* cells(cnp.ndarray array) noexcept:
    if array is None:
        return NULL
    return <double*>cnp.PyArray_DATA(array)


cdef cnp.ndarray zeros(cnp.npy_intp rows, cnp.npy_intp columns):
    cdef cnp.npy_intp[2] shape = [rows, columns]
    return cnp.PyArray_ZEROS(2, shape, cnp.NPY_DOUBLE, 0)


def by_columns(cnp.ndarray x):
    """A float64 copy, in Fortran order, of a series or table from `as_array`."""
    cdef bint is_table = cnp.PyArray_NDIM(x) == 2
    cdef Data column = view(x)
    cdef cnp.npy_intp[2] shape = [column.n, cnp.PyArray_DIM(x, 1) if is_table else 1]
    cdef cnp.ndarray copy = cnp.PyArray_EMPTY(2, shape, cnp.NPY_DOUBLE, 1)
    cdef Py_ssize_t j, count, first = 0, step = cnp.PyArray_STRIDE(x, 1) if is_table else 0
    cdef const double* values
    cdef double* out
    while first < column.n:
        count = min(column.n - first, ROWS)
        for j in range(shape[1]):
            column.values = cnp.PyArray_BYTES(x) + j * step
            out = cells(copy) + j * column.n + first
            values = read(&column, first, count, out)
            if values != out:
                memcpy(out, values, count * sizeof(double))
        first += count
    return copy


cdef inline Column column_of(const Summary* summary, bint centred) noexcept nogil:
    cdef double mean = summary.mean if centred else 0.0
    cdef double reach = max(summary.high - mean, mean - summary.low)
    return Column(
        mean, summary.mean_error if centred else 0.0, inverse_unit(reach), reach,
        max(summary.high, -summary.low),
    )


cdef bint cholesky(const double* gram, double shift, double* g, Py_ssize_t p) noexcept nogil:
    """Writes R to the upper triangle of `g`, where RᵀR = gram + shift × diag(gram)."""
    cdef Py_ssize_t i, j, k
    cdef double factor
    if p:  # an empty vector has no address
        memcpy(g, gram, p * p * sizeof(double))
    for i in range(p):
        g[i * p + i] *= 1.0 + shift
    for i in range(p):
        if not g[i * p + i] > 0.0:
            return False
        factor = 1.0 / sqrt(g[i * p + i])
        for j in range(i, p):
            g[i * p + j] *= factor
        for k in range(i + 1, p):
            factor = g[i * p + k]
            for j in range(k, p):
                g[k * p + j] -= factor * g[i * p + j]
    return True


cdef void invert(const double* r, double* out, Py_ssize_t p) noexcept nogil:
    """R⁻¹ for an upper triangular R; `out` arrives zero."""
    cdef Py_ssize_t i, j, k
    cdef double factor
    for i in range(p - 1, -1, -1):
        out[i * p + i] = 1.0
        for k in range(i + 1, p):
            factor = r[i * p + k]
            for j in range(k, p):
                out[i * p + j] -= factor * out[k * p + j]
        factor = 1.0 / r[i * p + i]
        for j in range(i, p):
            out[i * p + j] *= factor


cdef Py_ssize_t first_above(const double* t, vector[double]& sizes, double limit) noexcept:
    """The first column j of a triangular T for which sizes × T[:, j] is too long; or −1."""
    cdef Py_ssize_t i, j, p = sizes.size()
    cdef double squares, entry
    for j in range(p):
        squares = 0.0
        for i in range(j + 1):
            entry = sizes[i] * t[i * p + j]
            squares += entry * entry
        if not squares <= limit * limit:
            return j
    return -1


cdef cnp.ndarray row_products(cnp.ndarray q):
    """Q Qᵀ, where each row ends in PADDING zeros. BLAS pays only for many rows."""
    cdef Py_ssize_t i, j, p = cnp.PyArray_DIM(q, 0), stride = cnp.PyArray_DIM(q, 1)
    if p > 12:
        return cnp.PyArray_MatrixProduct(q, q.T)
    cdef cnp.ndarray products = zeros(p, p)
    cdef const double* rows = cells(q)
    cdef double* out = cells(products)
    for i in range(p):
        KERNELS.project(rows, stride, stride - PADDING, i + 1, rows + i * stride, out + i * p)
        for j in range(i):
            out[j * p + i] = out[i * p + j]
    return products


@cython.final
cdef class Design:
    """For Z = √w (X − means) × scales, the triangular `inverse` T that makes Z T orthonormal.

    `x` is float64 in Fortran order, with at least as many rows as columns; it must not change.
    `means` are zero unless the design is `centred`, as it is for a free intercept.
    Z is formed a few rows at a time, and never held.
    """

    cdef readonly cnp.ndarray inverse
    cdef cnp.ndarray x, roots
    cdef vector[Column] columns
    cdef Py_ssize_t n, p
    cdef double total
    cdef bint centred, is_nearly_orthogonal

    def __init__(self, cnp.ndarray x, cnp.ndarray weights, bint centred):
        self.x, self.n, self.p = x, cnp.PyArray_DIM(x, 0), cnp.PyArray_DIM(x, 1)
        self.centred, self.roots = centred, None if weights is None else np.sqrt(weights)
        self.total = self.n if weights is None else weights.sum()
        self.columns.resize(self.p)
        cdef Data values
        cdef Summary summary
        cdef Py_ssize_t j
        for j in range(self.p):
            values = contiguous(cells(x) + j * self.n, self.n)
            values.weights = cells(weights)
            with nogil:
                summarize(&values, &summary)
            self.columns[j] = column_of(&summary, centred)
            if not (summary.finite and isfinite(self.columns[j].reach)):
                raise NotFinite
        self.factor()

    @property
    def means(self):
        return np.array([column.mean for column in self.columns])

    @property
    def scales(self):
        return np.array([column.scale for column in self.columns])

    cdef void standardize(
        self, const Column* column, const double* values, Py_ssize_t first, Py_ssize_t count,
        double* z,
    ) noexcept nogil:
        """Writes the standard form, times √w, of the values in rows first … first + count − 1."""
        cdef double scale = column.scale
        cdef Py_ssize_t i
        KERNELS.center(values, count, scale, column.mean * scale, column.mean_error * scale, z)
        if self.roots is not None:
            for i in range(count):
                z[i] *= (<const double*>cnp.PyArray_DATA(self.roots))[first + i]

    cdef void fill(
        self, Py_ssize_t first, Py_ssize_t count, double* z, Py_ssize_t stride
    ) noexcept nogil:
        """Writes those rows of Z by columns, `stride` apart."""
        cdef const double* x = <const double*>cnp.PyArray_DATA(self.x) + first
        cdef Py_ssize_t j
        for j in range(self.p):
            self.standardize(&self.columns[j], x + j * self.n, first, count, z + j * stride)

    cdef cnp.ndarray rotated(self, Py_ssize_t first, Py_ssize_t count):
        """The transpose of some rows of Z T, for the T found so far, and PADDING zeros."""
        cdef cnp.npy_intp[2] shape = [self.p, count + PADDING]
        cdef cnp.ndarray block = cnp.PyArray_EMPTY(2, shape, cnp.NPY_DOUBLE, 0)
        cdef Py_ssize_t j
        self.fill(first, count, cells(block), shape[1])
        for j in range(self.p):
            memset(cells(block) + j * shape[1] + count, 0, PADDING * sizeof(double))
        return block if self.inverse is None else cnp.PyArray_MatrixProduct(self.inverse.T, block)

    cdef cnp.ndarray gram(self):
        """(Z T)ᵀ (Z T)."""
        cdef Py_ssize_t count, first = 0
        cdef cnp.ndarray total = None
        while first < self.n:
            count = min(self.n - first, PANEL)
            part = row_products(self.rotated(first, count))
            total = part if total is None else total + part
            first += count
        return total

    cdef factor(self):
        """Cholesky QR, repeated: each round divides the condition of Z T by about a million."""
        cdef Py_ssize_t j, p = self.p
        cdef cnp.ndarray gram, step
        cdef vector[double] r = vector[double](p * p), norms = vector[double](p), first, noise
        cdef double shift, size
        while True:
            gram = self.gram()
            for j in range(p):
                norms[j] = sqrt(cells(gram)[j * p + j])
            if self.inverse is None:
                first = noise = norms
                for j in range(p):
                    size = self.columns[j].size * self.columns[j].scale * sqrt(self.total)
                    noise[j] = DBL_EPSILON * (0.5 * size + 200.0 * norms[j])
            for j in range(p):
                if not norms[j] > 0.0:
                    raise self.collinear(j, first)
            shift = 0.0
            while True:
                if cholesky(cells(gram), shift, r.data(), p):
                    step = zeros(p, p)
                    invert(r.data(), cells(step), p)
                    if shift or first_above(cells(step), norms, 1e6) < 0:
                        break
                shift = max(100.0 * shift, 1e-12)
            self.inverse = (
                step if self.inverse is None else cnp.PyArray_MatrixProduct(self.inverse, step)
            )
            # A column of T combines those of Z into a vector of length 1 at most. If rounding
            # them could give as much, they are collinear.
            j = first_above(cells(self.inverse), noise, 1.0)
            if j >= 0:
                raise self.collinear(j, first)
            if not shift and first_above(cells(step), norms, WELL_CONDITIONED) < 0:
                j = first_above(cells(self.inverse), first, NEARLY_ORTHOGONAL)
                self.is_nearly_orthogonal = j < 0
                return

    cdef collinear(self, Py_ssize_t j, list norms):
        if self.inverse is None:
            return Collinear(j, [])
        shares = np.abs(self.inverse[:, j]) * norms
        return Collinear(j, np.flatnonzero(shares[:j] > 1e-4 * shares[j]).tolist())

    def basis(self):
        """Orthonormal rows that span a centred design: √w, and Z T. Each ends in PADDING zeros."""
        cdef Py_ssize_t i, count, first = 0, stride = self.n + PADDING
        cdef cnp.ndarray block, rows = zeros(self.p + 1, stride)
        cdef double* out = cells(rows)
        cdef const double* roots = cells(self.roots)
        cdef double unit = 1.0 / sqrt(self.total)
        for i in range(self.n):
            out[i] = roots[i] * unit if roots else unit
        while first < self.n:
            count = min(self.n - first, PANEL)
            block = self.rotated(first, count)
            for i in range(self.p):
                memcpy(
                    out + (i + 1) * stride + first, cells(block) + i * (count + PADDING),
                    count * sizeof(double),
                )
            first += count
        return rows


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
        if is_free and rms <= DBL_EPSILON * rounding:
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
