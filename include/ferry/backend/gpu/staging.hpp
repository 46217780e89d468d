// Copies between ordinary host memory and a GPU. The runtime's own are out of stream order and slow; here several
// threads each pack pieces into two pinned slots of their own, while the copy engine moves the other.
#pragma once

#include <ferry/backend/gpu/fan_out.hpp>
#include <ferry/contract/stream.hpp>
#include <ferry/support/streaming.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu {

enum class Direction { up, down };

/// `Engines` are the vendor's: a stream for each direction, pinned memory, and the events that tell when a piece has
/// moved.
template <class Engines>
class Staging {
public:
    Staging(backend::Driver& device, Engines& engines) : device_(device), engines_(engines) {}

    /// One side of `transfer` is this device's memory. Returns when it is done.
    FERRY_DETAIL_OUTLINE void transfer(Transfer const& transfer) {
        bool const accepted = device_.streams->accepts(transfer);
        Index const bytes = transfer.to.bytes();
        int const threads = accepted ? 1 : copyThreads(bytes);
        Pieces const pieces(transfer.to, lesser(greater(bytes / (2 * threads), Index{512} << 10), slotBytes));
        Atomic<Index> next{0};
        auto const share = [&](Index /*thread*/, Index /*end*/) {
            [[maybe_unused]] typename Engines::Scope const scope(device_.index());
            Lease const lease(*this);
            if (accepted) {
                lease.move(0, transfer, Direction::up);
                lease.await(0);
            } else if (transfer.toPlace.remote() && transfer.toPlace.driver == &device_) {
                upload(lease, transfer, pieces, next);
            } else {
                download(lease, transfer, pieces, next);
            }
        };
        fanOut(threads, backend::Loop(share));
    }

private:
    static constexpr Index slotBytes = Index{2} << 20;
    static constexpr std::size_t maxLanes = 48; // 192 MiB in all

    struct Lane {
        std::byte* memory = nullptr;
        typename Engines::Event moved[2]{};
    };

    /// A lane is held only while bytes are moving, so no queue can keep one from another.
    class Lease {
    public:
        explicit Lease(Staging& staging) : staging_(staging), lane_(staging.take()) {}
        Lease(Lease const&) = delete;
        Lease& operator=(Lease const&) = delete;
        ~Lease() {
            Lock const lock(staging_.mutex_);
            staging_.idle_.push(lane_);
            staging_.returned_.notifyAll();
        }

        Box slot(int number, Box const& shape) const { return shape.packedAt(lane_.memory + number * slotBytes); }
        Place place() const { return {&staging_.device_, MemoryKind::pinned}; }
        void await(int number) const { staging_.engines_.await(lane_.moved[number]); }

        FERRY_DETAIL_OUTLINE void move(int number, Transfer piece, Direction direction) const {
            collapse(piece.to, piece.from);
            staging_.engines_.move(piece, direction, lane_.moved[number]);
        }

    private:
        Staging& staging_;
        mutable Lane lane_;
    };

    FERRY_DETAIL_OUTLINE Lane take() {
        Lock const lock(mutex_);
        while (idle_.empty() && lanes_ == maxLanes) {
            returned_.wait(mutex_);
        }
        if (!idle_.empty()) {
            return idle_.take(idle_.size() - 1);
        }
        ++lanes_;
        try {
            Unlock const unlock(mutex_);
            return makeLane();
        } catch (...) {
            --lanes_;
            returned_.notifyAll();
            throw;
        }
    }

    Lane makeLane() const {
        return {engines_.allocatePinned(2 * slotBytes), {Engines::makeEvent(), Engines::makeEvent()}};
    }

    /// The other side may be another vendor's GPU, which then stages in its turn.
    FERRY_DETAIL_OUTLINE static void moveOnHost(Transfer piece) {
        collapse(piece.to, piece.from);
        transferNow(hostDriver(), piece);
    }

    /// The copy engine reads a slot sooner from memory than from a processor's cache. But a long copy is bound by the
    /// memory's bandwidth, and so keeps its slots in the cache.
    FERRY_DETAIL_OUTLINE static void pack(Box const& slot, Box const& from, Transfer const& whole) {
        if (from.rank == 0 && !whole.fromPlace.remote() && whole.to.bytes() <= Index{32} << 20) {
            streamBytes(slot.data, from.data, static_cast<std::size_t>(from.rowBytes));
            endStreaming();
        } else {
            moveOnHost({slot, {}, from, whole.fromPlace});
        }
    }

    FERRY_DETAIL_OUTLINE static void upload(Lease const& lease, Transfer const& whole, Pieces const& pieces,
                                            Atomic<Index>& next) {
        int slot = 0;
        for (Index n = next.fetchAdd(1); n < pieces.count(); n = next.fetchAdd(1), slot = 1 - slot) {
            Box const to = pieces.piece(whole.to, n);
            lease.await(slot);
            pack(lease.slot(slot, to), pieces.piece(whole.from, n), whole);
            lease.move(slot, {to, whole.toPlace, lease.slot(slot, to), lease.place()}, Direction::up);
        }
        lease.await(1 - slot);
    }

    FERRY_DETAIL_OUTLINE static void download(Lease const& lease, Transfer const& whole, Pieces const& pieces,
                                              Atomic<Index>& next) {
        Index arriving = -1;
        for (int slot = 0;; slot = 1 - slot) {
            Index const n = next.fetchAdd(1);
            if (n < pieces.count()) {
                Box const from = pieces.piece(whole.from, n);
                lease.move(slot, {lease.slot(slot, from), lease.place(), from, whole.fromPlace}, Direction::down);
            }
            if (arriving >= 0) {
                Box const to = pieces.piece(whole.to, arriving);
                lease.await(1 - slot);
                moveOnHost({to, whole.toPlace, lease.slot(1 - slot, to), {}});
            }
            if (n >= pieces.count()) {
                return;
            }
            arriving = n;
        }
    }

    backend::Driver& device_;
    Engines& engines_;
    Mutex mutex_{locks::leaf};
    Condition returned_;
    List<Lane> idle_;
    std::size_t lanes_ = 0;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
FERRY_DETAIL_END_BOOKKEEPING
