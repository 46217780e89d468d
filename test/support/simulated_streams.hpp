// The stream contract on the simulated runtime: once bare, with only what is required, and once with every capability.
#pragma once

#include <ferry/contract/capture.hpp>
#include <ferry/contract/holds.hpp>

#include "simulated_runtime.hpp"

#include <future>

namespace test::simulated {

namespace detail = ferry::detail;

/// A wait is slow, but unlike other slow calls it is never held up by the driver's locks.
inline void beforeSynchronizing() {
    bool const urgent = detail::LockChecks::setUrgent(false);
    detail::LockChecks::beforeSlowCall();
    detail::LockChecks::setUrgent(urgent);
}

inline void refuseIf(bool inCapture, char const* call) {
    if (inCapture) {
        detail::fail(ferry::ErrorCode::driver, "simulated: %s is not permitted in a capture", call);
    }
}

struct Fence final : detail::Fence {
    bool done() override {
        refuseIf(capture != nullptr, "asking an event");
        return stream->finished(job);
    }

    void wait() override {
        refuseIf(capture != nullptr, "waiting for an event");
        beforeSynchronizing();
        stream->await(job);
    }

    double secondsSince(detail::Fence& start) override {
        return static_cast<double>(*time - *static_cast<Fence&>(start).time) / static_cast<double>(detail::oneSecond);
    }

    void* native() const override { return time.get(); }

    std::shared_ptr<RawStream> stream;
    std::uint64_t job = 0;
    std::shared_ptr<RawCapture> capture;
    std::shared_ptr<detail::Nanoseconds> time = std::make_shared<detail::Nanoseconds>();
};

class BareStream : public detail::Stream {
public:
    BareStream(ferry::backend::Driver& owner, std::shared_ptr<RawStream> stream)
        : driver(owner), raw(std::move(stream)) {}
    ~BareStream() override { raw->device.passBothLocks(); }

    detail::Ref<detail::Fence> record(detail::Timing /*timing*/) override {
        raw->device.passBothLocks();
        detail::Ref<Fence> const fence = new Fence;
        fence->driver = &driver;
        fence->captured = captured();
        fence->stream = raw;
        fence->capture = raw->capture();
        if (!fence->capture) {
            fence->job = raw->enqueue([time = fence->time] { *time = detail::now(); });
        }
        return fence;
    }

    void waitFor(detail::Fence& other) override {
        auto const& fence = static_cast<Fence&>(other);
        auto const own = raw->capture();
        refuseIf(own ? fence.capture != own : fence.capture && !fence.capture->open, "an event from outside");
        if (fence.capture) {
            if (RawCapture& capture = *fence.capture; capture.origin != nullptr && capture.origin != raw.get() &&
                                                      !capture.follows(raw.get(), fence.stream.get())) {
                refuseIf(capture.follows(fence.stream.get(), raw.get()), "a cycle of waits, as in ROCm,");
                capture.waiters.emplace(fence.stream.get(), raw.get());
            }
            raw->device.freeing.pass();
            raw->enterCapture(fence.capture);
        } else {
            raw->enqueue([stream = fence.stream, job = fence.job] { stream->await(job); });
        }
    }

    void wait() override {
        refuseIf(raw->capture() != nullptr, "waiting for a stream");
        beforeSynchronizing();
        raw->synchronize();
    }

    bool idle() override {
        refuseIf(raw->capture() != nullptr, "asking a stream");
        return raw->finished(raw->enqueued());
    }

    void throwPendingError() override { raw->throwFault(); }

    void submit(detail::Transfer const& transfer) override {
        raw->enqueue([transfer, pattern = std::string(transfer.pattern)] {
            detail::Transfer own = transfer;
            own.pattern.moveTo(pattern.data());
            detail::transferOnHost(detail::hostDriver(), own);
        });
    }

    ferry::backend::Driver& driver;
    std::shared_ptr<RawStream> const raw;
};

class Hold final : public detail::Hold {
public:
    /// Takes two places in the stream, as CUDA's callback and wait do.
    explicit Hold(RawStream& stream) : device_(stream.device) {
        stream.enqueue([state = state_] { state->arrived.set_value(); });
        stream.enqueue([state = state_] { state->released.get_future().wait(); });
        ++device_.holds;
    }

    bool awaitArrival() override {
        arrival_.wait();
        return true;
    }

    void letGo() override {
        state_->released.set_value();
        --device_.holds;
    }

private:
    struct State {
        std::promise<void> arrived;
        std::promise<void> released;
    };

    RawDevice& device_;
    std::shared_ptr<State> state_ = std::make_shared<State>();
    std::future<void> arrival_ = state_->arrived.get_future();
};

struct Graph final : detail::NativeGraph {
    explicit Graph(Job all) : job(std::move(all)) {}
    void launch(detail::Stream& stream) const override { static_cast<BareStream&>(stream).raw->enqueue(job); }

    Job job;
};

class FullStream final : public BareStream, detail::StreamCapture, detail::StreamHolds {
public:
    using BareStream::BareStream;

    void* native() const override { return raw.get(); }
    void expose() override { exposed_ = true; }
    bool captured() override { return exposed_ && raw->capture(); }
    StreamCapture* capture() override { return this; }
    StreamHolds* holds() override { return this; }

    bool copiesAtOnce(detail::Transfer const& transfer) override {
        auto const between = [&](detail::Place const& near, detail::Place const& far) {
            return near.kind == ferry::MemoryKind::host && far.remote() && far.driver == &driver;
        };
        return !transfer.fills() && transfer.to.rank == 0 && transfer.to.rowBytes <= 1 << 20 &&
               (between(transfer.toPlace, transfer.fromPlace) || between(transfer.fromPlace, transfer.toPlace)) &&
               raw->device.holds == 0;
    }

    /// Touches the host's side during the call: an upload takes a copy of it, and a download waits.
    void copyAtOnce(detail::Transfer const& transfer) override {
        refuseIf(raw->capture() != nullptr, "a copy of ordinary host memory");
        if (transfer.toPlace.remote()) {
            raw->enqueue([to = transfer.to.data,
                          bytes = std::vector(transfer.from.data, transfer.from.data + transfer.to.rowBytes)] {
                std::copy(bytes.begin(), bytes.end(), to);
            });
        } else {
            submit(transfer);
            raw->await(raw->enqueued());
        }
    }

    void prefetch(detail::Box const& /*managed*/, bool /*toHost*/) override {
        raw->enqueue([] {});
    }

private:
    void begin() override {
        raw->device.passBothLocks();
        refuseIf(raw->capture() != nullptr, "another capture");
        raw->enterCapture();
        raw->capture()->origin = raw.get();
    }

    bool allowsMutualWaits() const override { return false; }

    detail::Ref<detail::NativeGraph> end() override {
        raw->device.passBothLocks();
        return new Graph(raw->endCapture());
    }

    void abandon() noexcept override {
        if (raw->capture()) {
            raw->endCapture();
        }
    }

    detail::Ref<detail::Hold> place() override {
        refuseIf(raw->capture() != nullptr, "a hold");
        return new Hold(*raw);
    }

    std::atomic<bool> exposed_{false};
};

} // namespace test::simulated
