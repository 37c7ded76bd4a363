"""Box-Cox and Yeo-Johnson: the maps, the Jacobian, and the sums from which λ is chosen.

`power_plan.pxd` has the formula. `two_sided` (Yeo-Johnson) is a constant in each compiled loop.
"""
from cpython.pycapsule cimport PyCapsule_New
from libc cimport math

from akaike._kernels.elementary cimport (
    ROUNDER, atanh_series, expm1_series, less_octaves, log_ratio, log_ratios, octave, product_error,
    two_to, vexp, vlog1p,
)
from akaike._kernels.power_extremes cimport forward_extreme, inverse_extreme
from akaike._kernels.power_plan cimport (
    MAX_RUNGS, MAX_TERMS, RUN, Ladder, Logs, Plan, Plans, Side, Table, is_log, log_gap, n_fields,
    plan_size, safe_octaves,
)
from akaike._kernels.simd cimport (
    FUSED, LANES, all_of, any_of, bits_sub, least, load, load_some,
    load_weights, mask, splat, store, store_some, total, vabs, vec, vfma, vmax, vmin, where,
)
from akaike._kernels.stream cimport BLOCK, SLACK, Block, Kernel, aligned, register


cdef inline vec log_steps(vec m, double center, bint close) noexcept nogil:
    """Yeo-Johnson's u. `close` promises that 1 + m is not far below 1 + center."""
    if close:
        return vlog1p((m - center) * (1.0 / (1.0 + center)))
    return log_ratio(m + 1.0, center + 1.0)


cdef inline vec log_gaps(vec y, double center, double at_zero, bint two_sided) noexcept nogil:
    """`log_gap` from the centre; `at_zero` is its value for y = 0."""
    if not two_sided:
        return log_ratio(y, center)
    cdef double sign = math.copysign(1.0, center), size = math.fabs(center)
    cdef vec u = log_steps(vabs(y), size, size < 3.0) * sign
    return where(y * sign >= 0.0, u, 2.0 * at_zero - u)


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


include "power_lanes.pxi"
include "power_maps.pxi"
include "power_sums.pxi"

cdef Kernel LOGS = Kernel("power.logs", logs, sizeof(Plan) // 8, 1, 0, 0.35)
cdef Kernel SMALLEST = Kernel("power.smallest", smallest, 0, 1, 1, 0.1)
cdef Kernel MOMENTS = Kernel("power.moments", moments, sizeof(Logs) // 8, MAX_TERMS + 1, 0, 1.1)
cdef Kernel POWERS = Kernel("power.powers", powers, sizeof(Logs) // 8, 5, 0, 0.9)
cdef Kernel LADDER = Kernel("power.ladder", ladder, sizeof(Ladder) // 8, 2 * MAX_RUNGS + 2, 0, 1.8)
register(&LOGS)
register(&SMALLEST)
register(&MOMENTS)
register(&POWERS)
register(&LADDER)
cdef Table table = Table(
    forward, inverse, forward_each, inverse_each, log_slopes,
    &LOGS, &SMALLEST, &MOMENTS, &POWERS, &LADDER
)
TABLE = PyCapsule_New(&table, NULL, NULL)
