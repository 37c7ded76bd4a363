"""A fitted distribution's quantile, and its interval by the delta method or a profile."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cache

import numpy as np

from akaike._inference.covariance import Covariance
from akaike._inference.intervals import Interval, wald_interval
from akaike._inference.kinked_quantiles import exact_interval
from akaike._inference.likelihood import Likelihood
from akaike._inference.quantile_profile import STEP, Quantile, QuantileProfile


@np.errstate(all="ignore")
def quantile_interval(
    likelihood: Likelihood, covariance: Covariance, p: float, level: float, method: str
) -> Interval:
    origin, likelihood = likelihood.without_offset()
    quantile = _quantile_function(likelihood, p)
    estimate = quantile(likelihood.params)
    if not math.isfinite(estimate):
        raise ValueError(f"the quantile at p = {p} overflows; choose a p further from 0 and 1")
    stderr = _delta_stderr(likelihood, covariance, quantile, STEP)
    # Differences need longer steps where q is so far from zero that its rounding shows.
    step = min(math.cbrt(20 * math.ulp(estimate) / stderr), 0.25) if stderr else 0.25
    if step > STEP:
        stderr = _delta_stderr(likelihood, covariance, quantile, step)
    if method != "profile":
        if math.inf in covariance.stderr:
            stderr = math.inf
        low, high = wald_interval(estimate, stderr, level)
    elif exact := exact_interval(likelihood, p, level):
        low, high = exact
    else:
        profile = QuantileProfile(likelihood, covariance, quantile, stderr, step)
        low, high = profile.interval(level, origin)
    return origin + low, origin + high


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
        z = standardised(*[params[name] for name in shapes])
        return params.get("loc", 0.0) + params["scale"] * z if standard else z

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
