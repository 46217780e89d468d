// Positions and ranges as text.
#pragma once

#include <ferry/core/error.hpp>
#include <ferry/core/range.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

template <int N>
std::string textOf(Vec<N> const& vec) {
    return N == 1 ? detail::format("%lld", static_cast<long long>(vec[0])) : std::string(AnyVec(vec).text());
}

template <int N>
std::string textOf(Range<N> const& range) {
    return detail::format("[%s, %s)", detail::textOf(range.begin).c_str(), detail::textOf(range.end).c_str());
}

/// A Vec of rank 1 is printed as the Index that it converts to.
template <class T>
inline constexpr bool printsAsText = rankOf<T> > 1;
template <int N>
inline constexpr bool printsAsText<Range<N>> = true;

} // namespace detail

/// Prints a `Vec` as `{2, 3}` and a `Range` as `[{0, 0}, {2, 3})`, to any output stream. An overload of the user's own
/// is preferred.
template <class Stream, class T>
    requires(detail::printsAsText<T> && requires(Stream& stream) { stream.rdbuf(); })
Stream& operator<<(Stream& stream, T const& value) {
    stream << detail::textOf(value).c_str();
    return stream;
}

} // namespace ferry::inline FERRY_DETAIL_ABI
