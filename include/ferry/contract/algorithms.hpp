// What a back end may offer of the algorithms. Whatever it leaves out runs as the kernels of algorithm/portable/.
#pragma once

#include <ferry/contract/driver.hpp>
#include <ferry/core/terms.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// An algorithm is called twice: first without memory, only to measure what it takes from here, and then to run.
class Scratch {
public:
    Scratch() = default;
    explicit Scratch(void* data) : data_(static_cast<std::byte*>(data)) {}

    bool measuring() const { return data_ == nullptr; }
    std::size_t taken() const { return taken_; }

    /// Room for `count` values, aligned to 256 bytes at least. Null while measuring.
    template <class T>
    T* take(Index count) {
        return static_cast<T*>(takeBytes(static_cast<std::size_t>(count) * sizeof(T), alignof(T)));
    }

private:
    void* takeBytes(std::size_t bytes, std::size_t alignment) {
        std::byte* const start = measuring() ? nullptr : data_ + taken_;
        taken_ += (bytes + 255) / 256 * 256 + (alignment > 256 ? alignment : 0);
        return measuring() ? nullptr : start + -reinterpret_cast<std::uintptr_t>(start) % alignment;
    }

    std::byte* data_ = nullptr;
    std::size_t taken_ = 0;
};

/// The values of a sort that has only keys.
struct NoValues {};

/// Whether keys can be sorted by their digits.
template <class K, class Compare>
concept RadixOrder = Arithmetic<K> && kindOf<K> != ScalarKind::boolean && sizeof(K) <= 8 &&
                     (std::same_as<Compare, Less> || std::same_as<Compare, Greater>);

/// The defaults of AlgorithmsOf. A back end adds any of these static functions, constrained to the types that it is
/// good at. Each starts with `(Target const&, Scratch&`; all types are Plain, and no size is 0.
///   reduce(T* result, Terms terms, T init, op)
///   scan<Exclusive>(T* dst, S const* src, Index size, T init, op)
///   copyIf(Span<T> dst, Count* count, Span<T const> src, predicate)
///   radixSort(K* keys, V* values, Index size, order)   stable; V may be NoValues
///   mergeSort(E* data, Index size, compare)            stable, and a permutation whatever `compare` answers
///   sortSegments(E* data, SegmentBounds<I>, compare)   the same within each segment; see grouping.hpp
///   binBy(C* offsets, O* order, Index size, BinOfKey<K>)
/// A radixSort may take a last `int bits`, and then need look at only so many low bits of unsigned keys.
struct AlgorithmDefaults {
    static constexpr bool wideAccesses = false;    // transform should move 16 bytes at a time
    static constexpr bool sortsNaNsByBits = false; // radixSort keeps the order of Less for one kind of NaN only
    static constexpr Index maxScanSize = INT64_MAX;
    static constexpr Index maxCopyIfSize = INT64_MAX;
};

template <class Executor>
struct AlgorithmsOf : AlgorithmDefaults {};

/// `reduce` and `wideAccesses`, which a back end may offer from a lighter header than the rest.
template <class Executor>
struct NumericOf : AlgorithmsOf<Executor> {};

FERRY_DETAIL_BEGIN_KERNEL_CODE
/// How many of the first `taken` elements of the stable merge of `a` and `b` come from `a`. The answer is a possible
/// one whatever `compare` says, but those for different `taken` then need not fit together.
template <class I, class E, class Compare>
FERRY_FN I splitMerge(E const* a, I sizeOfA, E const* b, I sizeOfB, I taken, Compare const& compare) {
    I low = detail::greater<I>(0, taken - sizeOfB);
    for (I high = detail::lesser(taken, sizeOfA); low < high;) {
        I const middle = low + (high - low) / 2;
        if (compare(b[taken - middle - 1], a[middle])) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

/// Stable, and inside `data` whatever `compare` says.
template <class I, class E, class Compare>
FERRY_FN void insertionSort(E* data, I size, Compare const& compare) {
    for (I next = 1; next < size; ++next) {
        E const moving = data[next];
        I at = next;
        for (; at > 0 && compare(moving, data[at - 1]); --at) {
            data[at] = data[at - 1];
        }
        data[at] = moving;
    }
}
FERRY_DETAIL_END_KERNEL_CODE

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
