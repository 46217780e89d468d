// Conversions to and from any mdspan: the standard's, the reference implementation's or CUDA's. Include yours.
#pragma once

#include <ferry/version.hpp>

#include <ferry/core/hide_macros.hpp>
#ifndef FERRY_DETAIL_REFUSED

#include <ferry/memory/strided_view.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {

/// An mdspan of rank 1 to 8 over plain pointers.
template <class M>
concept Mdspan = requires(M const& md) {
    typename M::extents_type;
    typename M::mapping_type;
    { md.data_handle() } -> std::convertible_to<typename M::element_type*>;
    md.stride(0);
    requires M::rank() >= 1 && M::rank() <= maxRank;
};

namespace detail {

/// The host may not call CUDA's `device_accessor`. Only its name tells, as no header of CUDA's is included here.
template <class Accessor>
constexpr bool isCudaDeviceAccessor() {
    std::string_view const name = __PRETTY_FUNCTION__;
    return name.find("= cuda::") != std::string_view::npos && name.find("device_accessor<") != std::string_view::npos;
}

/// `Reference` is a true reference to an `Element`, even with `restrict`, which the standard's traits do not see
/// through.
template <class Reference, class Element>
concept RefersTo = requires(Reference (*get)(), void (*take)(Element const volatile&)) { take(get()); };

/// Throws unless the accessor takes offset `i` to element `i` of the pointer. It compares addresses, and reads nothing.
template <class M>
void requirePlainAccessor(char const* call, M const& md) {
    using Accessor = typename M::accessor_type;
    using Pointer = typename M::element_type const*;
    constexpr bool refers = RefersTo<typename M::reference, typename M::element_type>;
    static_assert(refers, "ferry: this accessor gives values or proxies, and ferry would read the memory past it; use "
                          "one that gives plain references");
    if constexpr (refers && !isCudaDeviceAccessor<Accessor>()) {
        Pointer const data = md.data_handle();
        auto const count = static_cast<std::size_t>(md.mapping().required_span_size());
        // An accessor with state may hold a table, and is asked for every offset; a formula is sampled ever more
        // thinly.
        for (std::size_t n = 0; n < count; n += std::is_empty_v<Accessor> ? 1 + n / 8 : 1) {
            for (std::size_t const i : {n, count - 1 - n}) {
                if (__builtin_addressof(md.accessor().access(md.data_handle(), i)) != data + i) {
                    fail(ErrorCode::invalidArgument,
                         "%s: the accessor does not take offset %zu to that element of the pointer; use a plain one",
                         call, i);
                }
            }
        }
    }
}

template <class M>
struct MdspanLayout {
    static constexpr int rank = static_cast<int>(M::rank());

    typename M::element_type* first;
    Vec<rank> extent;
    Vec<rank> strides;
};

/// Where the elements of `md` really are. Throws where a pointer and strides cannot say that.
template <class M>
MdspanLayout<M> layoutOf(char const* call, M const& md) {
    constexpr int rank = MdspanLayout<M>::rank;
    MdspanLayout<M> layout{md.data_handle(), {}, Vec<rank>::all(1)};
    auto const offsetOf = [&]<int... D>(Vec<rank> const& position, std::integer_sequence<int, D...> /*all*/) {
        return static_cast<Index>(md.mapping()(static_cast<typename M::index_type>(position[D])...));
    };
    constexpr std::make_integer_sequence<int, rank> dimensions;
    bool const strided = md.is_strided();
    Index reach = 0;
    for (int d = 0; d < rank && strided; ++d) {
        layout.extent[d] = static_cast<Index>(md.extent(static_cast<std::size_t>(d)));
        if (d < rank - 1 || layout.extent[d] > 1) {
            layout.strides[d] = static_cast<Index>(md.stride(static_cast<std::size_t>(d)));
        }
        reach += (layout.extent[d] - 1) * layout.strides[d];
    }
    bool const empty = checkedProduct(call, layout.extent) == 0 || layout.first == nullptr;
    Index const start = empty ? 0 : offsetOf({}, dimensions);
    if (!strided || (!empty && offsetOf(layout.extent - 1, dimensions) != start + reach)) {
        fail(ErrorCode::invalidArgument, "%s: the mapping is not strided; copy the elements to one that is", call);
    }
    if (!empty) {
        detail::requirePlainAccessor(call, md);
        layout.first += start;
    }
    return layout;
}

/// A mapping with the extent of `span`, and with its strides if it takes any.
template <class Mapping, class T, int Rank, int... D>
Mapping mappingFor(StridedSpan<T, Rank> const& span, std::integer_sequence<int, D...> /*all*/) {
    using Number = typename Mapping::index_type;
    typename Mapping::extents_type const extents(static_cast<Number>(span.extent(D))...);
    if constexpr (requires(Mapping const& mapping) { Mapping(extents, mapping.strides()); }) {
        using Strides = decltype(std::declval<Mapping const&>().strides());
        return Mapping(extents, Strides{static_cast<Number>(detail::greater<Index>(span.strides()[D], 1))...});
    } else {
        return Mapping(extents);
    }
}

} // namespace detail

