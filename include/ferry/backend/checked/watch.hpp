// Looks at the memory of a launch between its calls. Bytes that are seen to change twice, by no atomic and with no
// fence, were changed by two calls: a lost update. Looking more often finds more, and never anything false.
#pragma once

#include <ferry/backend/checked/settings.hpp>
#include <ferry/backend/checked/unwritten.hpp>
#include <ferry/core/kernel_watch.hpp>
#include <ferry/support/exchange.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::checked {

/// The operation that this thread is running on Checked.
template <class Deferred = Ticket>
struct FERRY_DETAIL_SHARED WatchedOperation {
    Caption const& caption;
    List<Argument<Deferred>> const& arguments;
    bool hadLoop = false;

    FERRY_DETAIL_STATE static WatchedOperation*& current() {
        static thread_local WatchedOperation* operation = nullptr;
        return operation;
    }

    /// For an algorithm that has run with no kernel.
    void inspectResults() const {
        for (Argument<Deferred> const& argument : arguments) {
            if (argument.written && !hadLoop && Configuration::current().unwrittenMemory) {
                UnwrittenReads<Deferred>(caption, arguments).inspect(argument, Shadow<Deferred>(argument.box, nullptr));
            }
        }
    }
};

/// Memory for shadows. Fresh pages would cost more than the kernel, so the latest block is kept while Checked has a
/// queue.
template <class Deferred = Ticket>
class FERRY_DETAIL_SHARED ShadowMemory {
public:
    explicit ShadowMemory(Index words) : block_(swap({})) {
        if (block_.words < words) {
            std::free(block_.data);
            auto const bytes = static_cast<std::size_t>(words) * sizeof(Word); // not staggered, for std::free
            block_ = {static_cast<Word*>(hostDriver().Driver::allocate(MemoryKind::host, bytes)), words};
        }
        if (words != 0 && block_.data == nullptr) {
            fail(
                ErrorCode::outOfMemory,
                "Checked has no memory for a copy of what a kernel writes; switch lostUpdates and unwrittenMemory off");
        }
    }

    ShadowMemory(ShadowMemory const&) = delete;
    ShadowMemory& operator=(ShadowMemory const&) = delete;
    ~ShadowMemory() { std::free(swap(block_).data); }

    Word* data() const { return block_.data; }
    static void release() { std::free(swap({}).data); }

private:
    struct Block {
        Word* data = nullptr;
        Index words = 0;
    };

    struct Spare {
        Mutex mutex{locks::leaf};
        Block block;
    };

    static Block swap(Block const& other) {
        Spare& spare = immortal<Spare>();
        Lock const lock(spare.mutex);
        return detail::exchange(spare.block, other);
    }

    Block block_;
};

/// One loop of `count` calls, which are positions or blocks.
template <class Deferred = Ticket>
class LoopWatch final : KernelWatch {
    using Memory = Argument<Deferred>;

public:
    enum class Calls { positions, blocks };

    /// A launch of no more calls may spend a millisecond on looking.
    static constexpr Index fewCalls = 16384;

    /// A block has `items`.
    LoopWatch(Index count, Calls calls, Index items = 1, bool hasShared = false)
        : count_(count), calls_(calls), hasShared_(hasShared), memory_(chooseArguments()) {
        Word* next = memory_.data();
        for (Memory const* const argument : chosen_) {
            Index const pace = paceFor(argument->box.bytes(), items);
            watched_.push({argument, Shadow<Deferred>(argument->box, next), pace, lesser(pace, ceilDiv(count, 3))});
            next += Shadow<Deferred>::wordsFor(argument->box);
        }
        if (operation_ != nullptr) {
            operation_->hadLoop = true;
        }
        kernelWatch = this;
    }

    LoopWatch(LoopWatch const&) = delete;
    LoopWatch& operator=(LoopWatch const&) = delete;
    ~LoopWatch() { kernelWatch = outer_; }

    /// How many calls may run before `ran`.
    Index callsToNextLook() const {
        Index due = count_;
        for (Watched const& watched : watched_) {
            due = settings_.lostUpdates ? lesser(due, watched.due) : due;
        }
        return due - done_;
    }

    /// After the last call it looks at everything.
    void ran(Index calls) {
        done_ += calls;
        for (Watched& watched : watched_) {
            if (done_ == count_ || (done_ >= watched.due && settings_.lostUpdates)) {
                bool const scatters = look(watched, 0, watched.shadow.bytes) > watched.changesNearby;
                watched.fenced = false;
                watched.pace = scatters || count_ <= fewCalls ? lesser(watched.pace, ceilDiv(count_, 8)) : watched.pace;
                watched.due = done_ + watched.pace;
                watched.followed = watched.changesNearby != 0 && watched.pace > 1;
            }
        }
        for (Watched const& watched : watched_) {
            if (done_ == count_ && settings_.unwrittenMemory) {
                unwritten().inspect(*watched.argument, watched.shadow);
            }
        }
    }

