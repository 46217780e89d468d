// Copies and fills free of element types, and how the host carries them out.
#pragma once

#include <ferry/contract/driver.hpp>
#include <ferry/support/streaming.hpp>

#include <cstring>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

struct Transfer;

/// The bytes of one element. A std::span of them would add 1% to the time to compile a program.
struct Pattern : std::string_view {
    /// Refers to a copy of the bytes from now on.
    void moveTo(char const* copy) { std::string_view::operator=({copy, size()}); }

    /// `fillRange`, which only programs that fill compile.
    void (*fillOnHost)(Transfer const& fill, Index begin, Index end) = nullptr;
};

/// A copy between two boxes of one shape, or a fill of `to` with a repeated pattern.
struct Transfer {
    Box to;
    Place toPlace;
    Box from;
    Place fromPlace;
    Pattern pattern{};

    bool fills() const { return !pattern.empty(); }

    /// Whether this is a fill that memset can do.
    bool fillsOneByte() const {
        return fills() && std::memcmp(pattern.data(), pattern.data() + 1, pattern.size() - 1) == 0;
    }
};

/// Rows of a column are single elements, for which a call of memcpy costs more than the copy.
inline void copyRow(std::byte* to, void const* from, std::size_t bytes) {
    if (bytes == 4) {
        std::memcpy(to, from, 4);
    } else if (bytes == 8) {
        std::memcpy(to, from, 8);
    } else {
        std::memcpy(to, from, bytes);
    }
}

FERRY_DETAIL_OUTLINE inline void fillRow(std::byte* to, std::size_t bytes, std::string_view pattern) {
    copyRow(to, pattern.data(), pattern.size());
    // Doubles what is written until that is as large as fits the first-level cache, then repeats it.
    for (std::size_t done = pattern.size(), block = done; done < bytes;) {
        std::size_t const step = lesser(block, bytes - done);
        std::memcpy(to + done, to, step);
        done += step;
        block = done <= 16384 ? done : block;
    }
}

/// Repeats a block of about 16 KiB, which stays in the first-level cache.
FERRY_DETAIL_OUTLINE inline void fillRowStreaming(std::byte* to, std::size_t bytes, std::string_view pattern) {
    std::size_t const block = lesser(bytes, pattern.size() * greater<std::size_t>(256 / pattern.size(), 1) * 64);
    fillRow(to, block, pattern);
    for (std::size_t done = block; done < bytes; done += block) {
        streamBytes(to + done, to, lesser(block, bytes - done));
    }
}

/// Calls `visit(target, source, bytes)` for what each row has of the bytes from `begin` up to `end`, counted row-major.
template <class Visit>
FERRY_DETAIL_INLINE inline void visitRowBytes(Box const& to, Box const& from, Index begin, Index end,
                                              Visit const& visit) {
    int const inner = greater(to.rank - 1, 0);
    Index row = begin / to.rowBytes;
    Index column = begin % to.rowBytes;
    while (begin < end) {
        Index const run = to.rank == 0 ? 1 : to.extent[inner] - row % to.extent[inner];
        std::byte* const target = to.row(row);
        std::byte const* const source = from.row(row);
        for (Index i = 0; i < run && begin < end; ++i) {
            Index const length = lesser(to.rowBytes - column, end - begin);
            visit(target + i * to.stride[inner] + column, source + i * from.stride[inner] + column,
                  static_cast<std::size_t>(length));
            begin += length;
            column = 0;
        }
        row += run;
    }
}

FERRY_DETAIL_OUTLINE inline void copyRange(Transfer const& copy, Index begin, Index end) {
    detail::visitRowBytes(copy.to, copy.from, begin, end, copyRow);
}

template <class Deferred = void>
void fillRange(Transfer const& fill, Index begin, Index end) {
    bool const oneByte = fill.fillsOneByte();
    // The C library has its own ways past the caches, which are faster.
    bool const streams = !oneByte && fill.to.rowBytes >= 4096 && worthStreaming(fill.to.bytes());
    detail::visitRowBytes(fill.to, fill.to, begin, end, [&](std::byte* at, void const* /*source*/, std::size_t bytes) {
        if (streams) {
            fillRowStreaming(at, bytes, fill.pattern);
        } else if (oneByte) {
            std::memset(at, static_cast<int>(fill.pattern[0]), bytes);
        } else {
            fillRow(at, bytes, fill.pattern);
        }
    });
    if (streams) {
        endStreaming();
    }
}

template <class T>
Pattern patternOf(T const& element) {
    return {{reinterpret_cast<char const*>(__builtin_addressof(element)), sizeof(T)}, fillRange<>};
}

/// Large transfers are shared out as kernels are, so that pages are first touched by the threads that will use them.
FERRY_DETAIL_OUTLINE inline void transferOnHost(backend::Driver& driver, Transfer const& transfer) {
    constexpr Index parallelFrom = Index{256} << 10;
    Index const bytes = transfer.to.bytes();
    auto* const range = transfer.fills() ? transfer.pattern.fillOnHost : copyRange;
    if (bytes < parallelFrom) {
        range(transfer, 0, bytes);
        return;
    }
    auto const unit = static_cast<Index>(transfer.fills() ? transfer.pattern.size() : 1);
    auto const body = [&](Index begin, Index end) { range(transfer, begin * unit, end * unit); };
    driver.parallelFor(bytes / unit, backend::Loop(body));
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
