// Brings a sort of any keys and values down to a radix sort or a merge sort of small records. Every way is stable.
#pragma once

#include <ferry/algorithm/steps.hpp>

#include <limits>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::sorting {

template <class K, class V>
struct Pair {
    K key;
    V value;
};

template <class Compare>
struct ByKey {
    Compare compare;

    template <class P>
    FERRY_FN bool operator()(P const& a, P const& b) const {
        return compare(a.key, b.key);
    }
};

template <class K, class Compare>
struct ByPosition {
    K const* keys;
    Compare compare;

    FERRY_FN bool operator()(Index a, Index b) const { return compare(keys[a], keys[b]); }
};

template <bool Packs>
struct MovePairs {
    template <class K, class V>
    FERRY_FN void operator()(Index i, Pair<K, V>* pairs, K* keys, V* values) const {
        if constexpr (Packs) {
            pairs[i].key = keys[i];
            pairs[i].value = values[i];
        } else {
            keys[i] = pairs[i].key;
            values[i] = pairs[i].value;
        }
    }
};

struct Count {
    FERRY_FN void operator()(Index i, Index* order) const { order[i] = i; }
};

/// A plain copy where `order` is null.
struct Take {
    template <class T>
    FERRY_FN void operator()(Index i, T* to, T* from, Index* order) const {
        to[i] = from[order != nullptr ? order[i] : i];
    }
};

template <class Executor, class T>
void permute(Steps<Executor> const& steps, [[maybe_unused]] T* data, Index* order, Index size) {
    if constexpr (!std::same_as<T, NoValues>) {
        T* const spare = steps.scratch.template take<T>(size);
        steps.forEach(Vec{size}, Take{}, spare, data, order);
        steps.forEach(Vec{size}, Take{}, data, spare, static_cast<Index*>(nullptr));
    }
}

struct IsNaN {
    template <class K>
    FERRY_FN bool operator()(K key) const {
        return detail::isNaN(key);
    }
};

/// Both visit their elements in strides, so that they cost next to nothing where there is no NaN.
template <class K>
struct NaNs {
    static constexpr Index lanes = 65536;
    K* keys;
    Index size;
    K* originals;
    Index* count;

    struct Unify {
        FERRY_FN void operator()(Index i, NaNs const& all, K positive) const {
            for (; *all.count != 0 && i < all.size; i += lanes) {
                all.keys[i] = detail::isNaN(all.keys[i]) ? positive : all.keys[i];
            }
        }
    };

    struct Restore {
        FERRY_FN void operator()(Index i, NaNs const& all, bool last) const {
            for (; i < *all.count; i += lanes) {
                all.keys[(last ? all.size - *all.count : 0) + i] = all.originals[i];
            }
        }
    };
};

/// Where the back end would order NaNs by their sign and payload, it gets only one kind, and they get their bits back.
template <class Executor, class K, class V, class Compare>
void byRadix(Steps<Executor> const& steps, K* keys, V* values, Index size, Compare const& compare) {
    using Own = AlgorithmsOf<Executor>;
    if constexpr (Floating<K> && Own::sortsNaNsByBits) {
        NaNs<K> const nans{keys, size, steps.scratch.template take<K>(size), steps.scratch.template take<Index>(1)};
        Vec const lanes{lesser(size, NaNs<K>::lanes)};
        steps.copyIf(Span<K>(nans.originals, size), nans.count, Span<K const>(keys, size), IsNaN{});
        steps.forEach(lanes, typename NaNs<K>::Unify{}, nans, std::numeric_limits<K>::quiet_NaN());
        Own::radixSort(steps.target, steps.scratch, keys, values, size, compare);
        steps.forEach(lanes, typename NaNs<K>::Restore{}, nans, std::same_as<Compare, Less>);
    } else {
        Own::radixSort(steps.target, steps.scratch, keys, values, size, compare);
    }
}

/// Calls `sortSmall(keys, values, compare)` with types that are cheap to move. What is large moves once, at the end.
template <class Executor, class K, class V, class Compare, class SortSmall>
void asSmall(Steps<Executor> const& steps, K* keys, V* values, [[maybe_unused]] Index size, Compare const& compare,
             SortSmall const& sortSmall) {
    constexpr bool largeKeys = sizeof(K) > (std::same_as<V, NoValues> ? 32 : 16);
    if constexpr (largeKeys || sizeof(V) > 16) {
        auto* const order = steps.scratch.template take<Index>(size);
        steps.forEach(Vec{size}, Count{}, order);
        if constexpr (largeKeys) {
            sortSmall(order, static_cast<NoValues*>(nullptr), ByPosition<K, Compare>{keys, compare});
            sorting::permute(steps, keys, order, size);
        } else {
            sortSmall(keys, order, compare);
        }
        sorting::permute(steps, values, order, size);
    } else {
        sortSmall(keys, values, compare);
    }
}

/// Calls `sortRecords(records, compare)` with each key and its value side by side.
template <class Executor, class K, class V, class Compare, class SortRecords>
void asRecords([[maybe_unused]] Steps<Executor> const& steps, K* keys, [[maybe_unused]] V* values,
               [[maybe_unused]] Index size, Compare const& compare, SortRecords const& sortRecords) {
    if constexpr (std::same_as<V, NoValues>) {
        sortRecords(keys, compare);
    } else {
        auto* const pairs = steps.scratch.template take<Pair<K, V>>(size);
        steps.forEach(Vec{size}, MovePairs<true>{}, pairs, keys, values);
        sortRecords(pairs, ByKey<Compare>{compare});
        steps.forEach(Vec{size}, MovePairs<false>{}, pairs, keys, values);
    }
}

template <class Executor, class K, class V, class Compare>
void sortSmall(Steps<Executor> const& steps, K* keys, V* values, Index size, Compare const& compare) {
    if constexpr (requires {
                      AlgorithmsOf<Executor>::radixSort(steps.target, steps.scratch, keys, values, size, compare);
                  }) {
        sorting::byRadix(steps, keys, values, size, compare);
    } else {
        sorting::asRecords(steps, keys, values, size, compare,
                           [&](auto* records, auto const& order) { steps.mergeSort(records, size, order); });
    }
}

template <class Executor, class K, class V, class Compare>
void sort(Steps<Executor> const& steps, K* keys, V* values, Index size, Compare const& compare) {
    sorting::asSmall(steps, keys, values, size, compare, [&](auto* smallKeys, auto* smallValues, auto const& order) {
        sorting::sortSmall(steps, smallKeys, smallValues, size, order);
    });
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::sorting
FERRY_DETAIL_END_KERNEL_CODE
