from libcpp.vector cimport vector

from akaike._kernels.stream cimport BlockMap


# A log density or a cdf. A call that returns non-zero has failed in Python, and has written NaN.
cdef struct Curve:
    BlockMap at
    const double* consts

# One end of a density p, where at l = log |z|
#     log(|z| p) = constant + slope l − bend l² − H,   H = (one + unit |z|)^power.
# A power of 0 means no H, and an infinite one H = exp |z|. A slope of NaN means unknown.
cdef struct End:
    double slope
    double bend
    double power
    double unit
    bint one
    double cut      # the l beyond which this form continues the curve; infinite for never
    double at_cut   # log(|z| p) there

cdef struct Shape:
    Curve curve
    bint foreign    # its curve is Python's, and may have kinks and gaps anywhere
    Curve cdf       # of a foreign density; `at` is NULL if there is none to trust
    bint kinked     # at its first centre
    bint stepped    # flat from each centre to the next, so that a log density of −∞ is exact
    double low
    double high
    End ends[2]     # below (at −∞, or else at 0) and above
    double near     # from here to `far`, no |z| lies beyond a cut
    double far
    int n_centres
    const double* centres
    double width
    # The same density seen from a finite end other than 0, which z is too coarse to approach.
    const Shape* edge
    bint edge_above
    double edge_unit
    bint edge_inverts

# A shape at x = loc + scale z, on the support from `low` to `high`.
cdef struct Placed:
    const Shape* shape
    double loc
    double scale
    double low
    double high

# A density along x = anchor + length e, for e > 0.
cdef struct View:
    const Shape* shape
    bint inverts
    double start    # z = start + step e
    double step
    double log_step


cdef class Callback:
    cdef object function
    cdef object error

    cdef int check(self) except -1


cdef class Outline:
    cdef Shape shape
    cdef vector[double] centres
    cdef object source, cdf
    cdef Outline edge

    # Raises what a callback has met.
    cdef int check(self) except -1


cdef Curve curve_of(object source) except *
cdef View view_from(const Placed* density, double anchor, double length) noexcept nogil
# log(density × distance from the anchor) at each e. `z` is room for n values.
cdef int log_masses(
    const View* view, const double* e, const double* log_e, Py_ssize_t n, double* z, double* out
) noexcept nogil
# The probability between two points in either order, or NaN if it is not known.
cdef double probability(const Placed* density, double start, double stop) noexcept nogil
# log H at one e: the log of minus the log density, where even that has overflowed.
cdef double log_depth(const View* view, double log_e) noexcept nogil
cdef double log_hazard(const End* end, double outward) noexcept nogil
# Whether g, whose support lies within that of f, has infinite information against it.
cdef bint diverges(const Placed* g, const Placed* f) noexcept nogil
