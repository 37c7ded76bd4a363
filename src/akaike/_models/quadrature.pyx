"""KL information and entropy by the trapezoid rule after a change of variable.

The line is cut into pieces at the ends of the supports and the centres of both densities. A
tanh-sinh or exp-sinh map crowds a piece's nodes towards its ends, and each node is held as a
distance from the nearer end, so that neither an offset nor a pole costs digits. The piece with the
largest error has its step halved until the value has settled and g integrates to 1.

A foreign density, known only by its Python functions, may hide a spike or a notch between the
nodes. It must therefore integrate to 1 even as f. If it does not, its distribution function shows
which piece to split.
"""
from libc.math cimport INFINITY, NAN, asinh, exp, fabs, isfinite, isinf, isnan, log, sqrt
from libc.string cimport memcpy, memset
from libcpp.algorithm cimport sort, unique
from libcpp.vector cimport vector

from akaike._kernels.kl_table cimport (
    HALF_GAP, INWARD, NON_NEGATIVE, OUTWARD, PLAIN, Integrand, Kernels, Path, Sums,
)
from akaike._kernels.stream cimport table_of
from akaike._models.outline cimport (
    End, Outline, Placed, View, diverges, log_depth, log_hazard, log_masses, probability,
    view_from,
)


cdef const Kernels* KERNELS = <const Kernels*>table_of("kl")

cdef enum:
    RUN = 256           # nodes evaluated at a time
    SCAN = 16           # likewise at the first step, while the reach of a ray is being found
    STORED_LEVELS = 4
    MAX_SPLITS = 2000
    MAX_LEVEL = 12      # halvings of the step
    FOREIGN_LEVEL = 2   # where a foreign density starts, since a call costs more than its nodes
    SPLIT_LEVEL = 4     # where a piece of a foreign density is taken to hide a kink

cdef double FIRST_STEP = 0.25
cdef double MAX_REACH = 40.0    # in t, where the log of the distance is 10¹⁷
cdef double FARTHEST_F = 8.0    # in t: how far a ray goes for the mass of f alone
cdef double PROMISE = 1e-9
# Below this value, the plain integrand cancels too much.
cdef double SMALL = 0.01

# From `start` to `stop`, or if that is infinite, onwards in units of `length`.
cdef struct Piece:
    double start
    double stop
    double length
    double reach[2]     # in t, of the two rays from its middle to its ends
    int level
    Sums sums
    Sums change         # from the last halving
    double doubt        # about what the nodes at which a foreign density failed would have added
    double f_mass       # if f is foreign
    bint is_weighed
    double due[2]       # the masses of g and f by their distribution functions, once weighed

cdef struct Job:
    Placed g
    Placed f            # without a shape, it is flat
    bint foreign
    bint failed
    Integrand integrand
    double width        # of the narrowest feature
    int n_splits
    vector[Piece] pieces


include "quadrature_rule.pxi"


cdef inline double centre_of(const Placed* density, int j) noexcept nogil:
    if j >= density.shape.n_centres:
        return density.low
    return density.loc + density.scale * density.shape.centres[j]


cdef double steep_term(const Job* job, const View* g, int above, double log_e) noexcept nogil:
    cdef double z, log_mass, e = exp(log_e)
    log_masses(g, &e, &log_e, 1, &z, &log_mass)
    z = centre_of(&job.g, 0) - job.f.loc + job.g.scale * job.g.shape.width * (e if above else -e)
    return log_mass + log_hazard(&job.f.shape.ends[above], z / job.f.scale * (1 if above else -1))


cdef double far_peak(const Job* job, int above) noexcept nogil:
    """Where a steep wall in f makes the integrand peak far out in the tail of g; else NaN."""
    cdef const End* end = &job.f.shape.ends[above]
    cdef double centre = centre_of(&job.g, 0), unit = job.g.scale * job.g.shape.width
    cdef double low = 2.0, high = fabs((job.g.high if above else job.g.low) - centre) / unit
    cdef double middle
    if not (end.power > 2 or end.unit < 0) or (job.f.shape.low == 0 and not above) or high < 10:
        return NAN
    unit, high = unit if above else -unit, min(log(high), 230.0)
    cdef View g = view_from(&job.g, centre, unit)
    middle = low
    while high - low > 1e-4:
        if steep_term(job, &g, above, middle + 1e-5) > steep_term(job, &g, above, middle):
            low = middle
        else:
            high = middle
        middle = (low + high) / 2
    if middle == 2.0 or steep_term(job, &g, above, middle) < -50:
        return NAN
    return centre + unit * exp(middle)


