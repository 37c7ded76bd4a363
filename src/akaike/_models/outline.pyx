"""What quadrature must know of a density: its centres, its ends and how its tails fall.

Heavy tails and poles hold mass at distances that no float can express, such as exp(±10⁴). There
the leading terms of the tail continue the log-density kernel, in the logarithm of the distance.
"""
cimport numpy as cnp
from libc.math cimport INFINITY, NAN, copysign, exp, fabs, isfinite, isinf, isnan, log, log1p
from libc.string cimport memcpy

from akaike._models.density cimport Density

import numpy as np

cnp.import_array()

cdef double FAR = log(1e100)


cdef class Callback:
    """A Python function of an array, whose first exception is kept until `check`."""

    def __init__(self, function):
        self.function = function

    cdef int check(self) except -1:
        error, self.error = self.error, None
        if error is not None:
            raise error
        return 0


cdef int call_back(
    const double* x, double* out, Py_ssize_t n, const double* context
) noexcept with gil:
    cdef Callback callback = <Callback><void*>context
    cdef cnp.npy_intp size = n
    cdef cnp.ndarray points = cnp.PyArray_EMPTY(1, &size, cnp.NPY_DOUBLE, 0)
    memcpy(cnp.PyArray_DATA(points), x, n * sizeof(double))
    values = cnp.PyArray_SimpleNewFromData(1, &size, cnp.NPY_DOUBLE, out)
    if callback.error is None:
        try:
            with np.errstate(all="ignore"):
                values[:] = callback.function(points)
            return 0
        except BaseException as error:
            callback.error = error
    values[:] = NAN
    return 1


cdef Curve curve_of(object source) except *:
    if isinstance(source, Density):
        return Curve((<Density>source).family.logpdf, &(<Density>source).consts[0])
    return Curve(call_back, <const double*><void*><Callback?>source)


cdef class Tail:
    """The form of one end of a density, as `End` describes it."""

    cdef End end

    def __init__(
        self, double slope=1.0, *, double bend=0.0, double power=0.0, double unit=1.0,
        bint one=False, double reach=FAR, double at_reach=NAN,
    ):
        self.end = End(slope, bend, power, unit, one, reach, at_reach)


cdef class Outline:
    """A density in standard units z, from a `Density` or a `Callback`.

    `centres` are where it peaks or bends, and `width` is the size of its narrowest feature.
    """

    def __init__(
        self, source, Tail below, Tail above, *, span=(-INFINITY, INFINITY), tuple centres=(0.0,),
        double width=1.0, bint kinked=False, bint stepped=False, Callback cdf=None,
    ):
        cdef Shape* shape = &self.shape
        cdef double z
        cdef End* end
        cdef int side
        self.source, self.cdf, self.centres = source, cdf, centres
        if cdf is not None:
            shape.cdf = curve_of(cdf)
        shape.curve, shape.foreign = curve_of(source), isinstance(source, Callback)
        shape.low, shape.high = span
        shape.width, shape.kinked, shape.stepped = width, kinked, stepped
        shape.centres, shape.n_centres = self.centres.data(), len(centres)
        shape.ends[0], shape.ends[1] = below.end, above.end
        shape.near, shape.far = 0.0, exp(min(below.end.cut, above.end.cut))
        if shape.low == 0:
            shape.ends[0].cut *= -1
            shape.near, shape.far = exp(-below.end.cut), exp(above.end.cut)
        for side in range(2):
            end = &shape.ends[side]
            if not shape.foreign:
                z = exp(end.cut) if side or shape.low == 0 else -exp(end.cut)
                shape.curve.at(&z, &end.at_cut, 1, shape.curve.consts)
            end.at_cut += end.cut

    def with_edge(self, Outline edge, *, bint above, double unit, bint inverts=False):
        """Adds that the distance from an end over `unit`, or its reciprocal, follows `edge`."""
        self.edge = edge
        self.shape.edge, self.shape.edge_above = &edge.shape, above
        self.shape.edge_unit, self.shape.edge_inverts = unit, inverts
        return self

    cdef int check(self) except -1:
        for source in self.source, self.cdf:
            if isinstance(source, Callback):
                (<Callback>source).check()
        return 0


cdef View view_from(const Placed* density, double anchor, double length) noexcept nogil:
    cdef const Shape* shape = density.shape
    cdef double zero = density.loc, unit = density.scale, end, reach
    cdef bint inverts = False
    if shape.edge:
        end = density.high if shape.edge_above else density.low
        reach = unit * shape.edge_unit
        if fabs(anchor - end) < reach / 2:
            zero, unit = end, -reach if shape.edge_above else reach
            shape, inverts = shape.edge, shape.edge_inverts
    cdef double step = length / unit, log_step = log(fabs(step))
    if fabs(log_step) > 700:
        log_step = log(fabs(length)) - log(fabs(unit))
    if shape.stepped:
        # Stay in the middle of the piece: a node near its end could round into the next bin.
        return View(shape, False, (anchor - zero) / unit + step / 2, 0.0, log_step)
    return View(shape, inverts, (anchor - zero) / unit, step, log_step)


