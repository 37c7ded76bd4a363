"""The BFGS maximiser on Python functions."""

cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.math cimport NAN
from libc.string cimport memcpy
from libcpp.vector cimport vector

from akaike._optimizer cimport bfgs

import numpy as np

cnp.import_array()

STOPS = {
    bfgs.CONVERGED: "converged",
    bfgs.BAD_START: "bad_start",
    bfgs.NO_PROGRESS: "no_progress",
    bfgs.NOT_A_MAXIMUM: "not_a_maximum",
    bfgs.MAX_ITERATIONS: "max_iterations",
    bfgs.RIDGE: "ridge",
    bfgs.UNBOUNDED: "unbounded",
}


cdef inline double* data(cnp.ndarray array) noexcept:
    return <double*>cnp.PyArray_DATA(array)


cdef cnp.ndarray new_array(const double* source, Py_ssize_t n, int ndim):
    """A fresh vector or square matrix, which the receiver may keep or change."""
    cdef cnp.npy_intp[2] shape = [n, n]
    cdef cnp.ndarray array = cnp.PyArray_SimpleNew(ndim, shape, cnp.NPY_DOUBLE)
    memcpy(data(array), source, cnp.PyArray_NBYTES(array))
    return array


cdef cnp.ndarray real_array(result, str name):
    cdef cnp.ndarray array = cnp.PyArray_FROM_O(result)
    if not cnp.PyArray_ISNUMBER(array) or cnp.PyArray_ISCOMPLEX(array):
        raise TypeError(f"{name} must return real numbers, but returned {result!r:.80}")
    if not cnp.PyArray_CheckExact(array):
        array = np.asarray(np.ma.filled(array.astype(float), NAN))
    return cnp.PyArray_FROM_OTF(
        array, cnp.NPY_DOUBLE, cnp.NPY_ARRAY_IN_ARRAY | cnp.NPY_ARRAY_FORCECAST
    )


cdef double as_value(result) except? -1:
    if isinstance(result, float):
        return result
    array = real_array(result, "f")
    if array.size != 1:
        raise ValueError(
            f"f must return one number, but returned shape {np.shape(array)}; sum the terms"
        )
    return data(array)[0]


cdef cnp.ndarray derivative(result, str name, Py_ssize_t n, int ndim):
    cdef cnp.ndarray array = real_array(result, name)
    if cnp.PyArray_SIZE(array) != (n if ndim == 1 else n * n):
        raise ValueError(
            f"{name} must return shape {(n,) * ndim}, but returned shape {np.shape(array)}"
        )
    return array


cdef void store(result, str name, double* out, Py_ssize_t n, int ndim) except *:
    cdef cnp.ndarray array = derivative(result, name, n, ndim)
    memcpy(out, data(array), cnp.PyArray_NBYTES(array))


include "named.pxi"
include "scores.pxi"


cdef class Functions:
    """The caller's functions, and the exception that one of them raised."""

    cdef object f, grad, hess, callback, error
    cdef list steps
    cdef Scores scores  # where f is `Named`, and gives enough terms
    cdef Py_ssize_t n, n_grad_evals
    cdef bint failed

    cdef void fail(self, error) noexcept:
        self.error = error
        self.failed = True

    cdef bfgs.Problem pose(self, f, grad, Py_ssize_t n) noexcept:
        self.f, self.grad, self.n = f, grad, n
        cdef bfgs.Problem problem = bfgs.new_problem(n, call_f, <void*>self)
        problem.interrupted, problem.has_grad = &self.failed, grad is not None
        if grad is not None:
            problem.gradient = call_grad
        return problem

    cdef record(self, const double* x, cnp.ndarray terms):
        cdef Py_ssize_t n_terms = cnp.PyArray_SIZE(terms)
        if self.scores is None and self.grad is None and n_terms >= 10 * self.n and self.n <= 300:
            self.scores = Scores(self.n, n_terms)
        if self.scores is not None and n_terms == self.scores.n_terms:
            self.scores.record(x, data(terms))

    cdef finish(self, bint had_memory):
        if self.failed:
            raise self.error
        if not had_memory:
            raise MemoryError(f"there is not enough memory for {self.n} parameters")


cdef double call_f(const double* x, double* _grad, void* context) noexcept with gil:
    cdef Functions functions = <Functions>context
    try:
        PyErr_CheckSignals()
        if not isinstance(functions.f, Named):
            return as_value(functions.f(new_array(x, functions.n, 1)))
        values = (<Named>functions.f).values(x)
        if isinstance(values, float):
            return values
        functions.record(x, values)
        return add(data(values), cnp.PyArray_SIZE(values))
    except BaseException as error:
        functions.fail(error)
        return NAN


cdef void call_grad(const double* x, double* out, void* context) noexcept with gil:
    cdef Functions functions = <Functions>context
    functions.n_grad_evals += 1
    try:
        store(functions.grad(new_array(x, functions.n, 1)), "grad", out, functions.n, 1)
    except BaseException as error:
        functions.fail(error)
        out[0] = NAN


