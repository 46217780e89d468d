// Copies and fills on a SYCL queue: one row by the runtime, and all else by ferry's kernel.
#pragma once

#include <ferry/backend/sycl/api.hpp>

#if FERRY_DETAIL_SYCL
#include <ferry/backend/gpu/move_words.hpp>
#include <ferry/backend/sycl/threads.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp {

struct MoveKernel {
    gpu::Move move;

    void operator()(::sycl::nd_item<3> item) const {
        gpu::moveWords<Threads>(move, static_cast<unsigned>(item.get_local_id(2)),
                                static_cast<Index>(item.get_group(2)), static_cast<Index>(item.get_group_range(2)));
    }
};

/// The queue's device addresses both sides. Returns the event of the last command.
FERRY_DETAIL_OUTLINE inline ::sycl::event moveOn(::sycl::queue& queue, Transfer const& transfer) {
    auto const rowBytes = static_cast<std::size_t>(transfer.to.rowBytes);
    if (gpu::setsBytes(transfer)) {
        return queue.memset(transfer.to.data, transfer.pattern[0], rowBytes);
    }
    if (!transfer.fills() && transfer.to.rank == 0) {
        return queue.memcpy(transfer.to.data, transfer.from.data, rowBytes);
    }
    ::sycl::event last;
    gpu::eachMove(transfer, [&](gpu::Move const& move, unsigned blocks) {
        last = queue.parallel_for(rangeOf({1, 1, blocks}, {1, 1, gpu::Move::threads}), MoveKernel{move});
    });
    return last;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp
#endif
