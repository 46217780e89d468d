// The exchange of halos between the blocks of a Cartesian grid of ranks.
#pragma once

#include <ferry/interop/mpi_message.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

/// Checks all dimensions, so that a call is refused before its first message.
inline void requireHalo(MpiChannel const& channel, Region const& field, AnyVec const& width) {
    int topology = MPI_UNDEFINED;
    checkMpi(MPI_Topo_test(channel.comm, &topology), "MPI_Topo_test");
    if (topology != MPI_CART) {
        fail(ErrorCode::invalidArgument,
             "exchangeHalo: the communicator is not Cartesian; make it from one of MPI_Cart_create");
    }
    int dimensions = 0;
    checkMpi(MPI_Cartdim_get(channel.comm, &dimensions), "MPI_Cartdim_get");
    if (dimensions != width.rank()) {
        fail(ErrorCode::invalidArgument,
             "exchangeHalo: the communicator has %d dimensions and the field %d; give it one rank in each that is not "
             "shared out",
             dimensions, width.rank());
    }
    for (int d = 0; d < dimensions; ++d) {
        if (width[d] < 0 || width[d] > field.extent[d] / 3) {
            fail(
                ErrorCode::invalidArgument,
                "exchangeHalo: a width of %s does not fit %s, which has the extent %s; that must hold the halo at both "
                "ends, and at least as much between them",
                width.text(), Resource::describe(field.allocation).c_str(), field.extent.text());
        }
    }
}

/// Moves one face of every block to the next block in `dimension`, where `direction` is 1 or -1. A face spans the halos
/// of the other dimensions, so a corner reaches its place in one move for each.
template <class T, int Rank>
void submitHaloShift(Submission& submission, mpi::Communicator const& communicator, Bound<T, Rank> const& field,
                     Vec<Rank> const& width, int dimension, int direction, int tag) {
    MpiChannel const& channel = *Internals::of(communicator);
    detail::requireHalo(channel, field, width);
    int from = MPI_PROC_NULL;
    int to = MPI_PROC_NULL;
    checkMpi(MPI_Cart_shift(channel.comm, dimension, direction, &from, &to), "MPI_Cart_shift");
    channel.requirePeer(submission.caption.verb, to, tag);
    Index const depth = width[dimension];
    if (depth == 0 || (from == MPI_PROC_NULL && to == MPI_PROC_NULL)) {
        return;
    }
    auto const face = [&](Index start) {
        Vec<Rank> offset;
        Vec<Rank> extent = field.span.extent();
        offset[dimension] = direction > 0 ? start : extent[dimension] - depth - start;
        extent[dimension] = depth;
        return Region(Bound<T, Rank>{field.span.subView(offset, extent), field.allocation});
    };
    Region const in = face(0);
    Region const out = face(field.span.extent(dimension) - 2 * depth);
    detail::submitExchange(submission, communicator, &in, from, &out, to, tag);
}

} // namespace detail

namespace mpi {

/// Fills the halo of `field`, corners too, from the neighbours in a Cartesian `communicator`, in the order of `queue`.
/// `field` includes the halo, which is `width[d]` deep at both ends of dimension `d`. All ranks make the call. Throws
/// `Error` where the communicator has other dimensions than the field, or the halo is deeper than the block inside it.
template <Accelerator Acc, Operand Field>
void exchangeHalo(Queue<Acc> const& queue, Communicator const& communicator, Field&& field,
                  std::type_identity_t<Vec<detail::operandRank<Field>>> const& width, int tag,
                  detail::Location where = detail::Location::current()) {
    detail::requireReceivable<Field>();
    static_assert(!detail::TemporaryRange<Field>,
                  "ferry: the halo of a temporary container would be lost; pass a named one, or a buffer");
    for (int dimension = 0; dimension < detail::operandRank<Field>; ++dimension) {
        for (int const direction : {1, -1}) {
            detail::Submission submission(detail::Internals::of(queue), "exchangeHalo", where);
            detail::submitHaloShift(submission, communicator,
                                    detail::bindOperand(submission, field, Acc::usesHostMemory), width, dimension,
                                    direction, tag);
        }
    }
}

} // namespace mpi
} // namespace ferry::inline FERRY_DETAIL_ABI
