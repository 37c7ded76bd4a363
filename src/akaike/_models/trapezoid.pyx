"""The textbook's trapezoid rule for KL information, on an even grid."""
from libc.math cimport log

from akaike._kernels.kl_table cimport Kernels, Sums
from akaike._kernels.stream cimport BLOCK, Block, Data, Kernel, contiguous, reduce, table_of
from akaike._models.outline cimport Callback, Curve, curve_of


cdef const Kernels* KERNELS = <const Kernels*>table_of("kl")

cdef struct Moved:
    Curve curve
    double loc
    double scale

cdef struct Rule:
    Moved g
    Moved f
    double lower
    double step


cdef void log_density(
    const Moved* density, const double* x, Py_ssize_t n, double* out
) noexcept nogil:
    cdef double loc = density.loc, scale = density.scale, log_scale
    cdef Py_ssize_t i
    if loc == 0 and scale == 1:
        density.curve.at(x, out, n, density.curve.consts)
        return
    log_scale = log(scale)
    for i in range(n):
        out[i] = (x[i] - loc) / scale
    density.curve.at(out, out, n, density.curve.consts)
    for i in range(n):
        out[i] -= log_scale


cdef Sums sum_at(const Rule* rule, double* x, Py_ssize_t n) noexcept nogil:
    cdef double log_g[BLOCK]
    log_density(&rule.g, x, n, log_g)
    log_density(&rule.f, x, n, x)
    return KERNELS.trapezoid(log_g, x, n)


cdef void sum_interior(const Block* block, const double* consts, double* out) noexcept nogil:
    cdef const Rule* rule = <const Rule*>consts
    cdef double x[BLOCK]
    KERNELS.grid(rule.lower, rule.step, block.first + 1, block.n, x)
    cdef Sums sums = sum_at(rule, x, block.n)
    out[0], out[1] = sums.value, sums.mass


cdef Kernel INTERIOR = Kernel("kl.interior", sum_interior, 0, 2, 0, 1.5)


def trapezoid(tuple g, tuple f, double lower, double upper, Py_ssize_t intervals):
    """The rule's value and ∫ g. Each density is a `Density` or `Callback`, a loc and a scale."""
    cdef Rule rule
    rule.g, rule.f = Moved(curve_of(g[0]), g[1], g[2]), Moved(curve_of(f[0]), f[1], f[2])
    rule.lower, rule.step = lower, (upper - lower) / intervals
    callbacks = [source for source in (g[0], f[0]) if isinstance(source, Callback)]
    cdef double[2] ends = [lower, upper]
    cdef double[2] inside = [0.0, 0.0]
    cdef Sums outside
    # The grid is made a block at a time, so the reduction runs over one repeated, unread value.
    cdef Data points = contiguous(&lower, intervals - 1)
    points.stride, points.threaded = 0, not callbacks
    with nogil:
        outside = sum_at(&rule, ends, 2)
        if points.n:
            reduce(&INTERIOR, &points, <const double*>&rule, inside)
    for callback in callbacks:
        (<Callback>callback).check()
    return rule.step * (inside[0] + outside.value / 2), rule.step * (inside[1] + outside.mass / 2)
