// What fresh memory holds on Checked, and how to tell a value that came from it.
//
// As a float or a double it is a signalling NaN, which arithmetic makes quiet and otherwise keeps, even from one type
// to the other. As an integer it is over two billion, and small changes leave its upper bits. Those name the buffer.
#pragma once

#include <ferry/contract/work.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::checked {

using Word = std::uint64_t;
using LooseWord __attribute__((may_alias, aligned(1))) = Word;

struct Poison {
    static constexpr unsigned marks = 512;
    static constexpr unsigned ofShared = 1;
    static constexpr unsigned ofFreed = 3;
    static constexpr std::uint32_t window = 0x1FFF;

    /// Marks are odd, which those of infinity and of the usual NaNs are not.
    static constexpr unsigned markOfBuffer(unsigned serial) { return 5 + serial % 250 * 2; }

    static constexpr std::uint32_t single(unsigned mark) { return 0x7F80'10ABU | mark << 13U; }
    static constexpr std::uint32_t upperHalf(unsigned mark) { return 0x7FF0'0215U | mark << 10U; }

    /// 16-bit floats have no room for a mark.
    static constexpr Word pattern(unsigned mark, std::size_t alignment) {
        return alignment == 2 ? 0x7FFA'7FFA'7FFA'7FFAU
                              : Word{alignment == 4 ? single(mark) : upperHalf(mark)} << 32U | single(mark);
    }

    /// The mark of a NaN that was computed from poison, or 0. `bits` are a float, or the upper half of a double.
    static constexpr unsigned computedFrom(std::uint32_t bits) {
        bits &= 0x7FFF'FFFFU;
        unsigned const ofFloat = bits >> 13U & (marks - 1);
        unsigned const ofDouble = bits >> 10U & (marks - 1);
        return bits == (single(ofFloat) | 1U << 22U)       ? ofFloat
               : bits == (upperHalf(ofDouble) | 1U << 19U) ? ofDouble
                                                           : 0;
    }

    /// The mark of the poison that an integer is near, or 0.
    static constexpr unsigned near(std::uint32_t bits) { return bits >> 22U == 0x1FE ? bits >> 13U & (marks - 1) : 0; }
};

/// What Checked knows of memory that it allocated.
struct Layout final : Counted {
    Layout(AnyVec const& shape, std::size_t size, unsigned number, std::size_t alignment)
        : extent(shape), elementBytes(static_cast<Index>(size)), mark(number),
          poison(Poison::pattern(number, alignment)) {}

    AnyVec extent;
    Index elementBytes;
    unsigned mark;
    Word poison;
    Atomic<Index> writtenBytes{0};         // so many at the start are known to hold none of it
    Atomic<unsigned> sparseLaunches[31]{}; // by the hash of their source lines
};

/// Whether `bytes` at `place` all are still `poison`, which repeats from every multiple of 8. The host may be doing
/// atomics there.
__attribute__((no_sanitize("thread"))) inline bool holdsPoison(void const* place, Index bytes, Word poison) {
    auto const* const from = static_cast<unsigned char const*>(place);
    Index i = 0;
    while (i < bytes && from[i] == (poison >> reinterpret_cast<std::uintptr_t>(from + i) % 8 * 8 & 0xFFU)) {
        ++i;
    }
    return i == bytes;
}

/// Whether any four bytes of an allocation are still poison. All calls together read it only once.
__attribute__((no_sanitize("thread"))) inline bool isPartlyUnwritten(Box const& whole, Layout& layout) {
    using Half __attribute__((may_alias)) = std::uint32_t;
    Half const* const halves = reinterpret_cast<Half const*>(whole.data); // NOLINT(modernize-use-auto): the attribute
    Word const poison = layout.poison;
    Index i = layout.writtenBytes / 4;
    while (i < whole.rowBytes / 4 && halves[i] != static_cast<std::uint32_t>(poison >> i % 2 * 32)) {
        ++i;
    }
    layout.writtenBytes = 4 * i;
    return i < whole.rowBytes / 4;
}

/// `data` is aligned to 8 bytes.
inline void writePoison(std::byte* data, Index bytes, Word poison) {
    auto const size = static_cast<std::size_t>(bytes);
    std::memcpy(data, &poison, lesser(size, sizeof poison));
    for (std::size_t done = sizeof poison; done < size; done += lesser<std::size_t>(done, 16384)) {
        std::memcpy(data + done, data, lesser<std::size_t>(lesser(done, size - done), 16384));
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::checked
FERRY_DETAIL_END_BOOKKEEPING
