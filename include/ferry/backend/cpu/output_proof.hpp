// Has g++ prove which arrays are outputs of a loop: each call of the kernel sets all of the element at its own
// position, and nothing else of the array counts. Nothing may look at that element meanwhile, by any pointer, call or
// fence.
//
// The proof is a call of the kernel that never runs. Each array's pointer has a witness added to it, which is also
// stored in the element before the call. After the call the element's value is used, and its life ends. For an output,
// all those stores and loads are then dead, and so is the witness. Any other use of the array keeps it, and a witness
// that is kept writes its number into a list in the object file. So a compiler that optimises less proves less.
//
// A load that is dead here must be dead in the loop too, where it would go through a moved pointer. So the proof is
// told nothing that the loop does not know, and goes without the passes that reason about ranges and paths.
#pragma once

#include <ferry/backend/cpu/hot_loop.hpp>
#include <ferry/backend/cpu/launch.hpp>
#include <ferry/backend/cpu/outputs.hpp>
#include <ferry/core/kernel_loop.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// This witness is used after the call. Without it, the compiler has dropped the call itself.
inline constexpr int lastWitness = 100;

/// A bit for each slot that has an own element, and no witness in `list`.
FERRY_DETAIL_OUTLINE inline std::uint32_t readWitnesses(char const* list, OutputLayout const* layouts, int slots) {
    bool const sound = list != nullptr && std::strchr(list, lastWitness) != nullptr;
    std::uint32_t outputs = 0;
    for (int slot = 0; sound && slot < slots; ++slot) {
        if (layouts[slot].exists && std::strchr(list, slot + 1) == nullptr) {
            outputs |= 1U << slot;
        }
    }
    return outputs;
}

/// What a proof is given, and what it finds.
template <int Rank, std::size_t... I>
struct OutputProof {
    using Prove = char const* (*)(typename Parameter<I>::Type... pointers, OutputProof&);

    LaunchWith<Rank, I...> const& launch;
    OutputLayout layouts[sizeof...(I)] = {};
    Index anywhere[Rank] = {};
    bool never = false;

    /// The result refers to this object.
    FERRY_DETAIL_INLINE ProvenArrays find(Prove prove) {
        auto const& [slots, count, large] = launch.pointers;
        return {slots, count, layouts, cpu::readWitnesses(prove(slots[I].offered..., *this), layouts, count)};
    }
};

template <int Rank, std::size_t... I>
OutputProof(LaunchWith<Rank, I...> const&) -> OutputProof<Rank, I...>;

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
FERRY_DETAIL_END_BOOKKEEPING

namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

template <int Rank, class T>
inline constexpr bool mayHoldOutput = cpu::arraysIn<Rank, T>() != 0;
template <int Rank, class T, int SpanRank>
inline constexpr bool mayHoldOutput<Rank, Span<T, SpanRank>> = SpanRank == Rank && suitsOutput<T>;

/// Whether a proof is worth compiling.
template <int Rank, class... T>
inline constexpr bool mayHaveOutputs =
    FERRY_DETAIL_PROVES_OUTPUTS && hasSeparateLoop<T...> && (mayHoldOutput<Rank, T> || ...);

template <class AnyLaunch, class EachDimension>
class Prover;

template <int Rank, class... T>
using ProverOf = Prover<LaunchFor<Rank, T...>, Dimensions<Rank>>;

#if FERRY_DETAIL_PROVES_OUTPUTS

// A vector that stores two members of an element would outlive it. The passes from `tree-loop-vectorize` on would only
// take time.
#define FERRY_DETAIL_PROOF                                                                                             \
    __attribute__((noipa, flatten,                                                                                     \
                   optimize(FERRY_DETAIL_UNROLLING, "no-tree-slp-vectorize", "no-tree-vrp", "no-tree-dominator-opts",  \
                            "no-thread-jumps", "no-tree-bit-ccp", "no-tree-loop-vectorize", "no-ivopts",               \
                            "no-schedule-insns2", "no-gcse", "no-rerun-cse-after-loop",                                \
                            "no-expensive-optimizations")))

