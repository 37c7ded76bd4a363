"""The first pass over any data: range, two moments and a fingerprint.

It runs along one series, or across many with a lane for each. Both add in the same order.
"""
from cpython.pycapsule cimport PyCapsule_New
from libc.math cimport INFINITY, NAN, isnan
from libc.stdint cimport uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

from akaike._kernels.cpu cimport prefetch
from akaike._kernels.moments cimport (
    ABREAST, Abreast, FirstPass, Summaries, can_square, can_weigh, centre_at, find_moments,
    fingerprint_of, half_range, read_row,
)
from akaike._kernels.simd cimport (
    LANES, bits_add, bits_left, bits_low_product, bits_right, bits_sub, bits_total, from_bits,
    greatest, least, load, load_some, load_weights, splat, store, total, total_in_order, vec, vfma,
    vmax, vmin, where,
)
from akaike._kernels.stream cimport (
    BLOCK, SLACK, Block, Data, Kernel, aligned, contiguous, reduce, register,
)


# The fingerprint is the NH hash, keyed by position: Σ low(m) high(m) over the 32-bit halves of
# m = bits of x + (position + 1) STEP. It is a sum, so all blocks and instruction sets agree.
cdef extern from *:
    const uint64_t STEP "0x9E3779B97F4A7C15ULL"

# Vectors are added two at a time, so that no running sum holds up the loop.
cdef struct Sums:
    vec low
    vec high
    vec digest
    vec first       # Σ w d
    vec second[2]   # Σ w d², over each of the two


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


cdef inline void begin(Sums* s, vec x) noexcept nogil:
    s.low = s.high = x
    s.digest = s.first = s.second[0] = s.second[1] = splat(0.0)


cdef inline vec take(Sums* s, int which, vec x, vec d, vec key, const vec* w) noexcept nogil:
    """Adds one of two vectors, whose keys begin at `key`. Returns w d, for `first`.

    `w` is NULL for weights of 1.
    """
    cdef vec extra, moment = w[0] * d if w else d
    s.low, s.high = vmin(s.low, x), vmax(s.high, x)
    s.second[which] = vfma(moment, d, s.second[which])
    x = bits_add(x, bits_add(key, from_bits(LANES * STEP)) if which else key)
    if w:
        extra = bits_sub(w[0], splat(1.0))  # a weight of 1 leaves the hash alone
        x = where(w[0] > 0.0, bits_add(x, bits_add(extra, bits_left(extra, 1))), 0.0)
    s.digest = bits_add(s.digest, scramble(x))
    return moment


cdef void along(const Block* block, const double* consts, double* out) noexcept nogil:
    """With d = (x − consts[0]) consts[1]: min, −max, Σw, Σwd, Σwd² and a hash in two halves."""
    cdef vec x, y, w, moment, count = splat(0.0)
    cdef vec centre = splat(consts[0]), key = first_keys(block.first)
    cdef double inv_unit = consts[1]
    cdef Py_ssize_t i = 0, n = block.n
    cdef Sums s
    begin(&s, splat(block.x[0]))
    while not block.w and inv_unit == 1.0 and i + 2 * LANES <= n:
        x, y = load(block.x + i), load(block.x + i + LANES)
        moment = take(&s, 0, x, x - centre, key, NULL)
        s.first = s.first + (moment + take(&s, 1, y, y - centre, key, NULL))
        key = bits_add(key, from_bits(2 * LANES * STEP))
        i += 2 * LANES
    out[2] = i
    while block.w and inv_unit == 1.0 and i + 2 * LANES <= n:
        x, w = load(block.x + i), load(block.w + i)
        moment, count = take(&s, 0, x, x - centre, key, &w), count + w
        y, w = load(block.x + i + LANES), load(block.w + i + LANES)
        s.first, count = s.first + (moment + take(&s, 1, y, y - centre, key, &w)), count + w
        key = bits_add(key, from_bits(2 * LANES * STEP))
        i += 2 * LANES
    while i < n:
        x, w = load_some(block.x + i, n - i, block.x[0]), load_weights(block.w, i, n)
        moment, count = take(&s, 0, x, (x - centre) * inv_unit, key, &w), count + w
        i += LANES
        if i < n:
            y, w = load_some(block.x + i, n - i, block.x[0]), load_weights(block.w, i, n)
            moment, count = moment + take(&s, 1, y, (y - centre) * inv_unit, key, &w), count + w
        s.first, key = s.first + moment, bits_add(key, from_bits(2 * LANES * STEP))
        i += LANES
    out[0], out[1] = least(s.low), -greatest(s.high)
    out[2] += total_in_order(count)
    out[3], out[4] = total_in_order(s.first), total_in_order(s.second[0] + s.second[1])
    # Halves of 26 bits keep the sums over blocks exact.
    cdef uint64_t digest = bits_total(s.digest)
    out[5], out[6] = digest & 0x3FFFFFF, (digest >> 26) & 0x3FFFFFF


cdef void extremes(const Block* block, const double* consts, double* out) noexcept nogil:
    cdef vec x, y, low = splat(INFINITY), high = -low, faults = splat(0.0)
    cdef Py_ssize_t i = 0, n = block.n
    while i < n:
        if i + 2 * LANES <= n:
            x, y = load(block.x + i), load(block.x + i + LANES)
            i += 2 * LANES
        else:
            x = y = load_some(block.x + i, n - i, block.x[0])
            i += LANES
        low, high = vmin(low, vmin(x, y)), vmax(high, vmax(x, y))
        faults = faults | vfma(x, 0.0, y * 0.0)
    out[0], out[1], out[2] = least(low), -greatest(high), total(faults)


include "summary_across.pxi"

cdef FirstPass table = FirstPass(
    Kernel("summary.summary", along, 2, 7, 2, 0.15),
    Kernel("summary.extremes", extremes, 0, 3, 2, 0.1), across,
)
register(&table.along)
TABLE = PyCapsule_New(&table, NULL, NULL)
