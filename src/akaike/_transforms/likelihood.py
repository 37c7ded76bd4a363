"""The likelihood of a model of transformed data, on the original scale."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from akaike._errors import FitError
from akaike._estimator import Estimator, Params
from akaike._inference.covariance import Covariance
from akaike._models.power_fit import LogView, PowerFitter
from akaike._models.sample import Sample
from akaike._models.transform import MET_OVERFLOW
from akaike._result import Fit
from akaike._transforms.maps import KINDS, PowerTransform
from akaike._transforms.model import TransformedModel, cut_points

if TYPE_CHECKING:
    from akaike._transforms.transformed import Transformed


def transform_sample(transform: PowerTransform, sample: Sample) -> Sample:
    """The sample on the transformed scale. Its values lie in the domain."""
    z = np.empty(len(sample))
    if transform._map.run(sample.values, z, False) & MET_OVERFLOW:
        raise FitError(f"{transform!r} overflows on {sample.name}")
    truncation = sample.truncation
    if truncation is not None:
        low, high = cut_points(transform, truncation).tolist()
        truncation = None if (low, high) == (-math.inf, math.inf) else (low, high)
    result = Sample(z, sample.weights, sample.kept, sample.censoring, truncation, "z")
    if result.sd < 1e-9 * abs(result.mean) and sample.sd > 1e-6 * abs(sample.mean):
        raise FitError(f"{transform!r} leaves too few digits to tell the values apart")
    return result


def log_jacobian(transform: PowerTransform, sample: Sample, n_dropped: int) -> float:
    """Σ log dz/dy over the terms that are densities: the exact values after the first dropped."""
    if sample.censoring is not None:
        slopes = transform._map.log_slopes(sample.values) * (sample.censoring == 0)
        return float(slopes.sum() if sample.weights is None else slopes @ sample.weights)
    return transform._map.log_jacobian(sample.values[n_dropped:] if n_dropped else sample)


def rough_lmbda_stderr(view: LogView, sample: Sample) -> float:
    """The standard error that λ would have if the logs were normal."""
    return 1 / (view.spread * math.sqrt(1.5 * sample.n_obs))


def without_lmbda(params: Params) -> dict[str, float]:
    return {name: value for name, value in params.items() if name != "lmbda"}


class Centered(Estimator):
    """A `Transformed` as it was fitted. Its parameters have a meaning only about one centre.

    `inner` is the estimator of the inner fit, whose likelihood leaves out the first `n_dropped`
    values. A `center` of None is the textbook form.
    """

    def __init__(
        self, spec: Transformed, inner: Estimator, center: float | None, n_dropped: int
    ) -> None:
        self.spec, self.inner, self.center, self.n_dropped = spec, inner, center, n_dropped
        self.name = spec.name

    @property
    def param_names(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("lmbda", *self.inner.param_names)

    @property
    def independent(self) -> bool:  # type: ignore[override]
        return self.inner.independent

    @property
    def support_ends(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.inner.support_ends

    def transform(self, lmbda: float) -> PowerTransform:
        return KINDS[self.spec.kind](lmbda, self.center)

    def build(self, params: Params) -> TransformedModel:
        base = self.inner.build(without_lmbda(params))
        return TransformedModel(self.transform(params["lmbda"]), base)

    def estimate(self, sample: Sample, fixed: Params) -> Fit:
        spec = self.spec
        if self.center is None or not spec.has_sums(sample, fixed):
            return spec.search(sample, fixed, self)
        fitter = PowerFitter(spec.code, *spec.range_of(fixed), self.center)
        return spec.estimate(sample, fixed, fitter)

    def refit(self, sample: Sample, fixed: Params, start: Params) -> Fit:
        return self.spec.search(sample, fixed, self, start["lmbda"])

    def inner_fit(self, sample: Sample, lmbda: float, fixed: Params) -> Fit:
        """The fit of the inner model to the transformed values."""
        z = transform_sample(self.transform(lmbda), sample)
        return self.inner.estimate(z, without_lmbda(fixed))

    def loglik(self, sample: Sample, params: Params) -> float:
        sample.need_values()
        try:
            transform = self.transform(params["lmbda"])
            z = transform_sample(transform, sample)
        except ValueError:
            return -math.inf
        inner = self.inner.loglik(z, without_lmbda(params))
        return inner + log_jacobian(transform, sample, self.n_dropped)

    def terms(self, sample: Sample, params: Params) -> np.ndarray | None:
        transform = self.transform(params["lmbda"])
        terms = self.inner.terms(transform_sample(transform, sample), without_lmbda(params))
        if terms is None:
            return None
        slopes = transform._map.log_slopes(sample.values[self.n_dropped :])
        return terms + (slopes if sample.censoring is None else slopes * (sample.censoring == 0))

    def limits(self, sample: Sample, name: str) -> tuple[float, float]:
        if name == "lmbda":
            return self.spec.bounds
        if name in self.inner.support_ends:  # The data's own ends move with λ.
            return -math.inf, math.inf
        return self.inner.limits(sample, name)

    def rough_stderr(self, sample: Sample, params: Params) -> Params:
        inner = self.inner.rough_stderr(sample, without_lmbda(params))
        return {"lmbda": rough_lmbda_stderr(LogView(self.spec.code, sample), sample), **inner}

    def _is_plain_normal(self, fit: Fit, sample: Sample) -> bool:
        return self.center is not None and self.spec.has_sums(sample, fit._fixed)

    def known_cov(self, fit: Fit, sample: Sample) -> Covariance:
        """cov = cov(θ | λ) + var(λ) (dθ/dλ)(dθ/dλ)ᵀ along the profile.

        That is the inverse of the observed information, but it needs no second difference in θ,
        whose estimates may grow exponentially with λ.
        """
        lmbda, names = fit.params["lmbda"], [name for name in fit.free if name != "lmbda"]
        view = LogView(self.spec.code, sample)
        if self._is_plain_normal(fit, sample):
            error = fit.params["scale"] / math.sqrt(sample.n_obs)
            given = Covariance([[error, 0.0], [0.0, error * math.sqrt(0.5)]])

            def along(power: float) -> tuple[float, ...]:
                return view.at(power, self.center or 0.0)
        else:
            given = self.inner_fit(sample, lmbda, fit._fixed)._covariance

            def along(power: float) -> tuple[float, ...]:
                inner = self.inner_fit(sample, power, fit._fixed)
                loglik = inner.loglik + log_jacobian(self.transform(power), sample, self.n_dropped)
                return loglik, *(inner.params[name] for name in names)

        if "lmbda" in fit._fixed:
            return given
        error, slopes = math.nan, [0.0] * len(names)
        if self.spec.bounds[0] < lmbda < self.spec.bounds[1]:
            error = rough_lmbda_stderr(view, sample)
            # A likelihood with kinks shows its curvature only over a long step.
            step = 1.0 if self.inner.name == "laplace" else 0.05
            error = _profile_stderr(along, lmbda, error, step)
        if math.isfinite(error):
            pairs = zip(along(lmbda + 1e-3 * error), along(lmbda - 1e-3 * error), strict=True)
            slopes = [
                500 * (high - low) if math.isfinite(high - low) else 0.0 for high, low in pairs
            ]
            del slopes[0]
        width = len(given.factor[0]) if given.factor else 0
        factor = [[error if math.isfinite(error) else 0.0, *[0.0] * width]]
        factor += [[slope, *row] for slope, row in zip(slopes, given.factor, strict=True)]
        stderr = [math.hypot(*pair) for pair in zip(slopes, given.stderr, strict=True)]
        return Covariance(factor, [error, *stderr])

    def known_profile(self, fit: Fit, name: str) -> Callable[[float], float] | None:
        sample, lmbda = fit._sample, fit.params["lmbda"]
        if not self._is_plain_normal(fit, sample):
            return None
        view, center = LogView(self.spec.code, sample), self.center or 0.0
        bounds = self.spec.range_of(fit._fixed)

        def drop(value: float) -> float:
            if name == "lmbda":
                return fit.loglik - view.at(value, center)[0]
            held = (value, math.nan) if name == "loc" else (math.nan, value)
            return fit.loglik - view.peak_given(center, *held, lmbda, *bounds)

        return drop

    def sampler(
        self, sample: Sample, params: Params, rng: np.random.Generator
    ) -> Callable[[], Sample]:
        transform = self.transform(params["lmbda"])
        draw = self.inner.sampler(transform_sample(transform, sample), without_lmbda(params), rng)

        def draw_y() -> Sample:
            # The model may put mass where no y maps. Independent values there are drawn again.
            y = transform.inverse(draw().values, out_of_range="nan")
            for _ in range(50 if self.independent else 0):
                outside = ~np.isfinite(y)
                if not outside.any():
                    break
                y[outside] = transform.inverse(draw().values[outside], out_of_range="nan")
            if len(y) != len(sample):
                return Sample(y, truncation=sample.truncation)
            return Sample(y, None, sample.kept, None, sample.truncation)

        return draw_y

    def tails(self, sample: Sample, params: Params) -> tuple[np.ndarray, np.ndarray]:
        z = transform_sample(self.transform(params["lmbda"]), sample)
        return self.inner.tails(z, without_lmbda(params))


def _profile_stderr(
    along: Callable[[float], tuple[float, ...]], lmbda: float, error: float, share: float
) -> float:
    """1 / √(−ℓ″), by a difference over `share` of the result; inf where the profile is flat."""
    peak = along(lmbda)[0]
    for _ in range(30):
        step = share * error
        try:
            fall = 2 * peak - along(lmbda - step)[0] - along(lmbda + step)[0]
        except ValueError:
            error /= 4
            continue
        guess, error = error, step / math.sqrt(fall) if fall > 0 else 4 * error
        if 0.5 < error / guess < 2:
            return error
    return math.inf
