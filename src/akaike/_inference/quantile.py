"""A fitted distribution's quantile, and its interval by the delta method or a profile."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from akaike._errors import FitError
from akaike._inference.covariance import Covariance
from akaike._inference.intervals import Interval, end_cutoff, normal_cutoff, wald_interval
from akaike._inference.kinked_quantiles import exact_interval
from akaike._inference.likelihood import Likelihood
from akaike._inference.profile import rivals
from akaike._inference.quantile_profile import STEP, Quantile, QuantileProfile

if TYPE_CHECKING:
    from akaike._result import Fit


@np.errstate(all="ignore")
def quantile_interval(
    fit: Fit, likelihood: Likelihood, p: float, level: float, method: str
) -> Interval:
    if method != "profile":
        origin, near = likelihood.without_offset()
        quantile = _quantile_function(near, p)
        stderr, _ = _stderr_and_step(near, fit._covariance, quantile)
        if math.inf in fit._covariance.stderr:
            stderr = math.inf
        return wald_interval(origin + quantile(near.params), stderr, level)
    cutoff = normal_cutoff(level)
    if likelihood.free and set(likelihood.free) <= set(likelihood.estimator.support_ends):
        cutoff = end_cutoff(level, likelihood.sample.n_obs, len(likelihood.free))
    low, high = _profiled(fit, likelihood, p, level, cutoff)
    for rival, around, left in rivals(fit, likelihood, cutoff):
        with contextlib.suppress(FitError):
            ends = _profiled(rival, around, p, level, left)
            low, high = min(low, ends[0]), max(high, ends[1])
    return low, high


def _profiled(fit: Fit, likelihood: Likelihood, p: float, level: float, cutoff: float) -> Interval:
    """The interval around one maximum."""
    origin, likelihood = likelihood.without_offset()
    quantile = _quantile_function(likelihood, p)
    ends = exact_interval(likelihood, p, level)
    if ends is None:
        stderr, step = _stderr_and_step(likelihood, fit._covariance, quantile)
        profile = QuantileProfile(likelihood, fit._covariance, quantile, stderr, step)
        ends = profile.end(-math.inf, cutoff, origin), profile.end(math.inf, cutoff, origin)
    return origin + ends[0], origin + ends[1]


def _stderr_and_step(
    likelihood: Likelihood, covariance: Covariance, quantile: Quantile
) -> tuple[float, float]:
    """The delta method's error, and the share of it over which differences are to be taken."""
    stderr = _delta_stderr(likelihood, covariance, quantile, STEP)
    # Differences need longer steps where q is so far from zero that its rounding shows.
    rounding = 20 * math.ulp(quantile(likelihood.params))
    step = min(math.cbrt(rounding / stderr), 0.25) if stderr else 0.25
    return _delta_stderr(likelihood, covariance, quantile, step) if step > STEP else stderr, step


def _quantile_function(likelihood: Likelihood, p: float) -> Quantile:
    """q = loc + scale z, where the costly z depends on the other parameters alone."""
    build, params = likelihood.estimator.build, likelihood.params
    standard = {} if "lmbda" in params else {"loc": 0.0, "scale": 1.0}
    standard = {name: value for name, value in standard.items() if name in params}
    shapes = [name for name in params if name not in standard]

    @cache
    def standardised(*values: float) -> float:
        model = build({**standard, **dict(zip(shapes, values, strict=True))})
        return float(model._quantile(np.array([p]))[0] if standard else model.ppf(p))

    def quantile(params: Mapping[str, float]) -> float:
        z = standardised(*map(params.__getitem__, shapes)) if shapes else standardised()
        return params.get("loc", 0.0) + params["scale"] * z if standard else z

    if not math.isfinite(quantile(params)):
        raise ValueError(f"the quantile at p = {p} overflows; choose a p further from 0 and 1")
    return quantile


def _delta_stderr(
    likelihood: Likelihood,
    covariance: Covariance,
    quantile: Quantile,
    step: float,
) -> float:
    """‖Fᵀ∇q‖, by differences along the columns of F."""
    free, params, slopes = likelihood.free, likelihood.params, []
    room = dict.fromkeys(free, math.inf)
    for name in likelihood.interior():
        low, high = likelihood.limits[name]
        room[name] = min(params[name] - low, high - params[name])
    for column in zip(*covariance.factor, strict=True):
        moves = dict(zip(free, column, strict=True))
        size = step / max(1.0, *(abs(moves[name]) / room[name] for name in free))
        up, down = (
            quantile(likelihood.moved(free, [params[name] + signed * moves[name] for name in free]))
            for signed in (size, -size)
        )
        slopes.append((up - down) / (2 * size))
    return math.hypot(*slopes)
