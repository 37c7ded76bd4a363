"""Confidence intervals: Wald's, and the ends of a profile likelihood."""

import contextlib
import math
import warnings
from collections.abc import Callable
from functools import lru_cache

from akaike._errors import FitError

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


def warn_of_break(name: str, value: float, stacklevel: int) -> None:
    warnings.warn(
        f"the profile of {name} is still within the cutoff at {value:.6g}, where "
        "refits find no maximum; the interval is extended to the limit",
        stacklevel=stacklevel,
    )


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

    def time_to(self, value: float) -> float:
        """The t of a value, from a finite estimate."""
        distance = abs(value - self.estimate)
        if self.unit == math.inf:
            return distance
        if math.isinf(self.limit):
            return self.unit * math.log1p(distance / self.unit)
        return -self.unit * math.log1p(max(-distance / self.unit, -1 + 1e-16))


def cut_profile(
    drop: Drop,
    estimate: float,
    stderr: float,
    limits: Interval,
    cutoff: float,
    first: float | None = None,
) -> float:
    """Where r = √(2 drop) reaches `cutoff` on the way to the first of `limits`; or else that limit.

    It solves r(t) = cutoff by inverse interpolation within a bracket, from the value `first`, or
    else from the end of Wald's interval.
    """
    path = _Path(estimate, *limits)
    if path.estimate == path.limit:
        return path.limit
    slope = stderr if 0 < stderr < math.inf else None
    if slope is not None:
        t = max(
            cutoff * slope if first is None else path.time_to(first), 2 * math.ulp(path.estimate)
        )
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
            if is_far and outside == math.inf and _has_levelled(path, points, cutoff):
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


def past_dips(
    drop: Drop, seen: list[Interval], estimate: float, end: float, limits: Interval, cutoff: float
) -> float:
    """`end`; or a further one, if r is flattening there and comes back under the cutoff.

    `seen` holds the values and drops by which `end` was found.
    """
    if end in (limits[0], estimate) or math.isinf(estimate) or len(seen) < 2:
        return end
    path = _Path(estimate, *limits)
    (t1, r1), (t2, r2) = ((path.time_to(x), math.sqrt(2 * max(fall, 0))) for x, fall in seen[-2:])
    t = first = path.time_to(end)
    if t1 == t2 or not (r2 - r1) / (t2 - t1) < 0.8 * cutoff / first:
        return end
    r, last = cutoff, 0.0
    while cutoff <= r < 3 * cutoff and t < min(30 * first, 6 * path.unit):
        t *= 1.1 if r < last else 1.4
        last, r = r, _root(drop, path(t))
    if r < cutoff:
        left = math.sqrt(cutoff * cutoff - r * r)
        with contextlib.suppress(BrokenProfile):
            return cut_profile(lambda x: drop(x) - r * r / 2, path(t), first / cutoff, limits, left)
    return end


def _is_linear(path: _Path, t: float) -> bool:
    return math.isfinite(path.estimate) and t < 1e-9 * path.unit


def _has_levelled(path: _Path, points: list[tuple[float, float]], cutoff: float) -> bool:
    """Whether r's changes over ever longer strides are dying away, far short of the cutoff."""
    if len(points) < 4:
        return False
    (first, _), (second, before), (last, now) = points[-3:]
    if abs(path(now) - path.estimate) > 30 * abs(path(before) - path.estimate):
        return abs(last - second) < 0.05 * (cutoff - last)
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
