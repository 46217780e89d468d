// How a team of threads runs a loop. Each thread has an equal contiguous share, so that every loop over one extent
// gives it the data that it touched first. What the loop took before says whether threads that finish early should
// steal from the others, and whether it needs a team at all.
#pragma once

#include <ferry/backend/cpu/solo.hpp>
#include <ferry/support/first_exception.hpp>

#include <cstdint>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// One run of a loop: `runAlone`, and if that leaves any work, `run(share)` for each share and then `finish`.
/// Times are integers here: the thread has the floating-point traps of the user.
class Shares {
public:
    Shares(Index size, backend::Loop const& loop, int threads)
        : loop_(loop), size_(size), count_(static_cast<int>(lesser<Index>(threads, size))), threads_(threads) {}
    Shares(Shares const&) = delete;
    Shares& operator=(Shares const&) = delete;
    ~Shares() { delete[] claims_; }

    int count() const { return count_; }

    /// Runs a loop that has been small for a team on this thread, and says whether it is done. The same kernel
    /// may have far more to do this time, so the clock is read after one share, and the rest may still go to the team.
    FERRY_DETAIL_OUTLINE bool runAlone(Solo& solo) {
        if (count_ <= 1) {
            if (size_ > 0) {
                loop_(0, size_);
            }
            return true;
        }
        LoopCost* const cost = loop_.cost();
        if (cost == nullptr) {
            return false;
        }
        expected_ = cost->nanoseconds.load(std::memory_order_relaxed);
        start_ = now();
        if (Solo::wanted(*cost)) {
            first_ = size_ / count_;
            loop_(0, first_);
            Index const probe = now() - start_;
            if (Solo::isSmall(probe, threads_)) {
                loop_(first_, size_);
                Index const end = now();
                cost->nanoseconds.store(end - start_ + 1, std::memory_order_relaxed);
                solo.noteAlone(*cost, threads_, start_, end);
                return true;
            }
            expected_ = probe * count_;
            Solo::doubt(*cost);
        }
        newsAbove_ = greater(teamTime(threads_), Solo::considered(*cost) ? 0 : 2 * expected_ / count_);
        prepareStealing();
        return false;
    }

    /// Does a share, and then what it can steal. Never waits, so one thread may be given several shares in turn.
    FERRY_DETAIL_OUTLINE void run(int share) noexcept {
        bool const timed = loop_.cost() != nullptr;
        Index const start = timed ? now() : 0;
        failure_.guard([&] {
            if (claims_ == nullptr) {
                runPiece(share, 0);
                return;
            }
            drain(share, fromFront);
            for (int step = 1; step < count_; ++step) {
                drain((share + step) % count_, fromBack);
            }
        });
        if (timed) {
            // The other threads write to shared memory only where they have news.
            Index const took = now() - start;
            if (share == 0) {
                tookFirst_ = took;
            } else if (took > newsAbove_) {
                tookOther_.store(greater(took, tookOther_.load(std::memory_order_relaxed)), std::memory_order_relaxed);
            }
        }
    }

    /// Throws what the loop threw, or returns about how long its longest share took; 0 where it is not timed. The
    /// estimate rises at once and falls slowly, since too few threads cost the most.
    FERRY_DETAIL_OUTLINE Nanoseconds finish(bool teamWasKept) const {
        failure_.rethrow();
        Index const longest = greater(tookFirst_, tookOther_.load(std::memory_order_relaxed));
        if (LoopCost* const cost = loop_.cost()) {
            Index const estimate = greater(longest * count_ + 1, expected_ / 4 * 3);
            cost->nanoseconds.store(estimate, std::memory_order_relaxed);
            Solo::noteTeam(*cost, threads_, start_, now(), longest, count_, teamWasKept);
        }
        return longest;
    }

private:
    static constexpr std::uint64_t fromFront = 1;
    static constexpr std::uint64_t fromBack = std::uint64_t{1} << 32U;

    /// How many pieces of a share its owner has asked for, in the low half, and how many the thieves.
    struct alignas(128) Claims {
        std::atomic<std::uint64_t> word{0};
    };

    /// A loop with brief shares has no pieces: its data is in the owners' caches, so a thief would be slow at it, and
    /// the owner slow at the next loop.
    void prepareStealing() {
        constexpr Index pieceTime = 24 * microsecond;
        Index const wanted = expected_ == 0 ? 16 : lesser<Index>(expected_ / count_ / pieceTime, 64);
        if (wanted >= 3 && size_ - first_ > count_) {
            pieces_ = static_cast<int>(lesser(wanted, ceilDiv(size_ - first_, count_)));
            claims_ = new Claims[static_cast<std::size_t>(count_)];
        }
    }

    /// Thieves take from the far end, so the owner reads on undisturbed and keeps the same data from run to run.
    void drain(int share, std::uint64_t side) {
        std::atomic<std::uint64_t>& word = claims_[share].word;
        auto const anyLeft = [&](std::uint64_t seen) {
            return seen % fromBack + seen / fromBack < static_cast<std::uint64_t>(pieces_);
        };
        while (anyLeft(word.load(std::memory_order_relaxed)) && !failure_.thrown()) {
            std::uint64_t const seen = word.fetch_add(side, std::memory_order_relaxed);
            if (anyLeft(seen)) {
                auto const earlier = static_cast<Index>(seen / side % fromBack);
                runPiece(share, side == fromFront ? earlier : pieces_ - 1 - earlier);
            }
        }
    }

    FERRY_DETAIL_OUTLINE void runPiece(int share, Index piece) const {
        Index begin = first_ + shareStart(size_ - first_, count_, share);
        Index end = first_ + shareStart(size_ - first_, count_, share + 1);
        if (pieces_ > 1) {
            Index const length = end - begin;
            end = begin + shareStart(length, pieces_, piece + 1);
            begin += shareStart(length, pieces_, piece);
        }
        if (begin < end) {
            loop_(begin, end);
        }
    }

    // What the threads only read lies apart from what they write.
    alignas(128) backend::Loop loop_;
    Index size_;
    Index first_ = 0; // those before it are done
    int count_;
    int threads_;
    int pieces_ = 1;
    Claims* claims_ = nullptr;
    Index start_ = 0;
    Index expected_ = 0;  // for the whole loop on one thread; 0 where unknown
    Index newsAbove_ = 0; // a share that takes longer says so
    FirstException failure_;
    alignas(128) Index tookFirst_ = 0;
    std::atomic<Index> tookOther_{0};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
