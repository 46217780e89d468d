// When a CPU may run the copy of a loop whose pointers are `restrict`, and whose extents are known to be positive.
//
// Unlike a GPU's kernel, this one can reach memory through globals and references, which no test can see. So only the
// pointers of Span arguments and of Arrays are `restrict`, and the compiler is made to assume that any other pointer
// may be a copy of one of them.
#pragma once

#include <ferry/contract/accelerator.hpp>
#include <ferry/contract/work.hpp>
#include <ferry/core/rebinding.hpp>
#include <ferry/core/span_places.hpp>
#include <ferry/support/floating_point.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

template <class T>
inline constexpr bool mayHoldArrays = !std::is_trivially_copyable_v<T>;

/// The most pointers that a value can have for rebinding. The smallest Array is a Span and two more words.
template <class T>
inline constexpr std::size_t pointersIn = isSpan<T>          ? 1
                                          : mayHoldArrays<T> ? sizeof(T) / (sizeof(Span<char>) + 2 * sizeof(void*))
                                                             : 0;

template <class... T>
inline constexpr std::size_t pointersOf = (pointersIn<T> + ...);

/// Whether this build makes more of a kernel where its loop knows more.
template <class Kernel>
inline constexpr bool optimises =
#if defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && !defined(FERRY_CHECK_BOUNDS)
    !FERRY_DETAIL_WRAPPED_LAMBDA(Kernel);
#else
    false;
#endif

/// How many of the arrays that rebinding finds in a value have at least this rank.
template <int Rank, class T>
constexpr int arraysIn() {
    if constexpr (pointersIn<T> == 0) {
        return 0;
    } else if constexpr (sizeof(T) > 2048) { // looking takes time too
        return Rank == 1 ? static_cast<int>(pointersIn<T>) : 0;
    } else {
        return spansOfRank<Rank, SpansIn<T>>;
    }
}

template <class... T>
constexpr bool hasSeveralArrays() {
    if constexpr (pointersOf<T...> < 2 || (0 + ... + int{isSpan<T>}) >= 2) {
        return pointersOf<T...> >= 2;
    } else {
        return (0 + ... + cpu::arraysIn<1, T>()) >= 2;
    }
}

inline constexpr std::size_t mostPointers = 32;

/// Whether a second copy of the loop can gain enough to pay for compiling it.
template <class Kernel, class... Args>
inline constexpr bool hasSeparateLoop =
    optimises<Kernel> && gainsFromRestrict<Kernel> && pointersOf<Kernel, Args...> <= mostPointers &&
    cpu::hasSeveralArrays<Kernel, Args...>();

/// Whether a kernel with no pointers to keep apart has a second copy too, to count in an `int` and do without errno and
/// traps. The function of a transform is an argument, and sees no index. Where g++ misreads conditions, that copy would
/// vectorise kernels that are right only because they stay scalar.
template <class Kernel, class... Args>
inline constexpr bool hasNarrowLoop =
    optimises<Kernel> && !FERRY_DETAIL_MISREADS_CONDITIONS && !hasSeparateLoop<Kernel, Args...> &&
    (gainsFromRestrict<Kernel> || ((FERRY_DETAIL_DROPS_ERRNO || FERRY_DETAIL_SPECULATES) && ... && optimises<Args>));

/// With strides of their own, so many arrays use up the registers, and take a kernel's short loops past the size that
/// g++ unrolls. Fewer gain next to nothing by one shape.
inline constexpr int manyArrays = 4;

/// Whether a kernel that has that second copy gets a third, for arrays of one shape. Where g++ misreads conditions, it
/// would vectorise kernels that are right only because they stay scalar.
template <int Rank, class... T>
constexpr bool hasOneShapeLoop() {
    if constexpr (!FERRY_DETAIL_MISREADS_CONDITIONS && Rank > 1 && pointersOf<T...> >= manyArrays) {
        return (0 + ... + cpu::arraysIn<Rank, T>()) >= manyArrays;
    } else {
        return false;
    }
}

