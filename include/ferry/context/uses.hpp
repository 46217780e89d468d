// Orders one call after the conflicting uses of all its coherent arguments, in one step.
#pragma once

#include <ferry/context/coherence.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <class Deferred = void>
class CoherentUses final : public Coordinator {
public:
    /// Adds a use to `submission`, and returns the memory that it will see.
    static Coherence<>::Found add(Submission& submission, Coherence<>& buffer, backend::Driver& driver, bool reads,
                                  bool writes) {
        refuseCapture(submission, buffer);
        if (!submission.coordinator) {
            submission.coordinator = new CoherentUses;
        }
        List<Entry>& entries = of(submission)->entries_;
        Coherence<>::Found copy = buffer.copyOn(driver, submission.caption.verb);
        std::size_t at = 0;
        while (at < entries.size() && entries[at].buffer.get() != &buffer) {
            ++at;
        }
        if (at == entries.size()) { // sorted by address, which is the order of locking
            for (entries.push({&buffer, copy.number}); at > 0 && entries[at - 1].buffer.get() > &buffer; --at) {
                std::swap(entries[at - 1], entries[at]);
            }
        }
        entries[at].reads = entries[at].reads || reads;
        entries[at].writes = entries[at].writes || writes;
        return copy;
    }

    static void refuseCapture(Submission const& submission, Coherence<> const& buffer) {
        if (submission.queue.captured()) {
            fail(ErrorCode::invalidCapture,
                 "%s: a graph cannot know where the coherent buffer '%s' will be valid; call makeAvailable before the "
                 "capture, and capture its result",
                 submission.caption.verb, buffer.label.c_str());
        }
    }

    void enqueueCoherently(Submission& submission) override {
        Unlocked unlocked;
        unlocked.repeat([&] { return tryEnqueue(submission, unlocked); });
    }

    /// False where `unlocked` has to make a mover first.
    bool tryEnqueue(Submission& submission, Unlocked& unlocked) { return lockFrom(0, submission, unlocked); }

    /// Null where `submission` has no coherent argument.
    static CoherentUses* of(Submission const& submission) {
        return static_cast<CoherentUses*>(submission.coordinator.get());
    }

    /// For a call that may leave its destination as it was: that is brought up to date even for `overwrite`.
    void keepContents() {
        for (Entry& entry : entries_) {
            entry.reads = true;
        }
    }

private:
    struct Entry {
        Ref<Coherence<>> buffer;
        std::size_t copy = 0;
        bool reads = false;
        bool writes = false;
    };

    bool lockFrom(std::size_t next, Submission& submission, Unlocked& unlocked) {
        if (next < entries_.size()) {
            Lock const lock(entries_[next].buffer->mutex);
            entries_[next].buffer->requireOpen(submission.caption.verb);
            return lockFrom(next + 1, submission, unlocked);
        }
        for (Entry const& entry : entries_) {
            if (!entry.buffer->before(submission.queue, entry.copy, entry.reads, entry.writes,
                                      submission.work.operation->caption, unlocked)) {
                return false;
            }
        }
        Ref<Marker> const marker = enqueueAnnounced(submission);
        unlocked.dropped.push(marker);
        for (Entry const& entry : entries_) {
            entry.buffer->after(submission.queue, entry.copy, entry.writes, marker, unlocked);
        }
        return true;
    }

    Ref<Marker> enqueueAnnounced(Submission& submission) const {
        for (Entry const& entry : entries_) {
            if (entry.writes) {
                entry.buffer->announceWrite(entry.copy);
            }
        }
        try {
            submission.enqueue();
            return recordUncaptured(submission.queue);
        } catch (...) {
            for (Entry const& entry : entries_) {
                entry.buffer->withdrawWrite();
            }
            throw;
        }
    }

    List<Entry> entries_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
