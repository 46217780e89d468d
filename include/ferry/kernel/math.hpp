// The functions of <cmath> for kernels. Those of the standard library work on a GPU only for exact argument types.
#pragma once

#include <ferry/core/config.hpp>

#include <cmath>
#include <concepts>
#include <type_traits>

namespace ferry {

/// An integer, a float or a double.
template <class T>
concept Number = std::integral<T> || std::same_as<T, float> || std::same_as<T, double>;

/// The type that `<cmath>` computes in: float where all are float, else double.
template <Number... T>
using Real = std::conditional_t<(std::same_as<T, float> && ...), float, double>;

/// Every function of `<cmath>` but the special ones, with its usual name and meaning, and a few more.
namespace math {

/// \cond
#define FERRY_DETAIL_MATH(name, Result, Parameters, ...)                                                               \
    FERRY_FN Result name Parameters {                                                                                  \
        if constexpr (std::same_as<R, float>) {                                                                        \
            return ::name##f(__VA_ARGS__);                                                                             \
        } else {                                                                                                       \
            return ::name(__VA_ARGS__);                                                                                \
        }                                                                                                              \
    }
#define FERRY_DETAIL_MATH_1(name, Result)                                                                              \
    template <Number T, class R = Real<T>>                                                                             \
    FERRY_DETAIL_MATH(name, Result, (T x), static_cast<R>(x))
#define FERRY_DETAIL_MATH_2(name)                                                                                      \
    template <Number T, Number U, class R = Real<T, U>>                                                                \
    FERRY_DETAIL_MATH(name, R, (T x, U y), static_cast<R>(x), static_cast<R>(y))
#define FERRY_DETAIL_MATH_WITH(name, Second)                                                                           \
    template <Number T, class R = Real<T>>                                                                             \
    FERRY_DETAIL_MATH(name, R, (T x, Second y), static_cast<R>(x), y)
#define FERRY_DETAIL_MATH_TEST(name)                                                                                   \
    template <Number T>                                                                                                \
    FERRY_FN bool name(T x) {                                                                                          \
        return std::name(static_cast<Real<T>>(x));                                                                     \
    }

// clang-format off
FERRY_DETAIL_MATH_1(acos, R) FERRY_DETAIL_MATH_1(acosh, R) FERRY_DETAIL_MATH_1(asin, R) FERRY_DETAIL_MATH_1(asinh, R)
FERRY_DETAIL_MATH_1(atan, R) FERRY_DETAIL_MATH_1(atanh, R) FERRY_DETAIL_MATH_1(cbrt, R) FERRY_DETAIL_MATH_1(ceil, R)
FERRY_DETAIL_MATH_1(cos, R) FERRY_DETAIL_MATH_1(cosh, R) FERRY_DETAIL_MATH_1(erf, R) FERRY_DETAIL_MATH_1(erfc, R)
FERRY_DETAIL_MATH_1(exp, R) FERRY_DETAIL_MATH_1(exp2, R) FERRY_DETAIL_MATH_1(expm1, R) FERRY_DETAIL_MATH_1(fabs, R)
FERRY_DETAIL_MATH_1(floor, R) FERRY_DETAIL_MATH_1(lgamma, R) FERRY_DETAIL_MATH_1(log, R) FERRY_DETAIL_MATH_1(log10, R)
FERRY_DETAIL_MATH_1(log1p, R) FERRY_DETAIL_MATH_1(log2, R) FERRY_DETAIL_MATH_1(logb, R) FERRY_DETAIL_MATH_1(rint, R)
FERRY_DETAIL_MATH_1(nearbyint, R) FERRY_DETAIL_MATH_1(round, R) FERRY_DETAIL_MATH_1(sin, R) FERRY_DETAIL_MATH_1(sinh, R)
FERRY_DETAIL_MATH_1(sqrt, R) FERRY_DETAIL_MATH_1(tan, R) FERRY_DETAIL_MATH_1(tanh, R) FERRY_DETAIL_MATH_1(tgamma, R)
FERRY_DETAIL_MATH_1(trunc, R) FERRY_DETAIL_MATH_1(ilogb, int) FERRY_DETAIL_MATH_1(lrint, long)
FERRY_DETAIL_MATH_1(lround, long) FERRY_DETAIL_MATH_1(llrint, long long) FERRY_DETAIL_MATH_1(llround, long long)
FERRY_DETAIL_MATH_2(atan2) FERRY_DETAIL_MATH_2(copysign) FERRY_DETAIL_MATH_2(fdim) FERRY_DETAIL_MATH_2(fmax)
FERRY_DETAIL_MATH_2(fmin) FERRY_DETAIL_MATH_2(fmod) FERRY_DETAIL_MATH_2(hypot) FERRY_DETAIL_MATH_2(nextafter)
FERRY_DETAIL_MATH_2(pow) FERRY_DETAIL_MATH_2(remainder)
FERRY_DETAIL_MATH_WITH(frexp, int*) FERRY_DETAIL_MATH_WITH(ldexp, int) FERRY_DETAIL_MATH_WITH(modf, R*)
FERRY_DETAIL_MATH_WITH(scalbn, int) FERRY_DETAIL_MATH_WITH(scalbln, long)
FERRY_DETAIL_MATH_TEST(isfinite) FERRY_DETAIL_MATH_TEST(isinf) FERRY_DETAIL_MATH_TEST(isnan) FERRY_DETAIL_MATH_TEST(signbit)

template <Number T, Number U, Number V, class R = Real<T, U, V>>
FERRY_DETAIL_MATH(fma, R, (T x, U y, V z), static_cast<R>(x), static_cast<R>(y), static_cast<R>(z))
template <Number T, Number U, class R = Real<T, U>>
FERRY_DETAIL_MATH(remquo, R, (T x, U y, int* quotient), static_cast<R>(x), static_cast<R>(y), quotient)
// clang-format on

#undef FERRY_DETAIL_MATH
#undef FERRY_DETAIL_MATH_1
#undef FERRY_DETAIL_MATH_2
#undef FERRY_DETAIL_MATH_WITH
#undef FERRY_DETAIL_MATH_TEST
                                                                    /// \endcond

