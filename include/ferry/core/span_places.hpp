// Finds the Spans and Arrays inside any object at compile time, also among the captures of a lambda.
//
// Two objects of one type never share an address, even where the type is empty, and each Span has an empty base. Take a
// class with the same base at some offset, and the object as its only member. It has to move the object aside, and so
// grows, just where a Span lies at that offset.
#pragma once

#include <ferry/core/span.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Where a Span lies in an object: from the word `Start` on come its pointer, its extents and its strides.
template <int Start, int Rank>
struct SpanAt {};

template <class... At>
struct SpanPlaces {};

struct alignas(void*) Gap {};

template <int>
struct NumberedGap : Gap {};

/// \cond
/// Is empty, but has a `Gap` at each of its first words, so that the next one goes behind them.
template <int Words>
struct Gaps : Gaps<Words - 1>, NumberedGap<Words> {};
template <>
struct Gaps<0> {};
/// \endcond

template <int Rank>
struct MarkedGap : Gap, marks::SpanRankMark<Rank> {};

template <class T, int Start, int Rank>
struct Probe : Gaps<Start>, MarkedGap<Rank> {
    T object;
};

template <class T, int Start, int Rank>
inline constexpr bool hasMark = sizeof(Probe<T, Start, Rank>) != sizeof(T);

/// Looks from the word `Start` on, and there for ranks from `Rank` on. Rank 0 asks whether there is any.
template <class T, int Start, int Rank, class... Found>
constexpr auto findSpans() {
    constexpr int end = Start + 1 + 2 * (Rank == 0 ? 1 : Rank);
    if constexpr (alignof(T) < alignof(void*) || end * sizeof(void*) > sizeof(T)) {
        return SpanPlaces<Found...>{};
    } else if constexpr (!hasMark<T, Start, Rank>) {
        return detail::findSpans<T, (Rank == 0 ? Start + 1 : Start), (Rank == 0 ? 0 : Rank + 1), Found...>();
    } else if constexpr (Rank == 0) {
        return detail::findSpans<T, Start, 1, Found...>();
    } else {
        return detail::findSpans<T, end, 0, Found..., SpanAt<Start, Rank>>();
    }
}

template <class T>
struct SpanFinder {
    using Places = decltype(detail::findSpans<T, 0, 0>());
};
template <class T, int Rank>
struct SpanFinder<Span<T, Rank>> {
    using Places = SpanPlaces<SpanAt<0, Rank>>;
};

/// A union may hold something else in such a place, and a packed struct hides its Spans.
template <class T>
using SpansIn = typename SpanFinder<T>::Places;

/// How many of these Spans have at least this rank.
template <int Rank, class Places>
inline constexpr int spansOfRank = 0;
template <int Rank, int... Start, int... Ranks>
inline constexpr int spansOfRank<Rank, SpanPlaces<SpanAt<Start, Ranks>...>> = (0 + ... + int{Ranks >= Rank});

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
