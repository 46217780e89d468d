// Sorts of many ranges of one sequence, each on its own.
#pragma once

#include <ferry/algorithm/portable/sort_segments.hpp>
#include <ferry/algorithm/sequence.hpp>
#include <ferry/algorithm/validate.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {
namespace sorting {

template <class Executor, class E, class I, class Compare>
void recordsInSegments(Steps<Executor> const& steps, E* data, SegmentBounds<I> const& bounds, Compare const& compare) {
    using Own = AlgorithmsOf<Executor>;
    if constexpr (requires { Own::sortSegments(steps.target, steps.scratch, data, bounds, compare); }) {
        Own::sortSegments(steps.target, steps.scratch, data, bounds, compare);
    } else {
        portable::sortSegments<Executor>(steps.target, steps.scratch, data, bounds, compare);
    }
}

template <class Executor, class K, class V, class I, class Compare>
void inSegments(Steps<Executor> const& steps, K* keys, V* values, SegmentBounds<I> const& bounds,
                Compare const& compare) {
    auto const sortRecords = [&](auto* records, auto const& order) {
        sorting::recordsInSegments(steps, records, bounds, order);
    };
    sorting::asSmall(steps, keys, values, bounds.size, compare,
                     [&](auto* smallKeys, auto* smallValues, auto const& order) {
                         sorting::asRecords(steps, smallKeys, smallValues, bounds.size, order, sortRecords);
                     });
}

} // namespace sorting

template <class Acc, class K, class V, class I, class Compare>
void submitSortSegments(AlgorithmCall<Acc>& call, Bound<K, 1> const& keys, V* values, Bound<I const, 1> const& offsets,
                        Compare const& compare) {
    if constexpr (appliesTo<Acc, Compare, K, K>()) {
        detail::requireApart(call.submission.caption.verb, keys, offsets);
        if (offsets.span.size() != 0) {
            call.submit([data = keys.span, values, at = offsets.span,
                         order = detail::onStored<bool, K>(compare)](auto const& steps) {
                detail::validateOffsets(steps, Numbers::sortedOffsets, at, data.size());
                if (data.size() > 1 && at.size() > 1) {
                    sorting::inSegments(steps, detail::asStored(data.data()), detail::asStored(values),
                                        SegmentBounds<I>{at.data(), at.size(), data.size()}, order);
                }
            });
        }
    }
}

} // namespace detail

/// Sorts each range of `keys` from `offsets[s]` up to `offsets[s + 1]` as `sort` does, in the order of `queue`. Other
/// elements stay as they are. Throws `Error` where the two overlap.
template <Accelerator Acc, Operand Keys, Operand Offsets, class Compare = Less>
    requires std::integral<detail::ValueOf<Offsets>>
void sortSegments(Queue<Acc> const& queue, Keys&& keys, Offsets&& offsets, Compare&& compare = {},
                  detail::Location where = detail::Location::current()) {
    if constexpr (detail::areSequences<Keys, Offsets>()) {
        detail::AlgorithmCall<Acc> call(queue, "sortSegments", where);
        auto const data = call.writes(std::forward<Keys>(keys));
        auto const bounds = call.reads(std::forward<Offsets>(offsets));
        detail::submitSortSegments(call, data, static_cast<detail::NoValues*>(nullptr), bounds,
                                   call.callable(std::forward<Compare>(compare)));
    }
}

/// The same, moving `values` with their keys. Equal keys keep their order. Throws `Error` where the sizes of `keys` and
/// `values` differ, or any two overlap.
template <Accelerator Acc, Operand Keys, Operand Values, Operand Offsets, class Compare = Less>
    requires std::integral<detail::ValueOf<Offsets>>
void sortSegmentsByKey(Queue<Acc> const& queue, Keys&& keys, Values&& values, Offsets&& offsets, Compare&& compare = {},
                       detail::Location where = detail::Location::current()) {
    if constexpr (detail::areSequences<Keys, Values, Offsets>()) {
        char const* const verb = "sortSegmentsByKey";
        detail::AlgorithmCall<Acc> call(queue, verb, where);
        auto const data = call.writes(std::forward<Keys>(keys));
        auto const moved = call.writes(std::forward<Values>(values));
        auto const bounds = call.reads(std::forward<Offsets>(offsets));
        detail::requireEqualExtents(verb, moved, data);
        detail::requireApart(verb, moved, data);
        detail::requireApart(verb, moved, bounds);
        detail::submitSortSegments(call, data, moved.span.data(), bounds,
                                   call.callable(std::forward<Compare>(compare)));
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI
