"""The gamma family, and chi-square within it."""

from __future__ import annotations

import math
from typing import Any, ClassVar

import numpy as np

from akaike._distributions.base import POSITIVE, Distribution, StandardForm, special
from akaike._distributions.far_tails import lower_beta_fraction, upper_gamma_fraction
from akaike._models.density import Density
from akaike._models.outline import Outline, Tail
from akaike._models.stirling import digamma_deficit, lgamma_remainder

#: Above this shape SciPy cuts its series short, more than 4.5 standard deviations below the mean.
_LARGE_SHAPE = 1e4


class _Gamma(Distribution):
    @property
    def _shape_and_scale(self) -> tuple[float, float]:
        raise NotImplementedError

    @property
    def support(self) -> tuple[float, float]:
        return POSITIVE

    def _tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        shape, scale = self._shape_and_scale
        z = np.maximum(x, 0.0) / scale
        p = special().gammaincc(shape, z) if upper else special().gammainc(shape, z)
        far = z < (shape - 4 * math.sqrt(shape) if shape > _LARGE_SHAPE else 1e-300)
        if far.any():
            far &= x > 0
            log_lower = self._log_far_tail(x[far], False)
            p[far] = -np.expm1(log_lower) if upper else np.exp(log_lower)
        return p

    def _log_far_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        shape, scale = self._shape_and_scale
        z = x / scale
        if upper:
            fraction = upper_gamma_fraction(shape, z)
        else:
            fraction = lower_beta_fraction(shape, 0.0, z, shape - z)
        return self.logpdf(x) + np.log(x) - np.log(fraction)

    def _quantile(self, p: np.ndarray) -> np.ndarray:
        shape, scale = self._shape_and_scale
        x = special().gammaincinv(shape, p) * scale
        if shape > _LARGE_SHAPE:
            far = np.flatnonzero(p < 1e-5)
            if far.size:
                x[far] = self._refine_quantile(x[far], p[far], False)
        return x

    def _draw(self, rng: np.random.Generator, n: int) -> np.ndarray:
        shape, scale = self._shape_and_scale
        z = rng.standard_gamma(shape, n)
        z *= scale
        return z

    def _entropy(self) -> float:
        shape, scale = self._shape_and_scale
        return 0.5 * math.log(math.tau * shape) + math.log(scale) + entropy_remainder(shape, 1)

    def _standard_form(self) -> StandardForm:
        shape, scale = self._shape_and_scale
        tail, centre = Tail(shape, power=1), max(shape, 1.0)
        outline = Outline(
            Density("gamma", (shape, 1.0)),
            tail,
            tail,
            span=POSITIVE,
            centres=(centre,),
            width=math.sqrt(centre),
        )
        return outline, 0.0, scale


def entropy_remainder(a: float, less: int) -> float:
    """What log Γ(a) − (a − less) ψ(a) holds beyond its logarithmic and linear terms."""
    return lgamma_remainder(a) + (a - less) * digamma_deficit(a)


class Gamma(_Gamma):
    """The gamma distribution on x ≥ 0, with density proportional to x^(shape − 1) exp(−x/scale).

    Parameters
    ----------
    shape, scale : float
        The mean is their product, and the variance is shape × scale².

    Examples
    --------
    >>> import akaike
    >>> print(f"{akaike.Gamma(2, scale=3).ppf(0.5):.4f}")
    5.0350
    """

    name = "gamma"
    ranges: ClassVar = {"shape": POSITIVE, "scale": POSITIVE}
    shape: float
    scale: float

    def __init__(self, shape: float, scale: float = 1.0) -> None:
        super().__init__(shape, scale)

    @property
    def _shape_and_scale(self) -> tuple[float, float]:
        return self.shape, self.scale

    def _in_scipy(self) -> tuple[Any, ...]:
        return "gamma", self.shape, 0.0, self.scale


class ChiSquare(_Gamma):
    """The chi-square distribution, which is ``Gamma(df / 2, scale=2)``.

    Parameters
    ----------
    df : float
        The degrees of freedom, which need not be whole.

    Examples
    --------
    >>> import akaike
    >>> print(f"{akaike.ChiSquare(1).ppf(0.95):.4f}")
    3.8415
    """

    name = "chi2"
    ranges: ClassVar = {"df": POSITIVE}
    df: float

    def __init__(self, df: float) -> None:
        super().__init__(df)

    @property
    def _shape_and_scale(self) -> tuple[float, float]:
        return self.df / 2, 2.0

    def _in_scipy(self) -> tuple[Any, ...]:
        return "chi2", self.df
