// Stops in a stream that the application shares, so that its own calls come after ferry's host steps.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU_HOST
#include <ferry/backend/gpu/current_device.hpp>
#include <ferry/contract/holds.hpp>
#include <ferry/support/list.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

/// The holds of all devices that have not been let go.
FERRY_DETAIL_STATE inline Atomic<int> openHolds{0};

inline bool anyStreamHeld() {
    return openHolds != 0;
}

/// A counter in pinned memory for a stream to wait on. Freeing one would wait for the device, so they are reused.
class Flag final : public Counted {
public:
    struct Stock {
        Mutex mutex{locks::leaf};
        List<std::uint32_t*> spare;
    };

    FERRY_DETAIL_OUTLINE explicit Flag(Stock& stock) : stock_(stock) {
        Lock const lock(stock.mutex);
        if (stock.spare.empty()) {
            {
                Unlock const unlock(stock.mutex);
                check(Api::allocatePinned(reinterpret_cast<void**>(&word), 4096), "allocating pinned memory");
                std::memset(word, 0, 4096);
            }
            for (int i = 0; i < 1024; i += 16) {
                stock.spare.push(word + i);
            }
        }
        word = stock.spare.popFront();
        last = __atomic_load_n(word, __ATOMIC_RELAXED);
    }

    FERRY_DETAIL_OUTLINE ~Flag() override {
        Lock const lock(stock_.mutex);
        stock_.spare.push(word);
    }

    std::uint32_t* word = nullptr;
    std::uint32_t last = 0;

private:
    Stock& stock_;
};

class StreamHold final : public Hold {
public:
    /// A callback tells of the arrival, since unlike a host function it also runs after the context is lost.
    FERRY_DETAIL_OUTLINE static Ref<Hold> place(RawStream stream, Ref<Flag> const& flag) {
        Ref<StreamHold> const hold = new StreamHold(flag);
        hold->retain();
        Status const status = FERRY_DETAIL_API(StreamAddCallback)(stream, arrived, hold.get(), 0);
        if (status != FERRY_DETAIL_API(Success)) {
            hold->release();
            hold->state_ = State::lost;
        }
        check(status, "StreamAddCallback");
        check(Api::waitForValue(stream, flag->word, hold->value_), "StreamWaitValue32");
        ++openHolds;
        return hold;
    }

    FERRY_DETAIL_OUTLINE bool awaitArrival() override {
        Lock const lock(mutex_);
        while (state_ == State::coming) {
            changed_.wait(mutex_);
        }
        return state_ == State::arrived;
    }

    void letGo() override {
        __atomic_store_n(flag_->word, value_, __ATOMIC_SEQ_CST);
        --openHolds;
    }

private:
    enum class State { coming, arrived, lost };

    explicit StreamHold(Ref<Flag> const& flag) : flag_(flag), value_(++flag->last) {}

    FERRY_DETAIL_OUTLINE static void arrived(RawStream /*stream*/, Status status, void* self) {
        auto* const hold = static_cast<StreamHold*>(self);
        {
            Lock const lock(hold->mutex_);
            hold->state_ = status == FERRY_DETAIL_API(Success) ? State::arrived : State::lost;
            hold->changed_.notifyAll();
        }
        hold->release();
    }

    Ref<Flag> flag_;
    std::uint32_t value_;
    Mutex mutex_{locks::leaf};
    Condition changed_;
    State state_ = State::coming;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_BOOKKEEPING
#endif
