"""Covariances that come from a formula, or that the observed information cannot give."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from akaike._families.incomplete import Parts, is_complete
from akaike._inference.covariance import Covariance
from akaike._inference.information import observed_covariance
from akaike._inference.likelihood import Likelihood
from akaike._models.distribution import gamma_shape_information


def _normal(n: float, loc: float, scale: float) -> list[list[float]]:
    return [[scale / math.sqrt(n), 0.0], [0.0, scale / math.sqrt(2 * n)]]


def _laplace(n: float, loc: float, scale: float) -> list[list[float]]:
    # The median is efficient, so the expected information holds.
    return [[scale / math.sqrt(n), 0.0], [0.0, scale / math.sqrt(n)]]


def _uniform(n: float, low: float, high: float) -> list[list[float]]:
    # The least and greatest of n have variance n w² / ((n + 1)² (n + 2)) and correlation 1 / n.
    stderr = (high - low) / (n + 1) * math.sqrt(n / (n + 2))
    correlation = min(1 / n, 1.0)
    return [[stderr, 0.0], [stderr * correlation, stderr * math.sqrt(1 - correlation**2)]]


def _pareto(n: float, shape: float, scale: float) -> list[list[float]]:
    # log(least value / scale) is exponential with rate n × shape, independently of the shape.
    return [[shape / math.sqrt(n), 0.0], [0.0, scale / (n * shape)]]


def _gamma(n: float, shape: float, scale: float) -> list[list[float]]:
    # The shape and the mean are orthogonal; shape and scale can be correlated past rounding.
    relative = 1 / math.sqrt(n * gamma_shape_information(shape))
    return [[shape * relative, 0.0], [-scale * relative, scale / math.sqrt(n * shape)]]


#: The rows of F in cov = F Fᵀ, from n and the parameters.
_FACTORS: dict[str, Callable[..., list[list[float]]]] = {
    "normal": _normal,
    "laplace": _laplace,
    "uniform": _uniform,
    "pareto": _pareto,
    "gamma": _gamma,
}


def at_a_limit(likelihood: Likelihood, held: list[str], runaways: list[str]) -> Covariance:
    """Where several parameters run off together, some are `held`, and none has an error."""
    for name in held:
        likelihood.limits[name] = (likelihood.params[name],) * 2
    covariance = observed_covariance(likelihood)
    for i, name in enumerate(likelihood.free):
        if name in runaways:
            covariance.stderr[i] = math.nan
    return covariance


def family_covariance(likelihood: Likelihood, status: str) -> Covariance | None:
    """The covariance of the estimates; None where it is simply the inverse observed information."""
    name, sample, params = likelihood.estimator.name, likelihood.sample, likelihood.params
    if status == "boundary" and name == "pearson7":
        return at_a_limit(likelihood, ["shape"], ["scale"])
    if not is_complete(sample):
        return _from_scores(likelihood) if name in ("laplace", "uniform", "pareto") else None
    if name not in _FACTORS or (name == "gamma" and likelihood.fixed):
        return None
    rows = zip(params, _FACTORS[name](sample.n_obs, *params.values()), strict=True)
    return Covariance([row for key, row in rows if key in likelihood.free])


def _curvature(
    likelihood: Likelihood, first: str, second: str, units: Mapping[str, float]
) -> float:
    """−∂²ℓ/∂first ∂second, each in its unit."""
    step, total = 0.01, 0.0
    for one, other in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        params = likelihood.params.copy()
        params[first] += one * step * units[first]
        params[second] += other * step * units[second]
        total -= one * other * likelihood(params)
    return total / (4 * step**2)


def _from_scores(likelihood: Likelihood) -> Covariance:
    """For a likelihood with kinks: where ℓ has them, the information is the sum of squared scores.

    An end of the support that sits on a value is exponentially distributed instead, with ℓ's
    slope there as its rate.
    """
    estimator, sample, params = likelihood.estimator, likelihood.sample, likelihood.params
    exact = Parts.of(sample).exact
    weights = np.ones(len(sample)) if sample.weights is None else sample.weights
    rough = estimator.rough_stderr(sample, params)
    size = len(likelihood.free)
    scores, cov, units, smooth = np.empty((size, len(sample))), np.zeros((size, size)), [], []
    for j, name in enumerate(likelihood.free):
        value = params[name]
        step = max(1e-5 * rough[name], 4 * math.ulp(value))
        on_edge = name in estimator.support_ends and value in (exact.low, exact.high)
        above = value if on_edge and name != "high" else value + step
        below = value if on_edge and name == "high" else value - step
        ends = [estimator.terms(sample, likelihood.moved([name], [at])) for at in (above, below)]
        scores[j] = np.subtract(*ends) * (rough[name] / (above - below))  # type: ignore[arg-type]
        units.append(rough[name])
        if weights @ scores[j] ** 2 < 1e-10:
            cov[j, j] = math.inf
        elif on_edge:
            cov[j, j] = (weights @ scores[j]) ** -2
        else:
            smooth.append(j)
    information = (scores[smooth] * weights) @ scores[smooth].T
    names = [likelihood.free[j] for j in smooth]
    for i, j in np.ndindex(information.shape):
        pair = {names[i], names[j]}
        if pair != {"loc"} and pair.isdisjoint(estimator.support_ends):
            information[i, j] = _curvature(likelihood, names[i], names[j], rough)
    if smooth and np.linalg.eigvalsh(information)[0] > 1e-8 * information.max():
        cov[np.ix_(smooth, smooth)] = np.linalg.inv(information)
    else:
        cov[smooth, smooth] = math.inf
    return Covariance.from_matrix(cov, units)
