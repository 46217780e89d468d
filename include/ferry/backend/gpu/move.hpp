// Copies and fills on a stream: by the copy engines where they are good at it, and else by one kernel.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/current_device.hpp>
#include <ferry/backend/gpu/move_words.hpp>
#include <ferry/backend/gpu/threads.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

template <class = void>
__global__ void __launch_bounds__(gpu::Move::threads) moveWords(gpu::Move const move) {
    gpu::moveWords<Threads>(move, threadIdx.x, blockIdx.x, gridDim.x);
}

#if FERRY_DETAIL_GPU_HOST
using gpu::addresses;

FERRY_DETAIL_OUTLINE inline void moveByKernel(RawStream stream, Transfer const& transfer) {
    gpu::eachMove(transfer, [&](gpu::Move& move, unsigned blocks) {
        void* arguments[] = {&move};
        FERRY_DETAIL_CALL(LaunchKernel, reinterpret_cast<void const*>(moveWords<>), dim3(blocks),
                          dim3(gpu::Move::threads), arguments, 0, stream);
    });
}

/// The device is current.
FERRY_DETAIL_OUTLINE inline void moveOnStream(backend::Driver& device, RawStream stream, Transfer const& transfer) {
    Box const& to = transfer.to;
    if (gpu::setsBytes(transfer)) {
        FERRY_DETAIL_CALL(MemsetAsync, to.data, static_cast<unsigned char>(transfer.pattern[0]),
                          static_cast<std::size_t>(to.rowBytes), stream);
        return;
    }
    if (transfer.fills()) {
        moveByKernel(stream, transfer);
        return;
    }
    Box const& from = transfer.from;
    int const inner = greater(to.rank - 1, 0);
    auto const isPitch = [&](Index stride) { return stride >= to.rowBytes && stride < 0x7FFFFFFF; };
    bool const planar = to.rank > 0 && isPitch(to.stride[inner]) && isPitch(from.stride[inner]);
    Index const rowsPerCall = planar ? to.extent[inner] : 1;
    int const onDevice =
        (transfer.toPlace.kind == MemoryKind::device ? 1 : 0) + (transfer.fromPlace.kind == MemoryKind::device ? 1 : 0);
    // Between two places on the host, the runtime's own copy would block.
    bool const byEngine =
        onDevice != 0 && (to.rank == 0 || (onDevice == 1 && to.rowBytes >= 512 &&
                                           (to.rows() == rowsPerCall || rowsPerCall * to.rowBytes >= 1 << 20)));
    if (!byEngine && addresses(device, transfer.toPlace) && addresses(device, transfer.fromPlace)) {
        moveByKernel(stream, transfer);
        return;
    }
    auto const width = static_cast<std::size_t>(to.rowBytes);
    for (Index row = 0; row < to.rows(); row += rowsPerCall) {
        if (planar) {
            FERRY_DETAIL_CALL(Memcpy2DAsync, to.row(row), static_cast<std::size_t>(to.stride[inner]), from.row(row),
                              static_cast<std::size_t>(from.stride[inner]), width,
                              static_cast<std::size_t>(rowsPerCall), FERRY_DETAIL_API(MemcpyDefault), stream);
        } else {
            FERRY_DETAIL_CALL(MemcpyAsync, to.row(row), from.row(row), width, FERRY_DETAIL_API(MemcpyDefault), stream);
        }
    }
}
#endif

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_BOOKKEEPING
#endif
