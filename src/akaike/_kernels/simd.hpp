// `vec`: xsimd batches side by side, so that a formula runs as independent chains.
#pragma once
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <xsimd/xsimd.hpp>

#if defined(_MSC_VER)
#define AKAIKE_HOT __forceinline
#define AKAIKE_COLD __declspec(noinline)
#define AKAIKE_UNROLL
#else
#define AKAIKE_HOT inline __attribute__((always_inline))
#define AKAIKE_COLD __attribute__((noinline, cold, unused))
#define AKAIKE_UNROLL _Pragma("GCC unroll 4")
#endif

// Two hide a long formula's delays, and four gain no more. One leaves registers for many sums.
#ifndef AKAIKE_CHAINS
#define AKAIKE_CHAINS 2
#endif

#define AKAIKE_CHAINS_FROM(first) AKAIKE_UNROLL for (int i = first; i < CHAINS; ++i)
// A function body that returns an `Out` whose chain i is the expression.
#define AKAIKE_EACH(Out, ...)                            \
    {                                                    \
        Out result;                                      \
        AKAIKE_CHAINS_FROM(0) result.v[i] = __VA_ARGS__; \
        return result;                                   \
    }
// A function body that folds the chains of x by `combine`, and then the lanes by `finish`.
#define AKAIKE_FOLD(combine, finish)                             \
    {                                                            \
        auto all = x.v[0];                                       \
        AKAIKE_CHAINS_FROM(1) all = xsimd::combine(all, x.v[i]); \
        return xsimd::finish(all);                               \
    }

