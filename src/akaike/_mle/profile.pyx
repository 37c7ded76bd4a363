"""Profiles of the user's log-likelihood that start from the covariance, and not afresh."""

cimport cython
cimport numpy as cnp
from libc.math cimport NAN, copysign, fabs
from libcpp.vector cimport vector

import numpy as np

from akaike._optimizer.callables import climb

cnp.import_array()


cdef inline double* data(cnp.ndarray array) noexcept:
    return <double*>cnp.PyArray_DATA(array)


@cython.final
cdef class LocalProfile:
    """The drop in ℓ at a value of one parameter, by a short climb in standard units.

    A point is centre + F (distance, u), where F Fᵀ is the covariance and only F's first column
    moves this parameter. Where ℓ is too unlike the parabola that this assumes, `refit` takes over.
    """

    cdef object total, refit
    cdef vector[vector[double]] factor
    cdef vector[double] centre, lower, upper
    cdef Py_ssize_t index, n_others
    cdef double peak, value, distance
    cdef cnp.ndarray x
    cdef dict solved    # the best u and the H there, by distance in standard errors

    def __init__(self, fit, str name, functions, dict ranges, refit):
        self.total, self.refit, self.peak = functions.total, refit, fit.loglik
        self.centre, self.index = list(fit.params.values()), list(ranges).index(name)
        self.lower, self.upper = zip(*ranges.values())
        self.n_others, self.x = fit.n_params - 1, np.empty(len(ranges))
        rows = dict(zip(fit.free, fit._covariance.factor))
        self.factor = [rows.get(key, [0.0] * len(rows)) for key in ranges]
        self.reflect(fit.stderr[name])
        self.solved = {0.0: (np.zeros(self.n_others), None)}

    cdef void reflect(self, double stderr) noexcept:
        """Turn the columns so that only the first moves this parameter."""
        cdef vector[double] normal = self.factor[self.index]
        cdef size_t i, j
        cdef double along
        for j in range(normal.size()):
            normal[j] /= stderr
        normal[0] += copysign(1.0, normal[0])
        for i in range(self.factor.size()):
            along = 0
            for j in range(normal.size()):
                along += self.factor[i][j] * normal[j] / fabs(normal[0])
            for j in range(normal.size()):
                self.factor[i][j] -= along * normal[j]

    def loglik(self, cnp.ndarray u):
        cdef Py_ssize_t i, j
        cdef double move
        for i in range(<Py_ssize_t>self.centre.size()):
            move = self.factor[i][0] * self.distance
            for j in range(self.n_others):
                move += self.factor[i][j + 1] * data(u)[j]
            data(self.x)[i] = self.value if i == self.index else self.centre[i] + move
            if not self.lower[i] <= data(self.x)[i] <= self.upper[i]:
                return NAN
        return self.total(self.x)

    cdef tuple forecast(self):
        """The best u and the H there, from the nearest distances that have been solved."""
        cdef double near, distance = self.distance
        order = sorted([(fabs(near - distance), near) for near in self.solved])
        near = order[0][1]
        u, inv_hessian = self.solved[near]
        if not near:
            return u, inv_hessian
        further = order[1][1]
        if fabs(distance - near) > 3:
            # So far out, the others have left their regression on this one, and stay put.
            rows = np.delete(self.factor, self.index, 0)
            rows /= np.abs(rows).max(axis=1, keepdims=True, initial=1e-300)
            drift = np.linalg.lstsq(rows[:, 1:], rows[:, 0], rcond=0)[0]
            return u - (distance - near) * drift, inv_hessian
        if further * near > 0:
            slope = (u - self.solved[further][0]) / (near - further)
            return u + (distance - near) * slope, inv_hessian
        return u * (distance / near) ** 2, inv_hessian

    cdef climb_from(self, start, inv_hessian, double tolerance):
        return climb(
            self.loglik, None, None, start, None, None,
            max_iter=12 + self.n_others, size=1, tolerance=tolerance, first_inv_hessian=inv_hessian,
        )

    cdef bint is_doubtful(self, const double* start, const double* u, const double* h) noexcept:
        """Whether a plateau could have passed for the top: the climb was long, or H collapsed."""
        cdef Py_ssize_t i, j, n = self.n_others
        for i in range(n):
            if fabs(u[i] - start[i]) > 2:
                return True
            for j in range(i):
                if h[i * n + j] * h[i * n + j] > 0.8 * h[i * n + i] * h[j * n + j]:
                    return True
        return False

    def __call__(self, double value):
        """NumPy's warnings must be off."""
        cdef Py_ssize_t j
        self.value = value
        self.distance = (value - self.centre[self.index]) / self.factor[self.index][0]
        start, inv_hessian = self.forecast()
        # A point δ short of the top is only δ²/2 below it.
        end = self.climb_from(start, inv_hessian, 4e-3)
        if self.is_doubtful(data(start), data(end.x), data(end.inv_hessian)):
            end = self.climb_from(end.x, end.inv_hessian, 9e-4)     # which has H measured
        for j in range(self.n_others):
            # So far from the regression on this parameter, a short step may be one on a plateau.
            is_astray = fabs(data(end.x)[j]) > 10 + 2 * fabs(self.distance)
            if is_astray or not 0.02 < data(end.inv_hessian)[j * (self.n_others + 1)] < 1e4:
                return self.refit(value)
        if end.stop != "converged":
            return self.refit(value)
        self.solved[self.distance] = end.x, end.inv_hessian
        return self.peak - end.value
