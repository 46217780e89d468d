// How algorithms share out a range. The parts depend only on the size and the device, so floating-point results repeat.
#pragma once

#include <ferry/backend/cpu/executor.hpp>
#include <ferry/contract/algorithms.hpp>

#include <algorithm>

namespace ferry::detail::cpu {

/// A range cut into one part for each thread, or into fewer where it is small.
class Parts {
public:
    Parts(backend::Target const& target, Index size, Index perThread = 1)
        : driver_(target.driver), size_(size),
          count_(driver_.properties.processors == 1
                     ? 1
                     : std::clamp<Index>(size / 4096, 1, driver_.properties.processors * perThread)) {}

    Index count() const { return count_; }
    Index start(Index part) const { return shareStart(size_, count_, lesser(part, count_)); }

    /// Calls `f(part, begin, end)` for each.
    template <class F>
    void each(F const& f) const {
        auto const body = [&](Index first, Index last) {
            for (Index part = first; part < last; ++part) {
                f(part, start(part), start(part + 1));
            }
        };
        driver_.parallelFor(count_, backend::Loop(body));
    }

private:
    backend::Driver& driver_;
    Index size_;
    Index count_;
};

} // namespace ferry::detail::cpu
