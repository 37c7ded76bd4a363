"""A few hundred points that stand for many, in a weighted sum of a smooth function."""

from functools import cache

import numpy as np

#: Fewer values than this are left as they are.
FEW = 1500
_DEGREE = 11


def condense(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Points and weights with the same sum of any polynomial of degree 11, run by run.

    `values` are distinct and sorted. Runs shorten towards each end, where a log tail probability
    bends most, and the outermost values stay. Some of the new weights may be negative.
    """
    n = len(values)
    if n < FEW:
        return values, weights
    ranks = [2 * _DEGREE]
    while (rank := ranks[-1] + min(ranks[-1] // 2, n // 16)) < n // 2 - n // 32:
        ranks.append(rank)
    edges = np.array([*ranks, *(n - rank for rank in reversed(ranks))])
    first, last = values[edges[:-1]], values[edges[1:] - 1]
    half, lengths, inner = (last - first) / 2, np.diff(edges), slice(edges[0], edges[-1])
    standard = (values[inner] - first.repeat(lengths)) / half.repeat(lengths) - 1
    terms, moments = weights[inner].copy(), []
    for _ in range(_DEGREE + 1):
        moments.append(np.add.reduceat(terms, edges[:-1] - edges[0]))
        terms *= standard
    nodes, from_moments = _rule()
    points = first + np.outer(nodes + 1, half)
    return (
        np.concatenate([values[: inner.start], points.ravel(), values[inner.stop :]]),
        np.concatenate(
            [weights[: inner.start], (from_moments @ moments).ravel(), weights[inner.stop :]]
        ),
    )


@cache
def _rule() -> tuple[np.ndarray, np.ndarray]:
    """Chebyshev's nodes in (−1, 1), and the matrix that gives their weights from moments."""
    nodes = np.cos(np.pi * (np.arange(_DEGREE + 1) + 0.5) / (_DEGREE + 1))
    return nodes, np.linalg.inv(np.vander(nodes, increasing=True).T)
