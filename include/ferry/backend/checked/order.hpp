// The order in which Checked makes the calls of a kernel.
#pragma once

#include <ferry/backend/checked/watch.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::checked {

inline std::uint64_t scramble(std::uint64_t value) {
    for (int round = 0; round < 3; ++round) {
        value = (value + 0x9E3779B97F4A7C15U) * 0xD6E8FEB86659FD93U;
        value ^= value >> 32U;
    }
    return value;
}

/// Goes through 0 to `count` in seeded strides, each number once, with no table.
class Strides {
public:
    Strides(Index count, std::uint64_t seed)
        : count_(count), at_(static_cast<Index>(scramble(seed) % static_cast<std::uint64_t>(count))),
          step_(count / 3 + static_cast<Index>(scramble(~seed) % static_cast<std::uint64_t>(count / 3 + 1))) {
        while (commonDivisor(step_, count) != 1) {
            ++step_;
        }
        if (count > 1 && at_ == 0) { // never the natural order
            at_ = count - 1;
        }
    }

    Index next() { return detail::exchange(at_, at_ >= count_ - step_ ? at_ - (count_ - step_) : at_ + step_); }

private:
    static Index commonDivisor(Index a, Index b) { return b == 0 ? a : commonDivisor(b, a % b); }

    Index count_;
    Index at_;
    Index step_;
};

/// Shuffles tiles, and the numbers within each, which keeps the caches of use.
template <class F>
void visitShuffled(Index count, std::uint64_t seed, F const& f) {
    constexpr Index tile = 4096;
    Index const tiles = ceilDiv(count, tile);
    Strides outer(tiles, seed);
    for (Index t = 0; t < tiles; ++t) {
        Index const first = outer.next() * tile;
        Index const length = lesser(tile, count - first);
        Strides inner(length, seed + static_cast<std::uint64_t>(t));
        for (Index i = 0; i < length; ++i) {
            f(first + inner.next());
        }
    }
}

/// The positions of a forEach, some at a time, with the watch looking in between. Tiles come in a shuffled order, and
/// each in rounds that have no two neighbours. In a small launch the rounds are shuffled too.
template <class Deferred = Ticket>
class Batches {
    using Watch = LoopWatch<Deferred>;

public:
    static constexpr Index rounds = 3;

    explicit Batches(Index count)
        : count_(count), tiles_(ceilDiv(count, tile), seed_), inRound_(1, 0), watch_(count, Watch::Calls::positions) {}

    /// False when all are done.
    FERRY_DETAIL_OUTLINE bool next() {
        if (size != 0) {
            left_ -= size;
            if (left_ == 0) {
                watch_.lookNear(tileBegin_, tileEnd_);
            }
            watch_.ran(size);
        }
        Index const allowed = watch_.callsToNextLook();
        if (allowed == 0) {
            return false;
        }
        while (left_ == 0) {
            beginRound();
        }
        bool const shuffled = count_ <= Watch::fewCalls;
        size = shuffled ? 1 : lesser(left_, allowed);
        first = roundBegin_ + rounds * (shuffled ? inRound_.next() : ceilDiv(tileEnd_ - roundBegin_, rounds) - left_);
        return true;
    }

    /// The batch has `size` positions that are `rounds` apart, by their row-major numbers.
    Index first = 0;
    Index size = 0;

private:
    static constexpr Index tile = 8192;

    void beginRound() {
        if (round_ % rounds == 0) {
            tileBegin_ = tiles_.next() * tile;
            tileEnd_ = lesser(tileBegin_ + tile, count_);
            watch_.lookNear(tileBegin_, tileEnd_);
        }
        Index const turn = round_++ % rounds; // the first position never comes first
        roundBegin_ = tileBegin_ + (scramble(seed_) % 2 == 0 ? (turn + 1) % rounds : rounds - 1 - turn);
        left_ = ceilDiv(greater<Index>(tileEnd_ - roundBegin_, 0), rounds);
        inRound_ = Strides(greater<Index>(left_, 1), seed_ + static_cast<std::uint64_t>(round_));
    }

    std::uint64_t seed_ = Configuration::current().seed;
    Index count_;
    Strides tiles_;
    Strides inRound_;
    Watch watch_;
    Index tileBegin_ = 0;
    Index tileEnd_ = 0;
    Index round_ = 0;
    Index roundBegin_ = 0;
    Index left_ = 0; // in the round
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::checked
