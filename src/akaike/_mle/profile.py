"""Profiles of the user's log-likelihood that start from the covariance, and not afresh."""

import math

import numpy as np

from akaike._inference.intervals import Drop
from akaike._optimizer.callables import Named, climb
from akaike._result import Fit


class LocalProfile:
    """The drop in ℓ at a value of one parameter, by a short climb in standard units.

    The others are their regression on this one, plus `others` · u. Where ℓ is too unlike the
    parabola that this assumes, `refit` takes over.
    """

    def __init__(
        self,
        fit: Fit,
        name: str,
        functions: Named,
        ranges: dict[str, tuple[float, float]],
        refit: Drop,
    ) -> None:
        self.functions, self.refit, self.peak = functions, refit, fit.loglik
        self.ranges, self.index = list(ranges.values()), list(ranges).index(name)
        self.centre = np.array(list(fit.params.values()))
        factor = np.zeros((len(ranges), fit.n_params))
        factor[[key in fit.free for key in ranges]] = fit._covariance.factor
        # Reflect the columns so that only the first moves this parameter.
        normal = factor[self.index] / fit.stderr[name]
        normal[0] += math.copysign(1.0, normal[0])
        factor -= factor.dot(normal)[:, None] * (normal / abs(normal[0]))
        self.own, self.others = factor[:, 0], factor[:, 1:].copy()
        self.others[self.index] = 0
        #: The best u and the H there, by distance in standard errors.
        self.solved = {0.0: (np.zeros(fit.n_params - 1), np.eye(fit.n_params - 1))}

    def __call__(self, value: float) -> float:
        distance = float((value - self.centre[self.index]) / self.own[self.index])
        origin = self.centre + distance * self.own
        origin[self.index] = value

        def loglik(u: np.ndarray) -> float:
            x = origin + self.others.dot(u)
            for each, (low, high) in zip(x.tolist(), self.ranges, strict=True):
                if not low <= each <= high:
                    return math.nan
            return self.functions.total(x)

        near, *further = sorted(self.solved, key=lambda known: abs(known - distance))
        start, inv_hessian = self.solved[near]
        if near and further[0] * near > 0:
            slope = (start - self.solved[further[0]][0]) / (near - further[0])
            start = start + (distance - near) * slope
        elif near:
            start = start * (distance / near) ** 2
        # A point δ short of the top is only δ²/2 below it.
        with np.errstate(all="ignore"):
            end = climb(
                loglik, None, None, start, None, None,
                max_iter=12 + len(start), size=1, tolerance=4e-3, first_inv_hessian=inv_hessian,
            )  # fmt: skip
        variances = end.inv_hessian.diagonal().tolist()
        if end.stop != "converged" or not 0.02 < min(variances) <= max(variances) < 1e4:
            return self.refit(value)
        self.solved[distance] = end.x, end.inv_hessian
        return self.peak - end.value
