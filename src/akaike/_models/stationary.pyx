"""Autocovariances by direct sums, and the Gaussian likelihood for any autocovariances."""
cimport numpy as cnp
from libc.math cimport M_PI, log, sqrt
from libcpp.vector cimport vector

from akaike._kernels.lags cimport PADDING, Lags, inverse_unit
from akaike._kernels.stream cimport BLOCK, Data, aligned, read, table_of, view
from akaike._models.sample cimport Sample

cnp.import_array()

cdef const Lags* LAGS = <const Lags*>table_of("lags")


cdef (double, double) scaled_mean(const Data* data, double scale, double* buffer) noexcept nogil:
    """The mean of the data times `scale`, and what rounding leaves out of it."""
    cdef double origin = read(data, 0, 1, buffer)[0] * scale, shift = 0.0
    cdef Py_ssize_t rows, first = 0
    while first < data.n:
        rows = min(<Py_ssize_t>BLOCK, data.n - first)
        shift += LAGS.sum(read(data, first, rows, buffer), rows, scale, origin)
        first += rows
    shift /= data.n
    return origin + shift, (origin - (origin + shift)) + shift


def mirrored_deviations(Sample sample, Py_ssize_t length):
    """Two rows, and a unit. With x = (y − mean) / unit and then zeros, the first is 2 x[0], x[1], …
    and the second 0, x[length − 1], x[length − 2], …"""
    cdef cnp.npy_intp shape[2]
    shape[0], shape[1] = 2, length
    cdef cnp.ndarray rows = cnp.PyArray_ZEROS(2, shape, cnp.NPY_DOUBLE, 0)
    cdef double* x = <double*>cnp.PyArray_DATA(rows)
    cdef double scale = inverse_unit(sample.summary.sd)
    cdef double mean = sample.summary.mean * scale, rest = sample.summary.mean_error * scale
    cdef Py_ssize_t i, n = sample.data.n
    with nogil:
        LAGS.center(read(&sample.data, 0, n, x), n, scale, mean, rest, x)
        for i in range(1, n):
            x[2 * length - i] = x[i]
        x[0] *= 2
    return rows, 1.0 / scale


def direct_autocovariance(cnp.ndarray values, Py_ssize_t max_lag, double sd):
    """Lags 0 to `max_lag` of a series from `as_array`. A rough `sd` keeps the products in range."""
    cdef Data data = view(values)
    cdef cnp.npy_intp k = max_lag + 1
    cdef cnp.ndarray result = cnp.PyArray_ZEROS(1, &k, cnp.NPY_DOUBLE, 0)
    cdef double* sums = <double*>cnp.PyArray_DATA(result)
    cdef Py_ssize_t j, rows, reach, count, back, first = 0, n = data.n
    cdef double mean, rest, scale = inverse_unit(sd)
    cdef vector[double] memory = vector[double](min(n, <Py_ssize_t>BLOCK) + k + 4 * PADDING)
    cdef const double* values_at
    cdef double* x = aligned(memory.data() + PADDING)
    with nogil:
        mean, rest = scaled_mean(&data, scale, x)
        while first < n:
            rows, back = min(<Py_ssize_t>BLOCK, n - first), min(<Py_ssize_t>PADDING, first)
            reach = rows + k + 2 * PADDING
            count = min(reach, n - first)
            values_at = read(&data, first - back, count + back, x - back)
            LAGS.center(values_at, count + back, scale, mean, rest, x - back)
            for j in range(count, reach):
                x[j] = 0.0
            LAGS.autocorrelate(x, rows, count, k, sums)
            first += rows
        for j in range(k):
            sums[j] = sums[j] / n * (1.0 / scale) * (1.0 / scale)
    return result


def toeplitz_loglik(Sample sample, double mean, Sample acov, Py_ssize_t m):
    """ℓ from the first m of `acov`, and 0 or the lag at which they stop being positive definite."""
    cdef Py_ssize_t i, lag, n = sample.data.n
    cdef vector[double] memory = vector[double](n + 2 * m)
    cdef double* x = memory.data()
    cdef double* acf = x + n
    cdef const double* values
    cdef double variance, sd
    cdef double sums[2]
    with nogil:
        values = read(&acov.data, 0, m, acf)
        variance, sd = values[0], sqrt(values[0])
        for i in range(m):
            acf[i] = values[i] / variance
        values = read(&sample.data, 0, n, x)
        for i in range(n):
            x[i] = (values[i] - mean) / sd
        sums[0] = sums[1] = 0.0
        lag = LAGS.toeplitz_form(x, n, acf, m, acf + m, sums)
    return -0.5 * (n * (log(2 * M_PI) + log(variance)) + sums[0] + sums[1]), lag
