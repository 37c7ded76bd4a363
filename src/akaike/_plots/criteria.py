"""AIC and likelihood against a choice: the model, the order, λ or any parameter."""

import math
from typing import Any

import numpy as np

from akaike._inference.intervals import normal_cutoff
from akaike._inference.profile import profile
from akaike._plots.canvas import DATA, FILL, legend, literal, panel, whole_ticks

#: The rise in −2ℓ that bounds a 95% interval.
_CUTOFF = normal_cutoff(0.95) ** 2
_MAX_PROFILES = 10
_MAX_BARS = 40


def show_delta(delta: float) -> str:
    return f"{delta:.1f}" if delta < 1e5 else f"{delta:.2g}"


def bars(ax: Any, names: list[str], deltas: list[float], criterion: str) -> None:
    """Each model's distance from the best, which is on top."""
    delta = np.array(deltas[:_MAX_BARS])
    longest = max(delta[np.isfinite(delta)].max(), 2.0)
    if longest > 40:
        ax.set_xscale("symlog", linthresh=10)
        ax.xaxis.get_major_locator().set_params(numticks=9)
        ax.xaxis.set_major_formatter("{x:g}")
    drawn = ax.barh(np.arange(len(delta)), np.minimum(delta, longest), color="C0", alpha=0.6)
    labels = [show_delta(each) for each in delta]
    ax.bar_label(drawn, ["best", *labels[1:]], padding=3, fontsize="small")
    ax.set_yticks(np.arange(len(delta)), [literal(name) for name in names[:_MAX_BARS]])
    right = longest * (1.15 if longest <= 40 else min(longest**0.2, 1e8))
    ax.set(xlim=(0, right), ylim=(len(delta) - 0.4, -0.6), xlabel=f"Δ{criterion}")
    if len(names) > _MAX_BARS:
        ax.set_title(f"the best {_MAX_BARS} of {len(names)} models")


def orders(ax: Any, aic: np.ndarray, chosen: int, label: str) -> None:
    """AIC against AR order."""
    ax.plot(aic, "o-", markersize=4 if len(aic) <= 60 else 0)
    ax.plot(chosen, aic[chosen], "o", color="C3", label=f"order {chosen}: {aic[chosen]:.2f}")
    # The first orders are often so bad that they would flatten the part where the choice is made.
    least, excess = np.nanmin(aic), aic - np.nanmin(aic)
    room = max(5 * np.nanquantile(excess, 0.6), 30, 1.1 * excess[chosen])
    if len(aic) > 5 and np.nanmax(excess) > 2 * room:
        ax.set_ylim(least - 0.05 * room, least + room)
    ax.set(xlabel="order", ylabel=label)
    whole_ticks(ax)
    legend(ax, "upper right")


def _powers(
    ax: Any, best: float, aic: float, interval: tuple[float, float] | None, sign: str = ":"
) -> None:
    """Marks the best λ and its interval on a curve that is already drawn."""
    digits = 3
    if interval is not None:
        if 0 < interval[1] - interval[0] < abs(best):
            digits = 2 + math.ceil(math.log10(abs(best) / (interval[1] - interval[0])))
        limits = ax.get_xlim()
        label = f"95% interval{sign} {interval[0]:.{digits}g} to {interval[1]:.{digits}g}"
        ax.axvspan(*np.clip(interval, *limits), ymax=0.8, color=FILL, label=label, zorder=0)
        ax.set_xlim(limits)
    ax.plot(best, aic, "o", color="C3", label=f"λ = {best:.{digits}g}: {aic:.2f}")
    ax.set(xlabel="λ", ylabel="AIC′")
    # The curve is highest at an end, and the legend keeps clear of the higher one.
    left, right = np.nan_to_num(ax.lines[-2].get_ydata()[[0, -1]])
    rise = abs(left - right) / (max(left, right) - aic or 1.0)
    legend(ax, "upper center" if rise < 0.5 else "upper right" if left > right else "upper left")


def plot_aic_profile(profile: Any, ax: Any) -> Any:
    grid, first = np.unique(profile.lmbda, return_index=True)
    aic = profile.aic[first]
    ax = panel(ax)
    ax.plot(grid, np.where(np.isfinite(aic), aic, np.nan), "o-", ms=4 if len(aic) <= 60 else 0)
    interval = _interpolated_interval(grid[np.isfinite(aic)], aic[np.isfinite(aic)])
    _powers(ax, profile.best_lmbda, aic.min(), interval, " ≈")
    ax.set_title(literal(profile.name))
    return ax


