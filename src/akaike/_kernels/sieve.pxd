# What the topic `sifting` exports: copies of the values that count, and order statistics.

# Which values pass, if they are not hidden and their weight is positive.
cdef enum Rule:
    ALL
    NOT_NAN
    NOT_ZERO    # nor NaN. The zeros are tallied
    BETWEEN     # from `low` to `high`. Those below are tallied
    UNDER       # `high`
    OVER        # `low`

cdef struct Sieve:
    Rule rule
    double low
    double high
    double tally    # the weight that the rule has tallied so far

cdef struct Sifting:
    # Copies the values that pass and their weights, and returns their number. `w` and `hidden` may
    # be NULL. The copies need room for n, and may overwrite `x` and `w` from the front.
    Py_ssize_t (*sift)(
        Sieve* sieve, const double* x, const double* w, const unsigned char* hidden,
        Py_ssize_t n, double* values, double* weights,
    ) noexcept nogil
    # The value at which the weights, in the order of the values, pass `wanted`. It is midway
    # between two if they come within `slack` of it there, and infinite if they never pass it.
    # It overwrites `x` and `w`, which may be NULL.
    double (*select)(
        double* x, double* w, Py_ssize_t n, double wanted, double slack
    ) noexcept nogil
