// Finds an idle piece of memory by its size, and by the queue that may still be using it.
#pragma once

#include <ferry/runtime/allocation.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Sizes within an eighth of each other are one class, and may serve for each other.
struct SizeClass {
    static constexpr std::size_t perOctave = 8;
    static constexpr std::size_t smallest = 256;
    static constexpr std::size_t count = 58 * perOctave;

    explicit SizeClass(std::size_t bytes)
        : width(std::size_t{1} << (60 - __builtin_clzll(greater(bytes, perOctave * smallest + 1) - 1))),
          largest(((bytes - 1) | (width - 1)) + 1) {}

    std::size_t number() const {
        return static_cast<std::size_t>(__builtin_ctzll(width / smallest)) * perOctave + largest / width - 1;
    }

    std::size_t width;
    std::size_t largest;
};

/// What becomes of memory when it is dropped.
enum class AfterUse { keep, free };

/// One allocation of the driver's.
struct Chunk {
    std::byte* data = nullptr;
    std::size_t capacity = 0;
    AfterUse afterUse = AfterUse::keep;
    Use last{};           // until this is done, only its queue may have the chunk
    bool watched = false; // that queue has been asked to find out when it is done
};

/// Chunks of one kind of memory. No search looks at more than two chunks for each busy queue and capacity.
class IdleChunks {
public:
    /// What a call leaves to be done once the pool's lock is let go.
    struct Later {
        List<Use> finished; // to be dropped
        List<Chunk> busy;   // copies of those that would have served, had their queues been known to be done
    };

    std::size_t bytes() const { return bytes_; }

    FERRY_DETAIL_OUTLINE void add(Chunk&& chunk, Later& later) {
        bytes_ += chunk.capacity;
        chunk.watched = false;
        QueueState const* const queue = chunk.last.queue.get();
        if (queue != nullptr && queue->timeline > newestQueue_) { // as queues come, those that are gone are forgotten
            newestQueue_ = queue->timeline;
            for (Bin& bin : bins_) {
                collectFinished(bin, later);
            }
        }
        std::size_t const at = firstBinFor(chunk.capacity);
        if (at == bins_.size() || bins_[at].capacity != chunk.capacity) {
            bins_.add().capacity = chunk.capacity;
            for (std::size_t i = bins_.size() - 1; i > at; --i) {
                bins_[i - 1] = detail::exchange(bins_[i], std::move(bins_[i - 1]));
            }
        }
        (queue == nullptr ? bins_[at].ready : listOf(bins_[at], queue)).push(std::move(chunk));
    }

    /// The smallest chunk of the class of `bytes` that holds them, and is free at once or in the order of `queue`.
    FERRY_DETAIL_OUTLINE Chunk take(std::size_t bytes, QueueState const* queue, Later& later) {
        std::size_t const largest = SizeClass(bytes).largest;
        for (std::size_t i = firstBinFor(bytes); i < bins_.size() && bins_[i].capacity <= largest; ++i) {
            Bin& bin = bins_[i];
            for (List<Chunk>& chunks : bin.byQueue) {
                if (!chunks.empty() && chunks.back().last.queue.get() == queue) {
                    return takeLast(chunks);
                }
            }
            if (bin.ready.empty()) {
                collectFinished(bin, later);
            }
            if (!bin.ready.empty()) {
                return takeLast(bin.ready);
            }
            for (List<Chunk>& chunks : bin.byQueue) {
                if (!detail::exchange(chunks.back().watched, true)) {
                    later.busy.push(chunks.back());
                }
            }
        }
        return {};
    }

    /// Up to `most` chunks, the largest first.
    FERRY_DETAIL_OUTLINE List<Chunk> takeSome(std::size_t most) {
        List<Chunk> taken;
        while (!bins_.empty()) {
            Bin& bin = bins_.back();
            List<Chunk>& chunks = bin.byQueue.empty() || !bin.ready.empty() ? bin.ready : bin.byQueue.back();
            if (chunks.empty() && bin.byQueue.empty()) {
                bins_.take(bins_.size() - 1);
            } else if (chunks.empty()) {
                bin.byQueue.take(bin.byQueue.size() - 1);
            } else if (taken.size() < most) {
                taken.push(takeLast(chunks));
            } else {
                break;
            }
        }
        return taken;
    }

    List<Chunk> takeAll() { return takeSome(SIZE_MAX); }

    FERRY_DETAIL_OUTLINE void listUses(List<Use>& uses) const {
        for (Bin const& bin : bins_) {
            for (List<Chunk> const& chunks : bin.byQueue) {
                for (Chunk const& chunk : chunks) {
                    uses.push(chunk.last);
                }
            }
        }
    }

private:
    struct Bin {
        std::size_t capacity = 0;
        List<Chunk> ready;
        List<List<Chunk>> byQueue; // each in the order of dropping
    };

    std::size_t firstBinFor(std::size_t bytes) const {
        std::size_t low = 0;
        for (std::size_t high = bins_.size(); low < high;) {
            std::size_t const middle = (low + high) / 2;
            if (bins_[middle].capacity < bytes) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    Chunk takeLast(List<Chunk>& chunks) {
        bytes_ -= chunks.back().capacity;
        return chunks.take(chunks.size() - 1);
    }

    static List<Chunk>& listOf(Bin& bin, QueueState const* queue) {
        List<Chunk>* vacant = nullptr;
        for (List<Chunk>& chunks : bin.byQueue) {
            if (chunks.empty()) {
                vacant = &chunks;
            } else if (chunks.back().last.queue.get() == queue) {
                return chunks;
            }
        }
        return vacant != nullptr ? *vacant : bin.byQueue.add();
    }

    /// Leaves no empty list in `byQueue`.
    FERRY_DETAIL_OUTLINE static void collectFinished(Bin& bin, Later& later) {
        for (std::size_t i = bin.byQueue.size(); i-- > 0;) {
            List<Chunk>& chunks = bin.byQueue[i];
            while (!chunks.empty() && chunks.front().last.done()) {
                later.finished.push(detail::exchange(chunks.front().last, {}));
                bin.ready.push(chunks.popFront());
            }
            if (chunks.empty()) {
                bin.byQueue.take(i);
            }
        }
    }

    List<Bin> bins_; // by rising capacity
    std::size_t bytes_ = 0;
    Timeline newestQueue_ = 0;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
