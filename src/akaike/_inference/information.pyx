"""The covariance that the observed information J gives.

The optimiser finds steps v, each a small share of a standard error, that are conjugate under J. So
J⁻¹ = Σ v vᵀ / (vᵀ J v), which is accurate in any units and under any correlation.
"""

cimport cython
from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, NAN, cbrt, exp, fabs, sqrt

from math import hypot

from akaike._inference.covariance import Covariance
from akaike._optimizer.callables import measure_steps


def observed_covariance(likelihood):
    """The inverse of the observed information, with parameters at a boundary held there."""
    cdef list rows = [], errors = [], names = likelihood.interior()
    if names:
        rows, errors = Neighbourhood(likelihood, names, []).measure()
    if INFINITY in errors and likelihood.sample is not None:
        # Logarithms straighten a ridge such as Pearson's scale² ∝ shape, whose bend hides a weak
        # curvature.
        limits = likelihood.limits
        positive = [name for name in names if limits[name][0] >= 0 and limits[name][1] == INFINITY]
        if len(positive) > 1:
            other = Neighbourhood(likelihood, names, positive).measure()
            if INFINITY not in other[1]:
                rows, errors = other
    for i, name in enumerate(likelihood.free):
        if name not in names:
            rows.insert(i, [0.0] * len(rows[0]) if rows else [])
            errors.insert(i, NAN)
    return Covariance(rows, errors)


@cython.final
cdef class Neighbourhood:
    """ℓ as a function of `names` alone. Those `in_logs` are stepped in log(θ/θ̂)."""

    cdef object likelihood, near, estimator, sample
    cdef list names, in_logs
    cdef dict params
    cdef bint has_score

    def __init__(self, likelihood, list names, list in_logs):
        self.likelihood, self.estimator = likelihood, likelihood.estimator
        self.names, self.in_logs = names, in_logs
        self.has_score = (
            not in_logs and self.estimator.score(likelihood.sample, likelihood.params) is not None
        )
        self.near = likelihood if self.has_score else likelihood.without_offset()[1]
        self.sample, self.params = self.near.sample, self.near.params

    cdef dict place(self, x):
        cdef dict moved = self.params.copy()
        for name, value in zip(self.names, x.tolist()):
            moved[name] = moved[name] * exp(value) if name in self.in_logs else value
        return moved

    def loglik(self, x):
        return self.near(self.place(x))

    def score(self, x):
        slopes = self.estimator.score(self.sample, self.place(x))
        return [slopes[name] for name in self.names]

    cdef double step_size(self, list centre, list errors) except? -1:
        """The share of a standard error that balances truncation against rounding and noise."""
        cdef double value, error, offset = 0, noise = self.likelihood.noise
        for value, error in zip(centre, errors):
            offset = max(offset, fabs(value) / error)
        if self.has_score:
            return min(max(1e-4, cbrt(DBL_EPSILON * offset + noise)), 0.25)
        error = DBL_EPSILON * (max(fabs(self.likelihood.peak), 100.0) + 0.02 * offset)
        return max(min(8 * sqrt(sqrt(error)), 0.125), min(8 * sqrt(sqrt(noise)), 4.0))

    cdef tuple measure(self):
        """The rows of F in J⁻¹ = F Fᵀ, and the standard errors.

        F leaves out the directions along which ℓ is flat or is no parabola. A parameter that one
        of them moves has an infinite error.
        """
        cdef list units = [], centre = [], errors = [], lower = [], upper = []
        cdef list steps = [], bends = []
        cdef double bend, move, noise, size = 0
        cdef Py_ssize_t i, j, n = len(self.names)
        rough, limits = self.estimator.rough_stderr(self.sample, self.params), self.near.limits
        for name in self.names:
            is_log = name in self.in_logs
            units.append(self.params[name] if is_log else 1.0)
            centre.append(0.0 if is_log else self.params[name])
            errors.append(rough[name] / self.params[name] if is_log else rough[name])
            lower.append(-50.0 if is_log else limits[name][0])
            upper.append(50.0 if is_log else limits[name][1])
        # The best size depends on the errors and the noise, so a poor guess costs a second round.
        while self.step_size(centre, errors) > 3 * size:
            size, noise = self.step_size(centre, errors), self.likelihood.noise
            score = self.score if self.has_score else None
            steps, bends, self.likelihood.noise = measure_steps(
                self.loglik, score, centre, lower, upper, errors, size, noise
            )
            for j, bend in enumerate(bends):
                if bend:
                    steps[j] = [move / sqrt(bend) for move in steps[j]]
                    if self.likelihood.noise == noise:
                        errors[j] = fabs(steps[j][j])

        rows = [[units[i] * steps[j][i] for j in range(n) if bends[j]] for i in range(n)]
        stderr = [hypot(*rows[i]) if bends[i] else INFINITY for i in range(n)]
        for j in range(n):
            if not bends[j]:
                moves = [abs(steps[j][i]) / errors[i] if bends[i] else 0.0 for i in range(n)]
                least = 1e-3 * max(moves)
                stderr = [INFINITY if moves[i] > least else stderr[i] for i in range(n)]
        return rows, stderr
