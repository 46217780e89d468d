// What ferry knows of single numbers.
#pragma once

#include <ferry/core/config.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace ferry::inline FERRY_DETAIL_ABI {
template <int Digits>
class ShortFloat;
}

namespace ferry::inline FERRY_DETAIL_ABI::detail {

enum class ScalarKind { none, boolean, signedInteger, unsignedInteger, floating };

/// The one description of number types. `digits` and `maxExponent` mean what they do in `std::numeric_limits`.
template <class T>
struct Scalar {
    static constexpr ScalarKind kind = ScalarKind::none;
    static constexpr int bits = 0;
};

template <class T>
    requires std::is_arithmetic_v<T>
struct Scalar<T> {
    static constexpr ScalarKind kind = std::floating_point<T>  ? ScalarKind::floating
                                       : std::same_as<T, bool> ? ScalarKind::boolean
                                       : std::is_signed_v<T>   ? ScalarKind::signedInteger
                                                               : ScalarKind::unsignedInteger;
    static constexpr int bits = 8 * sizeof(T);
    static constexpr int digits = std::numeric_limits<T>::digits;
    static constexpr int maxExponent = std::numeric_limits<T>::max_exponent;
};

template <int Digits>
struct Scalar<ShortFloat<Digits>> {
    static constexpr ScalarKind kind = ScalarKind::floating;
    static constexpr int bits = 16;
    static constexpr int digits = Digits;
    static constexpr int maxExponent = 1 << (15 - Digits);
};

template <class T>
inline constexpr ScalarKind kindOf = Scalar<std::remove_cv_t<T>>::kind;

/// A built-in number, or a float of 16 bits.
template <class T>
concept Arithmetic = kindOf<T> != ScalarKind::none;

template <class T>
concept Floating = kindOf<T> == ScalarKind::floating;

template <class T>
concept Signed = Floating<T> || kindOf<T> == ScalarKind::signedInteger;

/// A float that is only stored, and computes as a `float`.
template <class T>
concept StorageFloat = Floating<T> && std::is_class_v<T>;

/// The type that a `T` computes as.
template <class T>
using Computed = std::conditional_t<StorageFloat<T>, float, T>;

/// Whether the user's flags let the compiler assume that there is no NaN and no infinity, and so fold tests for them.
inline constexpr bool assumesFinite = __FINITE_MATH_ONLY__ != 0;

/// The IEEE 754 encoding of a float or a ShortFloat, or of a double for every other type.
template <class T>
struct Encoding {
    static constexpr bool single = std::same_as<T, float>;
    using Float = std::conditional_t<single, float, double>;
    using Bits = std::conditional_t<single, std::uint32_t, std::uint64_t>;

    static constexpr Bits sign = Bits{1} << (single ? 31U : 63U);
    static constexpr Bits leastNormal = Bits{1} << (single ? 23U : 52U);
    static constexpr Bits infinity = sign - leastNormal;

    FERRY_FN static constexpr Bits of(T const& value) {
        auto const bits = __builtin_bit_cast(Bits, static_cast<Float>(value));
        return assumesFinite && !__builtin_is_constant_evaluated() ? hidden(bits) : bits;
    }

    FERRY_FN static constexpr Bits magnitude(T const& value) { return of(value) & ~sign; }

private:
    /// An optimiser carries what it assumes of a float over to its bits, unless it loses sight of them.
    FERRY_FN static Bits hidden(Bits bits) {
        Bits const volatile copy = bits;
        return copy;
    }
};

template <int Digits>
struct Encoding<ShortFloat<Digits>> {
    using Bits = std::uint16_t;

    static constexpr Bits sign = 0x8000;
    static constexpr Bits leastNormal = 1 << (Digits - 1);
    static constexpr Bits infinity = sign - leastNormal;

    FERRY_FN static constexpr Bits of(ShortFloat<Digits> value) { return value.bits(); }
    FERRY_FN static constexpr Bits magnitude(ShortFloat<Digits> value) { return value.bits() & 0x7FFFU; }
};

/// Whether `value` is NaN, under any floating-point flags. False for every type that has none.
template <class T>
FERRY_FN constexpr bool isNaN([[maybe_unused]] T const& value) {
    if constexpr (!Floating<T>) {
        return false;
    } else if constexpr (assumesFinite || StorageFloat<T>) {
        return Encoding<T>::magnitude(value) > Encoding<T>::infinity;
    } else {
        return value != value; // NOLINT(misc-redundant-expression)
    }
}

template <class T>
FERRY_FN constexpr bool isNegative([[maybe_unused]] T value) {
    if constexpr (std::is_signed_v<T>) {
        return value < 0;
    } else {
        return false;
    }
}

/// `a < b`, but right for integers of mixed signedness too.
template <class T, class U>
FERRY_FN constexpr bool isLess(T a, U b) {
    using Common = decltype(a + b);
    if constexpr (std::is_unsigned_v<Common>) {
        if (detail::isNegative(a) != detail::isNegative(b)) {
            return detail::isNegative(a);
        }
    }
    return static_cast<Common>(a) < static_cast<Common>(b);
}

/// Whether the integer type `T` has the number `value`.
template <std::integral T, class U>
FERRY_FN constexpr bool fitsIn(U value) {
    if constexpr (std::integral<U>) {
        auto const converted = static_cast<T>(value);
        return static_cast<U>(converted) == value && detail::isNegative(converted) == detail::isNegative(value);
    } else {
        constexpr U half = static_cast<U>(std::make_unsigned_t<T>{1} << (8 * sizeof(T) - 1));
        return !detail::isNaN(value) && value >= (std::is_signed_v<T> ? -half : 0) &&
               value < (std::is_signed_v<T> ? half : 2 * half) && static_cast<U>(static_cast<T>(value)) == value;
    }
}

/// What stands for a built-in number in arithmetic: a number, a plain enumeration, or a class such as `Vec<1>`.
template <class U>
concept Promotable = requires(U value) { requires std::is_arithmetic_v<decltype(+value)>; };

template <class U, class Otherwise>
struct Promotion {
    using Type = Otherwise;
};
template <Promotable U, class Otherwise>
struct Promotion<U, Otherwise> {
    using Type = std::conditional_t<std::is_arithmetic_v<U>, U, decltype(+std::declval<U&>())>;
};

/// The built-in number that `U` is or stands for, and else `Otherwise`.
template <class U, class Otherwise>
using NumberOf = typename Promotion<U, Otherwise>::Type;

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