/// The numbers of the witnesses that are left in a function, as a string. This must come first in it. A zero ends the
/// list of the function before, and one in a later subsection ends the last of the file.
FERRY_DETAIL_INLINE inline char const* beginWitnesses() {
    char const* list = nullptr;
    __asm__ volatile(".pushsection .rodata.ferry_witnesses, 1, \"a\"\n\t.byte 0\n\t"
                     ".subsection 0\n\t.byte 0\n.Lferry_witnesses%=:\n\t.popsection\n\t"
                     "lea {.Lferry_witnesses%=(%%rip), %0|%0, [rip + .Lferry_witnesses%=]}"
                     : "=r"(list));
    return list;
}

/// 0, which the compiler does not know.
template <int Number>
FERRY_DETAIL_INLINE inline Index witness(char const* list) {
    Index zero = 0;
    __asm__(".pushsection .rodata.ferry_witnesses, \"a\"\n\t.byte %c2\n\t.popsection\n\txor %0, %0"
            : "=r"(zero)
            : "r"(list), "n"(Number)
            : "cc");
    return zero;
}

/// For a kernel and its arguments, in the second copy of their loop.
template <int Rank, std::size_t... I, std::size_t... J, class Kernel, class... Args, int... D>
class Prover<LaunchOf<LaunchWith<Rank, I...>, std::index_sequence<J...>, Kernel, Args...>,
             std::integer_sequence<int, D...>> {
    using Own = LaunchOf<LaunchWith<Rank, I...>, std::index_sequence<J...>, Kernel, Args...>;

    /// Any index that reaches the kernel's parameter unchanged.
    template <int Dimension>
    FERRY_DETAIL_INLINE static Index anyIndex(Index any) {
        constexpr Range<Rank> limits = detail::indexLimits<Rank, Kernel const, Args...>();
        if constexpr (limits.begin[Dimension] == INT32_MIN) {
            return static_cast<int>(any);
        } else if constexpr (limits.end[Dimension] == Index{1} << 32) {
            return static_cast<unsigned>(any);
        } else {
            return any;
        }
    }

    /// One byte shows whatever looks at memory before the element is set. Bytes that are never set show when it is
    /// used.
    FERRY_DETAIL_INLINE static void mark(OwnElement const& own, Index witness) {
        if (own.exists) {
            *static_cast<unsigned char*>(own.address) = static_cast<unsigned char>(witness);
        }
    }

public:
    FERRY_DETAIL_PROOF static char const* prove(typename Parameter<I>::Type __restrict__... pointers,
                                                OutputProof<Rank, I...>& proof) {
        char const* const list = cpu::beginWitnesses();
        (cpu::escape(pointers), ...);
        detail::enterKernelLoop();
        auto const& launch = static_cast<Own const&>(proof.launch);
        Index const witnesses[] = {cpu::witness<I + 1>(list)...};
        Index const position[] = {anyIndex<D>(proof.anywhere[D])...};
        Rebinding::Slot slots[] = {{static_cast<char*>(pointers) + witnesses[I]}...};
        OwnElement elements[sizeof...(I)];
        OwnElements own{Rank, position, proof.layouts, elements};
        Rebinding with{slots, static_cast<int>(sizeof...(I)), true, nullptr, &own};
        auto const call = [... copies = cpu::rebound(with, cpu::valueAt<J>(launch))](Vec<Rank> const& at)
                              FERRY_DETAIL_INLINE { cpu::callKernel(at, copies...); };
        if (proof.never) {
            (mark(elements[I], witnesses[I]), ...);
            call(Vec<Rank>(position[D]...));
            own.ends = true;
            with.count = 0;
            (static_cast<void>(cpu::rebound(with, cpu::valueAt<J>(launch))), ...);
            __asm__ volatile("" : : "r"(cpu::witness<lastWitness>(list)));
            return nullptr;
        }
        return (... & int{slots[I].found == launch.pointers.slots[I].found}) != 0 ? list : nullptr;
    }
};

#endif

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
