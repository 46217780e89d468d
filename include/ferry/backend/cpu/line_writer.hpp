// Collects what a loop stores at consecutive addresses, and streams each line that is full to memory.
#pragma once

#include <ferry/core/vec.hpp>
#include <ferry/support/streaming.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// A byte has the same place in a line of the buffer as in memory, so elements keep their alignment.
class LineWriter {
public:
    /// So many bytes should come at once, and half as many again may. With fewer, a loop is started too often. With
    /// more, its loads and the stores of its results overlap less.
    static constexpr Index usualBytes = 4096;

    /// Goes on at `address`, where so many bytes are to follow. A line that they do not fill has to be read.
    FERRY_DETAIL_INLINE void moveTo(std::byte* address, std::size_t bytes) {
        finish();
        to_ = address;
        if (detail::bytesToLine(address) != 0) {
            __builtin_prefetch(address, 1);
        }
        if (detail::bytesToLine(address + bytes) != 0) {
            __builtin_prefetch(address + bytes - 1, 1);
        }
    }

    /// What has to be added to an address for its byte to come here.
    FERRY_DETAIL_INLINE std::uintptr_t shift() const {
        return reinterpret_cast<std::uintptr_t>(buffer_ + inLine()) - reinterpret_cast<std::uintptr_t>(to_);
    }

    /// Sets the next bytes to zero, until they come.
    FERRY_DETAIL_INLINE void clear(std::size_t bytes) { std::memset(buffer_ + inLine() + held_, 0, bytes); }

    /// So many more have come.
    FERRY_DETAIL_INLINE void advance(std::size_t bytes) {
        held_ += bytes;
        std::size_t const lines = (inLine() + held_) / cacheLine * cacheLine;
        if (lines != 0) {
            std::size_t const ready = lines - inLine();
            detail::streamBytes(to_, buffer_ + inLine(), ready);
            std::memcpy(buffer_, buffer_ + lines, cacheLine);
            to_ += ready;
            held_ -= ready;
        }
    }

    /// Stores what is left of a line.
    FERRY_DETAIL_INLINE void finish() {
        if (held_ != 0) {
            std::memcpy(to_, buffer_ + inLine(), held_);
            held_ = 0;
        }
    }

private:
    FERRY_DETAIL_INLINE std::size_t inLine() const { return reinterpret_cast<std::uintptr_t>(to_) % cacheLine; }

    alignas(cacheLine) std::byte buffer_[usualBytes / 2 * 3 + cacheLine];
    std::byte* to_ = nullptr; // of the first byte that is held
    std::size_t held_ = 0;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
FERRY_DETAIL_END_BOOKKEEPING
