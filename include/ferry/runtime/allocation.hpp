// How memory outlives the work that uses it. A launch only notes its ticket; the cost of waiting falls on the drop.
#pragma once

#include <ferry/runtime/queue_state.hpp>
#include <ferry/support/biased_count.hpp>
#include <ferry/support/distinct.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// A point in a queue.
struct Use {
    Ref<QueueState> queue;
    Ticket ticket = 0;

    bool done() const { return !queue || queue->completed(ticket); }
};

/// Frees some memory when destroyed.
class Storage : public Counted {
public:
    /// The memory, of `bytes`, has been dropped, and `use` is not done.
    virtual void outlast(Use const& use, bool /*onlyUse*/, Index bytes) {
        use.queue->keepUntil(use.ticket, this, bytes);
    }

    Atomic<bool> exported{false}; // another library has shared it, whose work ferry cannot see
};

template <class T>
struct KeptStorage final : Storage {
    explicit KeptStorage(T kept) : value(std::move(kept)) {}
    T value;
};

class Allocation final : public Resource {
public:
    FERRY_DETAIL_OUTLINE Allocation(Box const& memory, Place const& where, Ref<Storage> owner)
        : Resource(memory, where), storage(std::move(owner)) {}

    FERRY_DETAIL_OUTLINE ~Allocation() override {
        if (Observer* const observer = installedObserver.load(std::memory_order_acquire)) {
            observer->forget(*this);
        }
        collectHome();
        prune();
        for (Use const& use : uses_) {
            if (storage) {
                storage->outlast(use, uses_.size() == 1, box.bytes());
            }
        }
    }

    FERRY_DETAIL_OUTLINE void noteUse(QueueState& queue, Ticket ticket) {
        Lock const lock(mutex_);
        if (!homeQueue_ || homeQueue_->closed()) {
            homeTicket = countedAt = 0;
            homeQueue_ = &queue;
            home.store(&queue, std::memory_order_release);
        }
        addUse(queue, ticket);
    }

    /// All handles together hold one reference.
    FERRY_DETAIL_INLINE void addHandle() {
        if (handles_.add()) {
            retain();
        }
    }

    /// These two do nothing, and say so, unless the calling thread can count without a locked instruction.
    FERRY_DETAIL_INLINE bool addHandleQuickly() noexcept { return handles_.addQuickly(); }
    FERRY_DETAIL_INLINE bool dropHandleQuickly() noexcept { return handles_.dropQuickly(); }

    bool hasHandles() const { return handles_.any(); }
    FERRY_DETAIL_INLINE void expectHandlesOnThisThread() { handles_.favourCaller(); }

    void dropHandle() noexcept;

    Ref<Storage> storage;
    Ref<Counted> ready;  // of adopted memory: the marker that `awaited` waits for
    Ref<Counted> lender; // a handle on borrowed memory that this is a copy of

private:
    // Only the latest few uses are searched, so that the cost does not grow with the number of queues.
    static constexpr std::size_t recent = 8;

    /// The lock is held.
    FERRY_DETAIL_OUTLINE void addUse(QueueState& queue, Ticket ticket) {
        for (std::size_t i = uses_.size(); i-- > 0 && i + recent >= uses_.size();) {
            if (uses_[i].queue.get() == &queue) {
                uses_[i].ticket = greater(uses_[i].ticket, ticket);
                return;
            }
        }
        if (uses_.size() >= pruneAt_) {
            prune();
            pruneAt_ = greater(recent, 2 * uses_.size());
        }
        uses_.push({&queue, ticket});
    }

    FERRY_DETAIL_OUTLINE void collectHome() {
        Lock const lock(mutex_);
        if (Ticket const ticket = homeTicket; ticket != 0) {
            addUse(*homeQueue_, ticket);
        }
    }

    /// Forgets uses that are done, and all but the last of each queue.
    FERRY_DETAIL_OUTLINE void prune() {
        bool const observed =
            borrowed && hasHandles() && activeObserver() != nullptr; // told of the last handle's waits
        for (std::size_t i = uses_.size(); i-- > 0;) {
            if (uses_[i].queue->closed() || (uses_[i].done() && !observed)) {
                uses_.take(i);
            }
        }
        if (uses_.size() > recent) {
            detail::keepDistinct(
                uses_, [](Use const& use) { return use.queue->timeline; },
                [](Use& first, Use const& other) {
                    bool const same = first.queue.get() == other.queue.get();
                    first.ticket = same ? greater(first.ticket, other.ticket) : first.ticket;
                    return same;
                });
        }
    }

    FERRY_DETAIL_OUTLINE void dropAnyHandle() noexcept {
        if (handles_.drop()) {
            giveBack();
            release();
        }
    }

    FERRY_DETAIL_OUTLINE void giveBack() noexcept {
        Ref<Counted> const source = lender ? std::move(lender) : Ref<Counted>();
        if (!borrowed || running != nullptr || captureDepth > 0 || insideNativeCalls != nullptr) {
            return;
        }
        collectHome();
        for (std::size_t i = 0;; ++i) {
            Use use;
            {
                Lock const lock(mutex_);
                if (i >= uses_.size()) {
                    return;
                }
                use.queue = uses_[i].queue;
                use.ticket = uses_[i].ticket;
            }
            try {
                if (!use.done() && !use.queue->capturedNatively()) {
                    use.queue->hostWait(use.ticket);
                } else if (Observer* const observer = activeObserver()) {
                    observer->hostSaw(use.queue->timeline, use.ticket);
                }
            } catch (Error const&) { // a device need not report it again
                use.queue->errors.put(new Failure(use.queue->driver.title()));
            }
        }
    }

    BiasedCount handles_;
    Mutex mutex_{locks::allocation};
    Ref<QueueState> homeQueue_;
    List<Use> uses_;
    std::size_t pruneAt_ = recent;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING

namespace ferry::inline FERRY_DETAIL_ABI::detail {

FERRY_DETAIL_BEGIN_LATE_DEFINITIONS
FERRY_DETAIL_OUTLINE inline void Allocation::dropHandle() noexcept {
    if (!handles_.dropQuickly()) {
        dropAnyHandle();
    }
}
FERRY_DETAIL_END_LATE_DEFINITIONS

/// A user's share of an allocation. An Array has one on a GPU too, where it is always empty.
struct AllocationHandle {
    FERRY_DETAIL_INLINE AllocationHandle() = default;
    explicit AllocationHandle(Allocation* shared) : allocation(shared) {
        if (allocation != nullptr) {
            allocation->addHandle();
        }
    }
    AllocationHandle(AllocationHandle const& other) : AllocationHandle(other.allocation) {}
    AllocationHandle(AllocationHandle&& other) noexcept : allocation(detail::exchange(other.allocation, nullptr)) {}
    AllocationHandle& operator=(AllocationHandle other) noexcept {
        other.allocation = detail::exchange(allocation, other.allocation);
        return *this;
    }
    FERRY_FN ~AllocationHandle() {
#if !FERRY_DETAIL_DEVICE_PASS
        if (allocation != nullptr) {
            allocation->dropHandle();
        }
#endif
    }

    Allocation* get() const { return allocation; }
    Allocation* operator->() const { return allocation; }

    Allocation* allocation = nullptr;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