def _interpolated_interval(grid: np.ndarray, aic: np.ndarray) -> tuple[float, float] | None:
    """From a spline near the minimum; None unless the grid holds both ends."""
    from scipy.interpolate import CubicSpline

    if len(grid) < 4:
        return None
    spline = CubicSpline(grid, aic - aic.min())
    at = int(aic.argmin())
    near = np.linspace(grid[max(at - 1, 0)], grid[min(at + 1, len(grid) - 1)], 2001)
    best = near[spline(near).argmin()]
    ends = spline.solve(float(spline(best)) + _CUTOFF, extrapolate=False)
    if not (ends < best).any() or not (ends > best).any():
        return None
    return ends[ends < best].max(), ends[ends > best].min()


@np.errstate(all="ignore")
def _profile(fit: Any, name: str, span: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
    """Values of a parameter within `span`, and the rise in −2ℓ at each; NaN without a maximum."""
    likelihood = fit._likelihood("a profile plot")
    drop = profile(fit, likelihood, name)
    estimate = fit.params[name]
    low, high = np.clip(span, *likelihood.limits[name])
    x = np.union1d(np.linspace(low, estimate, 17), np.linspace(estimate, high, 17))

    def rise(value: float) -> float:
        try:
            fall = 0.0 if value == estimate else drop(value)
        except ValueError:
            return math.nan
        return 2 * fall if math.isfinite(fall) else math.nan

    return x, np.array([rise(value) for value in x.tolist()])


def _span(estimate: float, interval: tuple[float, float], widen: float) -> tuple[float, float]:
    """The interval, widened about the estimate. An open side is as long as the other."""
    sides = [abs(end - estimate) for end in interval]
    usual = max([side for side in sides if side < math.inf], default=0) or abs(estimate) or 1.0
    left, right = (widen * (side if 0 < side < math.inf else usual) for side in sides)
    return estimate - left, estimate + right


def power_profile(ax: Any, fit: Any) -> None:
    """AIC′ against λ, with the other parameters at their best for each."""
    best, interval = fit.params["lmbda"], fit.conf_int(names="lmbda")["lmbda"]
    x, rise = _profile(fit, "lmbda", _span(best, interval, 3.0))
    ax.plot(x, fit.aic + rise)
    ax.ticklabel_format(axis="y", useOffset=False, scilimits=(-9, 12))
    _powers(ax, best, fit.aic, interval)


def profile_names(fit: Any, names: Any) -> list[str]:
    """The parameters to profile: the caller's, or the first few that are finite."""
    if names is None:
        names = [name for name in fit.free if math.isfinite(fit.params[name])][:_MAX_PROFILES]
    names = list(fit.conf_int(method="wald", names=names))
    for name in names:
        if not math.isfinite(fit.params[name]):
            raise ValueError(f"{name} is infinite, so its profile cannot be drawn; see conf_int()")
    if not names:
        raise ValueError(f"{fit.name} has no estimated parameter to profile")
    return names


def profiles(ax: Any, fit: Any, names: list[str]) -> None:
    """Profile likelihoods. One is drawn in its own units, and several in standard errors."""
    for name in names:
        estimate, stderr = fit.params[name], fit.stderr[name]
        label = f"{literal(name)} = {estimate:.6g}"
        if 0 < stderr < math.inf and len(names) > 1:
            span, label = (
                (estimate - 3.5 * stderr, estimate + 3.5 * stderr),
                f"{label} ± {stderr:.2g}",
            )
        else:
            span = _span(estimate, fit.conf_int(names=name)[name], 1.6)
            stderr = max(estimate - span[0], span[1] - estimate) / 3.5
            label += f" (in units of {stderr:.2g})" * (len(names) > 1)
        x, rise = _profile(fit, name, span)
        ax.plot(x if len(names) == 1 else (x - estimate) / stderr, rise, label=label)
    if not set(names) & set(fit._estimator.support_ends):  # Those have a cutoff of their own.
        ax.axhline(_CUTOFF, color=DATA, linestyle=":", linewidth=1, label="95% cutoff")
    across = literal(names[0]) if len(names) == 1 else "standard errors from the estimate"
    ax.set(xlabel=across, ylabel="rise in −2 log-likelihood", ylim=(-0.3, 12))
    legend(ax, "upper center")
