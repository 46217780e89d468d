// Half and BFloat16.
#pragma once

#include <ferry/core/short_float_bits.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

/// Also the integers of 128 bits, which `std::integral` leaves out without the GNU extensions.
template <class T>
concept AnyInteger = !std::is_class_v<T> && std::numeric_limits<T>::is_integer;

template <class T>
concept WideFloat = std::floating_point<T> && (std::same_as<T, long double> || sizeof(T) > sizeof(double));

} // namespace detail

/// A float that is stored in 16 bits, with `Digits` binary digits: `Half` or `BFloat16`. It widens to `float`, in which
/// its arithmetic and comparisons are done. Conversions give the same bits on every back end.
template <int Digits>
class ShortFloat {
    static_assert(Digits == 11 || Digits == 8, "ferry: the floats of 16 bits are Half and BFloat16");

public:
    /// Uninitialised, like a float; `Half{}` is zero.
    ShortFloat() = default;

    /// The value that is nearest to a number, and the even one of two. Every NaN gets the bits 0x7FFF.
    template <class T>
        requires(!std::same_as<T, ShortFloat> && !detail::WideFloat<T> &&
                 (detail::AnyInteger<T> || detail::Promotable<T>))
    FERRY_FN constexpr ShortFloat(T value) : bits_(nearest(static_cast<detail::NumberOf<T, T>>(value))) {}

    /// The same for a `long double`, on the host.
    template <detail::WideFloat T>
    constexpr ShortFloat(T value) : bits_(nearest(detail::wideFloatForRounding(value))) {}

    /// The same number.
    FERRY_FN constexpr operator float() const {
        return __builtin_is_constant_evaluated() ? Portable::widen(bits_) : Native::widen(bits_);
    }

    /// The value with this encoding.
    FERRY_FN static constexpr ShortFloat fromBits(std::uint16_t bits) {
        ShortFloat result{};
        result.bits_ = bits;
        return result;
    }

    /// The encoding: the sign, the exponent and the fraction, from the highest bit down.
    FERRY_FN constexpr std::uint16_t bits() const { return bits_; }

    /// Adds as a float would, and rounds the result.
    template <detail::Promotable T, class R = decltype(0.0F + detail::NumberOf<T, T>{})>
    FERRY_FN constexpr ShortFloat& operator+=(T other) {
        return *this = static_cast<R>(*this) + static_cast<R>(other);
    }
    /// Subtracts likewise.
    template <detail::Promotable T, class R = decltype(0.0F + detail::NumberOf<T, T>{})>
    FERRY_FN constexpr ShortFloat& operator-=(T other) {
        return *this = static_cast<R>(*this) - static_cast<R>(other);
    }
    /// Multiplies likewise.
    template <detail::Promotable T, class R = decltype(0.0F + detail::NumberOf<T, T>{})>
    FERRY_FN constexpr ShortFloat& operator*=(T other) {
        return *this = static_cast<R>(*this) * static_cast<R>(other);
    }
    /// Divides likewise.
    template <detail::Promotable T, class R = decltype(0.0F + detail::NumberOf<T, T>{})>
    FERRY_FN constexpr ShortFloat& operator/=(T other) {
        return *this = static_cast<R>(*this) / static_cast<R>(other);
    }

    /// Adds 1.
    FERRY_FN constexpr ShortFloat& operator++() { return *this += 1; }
    /// Subtracts 1.
    FERRY_FN constexpr ShortFloat& operator--() { return *this -= 1; }
    /// Adds 1, and returns the value before.
    FERRY_FN constexpr ShortFloat operator++(int) {
        ShortFloat const before = *this;
        ++*this;
        return before;
    }
    /// Subtracts 1, and returns the value before.
    FERRY_FN constexpr ShortFloat operator--(int) {
        ShortFloat const before = *this;
        --*this;
        return before;
    }

private:
    using Portable = detail::PortableConversions<Digits>;
    using Native = detail::NativeConversions<Digits>;

    template <class T>
    FERRY_FN static constexpr std::uint16_t nearest(T value) {
        if constexpr (detail::AnyInteger<T>) {
            return nearest(detail::integerForRounding<Digits>(value));
        } else if constexpr (detail::WideFloat<T>) {
            return ShortFloat(value).bits_;
        } else {
            auto const number = static_cast<std::conditional_t<sizeof(T) <= sizeof(float), float, double>>(value);
            return __builtin_is_constant_evaluated() ? Portable::narrow(number) : Native::narrow(number);
        }
    }

    std::uint16_t bits_;
};

/// IEEE 754's binary16, with the layout of `__half`: 11 binary digits, and numbers up to 65,504.
using Half = ShortFloat<11>;

/// The upper half of a float, with the layout of `__nv_bfloat16`: 8 binary digits, and the range of a float.
using BFloat16 = ShortFloat<8>;

} // namespace ferry::inline FERRY_DETAIL_ABI

/// \cond
template <int Digits>
struct std::numeric_limits<ferry::ShortFloat<Digits>> : std::numeric_limits<float> {
private:
    using T = ferry::ShortFloat<Digits>;
    using Encoding = ferry::detail::Encoding<T>;

public:
    // NOLINTBEGIN(readability-identifier-naming)
    static constexpr bool is_iec559 = Digits == 11;
    static constexpr int digits = Digits;
    static constexpr int digits10 = Digits == 11 ? 3 : 2;
    static constexpr int max_digits10 = Digits == 11 ? 5 : 4;
    static constexpr int max_exponent = ferry::detail::Scalar<T>::maxExponent;
    static constexpr int min_exponent = 3 - max_exponent;
    static constexpr int max_exponent10 = Digits == 11 ? 4 : 38;
    static constexpr int min_exponent10 = Digits == 11 ? -4 : -37;

    FERRY_FN static constexpr T min() noexcept { return T::fromBits(Encoding::leastNormal); }
    FERRY_FN static constexpr T max() noexcept { return T::fromBits(Encoding::infinity - 1); }
    FERRY_FN static constexpr T lowest() noexcept { return T::fromBits(Encoding::sign + Encoding::infinity - 1); }
    FERRY_FN static constexpr T epsilon() noexcept { return 1.0F / Encoding::leastNormal; }
    FERRY_FN static constexpr T round_error() noexcept { return 0.5F; }
    FERRY_FN static constexpr T infinity() noexcept { return T::fromBits(Encoding::infinity); }
    FERRY_FN static constexpr T quiet_NaN() noexcept { return T::fromBits(0x7FFF); }
    FERRY_FN static constexpr T signaling_NaN() noexcept { return T::fromBits(Encoding::infinity + 1); }
    FERRY_FN static constexpr T denorm_min() noexcept { return T::fromBits(1); }
    // NOLINTEND(readability-identifier-naming)
};
/// \endcond
