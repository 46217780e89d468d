// Stores that pass the caches by, and so save reading the lines that they overwrite.
#pragma once

#include <ferry/core/config.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <unistd.h>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

inline constexpr std::size_t cacheLine = 64;

/// Its bytes, or more than any array has where that is not known or stores cannot pass it by.
FERRY_DETAIL_OUTLINE inline std::int64_t lastLevelCache() {
#if FERRY_DETAIL_STREAMING_STORES && defined(_SC_LEVEL3_CACHE_SIZE)
    static long const bytes = ::sysconf(_SC_LEVEL3_CACHE_SIZE);
    return bytes > 0 ? bytes : INT64_MAX;
#else
    return INT64_MAX;
#endif
}

/// Whether so many bytes would have left the last-level cache before anything reads them.
inline bool worthStreaming(std::int64_t bytes) {
    return bytes > std::int64_t{32} << 20 && bytes > lastLevelCache();
}

/// How far it is to the start of a line.
inline std::size_t bytesToLine(void const* address) {
    return -reinterpret_cast<std::uintptr_t>(address) % cacheLine;
}

/// Copies whole lines to the start of one. Other threads may look only after `endStreaming`.
inline void streamLines(std::byte* to, std::byte const* from, std::size_t bytes) {
#if FERRY_DETAIL_STREAMING_STORES && !FERRY_DETAIL_DEVICE_PASS
    using Quarter = char __attribute__((vector_size(16), may_alias));
    for (std::size_t line = 0; line < bytes; line += cacheLine) {
        auto const quarter = [&](std::size_t offset) FERRY_DETAIL_INLINE {
            Quarter value;
            std::memcpy(&value, from + line + offset, sizeof value);
            __asm__(FERRY_DETAIL_STREAMING_STORE : "=m"(*reinterpret_cast<Quarter*>(to + line + offset)) : "x"(value));
        };
        quarter(0);
        quarter(16);
        quarter(32);
        quarter(48);
    }
#else
    std::memcpy(to, from, bytes);
#endif
}

/// The same for any address and size.
FERRY_DETAIL_OUTLINE inline void streamBytes(std::byte* to, std::byte const* from, std::size_t bytes) {
    std::size_t const head = bytesToLine(to) < bytes ? bytesToLine(to) : bytes;
    std::size_t const tail = (bytes - head) % cacheLine;
    std::memcpy(to, from, head);
    streamLines(to + head, from + head, bytes - head - tail);
    std::memcpy(to + bytes - tail, from + bytes - tail, tail);
}

inline void endStreaming() {
#if FERRY_DETAIL_STREAMING_STORES && !FERRY_DETAIL_DEVICE_PASS
    __asm__ volatile("sfence" : : : "memory");
#endif
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
