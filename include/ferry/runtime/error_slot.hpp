// The error that a queue's next wait throws. Any thread may use it.
#pragma once

#include <ferry/contract/lock_order.hpp>
#include <ferry/runtime/failure.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class ErrorSlot {
public:
    /// Keeps the first. A later one is left to print itself.
    FERRY_DETAIL_OUTLINE void put(Ref<Failure> const& failure) {
        Lock const lock(mutex_);
        if (!failure_) {
            failure_ = failure;
            filled_ = true;
        }
    }

    FERRY_DETAIL_OUTLINE Ref<Failure> peek() {
        if (!filled_) {
            return {};
        }
        Lock const lock(mutex_);
        return failure_;
    }

    FERRY_DETAIL_OUTLINE Ref<Failure> take() {
        if (!filled_) {
            return {};
        }
        Lock const lock(mutex_);
        filled_ = false;
        return std::move(failure_);
    }

private:
    Mutex mutex_{locks::leaf};
    Ref<Failure> failure_;
    Atomic<bool> filled_{false};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
