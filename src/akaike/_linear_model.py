"""A linear model with normal errors: what a `Regression` estimates."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from akaike._models.arrays import as_array


class LinearModel:
    """y = intercept + X coef + e, where e is normal with standard deviation `scale`.

    Attributes
    ----------
    intercept : float
        Zero for a model without one.
    coef : ndarray
        One for each column of X.
    scale : float

    Examples
    --------
    >>> import akaike
    >>> model = akaike.fit([1.1, 2.9, 4.9, 7.1], akaike.Regression([0, 1, 2, 3])).model
    >>> model.predict([4, 5]).round(6).tolist()
    [9.0, 11.0]
    """

    __module__ = "akaike"

    def __init__(self, intercept: float, coef: Sequence[float], scale: float) -> None:
        self.intercept = float(intercept)
        self.coef = np.array(coef, dtype=np.float64)
        self.coef.flags.writeable = False
        self.scale = float(scale)

    def predict(self, X: Any) -> np.ndarray:
        """The mean of y for each row of X, whose columns are in the order that was fitted."""
        columns = read_regressors(X)
        if columns.ndim == 1:
            columns = columns[:, None]
        if columns.shape[1] != len(self.coef):
            raise ValueError(
                f"X must have {len(self.coef)} columns, as it had in the fit, "
                f"but has shape {columns.shape}"
            )
        return self.intercept + columns @ self.coef

    def __reduce__(self) -> tuple[Any, ...]:
        return LinearModel, (self.intercept, self.coef.tolist(), self.scale)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LinearModel) and self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return hash((self.intercept, *self.coef.tolist(), self.scale))

    def __repr__(self) -> str:
        coef = self.coef.tolist()
        return f"LinearModel(intercept={self.intercept}, coef={coef}, scale={self.scale})"


def read_regressors(X: Any) -> np.ndarray:
    """Regressors with a row for each observation; one series is one column."""
    array = as_array(X, "X")
    if array.ndim not in (1, 2):
        raise ValueError(
            f"X must be one series, or 2-D with a column for each, but has shape {array.shape}"
        )
    return array