/// For `Rebinding::tables`. Arrays that span a loop are too large often enough that they count only in a copy which has
/// the second to fall back on. Positions in `int` would make a look-up of each access.
template <int Rank, bool TakesIndex>
FERRY_DETAIL_INLINE constexpr unsigned ranksOfTables([[maybe_unused]] bool beforeSecondCopy) {
    if constexpr (FERRY_DETAIL_NARROWS_LOOK_UPS && TakesIndex) {
        return beforeSecondCopy || Rank == 1 ? ~0U : (1U << Rank) - 1;
    } else {
        return 0;
    }
}

// The copy constructor must end up in the loop's function. clang's `flatten` there goes only one call deep. Were these
// always inlined under g++, it would inline the constructor too late for `restrict` to count.
#ifdef __clang__
#define FERRY_DETAIL_COPIES_KERNEL __attribute__((always_inline, flatten)) inline
#else
#define FERRY_DETAIL_COPIES_KERNEL
#endif

/// A copy of a kernel or argument that has been through `with`.
template <class T>
FERRY_DETAIL_COPIES_KERNEL T rebound(Rebinding& with, T const& value) {
    if constexpr (isSpan<T>) {
        return Rebinding::afresh(with.span(value, std::make_integer_sequence<int, T::rank>{}));
    } else if constexpr (std::is_same_v<T, int> || std::is_same_v<T, Index>) {
        return with.number(value);
    } else if constexpr (mayHoldArrays<T>) {
        struct Scope {
            Rebinding* before = rebinding;

            FERRY_DETAIL_INLINE ~Scope() {
                rebinds = false;
                rebinding = before;
            }
        } const scope;
        rebinding = &with;
        rebinds = true;
        return value;
    } else {
        return value;
    }
}

/// Stands around a rebinding and its loop. With the flag put back as it was, the compiler can drop each store to it. In
/// a shared library one is a call, which rules out a loop's wide copy.
template <bool Needed>
struct KeptRebindingFlag {};
#if FERRY_DETAIL_WIDE_LOOPS
template <>
struct KeptRebindingFlag<true> {
    bool before = rebinds;

    FERRY_DETAIL_INLINE ~KeptRebindingFlag() { rebinds = before; }
};
#endif

/// A copy of which only the Arrays have been through `with`.
template <class T>
FERRY_DETAIL_COPIES_KERNEL T withArraysRebound([[maybe_unused]] Rebinding& with, T const& value) {
    if constexpr (mayHoldArrays<T>) {
        return cpu::rebound(with, value);
    } else {
        return value;
    }
}

/// A copy that no store can change. The compiler sees that its Arrays own nothing, so copying them in a kernel is free.
template <class T>
FERRY_DETAIL_COPIES_KERNEL T localCopy(T const& value) {
    if constexpr (mayHoldArrays<T>) {
        Rebinding none{nullptr, 0, false};
        return cpu::rebound(none, value);
    } else {
        return value;
    }
}

/// `value`, or a stand-in where `rebound` would only copy it, so that kernels with like arguments share their code.
template <class T>
FERRY_DETAIL_INLINE inline decltype(auto) ifRebound(T const& value) {
    if constexpr (isSpan<T> || std::is_same_v<T, int> || std::is_same_v<T, Index> || mayHoldArrays<T>) {
        return value;
    } else {
        return false;
    }
}

/// The farthest that a second copy counts. The sum of that and an offset of up to 2^20 still fits an `int`.
inline constexpr Index narrowLimit = INT32_MAX - (1 << 20);

/// An end of a row as a `Counter`. Knowing its limits, g++ can make floats of `i - 1` in vectors.
template <class Counter>
FERRY_DETAIL_INLINE inline Counter counted(Index end) {
    if constexpr (std::same_as<Counter, int> && !FERRY_DETAIL_MISREADS_CONDITIONS) {
        end = greater(-narrowLimit, lesser(end, narrowLimit));
    }
    return static_cast<Counter>(end);
}

