"""The likelihood of censored and truncated data."""

import math
from functools import cached_property

import numpy as np

from akaike._derived import subset, tally
from akaike._distributions import Distribution
from akaike._families.condensed import FEW, condense
from akaike._models.sample import Sample

#: Values and their weights, as float64.
Points = tuple[np.ndarray, np.ndarray]
_NO_POINTS = np.empty(0), np.empty(0)


def is_complete(sample: Sample) -> bool:
    return sample.censoring is None and sample.truncation is None


def exact_part(sample: Sample) -> Sample:
    return sample if is_complete(sample) else Parts.of(sample).exact


class Intervals:
    """Weighted intervals, each from a value to the window's end `above` it or `below` it.

    Its methods expect NumPy's warnings to be off.
    """

    def __init__(self, above: Points, below: Points, window: tuple[float, float]) -> None:
        self.window, self.n_above = window, len(above[0])
        self.values = np.concatenate((above[0], below[0]))
        self.weights = np.concatenate((above[1], below[1]))
        self._sides = [(x, upper) for x, upper in ((above[0], True), (below[0], False)) if len(x)]

    def log_chances(self, model: Distribution) -> tuple[float, np.ndarray]:
        """The weighted sum of the intervals' log probabilities, and each of those."""
        sides = [_log_beyond(model, x, upper, self.window) for x, upper in self._sides]
        logs = sides[0] if len(sides) == 1 else np.concatenate(sides)
        total = float(self.weights.dot(logs))
        return total if math.isfinite(total) else -math.inf, logs


class Parts:
    """A sample's exact values, and the intervals that make up the rest of its likelihood."""

    def __init__(self, sample: Sample) -> None:
        self.low, self.high = self.window = sample.truncation or (-math.inf, math.inf)
        self._n_truncated = 0 if sample.truncation is None else sample.n_obs
        if sample.censoring is None:
            self.exact = Sample(sample.values, sample.weights, sample.kept, name=sample.name)
            self._above = self._below = _NO_POINTS
        else:
            self.exact = subset(sample, sample.censoring == 0)
            self._above, self._below = _distinct(sample, 1), _distinct(sample, -1)
        self.intervals = self._with_truncation(self._above, self._below)

    @classmethod
    def of(cls, sample: Sample) -> "Parts":
        if sample.parts is None:
            sample.parts = cls(sample)
        return sample.parts

    @cached_property
    def condensed(self) -> Intervals | None:
        """Far fewer intervals with nearly the same sum; None if they are few already."""
        if max(len(self._above[0]), len(self._below[0])) < FEW:
            return None
        return self._with_truncation(condense(*self._above), condense(*self._below))

    def _with_truncation(self, above: Points, below: Points) -> Intervals:
        """Truncation divides each term by the probability of the whole window."""
        if self._n_truncated and self.low == -math.inf:
            below = np.append(below[0], self.high), np.append(below[1], -self._n_truncated)
        elif self._n_truncated:
            above = np.append(above[0], self.low), np.append(above[1], -self._n_truncated)
        return Intervals(above, below, self.window)

    def correction(self, model: Distribution) -> float:
        """What the log-likelihood has beyond the densities of the exact values."""
        with np.errstate(all="ignore"):
            return self.intervals.log_chances(model)[0]

    def terms(self, model: Distribution, sample: Sample) -> np.ndarray:
        """Each observation's share of the log-likelihood."""
        terms = model.logpdf(sample.values)
        with np.errstate(all="ignore"):
            for side in () if sample.censoring is None else (1, -1):
                chosen = sample.censoring == side
                values = sample.values[chosen].astype(np.float64)
                terms[chosen] = _log_beyond(model, values, side == 1, self.window)
        return terms - self.log_mass(model) if self._n_truncated else terms

    def log_mass(self, model: Distribution) -> float:
        """The log probability of the truncation's interval."""
        upper = self.low > -math.inf
        end = np.array([self.low if upper else self.high])
        with np.errstate(all="ignore"):
            return float(_log_beyond(model, end, upper, self.window)[0])


def _distinct(sample: Sample, side: int) -> Points:
    """The values censored on one side, without repeats: studies often end on one day."""
    index = np.flatnonzero(sample.censoring == side)
    return tally(sample, index) if len(index) else _NO_POINTS


def _log_beyond(
    model: Distribution, values: np.ndarray, upper: bool, window: tuple[float, float]
) -> np.ndarray:
    """The log probability between each value and the window's end on that side."""
    if math.isinf(window[upper]):
        return model._log_tail(values, upper)
    # Subtract in the tail that the end lies in, where neither probability is near 1.
    points = np.concatenate((values, [window[upper]]))
    logs = model._log_tail(points, upper)
    if logs[-1] < -0.5:
        larger, smaller = logs[:-1], logs[-1]
    else:
        logs = model._log_tail(points, not upper)
        larger, smaller = logs[-1], logs[:-1]
    return larger + np.log(-np.expm1(smaller - larger))
