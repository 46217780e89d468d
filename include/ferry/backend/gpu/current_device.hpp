// Every call of the runtime stands inside one of these guards. Outside them, a thread that has no device yet would open
// a context on the first.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/api.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

/// Makes a device current, and gives the caller's back. Alone, it is for calls that no other thread can hold up.
class CurrentDevice {
public:
    FERRY_DETAIL_OUTLINE explicit CurrentDevice(int device) noexcept : entry_(Api::enter(device)) {}
    CurrentDevice(CurrentDevice const&) = delete;
    CurrentDevice& operator=(CurrentDevice const&) = delete;
    ~CurrentDevice() {
        if (entry_.changed) {
            Api::leave(entry_);
        }
    }

    /// Throws where the device could not be opened: what is made next would belong to another.
    void require() const { check(Api::errorOf(entry_), "opening the device"); }
    /// For code inside that may choose another device.
    void restoreAlways() { entry_.changed = true; }

private:
    Api::Entry entry_;
};

/// For calls that can block: launches, records and copies.
class OnDevice : public CurrentDevice {
public:
    explicit OnDevice(int device) noexcept : CurrentDevice(device) { LockChecks::beforeSlowCall(); }
};

/// For queries and waits, which a capture elsewhere in the process would otherwise forbid, and be broken by.
class Asking : public CurrentDevice {
public:
    FERRY_DETAIL_OUTLINE explicit Asking(int device) noexcept : CurrentDevice(device) { exchangeMode(); }
    FERRY_DETAIL_OUTLINE ~Asking() { exchangeMode(); }

private:
    void exchangeMode() { (void)FERRY_DETAIL_API(ThreadExchangeStreamCaptureMode)(&mode_); }

    FERRY_DETAIL_API(StreamCaptureMode) mode_ = FERRY_DETAIL_API(StreamCaptureModeRelaxed);
};

/// For calls that a capture would forbid and that can block: allocating, freeing, creating and destroying.
class OutsideCapture : public Asking {
public:
    explicit OutsideCapture(int device) noexcept : Asking(device) { LockChecks::beforeSlowCall(); }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_BOOKKEEPING
#endif