/// The elements of `md`, in whatever memory, as a `Span`; `adopt` makes a buffer of that. Throws `Error` unless the
/// mapping is strided, the last dimension is contiguous, and the accessor is plain: element `i` is `pointer[i]`.
template <Mdspan M>
Span<typename M::element_type, static_cast<int>(M::rank())> spanOf(M const& md) {
    auto const layout = detail::layoutOf("mdspan", md);
    return detail::checkedSpan("mdspan", layout.first, layout.extent, &layout.strides);
}

/// A view of an mdspan in host memory. Throws `Error` where `spanOf` does.
template <Mdspan M>
HostView<typename M::element_type, static_cast<int>(M::rank())> view(M const& md) {
    auto const span = ferry::spanOf(md);
    return ferry::view(span.data(), span.extent(), span.strides());
}

/// As `spanOf`, with any stride in the last dimension, as `layout_left` has; `adoptStrided` makes a buffer of that.
template <Mdspan M>
StridedSpan<typename M::element_type, static_cast<int>(M::rank())> stridedSpanOf(M const& md) {
    auto const layout = detail::layoutOf("mdspan", md);
    return detail::checkedStridedSpan("mdspan", layout.first, layout.extent, layout.strides);
}

/// A view of such an mdspan in host memory. Throws `Error` where `stridedSpanOf` does.
template <Mdspan M>
StridedView<typename M::element_type, static_cast<int>(M::rank())> stridedView(M const& md) {
    return detail::Internals::make<StridedView<typename M::element_type, static_cast<int>(M::rank())>>(
        ferry::stridedSpanOf(md), nullptr);
}

/// The elements of `span` as the mdspan type `M`. Throws `Error` where its extents, layout or accessor cannot describe
/// them.
template <Mdspan M, class T, int Rank>
M toMdspan(StridedSpan<T, Rank> const& span) {
    static_assert(M::rank() == Rank, "ferry: the ranks differ; name an mdspan type of the same rank");
    static_assert(sizeof(typename M::element_type) == sizeof(T), "ferry: the element types differ; name the same one");
    using Extents = typename M::extents_type;
    using Number = typename M::index_type;
    auto const refuse = [&](char const* why) {
        detail::fail(ErrorCode::invalidArgument, "toMdspan: %s the extent %s with the strides %s", why,
                     detail::AnyVec(span.extent()).text(), detail::AnyVec(span.strides()).text());
    };
    for (int d = 0; d < Rank; ++d) {
        std::size_t const fixed = Extents::static_extent(static_cast<std::size_t>(d));
        if ((fixed != ~std::size_t{0} && std::cmp_not_equal(fixed, span.extent(d))) ||
            !std::in_range<Number>(span.extent(d)) || !std::in_range<Number>(span.extent(d) * span.strides()[d]) ||
            (span.strides()[d] <= 0 && span.size() != 0 && span.extent(d) > 1)) {
            refuse("the type's extents cannot hold");
        }
    }
    if constexpr (requires { M::accessor_type::byte_alignment; }) {
        if (span.size() != 0 && reinterpret_cast<std::uintptr_t>(span.data()) % M::accessor_type::byte_alignment != 0) {
            refuse("the accessor promises more alignment than the memory has, for");
        }
    }
    M const result(span.data(),
                   detail::mappingFor<typename M::mapping_type>(span, std::make_integer_sequence<int, Rank>{}));
    auto const layout = detail::layoutOf("toMdspan", result);
    if (layout.first != span.data()) {
        refuse("the mapping adds an offset, and so would miss");
    }
    for (int d = 0; d < Rank && span.size() != 0; ++d) {
        if (span.extent(d) > 1 && layout.strides[d] != span.strides()[d]) {
            refuse("only layout_stride can describe");
        }
    }
    return result;
}

/// The same for a plain `Span`.
template <Mdspan M, class T, int Rank>
M toMdspan(Span<T, Rank> const& span) {
    return ferry::toMdspan<M>(StridedSpan<T, Rank>(span));
}

/// The same for a strided view or buffer. What is done through the result is not tracked.
template <Mdspan M, class T, int Rank, MemorySpace Space>
M toMdspan(StridedView<T, Rank, Space> const& source) {
    return ferry::toMdspan<M>(source.span());
}

/// The same for a view or buffer. What is done through the result is not tracked.
template <Mdspan M, class T, int Rank, MemorySpace Space>
M toMdspan(View<T, Rank, Space> const& source) {
    return ferry::toMdspan<M>(source.span());
}

} // namespace ferry::inline FERRY_DETAIL_ABI

#endif
#include <ferry/core/restore_macros.hpp>
