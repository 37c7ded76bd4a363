# The likelihood of λ when the transformed data is normal, with the mean and variance profiled out.
from akaike._kernels.power_plan cimport MAX_TERMS, Logs
from akaike._kernels.stream cimport Data
from akaike._models.sample cimport Summary

# The data on one side of zero, by magnitude. w is its log about the midrange, in units of `unit`.
cdef struct Tail:
    Logs logs
    double near
    double far
    double unit
    double share                # of the total weight
    double mean                 # of w
    double variance
    double typical              # the geometric mean
    bint is_rough               # these come from a part of the data
    int terms
    double first[MAX_TERMS]     # the mean of E = expm1(θ w) / θ as a series in θ
    double second[MAX_TERMS]    # the same for E²

cdef struct Likelihood:
    const Data* data
    const Summary* summary
    int kind
    int n_tails
    Tail tails[2]

# The transform at one λ. About the centre `origin`, its mean and sd are exp(log_gain) times these.
cdef struct Spread:
    double lmbda
    double loglik       # per observation, with the Jacobian
    double slope        # ∂loglik/∂λ
    double error        # the relative error of the variance, if it came from the series
    double origin
    double mean_log     # of log_gap(y, origin)
    double log_gain
    double mean
    double sd

cdef enum Route:
    BY_SERIES           # no pass over the data
    BY_PASS
    BY_EITHER           # a pass only if the series is not exact

cdef inline double power_of(const Tail* tail, double lmbda) noexcept nogil:
    """The tail's power at this λ; and λ, given the power."""
    return lmbda if tail.logs.sign > 0 else 2.0 - lmbda

# Mostly zeros take several passes to fit. For such data, this replaces them by one weighted zero,
# leaves out NaN and zero weights, and returns memory to free afterwards. Otherwise it returns NULL.
cdef double* pool_zeros(Data* data) noexcept nogil

# Makes one pass for each side of zero. The data is not constant, and lies in the domain. The
# series is sized for λ from `least` to `most`; NaN leaves that to a guess.
cdef void open_likelihood(
    Likelihood* likelihood, int kind, const Data* data, const Summary* summary, double least,
    double most,
) noexcept nogil

cdef void measure(
    const Likelihood* likelihood, double lmbda, Route route, Spread* spread
) noexcept nogil

# `measure` at each of up to MAX_RUNGS values, without the slope. One pass serves most of them.
cdef void measure_grid(
    const Likelihood* likelihood, const double* lambdas, int n, Spread* spreads
) noexcept nogil

# Finds the best λ in [lower, upper], which may be infinite. Returns OK, BOUNDARY or NOT_REACHED.
cdef int find_lambda(
    const Likelihood* likelihood, double lower, double upper, Spread* spread
) noexcept nogil

# The mean and sd of the transform about `center`; NaN stands for the textbook form.
cdef void moments_about(
    int kind, const Spread* spread, double center, double* mean, double* sd
) noexcept nogil

# The geometric mean (of 1 + |y| for Yeo-Johnson), or zero for data of both signs.
cdef double typical_value(const Likelihood* likelihood) noexcept nogil

# The standard deviation of the logs. λ times it has no units.
cdef double log_spread(const Likelihood* likelihood) noexcept nogil
