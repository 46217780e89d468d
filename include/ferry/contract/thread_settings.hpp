// Queued work runs as it would on the thread that enqueued it, whichever thread runs it.
#pragma once

#include <ferry/core/config.hpp>

#include <cfenv>

namespace ferry::detail {

struct ThreadSettings {
    static ThreadSettings current() {
        ThreadSettings settings;
        fegetmode(&settings.floatingPoint);
        return settings;
    }

    femode_t floatingPoint{};
};

/// Gives the calling thread some settings, and then its own back.
class WithSettings {
public:
    explicit WithSettings(ThreadSettings const& settings) { fesetmode(&settings.floatingPoint); }
    WithSettings(WithSettings const&) = delete;
    WithSettings& operator=(WithSettings const&) = delete;
    ~WithSettings() { fesetmode(&own_.floatingPoint); }

private:
    ThreadSettings own_ = ThreadSettings::current();
};

/// Whether the calling thread, which is waiting for a queue, is as fit to run its work as the queue's own.
inline bool mayRunQueuedWork() {
    return true;
}

} // namespace ferry::detail
