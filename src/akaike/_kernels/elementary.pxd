# log, log1p and exp on vectors, to one or two ULP at every instruction set.
#
# A lane's result never depends on its neighbours. The polynomials are Chebyshev fits.
from libc cimport math

from akaike._kernels.simd cimport (
    FUSED, TABLED, all_of, any_of, bits_and, bits_left, bits_right, bits_sub, from_bits,
    lanewise, mask, splat, vabs, vec, vfma, vmax, vmin, where,
)
from akaike._kernels.tabled cimport LN2_HIGH, LN2_LOW, tabled_exp, tabled_log1p, tabled_log_ratio


cdef extern from *:
    # Adding 1.5 × 2⁵² rounds to an integer and leaves it in the low bits. 1023 is for `two_to`.
    const double ROUNDER "(6755399441055744.0 + 1023.0)"


cdef inline vec product_error(vec x, vec y, vec rounded) noexcept nogil:
    """x y − rounded, where rounded = x * y."""
    cdef vec top = from_bits(0xFFFFFFFFF8000000ULL), x1, y1
    if FUSED:
        return vfma(x, y, -rounded)
    x1 = bits_and(x, top)
    y1 = bits_and(y, top)
    return ((x1 * y1 - rounded) + x1 * (y - y1) + (x - x1) * y1) + (x - x1) * (y - y1)


cdef inline vec atanh_series(vec z) noexcept nogil:
    """(2 atanh(s) / s − 2) / z at z = s², for |s| ≤ 3 − 2√2 = 0.1716."""
    cdef vec z2 = z * z
    cdef vec even = vfma(z2, 0.14616585424888623, 0.18182889455674947)
    cdef vec odd = vfma(z2, 0.15331710618210773, 0.22222211130259878)
    even = vfma(even, z2, 0.2857142862600327)
    even = vfma(even, z2, 0.666666666666667)
    odd = vfma(odd, z2, 0.39999999999899444)
    return vfma(odd, z, even)


cdef inline vec expm1_series(vec r) noexcept nogil:
    """(exp(r) − 1 − r) / r², for |r| ≤ ln(2) / 2."""
    cdef vec r2 = r * r
    cdef vec even = vfma(r2, 2.0914686968086876e-09, 2.75572736431103e-07)
    cdef vec odd = vfma(r2, 2.5105217004720745e-08, 2.7557255400206422e-06)
    even = vfma(even, r2, 2.4801587325547743e-05)
    even = vfma(even, r2, 0.0013888888888883748)
    even = vfma(even, r2, 0.04166666666666667)
    even = vfma(even, r2, 0.5)
    odd = vfma(odd, r2, 0.00019841269874820627)
    odd = vfma(odd, r2, 0.008333333333326136)
    odd = vfma(odd, r2, 0.1666666666666667)
    return vfma(odd, r, even)


cdef inline vec octave(vec x, vec floor, vec* k) noexcept nogil:
    """Finds k with floor ≤ x / 2ᵏ < 2 floor, and returns it shifted to the exponent's bits."""
    cdef vec gap = bits_sub(x, floor), bias = splat(6755399441055744.0 + 2048.0)
    k[0] = (bits_right(gap, 52) ^ bias) - bias  # from twelve bits with a sign
    return bits_and(gap, from_bits(0xFFFULL << 52))


cdef inline mask is_normal(vec x) noexcept nogil:
    """Positive, and far enough from overflow and underflow to be scaled through its bits."""
    return (x >= 1e-307) & (x <= 1e307)


cdef inline double scalar_log(double x) noexcept nogil:
    return math.log(x)


cdef inline vec log_of_nonpositive(vec x) noexcept nogil:
    """Or of NaN. Gaps, and values outside a support, are too common for the scalar path."""
    return where(x == 0.0, -math.INFINITY, math.NAN)


