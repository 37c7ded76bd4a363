"""`fit`: one verb for every model."""

from collections.abc import Mapping
from typing import Any

from numpy import ndarray

from akaike._catalog import ESTIMATORS, resolve
from akaike._estimator import Estimator
from akaike._models.arrays import as_array
from akaike._models.sample import Sample
from akaike._observations import check_series_options, read_sample, read_series
from akaike._result import Fit


def fit(
    x: Any,
    model: Any,
    *,
    fixed: Mapping[str, float] | None = None,
    bounds: Any = None,
    weights: Any = None,
    censoring: Any = None,
    truncation: tuple[float | None, float | None] | None = None,
    nan_policy: str = "raise",
) -> Fit:
    """Fit a model by maximum likelihood.

    Parameters
    ----------
    x : array_like
        One series. Masked values are left out, except by AR models, which refuse gaps.
    model : str, type, AR, Regression or Transformed
        A family by name or class, ``"boxcox"``, ``"yeojohnson"``, or a model specification.
    fixed : dict, optional
        Values of the parameters that are not to be estimated.
    bounds : (low, high) or {"lmbda": (low, high)}, optional
        Limits on the power of a transform, which otherwise has none. None leaves an end open.
    weights : array_like, optional
        Frequencies: a weight of 2 counts its value twice.
    censoring : array_like, optional
        For each value, 0 if it is exact, 1 if the truth lies above it, and -1 if below.
    truncation : (low, high), optional
        Values outside this interval could not have been observed. None leaves an end open.
    nan_policy : {"raise", "omit"}
        Whether NaN is an error, or is left out.

    Returns
    -------
    Fit

    Raises
    ------
    FitError
        If the likelihood has no maximum, or none was reached.

    Examples
    --------
    >>> import akaike
    >>> x = [-1.1, -0.4, -0.2, -0.02, 0.02, 0.71, 1.35, 1.46, 1.74, 3.89]
    >>> f = akaike.fit(x, "cauchy")
    >>> round(f.params["loc"], 4), round(f.aic, 2)
    (0.2675, 41.28)
    """
    no_options = fixed is bounds is weights is censoring is truncation is None
    if no_options and type(x) is ndarray and nan_policy == "raise":
        # The commonest call, in which the checks below would be a tenth of a small fit's time.
        if type(model) is str and model in ESTIMATORS:
            return ESTIMATORS[model].estimate(Sample(as_array(x)), {})
        if isinstance(model, Estimator) and model.independent:
            return model.estimate(Sample(as_array(x)), {})
    estimator = resolve(model) if bounds is None else resolve(model).within(bounds)
    held = {} if fixed is None else estimator.check_fixed(fixed)
    if not estimator.independent:
        check_series_options(estimator.name, weights, censoring, truncation, nan_policy)
        return estimator.estimate(read_series(x), held)
    return estimator.estimate(read_sample(x, weights, censoring, truncation, nan_policy), held)
