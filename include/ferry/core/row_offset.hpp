// The sum of a row's offset and an index in it, in a form that every g++ vectorises rightly.
//
// Some versions read `table[-1]` for `table[x > 0]` in a vector loop: they look through the conversions and constant
// terms of an address, and take the comparison's mask of ones for the index. They stop at a shift. The analysis of
// loops does not, and the last passes take it out again, so contiguous and scalar accesses cost what they did.
#pragma once

#include <ferry/core/vec.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// `row + index`, for elements of type `T`.
template <class T>
FERRY_DETAIL_INLINE FERRY_FN constexpr Index offsetInRow(Index row, Index index) {
    if constexpr (std::is_scalar_v<T> && sizeof(T) == sizeof(void*)) { // for these the conversion is kept
        return row + index;
    } else {
        auto const bits = static_cast<std::size_t>(index); // g++ does not see that a signed shift rises evenly
        // A widened `int` that is no condition stays as it is, for the faster gathers with offsets of 32 bits. Doubles
        // tell of it by its form alone: in integers, a sum with a condition would pass too where its range fits.
        // NOLINTBEGIN(misc-const-correctness): for a constant, g++ would answer at once
        int widened = __builtin_constant_p(static_cast<double>(index) < static_cast<double>(static_cast<int>(index)));
        auto hide = static_cast<std::size_t>((widened ^ 1) | __builtin_constant_p(bits <= 1));
        // NOLINTEND(misc-const-correctness)
        return static_cast<Index>(static_cast<std::size_t>(row) + ((bits << hide) - bits * hide));
    }
}

/// `data + row + index`. The statements above count against the size up to which g++ unrolls a stencil's loop. So in
/// grids, where gathers mostly have offsets of 64 bits anyway, the shift is the one that turns elements into bytes.
template <int Rank, class T>
FERRY_DETAIL_INLINE FERRY_FN constexpr T* elementInRow(T* data, Index row, Index index) {
    if constexpr (Rank > 1 && (sizeof(T) == 2 || sizeof(T) == 4)) {
        if (!std::is_constant_evaluated()) {
            auto const bytes = static_cast<Index>(static_cast<std::size_t>(row + index) << (sizeof(T) / 2));
            void* const start = const_cast<std::remove_cv_t<T>*>(data);
            void* const element = static_cast<char*>(start) + bytes; // a cast from char* would set off -Wcast-align
            return static_cast<T*>(element);
        }
    }
    return data + detail::offsetInRow<T>(row, index);
}

/// `index * stride`, where the compiler may know the stride to be 1.
template <class T>
FERRY_DETAIL_INLINE FERRY_FN constexpr Index stridedOffset(Index index, Index stride) {
#if FERRY_DETAIL_MISREADS_CONDITIONS && !FERRY_DETAIL_DEVICE_PASS
    return detail::offsetInRow<T>(0, index) * stride;
#else
    return index * stride;
#endif
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
