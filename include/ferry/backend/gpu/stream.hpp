// Streams, events and graphs.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/hold.hpp>
#include <ferry/backend/gpu/move.hpp>
#include <ferry/contract/capture.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::detail::FERRY_DETAIL_VENDOR {

inline RawStream rawStream(Stream const& stream) {
    return static_cast<RawStream>(stream.native());
}

class GpuFence final : public Fence {
public:
    ~GpuFence() override {
        if (event != nullptr) {
            succeeded(FERRY_DETAIL_API(EventDestroy)(event));
        }
    }

    bool done() override {
        OutsideCapture const scope(driver->index());
        return isReady(FERRY_DETAIL_API(EventQuery)(event), "EventQuery");
    }

    void wait() override {
        OutsideCapture const scope(driver->index());
        FERRY_DETAIL_CALL(EventSynchronize, event);
    }

    double secondsSince(Fence& start) override {
        float milliseconds = 0;
        FERRY_DETAIL_CALL(EventElapsedTime, &milliseconds, static_cast<RawEvent>(start.native()), event);
        return static_cast<double>(milliseconds) / 1000;
    }

    void* native() const override { return event; }

    RawEvent event = nullptr;
};

class GpuGraph final : public NativeGraph {
public:
    // The runtime lets launches in flight finish.
    ~GpuGraph() override {
        if (executable != nullptr) {
            succeeded(FERRY_DETAIL_API(GraphExecDestroy)(executable));
        }
    }

    void launch(Stream& stream) const override {
        OnDevice const scope(device);
        Lock const lock(mutex); // graphs are not safe to use from two threads
        FERRY_DETAIL_CALL(GraphLaunch, executable, rawStream(stream));
    }

    FERRY_DETAIL_API(GraphExec_t) executable = nullptr;
    int device = 0;
    mutable Mutex mutex{locks::driverObject};
};

class GpuStream;

/// The streams of a device that nobody else captures, and that can therefore be queried at any time.
struct PrivateStreams {
    Mutex mutex{locks::driverObject};
    List<GpuStream*> streams;
};

class GpuStream final : public Stream, StreamCapture, StreamHolds {
public:
    /// `listing` is null for a stream of the application's.
    FERRY_DETAIL_OUTLINE GpuStream(backend::Driver& device, RawStream raw, bool owned, PrivateStreams* listing)
        : device_(device), raw_(raw), owned_(owned), listing_(listing) {
        if (listing != nullptr) {
            Lock const lock(listing->mutex);
            position_ = listing->streams.size();
            listing->streams.push(this);
        }
    }

    ~GpuStream() override {
        expose();
        if (owned_) {
            succeeded(FERRY_DETAIL_API(StreamDestroy)(raw_));
        }
    }

    FERRY_DETAIL_OUTLINE Ref<Fence> record(Timing timing) override {
        OnDevice const scope(device_.index());
        Ref<GpuFence> const fence = new GpuFence;
        fence->driver = &device_;
        fence->captured = captured();
        FERRY_DETAIL_CALL(EventCreateWithFlags, &fence->event,
                          timing == Timing::timed ? 0 : FERRY_DETAIL_API(EventDisableTiming));
        FERRY_DETAIL_CALL(EventRecord, fence->event, raw_);
        return fence;
    }

    void waitFor(Fence& fence) override {
        OnDevice const scope(device_.index());
        FERRY_DETAIL_CALL(StreamWaitEvent, raw_, static_cast<RawEvent>(fence.native()), 0);
    }

    void wait() override {
        OutsideCapture const scope(device_.index());
        FERRY_DETAIL_CALL(StreamSynchronize, raw_);
    }

    FERRY_DETAIL_OUTLINE bool idle() override {
        OutsideCapture const scope(device_.index());
        return isReady(FERRY_DETAIL_API(StreamQuery)(raw_), "StreamQuery");
    }

    void submit(Transfer const& transfer) override {
        OnDevice const scope(device_.index());
        moveOnStream(device_, raw_, transfer);
    }

