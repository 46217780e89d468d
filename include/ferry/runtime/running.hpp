// The queued work that the calling thread is inside. While there is any, no drop waits, and no back-pressure applies.
#pragma once

#include <ferry/contract/work.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

class Running;

/// Innermost first.
FERRY_DETAIL_STATE inline thread_local Running const* running = nullptr;

class Running {
public:
    /// Inside no queue's work, but under the same rules.
    Running() = default;
    Running(Timeline queue, Ticket step) : timeline(queue), ticket(step) {}
    Running(Running const&) = delete;
    Running& operator=(Running const&) = delete;
    ~Running() { running = outer_; }

    /// Whether the calling thread is inside the work of a queue up to `last`.
    static bool inside(Timeline queue, Ticket last = ~Ticket{0}) {
        Running const* at = running;
        while (at != nullptr && (at->timeline != queue || at->ticket > last)) {
            at = at->outer_;
        }
        return at != nullptr;
    }

    Timeline const timeline = 0;
    Ticket const ticket = 0;

private:
    Running const* const outer_ = detail::exchange(running, this);
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
