// One launch of a forEach on a CPU: all that need not be compiled for each kernel.
#pragma once

#include <ferry/backend/cpu/bypass_trials.hpp>
#include <ferry/backend/cpu/rival_trials.hpp>
#include <ferry/backend/cpu/rows.hpp>
#include <ferry/backend/cpu/separation.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// What has been learnt of a kernel, for one class of sizes.
struct KernelNotes {
    LoopCost cost;
    CopyTrials copies;
    RivalTrials rivals;
    BypassTrials bypass;
};

struct Launch;

/// What is compiled for one kernel. The first two run the positions from `first` up to `last`.
struct LoopCode {
    void (*general)(Launch const&, Index first, Index last);
    /// Says whether a further copy ran them; if not, it has done nothing. `moved` may offer other pointers.
    bool (*further)(Launch const&, Index first, Index last, Rebinding::Slot const* moved, Way);
    void (*start)(Launch&, Ways const&, Caption const*);
    bool (*agree)();    // for `CopyTrials`
    KernelNotes* notes; // an entry for each class of sizes
    Index width;        // how many of the user's positions one stands for
};

/// Is followed in memory by the kernel: each pointer that the other threads have to follow costs them a cache miss.
struct Launch {
    LoopCode const& code;
    Index size;
    KernelNotes& notes;
    Plan plan;
    Choice choice;
    void (*runPiece)(void const* launch, Index first, Index last) = nullptr;

    FERRY_DETAIL_OUTLINE void run(backend::Target const& target) const {
        target.driver.parallelFor(size, backend::Loop(this, runPiece, &notes.cost));
    }

    template <bool TriesCopies>
    static void start(Launch& launch, [[maybe_unused]] Ways const& ways, [[maybe_unused]] Caption const* caption) {
        if constexpr (TriesCopies) {
            if (launch.plan.second) {
                KernelNotes& known = launch.notes;
                if (ways.count != 0) {
                    launch.choice = known.rivals.plan(launch.plan, ways, known.copies, launch.code.agree);
                } else {
                    launch.plan = known.copies.plan(launch.code.agree);
                }
                if (cpu::tuningSetting() == Tuning::show && caption != nullptr) {
                    known.rivals.showMove(stderr, ways, known.copies, *caption, launch.size);
                }
            }
        }
        launch.runPiece = runStretches<TriesCopies>;
    }

private:
    template <bool TriesCopies>
    static void runStretches(void const* self, Index first, Index last) {
        Launch const& launch = *static_cast<Launch const*>(self);
        Stretch<TriesCopies> part(launch.plan, first, last, launch.code.width);
        do {
            bool const asRival = TriesCopies && launch.choice.triesRival && !part.second;
            Way const way = asRival ? launch.choice.rival : launch.choice.way;
            if (!(part.second || asRival) || !launch.code.further(launch, part.first, part.last, nullptr, way)) {
                launch.code.general(launch, part.first, part.last);
            }
        } while (part.next());
    }
};

/// The copies of a loop beside the general one, in the order in which they are tried.
enum FurtherCopy { forInterior, wideForOneShape, wideCopy, forOneShape, secondCopy, furtherCopies };

template <int Rank>
struct LaunchOver : Launch {
    Range<Rank> range;
    bool wide;     // whether such copies may run
    bool oneShape; // whether its arrays have one shape

    FERRY_DETAIL_OUTLINE LaunchOver(LoopCode const& compiled, backend::Target const& target, Range<Rank> const& over,
                                    bool mayBeWide, bool ofOneShape, Inward inward)
        : LaunchOver(compiled, over, over.size()) {
        Index const begin = range.begin[Rank - 1];
        Index const end = range.end[Rank - 1];
        wide = mayBeWide;
        oneShape = ofOneShape;
        Ways const ways(Rank, end - begin, wide, inward);
        choice = {ways.usual};
        plan.second = target.separate && cpu::suitsNarrowLoop(begin, end);
        code.start(*this, ways, target.caption);
    }

private:
    FERRY_DETAIL_INLINE LaunchOver(LoopCode const& compiled, Range<Rank> const& over, Index positions)
        : Launch{compiled, positions, compiled.notes[detail::sizeClass(positions)], {}, {}}, range(over) {}
};

/// What a further copy is to run.
template <int Rank>
struct Piece {
    LaunchOver<Rank> const& launch;
    Rebinding::Slot const* expected; // the copy does nothing unless it finds the same pointers
    Boxes<Rank> boxes;
};

/// With the pointers of a kernel's arrays, if they are to be `restrict`.
template <int Rank, std::size_t... I>
struct LaunchWith : LaunchOver<Rank> {
    using Copy = bool (*)(typename Parameter<I>::Type... pointers, Piece<Rank> const&, bool shortRows);

    struct Code : LoopCode {
        Copy copies[furtherCopies]; // or null
    };

    Pointers<sizeof...(I)> pointers;

    static bool tryFurther(Launch const& any, Index first, Index last, [[maybe_unused]] Rebinding::Slot const* moved,
                           Way way) {
        auto const& launch = static_cast<LaunchWith const&>(any);
        Piece<Rank> const piece{launch, launch.pointers.slots, {launch.range, first, last}};
        [[maybe_unused]] Rebinding::Slot const* const slots = moved != nullptr ? moved : piece.expected;
        bool const wide = launch.wide && way <= Way::wide;
        bool const scalar = way == Way::scalar;
        bool const suits[furtherCopies] = {way == Way::inside, wide && launch.oneShape, wide,
                                           launch.oneShape && !scalar, true};
        for (int kind = 0; kind < furtherCopies; ++kind) {
            Copy const copy = static_cast<Code const&>(launch.code).copies[kind];
            if (copy != nullptr && suits[kind] && copy(slots[I].offered..., piece, scalar)) {
                return true;
            }
        }
        return false;
    }
};

/// The kernel is value 0, and its arguments follow.
template <std::size_t J, class T>
struct Held {
    T value;
};

template <class With, class EachValue, class... T>
struct LaunchOf;

template <class With, std::size_t... J, class... T>
struct LaunchOf<With, std::index_sequence<J...>, T...> : With, Held<J, T>... {};

template <int Rank, std::size_t... I>
LaunchWith<Rank, I...> launchWith(std::index_sequence<I...>);

template <class... T>
using EachRestricted = std::make_index_sequence<(hasSeparateLoop<T...> ? pointersOf<T...> : 0)>;

/// For a kernel and its arguments.
template <int Rank, class... T>
using LaunchFor =
    LaunchOf<decltype(cpu::launchWith<Rank>(EachRestricted<T...>{})), std::index_sequence_for<T...>, T...>;

template <std::size_t J, class T>
FERRY_DETAIL_INLINE inline T const& valueAt(Held<J, T> const& held) {
    return held.value;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
FERRY_DETAIL_END_BOOKKEEPING
