# log and exp where the level is TABLED: 16 steps to each power of two leave a short series, and no
# value needs a branch. The series are Chebyshev fits.
from libc.math cimport M_LOG2E, NAN

from akaike._kernels.simd cimport (
    bits_right, exponent, lookup, mantissa, scaled, vec, vfma, where, within_one,
)


cdef extern from *:
    """
    static const double AKAIKE_ROOTS[16] = {
        1.0, 1.0442737824274138, 1.0905077326652577, 1.1387886347566916,
        1.189207115002721, 1.241857812073484, 1.2968395546510096, 1.3542555469368927,
        1.4142135623730951, 1.4768261459394993, 1.5422108254079407, 1.6104903319492543,
        1.681792830507429, 1.7562521603732995, 1.8340080864093424, 1.9152065613971474,
    };
    static const double AKAIKE_FACTORS[16] = {
        1.4242424242424243, 1.3428571428571427, 1.2702702702702702, 1.205128205128205,
        1.146341463414634, 1.0930232558139534, 1.0444444444444445, 1.0,
        0.9591836734693877, 0.9215686274509803, 0.8867924528301887, 0.8545454545454545,
        0.8245614035087719, 0.7966101694915254, 0.7704918032786885, 0.746031746031746,
    };
    static const double AKAIKE_LOGS[16] = {
        -0.3536400402435784, -0.2947995402206448, -0.23922968906583406, -0.1865859555804121,
        -0.1365755350057507, -0.08894748601649612, -0.04348511193973889, 0.0,
        0.041672696400568074, 0.08167803101426724, 0.12014431184206321, 0.15718558352241238,
        0.19290366612449156, 0.22738984219566089, 0.2607262624632527, 0.2929871246814741,
    };
    """
    const double* ROOTS "AKAIKE_ROOTS"      # 2^(j / 16)
    const double* FACTORS "AKAIKE_FACTORS"  # 47 / (33 + 2 j)
    const double* LOGS "AKAIKE_LOGS"        # −log FACTORS
    # It puts 1 in the middle of the step whose factor is 1, so that a small log keeps its digits.
    const double CENTRING "(47.0 / 64)"
    # ln 2 in two parts; the first has 32 bits, so that k times it is exact.
    const double LN2_HIGH "0.6931471803691238"
    const double LN2_LOW "1.9082149292705877e-10"


cdef inline vec near_one(vec centred, vec* k, vec* rest) noexcept nogil:
    """The factor that brings centred / CENTRING within 1/33 of 1. Its log is k ln 2 − rest."""
    cdef vec step = bits_right(centred, 48)
    k[0], rest[0] = -1.0 - exponent(centred), lookup(LOGS, step)
    return scaled(lookup(FACTORS, step), k[0])


cdef inline vec log_series(vec r, vec k, vec rest) noexcept nogil:
    """log(1 + r) − k ln 2 + rest."""
    cdef vec square = r * r, series = vfma(r, 0.11127824849850648, -0.12518384814842207)
    series = vfma(series, square, vfma(r, 0.14285704690179563, -0.1666665611180223))
    series = vfma(series, square, vfma(r, 0.20000000001762497, -0.250000000019387))
    series = vfma(series, square, vfma(r, 0.3333333333333328, -0.49999999999999944))
    return vfma(k, -LN2_HIGH, vfma(series, square, r + vfma(k, -LN2_LOW, rest)))


cdef inline vec tabled_log_ratio(vec x, vec c) noexcept nogil:
    cdef vec k, rest, top = mantissa(x), bottom = mantissa(c), inverse = 1.0 / bottom
    cdef vec factor = near_one(top * (inverse * CENTRING), &k, &rest)
    k = k + (exponent(c) - exponent(x))
    return log_series(vfma(top, factor, -bottom) * inverse, k, rest)


cdef inline vec tabled_log1p(vec u, bint plain) noexcept nogil:
    """`plain` promises that 1 + u is positive and finite."""
    cdef vec k, rest
    cdef vec factor = near_one(vfma(u, CENTRING, CENTRING), &k, &rest)
    cdef vec r = vfma(u, factor, factor - 1.0)
    if plain:
        return log_series(r, k, rest)
    return log_series(within_one(r), k, where(u < -1.0, NAN, rest))


cdef inline vec tabled_exp(vec x) noexcept nogil:
    # Adding 1.5 × 2⁴⁸ rounds to sixteenths, and leaves them in the low bits.
    cdef vec rounded = vfma(x, M_LOG2E, 422212465065984.0)
    cdef vec k = rounded - 422212465065984.0, root = lookup(ROOTS, rounded)
    # For a huge x the remainder is meaningless, and k alone decides.
    cdef vec r = within_one(vfma(k, -LN2_LOW, vfma(k, -LN2_HIGH, x)))
    cdef vec series = vfma(r, 0.0013889063440655327, 0.008333472974951229)
    series = vfma(vfma(series, r, 0.041666666663595475), r, 0.16666666664209706)
    series = vfma(vfma(series, r, 0.5000000000000001), r, 1.0000000000000007)
    return scaled(vfma(root * r, series, root), k)
