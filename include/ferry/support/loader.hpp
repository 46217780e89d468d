// What each executable and shared library that holds ferry asks of the dynamic loader as it starts.
#pragma once

#include <ferry/core/config.hpp>

#include <cstring>
#include <dlfcn.h>

#if defined(__GLIBC__) && !FERRY_DETAIL_DEVICE_PASS
FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::loader {

// NOLINTBEGIN(misc-use-anonymous-namespace): a weakref has to be static, and each file has its own constructors
// Before glibc 2.34 these are null in a program that does not link libdl, and so loads nothing.
[[maybe_unused]] static void* find(void*, char const*) noexcept __attribute__((weakref("dlsym")));
[[maybe_unused]] static int locate(void const*, Dl_info*) noexcept __attribute__((weakref("dladdr")));
[[maybe_unused]] static char* clearError() noexcept __attribute__((weakref("dlerror")));

/// An entry of ELF's dynamic section. <elf.h> would bring thousands of macros into every program.
struct Entry {
    static constexpr long names = 5;      // DT_STRTAB
    static constexpr long nameBytes = 10; // DT_STRSZ

    long tag;
    unsigned long value;
};

// Both are the linker's: the dynamic section of this executable or library, if any, and its first byte.
extern Entry const dynamicSection[] __asm__("_DYNAMIC") __attribute__((weak, visibility("hidden")));
extern char const firstByte[] __asm__("__ehdr_start") __attribute__((weak, visibility("hidden")));

__attribute__((visibility("hidden"))) inline bool offered = false;

/// Of a variable that g++ has compiled, the process keeps the copy that is looked up first. A program never looks up
/// its own, so without this a plug-in that is loaded with RTLD_DEEPBIND would keep another.
__attribute__((constructor(101))) static void offerState() {
    if (offered || find == nullptr) {
        return;
    }
    offered = true;
    unsigned long names = 0;
    unsigned long bytes = 0;
    for (Entry const* entry = dynamicSection; entry != nullptr && entry->tag != 0; ++entry) {
        names = entry->tag == Entry::names ? entry->value : names;
        bytes = entry->tag == Entry::nameBytes ? entry->value : bytes;
    }
    auto const base = reinterpret_cast<unsigned long>(firstByte);
    char const* name = firstByte + (names < base ? names : names - base); // not every loader makes it an address
    for (char const* const end = name + bytes; name < end; name += std::strlen(name) + 1) {
        if (std::strstr(name, FERRY_DETAIL_STATE_TAG) != nullptr) {
            find(RTLD_DEFAULT, name);
        }
    }
}

#if defined(__PIC__) && !defined(__PIE__)
__attribute__((visibility("hidden"))) inline bool pinned = false;

/// Keeps this library loaded for good. Drivers, hooks, threads and queued work that others use may refer to its code.
__attribute__((constructor(101))) static void pinLibrary() {
    if (pinned || find == nullptr || locate == nullptr || clearError == nullptr) {
        return;
    }
    pinned = true;
    // By name, since the linker warns a static program of any reference to it.
    auto* const reopen = reinterpret_cast<void* (*)(char const*, int)>(find(RTLD_DEFAULT, "dlopen"));
    if (Dl_info library{}; reopen != nullptr && locate(&pinned, &library) != 0) {
        reopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
    clearError(); // either call fails where this is the program itself
}
#endif
// NOLINTEND(misc-use-anonymous-namespace)

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::loader
FERRY_DETAIL_END_BOOKKEEPING
#endif
