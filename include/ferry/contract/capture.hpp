// Optional: streams that record their work as a graph of the driver's own.
#pragma once

#include <ferry/contract/stream.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

class NativeGraph : public Counted {
public:
    virtual void launch(Stream& stream) const = 0;
};

/// Other streams join the capture by waiting for a fence that was recorded inside it.
class StreamCapture {
public:
    virtual void begin() = 0;
    virtual Ref<NativeGraph> end() = 0;
    virtual void abandon() noexcept = 0;
    /// Whether streams that have joined the capture may wait for each other in turn, and not only for its origin.
    virtual bool allowsMutualWaits() const = 0;

protected:
    ~StreamCapture() = default;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
