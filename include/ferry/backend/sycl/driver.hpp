// A SYCL device, whose memory spaces are the kinds of unified shared memory.
#pragma once

#include <ferry/backend/sycl/api.hpp>

#if FERRY_DETAIL_SYCL
#include <ferry/backend/gpu/staging.hpp>
#include <ferry/backend/sycl/level_zero.hpp>
#include <ferry/backend/sycl/stream.hpp>
#include <ferry/contract/pointers.hpp>

#include <algorithm>

namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp {

/// Of a block's shared memory, for aligning it.
inline constexpr std::size_t sharedSlack = 128;

class SyclDriver final : public backend::Driver, StreamDevice, PointerInspector {
public:
    SyclDriver(int number, ::sycl::context itsContext, ::sycl::device itsDevice)
        : Driver(Sycl::name, number), context(std::move(itsContext)), device(std::move(itsDevice)) {
        namespace info = ::sycl::info::device;
        streams = this;
        auto const roots = ::sycl::device::get_devices();
        nativeIndex = static_cast<int>(std::find(roots.begin(), roots.end(), device) - roots.begin());
        properties.name = device.get_info<info::name>();
        properties.driverVersion = device.get_info<info::driver_version>();
        properties.memoryBytes = device.get_info<info::global_mem_size>();
        properties.processors = static_cast<int>(device.get_info<info::max_compute_units>());
        properties.maxItems = lesser(largestGroup, 1024);
        properties.maxSharedBytes = device.get_info<info::local_mem_size>() - sharedSlack;
        properties.hostAtomicsOnMapped = device.has(::sycl::aspect::usm_atomic_host_allocations);
        properties.hostAtomicsOnManaged = device.has(::sycl::aspect::usm_atomic_shared_allocations);
        properties.concurrentManagedAccess = properties.hostAtomicsOnManaged;
    }

    void parallelFor(Index count, backend::Loop const& loop) override { copyInShares(count, loop); }

    // A driver may promise more device memory than there is, and fail only when it is touched. So it is counted here.
    void* allocate(MemoryKind kind, std::size_t bytes) override {
        using Usm = ::sycl::usm::alloc;
        if (bytes > (kind == MemoryKind::device ? *this : hostDriver()).properties.memoryBytes) {
            return nullptr;
        }
        std::size_t const counted = kind == MemoryKind::device ? bytes : 0;
        void* memory = nullptr;
        auto const undo = detail::atEndOfScope([&] { usedBytes_ -= memory == nullptr ? counted : 0; });
        if (usedBytes_.fetch_add(counted) + counted <= properties.memoryBytes || counted == 0) {
            Usm const usm = kind == MemoryKind::device    ? Usm::device
                            : kind == MemoryKind::managed ? Usm::shared
                                                          : Usm::host;
            memory = dpcpp::guarded(*this, "allocate",
                                    [&] { return ::sycl::aligned_alloc(256, bytes, device, context, usm); });
        }
        return memory;
    }

    void free(MemoryKind kind, void* memory, std::size_t bytes) noexcept override {
        try {
            ::sycl::free(memory, context);
        } catch (::sycl::exception const&) { // Level Zero has allocated it; or the device is lost, as waits report
            levelZero_.free(memory);
        }
        usedBytes_ -= kind == MemoryKind::device ? bytes : 0;
    }

    bool reaches(Driver& peer) override {
        std::uint64_t const bit = peer.index() < 64 ? std::uint64_t{1} << peer.index() : 0;
        if ((askedPeers_ & bit) != bit) {
            peers_ |= enableAccess(static_cast<SyclDriver&>(peer).device) ? bit : 0;
            askedPeers_ |= bit;
        }
        return (peers_ & bit) != 0;
    }

    ::sycl::context const context;
    ::sycl::device const device;
    bool const isCpu = device.is_cpu();
    int const largestGroup = static_cast<int>(device.get_info<::sycl::info::device::max_work_group_size>());

private:
    /// For Staging.
    class Engines {
    public:
        using Event = ::sycl::event;
        using Scope = int; // no device is the current one

        explicit Engines(SyclDriver& driver) : driver_(driver) {}

        std::byte* allocatePinned(std::size_t bytes) const {
            void* const memory = driver_.allocate(MemoryKind::pinned, bytes);
            if (memory == nullptr) {
                fail(ErrorCode::outOfMemory, "%s has no pinned memory left for staging", driver_.title());
            }
            return static_cast<std::byte*>(memory);
        }

        static Event makeEvent() { return {}; }

        void await(Event& moved) const {
            dpcpp::guarded(driver_, "a copy", [&] { moved.wait_and_throw(); });
        }

        void move(Transfer const& piece, gpu::Direction direction, Event& moved) {
            std::call_once(made_, [&] { queues_ = {driver_.newQueue(), driver_.newQueue()}; });
            ::sycl::queue& queue = queues_[direction == gpu::Direction::up ? 0 : 1];
            moved = dpcpp::guarded(driver_, "a copy", [&] { return moveOn(queue, piece); });
        }

    private:
        SyclDriver& driver_;
        std::once_flag made_;
        std::vector<::sycl::queue> queues_;
    };

    ::sycl::queue newQueue() const {
        return dpcpp::guarded(*this, "making a queue", [&] { return makeQueue(context, device); });
    }

    bool enableAccess(::sycl::device const& peer) const {
        ::sycl::device own = device;
        bool possible = false;
        try {
            possible = own.ext_oneapi_can_access_peer(peer);
            if (possible) {
                own.ext_oneapi_enable_peer_access(peer);
            }
        } catch (::sycl::exception const&) { // NOLINT(bugprone-empty-catch): it cannot tell, or access is on already
        }
        return possible;
    }

    Ref<Stream> createStream() override {
        return new SyclStream(*this, open_.add(*this, newQueue(), StreamOwner::ferry));
    }

    // A sycl::queue is itself a counted handle, so it makes no difference who owns it.
    Ref<Stream> adoptStream(void* native, StreamOwner /*owner*/) override {
        auto const* const queue = static_cast<::sycl::queue*>(native);
        if (queue == nullptr || !queue->is_in_order()) {
            fail(ErrorCode::invalidArgument, "adoptQueue: %s takes the address of a sycl::queue that is in_order",
                 title());
        }
        if (queue->get_context() != context) {
            fail(ErrorCode::wrongDevice,
                 "adoptQueue: the queue has another context than %s; call adoptSyclContext before any device is used",
                 title());
        }
        if (queue->get_device() != device) {
            fail(ErrorCode::wrongDevice, "adoptQueue: the queue belongs to another device than %s", title());
        }
        return new SyclStream(*this, open_.add(*this, *queue, StreamOwner::application));
    }

    bool accepts(Transfer const& transfer) override {
        auto const addressed = [&](Place const& place) {
            return place.kind != MemoryKind::host && place.driver->accelerator() == Sycl::name &&
                   gpu::addresses(*this, place);
        };
        return addressed(transfer.toPlace) && (transfer.fills() || addressed(transfer.fromPlace));
    }

    void transferNow(Transfer const& transfer) override { staging_.transfer(transfer); }

    bool quiet() override {
        try {
            return open_.allIdle();
        } catch (::sycl::exception const&) { // the device is lost, and nothing runs any more
            return true;
        }
    }

    PointerInspector* pointerInspector() override { return this; }

    PointerFacts inspect(void const* pointer) override {
        using Usm = ::sycl::usm::alloc;
        return dpcpp::guarded(*this, "adopt", [&] {
            Usm const usm = ::sycl::get_pointer_type(pointer, context);
            PointerFacts facts;
            facts.kind = usm == Usm::device   ? MemoryKind::device
                         : usm == Usm::shared ? MemoryKind::managed
                         : usm == Usm::host   ? MemoryKind::pinned
                                              : MemoryKind::host;
            facts.end = usm == Usm::unknown ? 0 : levelZero_.endOf(pointer);
            facts.ownContextOnly = true;
            if (usm == Usm::device) {
                auto const all = context.get_devices();
                auto const owner = std::find(all.begin(), all.end(), ::sycl::get_pointer_device(pointer, context));
                facts.device = static_cast<int>(owner - all.begin());
            }
            return facts;
        });
    }

    LevelZero const levelZero_{context};
    OpenQueues open_;
    Engines engines_{*this};
    gpu::Staging<Engines> staging_{*this, engines_};
    std::atomic<std::size_t> usedBytes_{0};
    Atomic<std::uint64_t> askedPeers_{0};
    Atomic<std::uint64_t> peers_{0};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp
#endif
