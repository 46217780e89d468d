// A kernel or an argument, put together again from its words. The extents and strides of its Spans are replaced by
// equal numbers of which the compiler knows more: backend/gpu/span_shapes.hpp has tested that they are equal.
#pragma once

#include <ferry/backend/gpu/interior.hpp>
#include <ferry/backend/gpu/words.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu {

/// How the first Span ends whose rank is at least that of the loop.
template <int Rank>
struct SharedShape {
    Vec<Rank> extent;
    Vec<Rank> strides;
    bool found = false;
};

/// `Places` is part of a kernel's name. Where the compilers for host and device disagree on it, as they do on an
/// anonymous union, the kernel is therefore missing, and the general one runs.
template <class T, class Places = SpansIn<T>>
class Rebuilt;

template <class T, int... Start, int... Ranks>
class Rebuilt<T, SpanPlaces<SpanAt<Start, Ranks>...>> {
public:
    static constexpr std::size_t pointers = pointersOf<T>;
    static constexpr std::size_t numbers = numbersOf<T>;

    /// The extents and strides fit an `int`.
    FERRY_DETAIL_INLINE FERRY_FN Rebuilt(char** ownPointers, Word const* ownNumbers) {
        constexpr std::size_t front = pointers * sizeof(char*);
        if constexpr (wideAlignment<T> > 1) {
            ownPointers[0] = static_cast<char*>(__builtin_assume_aligned(ownPointers[0], wideAlignment<T>));
        }
        if constexpr (front != 0) {
            __builtin_memcpy(bytes_, ownPointers, front);
        }
        if constexpr (front != sizeof bytes_) {
            __builtin_memcpy(bytes_ + front, ownNumbers, sizeof bytes_ - front);
        }
        (narrow<Start + 1, Ranks>(std::make_integer_sequence<int, 2 * Ranks - 1>{}), ...);
    }

    /// The same, from the whole value.
    FERRY_DETAIL_INLINE FERRY_FN explicit Rebuilt(T const& whole) {
        __builtin_memcpy(bytes_, static_cast<void const*>(__builtin_addressof(whole)), sizeof whole);
        (narrow<Start + 1, Ranks>(std::make_integer_sequence<int, 2 * Ranks - 1>{}), ...);
    }

    FERRY_DETAIL_INLINE FERRY_FN void widenStrides() {
        (widen<Start + 1 + Ranks>(std::make_integer_sequence<int, Ranks - 1>{}), ...);
    }

    /// All Spans of at least this rank end in the same shape, whose extents are at most `largestShared`.
    template <int Rank>
    FERRY_DETAIL_INLINE FERRY_FN void share([[maybe_unused]] SharedShape<Rank>& shape) {
        (shareOne<Start + 1, Ranks>(shape, std::make_integer_sequence<int, Rank>{}), ...);
    }

    FERRY_DETAIL_INLINE FERRY_FN T const& value() const { return *reinterpret_cast<T const*>(bytes_); }

private:
    /// A sum of an index and an extent is to fit 32 bits too. A stride is cheaper to load as it is.
    template <int Extents, int Rank, int... K>
    FERRY_DETAIL_INLINE FERRY_FN void narrow(std::integer_sequence<int, K...> /*all but the last stride*/) {
        (set(Extents + K, get(Extents + K) & (K < Rank ? Index{INT32_MAX} : Index{UINT32_MAX})), ...);
    }

    template <int Strides, int... D>
    FERRY_DETAIL_INLINE FERRY_FN void widen(std::integer_sequence<int, D...> /*all but the last*/) {
        (set(Strides + D, gpu::widened(get(Strides + D))), ...);
    }

    template <int Extents, int OwnRank, int Rank, int... D>
    FERRY_DETAIL_INLINE FERRY_FN void shareOne([[maybe_unused]] SharedShape<Rank>& shape,
                                               std::integer_sequence<int, D...> /*all*/) {
        if constexpr (OwnRank >= Rank) {
            constexpr int extents = Extents + OwnRank - Rank;
            constexpr int strides = extents + OwnRank;
            if (!shape.found) {
                shape = {Vec<Rank>((get(extents + D) & largestShared)...), Vec<Rank>(get(strides + D)...), true};
            }
            (set(extents + D, shape.extent[D]), ...);
            (set(strides + D, D < Rank - 1 ? shape.strides[D] : get(strides + D)), ...);
        }
    }

    FERRY_DETAIL_INLINE FERRY_FN Index get(int word) const {
        Index number = 0;
        __builtin_memcpy(&number, &bytes_[word * int{sizeof(Word)}], sizeof number);
        return number;
    }

    FERRY_DETAIL_INLINE FERRY_FN void set(int word, Index number) {
        __builtin_memcpy(&bytes_[word * int{sizeof(Word)}], &number, sizeof number);
    }

    alignas(T) alignas(char*) unsigned char bytes_[wordsOf<T> * sizeof(char*)];
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
FERRY_DETAIL_END_KERNEL_CODE
