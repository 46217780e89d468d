// Carries an exception out of a team of threads.
#pragma once

#include <ferry/support/atomic.hpp>

#include <exception>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class FirstException {
public:
    /// Calls `f`, and keeps what it throws unless another call has thrown.
    template <class F>
    void guard(F const& f) noexcept {
        try {
            f();
        } catch (...) {
            if (!thrown_.exchange(true)) {
                exception_ = std::current_exception();
            }
        }
    }

    bool thrown() const { return thrown_.load(std::memory_order_relaxed); }

    /// After all calls have ended.
    void rethrow() const {
        if (exception_) {
            std::rethrow_exception(exception_);
        }
    }

private:
    Atomic<bool> thrown_{false};
    std::exception_ptr exception_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
