// Whether memory may be one of the program's global or thread-local variables, which code can use by name.
#pragma once

#include <ferry/core/config.hpp>

#include <cstddef>
#include <cstdint>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::loader {

// <link.h> has these, and would bring thousands of macros into every program.

/// `Elf64_Phdr`
struct Segment {
    static constexpr std::uint32_t loaded = 1;      // PT_LOAD
    static constexpr std::uint32_t threadLocal = 7; // PT_TLS

    std::uint32_t type, flags;
    std::uint64_t offset, address, physicalAddress, fileBytes, bytes, alignment;
};

/// `dl_phdr_info`: the executable, or a library.
struct Object {
    std::uintptr_t base;
    char const* name;
    Segment const* segments;
    std::uint16_t count;
    unsigned long long added, removed;
    std::size_t module;
    void* threadLocals; // of the calling thread, or null
};

int eachObject(int (*visit)(Object*, std::size_t, void*), void* data) __asm__("dl_iterate_phdr");

/// Asking about each library takes 10 µs in a large program, so a thread keeps the gaps between variables that it has
/// found, until another library is loaded.
class Variables {
public:
    /// Comes before any questions.
    FERRY_DETAIL_OUTLINE void refresh() {
        eachObject(
            [](Object* first, std::size_t /*size*/, void* self) {
                if (auto& known = *static_cast<Variables*>(self); known.added_ != first->added) {
                    known = {};
                    known.added_ = first->added;
                }
                return 1;
            },
            this);
    }

    /// Whether the addresses from `low` up to `high` meet a global variable, or one of the calling thread's own.
    FERRY_DETAIL_OUTLINE bool meet(std::uintptr_t low, std::uintptr_t high) {
        for (Stretch const& gap : gaps_) {
            if (gap.low <= low && high <= gap.high) {
                return false;
            }
        }
        Search search{{low, high}, {0, UINTPTR_MAX}};
        if (sizeof(void*) != 8 || eachObject(narrow, &search) != 0) {
            return true;
        }
        gaps_[found_++ % 8] = search.gap;
        return false;
    }

private:
    struct Stretch {
        std::uintptr_t low, high;
    };

    struct Search {
        Stretch wanted, gap;
    };

    /// Takes the object's variables out of the gap, or returns 1 where they meet what is wanted.
    static int narrow(Object* object, std::size_t /*size*/, void* data) {
        auto& [wanted, gap] = *static_cast<Search*>(data);
        auto const locals = reinterpret_cast<std::uintptr_t>(object->threadLocals);
        for (Segment const* part = object->segments; part != object->segments + object->count; ++part) {
            if (part->type == Segment::loaded || (part->type == Segment::threadLocal && locals != 0)) {
                std::uintptr_t const low = part->type == Segment::loaded ? object->base + part->address : locals;
                std::uintptr_t const high = low + part->bytes;
                if (low < wanted.high && wanted.low < high) {
                    return 1;
                }
                gap.low = high <= wanted.low && high > gap.low ? high : gap.low;
                gap.high = low >= wanted.high && low < gap.high ? low : gap.high;
            }
        }
        return 0;
    }

    Stretch gaps_[8] = {};
    unsigned long long added_ = 0;
    unsigned found_ = 0;
};

/// Each library has its own. The loader gives a plug-in its thread-local memory at the first use, which is thus over.
__attribute__((visibility("hidden"))) inline constinit thread_local Variables variables;

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::loader
FERRY_DETAIL_END_BOOKKEEPING
