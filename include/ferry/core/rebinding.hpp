// How a CPU's loop finds the Arrays in a kernel, and gives them other pointers: by copying it.
#pragma once

#include <ferry/core/common_shape.hpp>
#include <ferry/core/own_element.hpp>
#include <ferry/core/span.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Notes the pointer of each Span that it is shown, and may put the one that is offered in its place.
struct Rebinding {
    struct Slot {
        void* offered = nullptr;
        void const* found = nullptr;
        Index bytes = 0; // from there to the end of the last element; negative where a stride is
    };

    Slot* slots;
    int capacity;
    bool replaces;
    CommonShape* shape = nullptr;
    OwnElements* own = nullptr;
    int count = 0;
    bool positive = true; // all extents and counts were, and all last strides 1; if not, the results are of no use
    unsigned large = 0;   // a bit for each rank of a Span whose offsets do not fit an `int`
    unsigned tables = 0;  // likewise for those to mark as small, of which none may be large

    /// The same number, which the compiler now knows to be positive.
    template <class T>
    FERRY_DETAIL_INLINE T number(T value) {
        positive &= value > 0;
        return value > 0 || !replaces ? value : T{1};
    }

    /// Each member is set, so that the compiler sees no trace of the old pointer in the result.
    template <class T, int Rank, int... D>
    FERRY_DETAIL_INLINE Span<T, Rank> span(Span<T, Rank> const& old,
                                           [[maybe_unused]] std::integer_sequence<int, D...> all) {
        Span<T, Rank> result = old;
        if (count < capacity) {
            Slot& slot = slots[count++];
            slot.found = const_cast<std::remove_cv_t<T>*>(old.data_);
            if (!replaces) {
                slot.offered = const_cast<std::remove_cv_t<T>*>(old.data_);
                using Size = std::size_t; // a Span may claim any extent
                Size const last = (... + ((Size(old.extent_.values_[D]) - 1) * Size(old.strides_.values_[D])));
                slot.bytes = (... | old.strides_.values_[D]) < 0 ? -1 : static_cast<Index>((last + 1) * sizeof(T));
            }
            result.data_ = replaces ? static_cast<T*>(slot.offered) : old.data_;
            if constexpr (suitsOutput<T>) {
                if (own != nullptr) {
                    own->visit(count - 1, result, all);
                }
            }
        }
        ((result.extent_.values_[D] = number(old.extent_.values_[D])), ...);
        ((result.strides_.values_[D] = old.strides_.values_[D]), ...);
        if (shape != nullptr && detail::spansLoop(Rank, shape->rank)) {
            (shape->match(D - (Rank - shape->rank), result.extent_.values_[D], result.strides_.values_[D], replaces),
             ...);
            shape->found = true;
        }
        // With a constant here, the test for the mark in `strides()` is gone, which would keep a loop scalar.
        Index& last = result.strides_.values_[Rank - 1];
        positive &= last == 1;
        last = replaces ? 1 : last;
        if constexpr (mayBeTable<T, Rank>) {
            large |= detail::offsetsFitInt(old.extent_.values_, old.strides_.values_, all) ? 0 : 1U << Rank;
            last = (tables >> Rank & 1U) != 0 ? smallSpanMark : last;
        }
        return result;
    }

    /// An equal object, which has never held another pointer.
    template <class T, int Rank>
    FERRY_DETAIL_INLINE static Span<T, Rank> afresh(Span<T, Rank> const& span) {
        return {span.data_, span.extent(), span.strides_};
    }
};

/// Set around the copy of a kernel.
inline constinit thread_local bool rebinds = false;
inline constinit thread_local Rebinding* rebinding = nullptr;

/// For the copy of an Array. It is true only where the compiler has seen `rebinds` being set, so other copies pay
/// nothing. g++ sees that in time only if all that the copy calls is always inlined.
template <class Flag = bool> // nvcc would answer the question itself, with no, outside a template
FERRY_DETAIL_INLINE FERRY_FN inline bool isRebinding() {
#if FERRY_DETAIL_DEVICE_PASS || !defined(__OPTIMIZE__)
    return false;
#else
    Flag const wanted = rebinds;
    return __builtin_constant_p(wanted) && wanted;
#endif
}

template <class T, int Rank>
FERRY_DETAIL_INLINE FERRY_FN inline Span<T, Rank> rebind(Span<T, Rank> const& old) {
#if !FERRY_DETAIL_DEVICE_PASS
    if (detail::isRebinding()) {
        return rebinding->span(old, std::make_integer_sequence<int, Rank>{});
    }
#endif
    return old;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
