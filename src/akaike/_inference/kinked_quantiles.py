"""Exact profile intervals of quantiles, where maxima lie on kinks that would stall a climb."""

import math
from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from akaike._derived import tally
from akaike._inference.intervals import Drop, Interval, cut_profile, end_cutoff, normal_cutoff
from akaike._inference.likelihood import Likelihood


def exact_interval(likelihood: Likelihood, p: float, level: float) -> Interval | None:
    """None unless the family has a method for such data, and nothing is fixed."""
    name, sample = likelihood.estimator.name, likelihood.sample
    if name not in _FORMULAS or likelihood.fixed:
        return None
    if sample.censoring is None and sample.truncation is None:
        return _FORMULAS[name](likelihood, p, level)
    return _incomplete_laplace(likelihood, p, level) if name == "laplace" else None


def _ends(drop: Drop, estimate: float, stderr: float, level: float) -> list[float]:
    ways = (-math.inf, math.inf), (math.inf, -math.inf)
    return [cut_profile(drop, estimate, stderr, way, normal_cutoff(level)) for way in ways]


def _uniform(likelihood: Likelihood, p: float, level: float) -> Interval:
    # ℓ depends on the width alone, and the widest support slides until it meets a value.
    n, low, high = likelihood.sample.n_obs, *likelihood.params.values()
    width = (high - low) * math.exp(min(end_cutoff(level, n, 2) ** 2 / (2 * n), 700))
    return high - (1 - p) * width, low + p * width


def _pareto(likelihood: Likelihood, p: float, level: float) -> Interval:
    n, shape, least = likelihood.sample.n_obs, *likelihood.params.values()
    hazard = -math.log1p(-p)

    def drop(u: float) -> float:
        """At q = least × exp(u / shape). The scale's limit caps the best multiple of the shape."""
        inverse = max(1 - u, u / hazard)
        return n * (math.log(inverse) - 1 + hazard + (1 - u) / inverse)

    ends = _ends(drop, hazard, math.hypot(hazard / math.sqrt(n), 1 / n), level)
    low, high = (least * np.exp(np.divide(ends, shape))).tolist()
    return low, high


def _laplace(likelihood: Likelihood, p: float, level: float) -> Interval:
    z = float(likelihood.estimator.build({"loc": 0.0, "scale": 1.0}).ppf(p))
    sample, centre, unit = likelihood.sample, *likelihood.params.values()
    way, z, n = math.copysign(1.0, z), abs(z), sample.n_obs  # mirrored, so that loc ≤ q
    values, weights = (column[:: int(way)] for column in tally(sample, slice(None)))
    x = (values - centre) * (way / unit)
    counts, sums = (np.append(0.0, terms).cumsum() for terms in (weights, weights * x))

    def spread(k: int, at: float) -> float:
        """The mean of |x − at|, continued as the line that it is with k values below `at`."""
        return float(sums[-1] - 2 * sums[k] - (n - 2 * counts[k]) * at) / n

    def drop(q: float) -> float:
        # ℓ is concave in 1/scale, and on each line it is greatest at scale = spread(k, q).
        k = bisect_left(range(len(x)), True, key=lambda k: q - z * max(spread(k, q), 0) <= x[k])
        scale = spread(k, q)
        if k and q - z * scale < x[k - 1]:
            scale = float(q - x[k - 1]) / z
        return n * (math.log(scale) + spread(k, q - z * scale) / scale - 1)

    ends = _ends(drop, z, math.hypot(1, z) / math.sqrt(n), level)
    low, high = sorted(centre + way * unit * end for end in ends)
    return low, high


def _incomplete_laplace(likelihood: Likelihood, p: float, level: float) -> Interval:
    z = float(likelihood.estimator.build({"loc": 0.0, "scale": 1.0}).ppf(p))
    sample, centre, unit = likelihood.sample, *likelihood.params.values()
    low, high = ((end - centre) / unit for end in sample.truncation or (-math.inf, math.inf))
    error, kinks = 1 / math.sqrt(sample.n_obs), (tally(sample, slice(None))[0] - centre) / unit

    def drop(q: float) -> float:
        def loglik(log_scale: float) -> float:
            scale = math.exp(log_scale)
            # Outside the truncation, the location has no effect but to cost digits.
            loc = min(max(q - z * scale, low), high)
            return likelihood({"loc": centre + unit * loc, "scale": unit * scale})

        top, best = _highest(loglik, 0.0, error)
        if sample.truncation and z:
            # ℓ is no longer concave: it can peak with the location on any value, or past an end.
            at = kinks.searchsorted(q - z * math.exp(best))
            scales = (q - np.r_[low, kinks[max(at - 16, 0) : at + 16], high]) / z
            start = max([best, *np.log(scales[(scales > 1e-9) & (scales < 1e9)])], key=loglik)
            if start != best:
                top = max(top, _highest(loglik, start, 0.01 * error)[0])
        return likelihood.peak - top

    ends = _ends(drop, z, math.hypot(1, z) * error, level)
    for side, far in enumerate((-math.inf, math.inf)):
        if math.isfinite((low, high)[side]) and 2 * drop(far) < normal_cutoff(level) ** 2:
            ends[side] = far
    return centre + unit * ends[0], centre + unit * ends[1]


def _highest(f: Callable[[float], float], start: float, step: float) -> tuple[float, float]:
    """The height and place of the peak that `start` lies on, by golden section."""
    a, b, least = start, start + step, 1e-6 * step
    at_a, at_b = f(a), f(b)
    if at_a > at_b:
        a, b, at_b = b, a, at_a
    c = b + 1.618 * (b - a)
    while abs(c) < 200 and (at_c := f(c)) > at_b:
        a, b, at_b, c = b, c, at_c, c + 1.618 * (c - b)
    # b is the best point, between a and c; and c is the further from it.
    while abs(c - a) > least:
        inner = b + 0.382 * (c - b)
        if (value := f(inner)) > at_b:
            a, b, at_b = b, inner, value
        else:
            a, c = inner, a
    return at_b, b


_FORMULAS = {"uniform": _uniform, "pareto": _pareto, "laplace": _laplace}
