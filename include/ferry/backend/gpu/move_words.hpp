// The one kernel that copies and fills boxes on a GPU, in the widest words that their addresses allow.
#pragma once

#include <ferry/backend/gpu/launch_shape.hpp>
#include <ferry/contract/transfer.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu {

struct Move {
    static constexpr Index patternCapacity = 256;
    static constexpr int threads = 256; // in a block

    Box to;
    Box from;
    Index words = 0;
    Index wordsPerRow = 0;
    int wordBytes = 1;
    unsigned patternWords = 0; // 0 for a copy
    struct Pattern {
        Quad quads[patternCapacity / sizeof(Quad)];
    } pattern;
};

template <class Word>
FERRY_DETAIL_DEVICE void moveWord(std::byte* to, std::byte const* from) {
    *reinterpret_cast<Word*>(to) = *reinterpret_cast<Word const*>(from);
}

template <class Threads>
FERRY_DETAIL_DEVICE FERRY_DETAIL_INLINE inline void moveWords(Move const& move, unsigned thread, Index block,
                                                              Index blocks) {
    Quad* const pattern = Threads::template shared<Move::Pattern>()->quads;
    if (move.patternWords != 0) {
        if (thread < Move::patternCapacity / sizeof(Quad)) {
            pattern[thread] = move.pattern.quads[thread];
        }
        Threads::sync();
    }
    FERRY_DETAIL_ROLLED
    for (Index i = block * Move::threads + thread; i < move.words; i += blocks * Move::threads) {
        Index const row = move.to.rank == 0 ? 0 : i / move.wordsPerRow;
        Index const column = i - row * move.wordsPerRow;
        std::byte* const to = move.to.row(row) + column * move.wordBytes;
        std::byte const* const from = move.patternWords == 0 ? move.from.row(row) + column * move.wordBytes
                                                             : reinterpret_cast<std::byte*>(pattern) +
                                                                   column % move.patternWords * move.wordBytes;
        switch (move.wordBytes) {
        case 16:
            moveWord<Quad>(to, from);
            break;
        case 8:
            moveWord<std::uint64_t>(to, from);
            break;
        case 4:
            moveWord<std::uint32_t>(to, from);
            break;
        case 2:
            moveWord<std::uint16_t>(to, from);
            break;
        default:
            *to = *from;
        }
    }
}

#if !FERRY_DETAIL_NVCC_DEVICE_PASS
/// `pattern` is empty for a copy.
FERRY_DETAIL_OUTLINE inline Move planMove(Box const& to, Box const& from, std::string_view pattern) {
    Move move{to, from, 0, 0, 1, 0, {}};
    auto period = static_cast<Index>(pattern.size());
    while (period % 16 != 0 && 2 * period <= Move::patternCapacity) { // repeated, it may suit wider words
        period *= 2;
    }
    for (Index at = 0; at < period; at += static_cast<Index>(pattern.size())) {
        std::memcpy(reinterpret_cast<std::byte*>(&move.pattern) + at, pattern.data(), pattern.size());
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
    return move;
}

/// Calls `launch(move, blocks)` for what makes up `transfer`. A large element is filled a part at a time.
template <class Launch>
void eachMove(Transfer const& transfer, Launch const& launch) {
    auto const size = static_cast<Index>(transfer.pattern.size());
    for (Index at = 0; at < greater<Index>(size, 1); at += Move::patternCapacity) {
        Index const length = lesser(size - at, Move::patternCapacity);
        Box part = transfer.to;
        if (length != size) {
            part.extent[part.rank] = part.rowBytes / size;
            part.stride[part.rank++] = size;
            part.rowBytes = length;
            part.data += at;
        }
        Move move = planMove(part, transfer.fills() ? part : transfer.from,
                             {transfer.pattern.data() + at, static_cast<std::size_t>(length)});
        Index const wordsPerBlock = Index{Move::threads} * (move.words < 1 << 20 ? 1 : 4);
        launch(move, static_cast<unsigned>(lesser<Index>(ceilDiv(move.words, wordsPerBlock), 1 << 21)));
    }
}

/// Whether the vendor's memset can do `transfer`.
inline bool setsBytes(Transfer const& transfer) {
    return transfer.to.rank == 0 && transfer.toPlace.kind == MemoryKind::device && transfer.fillsOneByte();
}

/// Whether a kernel on `device` can address memory of this accelerator.
FERRY_DETAIL_OUTLINE inline bool addresses(backend::Driver& device, Place const& place) {
    return place.kind != MemoryKind::device || place.driver == &device || device.reaches(*place.driver);
}
#endif

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
FERRY_DETAIL_END_BOOKKEEPING
