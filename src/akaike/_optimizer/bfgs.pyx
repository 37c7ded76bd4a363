"""The BFGS maximiser: θₖ = θₖ₋₁ + λₖ H ∇f, where H estimates the inverse of minus the Hessian."""

from libc.float cimport DBL_EPSILON, DBL_MIN
from libc.math cimport INFINITY, NAN, cbrt, fabs, fmin, isfinite, nextafter, sqrt
from libc.stdlib cimport free, malloc
from libc.string cimport memset
from libcpp.algorithm cimport sort, swap_ranges

from akaike._optimizer.arithmetic cimport clamp, dot

include "state.pxi"
include "differences.pxi"
include "curvature.pxi"
include "scales.pxi"
include "line_search.pxi"
include "guide.pxi"
include "survey.pxi"
include "step.pxi"
include "standard.pxi"
include "verdict.pxi"
include "scale_free.pxi"


cdef Problem new_problem(Py_ssize_t n, Objective objective, void* context) noexcept nogil:
    cdef Problem problem
    memset(&problem, 0, sizeof(Problem))
    problem.n = n
    problem.objective = objective
    problem.context = context
    problem.has_grad = True
    problem.max_iter = 200 + 100 * n
    problem.tolerance = 1e-8
    return problem


cdef bint begin(Climb* c) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(c.n):
        if not isfinite(c.here.x[i]):
            return False
        c.start[i] = c.here.x[i] = clamp(c.here.x[i], c.lower[i], c.upper[i])
    if not find_value(c, &c.here):
        return False
    if c.standard:
        return find_gradient(c, &c.here)
    if c.problem.has_grad and not find_gradient(c, &c.here):
        return False
    return survey_axes(c)


cdef Stop climb(
    const Problem* problem, double* x, double* grad, double* inv_hessian, Outcome* outcome
) noexcept nogil:
    cdef double stack[STACK_DOUBLES]
    cdef Climb c
    cdef Stop stop = BAD_START
    cdef Py_ssize_t i, j
    outcome[0] = Outcome(NAN, 0, 0, 0)
    if not open_climb(&c, problem, stack):
        return NO_MEMORY
    c.here = Point(x, grad, NAN)
    c.inv_hessian = inv_hessian
    if c.standard and not problem.has_inv_hessian:
        reset_inv_hessian(&c)
    if begin(&c):
        stop = climb_standard(&c) if c.standard else climb_scale_free(&c)
    if problem.held != NULL:
        copy(c.n, problem.held, c.held)
    if problem.factor != NULL and stop == CONVERGED:
        for j in range(c.n):
            for i in range(j + 1 if c.bend[j] > 1e5 * c.noise else 0):
                problem.factor[i * c.n + j] = c.basis[j * c.n + i] / sqrt(c.bend[j])
    outcome[0] = Outcome(c.here.value, c.n_iter, c.n_evals, c.noise)
    free(c.heap)
    return INTERRUPTED if interrupted(&c) else stop


cdef bint measure_inv_hessian(
    const Problem* problem, const double* x, double* inv_hessian
) noexcept nogil:
    cdef double stack[STACK_DOUBLES]
    cdef Climb c
    cdef bint concave = False
    if not open_climb(&c, problem, stack):
        return False
    c.here = c.best
    c.inv_hessian = inv_hessian
    copy(c.n, c.here.x, x)
    if begin(&c):
        if c.standard:
            reset_inv_hessian(&c)
        concave = measure(&c) == CONCAVE
    free(c.heap)
    return concave


cdef bint try_row(
    Climb* c, Py_ssize_t j, const double* guesses, double wanted, double tolerance
) noexcept nogil:
    copy(c.n, c.basis + j * c.n, guesses + j * c.n)
    return measure_row(c, j, wanted, tolerance) == CONCAVE


cdef double measure_steps(
    const Problem* problem, const double* x, double wanted, double noise, double* steps,
    double* bends,
) noexcept nogil:
    cdef double stack[STACK_DOUBLES]
    cdef Climb c
    cdef Py_ssize_t j, n = problem.n
    if not open_climb(&c, problem, stack):
        return -1
    cdef bint clean = True
    c.here, c.careful, c.noise = c.best, True, noise
    copy(n, c.here.x, x)
    if not problem.has_grad:
        find_value(&c, &c.here)
    for j in range(n):
        if try_row(&c, j, steps, wanted, clamp(wanted, 1e-3, 0.05) if noise else 1e-3):
            continue
        # A bound, or the bend of a ridge, may call for a shorter step; and noise for more latitude.
        clean = False
        if not (
            (noise and try_row(&c, j, steps, wanted / 8, 0.05))
            or try_row(&c, j, steps, wanted / 100, 0.01)
            or try_row(&c, j, steps, wanted, 0.05)
            or try_row(&c, j, steps, wanted / 1000, 0.05)
        ):
            c.bend[j] = 0
    copy(n, bends, c.bend)
    swap_ranges(steps, steps + n * n, c.basis)
    if not (clean or problem.has_grad):
        measure_noise(&c)
    free(c.heap)
    return c.noise
