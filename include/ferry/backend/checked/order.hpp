// The order in which Checked makes the calls of a kernel.
#pragma once

#include <ferry/backend/checked/watch.hpp>

namespace ferry::detail::checked {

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
/// each in three rounds, no two neighbours in one.
template <class Deferred = Ticket>
class Batches {
public:
    static constexpr Index tile = 2048;

    explicit Batches(Index count)
        : count_(count), tiles_(ceilDiv(count, tile), seed_), watch_(count, LoopWatch<Deferred>::Calls::positions) {}

    /// False when all are done.
    bool next() {
        if (end_ != 0) {
            if (end_ == roundEnds_[round_]) {
                watch_.lookNear(first, first + length);
            }
            watch_.ran(end_ - begin_);
        }
        Index const allowed = watch_.callsToNextLook();
        if (allowed == 0) {
            return false;
        }
        startsTile = end_ == length;
        if (startsTile) {
            first = tiles_.next() * tile;
            if (Index const wanted = lesser(tile, count_ - first); wanted != length) {
                shuffle(wanted);
            }
            end_ = round_ = 0;
            watch_.lookNear(first, first + length);
        }
        while (roundEnds_[round_] == end_) {
            ++round_;
        }
        begin_ = detail::exchange(end_, lesser(roundEnds_[round_], end_ + allowed));
        return true;
    }

    /// The positions of the batch, counted from `first`.
    std::uint16_t const* begin() const { return order_ + begin_; }
    std::uint16_t const* end() const { return order_ + end_; }

    Index first = 0; // of the tile
    Index length = 0;
    bool startsTile = false;

private:
    void shuffle(Index wanted) {
        length = wanted;
        unsigned char roundOf[tile];
        std::uint64_t coins = seed_;
        for (Index i = 0; i < length; ++i) {
            coins = i % 32 == 0 ? scramble(seed_ + static_cast<std::uint64_t>(i)) : coins >> 1U;
            roundOf[i] = static_cast<unsigned char>(i == 0 ? 0 : (roundOf[i - 1] + 1 + coins % 2) % 3);
        }
        Index const leader = Strides(length, seed_).next();
        Index placed = 0;
        for (int round = 0; round < 3; ++round) {
            Strides strides(length, seed_);
            for (Index n = 0; n < length; ++n) {
                if (Index const i = strides.next(); roundOf[i] == (roundOf[leader] + round) % 3) {
                    order_[placed++] = static_cast<std::uint16_t>(i);
                }
            }
            roundEnds_[round] = placed;
        }
    }

    std::uint64_t seed_ = Configuration::current().seed;
    Index count_;
    Strides tiles_;
    LoopWatch<Deferred> watch_;
    std::uint16_t order_[tile];
    Index roundEnds_[3]{};
    Index round_ = 0;
    Index begin_ = 0;
    Index end_ = 0;
};

} // namespace ferry::detail::checked
