# What a distribution family gives to densities, fits and KL.
#
# Callers speak in public parameters. Kernels and the search use working parameters, which are
# the same but for the changes listed under Role, and an origin that keeps an offset's digits.
from libc.math cimport exp, isnan, log

from akaike._kernels.moments cimport Summaries
from akaike._kernels.stream cimport Block, BlockMap, Data, Kernel, Summary, reduce


cdef enum:
    MAX_PARAMS = 4
    MANY = 50   # fewer values often lie close together by chance

cdef enum Role:
    ABSENT
    REAL
    POSITIVE        # its score is with respect to its logarithm
    SCALE           # likewise
    ABOVE_HALF      # working: p − ½, which is then POSITIVE
    RECIPROCAL      # working: 1 / p, which may reach 0
    NON_NEGATIVE
    TAIL_SHAPE      # ξ ≥ −1; below that, the likelihood is unbounded
    LOCATION        # working: p − origin
    LOG_LOCATION    # working: p − log origin
    EXP_LOCATION    # working: log(p / origin)
    LOWER_END       # of the support
    UPPER_END

# The values that a fit accepts.
cdef enum Domain:
    ANY_VALUE
    FROM_ZERO
    ABOVE_ZERO
    ZERO_TO_ONE

# The constants that `prepare` computes once for the loops.
cdef enum:
    INDEX           # of the family in the table
    CONSTANT        # the part of log f that is free of x
    ORIGIN          # z = (x − ORIGIN) INV + SHIFT
    INV
    SHIFT
    UNIT            # the scale on which the working location moves
    POWER           # the factors of the two logarithms that are pooled
    POWER_2
    CAREFUL         # the first Mode that may not pool logarithms; 0 if all may
    DEPTH           # how many logarithms to pool, if fewer than usual
    HEIGHT          # exp(CONSTANT), for a family with a `pdf`
    OWN             # from here on, the family's own
    N_CONSTS = OWN + 7

# What the loops add up, with weights.
cdef enum:
    VALUE           # log f − CONSTANT
    LOGS            # the two logarithms
    LOGS_2
    SUMS            # from here on, the family's own terms for the score
    COUNT = SUMS + 5
    N_SUMS

cdef enum Mode:
    LOGPDF
    LOGLIK
    SCORE

# A rough picture of the data, from which searches start.
cdef struct Sketch:
    const Summary* summary
    const double* fixed     # the parameters that are held; NaN where free
    const double* sorted    # an even spread of the values
    Py_ssize_t n
    double median
    double spread           # half the interquartile range, but always positive
    # The way from the lowest value, and from the highest, past a fifth of the values if they lie
    # close together there, or past a smaller share that lies far closer. Otherwise 0.
    double piles[2]

# Where the fits of many series go. Parameter j of series i is params[j * stride + i].
cdef struct Solutions:
    double* loglik
    double* params
    Py_ssize_t stride

