"""The first pass over any data: range, two moments and a fingerprint."""
from cpython.pycapsule cimport PyCapsule_New
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from akaike._kernels.simd cimport (
    LANES, bits_add, bits_left, bits_low_product, bits_right, bits_sub, bits_total, from_bits,
    greatest, least, load, load_some, load_weights, splat, total, vec, vfma, vmax, vmin, where,
)
from akaike._kernels.stream cimport Block, Kernel, register


# The fingerprint is the NH hash, keyed by position: Σ low(m) high(m) over the 32-bit halves of
# m = bits of x + (position + 1) STEP. It is a sum, so all blocks and instruction sets agree.
cdef extern from *:
    const uint64_t STEP "0x9E3779B97F4A7C15ULL"


cdef inline vec scramble(vec mixed) noexcept nogil:
    return bits_low_product(mixed, bits_right(mixed, 32))


cdef inline vec first_keys(Py_ssize_t first) noexcept nogil:
    cdef uint64_t words[16]
    cdef double lanes[16]
    cdef Py_ssize_t i
    for i in range(LANES):
        words[i] = (i + 1) * STEP
    memcpy(lanes, words, LANES * sizeof(double))
    return bits_add(load(lanes), from_bits(first * STEP))


cdef void summarize(const Block* block, const double* consts, double* out) noexcept nogil:
    """With d = (x − consts[0]) consts[1]: min, −max, Σw, Σwd, Σwd² and a hash in two halves."""
    cdef vec x, y, w, d, extra, low = splat(block.x[0]), high = low
    cdef vec count = splat(0.0), first = count, second = count, other = count, digests = count
    cdef vec key = first_keys(block.first), stride = from_bits(LANES * STEP)
    cdef double centre = consts[0], inv_unit = consts[1]
    cdef Py_ssize_t i = 0, n = block.n
    while not block.w and inv_unit == 1.0 and i + 2 * LANES <= n:
        # Two at a time, so that no running sum holds up the loop.
        x, y = load(block.x + i), load(block.x + i + LANES)
        extra = scramble(bits_add(x, key))
        extra = bits_add(extra, scramble(bits_add(y, bits_add(key, stride))))
        digests, key = bits_add(digests, extra), bits_add(key, bits_add(stride, stride))
        low, high = vmin(low, vmin(x, y)), vmax(high, vmax(x, y))
        x, y = x - centre, y - centre
        first, second, other = first + (x + y), vfma(x, x, second), vfma(y, y, other)
        i += 2 * LANES
    out[2] = i
    while i < n:
        x, w = load_some(block.x + i, n - i, block.x[0]), load_weights(block.w, i, n)
        low, high, d = vmin(low, x), vmax(high, x), (x - centre) * inv_unit
        count, first, second = count + w, vfma(w, d, first), vfma(w * d, d, second)
        extra = bits_sub(w, splat(1.0))  # a weight of 1 leaves the hash alone
        x = bits_add(bits_add(x, key), bits_add(extra, bits_left(extra, 1)))
        digests, key = bits_add(digests, where(w > 0.0, scramble(x), 0.0)), bits_add(key, stride)
        i += LANES
    out[0], out[1] = least(low), -greatest(high)
    out[2] += total(count)
    out[3], out[4] = total(first), total(second + other)
    # Halves of 26 bits keep the sums over blocks exact.
    cdef uint64_t digest = bits_total(digests)
    out[5], out[6] = digest & 0x3FFFFFF, (digest >> 26) & 0x3FFFFFF


cdef Kernel kernel = Kernel("summary.summary", summarize, 2, 7, 2, 0.15)
register(&kernel)
TABLE = PyCapsule_New(&kernel, NULL, NULL)
