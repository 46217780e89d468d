// Optional: stops in a stream that the application shares, so that its own calls come after ferry's host steps.
#pragma once

#include <ferry/contract/stream.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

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

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
