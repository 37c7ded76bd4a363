"""`Transformed`: a power transform and a model of its result, fitted together."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from akaike._arguments import read_finite, read_interval
from akaike._errors import FitError
from akaike._estimator import STATUS, Estimator, Params
from akaike._families.estimator import FamilyEstimator
from akaike._families.names import FAMILY_NAMES, look_up
from akaike._models.fitter import (
    BOUNDARY,
    CONSTANT,
    FIRST_VALUE,
    LOGLIK,
    N_OBS,
    NEEDS_VALUES,
    Fitter,
)
from akaike._models.power_fit import LMBDA, NOT_POSITIVE, RUNS_OFF, LogView, PowerFitter
from akaike._models.sample import Sample
from akaike._models.transform import BOX_COX
from akaike._result import Fit
from akaike._transforms.arguments import not_positive
from akaike._transforms.likelihood import (
    Centered,
    log_jacobian,
    rough_lmbda_stderr,
    transform_sample,
    without_lmbda,
)
from akaike._transforms.maps import KINDS, PowerTransform, kind_of, read_kind
from akaike._transforms.result import TransformedFit
from akaike._transforms.search import best_lmbda, far_rival, highest_peak


class Transformed(Estimator):
    """A power transform of the data, and a model for the result, for `fit` and `compare`.

    λ is estimated with the model's parameters, and counts in AIC unless it is fixed. The
    likelihood includes the Jacobian, so it is comparable with that of any model of the raw data.

    Parameters
    ----------
    kind : {"boxcox", "yeojohnson"}
    model : str, type, AR or Regression
        The model of the transformed values. If it has a free location and scale, the transform is
        centred. Otherwise it is the textbook's, in which fixed values then have their meaning.
    bounds : (low, high), optional
        Limits on λ, which otherwise has none. None leaves an end open.

    Examples
    --------
    >>> import akaike
    >>> y = akaike.datasets.sunspots().clip(0.1)
    >>> f = akaike.fit(y, akaike.Transformed("boxcox", "normal"))
    >>> round(f.params["lmbda"], 2), round(f.aic, 1)
    (0.36, 2268.5)
    """

    __module__ = "akaike"

    def __init__(self, kind: Any, model: Any = "normal", *, bounds: Any = None) -> None:
        self.kind = read_kind(kind)
        self.code = KINDS[self.kind]._kind
        if isinstance(model, Transformed) or kind_of(model):
            raise ValueError(f"model is already transformed: {model!r}; use one transform")
        self.model, self.inner = model, look_up(FAMILY_NAMES, model)
        self.bounds = _read_bounds(bounds)
        self._is_normal = self.inner is FAMILY_NAMES["normal"]
        self.name = self.kind if self._is_normal else f"{self.kind}({self.inner.name})"
        self.param_names = ("lmbda", *self.inner.param_names)
        self.independent = self.inner.independent
        self._unheld = self._new_fitter({})

    def __repr__(self) -> str:
        bounds = "" if self.bounds == (-math.inf, math.inf) else f", bounds={self.bounds}"
        return f"Transformed({self.kind!r}, {self.model!r}{bounds})"

    def __getstate__(self) -> dict[str, Any]:
        return {"kind": self.kind, "model": self.model, "bounds": self.bounds}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Transformed.__init__(self, state["kind"], state["model"], bounds=state["bounds"])

    def within(self, bounds: Any) -> Transformed:
        return Transformed(self.kind, self.model, bounds=bounds)

    def check_fixed(self, fixed: Any) -> dict[str, float]:
        if not (isinstance(fixed, Mapping) and fixed.keys() <= set(self.param_names)):
            return super().check_fixed(fixed)
        checked = self.inner.check_fixed(without_lmbda(fixed))
        if "lmbda" in fixed:
            checked["lmbda"] = lmbda = read_finite(fixed["lmbda"], "fixed['lmbda']")
            if not self.bounds[0] <= lmbda <= self.bounds[1]:
                raise ValueError(f"fixed['lmbda'] is {lmbda}, outside the bounds {self.bounds}")
        return checked

    # The compiled fit

    def has_sums(self, sample: Sample, fixed: Params) -> bool:
        """Whether the moments of the logs tell all: a free normal model of exact values."""
        plain = sample.censoring is None and sample.truncation is None
        return plain and self._is_normal and fixed.keys() <= {"lmbda"}

    def fitter(self, fixed: Params) -> Fitter | None:
        """The row ends with the centre, and the factor from λ to that of the transform."""
        return self._new_fitter(fixed) if fixed else self._unheld

    def range_of(self, fixed: Params) -> tuple[float, float]:
        """The bounds on λ, which are equal if it is fixed."""
        return (fixed["lmbda"], fixed["lmbda"]) if "lmbda" in fixed else self.bounds

    def _new_fitter(self, fixed: Params) -> Fitter | None:
        lower, upper = self.range_of(fixed)
        held = without_lmbda(fixed)
        if not self.inner.is_affine(held):
            return None
        if self._is_normal:
            return PowerFitter(self.code, lower, upper)
        return self.inner.joint_fitter(self.code, lower, upper, held)

    def estimate(self, sample: Sample, fixed: Params, fitter: Fitter | None = None) -> Fit:
        if fitter is None:
            fitter = self._new_fitter(fixed) if fixed else self._unheld
        if fitter is None or sample.censoring is not None or sample.truncation is not None:
            return self.search(sample, fixed)
        code, row = fitter.run(sample)
        if code > BOUNDARY:
            raise self.error(code, row, sample)
        return self.unpack(code, row, sample, fixed)

    def unpack(self, code: int, row: Sequence[float], sample: Sample, fixed: Params) -> Fit:
        if self._is_normal:
            loglik, _, n_obs, lmbda, loc, scale, center, kept = row
            params = {"lmbda": lmbda, "loc": loc, "scale": scale}
            form = self, self.inner, center, 0
            return TransformedFit(form, kept, sample, params, fixed, loglik, n_obs, STATUS[code])
        inner = self.inner.unpack(code, _inner_row(row), sample, without_lmbda(fixed))
        loglik, n_obs, center, kept = row[LOGLIK], row[N_OBS], row[-2], row[-1]
        params = {"lmbda": row[LMBDA], **inner.params}
        form = self, inner._estimator, center, round(sample.n_obs - n_obs)
        fit = TransformedFit(form, kept, sample, params, fixed, loglik, n_obs, STATUS[code])
        if not self.independent:
            fit.name = f"{self.kind}({inner.name})"
            fit.aic_by_order = inner.aic_by_order  # type: ignore[attr-defined]
        return fit

    def columns(self, rows: np.ndarray) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
        kept = rows[:, -1]
        params, details = self.inner.columns(np.delete(rows[:, :-2], LMBDA, axis=1))
        details.update(center=rows[:, -2], holds=np.where(np.isnan(kept), kept, kept == 1))
        return {"lmbda": rows[:, LMBDA], **params}, details

    def details(self, fit: Any) -> dict[str, float]:
        center = math.nan if fit.center is None else fit.center
        return {**self.inner.details(fit), "center": center, "holds": fit.holds}

    def error(self, code: int, row: Sequence[float], sample: Sample) -> ValueError:
        if code == NOT_POSITIVE:
            return not_positive(sample.name, sample.first(lambda x: x <= 0))
        if code == RUNS_OFF:
            return self._unbounded(row[LMBDA])
        if code <= NEEDS_VALUES:
            return super().error(code, row, sample)
        error = self.inner.error(code, _inner_row(row), sample)
        if math.isfinite(row[LMBDA]):
            return type(error)(f"with {self.kind} at lmbda = {row[LMBDA]:.6g}: {error}")
        return error

    def _unbounded(self, lmbda: float) -> FitError:
        if math.isfinite(lmbda):
            return FitError(
                f"cannot fit {self.name}: at lmbda = {lmbda:.6g} the response is fitted "
                "exactly by X, so the likelihood grows without bound as the scale shrinks"
            )
        return FitError(
            f"cannot fit {self.name}: the {'largest' if lmbda > 0 else 'smallest'} values are "
            f"fitted exactly, so the likelihood grows without bound as lmbda goes to {lmbda}. "
            "Pass bounds on lmbda, or fix it"
        )

    # Any other model

    def check(self, sample: Sample) -> None:
        """Refuse data for which no λ has a likelihood."""
        if self.code == BOX_COX and sample.low <= 0:
            raise self.error(NOT_POSITIVE, (), sample)
        if sample.low == sample.high:
            raise self.error(CONSTANT, (), sample)

    def search(
        self,
        sample: Sample,
        fixed: Params,
        about: Centered | None = None,
        start: float | None = None,
    ) -> Fit:
        """Fit the inner model at each λ tried. `about` holds the centre of an earlier fit."""
        self.check(sample)
        if not self.has_sums(sample, fixed):
            sample.need_values()
        view, held = LogView(self.code, sample), without_lmbda(fixed)
        inner = self.inner if about is None else about.inner
        is_affine = inner.is_affine(held)

        def fit_at(lmbda: float, is_final: bool = False) -> TransformedFit:
            # Where the centre does not change ℓ, the search takes the one that is safest. Only a
            # distribution may get a milder transform: predictions must go back through their own.
            may_move = is_final and isinstance(inner, FamilyEstimator)
            reach = self.range_of(fixed) if may_move else (lmbda, lmbda)
            center, kept = view.center(lmbda, *reach) if is_affine else (None, 1.0)
            if about is not None and (is_final or not is_affine):
                center = about.center
            transform = KINDS[self.kind](lmbda, center)
            try:
                z_fit = inner.estimate(transform_sample(transform, sample), held)
            except ValueError as error:
                raise type(error)(f"with z = {transform!r}({sample.name}): {error}") from None
            n_dropped = round(sample.n_obs - z_fit._n_obs)
            at_bound = "lmbda" not in fixed and lmbda in self.bounds
            return TransformedFit(
                (self, z_fit._estimator, center, n_dropped),
                kept if is_affine or not is_final else float(_inverts(transform, sample)),
                sample,
                {"lmbda": lmbda, **z_fit.params},
                fixed,
                z_fit.loglik + log_jacobian(transform, sample, n_dropped),
                z_fit._n_obs,
                "boundary" if at_bound else z_fit.status,
            )

        if "lmbda" in fixed:
            return fit_at(fixed["lmbda"], True)
        guesses = [start, view.best(*self.bounds), 1.0, 0.0]
        low, high = self.bounds
        starts = [min(max(g, low), high) for g in guesses if g is not None and g == g]
        if is_affine and (basis := inner.basis(sample)) is not None:
            lmbda, squares = view.best_given(basis, starts[0], low, high)
            del basis
            if squares == 0:
                raise self._unbounded(lmbda)
            if squares < math.inf:
                return fit_at(lmbda, True)

        def merit(lmbda: float) -> float:
            return -0.5 * fit_at(lmbda).aic

        unit = rough_lmbda_stderr(view, sample)
        lmbda = best_lmbda(self.name, merit, starts, self.bounds, unit)
        if about is not None:
            return fit_at(lmbda, True)
        if inner.independent and not inner.positional:
            fit = fit_at(lmbda, True)
            if fit.status == "ok":
                return fit
            # Two clusters put t at its normal limit here, but elsewhere one can be its tail.
            other = highest_peak(self.name, merit, lmbda, self.bounds, unit, view.spread)
            return fit if other == lmbda else fit_at(other, True)
        # Such a model can fit some values exactly, and so gain without end at a far λ.
        if (rival := far_rival(merit, lmbda, self.bounds, view.spread)) != lmbda:
            lmbda = best_lmbda(self.name, merit, [rival], self.bounds, unit)
        fit = fit_at(lmbda, True)
        ends = fit.model.transform._images([sample.low, sample.high])
        if "scale" in fit.free and fit.params["scale"] < 1e-12 * abs(ends).max():
            raise self._unbounded(lmbda)  # The peak is one of rounding errors.
        return fit


def _inner_row(row: Sequence[float]) -> list[float]:
    return [*row[:FIRST_VALUE], *row[LMBDA + 1 : -2]]


def _inverts(transform: PowerTransform, sample: Sample) -> bool:
    ends = np.array([sample.low, sample.high])
    back = transform.inverse(transform._images(ends), out_of_range="nan")
    return bool((np.abs(back - ends) <= 2e-11 * np.abs(ends)).all())


def _read_bounds(bounds: Any) -> tuple[float, float]:
    if isinstance(bounds, Mapping):
        if bounds.keys() - {"lmbda"}:
            raise ValueError(f"bounds can limit only lmbda, but names {list(bounds)}")
        bounds = bounds.get("lmbda")
    low, high = read_interval(bounds, "bounds must be a pair (low, high) for lmbda")
    if not low < high:
        raise ValueError(
            f"bounds must have low < high, but is ({low}, {high}); use fixed to hold lmbda"
        )
    return low, high


#: By kind, what its name alone stands for as a model.
OVER_NORMAL = {kind: Transformed(kind) for kind in KINDS}
