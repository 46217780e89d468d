// Functions that give up their last bits for speed: vector forms on a CPU, and the special function units on a GPU.
#pragma once

#include <ferry/kernel/math.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail::quick {

// The functions of `math` serve wherever no overload below is a better match.
using math::cos;
using math::erf;
using math::exp;
using math::log;
using math::pow;
using math::sin;

#if FERRY_DETAIL_GPU_PASS

/// `x` less whole turns, since the hardware is accurate only from -pi to pi. A turn is taken off in two parts.
FERRY_FN inline float withinOneTurn(float x) {
    constexpr double turn = 2 * math::pi<double>;
    constexpr auto high = static_cast<float>(turn);
    constexpr auto low = static_cast<float>(turn - static_cast<double>(high));
    float const turns = math::rint(x * static_cast<float>(1 / turn));
    return math::fma(-turns, low, math::fma(-turns, high, x));
}

FERRY_FN inline float exp(float x) {
    return ::__expf(x);
}

FERRY_FN inline float log(float x) {
    return ::__logf(x);
}

FERRY_FN inline float sin(float x) {
    return ::__sinf(withinOneTurn(x));
}

FERRY_FN inline float cos(float x) {
    return ::__cosf(withinOneTurn(x));
}

/// The hardware computes `exp2(y * log2(x))`, which is NaN for a negative base and for zero times infinity.
FERRY_FN inline float pow(float x, float y) {
    float const base = math::fabs(x);
    float const size = y == 0 || base == 1 ? 1 : ::__powf(base, y);
    if (!math::signbit(x)) {
        return size;
    }
    if (math::trunc(y) != y) {
        return base == 0 || math::isinf(base) ? size : notANumber<float>();
    }
    return 2 * math::trunc(y / 2) == y ? size : -size;
}

#elif FERRY_DETAIL_LIBMVEC

// Second names for the C library's functions. Only calls by these names may become calls of the vector forms, so
// `math` and `std` keep their results.
#define FERRY_DETAIL_VECTOR_FORM(symbol) noexcept __asm__(symbol) __attribute__((const, simd("notinbranch")))
float exp(float) FERRY_DETAIL_VECTOR_FORM("expf");
double exp(double) FERRY_DETAIL_VECTOR_FORM("exp");
float log(float) FERRY_DETAIL_VECTOR_FORM("logf");
double log(double) FERRY_DETAIL_VECTOR_FORM("log");
float sin(float) FERRY_DETAIL_VECTOR_FORM("sinf");
double sin(double) FERRY_DETAIL_VECTOR_FORM("sin");
float cos(float) FERRY_DETAIL_VECTOR_FORM("cosf");
double cos(double) FERRY_DETAIL_VECTOR_FORM("cos");
float pow(float, float) FERRY_DETAIL_VECTOR_FORM("powf");
double pow(double, double) FERRY_DETAIL_VECTOR_FORM("pow");
#if FERRY_DETAIL_LIBMVEC >= 235
float erf(float) FERRY_DETAIL_VECTOR_FORM("erff");
double erf(double) FERRY_DETAIL_VECTOR_FORM("erf");
#endif
#undef FERRY_DETAIL_VECTOR_FORM

#endif

#if FERRY_DETAIL_DEVICE_PASS || defined(__NO_MATH_ERRNO__)

using math::rsqrt;
using math::sqrt;

#else

