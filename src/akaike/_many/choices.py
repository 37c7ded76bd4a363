"""The result of `compare_many`."""

from functools import cached_property
from typing import Any

import numpy as np

from akaike._criteria import CRITERIA
from akaike._errors import FitError
from akaike._many.keyed import PICKLE_FORMAT, Keyed, check_format
from akaike._many.outcomes import FAILED
from akaike._many.table import FitTable
from akaike._ranking import Ranking
from akaike._result import Fit


class RankingTable(Keyed):
    """The best of several models for each of many series, as `compare_many` returns it.

    Indexing, by position or by key, gives a series' best `Fit`. A series fails if it is constant
    or no model could be fitted to it; its numbers are then NaN.

    Attributes
    ----------
    criterion : {"aic", "aicc", "bic", "tic"}
    values : dict of ndarray
        Each model's value of the criterion; NaN where it failed.
    tables : dict of FitTable
        Each model's fits.

    Examples
    --------
    >>> import akaike
    >>> x = [[0.1, 9.0], [0.4, 10.0], [3.0, 10.5], [0.9, 11.0]]
    >>> akaike.compare_many(x, ["normal", "exponential"]).best.tolist()
    ['exponential', 'normal']
    """

    __module__ = "akaike"

    def __init__(
        self, tables: dict[str, FitTable], criterion: str, values: dict[str, np.ndarray]
    ) -> None:
        self.tables, self.criterion, self.values = tables, criterion, values
        first = next(iter(tables.values()))
        self._arranged, self._constant = first._arranged, first._outcomes.constant
        self._scores = np.fmin(list(values.values()), np.inf)  # NaN becomes inf
        self._winners, least = self._scores.argmin(axis=0), self._scores.min(axis=0)
        self._failed = self._constant | (least == np.inf)
        self._least = np.where(self._failed, np.nan, least)
        self._states = self._of_best("_states", FAILED)
        if not all(table._estimator.independent for table in tables.values()):
            self._check_same_points()

    @cached_property
    def best(self) -> np.ndarray:
        """The name of each series' best model, or ``""``."""
        return np.where(self._failed, "", np.array(list(self.tables))[self._winners])

    @cached_property
    def loglik(self) -> np.ndarray:
        """The best model's log-likelihood."""
        return self._of_best("loglik")

    @cached_property
    def aic(self) -> np.ndarray:
        """The best model's AIC."""
        return self._of_best("aic")

    @cached_property
    def n_params(self) -> np.ndarray:
        """The best model's number of estimated parameters."""
        return self._of_best("n_params")

    @cached_property
    def weight(self) -> np.ndarray:
        """The best model's Akaike weight."""
        return 1 / np.exp(0.5 * (self._least - self._scores)).sum(axis=0)

    def _of_best(self, column: str, if_failed: float = np.nan) -> np.ndarray:
        columns = [getattr(table, column) for table in self.tables.values()]
        chosen = np.array(columns)[self._winners, np.arange(len(self._winners))]
        return np.where(self._failed, if_failed, chosen)

    def _check_same_points(self) -> None:
        counts = np.array([table.n_obs for table in self.tables.values()])
        differ = np.fmax.reduce(counts) > np.fmin.reduce(counts) * (1 + 1e-12)
        if differ.any():
            self.ranking(int(differ.argmax()))  # raises, and names the two models

    def ranking(self, index: Any) -> Ranking:
        """Every model's fit to one series, by position or by key, as `compare` gives them.

        Examples
        --------
        >>> import akaike
        >>> x = [[0.1, 9.0], [0.4, 10.0], [3.0, 10.5], [0.9, 11.0]]
        >>> akaike.compare_many(x, ["normal", "exponential"]).ranking(1).names
        ['normal', 'exponential']
        """
        i = self._locate(index)
        if self._failed[i]:
            raise FitError(f"series {self._label(i)} failed: {self._reason(i)}")
        failed = self._causes(i)
        fits = {name: table[i] for name, table in self.tables.items() if name not in failed}
        return Ranking(fits, self.criterion, failed)

    def _causes(self, i: int) -> dict[str, str]:
        return {
            name: table._reason(i) if table._states[i] == FAILED else f"it has no {self._heading}"
            for name, table in self.tables.items()
            if np.isnan(self.values[name][i])
        }

    @property
    def _heading(self) -> str:
        return CRITERIA[self.criterion]

    def _fit(self, i: int) -> Fit:
        return list(self.tables.values())[self._winners[i]][i]

    def _reason(self, i: int) -> str:
        if self._constant[i]:
            return "x is constant, so there is nothing to tell models apart"
        causes = self._causes(i)
        if len(causes) < len(self.tables):
            return f"{self._heading} is infinite for every model: too few values, or overflow"
        return "; ".join(dict.fromkeys(causes.values()))

    def _columns(self) -> dict[str, np.ndarray]:
        columns = {"model": self.best, "n_params": self.n_params, "loglik": self.loglik}
        return {**columns, "aic": self.aic, self.criterion: self._least, "weight": self.weight}

    def _title(self) -> str:
        return f"The best of {len(self.tables)} models by {self._heading} for {len(self)} series"

    def __getstate__(self) -> dict[str, Any]:
        names = ("tables", "criterion", "values")
        return {"format": PICKLE_FORMAT, **{name: getattr(self, name) for name in names}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format(state)
        RankingTable.__init__(self, state["tables"], state["criterion"], state["values"])
