"""What the observations' own scores add: robust standard errors and Takeuchi's penalty."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from akaike._inference.covariance import Covariance
from akaike._inference.likelihood import Likelihood
from akaike._models.sample import Sample

_STEP = 1e-3  # in standard errors
_PIECE = 1 << 14  # observations whose scores are held at once


class Sandwich:
    """J⁻¹ I J⁻¹ and tr(J⁻¹ I), where I = Σ w s sᵀ over the observations' scores s.

    With J⁻¹ = F Fᵀ, the derivatives along the columns of F give the meat, Fᵀ I F. Parameters
    without a score, at a boundary or an end of the support, are held and cost 1.
    """

    def __init__(self, likelihood: Likelihood, observed: Covariance) -> None:
        if likelihood.sample is not None:
            likelihood.sample.need_values()
        free, interior = likelihood.free, likelihood.interior()
        self._stderr, self._rows = observed.stderr, [free.index(name) for name in interior]
        factor = np.array([observed.factor[row] for row in self._rows], ndmin=2)
        if likelihood.estimator.support_ends and interior:
            factor = np.linalg.qr(factor.T)[1].T  # drops the ends' columns
        if observed.source is not None:
            likelihood, interior = observed.source[0], list(observed.source[0].free)
            self._factor, factor = factor, np.array(observed.source[1])
        else:
            self._factor = factor = factor.compress(factor.any(axis=0), axis=1)
        self._meat = _meat(likelihood, interior, factor) if factor.size else np.empty((0, 0))
        self.penalty = float(self._meat.trace()) + len(free) - len(self._meat)

    @cached_property
    def covariance(self) -> Covariance:
        values, vectors = np.linalg.eigh(self._meat)
        robust = np.zeros((len(self._stderr), len(values)))
        robust[self._rows] = self._factor.dot(vectors * np.sqrt(np.maximum(values, 0)))
        factor, stderr = robust.tolist(), [math.nan] * len(robust)
        for row in self._rows:
            is_known = math.isfinite(self._stderr[row])
            stderr[row] = math.hypot(*factor[row]) if is_known else self._stderr[row]
        return Covariance(factor, stderr)


def _meat(likelihood: Likelihood, names: list[str], factor: np.ndarray) -> np.ndarray:
    """Σ w d dᵀ, for the derivatives d of each observation's term along the columns of `factor`."""
    exact = []
    for piece in _pieces(likelihood):
        slopes = likelihood.estimator.term_slopes(piece, likelihood.params, names, factor.T)
        if slopes is None:
            return _meat_by_differences(likelihood, names, factor)
        exact.append(_outer(slopes, piece))
    return sum(exact[1:], exact[0])


def _meat_by_differences(
    likelihood: Likelihood, names: list[str], factor: np.ndarray
) -> np.ndarray:
    centre = [likelihood.params[name] for name in names]
    rows = factor.tolist()
    units = [max(map(abs, row)) or math.inf for row in rows]
    offset = max(abs(value) / unit for value, unit in zip(centre, units, strict=True))
    sizes, middle = (
        np.full(factor.shape[1], max(_STEP, math.cbrt(2e-16 * offset))),
        np.array(centre),
    )
    for _ in range(12):
        steps = (middle + (factor * sizes).T) - middle
        ends = [
            (likelihood.moved(names, up), likelihood.moved(names, down))
            for up, down in zip((middle + steps).tolist(), (middle - steps).tolist(), strict=True)
        ]
        with np.errstate(all="ignore"):
            products: Any = sum(_products(likelihood, piece, ends) for piece in _pieces(likelihood))
        if math.isfinite(products.trace()):
            break
        sizes[~np.isfinite(products.diagonal())] /= 4
    else:
        if likelihood.estimator.terms(likelihood.sample, likelihood.params) is None:
            raise ValueError(
                "TIC and robust errors need one log-likelihood term per observation, "
                f"but {likelihood.estimator.name} gives only their sum"
            )
        raise ValueError("the observations' log-likelihoods are not finite around the estimate")
    if offset < 1e5 * min(abs(x) / u for row, u in zip(rows, units, strict=True) for x in row if x):
        return products / np.multiply.outer(2 * sizes, 2 * sizes)  # The steps kept seven digits.
    # Rounding bent the steps: they are F B, where B is only nearly diagonal.
    bend = np.linalg.lstsq((factor.T / units).T, (steps / units).T, rcond=0)[0]
    unbend = np.linalg.inv(2 * bend)
    return unbend.T @ products @ unbend


def _pieces(likelihood: Likelihood) -> Iterator[Any]:
    """The sample in runs that stay in the cache, where its terms can be found a run at a time."""
    sample = likelihood.sample
    if (
        sample is None
        or len(sample) <= _PIECE
        or sample.censoring is not None
        or not likelihood.estimator.independent
    ):
        yield sample
        return
    for first in range(0, len(sample), _PIECE):
        run = slice(first, min(first + _PIECE, len(sample)))
        weights = None if sample.weights is None else sample.weights[run]
        kept = np.arange(run.start, run.stop) if sample.kept is None else sample.kept[run]
        yield Sample(sample.values[run], weights, kept, None, sample.truncation)


def _products(
    likelihood: Likelihood, sample: Any, ends: list[tuple[dict[str, float], dict[str, float]]]
) -> np.ndarray:
    """Σ w c cᵀ, for the change c in each term between each pair of ends; NaN if one is too far."""

    def terms(params: dict[str, float]) -> Any:
        try:
            found = (
                likelihood.estimator.terms(sample, params) if likelihood.allows(params) else None
            )
        except ValueError:
            if sample is None:  # the user's own
                raise
            found = None
        return math.nan if found is None else found

    changes = [terms(up) - terms(down) for up, down in ends]
    failed = [isinstance(change, float) for change in changes]
    if any(failed):
        return np.diag(np.where(failed, math.nan, 0.0))
    return _outer(np.array(changes), sample)


def _outer(rows: np.ndarray, sample: Any) -> np.ndarray:
    if getattr(sample, "weights", None) is not None:
        rows *= np.sqrt(sample.weights)
    return rows.dot(rows.T)
