"""The profile likelihood of a parameter, and its interval."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from akaike._inference.covariance import Covariance
from akaike._inference.intervals import (
    BrokenProfile,
    Drop,
    Interval,
    cut_profile,
    end_cutoff,
    normal_cutoff,
    past_dips,
    warn_of_break,
)
from akaike._inference.likelihood import Likelihood

if TYPE_CHECKING:
    from akaike._result import Fit


@np.errstate(all="ignore")
def profile_intervals(
    fit: Fit, likelihood: Likelihood, names: Iterable[str], level: float
) -> dict[str, Interval]:
    """For each parameter, the least and greatest value that a likelihood-ratio test accepts."""
    intervals, cutoff = {}, normal_cutoff(level)
    others = list(rivals(fit, likelihood, cutoff))
    for name in names:
        own = cutoff
        if name in likelihood.estimator.support_ends:
            own = end_cutoff(level, likelihood.sample.n_obs, len(likelihood.free))
        low, high = _ends(fit, likelihood, name, own, (0, 1))
        for rival, around, left in others:
            if rival.params[name] < low:
                [low] = _ends(rival, around, name, left, (0,))
            elif rival.params[name] > high:
                [high] = _ends(rival, around, name, left, (1,))
        intervals[name] = low, high
    return intervals


def rivals(
    fit: Fit, likelihood: Likelihood, cutoff: float
) -> Iterator[tuple[Fit, Likelihood, float]]:
    """Each other maximum within the cutoff, its likelihood, and the cutoff that is left from it."""
    sample = likelihood.sample
    for rival in likelihood.estimator.rivals(fit, sample, cutoff * cutoff / 2):
        left = math.sqrt(cutoff * cutoff - 2 * (fit.loglik - rival.loglik))
        yield rival, rival._around(sample, "a profile interval"), left


def _ends(
    fit: Fit, likelihood: Likelihood, name: str, cutoff: float, sides: tuple[int, ...]
) -> list[float]:
    """The lower (0) or upper (1) ends of the interval around one maximum."""
    drop, stderr = profile(fit, likelihood, name), fit._covariance.stderr[fit.free.index(name)]
    at_limits, limits = likelihood.estimator.limit_drops(fit, name), likelihood.limits[name]
    estimate, first = fit.params[name], None
    ends: list[float] = []
    seen: list[Interval] = []

    def watched(value: float) -> float:
        seen.append((value, drop(value)))
        return seen[-1][1]

    for side in sides:
        end, onwards = limits[side], (limits[side], limits[1 - side])
        if 2 * at_limits.get(2 * side - 1, math.inf) > cutoff * cutoff:
            for is_last in (likelihood.sample is not None, True):
                seen.clear()
                try:
                    end = cut_profile(watched, estimate, stderr, onwards, cutoff, first)
                    break
                except BrokenProfile as broken:
                    if is_last:
                        warn_of_break(name, broken.args[0], stacklevel=6)
                        break
                    # A short climb on a user's likelihood has missed its top: use full refits.
                    drop = refitted(likelihood, fit._covariance, name)
            # Of a user's likelihood no other maxima are known, but its profile may show one.
            if likelihood.sample is None:
                end = past_dips(drop, seen, estimate, end, onwards, cutoff)
        ends.append(end)
        # A slight skew that lengthens one side shortens the other.
        if 0.99 * cutoff * stderr < abs(end - estimate) < 1.01 * cutoff * stderr:
            first = estimate - cutoff * stderr * (cutoff * stderr / (end - estimate))
    return ends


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
