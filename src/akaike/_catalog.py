"""From what a caller passes as `model` to the estimator for it."""

from typing import Any

from akaike._estimator import Estimator
from akaike._families.names import FAMILY_NAMES, look_up
from akaike._transforms.maps import KIND_NAMES
from akaike._transforms.transformed import OVER_NORMAL

#: Estimators by lower-case name and by class.
ESTIMATORS = FAMILY_NAMES | {key: OVER_NORMAL[kind] for key, kind in KIND_NAMES.items()}


def resolve(model: Any) -> Estimator:
    """The estimator for a name, a class or a model specification."""
    return (type(model) is str and ESTIMATORS.get(model)) or look_up(ESTIMATORS, model)
