"""`AR`: autoregressive models by exact maximum likelihood."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from akaike._arguments import read_count, read_finite
from akaike._errors import FitError
from akaike._estimator import Estimator, Params
from akaike._inference.covariance import Covariance
from akaike._models import autoregression as compiled
from akaike._models.autoregression import MAX_ORDER, ARFitter, PowerARFitter
from akaike._models.fitter import FIRST_VALUE, LOGLIK, N_OBS
from akaike._models.sample import Sample
from akaike._result import Fit
from akaike._series.process import (
    PARAM_NAMES,
    ARProcess,
    check_differences,
    describe_differences,
    unchecked_process,
)
from akaike._series.result import ARFit


class AR(Estimator):
    """A stationary Gaussian autoregression, for `fit`, `compare`, `fit_many` and `Transformed`.

    The likelihood is exact and covers every point, so that all orders are comparable with each
    other and with independent fits. The parameters are ``mean``, ``sigma2``, ``ar1``, ``ar2`` …

    Parameters
    ----------
    order : int, optional
        The number of lags, at most 500. By default it is chosen by AIC.
    max_order : int, optional
        The highest order to try. By default it is 10 log₁₀ N, but below N / 4 and at most 50.
    diff : int
        The number of differences to take first.
    season : int, optional
        Takes one difference at this lag too. The likelihood covers the N − diff − season points
        that are left.

    Examples
    --------
    >>> import akaike
    >>> import numpy as np
    >>> f = akaike.fit(np.sqrt(akaike.datasets.sunspots()), akaike.AR(max_order=15))
    >>> f.model.order, f.n_params
    (9, 11)
    """

    __module__ = "akaike"
    independent = False

    order: int | None
    max_order: int | None
    diff: int
    season: int | None
    _top: int

    def __init__(
        self,
        order: int | None = None,
        *,
        max_order: int | None = None,
        diff: int = 0,
        season: int | None = None,
    ) -> None:
        top = compiled.DEFAULT_TOP
        if order is not None:
            if max_order is not None:
                raise ValueError("give order to fix it, or max_order to choose it, but not both")
            top = order = read_count(order, "order", 0, MAX_ORDER)
        elif max_order is not None:
            top = max_order = read_count(max_order, "max_order", 0, MAX_ORDER)
        diff, season = check_differences(diff, season)
        self.__dict__.update(order=order, max_order=max_order, diff=diff, season=season, _top=top)

    @cached_property
    def name(self) -> str:  # type: ignore[override]
        parts = [] if self.order is None else [str(self.order)]
        if self.max_order is not None:
            parts = [f"max_order={self.max_order}"]
        return f"AR({', '.join(parts + describe_differences(self.diff, self.season))})"

    @property
    def param_names(self) -> tuple[str, ...]:  # type: ignore[override]
        return PARAM_NAMES[: self._top + 2]

    @property
    def n_lost(self) -> int:
        """The number of leading points that differencing takes."""
        return self.diff + (self.season or 0)

    # Fitting

    def fitter(self, fixed: Params, longest: int | None = None) -> ARFitter:
        """The compiled fit. Its row is narrower for knowing the length of the longest series."""
        top, automatic = self._top, self.order is None and self.max_order is None
        if automatic and longest is not None:
            top = compiled.default_max_order(longest - self.n_lost)
        held = [fixed.get(name, math.nan) for name in self.param_names] if fixed else []
        return ARFitter(top, self.order is None, automatic, self.diff, self.season or 0, held)

    def batch_fitter(self, fixed: Params, longest: int) -> ARFitter:
        return self.fitter(fixed, longest)

    def columns(self, rows: np.ndarray) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
        order_at = compiled.layout(rows.shape[1])[0]
        top = int(np.fmax.reduce(rows[:, order_at], initial=self.order or self.max_order or 0))
        params = dict(zip(PARAM_NAMES[: top + 2], rows.T[FIRST_VALUE:], strict=False))
        return params, {"order": rows[:, order_at]}

    def details(self, fit: Fit) -> dict[str, float]:
        return {"order": fit.model.order}

    def estimate(self, sample: Sample, fixed: Params) -> Fit:
        code, row = self.fitter(fixed, len(sample)).run(sample)
        if code:
            raise self.error(code, row, sample)
        return self.unpack(code, row, sample, fixed)

    def unpack(self, code: int, row: Sequence[float], sample: Sample, fixed: Params) -> ARFit:
        order_at, theta_at, aic_at = compiled.layout(len(row))
        order = int(row[order_at])
        params = dict(zip(PARAM_NAMES, row[FIRST_VALUE : FIRST_VALUE + 2 + order], strict=False))
        chosen = _of_order(order, self.diff, self.season)
        fit = ARFit(chosen, sample, params, fixed, row[LOGLIK], row[N_OBS])
        fit._theta, fit._aics = row[theta_at : theta_at + order], row[aic_at:]
        return fit

    def error(self, code: int, row: Sequence[float], sample: Sample) -> ValueError:
        after = " after differencing" if self.n_lost else ""
        if code == compiled.TOO_SHORT:
            n = int(row[N_OBS])
            top = self.order or self.max_order or 0
            advice = f"; the highest order that it allows is {n // 2 - 1}" if n > 1 else ""
            cause = (
                f"the series is too short, with {n} value{'s' * (n != 1)}{after} where order {top} "
                f"needs {2 * top + 2}{advice}"
            )
        elif code == compiled.PREDICTABLE:
            order = int(row[compiled.layout(len(row))[0]])
            cause = (
                f"the series{after} is exactly predictable from its last {order} "
                f"value{'s' * (order != 1)}, to rounding, so there is no noise to model"
            )
        elif code == compiled.NEARLY_PREDICTABLE:
            cause = (
                f"the series{after} is so nearly exactly predictable that rounding hides the "
                "maximum; remove its trend or cycle with diff or season, or use a lower order"
            )
        elif code == compiled.CONSTANT_DIFFERENCES:
            cause = "the series is constant after differencing, so it is exactly predictable"
        elif code == compiled.VARIANCE_OUT_OF_RANGE:
            cause = "sigma2 is outside the range of float64; rescale the series"
        elif code == compiled.NOT_STATIONARY:
            return ValueError(f"no stationary {self.name} model has the fixed coefficients")
        else:
            return super().error(code, row, sample)
        return FitError(f"cannot fit {self.name}: {cause}")

    def check_fixed(self, fixed: Any) -> dict[str, float]:
        checked = super().check_fixed(fixed)
        for name, value in checked.items():
            read_finite(value, f"fixed[{name!r}]")
            if name == "sigma2" and not value > 0:
                raise ValueError(f"fixed['sigma2'] must be positive, but is {value}")
            if self.order is None and name not in PARAM_NAMES[:2]:
                raise ValueError(f"fixed names {name!r}, which needs a given order: use AR(order)")
        return checked

    def build(self, params: Params) -> ARProcess:
        mean, sigma2, *coef = [params[name] for name in PARAM_NAMES if name in params]
        return ARProcess(coef, mean, sigma2, diff=self.diff, season=self.season)

    # Under a power transform

    def is_affine(self, fixed: Params) -> bool:
        no_drift = self.n_lost > 0 and fixed.get("mean") == 0
        return "sigma2" not in fixed and ("mean" not in fixed or no_drift)

    def joint_fitter(self, kind: int, lower: float, upper: float, fixed: Params) -> PowerARFitter:
        return PowerARFitter(self.fitter(fixed), kind, lower, upper)

    # The likelihood around a fit, for inference

    def terms(self, sample: Sample, params: Params) -> np.ndarray | None:
        values = [params[name] for name in self.param_names]
        theta = compiled.theta_of(values[2:])
        if theta is None or not values[1] > 0:
            return None
        return unchecked_process(values, theta, self.diff, self.season)._terms(sample.values)

    def loglik(self, sample: Sample, params: Params) -> float:
        terms = self.terms(sample, params)
        return -math.inf if terms is None else float(terms.sum())

    def limits(self, sample: Sample, name: str) -> tuple[float, float]:
        if name in PARAM_NAMES[:2]:
            return -math.inf if name == "mean" else 0.0, math.inf
        # The coefficients of (1 ± z)ᵖ are the extremes.
        extreme = float(math.comb(self._top, PARAM_NAMES.index(name) - 1))
        return -extreme, extreme

    def rough_stderr(self, sample: Sample, params: Params) -> Params:
        root, sd = math.sqrt(len(sample)), math.sqrt(params["sigma2"])
        guess = dict.fromkeys(params, (1.0 if self.n_lost else min(sd / sample.sd, 1.0)) / root)
        return {**guess, "mean": sd / root, "sigma2": params["sigma2"] / root}

    def known_cov(self, fit: Fit, sample: Sample) -> Covariance | None:
        factor = self.fitter(fit._fixed).covariance_factor(sample)
        if factor is None:
            return None
        free = np.array([name in fit.free for name in self.param_names])
        held = factor[2:][~free[2:]]
        if len(held):
            # Keep the directions in which the fixed coefficients stay as they are.
            factor = factor @ np.linalg.qr(held.T, mode="complete")[0][:, len(held) :]
        return Covariance(factor[free].tolist())

    def sampler(
        self, sample: Sample, params: Params, rng: "np.random.Generator"
    ) -> Callable[[], Sample]:
        model, start = self.build(params), sample.values[: self.n_lost]
        return lambda: Sample(model.simulate(len(sample), rng, start=start))

    def tails(self, sample: Sample, params: Params) -> tuple[np.ndarray, np.ndarray]:
        from scipy.special import ndtr

        errors = np.sort(self.build(params).residuals(sample.values, standardized=True))
        return ndtr(errors), ndtr(-errors)

    # A value

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("order", "max_order", "diff", "season")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        AR.__init__(self, **state)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("an AR is immutable; make a new one")

    def __eq__(self, other: object) -> bool:
        return self.name == other.name if isinstance(other, AR) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return self.name


@lru_cache(maxsize=256)
def _of_order(order: int, diff: int, season: int | None) -> AR:
    return AR(order, diff=diff, season=season)
