// As std::exchange, whose exception specification takes longer to compile than most functions that call it.
#pragma once

#include <ferry/core/config.hpp>

#include <type_traits>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Puts `value` in `place`, and returns what was there.
template <class T>
FERRY_DETAIL_INLINE inline T exchange(T& place, std::type_identity_t<T> value) {
    T old(static_cast<T&&>(place));
    place = static_cast<T&&>(value);
    return old;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
