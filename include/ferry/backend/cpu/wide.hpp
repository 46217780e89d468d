// A program that is built for any x86-64 has vectors of 16 bytes, which cannot even compare two Index. So the second
// copy of a loop is compiled once more, for the 32 bytes of AVX2. That brings no FMA, and so gives the same results.
//
// With AVX, g++ passes a vector of 32 bytes to a function by another convention than the rest of the program, without a
// word. So the wide copy runs only if it calls nothing at all.
#pragma once

#include <ferry/backend/cpu/speculation.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

FERRY_DETAIL_INLINE inline bool hasWideVectors() {
#if FERRY_DETAIL_WIDE_LOOPS
    return __builtin_cpu_supports("avx2") != 0;
#else
    return false;
#endif
}

#if FERRY_DETAIL_WIDE_LOOPS

/// Whether the function that this is inlined into has no call. Only then may it keep the last 120 bytes of its frame
/// below the stack pointer, which is otherwise aligned as the frame is.
FERRY_DETAIL_INLINE inline bool callsNothing() {
    struct alignas(128) Frame { // no array, which would bring in the stack protector and its call
        char byte;
    };
    [[maybe_unused]] Frame volatile frame;
    frame.byte = 0;
    std::uintptr_t pointer = 0;
    __asm__ volatile("mov {%%rsp, %0|%0, rsp}" : "=r"(pointer));
    return pointer % 128 == 120;
}

// The last option keeps loops from becoming calls of memset or memcpy.
FERRY_DETAIL_MOVED_LOOP(wide, !shortRows && cpu::callsNothing(), target("avx2"),
                        optimize(FERRY_DETAIL_SPECULATING_OPTIONS(FERRY_DETAIL_LOOP_OPTIONS),
                                 "no-tree-loop-distribute-patterns"))

#endif

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
