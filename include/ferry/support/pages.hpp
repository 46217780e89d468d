// Host memory for arrays.
//
// The C library begins all large blocks at one place in a page, and some versions of Linux at one place in a huge page.
// Element i of every array then falls into the same set of each cache, and a loop over many arrays evicts its own
// lines.
#pragma once

#include <ferry/core/config.hpp>

#include <cstdint>
#include <cstdlib>
#include <sys/mman.h>

// Null unless AddressSanitizer is linked.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming, readability-redundant-declaration)
extern "C" __attribute__((weak)) void __asan_poison_memory_region(void const volatile* address, std::size_t bytes);

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

inline constexpr std::size_t hugePageBytes = std::size_t{2} << 20U;

/// For `std::free`, or null where there is none left. Only what is aligned to a page can get huge pages.
FERRY_DETAIL_OUTLINE inline void* allocateAligned(std::size_t alignment, std::size_t bytes) {
    void* memory = nullptr;
    if (posix_memalign(&memory, alignment, bytes) != 0) {
        return nullptr;
    }
    if (bytes >= 2 * hugePageBytes) {
        madvise(memory, bytes, MADV_HUGEPAGE); // only a hint: fewer faults and TLB misses where it is taken
    }
    return memory;
}

/// The distance over which the starts of blocks of this size are spread: one way of the second-level cache on huge
/// pages, and else one of the first. Smaller blocks come from the heap, which spreads them by itself.
FERRY_DETAIL_INLINE inline std::size_t staggerOf(std::size_t bytes) {
    constexpr std::size_t largest = std::size_t{128} << 10U;
    return bytes >= 2 * hugePageBytes ? largest : bytes >= largest ? 4096 : 1;
}

/// Aligned to 256 bytes, or null. Any 16 turns in a row begin at different places in a page, and neighbours far apart.
FERRY_DETAIL_INLINE inline void* allocateStaggered(std::size_t bytes, std::size_t turn) {
    std::size_t const stagger = staggerOf(bytes);
    std::size_t const skipped = turn * 39 * 256 % stagger;
    auto* const block = static_cast<char*>(allocateAligned(stagger < 256 ? 256 : stagger, skipped + bytes));
    if (block == nullptr) {
        return nullptr;
    }
    if (__asan_poison_memory_region != nullptr) {
        __asan_poison_memory_region(block, skipped);
    }
    return block + skipped;
}

/// With no `bytes` it is `std::free`, for memory from anywhere.
FERRY_DETAIL_INLINE inline void freeStaggered(void* memory, std::size_t bytes) {
    std::free(static_cast<char*>(memory) - reinterpret_cast<std::uintptr_t>(memory) % staggerOf(bytes));
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
