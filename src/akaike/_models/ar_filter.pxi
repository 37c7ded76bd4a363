# A model with its parameters: from a series to its prediction errors, and back.

cdef enum:
    STRETCH = 32 * PADDING  # the values filtered at a time, which stay in the first cache
    WINDOW = STRETCH + MAX_ORDER + MAX_DIFF + PADDING


def theta_of(vector[double] coef):
    """atanh of the partial autocorrelations, by Levinson backwards; None if not stationary."""
    cdef vector[double] theta = coef, above
    cdef Py_ssize_t j, k
    cdef double pacf
    for k in range(<Py_ssize_t>coef.size() - 1, -1, -1):
        pacf, above = coef[k], coef
        if not fabs(pacf) < 1.0:
            return None
        theta[k] = atanh(pacf)
        for j in range(k):
            coef[j] = (above[j] + pacf * above[k - 1 - j]) / ((1.0 - pacf) * (1.0 + pacf))
    return theta


@cython.final
cdef class Filter:
    """The predictions of the model with θ = atanh(pacf). Many threads may use it at once."""

    cdef Model m
    cdef Py_ssize_t diff, season
    cdef double mean, sigma, scale

    def __cinit__(self, vector[double] theta, double mean, double sigma2, Py_ssize_t diff, season):
        if theta.size() > MAX_ORDER or not 0 <= diff <= MAX_DIFF:
            raise ValueError("the order or the number of differences is past its limit")
        if not open_model(&self.m, 0, theta.size(), 0):
            raise MemoryError
        self.m.order, self.diff, self.season = theta.size(), diff, season or 0
        self.mean, self.sigma, self.scale = mean, sqrt(sigma2), inverse_unit(sqrt(sigma2))
        set_filters(&self.m, theta.data())

    def __dealloc__(self):
        free(self.m.memory)

    def log_sds(self, Py_ssize_t n):
        """The log of sd over σ for those of n errors that precede the first full window."""
        return [-0.5 * log(self.m.weight[t]) for t in range(min(n, self.m.order))]

    def errors(self, y, bint standardized, bint checked):
        """The one-step errors of the differences.

        Unless y is a `checked` series, the result is None where it may not be one.
        """
        if not cnp.PyArray_CheckExact(y) or cnp.PyArray_NDIM(<cnp.ndarray>y) != 1:
            return None
        values = as_array(y, "y")
        cdef Data data = view(values)
        cdef cnp.npy_intp n = data.n - self.diff - self.season
        if n < 1:
            raise ValueError(
                f"y is too short: it has {data.n} values, and differencing takes {data.n - n}"
            )
        cdef cnp.ndarray result = cnp.PyArray_EMPTY(1, &n, cnp.NPY_DOUBLE, 0)
        cdef double* out = <double*>cnp.PyArray_DATA(result)
        cdef Series x = Series(&data, self.diff, self.season, n, self.scale, self.mean * self.scale)
        cdef double total
        if n <= BLOCK:
            total = self.whiten(&x, standardized, out)
        else:
            with nogil:
                total = self.whiten(&x, standardized, out)
        # A bad value shows in the sum, if every value takes part in a difference.
        return result if checked or (isfinite(total) and n >= self.season) else None

    cdef double whiten(self, const Series* x, bint standardized, double* out) noexcept nogil:
        """Writes the errors, and returns a sum that is finite only if they all are."""
        cdef double room[WINDOW + SLACK]
        cdef double spare[WINDOW]
        cdef double taps[MAX_ORDER + 1]
        cdef double* window = aligned(room)
        cdef double factor = 1.0 / (x.scale * self.sigma if standardized else x.scale), total = 0.0
        cdef Py_ssize_t t, rows, first = 0, p = min(self.m.order, x.n)
        for t in range(p + 1):
            taps[t] = rung(&self.m, p)[t] * factor
        while first == 0 or first < x.n - p:
            rows = min(<Py_ssize_t>STRETCH, x.n - p - first)
            memset(window + rows + p, 0, PADDING * sizeof(double))
            read_series(x, first, rows + p, window, spare)
            for t in range(0 if first else p):
                out[t] = dot(t + 1, rung(&self.m, t), window) * factor
                total += out[t]
                if standardized:
                    out[t] *= sqrt(self.m.weight[t])
            if rows == STRETCH:
                total += LAGS.combine(window, 1, rows, p + 1, taps, out + p + first)
            else:  # The result has no padding.
                total += LAGS.combine(window, 1, rows, p + 1, taps, spare)
                memcpy(out + p + first, spare, rows * sizeof(double))
            first += STRETCH
        return total

    def color(self, double[::1] x):
        """Turns standard normal noise into the series of which it is the errors."""
        cdef Py_ssize_t t, n = x.shape[0], p = min(self.m.order, n)
        with nogil:
            for t in range(p):
                x[t] = x[t] / sqrt(self.m.weight[t]) - dot(t, rung(&self.m, t), &x[0])
            for t in range(p, n):
                x[t] -= dot(p, rung(&self.m, p), &x[t - p])
            LAGS.center(&x[0], n, self.sigma, -self.mean, 0.0, &x[0])
