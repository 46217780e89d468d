// Algorithms on sequences: scans, sorts and filters.
#pragma once

#include <ferry/algorithm/reduce.hpp>

namespace ferry {
namespace detail {

template <class... R>
constexpr bool areSequences() {
    constexpr bool flatOnes = ((operandRank<R> == 1) && ...);
    static_assert(flatOnes, "ferry: scans, sorts and copyIf take rank 1; use reshape or slice");
    return flatOnes;
}

template <bool Exclusive, class Acc, class Dst, class Src, class Op>
void scan(Queue<Acc> const& queue, Dst&& dst, Src&& src, ValueOf<Dst> const& init, Op const& op, Location where) {
    if constexpr (areSequences<Dst, Src>() && widens<ValueOf<Src>, ValueOf<Dst>>() && launchable<Acc, Op>()) {
        AlgorithmCall<Acc> call(queue, Exclusive ? "exclusiveScan" : "inclusiveScan", where);
        auto const to = call.writes(std::forward<Dst>(dst));
        auto const from = call.reads(std::forward<Src>(src));
        call.requireInStep(to, from);
        if (to.span.size() != 0) {
            call.submit([out = to.span, in = from.span, init, op](backend::Target const& target, Scratch& scratch) {
                AlgorithmCall<Acc>::Algorithms::template scan<Exclusive>(target, scratch, out.data(), in.data(),
                                                                         in.size(), init, op);
            });
        }
    }
}

} // namespace detail

/// Sets `dst[i]` to `src[0]` up to `src[i]` combined with the associative `op`, in the type of `dst` and the order of
/// `queue`. `dst` may be `src`. Throws `Error` where the sizes differ, or they overlap otherwise.
template <Accelerator Acc, Operand Dst, Operand Src, class Op = Plus>
void inclusiveScan(Queue<Acc> const& queue, Dst&& dst, Src&& src, Op const& op = {},
                   detail::Location where = detail::Location::current()) {
    detail::scan<false>(queue, std::forward<Dst>(dst), std::forward<Src>(src), {}, op, where);
}

/// The same, of `init` and the elements before `src[i]`.
template <Accelerator Acc, Operand Dst, Operand Src, class Op = Plus>
void exclusiveScan(Queue<Acc> const& queue, Dst&& dst, Src&& src, detail::ValueOf<Dst> const& init, Op const& op = {},
                   detail::Location where = detail::Location::current()) {
    detail::scan<true>(queue, std::forward<Dst>(dst), std::forward<Src>(src), init, op, where);
}

/// Sorts `keys` by the strict weak order `compare`, in the order of `queue`. Equal keys may change places.
template <Accelerator Acc, Operand Keys, class Compare = Less>
void sort(Queue<Acc> const& queue, Keys&& keys, Compare const& compare = {},
          detail::Location where = detail::Location::current()) {
    if constexpr (detail::areSequences<Keys>() && detail::launchable<Acc, Compare>()) {
        detail::AlgorithmCall<Acc> call(queue, "sort", where);
        if (auto const span = call.writes(std::forward<Keys>(keys)).span; span.size() != 0) {
            call.submit([=](backend::Target const& target, detail::Scratch& scratch) {
                detail::AlgorithmCall<Acc>::Algorithms::sort(target, scratch, span.data(), span.size(), compare);
            });
        }
    }
}

/// Sorts `keys`, and moves `values` with them. Equal keys keep their order. Throws `Error` where the sizes differ or
/// the two overlap.
template <Accelerator Acc, Operand Keys, Operand Values, class Compare = Less>
void sortByKey(Queue<Acc> const& queue, Keys&& keys, Values&& values, Compare const& compare = {},
               detail::Location where = detail::Location::current()) {
    if constexpr (detail::areSequences<Keys, Values>() && detail::launchable<Acc, Compare>()) {
        detail::AlgorithmCall<Acc> call(queue, "sortByKey", where);
        auto const first = call.writes(std::forward<Keys>(keys));
        auto const second = call.writes(std::forward<Values>(values));
        detail::requireEqualExtents("sortByKey", second, first);
        detail::requireApart("sortByKey", second, first);
        if (first.span.size() != 0) {
            call.submit(
                [k = first.span, v = second.span, compare](backend::Target const& target, detail::Scratch& scratch) {
                    detail::AlgorithmCall<Acc>::Algorithms::sortByKey(target, scratch, k.data(), v.data(), k.size(),
                                                                      compare);
                });
        }
    }
}

/// Copies the elements of `src` for which `predicate` holds to the start of `dst`, in their order and as far as they
/// fit, and writes their full number to the one element of `count`. `predicate` may be called twice for an element.
/// Throws `Error` where `dst` overlaps `src`, or the type of `count` cannot hold the size of `src`.
template <Accelerator Acc, Operand Dst, Operand Count, Operand Src, class Predicate>
    requires std::integral<detail::ValueOf<Count>>
void copyIf(Queue<Acc> const& queue, Dst&& dst, Count&& count, Src&& src, Predicate const& predicate,
            detail::Location where = detail::Location::current()) {
    if constexpr (detail::areSequences<Dst, Src>() && detail::copyable<Dst, Src>() &&
                  detail::launchable<Acc, Predicate>()) {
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
        if (from.span.size() == 0) {
            call.submitValue(number, {});
            return;
        }
        call.submit([out = to.span, number, in = from.span, predicate](backend::Target const& target,
                                                                       detail::Scratch& scratch) {
            detail::AlgorithmCall<Acc>::Algorithms::copyIf(target, scratch, out, number, in, predicate);
        });
    }
}

/// The same, returning the full number. Waits for `queue`.
template <Accelerator Acc, Operand Dst, Operand Src, class Predicate>
Index copyIf(Queue<Acc> const& queue, Dst&& dst, Src&& src, Predicate const& predicate,
             detail::Location where = detail::Location::current()) {
    return detail::waitForValue<Index>(queue, "copyIf", where, [&](auto const& count) {
        ferry::copyIf(queue, std::forward<Dst>(dst), count, std::forward<Src>(src), predicate, where);
    });
}

} // namespace ferry
