// A GPU as a device.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU_HOST
#include <ferry/backend/gpu/array.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

class GpuDriver final : public backend::Driver, StreamDevice, PointerInspector, ImageUnits {
public:
    FERRY_DETAIL_OUTLINE explicit GpuDriver(int number) : Driver(Api::Tag::name, number) {
        streams = this;
        Api::describe(number, properties, hasTextures_);
    }

    void parallelFor(Index count, backend::Loop const& loop) override { copyInShares(count, loop); }

    FERRY_DETAIL_OUTLINE void* allocate(MemoryKind kind, std::size_t bytes) override {
        if (kind != MemoryKind::device && bytes > hostDriver().properties.memoryBytes) {
            return nullptr;
        }
        stocks();
        OutsideCapture const scope(index());
        scope.require();
        void* memory = nullptr;
        Status const status = kind == MemoryKind::device ? FERRY_DETAIL_API(Malloc)(&memory, bytes)
                              : kind == MemoryKind::managed
                                  ? FERRY_DETAIL_API(MallocManaged)(&memory, bytes, FERRY_DETAIL_API(MemAttachGlobal))
                                  : Api::allocatePinned(&memory, bytes);
        if (status == Api::outOfMemory && !succeeded(status)) {
            return nullptr;
        }
        check(status, "allocate");
        return memory;
    }

    FERRY_DETAIL_OUTLINE void free(MemoryKind kind, void* memory, std::size_t /*bytes*/) noexcept override {
        if (Stocks const* const all = stocks_; all != nullptr && all->opening.gone()) {
            return;
        }
        OutsideCapture const scope(index());
        succeeded(kind == MemoryKind::device || kind == MemoryKind::managed ? FERRY_DETAIL_API(Free)(memory)
                                                                            : Api::freePinned(memory));
    }

    FERRY_DETAIL_OUTLINE bool reaches(Driver& peer) override {
        if (peer.index() >= 64) {
            return false;
        }
        std::uint64_t const bit = std::uint64_t{1} << peer.index();
        if ((askedPeers_ & bit) == 0) {
            OutsideCapture const scope(index());
            int possible = 0;
            if (succeeded(FERRY_DETAIL_API(DeviceCanAccessPeer)(&possible, index(), peer.index())) && possible != 0) {
                Status const status = FERRY_DETAIL_API(DeviceEnablePeerAccess)(peer.index(), 0);
                peers_ |= succeeded(status) || status == FERRY_DETAIL_API(ErrorPeerAccessAlreadyEnabled) ? bit : 0;
            }
            askedPeers_ |= bit;
        }
        return (peers_ & bit) != 0;
    }

private:
    /// Opens the device where it is not open, which it no longer is after a reset.
    FERRY_DETAIL_OUTLINE Stocks& stocks() {
        Stocks* const known = stocks_;
        if (known != nullptr && !known->opening.gone()) {
            return *known;
        }
        Lock const lock(mutex_);
        if (stocks_ == known) {
            auto* const fresh = new Stocks(*this);
            if (known != nullptr) {
                faultRecords.set(index(), nullptr);
                opening = opening + static_cast<int>(Api::Tag::drivers().size());
                pools = nullptr;
                for (Driver* const device : Api::Tag::drivers()) { // peer access has ended in both directions
                    static_cast<GpuDriver*>(device)->askedPeers_ = 0;
                    static_cast<GpuDriver*>(device)->peers_ = 0;
                }
            }
            stocks_ = fresh;
        }
        return *stocks_;
    }

    void noticeReset() override {
        if (stocks_ != nullptr) {
            stocks();
        }
    }

    FERRY_DETAIL_OUTLINE Ref<Stream> createStream() override {
        Stocks& all = stocks();
        CurrentDevice(index()).require();
        if (!all.hadQueue.exchange(true)) {
            if (void* const record = allocate(MemoryKind::mapped, sizeof(FaultRecord))) {
                faultRecords.set(index(), new (record) FaultRecord{});
            }
            prepare(all, Room::grow);
        }
        return new GpuStream(*this, all);
    }

