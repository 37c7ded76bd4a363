# The vector type that kernels are written on. Only modules compiled per instruction set use it.
from libc.stdint cimport uint64_t


cdef extern from "simd.hpp" namespace "simd" nogil:
    const Py_ssize_t LANES  # at most 16
    const bint FUSED        # whether `vfma` rounds once

    cdef cppclass mask:
        mask operator&(mask)
        mask operator|(mask)
        mask operator~()

    cdef cppclass vec:
        vec operator+(vec)
        vec operator+(double)
        vec operator+(double, vec)
        vec operator-(vec)
        vec operator-(double)
        vec operator-(double, vec)
        vec operator*(vec)
        vec operator*(double)
        vec operator*(double, vec)
        vec operator/(vec)
        vec operator/(double)
        vec operator/(double, vec)
        vec operator-()
        vec operator|(vec)
        vec operator^(vec)
        mask operator<(vec)
        mask operator<(double)
        mask operator<=(vec)
        mask operator<=(double)
        mask operator>(vec)
        mask operator>(double)
        mask operator>=(vec)
        mask operator>=(double)
        mask operator==(vec)
        mask operator==(double)
        mask operator!=(vec)
        mask operator!=(double)

    # Either a vec or a double may stand for an argument declared as `...`.
    vec vfma(...)           # x y + z
    vec where(mask, ...)    # the first value where the mask is set, else the second
    vec vmin(...)           # `vmin` and `vmax` may drop a NaN
    vec vmax(...)
    vec vabs(vec)
    vec vsqrt(vec)
    bint any_of(mask)
    bint all_of(mask)
    double total(vec)
    double least(vec)
    double greatest(vec)

    vec splat(double)
    vec load(const double*)
    void store(double*, vec)
    vec load_some(const double*, Py_ssize_t n, double fill)  # the first min(n, LANES) values
    void store_some(double*, Py_ssize_t n, vec)
    # Packs the lanes that are set, and returns their number. It may write all LANES places.
    Py_ssize_t store_where(double*, mask, vec)
    mask zero_bytes(const unsigned char*)   # of LANES bytes
    vec lane_index()        # 0, 1, 2 …

    vec from_bits(uint64_t)
    vec bits_and(vec, vec)  # as an operator, Cython would take it for address-of
    vec bits_add(vec, vec)
    vec bits_sub(vec, vec)
    vec bits_left(vec, int)
    vec bits_right(vec, int)
    uint64_t bits_total(vec)
    vec bits_low_product(vec, vec)
    vec lanewise(double (*f)(double) noexcept nogil, vec)

    const bint TABLED               # whether the next five work
    vec lookup(const double*, vec)  # one of 16 values, by the lowest four bits
    vec exponent(vec)               # ⌊log₂ |x|⌋, which is infinite at 0 and ∞
    vec mantissa(vec)               # in [1, 2); NaN below zero
    vec scaled(vec, vec k)          # times 2^⌊k⌋, for any k
    vec within_one(vec)             # clipped to [−1, 1], NaN included


cdef inline vec load_weights(const double* w, Py_ssize_t i, Py_ssize_t n) noexcept nogil:
    """Weights from i on: 1 if `w` is NULL, and 0 in the lanes past n."""
    if w:
        return load_some(w + i, n - i, 0.0)
    return where(lane_index() < <double>(n - i), 1.0, 0.0)


cdef inline double total_in_order(vec x) noexcept nogil:
    cdef double lanes[16]
    cdef double result = 0.0
    cdef Py_ssize_t i
    store(lanes, x)
    for i in range(LANES):
        result += lanes[i]
    return result
