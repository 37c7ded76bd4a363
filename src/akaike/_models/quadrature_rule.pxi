# The rule on one piece: its nodes, its sums and their refinement.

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
        if job.f.shape.stepped and log_f[0] == -INFINITY < log_g[0]:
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
    """Its error is known once it has been halved."""
    cdef Piece piece
    memset(&piece, 0, sizeof(Piece))
    piece.start, piece.stop, piece.length = start, stop, stop - start if isfinite(stop) else length
    piece.level = FOREIGN_LEVEL if job.foreign else 0
    scan(job, &piece)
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
    halve(job, &job.pieces[index])
    halve(job, &job.pieces.back())
    job.n_splits += 1
    return True
