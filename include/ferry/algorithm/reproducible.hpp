// A reduction whose order of operations depends on nothing but the number of terms. It is one block kernel for every
// back end: each item adds up a fixed set of terms, the block combines them in its fixed tree, and so on upwards.
#pragma once

#include <ferry/algorithm/call.hpp>
#include <ferry/kernel/collective.hpp>

namespace ferry {

/// An operation that asks a reduction for the same bits on every back end. Made by `reproducible`.
template <class Op>
struct Reproducible {
    Op op; ///< The operation itself.
};

/// As the `op` of `reduce` or `transformReduce`: the same bits on every back end and thread count, given equal terms.
template <class Op = Plus>
Reproducible<Op> reproducible(Op op = {}) {
    return {op};
}

namespace detail {

template <class Op>
inline constexpr bool isReproducible = false;
template <class Op>
inline constexpr bool isReproducible<Reproducible<Op>> = true;

/// `value`, in a way that keeps a compiler from fusing the multiplication that made it with the addition to come.
template <class T>
FERRY_FN T rounded(T const& value, unsigned zero) {
    if constexpr (std::integral<T> || sizeof(T) % sizeof(unsigned) != 0) {
        return value;
    } else {
        unsigned words[sizeof(T) / sizeof(unsigned)];
        __builtin_memcpy(words, &value, sizeof(T));
        for (unsigned& word : words) {
            word ^= zero;
        }
        T result = value;
        __builtin_memcpy(static_cast<void*>(&result), words, sizeof(T));
        return result;
    }
}

template <class T, class Source, class Op>
struct TileSum {
    using Items = Shape<256>;
    static constexpr Index rounds = 16;
    static constexpr Index tile = Items::size * rounds;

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

    FERRY_DETAIL_EITHER_SIDE
    template <class B>
    FERRY_FN void operator()(B const& block) const {
        Index const first = block.index()[0] * tile;
        auto sum = perItem<T>(block, init);
        auto const term = [&](Index i) { return rounded<T>(source(first + i), zero); };
        T total = init;
        if (size - first >= tile) {
            block.forEachItem([&](Index item) { sum[item] = term(item); });
            FERRY_UNROLL
            for (Index round = 1; round < rounds; ++round) {
                block.forEachItem([&](Index item) { sum[item] = op(sum[item], term(round * Items::size + item)); });
            }
            total = ferry::reduce(block, sum, [&](T const& a, T const& b) -> T { return op(a, b); });
        } else {
            auto partial = perItem<Partial>(block, {init, false});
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

template <class Executor, class T, int Rank, class F, class Op>
void reduceReproducibly(backend::Target const& target, Scratch& scratch, T* result, Terms<T, Rank, F> const& terms,
                        T const& init, Op const op) {
    using Upper = Terms<T, 1, ElementAt<T, 1>>;
    constexpr Index tile = TileSum<T, Upper, Op>::tile;
    Index size = terms.extent.product();
    if (scratch.data == nullptr) {
        scratch.bytes = static_cast<std::size_t>(2 * ceilDiv(size, tile) + maxRank) * sizeof(T);
        return;
    }
    auto* sums = static_cast<T*>(scratch.data);
    auto const level = [&]<class Source>(Source const& source) {
        Index const blocks = ceilDiv(size, tile);
        Executor::launch(target, Vec{blocks}, 0,
                         TileSum<T, Source, Op>{source, op, init, blocks == 1 ? result : sums, size, blocks == 1, 0});
        size = blocks;
        sums += blocks;
    };
    level(terms);
    while (size > 1) {
        level(Upper{size, {{sums - size, size}}});
    }
}

} // namespace detail
} // namespace ferry
