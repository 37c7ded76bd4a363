"""An AR model with its parameters: what a fit of `AR` has as its `model`."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from akaike._arguments import read_count, read_finite
from akaike._models.arrays import as_array
from akaike._models.autoregression import MAX_DIFF, MAX_ORDER, Filter, theta_of
from akaike._observations import read_series

PARAM_NAMES = ("mean", "sigma2", *[f"ar{lag}" for lag in range(1, MAX_ORDER + 1)])


def check_differences(diff: Any, season: Any) -> tuple[int, int | None]:
    diff = read_count(diff, "diff", 0, MAX_DIFF)
    return diff, None if season is None else read_count(season, "season", 1)


def describe_differences(diff: int, season: int | None) -> list[str]:
    """The keyword arguments that are not at their defaults."""
    return [f"{name}={value}" for name, value in (("diff", diff), ("season", season)) if value]


class ARProcess:
    """A stationary Gaussian autoregression, xₙ − mean = Σ coef[j] (xₙ₋₁₋ⱼ − mean) + εₙ.

    x is the series after any differencing, and ε has variance `sigma2`. Instances are immutable.

    Parameters
    ----------
    coef : array_like
        The coefficients from lag 1. They must be those of a stationary model.
    mean, sigma2 : float
    diff, season : int, optional
        As for `AR`.

    Examples
    --------
    >>> import akaike
    >>> model = akaike.ARProcess([0.5, -0.3], mean=10.0)
    >>> akaike.fit(model.simulate(5000, rng=1), akaike.AR(2)).model.coef.round(1).tolist()
    [0.5, -0.3]
    """

    __module__ = "akaike"

    coef: np.ndarray
    mean: float
    sigma2: float
    diff: int
    season: int | None
    # Beside a unit root, the rounded coefficients no longer determine atanh(pacf).
    _theta: Sequence[float]
    _filter: Filter

    def __init__(
        self,
        coef: Any,
        mean: float = 0.0,
        sigma2: float = 1.0,
        *,
        diff: int = 0,
        season: int | None = None,
    ) -> None:
        values = as_array(coef, "coef")
        if values.shape != (0,):
            read_count(len(read_series(values, "coef", "")), "the length of coef", most=MAX_ORDER)
        theta = theta_of(values.tolist())
        if theta is None:
            raise ValueError(
                "coef must be those of a stationary model, but has a unit or explosive root"
            )
        mean, sigma2 = read_finite(mean, "mean"), read_finite(sigma2, "sigma2")
        if not sigma2 > 0:
            raise ValueError(f"sigma2 must be positive, but is {sigma2}")
        self._set(values, theta, mean, sigma2, *check_differences(diff, season))

    def _set(
        self,
        coef: Any,
        atanh_pacf: Sequence[float],
        mean: float,
        sigma2: float,
        diff: int,
        season: int | None,
    ) -> Self:
        coef = np.array(coef, dtype=np.float64)
        coef.flags.writeable = False
        self.__dict__.update(
            coef=coef, _theta=atanh_pacf, mean=mean, sigma2=sigma2, diff=diff, season=season
        )
        self.__dict__["_filter"] = Filter(atanh_pacf, mean, sigma2, diff, season)
        return self

    @property
    def order(self) -> int:
        return len(self.coef)

    @property
    def pacf(self) -> np.ndarray:
        """The partial autocorrelations at lags 1 to `order`."""
        return np.tanh(self._theta)

    @property
    def params(self) -> dict[str, float]:
        """``mean``, ``sigma2``, ``ar1``, ``ar2`` … by name."""
        return dict(zip(PARAM_NAMES, [self.mean, self.sigma2, *self.coef.tolist()], strict=False))

    def residuals(self, y: Any, *, standardized: bool = False) -> np.ndarray:
        """The errors of predicting each value from all before it.

        There is one for each value that differencing leaves. The first `order` have more than
        variance `sigma2`; with `standardized`, all have variance 1.

        Examples
        --------
        >>> import akaike
        >>> akaike.ARProcess([0.5]).residuals([2.0, 2.0, 0.0]).round(12).tolist()
        [2.0, 1.0, -1.0]
        """
        # A bad value shows in the errors, so a plain array is checked only then.
        errors = self._filter.errors(y, standardized, False)
        if errors is None:
            return self._filter.errors(read_series(y, "y").values, standardized, True)
        return errors

    def loglik(self, y: Any) -> float:
        """The exact log-likelihood of the values that differencing leaves of y.

        Examples
        --------
        >>> import akaike
        >>> round(akaike.ARProcess([0.5]).loglik([2.0, 2.0, 0.0]), 4)
        -5.4007
        """
        errors = self.residuals(y, standardized=True)
        log_sds = self._filter.log_sds(len(errors))
        return len(errors) * self._peak() - sum(log_sds) - 0.5 * float(errors.dot(errors))

    def simulate(self, size: int, rng: Any = None, *, start: Any = None) -> np.ndarray:
        """A series that is stationary from its first value, or whose differences are.

        Parameters
        ----------
        size : int
        rng : int or numpy.random.Generator, optional
        start : array_like, optional
            The first diff + season values, which the model leaves open; by default zeros.

        Examples
        --------
        >>> import akaike
        >>> y = akaike.ARProcess([0.9], diff=1).simulate(100, rng=0, start=[50.0])
        >>> y.shape, float(y[0])
        ((100,), 50.0)
        """
        size, season = read_count(size, "size"), self.season or 0
        lost = self.diff + season
        first = np.zeros(min(lost, size)) if start is None else as_array(start, "start")
        if start is not None and (first.shape != (lost,) or not np.isfinite(first).all()):
            raise ValueError(f"start must be {lost} finite values, one for each of diff + season")
        if size <= lost:
            return first[:size].astype(np.float64)
        x = np.random.default_rng(rng).standard_normal(size - lost)
        self._filter.color(x)
        if not lost:
            return x
        # The differences of the start, as if zeros came before it.
        first = np.concatenate([np.zeros(lost), first])
        first = np.diff(first[season:] - first[:-season] if season else first, self.diff)
        y = np.concatenate([first, x])
        for _ in range(self.diff):
            y = np.cumsum(y)
        if season:
            y = np.pad(y, (0, -size % season)).reshape(-1, season).cumsum(axis=0).ravel()[:size]
        return y

    def _peak(self) -> float:
        """The log-density of an error of zero."""
        return -0.5 * (math.log(2 * math.pi) + math.log(self.sigma2))

    def _terms(self, y: Any) -> np.ndarray:
        """The log-density of each value, given those before it."""
        errors = self.residuals(y, standardized=True)
        terms = self._peak() - 0.5 * errors * errors
        terms[: self.order] -= self._filter.log_sds(len(errors))
        return terms

    def __getstate__(self) -> dict[str, Any]:
        named = {name: getattr(self, name) for name in ("mean", "sigma2", "diff", "season")}
        return {"coef": self.coef.tolist(), "atanh_pacf": list(self._theta), **named}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._set(**state)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("an ARProcess is immutable; make a new one")

    def _key(self) -> tuple[Any, ...]:
        return *self.params.values(), self.diff, self.season

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, ARProcess) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        parts = [f"{self.coef.tolist()}, mean={self.mean}, sigma2={self.sigma2}"]
        return f"ARProcess({', '.join(parts + describe_differences(self.diff, self.season))})"


def unchecked_process(
    values: Sequence[float], theta: Sequence[float], diff: int, season: int | None
) -> ARProcess:
    """The model with a valid mean, σ² and coefficients, in that order in `values`."""
    return object.__new__(ARProcess)._set(values[2:], theta, values[0], values[1], diff, season)
