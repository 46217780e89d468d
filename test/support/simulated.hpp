// An accelerator with streams and two devices, so that the runtime's GPU half runs without a GPU and under sanitizers.
#pragma once

#include <ferry/ferry.hpp>

#include "options.hpp"
#include "simulated_streams.hpp"

namespace test {
namespace simulated {

class BareDriver : public ferry::backend::Driver, public detail::StreamDevice {
public:
    explicit BareDriver(int number) : Driver("simulated", number) {
        streams = this;
        properties.name = "Simulated GPU";
        properties.memoryBytes = limit;
    }

    RawDevice raw;
    /// Caps the device's own memory, and apart from it that of all other kinds together.
    std::atomic<std::size_t> limit{std::size_t{512} << 20U};
    /// The calls that the driver has had, refused allocations included.
    std::atomic<long> allocations{0};
    std::atomic<long> frees{0};

    /// The bytes of the device's own memory, or of all other kinds.
    std::atomic<std::size_t>& used(ferry::MemoryKind kind) { return used_[kind == ferry::MemoryKind::device ? 0 : 1]; }

    void* allocate(ferry::MemoryKind kind, std::size_t bytes) override {
        raw.passBothLocks();
        ++allocations;
        std::size_t before = used(kind);
        do {
            if (std::size_t const most = limit; before > most || bytes > most - before) {
                return nullptr;
            }
        } while (!used(kind).compare_exchange_weak(before, before + bytes));
        void* const memory = Driver::allocate(kind, bytes);
        if (memory == nullptr) {
            used(kind) -= bytes;
            return nullptr;
        }
        return std::memset(memory, 0xA5, std::min<std::size_t>(bytes, 65536)); // nobody may count on zeros
    }

    /// Waits for every stream, and holds up the calls of other threads meanwhile.
    void free(ferry::MemoryKind kind, void* memory, std::size_t bytes) noexcept override {
        raw.beforeFreeing.load()();
        raw.passBothLocks();
        std::lock_guard const kept(raw.freeing);
        for (auto const& stream : raw.active()) {
            stream->await(stream->enqueued());
        }
        Driver::free(kind, memory, bytes);
        used(kind) -= bytes;
        ++frees;
    }

    detail::Ref<detail::Stream> createStream() override { return new BareStream(*this, createRawStream()); }

    bool accepts(detail::Transfer const& transfer) override {
        auto const ours = [&](detail::Place const& place) {
            return place.kind != ferry::MemoryKind::host && place.driver->accelerator() == accelerator();
        };
        return ours(transfer.toPlace) &&
               (transfer.fills() ? !transfer.toPlace.remote() || transfer.toPlace.driver == this
                                 : ours(transfer.fromPlace));
    }

    void transferNow(detail::Transfer const& transfer) override {
        raw.passBothLocks();
        detail::transferOnHost(detail::hostDriver(), transfer);
    }

    /// A stream of the application's, whose address `adoptQueue` takes.
    std::shared_ptr<RawStream> createRawStream() {
        raw.passBothLocks();
        return std::make_shared<RawStream>(raw);
    }

private:
    std::atomic<std::size_t> used_[2]{};
};

class FullDriver final : public BareDriver {
public:
    using BareDriver::BareDriver;

    detail::Ref<detail::Stream> createStream() override { return new FullStream(*this, createRawStream()); }

    detail::Ref<detail::Stream> adoptStream(void* native, detail::StreamOwner /*owner*/) override {
        auto* const stream = static_cast<RawStream*>(native);
        if (stream != nullptr && &stream->device != &raw) {
            detail::fail(ferry::ErrorCode::wrongDevice, "adoptQueue: the stream does not belong to %s", title());
        }
        return new FullStream(*this, stream != nullptr ? stream->shared_from_this() : nullStream_);
    }

    bool quiet() override {
        auto const active = raw.active();
        return std::all_of(active.begin(), active.end(),
                           [](auto const& stream) { return stream->finished(stream->enqueued()); });
    }

private:
    std::shared_ptr<RawStream> nullStream_ = std::make_shared<RawStream>(raw);
};

/// Enqueues kernels. It has no `runsOnHost`, so the algorithms are ferry's portable kernels. What a kernel throws
/// comes out of the next wait for its stream, as a GPU's fault does, but only once.
struct Executor {
    using OnHost = ferry::backend::HostExecutor;

    template <class Items>
    using Lanes = OnHost::Lanes<Items>;

    template <int Rank, class... Args>
    static void forEach(ferry::backend::Target const& target, ferry::Vec<Rank> const& extent, Args const&... args) {
        enqueue(target, [=] { OnHost::forEach({detail::hostDriver()}, extent, args...); });
    }

    template <int Rank, class... Args>
    static void launch(ferry::backend::Target const& target, ferry::Vec<Rank> const& grid, std::size_t sharedBytes,
                       Args const&... args) {
        enqueue(target, [=] { OnHost::launch({detail::hostDriver()}, grid, sharedBytes, args...); });
    }

private:
    static void enqueue(ferry::backend::Target const& target, Job job) {
        static_cast<BareStream&>(*target.stream).raw->enqueue(std::move(job));
    }
};

} // namespace simulated

struct Simulated {
    static constexpr std::string_view name = "simulated";
    static constexpr bool usesHostMemory = false;
    using Executor = simulated::Executor;

    static ferry::backend::Drivers drivers() {
        auto const make = [](int number) -> ferry::backend::Driver* {
            return options().bareStreams ? new simulated::BareDriver(number) : new simulated::FullDriver(number);
        };
        static ferry::backend::Driver* const both[] = {make(0), make(1)};
        return both;
    }

    /// For its counters, its limit, its locks, and the application's own allocations and streams.
    static simulated::BareDriver& driver(int number = 0) {
        return static_cast<simulated::BareDriver&>(*drivers()[number]);
    }

    /// The stream behind `Queue::native()`, on which the application enqueues its own jobs, or captures them.
    static simulated::RawStream& stream(void* native) { return *static_cast<simulated::RawStream*>(native); }
};

} // namespace test

// With --shared, the application has taken the stream of every queue that it makes.
template <>
inline ferry::Queue<test::Simulated>::Queue(Device<test::Simulated> const& device)
    : handle_(detail::openQueue(detail::Internals::of(device))) {
    if (test::options().sharedQueues) {
        native();
    }
}

template <>
inline ferry::Queue<test::Simulated>::Queue(Device<test::Simulated> const& device, Blocking /*tag*/)
    : handle_(detail::openQueue(detail::Internals::of(device), detail::Enqueuing::blocking)) {
    if (test::options().sharedQueues) {
        native();
    }
}
