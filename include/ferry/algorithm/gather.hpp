// Copies through a list of indices. Where nothing validates them, one that is out of range is passed over.
#pragma once

#include <ferry/algorithm/sequence.hpp>
#include <ferry/algorithm/validate.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <bool Gathers, class T, class I>
struct CopyIndexed {
    T* dst;
    T const* src;
    I const* indices;
    Index limit;

    FERRY_FN void operator()(Index i) const {
        auto const other = static_cast<Index>(indices[i]); // NOLINT(*-signed-char-misuse): it is a number
        if (static_cast<std::uint64_t>(other) < static_cast<std::uint64_t>(limit)) {
            dst[Gathers ? i : other] = src[Gathers ? other : i];
        }
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_KERNEL_CODE

namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

template <bool Gathers, class Acc, class T, class I>
void submitCopyIndexed(AlgorithmCall<Acc>& call, Bound<T, 1> const& to, Bound<T const, 1> const& from,
                       Bound<I const, 1> const& through) {
    char const* const verb = call.submission.caption.verb;
    if (Index const size = Gathers ? to.span.size() : from.span.size(); size != through.span.size()) {
        fail(ErrorCode::invalidArgument, "%s: the extents differ: there are %lld indices for the %lld elements of %s",
             verb, static_cast<long long>(through.span.size()), static_cast<long long>(size),
             Gathers ? "the destination" : "the source");
    }
    detail::requireApart(verb, to, from);
    if (!Gathers || to.box() != through.box()) {
        detail::requireApart(verb, to, through);
    }
    CopyIndexed<Gathers, Stored<T>, I> const copy{detail::asStored(to.span.data()), detail::asStored(from.span.data()),
                                                  through.span.data(), Gathers ? from.span.size() : to.span.size()};
    if (through.span.size() != 0) {
        call.submit([copy, all = through.span](auto const& steps) {
            detail::validateIndices(steps, Gathers ? Numbers::gatherIndices : Numbers::scatterIndices, all, copy.limit);
            steps.forEach(all.extent(), copy);
        });
    }
}

template <bool Gathers, class Acc, class Dst, class Src, class Indices>
void copyIndexed(Queue<Acc> const& queue, Dst&& dst, Src&& src, Indices&& indices, Location where) {
    if constexpr (areSequences<Dst, Src, Indices>() && copyable<Dst, Src>()) {
        AlgorithmCall<Acc> call(queue, Gathers ? "gather" : "scatter", where);
        auto const to = call.writes(std::forward<Dst>(dst));
        auto const from = call.reads(std::forward<Src>(src));
        auto const through = call.reads(std::forward<Indices>(indices));
        detail::submitCopyIndexed<Gathers>(call, to, from, through);
    }
}

} // namespace detail

/// Sets `dst[i]` to `src[indices[i]]`, in the order of `queue`. `dst` may be `indices`. Throws `Error` where their
/// sizes differ, or `dst` overlaps anything otherwise.
template <Accelerator Acc, Operand Dst, Operand Src, Operand Indices>
    requires std::integral<detail::ValueOf<Indices>>
void gather(Queue<Acc> const& queue, Dst&& dst, Src&& src, Indices&& indices,
            detail::Location where = detail::Location::current()) {
    detail::copyIndexed<true>(queue, std::forward<Dst>(dst), std::forward<Src>(src), std::forward<Indices>(indices),
                              where);
}

/// Sets `dst[indices[i]]` to `src[i]`, in the order of `queue`. An index may be repeated only with equal values. Throws
/// `Error` where the sizes of `src` and `indices` differ, or `dst` overlaps either.
template <Accelerator Acc, Operand Dst, Operand Src, Operand Indices>
    requires std::integral<detail::ValueOf<Indices>>
void scatter(Queue<Acc> const& queue, Dst&& dst, Src&& src, Indices&& indices,
             detail::Location where = detail::Location::current()) {
    detail::copyIndexed<false>(queue, std::forward<Dst>(dst), std::forward<Src>(src), std::forward<Indices>(indices),
                               where);
}

} // namespace ferry::inline FERRY_DETAIL_ABI
