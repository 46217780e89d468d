// Dropped memory, kept for reuse. One implementation serves every back end and kind of memory. It draws on plain
// allocations, so pooled memory is fit for peers and for GPU-aware MPI.
#pragma once

#include <ferry/memory/late_frees.hpp>
#include <ferry/memory/pool_limit.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// The pool of one kind of memory on one device.
class Pool {
public:
    FERRY_DETAIL_OUTLINE Pool(backend::Driver& driver, MemoryKind kind, LateFrees& frees)
        : driver_(driver), kind_(kind), opening_(driver.opening), frees_(frees) {}

    /// A chunk in use.
    class Lease final : public Storage {
    public:
        Lease(Pool& pool, Chunk taken) : chunk(std::move(taken)), pool_(pool) {}
        ~Lease() override { pool_.takeBack(*this); }

        FERRY_DETAIL_OUTLINE void outlast(Use const& use, bool onlyUse, Index bytes) override {
            backend::Driver const& driver = pool_.driver_;
            // Checked poisons what is freed, so it waits.
            if (onlyUse && driver.observer == nullptr && (chunk.afterUse == AfterUse::keep || driver.hasStreams())) {
                chunk.last = use;
            } else {
                leaveWithQueue(use, bytes);
            }
        }

        Chunk chunk;

    private:
        friend Pool;

        FERRY_DETAIL_OUTLINE void leaveWithQueue(Use const& use, Index bytes) {
            Ticket const until = use.queue->keepUntil(use.ticket, this, bytes);
            Lock const lock(pool_.mutex_);
            if (holders_.empty()) {
                position_ = pool_.returning_.size();
                pool_.returning_.push(this);
            }
            holders_.push({use.queue, until});
        }

        bool holdersAreDone() const {
            bool done = true;
            for (Use const& use : holders_) {
                done = done && use.done();
            }
            return done;
        }

        FERRY_DETAIL_OUTLINE void listHolders(List<Use>& uses) const {
            for (Use const& use : holders_) {
                uses.push(use);
            }
        }

        Pool& pool_;
        List<Use> holders_;
        std::size_t position_ = 0; // in returning_
    };

    /// The size of the memory that the pool draws on.
    std::size_t total() const { return (kind_ == MemoryKind::device ? driver_ : hostDriver()).properties.memoryBytes; }

    /// An idle chunk of at least `bytes`, free at once or, given a queue, in its order. Null where there is none.
    FERRY_DETAIL_OUTLINE Ref<Lease> reuse(std::size_t bytes, QueueState const* queue, AfterUse afterUse) {
        IdleChunks::Later later;
        Chunk chunk;
        List<Chunk> excess;
        {
            Lock const lock(mutex_);
            chunk = kept_.take(bytes, queue, later);
            if (chunk.data == nullptr && (chunk = unwanted_.take(bytes, queue, later)).data != nullptr) {
                frees_.noteGone(chunk.capacity);
                chunk.afterUse = afterUse;
            }
            if (chunk.data != nullptr) {
                noteInUse(chunk);
            } else {
                excess = takeExcess(bytes);
            }
        }
        if (!excess.empty()) {
            passOn(std::move(excess), &Pool::discard);
        }
        for (Chunk const& busy : later.busy) { // the queue then notices when it is done, and is slowed if it lags
            busy.last.queue->keepUntil(busy.last.ticket, new Counted, static_cast<Index>(busy.capacity));
        }
        return chunk.data != nullptr ? new Lease(*this, std::move(chunk)) : nullptr;
    }

    /// A new chunk. Null where the memory has run out.
    FERRY_DETAIL_OUTLINE Ref<Lease> allocate(std::size_t capacity, AfterUse afterUse) {
        Chunk chunk{static_cast<std::byte*>(driver_.allocate(kind_, capacity)), capacity, afterUse};
        if (chunk.data == nullptr) {
            return {};
        }
        Lock const lock(mutex_);
        noteInUse(chunk);
        return new Lease(*this, std::move(chunk));
    }

