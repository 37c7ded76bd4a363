"""Filters, lagged products and the Toeplitz recursion. `lags.pxd` says what each computes."""
from cpython.pycapsule cimport PyCapsule_New
from libc.float cimport DBL_EPSILON
from libc.math cimport fabs, log, sqrt

from akaike._kernels.lags cimport Lags
from akaike._kernels.simd cimport (
    LANES, lane_index, load, splat, store, total, vec, vfma, where,
)


cdef inline vec first_lanes(vec x, Py_ssize_t n) noexcept nogil:
    return where(lane_index() < <double>n, x, 0.0)


cdef double combine(
    const double* a, Py_ssize_t stride, Py_ssize_t n, Py_ssize_t k, const double* c, double* out
) noexcept nogil:
    cdef vec s0, s1, s2, s3, weight, zero = splat(0.0), sums = zero
    cdef const double* column
    cdef Py_ssize_t j, i = 0
    while i + 4 * LANES <= n:
        s0 = s1 = s2 = s3 = zero
        for j in range(k):
            column, weight = a + j * stride + i, splat(c[j])
            s0 = vfma(load(column), weight, s0)
            s1 = vfma(load(column + LANES), weight, s1)
            s2 = vfma(load(column + 2 * LANES), weight, s2)
            s3 = vfma(load(column + 3 * LANES), weight, s3)
        store(out + i, s0)
        store(out + i + LANES, s1)
        store(out + i + 2 * LANES, s2)
        store(out + i + 3 * LANES, s3)
        sums = sums + ((s0 + s1) + (s2 + s3))
        i += 4 * LANES
    while i < n:
        s0 = zero
        for j in range(k):
            s0 = vfma(load(a + j * stride + i), c[j], s0)
        s0 = first_lanes(s0, n - i)
        store(out + i, s0)
        sums = sums + s0
        i += LANES
    return total(sums)


cdef void project(
    const double* a, Py_ssize_t stride, Py_ssize_t n, Py_ssize_t k, const double* v, double* out
) noexcept nogil:
    # Four columns at a time, the last repeated where they run out. The spare values are finite.
    cdef Py_ssize_t i, j1, j2, j3, j = 0, whole = n - n % LANES
    cdef vec s0, s1, s2, s3, x, rest = first_lanes(load(v + whole), n - whole)
    while j < k:
        j1, j2, j3 = min(j + 1, k - 1), min(j + 2, k - 1), min(j + 3, k - 1)
        s0 = s1 = s2 = s3 = splat(0.0)
        i = 0
        while i < n:
            x = rest
            if i < whole:
                x = load(v + i)
            s0 = vfma(load(a + j * stride + i), x, s0)
            s1 = vfma(load(a + j1 * stride + i), x, s1)
            s2 = vfma(load(a + j2 * stride + i), x, s2)
            s3 = vfma(load(a + j3 * stride + i), x, s3)
            i += LANES
        out[j], out[j1], out[j2], out[j3] = total(s0), total(s1), total(s2), total(s3)
        j += 4


cdef inline void lag_groups(
    const double* x, Py_ssize_t n, Py_ssize_t end, Py_ssize_t k, double* sums, Py_ssize_t backs,
    Py_ssize_t aheads, Py_ssize_t ways,
) noexcept nogil:
    # x[i − a] x[i + b] is a product at lag a + b, so a few loads serve a whole group of lags. A
    # small group keeps several `ways` of sums, so that none holds up the loop.
    cdef Py_ssize_t i, a, b, way, at, stop, size = backs * aheads, group = 0
    cdef vec products[12]
    cdef vec later[3]
    cdef vec earlier
    while group < k:
        for at in range(ways * size):
            products[at] = splat(0.0)
        i, stop = 0, min(n, end - group)
        while i < stop:
            for way in range(ways):
                for b in range(aheads):
                    later[b] = load(x + i + group + b * backs)
                for a in range(backs):
                    earlier = load(x + i - a)
                    for b in range(aheads):
                        at = way * size + b * backs + a
                        products[at] = vfma(earlier, later[b], products[at])
                i += LANES
        for at in range(ways * size):
            if group + at % size < k:
                sums[group + at % size] += total(products[at])
        group += size


cdef void autocorrelate(
    const double* x, Py_ssize_t n, Py_ssize_t end, Py_ssize_t k, double* sums
) noexcept nogil:
    if k <= 4:
        lag_groups(x, n, end, k, sums, 1, 2, 2 if LANES == 16 else 4)
    else:
        lag_groups(x, n, end, k, sums, 4, 3, 1)


