// The one way into a queue for work that touches memory.
#pragma once

#include <ferry/runtime/allocation.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::detail {

/// Enqueues `work` now: lets Checked object, keeps its memory alive and counts its copies.
FERRY_DETAIL_OUTLINE inline void enqueue(QueueState& queue, Work const& work) {
    for (Access const& access : work.accesses) {
        if (access.resource != nullptr && access.resource->awaited != nullptr) {
            access.resource->awaited(queue, *access.resource);
        }
    }
    auto const push = [&](Ref<Operation> const& operation) {
        Ticket const ticket = operation->hostStep && queue.shared() ? queue.pushInPieces(queue, operation) : 0;
        return ticket != 0 ? ticket : queue.push(operation, false, &work);
    };
    auto const note = [&](Ticket ticket) {
        for (Access const& access : work.accesses) {
            if (access.resource != nullptr) {
                if (access.resource->home != &queue || access.resource->homeTicket < ticket) {
                    static_cast<Allocation&>(*access.resource).noteUse(queue, ticket);
                }
                if (access.kind == Access::Kind::writes) {
                    access.resource->written.store(true, std::memory_order_relaxed);
                }
            }
        }
    };
    if (Observer* const observer = activeObserver()) {
        Ref<Operation> const operation = observer->guarded(work);
        Lock const lock(observer->submitting);
        if (running != nullptr) { // enqueued by a host task, and so after all that came before that task
            observer->hostSaw(running->queue->timeline, running->ticket);
        }
        observer->check(queue.timeline, queue.driver, work);
        Ticket const ticket = push(operation);
        note(ticket);
        observer->commit(queue.timeline, queue.driver, ticket, work);
    } else {
        note(push(work.operation));
    }
    if (work.copies != 0) {
        processTotals.copies += work.copies;
        processTotals.bytesCopied += work.bytesCopied;
    }
}

class Submission;

/// Brings the coherent buffers among some arguments up to date, and enqueues the work, in one step.
class Coordinator : public Counted {
public:
    virtual void enqueueCoherently(Submission& submission) = 0;
};

/// One call of the user's, while its arguments are gathered. Nothing has changed until `submit`.
class Submission {
public:
    FERRY_DETAIL_OUTLINE Submission(QueueState& target, char const* verb, Location where)
        : queue(target), caption{verb, where} {
        queue.beforeEnqueue(verb);
    }

    FERRY_DETAIL_OUTLINE void access(Allocation* allocation, Box const& box, bool writes) {
        if (box.bytes() != 0) {
            Access& added = work.accesses.add();
            added.resource = allocation;
            added.box = box;
            added.kind = writes ? Access::Kind::writes : Access::Kind::reads;
        }
    }

    /// An argument of a kernel, which has to be in reach of the device.
    FERRY_DETAIL_OUTLINE void argument(Allocation* allocation, Box const& box, bool writes, bool onHost) {
        if (allocation != nullptr && !reaches(queue.driver, onHost, allocation->place)) {
            fail(ErrorCode::wrongDevice, "%s: %s cannot reach %s; pass it through makeAvailable", caption.verb,
                 queue.driver.title(), Resource::describe(allocation).c_str());
        }
        access(allocation, box, writes);
    }

    FERRY_DETAIL_OUTLINE void submit(Ref<Operation> operation) {
        operation->caption = std::move(caption);
        work.operation = std::move(operation);
        if (coordinator) {
            coordinator->enqueueCoherently(*this);
        } else if (Ref<Recorder> const recorder = queue.recorder()) {
            recorder->add(queue, std::move(work));
        } else {
            enqueue(queue, work);
        }
        queue.afterEnqueue();
    }

    FERRY_DETAIL_OUTLINE ~Submission() = default;
    Submission(Submission const&) = delete;
    Submission& operator=(Submission const&) = delete;

    QueueState& queue;
    Caption caption;
    Work work;
    Ref<Coordinator> coordinator;
};

} // namespace ferry::detail
FERRY_DETAIL_END_BOOKKEEPING
