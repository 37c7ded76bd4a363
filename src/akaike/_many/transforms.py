"""The fitted transforms of many series, applied together."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from akaike._many.panel import Panel
from akaike._models.batch_transform import transform_each
from akaike._transforms.arguments import like, refused_by
from akaike._transforms.maps import KINDS

if TYPE_CHECKING:
    from akaike._many.table import FitTable


class SeriesTransforms:
    """Each series' own transform: what `FitTable.transform` is."""

    def __init__(self, table: FitTable, kind: str) -> None:
        self._table, self._kind = table, kind

    def __call__(self, y: Any, *, groups: Any = None, offsets: Any = None) -> Any:
        """Transform each series with its own λ and centre. The result has the layout of `y`.

        NaN passes through, and a series whose fit failed becomes NaN.

        Parameters
        ----------
        y : array_like or data frame
            The data that was fitted, or other values of the same series, such as forecasts.
            Columns of a frame and groups are matched by their labels, and may be a subset.
        groups, offsets : array_like, optional
            As for `fit_many`. By default those of the fit, for values in the same rows.

        Examples
        --------
        >>> import akaike
        >>> import numpy as np
        >>> y = np.random.default_rng(0).lognormal(size=(100, 3))
        >>> transform = akaike.fit_many(y, "boxcox").transform
        >>> np.allclose(transform.inverse(transform(y)), y)
        True
        """
        return self._apply(y, groups, offsets, False, refused_by("raise"))

    def inverse(
        self, z: Any, *, groups: Any = None, offsets: Any = None, out_of_range: str = "raise"
    ) -> Any:
        """The y whose transform is `z`.

        Parameters
        ----------
        z, groups, offsets
            As for the transform.
        out_of_range : {"raise", "nan"}
            What to do with a z that no y maps to.

        Examples
        --------
        >>> import akaike
        >>> table = akaike.fit_many([1, 2, 9, 10, 30, 40], "boxcox", groups=list("aaabbb"))
        >>> z = table.transform([25.0], groups=["b"])
        >>> table.transform.inverse(z, groups=["b"]).round(9)
        array([25.])
        """
        return self._apply(z, groups, offsets, True, refused_by(out_of_range))

    def __repr__(self) -> str:
        return f"<{self._kind} transforms of {len(self._table)} series>"

    def _apply(self, given: Any, groups: Any, offsets: Any, backward: bool, refused: int) -> Any:
        table, fitted = self._table, self._table._arranged
        name = "z" if backward else "y"
        axis = fitted.axis if groups is None and offsets is None else 0
        panel = Panel(given, axis, groups, offsets, name, fitted)
        rows = self._match(panel, name)
        numbers = table._outcomes.numbers
        picked = slice(None) if isinstance(rows, range) else rows
        lambdas, centers = np.empty((2, len(rows)))
        lambdas[:], merges = numbers.params["lmbda"][picked], np.zeros(len(rows), bool)
        centers[:] = numbers.details["center"][picked] if "center" in numbers.details else np.nan
        if "holds" in numbers.details:
            merges = numbers.details["holds"][picked] == 0
        for i in np.flatnonzero(merges):
            with suppress(ValueError):  # It is raised below, with the series' name.
                limited = table[rows[i]].transform
                lambdas[i], centers[i], merges[i] = limited.lmbda, limited.center, False
        out = np.empty_like(panel.values, dtype=np.float64)
        kind = KINDS[self._kind]._kind
        flags = transform_each(panel.layout, kind, (lambdas, centers), panel.values, out, backward)
        for i in np.flatnonzero((flags & refused != 0) | merges):
            # The series' own transform explains the fault.
            try:
                own = table[rows[i]].transform
                (own.inverse if backward else own)(panel.values[panel.layout.select(int(i))])
            except ValueError as error:
                raise type(error)(f"in series {table._label(rows[i])}: {error}") from None
        result = panel.arranged.outward(out)
        if hasattr(given, "get_columns"):
            return type(given)(result, schema=given.columns, orient="row")
        return like(given, result)

    def _match(self, panel: Panel, name: str) -> np.ndarray | range:
        """The table's row for each series of the panel."""
        table, arranged, fitted = self._table, panel.arranged, self._table._arranged
        by_label = arranged.by == "groups" or (
            arranged.by == "frame" and fitted.by in ("groups", "frame")
        )
        if by_label and arranged is not fitted and not np.array_equal(arranged.keys, table.keys):
            try:
                return np.array([table._position(key) for key in arranged.keys])
            except KeyError as error:
                raise ValueError(f"{name} does not match the table: {error.args[0]}") from None
        if (count := panel.layout.n_series) != len(table):
            raise ValueError(f"{name} holds {count} series, but the table has {len(table)}")
        return range(len(table))
