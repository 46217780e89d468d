// Changing the extent of a buffer, and looking at one element.
#pragma once

#include <ferry/memory/array.hpp>
#include <ferry/memory/copy.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {

/// Points `buffer` at memory of `extent` from the pool of `queue`. In queue order it holds the elements that both
/// extents contain, and the others are uninitialised. Other handles keep the old memory. After an `Error`, so does
/// this.
template <Accelerator Acc, class T, int Rank, MemorySpace Space>
void resize(Queue<Acc> const& queue, Buffer<T, Rank, Space>& buffer, std::type_identity_t<Vec<Rank>> const& extent,
            detail::Location where = detail::Location::current()) {
    detail::Submission submission(detail::Internals::of(queue), "resize", where);
    detail::Bound<T, Rank> const old = detail::bindMemory(buffer);
    auto const fresh = detail::allocateBound<std::remove_const_t<T>>(
        old.allocation ? old.place() : detail::placeOf<Space, Acc>(submission.queue.driver), &submission.queue, extent,
        buffer.label(), "resize", where);
    Vec<Rank> common;
    for (int d = 0; d < Rank; ++d) {
        common[d] = detail::lesser(extent[d], old.span.extent(d));
    }
    if (old.allocation && old.allocation->written) {
        detail::submitCopy(submission, decltype(fresh){fresh.span.subView({}, common), fresh.allocation},
                           detail::Bound<T, Rank>{old.span.subView({}, common), old.allocation});
    }
    buffer = detail::fromBound<Buffer<T, Rank, Space>>(fresh);
}

/// The element of `source` at `position`, in any memory. Waits for `queue`. Throws `Error` where there is none.
template <Accelerator Acc, Operand Src>
detail::ValueOf<Src> valueAt(Queue<Acc> const& queue, Src&& source,
                             std::type_identity_t<Vec<detail::operandRank<Src>>> const& position,
                             detail::Location where = detail::Location::current()) {
    using T = detail::ValueOf<Src>;
    detail::Internals::of(queue).refuseCapture("valueAt");
    auto const result = ferry::allocate<T, PinnedMemory<Acc>>(queue, 1, "result", where);
    {
        detail::Submission submission(detail::Internals::of(queue), "valueAt", where);
        auto const all = detail::bindAny(submission, std::forward<Src>(source), Acc::usesHostMemory);
        detail::checkRegion("valueAt", position, std::remove_cvref_t<decltype(position)>::all(1), all.span.extent(),
                            all.allocation.get());
        detail::submitCopy(submission, detail::bindMemory(result),
                           detail::Bound<T const, 1>{{__builtin_addressof(all.span[position]), 1}, all.allocation});
    }
    queue.wait();
    return __builtin_bit_cast(T, result[0]);
}

} // namespace ferry::inline FERRY_DETAIL_ABI
