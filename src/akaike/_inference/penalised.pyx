"""A log-likelihood in standard coordinates u, with a penalty that pulls on a quantile q."""

cimport cython
from libc.math cimport INFINITY, NAN, asinh, exp, fabs, isfinite, sqrt
from libcpp.vector cimport vector

from akaike._errors import FitError


cdef enum Kind:
    LINEAR
    LOG
    RECIPROCAL


@cython.final
cdef class Axis:
    """A coordinate for one parameter, in which the estimate is at 0 and errors are near 1."""

    cdef readonly str name
    cdef readonly tuple bounds
    cdef Kind kind
    cdef double estimate, low, high, unit

    def __init__(self, likelihood, str name, double stderr):
        params = likelihood.params
        self.name, self.estimate = name, params[name]
        self.low, self.high = likelihood.limits[name]
        cdef double gap = self.estimate - self.low
        if not 0 < stderr < INFINITY:
            stderr = likelihood.estimator.rough_stderr(likelihood.sample, params)[name]
        if not (
            self.high == INFINITY and -INFINITY < self.low < self.estimate
            and likelihood({**params, name: self.low}) == -INFINITY
        ):
            self.kind, self.unit = LINEAR, stderr
            self.bounds = -gap / stderr, (self.high - self.estimate) / stderr
        elif name != "scale" and isfinite(likelihood({**params, name: INFINITY})):
            # A limit such as df = inf is a model too, and the maximum may lie there.
            self.kind, self.unit = RECIPROCAL, 1 / sqrt(likelihood.sample.n_obs)
            self.bounds = -1 / gap / self.unit, INFINITY
        else:
            self.kind, self.unit = LOG, min(stderr / gap, 1.0)
            self.bounds = -INFINITY, INFINITY

    @property
    def is_reciprocal(self):
        return self.kind == RECIPROCAL

    cdef double at(self, double u) noexcept:
        cdef double step = u * self.unit, gap = self.estimate - self.low
        if self.kind == LINEAR:
            return min(max(self.estimate + step, self.low), self.high)
        if self.kind == LOG:
            return self.low + gap * exp(min(step, 700.0))
        return self.low + 1 / (1 / gap + step) if 1 / gap + step > 0 else INFINITY


@cython.final
cdef class Penalised:
    """ℓ − (g(q) − target)² × stiffness / 2. The axes' coordinates are `mix` · u."""

    cdef public double target, stiffness
    cdef object likelihood, quantile
    cdef list axes
    cdef vector[vector[double]] mix
    cdef double estimate, stderr, step
    cdef double ceiling     # past it, a climb has left the maximum for a spike on one value
    # Where the value was last found:
    cdef dict last
    cdef double loglik, miss

    def __init__(self, likelihood, list axes, mix, quantile, double stderr, double step):
        self.likelihood, self.axes, self.mix, self.quantile = likelihood, axes, mix, quantile
        self.estimate, self.stderr, self.step = quantile(likelihood.params), stderr, step
        self.ceiling = likelihood.peak + 10

    cdef dict place(self, vector[double]& u):
        cdef dict params = self.likelihood.params.copy()
        cdef Axis axis
        cdef double move
        cdef size_t i, j
        for i in range(u.size()):
            axis, move = self.axes[i], 0
            for j in range(u.size()):
                move += self.mix[i][j] * u[j]
            params[axis.name] = axis.at(move)
        return params

    def params(self, point):
        cdef vector[double] u = point.tolist()
        return self.place(u)

    cdef double distance(self, dict params) except? -1:
        """g(q): logarithmic far out, where a heavy tail's quantile grows by orders of magnitude."""
        return 4 * asinh(0.25 * (<double>self.quantile(params) - self.estimate) / self.stderr)

    def first_slopes(self):
        """∇g at the estimates."""
        cdef vector[double] u = vector[double](len(self.axes))
        cdef size_t i
        slopes = []
        for i in range(u.size()):
            u[i] = self.step
            slopes.append(self.distance(self.place(u)) / self.step)
            u[i] = 0
        return slopes

    def __call__(self, point):
        self.last = self.params(point)
        self.loglik = self.likelihood(self.last)
        if not self.loglik > -INFINITY:
            return -INFINITY
        if self.loglik > self.ceiling:
            raise FitError("cannot profile the quantile: the likelihood grows without bound")
        self.miss = self.distance(self.last) - self.target
        return self.loglik - 0.5 * self.stiffness * self.miss * self.miss

    def forward_slopes(self, point):
        """The gradient where the value was last found, with one pass over the data if it can be."""
        cdef vector[double] u = point.tolist()
        cdef double step = max(1e-6, 3e-8 * sqrt(fabs(self.loglik)), 0.01 * self.step)
        cdef double value, h, rise, further
        cdef Axis axis
        cdef size_t i
        likelihood, params, score, slopes = self.likelihood, self.last, None, []
        if INFINITY not in params.values():
            score = likelihood.estimator.score(likelihood.sample, params)
        for i in range(u.size()):
            value = u[i]
            h = step if value + step < <double>(<Axis>self.axes[i]).bounds[1] else -step
            u[i] = value + h
            moved = self.place(u)
            u[i], rise = value, 0
            if score is None:
                rise = likelihood(moved) - self.loglik
            else:
                for axis in self.axes:
                    rise += score[axis.name] * (moved[axis.name] - params[axis.name])
            if not isfinite(rise):
                return [NAN] * len(self.axes)
            further = self.distance(moved) - self.target - self.miss
            slopes.append((rise - self.stiffness * self.miss * further) / h)
        return slopes