cdef inline vec log1p_normal(vec u) noexcept nogil:
    """log(1 + u) where `is_normal(1 + u)`."""
    if TABLED:
        return tabled_log1p(u, True)
    cdef vec k
    cdef vec scale = bits_sub(splat(1.0), octave(u + 1.0, splat(math.M_SQRT1_2), &k))
    cdef vec f = vfma(u, scale, scale - 1.0), s = f / (f + 2.0), z = s * s
    return vfma(k, LN2_HIGH, f + vfma(s, vfma(z, atanh_series(z), -f), k * LN2_LOW))


cdef inline vec vlog1p(vec u) noexcept nogil:
    if TABLED:
        return tabled_log1p(u, False)
    cdef vec x = u + 1.0, result = log1p_normal(u)
    cdef mask plain = is_normal(x)
    if all_of(plain):
        return result
    if not any_of(~plain & (x > 0.0)):
        return where(plain, result, log_of_nonpositive(x))
    return where(plain, result, lanewise(scalar_log, x))


cdef inline vec log_ratios(vec x, vec c) noexcept nogil:
    """log(x / c), with full relative accuracy near x = c, and no overflow of the ratio."""
    if TABLED:
        return tabled_log_ratio(x, c)
    cdef vec k
    cdef vec near = bits_sub(x, octave(x, c * math.M_SQRT1_2, &k))
    cdef vec s = (near - c) / (near + c)
    cdef vec z = s * s
    cdef vec result = vfma(k, LN2_HIGH, vfma(s, 2.0, vfma(s * z, atanh_series(z), k * LN2_LOW)))
    # For an everyday c, one comparison shows that x is normal.
    if all_of(vabs(k) < where((c > 1e-150) & (c < 1e150), 500.0, 0.0)):
        return result
    cdef mask plain = is_normal(x) & is_normal(c)
    if not any_of(~plain & (x > 0.0)):
        return where(plain, result, log_of_nonpositive(x))
    return where(plain, result, lanewise(scalar_log, x) - lanewise(scalar_log, c))


cdef inline vec log_ratio(vec x, double c) noexcept nogil:
    return log_ratios(x, splat(c))


cdef inline vec vlog(vec x) noexcept nogil:
    return log_ratio(x, 1.0)


cdef inline vec two_to(vec rounded) noexcept nogil:
    """2ⁿ from ROUNDER + n."""
    return bits_left(rounded, 52)


cdef inline vec less_octaves(vec x, vec* scale) noexcept nogil:
    """Returns r with exp(x) = scale exp(r), scale the nearest power of two, for |x| ≤ 708."""
    cdef vec rounded = vfma(x, math.M_LOG2E, ROUNDER)
    cdef vec k = rounded - ROUNDER
    scale[0] = two_to(rounded)
    return vfma(k, -LN2_LOW, vfma(k, -LN2_HIGH, x))


cdef inline vec exp_reduced(vec x, vec* scale) noexcept nogil:
    """Returns p with exp(x) = scale (1 + p)."""
    cdef vec r = less_octaves(x, scale)
    return vfma(r * r, expm1_series(r), r)


cdef inline double scalar_exp(double x) noexcept nogil:
    return math.exp(x)


cdef inline vec vexp(vec x) noexcept nogil:
    if TABLED:
        return tabled_exp(x)
    cdef vec scale
    cdef mask extreme = vabs(x) > 708.0
    cdef vec p = exp_reduced(x, &scale)
    cdef vec result = vfma(scale, p, scale)
    if not any_of(extreme):
        return result
    result = where(extreme, 0.0, result)
    extreme = extreme & (x > -746.0)
    if any_of(extreme):
        return where(extreme, lanewise(scalar_exp, x), result)
    return result


cdef inline vec rough_exp(vec x) noexcept nogil:
    """`vexp` without a branch: 0 below −709, infinite or NaN above 709, and any value at NaN."""
    if TABLED:
        return tabled_exp(x)
    cdef vec scale
    cdef vec p = exp_reduced(vmin(vmax(x, -709.0), 710.0), &scale)
    return vfma(scale, p, scale)
