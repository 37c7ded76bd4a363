"""From what a caller passes as `model` to the estimator for it."""

from functools import partial

from akaike._families.names import FAMILY_NAMES, look_up
from akaike._transforms.maps import KIND_NAMES
from akaike._transforms.transformed import OVER_NORMAL

#: Estimators by lower-case name and by class.
ESTIMATORS = FAMILY_NAMES | {key: OVER_NORMAL[kind] for key, kind in KIND_NAMES.items()}

#: The estimator for a name, a class or a model specification.
resolve = partial(look_up, ESTIMATORS)
