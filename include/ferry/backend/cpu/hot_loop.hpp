// What a compiler is told about the loops that hold kernels on a CPU.
#pragma once

#include <ferry/core/config.hpp>

// At -O2 g++ vectorises only loops that need no remainder and hold no other loop, so those that hold kernels ask for
// more. That also unrolls a kernel's short loops, which FERRY_UNROLL cannot: `GCC unroll` is an error before `for
// (;;)`. A short loop that straddles a cache line can lose a third of its speed, so they are aligned too. Hoisting
// loads out of a stencil's branches leads g++ to carry them from one position to the next, which it cannot vectorise.
#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE__) && !FERRY_DETAIL_DEVICE_PASS
#if __GNUC__ >= 12 && !defined(__OPTIMIZE_SIZE__) && !defined(__FAST_MATH__) // a level would undo other options
#define FERRY_DETAIL_UNROLLING "O3"
#else
#define FERRY_DETAIL_UNROLLING "peel-loops"
#endif
#define FERRY_DETAIL_LOOP_OPTIONS                                                                                      \
    FERRY_DETAIL_UNROLLING, "tree-vectorize", "vect-cost-model=dynamic", "align-loops=32", "no-code-hoisting"
#define FERRY_DETAIL_HOT_LOOP __attribute__((flatten, optimize(FERRY_DETAIL_LOOP_OPTIONS)))
#else
#define FERRY_DETAIL_HOT_LOOP __attribute__((flatten))
#endif

#if defined(__GNUC__) && !defined(__clang__) && !FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_INDEPENDENT _Pragma("GCC ivdep")
#define FERRY_DETAIL_ROLLED_ON_HOST _Pragma("GCC unroll 1")
#else
#define FERRY_DETAIL_INDEPENDENT
#define FERRY_DETAIL_ROLLED_ON_HOST
#endif

// The front end of nvcc hands those pragmas on to g++, with a warning that it does not know them.
#ifdef __NVCC__
#define FERRY_DETAIL_BEGIN_HOST_PRAGMAS _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1675")
#define FERRY_DETAIL_END_HOST_PRAGMAS _Pragma("nv_diagnostic pop")
#else
#define FERRY_DETAIL_BEGIN_HOST_PRAGMAS
#define FERRY_DETAIL_END_HOST_PRAGMAS
#endif
