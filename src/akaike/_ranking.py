"""Fits of the same data, in the order of an information criterion."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, overload

from akaike._catalog import ESTIMATORS
from akaike._criteria import CRITERIA, check_criterion
from akaike._result import Fit
from akaike._table import Table, Tabular, render


class Ranking(Tabular, Sequence[Fit]):
    """A sequence of fits, best first, as `compare` and `rank` return it.

    Index it by position or by name.

    Attributes
    ----------
    names : list of str
        A distinct name for each fit.
    criterion : {"aic", "aicc", "bic", "tic"}
    values : list of float
        Each fit's value of the criterion.
    failed : dict
        Why each of the other models could not be ranked, by name.
    skipped : tuple of str
        The families that `compare` did not try, because their support does not hold the data.

    Examples
    --------
    >>> import akaike
    >>> ranking = akaike.compare([1.2, 0.7, 3.1, 1.9, 0.2, 5.4], ["normal", "exponential"])
    >>> ranking.best.name, round(ranking["normal"].aic, 2)
    ('exponential', 27.72)
    """

    __module__ = "akaike"
    skipped: tuple[str, ...] = ()

    def __init__(
        self,
        fits: Mapping[str, Fit],
        criterion: str,
        failed: dict[str, str] | None = None,
        skipped: Iterable[str] = (),
    ) -> None:
        _check_same_points(fits)
        values = {name: getattr(fit, criterion) for name, fit in fits.items()}
        self.names = sorted(values, key=values.__getitem__)
        self.fits = [fits[name] for name in self.names]
        self.values: list[float] = [values[name] for name in self.names]
        self.criterion = criterion
        self.failed = failed or {}
        self.skipped = tuple(skipped)
        if self.values[0] == math.inf:
            raise ValueError(
                f"{CRITERIA[criterion]} is infinite for every model: too few values, or overflow"
            )

    @property
    def best(self) -> Fit:
        """The fit with the smallest value of the criterion."""
        return self.fits[0]

    @property
    def delta(self) -> list[float]:
        """Each fit's criterion less the best one's."""
        return [value - self.values[0] for value in self.values]

    @property
    def weights(self) -> list[float]:
        """Akaike weights: exp(−delta/2), scaled to sum to 1."""
        odds = [math.exp(-0.5 * delta) for delta in self.delta]
        total = math.fsum(odds)
        return [each / total for each in odds]

    def to_dict(self) -> dict[str, list[Any]]:
        """The table by columns, ready for a data frame.

        They are ``model``, ``n_params``, ``loglik``, ``aic``, the criterion if it is another,
        ``delta``, ``weight`` and ``status``.
        """
        columns: dict[str, list[Any]] = {
            "model": list(self.names),
            "n_params": [fit.n_params for fit in self.fits],
            "loglik": [fit.loglik for fit in self.fits],
            "aic": [fit.aic for fit in self.fits],
        }
        columns[self.criterion] = list(self.values)
        status = [fit.status for fit in self.fits]
        return {**columns, "delta": self.delta, "weight": self.weights, "status": status}

    def plot(self, kind: str = "delta", *, ax: Any = None, top: int | None = None) -> Any:
        """Draw the ranking, and return the Axes. This needs matplotlib, from the extra ``plot``.

        Parameters
        ----------
        kind : {"delta", "density", "qq", "tail"}
            Each model's distance from the best, or the best distributions against the data.
        ax : matplotlib.axes.Axes, optional
            By default a new figure is made.
        top : int, optional
            How many models to draw; by default all for ``"delta"``, and otherwise 3.

        Examples
        --------
        >>> import akaike
        >>> akaike.compare(akaike.datasets.sunspots()).plot().get_xlabel()
        'ΔAIC'
        """
        from akaike._plots.results import plot_ranking

        return plot_ranking(self, kind, ax, top)

    def __len__(self) -> int:
        return len(self.fits)

    def __iter__(self) -> Iterator[Fit]:
        return iter(self.fits)

    def __contains__(self, item: object) -> bool:
        return self._name(item) in self.names if isinstance(item, str) else item in self.fits

    def _name(self, key: str) -> str:
        """The name under which a model is listed, given any name that `fit` takes for it."""
        if key in self.names or key in self.failed or key.lower() not in ESTIMATORS:
            return key
        return ESTIMATORS[key.lower()].name

    @overload
    def __getitem__(self, key: int | str) -> Fit: ...
    @overload
    def __getitem__(self, key: slice) -> list[Fit]: ...
    def __getitem__(self, key: int | str | slice) -> Fit | list[Fit]:
        if not isinstance(key, str):
            return self.fits[key]
        key = self._name(key)
        if key in self.skipped:
            raise KeyError(f"{key} was not tried, because its support does not hold the data")
        if key in self.failed:
            raise KeyError(f"{key} failed: {self.failed[key]}")
        if key not in self.names:
            raise KeyError(f"{key!r} is not ranked; the models are {', '.join(self.names)}")
        return self.fits[self.names.index(key)]

    def _table(self) -> Table:
        n_obs = next((fit.n_obs for fit in self.fits if fit.n_obs is not None), None)
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.failed.items():
            by_reason.setdefault(reason.removeprefix(f"cannot fit {name}: "), []).append(name)
        notes = [f"{', '.join(names)} failed: {reason}" for reason, names in by_reason.items()]
        if self.skipped:
            notes.append(f"Not tried, as data lies outside the support: {', '.join(self.skipped)}.")
        unchecked = [name for name in self.names if self[name]._points is None]
        if unchecked and len(self) > 1:
            notes.append(f"Taken on trust to cover the same data: {', '.join(unchecked)}.")
        return render(
            self.to_dict(),
            title=f"Ranked by {CRITERIA[self.criterion]}"
            + ("" if n_obs is None else f", n_obs = {n_obs}"),
            notes=notes,
            formats=dict.fromkeys(["loglik", "delta", *CRITERIA], ".2f") | {"weight": ".3f"},
        )


def rank(fits: Iterable[Fit] | Mapping[str, Fit], *, criterion: str = "aic") -> Ranking:
    """Rank fits that are already in hand.

    Parameters
    ----------
    fits : list or dict of Fit
        Fits of the same data. A dict gives them names.
    criterion : {"aic", "aicc", "bic", "tic"}

    Returns
    -------
    Ranking

    Raises
    ------
    ValueError
        If the fits differ in their values, weights, censoring or truncation, or in the points that
        their likelihoods cover. Of a fit from `mle`, only the number of observations is checked.

    Examples
    --------
    >>> import akaike
    >>> x = [1.2, 0.7, 3.1, 1.9, 0.2, 5.4]
    >>> akaike.rank([akaike.fit(x, "gamma"), akaike.fit(x, "gamma", fixed={"shape": 1})]).names
    ['gamma (shape=1)', 'gamma']
    """
    criterion = check_criterion(criterion)
    labels = None
    if type(fits) is not list:  # The tests of abstract types are slow.
        if not isinstance(fits, Iterable):
            raise TypeError(f"fits must be a list or dict of Fit, but is {fits!r}")
        if isinstance(fits, Ranking):
            labels = fits.names
        elif isinstance(fits, Mapping):
            labels, fits = [str(name) for name in fits], fits.values()
    held = list(fits)
    if not held:
        raise ValueError("fits is empty")
    for index, fit in enumerate(held):
        if not isinstance(fit, Fit):
            raise TypeError(
                f"fits must hold results of fit or mle, but fits[{index}] is {fit!r:.60}; "
                "compare fits models and ranks them"
            )
    names = labels or [fit.name for fit in held]
    if not labels and len(set(names)) < len(names):
        shared = Counter(names)
        names = [_with_fixed(fit) if shared[fit.name] > 1 else fit.name for fit in held]
    return Ranking(dict(zip(distinct(names), held, strict=True)), criterion)


def distinct(names: list[str]) -> list[str]:
    """The names, with ``#2``, ``#3`` … after those that came before."""
    taken = set(names)
    if len(taken) == len(names):
        return names
    counts: Counter[str] = Counter()
    result = []
    for name in names:
        counts[name] += 1
        while counts[name] > 1 and f"{name} #{counts[name]}" in taken:
            counts[name] += 1
        result.append(f"{name} #{counts[name]}" if counts[name] > 1 else name)
    return result


