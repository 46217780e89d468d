// What the buffers of a context share: its devices, and the queues that carry out migrations for readers.
#pragma once

#include <ferry/runtime/marker.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::detail {

class Members final : public Counted {
public:
    ~Members() override {
        // The last buffer may go while a migration waits behind the user's work, and a drop does not block.
        for (Mover& mover : movers_) {
            mover.handle->state->closeWithoutWaiting();
        }
    }

    /// The host is part of every context.
    bool contains(backend::Driver const& driver) const {
        bool found = &driver == &hostDriver();
        for (backend::Driver const* member : drivers) {
            found = found || member == &driver;
        }
        return found;
    }

    /// Where the copy that CPUs share is allocated: pinned, if there is a GPU to copy it to.
    Place hostPlace() const {
        for (backend::Driver* member : drivers) {
            if (member->hasStreams()) {
                return {member, MemoryKind::pinned};
            }
        }
        return {};
    }

    /// Calls `f` with a queue that only earlier migrations to `copy` can hold up. On a reader's own queue, a migration
    /// would make other readers wait for that reader.
    template <class F>
    void withMover(backend::Driver& driver, std::uint64_t copy, F const& f) {
        Lock const lock(mutex_);
        Mover* chosen = nullptr;
        for (Mover& mover : movers_) {
            QueueState& queue = *mover.handle->state;
            if (&queue.driver == &driver &&
                (mover.copy == copy || (chosen == nullptr && queue.completed(queue.enqueued())))) {
                chosen = &mover;
            }
        }
        for (std::size_t i = 0; chosen == nullptr && driver.hasStreams() && i < movers_.size(); ++i) {
            QueueState& queue = *movers_[i].handle->state;
            chosen = &queue.driver == &driver && queue.poll(queue.enqueued()) ? &movers_[i] : nullptr;
        }
        if (chosen == nullptr) {
            movers_.push({openQueue(driver)});
            chosen = &movers_.back();
        }
        chosen->copy = copy;
        f(*chosen->handle->state);
    }

    List<backend::Driver*> drivers;

private:
    struct Mover {
        Ref<QueueHandle> handle;
        std::uint64_t copy = 0;
    };

    Mutex mutex_{locks::movers};
    List<Mover> movers_;
};

} // namespace ferry::detail
FERRY_DETAIL_END_BOOKKEEPING