    /// Frees the idle chunks on the calling thread; those that a queue still uses follow when it is done.
    FERRY_DETAIL_OUTLINE void trim() {
        if (running == nullptr) {
            awaitReturns();
        }
        passOn(takeAll(kept_), &Pool::freeKept);
        passOn(takeAll(unwanted_), &Pool::freeUnwanted);
    }

    FERRY_DETAIL_OUTLINE void trimLater() {
        Running const withoutWaiting;
        passOn(takeAll(kept_), &Pool::discard);
    }

    /// Adds the uses that dropped memory waits for, and says whether `bytes` more could fit after them.
    FERRY_DETAIL_OUTLINE bool listUses(List<Use>& uses, std::size_t bytes) {
        Lock const lock(mutex_);
        std::size_t staying = inUse_;
        for (Lease const* lease : returning_) {
            staying -= lease->chunk.capacity;
            lease->listHolders(uses);
        }
        kept_.listUses(uses);
        unwanted_.listUses(uses);
        return staying + bytes <= total();
    }

    std::size_t idleBytes() {
        Lock const lock(mutex_);
        return kept_.bytes() + unwanted_.bytes();
    }

private:
    /// Under the lock. The chunks are in no list until `passOn` has had them.
    List<Chunk> takeInHand(IdleChunks& idle) {
        List<Chunk> chunks = idle.takeAll();
        inHand_ += chunks.size();
        return chunks;
    }

    FERRY_DETAIL_OUTLINE void passOn(List<Chunk> chunks, void (Pool::*to)(Chunk&&)) noexcept {
        Running const withoutWaiting; // or this thread could come to wait for its own chunks
        for (Chunk& chunk : chunks) {
            (this->*to)(std::move(chunk));
        }
        Lock const lock(mutex_);
        inHand_ -= chunks.size();
        passedOn_.notifyAll();
    }

    /// Under the lock. A deleter does not wait, since the other thread's free may be waiting for it: see `HoldGuard`.
    FERRY_DETAIL_OUTLINE void awaitChunksInHand() {
        while (inHand_ > 0 && running == nullptr && !LateFrees::freesHere()) {
            passedOn_.wait(mutex_);
        }
    }

    FERRY_DETAIL_OUTLINE List<Chunk> takeAll(IdleChunks& idle) {
        Lock const lock(mutex_);
        awaitChunksInHand();
        return takeInHand(idle);
    }

    void noteInUse(Chunk const& chunk) {
        inUse_ += chunk.capacity;
        limit_.noteInUse(inUse_);
    }

    FERRY_DETAIL_OUTLINE void noteReturned(Lease const& lease) {
        inUse_ -= lease.chunk.capacity;
        if (!lease.holders_.empty()) {
            returning_.back()->position_ = lease.position_;
            returning_.take(lease.position_);
        }
    }

    /// Waits for the chunks whose work is done, and which other threads are on their way to give back.
    FERRY_DETAIL_OUTLINE void awaitReturns() {
        List<Use> uses;
        {
            Lock const lock(mutex_);
            awaitChunksInHand();
            for (Lease const* lease : returning_) {
                if (lease->holdersAreDone()) {
                    lease->listHolders(uses);
                }
            }
        }
        for (Use const& use : uses) {
            use.queue->awaitReleases();
        }
    }

    /// What has to go, now that there was nothing for `bytes`.
    FERRY_DETAIL_OUTLINE List<Chunk> takeExcess(std::size_t bytes) {
        limit_.noteMiss(bytes, total());
        List<Chunk> excess = kept_.bytes() > limit_.bytes() ? takeInHand(kept_) : List<Chunk>();
        for (Chunk const& chunk : excess) {
            limit_.noteFreed(chunk.capacity);
        }
        return excess;
    }

