"""`aic_profile`: the corrected AIC over a grid of λ."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from akaike._models.arrays import as_array
from akaike._models.power_fit import LogView
from akaike._models.sample import Sample
from akaike._observations import check_series_options, read_sample, read_series
from akaike._table import Table, Tabular, render
from akaike._transforms.likelihood import log_jacobian
from akaike._transforms.maps import KINDS, read_kind
from akaike._transforms.transformed import OVER_NORMAL, Transformed

MAX_LAMBDAS = 100_000

_GRID = np.arange(10, -11, -1) / 10
_COLUMNS = ("lmbda", "aic", "loglik", "aic_transformed", "loglik_transformed", "mean", "variance")


class AICProfile(Tabular):
    """The table that `aic_profile` returns: a row for each λ, in which λ counts as fixed.

    Attributes
    ----------
    name : str
    lmbda : ndarray
    aic, loglik : ndarray
        Corrected by the Jacobian, so that rows can be compared.
    aic_transformed, loglik_transformed : ndarray
        Those of the model of z = h(y), the textbook form, which cannot be compared.
    mean, variance : ndarray
        Of all of z; the variance divides by n.
    failed : dict
        Why the model has no fit at a λ, if so. That row's `aic` is inf.

    Examples
    --------
    >>> import akaike
    >>> profile = akaike.aic_profile(akaike.datasets.sunspots().clip(0.1), [1, 0.5, 0])
    >>> profile.aic.round(2).tolist()
    [2360.37, 2271.97, 2313.41]
    """

    __module__ = "akaike"

    def __init__(
        self,
        name: str,
        lmbda: np.ndarray,
        rows: np.ndarray,
        n_params: Any,
        failed: dict[float, str],
    ) -> None:
        self.name, self.lmbda, self.failed = name, lmbda, failed
        self.loglik, jacobian, self.mean, self.variance = rows
        self.loglik_transformed = self.loglik - jacobian
        self.aic = 2 * (n_params - self.loglik)
        self.aic_transformed = 2 * (n_params - self.loglik_transformed)

    @property
    def best_lmbda(self) -> float:
        """The λ of the grid with the least corrected AIC."""
        return float(self.lmbda[self.aic.argmin()])

    def to_dict(self) -> dict[str, np.ndarray]:
        """The columns by name, ready for a data frame."""
        return {name: getattr(self, name) for name in _COLUMNS}

    def plot(self, *, ax: Any = None) -> Any:
        """Draw AIC′ against λ on `ax` or a new figure, and return the Axes.

        The 95% interval is interpolated, and marked if the grid holds both of its ends.

        Examples
        --------
        >>> import akaike
        >>> akaike.aic_profile(akaike.datasets.sunspots().clip(0.1)).plot().get_xlabel()
        'λ'
        """
        from akaike._plots.criteria import plot_aic_profile

        return plot_aic_profile(self, ax)

    def _table(self) -> Table:
        notes = [f"best_lmbda = {self.best_lmbda:.6g}"]
        notes += [f"No fit at {lmbda:.6g}: {why}" for lmbda, why in list(self.failed.items())[:5]]
        return render(
            self.to_dict(),
            title=f"{self.name}: AIC by lmbda, corrected by the Jacobian",
            notes=notes,
            formats=dict.fromkeys(_COLUMNS[1:5], ".2f"),
            max_rows=60,
        )


def aic_profile(
    y: Any,
    lambdas: Any = None,
    kind: Any = "boxcox",
    model: Any = "normal",
    *,
    weights: Any = None,
    nan_policy: str = "raise",
) -> AICProfile:
    """The corrected AIC of a model of transformed data, for each λ of a grid.

    Parameters
    ----------
    y : array_like
        One series.
    lambdas : array_like, optional
        By default the textbook's 1, 0.9 … −1.
    kind : {"boxcox", "yeojohnson"}
    model : str, type, AR or Regression
        The model of the transformed values.
    weights, nan_policy
        As for `fit`.

    Returns
    -------
    AICProfile

    Examples
    --------
    >>> import akaike
    >>> akaike.aic_profile(akaike.datasets.sunspots().clip(0.1)).best_lmbda
    0.4
    """
    grid = _GRID.copy() if lambdas is None else _read_lambdas(lambdas)
    is_default = isinstance(model, str) and model == "normal"
    spec: Any = OVER_NORMAL[read_kind(kind)] if is_default else Transformed(kind, model)
    if spec.independent:
        sample = read_sample(y, weights, nan_policy=nan_policy, name="y")
    else:
        check_series_options(spec.name, weights, None, None, nan_policy)
        sample = read_series(y, "y")
    spec.check(sample)
    least, most = (-1.0, 1.0) if lambdas is None else (grid.min(), grid.max())
    rows = LogView(spec.code, sample, least, most).table(grid)
    if spec.has_sums(sample, {}) and math.isfinite(rows[0].sum()):
        return AICProfile(spec.name, grid, rows, 2, {})
    return AICProfile(spec.name, grid, rows, *_fit_each(spec, sample, grid, rows))


def _fit_each(
    spec: Transformed, sample: Sample, grid: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, dict[float, str]]:
    """Writes each row's ℓ and Jacobian; returns the numbers of parameters, and the failures."""
    n_params, errors = np.zeros(len(grid)), {}
    for i, lmbda in enumerate(grid.tolist()):
        try:
            fit = spec.estimate(sample, {"lmbda": lmbda})
        except ValueError as error:
            rows[0, i], errors[lmbda] = -math.inf, error
            continue
        rows[0, i], n_params[i] = fit.loglik, fit.n_params
        if n_dropped := round(sample.n_obs - fit.n_obs):
            rows[1, i] = log_jacobian(KINDS[spec.kind](lmbda), sample, n_dropped)
    if np.isinf(rows[0]).all():
        raise next(iter(errors.values()))
    return n_params, {lmbda: str(error) for lmbda, error in errors.items()}


def _read_lambdas(lambdas: Any) -> np.ndarray:
    grid = np.array(as_array(lambdas, "lambdas"), dtype=float, ndmin=1)
    if grid.ndim != 1 or not 0 < len(grid) <= MAX_LAMBDAS:
        raise ValueError(
            f"lambdas must be a list of 1 to {MAX_LAMBDAS:,} values, not empty, "
            f"but has shape {grid.shape}"
        )
    if not np.isfinite(grid).all():
        index = np.isfinite(grid).argmin()
        raise ValueError(f"lambdas must be finite, but lambdas[{index}] is {grid[index]}")
    return grid
