// What rebinding does with each array when a CPU looks for the outputs of a loop: see backend/cpu/output_proof.hpp.
#pragma once

#include <ferry/core/span.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Whether an array with such elements can be an output. Those that are aligned further may hold a `long double`, whose
/// padding g++ takes for stored.
template <class T>
inline constexpr bool suitsOutput = false;
#if FERRY_DETAIL_PROVES_OUTPUTS
template <class T>
    requires(std::same_as<T, std::remove_cv_t<T>> && std::is_trivially_copyable_v<T> && sizeof(T) <= 128 &&
             alignof(T) <= 8)
inline constexpr bool suitsOutput<T> = true;
#endif

/// Of an array that may be an output.
struct OutputLayout {
    bool exists;
    bool takesAnyBits;      // any bytes make a valid element, unlike those of a bool
    Index strides[maxRank]; // in bytes
};

/// The element of an array whose indices are those of the loop's position.
struct OwnElement {
    bool exists = false;
    void* address = nullptr;
};

/// Has an entry in `layouts` and in `elements` for each slot of a rebinding. A first rebinding sets those of the arrays
/// that have the loop's rank. A second one `ends` their elements.
struct OwnElements {
    int rank;
    Index const* position;
    OutputLayout* layouts;
    OwnElement* elements;
    bool ends = false;

    template <class T, int Rank, int... D>
    FERRY_DETAIL_INLINE void visit(int slot, Span<T, Rank> const& span,
                                   std::integer_sequence<int, D...> /*all*/) const {
        if (Rank != rank) {
            return;
        }
        if (ends) {
            using Narrow = std::conditional_t<alignof(T) == 1, std::uint8_t, std::uint16_t>;
            using Wide = std::conditional_t<alignof(T) == 4, std::uint32_t, std::uint64_t>;
            using Word = std::conditional_t<alignof(T) <= 2, Narrow, Wide>;
            useAndEnd<Word, sizeof(T) / sizeof(Word)>(elements[slot].address);
        } else {
            using Size = std::size_t; // a Span may claim any stride
            OutputLayout& layout = layouts[slot];
            layout.exists = true;
            layout.takesAnyBits = std::is_arithmetic_v<T> && !std::same_as<T, bool>;
            ((layout.strides[D] = static_cast<Index>((D + 1 == Rank ? 1 : Size(span.strides()[D])) * sizeof(T))), ...);
            elements[slot] = {true, __builtin_addressof(span[Vec<Rank>(position[D]...)])};
        }
    }

private:
    /// Uses the value of an element, and then ends its life. So the stores that only this would have read are dead.
    template <class Word, std::size_t Words>
    FERRY_DETAIL_INLINE static void useAndEnd(void* address) {
        struct __attribute__((may_alias)) Element {
            Word words[Words];

            FERRY_DETAIL_INLINE ~Element() {} // NOLINT(*-use-equals-default): a trivial one would end nothing
        };
        auto* const element = static_cast<Element*>(address);
        for (std::size_t k = 0; k < Words; ++k) {
#pragma GCC diagnostic push // a constructor may leave a member unset
#pragma GCC diagnostic ignored "-Wuninitialized"
#if FERRY_DETAIL_PROVES_OUTPUTS
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
            __asm__ volatile("" : : "r"(element->words[k]));
#pragma GCC diagnostic pop
        }
        element->~Element();
        // g++ forgets that end once nothing else needs the address. This test needs it until all has been inlined.
        if (__builtin_constant_p(static_cast<Word>(reinterpret_cast<std::uintptr_t>(element) >> 12U))) {
            __asm__ volatile("");
        }
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
