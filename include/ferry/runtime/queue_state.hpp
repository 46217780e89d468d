// What queues and events do, free of accelerator types: waits, events, and the switch into a capture.
#pragma once

#include <ferry/runtime/sequencer.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class QueueState;
class Marker;

/// Takes the operations of the queues in a capture.
class Recorder : public Counted {
public:
    virtual void add(QueueState& queue, Work&& work) = 0;
    virtual void record(QueueState& queue, Marker& marker) = 0;
    /// Draws `queue` into the capture where `marker` belongs to it.
    virtual void waitFor(QueueState& queue, Marker& marker) = 0;
    virtual void allocated(Resource& resource) = 0;
};

/// A copy of ordinary host memory for a held stream, as pieces that alternate between the host and the stream.
class StagedCopy : public Counted {
public:
    /// Returns the last ticket.
    virtual Ticket push(Sequencer::Turn const& turn, List<Access> const& accesses) = 0;
};

/// Null for any other operation.
template <class Deferred>
Ref<StagedCopy> stageCopyOn(QueueState& queue, Ref<Operation> const& operation);

/// How many captures the calling thread is inside.
FERRY_DETAIL_STATE inline thread_local int captureDepth = 0;
/// The queue whose lock the calling thread holds while it runs the user's native calls.
FERRY_DETAIL_STATE inline thread_local backend::Driver const* insideNativeCalls = nullptr;

class QueueState : public Sequencer {
public:
    FERRY_DETAIL_OUTLINE QueueState(backend::Driver& device, Ref<Stream> const& native, Enqueuing enqueuing)
        : Sequencer(device, native, enqueuing) {
        if (driver.observer != nullptr) {
            ++driver.observer->checkedQueues;
        }
    }

    FERRY_DETAIL_OUTLINE ~QueueState() override = default;

    FERRY_DETAIL_OUTLINE Ref<Recorder> recorder() {
        if (!recording_) {
            return {};
        }
        Lock const lock(recorderMutex_);
        return recorder_;
    }

    bool recording() const { return recording_; }

    /// False where the queue is in another capture.
    FERRY_DETAIL_OUTLINE bool enterCapture(Recorder& capture) {
        Lock const lock(recorderMutex_);
        if (recorder_) {
            return false;
        }
        recorder_ = &capture;
        recording_ = true;
        return true;
    }

    FERRY_DETAIL_OUTLINE void leaveCapture() {
        Lock const lock(recorderMutex_);
        recording_ = false;
        recorder_ = {};
    }

    /// In a capture of ferry's or of the application's.
    bool captured() { return recording_ || capturedNatively(); }

    FERRY_DETAIL_OUTLINE bool capturedNatively() {
        if (!exposed) {
            return false;
        }
        Ref<Stream> const native = stream();
        return native && native->captured();
    }

    FERRY_DETAIL_OUTLINE void refuseCapture(char const* call) {
        refuseNativeCalls(call);
        if (captured()) {
            fail(ErrorCode::invalidCapture,
                 "%s: the queue on %s is being captured; do this before or after the capture", call, driver.title());
        }
    }

    static void refuseNativeCalls(char const* call) {
        if (insideNativeCalls != nullptr) {
            fail(ErrorCode::deadlock, "%s: the function given to enqueueNative on %s may make native calls only", call,
                 insideNativeCalls->title());
        }
    }

    /// Comes before each enqueue that the user asks for, with no lock held.
    FERRY_DETAIL_OUTLINE void beforeEnqueue(char const* call) {
        refuseNativeCalls(call);
        if (congested() && running == nullptr && !captured()) {
            applyBackPressure();
        }
    }

    /// Comes after each enqueue that the user asks for, with no lock held.
    FERRY_DETAIL_OUTLINE void afterEnqueue() {
        bool const cannotHold = shared() && !holdsStream();
        if (!(blocking || cannotHold) || captured() || Running::inside(timeline)) {
            return;
        }
        if (blocking) {
            hostWait(enqueued());
        } else {
            reach(enqueued());
        }
    }

    /// A wait that the program asked for, and that therefore orders what it does next.
    FERRY_DETAIL_OUTLINE void hostWait(Ticket ticket) {
        ++processTotals.hostWaits;
        complete(ticket);
        hostSaw(ticket);
    }

    FERRY_DETAIL_OUTLINE void wait() {
        refuseCapture("wait");
        Ticket const ticket = enqueued();
        if (shared()) { // the application's own work has no tickets
            reach(ticket);
            drainStream();
        }
        hostWait(ticket);
        collectStreamError();
        if (Ref<Failure> const error = errors.take()) {
            error->rethrow();
        }
    }

    FERRY_DETAIL_OUTLINE bool idle() {
        refuseCapture("idle");
        Ticket const ticket = enqueued();
        bool const done = poll(ticket) && (!shared() || stream()->idle());
        if (done) {
            hostSaw(ticket);
        }
        return done;
    }

    template <class Deferred = void>
    FERRY_DETAIL_OUTLINE void* native() {
        if (recording_) {
            fail(ErrorCode::invalidCapture, "native: calls on the stream would miss the capture; use enqueueNative");
        }
        Ref<Stream> const handle = stream();
        if (!handle) {
            return nullptr;
        }
        if (!shared()) {
            stageCopy = stageCopyOn<Deferred>;
            share();
        }
        exposed = true;
        return handle->native();
    }

    /// A graph of the application's cannot own the memory that ferry allocates for it, so the queue does until it
    /// closes.
    FERRY_DETAIL_OUTLINE void keepForNativeGraph(Ref<Counted> const& memory) {
        Lock const lock(recorderMutex_);
        nativeGraphMemory_.push(memory);
    }

    FERRY_DETAIL_OUTLINE void shutDown() noexcept {
        close();
        nativeGraphMemory_ = {};
    }

    /// Set once the stream is shared, so that other programs do not compile it.
    Atomic<Ref<StagedCopy> (*)(QueueState&, Ref<Operation> const&)> stageCopy{nullptr};

    /// The application may capture the stream: it has the handle, or has forked a capture of its own to it.
    Atomic<bool> exposed{false};

private:
    void hostSaw(Ticket ticket) const {
        if (Observer* const observer = activeObserver()) {
            observer->hostSaw(timeline, ticket);
        }
    }

    Atomic<bool> recording_{false};
    Mutex recorderMutex_{locks::leaf};
    Ref<Recorder> recorder_;
    List<Ref<Counted>> nativeGraphMemory_;
};

/// What the copies of a Queue share. Events and allocations refer to the state alone, and so do not keep it open.
class QueueHandle final : public Counted {
public:
    explicit QueueHandle(Ref<QueueState> queue) : state(std::move(queue)) {}
    ~QueueHandle() override {
        if (process == getpid()) {
            state->shutDown();
        } else { // in a forked child its thread is gone, perhaps with a lock held
            state->retain();
        }
    }

    Ref<QueueState> const state;
    pid_t const process = getpid();
};

/// How ferry's own code reaches into handles.
struct Internals {
    template <class Handle>
    static decltype(auto) of(Handle const& handle) {
        return handle.internals();
    }

    template <class Handle, class... Parts>
    static Handle make(Parts&&... parts) {
        return Handle(Internals{}, std::forward<Parts>(parts)...);
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
