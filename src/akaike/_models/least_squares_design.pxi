# The regressors, in standard form and factored. Part of least_squares.pyx.

# The normal equations lose the square of the condition number. Past this one, they are repeated.
cdef double WELL_CONDITIONED = 300.0
# Below this one, their solution needs no refinement unless the fit is close.
cdef double NEARLY_ORTHOGONAL = 4.0

cdef enum:
    ROWS = 256      # at a time, so that a block of columns stays in cache
    PANEL = 1920    # for a matrix product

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
        cdef vector[double] r, norms = vector[double](p), first, noise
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
                r.assign(cells(gram), cells(gram) + p * p)
                for j in range(p):
                    r[j * p + j] *= 1.0 + shift
                if cholesky(r.data(), p, 0.0):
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
