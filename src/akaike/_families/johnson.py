"""Inference for Johnson SU, whose maximum often lies at or near a limit of its parameters.

Towards the shifted lognormal, |a| → ∞ and scale → 0. Towards the normal, b and scale → ∞. Both are
ordinary points of the closure that the fit searches, so inference works in that too.
"""

import math
from typing import Any, ClassVar

import numpy as np

from akaike._distributions import JohnsonSU
from akaike._distributions.base import POSITIVE, REAL
from akaike._estimator import Params
from akaike._families.covariance import at_a_limit
from akaike._families.estimator import FamilyEstimator
from akaike._inference.covariance import Covariance
from akaike._inference.information import observed_covariance
from akaike._inference.likelihood import Likelihood
from akaike._models.distribution import DistributionFitter
from akaike._models.sample import Sample
from akaike._result import Fit

_MAPS = DistributionFitter("johnson_su", tuple(JohnsonSU.ranges), {})


class _Closure:
    """The family by its median `loc` and its width `scale` there; see the kernel for the rest.

    Without `excess` it is the lognormal, and without `skew` as well the normal.
    """

    name = "johnson_limits"
    ranges: ClassVar = {"skew": REAL, "excess": POSITIVE, "loc": REAL, "scale": POSITIVE}

    def __new__(cls, skew: float, excess: float, loc: float, scale: float) -> Any:
        if not excess >= 0:
            raise ValueError(f"excess must not be negative, but is {excess}")
        return JohnsonSU(*_MAPS.from_closure([skew, excess, loc, scale]))


_CLOSURE = FamilyEstimator(_Closure)  # type: ignore[arg-type]


class JohnsonEstimator(FamilyEstimator):
    """Maximum likelihood for Johnson SU."""

    def equivalent(self, fit: Fit, sample: Sample) -> Fit:
        if fit._fixed not in ({}, {"a": 0}):
            return fit
        values = _MAPS.to_closure(list(fit.params.values()))
        params = dict(zip(_CLOSURE.param_names, values, strict=True))
        if fit.status == "boundary":
            params["excess"] = 0.0
        fixed = {"skew": 0.0} if fit._fixed else {}
        return Fit(_CLOSURE, sample, params, fixed, fit.loglik, sample.n_obs, fit.status)

    def known_cov(self, fit: Fit, sample: Sample) -> Covariance | None:
        runaways = _runaways(fit)
        if fit._fixed:
            if not runaways:
                return None
            held = ["scale", "a"] if "loc" in runaways else ["scale"]
            return at_a_limit(_around(fit, sample), held, runaways)
        wider = _around(self.equivalent(fit, sample), sample)
        # At the normal, the family's parameters are no smooth function of the skew.
        measured = (
            at_a_limit(wider, ["skew"], []) if "b" in runaways else observed_covariance(wider)
        )
        factor = (_jacobian(wider.params) @ measured.factor).tolist()
        is_flat = math.inf in measured.stderr
        stderr = [
            math.nan if name in runaways else math.inf if is_flat else math.hypot(*row)
            for name, row in zip(fit.free, factor, strict=True)
        ]
        covariance = Covariance(factor, stderr)
        covariance.source = wider, measured.factor
        return covariance

    def rivals(self, fit: Fit, sample: Sample, depth: float) -> list[Fit]:
        wider = self.equivalent(fit, sample)
        return [
            Fit(self, sample, each.model.params, fit._fixed, each.loglik, sample.n_obs, each.status)
            for each in ([] if wider is fit else _CLOSURE.rivals(wider, sample, depth))
        ]

    def limit_drops(self, fit: Fit, name: str) -> dict[int, float]:
        if fit._fixed:
            return {}
        sample = fit._sample
        drops: dict[int, float] = {}
        for limit in ({"skew": 0.0, "excess": 0.0}, {"excess": 0.0}):
            try:
                best = _CLOSURE.estimate(sample, limit)
            except ValueError:
                continue
            # The normal lies beside the lognormals of both signs of skew.
            ways = {"a": (-1, 1), "b": (1,), "loc": (-1, 1), "scale": (-1, 1)}
            if "skew" not in limit:
                ways = {"a": (-1,) if best.params["skew"] > 0 else (1,), "scale": (-1,)}
            drops.update(dict.fromkeys(ways.get(name, ()), fit.loglik - best.loglik))
        return drops


def _around(fit: Fit, sample: Sample) -> Likelihood:
    return Likelihood(fit._estimator, sample, fit.params, fit._fixed, fit.free, fit.loglik)


def _runaways(fit: Fit) -> list[str]:
    """The estimates that only stand in for a limit."""
    if fit.status != "boundary" or "scale" in fit._fixed:
        return []
    a, b = fit.params["a"], fit.params["b"]
    if abs(a) > 2 * b:
        return ["scale", "a"]
    # At the normal, the mean is loc − a scale / b, which can settle only one of the two.
    return ["scale", "b"] + (["a", "loc"] if fit._fixed.keys().isdisjoint({"a", "loc"}) else [])


def _jacobian(wider: Params) -> np.ndarray:
    """The derivatives of the family's parameters by the closure's."""
    skew, excess, _, scale = wider.values()
    centre = np.array([skew, excess, 0.0, scale])
    steps = 1e-5 * np.array([math.sqrt(skew * skew + excess), excess, scale, scale])
    changes = [
        np.subtract(_MAPS.from_closure(centre + step), _MAPS.from_closure(centre - step))
        for step in np.diag(steps)
    ]
    return np.transpose(changes) / np.where(steps > 0, 2 * steps, 1)
