// Native streams. Creating one waits for all kernels and holds whenever the driver has to grow its room for them, and
// stalls other threads meanwhile. So the room is grown early, streams are reused, and the rest are made at first use.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU_HOST
#include <ferry/backend/gpu/destroy.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

/// The streams that ferry has made on a device and that nobody else has seen, so that they are never captured.
class StreamStock {
public:
    explicit StreamStock(Opening const& of) : opening(of) {}

    /// The driver's room never shrinks.
    FERRY_DETAIL_OUTLINE void growRoom() {
        OutsideCapture const scope(opening.device);
        RawStream made[room]{};
        int count = 0;
        while (count < room &&
               succeeded(FERRY_DETAIL_API(StreamCreateWithFlags)(&made[count], FERRY_DETAIL_API(StreamNonBlocking)))) {
            ++count;
        }
        while (count > firstSpares) {
            succeeded(FERRY_DETAIL_API(StreamDestroy)(made[--count]));
        }
        Lock const lock(mutex_);
        while (count > 0) {
            spare_.push(made[--count]);
        }
    }

    /// An idle stream. Blocks only where there is no spare one.
    FERRY_DETAIL_OUTLINE RawStream take() {
        {
            Lock const lock(mutex_);
            if (!spare_.empty()) {
                used_.push(spare_.take(spare_.size() - 1));
                return used_.back();
            }
        }
        OutsideCapture const scope(opening.device);
        RawStream stream = nullptr;
        FERRY_DETAIL_CALL(StreamCreateWithFlags, &stream, FERRY_DETAIL_API(StreamNonBlocking));
        Lock const lock(mutex_);
        used_.push(stream);
        return stream;
    }

    /// One that is still busy would make its next user wait, and is destroyed.
    FERRY_DETAIL_OUTLINE void giveBack(RawStream stream) {
        Asking const scope(opening.device);
        if (!succeeded(FERRY_DETAIL_API(StreamQuery)(stream))) {
            disown(stream);
            destroy(stream);
            return;
        }
        Lock const lock(mutex_);
        forget(stream);
        spare_.push(stream);
    }

    /// After this `stream` is not queried any more, and may be captured or destroyed.
    FERRY_DETAIL_OUTLINE void disown(RawStream stream) {
        Lock const lock(mutex_);
        forget(stream);
        while (surveys_ > 0) {
            surveyed_.wait(mutex_);
        }
    }

    void destroy(RawStream stream) const {
        destroyUnlessHeld(opening, stream,
                          [](void* raw) { return FERRY_DETAIL_API(StreamDestroy)(static_cast<RawStream>(raw)); });
    }

    FERRY_DETAIL_OUTLINE bool allIdle() {
        Asking const scope(opening.device);
        List<RawStream> streams;
        Lock const lock(mutex_);
        for (RawStream stream : used_) {
            streams.push(stream);
        }
        bool idle = true;
        ++surveys_;
        {
            Unlock const unlock(mutex_);
            for (RawStream stream : streams) {
                idle = idle && !isPending(FERRY_DETAIL_API(StreamQuery)(stream));
            }
        }
        --surveys_;
        surveyed_.notifyAll();
        return idle;
    }

    Opening const& opening;

private:
    static constexpr int room = 256;
    static constexpr int firstSpares = 64;

    void forget(RawStream stream) {
        for (std::size_t i = used_.size(); i-- > 0;) {
            if (used_[i] == stream) {
                used_.take(i);
                return;
            }
        }
    }

    Mutex mutex_{locks::leaf};
    Condition surveyed_;
    List<RawStream> spare_;
    List<RawStream> used_;
    int surveys_ = 0;
};

/// A native stream that is taken from the stock at its first use.
class LazyStream {
public:
    explicit LazyStream(StreamStock& stock) : stock_(stock), raw_(this) {}
    LazyStream(StreamStock& stock, RawStream adopted) : stock_(stock), raw_(adopted) {}

    bool exists() const { return raw_.load(std::memory_order_acquire) != this; }

    /// Of one that exists, for a caller that has asked whether it is gone.
    RawStream peek() const { return static_cast<RawStream>(raw_.load(std::memory_order_acquire)); }

    RawStream get() {
        stock_.opening.require();
        void* const raw = raw_.load(std::memory_order_acquire);
        return raw != this ? static_cast<RawStream>(raw) : make();
    }

private:
    FERRY_DETAIL_OUTLINE RawStream make() {
        RawStream made = stock_.take();
        void* other = this;
        if (raw_.compareExchange(other, made)) {
            return made;
        }
        stock_.giveBack(made);
        return static_cast<RawStream>(other);
    }

    StreamStock& stock_;
    Atomic<void*> raw_; // `this` until then, as null is the default stream
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_BOOKKEEPING
#endif
