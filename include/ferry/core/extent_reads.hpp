// How a CPU's loop learns, at compile time, whether a kernel looks at the extents of its arrays. The counting and the
// watching stand behind tests that g++ finds to be false only after it has inlined and simplified the kernel, so none
// of this is left in the program.
#pragma once

#include <ferry/core/common_shape.hpp>

#if FERRY_DETAIL_INTERIOR_LOOPS
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Whether the compiler has found the value to be a constant. It gives up only after it has inlined all that it will.
template <class T> // nvcc would answer the question itself, with no, outside a template
FERRY_DETAIL_INLINE FERRY_FN constexpr bool isKnown(T value) {
    return __builtin_constant_p(value);
}

// Where each file has its own, the compiler knows that no store of a kernel reaches them. A module may not export such
// code. There a store of a byte, or of this rare type, is taken for a read.
#ifdef __cpp_modules
template <int Rank>
inline long long extentReads = 0;
#else
template <int Rank>
static long long extentReads = 0;
#endif

template <int Rank>
FERRY_DETAIL_INLINE FERRY_FN constexpr void noteExtentRead(bool isLast) {
    if (!__builtin_is_constant_evaluated() && isLast && detail::isKnown(extentReads<Rank>)) {
        extentReads<Rank> = 1;
    }
}

/// The compiler does not look inside.
__attribute__((const, noipa)) inline bool hiddenFalse() noexcept {
    return false;
}

/// Watches the extents of the arrays that span a loop.
template <int LoopRank, class Ranks = std::make_integer_sequence<int, maxRank + 1>>
class ExtentWatch;

template <int LoopRank, int... Rank>
class ExtentWatch<LoopRank, std::integer_sequence<int, Rank...>> {
public:
    /// Guards the code to watch, which never runs.
    FERRY_DETAIL_INLINE static bool watching() {
        bool const wanted = detail::hiddenFalse();
        return detail::isKnown(wanted) && wanted;
    }

    /// False only where the compiler sees that this code reads none.
    FERRY_DETAIL_INLINE bool maySeeReads() const {
        bool const unread = count() == before_;
        return !(detail::isKnown(unread) && unread);
    }

private:
    FERRY_DETAIL_INLINE static long long count() {
        return ((detail::spansLoop(Rank, LoopRank) ? extentReads<Rank> : 0) ^ ...);
    }

    long long before_ = count();
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail

// Only the last extent counts: tests of the others leave the loop over a row anyway.
#define FERRY_DETAIL_NOTE_EXTENT_READ(rank, isLast) detail::noteExtentRead<rank>(isLast)
#else
#define FERRY_DETAIL_NOTE_EXTENT_READ(rank, isLast) static_cast<void>(0)
#endif
