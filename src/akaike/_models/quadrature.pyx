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

cdef struct Ray:
    Path path
    bint g_is_zero
    View g
    View f
    double log_length   # in units of g's scale

cdef struct Nodes:
    double e[RUN]
    double log_e[RUN]
    double weight[RUN]

# By path, the first nodes of the coarsest rule, and then those that each halving adds.
cdef Nodes[3][1 + STORED_LEVELS] stored


cdef void find_nodes(Path path, double step, double first, Py_ssize_t n, Nodes* out) noexcept nogil:
    cdef double t[RUN]
    KERNELS.grid(0.0, step, first, n, t)
    KERNELS.nodes(path, t, n, out.e, out.log_e, out.weight)


cdef void store_nodes() noexcept:
    cdef int path, level
    for path in range(3):
        find_nodes(<Path>path, FIRST_STEP, 0.0, SCAN, &stored[path][0])
        for level in range(STORED_LEVELS):
            find_nodes(<Path>path, FIRST_STEP / (1 << level), 0.5, RUN, &stored[path][1 + level])


store_nodes()


cdef inline Nodes* stored_nodes(Path path, int level, double first) noexcept nogil:
    if first == 0.5 and level < STORED_LEVELS:
        return &stored[<int>path][1 + level]
    return &stored[<int>path][0] if first == 0 and level == 0 else NULL


cdef inline bint has_foreign_f(const Job* job) noexcept nogil:
    return job.f.shape != NULL and job.f.shape.foreign


cdef Ray ray_of(const Job* job, const Piece* piece, int side) noexcept nogil:
    cdef double anchor = piece.start, length = piece.length
    cdef Ray ray
    ray.path = OUTWARD if side else INWARD
    if isfinite(piece.stop):
        ray.path = HALF_GAP
        if side:
            anchor, length = piece.stop, -length
    ray.g_is_zero = (
        max(piece.start, piece.stop) <= job.g.low or min(piece.start, piece.stop) >= job.g.high
    )
    ray.g = view_from(&job.g, anchor, length)
    if job.f.shape:
        ray.f = view_from(&job.f, anchor, length)
    else:
        ray.log_length = log(fabs(length) / job.g.scale)
    return ray


cdef void add_nodes(
    Job* job, Piece* piece, const Ray* ray, double step, double first, Py_ssize_t n, double* sizes
) noexcept nogil:
    """Adds the terms at t = (first + i) step to the piece, each with weight `step`."""
    cdef double work[RUN]
    cdef double log_g[RUN]
    cdef double log_f[RUN]
    cdef double f_terms[RUN]
    cdef bint weighs_f = has_foreign_f(job)
    cdef double deep = 0.0, depth
    cdef Py_ssize_t i, lost = 0, n_deep = 0
    cdef Py_ssize_t deep_at[RUN]    # the nodes at which even log f has overflowed
    cdef Nodes found
    cdef Nodes* nodes = stored_nodes(ray.path, piece.level, first)
    if not nodes:
        nodes = &found
        find_nodes(ray.path, step, first, n, &found)
    cdef const double* e = nodes.e
    cdef const double* log_e = nodes.log_e
    memcpy(sizes, nodes.weight, n * sizeof(double))
    if first == 0:
        sizes[0] /= 2   # the two rays share their first node
    if ray.g_is_zero:
        for i in range(n):
            log_g[i] = -INFINITY
    else:
        job.failed |= log_masses(&ray.g, e, log_e, n, work, log_g)
    if job.f.shape:
        job.failed |= log_masses(&ray.f, e, log_e, n, work, log_f)
    else:
        for i in range(n):
            log_f[i] = ray.log_length + log_e[i]

    if job.g.shape.foreign:
        for i in reversed(range(n)):
            if not isfinite(log_g[i]):
                # Lost mass shows in the total, but a tail that ends early may also lose value.
                log_g[i], lost = -INFINITY, i
    if weighs_f:
        for i in range(n):
            f_terms[i] = sizes[i] * exp(log_f[i]) if isfinite(log_f[i]) else 0.0
            piece.f_mass += step * f_terms[i]
        if job.f.shape.stepped and first == 0 and log_f[0] == -INFINITY < log_g[0]:
            deep = INFINITY
    for i in range(n):
        if -1e250 < log_f[i] < INFINITY:
            continue
        if log_g[i] > -INFINITY:
            depth = log_depth(&ray.f, log_e[i])
            if isnan(depth):
                piece.doubt += 1e3 * step * sizes[i] * exp(log_g[i])
            else:
                work[n_deep], deep_at[n_deep] = sizes[i] * exp(log_g[i] + depth), i
                deep += work[n_deep]
                n_deep += 1
        log_f[i] = log_g[i]

    cdef Sums sums = KERNELS.weighted(job.integrand, log_g, log_f, n, sizes)
    for i in range(n_deep):
        sizes[deep_at[i]] += work[i]
    if lost and ray.path == OUTWARD:
        piece.doubt += step * sizes[lost - 1]
    if weighs_f and first * step < FARTHEST_F:
        for i in range(n):
            sizes[i] = max(sizes[i], f_terms[i])
    piece.sums.value += step * (sums.value + deep)
    piece.sums.mass += step * sums.mass


