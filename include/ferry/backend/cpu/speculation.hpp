// Lets g++ work out both sides of a condition in a loop that never runs with floating-point traps. Otherwise arithmetic
// under a condition, as in a limiter or a Riemann solver, keeps a loop scalar and full of branches.
//
// An option in an attribute is not enough. g++ gives a function that has no floats the options of the first with floats
// that it inlines. One that has some inlines none with other options, except in the last pass of `flatten`, which
// misses clones. So the loop is put together under the program's options, and that pass moves it into a function with
// a float of its own. A compiler that did not would call the loop as it is: test/backend/speculation.sh would tell.
#pragma once

#include <ferry/backend/cpu/hot_loop.hpp>
#include <ferry/backend/cpu/launch.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

#if FERRY_DETAIL_SPECULATES

/// `!answer`. Since this has a float too, g++ learns that only when it inlines the loop.
__attribute__((noclone)) inline bool notUntilLater(float own, bool answer) {
    __asm__ volatile("" : : "r"(own));
    return !answer;
}

/// Loops that are dropped when the real ones come. g++ scales its guesses of how often each block runs by these.
/// Without them those overflow before version 16, and a stencil loses its registers to the outer loops.
FERRY_DETAIL_INLINE inline void standInForLoops() {
    for (int i = 0; i < 100; ++i) {
        for (int j = 0; j < 100; ++j) {
            for (int k = 0; k < 100; ++k) {
                __asm__ volatile("");
            }
        }
    }
}

/// For a function with a loop, which is called only as `name<function, Rank, I...>`.
#define FERRY_DETAIL_SPECULATED __attribute__((noclone))

/// With hoisting, the stores in the branches of an `if` share their address, and can become one.
#define FERRY_DETAIL_SPECULATING_OPTIONS(...) __VA_ARGS__, "no-trapping-math", "code-hoisting"

/// Defines that `name`, for a further copy of a loop. The loop is moved into a function with these attributes, and runs
/// if `condition` holds there. It is given `isShort` for `shortRows`.
#define FERRY_DETAIL_MOVED_LOOP(name, condition, isShort, ...)                                                         \
    template <auto Loop, int Rank, std::size_t... I>                                                                   \
    FERRY_DETAIL_OUTLINE __attribute__((noclone, flatten, __VA_ARGS__)) bool name(                                     \
        typename Parameter<I>::Type __restrict__... pointers, Piece<Rank> const& piece, bool shortRows) {              \
        float own;                                                                                                     \
        __asm__ volatile("" : "=r"(own));                                                                              \
        if (cpu::notUntilLater(own, true)) {                                                                           \
            cpu::standInForLoops();                                                                                    \
        }                                                                                                              \
        return (condition) && Loop(pointers..., piece, isShort);                                                       \
    }

/// The same, for loops that have these options.
#define FERRY_DETAIL_SPECULATING(name, ...)                                                                            \
    FERRY_DETAIL_MOVED_LOOP(name, true, shortRows, optimize(FERRY_DETAIL_SPECULATING_OPTIONS(__VA_ARGS__)))

#else

#define FERRY_DETAIL_SPECULATED FERRY_DETAIL_OUTLINE

#define FERRY_DETAIL_SPECULATING(name, ...)                                                                            \
    template <auto Loop, int Rank, std::size_t... I>                                                                   \
    inline constexpr auto name = Loop;

#endif

FERRY_DETAIL_SPECULATING(speculating, FERRY_DETAIL_LOOP_OPTIONS)

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
