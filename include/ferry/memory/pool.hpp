// Dropped memory, kept for reuse. One implementation serves every back end and kind of memory. It draws on plain
// allocations, so pooled memory is fit for peers and for GPU-aware MPI.
#pragma once

#include <ferry/memory/late_frees.hpp>
#include <ferry/runtime/allocation.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::detail {

/// The pools of one device.
class Pools {
public:
    FERRY_DETAIL_OUTLINE explicit Pools(backend::Driver& driver) : driver_(driver) {}

    FERRY_DETAIL_OUTLINE static Pools& of(backend::Driver& driver) {
        Pools* pools = driver.pools;
        if (pools == nullptr) {
            auto* const made = new Pools(driver);
            if (driver.pools.compare_exchange_strong(pools, made)) {
                return *made;
            }
            delete made;
        }
        return *pools;
    }

    struct Chunk {
        std::byte* data = nullptr;
        std::size_t capacity = 0;
        MemoryKind kind = MemoryKind::host;
        bool surplus = false; // of a plain allocation: kept only until it can be freed without a wait
        Use last{};           // until this is done, only its queue may have the chunk
    };

    /// A chunk in use.
    class Lease final : public Storage {
    public:
        Lease(Pools& pools, Chunk taken) : chunk(std::move(taken)), pools_(pools) {}
        ~Lease() override { pools_.give(std::move(chunk)); }

        FERRY_DETAIL_OUTLINE void outlast(Use const& use, bool onlyUse, Index bytes) override {
            // Checked poisons what is freed, so it waits.
            if (onlyUse && pools_.driver_.observer == nullptr && (!chunk.surplus || pools_.driver_.hasStreams())) {
                chunk.last = use;
            } else {
                handTo(use, bytes);
            }
        }

        void handTo(Use const& use, Index bytes) {
            pools_.expect({use.queue, use.queue->keepUntil(use.ticket, this, bytes)}, weightOf(chunk));
        }

        Chunk chunk;

    private:
        Pools& pools_;
    };

    /// At least `bytes`, free at once or, given a queue, in its order. Null where the memory has run out.
    FERRY_DETAIL_OUTLINE Ref<Lease> take(MemoryKind kind, std::size_t bytes, QueueState const* queue, bool retained) {
        Chunk chunk = reuse(kind, bytes, queue);
        if (chunk.data == nullptr) {
            chunk = obtain(kind, bytes, retained);
            if (chunk.data == nullptr) {
                return {};
            }
        }
        chunk.surplus = !retained;
        return new Lease(*this, std::move(chunk));
    }

    /// Frees all idle memory, and returns when it is gone.
    FERRY_DETAIL_OUTLINE void trim() {
        freeIdle(false);
        if (driver_.hasStreams()) {
            immortal<LateFrees>().flush();
        }
    }

