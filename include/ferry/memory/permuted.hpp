// The same memory with its dimensions in another order, or with one of them fixed.
#pragma once

#include <ferry/memory/strided_array.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

// The strided type of each kind, at rank N.
template <int N, class T, int Rank>
StridedSpan<T, N> stridedKind(Span<T, Rank> const& source);
template <int N, class T, int Rank>
StridedSpan<T, N> stridedKind(StridedSpan<T, Rank> const& source);
template <int N, class T, int Rank, class Space>
StridedView<T, N, Space> stridedKind(View<T, Rank, Space> const& source);
template <int N, class T, int Rank, class Space>
StridedView<T, N, Space> stridedKind(StridedView<T, Rank, Space> const& source);
template <int N, class T, int Rank, class Space>
StridedBuffer<T, N, Space> stridedKind(Buffer<T, Rank, Space> const& source);
template <int N, class T, int Rank, class Space>
StridedBuffer<T, N, Space> stridedKind(StridedBuffer<T, Rank, Space> const& source);
template <int N, class T, int Rank, class Acc>
StridedArray<T, N, Acc> stridedKind(Array<T, Rank, Acc> const& source);
template <int N, class T, int Rank, class Acc>
StridedArray<T, N, Acc> stridedKind(StridedArray<T, Rank, Acc> const& source);

} // namespace detail

/// The `StridedSpan`, `StridedView`, `StridedBuffer` or `StridedArray` that goes with `V`, at rank `Rank`.
template <class V, int Rank = V::rank>
using Strided = decltype(detail::stridedKind<(Rank > 1 ? Rank : 1)>(std::declval<V const&>()));

namespace detail {

template <class V>
concept AnySpan = std::is_trivially_copyable_v<Strided<V>>;
template <class V>
concept AnyArray = !AnySpan<V> && std::is_nothrow_copy_constructible_v<Strided<V>>;
template <class V>
concept AnyView = !std::is_nothrow_copy_constructible_v<Strided<V>>;

template <class V>
auto stridedParts(V const& source) {
    return Internals::of(StridedView<typename V::Element, V::rank, typename V::Where>(source));
}

} // namespace detail

/// The elements of a view or buffer, where dimension `d` is dimension `order[d]` of `source`. Nothing is copied, and
/// the result for a buffer shares its allocation. Throws `Error` unless `order` names each dimension once.
template <detail::AnyView V>
Strided<V> permuted(V const& source, Vec<V::rank> const& order) {
    auto const parts = detail::stridedParts(source);
    return detail::Internals::make<Strided<V>>(detail::permutedSpan(parts.span, order), parts.allocation);
}

/// The same for an `Array`, in a kernel too.
template <detail::AnyArray V>
FERRY_FN Strided<V> permuted(V const& source, Vec<V::rank> const& order) {
    return Strided<V>(source).permuted(detail::Internals{}, order);
}

/// The same for a `Span`.
template <detail::AnySpan V>
FERRY_FN constexpr Strided<V> permuted(V const& source, Vec<V::rank> const& order) {
    return detail::permutedSpan(Strided<V>(source), order);
}

/// The elements of a view or buffer whose index in `dimension` is `i`, one rank lower. Nothing is copied, and the
/// result for a buffer shares its allocation. Throws `Error` where there is no such dimension or index.
template <detail::AnyView V>
Strided<V, V::rank - 1> sliceAlong(V const& source, Index dimension, Index i) {
    int const d = detail::checkedDimension<V::rank>(dimension);
    auto const parts = detail::stridedParts(source);
    detail::checkRegion("sliceAlong", Vec{i}, Vec{1}, Vec{source.extent(d)}, parts.allocation);
    return detail::Internals::make<Strided<V, V::rank - 1>>(detail::slicedSpan(parts.span, d, i), parts.allocation);
}

/// The same for an `Array`. In a kernel, `i` is checked under `FERRY_CHECK_BOUNDS`.
template <detail::AnyArray V>
FERRY_FN Strided<V, V::rank - 1> sliceAlong(V const& source, Index dimension, Index i) {
    return Strided<V>(source).sliced("sliceAlong", detail::checkedDimension<V::rank>(dimension), i);
}

/// The same for a `Span`, where `i` is checked under `FERRY_CHECK_BOUNDS`.
template <detail::AnySpan V>
FERRY_FN constexpr Strided<V, V::rank - 1> sliceAlong(V const& source, Index dimension, Index i) {
    return detail::slicedSpan(Strided<V>(source), detail::checkedDimension<V::rank>(dimension), i);
}

} // namespace ferry::inline FERRY_DETAIL_ABI
