"""The covariance that the observed information J gives.

The optimiser finds steps v, each a small share of a standard error, that are conjugate under J. So
J⁻¹ = Σ v vᵀ / (vᵀ J v), which is accurate in any units and under any correlation.
"""

import math
import sys
from collections.abc import Collection

import numpy as np

from akaike._inference.covariance import Covariance
from akaike._inference.likelihood import Likelihood
from akaike._optimizer.callables import measure_steps

_EPSILON = sys.float_info.epsilon


def observed_covariance(likelihood: Likelihood) -> Covariance:
    """The inverse of the observed information, with parameters at a boundary held there."""
    names = likelihood.interior()
    rows, errors = _measure(likelihood, names, ())
    if math.inf in errors and likelihood.sample is not None:
        # Logarithms straighten a ridge such as Pearson's scale² ∝ shape, whose bend hides a weak
        # curvature.
        limits = likelihood.limits
        positive = [name for name in names if limits[name][0] >= 0 and limits[name][1] == math.inf]
        if (
            len(positive) > 1
            and math.inf not in (other := _measure(likelihood, names, positive))[1]
        ):
            rows, errors = other
    if len(names) == len(likelihood.free):
        return Covariance(rows, errors)
    held = [0.0] * len(rows[0]) if rows else [], math.nan
    found = dict(zip(names, zip(rows, errors, strict=True), strict=True))
    factor, stderr = zip(*(found.get(name, held) for name in likelihood.free), strict=True)
    return Covariance(list(factor), list(stderr))


def _measure(
    likelihood: Likelihood, names: list[str], in_logs: Collection[str]
) -> tuple[list[list[float]], list[float]]:
    """The rows of F in J⁻¹ = F Fᵀ, and the standard errors, for `names`.

    F leaves out the directions along which ℓ is flat or is no parabola. A parameter that one of
    them moves has an infinite error. Those `in_logs` are stepped in log(θ/θ̂).
    """
    if not names:
        return [], []
    estimator = likelihood.estimator
    has_score = not in_logs and estimator.score(likelihood.sample, likelihood.params) is not None
    near = likelihood if has_score else likelihood.without_offset()[1]
    sample, params = near.sample, near.params

    def loglik(x: np.ndarray) -> float:
        moved = near.moved(names, x.tolist())
        for name in in_logs:
            moved[name] = params[name] * math.exp(moved[name])
        return near(moved)

    def score(x: np.ndarray) -> list[float]:
        slopes = estimator.score(sample, likelihood.moved(names, x.tolist()))
        return [slopes[name] if slopes else math.nan for name in names]

    rough = estimator.rough_stderr(sample, params)
    units = [params[name] if name in in_logs else 1.0 for name in names]
    centre = [0.0 if name in in_logs else params[name] for name in names]
    errors = [rough[name] / unit for name, unit in zip(names, units, strict=True)]
    limits = [(-50.0, 50.0) if name in in_logs else near.limits[name] for name in names]
    lower, upper = zip(*limits, strict=True)
    size = 0.0
    # The best size depends on the errors and the noise, so a poor guess costs a second round.
    while (wanted := _step_size(likelihood, centre, errors, has_score)) > 3 * size:
        size, known_noise = wanted, likelihood.noise
        steps, bends, noise = measure_steps(
            loglik, score if has_score else None, centre, lower, upper, errors, size, known_noise
        )
        is_misled, likelihood.noise = noise > known_noise, noise
        for j, bend in enumerate(bends):
            if bend:
                steps[j] = [move / math.sqrt(bend) for move in steps[j]]
                errors[j] = errors[j] if is_misled else abs(steps[j][j])

    columns = [step for step, bend in zip(steps, bends, strict=True) if bend]
    rows = [[unit * column[i] for column in columns] for i, unit in enumerate(units)]
    stderr = [math.hypot(*row) if bend else math.inf for row, bend in zip(rows, bends, strict=True)]
    for step, bend in zip(steps, bends, strict=True):
        if not bend:
            moves = {i: abs(move) / errors[i] for i, move in enumerate(step) if bends[i]}
            least = 1e-3 * max(moves.values(), default=0)
            for i in (i for i, move in moves.items() if move > least):
                stderr[i] = math.inf
    return rows, stderr


def _step_size(
    likelihood: Likelihood, centre: list[float], errors: list[float], has_score: bool
) -> float:
    """The share of a standard error that balances truncation against the rounding of ℓ and θ."""
    offset = max([abs(value) / error for value, error in zip(centre, errors, strict=True)])
    if has_score:
        return min(max(1e-4, math.cbrt(_EPSILON * offset + likelihood.noise)), 0.25)
    rounding = _EPSILON * (max(abs(likelihood.peak), 100) + 0.02 * offset)
    return max(min(8 * rounding**0.25, 0.125), min(8 * likelihood.noise**0.25, 4))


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
