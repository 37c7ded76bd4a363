# What the `power` kernels are told, and what they export.
#
# Box-Cox and Yeo-Johnson are one formula. With m = |y| and an offset of 0 (Box-Cox) or 1,
#
#     z = shift + gain (exp(power u) − 1) / power,    u = log((offset + m) / (offset + center)).
#
# Box-Cox has one side. Yeo-Johnson has one for each sign of y, with powers λ and 2 − λ.
from libc cimport math

from akaike._kernels.stream cimport BlockMap, Kernel

# What a map met.
cdef enum:
    OUTSIDE = 1     # a value outside its domain, which became NaN
    OVERFLOWED = 2  # a finite value whose image is above the ceiling
    INFINITE = 4    # an infinite value, which became the limit

cdef enum:
    MAX_TERMS = 60
    MAX_RUNGS = 30

# The structs hold doubles alone, so that each is also the `consts` of its kernels.
cdef struct Side:
    double center       # a magnitude
    double power        # kept away from zero, by less than rounding can show
    double inv_power
    double gain         # negative on the side of y < 0
    double inv_gain
    double shift

cdef struct Plan:
    Side upper
    Side lower
    double offset
    double lmbda
    double center       # the y at which the transform is 0 with slope 1, before any standardising
    double least_y      # of the upper side
    double least_z
    double ceiling      # the largest result that the output's type holds

# One side's logs in standard units, w = u / unit, over the values with sign y ≥ least.
cdef struct Logs:
    double offset
    double sign
    double least        # −∞ if every value is on this side
    double center
    double inv_unit
    double detail       # `moments`: the terms, a multiple of 4; `powers`: θ; `ladder`: the rungs

cdef struct Ladder:
    Logs logs
    double thetas[MAX_RUNGS]

cdef struct Table:
    BlockMap forward        # Plan
    BlockMap inverse        # Plan
    BlockMap log_slopes     # Plan → log dz/dy, not finite outside the domain
    # Copies the values and weights that are not zero or NaN, and returns their number. Adds the
    # weight of the zeros to the last argument. The weights given may be NULL.
    Py_ssize_t (*sift)(
        const double*, const double*, Py_ssize_t n, double*, double*, double*
    ) noexcept nogil
    const Kernel* logs      # Plan → Σ log_gap(y, center), which is not finite for bad data
    const Kernel* smallest  # the least |y| that is not zero
    const Kernel* moments   # Logs → Σ wᵏ, k = 0 … terms
    const Kernel* powers    # Logs → Σ w, Σ E, Σ E², Σ D, Σ E D; E = expm1(θ w) / θ, D = ∂E/∂θ
    const Kernel* ladder    # Ladder → Σ e, Σ e² for each e = expm1(θ w); at the end Σ w, Σ w²


cdef inline double log_step(double offset, double m, double center) noexcept nogil:
    """u for the magnitude m."""
    cdef double ratio = (offset + m) / (offset + center)
    if 0.5 < ratio < 2.0:
        return math.log1p((m - center) / (offset + center))
    if 1e-300 < ratio < 1e300:
        return math.log(ratio)
    return math.log(offset + m) - math.log(offset + center)


cdef inline double log_gap(double offset, double y, double center) noexcept nogil:
    """v(y) − v(center), where v is the transform at power 0 on both sides: log h′ = (λ − 1) v."""
    if y >= 0 and center >= 0:
        return log_step(offset, y, center)
    if y <= 0 and center <= 0:
        return -log_step(offset, -y, -center)
    return math.copysign(math.log1p(math.fabs(y)) + math.log1p(math.fabs(center)), y)


cdef inline double after_step(double offset, double center, double u) noexcept nogil:
    """The magnitude m with log_step(offset, m, center) = u."""
    if math.fabs(u) < 0.5:
        return center + (offset + center) * math.expm1(u)
    cdef double root = math.exp(0.25 * u)
    return (offset + center) * root * root * root * root - offset
