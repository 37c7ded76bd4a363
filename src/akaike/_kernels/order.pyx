"""Order statistics: a thinned copy, a sorted copy and the median."""
from libc.math cimport INFINITY, NAN, floor, isfinite, sqrt
from libc.string cimport memcpy, memmove

from akaike._kernels.sieve cimport BETWEEN, Sieve, Sifting
from akaike._kernels.stream cimport BLOCK, contiguous, read, table_of


cdef extern from "<algorithm>" namespace "std" nogil:
    void sort[T](T first, T last)

cdef extern from * nogil:
    """
    struct Row {
        double value, weight;
        bool operator<(const Row& other) const { return value < other.value; }
    };
    template <class T> bool try_resize(T* items, size_t n) {
        try { items->resize(n); } catch (const std::exception&) { return false; }
        return true;
    }
    """
    ctypedef struct Row:
        double value
        double weight
    bint try_resize[T](T* items, size_t n)

cdef const Sifting* SIFTING = <const Sifting*>table_of("sifting")
# Weights that come within this share of the total of balancing are taken to balance.
cdef double TIE = 1e-14


cdef void sort_values(double* values, Py_ssize_t n) noexcept nogil:
    sort(values, values + n)


cdef inline double jitter(Py_ssize_t i, Py_ssize_t m) noexcept nogil:
    """A point in the i-th of m equal parts of [0, 1), irregular so that no period aliases it."""
    cdef double turns = (i + 1) * 0.6180339887498949
    return (i + (turns - floor(turns))) / m


cdef inline double sum_of_eight(const double* w) noexcept nogil:
    return ((w[0] + w[2]) + (w[4] + w[6])) + ((w[1] + w[3]) + (w[5] + w[7]))


cdef Py_ssize_t thin(
    const Data* data, const Summary* summary, Py_ssize_t most, double* out
) noexcept nogil:
    cdef Py_ssize_t i, at = 0
    cdef double passed = 0.0, mark
    if not data.weights:
        most = min(most, data.n)
    for i in range(most):
        if data.weights:
            mark = jitter(i, most) * summary.total
            while at + 8 < data.n and passed + sum_of_eight(data.weights + at) <= mark:
                passed += sum_of_eight(data.weights + at)
                at += 8
            while at < data.n - 1 and passed + data.weights[at] <= mark:
                passed += data.weights[at]
                at += 1
        else:
            at = i if most == data.n else <Py_ssize_t>(jitter(i, most) * data.n)
        out[i] = read(data, at, 1, out + i)[0]
    return most


cdef double copy_between(
    const Data* data, double low, double high, vector[double]* values, vector[double]* weights
) noexcept nogil:
    cdef double buffer[BLOCK]
    cdef Sieve sieve = Sieve(BETWEEN, low, high, 0.0)
    cdef const double* w = data.weights
    cdef Py_ssize_t n, kept = 0, first = 0
    while first < data.n:
        n = min(<Py_ssize_t>BLOCK, data.n - first)
        if not try_resize(values, kept + n) or w and not try_resize(weights, kept + n):
            return NAN
        kept += SIFTING.sift(
            &sieve, read(data, first, n, buffer), w + first if w else NULL, NULL, n,
            values.data() + kept, weights.data() + kept if w else NULL,
        )
        first += n
    try_resize(values, kept)
    return sieve.tally


cdef bint sorted_copy(
    const Data* data, vector[double]* values, vector[double]* weights, Data* out
) noexcept nogil:
    cdef vector[Row] rows
    cdef Py_ssize_t i
    if copy_between(data, -INFINITY, INFINITY, values, weights) != 0.0:
        return False
    out[0] = contiguous(values.data(), data.n)
    if not data.weights:
        sort_values(values.data(), data.n)
        return True
    if not try_resize(&rows, data.n):
        return False
    for i in range(data.n):
        rows[i] = Row(values[0][i], weights[0][i])
    sort(rows.data(), rows.data() + data.n)
    for i in range(data.n):
        values[0][i], weights[0][i] = rows[i].value, rows[i].weight
    out.weights = weights.data()
    return True


cdef double median_between(
    const Data* data, double total, double low, double high
) noexcept nogil:
    """The median; not finite if the values that decide it are not all in [low, high]."""
    cdef vector[double] values, weights
    cdef double wanted = 0.5 * total - copy_between(data, low, high, &values, &weights)
    if not wanted > 2.0 * TIE * total:
        return NAN
    cdef double* w = weights.data() if data.weights else NULL
    return SIFTING.select(values.data(), w, values.size(), wanted, TIE * total)


cdef double median(const Data* data, const Summary* summary) noexcept nogil:
    cdef double first[BLOCK]
    cdef double second[BLOCK]
    cdef Py_ssize_t n = data.n
    cdef double found, total = summary.total
    if n <= BLOCK:
        memmove(first, read(data, 0, n, first), n * sizeof(double))
        if data.weights:
            memcpy(second, data.weights, n * sizeof(double))
        return SIFTING.select(
            first, &second[0] if data.weights else NULL, n, 0.5 * total, TIE * total
        )
    # Three standard errors around the probes' median nearly always hold the true one.
    n = thin(data, summary, min(<Py_ssize_t>(4.0 * sqrt(<double>n)), <Py_ssize_t>BLOCK), first)
    memcpy(second, first, n * sizeof(double))
    cdef double reach = 1.5 * sqrt(<double>n)
    found = median_between(
        data, total, SIFTING.select(first, NULL, n, 0.5 * n - reach, 0.0),
        SIFTING.select(second, NULL, n, 0.5 * n + reach, 0.0),
    )
    return found if isfinite(found) else median_between(data, total, -INFINITY, INFINITY)
