"""`compare`: many models, one reading of the data."""

from collections.abc import Mapping
from typing import Any

from akaike._catalog import resolve
from akaike._criteria import check_criterion
from akaike._errors import FitError
from akaike._estimator import Estimator
from akaike._families import FAMILIES
from akaike._observations import check_series_options, read_sample, read_series
from akaike._ranking import Ranking, distinct
from akaike._result import Fit


def compare(
    x: Any,
    models: Any = None,
    *,
    criterion: str = "aic",
    fixed: Mapping[str, float] | None = None,
    weights: Any = None,
    censoring: Any = None,
    truncation: tuple[float | None, float | None] | None = None,
    nan_policy: str = "raise",
) -> Ranking:
    """Fit several models to the same data, and rank them.

    Parameters
    ----------
    x : array_like
        One series.
    models : list or dict, optional
        Anything that `fit` takes; a dict gives the models names. By default, every family whose
        support holds `x`.
    criterion : {"aic", "aicc", "bic", "tic"}
    fixed : dict, optional
        Values to hold, in each model that has a parameter of that name.
    weights, censoring, truncation, nan_policy
        As for `fit`.

    Returns
    -------
    Ranking
        The fits, best first. Its `failed` and `skipped` say why any model is missing.

    Raises
    ------
    FitError
        If the data is constant, or no model could be fitted.

    Examples
    --------
    >>> import akaike
    >>> import numpy as np
    >>> x = np.random.default_rng(0).gumbel(size=500)
    >>> akaike.compare(x).best.name
    'gumbel'
    """
    criterion = check_criterion(criterion)
    labels, estimators = read_models(models)
    dependent = [] if models is None else [each for each in estimators if not each.independent]
    if dependent:
        check_series_options(dependent[0].name, weights, censoring, truncation, nan_policy)
        sample = read_series(x)
    else:
        sample = read_sample(x, weights, censoring, truncation, nan_policy)
    if sample.low == sample.high:
        raise FitError(f"x is constant ({sample.low}), so there is nothing to tell models apart")
    shares = share_fixed(fixed, estimators)

    def attempt(estimator: Estimator, held: dict[str, float]) -> tuple[str, Fit | None, str]:
        try:
            fit = estimator.estimate(sample, held)
            getattr(fit, criterion)
        except ValueError as error:
            return estimator.name, None, str(error)
        return fit.name, fit, ""

    skipped = [each.name for each in estimators if models is None and not each.admits(sample)]
    pairs = zip(estimators, shares, strict=True)
    outcomes = sample.each(attempt, [pair for pair in pairs if pair[0].name not in skipped])
    names = distinct(labels or [name for name, _, _ in outcomes])
    fits: dict[str, Fit] = {}
    failed: dict[str, str] = {}
    for name, (_, result, reason) in zip(names, outcomes, strict=True):
        if result is None:
            failed[name] = reason
        else:
            fits[name] = result
    if not fits:
        reasons = "".join(f"\n  {name}: {reason}" for name, reason in failed.items())
        raise FitError(f"no model could be fitted:{reasons}")
    return Ranking(fits, criterion, failed, skipped)


def read_models(models: Any) -> tuple[list[str] | None, list[Estimator]]:
    """The caller's own names, if any, and the estimators."""
    if models is None:
        return None, list(FAMILIES)
    labels = None
    if type(models) is not list and isinstance(models, Mapping):
        labels, models = [str(name) for name in models], models.values()
    elif isinstance(models, (str, type)) or not hasattr(models, "__iter__"):
        models = [models]
    estimators = [resolve(model) for model in models]
    if not estimators:
        raise ValueError("models is empty; leave it out to compare every family")
    return labels, estimators


def share_fixed(fixed: Any, estimators: list[Estimator]) -> list[dict[str, float]]:
    """For each model, the part of `fixed` that names its parameters."""
    if fixed is None:
        return [{} for _ in estimators]
    if not isinstance(fixed, Mapping):
        raise TypeError(f"fixed must map parameter names to values, but is {fixed!r}")
    for name in fixed:
        if not any(name in estimator.param_names for estimator in estimators):
            raise ValueError(f"fixed names {name!r}, which is unknown to every model")
    return [
        estimator.check_fixed({k: v for k, v in fixed.items() if k in estimator.param_names})
        for estimator in estimators
    ]
