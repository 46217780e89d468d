// An exception of queued work on its way to a wait.
#pragma once

#include <ferry/core/error.hpp>
#include <ferry/support/ref.hpp>

#include <exception>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Shared by the queues and events that carry it. If none of them has thrown it, the last one prints it.
class Failure final : public Counted {
public:
    /// Takes the exception being handled.
    explicit Failure(char const* device) : exception_(std::current_exception()), device_(device) {}

    FERRY_DETAIL_OUTLINE ~Failure() override {
        if (collected_) {
            return;
        }
        try {
            std::rethrow_exception(exception_);
        } catch (std::exception const& exception) {
            print(exception.what());
        } catch (...) {
            print("an exception that is no std::exception");
        }
    }

    bool collected() const { return collected_; }

    [[noreturn]] void rethrow() {
        collected_ = true;
        std::rethrow_exception(exception_);
    }

private:
    void print(char const* what) const {
        (void)std::fprintf(stderr, "ferry: no wait collected this error of a queue on %s: %s\n", device_, what);
    }

    std::exception_ptr exception_;
    char const* device_;
    Atomic<bool> collected_{false};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
