from akaike._models.fitter cimport FIRST_OWN_CAUSE, FIRST_VALUE
from akaike._models.power_likelihood cimport Likelihood

cpdef enum:
    NOT_POSITIVE = FIRST_OWN_CAUSE
    RUNS_OFF    # the likelihood grows without bound towards the row's λ, which is infinite

# The row of a fit. `loc` and `scale` are those of the transform about the centre. KEPT is what
# `place_transform` returns.
cpdef enum:
    LMBDA = FIRST_VALUE
    LOC
    SCALE
    CENTER
    KEPT

# Writes the centre at which the transform keeps the ends of the data apart, near the typical value
# if it can be. If there is none, returns false and writes one that does not overflow.
cdef bint choose_center(const Likelihood* likelihood, double lmbda, double* center) noexcept nogil
