// Copies and fills on a stream: by the copy engines where they are good at it, and else by one kernel.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/current_device.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

struct Move {
    static constexpr Index patternCapacity = 256;

    Box to;
    Box from;
    Index words = 0;
    Index wordsPerRow = 0;
    int wordBytes = 1;
    unsigned patternWords = 0; // 0 for a copy
    alignas(16) std::byte pattern[patternCapacity];
};

template <class Word>
__device__ void moveWord(std::byte* to, std::byte const* from) {
    *reinterpret_cast<Word*>(to) = *reinterpret_cast<Word const*>(from);
}

template <class = void>
__global__ void __launch_bounds__(256) moveWords(Move const move) {
    __shared__ uint4 pattern[Move::patternCapacity / 16];
    if (move.patternWords != 0) {
        if (threadIdx.x < Move::patternCapacity / 16) {
            pattern[threadIdx.x] = reinterpret_cast<uint4 const*>(move.pattern)[threadIdx.x];
        }
        __syncthreads();
    }
#pragma unroll 1
    for (Index i = Index{blockIdx.x} * 256 + threadIdx.x; i < move.words; i += Index{gridDim.x} * 256) {
        Index const row = move.to.rank == 0 ? 0 : i / move.wordsPerRow;
        Index const column = i - row * move.wordsPerRow;
        std::byte* const to = move.to.row(row) + column * move.wordBytes;
        std::byte const* const from = move.patternWords == 0 ? move.from.row(row) + column * move.wordBytes
                                                             : reinterpret_cast<std::byte*>(pattern) +
                                                                   column % move.patternWords * move.wordBytes;
        switch (move.wordBytes) {
        case 16:
            moveWord<uint4>(to, from);
            break;
        case 8:
            moveWord<uint2>(to, from);
            break;
        case 4:
            moveWord<unsigned>(to, from);
            break;
        case 2:
            moveWord<unsigned short>(to, from);
            break;
        default:
            *to = *from;
        }
    }
}

#if FERRY_DETAIL_GPU_HOST
/// `pattern` is empty for a copy.
FERRY_DETAIL_OUTLINE inline void moveByKernel(RawStream stream, Box const& to, Box const& from,
                                              std::string_view pattern) {
    Move move{to, from, 0, 0, 1, 0, {}};
    auto period = static_cast<Index>(pattern.size());
    while (period % 16 != 0 && 2 * period <= Move::patternCapacity) { // repeated, it may suit wider words
        period *= 2;
    }
    for (Index at = 0; at < period; at += static_cast<Index>(pattern.size())) {
        std::memcpy(move.pattern + at, pattern.data(), pattern.size());
    }
    auto bits =
        static_cast<Index>(reinterpret_cast<std::uintptr_t>(to.data) | reinterpret_cast<std::uintptr_t>(from.data));
    bits |= to.rowBytes | period | 16;
    for (int d = 0; d < to.rank; ++d) {
        bits |= to.stride[d] | from.stride[d];
    }
    move.wordBytes = static_cast<int>(bits & -bits);
    move.wordsPerRow = to.rowBytes / move.wordBytes;
    move.words = to.rows() * move.wordsPerRow;
    move.patternWords = static_cast<unsigned>(period / move.wordBytes);
    void* arguments[] = {&move};
    auto const blocks =
        static_cast<unsigned>(lesser<Index>(ceilDiv(move.words, move.words < 1 << 20 ? 256 : 1024), 1 << 21));
    FERRY_DETAIL_CALL(LaunchKernel, reinterpret_cast<void const*>(moveWords<>), dim3(blocks), dim3(256), arguments, 0,
                      stream);
}

FERRY_DETAIL_OUTLINE inline void fillOnStream(RawStream stream, Transfer const& fill) {
    auto const size = static_cast<Index>(fill.pattern.size());
    if (fill.to.rank == 0 && fill.toPlace.kind == MemoryKind::device && fill.fillsOneByte()) {
        FERRY_DETAIL_CALL(MemsetAsync, fill.to.data, static_cast<unsigned char>(fill.pattern[0]),
                          static_cast<std::size_t>(fill.to.rowBytes), stream);
        return;
    }
    for (Index at = 0; at < size; at += Move::patternCapacity) { // a large element is filled a part at a time
        Index const length = lesser(size - at, Move::patternCapacity);
        Box part = fill.to;
        if (length != size) {
            part.extent[part.rank] = part.rowBytes / size;
            part.stride[part.rank++] = size;
            part.rowBytes = length;
            part.data += at;
        }
        moveByKernel(stream, part, part,
                     fill.pattern.substr(static_cast<std::size_t>(at), static_cast<std::size_t>(length)));
    }
}

/// Whether a kernel on `device` can address memory of this accelerator.
FERRY_DETAIL_OUTLINE inline bool addresses(backend::Driver& device, Place const& place) {
    return place.kind != MemoryKind::device || place.driver == &device || device.reaches(*place.driver);
}

/// The device is current.
FERRY_DETAIL_OUTLINE inline void moveOnStream(backend::Driver& device, RawStream stream, Transfer const& transfer) {
    if (transfer.fills()) {
        fillOnStream(stream, transfer);
        return;
    }
    Box const& to = transfer.to;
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
        moveByKernel(stream, to, from, {});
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
