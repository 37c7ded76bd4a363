"""The profile likelihood of λ under a normal model, and its maximum.

The variance of the transform is a power series in λ over the moments of the logs, so one pass
usually serves every λ. Where the series is not exact, a λ or a grid takes another pass.
"""
from libc cimport math
from libc.math cimport INFINITY, NAN, fabs
from libc.stdlib cimport free, malloc

from akaike._kernels.power_plan cimport (
    MAX_RUNGS, Ladder, Plan, Table, after_step, log_gap, log_step,
)
from akaike._kernels.sieve cimport NOT_ZERO, Sieve, Sifting
from akaike._kernels.stream cimport BLOCK, contiguous, read, reduce, table_of
from akaike._models.fitter cimport BOUNDARY, NOT_REACHED, OK
from akaike._models.transform cimport forward_one, prepare
from akaike._optimizer.bfgs cimport CONVERGED, Outcome, Problem, Stop, climb, new_problem

cdef const Table* KERNELS = <const Table*>table_of("power")
cdef const Sifting* SIFTING = <const Sifting*>table_of("sifting")
cdef double NORMAL_ENTROPY = 0.5 * math.log(2 * math.M_PI) + 0.5
cdef double EXACT = 2e-12   # the relative error of a variance that the series may leave

cdef enum:
    MAX_POOLED = 1 << 20
    THINNING = 67   # a prime, to fall in step with no period

cdef double INV_FACTORIAL[MAX_TERMS + 1]
INV_FACTORIAL[0] = 1.0
for _k in range(1, MAX_TERMS + 1):
    INV_FACTORIAL[_k] = INV_FACTORIAL[_k - 1] / _k

# One tail's E = expm1(θ w) / θ, with w about `center`; `d_` marks a derivative in θ.
cdef struct Powers:
    double center
    double mean_log
    double mean
    double d_mean
    double variance
    double d_variance
    double error