cdef inline void add_knot(vector[double]* knots, double knot) noexcept nogil:
    """The first two knots are the ends of the line."""
    if knots[0][0] < knot < knots[0][1]:
        knots.push_back(knot)


cdef void lay_out(Job* job) noexcept nogil:
    cdef bint covers_f = job.integrand == NON_NEGATIVE or has_foreign_f(job)
    cdef vector[double] knots
    cdef double centre = centre_of(&job.g, 0), width = job.g.scale * job.g.shape.width
    cdef double start, stop, knot, length
    cdef int j
    knots.reserve(12)
    knots.push_back(job.f.low if covers_f else job.g.low)
    knots.push_back(job.f.high if covers_f else job.g.high)
    add_knot(&knots, job.g.low)
    add_knot(&knots, job.g.high)
    for j in range(job.g.shape.n_centres):
        add_knot(&knots, centre_of(&job.g, j))
    job.width = width
    if job.f.shape:
        job.width = min(width, job.f.scale * job.f.shape.width)
        for j in range(job.f.shape.n_centres):
            knot = centre_of(&job.f, j)
            if job.f.shape.kinked or fabs(knot - centre) > job.width:
                add_knot(&knots, knot)
        for j in range(0 if job.f.shape.foreign else 2):
            add_knot(&knots, far_peak(job, j))
    sort(knots.begin(), knots.end())
    knots.erase(unique(knots.begin(), knots.end()), knots.end())
    job.pieces.clear()
    job.pieces.reserve(knots.size())
    job.n_splits = 0
    for j in range(<int>knots.size() - 1):
        start, stop = knots[j], knots[j + 1]
        if isinf(start):
            start, stop = stop, start
        length = max(width, fabs(start - centre))
        job.pieces.push_back(new_piece(job, start, stop, length if stop > start else -length))


cdef inline double tolerance(const Job* job, double value) noexcept nogil:
    """For the change in one piece. Its error is about the square of that, unless it has a kink."""
    cdef double relative = 1e-11 if job.foreign else 1e-10
    if job.integrand == PLAIN:
        return relative * max(fabs(value), 1.0 if job.foreign else SMALL)
    # Rounding leaves noise in log(g/f), whose typical size is √(2 value).
    return relative * value + 1e-15 * sqrt(value) + 1e-30


cdef int hiding_place(Job* job, bint of_f) noexcept nogil:
    """The piece whose nodes miss most of the mass that is due to it, or −1 if none that matters."""
    cdef Piece* piece
    cdef double missed, most = PROMISE / 10
    cdef int i, found = -1
    for i in range(<int>job.pieces.size()):
        piece = &job.pieces[i]
        if of_f and job.integrand == PLAIN and piece.sums.mass < PROMISE / 1000:
            continue
        if not piece.is_weighed:
            piece.is_weighed = True
            piece.due[0] = probability(&job.g, piece.start, piece.stop)
            piece.due[1] = probability(&job.f, piece.start, piece.stop) if job.f.shape else NAN
        missed = fabs(piece.due[of_f] - (piece.f_mass if of_f else piece.sums.mass))
        if missed > most or (of_f and isnan(missed)):
            most, found = missed, i
    return found


cdef int coarsest(const Job* job) noexcept nogil:
    """The piece to search blindly for a peak between the nodes, or −1 if all have been."""
    cdef int i, found = 0
    for i in range(<int>job.pieces.size()):
        if job.pieces[i].level < job.pieces[found].level:
            found = i
    return -1 if job.foreign and job.pieces[found].level == SPLIT_LEVEL else found


