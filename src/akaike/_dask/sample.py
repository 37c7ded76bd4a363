"""A Dask array or series as a `Sample`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

import dask.array as da
import numpy as np
from dask import delayed

from akaike._dask.chunks import N_QUANTILES, Chunk, Chunks, Request, as_dask_array, even_quantiles
from akaike._dask.lockstep import Lockstep
from akaike._errors import FitError
from akaike._models.remote import RemoteSample


class DaskSums(RemoteSample):
    """Data that gives the sums of any kernel, each at the cost of one pass."""

    def __init__(
        self, x: Any, name: str = "x", weights: Any = None, omit_nan: bool = False
    ) -> None:
        super().__init__(name)
        self._chunks = Chunks(x, weights, name, omit_nan)
        self._lockstep = Lockstep(partial(_answer, self._chunks))

    @classmethod
    def flat(cls, x: Any, name: str = "x") -> "DaskSums":
        """The values of a collection of any shape."""
        array = as_dask_array(x)
        if array.ndim != 1:
            # Reshaping the whole would move values between chunks.
            blocks = [delayed(np.ravel)(block) for block in array.to_delayed().ravel()]
            array = da.concatenate([da.from_delayed(b, (np.nan,), array.dtype) for b in blocks])
        return cls(array, name)

    def reduce(self, request: Request) -> np.ndarray:
        return self._lockstep.ask(request)

    def each(self, function: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
        return self._lockstep.each(function, arguments)

    def first(self, is_bad: Callable[[np.ndarray], np.ndarray]) -> str:
        return _culprit(self.name, self._chunks.visit(Chunk.first, is_bad))

    def need_values(self) -> NoReturn:
        raise FitError(
            f"this cannot be done from sums, and {self.name} is a Dask collection, which is never "
            f"gathered; if it fits in memory, fit {self.name}.compute()"
        )

    @property
    def values(self) -> NoReturn:  # type: ignore[override]
        self.need_values()


class DaskSample(DaskSums):
    """Finite observations. The first pass also brings some quantiles of each chunk, for starts."""

    def __init__(self, x: Any, name: str, weights: Any, omit_nan: bool) -> None:
        super().__init__(x, name, weights, omit_nan)
        self._length = -1
        if not self.summarize():
            self.refuse('; nan_policy="omit" leaves NaN out')

    def reduce(self, request: Request) -> np.ndarray:
        if self._length < 0:
            return self._survey(request)
        try:
            return super().reduce(request)
        except ValueError as error:
            # A search would take it to mean parameters that are invalid, and go on.
            raise RuntimeError(f"a pass over {self.name} failed: {error}") from error

    def _survey(self, request: Request) -> np.ndarray:
        rows = self._chunks.visit(Chunk.survey, [request])
        totals, quantiles, sums = rows[:, 3], *np.split(rows[:, 4:], [N_QUANTILES], axis=1)
        self._length = int(rows[:, 0].sum())
        if culprit := _culprit("weights", rows):
            raise ValueError(f"weights must be finite and not negative, but {culprit}")
        if not totals.any():
            left_out = " once its NaN, masked and weightless values are left out"
            raise ValueError(f"{self.name} is empty" + left_out * (self._length > 0))
        self.start_from(even_quantiles(quantiles.ravel(), np.repeat(totals, N_QUANTILES)))
        return _combine(sums, [request])[0]

    def is_unchanged(self) -> bool:
        """A Dask graph is taken to give the same values every time."""
        return True

    def __len__(self) -> int:
        return self._length


def _answer(chunks: Chunks, requests: list[Request]) -> list[np.ndarray]:
    return _combine(chunks.visit(Chunk.sums, requests), requests)


def _combine(rows: np.ndarray, requests: list[Request]) -> list[np.ndarray]:
    """Each request's totals. The chunks are in order, so no worker's timing changes a bit."""
    columns, totals = np.ascontiguousarray(rows.T), []
    for _, _, n_min, n_out in requests:
        minima, sums, columns = np.split(columns, [n_min, n_out])
        with np.errstate(over="ignore", invalid="ignore"):
            totals.append(np.concatenate([minima.min(axis=1), sums.sum(axis=1)]))
    return totals


def _culprit(name: str, rows: np.ndarray) -> str:
    """From each chunk's length, and the place (or −1) and value of its first bad entry."""
    found = np.flatnonzero(rows[:, 1] >= 0)
    if not len(found):
        return ""
    _, at, value = rows[found[0], :3].tolist()
    return f"{name}[{int(rows[: found[0], 0].sum() + at)}] is {'NaN' if value != value else value}"
