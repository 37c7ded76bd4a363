"""Densities, and data against them: histogram, Q-Q and tail."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from akaike._arguments import read_interval
from akaike._plots.canvas import DATA, FILL, Scale, fences, legend, literal, panel, set_log
from akaike._plots.empirical import Curve, Empirical

_MAX_BINS = 80
_LINES = ("-", "--", "-.", ":")


def plot_model(model: Any, ax: Any, limits: Any, style: dict[str, Any]) -> Any:
    """A model's density, over `limits` or where nearly all of its probability is."""
    if not hasattr(getattr(model, "base", model), "ppf"):
        raise ValueError(f"{model!r:.80} is not a distribution, so it has no density to plot")
    quantiles = model.ppf(np.linspace(0.001, 0.999, 201))
    low, high = _model_window(model, quantiles) if limits is None else _read_limits(limits)
    x = _grid(np.linspace(low, high, 400), quantiles, model)
    density = model.pdf(x)
    ax = panel(ax)
    top = ax.get_ylim()[1] if ax.has_data() else 0.0
    params = ", ".join(f"{name}={value:.4g}" for name, value in model.params.items())
    name = type(getattr(model, "base", model)).__name__
    ax.plot(x, density, **{"label": f"{name}({params})", **style})
    # At a pole, stop at 1.5 times the height of a histogram with 25 bins.
    edges = np.linspace(low, high, 26)
    peak = min(density.max(), 1.5 * np.diff(model.cdf(edges)).max() / (edges[1] - edges[0]))
    ax.set(xlabel="x", ylabel="density", ylim=(0, max(top, 1.2 * peak) or 1.0))
    legend(ax)
    return ax


def _model_window(model: Any, quantiles: np.ndarray) -> tuple[float, float]:
    least, most = fences(quantiles[50], quantiles[150])
    low, high = max(quantiles[0], least), min(quantiles[-1], most)
    if not 0 < high - low < math.inf:
        raise ValueError(f"{model!r} is too narrow or wide for float64; pass limits=(low, high)")
    margin = 0.04 * (high - low)
    return low - margin, high + margin


def _read_limits(limits: Any) -> tuple[float, float]:
    low, high = read_interval(limits, "limits must be finite (low, high)")
    if not 0 < high - low < math.inf:
        raise ValueError(f"limits must be finite (low, high) with low < high, but is {limits!r}")
    return low, high


def _grid(even: np.ndarray, quantiles: np.ndarray, model: Any) -> np.ndarray:
    """An even grid, with more points where the model peaks or jumps."""
    ends = np.array(model.support)
    beside = [np.nextafter(ends, way) for way in (-np.inf, np.inf)]
    x = np.unique(np.concatenate([even, quantiles, *beside]))
    x = x[(x >= even[0]) & (x <= even[-1])]
    return x[model.logpdf(x) < 700]


def _lines(index: int) -> dict[str, Any]:
    return {"color": f"C{index}", "linestyle": _LINES[index % len(_LINES)]}


# Histograms


def is_logarithmic(data: Empirical) -> bool:
    """Whether most of the data would fall in the first few of any equal bins."""
    lower, median, upper = data.quartiles()
    return data.low > 0 and upper > 8 * lower and upper - median > 2.5 * (median - lower)


def histogram(data: Empirical, log: bool = False) -> tuple[np.ndarray, np.ndarray, str]:
    """Bin edges, the density of x or of log x in each, and a label that says what is left out."""
    forward: Any = np.log if log else np.asarray
    lower, _, upper = forward(data.quartiles())
    least, most = fences(lower, upper)
    values = forward(data.values)
    if values[-1] - values[0] > most - least:
        values = values[np.searchsorted(values, least) : np.searchsorted(values, most, "right")]
    edges = _edges(values, 2 * (upper - lower) / data.size ** (1 / 3), data)
    widths = np.diff(edges)
    edges = np.exp(edges) if log else edges
    slack = 1e-9 * edges[[0, -1]] if log else np.spacing(np.abs(edges[[0, -1]]))
    mass = np.diff(data.below(np.array([edges[0] - slack[0], *edges[1:-1], edges[-1] + slack[1]])))
    outside = 1 - mass.sum()
    note = f" ({100 * outside:.2g}% out of view)" if outside > 1e-8 else ""
    return edges, mass / widths, data.label + note


