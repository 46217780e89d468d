// The stream of a queue.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU_HOST
#include <ferry/backend/gpu/graph.hpp>
#include <ferry/backend/gpu/move.hpp>
#include <ferry/backend/gpu/stocks.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

class GpuStream final : public Stream, StreamCapture, StreamHolds {
public:
    GpuStream(backend::Driver& device, Stocks& stocks)
        : device_(device), stocks_(stocks), raw_(stocks.streams), origin_(Origin::stock) {}

    GpuStream(backend::Driver& device, Stocks& stocks, RawStream adopted, StreamOwner owner)
        : device_(device), stocks_(stocks), raw_(stocks.streams, adopted),
          origin_(owner == StreamOwner::ferry ? Origin::exposed : Origin::borrowed) {}

    ~GpuStream() override {
        if (stocks_.opening.gone()) {
            return;
        }
        if (origin_ == Origin::exposed) {
            stocks_.streams.destroy(raw_.peek());
        } else if (origin_ == Origin::stock && raw_.exists()) {
            stocks_.streams.giveBack(raw_.peek());
        }
    }

    FERRY_DETAIL_OUTLINE Ref<Fence> record(Timing timing) override {
        OnDevice const scope(device_.index());
        Ref<Fence> fence = new GpuFence(device_, stocks_.events, timing);
        fence->captured = captured();
        FERRY_DETAIL_CALL(EventRecord, static_cast<RawEvent>(fence->native()), raw_.get());
        return fence;
    }

    void waitFor(Fence& fence) override {
        OnDevice const scope(device_.index());
        FERRY_DETAIL_CALL(StreamWaitEvent, raw_.get(), static_cast<RawEvent>(fence.native()), 0);
    }

    void wait() override {
        if (raw_.exists()) {
            Asking const scope(device_.index());
            synchronize(FERRY_DETAIL_API(StreamSynchronize), raw_.get(), "StreamSynchronize");
        }
    }

    FERRY_DETAIL_OUTLINE bool idle() override {
        Asking const scope(device_.index());
        return !raw_.exists() || isReady(FERRY_DETAIL_API(StreamQuery)(raw_.get()), "StreamQuery");
    }

    void submit(Transfer const& transfer) override {
        OnDevice const scope(device_.index());
        moveOnStream(device_, raw_.get(), transfer);
    }

    // The runtime touches ordinary host memory during the call, which is in order only if nothing comes before. Up to
    // a few megabytes that beats starting threads.
    FERRY_DETAIL_OUTLINE bool copiesAtOnce(Transfer const& transfer) override {
        Place const& far = transfer.toPlace.kind == MemoryKind::host ? transfer.fromPlace : transfer.toPlace;
        Place const& near = transfer.toPlace.kind == MemoryKind::host ? transfer.toPlace : transfer.fromPlace;
        return !transfer.fills() && transfer.to.rank == 0 && transfer.to.rowBytes <= Index{3} << 20 &&
               near.kind == MemoryKind::host && far.kind == MemoryKind::device && far.driver == &device_ &&
               !anyStreamHeld();
    }

    FERRY_DETAIL_OUTLINE void copyAtOnce(Transfer const& transfer) override {
        OutsideCapture const scope(device_.index());
        Status const status = FERRY_DETAIL_API(MemcpyAsync)(
            transfer.to.data, transfer.from.data, static_cast<std::size_t>(transfer.to.rowBytes),
            transfer.toPlace.remote() ? FERRY_DETAIL_API(MemcpyHostToDevice) : FERRY_DETAIL_API(MemcpyDeviceToHost),
            raw_.get());
        // The runtime refuses host memory of which only a part is registered. Asking first would slow every copy.
        if (status == FERRY_DETAIL_API(ErrorInvalidValue) && !succeeded(status)) {
            device_.streams->transferNow(transfer);
        } else {
            check(status, "MemcpyAsync");
        }
    }

    // Only a hint, which graphs and some devices do not take.
    FERRY_DETAIL_OUTLINE void prefetch(Box const& managed, bool toHost) override {
        OnDevice const scope(device_.index());
        if (!captured() && (!Api::prefetchBlocks || (!anyStreamHeld() && idle()))) {
            succeeded(Api::prefetch(managed.data - (reinterpret_cast<std::uintptr_t>(managed.data) - managed.low()),
                                    managed.high() - managed.low(), toHost ? -1 : device_.index(), raw_.get()));
        }
    }

    StreamCapture* capture() override { return this; }
    StreamHolds* holds() override { return this; }

    bool allowsMutualWaits() const override { return Api::allowsMutualWaits; }

    void begin() override {
        OnDevice const scope(device_.index());
        FERRY_DETAIL_CALL(StreamBeginCapture, raw_.get(), FERRY_DETAIL_API(StreamCaptureModeRelaxed));
    }

    Ref<NativeGraph> end() override { return new GpuGraph(stocks_.opening, raw_.get()); }

    void abandon() noexcept override {
        OutsideCapture const scope(device_.index());
        FERRY_DETAIL_API(Graph_t) graph = nullptr;
        if (!stocks_.opening.gone() && succeeded(FERRY_DETAIL_API(StreamEndCapture)(raw_.peek(), &graph))) {
            succeeded(FERRY_DETAIL_API(GraphDestroy)(graph));
        }
    }

    FERRY_DETAIL_OUTLINE void expose() override {
        RawStream raw = raw_.get();
        if (Origin expected = Origin::stock; origin_.compare_exchange_strong(expected, Origin::exposed)) {
            stocks_.streams.disown(raw);
        }
    }

    void exposeToGraph() override {
        expose();
        forGraph_ = true;
    }

    FERRY_DETAIL_OUTLINE bool captured() override {
        if (origin_ == Origin::stock || stocks_.opening.gone()) {
            return false;
        }
        CurrentDevice const scope(device_.index());
        FERRY_DETAIL_API(StreamCaptureStatus) status = FERRY_DETAIL_API(StreamCaptureStatusNone);
        return succeeded(FERRY_DETAIL_API(StreamIsCapturing)(raw_.peek(), &status)) &&
               status != FERRY_DETAIL_API(StreamCaptureStatusNone);
    }

    FERRY_DETAIL_OUTLINE Ref<Hold> place() override {
        OutsideCapture const scope(device_.index());
        RawStream raw = raw_.get();
        if (!flag_) {
            flag_ = new Flag(stocks_.flags);
        }
        return StreamHold::place(raw, flag_);
    }

    void* native() const override { return raw_.get(); }
    /// Whether the application may enqueue on it, and capture it.
    bool shared() const { return origin_.load(std::memory_order_relaxed) != Origin::stock && !forGraph_; }

    /// Whether the next large loop is to run backward, so that it begins with what the last one left in the cache.
    bool turnRound() {
        return endedHigh.exchange(!endedHigh.load(std::memory_order_relaxed), std::memory_order_relaxed);
    }

    Atomic<bool> endedHigh{false};

private:
    enum class Origin {
        stock,    // only ferry knows it, and it goes back there
        exposed,  // the application knows it, and ferry destroys it
        borrowed, // the application destroys it
    };

    backend::Driver& device_;
    Stocks& stocks_;
    mutable LazyStream raw_;
    std::atomic<Origin> origin_;
    bool forGraph_ = false;
    Ref<Flag> flag_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_BOOKKEEPING
#endif
