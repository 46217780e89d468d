// What the runtime needs of a device that works asynchronously. Only the pure virtual functions are required; each
// capability has a file of its own, and without it the runtime does what it does on a CPU. Everything is virtual, so
// that files compiled by any compiler can use any handle.
#pragma once

#include <ferry/contract/launch_gate.hpp>
#include <ferry/contract/transfer.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class StreamCapture;
class StreamHolds;
class PointerInspector;
class ImageUnits;

/// A recorded point in a stream. Neither asking nor destroying one may block behind a held stream.
class Fence : public Counted {
public:
    virtual bool done() = 0;
    virtual void wait() = 0;
    virtual double secondsSince(Fence& start) = 0;
    virtual void* native() const = 0;

    backend::Driver* driver = nullptr;
    bool captured = false; // recorded inside a capture of the application's
};

enum class Timing { untimed, timed };
enum class StreamOwner { application, ferry };

/// One thread at a time enqueues; any may wait, ask or record a fence meanwhile.
class Stream : public Counted {
public:
    virtual Ref<Fence> record(Timing timing) = 0;
    /// `fence` belongs to the same accelerator.
    virtual void waitFor(Fence& fence) = 0;
    virtual void wait() = 0;
    virtual bool idle() = 0;
    /// Enqueues a transfer that StreamDevice::accepts.
    virtual void submit(Transfer const& transfer) = 0;

    /// Throws an error of finished work that nothing has thrown yet, and does not wait. A device needs it if `idle` or
    /// a fence can say that work is done, and not that it failed.
    virtual void throwPendingError() {}

    virtual void* native() const { return nullptr; }
    /// Runs `calls(0, 1)`, which enqueues through `native()`.
    virtual void callNatively(backend::Loop const& calls) { calls(0, 1); }
    /// From now on the application may enqueue on the stream, and capture it.
    virtual void expose() {}
    /// The same for a new stream on which ferry captures a graph of its own, which the application never gets.
    virtual void exposeToGraph() { expose(); }
    /// Whether the application is capturing the stream.
    virtual bool captured() { return false; }

    /// Whether a copy of ordinary host memory is best done by `copyAtOnce`, given that the stream is idle.
    virtual bool copiesAtOnce(Transfer const& /*transfer*/) { return false; }
    virtual void copyAtOnce(Transfer const& /*transfer*/) {}
    /// A hint.
    virtual void prefetch(Box const& /*managed*/, bool /*toHost*/) {}

    /// Without it, a graph is replayed step by step.
    virtual StreamCapture* capture() { return nullptr; }
    /// Without it, a host step on a stream that the application shares is done during its call.
    virtual StreamHolds* holds() { return nullptr; }
};

/// The part of a Driver that has streams, and device memory that the host cannot address.
class StreamDevice {
public:
    StreamDevice() = default;
    StreamDevice(StreamDevice const&) = delete;
    StreamDevice& operator=(StreamDevice const&) = delete;
    virtual ~StreamDevice() = default;

    virtual Ref<Stream> createStream() = 0;
    /// Whether a stream of this device does `transfer` in order and without the host.
    virtual bool accepts(Transfer const& transfer) = 0;
    /// Does a transfer between this device's memory and memory that it accepts or the host can address, and waits.
    virtual void transferNow(Transfer const& transfer) = 0;

    /// Null where it cannot adopt any. Throws, and takes nothing over, where the stream belongs to another device.
    virtual Ref<Stream> adoptStream(void* /*native*/, StreamOwner /*owner*/) { return {}; }
    /// Comes before `opening` is relied on. Where the application has reset the device, it begins a new `opening`.
    virtual void noticeReset() {}
    /// Whether a free would return at once. While one waits, the driver holds up the launches of every other thread.
    virtual bool quiet() { return true; }
    /// Lets the calling thread, one of ferry's own, use the driver during other threads' captures.
    virtual void prepareThread() noexcept {}
    /// Calls `body(0, 1)` with this device as the thread's current one.
    virtual void whileCurrent(backend::Loop const& body) { body(0, 1); }

    /// Without it, adopted pointers are believed.
    virtual PointerInspector* pointerInspector() { return nullptr; }
    /// Without them, images are plain memory and sampled in software.
    virtual ImageUnits* imageUnits() { return nullptr; }

    LaunchGate launchGate; // the runtime's own
};

/// Does any transfer on the calling thread, with the threads of `driver` where the host can address both sides.
FERRY_DETAIL_OUTLINE inline void transferNow(backend::Driver& driver, Transfer const& transfer) {
    if (transfer.toPlace.remote()) {
        transfer.toPlace.driver->streams->transferNow(transfer);
    } else if (!transfer.fills() && transfer.fromPlace.remote()) {
        transfer.fromPlace.driver->streams->transferNow(transfer);
    } else {
        transferOnHost(driver, transfer);
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
