"""Maximising a Python function."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from akaike._arguments import read_count, read_interval
from akaike._optimizer.callables import climb
from akaike._optimizer.optimum import Iterate, Optimum, Trace

MAX_PARAMETERS = 2000

MESSAGES = {
    "converged": "the gradient vanishes and the function falls in every feasible direction",
    "no_progress": (
        "no step improves on the last point, yet it is no smooth maximum: the function has a kink, "
        "a jump, noise or the edge of its domain there, or only levels off towards a limit, or "
        "the gradient given is wrong"
    ),
    "not_a_maximum": (
        "the gradient vanishes at a saddle, a minimum or an inflection; try another start"
    ),
    "ridge": (
        "the function is flat in some direction (a plateau or a ridge), so no single maximum was "
        "found; try another start, or remove a redundant parameter"
    ),
    "max_iterations": "the limit on iterations was reached; the function may have no maximum",
    "levels_off": "the function rises towards a limit that no finite parameters reach",
    "unbounded": "the function seems unbounded: it rises without limit",
}


def check_callables(**functions: Any) -> None:
    """Refuse an argument that is neither None nor callable."""
    for name, function in functions.items():
        if function is not None and not callable(function):
            raise TypeError(f"{name} must be a function, but is {function!r:.80}")


def check_range(pair: Any, start: float, key: object) -> tuple[float, float]:
    """`bounds[key]` as two floats that enclose `start`."""
    rule = f"bounds[{key!r}] must be a pair (low, high), with None for no bound"
    low, high = read_interval(pair, rule)
    if not low <= high:
        raise ValueError(f"bounds[{key!r}] must have low <= high, but is ({low}, {high})")
    if not low <= start <= high:
        raise ValueError(
            f"start[{key!r}] is {start}, outside its bounds ({low}, {high}); start within them"
        )
    return low, high


def _check_start(start: ArrayLike) -> np.ndarray:
    x = np.array(start, ndmin=1, subok=True)
    if x.dtype.kind not in "fiub":
        raise TypeError(f"start must hold real numbers, but is {start!r:.80}")
    if x.ndim != 1:
        raise ValueError(f"start must be one-dimensional, but has shape {x.shape}; flatten it")
    if not 0 < len(x) <= MAX_PARAMETERS:
        raise ValueError(
            f"start must hold from 1 to {MAX_PARAMETERS} parameters, but "
            + (f"holds {len(x)}" if len(x) else "is empty")
        )
    values = x.tolist()
    for i, value in enumerate(values):
        if value is None or not math.isfinite(value):
            shown = "masked" if value is None else value
            raise ValueError(f"start must be finite, but start[{i}] is {shown}")
    return np.array(values, float)


def _check_bounds(bounds: Any, x: np.ndarray) -> np.ndarray:
    """The lower and the upper bounds, as two rows."""
    if not hasattr(bounds, "__iter__"):
        raise TypeError(f"bounds must be a sequence of (low, high) pairs, but is {bounds!r:.80}")
    pairs = list(bounds)
    if len(pairs) != len(x):
        raise ValueError(
            f"bounds must hold one (low, high) pair for each of the {len(x)} parameters, "
            f"but has length {len(pairs)}"
        )
    return np.array(list(map(check_range, pairs, x.tolist(), range(len(x))))).T.copy()


def maximize(
    f: Callable[[np.ndarray], Any],
    start: ArrayLike,
    *,
    grad: Callable[[np.ndarray], ArrayLike] | None = None,
    hess: Callable[[np.ndarray], ArrayLike] | None = None,
    bounds: Any = None,
    trace: bool = False,
    callback: Callable[[np.ndarray], object] | None = None,
    max_iter: int | None = None,
) -> Optimum:
    """Find a local maximum of a smooth function by BFGS with a strong-Wolfe line search.

    There is no tolerance to set: the search does not depend on the units of `f` or of the
    parameters, and ends when a measured Hessian confirms the maximum.

    Parameters
    ----------
    f : callable
        ``f(x)`` for a 1-D array `x`. NaN or an infinity marks a point outside its domain.
    start : array_like
        The first point, where `f` must be finite.
    grad, hess : callable, optional
        The gradient and the Hessian of `f`. Finite differences stand in for either.
    bounds : sequence of (low, high), optional
        Closed bounds for each parameter, with None for no bound. `f` is never called outside them.
    trace : bool
        Whether to keep every iterate.
    callback : callable, optional
        ``callback(x)`` is called after each step.
    max_iter : int, optional
        The most steps to take; by default 200, and 100 more for each parameter.

    Returns
    -------
    Optimum
        The last point. `converged` says whether it is a maximum, and `message` why not.

    Examples
    --------
    >>> import akaike
    >>> best = akaike.maximize(lambda p: -((p[0] - 1) ** 2) - 10 * (p[1] - p[0] ** 2) ** 2, [0, 3])
    >>> best.converged, best.x.round(6)
    (True, array([1., 1.]))
    """
    if not callable(f):
        raise TypeError(f"f must be a function, but is {f!r:.80}")
    check_callables(grad=grad, hess=hess, callback=callback)
    max_iter = None if max_iter is None else read_count(max_iter, "max_iter")
    x = _check_start(start)
    lower, upper = (None, None) if bounds is None else _check_bounds(bounds, x)
    steps: list[Any] | None = [] if trace else None
    end = climb(f, grad, hess, x, lower, upper, steps=steps, callback=callback, max_iter=max_iter)
    if end.stop == "bad_start":
        if not math.isfinite(end.value):
            raise ValueError(f"f must be finite at start, but is {end.value}; move the start")
        raise ValueError(f"the gradient must be finite at start, but is {end.grad}; move the start")

    iterates = None
    if steps is not None:
        steps.append((end.x.copy(), end.value, end.grad.copy(), end.inv_hessian.copy(), 0.0))
        lengths = [0.0] + [step[4] for step in steps[:-1]]
        iterates = Trace(
            Iterate(step[0], step[1], step[2], length, step[3])
            for step, length in zip(steps, lengths, strict=True)
        )
    converged = end.stop == "converged"
    return Optimum(
        end.x,
        end.value,
        end.grad,
        end.inv_hessian,
        converged,
        "the maximum lies on a bound" if converged and any(end.held) else MESSAGES[end.stop],
        end.n_iter,
        end.n_evals,
        end.n_grad_evals,
        iterates,
    )
