// Fences at known tickets of a stream, by which one can wait for some of its work and not for all.
//
// The thread that is enqueuing on the stream adds them, in the order of their tickets; any thread reads and forgets.
#pragma once

#include <ferry/contract/work.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class Checkpoints {
public:
    struct Point {
        Ticket ticket = 0;
        Ref<Fence> fence;
    };

    /// All up to `ticket` is on the stream, and nothing after it. Returns how many there are now.
    FERRY_DETAIL_OUTLINE std::size_t add(Stream& stream, Ticket ticket) noexcept {
        try {
            Ref<Fence> fence = stream.captured() ? Ref<Fence>() : stream.record(Timing::untimed);
            if (fence && !stream.captured()) { // the application may have begun a capture meanwhile
                Lock const lock(mutex_);
                points_.push({ticket, std::move(fence)});
                return points_.size();
            }
        } catch (Error const&) { // NOLINT(bugprone-empty-catch): the context is lost, as the next wait reports
        }
        return 0;
    }

    /// The first at `ticket` or after it; without a fence where there is none.
    FERRY_DETAIL_OUTLINE Point covering(Ticket ticket) {
        Lock const lock(mutex_);
        std::size_t at = points_.size();
        while (at > 0 && points_[at - 1].ticket >= ticket) {
            --at;
        }
        return at < points_.size() ? points_[at] : Point{};
    }

    /// A ticket that the stream has passed, or 0. It asks about few of the fences.
    FERRY_DETAIL_OUTLINE Ticket poll() {
        for (std::size_t at = ~std::size_t{0}; at > 0; at /= 2) {
            Point point;
            {
                Lock const lock(mutex_);
                at = lesser(at, points_.size());
                point = at > 0 ? points_[at - 1] : point;
            }
            if (!point.fence || point.fence->done()) {
                return point.ticket;
            }
        }
        return 0;
    }

    FERRY_DETAIL_OUTLINE void forget(Ticket upTo) {
        Lock const lock(mutex_);
        while (!points_.empty() && points_.front().ticket <= upTo) {
            points_.popFront();
        }
    }

    bool empty() {
        Lock const lock(mutex_);
        return points_.empty();
    }

private:
    Mutex mutex_{locks::retention};
    List<Point> points_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
