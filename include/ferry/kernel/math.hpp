// The functions of <cmath> for kernels. Those of the standard library work on a GPU only for exact argument types.
#pragma once

#include <ferry/core/exact.hpp>
#include <ferry/kernel/short_float_math.hpp>
#include <ferry/kernel/sycl_math.hpp>
#include <ferry/kernel/without_errno.hpp>

#include <cmath>
#include <concepts>
#include <type_traits>

namespace ferry::inline FERRY_DETAIL_ABI {

/// An integer, a float, a double, a `Half` or a `BFloat16`.
template <class T>
concept Number = std::integral<T> || std::same_as<detail::Computed<T>, float> || std::same_as<T, double>;

/// The type that `<cmath>` computes in: float where all are floats of 32 or 16 bits, else double.
template <Number... T>
using Real = std::conditional_t<(std::same_as<detail::Computed<T>, float> && ...), float, double>;

namespace detail {

/// The type of a result from a `T` and a `U`: `T`, unless that is an integer and `U` is a float or a wider integer.
template <class T, class U, class N = NumberOf<U, T>>
using Widened =
    std::conditional_t<std::integral<T> && (std::floating_point<N> || sizeof(N) > sizeof(T) || std::same_as<T, bool>),
                       N, Computed<T>>;

/// The same for the lesser of the two, which may be negative where `T` is signed.
template <class T, class U>
using WidenedDown = std::conditional_t<std::is_signed_v<T> && std::is_unsigned_v<Widened<T, U>>, T, Widened<T, U>>;

/// `T` where it is a float or a double, and else the widest float among the others, or `Otherwise` if there is none.
template <class Otherwise, class T, class U, class V = U,
          class Sum = decltype(T{} + NumberOf<U, T>{} + NumberOf<V, T>{})>
using FloatingOr =
    std::conditional_t<std::floating_point<T>, T, std::conditional_t<std::floating_point<Sum>, Sum, Otherwise>>;

/// The type that the caller spelled out, as in `max<double>(0, x)`, or else `Deduced`.
template <class Named, class Deduced>
using NamedOr = std::conditional_t<std::is_void_v<Named>, Deduced, Named>;

/// Arguments for a function whose first one decides the type, unless the caller names it.
template <class Named, class T, class... U>
concept Arguments = (Number<NamedOr<Named, T>> || std::floating_point<NamedOr<Named, T>>) &&
                    std::convertible_to<T, NamedOr<Named, T>> && (std::convertible_to<U, NamedOr<Named, T>> && ...);

/// The greater or the lesser value as an `R`. Integers are compared first and converted afterwards.
template <bool Greater, class R, class T, class U>
FERRY_FN constexpr R extreme(T first, U second) {
    using A = std::conditional_t<WholeNumber<R>, NumberOf<T, R>, R>;
    using B = std::conditional_t<WholeNumber<R>, NumberOf<U, R>, R>;
    auto const a = static_cast<A>(first);
    auto const b = static_cast<B>(second);
    bool const replace = Greater ? detail::isLess(a, b) : detail::isLess(b, a);
    if constexpr (std::integral<A> && std::integral<B> && !std::same_as<A, B>) {
        if (replace ? !detail::fitsIn<R>(b) : !detail::fitsIn<R>(a)) {
            detail::failInexact<R>(ErrorCode::assertion, Greater ? "math::max" : "math::min",
                                   replace ? static_cast<double>(b) : static_cast<double>(a));
        }
    }
    return replace ? static_cast<R>(b) : static_cast<R>(a);
}

template <class T>
FERRY_FN constexpr T infinity() {
    return __builtin_bit_cast(T, Encoding<T>::infinity);
}

template <class T>
FERRY_FN constexpr T notANumber() {
    return __builtin_bit_cast(T, Encoding<T>::infinity | Encoding<T>::leastNormal / 2);
}

} // namespace detail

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

// clang-format off
FERRY_DETAIL_MATH_1(acos, R) FERRY_DETAIL_MATH_1(acosh, R) FERRY_DETAIL_MATH_1(asin, R) FERRY_DETAIL_MATH_1(asinh, R)
FERRY_DETAIL_MATH_1(atan, R) FERRY_DETAIL_MATH_1(atanh, R) FERRY_DETAIL_MATH_1(cbrt, R) FERRY_DETAIL_MATH_1(ceil, R)
FERRY_DETAIL_MATH_1(cos, R) FERRY_DETAIL_MATH_1(cosh, R) FERRY_DETAIL_MATH_1(erf, R) FERRY_DETAIL_MATH_1(erfc, R)
FERRY_DETAIL_MATH_1(exp2, R) FERRY_DETAIL_MATH_1(expm1, R) FERRY_DETAIL_MATH_1(fabs, R) FERRY_DETAIL_MATH_1(floor, R)
FERRY_DETAIL_MATH_1(lgamma, R) FERRY_DETAIL_MATH_1(log10, R) FERRY_DETAIL_MATH_1(log1p, R) FERRY_DETAIL_MATH_1(log2, R)
FERRY_DETAIL_MATH_1(logb, R) FERRY_DETAIL_MATH_1(rint, R) FERRY_DETAIL_MATH_1(nearbyint, R) FERRY_DETAIL_MATH_1(round, R)
FERRY_DETAIL_MATH_1(sin, R) FERRY_DETAIL_MATH_1(sinh, R) FERRY_DETAIL_MATH_1(tan, R) FERRY_DETAIL_MATH_1(tanh, R)
FERRY_DETAIL_MATH_1(tgamma, R) FERRY_DETAIL_MATH_1(trunc, R)
FERRY_DETAIL_MATH_2(atan2) FERRY_DETAIL_MATH_2(copysign) FERRY_DETAIL_MATH_2(fdim) FERRY_DETAIL_MATH_2(fmax)
FERRY_DETAIL_MATH_2(fmin) FERRY_DETAIL_MATH_2(fmod) FERRY_DETAIL_MATH_2(hypot) FERRY_DETAIL_MATH_2(nextafter)
FERRY_DETAIL_MATH_2(remainder)
FERRY_DETAIL_MATH_WITH(frexp, int*) FERRY_DETAIL_MATH_WITH(modf, R*)

template <Number T, Number U, Number V, class R = Real<T, U, V>>
FERRY_DETAIL_MATH(fma, R, (T x, U y, V z), static_cast<R>(x), static_cast<R>(y), static_cast<R>(z))
template <Number T, Number U, class R = Real<T, U>>
FERRY_DETAIL_MATH(remquo, R, (T x, U y, int* quotient), static_cast<R>(x), static_cast<R>(y), quotient)

#pragma push_macro("FERRY_DETAIL_MATH")
#if FERRY_DETAIL_DROPS_ERRNO
#undef FERRY_DETAIL_MATH
#define FERRY_DETAIL_MATH(name, Result, Parameters, ...) FERRY_FN Result name Parameters { return detail::withoutErrno::name(__VA_ARGS__); }
#endif
FERRY_DETAIL_MATH_1(exp, R) FERRY_DETAIL_MATH_1(log, R) FERRY_DETAIL_MATH_1(sqrt, R) FERRY_DETAIL_MATH_2(pow)
#pragma pop_macro("FERRY_DETAIL_MATH")

#if FERRY_DETAIL_SYCL_PASS
#undef FERRY_DETAIL_MATH
#define FERRY_DETAIL_MATH(name, Result, Parameters, ...) Result name Parameters { return detail::dpcpp::name(__VA_ARGS__); }
#endif
FERRY_DETAIL_MATH_1(ilogb, int) FERRY_DETAIL_MATH_1(lrint, long) FERRY_DETAIL_MATH_1(lround, long)
FERRY_DETAIL_MATH_1(llrint, long long) FERRY_DETAIL_MATH_1(llround, long long)
FERRY_DETAIL_MATH_WITH(ldexp, int) FERRY_DETAIL_MATH_WITH(scalbn, int) FERRY_DETAIL_MATH_WITH(scalbln, long)

#undef FERRY_DETAIL_MATH
#undef FERRY_DETAIL_MATH_1
#undef FERRY_DETAIL_MATH_2
#undef FERRY_DETAIL_MATH_WITH
/// \endcond

/// The ratio of a circle to its diameter.
template <std::floating_point T>
inline constexpr T pi = static_cast<T>(3.14159265358979323846);
// clang-format on

/// The absolute value, in the type of `x`.
template <Number T>
FERRY_FN T abs(T x) {
    if constexpr (std::floating_point<T>) {
        return math::fabs(x);
    } else if constexpr (detail::StorageFloat<T>) {
        return T::fromBits(detail::Encoding<T>::magnitude(x));
    } else if constexpr (std::is_signed_v<T>) {
        return x < 0 ? static_cast<T>(-x) : x;
    } else {
        return x;
    }
}

/// `1 / sqrt(x)`, which a GPU does in one step to within 2 units in the last place.
template <Number T>
FERRY_FN Real<T> rsqrt(T x) {
#if FERRY_DETAIL_SYCL_PASS
    return ::sycl::rsqrt(static_cast<Real<T>>(x));
#elif FERRY_DETAIL_DEVICE_PASS
    if constexpr (std::same_as<Real<T>, float>) {
        return ::rsqrtf(x);
    } else {
        return ::rsqrt(static_cast<double>(x));
    }
#else
    return 1 / math::sqrt(x);
#endif
}

/// Whether `x` is NaN. This and the other tests stay right under `-ffast-math`.
template <Number T>
FERRY_FN constexpr bool isnan(T x) {
    return detail::isNaN(x);
}

/// Whether `x` is an infinity.
template <Number T>
FERRY_FN bool isinf(T x) {
    if constexpr (detail::assumesFinite) {
        return detail::Encoding<T>::magnitude(x) == detail::Encoding<T>::infinity;
    } else {
        return std::isinf(static_cast<Real<T>>(x));
    }
}

/// Whether `x` is neither an infinity nor NaN.
template <Number T>
FERRY_FN bool isfinite(T x) {
    if constexpr (detail::assumesFinite) {
        return detail::Encoding<T>::magnitude(x) < detail::Encoding<T>::infinity;
    } else {
        return std::isfinite(static_cast<Real<T>>(x));
    }
}

/// Whether the sign is set, of a zero or a NaN too.
template <Number T>
FERRY_FN constexpr bool signbit(T x) {
    return (detail::Encoding<T>::of(x) & detail::Encoding<T>::sign) != 0;
}

/// `FP_ZERO`, `FP_SUBNORMAL`, `FP_NORMAL`, `FP_INFINITE` or `FP_NAN`, also where subnormals are flushed to zero.
template <Number T>
FERRY_FN constexpr int fpclassify(T x) {
    using Encoding = detail::Encoding<T>;
    auto const bits = Encoding::magnitude(x);
    if (bits < Encoding::leastNormal) {
        return bits == 0 ? FP_ZERO : FP_SUBNORMAL;
    }
    return bits < Encoding::infinity ? FP_NORMAL : bits == Encoding::infinity ? FP_INFINITE : FP_NAN;
}

/// Whether `x` is finite, and neither zero nor subnormal.
template <Number T>
FERRY_FN constexpr bool isnormal(T x) {
    return math::fpclassify(x) == FP_NORMAL;
}

/// Whether either is NaN.
template <Number T, Number U>
FERRY_FN constexpr bool isunordered(T x, U y) {
    return math::isnan(x) || math::isnan(y);
}

/// Whether neither is NaN, and `x < y`.
template <Number T, Number U>
FERRY_FN constexpr bool isless(T x, U y) {
    return !math::isunordered(x, y) && static_cast<Real<T, U>>(x) < static_cast<Real<T, U>>(y);
}

/// Whether neither is NaN, and `x > y`.
template <Number T, Number U>
FERRY_FN constexpr bool isgreater(T x, U y) {
    return math::isless(y, x);
}

/// Whether neither is NaN, and `x <= y`.
template <Number T, Number U>
FERRY_FN constexpr bool islessequal(T x, U y) {
    return !math::isunordered(x, y) && !math::isless(y, x);
}

/// Whether neither is NaN, and `x >= y`.
template <Number T, Number U>
FERRY_FN constexpr bool isgreaterequal(T x, U y) {
    return math::islessequal(y, x);
}

/// Whether neither is NaN, and they differ.
template <Number T, Number U>
FERRY_FN constexpr bool islessgreater(T x, U y) {
    return math::isless(x, y) || math::isless(y, x);
}

/// \cond
#if FERRY_DETAIL_LACKS_NAN // as templates they give way to C's in an unqualified call
template <class R = double>
FERRY_FN R nan(char const* /*payload*/) {
    return std::numeric_limits<R>::quiet_NaN();
}
template <class R = float>
FERRY_FN R nanf(char const* payload) {
    return math::nan<R>(payload);
}
#else
using ::nan;
using ::nanf;
#endif
/// \endcond

/// The length of a vector of three, with no overflow on the way. Infinite where a part is, even beside NaN.
template <Number T, Number U, Number V>
FERRY_FN Real<T, U, V> hypot(T x, U y, V z) {
    using R = Real<T, U, V>;
    return math::hypot(math::hypot(static_cast<R>(x), static_cast<R>(y)), static_cast<R>(z));
}

/// The neighbour of `from` in the direction of `to`, which may be more precise.
template <Number T, class U>
    requires detail::Arithmetic<U>
FERRY_FN Real<T> nexttoward(T from, U to) {
    using R = Real<T>;
    auto const x = static_cast<R>(from);
    auto const y = static_cast<decltype(to + 0.0)>(to);
    if (detail::isNaN(y) || x == y) {
        return static_cast<R>(y);
    }
    return math::nextafter(x, x < y ? detail::infinity<R>() : -detail::infinity<R>());
}

/// The lesser value, and `a` where either is NaN. It has the type of `a`, unless that is an integer and `b` is a float
/// or a wider integer. Fails like an assertion where an unsigned result would have to be negative.
template <class Named = void, class T = Named, class U = T>
    requires detail::Arguments<Named, T, U>
FERRY_FN constexpr detail::NamedOr<Named, detail::WidenedDown<T, U>> min(T a, U b) {
    return detail::extreme<false, detail::NamedOr<Named, detail::WidenedDown<T, U>>>(a, b);
}

/// The greater value, and `a` where either is NaN. Its type is chosen as for `min`. Fails like an assertion where a
/// signed result cannot hold an unsigned `b`.
template <class Named = void, class T = Named, class U = T>
    requires detail::Arguments<Named, T, U>
FERRY_FN constexpr detail::NamedOr<Named, detail::Widened<T, U>> max(T a, U b) {
    return detail::extreme<true, detail::NamedOr<Named, detail::Widened<T, U>>>(a, b);
}

/// The value from `low` to `high` that is nearest to `x`, and NaN for NaN. Its type is chosen as for `min`.
template <class Named = void, class T = Named, class U = T, class V = T,
          class R = detail::NamedOr<Named, detail::FloatingOr<detail::WidenedDown<detail::Widened<T, U>, V>,
                                                              detail::NumberOf<T, Named>, U, V>>>
    requires detail::Arguments<Named, T, U, V>
FERRY_FN constexpr R clamp(T x, U low, V high) {
    using Raised = std::conditional_t<std::integral<R>, detail::Widened<detail::NumberOf<T, R>, U>, R>;
    return detail::extreme<false, R>(detail::extreme<true, Raised>(x, low), high);
}

/// `std::lerp`: exactly `a` where `t` is 0 and `b` where it is 1, and monotonic. It has the type of `a`, or where that
/// is an integer, of the widest float beside it.
template <class Named = void, class T = Named, class U = T, class V = T,
          std::floating_point R = detail::NamedOr<Named, detail::FloatingOr<double, detail::NumberOf<T, Named>, U, V>>>
    requires detail::Arguments<Named, T, U, V>
FERRY_FN constexpr R lerp(T a, U b, V t) {
    return std::lerp(static_cast<R>(a), static_cast<R>(b), static_cast<R>(t));
}

} // namespace math
} // namespace ferry::inline FERRY_DETAIL_ABI
