"""Confidence intervals for a quantile of a fitted distribution."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from akaike._errors import FitError
from akaike._inference.covariance import Covariance
from akaike._inference.intervals import (
    BrokenProfile,
    Interval,
    cut_profile,
    end_cutoff,
    normal_cutoff,
    wald_interval,
    warn_of_break,
)
from akaike._inference.likelihood import Likelihood
from akaike._optimizer.callables import Ending, climb
from akaike._optimizer.maximize import MESSAGES

Quantile = Callable[[Mapping[str, float]], float]

# How much harder the penalty pulls on the quantile than the data does.
_STIFFNESSES = (4.0, 100.0)
_STEP = 1e-4  # for differences, in standard errors
_WAY_OUT = 'use method="delta", or a family with fewer parameters'


@np.errstate(all="ignore")
def quantile_interval(
    likelihood: Likelihood, covariance: Covariance, p: float, level: float, method: str
) -> Interval:
    origin, likelihood = likelihood.without_offset()
    quantile = _quantile_function(likelihood, p)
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
        low, high = _Profile(likelihood, covariance, quantile, stderr, step).interval(level, origin)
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


class _Axis:
    """A coordinate u for one parameter, in which the estimate is at 0 and errors are near 1."""

    def __init__(self, likelihood: Likelihood, name: str, stderr: float) -> None:
        self.estimate = estimate = likelihood.params[name]
        self.low, self.high = low, high = likelihood.limits[name]
        if not 0 < stderr < math.inf:
            stderr = likelihood.estimator.rough_stderr(likelihood.sample, likelihood.params)[name]
        self.kind, self.unit = "linear", stderr
        self.bounds = (low - estimate) / stderr, (high - estimate) / stderr
        if (
            high == math.inf
            and -math.inf < low < estimate
            and likelihood({**likelihood.params, name: low}) == -math.inf
        ):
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
        quantile: Quantile,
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
        self.lower, self.upper = (
            np.array([axis.bounds for axis in self.axes]).reshape(-1, 2).T.copy()
        )
        k = len(self.axes)
        rows = zip(covariance.factor, covariance.stderr, strict=True)
        # Without bounds to keep, search in coordinates that are uncorrelated as well.
        self.mix, inv_hessian = None, np.eye(k)
        if all(0 < spread < math.inf for spread in covariance.stderr) and k:
            root = np.array([[entry / spread for entry in row] for row, spread in rows])
            if np.isinf([self.lower, self.upper]).all() and root.shape == (k, k):
                # Triangular, so that few coordinates move the shape, which comes first.
                self.mix = np.transpose(np.linalg.qr(root.T, mode="r")) if k > 1 else root
            elif all(axis.kind != "reciprocal" for axis in self.axes):
                inv_hessian = root @ root.T
        self.centre = np.zeros(k), inv_hessian
        self.is_smooth = step <= 10 * _STEP and not likelihood.estimator.support_ends
        #: For each target, the best u with the H there, and the q.
        self.solved: dict[float, tuple[np.ndarray, np.ndarray]]
        self.reached: dict[float, float]
        self.stiffness: float

    def interval(self, level: float, origin: float) -> Interval:
        likelihood = self.likelihood
        if self.stderr == 0:
            return self.estimate, self.estimate
        cutoff = normal_cutoff(level)
        if set(likelihood.free) <= set(likelihood.estimator.support_ends):
            cutoff = end_cutoff(level, likelihood.sample.n_obs, len(likelihood.free))
        return self.end(-math.inf, cutoff, origin), self.end(math.inf, cutoff, origin)

    def end(self, limit: float, cutoff: float, origin: float) -> float:
        # A soft penalty is the easiest to climb, but can jump over a dent in the profile.
        for self.stiffness in _STIFFNESSES:
            self.solved, self.reached = {0.0: self.centre}, {0.0: self.estimate}
            try:
                target = cut_profile(
                    self.drop, 0.0, 1 + 1 / self.stiffness, (limit, -limit), cutoff
                )
            except BrokenProfile as broken:
                [stop] = broken.args
                continue
            return target if math.isinf(target) else self.interpolate(target)
        last = min(self.reached, key=lambda known: abs(known - stop))
        warn_of_break("the quantile", origin + self.reached[last], stacklevel=7)
        return limit

    def interpolate(self, target: float) -> float:
        """The q for a target, which is usually close beside one that has been solved."""
        near, far = sorted(self.reached, key=lambda known: abs(known - target))[:2]
        if abs(target - near) > 2e-3 * abs(target) or abs(target - near) > 0.1 * abs(far - near):
            self.drop(target)
            return self.reached[target]
        slope = (self.reached[far] - self.reached[near]) / (far - near)
        return self.reached[near] + slope * (target - near)

    def params(self, u: np.ndarray) -> dict[str, float]:
        moves = (u if self.mix is None else self.mix.dot(u)).tolist()
        params = self.likelihood.params.copy()
        for name, axis, move in zip(self.likelihood.free, self.axes, moves, strict=True):
            params[name] = axis(move)
        return params

    def distance(self, params: Mapping[str, float]) -> float:
        """g(q): logarithmic far out, where a heavy tail's quantile grows by orders of magnitude."""
        return 4 * math.asinh(0.25 * (self.quantile(params) - self.estimate) / self.stderr)

    def drop(self, target: float) -> float:
        start, inv_hessian = self.solved[min(self.solved, key=lambda known: abs(known - target))]
        penalised = _Penalised(self, target)
        best = penalised.climb_smooth(start, inv_hessian) if self.is_smooth else None
        if best is None or best.stop != "converged":
            best = penalised.climb_rough(start)
            best.inv_hessian = inv_hessian
        params = self.params(best.x)
        self.solved[target], self.reached[target] = (
            (best.x, best.inv_hessian),
            self.quantile(params),
        )
        return self.likelihood.peak - self.likelihood(params)