    FERRY_DETAIL_OUTLINE Ref<Stream> adoptStream(void* native, StreamOwner owner) override {
        Stocks& all = stocks();
        Asking const scope(index());
        scope.require();
        auto* const raw = static_cast<RawStream>(native);
        bool const builtIn = reinterpret_cast<std::uintptr_t>(native) <= 2; // the null, legacy and per-thread streams
        if (builtIn && (owner == StreamOwner::ferry || reinterpret_cast<std::uintptr_t>(native) == 2)) {
            fail(ErrorCode::invalidArgument,
                 "adoptQueue: the default stream of %s can only be kept, and the per-thread "
                 "stream cannot be adopted",
                 title());
        }
        if (int const device = builtIn ? -1 : Api::deviceOf(raw); device >= 0 && device != index()) {
            fail(ErrorCode::wrongDevice, "adoptQueue: the stream belongs to device %d, and not to %s", device, title());
        }
        if (!all.hadQueue.exchange(true)) { // growing the room would wait for the work that the stream already has
            GpuStream borrowed(*this, all, raw, StreamOwner::application);
            prepare(all, builtIn || borrowed.captured() || !borrowed.idle() ? Room::leave : Room::grow);
        }
        return new GpuStream(*this, all, raw, owner);
    }

    enum class Room { grow, leave };

    /// Does at the device's first queue what would later make all streams wait for each other.
    FERRY_DETAIL_OUTLINE void prepare(Stocks& all, Room room) {
        OutsideCapture const scope(index());
        FERRY_DETAIL_API(FuncAttributes) attributes{};
        succeeded(FERRY_DETAIL_API(FuncGetAttributes)(&attributes, reinterpret_cast<void const*>(moveWords<>)));
        if (room == Room::grow) {
            all.streams.growRoom();
        }
    }

    FERRY_DETAIL_OUTLINE bool accepts(Transfer const& transfer) override {
        return isOurs(transfer.toPlace) &&
               (transfer.fills() ? addresses(*this, transfer.toPlace) : isOurs(transfer.fromPlace));
    }

    void transferNow(Transfer const& transfer) override { stocks().staging.transfer(transfer); }

    bool quiet() override {
        Stocks* const all = stocks_;
        return !anyStreamHeld() && (all == nullptr || all->opening.gone() || all->streams.allIdle());
    }

    void prepareThread() noexcept override {
        FERRY_DETAIL_API(StreamCaptureMode) mode = FERRY_DETAIL_API(StreamCaptureModeRelaxed);
        succeeded(FERRY_DETAIL_API(SetDevice)(index()));
        succeeded(FERRY_DETAIL_API(ThreadExchangeStreamCaptureMode)(&mode));
    }

    FERRY_DETAIL_OUTLINE PointerFacts inspect(void const* pointer) override {
        PointerFacts facts;
        int const device = Api::deviceKnowing(pointer, index());
        if (device < 0) {
            facts.kind = MemoryKind::host;
            return facts;
        }
        Asking const scope(device);
        check(Api::classify(pointer, facts.kind, facts.device), "PointerGetAttributes");
        facts.end = facts.kind == MemoryKind::host ? 0 : Api::allocationEnd(pointer);
        if (void* there = nullptr; facts.kind == MemoryKind::pinned && succeeded(FERRY_DETAIL_API(HostGetDevicePointer)(
                                                                           &there, const_cast<void*>(pointer), 0))) {
            facts.sameAddress = there == pointer;
        }
        return facts;
    }

    void whileCurrent(backend::Loop const& body) override {
        CurrentDevice scope(index());
        scope.restoreAlways();
        body(0, 1);
    }

    PointerInspector* pointerInspector() override { return this; }
    ImageUnits* imageUnits() override { return hasTextures_ ? this : nullptr; }

    Ref<NativeArray> createArray(TexelFormat const& format, int rank, Vec<3> const& extent) override {
        return GpuArray::create(stocks().opening, format, rank, extent);
    }

    Atomic<Stocks*> stocks_{nullptr};
    Mutex mutex_{locks::driverObject}; // for replacing them
    Atomic<std::uint64_t> askedPeers_{0};
    Atomic<std::uint64_t> peers_{0};
    bool hasTextures_ = false;
};

FERRY_DETAIL_OUTLINE FERRY_DETAIL_STATE inline backend::Drivers findDrivers() {
    static backend::Drivers const found = [] {
        int count = 0;
        if (!succeeded(FERRY_DETAIL_API(GetDeviceCount)(&count)) || count == 0) {
            return backend::Drivers{};
        }
        auto** const drivers = new backend::Driver*[static_cast<std::size_t>(count)];
        for (int i = 0; i < count; ++i) {
            drivers[i] = new GpuDriver(i);
        }
        someInspectingDevice = drivers[0];
        return backend::Drivers(drivers, static_cast<std::size_t>(count));
    }();
    return found;
}

__attribute__((constructor(101))) static void linkGpu() {
    linkDrivers<Api::Tag>(findDrivers);
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_BOOKKEEPING
#elif FERRY_DETAIL_GPU
#include <ferry/backend/gpu/move.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

/// The driver's one kernel, for nvcc's device pass.
__attribute__((used)) static void const* driverKernel() {
    return reinterpret_cast<void const*>(moveWords<>);
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
#endif
