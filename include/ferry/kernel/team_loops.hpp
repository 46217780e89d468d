// Reductions and scans of a block or a group over any number of positions. Where one thread does all items they are
// plain loops, and elsewhere they are made of collectives.
#pragma once

#include <ferry/core/narrowing.hpp>
#include <ferry/core/stored.hpp>
#include <ferry/kernel/group.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

template <class T>
inline constexpr bool hasLoops = false;
template <class Lanes, int GridRank>
inline constexpr bool hasLoops<Block<Lanes, GridRank>> = true;
template <class Lanes>
inline constexpr bool hasLoops<ItemGroup<Lanes>> = true;

template <Extent E>
FERRY_FN Range<rankOf<E>> positionsOf(E const& extent) {
    return {{}, extent};
}

template <Index... E>
FERRY_FN Range<Shape<E...>::rank> positionsOf(Shape<E...> shape) {
    return {{}, shape.extent()};
}

template <int Rank>
FERRY_FN Range<Rank> positionsOf(Range<Rank> const& range) {
    return range;
}

/// What the items of `Lanes` do together with the values of `f` over a range, each converted to `T`.
template <class Lanes, int Rank, class T, class Op, class F>
class TeamLoop {
public:
    FERRY_DETAIL_INLINE FERRY_FN TeamLoop(Lanes const& lanes, Range<Rank> const& range, Op const& op, F& f)
        : team_(lanes, 0, 1, {}), begin_(range.begin), extent_(range.extent()), op_{op}, f_(f) {
        static_assert(mustWiden<std::remove_cvref_t<decltype(detail::callAt(f, range.begin))>, T>);
        static_assert(mustAccumulateWell<Op, T>);
        detail::requireIndicesHold<F>(range);
    }

    FERRY_DETAIL_IN_LOOP FERRY_FN T reduce(T const& init) const {
        if constexpr (isSerial<Lanes>) {
            return inOrder(init, [](Vec<Rank> const& /*position*/, T const& /*before*/) {});
        } else if constexpr (std::same_as<Op, Plus> && std::is_arithmetic_v<T>) { // it has an identity
            auto sums = ferry::perItem<T>(team_);
            team_.forEachItem([&](Item const& item) { sums[item] = sumOf(numberOf(item)); });
            return Plus{}(init, ferry::reduce(team_, sums));
        } else {
            auto parts = ferry::perItem<Part>(team_, {S(init), false});
            team_.forEachItem([&](Item const& item) {
                if (Index const first = numberOf(item); first < extent_.product()) {
                    parts[item] = {addFrom(first + width, term(positionOf(first))), true};
                }
            });
            Part const all = ferry::reduce(team_, parts, [&](Part const& a, Part const& b) {
                return b.present ? Part{op_(a.value, b.value), true} : a; // those that are present come first
            });
            return all.present ? detail::valueOf(op_(S(init), all.value)) : init;
        }
    }

    template <class Write>
    FERRY_DETAIL_IN_LOOP FERRY_FN T scan(T const& init, Write& write) const {
        detail::requireIndicesHold<Write, T>(Range<Rank>(begin_, begin_ + extent_));
        if constexpr (isSerial<Lanes>) {
            return inOrder(init, write);
        } else {
            S total(init);
            for (Index first = 0, count = extent_.product(); first < count; first += width) {
                auto const eachPosition = [&](auto const& body) {
                    team_.forEachItem([&](Item const& item) {
                        if (first + numberOf(item) < count) {
                            body(item, positionOf(first + numberOf(item)));
                        }
                    });
                };
                auto terms = ferry::perItem<S>(team_, S(init));
                eachPosition([&](Item const& item, Vec<Rank> const& position) { terms[item] = term(position); });
                auto const through = ferry::inclusiveScan(team_, terms, op_);
                auto const earlier = ferry::shuffleUp(team_, through, 1);
                S const all = ferry::shuffle(team_, through, lesser(count - first, Index{width}) - 1).values[0];
                eachPosition([&](Item const& item, Vec<Rank> const& position) {
                    S const before = numberOf(item) == 0 ? total : op_(total, earlier[item]);
                    detail::callInLoop(write, position, detail::valueOf(before));
                });
                total = op_(total, all);
            }
            return detail::valueOf(total);
        }
    }

private:
    using S = Stored<T>;
    using Item = Vec<Lanes::Items::rank>;
    static constexpr Index width = Lanes::Items::size;

    struct Part {
        S value;
        bool present;
    };

    FERRY_FN static Index numberOf(Item const& item) { return detail::flatten(item, Lanes::Items::extent()); }
    FERRY_FN Vec<Rank> positionOf(Index number) const { return begin_ + detail::unflatten(number, extent_); }