cdef void center(
    const double* x, Py_ssize_t n, double scale, double mean, double rest, double* out
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] = (x[i] * scale - mean) - rest


cdef double shifted_sum(const double* x, Py_ssize_t n, double scale, double shift) noexcept nogil:
    cdef vec even = splat(0.0), odd = even
    cdef double rest = 0.0
    cdef Py_ssize_t j, i = 0
    while i + 2 * LANES <= n:
        even = even + vfma(load(x + i), scale, -shift)
        odd = odd + vfma(load(x + i + LANES), scale, -shift)
        i += 2 * LANES
    for j in range(i, n):
        rest += x[j] * scale - shift
    return total(even + odd) + rest


cdef double deviate(double* x, Py_ssize_t n, double shift) noexcept nogil:
    cdef vec d, squares = splat(0.0)
    cdef Py_ssize_t i = 0
    while i < n:
        d = load(x + i) - shift
        if i + LANES > n:
            d = first_lanes(d, n - i)
        store(x + i, d)
        squares = vfma(d, d, squares)
        i += LANES
    return total(squares)


cdef void absorb(
    double* a, Py_ssize_t n, Py_ssize_t k, double* r, double* scratch
) noexcept nogil:
    """One Householder reflection for each column, signed to keep the diagonal positive."""
    cdef Py_ssize_t i, j, m
    cdef double length, lead, share
    cdef double* v
    cdef double* row
    for j in range(k):
        v, row = a + j * n, r + j * k + j
        project(v, n, n, k - j, v, scratch)
        if scratch[0] < 1e-280:
            continue
        length = sqrt(row[0] * row[0] + scratch[0])
        lead = row[0] + length
        row[0] = length
        for m in range(1, k - j):
            share = (lead * row[m] + scratch[m]) / (length * lead)
            row[m] = share * lead - row[m]
            i = 0
            while i < n:
                store(v + m * n + i, vfma(load(v + i), -share, load(v + m * n + i)))
                i += LANES


cdef inline bint negligible(const double* v, Py_ssize_t n, double limit) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        if fabs(v[i]) > limit:
            return False
    return True


cdef Py_ssize_t toeplitz_form(
    double* x, Py_ssize_t n, double* acf, Py_ssize_t m, double* scratch, double* out
) noexcept nogil:
    """Schur's form of the Durbin-Levinson recursion, which keeps a band matrix within its band.

    At step t, u[j] and v[j] are the covariances of x[t + j] and x[t + j + 1] with the errors of
    predicting x[t] and x[0] from the values between, and x[t] has become its innovation.
    """
    cdef double* u = acf
    cdef double* v = scratch
    cdef double pacf, shrink, gain, lower, log_variance = 0.0, log_det = 0.0, form = 0.0
    cdef double precision = 1.0 / u[0], log_det_part = 0.0, form_part = 0.0
    cdef Py_ssize_t t, j, width
    cdef bint settled = m == 1
    for j in range(m):
        v[j] = u[j + 1] if j + 1 < m else 0.0
    for t in range(n):
        width = min(m, n - t) - 1
        gain = x[t] * precision
        log_det_part += log_variance
        form_part += gain * x[t]
        if t % 1024 == 1023:
            log_det, form = log_det + log_det_part, form + form_part
            log_det_part = form_part = 0.0
        for j in range(1, width + 1):
            x[t + j] -= gain * u[j]
        if settled or width == 0:
            continue
        pacf = v[0] * precision
        shrink = (1.0 - pacf) * (1.0 + pacf)
        u[0] *= shrink
        if not u[0] > 8 * DBL_EPSILON:
            return t + 1
        for j in range(1, width + 1):
            # The mixed form of the rotation, which is the stable one.
            lower = v[j] - pacf * u[j]
            u[j] = shrink * u[j] - pacf * lower
            v[j - 1] = lower
        v[width] = 0.0
        precision, log_variance = 1.0 / u[0], log(u[0])
        settled = negligible(v, width, 1e-30 * u[0])
    out[0], out[1] = log_det + log_det_part, form + form_part
    return 0


cdef Lags table = Lags(
    combine, project, autocorrelate, center, shifted_sum, deviate, absorb, toeplitz_form
)
TABLE = PyCapsule_New(&table, NULL, NULL)
