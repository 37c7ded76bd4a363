# From the sums of the first pass to moments, for one series or for many side by side.
from libc.math cimport sqrt
from libc.stdint cimport uint64_t

from akaike._kernels.stream cimport BLOCK, Data, Kernel, read


cdef enum:
    ABREAST = 256

# Up to ABREAST series like the first.
cdef struct Abreast:
    Data first
    Py_ssize_t step         # in bytes, from one series to the next
    Py_ssize_t count
    const double* lengths   # or NULL. A shorter series is padded with values of its own
    const Abreast* weights  # or NULL

# The Summary of each of n ≤ ABREAST series, field by field. `low` is NaN where there is none.
cdef struct Summaries:
    double total[ABREAST]
    double low[ABREAST]
    double high[ABREAST]
    double mean[ABREAST]
    double mean_error[ABREAST]
    double sd[ABREAST]
    Py_ssize_t n
    Abreast series  # their values, for a fit that needs them

# What the topic `summary` exports.
cdef struct FirstPass:
    Kernel along
    Kernel extremes     # min, −max, and NaN if any value is not finite
    # Gives the bits of `along`, but leaves out any series that is constant, is not finite, has a
    # zero weight or needs another pass. Returns how many; if that is all, `out` may be unwritten.
    Py_ssize_t (*across)(
        const Abreast* series, Summaries* out, uint64_t* fingerprints
    ) noexcept nogil


cdef inline const double* read_row(
    const Abreast* series, Py_ssize_t position, double* buffer
) noexcept nogil:
    cdef Data row = series.first
    row.values += position * row.stride
    row.stride, row.n = series.step, series.count
    return read(&row, 0, row.n, buffer)


cdef inline Py_ssize_t centre_at(Py_ssize_t n) noexcept nogil:
    """The position of the first centre. If long data is sorted, its ends are too far out."""
    return n // 2 if n > BLOCK else 0


cdef inline uint64_t fingerprint_of(uint64_t digest) noexcept nogil:
    return digest & ((1ULL << 52) - 1)


cdef inline double half_range(double low, double high) noexcept nogil:
    return 0.5 * high - 0.5 * low


cdef inline bint can_square(double reach) noexcept nogil:
    """Whether squares neither overflow nor underflow."""
    return (1e-120 < reach) & (reach < 1e120)


cdef inline bint is_everyday(double total) noexcept nogil:
    return 1e-15 < total < 1e15


cdef inline bint can_weigh(double total, double reach) noexcept nogil:
    """Whether weights of this sum keep squares and slopes clear of overflow and underflow."""
    if is_everyday(total):
        return True
    cdef double spread = max(reach, 1.0 / reach) if reach else 1.0
    return max(total, 1.0 / total) * spread * spread < 1e250


cdef inline bint find_moments(
    double total, double first, double second, double centre, double inv_unit, double* mean,
    double* mean_error, double* sd,
) noexcept nogil:
    """From Σd and Σd², with d = (x − centre) inv_unit. False if another centre would do better."""
    cdef double shift = first / total, variance = second / total - shift * shift
    mean[0] = centre + shift / inv_unit
    mean_error[0] = (centre - mean[0]) + shift / inv_unit
    sd[0] = sqrt(max(variance, 0.0)) / inv_unit
    return (shift * shift <= 16.0 * variance) | (mean[0] == centre)
