"""Order statistics: a thinned copy, a sorted copy and the median."""
from libc.math cimport INFINITY, NAN, floor, nextafter, sqrt
from libc.string cimport memmove

from akaike._kernels.stream cimport BLOCK, contiguous, read


cdef extern from "<algorithm>" namespace "std" nogil:
    void sort[T](T first, T last)
    void nth_element[T](T first, T nth, T last)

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

# A factor from a table, since the compiler would turn one from a comparison into a branch.
cdef double[2] SWITCH = [0.0, 1.0]


cdef void sort_values(double* values, Py_ssize_t n) noexcept nogil:
    sort(values, values + n)


cdef inline Py_ssize_t partition(double* x, Py_ssize_t n, double pivot) noexcept nogil:
    """Moves the values below the pivot to the front, and returns their number."""
    cdef Py_ssize_t i, front = 0
    cdef double value
    for i in range(n):
        value = x[i]
        x[i], x[front] = x[front], value
        front += value < pivot
    return front


cdef void select(double* x, Py_ssize_t nth, Py_ssize_t n) noexcept nogil:
    """`nth_element`, without the branch on each value that costs it most of its time."""
    cdef Py_ssize_t front, budget = 6 * n
    cdef double a, b, pivot
    while n > 2 and budget > 0:
        a, b = x[n // 4], x[n - 1 - n // 4]
        pivot = max(min(a, b), min(max(a, b), x[n // 2]))
        front, budget = partition(x, n, pivot), budget - n
        if front == 0:
            front = partition(x, n, nextafter(pivot, INFINITY))
            if nth < front:
                return
        if nth < front:
            n = front
        else:
            x, nth, n = x + front, nth - front, n - front
    if n == 2:
        x[0], x[1] = min(x[0], x[1]), max(x[0], x[1])
    elif n > 2:
        nth_element(x, x + nth, x + n)


cdef double middle(double* x, Py_ssize_t n, double wanted, bint odd) noexcept nogil:
    """The value that has `wanted` of them below it, counting half of itself."""
    cdef Py_ssize_t i, nth = <Py_ssize_t>(wanted - 0.5)
    cdef double above = INFINITY
    select(x, nth, n)
    for i in range(nth + 1, 0 if odd else n):
        above = min(above, x[i])
    return x[nth] if odd else 0.5 * x[nth] + 0.5 * above


cdef inline double jitter(Py_ssize_t i, Py_ssize_t m) noexcept nogil:
    """A point in the i-th of m equal parts of [0, 1), irregular so that no period aliases it."""
    cdef double turns = (i + 1) * 0.6180339887498949
    return (i + (turns - floor(turns))) / m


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
    cdef const double* x
    cdef const double* w
    cdef double* out
    cdef double below = 0.0
    cdef Py_ssize_t i, n, at, fewer, kept = 0, first = 0
    while first < data.n:
        n = min(<Py_ssize_t>BLOCK, data.n - first)
        x = read(data, first, n, buffer)
        if not try_resize(values, kept + n):
            return NAN
        # Each value is written, and kept by moving on: a branch here would be mispredicted.
        if data.weights:
            if not try_resize(weights, kept + n):
                return NAN
            out, at, w = weights.data(), kept, data.weights + first
            for i in range(n):
                out[at] = w[i]
                at += <int>(x[i] <= high) - <int>(x[i] < low)
                below += w[i] * SWITCH[x[i] < low]
        out, fewer = values.data(), 0
        for i in range(n):
            out[kept] = x[i]
            fewer += x[i] < low
            kept += <int>(x[i] <= high) - <int>(x[i] < low)
        if not data.weights:
            below += fewer
        first += n
    try_resize(values, kept)
    return below


cdef bint pair_up(
    vector[double]* values, vector[double]* weights, vector[Row]* rows
) noexcept nogil:
    cdef size_t i, n = values.size()
    if not try_resize(rows, n):
        return False
    for i in range(n):
        rows[0][i] = Row(values[0][i], weights[0][i])
    return True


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
    if not pair_up(values, weights, &rows):
        return False
    sort(rows.data(), rows.data() + data.n)
    for i in range(data.n):
        values[0][i], weights[0][i] = rows[i].value, rows[i].weight
    out.weights = weights.data()
    return True


cdef double select_by_weight(Row* rows, Py_ssize_t n, double wanted, double slack) noexcept nogil:
    """The value at which the weights, in the order of the values, reach `wanted`; or NaN."""
    cdef Py_ssize_t i, middle, first = 0, stop = n
    cdef double below
    while stop - first > 1:
        middle, below = (first + stop) // 2, 0.0
        nth_element(rows + first, rows + middle, rows + stop)
        for i in range(first, middle):
            below += rows[i].weight
        if wanted - below > slack:
            first, wanted = middle, wanted - below
        else:
            stop = middle
    if n and wanted - rows[first].weight < -slack:
        return rows[first].value
    return 0.5 * rows[first].value + 0.5 * rows[stop].value if stop < n else NAN


cdef double median_between(
    const Data* data, double total, double low, double high
) noexcept nogil:
    """The median, or NaN if the values that decide it are not all in [low, high]."""
    cdef vector[double] values, weights
    cdef vector[Row] rows
    cdef double wanted = 0.5 * total - copy_between(data, low, high, &values, &weights)
    cdef double slack = 1e-14 * total
    cdef Py_ssize_t n = values.size()
    if not wanted > 2.0 * slack:
        return NAN
    if data.weights:
        if not pair_up(&values, &weights, &rows):
            return NAN
        return select_by_weight(rows.data(), n, wanted, slack)
    return middle(values.data(), n, wanted, data.n % 2) if wanted < n else NAN


cdef double median(const Data* data, const Summary* summary) noexcept nogil:
    cdef double probes[BLOCK]
    cdef double found
    if data.n <= BLOCK and not data.weights:
        memmove(probes, read(data, 0, data.n, probes), data.n * sizeof(double))
        return middle(probes, data.n, 0.5 * data.n, data.n % 2)
    # Three standard errors around the probes' median nearly always hold the true one.
    cdef Py_ssize_t n = min(<Py_ssize_t>(4.0 * sqrt(<double>data.n)), <Py_ssize_t>BLOCK)
    cdef Py_ssize_t reach = <Py_ssize_t>(1.5 * sqrt(<double>n))
    if data.n > BLOCK:
        thin(data, summary, n, probes)
        select(probes, n // 2 + reach, n)
        select(probes, n // 2 - reach, n // 2 + reach)
        found = median_between(data, summary.total, probes[n // 2 - reach], probes[n // 2 + reach])
        if found == found:
            return found
    return median_between(data, summary.total, -INFINITY, INFINITY)