cdef void scan(Job* job, Piece* piece) noexcept nogil:
    """The coarsest rule, which also finds how far each ray must reach."""
    cdef double sizes[RUN]
    cdef double step = FIRST_STEP / (1 << piece.level)
    cdef double first, needed, negligible = 1e-18 if job.integrand == PLAIN else 1e-30
    cdef int side, i, n = SCAN << piece.level
    cdef Ray ray
    for side in range(2):
        ray = ray_of(job, piece, side)
        # Towards an anchor, go well inside the narrowest feature, which may be all that counts.
        needed = 0.0 if ray.path == OUTWARD else log(fabs(piece.length)) - log(job.width) + 7
        piece.reach[side] = asinh(max(needed, 1.0) / (3.0 if ray.path == HALF_GAP else 1.5))
        first = 0
        while first * step <= min(piece.reach[side], MAX_REACH):
            add_nodes(job, piece, &ray, step, first, n, sizes)
            for i in range(n):
                if sizes[i] > negligible:
                    piece.reach[side] = max(piece.reach[side], (first + i + 1) * step)
            first += n
        if piece.reach[side] > MAX_REACH:
            piece.sums.value = piece.sums.value if isinf(piece.sums.value) else NAN


cdef void halve(Job* job, Piece* piece) noexcept nogil:
    cdef double sizes[RUN]
    cdef double step = FIRST_STEP / (1 << piece.level)
    cdef Sums before = piece.sums
    cdef double f_before = piece.f_mass
    cdef Py_ssize_t done, n
    cdef int side
    cdef Ray ray
    piece.sums, piece.doubt, piece.f_mass = Sums(0.0, 0.0), 0.0, 0.0
    for side in range(2):
        ray = ray_of(job, piece, side)
        done, n = 0, <Py_ssize_t>(piece.reach[side] / step + 0.5)
        while done < n:
            add_nodes(job, piece, &ray, step, done + 0.5, min(n - done, <Py_ssize_t>RUN), sizes)
            done += RUN
    piece.sums = Sums((before.value + piece.sums.value) / 2, (before.mass + piece.sums.mass) / 2)
    piece.change = Sums(fabs(piece.sums.value - before.value), fabs(piece.sums.mass - before.mass))
    piece.f_mass = (f_before + piece.f_mass) / 2
    piece.level += 1


cdef Piece new_piece(Job* job, double start, double stop, double length) noexcept nogil:
    cdef Piece piece
    memset(&piece, 0, sizeof(Piece))
    piece.start, piece.stop, piece.length = start, stop, stop - start if isfinite(stop) else length
    piece.level = FOREIGN_LEVEL if job.foreign else 0
    scan(job, &piece)
    halve(job, &piece)
    return piece


cdef bint refine(Job* job, int index) noexcept nogil:
    """Returns false if the piece can be taken no further."""
    cdef Piece* piece = &job.pieces[index]
    cdef double start = piece.start, stop = piece.stop, length = piece.length
    cdef double middle = start + (length / 2 if isfinite(stop) else length)
    if piece.level < (SPLIT_LEVEL if job.foreign else MAX_LEVEL):
        halve(job, piece)
        return True
    if not job.foreign or job.n_splits == MAX_SPLITS or middle == start or middle == stop:
        return False
    job.pieces[index] = new_piece(job, start, middle, 0.0)
    job.pieces.push_back(new_piece(job, middle, stop, 2 * length))
    job.n_splits += 1
    return True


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
    cdef bint f_hides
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
            if f_hides and not job.f.shape.cdf.logpdf:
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
