"""`fit_many` and `compare_many`."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from akaike._catalog import resolve
from akaike._compare import read_models, share_fixed
from akaike._criteria import check_criterion
from akaike._extras import require
from akaike._many.choices import RankingTable
from akaike._many.outcomes import Progress, fit_each
from akaike._many.panel import Observations, Panel
from akaike._many.table import FitTable
from akaike._ranking import distinct


def fit_many(
    x: Any,
    model: Any,
    *,
    axis: int = 0,
    groups: Any = None,
    offsets: Any = None,
    fixed: Mapping[str, float] | None = None,
    bounds: Any = None,
    weights: Any = None,
    censoring: Any = None,
    truncation: tuple[float | None, float | None] | None = None,
    nan_policy: str = "raise",
    progress: bool | Callable[[int, int], object] = False,
) -> FitTable:
    """Fit one model to each of many series. Each result is exactly that of `fit`.

    A series that cannot be fitted has the status ``"failed"`` and a reason; the rest are
    unaffected.

    Parameters
    ----------
    x : array_like or data frame
        Two-dimensional, or one-dimensional with `groups` or `offsets`.
    model : str, type, AR, Regression or Transformed
        As for `fit`.
    axis : int
        The axis along which a series runs. By default each column is one.
    groups : array_like, optional
        A label for each value: numbers, text or dates, in any order. The values of a group keep
        their order.
    offsets : array_like of int, optional
        Series i is ``x[offsets[i]:offsets[i + 1]]``. They run from 0 to ``len(x)``.
    fixed, bounds, truncation, nan_policy
        As for `fit`, and the same for every series.
    weights, censoring : array_like, optional
        As for `fit`, in the shape of `x`, or one-dimensional along `axis`.
    progress : bool or callable
        True shows a bar, which needs the extra ``progress``. A function is called now and then
        with the number of fits done and their total.

    Returns
    -------
    FitTable

    Examples
    --------
    >>> import akaike
    >>> x = [2.0, 30.0, 4.0, 10.0, 6.0]
    >>> table = akaike.fit_many(x, "exponential", groups=["b", "a", "b", "a", "b"])
    >>> table.keys.tolist(), table.params["rate"], round(table["b"].aic, 2)
    (['a', 'b'], array([0.05, 0.25]), 16.32)
    """
    estimator = resolve(model) if bounds is None else resolve(model).within(bounds)
    held = {} if fixed is None else estimator.check_fixed(fixed)
    panel = Panel(x, axis, groups, offsets)
    observed = Observations(panel, weights, censoring, truncation, nan_policy)
    observed.check(estimator)
    if progress is False:
        return FitTable(estimator, fit_each(estimator, held, observed, None), panel.arranged)
    with _reporter(progress, estimator.name, panel.layout.n_series) as advance:
        return FitTable(estimator, fit_each(estimator, held, observed, advance), panel.arranged)


def compare_many(
    x: Any,
    models: Any = None,
    *,
    criterion: str = "aic",
    axis: int = 0,
    groups: Any = None,
    offsets: Any = None,
    fixed: Mapping[str, float] | None = None,
    weights: Any = None,
    censoring: Any = None,
    truncation: tuple[float | None, float | None] | None = None,
    nan_policy: str = "raise",
    progress: bool | Callable[[int, int], object] = False,
) -> RankingTable:
    """Find the best of several models for each of many series.

    Parameters
    ----------
    x, axis, groups, offsets, weights, censoring, truncation, nan_policy, progress
        As for `fit_many`.
    models, criterion, fixed
        As for `compare`. TIC is computed one fit at a time, so it is much the slowest.

    Returns
    -------
    RankingTable

    Examples
    --------
    >>> import akaike
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> x = np.column_stack([rng.lognormal(size=500), rng.laplace(size=500)])
    >>> akaike.compare_many(x, ["gamma", "lognormal", "laplace"]).best.tolist()
    ['lognormal', 'laplace']
    """
    criterion = check_criterion(criterion)
    labels, estimators = read_models(models)
    shares = share_fixed(fixed, estimators)
    panel = Panel(x, axis, groups, offsets)
    observed = Observations(panel, weights, censoring, truncation, nan_policy)
    for estimator in estimators:
        observed.check(estimator)
    names = distinct(labels or [estimator.name for estimator in estimators])
    tables, values = {}, {}
    with _reporter(progress, "compare", len(names) * panel.layout.n_series) as advance:
        for name, estimator, held in zip(names, estimators, shares, strict=True):
            outcomes = fit_each(estimator, held, observed, advance)
            tables[name] = table = FitTable(estimator, outcomes, panel.arranged)
            values[name] = _tics(table) if criterion == "tic" else getattr(table, criterion)
    return RankingTable(tables, criterion, values)


def _tics(table: FitTable) -> np.ndarray:
    tics = np.full(len(table), np.nan)
    for i in np.flatnonzero(table.status != "failed").tolist():
        with suppress(ValueError):
            tics[i] = table[i].tic
    return tics


@contextmanager
def _reporter(progress: Any, title: str, total: int) -> Iterator[Progress]:
    if callable(progress):
        done = 0

        def advance(count: int) -> None:
            nonlocal done
            done += count
            progress(done, total)

        yield advance
    elif progress:
        with require("tqdm.auto", "progress").tqdm(total=total, desc=title, unit="fit") as bar:
            yield bar.update
    else:
        yield None
