// How algorithms share out a range. The parts depend only on the size and the device, so floating-point results repeat.
#pragma once

#include <ferry/backend/cpu/executor.hpp>
#include <ferry/contract/algorithms.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// The executor does its work during the call, on memory that the host can address. No other gets a CPU's algorithms.
template <class Executor>
concept RunsOnHost = Executor::runsOnHost;

/// A range cut into one part for each thread, or into fewer where it is small.
class Parts {
public:
    Parts(backend::Target const& target, Index size)
        : Parts(target, size, partsIn(size, target.driver.properties.processors)) {}

    /// The shares of a `forEach` of this size, so that each thread finds its data in its own cache. They are cut
    /// further, for other threads to steal: a few terms may take long, but each part costs as much as 200 cheap ones.
    static Parts likeForEach(backend::Target const& target, Index size) {
        Index const threads = target.driver.properties.processors;
        Index const share = size / threads;
        Index const perThread = threads == 1 ? 1 : greater(partsIn(share, 32), lesser<Index>(share / 256, 4));
        return {target, size, lesser(size, threads * perThread)};
    }

    Index count() const { return count_; }
    Index start(Index part) const { return shareStart(size_, count_, lesser(part, count_)); }

    /// Calls `f(part, begin, end)` for each.
    template <class F>
    void each(F const& f) const {
        auto const body = [parts = *this, f](Index first, Index last) {
            for (Index part = first, begin = parts.start(first); part < last; ++part) {
                Index const end = parts.start(part + 1);
                f(part, begin, end);
                begin = end;
            }
        };
        driver_.parallelFor(count_, backend::Loop(body, detail::costOf<F>(size_)));
    }

private:
    static Index partsIn(Index size, Index most) { return greater<Index>(lesser(size / 4096, most), 1); }

    Parts(backend::Target const& target, Index size, Index count)
        : driver_(target.driver), size_(size), count_(count) {}

    backend::Driver& driver_;
    Index size_;
    Index count_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
