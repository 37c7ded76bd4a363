"""A likelihood around its maximum: what every kind of inference starts from."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from akaike._derived import LOCATIONS, mapped

if TYPE_CHECKING:
    from akaike._estimator import Estimator


class Likelihood:
    """An estimator, its checked data, and the maximum `peak` that was found at `params`."""

    def __init__(
        self,
        estimator: Estimator,
        sample: Any,
        params: dict[str, float],
        fixed: Mapping[str, float],
        free: tuple[str, ...],
        peak: float,
    ) -> None:
        self.estimator, self.sample, self.params = estimator, sample, params
        self.fixed, self.free, self.peak = fixed, free, peak
        self.limits = {name: estimator.limits(sample, name) for name in free}
        #: The noise in ℓ beyond its rounding, once measuring the information has met any.
        self.noise = 0.0

    def interior(self) -> list[str]:
        """The estimated parameters that can move both ways."""
        ends = self.estimator.support_ends
        return [
            name
            for name, (low, high) in self.limits.items()
            if low < self.params[name] < high and name not in ends
        ]

    def moved(self, names: Sequence[str], values: Sequence[float]) -> dict[str, float]:
        """All the parameters, with `names` set to `values`."""
        params = self.params.copy()
        params.update(zip(names, values, strict=True))
        return params

    def without_offset(self) -> tuple[float, Likelihood]:
        """A nearer origin, if rounding would spoil differences, and the likelihood about it."""
        sample, params = self.sample, self.params
        # Under a transform, a location is not in the units of the data.
        names = [name for name in LOCATIONS if name in params and "lmbda" not in params]
        if (
            not names
            or sample is None
            or abs(params[names[0]]) < 100 * params.get("scale", sample.sd)
        ):
            return 0.0, self
        origin = params[names[0]]
        sample = mapped(sample, lambda x: x - origin)
        params = self.moved(names, [params[name] - origin for name in names])
        return origin, Likelihood(self.estimator, sample, params, self.fixed, self.free, self.peak)

    def allows(self, params: Mapping[str, float]) -> bool:
        """Whether the estimated parameters lie within their limits."""
        for name, (low, high) in self.limits.items():  # noqa: SIM110 (`all` costs as much as ℓ)
            if not low <= params[name] <= high:
                return False
        return True

    def __call__(self, params: Mapping[str, float]) -> float:
        """ℓ, and −inf past a limit."""
        return self.estimator.loglik(self.sample, params) if self.allows(params) else -math.inf
