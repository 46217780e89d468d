// Algorithms on sequences: scans, sorts and filters.
#pragma once

#include <ferry/algorithm/reduce.hpp>
#include <ferry/algorithm/sorting.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

template <class... R>
constexpr bool areSequences() {
    constexpr bool flatOnes = ((operandRank<R> == 1) && ...);
    static_assert(flatOnes, "ferry: scans, sorts and copyIf take rank 1; use reshape or slice");
    return flatOnes;
}

template <bool Exclusive, class Acc, class Dst, class Src, class Op>
void scan(Queue<Acc> const& queue, Dst&& dst, Src&& src, Stored<ValueOf<Dst>> const& init, Op&& op, Location where) {
    using T = ValueOf<Dst>;
    AlgorithmCall<Acc> call(queue, Exclusive ? "exclusiveScan" : "inclusiveScan", where);
    using Converted = decltype(call.callable(std::forward<Op>(op)));
    if constexpr (areSequences<Dst, Src>() && widens<ValueOf<Src>, T>() && appliesTo<Acc, Converted, T, T>()) {
        auto const to = call.writes(std::forward<Dst>(dst));
        auto const from = call.reads(std::forward<Src>(src));
        call.requireInStep(to, from);
        auto const combine = detail::onStored<Stored<T>, T>(call.callable(std::forward<Op>(op)));
        if (to.span.size() != 0) {
            call.submit([out = detail::asStored(to.span.data()), in = from.span, init, combine](auto const& steps) {
                steps.template scan<Exclusive>(out, in.data(), in.size(), init, combine);
            });
        }
    }
}

template <class Acc, class K, class V, class Compare>
void submitSort(AlgorithmCall<Acc>& call, Span<K> keys, V* values, Compare const& compare) {
    if constexpr (appliesTo<Acc, Compare, K, K>()) {
        if (keys.size() != 0) {
            call.submit([keys, values, order = detail::onStored<bool, K>(compare)](auto const& steps) {
                sorting::sort(steps, detail::asStored(keys.data()), detail::asStored(values), keys.size(), order);
            });
        }
    }
}

template <class Acc, class T, class Count, class Predicate>
void submitCopyIf(AlgorithmCall<Acc>& call, Span<T> dst, Count* count, Span<T const> src, Predicate const& predicate) {
    if constexpr (appliesTo<Acc, Predicate, T>()) {
        if (src.size() == 0) {
            call.submitValue(count, {});
            return;
        }
        call.submit([=, test = OnStored<bool, Predicate>{predicate}](auto const& steps) {
            steps.copyIf(Span<Stored<T>>(detail::asStored(dst.data()), dst.size()), count,
                         Span<Stored<T> const>(detail::asStored(src.data()), src.size()), test);
        });
    }
}

} // namespace detail

/// Sets `dst[i]` to `src[0]` up to `src[i]` combined with the associative `op`, in the type of `dst` and the order of
/// `queue`. `dst` may be `src`. Throws `Error` where the sizes differ, or they overlap otherwise.
template <Accelerator Acc, Operand Dst, Operand Src, class Op = Plus>
void inclusiveScan(Queue<Acc> const& queue, Dst&& dst, Src&& src, Op&& op = {},
                   detail::Location where = detail::Location::current()) {
    detail::scan<false>(queue, std::forward<Dst>(dst), std::forward<Src>(src), {}, std::forward<Op>(op), where);
}

/// The same, of `init` and the elements before `src[i]`.
template <Accelerator Acc, Operand Dst, Operand Src, class Op = Plus>
void exclusiveScan(Queue<Acc> const& queue, Dst&& dst, Src&& src, detail::Exact<detail::ValueOf<Dst>> const& init,
                   Op&& op = {}, detail::Location where = detail::Location::current()) {
    detail::scan<true>(queue, std::forward<Dst>(dst), std::forward<Src>(src),
                       detail::Stored<detail::ValueOf<Dst>>(detail::exactValue(init, "exclusiveScan")),
                       std::forward<Op>(op), where);
}

/// Sorts `keys` by the strict weak order `compare`, in the order of `queue`. Equal keys may change places. Any other
/// `compare` leaves them in some order, with none lost.
template <Accelerator Acc, Operand Keys, class Compare = Less>
void sort(Queue<Acc> const& queue, Keys&& keys, Compare&& compare = {},
          detail::Location where = detail::Location::current()) {
    if constexpr (detail::areSequences<Keys>()) {
        detail::AlgorithmCall<Acc> call(queue, "sort", where);
        detail::submitSort(call, call.writes(std::forward<Keys>(keys)).span, static_cast<detail::NoValues*>(nullptr),
                           call.callable(std::forward<Compare>(compare)));
    }
}

/// Sorts `keys`, and moves `values` with them. Equal keys keep their order. Throws `Error` where the sizes differ or
/// the two overlap.
template <Accelerator Acc, Operand Keys, Operand Values, class Compare = Less>
void sortByKey(Queue<Acc> const& queue, Keys&& keys, Values&& values, Compare&& compare = {},
               detail::Location where = detail::Location::current()) {
    if constexpr (detail::areSequences<Keys, Values>()) {
        detail::AlgorithmCall<Acc> call(queue, "sortByKey", where);
        auto const first = call.writes(std::forward<Keys>(keys));
        auto const second = call.writes(std::forward<Values>(values));
        detail::requireEqualExtents("sortByKey", second, first);
        detail::requireApart("sortByKey", second, first);
        detail::submitSort(call, first.span, second.span.data(), call.callable(std::forward<Compare>(compare)));
    }
}

/// Copies the elements of `src` for which `predicate` holds to the start of `dst`, in their order and as far as they
/// fit, and writes their full number to the one element of `count`. `predicate` may be called twice for an element.
/// Throws `Error` where `dst` overlaps `src`, or the type of `count` cannot hold the size of `src`.
template <Accelerator Acc, Operand Dst, Operand Count, Operand Src, class Predicate>
    requires std::integral<detail::ValueOf<Count>>
void copyIf(Queue<Acc> const& queue, Dst&& dst, Count&& count, Src&& src, Predicate&& predicate,
            detail::Location where = detail::Location::current()) {
    if constexpr (detail::areSequences<Dst, Src>() && detail::copyable<Dst, Src>()) {
        detail::AlgorithmCall<Acc> call(queue, "copyIf", where);
        auto const to = call.writes(std::forward<Dst>(dst));
        auto* const number = call.scalar(std::forward<Count>(count));
        auto const from = call.reads(std::forward<Src>(src));
        detail::requireApart("copyIf", to, from);
        if (static_cast<std::uint64_t>(from.span.size()) >
            static_cast<std::uint64_t>(std::numeric_limits<detail::ValueOf<Count>>::max())) {
            detail::fail(ErrorCode::invalidArgument, "copyIf: the type of the count cannot hold %lld; use ferry::Index",
                         static_cast<long long>(from.span.size()));
        }
        detail::submitCopyIf(call, to.span, number, from.span, call.callable(std::forward<Predicate>(predicate)));
    }
}

/// The same, returning the full number. Waits for `queue`.
template <Accelerator Acc, Operand Dst, Operand Src, class Predicate>
Index copyIf(Queue<Acc> const& queue, Dst&& dst, Src&& src, Predicate&& predicate,
             detail::Location where = detail::Location::current()) {
    return detail::waitForValue<Index>(queue, "copyIf", where, [&](auto const& count) {
        ferry::copyIf(queue, std::forward<Dst>(dst), count, std::forward<Src>(src), std::forward<Predicate>(predicate),
                      where);
    });
}

} // namespace ferry::inline FERRY_DETAIL_ABI