class _Penalised:
    """ℓ − (g(q) − target)² × stiffness / 2, as a function of u."""

    def __init__(self, profile: _Profile, target: float) -> None:
        self.profile, self.likelihood, self.target = profile, profile.likelihood, target

    def __call__(self, u: np.ndarray) -> float:
        self.params = self.profile.params(u)
        self.loglik = self.likelihood(self.params)
        if not self.loglik > -math.inf:
            return -math.inf
        self.miss = self.profile.distance(self.params) - self.target
        return self.loglik - 0.5 * self.profile.stiffness * self.miss**2

    def forward_slopes(self, u: np.ndarray) -> list[float]:
        """The gradient where the value was last found, with one pass over the data if it can be."""
        profile, likelihood, params = self.profile, self.likelihood, self.params
        score = likelihood.estimator.score(likelihood.sample, params)
        if math.inf in params.values():
            score = None
        step = max(1e-6, 3e-8 * math.sqrt(abs(self.loglik)), 0.01 * profile.step)
        slopes = []
        for i, (value, upper) in enumerate(zip(u.tolist(), profile.upper.tolist(), strict=True)):
            h = step if value + step < upper else -step
            u[i] = value + h
            moved, u[i] = profile.params(u), value
            if score is None:
                rise = likelihood(moved) - self.loglik
            else:
                rise = sum([score[name] * (moved[name] - params[name]) for name in likelihood.free])
            if not math.isfinite(rise):
                return [math.nan] * len(u)
            further = profile.distance(moved) - self.target - self.miss
            slopes.append((rise - profile.stiffness * self.miss * further) / h)
        return slopes

    def central_slopes(self, u: np.ndarray) -> list[float]:
        ends = self.profile.lower, self.profile.upper
        moves = self.profile.step * np.eye(len(u))
        pairs = [((u + d).clip(*ends), (u - d).clip(*ends)) for d in moves]
        return [(self(a) - self(b)) / (a - b).sum() for a, b in pairs]

    def climb_smooth(self, start: np.ndarray, inv_hessian: np.ndarray) -> Ending:
        """In standard units. A point δ off the profile lies only δ²/2 below it."""
        profile = self.profile
        return climb(
            self,
            self.forward_slopes,
            None,
            start,
            profile.lower,
            profile.upper,
            max_iter=40,
            size=1,
            tolerance=1e-3,
            first_inv_hessian=inv_hessian,
        )

    def climb_rough(self, start: np.ndarray) -> Ending:
        """At a kink, or on the way to a limit, it is enough that starting afresh gains nothing."""
        profile, value = self.profile, -math.inf
        grad = self.central_slopes if profile.step > 10 * _STEP else None
        for _ in range(4):
            best = climb(self, grad, None, start, profile.lower, profile.upper)
            if best.stop == "bad_start":
                break
            if best.stop == "converged" or best.value - value < 1e-4:
                return best
            start, value = best.x, best.value
        cause = MESSAGES.get(best.stop, "the likelihood is not finite")
        raise FitError(f"cannot profile the quantile: {cause}; {_WAY_OUT}")
