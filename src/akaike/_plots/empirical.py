"""The distribution of the data, and a model as seen through the same truncation."""

import math
from typing import Any

import numpy as np

from akaike._derived import tally
from akaike._models.sample import Sample

_MAX_SWEEPS = 200


class Empirical:
    """The nonparametric maximum-likelihood estimate of a sample's distribution.

    `values` are the distinct exact values, rising, and `mass` their probabilities. `edges[i]` is
    the probability below `values[i]`, and `edges[-1]` that up to the last. Censoring can leave
    probability beyond either end.
    """

    def __init__(self, sample: Sample) -> None:
        values, weights, censoring = sample.values, sample.weights, sample.censoring
        exact = slice(None) if censoring is None else censoring == 0
        self.values, counts = tally(sample, exact)
        self.truncation, self.is_censored = sample.truncation, censoring is not None
        self.size = max(min(float(counts.sum()), 1e7), len(counts))
        if censoring is None:
            below, self.mass = 0.0, counts / counts.sum()
        else:
            right, left = (
                np.bincount(
                    np.searchsorted(self.values, values[censoring == code], side),
                    None if weights is None else weights[censoring == code],
                    len(counts) + 1,
                )
                for code, side in _SIDES
            )
            slots = _self_consistent(counts, right, left)
            below, self.mass = slots[0], slots[1:-1]
        self.edges = np.concatenate([[below], below + np.cumsum(self.mass)])
        self.low, self.high = float(self.values[0]), float(self.values[-1])

    @property
    def label(self) -> str:
        return "data, adjusted for censoring" if self.is_censored else "data"

    def _index(self, p: Any) -> np.ndarray:
        return np.searchsorted(self.edges[1:-1], p)

    def quartiles(self) -> list[float]:
        """Those of the exact values. Where ties make them equal, quantiles from further out."""
        first, total = self.edges[0], self.edges[-1] - self.edges[0]
        for p in (0.25, 0.1, 0.01, 0.0):
            found = self.values[self._index(first + total * np.array([p, 0.5, 1 - p]))]
            if found[0] < found[2]:
                return found.tolist()
        return [self.low, float(found[1]), self.high]

    def points(self) -> tuple[np.ndarray, np.ndarray]:
        """Values to draw, each with the middle of its step in the distribution function.

        A large sample is thinned to what the eye can tell apart, and keeps its extremes.
        """
        count = len(self.values)
        index = np.arange(count if count <= 2000 else 0)
        if count > 2000:
            depth = np.geomspace(1, count / 2, 500).astype(np.intp)
            even = self._index(np.linspace(0, 1, 500))
            index = np.unique(np.concatenate([depth - 1, count - depth, even]))
        return self.values[index], np.clip(self.edges[index] + self.mass[index] / 2, 0, 1)

    def below(self, x: np.ndarray) -> np.ndarray:
        """P(X < x)."""
        return self.edges[np.searchsorted(self.values, x)]


_SIDES: tuple[tuple[int, Any], ...] = ((1, "right"), (-1, "left"))


def _self_consistent(counts: np.ndarray, right: np.ndarray, left: np.ndarray) -> np.ndarray:
    """Turnbull's estimate, which is Kaplan and Meier's if only one side is censored.

    Its slots are "below all", the k exact values, and "above all". `right[j]` counts those known
    to lie past slot j, and `left[j]` those in slot j or before it.
    """
    if left.sum() > right.sum():
        return _self_consistent(counts[::-1], left[::-1], right[::-1])[::-1]
    exact = np.concatenate([[0.0], counts])
    mass = np.concatenate([left[:1], counts]).astype(np.float64)
    for _ in range(_MAX_SWEEPS):
        # Share out the left-censored in proportion to the estimate so far; then Kaplan-Meier.
        shares = np.divide(left, np.cumsum(mass), out=np.zeros(len(mass)), where=left > 0)
        events = exact + mass * np.cumsum(shares[::-1])[::-1]
        hazard = events / np.cumsum((events + right)[::-1])[::-1]
        survival = np.concatenate([[1.0], np.cumprod(1 - hazard)])
        last, mass = mass, survival[:-1] * hazard
        if not left[1:].any() or np.abs(mass - last).sum() < 1e-5:
            break
    return np.append(mass, survival[-1])


class Curve:
    """A model with a label, conditioned on lying within the truncation."""

    def __init__(self, model: Any, label: str, truncation: tuple[float, float] | None) -> None:
        self.model, self.label, self.is_truncated = model, label, truncation is not None
        self.low, self.high = truncation or (-math.inf, math.inf)
        self.total = float(model.prob(self.low, self.high)) if truncation else 1.0
        if not self.total > 0:
            raise ValueError(
                f"cannot draw {model!r}: its probability within the truncation underflows"
            )

    def pdf(self, x: np.ndarray) -> np.ndarray:
        return np.where((x < self.low) | (x > self.high), 0.0, self.model.pdf(x) / self.total)

    def cdf(self, x: np.ndarray) -> np.ndarray:
        return self.model.prob(self.low, x.clip(self.low, self.high)) / self.total

    def sf(self, x: np.ndarray) -> np.ndarray:
        return self.model.prob(x.clip(self.low, self.high), self.high) / self.total

    def ppf(self, p: np.ndarray, data: Empirical) -> np.ndarray:
        if not self.is_truncated:
            return self.model.ppf(p)
        # Bisection, since the window may lie where the model's own cdf rounds to 1.
        lower, median, upper = data.quartiles()
        t, step = np.zeros(len(p)), 50.0
        for _ in range(45):
            x = median + (upper - lower or 1.0) * np.sinh(t)
            t, step = t + np.where(self.cdf(x) < p, step, -step), step / 2
        return x
