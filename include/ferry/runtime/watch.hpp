// What the janitor does for a queue that nobody waits for: it follows the stream, so that kept memory comes back, and
// it ends a queue whose last handle could not wait.
#pragma once

#include <ferry/contract/janitor.hpp>
#include <ferry/runtime/sequencer.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class Sequencer::Watch final : public Chore {
public:
    explicit Watch(Sequencer& queue) : queue_(&queue) {}
    ~Watch() override = default;

    bool attempt() noexcept override {
        if (!queue_->makeProgress()) {
            return false;
        }
        queue_->watched_ = false;
        return queue_->makeProgress() || queue_->watched_.exchange(true); // something may have come in between
    }

    void atExit() noexcept override {
        if (queue_->orphaned_ && running == nullptr) {
            queue_->finish();
        }
    }

private:
    Ref<Sequencer> queue_;
};

FERRY_DETAIL_BEGIN_LATE_DEFINITIONS

FERRY_DETAIL_OUTLINE inline void Sequencer::watch() noexcept {
    if (!watched_.exchange(true)) {
        Janitor::add(new Watch(*this));
    }
}

/// True where nothing is left to do.
FERRY_DETAIL_OUTLINE inline bool Sequencer::makeProgress() noexcept {
    Ref<Stream> const target = stream();
    bool const ending = orphaned_;
    Ticket const goal = ending ? enqueued() : retention_.last();
    bool const noCheckpoints = followStream(goal);
    if (ending && reached(goal) && (completed(goal) || (target && target->captured()))) {
        finish();
        return true;
    }
    return !ending && completed(goal) && noCheckpoints;
}

FERRY_DETAIL_OUTLINE inline void Sequencer::finish() noexcept {
    if (ending_.exchange(true)) {
        return;
    }
    try {
        for (Ticket done = 0; done != enqueued();) { // its tasks may enqueue more
            reach(done = enqueued());
        }
        if (!stream_ || !stream_->captured()) {
            complete(enqueued());
        }
    } catch (...) {
        errors.put(new Failure(driver.title()));
    }
    collectStreamError();
    worker_.stop();
    retire(enqueued());
    errors.take();
    if (Observer* const observer = activeObserver()) {
        observer->closed(timeline, driver);
    }
    Ref<Stream> last;
    Lock const order(order_);
    Lock const lock(streamMutex_);
    last = std::move(stream_);
    holdCapacity_ = 0;
    closed_ = true;
}

FERRY_DETAIL_END_LATE_DEFINITIONS

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
