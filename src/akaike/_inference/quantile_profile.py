"""The profile likelihood of a quantile, by climbs under a penalty."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from akaike._errors import FitError
from akaike._inference.covariance import Covariance
from akaike._inference.intervals import BrokenProfile, cut_profile, warn_of_break
from akaike._inference.likelihood import Likelihood
from akaike._inference.penalised import Axis, Penalised
from akaike._optimizer.callables import Ending, climb
from akaike._optimizer.maximize import MESSAGES

Quantile = Callable[[Mapping[str, float]], float]

# How much harder the penalty pulls on the quantile than the data does.
_STIFFNESSES = (4.0, 100.0)
STEP = 1e-4  # for differences, in standard errors
_WAY_OUT = 'use method="delta", or a family with fewer parameters'


class QuantileProfile:
    """The profile likelihood of a quantile q.

    Wherever ℓ − (g(q) − target)² × stiffness / 2 is greatest, ℓ is also greatest among the
    parameters that share that q. So each target gives a point exactly on the profile, however soft
    the penalty, and the search is for the target whose point lies at the cutoff.
    """

    def __init__(
        self,
        likelihood: Likelihood,
        covariance: Covariance,
        quantile: Quantile,
        stderr: float,
        step: float,
    ) -> None:
        self.step = step
        self.likelihood, self.quantile, self.stderr = likelihood, quantile, stderr
        self.estimate, spreads = quantile(likelihood.params), covariance.stderr
        for name in likelihood.interior():
            if not math.isfinite(spreads[likelihood.free.index(name)]):
                raise FitError(
                    f"cannot profile the quantile, since the data does not determine {name}; "
                    + _WAY_OUT
                )
        axes = [Axis(likelihood, *pair) for pair in zip(likelihood.free, spreads, strict=True)]
        k = len(axes)
        self.lower, self.upper = (np.array([axis.bounds[end] for axis in axes]) for end in (0, 1))
        inv_hessian = np.eye(k)
        mix = inv_hessian.tolist()
        if all(0 < spread < math.inf for spread in spreads) and k:
            rows = zip(covariance.factor, spreads, strict=True)
            root = [[entry / spread for entry in row] for row, spread in rows]
            # Without bounds to keep, search in coordinates that are uncorrelated as well.
            if all(axis.bounds == (-math.inf, math.inf) for axis in axes) and len(root[0]) == k:
                mix = root
                if k > 1 and axes[0].name != "loc":
                    # Triangular, so that few coordinates move the shape, which comes first.
                    mix = np.transpose(np.linalg.qr(np.transpose(root), mode="r")).tolist()
            elif not any(axis.is_reciprocal for axis in axes):
                inv_hessian = np.inner(root, root)
        self.penalised = Penalised(likelihood, axes, mix, quantile, stderr, step)
        self.centre = np.zeros(k), inv_hessian
        self.is_smooth = step <= 10 * STEP and not likelihood.estimator.support_ends
        #: For each target, the best u with the H there; and its r = √(2 drop) with its q.
        self.solved: dict[float, tuple[np.ndarray, np.ndarray]]
        self.reached: dict[float, tuple[float, float]]
        #: For each stiffness, the move in u for a unit target, and the H at the estimates.
        self.first: dict[float, tuple[np.ndarray, np.ndarray]] = {}

    def end(self, limit: float, cutoff: float, origin: float) -> float:
        if self.stderr == 0:
            return self.estimate
        # A soft penalty is the easiest to climb, but can jump over a dent in the profile.
        for stiffness in _STIFFNESSES:
            self.penalised.stiffness = stiffness
            self.solved, self.reached = {0.0: self.centre}, {0.0: (0.0, self.estimate)}
            cut = partial(cut_profile, self.drop, 0.0, 1 + 1 / stiffness, (limit, -limit), cutoff)
            try:
                target = cut()
                if math.isfinite(target) and (switch := self.return_to_bounds(target)):
                    target = cut(switch)
            except BrokenProfile as broken:
                [stop] = broken.args
                continue
            return target if math.isinf(target) else self.interpolate(target, cutoff)
        last = min(self.reached, key=lambda known: abs(known - stop))
        warn_of_break("the quantile", origin + self.reached[last][1], stacklevel=7)
        return limit

    def return_to_bounds(self, end: float) -> float | None:
        """Where the profile has left a bound that holds an estimate, staying on it may be better.

        If so, that branch replaces the one followed, and this is the target solved on it.
        """
        target = min(self.solved, key=lambda known: abs(known - end))
        u, lower, upper = self.solved[target][0], self.lower, self.upper
        left = ((lower == 0) | (upper == 0)) & (u != 0)
        if not (self.is_smooth and left.any()):
            return None
        self.penalised.target = target
        self.lower, self.upper = lower.copy(), upper.copy()
        self.lower[left] = self.upper[left] = 0
        try:
            best = self.climb_smooth(np.where(left, 0, u), self.solved[target][1])
        finally:
            self.lower, self.upper = lower, upper
        if best.stop != "converged" or best.value < self.penalised(u) + 1e-3:
            return None
        self.solved = {0.0: self.centre, target: (best.x, best.inv_hessian)}
        self.reached = {0.0: self.reached[0.0]}
        return target

    def interpolate(self, target: float, cutoff: float) -> float:
        """The q at the cutoff, by r: climbs meet the profile more exactly than their targets."""
        if min(abs(known - target) for known in self.reached) > 2e-3 * abs(target):
            self.drop(target)
        order = sorted(self.reached, key=lambda known: abs(known - target))
        (r, q), *others = (self.reached[known] for known in order)
        if abs(r - cutoff) < 0.01 * cutoff:  # or else the profile jumps here
            for other_r, other_q in others:
                if 1e-3 < abs(other_r - r) < math.inf:
                    return q + (cutoff - r) * (other_q - q) / (other_r - r)
        return q

    def forecast(self, near: float, target: float) -> tuple[np.ndarray, np.ndarray]:
        """The best u and the H for a target, to first order from one that has been solved."""
        start, inv_hessian = self.solved[near]
        if near:
            return start * (target / near), inv_hessian
        if self.penalised.stiffness not in self.first:
            slopes = self.penalised.first_slopes()
            way = inv_hessian.dot(slopes)
            pull = way / (1 / self.penalised.stiffness + way.dot(slopes))
            self.first[self.penalised.stiffness] = pull, inv_hessian - way[:, None] * pull
        pull, inv_hessian = self.first[self.penalised.stiffness]
        return pull * target, inv_hessian

    def drop(self, target: float) -> float:
        self.penalised.target = target
        near = min(self.solved, key=lambda known: abs(known - target))
        start, inv_hessian = self.solved[near]
        best = None
        if self.is_smooth:
            # Far out, a forecast can overshoot the support.
            if abs(target - near) < (0.3 * abs(near) or 5):
                best = self.climb_smooth(*self.forecast(near, target))
            if best is None or best.stop != "converged":
                best = self.climb_smooth(start, inv_hessian)
        if best is None or best.stop != "converged":
            best = self.climb_rough(start)
            best.inv_hessian = inv_hessian
        params = self.penalised.params(best.x)
        self.solved[target] = best.x, best.inv_hessian
        drop = self.likelihood.peak - self.likelihood(params)
        self.reached[target] = math.sqrt(2 * max(drop, 0)), self.quantile(params)
        return drop

    def central_slopes(self, u: np.ndarray) -> list[float]:
        ends, moves = (self.lower, self.upper), self.step * np.eye(len(u))
        pairs = [((u + d).clip(*ends), (u - d).clip(*ends)) for d in moves]
        return [(self.penalised(a) - self.penalised(b)) / (a - b).sum() for a, b in pairs]

    def climb_smooth(self, start: np.ndarray, inv_hessian: np.ndarray) -> Ending:
        """In standard units. A point δ off the profile lies only δ²/2 below it."""
        return climb(
            self.penalised, self.penalised.forward_slopes, None, start, self.lower, self.upper,
            max_iter=40, size=1, tolerance=1e-3, first_inv_hessian=inv_hessian,
        )  # fmt: skip

    def climb_rough(self, start: np.ndarray) -> Ending:
        """At a kink, or on the way to a limit, it is enough that starting afresh gains nothing."""
        value = -math.inf
        grad = self.central_slopes if self.step > 10 * STEP else None
        for _ in range(4):
            best = climb(self.penalised, grad, None, start, self.lower, self.upper, max_iter=150)
            if best.stop == "bad_start":
                break
            if best.stop == "converged" or best.value - value < 1e-4:
                return best
            start, value = best.x, best.value
        cause = MESSAGES.get(best.stop, "the likelihood is not finite")
        raise FitError(f"cannot profile the quantile: {cause}; {_WAY_OUT}")