    FERRY_DETAIL_OUTLINE void takeBack(Lease& lease) noexcept {
        Chunk& chunk = lease.chunk;
        if (driver_.observer != nullptr) { // kept even if plain, so that a late read meets poison
            driver_.observer->poison(boxOf(chunk.data, static_cast<Index>(chunk.capacity)), 0);
            chunk.afterUse = AfterUse::keep;
        }
        if (chunk.afterUse == AfterUse::keep) {
            IdleChunks::Later later;
            Lock const lock(mutex_);
            noteReturned(lease);
            kept_.add(std::move(chunk), later);
            return;
        }
        if (lease.exported && driver_.hasStreams()) { // only the driver's free waits for other libraries' streams
            std::size_t const bytes = chunk.capacity;
            frees_.add(atRelease([this, chunk] { freeWhenDone(Chunk(chunk), true); }), bytes);
        } else {
            discard(std::move(chunk));
        }
        Lock const lock(mutex_);
        noteReturned(lease); // only now, or an allocation that needs the room would find the chunk in no list
    }

    /// Has `chunk` freed without waiting for the device. Until then it can be reused.
    FERRY_DETAIL_OUTLINE void discard(Chunk&& chunk) noexcept {
        if (!driver_.hasStreams()) {
            freeWhenDone(std::move(chunk));
            return;
        }
        IdleChunks::Later later;
        {
            Lock const lock(mutex_);
            frees_.noteWaiting(chunk.capacity);
            unwanted_.add(std::move(chunk), later);
        }
        scheduleFree();
    }

    FERRY_DETAIL_OUTLINE void scheduleFree() noexcept {
        {
            Lock const lock(mutex_);
            if (unwanted_.bytes() == 0 || detail::exchange(freeScheduled_, true)) {
                return;
            }
        }
        frees_.add(atRelease([this] { scheduledFree(); }), 0);
    }

    void scheduledFree() noexcept {
        List<Chunk> chunks;
        {
            Lock const lock(mutex_);
            freeScheduled_ = false;
            chunks = frees_.holdsUpLaunches() ? unwanted_.takeSome(1) : unwanted_.takeAll();
        }
        for (Chunk& chunk : chunks) { // `LateFrees::flush` waits for these
            freeUnwanted(std::move(chunk));
        }
        scheduleFree();
    }

    void freeKept(Chunk&& chunk) noexcept { freeWhenDone(std::move(chunk)); }

    FERRY_DETAIL_OUTLINE void freeUnwanted(Chunk&& chunk) noexcept {
        frees_.noteGone(chunk.capacity);
        freeWhenDone(std::move(chunk));
    }

    FERRY_DETAIL_OUTLINE void freeWhenDone(Chunk&& chunk, bool exported = false) noexcept {
        if (chunk.last.done()) {
            auto const free = [&] { driver_.freeUnlessReset(opening_, kind_, chunk.data, chunk.capacity); };
            driver_.hasStreams() ? (HoldGuard::Freeing{}, free()) : free();
            return;
        }
        Use const last = detail::exchange(chunk.last, {});
        auto const bytes = static_cast<Index>(chunk.capacity);
        chunk.afterUse = AfterUse::free;
        {
            Lock const lock(mutex_);
            inUse_ += chunk.capacity;
        }
        Ref<Lease> const lease = new Lease(*this, std::move(chunk));
        lease->exported = exported;
        lease->leaveWithQueue(last, bytes);
    }

    backend::Driver& driver_;
    MemoryKind const kind_;
    int const opening_;
    LateFrees& frees_;
    Mutex mutex_{locks::pool};
    Condition passedOn_;
    IdleChunks kept_;
    IdleChunks unwanted_;    // waiting for a quiet device
    List<Lease*> returning_; // dropped, and held by queues that still use them
    PoolLimit limit_;
    std::size_t inUse_ = 0;
    std::size_t inHand_ = 0; // how many chunks are on their way out of the lists
    bool freeScheduled_ = false;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
