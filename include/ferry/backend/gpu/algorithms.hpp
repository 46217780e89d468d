// Algorithms on a GPU, by CUB or hipCUB.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/executor.hpp>
#include <ferry/core/terms.hpp>

#include <iterator>

#ifndef __HIP__
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cuda/std/functional>
#else
#include <hipcub/device/device_merge_sort.hpp>
#include <hipcub/device/device_radix_sort.hpp>
#include <hipcub/device/device_reduce.hpp>
#include <hipcub/device/device_scan.hpp>
#include <hipcub/device/device_select.hpp>
#endif

namespace ferry::detail::FERRY_DETAIL_VENDOR {

#ifndef __HIP__
namespace library = ::cub;
using LibraryPlus = ::cuda::std::plus<>;

inline void checkLibrary(cudaError_t status, char const* call) {
    if (status != cudaSuccess) {
        (void)cudaGetLastError();
        fail(ErrorCode::driver, "%s failed: %s", call, cudaGetErrorString(status));
    }
}
#else
namespace library = ::hipcub;
using LibraryPlus = ::hipcub::Sum;

inline void checkLibrary(Status status, char const* call) {
    check(status, call);
}
#endif

/// An iterator whose element `i` is `at(i)`.
template <class Value, class Reference, class At>
struct Numbered {
    // NOLINTBEGIN(readability-identifier-naming)
    using value_type = Value;
    using reference = Reference;
    using pointer = Value*;
    using difference_type = std::ptrdiff_t;
    using iterator_category = std::random_access_iterator_tag;
    // NOLINTEND(readability-identifier-naming)

    At at;
    Index number = 0;

    FERRY_FN Reference operator*() const { return at(number); }
    FERRY_FN Reference operator[](difference_type i) const { return at(number + i); }
    FERRY_FN Numbered operator+(difference_type i) const { return {at, number + i}; }
    FERRY_FN Numbered operator-(difference_type i) const { return {at, number - i}; }
    FERRY_FN difference_type operator-(Numbered const& other) const { return number - other.number; }
    FERRY_FN bool operator==(Numbered const& other) const { return number == other.number; }
    FERRY_FN Numbered& operator++() { return *this += 1; }
    FERRY_FN Numbered& operator+=(difference_type i) {
        number += i;
        return *this;
    }
};

/// A destination that drops what does not fit.
template <class T>
struct Clipped {
    struct Slot {
        T* place;
        FERRY_FN void operator=(T const& value) const {
            if (place != nullptr) {
                *place = value;
            }
        }
    };

    Span<T> span;
    FERRY_FN Slot operator()(Index i) const { return {i < span.size() ? span.data() + i : nullptr}; }
};

/// The library accumulates in the type that an operation returns.
template <class T, class Op>
struct Closed {
    Op op;
    FERRY_FN T operator()(T const& a, T const& b) const { return op(a, b); }
};

/// The library is tuned for its own addition.
template <class T, class Op>
auto libraryOperation(Op const& op) {
    if constexpr (std::same_as<Op, Plus> && std::is_arithmetic_v<T> && sizeof(T) >= sizeof(int)) {
        return LibraryPlus{};
    } else {
        return Closed<T, Op>{op};
    }
}

/// The library reads plain pointers 16 bytes at a time.
template <class T, int Rank, class F>
auto libraryInput(Terms<T, Rank, F> const& terms) {
    if constexpr (std::same_as<F, ElementAt<T, 1>>) {
        return terms.f.span.data();
    } else {
        return Numbered<T, T, Terms<T, Rank, F>>{terms};
    }
}

template <class K, class Compare>
inline constexpr bool sortsByRadix = std::is_arithmetic_v<K> && !std::same_as<K, bool> && sizeof(K) <= 8 &&
                                     (std::same_as<Compare, Less> || std::same_as<Compare, Greater>);

struct Algorithms {
    static constexpr bool wideAccesses = true;

    template <class T, int Rank, class F, class Op>
    static void reduce(backend::Target const& target, Scratch& scratch, T* result, Terms<T, Rank, F> const& terms,
                       T const& init, Op const& op) {
        OnDevice const scope(target.driver.index());
        checkLibrary(library::DeviceReduce::Reduce(scratch.data, scratch.bytes, libraryInput(terms), result,
                                                   terms.extent.product(), libraryOperation<T>(op), init,
                                                   streamOf(target)),
                     "reduce");
    }

    template <bool Exclusive, class T, class S, class Op>
    static void scan(backend::Target const& target, Scratch& scratch, T* dst, S const* src, Index size, T const& init,
                     Op const& op) {
        OnDevice const scope(target.driver.index());
        auto const input = libraryInput(Terms<T, 1, ElementAt<S, 1>>{size, {{src, size}}});
        if constexpr (Exclusive) {
            checkLibrary(library::DeviceScan::ExclusiveScan(scratch.data, scratch.bytes, input, dst,
                                                            libraryOperation<T>(op), init, size, streamOf(target)),
                         "exclusiveScan");
        } else {
            checkLibrary(library::DeviceScan::InclusiveScan(scratch.data, scratch.bytes, input, dst,
                                                            libraryOperation<T>(op), size, streamOf(target)),
                         "inclusiveScan");
        }
    }

