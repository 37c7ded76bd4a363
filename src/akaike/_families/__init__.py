"""The estimators of the distribution families."""

from akaike._distributions import FAMILIES as _CLASSES
from akaike._families.estimator import FamilyEstimator
from akaike._families.johnson import JohnsonEstimator

FAMILIES = tuple(
    (JohnsonEstimator if family.name == "johnson_su" else FamilyEstimator)(family)
    for family in _CLASSES
)
