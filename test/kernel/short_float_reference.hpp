// Checks of Half and BFloat16 against the definition of their formats, at each value and beside each tie.
#pragma once

#include <ferry/kernel/math.hpp>

namespace test::shortFloats {

/// The magnitude that the encoding stands for, where infinity counts as the next power of two.
template <class T>
FERRY_FN double definedValue(int size) {
    constexpr int one = 1 << (std::numeric_limits<T>::digits - 1);
    constexpr int shift = std::numeric_limits<T>::min_exponent - std::numeric_limits<T>::digits;
    return size < one ? ferry::math::ldexp(size, shift) : ferry::math::ldexp(one + size % one, size / one - 1 + shift);
}

/// The float or double that lies `steps` encodings further from zero.
template <class F>
FERRY_FN F moved(F x, int steps) {
    using Bits = std::conditional_t<sizeof(F) == 4, std::int32_t, std::int64_t>;
    return ferry::detail::bitCast<F>(ferry::detail::bitCast<Bits>(x) + steps);
}

/// How many of a tie and its two neighbours do not go where they should. `bits` is the encoding nearer to zero.
template <class T, class U>
FERRY_FN int wrongAtTie(int bits, U before, U tie, U after) {
    return (T(before).bits() != bits) + (T(tie).bits() != bits + bits % 2) + (T(after).bits() != bits + 1);
}

/// The number of wrong conversions at the encoding `bits`, and at the tie beyond it.
template <class T>
FERRY_FN int wrongAround(int bits) {
    using ferry::detail::bitCast;
    constexpr int infinity = std::numeric_limits<T>::digits == 11 ? 0x7C00 : 0x7F80;
    int const size = bits & 0x7FFF;
    int const sign = bits < 0x8000 ? 1 : -1;
    float const wide = T::fromBits(static_cast<std::uint16_t>(bits));
    if (size >= infinity) {
        int const expected = size > infinity ? 0x7FFF : bits;
        auto const special = static_cast<std::int64_t>(bits >> 15) << 63 | std::int64_t{0x7FF} << 52;
        return (T(wide).bits() != expected) + (T(bitCast<double>(special + size - infinity)).bits() != expected) +
               (T(sign * 1e300).bits() != (bits & 0x8000) + infinity) + (T(sign * 1e-300).bits() != (bits & 0x8000));
    }
    double const tie = sign * (definedValue<T>(size) + definedValue<T>(size + 1)) / 2;
    int wrong = (T(wide).bits() != bits) + wrongAtTie<T>(bits, moved(tie, -1), tie, moved(tie, 1));
    if (definedValue<T>(size) >= 0x1p-126) { // a program may flush what is less
        auto const single = static_cast<float>(tie);
        wrong += (static_cast<double>(wide) != sign * definedValue<T>(size)) +
                 wrongAtTie<T>(bits, moved(single, -1), single, moved(single, 1));
    }
    if (sign * tie > 4096 && sign * tie < 0x1p63) {
        auto const whole = static_cast<std::int64_t>(tie);
        wrong += wrongAtTie<T>(bits, whole - sign, whole, whole + sign);
    }
    if (sign * tie > 4096 && sign * tie < 0x1p31) {
        auto const whole = static_cast<int>(tie);
        wrong += wrongAtTie<T>(bits, whole - sign, whole, whole + sign);
    }
    if (tie > 4096 && tie < 0x1p64) {
        auto const whole = static_cast<std::uint64_t>(tie);
        wrong += wrongAtTie<T>(bits, whole - 1, whole, whole + 1);
    }
    return wrong;
}

/// The same for every `step`th encoding, and with the types that only the host has.
template <class T>
int wrongConversions(int step) {
    int wrong = 0;
    for (int bits = 0; bits < 65536; bits += step) {
        wrong += wrongAround<T>(bits);
#if !FERRY_DETAIL_DEVICE_PASS
        int const size = bits & 0x7FFF;
        if (size <= std::numeric_limits<T>::max().bits()) {
            long double const tie = (definedValue<T>(size) + definedValue<T>(size + 1)) / (size == bits ? 2 : -2);
            wrong += (T(std::nextafter(tie, 0.0L)).bits() != bits) + (T(tie).bits() != bits + bits % 2) +
                     (T(std::nextafter(tie, 2 * tie)).bits() != bits + 1);
            if (std::fabs(tie) > 4096 && std::fabs(tie) < 0x1p127) {
                auto const whole = __extension__ static_cast<__int128>(tie);
                int const sign = size == bits ? 1 : -1;
                wrong += wrongAtTie<T>(bits, whole - sign, whole, whole + sign);
            }
        }
#endif
    }
    return wrong;
}

} // namespace test::shortFloats
