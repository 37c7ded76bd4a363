"""Box-Cox and Yeo-Johnson: the maps, the Jacobian, and the sums from which λ is chosen.

`power_plan.pxd` has the formula. `two_sided` (Yeo-Johnson) is a constant in each compiled loop.
"""
from cpython.pycapsule cimport PyCapsule_New
from libc cimport math

from akaike._kernels.elementary cimport (
    LN2_HIGH, LN2_LOW, ROUNDER, atanh_series, exp_reduced, expm1_series, octave, product_error,
)
from akaike._kernels.power_extremes cimport forward_extreme, inverse_extreme
from akaike._kernels.power_plan cimport MAX_RUNGS, MAX_TERMS, Ladder, Logs, Plan, Table, log_gap
from akaike._kernels.simd cimport (
    FUSED, LANES, any_of, bits_add, bits_left, bits_sub, least, load, load_some, load_weights, mask,
    splat, store, store_some, total, vabs, vec, vfma, vmax, vmin, where,
)
from akaike._kernels.stream cimport BLOCK, Block, Kernel, register

# A log and an exp in one loop make a chain too long for the CPU to overlap with the next. So each
# has its own loop, over a run of values short enough to stay in the first cache.
cdef enum:
    RUN = 256

ctypedef int (*Extreme)(const Plan* plan, double given, double* result) noexcept nogil


cdef inline vec split_log(vec m, vec center, bint two_sided, vec* k) noexcept nogil:
    """u − k ln 2, which is at most ln(2) / 2 in size, and has no cancellation near the centre."""
    cdef vec base = center + 1.0 if two_sided else center, gap, scale
    if two_sided:
        scale = bits_sub(splat(1.0), octave(m + 1.0, base * math.M_SQRT1_2, k))
        gap = vfma(m, scale, -center) + (scale - 1.0)
    else:
        gap = bits_sub(m, octave(m, base * math.M_SQRT1_2, k)) - center
    cdef vec s = gap / (gap + (base + base))
    cdef vec z = s * s
    return vfma(s * z, atanh_series(z), s + s)


cdef inline mask is_extreme(vec m, vec center, bint two_sided) noexcept nogil:
    """Where `split_log` does not hold. NaN passes through its two-sided arithmetic only."""
    if two_sided:
        return (m > 1e307) | (center > 1e307)
    return ~(m >= 1e-307) | (m > 1e307) | (center < 1e-290) | (center > 1e307)


cdef inline vec exact_fma(vec x, vec y, vec z) noexcept nogil:
    """x y + z, right to rounding though the two nearly cancel."""
    if FUSED:
        return vfma(x, y, z)
    return (x * y + z) + product_error(x, y, x * y)


cdef inline vec two_to(vec rounded) noexcept nogil:
    """2ⁿ from ROUNDER + n."""
    return bits_add(splat(1.0), bits_left(rounded, 52))


cdef inline vec by_side(mask upper, double above, double below, bint two_sided) noexcept nogil:
    return where(upper, above, below) if two_sided else splat(above)


cdef int mend(
    Extreme extreme, const Plan* plan, const double* given, const double* marks, double* result,
    Py_ssize_t n,
) noexcept nogil:
    cdef int flags = 0
    cdef Py_ssize_t i
    for i in range(n):
        if marks[i] and not math.isnan(given[i]):
            flags |= extreme(plan, given[i], result + i)
    return flags


cdef inline int finish(
    Extreme extreme, const Plan* plan, vec given, vec result, mask rare, double* out, Py_ssize_t n
) noexcept nogil:
    """Stores the result, with its rare lanes done again."""
    cdef double values[16]
    cdef double marks[16]
    store_some(out, n, result)
    if not any_of(rare):
        return 0
    store(values, given)
    store(marks, where(rare, 1.0, 0.0))
    return mend(extreme, plan, values, marks, out, min(n, LANES))