cdef void call_hess(const double* x, double* out, void* context) noexcept with gil:
    cdef Functions functions = <Functions>context
    try:
        store(functions.hess(new_array(x, functions.n, 1)), "hess", out, functions.n, 2)
    except BaseException as error:
        functions.fail(error)
        out[0] = NAN


cdef bint call_guide(const double* x, double* out, void* context) noexcept with gil:
    cdef Functions functions = <Functions>context
    try:
        if functions.scores is not None and out != NULL:
            functions.scores.information(x, out)
    except BaseException as error:
        functions.fail(error)
        return False
    return functions.scores is not None


cdef void observe(
    const double* x, double value, const double* grad, const double* inv_hessian, double step,
    const double* reached, void* context,
) noexcept with gil:
    cdef Functions functions = <Functions>context
    cdef Py_ssize_t n = functions.n
    try:
        if functions.steps is not None:
            functions.steps.append((
                new_array(x, n, 1), value, new_array(grad, n, 1), new_array(inv_hessian, n, 2), step
            ))
        if functions.callback is not None:
            functions.callback(new_array(reached, n, 1))
    except BaseException as error:
        functions.fail(error)


cdef class Ending:
    """How a climb ended. `held` marks the parameters on a bound, or a hair inside an open one."""

    cdef public object stop, x, value, grad, inv_hessian, held, n_iter, n_evals, n_grad_evals
    cdef public double noise
    cdef public object factor   # for a log-likelihood, F in H = F Fᵀ
    cdef public object runaway  # for the caller to name a parameter that stands in for infinity


def climb(
    f, grad, hess, cnp.ndarray start, cnp.ndarray lower, cnp.ndarray upper, *, list steps=None,
    callback=None, max_iter=None, bint is_loglik=False, double size=0, double tolerance=0,
    cnp.ndarray first_inv_hessian=None,
):
    """Maximise f, which is a function of x or `Named`. The arrays are contiguous float64.

    Each step adds to `steps` the point it left, the value, gradient and H there, and its length.
    A positive `size` declares standard units, for which a `tolerance` and H₀ may be given.
    """
    cdef Py_ssize_t n = len(start)
    x = new_array(data(start), n, 1)
    cdef Functions functions = Functions.__new__(Functions)
    functions.hess, functions.steps, functions.callback = hess, steps, callback
    cdef bfgs.Problem problem = functions.pose(f, grad, n)
    problem.unit, problem.size = is_loglik, size
    if isinstance(f, Named) and n > 1:
        problem.guide = call_guide
    if hess is not None:
        problem.hessian = call_hess
    if steps is not None or callback is not None:
        problem.observer = observe
    if lower is not None:
        problem.lower, problem.upper = data(lower), data(upper)
    if max_iter is not None:
        problem.max_iter = max_iter

    cdef cnp.npy_intp[2] shape = [n, n]
    gradient = cnp.PyArray_ZEROS(1, shape, cnp.NPY_DOUBLE, 0)
    inv_hessian = cnp.PyArray_ZEROS(2, shape, cnp.NPY_DOUBLE, 0)
    if first_inv_hessian is not None:
        store(first_inv_hessian, "H₀", data(inv_hessian), n, 2)
        problem.has_inv_hessian = True
    problem.tolerance = tolerance or problem.tolerance
    held = cnp.PyArray_ZEROS(1, shape, cnp.NPY_DOUBLE, 0)
    problem.held = data(held)
    factor = cnp.PyArray_ZEROS(2, shape, cnp.NPY_DOUBLE, 0) if is_loglik else None
    problem.factor = data(factor) if is_loglik else NULL
    cdef bfgs.Outcome outcome
    cdef bfgs.Stop stop = bfgs.climb(&problem, data(x), data(gradient), data(inv_hessian), &outcome)
    functions.finish(stop != bfgs.NO_MEMORY)
    cdef Ending ending = Ending.__new__(Ending)
    ending.stop, ending.value, ending.held = STOPS[stop], outcome.value, held.tolist()
    ending.x, ending.grad, ending.inv_hessian = x, gradient, inv_hessian
    ending.n_iter, ending.n_evals = outcome.n_iter, outcome.n_evals
    ending.n_grad_evals, ending.factor, ending.noise = functions.n_grad_evals, factor, outcome.noise
    return ending


def measure_steps(
    loglik, score, vector[double] x, vector[double] lower, vector[double] upper, list errors,
    double size, double noise,
):
    """Conjugate steps of about `size` standard errors from the maximum x, and the bend along each.

    `errors` are guesses at the standard errors, each with the other parameters held. The third
    result is the `noise` in `loglik`, raised if more was in the way.
    """
    cdef Py_ssize_t j, n = x.size()
    cdef Functions functions = Functions.__new__(Functions)
    cdef bfgs.Problem problem = functions.pose(loglik, score, n)
    problem.lower, problem.upper, problem.unit = lower.data(), upper.data(), 1
    cdef vector[double] steps = vector[double](n * n), bends = vector[double](n)
    for j in range(n):
        steps[j * n + j] = size * errors[j]
    noise = bfgs.measure_steps(&problem, x.data(), size * size, noise, steps.data(), bends.data())
    functions.finish(noise >= 0)
    cdef list flat = steps
    return [flat[j * n:(j + 1) * n] for j in range(n)], bends, noise