cdef double integrate(Job* job, Integrand integrand) noexcept nogil:
    """NaN if the promised accuracy is out of reach."""
    cdef const Piece* piece
    cdef double value, mass, f_mass, error, doubt, allowed, excess, most
    cdef int i, worst
    cdef bint f_hides, is_rough = True
    job.integrand = integrand
    lay_out(job)
    while not job.failed:
        value = mass = f_mass = error = doubt = most = 0.0
        for i in range(<int>job.pieces.size()):
            piece = &job.pieces[i]
            value, mass = value + piece.sums.value, mass + piece.sums.mass
            f_mass += piece.f_mass
            error += piece.change.value + piece.doubt
            doubt += piece.doubt if piece.level >= SPLIT_LEVEL else 0.0
        if not isfinite(value):
            return value if value == INFINITY else NAN
        f_hides = has_foreign_f(job) and fabs(f_mass - 1) > PROMISE
        if integrand == PLAIN and job.f.shape and value + error < SMALL and fabs(mass - 1) < 1e-3:
            if not f_hides:
                return integrate(job, NON_NEGATIVE)
        if is_rough:
            for i in range(<int>job.pieces.size()):
                halve(job, &job.pieces[i])
            is_rough = False
            continue
        allowed, worst = tolerance(job, value), 0
        for i in range(<int>job.pieces.size()):
            piece = &job.pieces[i]
            excess = max((piece.change.value + piece.doubt) / allowed, piece.change.mass / 1e-10)
            if excess > most:
                most, worst = excess, i
        if most <= 1 and fabs(mass - 1) > PROMISE / 2:
            worst = hiding_place(job, False)
            worst = coarsest(job) if worst < 0 else worst
        elif most <= 1:
            worst = hiding_place(job, True) if f_hides else -1
            f_hides = worst >= 0
            if f_hides and not job.f.shape.cdf.at:
                worst = coarsest(job)
        if worst < 0 or doubt > 1e3 * PROMISE * max(1.0, fabs(value)) or not refine(job, worst):
            break
    if job.failed or f_hides or fabs(mass - 1) > PROMISE or error > PROMISE * max(1.0, fabs(value)):
        return NAN
    return max(value, 0.0) if job.f.shape else value


cdef Placed place(tuple density, double origin) except *:
    """Measures x from `origin`, so that an offset common to g and f drops out."""
    cdef Outline outline = density[0]
    cdef double loc = <double>density[1] - origin, scale = density[2]
    return Placed(
        &outline.shape, loc, scale, loc + scale * outline.shape.low,
        loc + scale * outline.shape.high,
    )


cdef double run(Job* job, tuple densities) except? -1.0:
    cdef double value = NAN
    job.foreign = job.g.shape.foreign or has_foreign_f(job)
    job.failed = False
    if 0 < job.g.scale < INFINITY and 0 < job.f.scale < INFINITY:
        with nogil:
            value = integrate(job, PLAIN)
    if job.foreign:
        for density in densities:
            (<Outline>density[0]).check()
    return value


def divergence(tuple g, tuple f):
    """I(g; f), or NaN if it is out of reach. Each is an `Outline`, loc, scale and support."""
    cdef Job job
    cdef double g_low, g_high, f_low, f_high
    (g_low, g_high), (f_low, f_high) = g[3], f[3]
    if g_low < f_low or g_high > f_high:
        return INFINITY
    job.g, job.f = place(g, g[1]), place(f, g[1])
    # Rounding must not part two ends that agree, nor put those of g outside those of f.
    if isfinite(job.f.low) and isfinite(job.g.low) and (g_low == f_low or job.g.low < job.f.low):
        job.f.low = job.g.low
        if job.f.shape.low == 0:
            job.f.loc = job.g.low
    if isfinite(job.f.high) and isfinite(job.g.high):
        if g_high == f_high or job.g.high > job.f.high:
            job.f.high = job.g.high
    if diverges(&job.g, &job.f):
        return INFINITY
    return run(&job, (g, f))


def entropy(tuple g):
    """−∫ g log g, or NaN if it is out of reach."""
    cdef Job job
    job.g = place(g, g[1])
    job.f = Placed(NULL, 0.0, 1.0, -INFINITY, INFINITY)
    return log(job.g.scale) - run(&job, (g,))
