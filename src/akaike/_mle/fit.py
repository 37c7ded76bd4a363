"""`mle`, and the checks of its arguments."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from akaike._mle.estimator import UserLikelihood
from akaike._optimizer.callables import Named
from akaike._optimizer.maximize import MAX_PARAMETERS, check_callables, check_range
from akaike._result import Fit


def _check_start(start: Any) -> dict[str, float]:
    if not isinstance(start, Mapping):
        raise TypeError(
            f'start must map parameter names to values, as in {{"mu": 0}}, but is {start!r:.80}'
        )
    if not 0 < len(start) <= MAX_PARAMETERS:
        raise ValueError(
            f"start must name from 1 to {MAX_PARAMETERS} parameters, but "
            + (f"names {len(start)}" if start else "is empty")
        )
    for name, value in start.items():
        if not isinstance(name, str):
            raise TypeError(f"the keys of start must be parameter names, but one is {name!r}")
        if type(value) not in (float, int) and (
            np.ndim(value) or np.asarray(value).dtype.kind not in "fiub"
        ):
            raise TypeError(
                f"start[{name!r}] must be one real number, but is {value!r:.80}; "
                "give each parameter its own name"
            )
        if not math.isfinite(value):
            raise ValueError(f"start[{name!r}] must be finite, but is {value}")
    return {name: float(value) for name, value in start.items()}


def _check_bounds(bounds: Any, start: dict[str, float]) -> dict[str, tuple[float, float]]:
    if not isinstance(bounds, Mapping):
        raise TypeError(f"bounds must map parameter names to (low, high), but is {bounds!r:.80}")
    for name in bounds:
        if name not in start:
            raise ValueError(
                f"bounds names {name!r}, which is unknown: the parameters in start are "
                + ", ".join(start)
            )
    return {name: check_range(bounds.get(name), value, name) for name, value in start.items()}


def mle(
    loglik: Callable[..., Any],
    start: Mapping[str, float],
    *,
    grad: Callable[..., Any] | None = None,
    hess: Callable[..., Any] | None = None,
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
    name: str | None = None,
) -> Fit:
    """Fit your own model by maximising its log-likelihood.

    Parameters
    ----------
    loglik : callable
        ``loglik(**params)`` returns one term for each observation, or their sum. Terms give
        `n_obs`, and with it AICc, BIC, TIC and robust errors. NaN or -inf marks impossible
        parameters. Keep the constants if the AIC is to be compared with others.
    start : dict
        A rough value for each parameter, by name, at which the log-likelihood is finite.
    grad : callable, optional
        ``grad(**params)`` returns the gradient of the sum, as a dict or in the order of `start`.
    hess : callable, optional
        ``hess(**params)`` returns the Hessian of the sum, in the order of `start`.
    bounds : dict, optional
        Closed ``(low, high)`` by name, with None for no bound. Equal ends fix a parameter.
    name : str, optional
        The model's name in tables; by default that of the function.

    Returns
    -------
    Fit
        Its `status` is ``"boundary"`` if an estimate lies on a bound or is infinite, and its
        `model` is None.

    Raises
    ------
    FitError
        If no maximum was reached.

    Examples
    --------
    >>> import akaike
    >>> import numpy as np
    >>> waits = np.array([0.8, 2.9, 0.3, 1.4, 4.6])
    >>> f = akaike.mle(lambda rate: np.log(rate) - rate * waits, {"rate": 1})
    >>> round(f.params["rate"], 4), round(f.stderr["rate"], 4), f.n_obs
    (0.5, 0.2236, 5)
    """
    if not callable(loglik):
        raise TypeError(f"loglik must be a function, but is {loglik!r:.80}")
    check_callables(grad=grad, hess=hess)
    start = _check_start(start)
    ranges = _check_bounds({} if bounds is None else bounds, start)
    if name is None:
        name = getattr(loglik, "__name__", "mle").replace("<lambda>", "mle")
    estimator = UserLikelihood(name, Named(tuple(start), loglik, grad, hess), ranges)
    return estimator.maximum(
        start, {key: low for key, (low, high) in ranges.items() if low == high}
    )
