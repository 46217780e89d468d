// Optional: stops in a stream that the application shares, so that its own calls come after ferry's host steps.
#pragma once

#include <ferry/contract/stream.hpp>

namespace ferry::detail {

/// No call here enters the driver, which may itself be waiting for the stream; nor does the destructor.
class Hold : public Counted {
public:
    /// Waits until the stream stands at the stop. False if it never will, because its context is lost.
    virtual bool awaitArrival() = 0;
    virtual void letGo() = 0;
};

class StreamHolds {
public:
    /// Holds are let go in the order in which they were placed.
    virtual Ref<Hold> place() = 0;
    /// How many operations safely fit behind a hold, where a hold counts twice. CUDA blocks at 1,020 launches.
    virtual std::uint64_t capacity() const { return 896; }

protected:
    ~StreamHolds() = default;
};

/// A free that began on a quiet device would wait for a hold that came just after, and stall every launch until that
/// is let go. So each of the two says that it is under way, and then looks for the other.
FERRY_DETAIL_SHARED inline std::atomic<int> quietFreesUnderWay{0};
FERRY_DETAIL_SHARED inline std::atomic<int> holdsUnderWay{0};

FERRY_DETAIL_OUTLINE inline Ref<Hold> placeHold(StreamHolds& stream) {
    ++holdsUnderWay;
    auto const end = detail::atEndOfScope([] { --holdsUnderWay; });
    for (Nanoseconds const deadline = now() + oneSecond; quietFreesUnderWay != 0 && now() < deadline;) {
        sched_yield();
    }
    return stream.place();
}

} // namespace ferry::detail