namespace simd {

using batch = xsimd::batch<double>;
using words = xsimd::batch<std::uint64_t>;
constexpr int CHAINS = AKAIKE_CHAINS;
constexpr std::ptrdiff_t WIDTH = batch::size, LANES = CHAINS * WIDTH;
#if defined(__AVX2__) || defined(__aarch64__)
constexpr bool FUSED = true;
#else
constexpr bool FUSED = false;
#endif

struct mask {
    batch::batch_bool_type v[CHAINS];
};

struct vec {
    batch v[CHAINS];
    vec() = default;
    AKAIKE_HOT vec(double x) { AKAIKE_CHAINS_FROM(0) v[i] = x; }
    // Chain by chain: a copy of the whole would go through memory.
    AKAIKE_HOT vec(const vec& x) { AKAIKE_CHAINS_FROM(0) v[i] = x.v[i]; }
    AKAIKE_HOT vec& operator=(const vec& x) {
        AKAIKE_CHAINS_FROM(0) v[i] = x.v[i];
        return *this;
    }
};

#define AKAIKE_OPERATOR(Out, In, op) \
    AKAIKE_HOT Out operator op(const In& x, const In& y) AKAIKE_EACH(Out, x.v[i] op y.v[i])
AKAIKE_OPERATOR(vec, vec, +)
AKAIKE_OPERATOR(vec, vec, -)
AKAIKE_OPERATOR(vec, vec, *)
AKAIKE_OPERATOR(vec, vec, /)
AKAIKE_OPERATOR(vec, vec, |)
AKAIKE_OPERATOR(vec, vec, ^)
AKAIKE_OPERATOR(mask, vec, <)
AKAIKE_OPERATOR(mask, vec, <=)
AKAIKE_OPERATOR(mask, vec, >)
AKAIKE_OPERATOR(mask, vec, >=)
AKAIKE_OPERATOR(mask, vec, ==)
AKAIKE_OPERATOR(mask, vec, !=)
AKAIKE_OPERATOR(mask, mask, &)
AKAIKE_OPERATOR(mask, mask, |)
AKAIKE_HOT vec operator-(const vec& x) AKAIKE_EACH(vec, -x.v[i])
AKAIKE_HOT mask operator~(const mask& x) AKAIKE_EACH(mask, ~x.v[i])

AKAIKE_HOT vec vabs(vec x) AKAIKE_EACH(vec, xsimd::abs(x.v[i]))
AKAIKE_HOT vec vsqrt(vec x) AKAIKE_EACH(vec, xsimd::sqrt(x.v[i]))
AKAIKE_HOT vec vmin(vec x, vec y) AKAIKE_EACH(vec, xsimd::min(x.v[i], y.v[i]))
AKAIKE_HOT vec vmax(vec x, vec y) AKAIKE_EACH(vec, xsimd::max(x.v[i], y.v[i]))
AKAIKE_HOT vec vfma(vec x, vec y, vec z) AKAIKE_EACH(vec, xsimd::fma(x.v[i], y.v[i], z.v[i]))
AKAIKE_HOT vec where(mask m, vec x, vec y) AKAIKE_EACH(vec, xsimd::select(m.v[i], x.v[i], y.v[i]))

AKAIKE_HOT bool any_of(mask x) AKAIKE_FOLD(bitwise_or, any)
AKAIKE_HOT bool all_of(mask x) AKAIKE_FOLD(bitwise_and, all)
AKAIKE_HOT double total(vec x) AKAIKE_FOLD(add, reduce_add)
AKAIKE_HOT double least(vec x) AKAIKE_FOLD(min, reduce_min)
AKAIKE_HOT double greatest(vec x) AKAIKE_FOLD(max, reduce_max)

AKAIKE_HOT vec splat(double x) { return x; }
AKAIKE_HOT vec load(const double* p) AKAIKE_EACH(vec, batch::load_unaligned(p + i * WIDTH))
AKAIKE_HOT void store(double* p, vec x) {
    AKAIKE_CHAINS_FROM(0) x.v[i].store_unaligned(p + i * WIDTH);
}

#if defined(__AVX2__)
AKAIKE_HOT __m256i first_lanes(std::ptrdiff_t n) {
    return _mm256_cmpgt_epi64(_mm256_set1_epi64x(n), _mm256_setr_epi64x(0, 1, 2, 3));
}
#endif
AKAIKE_HOT vec load_some(const double* p, std::ptrdiff_t n, double fill) {
    if (n >= LANES) return load(p);
#if defined(__AVX512F__)
    const std::uint64_t live = (1ULL << n) - 1;
    AKAIKE_EACH(vec, _mm512_mask_loadu_pd(_mm512_set1_pd(fill), __mmask8(live >> i * WIDTH),
                                          p + (n > i * WIDTH ? i * WIDTH : 0)))
#elif defined(__AVX2__)
    vec result;
    AKAIKE_CHAINS_FROM(0) {
        const auto live = first_lanes(n - i * WIDTH);
        const batch some = _mm256_maskload_pd(p + (n > i * WIDTH ? i * WIDTH : 0), live);
        result.v[i] = _mm256_blendv_pd(batch(fill), some, _mm256_castsi256_pd(live));
    }
    return result;
#else
    double lanes[LANES];
    for (std::ptrdiff_t i = 0; i < LANES; ++i) lanes[i] = i < n ? p[i] : fill;
    return load(lanes);
#endif
}
AKAIKE_HOT void store_some(double* p, std::ptrdiff_t n, vec x) {
    if (n >= LANES) return store(p, x);
#if defined(__AVX2__) && !defined(__AVX512F__)
    AKAIKE_CHAINS_FROM(0) {
        if (n > i * WIDTH) _mm256_maskstore_pd(p + i * WIDTH, first_lanes(n - i * WIDTH), x.v[i]);
    }
#else
    double lanes[LANES];
    store(lanes, x);
    std::memcpy(p, lanes, n * sizeof(double));
#endif
}
AKAIKE_HOT std::ptrdiff_t store_where(double* p, mask m, vec x) {
    std::ptrdiff_t n = 0;
    AKAIKE_CHAINS_FROM(0) {
        const auto set = m.v[i].mask();
#if defined(__AVX512F__)
        xsimd::compress(x.v[i], m.v[i]).store_unaligned(p + n);
        n += std::bitset<WIDTH>(set).count();
#elif defined(__AVX2__)
        // For each mask, the halves of the lanes that are set, a byte each.
        static const std::uint64_t halves[16] = {
            0, 0x0100, 0x0302, 0x03020100, 0x0504, 0x05040100, 0x05040302, 0x050403020100,
            0x0706, 0x07060100, 0x07060302, 0x070603020100, 0x07060504, 0x070605040100,
            0x070605040302, 0x0706050403020100,
        };
        const auto order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(halves[set]));
        const auto packed = _mm256_permutevar8x32_ps(_mm256_castpd_ps(x.v[i]), order);
        _mm256_storeu_pd(p + n, _mm256_castps_pd(packed));
        n += std::bitset<WIDTH>(set).count();
#else
        double lanes[WIDTH];
        x.v[i].store_unaligned(lanes);
        for (int j = 0; j < WIDTH; n += set >> j++ & 1) p[n] = lanes[j];
#endif
    }
    return n;
}
AKAIKE_HOT vec lane_index() {
    static const double index[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(index);
}

// Integer arithmetic on the bits of each lane.
AKAIKE_HOT words bits(batch x) { return xsimd::bitwise_cast<std::uint64_t>(x); }
AKAIKE_HOT batch real(words x) { return xsimd::bitwise_cast<double>(x); }
AKAIKE_HOT vec from_bits(std::uint64_t x) AKAIKE_EACH(vec, real(words(x)))
AKAIKE_HOT vec bits_and(vec x, vec y) AKAIKE_EACH(vec, x.v[i] & y.v[i])
AKAIKE_HOT vec bits_add(vec x, vec y) AKAIKE_EACH(vec, real(bits(x.v[i]) + bits(y.v[i])))
AKAIKE_HOT vec bits_sub(vec x, vec y) AKAIKE_EACH(vec, real(bits(x.v[i]) - bits(y.v[i])))
AKAIKE_HOT vec bits_left(vec x, int n) AKAIKE_EACH(vec, real(bits(x.v[i]) << n))
AKAIKE_HOT vec bits_right(vec x, int n) AKAIKE_EACH(vec, real(bits(x.v[i]) >> n))
AKAIKE_HOT batch::batch_bool_type zero_bytes_of(const std::uint8_t* p) {
    static const std::uint64_t own[] = {0xFF,          0xFFULL << 8,  0xFFULL << 16, 0xFFULL << 24,
                                        0xFFULL << 32, 0xFFULL << 40, 0xFFULL << 48, 0xFFULL << 56};
    std::uint64_t all = 0;
    std::memcpy(&all, p, WIDTH);
    return xsimd::batch_bool_cast<double>((words(all) & words::load_unaligned(own)) == words(0));
}
AKAIKE_HOT mask zero_bytes(const std::uint8_t* p) AKAIKE_EACH(mask, zero_bytes_of(p + i * WIDTH))
AKAIKE_HOT std::uint64_t bits_total(vec x) {
    words all = bits(x.v[0]);
    AKAIKE_CHAINS_FROM(1) all += bits(x.v[i]);
    return xsimd::reduce_add(all);
}

// AVX-512 holds a table of 16 values in two registers, and takes any float apart in one step.
// Other levels never call these.
#if defined(__AVX512F__)
constexpr bool TABLED = true;
#define AKAIKE_TABLED(...) AKAIKE_EACH(vec, __VA_ARGS__)
#else
constexpr bool TABLED = false;
#define AKAIKE_TABLED(...) { return x; }
#endif
AKAIKE_HOT vec lookup(const double* table, vec x) AKAIKE_TABLED(
    _mm512_permutex2var_pd(_mm512_loadu_pd(table), bits(x.v[i]), _mm512_loadu_pd(table + 8)))
AKAIKE_HOT vec exponent(vec x) AKAIKE_TABLED(_mm512_getexp_pd(x.v[i]))
AKAIKE_HOT vec mantissa(vec x) AKAIKE_TABLED(
    _mm512_getmant_pd(x.v[i], _MM_MANT_NORM_1_2, _MM_MANT_SIGN_nan))
AKAIKE_HOT vec scaled(vec x, vec k) AKAIKE_TABLED(_mm512_scalef_pd(x.v[i], k.v[i]))
AKAIKE_HOT vec within_one(vec x) AKAIKE_TABLED(_mm512_range_pd(x.v[i], batch(1.0), 2))

// The product of the low 32 bits of each: one instruction, which xsimd does not offer.
AKAIKE_HOT words low_product(words x, words y) {
#if defined(__AVX512F__)
    return _mm512_mul_epu32(x, y);
#elif defined(__AVX2__)
    return _mm256_mul_epu32(x, y);
#elif XSIMD_WITH_NEON64
    return vmull_u32(vmovn_u64(x), vmovn_u64(y));
#elif XSIMD_WITH_SSE2 && !XSIMD_WITH_AVX
    return _mm_mul_epu32(x, y);
#else
    return (x & 0xFFFFFFFFULL) * (y & 0xFFFFFFFFULL);
#endif
}
AKAIKE_HOT vec bits_low_product(vec x, vec y)
    AKAIKE_EACH(vec, real(low_product(bits(x.v[i]), bits(y.v[i]))))

// The scalar function f on each lane: the rare path for zeros, subnormals, infinities and NaN.
static AKAIKE_COLD void each_lane(double (*f)(double), double* lanes) {
    for (std::ptrdiff_t i = 0; i < LANES; ++i) lanes[i] = f(lanes[i]);
}
AKAIKE_HOT vec lanewise(double (*f)(double), vec x) {
    double lanes[LANES];
    store(lanes, x);
    each_lane(f, lanes);
    return load(lanes);
}

}  // namespace simd
