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

/// Whether `holds(low, high)` is true of any stretch of addresses that has global variables, or the calling thread's
/// own.
template <class F>
bool anyVariables(F holds) {
    auto const visit = [](Object* object, std::size_t /*size*/, void* test) {
        for (Segment const* part = object->segments; part != object->segments + object->count; ++part) {
            auto const locals = reinterpret_cast<std::uintptr_t>(object->threadLocals);
            std::uintptr_t const low = part->type == Segment::loaded ? object->base + part->address : locals;
            if ((part->type == Segment::loaded || part->type == Segment::threadLocal) &&
                (*static_cast<F*>(test))(low, low + part->bytes)) {
                return 1;
            }
        }
        return 0;
    };
    return sizeof(void*) != 8 || eachObject(visit, &holds) != 0;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::loader
FERRY_DETAIL_END_BOOKKEEPING