    template <class K, class Compare>
    static void sort(backend::Target const& target, Scratch& scratch, K* keys, Index size, Compare const& compare) {
        OnDevice const scope(target.driver.index());
        if constexpr (sortsByRadix<K, Compare>) {
            withSpares(target, scratch, size, keys, static_cast<char*>(nullptr),
                       [&](Scratch& rest, auto& both, auto& /*none*/) {
                           constexpr int bits = 8 * sizeof(K);
                           if constexpr (std::same_as<Compare, Less>) {
                               return library::DeviceRadixSort::SortKeys(rest.data, rest.bytes, both, size, 0, bits,
                                                                         streamOf(target));
                           } else {
                               return library::DeviceRadixSort::SortKeysDescending(rest.data, rest.bytes, both, size, 0,
                                                                                   bits, streamOf(target));
                           }
                       });
        } else {
            checkLibrary(
                library::DeviceMergeSort::SortKeys(scratch.data, scratch.bytes, keys, size, compare, streamOf(target)),
                "sort");
        }
    }

    template <class K, class V, class Compare>
    static void sortByKey(backend::Target const& target, Scratch& scratch, K* keys, V* values, Index size,
                          Compare const& compare) {
        OnDevice const scope(target.driver.index());
        if constexpr (sortsByRadix<K, Compare> && sizeof(V) <= 16) {
            withSpares(target, scratch, size, keys, values, [&](Scratch& rest, auto& bothKeys, auto& bothValues) {
                constexpr int bits = 8 * sizeof(K);
                if constexpr (std::same_as<Compare, Less>) {
                    return library::DeviceRadixSort::SortPairs(rest.data, rest.bytes, bothKeys, bothValues, size, 0,
                                                               bits, streamOf(target));
                } else {
                    return library::DeviceRadixSort::SortPairsDescending(rest.data, rest.bytes, bothKeys, bothValues,
                                                                         size, 0, bits, streamOf(target));
                }
            });
        } else {
            checkLibrary(library::DeviceMergeSort::StableSortPairs(scratch.data, scratch.bytes, keys, values, size,
                                                                   compare, streamOf(target)),
                         "sortByKey");
        }
    }

    template <class T, class Count, class Predicate>
    static void copyIf(backend::Target const& target, Scratch& scratch, Span<T> dst, Count* count, Span<T const> src,
                       Predicate const& predicate) {
        OnDevice const scope(target.driver.index());
        Numbered<T, typename Clipped<T>::Slot, Clipped<T>> const output{{dst}};
#ifndef __HIP__
        auto const status = library::DeviceSelect::If(scratch.data, scratch.bytes, src.data(), output, count,
                                                      src.size(), predicate, streamOf(target));
#else // hipCUB would cut the size to an int
        auto const status = ::rocprim::select(scratch.data, scratch.bytes, src.data(), output, count,
                                              static_cast<std::size_t>(src.size()), predicate, streamOf(target));
#endif
        checkLibrary(status, "copyIf");
    }

private:
    static RawStream streamOf(backend::Target const& target) {
        return target.stream != nullptr ? rawStream(*target.stream) : nullptr;
    }

    /// A radix sort goes to and fro between the data and spare arrays, which come first in the scratch memory.
    template <class K, class V, class Sort>
    static void withSpares(backend::Target const& target, Scratch& scratch, Index size, K* keys, V* values,
                           Sort const& sortIn) {
        auto const bytesOf = [&](auto* data) {
            return data != nullptr ? static_cast<std::size_t>(size) * sizeof *data : 0;
        };
        std::size_t const valuesAt = (bytesOf(keys) + 255) / 256 * 256;
        std::size_t const restAt = valuesAt + (bytesOf(values) + 255) / 256 * 256;
        auto const part = [&](std::size_t at) -> void* {
            return scratch.data != nullptr ? static_cast<std::byte*>(scratch.data) + at : nullptr;
        };
        library::DoubleBuffer<K> bothKeys(keys, static_cast<K*>(part(0)));
        library::DoubleBuffer<V> bothValues(values, static_cast<V*>(part(valuesAt)));
        Scratch rest{part(restAt), scratch.data != nullptr ? scratch.bytes - restAt : 0};
        checkLibrary(sortIn(rest, bothKeys, bothValues), "sort");
        scratch.bytes = restAt + rest.bytes;
        auto const bringBack = [&](auto* data, auto* sorted) {
            if (scratch.data != nullptr && sorted != data) {
                FERRY_DETAIL_CALL(MemcpyAsync, data, sorted, bytesOf(data), FERRY_DETAIL_API(MemcpyDefault),
                                  streamOf(target));
            }
        };
        bringBack(keys, bothKeys.Current());
        bringBack(values, bothValues.Current());
    }
};

} // namespace ferry::detail::FERRY_DETAIL_VENDOR

template <>
struct ferry::detail::AlgorithmsOf<ferry::detail::FERRY_DETAIL_VENDOR::Executor>
    : ferry::detail::FERRY_DETAIL_VENDOR::Algorithms {};
#endif
