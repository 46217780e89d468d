// All the dropped memory of a device, and how it gives way when the memory runs out.
#pragma once

#include <ferry/memory/pool.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class Pools {
public:
    FERRY_DETAIL_OUTLINE explicit Pools(backend::Driver& driver)
        : driver_(driver), frees_(new LateFrees(driver)), pools_{{driver, MemoryKind::host, *frees_},
                                                                 {driver, MemoryKind::device, *frees_},
                                                                 {driver, MemoryKind::pinned, *frees_},
                                                                 {driver, MemoryKind::mapped, *frees_},
                                                                 {driver, MemoryKind::managed, *frees_}} {}

    FERRY_DETAIL_OUTLINE static Pools& of(backend::Driver& driver) {
        Pools* pools = driver.pools;
        if (pools == nullptr) {
            auto* const made = new Pools(driver);
            if (driver.pools.compareExchange(pools, made)) {
                return *made;
            }
            delete made;
        }
        return *pools;
    }

    LateFrees& lateFrees() const { return *frees_; }

    /// At least `bytes`, free at once or, given a queue, in its order. Null where the memory has run out.
    FERRY_DETAIL_OUTLINE Ref<Pool::Lease> take(MemoryKind kind, std::size_t bytes, QueueState const* queue,
                                               AfterUse afterUse) {
        Pool& pool = poolOf(kind);
        bool const possible = bytes <= pool.total();
        if (!possible && kind == MemoryKind::device) {
            return {};
        }
        Ref<Pool::Lease> lease = pool.reuse(bytes, queue, afterUse);
        if (!lease) {
            std::size_t const step = afterUse == AfterUse::keep ? lesser(SizeClass(bytes).width, maxRounding) : 1;
            lease = pool.allocate((bytes + step - 1) / step * step, afterUse);
        }
        if (!lease && possible) {
            trim();
            lease = pool.allocate(bytes, afterUse);
        }
        if (!lease && possible) {
            awaitDropped(kind, bytes);
            lease = pool.allocate(bytes, afterUse);
        }
        return lease;
    }

    /// Frees all idle memory, and returns when it is gone. A free would wait for a stream that the caller holds,
    /// so there the memory goes later.
    FERRY_DETAIL_OUTLINE void trim() {
        if (holdingAStream && driver_.hasStreams()) {
            for (Pool& pool : pools_) {
                pool.trimLater();
            }
            return;
        }
        for (Pool& pool : pools_) {
            pool.trim();
        }
        frees_->flush();
    }

    /// Waits for what is dropped but still in use, and frees it, if that can make room for `bytes`.
    FERRY_DETAIL_OUTLINE void awaitDropped(MemoryKind kind, std::size_t bytes) {
        List<Use> uses;
        if (running != nullptr || !poolOf(kind).listUses(uses, bytes)) {
            return;
        }
        for (Pool& other : pools_) { // all but device memory come out of the host's, and managed out of both
            bool const competes = (kind == MemoryKind::device) == (&other == &poolOf(MemoryKind::device)) ||
                                  &other == &poolOf(MemoryKind::managed);
            if (competes && &other != &poolOf(kind)) {
                other.listUses(uses, 0);
            }
        }
        for (Use const& use : uses) {
            if (!use.done() && !use.queue->capturedNatively()) {
                ++processTotals.hostWaits;
                use.queue->complete(use.ticket);
            }
        }
        trim();
    }

    FERRY_DETAIL_OUTLINE std::size_t idleBytes() {
        std::size_t bytes = 0;
        for (Pool& pool : pools_) {
            bytes += pool.idleBytes();
        }
        return bytes;
    }

private:
    static constexpr std::size_t maxRounding = std::size_t{2} << 20U;

    Pool& poolOf(MemoryKind kind) { return pools_[static_cast<int>(kind)]; }

    backend::Driver& driver_;
    Ref<LateFrees> const frees_;
    Pool pools_[5];
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
