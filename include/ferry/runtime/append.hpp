// How a Sequencer gives an operation its ticket, and hands it to the stream or to the schedule.
#pragma once

#include <ferry/runtime/sequencer.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

FERRY_DETAIL_BEGIN_LATE_DEFINITIONS

FERRY_DETAIL_OUTLINE inline void Sequencer::defer(Ref<Operation> const& operation, Ticket ticket, Step::Kind kind) {
    Step step{ticket, kind, operation, leaveToHost(*operation, kind), ThreadSettings::current()};
    if ((stream_ && !holdsStream()) || operation->needsDriver()) {
        lastDriverStep_.store(ticket, std::memory_order_release);
    }
    schedule_.add(std::move(step), enqueued_);
    if (driver.observer != nullptr && schedule_.size() > 256 && ticket % 256 == 0) {
        hurry(ticket);
    } else if (!blocking || running != nullptr || kind == Step::Kind::held) {
        worker_.notify();
    }
}

inline void Sequencer::issue(Operation& operation) {
    ProfiledRange const range(operation.caption);
    LaunchGate::Passage const passage(stream_ ? &driver.streams->launchGate : nullptr);
    try {
        operation.issue(target());
    } catch (...) {
        if (operation.caption.subject != Subject::nativeCalls) {
            throw;
        }
        errors.put(new Failure(driver.title()));
    }
}

/// Whether the operation before `ticket` used borrowed memory that this one does not. Its drop then needs a checkpoint
/// here, or it would wait for work that never used it.
inline bool Sequencer::leavesBorrowedBehind(List<Access> const* accesses, Ticket ticket) const {
    std::size_t continued = 0;
    for (std::size_t i = 0; accesses != nullptr && i < accesses->size(); ++i) {
        Resource* const resource = (*accesses)[i].resource;
        if (resource != nullptr && resource->borrowed && resource->home == this && resource->homeTicket == ticket - 1) {
            continued += detail::exchange(resource->countedAt, ticket) != ticket ? 1 : 0;
        }
    }
    return continued < borrowedInLast_ && !completed(ticket - 1);
}

FERRY_DETAIL_OUTLINE inline Ticket Sequencer::append(Ref<Operation> const& operation, List<Access> const* accesses,
                                                     IfBusy ifBusy) {
    Ticket const ticket = enqueued_.load(std::memory_order_relaxed) + 1;
    bool const behind = schedule_.firstOpen() != Schedule::none;
    bool const marks = (borrowedInLast_ != 0 && leavesBorrowedBehind(accesses, ticket)) ||
                       (wantsCheckpoint_.load(std::memory_order_relaxed) && wantsCheckpoint_.exchange(false));
    bool const direct = !behind || holdsStream();
    if (marks && direct) {
        checkpoint(ticket - 1);
    }
    if (!direct || !operation->canIssue(target())) {
        if (ifBusy == IfBusy::giveUp) {
            return 0;
        }
        defer(operation, ticket,
              holdsStream()      ? Step::Kind::held
              : marks && !direct ? Step::Kind::afterCheckpoint
                                 : Step::Kind::whole);
    } else {
        issue(*operation);
        if (operation->followsUp(behind)) {
            defer(operation, ticket, Step::Kind::followUp);
        } else if (!stream_) {
            retention_.retire(ticket);
        }
    }
    enqueued_.store(ticket, std::memory_order_release);
    borrowedInLast_ = 0;
    for (std::size_t i = 0; accesses != nullptr && i < accesses->size(); ++i) {
        if (Resource* const resource = (*accesses)[i].resource) {
            bool const home = resource->home.load(std::memory_order_acquire) == this;
            borrowedInLast_ += stream_ && resource->borrowed && (!home || resource->homeTicket != ticket) ? 1 : 0;
            if (home) {
                resource->homeTicket.store(ticket, std::memory_order_release);
            }
        }
    }
    if (borrowedInLast_ != 0 && holdsStream()) { // the application's own work may come next
        borrowedInLast_ = 0;
        checkpoint(ticket);
    }
    return ticket;
}

FERRY_DETAIL_END_LATE_DEFINITIONS

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
