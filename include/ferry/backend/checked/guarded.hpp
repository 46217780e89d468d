// The user's code as Checked runs it: watched, and followed by a look at the bytes around what it may write.
#pragma once

#include <ferry/backend/checked/watch.hpp>
#include <ferry/contract/observer.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::checked {

inline constexpr int guardByte = 0xA5;

inline void writeGuards(Box const& box) {
    std::memset(box.data - Observer::guardBytes, guardByte, Observer::guardBytes);
    std::memset(box.data + box.rowBytes, guardByte, Observer::guardBytes);
}

template <class Deferred = Ticket>
class Guarded final : public Operation {
public:
    explicit Guarded(Work const& work) : inner_(work.operation) {
        hostStep = inner_->hostStep;
        caption = inner_->caption;
        for (Access const& access : work.accesses) {
            Argument<Deferred> argument(access);
            bool known = false;
            for (Argument<Deferred>& other : arguments_) {
                known = known || other.box == argument.box;
                other.written = other.written || (argument.written && other.box == argument.box);
            }
            if (!known) {
                arguments_.push(std::move(argument));
            }
        }
    }

    void run(backend::Target const& target) override {
        WatchedOperation<Deferred> watched{caption, arguments_};
        bool const watches = caption.subject == Subject::kernel && target.driver.observer != nullptr;
        for (Argument<Deferred>& argument : arguments_) {
            if (watches && argument.written && argument.layout && Configuration::current().unwrittenMemory) {
                argument.hadPoison = checked::isPartlyUnwritten(argument.whole, *argument.layout);
            }
        }
        auto* const outer = detail::exchange(watched.current(), watches ? &watched : nullptr);
        auto const restore = detail::atEndOfScope([&] { watched.current() = outer; });
        try {
            inner_->run(target);
        } catch (Error const&) { // what is out of bounds may be the cause, and must not be blamed on a later kernel
            checkGuards();
            throw;
        }
        checkGuards();
        if (watches) {
            watched.inspectResults();
        }
    }

private:
    void checkGuards() const {
        for (Argument<Deferred> const& argument : arguments_) {
            Box const& box = argument.whole;
            for (Index i = 0; argument.written && argument.layout && i < Observer::guardBytes; ++i) {
                bool const past = box.data[box.rowBytes + i] != std::byte{guardByte};
                if (past || box.data[-1 - i] != std::byte{guardByte}) {
                    writeGuards(box);
                    fail(ErrorCode::outOfBounds,
                         "%s wrote %s %s, at byte %lld of %lld. Compare its extent with the buffer's; "
                         "FERRY_CHECK_BOUNDS names the index.",
                         caption.text().c_str(), past ? "past the end of" : "before the start of",
                         argument.description.c_str(), static_cast<long long>(past ? box.rowBytes + i : -1 - i),
                         static_cast<long long>(box.rowBytes));
                }
            }
        }
    }

    Ref<Operation> inner_;
    List<Argument<Deferred>> arguments_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::checked
FERRY_DETAIL_END_BOOKKEEPING
