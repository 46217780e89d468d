// The queues that carry out migrations for readers. On a reader's own queue, a migration would make other readers
// wait for that reader.
#pragma once

#include <ferry/runtime/marker.hpp>
#include <ferry/runtime/stream_queue.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Points in the application's queues that a migration has to wait for: the latest of each queue.
class Prerequisites {
public:
    bool empty() const { return markers_.empty(); }

    /// The sum of the tickets, which orders sets of the same queues.
    Ticket lateness() const {
        Ticket sum = 0;
        for (Ref<Marker> const& marker : markers_) {
            sum += marker->ticket;
        }
        return sum;
    }

    /// What it replaces goes to `dropped`, here and below.
    FERRY_DETAIL_OUTLINE void add(Ref<Marker> const& marker, List<Ref<Counted>>& dropped) {
        if (!marker || passed(*marker)) {
            return;
        }
        if (Ref<Marker>* const known = find(*marker); known == nullptr) {
            markers_.push(marker);
        } else if ((*known)->ticket < marker->ticket) {
            dropped.push(detail::exchange(*known, marker));
        }
    }

    void add(Prerequisites const& more, List<Ref<Counted>>& dropped) {
        for (Ref<Marker> const& marker : more.markers_) {
            add(marker, dropped);
        }
    }

    FERRY_DETAIL_OUTLINE void forgetPassed(List<Ref<Counted>>& dropped) {
        for (std::size_t i = markers_.size(); i-- > 0;) {
            if (passed(*markers_[i])) {
                dropped.push(markers_.take(i));
            }
        }
    }

    void clear(List<Ref<Counted>>& dropped) {
        while (!markers_.empty()) {
            dropped.push(markers_.popFront());
        }
    }

    /// What waiting for these adds to waiting for others.
    enum class Delay { none, sameQueues, otherQueues };

    FERRY_DETAIL_OUTLINE Delay delayFor(Prerequisites const& others) const {
        Delay delay = Delay::none;
        for (Ref<Marker> const& marker : markers_) {
            Ref<Marker> const* const other = others.find(*marker);
            if (other == nullptr) {
                return Delay::otherQueues;
            }
            delay = (*other)->ticket < marker->ticket ? Delay::sameQueues : delay;
        }
        return delay;
    }

    /// Only asks: it retires nothing, and so runs none of the user's code.
    static bool passed(Marker const& marker) {
        return marker.queue->completed(marker.ticket) || (marker.queue->reached(marker.ticket) && marker.fence &&
                                                          !marker.inNativeCapture() && marker.fence->done());
    }

private:
    Ref<Marker>* find(Marker const& ofSameQueue) const {
        for (Ref<Marker>& marker : markers_) {
            if (marker->queue.get() == ofSameQueue.queue.get()) {
                return &marker;
            }
        }
        return nullptr;
    }

    List<Ref<Marker>> markers_;
};

/// Where a migration runs, and whose memory it fills. Copies in opposite directions can overlap.
struct Route {
    backend::Driver* runsOn = nullptr;
    backend::Driver* target = nullptr;

    bool operator==(Route const&) const = default;
};

class Mover final : public Counted {
public:
    explicit Mover(Route const& way) : route(way), handle_(openQueue(*way.runsOn)) {}

    // The last buffer may go while a migration waits behind the user's work, and a drop does not block.
    ~Mover() override {
        if (!queue().completed(queue().enqueued())) {
            queue().closeWithoutWaiting();
        }
    }

    QueueState& queue() const { return *handle_->state; }

    Route const route;
    Prerequisites awaited; // of all its migrations
    Ref<Marker> latest;

private:
    Ref<QueueHandle> handle_;
};

/// What a step under the locks of coherent buffers leaves for the time when it holds none.
struct Unlocked {
    List<Ref<Counted>> dropped; // their destructors may run the user's code, or wait
    Route missing;              // a step that finds no mover names it here, gives up, and is repeated
    Ref<Mover> spare;

    /// Repeats `attempt`, which takes its locks itself, until it returns true.
    template <class F>
    void repeat(F const& attempt) {
        while (!attempt()) {
            spare = new Mover(missing);
        }
    }
};

class Movers {
public:
    /// For each route and queue that is waited for; docs/several-devices.md states it.
    static constexpr std::size_t maxForQueue = 8;
    static constexpr std::size_t maxIdle = 2;

    /// Calls `migrate` with a mover that waits for no more than `needed`. False where one has to be made first.
    template <class F>
    bool run(Route const& route, Prerequisites const& needed, Unlocked& unlocked, F const& migrate) {
        Lock const lock(mutex_);
        Mover* const mover = choose(route, needed, unlocked);
        if (mover == nullptr) {
            unlocked.missing = route;
            return false;
        }
        mover->awaited.add(needed, unlocked.dropped);
        migrate(*mover);
        return true;
    }

private:
    FERRY_DETAIL_OUTLINE Mover* choose(Route const& route, Prerequisites const& needed, Unlocked& unlocked) {
        if (unlocked.spare) {
            movers_.push(std::move(unlocked.spare));
        }
        Mover* fitting = nullptr;
        Mover* earliest = nullptr; // of those that wait for later work of the same queues
        std::size_t later = 0;
        std::size_t idle = 0;
        for (std::size_t i = movers_.size(); i-- > 0;) {
            Mover& mover = *movers_[i];
            mover.awaited.forgetPassed(unlocked.dropped);
            if (mover.route != route) {
                continue;
            }
            if (mover.awaited.empty() && (!mover.latest || Prerequisites::passed(*mover.latest)) && ++idle > maxIdle) {
                unlocked.dropped.push(movers_.take(i));
                continue;
            }
            Prerequisites::Delay const delay = mover.awaited.delayFor(needed);
            Ticket const lateness = mover.awaited.lateness();
            if (delay == Prerequisites::Delay::none && (fitting == nullptr || lateness > fitting->awaited.lateness())) {
                fitting = &mover;
            } else if (delay == Prerequisites::Delay::sameQueues) {
                ++later;
                earliest = earliest == nullptr || lateness < earliest->awaited.lateness() ? &mover : earliest;
            }
        }
        return fitting != nullptr ? fitting : later >= maxForQueue ? earliest : nullptr;
    }

    Mutex mutex_{locks::movers};
    List<Ref<Mover>> movers_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
