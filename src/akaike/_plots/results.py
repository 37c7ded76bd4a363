"""Which plots a fit or a ranking has, and the data that each needs."""

from typing import Any

import numpy as np

from akaike._arguments import read_count
from akaike._criteria import CRITERIA
from akaike._distributions import Distribution, Normal
from akaike._linear_model import LinearModel
from akaike._models.sample import Sample
from akaike._plots import criteria, distribution, sequence
from akaike._plots.canvas import Scale, choose, legend, literal, panel, panels
from akaike._plots.empirical import Curve, Empirical
from akaike._ranking import Ranking
from akaike._result import Fit
from akaike._series.process import ARProcess
from akaike._transforms.result import TransformedFit

_PURPOSE = "a plot"


def _base(fit: Fit) -> Any:
    """The fitted model, under any transform."""
    return fit.model.base if isinstance(fit, TransformedFit) else fit.model


def _kinds(fit: Any) -> list[str]:
    """The plots that a fit has, the default first."""
    base = _base(fit)
    if base is None:
        return ["profile"]
    kinds = [*distribution.KINDS, "profile"]
    if not isinstance(base, Distribution):
        kinds.insert(0, "residuals")
    if isinstance(base, ARProcess):
        kinds.insert(0, "order")
    if isinstance(fit, TransformedFit):
        kinds += ["series", "histograms"]
        if "lmbda" in fit.free:
            kinds.insert(0, "lmbda")
    return kinds


def plot_fit(fit: Any, kind: Any, ax: Any, names: Any) -> Any:
    kind = choose("profile" if kind is None and names is not None else kind, _kinds(fit), fit.name)
    if names is not None and kind != "profile":
        raise ValueError(f'names chooses the parameters of kind="profile", but kind is {kind!r}')
    if kind == "order":
        ax = _order(fit, ax)
    elif kind == "profile":
        fit._data(_PURPOSE)
        names = criteria.profile_names(fit, names)
        criteria.profiles(ax := panel(ax), fit, names)
    elif kind == "lmbda":
        fit._data(_PURPOSE)
        criteria.power_profile(ax := panel(ax), fit)
    elif kind in ("series", "histograms"):
        return _before_and_after(fit, kind, ax)
    elif isinstance(_base(fit), Distribution):
        data = Empirical(fit._data(_PURPOSE))
        curve = Curve(fit.model, fit.name, data.truncation)
        distribution.against(kind, ax := panel(ax), data, [curve], "x")
        return ax
    else:
        ax = _residuals(fit.inner if isinstance(fit, TransformedFit) else fit, kind, ax)
    ax.set_title(literal(fit.name))
    return ax


def _order(fit: Any, ax: Any) -> Any:
    aic, is_transformed = fit.aic_by_order, isinstance(fit, TransformedFit)
    if aic is None:  # With a fixed mean or variance they are not kept: refit at the chosen λ.
        inner = fit.inner
        orders = fit._estimator.spec.inner.estimate(inner._sample, inner._fixed)
        aic = orders.aic_by_order + (fit.aic - inner.aic)
    criteria.orders(ax := panel(ax), aic, fit.model.order, "AIC′" if is_transformed else "AIC")
    return ax


def _residuals(fit: Fit, kind: str, ax: Any) -> Any:
    sample, model = fit._data(_PURPOSE), fit.model
    if isinstance(model, LinearModel):
        errors, scale = fit._estimator._residuals(sample, fit.params), model.scale  # type: ignore[attr-defined]
    else:
        # The first errors have a larger variance; this puts all on the scale of the rest.
        scale = model.sigma2**0.5
        errors = scale * model.residuals(sample.values, standardized=True)
    ax = panel(ax)
    if kind != "residuals":
        data = Empirical(Sample(errors, sample.weights))
        distribution.against(kind, ax, data, [Curve(Normal(0, scale), "normal", None)], "residual")
    elif isinstance(model, LinearModel):
        sequence.residual_cloud(ax, sample.values - errors, errors, sample.weights)
    else:
        sequence.residual_series(ax, errors, len(sample) - len(errors))
    return ax


def _before_and_after(fit: TransformedFit, kind: str, ax: Any) -> Any:
    """Two panels; or, on one Axes, both in standard units."""
    before = fit._data(_PURPOSE)
    after = fit.model.transform(before.values.astype(np.float64, copy=False))
    axes = panels(ax, 2, stacked=kind == "series")
    titles = ("before", f"after {fit.kind}, λ = {fit.params['lmbda']:.3g}")
    at = np.arange(len(before)) if before.kept is None else np.asarray(before.kept)
    samples = [
        Sample(each, before.weights, None, before.censoring) for each in (before.values, after)
    ]
    if len(axes) == 1:
        _overlay(axes[0], kind, at, samples, titles)
        return axes[0]
    for each, sample, title, label in zip(axes, samples, titles, "yz", strict=True):
        if kind == "series":
            scale = Scale.of(sample.values)
            scale.apply(each, "y", label)
            sequence.series(each, at, sample.values, scale)
        else:
            curves = []
            if isinstance(_base(fit), Distribution):
                curves = [Curve(fit.model, fit.name, before.truncation)]
                if label == "z":
                    window = before.truncation and tuple(fit.model._cut(before.truncation))
                    curves = [Curve(_base(fit), _base(fit).name, window)]
            distribution.density(each, Empirical(sample), curves, label, log=False)
        each.set_title(title)
    if kind == "series":
        axes[0].set_xlabel("")
    return axes


def _overlay(
    ax: Any, kind: str, at: np.ndarray, samples: list[Sample], titles: tuple[str, str]
) -> None:
    label = "(value − median) / interquartile range"
    scale = None
    for sample, title, color in zip(samples, titles, ("0.6", "C0"), strict=True):
        lower, median, upper = Empirical(_thinned(sample)).quartiles()
        values = (sample.values - np.float64(median)) / (upper - lower or 1.0)
        if kind == "series":
            scale = scale or Scale.of(values)
            scale.apply(ax, "y", label)
            sequence.series(ax, at, values, scale, color=color, label=title)
        else:
            data = Empirical(Sample(values, sample.weights, None, sample.censoring))
            edges, heights, _ = distribution.histogram(data)
            ax.stairs(heights, edges, fill=True, color=color, alpha=0.55, label=title)
            ax.set(xlabel=label, ylabel="density")
    legend(ax, "upper right")


def _thinned(sample: Sample) -> Sample:
    step = len(sample) // 100_000 + 1
    weights = None if sample.weights is None else sample.weights[::step].copy()
    return Sample(sample.values[::step], weights)


def plot_ranking(ranking: Ranking, kind: Any, ax: Any, top: Any) -> Any:
    kind = choose(kind, ("delta", *distribution.KINDS), "a ranking")
    top = None if top is None else read_count(top, "top", 1)
    criterion = CRITERIA[ranking.criterion]
    if kind == "delta":
        criteria.bars(ax := panel(ax), ranking.names[:top], ranking.delta[:top], criterion)
        return ax
    rows = zip(ranking.names, ranking, ranking.delta, strict=True)
    best = [row for row in rows if isinstance(_base(row[1]), Distribution)][: top or 3]
    if not best:
        raise ValueError(
            f'kind={kind!r} draws distributions, but none is ranked; use kind="delta", or plot '
            "each fit"
        )
    data = Empirical(best[0][1]._data(_PURPOSE))
    curves = [
        Curve(fit.model, f"{name:.40} (Δ{criterion} {criteria.show_delta(delta)})", data.truncation)
        for name, fit, delta in best
    ]
    distribution.against(kind, ax := panel(ax), data, curves, "x")
    return ax