/// For all that the compiler knows, `pointer` may now stand anywhere in memory.
FERRY_DETAIL_INLINE inline void escape(void* pointer) {
    __asm__ volatile("" : : "r"(pointer) : "memory");
}

/// For a function that has one parameter for each pointer.
template <std::size_t>
struct Parameter {
    using Type = void*;
};

/// What has been found in a kernel and its arguments, in order. Each pointer is offered in its own place.
template <std::size_t N>
struct Pointers {
    template <class... T>
    FERRY_DETAIL_OUTLINE __attribute__((flatten)) explicit Pointers(T const&... values) {
        Rebinding with{slots, static_cast<int>(N), false};
        ((void)cpu::rebound(with, values), ...);
        count = with.positive ? with.count : 0;
        large = with.large;
    }

    Rebinding::Slot slots[N];
    int count;
    unsigned large; // as in `Rebinding`
};

template <>
struct Pointers<0> {
    template <class... T>
    FERRY_DETAIL_INLINE explicit Pointers(T const&... /*values*/) {}

    static constexpr Rebinding::Slot const* slots = nullptr;
};

/// Whether the arrays that span a loop of this rank end in the same extents. This comes before any copy that replaces
/// them, which a user's copy constructor could see.
template <int Rank, bool WithStrides, class... T>
FERRY_DETAIL_OUTLINE __attribute__((flatten)) bool haveOneShape(T const&... values) {
    CommonShape shape{Rank, WithStrides};
    Rebinding with{nullptr, 0, false, &shape};
    ((void)cpu::rebound(with, values), ...);
    return shape.found && shape.same;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// The access that begins where a Span does, in memory that ferry or a std::vector has allocated. Other memory may be a
/// global array, which a kernel can use by its name with no pointer at all, or may be mapped at two addresses.
inline Access const* allocatedAt(Work const& work, void const* start) {
    for (Access const& access : work.accesses) {
        Resource const* const resource = access.resource;
        bool const ofVector = access.ofVector || (resource != nullptr && resource->ofVector);
        if (access.box.data == start &&
            ((resource != nullptr && resource->nameless) || (!FERRY_DETAIL_MISREADS_CONDITIONS && ofVector))) {
            return &access;
        }
    }
    return nullptr;
}

inline bool liesBefore(Rebinding::Slot const& one, Rebinding::Slot const& other) {
    auto const low = reinterpret_cast<std::uintptr_t>(one.found);
    return !FERRY_DETAIL_MISREADS_CONDITIONS && one.bytes > 0 && other.bytes > 0 &&
           low + static_cast<std::uintptr_t>(one.bytes) <= reinterpret_cast<std::uintptr_t>(other.found);
}

/// Whether each two pointers lead into different allocations of ferry's own, or to elements that lie apart. Where g++
/// misreads conditions, only the first counts, so that no more kernels are vectorised.
FERRY_DETAIL_OUTLINE inline bool separate(Work const& work, Rebinding::Slot* slots, int count) {
    for (int i = 0; i < count; ++i) {
        Access const* const access = allocatedAt(work, slots[i].found);
        if (access == nullptr) {
            return false;
        }
        slots[i].offered = access->resource != nullptr && access->resource->nameless ? access->resource : nullptr;
        for (int j = 0; j < i; ++j) {
            bool const own = slots[i].offered != nullptr && slots[j].offered != nullptr;
            if (!(own && slots[i].offered != slots[j].offered) && !liesBefore(slots[i], slots[j]) &&
                !liesBefore(slots[j], slots[i])) {
                return false;
            }
        }
    }
    return count >= 2;
}

/// A second copy counts from `begin` up to `end` of a row in an `int`. It may also take a root that the kernel's
/// condition rules out, so it does not run where that could trap.
FERRY_DETAIL_OUTLINE inline bool suitsNarrowLoop(Index begin, Index end) {
    return begin >= -narrowLimit && end <= narrowLimit && !FloatingPointMode::current().traps();
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
FERRY_DETAIL_END_BOOKKEEPING
