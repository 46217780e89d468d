// The functions of `math` for which widening a Half or a BFloat16 would not do.
#pragma once

#include <ferry/core/short_float.hpp>

#include <cmath>

namespace ferry::inline FERRY_DETAIL_ABI::math {

/// The neighbour of `from` among the values of its own 16 bits.
template <int Digits, class U>
    requires detail::Arithmetic<U>
FERRY_FN constexpr ShortFloat<Digits> nexttoward(ShortFloat<Digits> from, U to) {
    using T = ShortFloat<Digits>;
    using Common = decltype(to + 0.0);
    if (detail::isNaN(from) || detail::isNaN(to)) {
        return std::numeric_limits<T>::quiet_NaN();
    }
    if (static_cast<Common>(from) == static_cast<Common>(to)) {
        return to;
    }
    bool const down = static_cast<Common>(to) < static_cast<Common>(from);
    if (detail::Encoding<T>::magnitude(from) == 0) {
        return T::fromBits(down ? 0x8001 : 1);
    }
    return T::fromBits(static_cast<std::uint16_t>(from.bits() + (down == (from.bits() >= 0x8000) ? 1 : -1)));
}

/// The same: the next float would round back to `from`.
template <int Digits, class U>
    requires detail::Arithmetic<U>
FERRY_FN constexpr ShortFloat<Digits> nextafter(ShortFloat<Digits> from, U to) {
    return math::nexttoward(from, to);
}

/// `modf` with the whole part in the type of `x`.
template <int Digits>
FERRY_FN float modf(ShortFloat<Digits> x, ShortFloat<Digits>* whole) {
    float wide = 0;
    float const rest = ::modff(x, &wide);
    *whole = wide;
    return rest;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::math
