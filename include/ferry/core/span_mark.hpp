// The empty bases of a Span, by which core/span_places.hpp finds it inside other objects.
#pragma once

#include <ferry/core/config.hpp>

// A namespace of their own, since the lookup of a user's unqualified calls looks into that of a base.
namespace ferry::inline FERRY_DETAIL_ABI::detail::marks {

/// Of a Span of this rank, or with 0 of any.
template <int Rank>
struct SpanRankMark {};

template <int Rank>
struct SpanRankMarks : SpanRankMark<0>, SpanRankMark<Rank> {};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::marks
