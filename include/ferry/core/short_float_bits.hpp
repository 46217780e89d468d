// Conversions between the built-in numbers and the bits of floats of 16 bits.
#pragma once

#include <ferry/core/scalar.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// The conversions of a format with `Digits` binary digits, in steps that are all exact, so that no rounding mode and
/// no flushing of subnormals changes them. Cases are chosen by masks, which lets loops vectorise.
template <int Digits>
class PortableConversions {
public:
    FERRY_FN static constexpr float widen(std::uint16_t bits) {
        if constexpr (sameRangeAsFloat) {
            return __builtin_bit_cast(float, std::uint32_t{bits} << 16U);
        } else {
            constexpr std::int32_t rebias = (127 - bias) * unit;
            constexpr float leastSubnormal = 1.0F / (1 << (bias - 1 + fraction));
            std::int32_t const size = bits & 0x7FFF;
            std::int32_t const normal = (size << dropped) + rebias + (below(infinity - 1, size) & rebias);
            auto const subnormal = __builtin_bit_cast(std::int32_t, static_cast<float>(size) * leastSubnormal);
            std::int32_t const number = choose(below(size, 1 << fraction), subnormal, normal) | (bits & 0x8000) << 16;
            return __builtin_bit_cast(float, choose(below(infinity, size), INT32_MAX, number));
        }
    }

    FERRY_FN static constexpr std::uint16_t narrow(float value) {
        auto const bits = static_cast<std::int32_t>(bitsOf(value));
        std::int32_t const size = bits & INT32_MAX;
        std::int32_t const scaled = least(size - (127 - bias) * unit, overflow);
        return finish(sameRangeAsFloat ? scaled : denormalised(scaled), bits, below(0x7F800000, size));
    }

    /// In words of 32 bits, for which every vector unit has instructions.
    FERRY_FN static constexpr std::uint16_t narrow(double value) {
        std::uint64_t const bits = bitsOf(value);
        auto const high = static_cast<std::int32_t>(bits >> 32U);
        auto const low = static_cast<std::uint32_t>(bits);
        auto const rest =
            static_cast<std::int32_t>(low >> 29U) | (below(0, static_cast<std::int32_t>(low & 0x1FFFFFFFU)) & 1);
        std::int32_t const size = high & INT32_MAX;
        std::int32_t const rebiased = size - ((1023 - bias) << 20);
        std::int32_t const clamped = -least(-least(rebiased, overflow / 8), (Digits + 1) << 20);
        return finish(denormalised(clamped * 8 + rest), high, below(0x7FF00000, size | (below(0, rest) & 1)));
    }

private:
    static constexpr int fraction = Digits - 1;
    static constexpr int dropped = 23 - fraction;
    static constexpr int bias = Scalar<ShortFloat<Digits>>::maxExponent - 1;
    static constexpr bool sameRangeAsFloat = bias == 127;
    static constexpr auto infinity = static_cast<std::int32_t>(Encoding<ShortFloat<Digits>>::infinity);

    // A "scaled" magnitude has this format's exponent, which may be negative, above a fraction of 23 bits.
    static constexpr std::int32_t unit = 1 << 23;
    static constexpr std::int32_t overflow = infinity << dropped;

    /// All ones where `a < b`, and else zero.
    FERRY_FN static constexpr std::int32_t below(std::int32_t a, std::int32_t b) { return (a - b) >> 31; }

    FERRY_FN static constexpr std::int32_t choose(std::int32_t mask, std::int32_t yes, std::int32_t no) {
        return (yes & mask) | (no & ~mask);
    }

    FERRY_FN static constexpr std::int32_t least(std::int32_t a, std::int32_t b) { return choose(below(a, b), a, b); }

    /// Hiding the bits keeps a loop scalar, so it is done only where it is needed.
    template <class T>
    FERRY_FN static constexpr typename Encoding<T>::Bits bitsOf(T value) {
        return FERRY_DETAIL_SEES_FLOATS_IN_BITS ? Encoding<T>::of(value)
                                                : __builtin_bit_cast(typename Encoding<T>::Bits, value);
    }

