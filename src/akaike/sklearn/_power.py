"""A drop-in for scikit-learn's PowerTransformer."""

from __future__ import annotations

from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from akaike._errors import FitError
from akaike._models.arrays import as_array, is_masked_array
from akaike._models.batch_transform import transform_each
from akaike._models.fitter import OUT_OF_MEMORY
from akaike._models.layout import Layout
from akaike._models.power_columns import fit_columns
from akaike._models.transform import BOX_COX, MET_INFINITY, YEO_JOHNSON
from akaike._observations import read_weights
from akaike._transforms.arguments import FAULTS, not_positive, refused_by

_METHODS = {"box-cox": BOX_COX, "yeo-johnson": YEO_JOHNSON}
_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


class PowerTransformer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Makes each column more normal by a power transform, without losing its values.

    λ is the maximum-likelihood estimate, however large. NaN is left out of the fit and passes
    through. Where the output could not hold a column's values apart at that λ, the nearest λ is
    used at which the training data inverts to 1e-8 (for float32, 1e-4, or 1e-2 for outliers that
    stay apart).

    Parameters
    ----------
    method : {"yeo-johnson", "box-cox"}
    standardize : bool
        Whether to give the training data's output mean 0 and variance 1.
    copy : bool
        If false, a writeable float array is transformed in place.

    Attributes
    ----------
    lambdas_ : ndarray
        Each column's λ. It is 1 for a column that is constant or all NaN.
    limited_ : ndarray of bool
        The columns whose λ was limited.
    best_lambdas_ : ndarray
        The maximum-likelihood λ, which differs from `lambdas_` only where it was limited.
    centers_, mean_, scale_ : ndarray
        The output is ``(z - mean_) / scale_``, where z is the transform about `centers_`; a centre
        of NaN is the textbook form. Without `standardize`, the output is the textbook form unless
        that would overflow or merge values.
    n_features_in_ : int
    feature_names_in_ : ndarray of str

    Examples
    --------
    >>> from akaike.sklearn import PowerTransformer
    >>> years = [[2006], [2007], [2007], [2008], [2010]]
    >>> t = PowerTransformer().fit(years)
    >>> t.inverse_transform(t.transform(years)).round(6).ravel().tolist()
    [2006.0, 2007.0, 2007.0, 2008.0, 2010.0]
    """

    __module__ = "akaike.sklearn"

    def __init__(
        self, method: str = "yeo-johnson", *, standardize: bool = True, copy: bool = True
    ) -> None:
        self.method = method
        self.standardize = standardize
        self.copy = copy

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Estimate each column's λ. `y` is ignored, and `sample_weight` holds frequencies."""
        self._fit(X, sample_weight)
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        """`fit`, and then `transform` of the same data."""
        return self._map(self._fit(X, sample_weight), False, FAULTS)

    def transform(self, X: Any) -> Any:
        """Transform each column with its own λ."""
        self._check_fitted()
        return self._map(self._read(X, reset=False), False, FAULTS)

    def inverse_transform(self, X: Any, *, out_of_range: str = "raise") -> Any:
        """Undo `transform`. A value that nothing maps to is an error, or NaN with ``"nan"``."""
        self._check_fitted()
        if hasattr(self, "feature_names_in_") and any(
            isinstance(name, str) for name in getattr(X, "columns", ())
        ):
            # Named columns must be those of the fit. An array, as `transform` gives, has no names.
            validate_data(self, X, reset=False, skip_check_array=True)
        values = _table(X, self)
        if values.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {values.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return self._map(values, True, refused_by(out_of_range))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _check_fitted(self) -> None:
        if not hasattr(self, "lambdas_"):
            check_is_fitted(self, "lambdas_")

    def _read(self, X: Any, reset: bool) -> np.ndarray:
        values = _table(X, self)
        validate_data(
            self, X if hasattr(X, "columns") else values, reset=reset, skip_check_array=True
        )
        return values

    def _fit(self, X: Any, sample_weight: Any) -> np.ndarray:
        if not (isinstance(self.method, str) and self.method in _METHODS):
            raise ValueError(f'method must be "yeo-johnson" or "box-cox", but is {self.method!r}')
        for name in ("standardize", "copy"):
            if not isinstance(getattr(self, name), bool | np.bool_):
                raise ValueError(f"{name} must be True or False, but is {getattr(self, name)!r}")
        values = self._read(X, reset=True)
        weights = None
        if sample_weight is not None:
            if isinstance(sample_weight, Real):
                sample_weight = np.full(len(values), sample_weight)
            weights = read_weights(sample_weight, values.shape[:1], name="sample_weight")
        kind = _METHODS[self.method]
        *columns, codes = fit_columns(kind, values, weights, bool(self.standardize))
        if codes.any():
            self._check_domain(values, kind == BOX_COX)
            column = int(np.flatnonzero(codes)[0])
            if codes[column] == OUT_OF_MEMORY:
                raise MemoryError("there is not enough memory to copy one column of X")
            raise FitError(
                f"no lambda was found for column {column} of X{self._label(column)}, whose "
                "values or weights lie at the limits of floating point; rescale them"
            )
        self.lambdas_, self.centers_, self.mean_, self.scale_, self.best_lambdas_ = np.array(
            columns
        )
        self.limited_ = self.lambdas_ != self.best_lambdas_
        return values

    def _map(self, values: np.ndarray, backward: bool, refused: int) -> np.ndarray:
        kind, refused = _METHODS[self.method], refused | MET_INFINITY
        columns = np.array([self.lambdas_, self.centers_, self.mean_, self.scale_], dtype=float)

        def map_to(x: np.ndarray, out: np.ndarray) -> bool:
            flags = transform_each(Layout(x.T.shape), kind, columns, x.T, out.T, backward)
            return not np.count_nonzero(flags & refused)

        in_place = not self.copy and values.flags.writeable
        if in_place:
            # The transform rises, so each column's ends show a fault before anything is written.
            ends = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
            in_place = map_to(ends, ends)
        out = values if in_place else np.empty_like(values)
        if map_to(values, out):
            return out
        self._check_domain(values, kind == BOX_COX and not backward)
        bad = ~np.isfinite(out) & np.isfinite(values)
        culprit = self._first(values, bad)
        if not backward:
            raise ValueError(
                f"the transform overflows {out.dtype} where {culprit}, far from the training data"
            )
        raise ValueError(
            f"X must lie in the range of the transform, but {culprit}, which is outside it or "
            'overflows; out_of_range="nan" gives NaN there'
        )

    def _check_domain(self, values: np.ndarray, must_be_positive: bool) -> None:
        if np.isinf(values).any():
            culprit = self._first(values, np.isinf(values))
            raise ValueError(f"Input X contains infinity: {culprit}; use NaN for a missing value")
        if must_be_positive and (values <= 0).any():
            error = not_positive("X", self._first(values, values <= 0), 'method="yeo-johnson"')
            # Code written for scikit-learn's transformer may look for the last words.
            raise ValueError(f"{error}; Box-Cox needs strictly positive data")

    def _first(self, values: np.ndarray, bad: np.ndarray) -> str:
        row, column = np.unravel_index(bad.argmax(), bad.shape)
        return f"X[{row}, {column}]{self._label(int(column))} is {values[row, column]}"

    def _label(self, column: int) -> str:
        names = getattr(self, "feature_names_in_", None)
        return "" if names is None else f" ({names[column]!r})"


def _table(X: Any, estimator: BaseEstimator) -> np.ndarray:
    """X as a float matrix. Plain floats skip scikit-learn's checks, which outlast a small map."""
    if is_masked_array(X):
        X = as_array(X, "X")
    elif hasattr(X, "iloc") and X.ndim == 2 and all(dtype in _FLOATS for dtype in X.dtypes):
        X = X.to_numpy()
    if not (type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype in _FLOATS):
        # The kernels find infinities as they go.
        X = check_array(
            X, dtype=_FLOATS, ensure_all_finite=False, estimator=estimator, input_name="X"
        )
    return as_array(X)
