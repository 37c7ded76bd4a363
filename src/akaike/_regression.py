"""Linear regression: the maximum-likelihood fit of a normal mean."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from akaike._errors import FitError
from akaike._estimator import Estimator, Params
from akaike._inference.covariance import Covariance
from akaike._linear_model import LinearModel, read_regressors
from akaike._models.fitter import LOGLIK, N_OBS, OK, by_name
from akaike._models.least_squares import (
    EXACT,
    OVERFLOWED,
    WRONG_LENGTH,
    Collinear,
    Design,
    LeastSquares,
    NotFinite,
    by_columns,
    exact_dot,
)
from akaike._models.sample import Kept, Sample
from akaike._result import Fit

_HALF_LOG_2PI = 0.5 * math.log(2 * math.pi)
_RESERVED = frozenset(("intercept", "scale", "lmbda"))
_MAX_COLUMNS = 10_000


class Regression(Estimator):
    """The model y = intercept + X coef + e with normal errors, for `fit` and `compare`.

    The fit is by least squares. Its parameters are ``intercept``, a coefficient for each column,
    and ``scale``: the errors' standard deviation, whose square divides by n. All count in AIC.

    Parameters
    ----------
    X : array_like
        A row for each observation and a column for each regressor, or one series. It is copied.
        Coefficients take the column names of a data frame, and otherwise ``x0``, ``x1`` …
    intercept : bool

    Examples
    --------
    >>> import akaike
    >>> f = akaike.fit([1.1, 2.9, 4.9, 7.1], akaike.Regression([0, 1, 2, 3]))
    >>> {name: round(value, 6) for name, value in f.params.items()}
    {'intercept': 1.0, 'x0': 2.0, 'scale': 0.1}
    """

    __module__ = "akaike"
    name = "regression"
    positional = True

    def __init__(self, X: Any, intercept: bool = True) -> None:
        if intercept not in (True, False):
            raise TypeError(f"intercept must be True or False, but is {intercept!r}")
        x = read_regressors(X)
        width = x.shape[1] if x.ndim == 2 else 1
        if width > _MAX_COLUMNS:
            raise ValueError(
                f"X has {width} columns, past the limit of {_MAX_COLUMNS}; "
                "it needs a row for each observation"
            )
        self._x = by_columns(x)
        self.intercept = intercept = bool(intercept)
        self._columns, self.param_names = (
            _numbered(width, intercept) if X is x else _named(_labels(X, width), intercept)
        )
        #: The last design, after the fixed names, rows and weights that it is for.
        self._last: tuple[Any, ...] | None = None

    def __repr__(self) -> str:
        rows, columns = self._x.shape
        return f"Regression(X of {rows} x {columns}, intercept={self.intercept})"

    def __getstate__(self) -> dict[str, Any]:
        return {"X": self._x, "intercept": self.intercept, "columns": list(self._columns)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Regression.__init__(self, state["X"], state["intercept"])
        self._columns, self.param_names = _named(state["columns"], self.intercept)

    # Fitting

    def check_fixed(self, fixed: Any) -> dict[str, float]:
        checked = super().check_fixed(fixed)
        for name, value in checked.items():
            if math.isinf(value) or (name == "scale" and value <= 0):
                rule = "positive and finite" if name == "scale" else "finite"
                raise ValueError(f"fixed[{name!r}] must be {rule}, but is {value}")
        return checked

    def estimate(self, sample: Sample, fixed: Params) -> Fit:
        fitter = LeastSquares(self._design(sample, fixed), fixed.get("scale", math.nan), False)
        sample.need_values()
        response, known = sample, None
        if fixed and fixed.keys() != {"scale"}:
            known = {**dict.fromkeys(self.param_names, 0.0), **fixed}
            response = Sample(self._residuals(sample, known), sample.weights)
        code, row = fitter.run(response)
        if code != OK:
            raise self.error(code, row, sample)
        if known is None:
            return self.unpack(code, row, sample, fixed)
        known |= by_name(tuple(name for name in known if name not in fixed), row)
        return Fit(self, sample, known, fixed, row[LOGLIK], row[N_OBS])

    def batch_fitter(self, fixed: Params, longest: int) -> LeastSquares | None:
        if fixed.keys() - {"scale"} or longest != len(self._x) or longest < len(self._columns) + 1:
            return None
        try:
            design = Design(self._x, None, self.intercept)
        except (Collinear, NotFinite):
            return None  # and `estimate` names the cause
        return LeastSquares(design, fixed.get("scale", math.nan), True)

    def error(self, code: int, row: Sequence[float], sample: Sample) -> ValueError:
        if code == EXACT:
            cause = "is constant" if sample.low == sample.high else "is fitted exactly by X"
            return FitError(
                f"cannot fit regression: the response {cause}, so the likelihood grows without "
                "bound as the scale shrinks"
            )
        if code == OVERFLOWED:
            return FitError("cannot fit regression: the estimates overflow; rescale X or y")
        if code == WRONG_LENGTH:
            return self._wrong_length(len(sample))
        return super().error(code, row, sample)

    def _wrong_length(self, n_given: int) -> ValueError:
        return ValueError(
            "X must have a row for each value of the response, but their lengths differ: "
            f"X has {len(self._x)} rows and the response {n_given} values"
        )

    def build(self, params: Params) -> LinearModel:
        coef = [params[name] for name in self._columns]
        return LinearModel(params.get("intercept", 0.0), coef, params["scale"])

    def _rows(self, sample: Sample) -> np.ndarray:
        return self._x if sample.kept is None else self._x.T.take(sample.kept, 1).T

    def _design(self, sample: Sample, fixed: Params) -> Design:
        """The factored free columns. The last is kept, since a transform fits many responses."""
        if sample.censoring is not None or sample.truncation is not None:
            raise ValueError(
                "Regression takes no censoring or truncation; write that likelihood for mle"
            )
        x, kept, weights = self._x, sample.kept, sample.weights
        n_given = kept.n_given if type(kept) is Kept else len(sample)
        if n_given != len(x):
            raise self._wrong_length(n_given)
        held, last = fixed.keys() - {"scale"} if fixed else None, self._last
        if last and last[0] == held and _same(last[1], kept) and _same(last[2], weights):
            return last[3]

        rows = x = self._rows(sample)
        names, centred = self._columns, self.intercept
        if held:
            self._check_finite(rows, sample)
            x = rows.T.compress([name not in held for name in names], 0).T
            names = tuple(name for name in names if name not in held)
            centred = centred and "intercept" not in held
        if len(x) < len(names) + centred:
            raise FitError(
                f"cannot fit regression: {len(x)} observations are too few for "
                f"{len(names) + centred} coefficients, so the columns of X are collinear"
            )
        try:
            design = Design(x, weights, centred)
        except NotFinite:
            self._check_finite(rows, sample)
            raise ValueError("the range of X overflows; rescale it") from None
        except Collinear as error:
            raise FitError(_collinear(names, centred, *error.args)) from None
        self._last = held, kept, None if weights is None else weights.copy(), design
        return design

    def _check_finite(self, rows: np.ndarray, sample: Sample) -> None:
        for row, column in np.argwhere(~np.isfinite(rows))[:1]:
            value = rows[row, column]
            raise ValueError(
                f"X must be finite, but X[{row if sample.kept is None else sample.kept[row]}, "
                f"{column}] is {'NaN' if np.isnan(value) else value}; to leave a row out, "
                'make its response NaN and pass nan_policy="omit"'
            ) from None

    # Under a power transform

    def is_affine(self, fixed: Params) -> bool:
        return self.intercept and not fixed

    def basis(self, sample: Sample) -> np.ndarray:
        return self._design(sample, {}).basis()

    # The likelihood around a fit

    def _residuals(self, sample: Sample, params: Params) -> np.ndarray:
        """y − intercept − X coef, formed about the first row so that offsets cancel exactly."""
        rows, y = self._rows(sample), sample.values.astype(np.float64, copy=False)
        coef = [params[name] for name in self._columns]
        first = [y[0], params.get("intercept", 0.0), *rows[0].tolist()]
        residual = exact_dot(first, [1.0, -1.0, *(-value for value in coef)])
        return (y - y[0]) - np.dot(coef, (rows - rows[0]).T) + residual

    def terms(self, sample: Sample, params: Params) -> np.ndarray:
        z = self._residuals(sample, params) / params["scale"]
        return -0.5 * z * z - (_HALF_LOG_2PI + math.log(params["scale"]))

    def term_slopes(
        self, sample: Sample, params: Params, names: list[str], moves: np.ndarray
    ) -> np.ndarray:
        rows, scale = self._rows(sample), params["scale"]
        z = self._residuals(sample, params) / scale
        steps = moves / scale
        if len(names) < len(self._columns) + 2:
            free = set(names)
            steps = np.zeros((len(moves), len(self._columns) + 2))
            steps[:, [name in free for name in ("intercept", *self._columns, "scale")]] = (
                moves / scale
            )
        slopes = steps[:, 1:-1].dot((rows - rows[0]).T)
        slopes += (steps[:, 0] + steps[:, 1:-1].dot(rows[0]))[:, None]
        slopes *= z
        for j in steps[:, -1].nonzero()[0].tolist():
            slopes[j] += steps[j, -1] * (z * z - 1)
        return slopes

    def loglik(self, sample: Sample, params: Params) -> float:
        if not (params["scale"] > 0 and all(map(math.isfinite, params.values()))):
            return -math.inf
        with np.errstate(over="ignore"):
            terms = self.terms(sample, params)
        return float(terms.sum() if sample.weights is None else terms @ sample.weights)

    def score(self, sample: Sample, params: Params) -> Params:
        scale = params["scale"]
        z = self._residuals(sample, params) / scale
        weighted = z if sample.weights is None else z * sample.weights
        slopes = [weighted.sum()] if self.intercept else []
        slopes += [*(weighted @ self._rows(sample)), weighted @ z - sample.n_obs]
        return dict(zip(self.param_names, (np.array(slopes) / scale).tolist(), strict=True))

    def limits(self, sample: Sample, name: str) -> tuple[float, float]:
        return 0.0 if name == "scale" else -math.inf, math.inf

    def known_cov(self, fit: Fit, sample: Sample) -> Covariance:
        # The mean response, the slopes and the scale are uncorrelated.
        design, scale, n = self._design(sample, fit._fixed), fit.params["scale"], sample.n_obs
        slopes = design.inverse * (scale * design.scales)[:, None]
        factor = np.zeros((fit.n_params, fit.n_params))
        first = int("intercept" in fit.free)
        block = slice(first, first + len(slopes))
        factor[block, block] = slopes
        if first:
            factor[0, 0], factor[0, block] = scale / math.sqrt(n), -(design.means @ slopes)
        if "scale" in fit.free:
            factor[-1, -1] = scale / math.sqrt(2 * n)
        return Covariance(factor.tolist())

    def known_profile(self, fit: Fit, name: str) -> Callable[[float], float]:
        n, estimate, stderr = fit.n_obs, fit.params[name], fit.stderr[name]

        def drop(value: float) -> float:
            if name == "scale":
                return n * (math.log(value / estimate) + 0.5 * ((estimate / value) ** 2 - 1))
            squared = ((value - estimate) / stderr) ** 2
            return 0.5 * (n * math.log1p(squared / n) if "scale" in fit.free else squared)

        return drop

    # Simulation

    def sampler(
        self, sample: Sample, params: Params, rng: np.random.Generator
    ) -> Callable[[], Sample]:
        if sample.weights is not None:
            raise ValueError("the bootstrap of a regression takes no weights; repeat the rows")
        mean = sample.values - self._residuals(sample, params)
        return lambda: Sample(rng.normal(mean, params["scale"]), kept=sample.kept)

    def tails(self, sample: Sample, params: Params) -> tuple[np.ndarray, np.ndarray]:
        from scipy.special import ndtr

        z = np.sort(self._residuals(sample, params)) / params["scale"]
        return ndtr(z), ndtr(-z)


def _same(a: np.ndarray | None, b: np.ndarray | None) -> bool:
    return a is b or (a is not None and b is not None and np.array_equal(a, b))


def _named(columns: Sequence[str], intercept: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names of the columns, and of all the parameters."""
    return tuple(columns), ("intercept",) * intercept + (*columns, "scale")


@lru_cache(maxsize=64)
def _numbered(width: int, intercept: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return _named(_labels(None, width), intercept)


def _labels(X: Any, width: int) -> list[str]:
    labels = X.columns if hasattr(X, "columns") else [getattr(X, "name", None)]
    names = [
        (f"{label}_" if label in _RESERVED else label)
        if isinstance(label, str) and label
        else f"x{j}"
        for j, label in enumerate(labels if len(labels) == width else [None] * width)
    ]
    if len(set(names)) < width:
        repeated = next(name for j, name in enumerate(names) if name in names[:j])
        raise ValueError(f"X must have distinct column names, but {repeated!r} is repeated")
    return names


def _collinear(names: tuple[str, ...], centred: bool, column: int, others: list[int]) -> str:
    if others:
        cause = "is a linear combination of " + ", ".join(names[j] for j in others)
        cause += " and a constant" if centred else ""
    else:
        cause = "is constant, like the intercept" if centred else "is all zeros"
    way_out = ", or pass intercept=False" if centred and not others else ""
    return (
        f"cannot fit regression: the columns of X are collinear: {names[column]} {cause}; "
        f"drop it{way_out}"
    )
