# A log-likelihood that takes its parameters by name, and may return its terms.

cdef extern from "Python.h":
    object PyObject_Vectorcall(object function, PyObject** values, size_t n_positional, tuple names)

cdef extern from "numpy/arrayobject.h":
    object PyArray_Scalar(void* value, cnp.dtype descr, object base)

cdef object OUTSIDE = object()
cdef cnp.dtype FLOAT64 = np.dtype(np.float64)
cdef tuple MATH_ERRORS = (
    "math domain error", "math range error", "expected a positive input",
    "expected a nonnegative input", "expected a noninteger or positive", "expected argument value",
    "expected a number",
)


cdef double add(const double* terms, Py_ssize_t n) noexcept:
    """The pairwise sum. For a few thousand terms, calling NumPy costs more than adding them."""
    if n > 256:
        return add(terms, n // 16 * 8) + add(terms + n // 16 * 8, n - n // 16 * 8)
    cdef double[8] lanes = [0, 0, 0, 0, 0, 0, 0, 0]
    cdef Py_ssize_t i, k
    for i in range(0, n - 7, 8):
        for k in range(8):
            lanes[k] += terms[i + k]
    for k in range(n & 7):
        lanes[k] += terms[n - 1 - k]
    for k in range(4):
        lanes[k] += lanes[k + 4]
    return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3])


cdef bint is_math_error(error):
    """Whether the `math` module raised this where NumPy would have given NaN or infinity."""
    return type(error) in (ValueError, OverflowError) and str(error).startswith(MATH_ERRORS)


cdef class Named:
    """A log-likelihood and its derivatives, which take parameters by name, as functions of x.

    x is a contiguous float64 array.
    """

    cdef tuple names
    cdef object loglik
    cdef readonly object grad, hess
    cdef readonly Py_ssize_t n_terms    # 0 for a sum
    cdef bint started

    def __init__(self, tuple names, loglik, grad, hess):
        self.names, self.loglik, self.grad, self.hess = names, loglik, grad, hess

    cdef object call(self, function, const double* x):
        # NumPy's scalars, unlike floats, give NaN or infinity for (-1) ** 0.5 and 1 / 0.
        cdef list values = [
            PyArray_Scalar(<void*>&x[i], FLOAT64, None) for i in range(len(self.names))
        ]
        try:
            return PyObject_Vectorcall(function, PySequence_Fast_ITEMS(values), 0, self.names)
        except (ValueError, OverflowError) as error:
            if is_math_error(error):
                return OUTSIDE
            raise

    cdef object values(self, const double* x):
        """The terms as a vector, or else their sum as a float."""
        result = self.call(self.loglik, x)
        if result is OUTSIDE or isinstance(result, float):
            self.started = True
            return NAN if result is OUTSIDE else result
        if type(result) is not np.ndarray and hasattr(result, "compressed") and result.ndim:
            # Terms masked at the start are missing data; any masked later are impossible.
            result = result.compressed()
            if self.started and len(result) < self.n_terms:
                return NAN
        cdef cnp.ndarray array = real_array(result, "loglik")
        cdef Py_ssize_t size = cnp.PyArray_SIZE(array)
        if size == 0:
            raise ValueError("loglik returned no terms: the data is empty")
        if size == 1 and self.n_terms <= 1:
            self.started = True
            return data(array)[0]
        if cnp.PyArray_NDIM(array) > 1:
            if size != max(np.shape(array)):
                raise ValueError(
                    "loglik must return one term for each observation, or their sum, but returned "
                    f"shape {np.shape(array)}; check for broadcasting, or sum over the other axes"
                )
            array = array.ravel()
        if not self.started:
            self.n_terms, self.started = size, True
        elif size != self.n_terms and np.isfinite(array).all():
            raise ValueError(
                f"loglik must always return the same number of terms, but returned "
                f"{self.n_terms or 1} and then {size}; return -inf for an impossible observation"
            )
        return array

    def total(self, cnp.ndarray x):
        values = self.values(data(x))
        return values if isinstance(values, float) else add(data(values), cnp.PyArray_SIZE(values))

    def terms(self, cnp.ndarray x):
        return np.array(np.broadcast_to(self.values(data(x)), self.n_terms))

    def score(self, cnp.ndarray x):
        cdef Py_ssize_t n = len(self.names)
        result = self.call(self.grad, data(x))
        if result is OUTSIDE:
            return np.full(n, NAN)
        if hasattr(result, "keys") and not isinstance(next(iter(result.keys()), ""), int):
            if set(result.keys()) != set(self.names):
                raise ValueError(
                    f"grad must return a value for each of {list(self.names)}, "
                    f"but returned {list(result.keys())}"
                )
            result = [result[name] for name in self.names]
        return derivative(result, "grad", n, 1).ravel()

    def hessian(self, cnp.ndarray x):
        result = self.call(self.hess, data(x))
        return np.full((len(self.names),) * 2, NAN) if result is OUTSIDE else result
