# What the `power` kernels are told, and what they export.
#
# Box-Cox and Yeo-Johnson are one formula. With m = |y| and an offset of 0 (Box-Cox) or 1,
#
#     z = shift + gain (exp(power u) − 1) / power,    u = log((offset + m) / (offset + center)).
#
# Box-Cox has one side. Yeo-Johnson has one for each sign of y, with powers λ and 2 − λ.
from libc cimport math
from libc.stdint cimport uint8_t

from akaike._kernels.stream cimport BlockMap, Kernel

# What a map met.
cdef enum:
    OUTSIDE = 1     # a value outside its domain, which became NaN
    OVERFLOWED = 2  # a finite value whose image is above the ceiling
    INFINITE = 4    # an infinite value, which became the limit

cdef enum:
    MAX_TERMS = 60
    MAX_RUNGS = 30
    RUN = 256       # values that stay in the first cache from one loop of a map to the next
    PLAN_SIZE = 18  # in doubles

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

# A plan for each of up to RUN values, field by field. They share `offset`, `ceiling` and `is_log`.
cdef struct Plans:
    double fields[PLAN_SIZE][RUN + 8]   # the spare line keeps the rows in different cache sets
    Plan first
    double safe         # `safe_octaves` for them all
    uint8_t flags[RUN]  # what each has met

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
    BlockMap forward_each   # Plans
    BlockMap inverse_each   # Plans
    BlockMap log_slopes     # Plan → log dz/dy, not finite outside the domain
    const Kernel* logs      # Plan → Σ log_gap(y, center), which is not finite for bad data
    const Kernel* smallest  # the least |y| that is not zero
    const Kernel* moments   # Logs → Σ wᵏ, k = 0 … terms
    const Kernel* powers    # Logs → Σ w, Σ E, Σ E², Σ D, Σ E D; E = expm1(θ w) / θ, D = ∂E/∂θ
    const Kernel* ladder    # Ladder → Σ e, Σ e² for each e = expm1(θ w); at the end Σ w, Σ w²


cdef inline bint is_log(const Plan* plan) noexcept nogil:
    return plan.lmbda == 0 and not plan.offset


cdef inline Py_ssize_t n_fields(const Plans* plans) noexcept nogil:
    """How many of the `fields` are filled. The rest are as in `first`, or are never read."""
    return sizeof(Plan) // sizeof(double) if plans.first.offset else sizeof(Side) // sizeof(double)


cdef inline double plan_size(const Plan* plan) noexcept nogil:
    """A bound on the plan's constants, or infinity if its centre is next to zero."""
    cdef double size = 1.0 + math.fabs(plan.center)
    size += math.fabs(plan.upper.gain) + math.fabs(plan.upper.shift)
    size += math.fabs(plan.lower.gain) + math.fabs(plan.lower.shift)
    return size if size < 1e30 and plan.offset + plan.upper.center > 1e-30 else math.INFINITY


cdef inline double safe_octaves(double size, double ceiling) noexcept nogil:
    """While a map's |k| and |j| are below this, all values are ordinary and no result overflows.

    One maximum costs less than a check of each value. Values outside the domain have |k| > 1000.
    """
    return min(math.log2(ceiling / size) - 12.0, 800.0)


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
