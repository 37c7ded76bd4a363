# The small stand-ins for the data: a sketch for the starts, and a pilot for the first climbs.

cdef enum:
    SKETCH = 128
    PILOT = 1024


cdef double pile_at(const Sketch* sketch, bint top, double share, double widest) noexcept nogil:
    """The way from an end past this share of the values, if it is under `widest` spreads; or 0."""
    cdef double end = sketch.summary.high if top else sketch.summary.low
    cdef double way = quantile(sketch, 1.0 - share if top else share) - end
    return way if sketch.n >= MANY and fabs(way) < widest * sketch.spread else 0.0


cdef void draw_sketch(
    Sketch* sketch, const Data* data, const Summary* summary, double* values
) noexcept nogil:
    cdef int side
    sketch.summary, sketch.sorted = summary, values
    sketch.n = thin(data, summary, SKETCH, values)
    sort_values(values, sketch.n)
    sketch.median = quantile(sketch, 0.5)
    sketch.spread = 0.5 * quantile(sketch, 0.75) - 0.5 * quantile(sketch, 0.25)
    if not sketch.spread > 0.0:
        sketch.spread = summary.sd or fabs(summary.mean) or 1.0
    for side in range(2):
        sketch.piles[side] = pile_at(sketch, side, 0.2, 0.25) or pile_at(sketch, side, 0.06, 0.004)


cdef void keep_pile(
    Ascent* a, double* thinned, vector[double]* values, vector[double]* weights
) noexcept nogil:
    """Beside a wall each of the outermost values can make a maximum, so the pilot needs all."""
    cdef double low = -INFINITY, high = INFINITY
    cdef Py_ssize_t i
    sort_values(thinned, PILOT)
    if a.sketch.piles[0]:
        high = thinned[PILOT // 32]
    else:
        low = thinned[PILOT - 1 - PILOT // 32]
    if isnan(copy_between(a.data, low, high, values, weights)):
        return
    a.pile, a.pilot.n = contiguous(values.data(), values.size()), 0
    # The pile holds one of the extremes, which must not count twice.
    a.extremes = contiguous(<const double*>a.extremes.values + (a.sketch.piles[0] != 0.0), 1)
    a.pile.weights = weights.data() if a.data.weights else NULL
    for i in range(a.pile.n):
        a.pile_weight += a.pile.weights[i] if a.pile.weights else 1.0
    for i in range(PILOT):
        thinned[a.pilot.n] = thinned[i]
        a.pilot.n += not low <= thinned[i] <= high
