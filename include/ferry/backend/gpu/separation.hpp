// The test at a launch that lets a kernel treat each of its pointers as `restrict`. The kernel and its arguments are
// taken as plain words, so it finds pointers in functors, captures and structs alike. Any doubt is a no.
#pragma once

#include <ferry/backend/gpu/words.hpp>
#include <ferry/contract/work.hpp>

#include <sys/mman.h>
#include <unistd.h>

namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu {

#if !FERRY_DETAIL_NVCC_DEVICE_PASS
/// A driver reserves the addresses of device memory in the process, so what is not mapped there is no pointer.
inline bool mayBeAddress(Word word) {
    if (word >> 32U == 0 || word >> 57U != 0) {
        return false;
    }
    static auto const page = static_cast<Word>(::sysconf(_SC_PAGESIZE));
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return ::msync(reinterpret_cast<void*>(word - word % page), 1, MS_ASYNC) == 0 || errno != ENOMEM;
}

/// Whether each byte that `work` writes can be reached from one of the words only, and no word leads to other memory.
FERRY_DETAIL_OUTLINE inline bool separate(Work const& work, Words const& given) {
    struct Claim {
        Word start, low, high;
        bool written, taken;
    };
    if (work.mayHoldPointers || work.accesses.size() > maxWords) {
        return false;
    }
    Claim claims[maxWords];
    std::size_t count = 0;
    Word lowest = UINTPTR_MAX;
    Word highest = 0;
    for (Access const& access : work.accesses) {
        Claim const claim{reinterpret_cast<Word>(access.box.data), access.box.low(), access.box.high(),
                          access.kind != Access::Kind::reads, false};
        bool repeated = false; // an Array is noted each time that it is copied
        for (std::size_t i = 0; i < count; ++i) {
            Claim const& other = claims[i];
            if (claim.start == other.start && claim.low == other.low && claim.high == other.high &&
                claim.written == other.written) {
                repeated = true;
            } else if (claim.low < other.high && other.low < claim.high && (claim.written || other.written)) {
                return false;
            }
        }
        if (!repeated) {
            claims[count++] = claim;
        }
        lowest = lesser(lowest, claim.low);
        highest = greater(highest, claim.high);
    }
    for (std::size_t w = 0; w < given.size; ++w) {
        Word const word = given.words[w];
        Claim* own = nullptr;
        for (std::size_t i = 0; word >= lowest && i < count && own == nullptr; ++i) {
            own = claims[i].start == word ? &claims[i] : nullptr;
        }
        if (own != nullptr ? detail::exchange(own->taken, true) : mayBeAddress(word)) {
            return false;
        }
    }
    // A packed struct can hold a pointer across two words.
    auto const* const bytes = reinterpret_cast<char const*>(given.words);
    for (std::size_t offset = 1; given.opaque && offset + sizeof(Word) <= given.pointers * sizeof(Word); ++offset) {
        Word word = 0;
        __builtin_memcpy(&word, &bytes[offset], sizeof word);
        if (word >= lowest && word < highest && offset % sizeof(Word) != 0) {
            for (std::size_t i = 0; i < count; ++i) {
                if (word >= claims[i].low && word < claims[i].high) {
                    return false;
                }
            }
        }
    }
    return true;
}
#endif

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
