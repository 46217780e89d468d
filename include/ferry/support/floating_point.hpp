// The modes of a thread's floating-point unit: rounding, flushing to zero and traps, but not the flags that it raised.
#pragma once

#include <ferry/core/config.hpp>

#if !defined(__x86_64__) && !defined(__aarch64__)
#include <cfenv>
#endif

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class FloatingPointMode {
public:
#ifdef __x86_64__
    static FloatingPointMode current() {
        FloatingPointMode mode;
        __asm__ volatile("stmxcsr %0\n\tfnstcw %1" : "=m"(mode.sse_), "=m"(mode.x87_));
        mode.sse_ &= ~sseFlags;
        return mode;
    }

    void replace(FloatingPointMode const& old) const {
        if (old.sse_ != sse_) {
            unsigned word = 0;
            __asm__ volatile("stmxcsr %0" : "=m"(word));
            word = (word & sseFlags) | sse_;
            __asm__ volatile("ldmxcsr %0" : : "m"(word) : "memory");
        }
        if (old.x87_ != x87_) {
            if ((old.x87_ & ~x87_ & x87Masks) != 0) { // an old flag would trap as soon as it is unmasked
                __asm__ volatile("fnclex");
            }
            __asm__ volatile("fldcw %0" : : "m"(x87_) : "memory");
        }
    }

    bool traps() const { return (sse_ & sseMasks) != sseMasks || (x87_ & x87Masks) != x87Masks; }

private:
    static constexpr unsigned sseFlags = 0x3F;
    static constexpr unsigned sseMasks = 0x1F80;
    static constexpr int x87Masks = 0x3F;

    unsigned sse_ = sseMasks;
    unsigned short x87_ = 0x37F;
#elif defined(__aarch64__)
    static FloatingPointMode current() {
        FloatingPointMode mode;
        __asm__ volatile("mrs %0, fpcr" : "=r"(mode.control_));
        return mode;
    }

    void replace(FloatingPointMode const& old) const {
        if (old.control_ != control_) {
            __asm__ volatile("msr fpcr, %0" : : "r"(control_) : "memory");
        }
    }

    bool traps() const { return (control_ & enabledTraps) != 0; }

private:
    static constexpr unsigned long enabledTraps = 0x9F00;

    unsigned long control_ = 0;
#else
    static FloatingPointMode current() {
        FloatingPointMode mode;
        fegetmode(&mode.all_);
        return mode;
    }

    void replace(FloatingPointMode const& /*old*/) const { fesetmode(&all_); }

    /// Of the current mode.
    static bool traps() { return fegetexcept() > 0; }

private:
    femode_t all_{};
#endif
};

/// Gives the calling thread a mode, and then its own back.
class WithFloatingPoint {
public:
    FERRY_DETAIL_OUTLINE explicit WithFloatingPoint(FloatingPointMode const& mode) { mode.replace(own); }
    WithFloatingPoint(WithFloatingPoint const&) = delete;
    WithFloatingPoint& operator=(WithFloatingPoint const&) = delete;
    FERRY_DETAIL_OUTLINE ~WithFloatingPoint() { own.replace(FloatingPointMode::current()); }

    FloatingPointMode const own = FloatingPointMode::current();
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