def _edges(values: np.ndarray, width: float, data: Empirical) -> np.ndarray:
    low, high = values[0], values[-1]
    if low == high:
        return low + np.array([-0.5, 0.5]) * max(1.0, 1e-6 * abs(low))
    count = min(max(math.ceil((high - low) / width), min(len(values), 8)), _MAX_BINS)
    width = (high - low) / count
    if len(values) <= 20 * count and data.size > 2 * len(values):
        # Rounded data: unless each bin holds as many possible values as the next, it is a comb.
        gaps = np.diff(values)
        step = np.quantile(gaps, 0.25, method="lower")
        if np.mean(np.abs(gaps / step - np.round(gaps / step)) < 0.01) > 0.9:
            width = math.ceil(width / step) * step
            return low - step / 2 + width * np.arange((high - low + step / 2) // width + 2)
    return np.unique(np.linspace(low, high, count + 1))


def density(ax: Any, data: Empirical, curves: Sequence[Curve], label: str, log: bool) -> None:
    """A histogram under the models' densities."""
    edges, heights, note = histogram(data, log)
    ax.bar(edges[:-1], heights, np.diff(edges), align="edge", color=FILL, ec="white", lw=0.4)
    ax.containers[-1].set_label(note)
    ends = np.log(edges[[0, -1]]) if log else edges[[0, -1]]
    margin = 0.04 * (ends[1] - ends[0])
    even = np.linspace(ends[0] - margin, ends[1] + margin, 400)
    even = np.exp(even) if log else even
    top = heights.max()
    for index, curve in enumerate(curves):
        x = _grid(even, curve.model.ppf(np.linspace(0.005, 0.995, 100)), curve.model)
        y = curve.pdf(x) * (x if log else 1.0)
        ax.plot(x, y, label=literal(curve.label), **_lines(index))
        top = max(top, min(y.max(), 1.5 * heights.max()))
    if log:
        set_log(ax, "x")
    ax.set(xlim=even[[0, -1]], ylim=(0, (1.14 + 0.06 * min(len(curves), 4)) * top), xlabel=label)
    ax.set_ylabel(f"density of log {label}" if log else "density")
    legend(ax)


# Quantiles and tails


def qq(ax: Any, data: Empirical, curves: Sequence[Curve], label: str) -> None:
    """The data's quantiles against the models'."""
    values, p = data.points()
    expected = [curve.ppf(p, data) for curve in curves]
    drawn = np.concatenate([values, *expected])
    drawn = drawn[np.isfinite(drawn)]
    scale = Scale(data.quartiles(), drawn.min(), drawn.max())
    own = drawn[len(values) :] if len(drawn) > len(values) else values
    scale.apply(ax, "x", "model quantile", own)
    scale.apply(ax, "y", label)
    for index, (curve, x) in enumerate(zip(curves, expected, strict=True)):
        ax.plot(scale(x), scale(values), ".", color=f"C{index}", ms=4, label=literal(curve.label))
    diagonal = scale(np.array([own.min(), own.max()]))
    ax.plot(diagonal, diagonal, color=DATA, linewidth=0.8, zorder=1)
    legend(ax, "upper left")


def tail(ax: Any, data: Empirical, curves: Sequence[Curve], label: str) -> None:
    """The probability beyond each value: above it, or in the nearer tail if there are two."""
    values, p = data.points()
    first = curves[0]
    is_folded = max(first.model.support[0], first.low) == -math.inf
    beyond = np.minimum(p, 1 - p) if is_folded else 1 - p
    quartiles = data.quartiles()
    scale = Scale(quartiles, data.low, data.high)
    scale.apply(ax, "x", label)
    set_log(ax, "y")
    ax.plot(scale(values), beyond, ".", color=DATA, markersize=4, label=data.label)
    grid = scale.grid(data.low, data.high)
    x = np.union1d(grid, values.clip(grid[0], grid[-1]))
    for index, curve in enumerate(curves):
        y = np.minimum(curve.cdf(x), curve.sf(x)) if is_folded else curve.sf(x)
        ax.plot(scale(x), np.maximum(y, 1e-30), label=literal(curve.label), **_lines(index))
    ax.set_ylim(beyond[beyond > 0].min() / 3, 1.0 if is_folded else 1.5)
    ax.set_ylabel("probability in the nearer tail" if is_folded else "probability of exceeding")
    if scale.kind == "log" and not is_folded:
        # Values near zero would take up most of the axis, and say nothing of this tail.
        ax.set_xlim(left=max(ax.get_xlim()[0], quartiles[0] / 10))
    legend(ax)


KINDS = ("density", "qq", "tail")


def against(kind: str, ax: Any, data: Empirical, curves: Sequence[Curve], label: str) -> None:
    """Draw one of `KINDS`."""
    if kind == "density":
        density(ax, data, curves, label, is_logarithmic(data))
    else:
        (qq if kind == "qq" else tail)(ax, data, curves, label)
