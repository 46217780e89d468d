// A program that is built for any x86-64 has vectors of 16 bytes, which cannot even compare two Index. So the further
// copies of a loop are compiled once more, for the 32 bytes of AVX2. That brings no FMA, and so rounds alike.
//
// A kernel may have vectors of 32 bytes of its own. With AVX, g++ passes them to a function by another convention than
// the rest of the program, and takes them to be aligned further, without a word. So a wide copy runs only if it calls
// nothing at all, and it has no aligned moves.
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

FERRY_DETAIL_INLINE inline bool mayRunWide() {
    return cpu::hasWideVectors() && cpu::tuningSetting() != Tuning::off;
}

/// For a loop of a forEach. Only in a wide copy, which has no scalar loop for short rows, is that flag a constant.
template <class Flag> // nvcc would answer the question itself, with no, outside a template
FERRY_DETAIL_INLINE inline bool isWideCopy(Flag shortRows) {
    return FERRY_DETAIL_WIDE_LOOPS && __builtin_constant_p(shortRows);
}

#if FERRY_DETAIL_WIDE_LOOPS

/// For the rest of its file, the assembler takes the moves of AVX that allow any address, which are as fast.
FERRY_DETAIL_INLINE inline void forgoAlignedMoves() {
    __asm__ volatile(".ifndef .Lferry_any_address\n\t.set .Lferry_any_address, 1\n\t"
                     ".macro vmovaps operands:vararg\n\tvmovups \\operands\n\t.endm\n\t"
                     ".macro vmovapd operands:vararg\n\tvmovupd \\operands\n\t.endm\n\t"
                     ".macro vmovdqa operands:vararg\n\tvmovdqu \\operands\n\t.endm\n\t.endif"
                     :
                     :
                     : "memory");
}

/// Whether the function that this is inlined into has no call. Only then may it keep the last 120 bytes of its frame
/// below the stack pointer, which is otherwise a multiple of 16.
FERRY_DETAIL_INLINE inline bool callsNothing() {
    // g++ might make do with a multiple of 8 for callees that it knows. This call goes only once it has been counted.
    if (__builtin_dwarf_sp_column() == 0) {
        std::abort();
    }
    struct alignas(1024) Frame { // no array, which would bring in the stack protector and its call
        char byte;
    };
    [[maybe_unused]] Frame volatile frame;
    frame.byte = 0;
    std::uintptr_t pointer = 0;
    __asm__ volatile("mov {%%rsp, %0|%0, rsp}" : "=r"(pointer));
    return pointer % alignof(Frame) == 120;
}

/// Begins a wide copy, and says whether it may run.
FERRY_DETAIL_INLINE inline bool enterWideLoop() {
    cpu::forgoAlignedMoves();
    return cpu::callsNothing();
}

/// The attributes of a wide copy with these options. The last keeps loops from becoming calls of memset or memcpy.
#define FERRY_DETAIL_WIDE_OPTIONS(...) target("avx2"), optimize(__VA_ARGS__, "no-tree-loop-distribute-patterns")

/// Defines `name` for the wide copies of a forEach's loops that have these options.
#define FERRY_DETAIL_WIDE(name, ...)                                                                                   \
    FERRY_DETAIL_MOVED_LOOP(name, cpu::enterWideLoop() && !shortRows, false,                                           \
                            FERRY_DETAIL_WIDE_OPTIONS(FERRY_DETAIL_SPECULATING_OPTIONS(__VA_ARGS__)))

FERRY_DETAIL_WIDE(wide, FERRY_DETAIL_LOOP_OPTIONS)

#endif

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