cdef inline int forward_run(
    const double* x, double* out, Py_ssize_t n, const Plan* given, bint two_sided
) noexcept nogil:
    cdef Plan plan = given[0]
    cdef double octaves[RUN]
    cdef double rests[RUN]
    cdef vec y, k, rest, center, power, inv_power, exponent, rounded, reduced, r, scale, z
    cdef mask upper, rare
    cdef int flags = 0
    cdef Py_ssize_t i = 0
    while i < n:
        y = load_some(x + i, n - i, 1.0)
        center = by_side(y >= plan.least_y, plan.upper.center, plan.lower.center, two_sided)
        y = vabs(y) if two_sided else y
        store(rests + i, split_log(y, center, two_sided, &k))
        store(octaves + i, where(is_extreme(y, center, two_sided), math.NAN, k))
        i += LANES
    i = 0
    while i < n:
        y, k, rest = load_some(x + i, n - i, 1.0), load(octaves + i), load(rests + i)
        upper = y >= plan.least_y
        power = by_side(upper, plan.upper.power, plan.lower.power, two_sided)
        inv_power = by_side(upper, plan.upper.inv_power, plan.lower.inv_power, two_sided)
        # power u = j ln 2 + r. As power k − j is exact, the error does not grow with log y.
        exponent = vfma(rest, math.M_LOG2E, k) * power
        rounded = exponent + ROUNDER
        reduced = vfma(exact_fma(power, k, ROUNDER - rounded), inv_power * math.M_LN2, rest)
        r, scale = reduced * power, two_to(rounded)
        z = vfma(scale, vfma(reduced * r, expm1_series(r), reduced), (scale - 1.0) * inv_power)
        z = vfma(
            z,
            by_side(upper, plan.upper.gain, plan.lower.gain, two_sided),
            by_side(upper, plan.upper.shift, plan.lower.shift, two_sided),
        )
        rare = ~((vabs(exponent) < 1020.0) & (vabs(z) <= plan.ceiling)) & (y == y)
        flags |= finish(forward_extreme, given, y, z, rare, out + i, n - i)
        i += LANES
    return flags


cdef inline int inverse_run(
    const double* x, double* out, Py_ssize_t n, const Plan* given, bint two_sided
) noexcept nogil:
    """m = (offset + center) (1 + q)^(1 / power) − offset, with q = power (z − shift) / gain."""
    cdef Plan plan = given[0]
    cdef double exponents[RUN]
    cdef double rests[RUN]
    cdef vec z, reach, q, k, rest, center, power, inv_power, exponent, r, scale, base, y
    cdef mask upper, rare
    cdef int flags = 0
    cdef Py_ssize_t i = 0
    while i < n:
        z = load_some(x + i, n - i, plan.upper.shift)
        upper = z >= plan.least_z
        power = by_side(upper, plan.upper.power, plan.lower.power, two_sided)
        inv_power = by_side(upper, plan.upper.inv_power, plan.lower.inv_power, two_sided)
        reach = z - by_side(upper, plan.upper.shift, plan.lower.shift, two_sided)
        reach = reach * by_side(upper, plan.upper.inv_gain, plan.lower.inv_gain, two_sided)
        q = reach * power
        rest = split_log(q, splat(0.0), True, &k)
        exponent = vfma(rest, math.M_LOG2E, k) * inv_power
        r = vfma(exact_fma(ROUNDER - (exponent + ROUNDER), power, k), math.M_LN2, rest) * inv_power
        if two_sided:
            r = where(vabs(q) < 1e-200, reach, r)  # q has underflowed
        store(rests + i, r)
        store(exponents + i, where((q > -1.0) & (q < 1e307), exponent, math.NAN))
        i += LANES
    i = 0
    while i < n:
        z, r = load_some(x + i, n - i, plan.upper.shift), load(rests + i)
        upper, exponent = z >= plan.least_z, load(exponents + i)
        center = by_side(upper, plan.upper.center, plan.lower.center, two_sided)
        scale = two_to(exponent + ROUNDER)
        y = base = center * scale
        if two_sided:
            y, base = base + (scale - 1.0), base + scale
        y = vfma(base, vfma(r * r, expm1_series(r), r), y)
        rare = ~((vabs(exponent) < 1020.0) & (vabs(y) <= plan.ceiling)) & (z == z)
        if two_sided:
            y = where(upper, y, 0.0 - y)
        flags |= finish(inverse_extreme, given, z, y, rare, out + i, n - i)
        i += LANES
    return flags


ctypedef int (*Run)(const double*, double*, Py_ssize_t, const Plan*, bint) noexcept nogil


cdef inline int map_runs(
    Run run, const double* x, double* out, Py_ssize_t n, const Plan* plan
) noexcept nogil:
    cdef int flags = 0
    cdef Py_ssize_t i = 0
    while i < n:
        if plan.offset:
            flags |= run(x + i, out + i, min(n - i, <Py_ssize_t>RUN), plan, True)
        else:
            flags |= run(x + i, out + i, min(n - i, <Py_ssize_t>RUN), plan, False)
        i += RUN
    return flags


