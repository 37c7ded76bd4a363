"""The search for a maximum: a climb, and what is tried where that alone finds none."""

import math
from collections.abc import Callable

import numpy as np

from akaike._errors import FitError
from akaike._optimizer.callables import Ending, Named, climb
from akaike._optimizer.maximize import MESSAGES

_NUDGES = 3
_PATIENCE = 7  # steps before a growing parameter is suspected of running away
_RIDGE_TRIALS = 12
_LIMIT_TRIALS = 4
_MAXIMA = ("converged", "ridge")
# How much of ℓ may be left to gain where a finite value stands in for an infinite parameter: as
# little as the first, unless the rounding of the user's formula allows only the second.
_LIMIT_WANTED, _LIMIT_ACCEPTED = 1e-6, 1e-2


class _LimitReached(Exception):
    """Ends a climb that is creeping towards infinity. The argument is the `Ending` there."""


class Search:
    """A log-likelihood within the ranges of its parameters. Equal ends fix one."""

    def __init__(self, functions: Named, ranges: dict[str, tuple[float, float]]) -> None:
        self._functions, self._ranges, self._names = functions, ranges, list(ranges)
        self._lower, self._upper = map(np.array, zip(*ranges.values(), strict=True))

    def _holding(self, name: str, value: float) -> "Search":
        return Search(self._functions, {**self._ranges, name: (value, value)})

    def _climb(
        self, start: np.ndarray, watch: Callable[[np.ndarray], None] | None = None
    ) -> Ending:
        functions = self._functions
        grad = None if functions.grad is None else functions.score
        hess = None if functions.hess is None else functions.hessian
        return climb(
            functions, grad, hess, start, self._lower, self._upper, is_loglik=True, callback=watch
        )

    def _climb_or_leap(self, start: np.ndarray) -> Ending:
        """A climb takes dozens of steps towards a limit, so look ahead where a value grows."""
        tried, steps = start.tolist(), 0

        def watch(x: np.ndarray) -> None:
            nonlocal steps
            steps += 1
            for i, value in enumerate(x.tolist() if steps > _PATIENCE else ()):
                if tried[i] and value / tried[i] > (4 if tried[i] == start[i] else 2):
                    tried[i] = value
                    if limit := self._leap(x, i):
                        raise _LimitReached(limit)

        try:
            return self._climb(start, watch)
        except _LimitReached as reached:
            return reached.args[0]

    def _leap(self, x: np.ndarray, i: int) -> Ending | None:
        """The maximum at an infinite parameter i, if ℓ rises to it before and after a refit."""
        name = self._names[i]
        if math.isfinite(self._ranges[name][bool(x[i] > 0)]) or not (far := self._far_end(x, i)):
            return None
        moved = x.copy()
        moved[i] = far
        end = self._holding(name, far)._climb(moved)
        moved = end.x.copy()
        moved[i] = far / 1000
        if end.stop != "converged" or self._far_end(moved, i) / far < 0.5:
            return None
        end.stop, end.runaway = "levels_off", name
        return end

    def _far_end(self, x: np.ndarray, i: int) -> float:
        """How far tenfold steps of x[i] alone each gain the same share of the last; or zero."""
        x, total = x.copy(), self._functions.total
        value, far, before, gain = total(x), 0.0, math.nan, math.nan
        for step in range(15):
            x[i] *= 10
            now = total(x)
            earlier, before, gain, value = before, gain, now - value, now
            if not gain > 0 or gain > before / (3 if step > 1 else 1):
                break
            if 0.8 < gain / before * earlier / before < 1.25 and gain > 0.005 * before:
                far = x[i] if gain < _LIMIT_ACCEPTED else 0.0
            elif far:
                break
            if gain < _LIMIT_WANTED:
                break
        return far

    def _leave_saddle(self, end: Ending) -> Ending:
        """A symmetric start, such as equal means in a mixture, leads to a saddle: step off it."""
        for _ in range(_NUDGES):
            if end.stop != "not_a_maximum":
                break
            nudge = 0.1 * np.sqrt(end.inv_hessian.diagonal()) * np.cos(range(len(end.x)))
            other = self._climb(end.x + nudge)
            if not other.value > end.value:
                break
            end = other
        return end

    def _find_ridge(self, start: np.ndarray, end: Ending) -> Ending | None:
        """A maximum with one parameter held at its start, if holding it elsewhere is no better."""
        tolerance = 1e-9 + 1e-13 * abs(end.value)
        for i, name in list(enumerate(self._names))[: -_RIDGE_TRIALS - 1 : -1]:
            if start[i] == end.x[i]:
                continue
            first = self._holding(name, start[i])._climb(start)
            if first.stop in _MAXIMA and first.value > end.value - tolerance:
                second = self._holding(name, end.x[i])._climb(end.x)
                if second.stop in _MAXIMA and abs(second.value - first.value) < tolerance:
                    first.stop, first.held[i] = "ridge", 0.0
                    return first
        return None

    def _ran_away(self, start: np.ndarray, end: Ending) -> bool:
        """Whether ℓ merely levels off, so that its top is a flat or a bump of rounding errors."""
        total = self._functions.total
        if end.stop == "ridge" and end.n_iter and not any(end.held):
            beyond = (2 * end.x - start).clip(self._lower, self._upper)
            if total(beyond) > end.value - 1e-9 > total(start) + 1e-6:
                return True
        for i, (first, last) in enumerate(zip(start.tolist(), end.x.tolist(), strict=True)):
            if first and last / first > 1e4 and not end.held[i]:
                x, drops = end.x.copy(), []
                for x[i] in (last / 30, first):
                    drops.append(end.value - total(x))
                if drops[0] < 0.1 + 300 * end.noise and drops[1] > 10 * abs(drops[0]) + 0.01:
                    return True
        return False

    def _find_limit(self, start: np.ndarray, end: Ending) -> Ending | None:
        """The maximum with one parameter at infinity, as df is for data with light tails."""
        growth = np.nan_to_num(end.x / start, posinf=0)
        for i in np.argsort(-growth)[:_LIMIT_TRIALS].tolist():
            # A climb can run out to where ℓ is all rounding, and stall on its way back.
            if growth[i] >= 30 or (end.stop == "no_progress" and start[i]):
                limit = self._approach_limit(start, i)
                if limit and (growth[i] >= 30 or limit.value > end.value):
                    return limit
        return None

    def _approach_limit(self, start: np.ndarray, i: int) -> Ending | None:
        """Refit with parameter i at ever greater multiples of its start, if that has a limit.

        Each tenfold step must gain a like share of the one before, while the other estimates
        settle. Under separation, the gains vanish all at once and the coefficients grow together.
        """
        name = self._names[i]
        if math.isfinite(self._ranges[name][bool(start[i] > 0)]):
            return None
        x, last, gain, limit = start, None, math.inf, None
        for power in range(1, 16):
            now = self._holding(name, start[i] * 10.0**power)._climb(x)
            if now.stop != "converged":
                break
            if last is not None:
                before, gain = gain, now.value - last.value
                moves = np.abs(now.x - last.x) / np.sqrt(now.inv_hessian.diagonal())
                moves[i] = 0
                if 0.005 * before < gain < min(before / 3, _LIMIT_ACCEPTED) and moves.max() < 0.1:
                    limit, now.stop, now.runaway = now, "levels_off", name
                elif limit or gain <= 0:
                    break
                if gain < _LIMIT_WANTED:
                    break
            x, last = now.x, now
        return limit

    def _find_flat_top(self, start: np.ndarray, end: Ending) -> Ending | None:
        """A maximum so flat along one parameter that rounding hides its curvature."""
        if end.stop != "no_progress":
            return None
        growth = np.nan_to_num(end.x / start, posinf=0)
        for i in np.argsort(-growth)[:_LIMIT_TRIALS].tolist():
            name, (low, high) = self._names[i], self._ranges[self._names[i]]
            # A parameter that has not grown may be a small one at a kink, which falls further.
            most = 0.01 if growth[i] >= 10 else 1e-4
            for ratio in (2, 1.2):
                values = (end.x[i] * np.array([1, 1 / ratio, ratio])).tolist()
                if not low < min(values) < max(values) < high:
                    continue
                top, *sides = (self._holding(name, value)._climb(end.x) for value in values)
                if all(
                    side.stop == top.stop == "converged" and 0 < top.value - side.value < most
                    for side in sides
                ):
                    top.stop, top.held[i] = "ridge", 0.0
                    return top
        return None

    def _resume(self, end: Ending) -> Ending | None:
        """Climb afresh from a stall: noise or steps measured elsewhere may be to blame."""
        if end.stop != "no_progress":
            return None
        other = self._climb(end.x)
        other.n_evals += end.n_evals
        return other if other.stop == "converged" and other.value > end.value - 1e-3 else None

    def run(self, start: np.ndarray, model: str) -> Ending:
        """A maximum, or an error."""
        end = self._climb_or_leap(start)
        if end.runaway:
            return end
        if end.stop == "bad_start":
            raise _bad_start(self._functions, start, end.value)
        end = self._leave_saddle(end)
        if end.stop in _MAXIMA and self._ran_away(start, end):
            end.stop = "levels_off"
        # Flat at the start is a plateau; flat after a climb is a ridge of equally good estimates.
        if end.stop == "converged" or (
            end.stop == "ridge" and (end.n_iter or (self._lower == self._upper).any())
        ):
            return end
        if found := self._find_limit(start, end) or self._find_ridge(start, end):
            return found
        if (found := self._resume(end)) and not self._ran_away(start, found):
            return found
        if found := self._find_flat_top(start, end):
            return found
        last = ", ".join(map("{}={:.6g}".format, self._names, end.x))
        raise FitError(
            f"cannot fit {model}: {MESSAGES[end.stop]}. The search ended at {last}, with "
            f"log-likelihood {end.value:.10g}; if a parameter is running away, give it bounds"
        )


def _bad_start(functions: Named, x: np.ndarray, value: float) -> ValueError:
    if math.isfinite(value):
        return ValueError("the gradient of loglik is not finite at start; choose another start")
    where = ""
    if functions.n_terms:
        terms = functions.terms(x)
        index = np.argmin(np.isfinite(terms))
        where = f" (term {index} is {terms[index]})"
    return ValueError(
        f"the log-likelihood is not finite at start: it is {value}{where}; start where every "
        "observation is possible, and leave out missing data"
    )