    /// Gives way to an allocation of `bytes`, also with what is dropped but still in use, if that can make it fit.
    FERRY_DETAIL_OUTLINE void giveWay(std::size_t bytes) {
        List<Use> uses;
        {
            Lock const lock(mutex_);
            std::size_t coming = 0;
            for (Chunk const& chunk : expected_) {
                coming += chunk.last.done() ? 0 : chunk.capacity;
                uses.push(chunk.last);
            }
            if (running != nullptr || leased_ + bytes > driver_.properties.memoryBytes + coming) {
                return;
            }
            for (List<Chunk> const& bin : bins_) {
                for (Chunk const& chunk : bin) {
                    uses.push(chunk.last);
                }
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

    std::size_t idleBytes() {
        Lock const lock(mutex_);
        return idle_;
    }

private:
    static constexpr std::size_t stepsPerOctave = 8;
    static constexpr std::size_t smallest = 256;

    /// How much of the device's own memory a chunk takes.
    static std::size_t weightOf(Chunk const& chunk) {
        return chunk.kind == MemoryKind::device || chunk.kind == MemoryKind::host ? chunk.capacity : 0;
    }

    /// Sizes within an eighth of each other share a bin.
    static std::size_t stepOf(std::size_t bytes) {
        return std::size_t{1} << (60 - __builtin_clzll(greater(bytes, 8 * smallest + 1) - 1));
    }

    static std::size_t binOf(std::size_t bytes) {
        std::size_t const step = stepOf(bytes);
        return static_cast<std::size_t>(__builtin_ctzll(step / smallest)) * stepsPerOctave + (bytes - 1) / step;
    }

    FERRY_DETAIL_OUTLINE Chunk reuse(MemoryKind kind, std::size_t bytes, QueueState const* queue) {
        constexpr std::size_t searched = 32; // from each end: the latest are this queue's, the earliest are done
        Lock const lock(mutex_);
        List<Chunk>& bin = bins_[binOf(bytes)];
        for (std::size_t k = 0; k < lesser(bin.size(), 2 * searched); ++k) {
            std::size_t const i = k < searched ? bin.size() - 1 - k : k - searched;
            Chunk const& chunk = bin[i];
            if (chunk.kind == kind && chunk.capacity >= bytes &&
                (chunk.last.queue.get() == queue || chunk.last.done())) {
                idle_ -= chunk.capacity;
                lease(weightOf(chunk));
                return bin.take(i);
            }
        }
        return {};
    }

    void lease(std::size_t bytes) {
        leased_ += bytes;
        peak_ = greater(peak_, leased_);
    }

    FERRY_DETAIL_OUTLINE Chunk obtain(MemoryKind kind, std::size_t bytes, bool retained) {
        if (kind == MemoryKind::device && bytes > driver_.properties.memoryBytes) {
            return {};
        }
        bool bloated = false;
        {
            Lock const lock(mutex_);
            bloated = idle_ > greater(peak_, std::size_t{256} << 20U);
        }
        if (bloated) {
            freeSoon(false);
        }
        std::size_t const step = lesser(stepOf(bytes), std::size_t{2} << 20U);
        Chunk chunk{nullptr, retained ? (bytes + step - 1) / step * step : bytes, kind};
        for (int attempt = 0; attempt < 3 && chunk.data == nullptr; ++attempt) {
            if (attempt > 0 && bytes > driver_.properties.memoryBytes) {
                break;
            }
            if (attempt == 1) {
                chunk.capacity = bytes;
                trim();
            } else if (attempt == 2) {
                giveWay(bytes);
            }
            chunk.data = static_cast<std::byte*>(driver_.allocate(kind, chunk.capacity));
        }
        Lock const lock(mutex_);
        lease(chunk.data != nullptr ? weightOf(chunk) : 0);
        return chunk;
    }

    FERRY_DETAIL_OUTLINE void give(Chunk chunk) noexcept {
        if (driver_.observer != nullptr) { // kept even if plain, so that a late read meets poison
            driver_.observer->poison(boxOf(chunk.data, static_cast<Index>(chunk.capacity)));
            chunk.surplus = false;
        }
        bool const freesNow = chunk.surplus && !driver_.hasStreams();
        if (freesNow) {
            driver_.free(chunk.kind, chunk.data, chunk.capacity);
        }
        bool const sweeps = chunk.surplus && !freesNow;
        {
            Lock const lock(mutex_);
            leased_ -= weightOf(chunk);
            if (!freesNow) {
                idle_ += chunk.capacity;
                bins_[binOf(chunk.capacity)].push(std::move(chunk));
            }
        }
        if (sweeps && !sweepDue_.exchange(true)) {
            freeSoon(true);
        }
    }

    FERRY_DETAIL_OUTLINE void expect(Use const& use, std::size_t bytes) {
        Lock const lock(mutex_);
        for (int i = 0; i < 4 && !expected_.empty(); ++i) { // rotates, so that one held queue blocks no others' entries
            if (Chunk chunk = expected_.popFront(); !chunk.last.done()) {
                expected_.push(std::move(chunk));
            }
        }
        expected_.push({nullptr, bytes, MemoryKind::host, false, use});
    }

    FERRY_DETAIL_OUTLINE void freeSoon(bool onlySurplus) {
        if (!driver_.hasStreams()) {
            freeIdle(onlySurplus);
            return;
        }
        immortal<LateFrees>().add(*driver_.streams, atRelease([this, onlySurplus] { freeIdle(onlySurplus); }));
    }

    FERRY_DETAIL_OUTLINE void freeIdle(bool onlySurplus) noexcept {
        List<Chunk> chunks;
        {
            Lock const lock(mutex_);
            sweepDue_ = sweepDue_ && !onlySurplus;
            for (List<Chunk>& bin : bins_) {
                for (std::size_t i = bin.size(); i-- > 0;) {
                    if (bin[i].surplus || !onlySurplus) {
                        idle_ -= bin[i].capacity;
                        chunks.push(bin.take(i));
                    }
                }
            }
        }
        for (Chunk& chunk : chunks) {
            if (chunk.last.done()) {
                driver_.free(chunk.kind, chunk.data, chunk.capacity);
                continue;
            }
            // Still in use as far as is known: it comes back, to be freed, when its queue has got that far.
            Use const last = std::exchange(chunk.last, {});
            chunk.surplus = true;
            {
                Lock const lock(mutex_);
                leased_ += weightOf(chunk);
            }
            Ref<Lease>(new Lease(*this, std::move(chunk)))->handTo(last, 0);
        }
    }

    backend::Driver& driver_;
    Mutex mutex_{locks::pool};
    List<Chunk> bins_[58 * stepsPerOctave];
    List<Chunk> expected_; // dropped, and held by queues that still use it
    std::size_t idle_ = 0;
    std::size_t leased_ = 0;
    std::size_t peak_ = 0;
    std::atomic<bool> sweepDue_{false};
};

} // namespace ferry::detail
FERRY_DETAIL_END_BOOKKEEPING