    // The runtime touches ordinary host memory during the call, which is in order only if nothing comes before. Up to
    // a few megabytes that beats starting threads.
    FERRY_DETAIL_OUTLINE bool copiesAtOnce(Transfer const& transfer) override {
        Place const& far = transfer.toPlace.kind == MemoryKind::host ? transfer.fromPlace : transfer.toPlace;
        Place const& near = transfer.toPlace.kind == MemoryKind::host ? transfer.toPlace : transfer.fromPlace;
        return !transfer.fills() && transfer.to.rank == 0 && transfer.to.rowBytes <= Index{6} << 20 &&
               near.kind == MemoryKind::host && far.kind == MemoryKind::device && far.driver == &device_ &&
               immortal<Flag::Stock>().holds == 0;
    }

    FERRY_DETAIL_OUTLINE void copyAtOnce(Transfer const& transfer) override {
        OutsideCapture const scope(device_.index());
        FERRY_DETAIL_CALL(
            MemcpyAsync, transfer.to.data, transfer.from.data, static_cast<std::size_t>(transfer.to.rowBytes),
            transfer.toPlace.remote() ? FERRY_DETAIL_API(MemcpyHostToDevice) : FERRY_DETAIL_API(MemcpyDeviceToHost),
            raw_);
    }

    // Only a hint, which graphs and some devices do not take.
    FERRY_DETAIL_OUTLINE void prefetch(Box const& managed, bool toHost) override {
        OnDevice const scope(device_.index());
        if (!captured()) {
            succeeded(Api::prefetch(managed.data - (reinterpret_cast<std::uintptr_t>(managed.data) - managed.low()),
                                    managed.high() - managed.low(), toHost ? -1 : device_.index(), raw_));
        }
    }

    StreamCapture* capture() override { return this; }
    StreamHolds* holds() override { return this; }

    void begin() override {
        OnDevice const scope(device_.index());
        FERRY_DETAIL_CALL(StreamBeginCapture, raw_, FERRY_DETAIL_API(StreamCaptureModeRelaxed));
    }

    FERRY_DETAIL_OUTLINE Ref<NativeGraph> end() override {
        OutsideCapture const scope(device_.index());
        FERRY_DETAIL_API(Graph_t) graph = nullptr;
        FERRY_DETAIL_CALL(StreamEndCapture, raw_, &graph);
        Ref<GpuGraph> const result = new GpuGraph;
        result->device = device_.index();
        Status const status = FERRY_DETAIL_API(GraphInstantiateWithFlags)(&result->executable, graph, 0);
        succeeded(FERRY_DETAIL_API(GraphDestroy)(graph));
        check(status, "GraphInstantiate");
        return result;
    }

    void abandon() noexcept override {
        FERRY_DETAIL_API(Graph_t) graph = nullptr;
        if (succeeded(FERRY_DETAIL_API(StreamEndCapture)(raw_, &graph))) {
            succeeded(FERRY_DETAIL_API(GraphDestroy)(graph));
        }
    }

    FERRY_DETAIL_OUTLINE void expose() override {
        if (PrivateStreams* const listing = listing_.exchange(nullptr)) {
            Lock const lock(listing->mutex);
            listing->streams.back()->position_ = position_;
            listing->streams.take(position_);
        }
    }

    FERRY_DETAIL_OUTLINE bool captured() override {
        FERRY_DETAIL_API(StreamCaptureStatus) status = FERRY_DETAIL_API(StreamCaptureStatusNone);
        return listing_ == nullptr && succeeded(FERRY_DETAIL_API(StreamIsCapturing)(raw_, &status)) &&
               status != FERRY_DETAIL_API(StreamCaptureStatusNone);
    }

    FERRY_DETAIL_OUTLINE Ref<Hold> place() override {
        OutsideCapture const scope(device_.index());
        if (!flag_) {
            flag_ = new Flag;
        }
        return StreamHold::place(raw_, flag_);
    }

    void* native() const override { return raw_; }

private:
    backend::Driver& device_;
    RawStream raw_;
    bool owned_;
    std::atomic<PrivateStreams*> listing_;
    std::size_t position_ = 0;
    Ref<Flag> flag_;
};

} // namespace ferry::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_BOOKKEEPING
#endif
