# The search along the location for the other maxima of heavy tails with a fixed scale.

# A sorted copy of the data, searched over the location alone.
cdef struct Scan:
    Data sorted
    int loc
    double params[MAX_PARAMS]
    double unit
    double margin   # how far below the best a range may seem, and still be searched
    double bar


cdef double slice_loglik(Scan* scan, const Family* family, Py_ssize_t first, Py_ssize_t stop,
                         double loc, bint at_mode) noexcept nogil:
    """ℓ of a run of the sorted values at this location, or as if they all lay on it."""
    cdef double consts[N_CONSTS]
    cdef double sums[N_SUMS]
    cdef Data part = contiguous(<const double*>scan.sorted.values + first, stop - first)
    part.weights = scan.sorted.weights + first if scan.sorted.weights else NULL
    scan.params[scan.loc] = loc
    prepare(family, scan.params, consts)
    if not at_mode:
        return total_loglik(&part, consts)
    if not part.weights:
        return part.n * consts[CONSTANT]
    sum_terms(TABLE, FOR_LOGLIK, &part, consts, sums)
    return sums[COUNT] * consts[CONSTANT]


cdef void raise_bar(Search* s, Scan* scan) noexcept nogil:
    cdef double value = slice_loglik(
        scan, s.ascent.family, 0, scan.sorted.n, s.params[scan.loc], False
    )
    scan.bar = max(scan.bar, value - scan.margin)


cdef void scan_range(Search* s, Scan* scan, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
    """Branch and bound over the locations nearest to the sorted values first … stop − 1."""
    cdef const double* x = <const double*>scan.sorted.values
    cdef const Family* family = s.ascent.family
    cdef Py_ssize_t n = scan.sorted.n, middle = (first + stop) // 2
    cdef double low = 0.5 * (x[max(first - 1, 0)] + x[first])
    cdef double high = 0.5 * (x[stop - 1] + x[min(stop, n - 1)])
    # No location in [low, high] gives a value more density than the one nearest to it.
    cdef double bound = (
        slice_loglik(scan, family, 0, first, low, False)
        + slice_loglik(scan, family, first, stop, low, True)
        + slice_loglik(scan, family, stop, n, high, False)
    )
    if not bound > scan.bar:
        return
    if x[stop - 1] - x[first] > 0.5 * scan.unit:
        scan_range(s, scan, first, middle)
        scan_range(s, scan, middle, stop)
    elif fabs(x[middle] - s.params[scan.loc]) > 0.5 * scan.unit:
        scan.params[scan.loc] = x[middle]
        try_start(s, scan.params, scan.margin > 0)
        raise_bar(s, scan)


cdef void scan_modes(Search* s, int loc) noexcept nogil:
    """Heavy tails with a fixed scale can have a maximum at every cluster of values."""
    cdef Ascent* a = &s.ascent
    cdef vector[double] values, weights
    cdef Scan scan
    cdef const Data* source = a.data
    cdef double[MAX_PARAMS] theta, lower, upper
    memcpy(scan.params, s.params, sizeof(s.params))
    standard_units(a, s.params, theta, lower, upper)
    scan.loc, scan.unit, scan.margin, scan.bar = loc, a.unit, 0.0, -INFINITY
    if a.pilot.n and a.unit > 0.125 * a.sketch.spread:
        # So wide a density cannot resolve what the pilot lacks.
        source = &a.pilot
    elif a.data.remote:
        s.code = NEEDS_VALUES
        return
    if source != a.data or a.correction:
        scan.margin = 3.0 * sqrt(<double>source.n)
    if not sorted_copy(source, &values, &weights, &scan.sorted):
        s.code = OUT_OF_MEMORY
        return
    raise_bar(s, &scan)
    scan_range(s, &scan, 0, scan.sorted.n)
