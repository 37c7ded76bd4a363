"""What the results of `fit_many` and `compare_many` share: a row for each series."""

import operator
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from akaike._errors import FitError
from akaike._many.outcomes import FAILED, STATUS
from akaike._many.panel import Arrangement
from akaike._result import Fit
from akaike._table import Table, Tabular, render

PICKLE_FORMAT = 1
_ROWS_SHOWN = 20
_REASONS_SHOWN = 3


class Keyed(Tabular):
    """A fit for each series, by position or by key."""

    _arranged: Arrangement
    #: Positions in STATUS.
    _states: np.ndarray

    def _fit(self, i: int) -> Fit:
        raise NotImplementedError

    def _reason(self, i: int) -> str:
        raise NotImplementedError

    def _columns(self) -> dict[str, np.ndarray]:
        """The columns between the key and the status."""
        raise NotImplementedError

    def _title(self) -> str:
        raise NotImplementedError

    @cached_property
    def keys(self) -> np.ndarray:
        """Sorted group labels, a data frame's own labels, or positions."""
        return self._arranged.keys

    @cached_property
    def status(self) -> np.ndarray:
        """``"ok"``, ``"boundary"`` or ``"failed"`` for each series."""
        return STATUS[self._states]

    @cached_property
    def reason(self) -> np.ndarray:
        """Why each series failed, or ``""``. An index in it counts within the series."""
        reasons = np.full(len(self), "", dtype=object)
        for i in self._failures.tolist():
            reasons[i] = self._reason(i)
        return reasons

    @cached_property
    def _failures(self) -> np.ndarray:
        return np.flatnonzero(self._states == FAILED)

    def to_dict(self) -> dict[str, Any]:
        """The table by columns, from ``key`` to ``status`` and ``reason``, for a data frame."""
        columns = {"key": self.keys, **self._columns()}
        columns.update(status=self.status, reason=self.reason)
        # Polars reads lists of text or dates, but keeps arrays of objects opaque.
        return {
            name: column.tolist() if column.dtype.kind in "OU" else _copy_for_frame(column)
            for name, column in columns.items()
        }

    def __len__(self) -> int:
        return len(self._states)

    def __iter__(self) -> Iterator[Fit]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, key: object) -> bool:
        return self._plain(key) in self._positions

    def __getitem__(self, index: Any) -> Any:
        """The `Fit` at an integer position, or for any other key.

        A slice, a mask or a list of indices gives a list.
        """
        if isinstance(index, slice):
            index = list(range(len(self))[index])
        if isinstance(index, list | np.ndarray):
            if np.array(index[:1]).dtype == bool:
                index = np.arange(len(self))[index]
            return [self[each] for each in index]
        i = self._locate(index)
        if self._states[i] == FAILED:
            raise FitError(f"series {self._label(i)} failed: {self._reason(i)}")
        return self._fit(i)

    def by_key(self, key: Any) -> Fit:
        """The `Fit` of the series with this key, even if the keys are integers.

        Examples
        --------
        >>> import akaike
        >>> table = akaike.fit_many([1, 5, 3, 9], "normal", groups=[20, 10, 20, 10])
        >>> table.by_key(20).params
        {'loc': 2.0, 'scale': 1.0}
        """
        return self[self._position(key)]

    def _locate(self, index: Any) -> int:
        if not isinstance(index, int | np.integer):
            return self._position(index)
        if not -len(self) <= index < len(self):
            raise IndexError(
                f"position {index} is out of range for {len(self)} series; "
                "by_key finds a series by an integer key"
            )
        return operator.index(index) % len(self)

    def _position(self, key: Any) -> int:
        found = self._positions.get(self._plain(key), [])
        if len(found) != 1:
            raise KeyError(f"{len(found) or 'no'} series have the key {key!r}")
        return found[0]

    def _plain(self, key: Any) -> Any:
        """The key as ``keys.tolist()`` would give it."""
        if self.keys.dtype.kind in "mM":
            try:
                return np.array(key, self.keys.dtype).item()
            except (TypeError, ValueError):
                return None
        return key

    @cached_property
    def _positions(self) -> dict[Any, list[int]]:
        positions: dict[Any, list[int]] = {}
        for i, key in enumerate(self.keys.tolist()):
            positions.setdefault(key, []).append(i)
        return positions

    def _label(self, i: int) -> str:
        key = self.keys[i]
        return repr(str(key)) if isinstance(key, str) else str(key)

    def _table(self) -> Table:
        failures = self._failures
        notes = [f"{self._label(i)} failed: {self._reason(i)}" for i in failures[:_REASONS_SHOWN]]
        if len(failures) > _REASONS_SHOWN:
            notes.append(f"{len(failures) - _REASONS_SHOWN} more failed; see reason.")
        return render(
            {"key": self.keys, **self._columns(), "status": self.status},
            title=self._title() + (f", of which {len(failures)} failed" if len(failures) else ""),
            notes=notes,
            formats=dict.fromkeys(["loglik", "aic", "aicc", "bic", "tic"], ".2f")
            | {"weight": ".3f", "key": "", "n_obs": ".12g"},
            max_rows=_ROWS_SHOWN,
        )


def check_format(state: dict[str, Any]) -> None:
    if state["format"] > PICKLE_FORMAT:
        raise ValueError(
            f"this table was pickled in format {state['format']} by a newer akaike; "
            "upgrade to read it"
        )


def _copy_for_frame(column: np.ndarray) -> np.ndarray:
    # Polars has no unit of time coarser than the millisecond, but for the day of a date.
    coarse = column.dtype.kind in "mM" and np.datetime_data(column.dtype)[0] in tuple("YMWhms")
    return column.astype(f"{column.dtype.kind}8[ms]") if coarse else column.copy()
