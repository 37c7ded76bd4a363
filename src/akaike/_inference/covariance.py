"""The covariance of estimates, held so that it survives any units and any correlation."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from akaike._inference.likelihood import Likelihood


class Covariance:
    """cov = F Fᵀ, where `factor` lists the rows of F, one for each estimated parameter.

    A variance overflows where its standard error is 1e200, and a matrix loses the small
    eigenvalues of correlated estimates; F does neither. Each column of F is a step of one standard
    error. `stderr` is NaN for a parameter at a boundary, and inf for one that is not identified.
    """

    #: The likelihood in other parameters, and the F there, if this one was mapped from that.
    source: tuple[Likelihood, list[list[float]]] | None = None

    def __init__(self, factor: list[list[float]], stderr: list[float] | None = None) -> None:
        self.factor = factor
        self.stderr = [math.hypot(*row) for row in factor] if stderr is None else stderr

    @classmethod
    def from_matrix(cls, cov: np.ndarray, units: Sequence[float] | None = None) -> Covariance:
        """From the covariance of the parameters, each divided by its entry in `units`."""
        cov = np.asarray(cov, dtype=np.float64)
        spread = np.sqrt(cov.diagonal())
        stderr = spread if units is None else spread * units
        known = np.flatnonzero((spread > 0) & (spread < np.inf))
        values, vectors = np.linalg.eigh(cov[known][:, known] / spread[known] / spread[known, None])
        factor = np.zeros((len(cov), len(known)))
        factor[known] = stderr[known, None] * vectors * np.sqrt(np.maximum(values, 0))
        return cls(factor.tolist(), stderr.tolist())

    def matrix(self, meat: np.ndarray | None = None) -> np.ndarray:
        """F Fᵀ or F `meat` Fᵀ, with NaN beside a variance that is not finite."""
        size = len(self.stderr)
        if not size:
            return np.empty((0, 0))
        factor, stderr = np.array(self.factor), np.array(self.stderr)
        with np.errstate(over="ignore", invalid="ignore"):
            cov = (factor if meat is None else factor @ meat) @ factor.T
            unknown = ~np.isfinite(stderr)
            cov[unknown] = cov[:, unknown] = np.nan
            cov.flat[:: size + 1] = stderr * stderr
        return cov