/// `sqrt(x)` or its inverse by Newton's method, for where the library's `sqrt` branches to set errno.
/// Cases are chosen by masks: g++ makes branches of conditions, and will not vectorise arithmetic that lands in one.
template <bool Inverse, class R>
FERRY_FN inline R root(R x) {
    using E = Encoding<R>;
    using Bits = typename E::Bits;
    auto const bitsOf = [](R value) { return __builtin_bit_cast(Bits, value); };
    auto const valueOf = [](Bits pattern) { return __builtin_bit_cast(R, pattern); };
    auto const whereSigned = [](Bits pattern) { return Bits{0} - pattern / E::sign; };

    Bits const bits = bitsOf(x);
    Bits const size = bits & ~E::sign;
    Bits const zero = whereSigned(size - 1);
    Bits const finite = whereSigned(size - E::infinity);
    Bits const invalid = whereSigned((bits & ~zero) | (E::infinity - size)); // all ones are a NaN

    // The least values are multiplied by 2^64, which is undone by 2^32 at the end.
    Bits const shift = whereSigned(size - 2 * E::leastNormal) & (32 * E::leastNormal);
    R const scaled = valueOf(size) * valueOf(bitsOf(1) + 2 * shift);
    R const half = scaled / 2;

    // Bits are nearly a logarithm. The offset centres the guess's error at 3.5%, and each step squares that.
    R y = valueOf(bitsOf(1) / 2 * 3 - E::leastNormal / 15 - bitsOf(scaled) / 2);
    auto const step = [half](R guess) { return guess + guess * (R{1} / 2 - half * guess * guess); };
    y = step(step(step(y)));
    if constexpr (!E::single) {
        y = step(y);
    }
    y *= valueOf(bitsOf(1) + shift);

    Bits const ordinary = finite & ~zero;
    Bits const edge = Inverse ? bits ^ E::infinity : bits;
    return valueOf((bitsOf(Inverse ? y : x * y) & ordinary) | (edge & ~ordinary) | invalid);
}

template <class R>
FERRY_FN R sqrt(R x) {
    return detail::inKernelLoop() ? math::sqrt(x) : quick::root<false>(x);
}

template <class R>
FERRY_FN R rsqrt(R x) {
    return detail::inKernelLoop() ? math::rsqrt(x) : quick::root<true>(x);
}

#endif

} // namespace detail::quick

/// Faster forms of some functions of `math`, with the same types. Errors are in units in the last place (ulp), and
/// docs/math.md has their domains. On a CPU the last bits may change from one call to the next.
namespace math::fast {

/// `e` to the power of `x`, within 4 ulp. For a float on a GPU, within `3 + 1.25 |x|`.
template <Number T>
FERRY_FN Real<T> exp(T x) {
    return detail::quick::exp(static_cast<Real<T>>(x));
}

/// The natural logarithm, within 4 ulp. For a float from 0.5 to 2 on a GPU, within 2^-21.
template <Number T>
FERRY_FN Real<T> log(T x) {
    return detail::quick::log(static_cast<Real<T>>(x));
}

/// `x` to the power of `y`, within 4 ulp. For floats on a GPU, within `4 + 3 |y| + 5 |log2 |result||`.
template <Number T, Number U>
FERRY_FN Real<T, U> pow(T x, U y) {
    return detail::quick::pow(static_cast<Real<T, U>>(x), static_cast<Real<T, U>>(y));
}

/// The sine, within 4 ulp. For a float on a GPU, within 2^-20 where `|x|` is at most 100,000.
template <Number T>
FERRY_FN Real<T> sin(T x) {
    return detail::quick::sin(static_cast<Real<T>>(x));
}

/// The cosine, with the bounds of `sin`.
template <Number T>
FERRY_FN Real<T> cos(T x) {
    return detail::quick::cos(static_cast<Real<T>>(x));
}

/// The error function, within 4 ulp.
template <Number T>
FERRY_FN Real<T> erf(T x) {
    return detail::quick::erf(static_cast<Real<T>>(x));
}

/// The square root, within 3 ulp.
template <Number T>
FERRY_FN Real<T> sqrt(T x) {
    return detail::quick::sqrt(static_cast<Real<T>>(x));
}

/// `1 / sqrt(x)`, within 2 ulp.
template <Number T>
FERRY_FN Real<T> rsqrt(T x) {
    return detail::quick::rsqrt(static_cast<Real<T>>(x));
}

} // namespace math::fast
} // namespace ferry::inline FERRY_DETAIL_ABI
