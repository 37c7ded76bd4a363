"""Maximum-likelihood fitting and model selection by AIC."""

from importlib import import_module as _import_module

from akaike._config import __version__ as __version__
from akaike._config import get_include, show_config
from akaike._errors import FitError
from akaike._kernels.cpu import get_num_threads, set_num_threads

# The rest loads on first use, which keeps the import cheap. __init__.pyi lists it for editors.
_MODULES = {
    "_compare": ("compare",),
    "_distributions": (
        "GEV",
        "Beta",
        "Cauchy",
        "ChiSquare",
        "Distribution",
        "Exponential",
        "Gamma",
        "GenPareto",
        "Gumbel",
        "GumbelMin",
        "JohnsonSU",
        "Laplace",
        "Logistic",
        "LogNormal",
        "Normal",
        "Pareto",
        "PearsonVII",
        "StudentT",
        "Uniform",
        "Weibull",
    ),
    "_fit": ("fit",),
    "_inference.bootstrap": ("Bootstrap",),
    "_kl.information": ("entropy", "expected_loglik", "kl_divergence", "kl_trapezoid"),
    "_linear_model": ("LinearModel",),
    "_many.choices": ("RankingTable",),
    "_many.fit": ("compare_many", "fit_many"),
    "_many.table": ("FitTable",),
    "_mle.fit": ("mle",),
    "_optimizer.maximize": ("maximize",),
    "_optimizer.optimum": ("Optimum",),
    "_ranking": ("Ranking", "rank"),
    "_regression": ("Regression",),
    "_result": ("Fit",),
    "_series.ar": ("AR",),
    "_series.process": ("ARProcess",),
    "_series.result": ("ARFit",),
    "_series.stationary": ("autocovariance", "stationary_loglik"),
    "_transforms.maps": ("BoxCox", "YeoJohnson"),
    "_transforms.model": ("TransformedModel",),
    "_transforms.profile": ("AICProfile", "aic_profile"),
    "_transforms.result": ("TransformedFit",),
    "_transforms.transformed": ("Transformed",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

__all__ = [
    "FitError",
    "datasets",
    "get_include",
    "get_num_threads",
    "set_num_threads",
    "show_config",
]
__all__ += _HOMES


def __getattr__(name: str) -> object:
    if name in ("datasets", "sklearn"):
        return _import_module(f"akaike.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'akaike' has no attribute {name!r}")
    found = globals()[name] = getattr(_import_module(f"akaike.{_HOMES[name]}"), name)
    return found


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