    /// Most kernels write as far into a buffer as their position is into the range. That part is in the cache, and so
    /// can be looked at often.
    void lookNear(Index first, Index last) {
        for (Watched& watched : watched_) {
            if (watched.followed && settings_.lostUpdates) {
                auto const at = [&](Index call) {
                    return static_cast<Index>(__extension__ static_cast<__int128>(call) * watched.shadow.bytes /
                                              count_);
                };
                watched.changesNearby += look(watched, at(first), at(last));
            }
        }
    }

private:
    struct Watched {
        Memory const* argument;
        Shadow<Deferred> shadow;
        Index pace; // calls from one look at all of it to the next
        Index due;
        bool followed = true; // by lookNear
        Index changesNearby = 0;
        bool fenced = false;
    };

    /// Returns the number of words that their shadows take.
    Index chooseArguments() {
        Index words = 0;
        for (std::size_t i = 0; operation_ != nullptr && i < operation_->arguments.size(); ++i) {
            if (Memory const& argument = operation_->arguments[i];
                argument.written && (settings_.lostUpdates || settings_.unwrittenMemory) && affordable(argument)) {
                chosen_.push(&argument);
                words += Shadow<Deferred>::wordsFor(argument.box);
            }
        }
        return words;
    }

    /// Copying a large buffer for a few calls, as of a boundary, takes far longer than they do. So that is done for the
    /// first four launches from a line with that buffer, the eighth, the sixteenth and so on.
    bool affordable(Memory const& argument) const {
        Index const bytes = argument.box.bytes() / settings_.effort;
        if (!argument.layout || bytes <= Index{1} << 16 || bytes / (calls_ == Calls::blocks ? 65536 : 256) <= count_) {
            return true;
        }
        unsigned const launch = ++argument.layout->sparseLaunches[operation_->caption.where.line % 31];
        return launch <= 4 || (launch & (launch - 1)) == 0;
    }

    /// Each call pays for a few bytes of looking, and a small launch for some megabytes.
    Index paceFor(Index bytes, Index items) const {
        Index const usual = calls_ == Calls::blocks ? lesser<Index>(greater<Index>(16 * items, 512), 4096) : 4;
        Index const bytesPerCall =
            greater(usual, count_ <= fewCalls ? (Index{1} << 23) / count_ : 0) * settings_.effort;
        Index const least = calls_ == Calls::blocks ? 1 : lesser<Index>(count_ / fewCalls, 256) / settings_.effort;
        return greater<Index>(lesser(greater(bytes / bytesPerCall, least), count_), 1);
    }

    /// Returns the number of chunks that have changed.
    Index look(Watched& watched, Index from, Index to) {
        auto const sight = watched.shadow.look(from, to);
        if (sight.changedTwice != Shadow<Deferred>::nothing && !watched.fenced && !meetsHost_ &&
            settings_.lostUpdates) {
            fail(ErrorCode::race,
                 "%s loses an update: two of its %s change %s with no atomic. Use atomicAdd or accumulateInto, or give "
                 "each "
                 "an element of its own.",
                 operation_->caption.text().c_str(), calls_ == Calls::blocks ? "blocks" : "positions",
                 watched.argument->name(watched.shadow.addressOf(sight.changedTwice)).c_str());
        }
        return sight.changedChunks;
    }

    UnwrittenReads<Deferred> unwritten() const { return {operation_->caption, operation_->arguments, hasShared_}; }

    void atomic(void const* place, std::size_t bytes, Atomic effect) override {
        for (Watched& watched : watched_) {
            if (watched.shadow.noteAtomic(place, bytes) && effect == Atomic::updates && settings_.unwrittenMemory) {
                unwritten().beforeAtomic(*watched.argument, place, bytes);
            }
        }
    }

    void fence() override {
        for (Watched& watched : watched_) {
            watched.fenced = true;
        }
    }

    void meetsHost() override { meetsHost_ = true; }

    WatchedOperation<Deferred>* const operation_ = WatchedOperation<Deferred>::current();
    CheckedSettings const settings_ = Configuration::current();
    Index count_;
    Calls calls_;
    bool hasShared_;
    List<Memory const*> chosen_;
    ShadowMemory<Deferred> memory_;
    KernelWatch* outer_ = kernelWatch;
    List<Watched> watched_;
    Index done_ = 0;
    bool meetsHost_ = false;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::checked
FERRY_DETAIL_END_BOOKKEEPING
