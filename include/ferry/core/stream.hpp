// What the runtime needs of a GPU. Everything is virtual, so that files compiled by any compiler can use any handle.
#pragma once

#include <ferry/core/texel.hpp>
#include <ferry/core/transfer.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::detail {

/// A recorded point in a stream.
class Fence : public Counted {
public:
    virtual bool done() = 0;
    virtual void wait() = 0;
    virtual double secondsSince(Fence& start) = 0;
    virtual void* native() const = 0;

    backend::Driver* driver = nullptr;
    bool captured = false; // recorded inside a capture of the application's
};

/// A stop in a stream. Neither call enters the driver, which may itself be waiting for the stream.
class Hold : public Counted {
public:
    /// Waits until the stream stands at the stop. False if it never will, because its context is lost.
    virtual bool awaitArrival() = 0;
    virtual void letGo() = 0;
};

class NativeGraph : public Counted {
public:
    virtual void launch(Stream& stream) const = 0;
};

class Stream : public Counted {
public:
    virtual Ref<Fence> record(bool timed) = 0;
    /// `fence` belongs to the same accelerator.
    virtual void waitFor(Fence& fence) = 0;
    virtual void wait() = 0;
    virtual bool idle() = 0;

    /// Enqueues a transfer that Gpu::accepts.
    virtual void submit(Transfer const& transfer) = 0;
    /// Does a small copy of ordinary host memory at once, if the stream is idle.
    virtual bool tryAtOnce(Transfer const& transfer, bool drained) = 0;
    /// Calls `body(0, 1)` with the stream's device current.
    virtual void whileCurrent(backend::Loop const& body) = 0;
    virtual void prefetch(Box const& managed, bool toHost) = 0;

    virtual void beginCapture() = 0;
    virtual Ref<NativeGraph> endCapture() = 0;
    virtual void abandonCapture() noexcept = 0;

    /// From now on the application may enqueue on the stream, and capture it.
    virtual void expose() = 0;
    /// Whether the application is capturing the stream.
    virtual bool captured() = 0;
    virtual Ref<Hold> hold() = 0;
    virtual void* native() const = 0;
};

/// What the driver knows of a pointer.
struct PointerFacts {
    MemoryKind kind = MemoryKind::host;
    int device = 0;
    std::uintptr_t end = 0; // of its allocation, or 0 where the driver cannot tell
};

class Gpu {
public:
    Gpu() = default;
    Gpu(Gpu const&) = delete;
    Gpu& operator=(Gpu const&) = delete;
    virtual ~Gpu() = default;

    virtual Ref<Stream> createStream() = 0;
    /// Throws, and takes nothing over, where the stream belongs to another device.
    virtual Ref<Stream> adoptStream(void* native, bool owned) = 0;

    /// Whether a stream of this device does `transfer` in order and without the host.
    virtual bool accepts(Transfer const& transfer) = 0;
    /// Does a transfer between this device's memory and memory that it accepts or the host can address, and waits.
    virtual void transferNow(Transfer const& transfer) = 0;

    /// Whether a free would return at once. While one waits, the driver holds up the launches of every other thread.
    virtual bool quiet() = 0;
    /// Lets the calling thread, one of ferry's own, use the driver during other threads' captures.
    virtual void prepareThread() noexcept = 0;

    virtual PointerFacts inspect(void const* pointer) = 0;

    /// Whether the device has texture units.
    virtual bool hasArrays() const = 0;
    /// Null where there is no memory left.
    virtual Ref<Array> createArray(TexelFormat const& format, int rank, Vec<3> const& extent) = 0;
};

/// Some GPU, once one has been found: it can tell what any pointer is.
FERRY_DETAIL_SHARED inline std::atomic<backend::Driver*> someGpu{nullptr};

/// Does any transfer on the calling thread, with the threads of `driver` where the host can address both sides.
FERRY_DETAIL_OUTLINE inline void transferNow(backend::Driver& driver, Transfer const& transfer) {
    Gpu* const to = transfer.toPlace.remote() ? transfer.toPlace.driver->gpu : nullptr;
    Gpu* const from = !transfer.fills() && transfer.fromPlace.remote() ? transfer.fromPlace.driver->gpu : nullptr;
    if (to == nullptr && from == nullptr) {
        transferOnHost(driver, transfer);
    } else {
        (to != nullptr ? to : from)->transferNow(transfer);
    }
}

} // namespace ferry::detail
FERRY_DETAIL_END_BOOKKEEPING