cdef bint seems_sparse(const Data* data) noexcept nogil:
    """Whether most of a few scattered values are zero."""
    cdef double value = NAN
    cdef int i, zeros = 0
    for i in range(16):
        # Multiples of the golden ratio fall in step with no period.
        zeros += read(data, i * 633 % 1024 * data.n // 1024, 1, &value)[0] == 0
    return zeros > 9


cdef double* pool_zeros(Data* data) noexcept nogil:
    if data.remote or data.n < 256 or not seems_sparse(data):
        return NULL
    cdef Py_ssize_t n, first = 0, count = 0, room = min(data.n // 2, <Py_ssize_t>MAX_POOLED)
    cdef double* values = <double*>malloc(2 * room * sizeof(double))
    if not values:
        return NULL
    cdef double* weights = values + room
    cdef double buffer[BLOCK]
    cdef const double* w = data.weights
    cdef Sieve zeros = Sieve(NOT_ZERO, 0.0, 0.0, 0.0)
    while first < data.n:
        n = min(<Py_ssize_t>BLOCK, data.n - first, room - 1 - count)
        if n < 1:
            free(values)
            return NULL
        count += SIFTING.sift(
            &zeros, read(data, first, n, buffer), w + first if w else NULL, NULL, n,
            values + count, weights + count,
        )
        first += n
    for n in range(0 if w else count):
        weights[n] = 1.0
    values[count], weights[count] = 0.0, zeros.tally
    cdef Data pooled = contiguous(values, count + (zeros.tally > 0))
    pooled.weights, pooled.threaded = weights, data.threaded
    data[0] = pooled
    return values


cdef double likely_theta(const Tail* tail, const Summary* summary) noexcept nogil:
    """A guess at the best |θ| before the logs are known; it only sizes the series.

    If θ makes the data symmetric, its median lies at |w| = log(cosh θ) / θ.
    """
    cdef double mean = fabs(summary.mean), ratio = summary.sd / (tail.logs.offset + mean)
    cdef double median = log_step(tail.logs.offset, mean, tail.logs.center)
    median = min(fabs(median - 0.5 * math.log1p(ratio * ratio)) / tail.unit, 0.99)
    # Yeo-Johnson skews the logs of wide data more than this shows. Spare terms save a pass.
    cdef double spare = 1.5 if tail.logs.offset and ratio > 8.0 else 0.0
    return median * (2.0 - 1.3 * median) / (1.0 - median) + spare


cdef void open_tail(
    Likelihood* likelihood, double sign, double near, double far, double least, double most
) noexcept nogil:
    cdef Tail* tail = &likelihood.tails[likelihood.n_tails]
    cdef const Summary* summary = likelihood.summary
    cdef double offset = likelihood.kind, reach, doubling = 2.0
    cdef double sums[MAX_TERMS + 1]
    cdef bint two_sided = summary.low < 0 < summary.high
    cdef Data seen = likelihood.data[0]
    cdef int k
    likelihood.n_tails += 1
    tail.near, tail.far, tail.unit = near, far, max(0.5 * log_step(offset, far, near), 1e-300)
    tail.logs.offset, tail.logs.sign, tail.logs.inv_unit = offset, sign, 1.0 / tail.unit
    tail.logs.least = -INFINITY if not two_sided else 0.0 if sign > 0 else 5e-324
    tail.logs.center = after_step(offset, near, tail.unit)
    # `reach` is the largest |θ| expected, with a margin if it is certain to be asked for.
    if math.isnan(least):
        reach = max(2.5, 1.2 * tail.unit if two_sided else min(0.75 * tail.unit, 5.0))
        if likelihood.data.n > BLOCK and not two_sided:
            reach = min(1.3 * likely_theta(tail, summary), 7.0)
    else:
        reach = tail.unit * max(fabs(power_of(tail, least)), fabs(power_of(tail, most)))
        # Further out the series is seldom exact, and the pass that follows can do all the work.
        reach = 0.5 + 1.15 * reach if reach < 5.0 else -2.5
        # A grid then needs only a typical value, for which a part of the data is enough.
        if reach < 0 and least < most and not (two_sided or seen.weights or seen.remote):
            if seen.n > BLOCK:
                seen.n, seen.stride = seen.n // THINNING, seen.stride * THINNING
    tail.logs.detail = tail.terms = 4 * <int>min(5.0 + 1.1 * reach, MAX_TERMS / 4.0)
    reduce(KERNELS.moments, &seen, <const double*>&tail.logs, sums)

    tail.is_rough = seen.n < likelihood.data.n
    tail.share = 1.0 if tail.is_rough else sums[0] / summary.total
    cdef double inv_count = 1.0 / sums[0]
    for k in range(tail.terms):
        tail.first[k] = sums[k + 1] * inv_count * INV_FACTORIAL[k + 1]
    for k in range(tail.terms - 1):
        doubling *= 2.0
        tail.second[k] = (doubling - 2.0) * tail.first[k + 1]
    tail.second[tail.terms - 1] = 0.0
    tail.mean, tail.variance = tail.first[0], max(tail.second[0] - tail.first[0] ** 2, 0.0)
    tail.typical = min(max(after_step(offset, tail.logs.center, tail.unit * tail.mean), near), far)


cdef void open_likelihood(
    Likelihood* likelihood, int kind, const Data* data, const Summary* summary, double least,
    double most,
) noexcept nogil:
    likelihood.kind, likelihood.data, likelihood.summary = kind, data, summary
    likelihood.n_tails = 0
    if summary.high > 0:
        open_tail(likelihood, 1.0, max(summary.low, 0.0), summary.high, least, most)
    if summary.low < 0:
        open_tail(likelihood, -1.0, max(-summary.high, 0.0), -summary.low, least, most)


cdef inline void set_variance(Powers* powers, double square, double d_square) noexcept nogil:
    powers.variance = square - powers.mean * powers.mean
    powers.d_variance = d_square - 2.0 * powers.mean * powers.d_mean


cdef void sum_series(const Tail* tail, double power, Powers* powers) noexcept nogil:
    cdef double theta = power * tail.unit, size = fabs(theta), square_theta = theta * theta
    # A small θ needs few terms. Their number is even, so that the last moment bounds the rest.
    cdef int k, terms = 14 + 2 * <int>(6 * size) if 14 + 12 * size < tail.terms else tail.terms
    cdef double mean = 0, d_mean = 0, square = 0, d_square = 0, last = tail.second[terms - 2]
    cdef double bulk = 0, ratio = 2 * size / (terms + 1)
    # Horner's rule, two terms a step, which halves the chain of dependent operations.
    for k in range(terms - 2, -1, -2):
        d_mean = d_mean * square_theta + (2.0 * theta * mean + tail.first[k + 1])
        d_square = d_square * square_theta + (2.0 * theta * square + tail.second[k + 1])
        mean = mean * square_theta + (tail.first[k + 1] * theta + tail.first[k])
        square = square * square_theta + (tail.second[k + 1] * theta + tail.second[k])
        bulk = bulk * square_theta + (fabs(tail.second[k + 1]) * size + fabs(tail.second[k]))
        if k:
            last *= square_theta
    powers.center, powers.mean_log = tail.logs.center, tail.mean
    powers.mean, powers.d_mean = mean, d_mean
    set_variance(powers, square, d_square)
    # The terms left out shrink at least by `ratio` each, and those kept carry their rounding.
    powers.error = INFINITY
    if ratio < 0.9 and not tail.is_rough:
        powers.error = last * ratio / (1 - ratio) + 2e-16 * bulk


cdef void sum_pass(
    const Likelihood* likelihood, const Tail* tail, double power, Powers* powers
) noexcept nogil:
    cdef Logs logs = tail.logs
    cdef double sums[5]
    cdef double stretched = tail.far if power > 0 else tail.near
    cdef double count = tail.share * likelihood.summary.total
    logs.center = tail.typical
    if power * log_step(logs.offset, stretched, logs.center) > 100.0:
        logs.center = after_step(logs.offset, stretched, -100.0 / power)
    logs.detail = power * tail.unit if fabs(power * tail.unit) > 1e-30 else 1e-30
    reduce(KERNELS.powers, likelihood.data, <const double*>&logs, sums)
    powers.center, powers.mean_log, powers.error = logs.center, sums[0] / count, 0.0
    powers.mean, powers.d_mean = sums[1] / count, sums[3] / count
    set_variance(powers, sums[2] / count, 2.0 * sums[4] / count)


cdef bint sum_ladder(
    const Likelihood* likelihood, const Tail* tail, const double* lambdas, int n, Powers* powers
) noexcept nogil:
    """Writes every second `Powers`, with no derivatives. Returns false if a sum could overflow."""
    cdef Ladder ladder
    cdef double sums[2 * MAX_RUNGS + 2]
    cdef double count = tail.share * likelihood.summary.total, theta, mean, square, size
    cdef int k
    ladder.logs = tail.logs
    ladder.logs.center, ladder.logs.detail = tail.typical, n
    for k in range(MAX_RUNGS):
        ladder.thetas[k] = power_of(tail, lambdas[k]) * tail.unit if k < n else 0.0
        if fabs(ladder.thetas[k]) > 75.0:
            return False
    reduce(KERNELS.ladder, likelihood.data, <const double*>&ladder, sums)
    cdef double mean_log = sums[2 * MAX_RUNGS] / count
    for k in range(n):
        theta, square = ladder.thetas[k], sums[2 * k + 1] / count
        if fabs(theta) < 1e-15:
            powers[2 * k] = Powers(tail.typical, mean_log, mean_log, 0, 0, 0, 0)
            set_variance(&powers[2 * k], sums[2 * MAX_RUNGS + 1] / count, 0.0)
            continue
        mean = sums[2 * k] / count / theta
        powers[2 * k] = Powers(tail.typical, mean_log, mean, 0, 0, 0, 0)
        set_variance(&powers[2 * k], square / theta ** 2, 0.0)
        # Each rung rounds exp(θ w) again, and 1 is taken from it afterwards.
        size = math.sqrt(square)
        powers[2 * k].error = 2e-16 * (k + 2) * size * (1.0 + size) / theta ** 2
    return True


cdef void one_sided(const Tail* tail, const Powers* powers, Spread* spread) noexcept nogil:
    cdef double sign = tail.logs.sign, base = tail.logs.offset + powers.center
    cdef double sd = tail.unit * math.sqrt(powers.variance)
    spread.origin, spread.log_gain = sign * powers.center, 0.0
    spread.mean, spread.sd = sign * base * (tail.unit * powers.mean), base * sd
    spread.error = powers.error / powers.variance
    spread.mean_log = sign * tail.unit * powers.mean_log
    spread.loglik = (
        (power_of(tail, spread.lmbda) - 1.0) * tail.unit * powers.mean_log
        - (math.log(spread.sd) if 1e-300 < spread.sd < 1e300 else math.log(base) + math.log(sd))
    )
    spread.slope = sign * tail.unit * (powers.mean_log - 0.5 * powers.d_variance / powers.variance)


cdef inline double bend(double x) noexcept nogil:
    """The derivative of expm1(x) / x, for |x| < 0.05."""
    cdef double total = 0.0
    cdef int k
    for k in range(8, -1, -1):
        total = total * x + (k + 1) * INV_FACTORIAL[k + 2]
    return total


cdef void two_sided(const Tail* tails, const Powers* powers, Spread* spread) noexcept nogil:
    """|h| = |h(center)| + (1 + center)^power × unit × E on each side, in units of the larger."""
    cdef double lmbda = spread.lmbda, unit = max(tails[0].unit, tails[1].unit)
    cdef double logs[2]
    logs[0], logs[1] = math.log1p(powers[0].center), math.log1p(powers[1].center)
    cdef double top = max(0.0, lmbda * logs[0], (2.0 - lmbda) * logs[1]), floor = math.exp(-top)
    cdef double within = 0, d_within = 0, gap = 0, d_gap = 0, mean = 0, mean_log = 0, error = 0
    cdef double sign, power, u, x, gain, scale, level, d_level, weight
    cdef const Powers* e
    cdef int i
    for i in range(2):
        e, u, sign, power = &powers[i], logs[i], tails[i].logs.sign, power_of(&tails[i], lmbda)
        x = power * u
        gain = math.exp(x - top)
        scale = gain * tails[i].unit / unit
        if fabs(x) < 0.05:
            level = floor * (u / unit) * (math.expm1(x) / x if x else 1.0)
            d_level = floor * u * (u / unit) * bend(x)
        else:
            level = (gain - floor) / (power * unit)
            d_level = (gain * u / unit - level) / power
        level += scale * e.mean
        gap += level
        d_gap += sign * (d_level + scale * (u * e.mean + tails[i].unit * e.d_mean))
        weight = tails[i].share * scale * scale
        within += weight * e.variance
        d_within += sign * weight * (2.0 * u * e.variance + tails[i].unit * e.d_variance)
        error += weight * e.error
        mean += sign * tails[i].share * level
        mean_log += sign * tails[i].share * (u + tails[i].unit * e.mean_log)
    cdef double mixing = tails[0].share * tails[1].share, variance = within + mixing * gap * gap
    spread.origin, spread.log_gain, spread.error = 0.0, top, error / variance
    spread.mean, spread.sd, spread.mean_log = unit * mean, unit * math.sqrt(variance), mean_log
    spread.loglik = (lmbda - 1.0) * mean_log - top - math.log(spread.sd)
    spread.slope = mean_log - (0.5 * d_within + mixing * gap * d_gap) / variance


cdef inline bint is_exact(const Spread* spread) noexcept nogil:
    return 0 <= spread.error <= EXACT and math.isfinite(spread.loglik)


cdef void join_tails(
    const Likelihood* likelihood, double lmbda, const Powers* powers, Spread* spread
) noexcept nogil:
    spread.lmbda = lmbda
    if likelihood.n_tails == 1:
        one_sided(&likelihood.tails[0], &powers[0], spread)
    else:
        two_sided(likelihood.tails, powers, spread)
    spread.loglik -= NORMAL_ENTROPY


cdef void measure(
    const Likelihood* likelihood, double lmbda, Route route, Spread* spread
) noexcept nogil:
    cdef Powers powers[2]
    cdef const Tail* tail
    cdef int i
    for i in range(likelihood.n_tails):
        tail = &likelihood.tails[i]
        if route == BY_PASS:
            sum_pass(likelihood, tail, power_of(tail, lmbda), &powers[i])
        else:
            sum_series(tail, power_of(tail, lmbda), &powers[i])
    join_tails(likelihood, lmbda, powers, spread)
    if route == BY_EITHER and not is_exact(spread):
        measure(likelihood, lmbda, BY_PASS, spread)


cdef void measure_grid(
    const Likelihood* likelihood, const double* lambdas, int n, Spread* spreads
) noexcept nogil:
    cdef Powers powers[2 * MAX_RUNGS]
    cdef int i, k, first = n, stop = 0
    for k in range(n):
        measure(likelihood, lambdas[k], BY_SERIES, &spreads[k])
        if not is_exact(&spreads[k]):
            first, stop = min(first, k), k + 1
    cdef bint climbed = stop - first > 1
    for i in range(likelihood.n_tails):
        climbed = climbed and sum_ladder(
            likelihood, &likelihood.tails[i], lambdas + first, stop - first, powers + i
        )
    for k in range(first, stop):
        if climbed and not is_exact(&spreads[k]):
            join_tails(likelihood, lambdas[k], powers + 2 * (k - first), &spreads[k])
        if not is_exact(&spreads[k]):
            measure(likelihood, lambdas[k], BY_PASS, &spreads[k])


cdef double typical_value(const Likelihood* likelihood) noexcept nogil:
    cdef const Tail* tail = &likelihood.tails[0]
    return tail.logs.sign * tail.typical if likelihood.n_tails == 1 else 0.0


cdef double log_spread(const Likelihood* likelihood) noexcept nogil:
    cdef const Tail* a = &likelihood.tails[0]
    cdef const Tail* b = &likelihood.tails[1]
    if likelihood.n_tails == 1:
        return a.unit * math.sqrt(max(a.variance, 1e-14))
    cdef double unit = max(a.unit, b.unit), on_a = a.unit / unit, on_b = b.unit / unit
    return unit * math.sqrt(
        a.share * a.variance * on_a ** 2 + b.share * b.variance * on_b ** 2
        + a.share * b.share * (on_a * (1 + a.mean) + on_b * (1 + b.mean)) ** 2
    )


cdef void moments_about(
    int kind, const Spread* spread, double center, double* mean, double* sd
) noexcept nogil:
    cdef Plan plan
    prepare(&plan, kind, spread.lmbda, center)
    # h′(origin) / h′(center), in two steps so that only the result need be in range.
    cdef double root = math.exp(
        0.5 * (spread.log_gain + (spread.lmbda - 1.0) * log_gap(kind, spread.origin, plan.center))
    )
    mean[0] = forward_one(&plan, spread.origin) + spread.mean * root * root
    sd[0] = spread.sd * root * root


include "power_search.pxi"
