"""The result of `fit_many`."""

from functools import cached_property
from typing import Any

import numpy as np

from akaike import _criteria
from akaike._catalog import resolve
from akaike._estimator import Estimator
from akaike._many.keyed import PICKLE_FORMAT, Keyed, check_format
from akaike._many.outcomes import Outcomes, restore
from akaike._many.panel import Arrangement
from akaike._many.transforms import SeriesTransforms
from akaike._result import Fit
from akaike._transforms.transformed import Transformed

_OWN_COLUMNS = ("key", "n_obs", "loglik", "aic", "status", "reason")


class FitTable(Keyed):
    """One model fitted to many series, as `fit_many` returns it.

    Every array has an entry for each series, and holds NaN where the fit failed. Indexing, by
    position or by key, gives a series' `Fit`, or raises `FitError` if it failed. The table refers
    to the data, which it copies only if `groups` are interleaved, and pickles without it.

    Attributes
    ----------
    name : str
        The model.

    Examples
    --------
    >>> import akaike
    >>> table = akaike.fit_many([[1, 7], [2, 7], [6, 7]], "normal")
    >>> table.params["loc"], table.status.tolist()
    (array([ 3., nan]), ['ok', 'failed'])
    """

    __module__ = "akaike"

    def __init__(self, estimator: Estimator, outcomes: Outcomes, arranged: Arrangement) -> None:
        self._estimator, self._outcomes, self._arranged = estimator, outcomes, arranged
        self._states = outcomes.states
        self.name = estimator.name

    @cached_property
    def params(self) -> dict[str, np.ndarray]:
        """The estimates by name. The coefficients of an AR model are zero past a series' order."""
        return {name: each.copy() for name, each in self._outcomes.numbers.params.items()}

    @cached_property
    def loglik(self) -> np.ndarray:
        """The maximum of each log-likelihood."""
        return self._outcomes.numbers.loglik.copy()

    @cached_property
    def n_obs(self) -> np.ndarray:
        """The number of observations, or the sum of their weights."""
        return self._outcomes.numbers.n_obs.copy()

    @cached_property
    def n_params(self) -> np.ndarray:
        """The number of estimated parameters, k."""
        return self._outcomes.numbers.n_params.copy()

    @cached_property
    def aic(self) -> np.ndarray:
        """−2ℓ + 2k."""
        with np.errstate(over="ignore"):
            return _criteria.aic(self.loglik, self.n_params)

    @cached_property
    def aicc(self) -> np.ndarray:
        """AIC + 2k(k + 1)/(n − k − 1); inf where n ≤ k + 1."""
        with np.errstate(over="ignore"):
            return _criteria.aicc(self.loglik, self.n_params, self.n_obs)

    @cached_property
    def bic(self) -> np.ndarray:
        """−2ℓ + k log n."""
        with np.errstate(over="ignore"):
            return _criteria.bic(self.loglik, self.n_params, self.n_obs)

    @cached_property
    def order(self) -> np.ndarray:
        """The order of each series' AR model."""
        if "order" not in self._outcomes.numbers.details:
            raise AttributeError(f"a table of {self.name} fits has no order")
        return self._outcomes.numbers.details["order"].copy()

    @property
    def transform(self) -> SeriesTransforms:
        """The fitted transforms: ``transform(y)`` and ``transform.inverse(z)`` for all series."""
        if not isinstance(self._estimator, Transformed):
            raise AttributeError(f"a table of {self.name} fits has no transform")
        return SeriesTransforms(self, self._estimator.kind)

    def _fit(self, i: int) -> Fit:
        return self._outcomes.fit(i)

    def _reason(self, i: int) -> str:
        return self._outcomes.reason(i)

    def _columns(self) -> dict[str, np.ndarray]:
        details = self._outcomes.numbers.details
        return {
            **{name: details[name] for name in ("order", "center") if name in details},
            # A regressor may have any name.
            **{name + "_" * (name in _OWN_COLUMNS): self.params[name] for name in self.params},
            "n_obs": self.n_obs,
            "loglik": self.loglik,
            "aic": self.aic,
        }

    def _title(self) -> str:
        return f"{self.name} fitted to {len(self)} series"

    def __getstate__(self) -> dict[str, Any]:
        is_public = type(self._estimator).__module__ == "akaike"
        return {
            "format": PICKLE_FORMAT,
            "model": self._estimator if is_public else self.name,
            "series": self._arranged.state(),
            "outcomes": self._outcomes.state(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format(state)
        estimator = resolve(state["model"])
        outcomes = restore(estimator, state["outcomes"])
        FitTable.__init__(self, estimator, outcomes, Arrangement(**state["series"]))
