// How a CPU's loop gives the look-ups in a table offsets of 32 bits. g++ gathers by those without the processor's help,
// while offsets of 64 bits mostly keep the loop scalar.
//
// A loop that has found a Span to be small puts a mark in the place of its last stride, which no offset uses. A
// subscript heeds the mark only where the compiler sees it, so there is no test at run time.
#pragma once

#include <ferry/core/vec.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Stands for a last stride of 1, and says that `offsetsFitInt`.
inline constexpr Index smallSpanMark = INT64_MIN;

/// Narrower elements are not gathered.
template <class T, int Rank>
inline constexpr bool mayBeTable = FERRY_DETAIL_NARROWS_LOOK_UPS && Rank > 1 && std::is_arithmetic_v<T> &&
                                   (sizeof(T) == 4 || sizeof(T) == 8);

/// Whether they do, and each of their terms, for indices from minus the extent up to the extent.
template <int... D>
FERRY_DETAIL_INLINE inline bool offsetsFitInt(Index const* extent, Index const* strides,
                                              std::integer_sequence<int, D...> /*all*/) {
    constexpr int last = sizeof...(D) - 1;
    using Size = std::uint64_t; // a product can wrap only where a factor is too large by itself
    Size const reach = (... + (Size(extent[D]) * Size(D < last ? strides[D] : 1)));
    return (reach | ... | Size(extent[D] | (D < last ? strides[D] : 1))) <= INT32_MAX;
}

#if FERRY_DETAIL_NARROWS_LOOK_UPS

/// Whether the compiler has found `fact` to hold. Unlike `__builtin_constant_p`, this is answered before short loops
/// are unrolled, so the branch that is not taken does not count against their size.
FERRY_DETAIL_INLINE FERRY_FN inline bool isKnownEarly(bool fact) {
    return __builtin_object_size(&"."[fact ? 0 : 1], 2) == 2;
}

/// Indices that are all known to be tiny count through weights, in loops whose offsets short_loops.hpp spares.
template <class... Int>
FERRY_DETAIL_INLINE FERRY_FN inline bool isLookUp(Index lastStride, Int... indices) {
    return detail::isKnownEarly(lastStride == smallSpanMark) &&
           !detail::isKnownEarly((... & int{static_cast<unsigned>(indices) < 8}) != 0);
}

template <int Rank, int... D, class... Int>
FERRY_DETAIL_INLINE FERRY_FN inline int offsetInTable(Vec<Rank> const& strides,
                                                      std::integer_sequence<int, D...> /*all*/, Int... indices) {
    return (... + (static_cast<int>(indices) * (D + 1 < Rank ? static_cast<int>(strides[D]) : 1)));
}

#endif

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
