// Kernels wrap, clamp or skip their neighbours at the edges of their arrays, and on a GPU that often takes longer than
// the memory does. Away from the edges each such test has only one outcome. A thread whose positions all lie there
// runs a copy of the kernel in which the compiler has been told those outcomes.
#pragma once

#include <ferry/backend/gpu/patch.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu {

/// The farthest neighbours that the compiler is told of.
inline constexpr int reach = 2;

/// Twice such an extent still fits an `int`.
inline constexpr Index largestShared = (Index{1} << 30) - 1;

/// What is true of an index that is far enough from both ends of its extent. Compilers do not reason about sums, so
/// they are told of each expression with which a kernel is likely to reach a neighbour. `Known::that` states one fact.
template <class Known, class Int>
class Inside {
public:
    /// Whether the facts are true of all from `first` to `last`.
    FERRY_DETAIL_INLINE FERRY_FN static bool holds(std::uint32_t first, std::uint32_t last, Index extent) {
        return first >= reach && last + reach + 1 < static_cast<std::uint32_t>(extent);
    }

    /// The same index, of which the compiler now sees that no neighbour is negative.
    FERRY_DETAIL_INLINE FERRY_FN static Int bounded(std::uint32_t index) {
        return static_cast<Int>((index - reach) & largestShared) + reach;
    }

    /// States them for each `i + Turn`.
    template <int... Turn>
    FERRY_DETAIL_INLINE FERRY_FN static void state(Int i, Index extent) {
        auto const n = static_cast<Int>(extent);
        compareEach(i, n, std::make_integer_sequence<int, 2 * reach + sizeof...(Turn)>{});
        (wrapEach(i + Turn, n), ...);
    }

private:
    template <int... K>
    FERRY_DETAIL_INLINE FERRY_FN static void compareEach(Int i, Int n, std::integer_sequence<int, K...> /*all*/) {
        (Known::that(i + (K - reach) < n), ...);
        (Known::that(i + (K - reach) < n - 1), ...);
    }

    /// Remainders take long to compile, so only those for the nearest neighbours are stated.
    FERRY_DETAIL_INLINE FERRY_FN static void wrapEach(Int i, Int n) {
        Known::that(i < n - reach);
        wrap<-1>(i, n);
        wrap<0>(i, n);
        wrap<1>(i, n);
    }

    template <int Step>
    FERRY_DETAIL_INLINE FERRY_FN static void wrap(Int i, Int n) {
        Int const neighbour = i + Step; // first, since of two equal values nvcc keeps the older
        if constexpr (Step < 0) {
            Int const back = n + Step;
            Known::that(i < back);
            Known::that((back + i) % n == neighbour);
            using Unsigned = std::make_unsigned_t<Int>; // as nvcc divides once it has unrolled a kernel's own loop
            Known::that(static_cast<Int>(static_cast<Unsigned>(i + n + Step) % static_cast<Unsigned>(n)) == neighbour);
        } else {
            if constexpr (Step > 0) {
                Known::that(neighbour % n == neighbour);
            }
            Known::that((neighbour + n) % n == neighbour);
        }
        if constexpr (Step != 0) {
            Known::that((i + n + Step) % n == neighbour);
        }
    }
};

/// Does what `patch.visit<4, true>` does, at rank 2 or 3. `Facts` is an `Inside`, for arrays of this `extent`, which is
/// at most `largestShared`.
///
/// It covers the first two indices. A third would leave few threads inside where rows are short, and the four turns
/// share its tests anyway.
template <class Facts, int Rank, class F>
FERRY_DETAIL_INLINE FERRY_FN inline void visitWithInterior(Patch<Rank> const& patch, Triple const& place,
                                                           Vec<Rank> const& extent, F const& f) {
    auto const start = patch.template startOf<0>(place, 4);
    Vec<Rank> position = patch.template at<0, true>(start, start.first);
    auto const first = static_cast<std::uint32_t>(position[0]);
    auto const second = static_cast<std::uint32_t>(position[1]);
    constexpr std::uint32_t lanes = Rank == 2 ? wave - 1 : 0; // they decide alike, or the wave would run both copies
    if (start.first + 3 < start.limit && Facts::holds(first, first + 3, extent[0]) &&
        Facts::holds(second & ~lanes, second | lanes, extent[1])) {
        auto const i = Facts::bounded(first);
        auto const j = Facts::bounded(second);
        Facts::template state<0, 1, 2, 3>(i, extent[0]);
        Facts::template state<0>(j, extent[1]);
        if (patch.turns != 0) { // always, but nvcc uses an equation only beyond the next branch
            auto const take = [&](int turn) FERRY_DETAIL_INLINE {
                position[0] = i + turn;
                position[1] = j;
                f(position);
            };
            take(0), take(1), take(2), take(3); // a loop would be unrolled too late
        }
    } else {
        FERRY_DETAIL_ROLLED
        for (std::uint32_t turn = start.first; turn < start.first + 4 && turn < start.limit; ++turn) {
            f(patch.template at<0, true>(start, turn));
        }
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
FERRY_DETAIL_END_KERNEL_CODE
