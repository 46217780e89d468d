// A reduction whose order of operations depends on nothing but the number of terms. In each tile of 4,096, each of 256
// items adds up a fixed set of terms, the items are combined neighbours first, and so on upwards.
#pragma once

#include <ferry/algorithm/portable/constant.hpp>
#include <ferry/kernel/collective.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::portable {

inline constexpr Index sumItems = 256;
inline constexpr Index sumTile = 16 * sumItems;

/// `value`, in a way that keeps a compiler from fusing the multiplication that made it with the addition to come.
template <class T>
FERRY_FN T rounded(T const& value, unsigned zero) {
    if constexpr (std::integral<T> || Large<T> || sizeof(T) % sizeof(unsigned) != 0) {
        return value;
    } else {
        unsigned words[sizeof(T) / sizeof(unsigned)];
#pragma GCC diagnostic push
#ifndef __clang__ // a struct's padding is among the words
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
        __builtin_memcpy(words, &value, sizeof(T));
        for (unsigned& word : words) {
            word ^= zero;
        }
#pragma GCC diagnostic pop
        return detail::bitCast<T>(words);
    }
}

/// One level, as a block kernel.
template <class T, class Source, class Op>
struct TileSum {
    using Items = Shape<sumItems>;
    static constexpr Index tile = sumTile;
    static constexpr Index rounds = tile / Items::size;

    struct Partial {
        T value;
        bool present;
    };

    Source source;
    Op op;
    T init;
    T* sums;
    Index size;
    bool last;
    unsigned zero;

    template <class B>
    FERRY_FN void operator()(B const& block) const {
        Index const first = block.index()[0] * tile;
        auto sum = ferry::perItem<T>(block, init);
        auto const term = [&](Index i) { return portable::rounded<T>(source(first + i), zero); };
        T total = init;
        if (size - first >= tile) {
            block.forEachItem([&](Index item) { sum[item] = term(item); });
            FERRY_UNROLL
            for (Index round = 1; round < rounds; ++round) {
                block.forEachItem([&](Index item) { sum[item] = op(sum[item], term(round * Items::size + item)); });
            }
            total = ferry::reduce(block, sum, [&](T const& a, T const& b) -> T { return op(a, b); });
        } else {
            auto partial = ferry::perItem<Partial>(block, {init, false});
            block.forEachItem([&](Index item) {
                for (Index i = item; i < size - first; i += Items::size) {
                    partial[item] = {i == item ? term(i) : static_cast<T>(op(partial[item].value, term(i))), true};
                }
            });
            total = ferry::reduce(block, partial, [&](Partial const& a, Partial const& b) {
                        return b.present ? Partial{op(a.value, b.value), true} : a;
                    }).value;
        }
        block.once([&] { sums[block.index()[0]] = last ? static_cast<T>(op(init, total)) : total; });
    }
};

/// The same level for values too large for a block's registers: the items' sums go to memory...
template <class T, class Source, class Op>
struct ItemSums {
    Source source;
    Op op;
    T* items;
    Index size;
    unsigned zero;

    FERRY_FN void operator()(Index n) const {
        Index const first = n / sumItems * sumTile;
        for (Index i = first + n % sumItems; i < lesser(size, first + sumTile); i += sumItems) {
            T const term = portable::rounded<T>(source(i), zero);
            items[n] = i < first + sumItems ? term : op(items[n], term);
        }
    }
};

/// ...where one call for each tile combines them.
template <class T, class Op>
struct CombineItems {
    Op op;
    T* items;
    Index count;
    T const* init; // of the last level
    T* sums;

    FERRY_FN void operator()(Index tile) const {
        T* const own = items + tile * sumItems;
        Index const present = lesser(sumItems, count - tile * sumItems);
        for (Index step = 1; step < present; step *= 2) {
            for (Index i = 0; i + step < present; i += 2 * step) {
                own[i] = op(own[i], own[i + step]);
            }
        }
        sums[tile] = init != nullptr ? op(*init, own[0]) : own[0];
    }
};

template <class Executor, class T, int Rank, class F, class Op>
void reduce(backend::Target const& target, Scratch& scratch, T* result, Terms<T, Rank, F> const& terms, T const& init,
            Op const op) {
    constexpr bool large = Large<T>;
    Index size = terms.extent.product();
    auto const itemCount = [&] { return size / sumTile * sumItems + lesser(size % sumTile, sumItems); };
    T* sums = scratch.take<T>(2 * ceilDiv(size, sumTile));
    [[maybe_unused]] T* items = nullptr;
    [[maybe_unused]] T const* initOnDevice = nullptr;
    if constexpr (large) {
        items = scratch.take<T>(itemCount());
        initOnDevice = portable::constant<Executor>(target, scratch, init);
    }
    if (scratch.measuring()) {
        return;
    }
    auto const level = [&]<class Source>(Source const& source) {
        Index const tiles = ceilDiv(size, sumTile);
        bool const last = tiles == 1;
        if constexpr (large) {
            Executor::forEach(target, Vec{itemCount()}, ItemSums<T, Source, Op>{source, op, items, size, 0});
            Executor::forEach(
                target, Vec{tiles},
                CombineItems<T, Op>{op, items, itemCount(), last ? initOnDevice : nullptr, last ? result : sums});
        } else {
            Executor::launch(target, Vec{tiles}, 0,
                             TileSum<T, Source, Op>{source, op, init, last ? result : sums, size, last, 0});
        }
        size = tiles;
        sums += tiles;
    };
    level(terms);
    while (size > 1) {
        level(detail::elementsAs<T>(sums - size, size));
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::portable
FERRY_DETAIL_END_KERNEL_CODE
