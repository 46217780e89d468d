// Launches over a count that only the device knows.
#pragma once

#include <ferry/kernel/launch.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI {

/// The extent that `upTo` makes.
template <std::integral Count, MemorySpace Space>
struct UpTo {
    View<Count const, 1, Space> count; ///< One element, read when the kernel runs.
    Over<1> capacity;                  ///< The most positions that are visited.
};

/// An extent for `forEach`: the value in `count` when the kernel runs, and at most `capacity`. Throws `Error` unless
/// `count` has one element.
template <class Count, MemorySpace Space>
    requires std::integral<Count>
UpTo<std::remove_const_t<Count>, Space> upTo(View<Count, 1, Space> const& count, Over<1> const& capacity) {
    if (capacity.range().begin != Vec<1>{}) {
        detail::fail(ErrorCode::invalidArgument, "upTo: the capacity is a number, and not a Range");
    }
    if (count.size() != 1) {
        detail::fail(ErrorCode::invalidArgument, "upTo: the count has %lld elements, and must have 1",
                     static_cast<long long>(count.size()));
    }
    return {count, capacity};
}

namespace detail {
template <class Count, class Kernel, class... Args>
struct BelowCount {
    FERRY_FN void operator()(Index i, Span<Count const> count, Kernel const& kernel, Args const&... args) const {
        if (count[0] > 0 && static_cast<std::uint64_t>(i) < static_cast<std::uint64_t>(count[0])) {
            detail::callAt(kernel, Vec{i}, args...);
        }
    }
};

template <class Acc, class Count, class Kernel, class... Args>
void submitCounted(Submission& submission, Over<1> const& capacity, Span<Count const> count, Kernel const& kernel,
                   Args const&... args) {
    detail::requireIndicesHold<Kernel, Args...>(submission, capacity.range());
    if constexpr (Searches<Acc>) {
        detail::requireInReach<Acc>(submission, kernel, args...);
    }
    detail::submitForEach<Acc>(submission, capacity, BelowCount<Count, Kernel, Args...>{}, count, kernel, args...);
}
} // namespace detail

/// `forEach` over a count that earlier work of the queue may have written, with no wait in between.
template <Accelerator Acc, std::integral Count, MemorySpace Space, class Kernel, class... Args>
void forEach(Queue<Acc> const& queue, UpTo<Count, Space> const& extent, Kernel&& kernel, Args&&... args) {
    using Found = detail::LoopFault<Acc, 1, detail::Received<Acc, Kernel>, detail::Received<Acc, Args>...>;
    if constexpr (!std::is_void_v<Found>) {
        detail::refuse(Found{});
    } else {
        detail::Submission submission(detail::Internals::of(queue), "forEach", extent.capacity.options.where);
        submission.caption.describe<Kernel>(detail::Subject::kernel);
        detail::Converter<Acc> const convert(submission);
        detail::submitCounted<Acc>(submission, extent.capacity, convert(extent.count),
                                   convert.callable(std::forward<Kernel>(kernel)),
                                   convert(std::forward<Args>(args))...);
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_KERNEL_CODE
