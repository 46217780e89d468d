// The one way into a queue for work that touches memory.
#pragma once

#include <ferry/core/memory_order.hpp>
#include <ferry/runtime/allocation.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Keeps the memory of `work` alive until `ticket`, and counts its copies.
inline void noteEnqueued(QueueState& queue, Work const& work, Ticket ticket) {
    for (Access const& access : work.accesses) {
        if (Resource* const resource = access.resource) {
            if (resource->home != &queue || resource->homeTicket < ticket) {
                static_cast<Allocation*>(resource)->noteUse(queue, ticket);
            }
            if (access.kind == Access::Kind::writes) {
                resource->written.store(true, std::memory_order_relaxed);
            }
        }
    }
    if (work.copies != 0) {
        processTotals.copies += work.copies;
        processTotals.bytesCopied += work.bytesCopied;
    }
}

/// Refuses memory that is gone, and has the queue wait for contents that are not ready.
inline void admitMemory(QueueState& queue, Work const& work) {
    for (Access const& access : work.accesses) {
        Resource::requireLive(access.resource, &queue.driver);
        if (access.resource != nullptr && access.resource->awaited != nullptr) {
            access.resource->awaited(queue, *access.resource);
        }
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

#if FERRY_DETAIL_NVCC_DEVICE_PASS // which makes no code for the host
void enqueue(QueueState& queue, List<Work const*> const& works);
#else
/// Enqueues `works` as one step of the queue, unless Checked objects.
FERRY_DETAIL_OUTLINE inline void enqueue(QueueState& queue, List<Work const*> const& works) {
    List<Ref<StagedCopy>> staged;
    for (Work const* const work : works) {
        admitMemory(queue, *work);
        staged.push(work->operation->hostStep && queue.holdsStream() ? queue.stageCopy.load()(queue, work->operation)
                                                                     : Ref<StagedCopy>());
    }
    Observer* const observer = activeObserver();
    Mutex alone(locks::checking);
    Lock const lock(observer != nullptr ? observer->submitting : alone);
    if (observer != nullptr && running != nullptr && running->timeline != 0) {
        observer->hostSaw(running->timeline, running->ticket); // a host task comes after all that came before it
    }
    Sequencer::Turn const turn(queue);
    for (std::size_t i = 0; i < works.size(); ++i) {
        Work const& work = *works[i];
        if (observer != nullptr) {
            observer->check(queue.timeline, queue.driver, work);
        }
        Ticket ticket = staged[i]
                            ? turn.pushAtOnce(work.operation, &work.accesses)
                            : turn.push(observer != nullptr ? observer->guarded(work) : work.operation, &work.accesses);
        ticket = ticket != 0 ? ticket : staged[i]->push(turn, work.accesses);
        noteEnqueued(queue, work, ticket);
        if (observer != nullptr) {
            observer->commit(queue.timeline, queue.driver, ticket, work);
        }
    }
}
#endif

FERRY_DETAIL_OUTLINE inline void enqueue(QueueState& queue, Work const& work) {
    List<Work const*> one;
    one.push(&work);
    enqueue(queue, one);
}

class Submission;

/// `Submission::submitInGeneral`. Whatever can lead a call off the direct path sets it first, with
/// `Submission::allowGeneralPath`, so that other programs do not compile it.
FERRY_DETAIL_STATE inline Atomic<void (*)(Submission&)> generalPath{nullptr};

/// Brings the coherent buffers among some arguments up to date, and calls `Submission::enqueue`, in one step.
class Coordinator : public Counted {
public:
    inline Coordinator();
    virtual void enqueueCoherently(Submission& submission) = 0;
};

/// One call of the user's, while its arguments are gathered. Nothing has changed until `submit`.
class Submission {
public:
    FERRY_DETAIL_OUTLINE Submission(QueueState& target, char const* verb, Location where)
        : queue(target), caption{verb, where} {
        work.accesses.startIn(room_);
        queue.beforeEnqueue(verb);
    }

    FERRY_DETAIL_OUTLINE ~Submission() = default;
    Submission(Submission const&) = delete;
    Submission& operator=(Submission const&) = delete;

    /// An argument of a kernel, which has to be in reach of the device.
    template <class T, int Rank>
    void argument(Allocation* allocation, Span<T, Rank> const& span, Access::Kind kind, bool onHost);

    template <class T, int Rank>
    void argument(Allocation* allocation, StridedSpan<T, Rank> const& span, Access::Kind kind, bool onHost) {
        argument(allocation, detail::boxOf(span), kind, onHost);
    }

    void argument(Allocation* allocation, Box const& box, Access::Kind kind, bool onHost) {
        work.mayHoldPointers = true;
        if (Box* const added = addArgument(allocation, kind, onHost, box.bytes() == 0)) {
            *added = box;
        }
    }

    void submit(Ref<Operation> const& operation);

    /// A step that does nothing, for a coordinator or Checked's observer, one of which there has to be.
    void submitNothing() {
        takeGeneralPath();
        queue.afterEnqueue();
    }

    /// For coordinators, captures, calls in parts, and queues that may be Checked's or have a shared stream.
    static void allowGeneralPath() { generalPath.store(submitInGeneral, std::memory_order_release); }

    /// A part of the call, to go into `before` or `after`.
    FERRY_DETAIL_OUTLINE Work part(Ref<Operation> const& operation) const {
        allowGeneralPath();
        operation->caption = caption;
        return {operation, {}};
    }

    FERRY_DETAIL_OUTLINE void enqueue() {
        List<Work const*> all;
        eachWork([&](Work& one) { all.push(&one); });
        detail::enqueue(queue, all);
    }

    QueueState& queue;
    Caption caption;
    List<Work> before;
    Work work;
    List<Work> after;
    Ref<Coordinator> coordinator;

private:
    /// Returns the box to fill in, unless the argument is `empty`.
    Box* addArgument(Allocation* allocation, Access::Kind kind, bool onHost, bool empty);

    FERRY_DETAIL_INLINE void takeGeneralPath() {
        auto* const path = generalPath.load(std::memory_order_acquire);
        if (path == nullptr) { // whatever led here has set another library's
            failUnsharedState(queue.driver);
        }
        path(*this);
    }

    template <class F>
    void eachWork(F const& f) {
        for (Work& one : before) {
            f(one);
        }
        f(work);
        for (Work& one : after) {
            f(one);
        }
    }

    FERRY_DETAIL_OUTLINE static void submitInGeneral(Submission& call) {
        if (!call.work.operation) {
            call.work.operation = makeOperation([](backend::Target const& /*target*/) {});
            call.work.operation->caption = call.caption;
        }
        if (call.coordinator) {
            call.coordinator->enqueueCoherently(call);
        } else if (Ref<Recorder> const recorder = call.queue.recorder()) {
            call.eachWork([&](Work& one) { recorder->add(call.queue, std::move(one)); });
        } else {
            call.enqueue();
        }
    }

    Room<Access, 32> room_;
};

inline Coordinator::Coordinator() {
    Submission::allowGeneralPath();
}

FERRY_DETAIL_BEGIN_LATE_DEFINITIONS

FERRY_DETAIL_OUTLINE inline Box* Submission::addArgument(Allocation* allocation, Access::Kind kind, bool onHost,
                                                         bool empty) {
    if (allocation != nullptr && !reaches(queue.driver, onHost, allocation->place)) {
        requireSameState(*allocation->place.driver, queue.driver);
        fail(ErrorCode::wrongDevice, "%s: %s cannot reach %s; pass it through makeAvailable", caption.verb,
             queue.driver.title(), Resource::describe(allocation).c_str());
    }
    return empty ? nullptr : &work.addAccess(allocation, kind).box;
}

template <class T, int Rank>
FERRY_DETAIL_OUTLINE void Submission::argument(Allocation* allocation, Span<T, Rank> const& span, Access::Kind kind,
                                               bool onHost) {
    if constexpr (!PointerFree<std::remove_cv_t<T>>) {
        work.mayHoldPointers = true;
    }
    if (Box* const box = addArgument(allocation, kind, onHost, span.size() == 0)) {
        detail::setBox(*box, span);
    }
}

FERRY_DETAIL_OUTLINE inline void Submission::submit(Ref<Operation> const& operation) {
    operation->caption = std::move(caption);
    if (coordinator || queue.recording() || !before.empty() || !after.empty() || activeObserver() != nullptr ||
        (operation->hostStep && queue.shared())) {
        work.operation = operation;
        takeGeneralPath();
    } else {
        admitMemory(queue, work);
        Ticket const ticket = Sequencer::Turn(queue).push(operation, &work.accesses);
        noteEnqueued(queue, work, ticket);
    }
    queue.afterEnqueue();
}

FERRY_DETAIL_END_LATE_DEFINITIONS

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