cdef int forward(const double* x, double* out, Py_ssize_t n, const double* plan) noexcept nogil:
    return map_runs(forward_run, x, out, n, <const Plan*>plan)


cdef int inverse(const double* x, double* out, Py_ssize_t n, const double* plan) noexcept nogil:
    return map_runs(inverse_run, x, out, n, <const Plan*>plan)


cdef void mend_logs(double offset, double* values, const double* centers) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(LANES):
        values[i] = log_gap(offset, values[i], centers[i]) if values[i] + offset > 0 else math.NAN


cdef inline vec whole_log(vec m, vec center, bint two_sided) noexcept nogil:
    """u; NaN outside the domain."""
    cdef double values[16]
    cdef double centers[16]
    cdef vec k
    cdef vec u = split_log(m, center, two_sided, &k)
    cdef mask rare = is_extreme(m, center, two_sided)
    u = vfma(k, math.M_LN2, u)
    if not any_of(rare):
        return u
    store(values, m)
    store(centers, center)
    mend_logs(two_sided, values, centers)
    return where(rare, load(values), u)


cdef inline vec log_gaps(vec y, double center, double at_zero, bint two_sided) noexcept nogil:
    """`log_gap` from the centre; `at_zero` is its value for y = 0."""
    if not two_sided:
        return whole_log(y, splat(center), False)
    cdef double sign = math.copysign(1.0, center)
    cdef mask near = y * sign >= 0.0
    cdef vec u = whole_log(vabs(y), where(near, math.fabs(center), 0.0), True) * sign
    return where(near, u, at_zero - u)


cdef inline double sum_logs(const Block* block, double center, bint two_sided) noexcept nogil:
    cdef double at_zero = log_gap(1.0, 0.0, center) if two_sided else 0.0
    cdef vec u, sums = splat(0.0)
    cdef Py_ssize_t i = 0, n = block.n
    while i < n:
        u = log_gaps(load_some(block.x + i, n - i, center), center, at_zero, two_sided)
        sums = vfma(u, load_some(block.w + i, n - i, 0.0), sums) if block.w else sums + u
        i += LANES
    return total(sums)


cdef void logs(const Block* block, const double* consts, double* out) noexcept nogil:
    cdef const Plan* plan = <const Plan*>consts
    if plan.offset:
        out[0] = sum_logs(block, plan.center, True)
    else:
        out[0] = sum_logs(block, plan.center, False)


cdef int log_slopes(const double* x, double* out, Py_ssize_t n, const double* given) noexcept nogil:
    cdef Plan plan = (<const Plan*>given)[0]
    cdef double at_zero = log_gap(1.0, 0.0, plan.center)
    cdef vec u
    cdef Py_ssize_t i = 0
    while i < n:
        u = log_gaps(load_some(x + i, n - i, plan.center), plan.center, at_zero, plan.offset != 0)
        store_some(out + i, n - i, u * (plan.lmbda - 1.0))
        i += LANES
    return 0


cdef void smallest(const Block* block, const double* consts, double* out) noexcept nogil:
    cdef vec m, found = splat(math.INFINITY)
    cdef Py_ssize_t i = 0
    while i < block.n:
        m = vabs(load_some(block.x + i, block.n - i, 0.0))
        found = vmin(found, where(m > 0.0, m, math.INFINITY))
        i += LANES
    out[0] = least(found)


include "power_sums.pxi"

cdef Kernel LOGS = Kernel("power.logs", logs, sizeof(Plan) // 8, 1, 0, 0.35)
cdef Kernel SMALLEST = Kernel("power.smallest", smallest, 0, 1, 1, 0.1)
cdef Kernel MOMENTS = Kernel("power.moments", moments, sizeof(Logs) // 8, MAX_TERMS + 1, 0, 1.1)
cdef Kernel POWERS = Kernel("power.powers", powers, sizeof(Logs) // 8, 5, 0, 0.9)
cdef Kernel LADDER = Kernel("power.ladder", ladder, sizeof(Ladder) // 8, 2 * MAX_RUNGS, 0, 1.8)
register(&LOGS)
register(&SMALLEST)
register(&MOMENTS)
register(&POWERS)
register(&LADDER)
cdef Table table = Table(forward, inverse, log_slopes, &LOGS, &SMALLEST, &MOMENTS, &POWERS, &LADDER)
TABLE = PyCapsule_New(&table, NULL, NULL)
