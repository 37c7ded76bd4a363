# The one pass over a series: the triangular factor R of its lag matrix.
#
# Row i of that matrix is (1, x[i], …, x[i + P]). For any filter c of order p ≤ P, the sum of its
# squared outputs over those rows is |R c|², in which only the leading p + 2 columns take part.

cdef enum:
    QR_ROWS = 128

# Products lose digits in proportion to variance / prediction variance; past this ratio, use QR.
cdef double PRODUCTS_LIMIT = 1e4

# The series x = scale × (differences of the data) − centre.
cdef struct Series:
    const Data* data
    Py_ssize_t diff
    Py_ssize_t season   # 0 for none
    Py_ssize_t n        # after differencing
    double scale
    double centre


cdef void read_series(
    const Series* series, Py_ssize_t first, Py_ssize_t n, double* out, double* spare
) noexcept nogil:
    """Writes x[first … first + n − 1]. Both arrays have room for n + diff values."""
    cdef Py_ssize_t i, count = n + series.diff
    cdef double scale = series.scale
    cdef double centre = series.centre if series.n == series.data.n else 0.0
    LAGS.center(read(series.data, first + series.season, count, out), count, scale, centre, 0, out)
    if series.n == series.data.n:
        return
    cdef const double* earlier
    if series.season:
        earlier = read(series.data, first, count, spare)
        for i in range(count):
            out[i] -= earlier[i] * scale
    while count > n:
        count -= 1
        for i in range(count):
            out[i] = out[i + 1] - out[i]
    LAGS.deviate(out, n, series.centre)


cdef void lagged_products(Model* m, const Series* series) noexcept nogil:
    """Writes the upper triangle of the lag matrix's Gram matrix to `m.triangle`."""
    cdef Py_ssize_t a, b, rows, first = 0, top = m.top, k = top + 2, n_rows = series.n - top
    cdef double* gram = m.triangle
    while first < n_rows:
        rows = min(<Py_ssize_t>BLOCK, n_rows - first)
        read_series(series, first, rows + top, m.chunk, m.errors)
        LAGS.project(m.chunk, 1, rows, top + 1, m.chunk, m.adjoint)
        gram[1] += LAGS.sum(m.chunk, rows, 1.0, 0.0)
        for b in range(top + 1):
            gram[k + 1 + b] += m.adjoint[b]
        first += rows
    gram[0] = n_rows
    # One lag later, a column has lost a value of the head and gained one of the tail.
    for a in range(top):
        gram[a + 2] = gram[a + 1] - m.head[a] + m.tail[a]
        for b in range(a, top):
            gram[(a + 2) * k + b + 2] = (
                gram[(a + 1) * k + b + 1] - m.head[a] * m.head[b] + m.tail[a] * m.tail[b]
            )


cdef bint householder(Model* m, const Series* series) noexcept nogil:
    """Finds R without forming products; false if there is no memory."""
    cdef Py_ssize_t j, rows, first = 0, k = m.top + 2, n_rows = series.n - m.top
    cdef double* block = <double*>calloc(k * QR_ROWS + PADDING, sizeof(double))
    if block == NULL:
        return False
    memset(m.triangle, 0, k * k * sizeof(double))
    while first < n_rows:
        rows = min(<Py_ssize_t>QR_ROWS, n_rows - first)
        if rows < QR_ROWS:
            memset(block, 0, k * QR_ROWS * sizeof(double))
        read_series(series, first, rows + m.top, m.chunk, m.errors)
        for j in range(rows):
            block[j] = 1.0
        for j in range(1, k):
            memcpy(block + j * QR_ROWS, m.chunk + j - 1, rows * sizeof(double))
        LAGS.absorb(block, QR_ROWS, k, m.triangle, m.adjoint)
        first += rows
    free(block)
    return True


cdef bint factor_lags(Model* m, Series* series) noexcept nogil:
    """Centres the series, and gives the model its head, triangle and tail."""
    cdef Py_ssize_t i, j, k = m.top + 2, count = min(series.n, <Py_ssize_t>BLOCK)
    series.centre = 0.0
    read_series(series, 0, count, m.chunk, m.errors)
    series.centre = LAGS.sum(m.chunk, count, 1.0, 0.0) / count
    m.head, m.tail, m.n_tail, m.factored = m.ends, m.ends + k + PADDING, m.top, True
    for i in range(2):
        read_series(series, i * (series.n - m.top), m.top, m.chunk, m.errors)
        memcpy(m.tail if i else m.head, m.chunk, m.top * sizeof(double))
    memset(m.triangle, 0, k * k * sizeof(double))
    lagged_products(m, series)
    cdef double largest = 0.0
    for j in range(1, k):
        largest = max(largest, m.triangle[j * k + j])
    if not (cholesky(m.triangle, k, largest / PRODUCTS_LIMIT) or householder(m, series)):
        return False
    for i in range(k):
        for j in range(i, k):
            m.columns[j * k + i] = m.triangle[i * k + j]
    return True


cdef Py_ssize_t predictable_order(const Model* m, double noise, double share) noexcept nogil:
    """The lowest order at which least squares leaves no error, or 0 if there is none.

    An error is none if it is within the data's rounding `noise`, or `share` of the spread.
    """
    cdef Py_ssize_t j, k = m.top + 2
    cdef const double* last = m.columns + (k - 1) * k
    cdef double spread = sqrt(dot(k - 1, last + 1, last + 1))
    cdef double limit = min(max(noise * m.triangle[0], share * spread), 1e-3 * spread)
    if not (last[k - 1] <= limit and spread > noise * m.triangle[0]):
        return 0
    for j in range(2, k):
        if m.triangle[j * k + j] <= 10 * limit:
            return j - 1
    return 0
