"""What the observations' own scores add: robust standard errors and Takeuchi's penalty."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from akaike._inference.covariance import Covariance
from akaike._inference.likelihood import Likelihood
from akaike._models.sample import Sample

_STEP = 1e-3  # in standard errors
_PIECE = 1 << 14  # observations whose scores are held at once

Columns = list[tuple[float, ...]]


class Sandwich:
    """J⁻¹ I J⁻¹ and tr(J⁻¹ I), where I = Σ w s sᵀ over the observations' scores s.

    With J⁻¹ = F Fᵀ, the derivatives along the columns of F give the meat, Fᵀ I F. Parameters
    without a score, at a boundary or an end of the support, are held and cost 1.
    """

    def __init__(self, likelihood: Likelihood, observed: Covariance) -> None:
        if likelihood.sample is not None:
            likelihood.sample.need_values()
        free, interior = likelihood.free, likelihood.interior()
        self._observed, self._scored = observed, list(map(free.index, interior))
        rows = [observed.factor[i] for i in self._scored]
        if likelihood.estimator.support_ends and interior:
            rows = np.linalg.qr(np.transpose(rows))[1].T.tolist()  # drops the ends' columns
        columns = self._columns = list(zip(*rows))  # noqa: B905 (`strict` costs as much again)
        if observed.source is not None:
            likelihood, interior = observed.source[0], list(observed.source[0].free)
            columns = list(zip(*observed.source[1], strict=True))
        else:
            columns = self._columns = list(filter(any, columns))
        self._meat = _meat(likelihood, interior, columns) if columns else np.empty((0, 0))
        self.penalty = sum(self._meat.diagonal().tolist()) + len(free) - len(self._meat)

    def stderr(self) -> list[float]:
        stderr, ordinary = [math.nan] * len(self._observed.stderr), self._observed.stderr
        # In units of the ordinary errors, where nothing overflows.
        units = [ordinary[i] if 0 < ordinary[i] < math.inf else math.inf for i in self._scored]
        rows = np.array(self._columns).reshape(len(self._meat), len(units)) / units
        shares = rows.T.dot(self._meat).dot(rows).diagonal().tolist()
        for i, unit, share in zip(self._scored, units, shares, strict=True):
            stderr[i] = unit * math.sqrt(max(share, 0)) if unit < math.inf else ordinary[i]
        return stderr

    def matrix(self) -> np.ndarray:
        factor = np.zeros((len(self._observed.stderr), len(self._meat)))
        if self._columns:
            factor[self._scored] = np.transpose(self._columns)
        return Covariance(factor.tolist(), self.stderr()).matrix(self._meat)


def _meat(likelihood: Likelihood, names: list[str], columns: Columns) -> np.ndarray:
    """Σ w d dᵀ, for the derivatives d of each observation's term along the columns."""
    exact, moves = [], np.array(columns)
    for piece in _pieces(likelihood):
        slopes = likelihood.estimator.term_slopes(piece, likelihood.params, names, moves)
        if slopes is None:
            return _meat_by_differences(likelihood, names, columns)
        exact.append(_outer(slopes, piece))
    return sum(exact[1:], exact[0])


@np.errstate(all="ignore")
def _meat_by_differences(likelihood: Likelihood, names: list[str], columns: Columns) -> np.ndarray:
    params = likelihood.params
    units, offset, least = [], 0.0, 1.0
    for name, row in zip(names, zip(*columns, strict=True), strict=True):
        units.append(unit := max(map(abs, row)) or math.inf)
        offset = max(offset, abs(params[name]) / unit)
        least = min([least, *[abs(entry) / unit for entry in row if entry]])
    sizes = [max(_STEP, math.cbrt(2e-16 * offset))] * len(columns)
    for _ in range(12):
        ends = []
        for size, column in zip(sizes, columns, strict=True):
            up, down = params.copy(), params.copy()
            for name, move in zip(names, column, strict=True):
                up[name] += size * move
                down[name] -= up[name] - params[name]
            ends.append((up, down))
        pieces = [_products(likelihood, piece, ends) for piece in _pieces(likelihood)]
        products = sum(pieces[1:], pieces[0])
        squares = products.diagonal().tolist()
        if math.isfinite(sum(squares)):
            break
        sizes = [s if math.isfinite(q) else s / 4 for s, q in zip(sizes, squares, strict=True)]
    else:
        if likelihood.estimator.terms(likelihood.sample, likelihood.params) is None:
            raise ValueError(
                "TIC and robust errors need one log-likelihood term per observation, "
                f"but {likelihood.estimator.name} gives only their sum"
            )
        raise ValueError("the observations' log-likelihoods are not finite around the estimate")
    if offset < 1e5 * least:  # The steps kept seven digits.
        return products / [[4 * one * other for one in sizes] for other in sizes]
    # Rounding bent the steps: they are F B, where B is only nearly diagonal.
    steps = [[up[name] - params[name] for name in names] for up, _ in ends]
    bend = np.linalg.lstsq(np.divide(columns, units).T, np.divide(steps, units).T, rcond=0)[0]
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
    if float in map(type, changes):
        return np.diag([math.nan if type(change) is float else 0.0 for change in changes])
    return _outer(np.array(changes), sample)


def _outer(rows: np.ndarray, sample: Any) -> np.ndarray:
    if getattr(sample, "weights", None) is not None:
        rows *= np.sqrt(sample.weights)
    return rows.dot(rows.T)
