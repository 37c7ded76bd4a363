"""The fits of one model to many series: as columns, and one at a time on demand."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from akaike._estimator import Estimator, Params
from akaike._many.panel import Observations
from akaike._models.batch import UNREADABLE, Batch
from akaike._models.fitter import LOGLIK, N_OBS, N_PARAMS, Fitter
from akaike._models.sample import Sample
from akaike._result import Fit

STATUS = np.array(["ok", "boundary", "failed"])
FAILED = 2
_CHANGED = "x has changed since it was fitted; fit again, or pass a copy to fit_many"

Columns = dict[str, np.ndarray]
#: Is told how many more series are done.
Progress = Callable[[int], object] | None


class Numbers(NamedTuple):
    """Each array has an entry for each series, which is NaN if its fit failed.

    They may be views of the fits themselves, so callers are given copies.
    """

    loglik: np.ndarray
    n_params: np.ndarray
    n_obs: np.ndarray
    params: Columns
    #: What else describes a model, such as an order or a centre.
    details: Columns


class Outcomes:
    """How the fit of each series ended."""

    #: Positions in STATUS.
    states: np.ndarray
    constant: np.ndarray

    @cached_property
    def numbers(self) -> Numbers:
        raise NotImplementedError

    def fit(self, i: int) -> Fit:
        """The fit of a series that did not fail."""
        raise NotImplementedError

    def reason(self, i: int) -> str:
        """The cause of a failure."""
        raise NotImplementedError

    def state(self) -> dict[str, Any]:
        """Plain values, without the data, from which `restore` makes these outcomes again."""
        raise NotImplementedError

    def _reasons(self) -> dict[int, str]:
        return {i: self.reason(i) for i in np.flatnonzero(self.states == FAILED).tolist()}


def fit_each(
    estimator: Estimator, fixed: Params, observed: Observations, progress: Progress
) -> Outcomes:
    """Fits every series, in compiled code wherever the model and the options allow."""
    layout = observed.panel.layout
    complete = observed.truncation is None and (
        observed.censoring is None or not observed.censoring.any()
    )
    if estimator.positional:
        complete = complete and observed.is_whole
    fitter = estimator.batch_fitter(fixed, layout.longest) if complete else None
    if fitter is not None:
        return _Rows.run(estimator, fitter, fixed, observed, progress)
    results: list[Fit | str] = []
    constant = np.zeros(layout.n_series, bool)
    for i in range(layout.n_series):
        try:
            sample = observed.sample(i, estimator)
            constant[i] = sample.low == sample.high
            results.append(estimator.estimate(sample, fixed))
        except ValueError as error:
            results.append(str(error))
        if progress is not None:
            progress(1)
    return _Fits(estimator, results, constant)


def restore(estimator: Estimator, state: dict[str, Any]) -> Outcomes:
    if "fits" in state:
        return _Fits(estimator, state["fits"], state["constant"])
    return _Rows(estimator, **state)


class _Gone:
    """Stands in for the sample of a series whose values are no longer at hand."""

    name, censoring, truncation = "x", None, None

    def __init__(self, fingerprint: int, n_obs: float, why: str) -> None:
        self.fingerprint, self.n_obs, self.why = fingerprint, n_obs, why

    def is_unchanged(self) -> bool:
        raise ValueError(f"this needs the data, but {self.why}")


class _Rows(Outcomes):
    """What a compiled fit wrote. Fits and messages are made from the rows when asked for."""

    def __init__(
        self,
        estimator: Estimator,
        fixed: Params,
        codes: np.ndarray,
        rows: np.ndarray,
        fingerprints: np.ndarray,
        constant: np.ndarray,
        reasons: dict[int, str],
    ) -> None:
        self.estimator, self.fixed, self.codes, self.rows = estimator, fixed, codes, rows
        self.fingerprints, self.constant, self.reasons = fingerprints, constant, reasons
        self.observed: Observations | None = None
        self.states = np.minimum(codes, FAILED)

    @cached_property
    def numbers(self) -> Numbers:
        shown, failed = self.rows, self.states == FAILED
        if np.count_nonzero(failed):
            # A failed row may hold details for its message.
            shown = shown.copy(order="F")
            shown[failed] = np.nan
        columns = self.estimator.columns(shown)
        return Numbers(shown[:, LOGLIK], shown[:, N_PARAMS], shown[:, N_OBS], *columns)

    @classmethod
    def run(
        cls,
        estimator: Estimator,
        fitter: Fitter,
        fixed: Params,
        observed: Observations,
        progress: Progress,
    ) -> "_Rows":
        panel, omit_nan = observed.panel, observed.nan_policy == "omit"
        # Masked values are NaN already, which a model that allows no gaps refuses.
        mask = panel.mask if estimator.independent else None
        done = Batch(fitter, panel.layout, panel.values, observed.weights, mask, omit_nan, progress)
        self = cls(estimator, fixed, done.codes, done.rows, done.fingerprints, done.constant, {})
        self.observed = observed
        return self

    def _sample(self, i: int) -> Sample | None:
        """Series i, if it is as it was."""
        assert self.observed is not None
        try:
            sample = self.observed.sample(i, self.estimator)
        except ValueError as error:
            if self.codes[i] == UNREADABLE:
                self.reasons[i] = str(error)
            return None
        return sample if sample.fingerprint == self.fingerprints[i] else None

    def fit(self, i: int) -> Fit:
        sample: Any = None if self.observed is None else self._sample(i)
        if sample is None:
            why = _CHANGED if self.observed else "a pickled table does not keep it; fit again"
            sample = _Gone(int(self.fingerprints[i]), float(self.rows[i, N_OBS]), why)
        return self.estimator.unpack(int(self.codes[i]), self.rows[i].tolist(), sample, self.fixed)

    def reason(self, i: int) -> str:
        if i not in self.reasons and (sample := self._sample(i)) is not None:
            error = self.estimator.error(int(self.codes[i]), self.rows[i].tolist(), sample)
            self.reasons[i] = str(error)
        return self.reasons.get(i, f"the cause is lost, as {_CHANGED}")

    def state(self) -> dict[str, Any]:
        return {
            "fixed": dict(self.fixed),
            "codes": self.codes,
            "rows": self.rows,
            "fingerprints": self.fingerprints,
            "constant": self.constant,
            "reasons": self._reasons(),
        }


class _Fits(Outcomes):
    """Fits that were made one at a time, with the cause in place of each that failed."""

    def __init__(self, estimator: Estimator, results: list[Any], constant: np.ndarray) -> None:
        self.estimator, self.results, self.constant = estimator, results, constant
        states = [FAILED if isinstance(each, str) else each.status != "ok" for each in results]
        self.states = np.array(states, np.int8)

    @cached_property
    def numbers(self) -> Numbers:
        fits = [result for result in self.results if isinstance(result, Fit)]

        def column(values: list[float]) -> np.ndarray:
            filled = np.full(len(self.results), np.nan)
            filled[self.states != FAILED] = values
            return filled

        # Only the lags past a chosen order are ever absent, and their coefficients are zero.
        names = max((fit.params for fit in fits), key=len, default=self.estimator.param_names)
        details = [self.estimator.details(fit) for fit in fits]
        keys = details[0] if details else ()
        return Numbers(
            column([fit.loglik for fit in fits]),
            column([fit.n_params for fit in fits]),
            column([fit.n_obs for fit in fits]),
            {name: column([fit.params.get(name, 0.0) for fit in fits]) for name in names},
            {name: column([each[name] for each in details]) for name in keys},
        )

    def fit(self, i: int) -> Fit:
        return self.results[i]

    def reason(self, i: int) -> str:
        return self.results[i]

    def state(self) -> dict[str, Any]:
        return {"fits": self.results, "constant": self.constant}
