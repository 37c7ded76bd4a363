"""Box-Cox and Yeo-Johnson: from λ and a centre to the kernels' plan, and running it."""
cimport cython
cimport numpy as cnp
from libc cimport math
from libc.float cimport DBL_MAX, DBL_MIN, FLT_MAX
from libc.string cimport memcpy

from akaike._kernels.power_extremes cimport forward_extreme
from akaike._kernels.power_plan cimport INFINITE, OUTSIDE, OVERFLOWED, Side, Table
from akaike._kernels.stream cimport (
    BLOCK, BlockMap, apply, contiguous, read, reduce, table_of, view,
)
from akaike._models.sample cimport Sample

from akaike._models.arrays import as_array

cnp.import_array()

cdef const Table* KERNELS = <const Table*>table_of("power")
cdef double MAP_COST = 0.8
# At this power, expm1(power u) / power is u to rounding for any u that doubles can give.
cdef double LEAST_POWER = 2.0 ** -80


cdef inline void set_side(
    Side* side, double center, double power, double gain, double shift
) noexcept nogil:
    side.center, side.gain, side.inv_gain, side.shift = center, gain, 1.0 / gain, shift
    side.power = power if math.fabs(power) > LEAST_POWER else LEAST_POWER
    side.inv_power = 1.0 / side.power


cdef inline void set_pivot(Plan* plan) noexcept nogil:
    """Zero belongs to the side away from the centre, where it maps to `shift` and back exactly."""
    if not plan.offset:
        plan.least_y = plan.least_z = -math.INFINITY
    elif plan.center > 0:
        plan.least_y, plan.least_z = 5e-324, math.nextafter(plan.lower.shift, math.INFINITY)
    else:
        plan.least_y, plan.least_z = 0.0, plan.upper.shift


cdef void prepare(Plan* plan, int kind, double lmbda, double center) noexcept nogil:
    if math.isnan(center):
        center = 1.0 - kind
    plan.offset, plan.lmbda, plan.center, plan.ceiling = kind, lmbda, center, DBL_MAX
    cdef Side* near = &plan.upper if center >= 0 else &plan.lower
    cdef Side* far = &plan.lower if center >= 0 else &plan.upper
    cdef double sign = 1.0 if center >= 0 else -1.0, base = kind + math.fabs(center)
    cdef double exponent, gain, at_zero
    if kind == BOX_COX:
        set_side(&plan.upper, center, lmbda, center, 0.0)
        set_side(&plan.lower, center, lmbda, center, 0.0)
    else:
        set_side(near, math.fabs(center), lmbda if center >= 0 else 2.0 - lmbda, sign * base, 0.0)
        exponent = -near.power * math.log1p(near.center)
        gain = base * math.exp(exponent)
        if math.fabs(exponent) > 1.0 and near.center > 1.0:
            gain = math.pow(base, 1.0 - near.power)
            at_zero = (gain - base) / near.power
        elif math.fabs(exponent) > 1e-17:
            at_zero = base * (math.expm1(exponent) / near.power)
        else:
            at_zero = -base * math.log1p(near.center)
        gain = min(max(gain, DBL_MIN), DBL_MAX)
        at_zero = sign * at_zero + 0.0
        set_side(far, 0.0, 2.0 - lmbda if center >= 0 else lmbda, -sign * gain, at_zero)
    set_pivot(plan)


cdef inline void rescale(Side* side, double mean, double sd) noexcept nogil:
    cdef double gain = min(max(math.fabs(side.gain) / sd, DBL_MIN), DBL_MAX)
    gain = math.copysign(gain, side.gain)
    set_side(side, side.center, side.power, gain, (side.shift - mean) / sd)


cdef void standardize(Plan* plan, double mean, double sd) noexcept nogil:
    rescale(&plan.upper, mean, sd)
    rescale(&plan.lower, mean, sd)
    set_pivot(plan)


cdef int run(BlockMap kernel, const Plan* plan, const Data* x, const Data* out) noexcept nogil:
    cdef Plan typed = plan[0]
    if out.dtype == cnp.NPY_FLOAT:
        typed.ceiling = FLT_MAX
    return apply(kernel, MAP_COST, x, <const double*>&typed, out)


cdef int forward(const Plan* plan, const Data* y, const Data* out) noexcept nogil:
    return run(KERNELS.forward, plan, y, out)


cdef int inverse(const Plan* plan, const Data* z, const Data* out) noexcept nogil:
    return run(KERNELS.inverse, plan, z, out)


cdef double forward_one(const Plan* plan, double y) noexcept nogil:
    forward_extreme(plan, y, &y)
    return y


cdef double log_jacobian(const Plan* plan, const Data* y) noexcept nogil:
    cdef double logs = 0.0
    reduce(KERNELS.logs, y, <const double*>plan, &logs)
    return (plan.lmbda - 1.0) * logs


