// How the blocks of a GPU's reduction hand their totals to the last one.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/api.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

/// Scratch memory is not cleared, so a letter is told by a pattern that no data has by chance, and whoever takes it
/// wipes that.
inline constexpr std::uint64_t postmark = 0xF7A3'91C6'5D0E'B428;

/// The word as other blocks see it.
__device__ __forceinline__ std::uint64_t volatile& uncached(std::uint64_t& word) {
    return word;
}

/// Where a block leaves its total.
template <class T>
struct alignas(T) alignas(8) Letter {
    T total;
    std::uint64_t mark;

    __device__ __forceinline__ void post(T const& value) {
        total = value;
        __threadfence();
        FERRY_DETAIL_VENDOR::uncached(mark) = postmark;
    }

    /// Waits for the letters from `first` up to `count` in steps of `Step`, and calls `add(total)` for them in order.
    template <unsigned Step, class Add>
    __device__ __forceinline__ static void collect(Letter* all, unsigned first, unsigned count, Add const& add) {
        for (bool arrived = false; !arrived;) { // a thread asks for all its marks before it looks at the first
            arrived = true;
#pragma unroll 4
            for (unsigned i = first; i < count; i += Step) {
                arrived &= FERRY_DETAIL_VENDOR::uncached(all[i].mark) == postmark;
            }
        }
        __threadfence();
#pragma unroll 1
        for (unsigned i = first; i < count; i += Step) {
            add(all[i].total);
            all[i].mark = 0;
        }
    }
};

/// A total of one word needs no fences, which take a microsecond or two. The mark holds it too, and so the two words
/// match only once the first has the right bits, whichever arrives first.
template <class T>
    requires(sizeof(T) <= sizeof(std::uint64_t))
struct alignas(16) Letter<T> {
    std::uint64_t total;
    std::uint64_t mark;

    __device__ __forceinline__ void post(T const& value) {
        std::uint64_t bits = 0;
        __builtin_memcpy(&bits, static_cast<void const*>(__builtin_addressof(value)), sizeof value);
        FERRY_DETAIL_VENDOR::uncached(total) = bits;
        FERRY_DETAIL_VENDOR::uncached(mark) = bits ^ postmark;
    }

    template <unsigned Step, class Add>
    __device__ __forceinline__ static void collect(Letter* all, unsigned first, unsigned count, Add const& add) {
#pragma unroll 1
        for (unsigned i = first; i < count; i += Step) {
            std::uint64_t bits = 0;
            do {
                bits = FERRY_DETAIL_VENDOR::uncached(all[i].total);
            } while ((FERRY_DETAIL_VENDOR::uncached(all[i].mark) ^ bits) != postmark);
            all[i].mark = bits;
            T value;
            __builtin_memcpy(static_cast<void*>(__builtin_addressof(value)), &bits, sizeof value);
            add(value);
        }
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_KERNEL_CODE
#endif
