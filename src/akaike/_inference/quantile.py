"""Confidence intervals for a quantile of a fitted distribution."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping

import numpy as np

from akaike._errors import FitError
from akaike._inference.covariance import Covariance
from akaike._inference.intervals import (
    Interval,
    cut_profile,
    end_cutoff,
    normal_cutoff,
    wald_interval,
)
from akaike._inference.likelihood import Likelihood
from akaike._optimizer.maximize import maximize

# How much harder the penalty pulls on the quantile than the data does.
_STIFFNESS = 4.0
_STEP = 1e-4  # for differences, in standard errors
_WAY_OUT = 'use method="delta", or a family with fewer parameters'


def quantile_interval(
    likelihood: Likelihood, covariance: Covariance, p: float, level: float, method: str
) -> Interval:
    origin, likelihood = likelihood.without_offset()

    def quantile(params: Mapping[str, float]) -> float:
        return float(likelihood.estimator.build(params).ppf(p))

    estimate = quantile(likelihood.params)
    if not math.isfinite(estimate):
        raise ValueError(f"the quantile at p = {p} overflows; choose a p further from 0 and 1")
    stderr = _delta_stderr(likelihood, covariance, quantile, _STEP)
    # Differences need longer steps where q is so far from zero that its rounding shows.
    step = min(math.cbrt(20 * math.ulp(estimate) / stderr), 0.25) if stderr else 0.25
    if step > _STEP:
        stderr = _delta_stderr(likelihood, covariance, quantile, step)
    if method != "profile":
        if math.inf in covariance.stderr:
            stderr = math.inf
        low, high = wald_interval(estimate, stderr, level)
    else:
        low, high = _Profile(likelihood, covariance, quantile, stderr, step).interval(level)
    return origin + low, origin + high


def _delta_stderr(
    likelihood: Likelihood,
    covariance: Covariance,
    quantile: Callable[[Mapping[str, float]], float],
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


class _Axis:
    """A coordinate u for one parameter, in which the estimate is at 0 and errors are near 1."""

    def __init__(self, likelihood: Likelihood, name: str, stderr: float) -> None:
        self.estimate = estimate = likelihood.params[name]
        self.low, self.high = low, high = likelihood.limits[name]
        if not 0 < stderr < math.inf:
            stderr = likelihood.estimator.rough_stderr(likelihood.sample, likelihood.params)[name]
        self.kind, self.unit = "linear", stderr
        self.bounds = (low - estimate) / stderr, (high - estimate) / stderr
        if high == math.inf and -math.inf < low < estimate:
            gap = estimate - low
            if math.isfinite(likelihood({**likelihood.params, name: math.inf})):
                # A limit such as df = inf is a model too, and the maximum may lie there.
                self.kind, self.unit = "reciprocal", 1 / math.sqrt(likelihood.sample.n_obs)
                self.bounds = -1 / gap / self.unit, math.inf
            else:
                self.kind, self.unit = "log", min(stderr / gap, 1.0)
                self.bounds = -math.inf, math.inf

    def __call__(self, u: float) -> float:
        step, gap = u * self.unit, self.estimate - self.low
        if self.kind == "linear":
            return min(max(self.estimate + step, self.low), self.high)
        if self.kind == "log":
            return self.low + gap * math.exp(min(step, 700.0))
        return self.low + 1 / (1 / gap + step) if 1 / gap + step > 0 else math.inf


class _Profile:
    """The profile likelihood of a quantile q.

    Wherever ℓ − (g(q) − target)² × stiffness / 2 is greatest, ℓ is also greatest among the
    parameters that share that q. So each target gives a point exactly on the profile, however soft
    the penalty, and the search is for the target whose point lies at the cutoff.
    """

    def __init__(
        self,
        likelihood: Likelihood,
        covariance: Covariance,
        quantile: Callable[[Mapping[str, float]], float],
        stderr: float,
        step: float,
    ) -> None:
        self.step = step
        self.likelihood, self.quantile, self.stderr = likelihood, quantile, stderr
        self.estimate = quantile(likelihood.params)
        for name in likelihood.interior():
            if not math.isfinite(covariance.stderr[likelihood.free.index(name)]):
                raise FitError(
                    f"cannot profile the quantile, since the data does not determine {name}; "
                    + _WAY_OUT
                )
        self.axes = [
            _Axis(likelihood, name, spread)
            for name, spread in zip(likelihood.free, covariance.stderr, strict=True)
        ]
        self.bounds = [axis.bounds for axis in self.axes]
        # Without bounds to keep, search in coordinates that are uncorrelated as well.
        self.mix = np.eye(len(self.axes))
        if (
            self.axes
            and np.isinf(self.bounds).all()
            and len(covariance.factor[0]) == len(self.axes)
        ):
            self.mix = np.array(covariance.factor) / np.array(covariance.stderr)[:, None]
        self.solved = {0.0: np.zeros(len(self.axes))}

    def interval(self, level: float) -> Interval:
        likelihood = self.likelihood
        if self.stderr == 0:
            return self.estimate, self.estimate
        cutoff = normal_cutoff(level)
        if set(likelihood.free) <= set(likelihood.estimator.support_ends):
            cutoff = end_cutoff(level, likelihood.sample.n_obs, len(likelihood.free))
        everywhere = -math.inf, math.inf
        targets = cut_profile(
            self.drop, 0.0, 1 + 1 / _STIFFNESS, everywhere, cutoff, "the quantile"
        )
        low, high = (self.end(target) for target in targets)
        return low, high

    def end(self, target: float) -> float:
        if math.isinf(target):
            return target
        self.drop(target)
        return self.quantile(self.params(self.solved[target]))

    def params(self, u: np.ndarray) -> dict[str, float]:
        values = [
            axis(value) for axis, value in zip(self.axes, (self.mix @ u).tolist(), strict=True)
        ]
        return self.likelihood.moved(self.likelihood.free, values)

    def drop(self, target: float) -> float:
        likelihood = self.likelihood

        def penalised(u: np.ndarray) -> float:
            params = self.params(u)
            loglik = likelihood(params)
            if not loglik > -math.inf:
                return -math.inf
            # Logarithmic far out, where a heavy tail's quantile grows by orders of magnitude.
            distance = 4 * math.asinh(0.25 * (self.quantile(params) - self.estimate) / self.stderr)
            return loglik - 0.5 * _STIFFNESS * (distance - target) ** 2

        def slopes(u: np.ndarray) -> list[float]:
            moves = self.step * np.eye(len(u))
            low, high = np.transpose(self.bounds)
            pairs = [((u + d).clip(low, high), (u - d).clip(low, high)) for d in moves]
            return [(penalised(a) - penalised(b)) / (a - b).sum() for a, b in pairs]

        grad = slopes if self.step > 10 * _STEP else None
        start = self.solved[min(self.solved, key=lambda known: abs(known - target))]
        best = maximize(penalised, start, grad=grad, bounds=self.bounds)
        restarts = 0
        # At a kink, or on the way to a limit, it is enough that starting afresh gains nothing.
        while not best.converged:
            before, best = best.value, maximize(penalised, best.x, grad=grad, bounds=self.bounds)
            if best.value - before < 1e-4:
                break
            restarts += 1
            if restarts == 3:
                raise FitError(f"cannot profile the quantile: {best.message}; {_WAY_OUT}")
        self.solved[target] = best.x
        return likelihood.peak - likelihood(self.params(best.x))
