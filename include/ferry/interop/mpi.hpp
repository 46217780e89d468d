// Messages between ranks, in queue order, from and to any views. Link ferry::mpi.
#pragma once

#include <ferry/version.hpp>

#include <ferry/core/hide_macros.hpp>
#ifndef FERRY_DETAIL_REFUSED

#include <ferry/ferry.hpp>
#include <ferry/interop/mpi_halo.hpp>
#include <ferry/interop/mpi_message.hpp>
#include <ferry/interop/mpi_order.hpp>
#include <ferry/interop/mpi_reduction.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {
namespace mpi {

/// Sends `src` to `toRank` and receives `dst` from `fromRank` at the same time, in the order of `queue`. Either rank
/// may be `MPI_PROC_NULL`. A message of the wrong size is an `Error` from the next wait.
template <Accelerator Acc, Operand Dst, Operand Src>
void sendReceive(Queue<Acc> const& queue, Communicator const& communicator, Dst&& dst, int fromRank, Src&& src,
                 int toRank, int tag, detail::Location where = detail::Location::current()) {
    detail::requireReceivable<Dst>();
    detail::Submission submission(detail::Internals::of(queue), "sendReceive", where);
    auto const to = detail::bindOperand(submission, std::forward<Dst>(dst), Acc::usesHostMemory);
    auto const from = detail::bindOperand(submission, std::forward<Src>(src), Acc::usesHostMemory);
    detail::Region const in = to;
    detail::Region const out = from;
    detail::submitExchange(submission, communicator, &in, fromRank, &out, toRank, tag);
}

/// Sends `src` to `toRank`, in the order of `queue`. As with `MPI_Send`, the queue may stand until it is received.
template <Accelerator Acc, Operand Src>
void send(Queue<Acc> const& queue, Communicator const& communicator, Src&& src, int toRank, int tag,
          detail::Location where = detail::Location::current()) {
    detail::Submission submission(detail::Internals::of(queue), "send", where);
    auto const from = detail::bindOperand(submission, std::forward<Src>(src), Acc::usesHostMemory);
    detail::Region const out = from;
    detail::submitExchange(submission, communicator, nullptr, MPI_PROC_NULL, &out, toRank, tag);
}

/// Receives `dst` from `fromRank`, in the order of `queue`. A message of the wrong size is an `Error` from the next
/// wait.
template <Accelerator Acc, Operand Dst>
void receive(Queue<Acc> const& queue, Communicator const& communicator, Dst&& dst, int fromRank, int tag,
             detail::Location where = detail::Location::current()) {
    detail::requireReceivable<Dst>();
    detail::Submission submission(detail::Internals::of(queue), "receive", where);
    auto const to = detail::bindOperand(submission, std::forward<Dst>(dst), Acc::usesHostMemory);
    detail::Region const in = to;
    detail::submitExchange(submission, communicator, &in, fromRank, nullptr, MPI_PROC_NULL, tag);
}

/// The operations of `allReduce`.
template <class Op>
concept Reduction = std::same_as<Op, Plus> || std::same_as<Op, Minimum> || std::same_as<Op, Maximum>;

/// Sets each element of `dst` to `op` of that element of `src` on all ranks, in the order of `queue`. `dst` may be
/// `src`. All ranks make their calls in one order, which is kept even across queues. `op` means what it does in
/// `reduce`: a number wins over NaN, and `Plus` of bool is "or".
template <Accelerator Acc, Operand Dst, Operand Src, Reduction Op = Plus>
    requires Number<detail::ValueOf<Src>>
void allReduce(Queue<Acc> const& queue, Communicator const& communicator, Dst&& dst, Src&& src, Op /*op*/ = {},
               detail::Location where = detail::Location::current()) {
    if constexpr (detail::copyable<Dst, Src>() && detail::accumulatesWell<Op, detail::ValueOf<Src>>()) {
        using T = detail::ValueOf<Src>;
        detail::Submission submission(detail::Internals::of(queue), "allReduce", where);
        auto const to = detail::bindOperand(submission, std::forward<Dst>(dst), Acc::usesHostMemory);
        auto const from = detail::bindOperand(submission, std::forward<Src>(src), Acc::usesHostMemory);
        detail::requireEqualExtents("allReduce", to, from);
        if (to.box() != from.box()) {
            detail::requireApart("allReduce", to, from);
        }
        detail::Ref<detail::MpiChannel> const channel = detail::Internals::of(communicator);
        // Libraries that send device memory still combine on the host, in some of their algorithms or in all.
        detail::Wire const receiving(submission, to, detail::MpiPath::staged);
        detail::Wire const sending(submission, from, detail::MpiPath::staged);
        detail::Ref<detail::Operation> const operation = detail::prepareMessage(
            submission, receiving, sending, [channel](detail::Box const& in, detail::Box const& out) {
                detail::MpiReduction<Op, T> const reduction;
                channel->allReduce(in, out, reduction.type, sizeof(T), reduction.op);
            });
        detail::CollectiveOrder::applyTo(submission, channel);
        submission.submit(operation);
    }
}

} // namespace mpi
} // namespace ferry::inline FERRY_DETAIL_ABI

#endif
#include <ferry/core/restore_macros.hpp>
