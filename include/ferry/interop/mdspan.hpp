// Conversions to and from any mdspan: the standard's, the reference implementation's or CUDA's. Include yours.
#pragma once

#include <ferry/memory/view.hpp>

namespace ferry {

/// An mdspan of rank 1 to 5 over plain pointers.
template <class M>
concept Mdspan = requires(M const& md) {
    typename M::extents_type;
    typename M::mapping_type;
    { md.data_handle() } -> std::convertible_to<typename M::element_type*>;
    md.stride(0);
    requires M::rank() >= 1 && M::rank() <= maxRank;
};

/// The elements of `md`, in whatever memory, as a `Span`; `adopt` makes a buffer of that. Throws `Error` unless the
/// last dimension is contiguous.
template <Mdspan M>
Span<typename M::element_type, static_cast<int>(M::rank())> spanOf(M const& md) {
    constexpr int rank = static_cast<int>(M::rank());
    Vec<rank> extent;
    Vec<rank> strides;
    for (int d = 0; d < rank; ++d) {
        extent[d] = static_cast<Index>(md.extent(static_cast<std::size_t>(d)));
        strides[d] = d == rank - 1 && extent[d] <= 1 ? 1 : static_cast<Index>(md.stride(static_cast<std::size_t>(d)));
    }
    return detail::checkedSpan<typename M::element_type, rank>("mdspan", md.data_handle(), extent, &strides);
}

/// A view of an mdspan in host memory. Throws `Error` unless the last dimension is contiguous.
template <Mdspan M>
HostView<typename M::element_type, static_cast<int>(M::rank())> view(M const& md) {
    auto const span = spanOf(md);
    return view(span.data(), span.extent(), span.strides());
}

/// The elements of `span` as the mdspan type `M`. Throws `Error` where its extents or layout cannot describe them.
template <Mdspan M, class T, int Rank>
M toMdspan(Span<T, Rank> const& span) {
    static_assert(M::rank() == Rank, "ferry: the ranks differ; name an mdspan type of the same rank");
    using Extents = typename M::extents_type;
    using Mapping = typename M::mapping_type;
    using Number = typename M::index_type;
    auto const refuse = [&](char const* why) {
        detail::fail(ErrorCode::invalidArgument, "toMdspan: %s the extent %s with the strides %s", why,
                     detail::AnyVec(span.extent()).text(), detail::AnyVec(span.strides()).text());
    };
    for (int d = 0; d < Rank; ++d) {
        std::size_t const fixed = Extents::static_extent(static_cast<std::size_t>(d));
        if ((fixed != ~std::size_t{0} && std::cmp_not_equal(fixed, span.extent(d))) ||
            !std::in_range<Number>(span.extent(d)) || !std::in_range<Number>(span.extent(d) * span.strides()[d]) ||
            (span.strides()[d] <= 0 && span.size() != 0)) {
            refuse("the type's extents cannot hold");
        }
    }
    M const result = [&]<int... D>(std::integer_sequence<int, D...> /*all*/) {
        Extents const extents(static_cast<Number>(span.extent(D))...);
        if constexpr (requires(Mapping const& mapping) { Mapping(extents, mapping.strides()); }) {
            using Strides = decltype(std::declval<Mapping const&>().strides());
            return M(span.data(),
                     Mapping(extents, Strides{static_cast<Number>(detail::greater<Index>(span.strides()[D], 1))...}));
        } else {
            return M(span.data(), Mapping(extents));
        }
    }(std::make_integer_sequence<int, Rank>{});
    for (int d = 0; d < Rank && span.size() != 0; ++d) {
        if (span.extent(d) > 1 && std::cmp_not_equal(result.stride(static_cast<std::size_t>(d)), span.strides()[d])) {
            refuse("only layout_stride can describe");
        }
    }
    return result;
}

/// The same for a view or buffer. What is done through the result is not tracked.
template <Mdspan M, class T, int Rank, MemorySpace Space>
M toMdspan(View<T, Rank, Space> const& source) {
    return toMdspan<M>(source.span());
}

} // namespace ferry
