"""Copies the values that pass a test, with no branch for each, and selects by doing so."""
from cpython.pycapsule cimport PyCapsule_New
from libc.math cimport INFINITY, floor
from libc.string cimport memcpy, memset

from akaike._kernels.sieve cimport (
    ALL, BETWEEN, NOT_NAN, NOT_ZERO, OVER, UNDER, Rule, Sieve, Sifting,
)
from akaike._kernels.simd cimport (
    LANES, greatest, load, load_some, load_weights, mask, splat, store_some, store_where, total,
    vabs, vec, vmax, where, zero_bytes,
)


cdef inline mask passes(const Sieve* sieve, Rule rule, vec x, vec w, vec* tally) noexcept nogil:
    if rule == NOT_NAN:
        return x == x
    if rule == NOT_ZERO:
        tally[0] = tally[0] + where(x == 0.0, w, 0.0)
        return vabs(x) > 0.0
    if rule == BETWEEN:
        tally[0] = tally[0] + where(x < sieve.low, w, 0.0)
        return (x >= sieve.low) & (x <= sieve.high)
    if rule == UNDER:
        return x < sieve.high
    return x > sieve.low if rule == OVER else w > 0.0


cdef inline Py_ssize_t sift_by(
    Rule rule, Sieve* given, const double* x, const double* w, const unsigned char* hidden,
    Py_ssize_t n, double* values, double* weights,
) noexcept nogil:
    cdef Sieve sieve = given[0]
    cdef vec v, weight, tally = splat(0.0)
    cdef mask counts
    cdef double last[2][16]
    cdef unsigned char flags[16]
    cdef Py_ssize_t j, i = 0, kept = 0
    while i + LANES <= n:
        v, weight = load(x + i), load(w + i) if w else splat(1.0)
        counts = passes(&sieve, rule, v, weight, &tally)
        if hidden:
            counts = counts & zero_bytes(hidden + i)
        if w:
            counts = counts & (weight > 0.0)
            store_where(weights + kept, counts, weight)
        kept += store_where(values + kept, counts, v)
        i += LANES
    if i < n:
        v, weight = load_some(x + i, n - i, 0.0), load_weights(w, i, n)
        counts = passes(&sieve, rule, v, weight, &tally) & (weight > 0.0)
        if hidden:
            memset(flags, 0, LANES)
            memcpy(flags, hidden + i, n - i)
            counts = counts & zero_bytes(flags)
        j = store_where(last[0], counts, v)
        store_some(values + kept, n - i, load(last[0]))
        if w:
            store_where(last[1], counts, weight)
            store_some(weights + kept, n - i, load(last[1]))
        kept += j
    given.tally += total(tally)
    return kept


cdef Py_ssize_t sift(
    Sieve* sieve, const double* x, const double* w, const unsigned char* hidden, Py_ssize_t n,
    double* values, double* weights,
) noexcept nogil:
    if sieve.rule == BETWEEN and not w:
        return sift_by(BETWEEN, sieve, x, NULL, hidden, n, values, NULL)
    if sieve.rule == ALL and not w:
        return sift_by(ALL, sieve, x, NULL, hidden, n, values, NULL)
    return sift_by(sieve.rule, sieve, x, w, hidden, n, values, weights)


cdef inline double pivot_of(const double* x, Py_ssize_t n, double turns) noexcept nogil:
    """The median of one value from each third, at a place that no pattern in the data follows."""
    cdef Py_ssize_t third = n // 3, at = <Py_ssize_t>((turns - floor(turns)) * third)
    cdef double a = x[at], b = x[at + 2 * third]
    return max(min(a, b), min(max(a, b), x[at + third]))


cdef inline double weigh_up_to(
    double pivot, const double* x, const double* w, Py_ssize_t n, double* below
) noexcept nogil:
    """The weight of the values up to the pivot, with it and, in `below`, without."""
    cdef vec v, weight, under = splat(0.0), up_to = under
    cdef Py_ssize_t i = 0
    while i < n:
        v = load_some(x + i, n - i, INFINITY)
        weight = load_some(w + i, n - i, 0.0) if w else splat(1.0)
        under, up_to = under + where(v < pivot, weight, 0.0), up_to + where(v <= pivot, weight, 0.0)
        i += LANES
    below[0] = total(under)
    return total(up_to)


cdef inline double select_among(
    double* x, double* w, Py_ssize_t n, double wanted, double slack
) noexcept nogil:
    # The values that are left lie between `low` and `high`, the nearest that have been dropped.
    cdef Sieve left = Sieve(ALL, -INFINITY, INFINITY, 0.0)
    cdef double pivot, below, up_to, turns = 0.0
    while n > 3 * LANES:
        turns += 0.6180339887498949
        pivot = pivot_of(x, n, turns)
        up_to = weigh_up_to(pivot, x, w, n, &below)
        if below >= wanted - slack:
            left.high = pivot
            n = sift_by(UNDER, &left, x, w, NULL, n, x, w)
        elif up_to <= wanted + slack:
            left.low, wanted = pivot, wanted - up_to
            n = sift_by(OVER, &left, x, w, NULL, n, x, w)
        else:
            return pivot
    # Few are ranked fastest by comparing all pairs. `high` fills the lanes after them.
    cdef vec v, rank, lower = splat(left.low), upper = lower
    cdef Py_ssize_t j, i = 0
    while i <= n:
        v, rank = load_some(x + i, n - i, left.high), splat(0.0)
        for j in range(n):
            rank = rank + where(v > x[j], w[j] if w else 1.0, 0.0)
        lower = where(rank < wanted - slack, vmax(lower, v), lower)
        upper = where(rank <= wanted + slack, vmax(upper, v), upper)
        i += LANES
    cdef double low = greatest(lower), high = greatest(upper)
    return low if low >= high else 0.5 * low + 0.5 * high


cdef double select(double* x, double* w, Py_ssize_t n, double wanted, double slack) noexcept nogil:
    if w:
        return select_among(x, w, n, wanted, slack)
    return select_among(x, NULL, n, wanted, slack)


cdef Sifting table = Sifting(sift, select)
TABLE = PyCapsule_New(&table, NULL, NULL)
