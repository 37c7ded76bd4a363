"""Finds an estimator by its name or class."""

from collections.abc import Mapping
from typing import Any

from akaike._estimator import Estimator
from akaike._families import FAMILIES

#: The families' estimators, by lower-case name and by class.
FAMILY_NAMES: dict[Any, Estimator] = {
    key: estimator
    for estimator in FAMILIES
    for key in (estimator.name, estimator.family, *estimator.family.aliases)
}


def look_up(names: Mapping[Any, Estimator], model: Any) -> Estimator:
    """The estimator for a name, a distribution class or a model specification."""
    if isinstance(model, str):
        found = names.get(model.lower())
    else:
        found = names.get(model) if isinstance(model, type) else model
    if isinstance(found, Estimator):
        return found
    known = ", ".join(dict.fromkeys(estimator.name for estimator in names.values()))
    if isinstance(model, str):
        raise ValueError(f"unknown family {model!r}; the models are {known}")
    raise TypeError(
        "model must be a name, a distribution class such as Normal, or an AR(...), "
        f"Regression(...) or Transformed(...), but is {model!r}"
    )