    FERRY_DETAIL_IN_LOOP FERRY_FN S term(Vec<Rank> const& position) const {
        return static_cast<S>(detail::callInLoop(f_, position));
    }

    /// `sum` combined with one item's terms, from the one with `number` on.
    FERRY_DETAIL_IN_LOOP FERRY_FN S addFrom(Index number, S sum) const {
        for (Index const count = extent_.product(); number < count; number += width) {
            sum = op_(sum, term(positionOf(number)));
        }
        return sum;
    }

    /// The sum of the terms of `item`. A GPU asks for a batch of them before it needs the first, even in the last one.
    FERRY_DETAIL_IN_LOOP FERRY_FN T sumOf(Index item) const {
        constexpr int batch = 4;
        auto const zero = static_cast<T>(-T{}); // adding +0.0 would change -0.0
        Index const count = extent_.product();
        T sum = item < count ? term(positionOf(item)) : zero;
        if (count > width) {
            FERRY_DETAIL_ROLLED
            for (Index number = item + width; number < count; number += batch * width) {
                auto const left = static_cast<int>(lesser<Index>(count - number, batch * width));
                T terms[batch];
                FERRY_UNROLL
                for (int k = 0; k < batch; ++k) {
                    terms[k] = k * width < left ? term(positionOf(number + k * width)) : zero;
                }
                FERRY_UNROLL
                for (T const next : terms) {
                    sum = Plus{}(sum, next);
                }
            }
        }
        return sum;
    }

    template <class Write>
    FERRY_DETAIL_IN_LOOP FERRY_FN T inOrder(T const& init, Write&& write) const {
        S total(init);
        team_.forEach(extent_, [&](Vec<Rank> const& offset) {
            S const next = term(begin_ + offset); // first, since `write` may replace what it reads
            detail::callInLoop(write, begin_ + offset, detail::valueOf(total));
            total = op_(total, next);
        });
        return detail::valueOf(total);
    }

    Block<Lanes, 1> team_;
    Vec<Rank> begin_;
    Vec<Rank> extent_;
    OnStored<S, Op const&> op_;
    F& f_;
};

template <class T, class Lanes, int Rank, class Op, class F>
FERRY_DETAIL_IN_LOOP FERRY_FN inline TeamLoop<Lanes, Rank, T, Op, F>
teamLoop(Lanes const& lanes, Range<Rank> const& range, Op const& op, F& f) {
    return {lanes, range, op, f};
}

} // namespace detail

/// A `Block`, or a group of `forEachGroup`.
template <class T>
concept BlockOrGroup = detail::hasLoops<T>;

/// An extent, a `Shape` or a `Range`.
template <class T>
concept ExtentOrRange = requires(T const& positions) { detail::positionsOf(positions); };

/// For all items of `team`, `init` combined with `f(position)` of each position. `op` is associative and commutative.
/// It stands between the loops, and does not synchronise.
template <BlockOrGroup G, ExtentOrRange P, class T, class Op, class F>
FERRY_DETAIL_IN_LOOP FERRY_FN inline T transformReduce(G const& team, P positions, T const& init, Op const& op, F&& f) {
    return detail::teamLoop<T>(team.lanes, detail::positionsOf(positions), op, f).reduce(init);
}

/// The same for an extent in braces.
template <BlockOrGroup G, int N, class T, class Op, class F>
FERRY_DETAIL_IN_LOOP FERRY_FN inline T transformReduce(G const& team, detail::Braces<N> const& extent, T const& init,
                                                       Op const& op, F&& f) {
    return ferry::transformReduce(team, detail::vecOf(extent), init, op, f);
}

/// Calls `f(position)` and later `write(position, before)` for each position, where `before` is `init` combined in
/// row-major order with the values of all earlier ones. Returns the total to all items of `team`. `op` is associative.
/// It stands between the loops, and does not synchronise.
template <BlockOrGroup G, ExtentOrRange P, class T, class Op, class F, class Write>
FERRY_DETAIL_IN_LOOP FERRY_FN inline T transformScan(G const& team, P positions, T const& init, Op const& op, F&& f,
                                                     Write&& write) {
    return detail::teamLoop<T>(team.lanes, detail::positionsOf(positions), op, f).scan(init, write);
}

/// The same for an extent in braces.
template <BlockOrGroup G, int N, class T, class Op, class F, class Write>
FERRY_DETAIL_IN_LOOP FERRY_FN inline T transformScan(G const& team, detail::Braces<N> const& extent, T const& init,
                                                     Op const& op, F&& f, Write&& write) {
    return ferry::transformScan(team, detail::vecOf(extent), init, op, f, write);
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_KERNEL_CODE