cdef double probability(const Placed* density, double start, double stop) noexcept nogil:
    cdef const Curve* cdf = &density.shape.cdf
    cdef double[2] z = [(start - density.loc) / density.scale, (stop - density.loc) / density.scale]
    if not cdf.at:
        return NAN
    cdf.at(z, z, 2, cdf.consts)
    return fabs(z[1] - z[0])


cdef double log_hazard(const End* end, double outward) noexcept nogil:
    """log H at z = `outward` for the upper end, and at z = −`outward` for the lower."""
    if isinf(end.power):
        return outward
    if end.one:
        return end.power * log1p(max(end.unit * outward, -1.0))
    return end.power * log(max(end.unit * outward, 0.0))


cdef inline double far_log_hazard(const End* end, double log_z) noexcept nogil:
    if fabs(log_z) < 600 or isinf(end.power):
        return log_hazard(end, exp(log_z))
    return end.power * (log(end.unit) + log_z)


cdef inline double continued(const End* end, double log_z) noexcept nogil:
    """log(|z| p) beyond the cut."""
    cdef double change = (log_z - end.cut) * (end.slope - end.bend * (log_z + end.cut))
    if end.at_cut == -INFINITY:
        return -INFINITY
    if end.power:
        change -= exp(far_log_hazard(end, log_z)) - exp(far_log_hazard(end, end.cut))
    return end.at_cut + change


cdef inline double position(const View* view, double log_e) noexcept nogil:
    return view.start + copysign(exp(view.log_step + log_e), view.step)


cdef inline double log_size(const View* view, double z, double log_e) noexcept nogil:
    """log |z|, even if z has overflowed or underflowed."""
    return log(fabs(z)) if view.start != 0 and isfinite(z) else view.log_step + log_e


cdef int log_masses(
    const View* view, const double* e, const double* log_e, Py_ssize_t n, double* z, double* out
) noexcept nogil:
    cdef const Shape* shape = view.shape
    cdef const End* end
    cdef double start = view.start, step = view.step, low = shape.low, high = shape.high
    cdef double log_step = view.log_step, log_z, size, near = shape.near, far = shape.far
    cdef Py_ssize_t i
    cdef int failed
    if shape.stepped or fabs(log_e[n - 1]) + fabs(log_step) < 700:
        for i in range(n):
            z[i] = min(max(start + step * e[i], low), high)
    else:
        for i in range(n):
            z[i] = min(max(position(view, log_e[i]), low), high)
    if view.inverts:
        for i in range(n):
            out[i] = 1.0 / z[i]
    failed = shape.curve.at(out if view.inverts else z, out, n, shape.curve.consts)
    for i in range(n):
        out[i] += log_step + log_e[i]
    if view.inverts:
        for i in range(n):
            out[i] -= 2 * log(z[i])

    # z is monotonic, so its first and last values tell whether any lies beyond a cut.
    if max(fabs(z[0]), fabs(z[n - 1])) < far and min(fabs(z[0]), fabs(z[n - 1])) >= near:
        return failed
    for i in range(n):
        if near <= fabs(z[i]) < far:
            continue
        size = log_size(view, z[i], log_e[i])
        log_z = -size if view.inverts else size
        end = &shape.ends[log_z > 0 if low == 0 else z[i] > 0]
        if fabs(log_z) > fabs(end.cut):
            out[i] = continued(end, log_z) + (log_step + log_e[i] - size)
    return failed


cdef double log_depth(const View* view, double log_e) noexcept nogil:
    cdef double z = position(view, log_e), log_z = log_size(view, z, log_e)
    cdef const End* end = &view.shape.ends[z > 0 or view.inverts]
    if not end.power or (view.shape.foreign and log_z < end.cut):
        return NAN
    return far_log_hazard(end, -log_z if view.inverts else log_z)


cdef End approach(const Placed* density, bint above) noexcept nogil:
    """An end in terms of a variable that grows towards it, so that its slope is negative."""
    cdef const Shape* shape = density.shape
    cdef End end = shape.ends[above]
    cdef bint at_zero = shape.low == 0 and not above
    if shape.edge and shape.edge_above == above:
        end, at_zero = shape.edge.ends[shape.edge_inverts], not shape.edge_inverts
    elif not at_zero and isfinite(shape.high if above else shape.low):
        end.slope, end.power = NAN if shape.foreign else -1.0, 0.0
    if at_zero:
        end.slope, end.power = -end.slope, -end.power
    return end


cdef bint diverges(const Placed* g, const Placed* f) noexcept nogil:
    cdef End mass, depth
    cdef bint above
    for above in range(2):
        if (g.high != f.high) if above else (g.low != f.low):
            continue
        mass, depth = approach(g, above), approach(f, above)
        if depth.power <= 0 or isnan(mass.slope):
            continue
        if isfinite(depth.power):
            # −log f grows as a power, so g must have that moment.
            if mass.power <= 0 and mass.bend == 0 and -mass.slope <= depth.power:
                return True
        elif mass.power < 1 or (mass.power == 1 and mass.unit * f.scale <= depth.unit * g.scale):
            # −log f grows exponentially, and g falls no faster.
            return True
    return False