cdef struct Family:
    const char* name
    int n_params
    Role roles[MAX_PARAMS]
    Domain domain
    double cost     # of its sums, as a multiple of a pooled logarithm's
    BlockMap logpdf
    BlockMap pdf    # or NULL, where it is best taken as exp(logpdf)
    void (*prepare)(const double* working, double origin, double* consts) noexcept nogil
    void (*loops)(Mode mode, const Block* block, const double* consts, double* out) noexcept nogil
    # The gradient in the working parameters, from the sums.
    void (*score)(const double* consts, const double* sums, double* grad) noexcept nogil
    # Fills in the parameters that are NaN, from sufficient statistics, and returns the
    # log-likelihood if that comes free, else NaN. A family that has starts too can be solved only
    # with parameter number `obstacle` fixed.
    double (*solve)(const Data* data, const Summary* summary, double* params) noexcept nogil
    int obstacle
    # The same for many series, or NULL. A log-likelihood that is not finite leaves one to `solve`.
    void (*solve_many)(const Summaries* s, const double* fixed, Solutions out) noexcept nogil
    int reads_up_to     # 0, or else `solve_many` needs the values too, of series up to this length
    # Writes start number `attempt`, or returns false if there are no more.
    bint (*start)(const Sketch* sketch, int attempt, double* params) noexcept nogil
    bint starts_well    # whether its start comes from the moments of all the values
    # As `start`, for maxima that a pile of values decides.
    bint (*pile_start)(const Sketch* sketch, int attempt, double* params) noexcept nogil
    # Whether those maxima are so shallow that a pilot can merge them.
    bint shallow
    # Whether the tails are so heavy that the likelihood can spike at single values.
    bint heavy
    # Whether its sums are those of `pull` and `curve`, which give the Hessian too.
    bint curved
    # Whether the first parameter, ξ, puts an end of the support at z = −1 / ξ; the last two are
    # then the location and scale.
    bint walled
    # A family that holds this one and its limits, and is searched in its place; or NULL.
    const Family* closure
    # NaN stands for a free parameter. False if the closure cannot hold the same ones fixed.
    bint (*to_closure)(const double* params, double* wider) noexcept nogil
    # `params` arrives with the fixed ones, which a stand-in for a limit keeps.
    void (*from_closure)(const double* wider, double* params) noexcept nogil
    # Writes what the closure holds in limit number `attempt` of those that a search with these
    # fixed parameters could miss, or returns false if there are no more.
    bint (*limit)(const double* fixed, int attempt, double* wider) noexcept nogil

cdef struct Densities:
    int n_families
    const Family* families
    BlockMap pdf
    Kernel loglik
    Kernel score
    Kernel ties     # the weight of the values that equal consts[0]


cdef inline bint is_solvable(const Family* family, const double* fixed) noexcept nogil:
    return family.solve and not (family.start and isnan(fixed[family.obstacle]))


cdef inline double to_working(
    const Family* family, const double* params, double* working
) noexcept nogil:
    """Returns the origin, which is put at the location."""
    cdef double origin = 0.0
    cdef int j
    for j in range(family.n_params):
        working[j] = params[j]
        if family.roles[j] == ABOVE_HALF:
            working[j] -= 0.5
        elif family.roles[j] == RECIPROCAL:
            working[j] = 1.0 / params[j]
        elif family.roles[j] == LOCATION or family.roles[j] == EXP_LOCATION:
            origin, working[j] = params[j], 0.0
        elif family.roles[j] == LOG_LOCATION:
            origin = exp(min(max(params[j], -700.0), 700.0))
            working[j] -= log(origin)
    return origin


cdef inline void to_public(
    const Family* family, const double* working, double origin, double* params
) noexcept nogil:
    cdef int j
    for j in range(family.n_params):
        params[j] = working[j]
        if family.roles[j] == ABOVE_HALF:
            params[j] += 0.5
        elif family.roles[j] == RECIPROCAL:
            params[j] = 1.0 / working[j]
        elif family.roles[j] == LOCATION:
            params[j] += origin
        elif family.roles[j] == EXP_LOCATION:
            params[j] = origin * exp(working[j])
        elif family.roles[j] == LOG_LOCATION:
            params[j] += log(origin)


cdef inline void set_consts(
    const Densities* table, const Family* family, const double* working, double origin,
    double* consts,
) noexcept nogil:
    cdef int j
    for j in range(N_CONSTS):
        consts[j] = 0.0
    consts[INDEX] = family - table.families
    family.prepare(working, origin, consts)


cdef inline void sum_terms(
    const Densities* table, Mode mode, const Data* data, const double* consts, double* sums
) noexcept nogil:
    """The sums for LOGLIK or SCORE, on as many threads as the family's cost pays for."""
    cdef Kernel kernel = table.score if mode == SCORE else table.loglik
    kernel.cost *= table.families[<int>consts[INDEX]].cost
    reduce(&kernel, data, consts, sums)


cdef inline double quantile(const Sketch* sketch, double p) noexcept nogil:
    cdef double position = p * (sketch.n - 1)
    cdef Py_ssize_t i = <Py_ssize_t>position
    cdef double above = sketch.sorted[min(i + 1, sketch.n - 1)]
    return sketch.sorted[i] + (position - i) * (above - sketch.sorted[i])