def _with_fixed(fit: Fit) -> str:
    fixed = ", ".join(f"{name}={value:g}" for name, value in fit._fixed.items())
    return f"{fit.name} ({fixed})" if fixed else fit.name


def _check_same_points(fits: Mapping[str, Fit]) -> None:
    # Fits that share a sample need no other proof, unless it is gone.
    samples = {id(fit._sample) for fit in fits.values()}
    if len(samples) > 1 or id(None) in samples:
        _check_same_data(fits)
    # A model that conditions on its first values, as a differenced one does, covers the last n_obs.
    counted = [(name, fit._n_obs) for name, fit in fits.items() if not math.isnan(fit._n_obs)]
    for name, n_obs in counted[1:]:
        first, n_first = counted[0]
        if not math.isclose(n_obs, n_first, rel_tol=1e-12):
            raise _refusal(
                first,
                name,
                f"likelihoods of different data points ({n_first:.12g} observations against "
                f"{n_obs:.12g}); models with differences must all drop the same number of points",
            )


def _check_same_data(fits: Mapping[str, Fit]) -> None:
    sampled = [(name, points) for name, fit in fits.items() if (points := fit._points) is not None]
    for name, points in sampled[1:]:
        first, expected = sampled[0]
        if points.fingerprint != expected.fingerprint:
            why = "fits of different data (the values, their order or their weights differ)"
            raise _refusal(first, name, why)
        if points != expected:
            what = "censoring" if points.censoring != expected.censoring else "truncation"
            raise _refusal(first, name, f"fits of different data (the {what} differs)")


def _refusal(first: str, second: str, why: str) -> ValueError:
    return ValueError(f"{first} and {second} cannot be ranked together: they are {why}")