                                                                    /// The ratio of a circle to its diameter.
                                                                    template <std::floating_point T>
                                                                    inline constexpr T pi =
                                                                        static_cast<T>(3.14159265358979323846);

/// The absolute value, in the type of `x`.
template <Number T>
FERRY_FN T abs(T x) {
    if constexpr (std::floating_point<T>) {
        return math::fabs(x);
    } else if constexpr (std::is_signed_v<T>) {
        return x < 0 ? static_cast<T>(-x) : x;
    } else {
        return x;
    }
}

/// `1 / sqrt(x)`, which a GPU does in one step to within 2 units in the last place.
template <Number T>
FERRY_FN Real<T> rsqrt(T x) {
#if FERRY_DETAIL_DEVICE_PASS
    if constexpr (std::same_as<T, float>) {
        return ::rsqrtf(x);
    } else {
        return ::rsqrt(static_cast<double>(x));
    }
#else
    return 1 / math::sqrt(x);
#endif
}

/// The lesser value.
template <Number T>
FERRY_FN constexpr T min(T a, std::type_identity_t<T> b) {
    return b < a ? b : a;
}

/// The greater value.
template <Number T>
FERRY_FN constexpr T max(T a, std::type_identity_t<T> b) {
    return a < b ? b : a;
}

/// The value from `low` to `high` that is nearest to `x`.
template <Number T>
FERRY_FN constexpr T clamp(T x, std::type_identity_t<T> low, std::type_identity_t<T> high) {
    return math::min(math::max(x, low), high);
}

/// `a` where `t` is 0, `b` where it is 1, and linear in `t`.
template <std::floating_point T>
FERRY_FN constexpr T lerp(T a, std::type_identity_t<T> b, std::type_identity_t<T> t) {
    return (1 - t) * a + t * b;
}

} // namespace math
} // namespace ferry