cdef bint is_flat(const Data* z) noexcept nogil:
    """Whether only rounding tells the values apart."""
    cdef double first = math.NAN, value = 0.0
    cdef double blur = 1e-6 if z.dtype == cnp.NPY_FLOAT else 1e-14
    cdef Py_ssize_t i
    for i in range(z.n):
        value = read(z, i, 1, &value)[0]
        if math.isnan(first):
            first = value
        elif math.fabs(value - first) > blur * math.fabs(first):
            return False
    return True


cdef inline bint is_number(given) noexcept:
    return isinstance(given, float) or type(given) is int


cdef bint is_short(given) noexcept:
    """Whether it is an array of up to one block, which `read` can take as a series."""
    if not cnp.PyArray_CheckExact(given):
        return False
    cdef cnp.ndarray values = <cnp.ndarray>given
    cdef int ndim = cnp.PyArray_NDIM(values), dtype = cnp.PyArray_TYPE(values)
    return (
        (dtype == cnp.NPY_DOUBLE or dtype == cnp.NPY_FLOAT or cnp.PyArray_ISINTEGER(values))
        and cnp.PyArray_ISBEHAVED_RO(values) and cnp.PyArray_SIZE(values) <= BLOCK
        and (ndim == 1 or (ndim > 1 and cnp.PyArray_ISONESEGMENT(values)))
    )


cdef bint can_hold(out, cnp.ndarray values) noexcept:
    return (
        cnp.PyArray_CheckExact(out) and cnp.PyArray_TYPE(<cnp.ndarray>out) == cnp.NPY_DOUBLE
        and cnp.PyArray_ISCARRAY(<cnp.ndarray>out)
        and cnp.PyArray_SAMESHAPE(<cnp.ndarray>out, values) and not cnp.PyArray_ISFORTRAN(values)
    )


cdef int FLAT = 8  # beside the kernels' flags

# What `PowerMap.run` reports.
MET_OUTSIDE, MET_OVERFLOW, MET_INFINITY, CAME_OUT_FLAT = OUTSIDE, OVERFLOWED, INFINITE, FLAT


@cython.final
cdef class PowerMap:
    """A prepared transform, for Python. Its arrays are one-dimensional and from `as_array`."""

    cdef Plan plan

    def __init__(self, int kind, double lmbda, center):
        prepare(&self.plan, kind, lmbda, math.NAN if center is None else center)

    def quick(self, given, out, bint backward):
        """The result for a few plain values without a fault; None leaves any other case."""
        cdef double buffer[BLOCK]
        cdef BlockMap kernel = KERNELS.inverse if backward else KERNELS.forward
        if out is None and is_number(given):
            buffer[0] = given
            return None if kernel(buffer, buffer, 1, <const double*>&self.plan) else buffer[0]
        if (type(given) is list or type(given) is tuple) and len(given) <= BLOCK:
            given = as_array(given, "z" if backward else "y")
        if not is_short(given):
            return None
        cdef cnp.ndarray values = <cnp.ndarray>given
        if out is not None and not can_hold(out, values):
            return None
        cdef Data source = view(values), result = contiguous(buffer, cnp.PyArray_SIZE(values))
        if cnp.PyArray_NDIM(values) > 1:
            source.n, source.stride = result.n, cnp.PyArray_ITEMSIZE(values)
        if kernel(read(&source, 0, source.n, buffer), buffer, source.n, <const double*>&self.plan):
            return None
        if not backward and result.n > 1 and is_flat(&result):
            return None
        if out is None:
            out = cnp.PyArray_EMPTY(
                cnp.PyArray_NDIM(values), cnp.PyArray_DIMS(values), cnp.NPY_DOUBLE,
                cnp.PyArray_ISFORTRAN(values),
            )
        memcpy(cnp.PyArray_DATA(<cnp.ndarray>out), buffer, result.n * sizeof(double))
        return out

    cpdef int run(self, cnp.ndarray values, cnp.ndarray out, bint backward) except -1:
        """Write the transform or its inverse to `out`, and return flags."""
        cdef Data source = view(values), target = view(out)
        cdef BlockMap kernel = KERNELS.inverse if backward else KERNELS.forward
        cdef int flags
        if source.n <= BLOCK:
            flags = run(kernel, &self.plan, &source, &target)
        else:
            with nogil:
                flags = run(kernel, &self.plan, &source, &target)
        return flags | FLAT if not backward and is_flat(&target) else flags

    def log_jacobian(self, values):
        """Σ log dz/dy over an array or a `Sample`."""
        cdef Data data = (<Sample>values).data if isinstance(values, Sample) else view(values)
        cdef double result
        with nogil:
            result = log_jacobian(&self.plan, &data)
        if data.remote:
            (<Sample>values).raise_pending()
        return result

    def log_slopes(self, cnp.ndarray values):
        """log dz/dy at each value."""
        cdef cnp.ndarray out = cnp.PyArray_EMPTY(1, cnp.PyArray_DIMS(values), cnp.NPY_DOUBLE, 0)
        cdef Data source = view(values), target = view(out)
        with nogil:
            run(KERNELS.log_slopes, &self.plan, &source, &target)
        return out
