"""The result of fitting a transform."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any

from akaike._errors import FitError
from akaike._estimator import Estimator, Params
from akaike._models.sample import Sample
from akaike._result import Fit
from akaike._transforms.likelihood import Centered
from akaike._transforms.maps import KINDS, PowerTransform


class TransformedFit(Fit):
    """The `Fit` of a `Transformed`. `loglik` and `aic` are on the scale of the original data.

    ``params["lmbda"]`` is the power. The other parameters describe ``model.transform(y)``.

    Examples
    --------
    >>> import akaike
    >>> years = [1950, 1978, 1991, 1999, 2004, 2008, 2011, 2013, 2015, 2016, 2018, 2019, 2020]
    >>> f = akaike.fit(years, "boxcox")
    >>> round(f.params["lmbda"], 2), len(set(f.transform(years)))
    (90.62, 13)
    """

    __module__ = "akaike"
    _stored = ("kind", "center", "holds", "_kept", "aic_by_order")

    #: ``"boxcox"`` or ``"yeojohnson"``.
    kind: str
    #: The centre of the fitted form; None if the inner model needs the textbook form.
    center: float | None
    #: Whether float64 can keep the data's values at the fitted λ.
    holds: bool
    #: The factor from the fitted λ to that of `transform`; 0 if there is no such transform.
    _kept = 0.0
    #: For an AR model about a centre, the corrected AIC of each order at its own best λ.
    aic_by_order: Any = None

    def __init__(
        self,
        form: tuple[Any, Estimator, float | None, int],
        kept: float,
        sample: Sample,
        params: dict[str, float],
        fixed: Params,
        loglik: float,
        n_obs: float,
        status: str,
    ) -> None:
        # `Fit.__init__` wants the estimator, which a small fit has no time to build from `form`.
        spec, _, self.center, _ = self._form = form
        self.name, self.kind = spec.name, spec.kind
        self._kept, self.holds = kept, kept == 1.0
        self._sample, self._fixed, self._n_obs = sample, fixed, n_obs
        self.params, self.loglik, self.status = params, loglik, status

    @cached_property
    def _estimator(self) -> Centered:  # type: ignore[override]
        return Centered(*self._form)

    @cached_property
    def transform(self) -> PowerTransform:
        """The fitted transform. It keeps the data's values apart, and inverts them to 1e-10.

        It is ``model.transform``, unless `holds` is false and the model is a distribution: then it
        has a milder λ in order to do so.
        """
        kind, lmbda, center = KINDS[self.kind], self.params["lmbda"], self.center
        if self.holds:
            return kind(lmbda, center)
        if center is None or not self._kept:
            form = "at any centre" if center is not None else "without a centre"
            raise FitError(
                f"at lmbda = {lmbda:.6g} the transform overflows or merges distinct values of the "
                f"data {form}; fit again with a milder lmbda, such as bounds=(-3, 3) gives"
            )
        lmbda *= self._kept
        # Yeo-Johnson keeps tiny values only about zero, so go there if the stretch is mild.
        stretch = (lmbda if center > 0 else 2 - lmbda) * math.log1p(abs(center))
        return kind(lmbda, 0.0 if kind._kind and 0 < stretch < 12 else center)

    @cached_property
    def inner(self) -> Fit:
        """The inner model's fit to ``model.transform(y)``, on that scale and with λ known."""
        sample = self._data("the inner fit")
        return self._estimator.inner_fit(sample, self.params["lmbda"], self._fixed)

    def _notes(self) -> list[str]:
        form = "the textbook form" if self.center is None else f"center = {self.center:.8g}"
        notes = [f"The other parameters are on the transformed scale, with {form}."]
        if self._kept and not self.holds:
            notes.append(
                "float64 cannot keep the values apart at this lmbda, "
                f"so transform has lmbda = {self.transform.lmbda:.6g}."
            )
        return notes
