"""Samples made from another: a part of it, its image under a map, or its distinct values."""

from collections.abc import Callable

import numpy as np

from akaike._models.sample import Sample

#: The parameters that move with the data when it is shifted.
LOCATIONS = ("loc", "low", "high")


def subset(sample: Sample, chosen: np.ndarray) -> Sample:
    """The chosen values, taken as exact."""
    index = chosen.nonzero()[0]
    weights = None if sample.weights is None else sample.weights[index]
    kept = index if sample.kept is None else sample.kept[index]
    return Sample(sample.values[index], weights, kept, name=sample.name)


def mapped(sample: Sample, increasing: Callable[[np.ndarray], np.ndarray]) -> Sample:
    """The values and the truncation under an increasing function."""
    ends = sample.truncation and tuple(increasing(np.array(sample.truncation)).tolist())
    values = increasing(np.asarray(sample.values, dtype=np.float64))
    return Sample(values, sample.weights, sample.kept, sample.censoring, ends)


def tally(sample: Sample, chosen: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values among those chosen, rising, and the weight of each; both float64."""
    values = sample.values[chosen].astype(np.float64, copy=False)
    if sample.weights is None:
        values, counts = np.unique(values, return_counts=True)
        return values, counts.astype(np.float64)
    values, where = np.unique(values, return_inverse=True)
    return values, np.bincount(where, sample.weights[chosen])
