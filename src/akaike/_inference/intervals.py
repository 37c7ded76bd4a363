"""Confidence intervals: Wald's, and the ends of a profile likelihood."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from akaike._errors import FitError
from akaike._inference.covariance import Covariance
from akaike._inference.likelihood import Likelihood

if TYPE_CHECKING:
    from akaike._result import Fit

Interval = tuple[float, float]
#: How far a profile log-likelihood lies below its peak, at a value of the parameter.
Drop = Callable[[float], float]

_MAX_REFITS = 100


class BrokenProfile(Exception):
    """Refits failed or jumped before the cutoff. The argument is the value where they did."""


@lru_cache(maxsize=64)
def normal_cutoff(level: float) -> float:
    """The z for which P(|Z| ≤ z) = level."""
    from statistics import NormalDist

    return -NormalDist().inv_cdf(0.5 * (1 - level))


def end_cutoff(level: float, n_obs: float, n_params: int) -> float:
    """The cutoff for an end of the support.

    For the uniform and Pareto, the likelihood-ratio statistic is exactly χ²₂ × n / (n − k + 1).
    """
    return math.sqrt(-2 * math.log1p(-level) * n_obs / max(n_obs - n_params + 1, 1))


def check_level(level: float, name: str = "level") -> float:
    try:
        is_valid = 0 < level < 1
    except (TypeError, ValueError):
        is_valid = False
    if not is_valid:
        raise ValueError(f"{name} must lie between 0 and 1, such as 0.95, but is {level!r}")
    return float(level)


def wald_interval(estimate: float, stderr: float, level: float) -> Interval:
    """estimate ± z stderr; the whole line where there is no standard error."""
    if not (math.isfinite(stderr) and math.isfinite(estimate)):
        return -math.inf, math.inf
    half = normal_cutoff(level) * stderr
    return estimate - half, estimate + half


def profile_interval(fit: Fit, likelihood: Likelihood, name: str, level: float) -> Interval:
    """The values of one parameter that a likelihood-ratio test does not reject."""
    estimator, free = likelihood.estimator, likelihood.free
    cutoff = normal_cutoff(level)
    if name in estimator.support_ends:
        cutoff = end_cutoff(level, likelihood.sample.n_obs, len(free))
    drop, stderr = profile(fit, likelihood, name), fit._covariance.stderr[free.index(name)]
    at_limits, limits = estimator.limit_drops(fit, name), likelihood.limits[name]
    ends = list(limits)
    for side, way in enumerate((-1, 1)):
        onwards = limits[side], limits[1 - side]
        if 2 * at_limits.get(way, math.inf) > cutoff * cutoff:
            try:
                ends[side] = cut_profile(drop, likelihood.params[name], stderr, onwards, cutoff)
            except BrokenProfile as broken:
                warn_of_break(name, broken.args[0], stacklevel=5)
    return ends[0], ends[1]


def warn_of_break(name: str, value: float, stacklevel: int) -> None:
    warnings.warn(
        f"the profile of {name} is still within the cutoff at {value:.6g}, where "
        "refits find no maximum; the interval is extended to the limit",
        stacklevel=stacklevel,
    )


def profile(fit: Fit, likelihood: Likelihood, name: str) -> Drop:
    """The profile of one parameter: by a formula, or else by refitting the others."""
    known = likelihood.estimator.known_profile(fit, name)
    return known or refitted(likelihood, fit._covariance, name)


def refitted(likelihood: Likelihood, covariance: Covariance, name: str) -> Drop:
    free, params = likelihood.free, likelihood.params
    index = free.index(name)
    estimate, stderr = params[name], covariance.stderr[index]
    # To first order the other estimates follow the regression on this one.
    slopes = [0.0] * len(free)
    if len(free) > 1 and 0 < stderr < math.inf:
        own = [entry / stderr for entry in covariance.factor[index]]
        slopes = [sum(map(float.__mul__, own, row)) for row in covariance.factor]

    def drop(value: float) -> float:
        if len(free) == 1:
            return likelihood.peak - likelihood({**params, name: value})
        start = params.copy()
        distance = (value - estimate) / stderr if stderr > 0 else math.nan
        if abs(distance) < 10:
            for other, slope in zip(free, slopes, strict=True):
                start[other] += slope * distance
        start[name] = value
        fixed = {**likelihood.fixed, name: value}
        return likelihood.peak - likelihood.estimator.refit(likelihood.sample, fixed, start).loglik

    return drop


def _root(drop: Drop, value: float) -> float:
    """r = √(2 drop); NaN where there is no maximum."""
    try:
        fall = drop(value)
    except FitError:
        return math.nan
    except ValueError:  # The value is invalid, or puts the data outside the support.
        return math.inf
    return math.sqrt(2 * max(fall, 0.0)) if fall == fall else math.inf


class _Path:
    """From an estimate at t = 0 to a limit at t = ∞, at unit speed to begin with.

    Beside a finite limit it is logarithmic, which also makes r nearly linear in t for a scale.
    """

    def __init__(self, estimate: float, limit: float, behind: float) -> None:
        self.estimate, self.limit, self.behind = estimate, limit, behind
        self.sign = 1.0 if limit > estimate else -1.0
        gap = abs((limit if math.isfinite(limit) else behind) - estimate)
        self.unit = gap if gap > 0 else math.inf

    def __call__(self, t: float) -> float:
        if math.isinf(self.estimate):
            return (
                self.limit - self.sign / t if math.isfinite(self.limit) else self.sign * (t - 1 / t)
            )
        if self.unit == math.inf:
            return self.estimate + self.sign * t
        if math.isinf(self.limit):
            return self.estimate + self.sign * self.unit * math.expm1(t / self.unit)
        if t > self.unit:
            return self.limit - self.sign * self.unit * math.exp(-t / self.unit)
        return self.estimate - self.sign * self.unit * math.expm1(-t / self.unit)


def cut_profile(
    drop: Drop, estimate: float, stderr: float, limits: Interval, cutoff: float
) -> float:
    """Where r = √(2 drop) reaches `cutoff` on the way to the first of `limits`; or else that limit.

    It solves r(t) = cutoff by inverse interpolation within a bracket.
    """
    path = _Path(estimate, *limits)
    if path.estimate == path.limit:
        return path.limit
    slope = stderr if 0 < stderr < math.inf else None
    if slope is not None:
        t = max(cutoff * slope, 2 * math.ulp(path.estimate))
    else:
        t = 0.1 * min(abs(path.estimate) or 1.0, path.unit) if math.isfinite(path.estimate) else 0.1
    t = min(t, 2 * path.unit)
    farthest = 36 * path.unit if path.unit < math.inf else min(1e12 * t, 1e300)
    if math.isinf(path.estimate):
        farthest = 1e300
    elif math.isnan(stderr) and math.isinf(path.limit) and path.unit < 1e200:
        farthest = 100 * path.unit  # The estimate may be a tiny stand-in for zero.
    inside, outside, beyond = 0.0, math.inf, math.inf  # `beyond` is r at `outside`
    points = [(0.0, 0.0)]
    jump, miss = 3.0, math.inf
    for _ in range(_MAX_REFITS):
        value = path(t)
        r = _root(drop, value)
        if r < cutoff:
            if t >= farthest:
                return path.limit
            inside = t
        else:
            outside, beyond = t, r
        guess = math.nan
        if 0 < r < math.inf:
            # The value was rounded, which matters under a large offset.
            points.append((r, abs(value - path.estimate) if _is_linear(path, t) else t))
            guess = _interpolate(points, slope, cutoff)
            if abs(r - cutoff) < 1e-4 * cutoff and abs(guess - t) < 1e-3 * t:
                return path(guess)
            # Further out, a user's formula may be all rounding.
            is_far = slope is not None and abs(value - path.estimate) > 100 * slope
            if is_far and outside == math.inf and _has_levelled(points, cutoff):
                return path.limit
        if outside < math.inf and _is_closed(path, inside, outside, beyond):
            break
        is_gaining = abs(r - cutoff) < 0.6 * miss
        miss = abs(r - cutoff) if r == r else math.inf
        if outside == math.inf:
            t = guess if is_gaining and t < guess < jump * t else jump * t
            if slope is not None and math.isinf(path.limit):
                t = min(t, inside + 3 * path.unit)
            t, jump = min(t, farthest), min(1.5 * jump, 1e30)
        elif is_gaining and inside < guess < outside:
            t = guess
        elif inside == 0:
            t, jump = max(outside / jump, 5e-324), min(jump * jump, 1e30)
        else:
            t = math.sqrt(inside) * math.sqrt(outside)
    # A profile is continuous, so a jump is a refit that missed its maximum.
    jumps = cutoff + 0.01 < beyond < math.inf and outside - inside <= 1e-9 * outside
    if jumps or math.isnan(beyond):
        raise BrokenProfile(path(outside))
    return path(inside) if inside > 0 else path.estimate


def _is_linear(path: _Path, t: float) -> bool:
    return math.isfinite(path.estimate) and t < 1e-9 * path.unit


def _has_levelled(points: list[tuple[float, float]], cutoff: float) -> bool:
    """Whether r's changes over ever longer strides are dying away, far short of the cutoff."""
    if len(points) < 4:
        return False
    (first, _), (second, _), (last, _) = points[-3:]
    return abs(last - second) < min(abs(second - first) / 2, 1e-2 * (cutoff - last))


def _is_closed(path: _Path, inside: float, outside: float, beyond: float) -> bool:
    """Whether the bracket is as narrow as it needs to be, or as doubles allow."""
    if outside - inside <= (1e-2 if math.isnan(beyond) else 1e-9) * outside:
        return True
    far = path(outside)
    return abs(far - (path(inside) if inside > 0 else path.estimate)) <= math.ulp(far)


def _interpolate(points: list[tuple[float, float]], slope: float | None, r: float) -> float:
    """t at r, from a parabola through the last three (r, t); `slope` is dt/dr at the origin."""
    (r1, t1), (r2, t2) = points[-2:]
    if r1 == r2:
        return math.nan
    secant = (t2 - t1) / (r2 - r1)
    r0, t0 = points[-3] if len(points) > 2 else points[0]
    if r0 == r2:
        return math.nan
    earlier = (t1 - t0) / (r1 - r0) if r1 != r0 else secant if slope is None else slope
    return t2 + (r - r2) * (secant + (r - r1) * (secant - earlier) / (r2 - r0))
