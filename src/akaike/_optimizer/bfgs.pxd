# The one BFGS. It knows only "value and gradient at x".

# Returns f(x), and writes the gradient unless `grad` is NULL. A value that is not finite means
# that x lies outside the domain of f.
ctypedef double (*Objective)(const double* x, double* grad, void* context) noexcept nogil

# Writes a derivative of f at x: the gradient (n) or the Hessian (n × n).
ctypedef void (*Derivative)(const double* x, double* out, void* context) noexcept nogil

# Writes a guess at minus the Hessian at x, from the differences just taken there, with NaN for axes
# that had none. Returns whether it makes guesses; with NULL for `out`, it does no more than that.
ctypedef bint (*Guide)(const double* x, double* out, void* context) noexcept nogil

# Is told of the step of length `step` from x along H·grad, which reached `reached`.
ctypedef void (*Observer)(
    const double* x, double value, const double* grad, const double* inv_hessian, double step,
    const double* reached, void* context,
) noexcept nogil

cdef enum Stop:
    CONVERGED
    BAD_START       # f or its gradient is not finite at the start
    NO_PROGRESS     # the line search found no better point, away from a maximum
    NOT_A_MAXIMUM   # a saddle, a minimum or a plateau
    MAX_ITERATIONS
    INTERRUPTED     # *interrupted became true
    NO_MEMORY
    # With unknown scales only:
    RIDGE           # f is level at x, falls in some directions and is flat in the others
    UNBOUNDED

cdef struct Problem:
    Py_ssize_t n
    Objective objective
    void* context
    bint has_grad           # if false, `objective` is always given NULL for `grad`
    const double* lower     # closed bounds, which may be infinite; NULL for none
    const double* upper
    const bint* interrupted  # read after each evaluation; may be NULL
    Py_ssize_t max_iter
    # Positive for a problem in standard units: x has scale 1 and f is a sum of `size` terms of
    # order 1. Zero where nothing is known of the scales.
    double size
    double tolerance        # in standard units, the length of step at which to stop
    bint has_inv_hessian    # `inv_hessian` holds H₀ on entry
    Derivative gradient     # with `has_grad`, the gradient where it is computed apart; may be NULL
    Derivative hessian      # may be NULL
    Guide guide             # may be NULL
    Observer observer       # may be NULL
    double* held            # if not NULL, receives 1 for each parameter that ends held on a bound
    # If not NULL, receives the triangular F (n × n) for which F Fᵀ is the H that was last measured.
    # A column that noise has cost digits is left alone.
    double* factor
    # With unknown scales, a change in f known to matter (1 for a log-likelihood), or zero.
    double unit

cdef struct Outcome:
    double value
    Py_ssize_t n_iter
    Py_ssize_t n_evals
    double noise            # in f, if any was met beyond its rounding

# A problem with a gradient, no bounds, unknown scales and the default limits.
cdef Problem new_problem(Py_ssize_t n, Objective objective, void* context) noexcept nogil

# Climbs from x, and leaves there the last point, with its gradient (n) and H (n × n).
cdef Stop climb(
    const Problem* problem, double* x, double* grad, double* inv_hessian, Outcome* outcome
) noexcept nogil

# Measures H at x from differences of the gradient, at the cost of about n + 1 evaluations.
# Returns whether minus the Hessian is positive definite. If it is not, H is still positive
# definite (curvatures enter by their size), unless f is not finite at x, which leaves H alone.
cdef bint measure_inv_hessian(
    const Problem* problem, const double* x, double* inv_hessian
) noexcept nogil

# Measures H = Σ v vᵀ / bend at a maximum x, to six digits or more, without forming it. The rows v
# of `steps` (n × n) arrive as a guess along each axis, and leave conjugate, with f bending by about
# `wanted` over each. The bend is zero along a row where f is flat, or is no parabola.
# Returns the noise in f: that given, or more if it was in the way; or −1 if memory runs out.
cdef double measure_steps(
    const Problem* problem, const double* x, double wanted, double noise, double* steps,
    double* bends,
) noexcept nogil
