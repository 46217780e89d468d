// How g++ is told how two numbers compare, in a loop that it is to vectorise.
//
// A branch to `__builtin_unreachable` stays until after the vectoriser, and stops it. But a loop that waits for the
// facts proves them to all that follows, and is dropped just before the vectoriser, since it has no effect. Where it is
// not dropped, it ends in its first turn.
#pragma once

#include <ferry/backend/cpu/hot_loop.hpp>
#include <ferry/backend/cpu/separation.hpp>

#if FERRY_DETAIL_INTERIOR_LOOPS

// For a function with such a loop. Those two passes would split off a copy of it that never ends.
#define FERRY_DETAIL_ASSUMING_OPTIONS FERRY_DETAIL_LOOP_OPTIONS, "no-split-loops", "no-unswitch-loops"
#define FERRY_DETAIL_ASSUMING_LOOP __attribute__((flatten, optimize(FERRY_DETAIL_ASSUMING_OPTIONS)))

// For what states or tests facts. A sanitizer's checks would stay, and take ten times as long as a kernel.
#define FERRY_DETAIL_FACTS __attribute__((always_inline, no_sanitize("undefined")))

namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

template <class T>
struct Below {
    T lower;
    T upper;

    FERRY_DETAIL_FACTS bool holds() const { return lower < upper; }
};

/// g++ puts `cheap` in the place of `costly` if it is a loop's counter or a conversion of one, and was first used
/// later.
template <class T>
struct Equal {
    T costly;
    T cheap;

    FERRY_DETAIL_FACTS bool holds() const { return costly == cheap; }
};

/// Is made outside the loop.
class Assumptions {
public:
    FERRY_DETAIL_INLINE Assumptions() { cpu::escape(flags_); }

    template <class... Fact>
    FERRY_DETAIL_FACTS __attribute__((optimize("finite-loops"))) void add(Fact... facts) const {
        static_assert(sizeof...(Fact) < sizeof flags_);
        for (bool const* flags = flags_;;) {
            int next = 0;
            bool flag = flags[next];
            // A load before each test keeps g++ from merging the tests, after which it would conclude less from them.
            if ((!flag && ... && (flag = flags[++next], facts.holds()))) {
                return;
            }
            [[unlikely]] flags += flag;
            if (detail::isKnown(flags[0] + flags[1])) { // an effect, until the kernel has been inlined behind this
                __asm__ volatile("");
            }
        }
    }

private:
    // All false, which the compiler does not know. On the stack they would bring in its protector, and so a call.
    __attribute__((visibility("hidden"))) static inline bool flags_[32] = {};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
#endif
