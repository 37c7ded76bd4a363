"""Telling a kink in a user's log-likelihood from a curvature."""

import math

from akaike._inference.covariance import Covariance
from akaike._inference.likelihood import Likelihood


def without_kinks(likelihood: Likelihood, covariance: Covariance) -> Covariance:
    """The same, but with infinite errors for parameters along which ℓ is no parabola."""
    stderr = [
        math.inf if 0 < spread < math.inf and _is_kinked(likelihood, name, spread) else spread
        for name, spread in zip(likelihood.free, covariance.stderr, strict=True)
    ]
    return Covariance(covariance.factor, stderr)


def _is_kinked(likelihood: Likelihood, name: str, stderr: float) -> bool:
    """Whether the curvature still depends on the step, at the shortest steps that show it."""
    params, peak = likelihood.params, likelihood.peak
    value, step = params[name], 0.1 * stderr
    # Shorter steps or smaller bends than these would show the rounding, and not ℓ.
    shortest, least = 1e3 * math.ulp(value), 1e-6 + 1e-13 * abs(peak) + 100 * likelihood.noise
    curvatures: list[float] = []
    while step > shortest:
        bend = sum(peak - likelihood({**params, name: value + d}) for d in (step, -step))
        if bend < 0.02:
            curvatures.append(bend * (stderr / step) ** 2)
            if bend < 16 * least:
                break
        step /= 4
    # A third guards against agreement by chance, unless its step was much of the parameter itself.
    last = curvatures[-3:] if 16 * step < 0.1 * abs(value) else curvatures[-2:]
    return len(last) > 1 and not max(last) < 1.5 * min(last)