    /// Shifts a magnitude that is too small to be normal to the exponent 0. Truncating a float does that, since SSE has
    /// no shift by a count for each lane. The bits that it could lose are first gathered into one that it keeps.
    FERRY_FN static constexpr std::int32_t denormalised(std::int32_t scaled) {
        constexpr std::int32_t lost = (1 << Digits) - 1;
        std::int32_t const tiny = below(scaled >> 23, 1);
        std::int32_t const gathered = (scaled | ((scaled & lost) + lost)) & ~lost & tiny;
        return choose(tiny, static_cast<std::int32_t>(__builtin_bit_cast(float, gathered + 149 * unit)), scaled);
    }

    FERRY_FN static constexpr std::uint16_t finish(std::int32_t scaled, std::int32_t sign, std::int32_t isNaN) {
        std::int32_t const rounded = (scaled + (1 << (dropped - 1)) - 1 + (scaled >> dropped & 1)) >> dropped;
        return static_cast<std::uint16_t>(choose(isNaN, 0x7FFF, rounded | (sign >> 16 & 0x8000)));
    }
};

/// The same results, by a GPU's instructions where it has them.
template <int Digits>
struct NativeConversions : PortableConversions<Digits> {
    using Portable = PortableConversions<Digits>;
    using Portable::narrow;

#if FERRY_DETAIL_PTX
    FERRY_FN static float widen(std::uint16_t bits) {
        if constexpr (Digits == 11) {
            float value;
            asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
            return value;
        } else {
            return Portable::widen(bits);
        }
    }

    FERRY_FN static std::uint16_t narrow(float value) {
        std::uint16_t bits;
        if constexpr (Digits == 11) {
            asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
        } else if constexpr (FERRY_DETAIL_PTX >= 800) {
            asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
        } else {
            bits = Portable::narrow(value);
        }
        return bits;
    }
#elif FERRY_DETAIL_AMDGCN // its instructions keep the sign and payload of a NaN
    FERRY_FN static float widen(std::uint16_t bits) {
        if constexpr (Digits == 11) {
            auto const number =
                __builtin_bit_cast(std::int32_t, static_cast<float>(__builtin_bit_cast(_Float16, bits)));
            return __builtin_bit_cast(float, (bits & 0x7FFF) > 0x7C00 ? INT32_MAX : number);
        } else {
            return Portable::widen(bits);
        }
    }

    FERRY_FN static std::uint16_t narrow(float value) {
        if constexpr (Digits == 11) {
            asm("" : "+v"(value)); // or the arithmetic before would be fused with the conversion, and round once
            auto const bits = __builtin_bit_cast(std::uint16_t, static_cast<_Float16>(value));
            return detail::isNaN(value) ? std::uint16_t{0x7FFF} : bits;
        } else {
            return Portable::narrow(value);
        }
    }
#endif
};

/// A float or a double that rounds to `Digits` digits as the integer `value` does. Where digits have to go, the last
/// one that stays is set if any of them was, so that no tie arises.
template <int Digits, class T>
FERRY_FN constexpr auto integerForRounding(T value) {
    if constexpr (sizeof(T) <= 2) {
        return static_cast<float>(value);
    } else if constexpr (Digits == 11) { // what lies beyond becomes infinite in any case
        constexpr T bound = 1 << 16;
        constexpr T floor = std::numeric_limits<T>::is_signed ? T{0} - bound : T{0};
        return static_cast<float>(static_cast<std::int32_t>(value > bound ? bound : value > floor ? value : floor));
    } else if constexpr (sizeof(T) <= 4) {
        return static_cast<double>(value);
    } else {
        double scale = 1;
        for (; value >> 52 != 0 && !(std::numeric_limits<T>::is_signed && ~value >> 52 == 0); scale *= 0x1p16) {
            value = value >> 16 | ((value & 0xFFFF) != 0 ? 1 : 0);
        }
        return static_cast<double>(static_cast<std::int64_t>(value)) * scale;
    }
}

/// The same for a float that is wider than a double.
template <class T>
constexpr double wideFloatForRounding(T value) {
    using Double = Encoding<double>;
    if (__builtin_is_constant_evaluated() && (value > 0x1p200 || value < -0x1p200)) { // overflow is no constant
        return value > 0 ? 0x1p200 : -0x1p200;
    }
    std::uint64_t bits = Double::of(static_cast<double>(value));
    if ((bits & ~Double::sign) < Double::infinity) {
        bits &= ~std::uint64_t{1};
        T const even = __builtin_bit_cast(double, bits);
        if (value != even) {
            bits = (value > even) == (bits < Double::sign) ? bits + 1 : bits - 1;
        }
    }
    return __builtin_bit_cast(double, bits);
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
