// Finds the quickest launch shape by timing the application's own launches. It never runs a kernel twice and never
// waits: times are collected by later launches.
#pragma once

#include <ferry/backend/gpu/launch_shape.hpp>
#include <ferry/backend/tuning.hpp>
#include <ferry/contract/stream.hpp>

#include <atomic>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu {

/// The search for one kernel and one class of extents.
class Tuner {
public:
    static constexpr int maxTrials = 18;

    /// Before the first launch. The first shape is the default. Shapes are left out once there are too many to time
    /// each twice. Those that read ahead come last, and may take the place of second trials: launches that are large
    /// enough for them are timed well by one.
    void add(LaunchShape const& shape) {
        for (int i = 0; i < count_; ++i) {
            if (shapes_[i] == shape) {
                return;
            }
        }
        if (count_ < (shape.ahead == Ahead::none ? maxTrials / 2 : maxTrials)) {
            shapes_[count_++] = shape;
        }
    }

    LaunchShape best() const { return shapes_[best_.load(std::memory_order_relaxed)]; }
    bool settled() const { return count_ == 1 || settled_.load(std::memory_order_acquire); }

    /// Calls `launch(shape)` once, on a stream that is not being captured. True for the call that settles the search.
    template <class Launch>
    bool launchOn(Stream& stream, Launch const& launch) {
        if (busy_.exchange(true, std::memory_order_acquire)) { // another thread's launch is being timed
            launch(best());
            return false;
        }
        struct Release {
            Atomic<bool>& busy;
            ~Release() { busy.store(false, std::memory_order_release); }
        } const release{busy_};
        bool const settles = !settled() && collect();
        if (!detail::exchange(warm_, true) || started_ == planned()) { // the first finds the caches cold
            launch(best());
            return settles;
        }
        Trial trial{stream.record(Timing::timed), {}};
        launch(shapes_[started_ % count_]);
        trial.end = stream.record(Timing::timed);
        trials_[started_++] = std::move(trial);
        return false;
    }

    /// Of a search that has settled.
    double bestSeconds() const { return seconds_[best_]; }
    double defaultSeconds() const { return seconds_[0]; }

private:
    struct Trial {
        Ref<Fence> start;
        Ref<Fence> end;
    };

    int planned() const { return lesser(2 * count_, int{maxTrials}); }

    /// Whether the last time has come in. Another shape has to beat the default by more than the timer's noise. The
    /// general kernel in the default shape wins a near tie, since it needs no test at each launch and can start early.
    FERRY_DETAIL_OUTLINE bool collect() {
        for (; collected_ < started_ && trials_[collected_].end->done(); ++collected_) {
            Trial const trial = detail::exchange(trials_[collected_], {});
            double const taken = trial.end->secondsSince(*trial.start);
            double& least = seconds_[collected_ % count_];
            least = collected_ < count_ ? taken : lesser(least, taken);
        }
        int best = 0;
        double toBeat = 0.99 * seconds_[0] - 2e-6;
        for (int i = 1; i < lesser(collected_, count_); ++i) {
            if (seconds_[i] < toBeat) {
                best = i;
                toBeat = seconds_[i];
            }
        }
        LaunchShape usual = shapes_[0];
        usual.assumes = Assumes::nothing;
        usual.inner = false;
        for (int i = 1; i < lesser(collected_, count_); ++i) {
            best = shapes_[i] == usual && seconds_[i] < seconds_[best] + 2.5e-6 ? i : best;
        }
        best_.store(best, std::memory_order_relaxed);
        settled_.store(collected_ == planned(), std::memory_order_release);
        return settled();
    }

    LaunchShape shapes_[maxTrials];
    int count_ = 0;
    Atomic<int> best_{0};
    Atomic<bool> settled_{false};
    Atomic<bool> busy_{false}; // guards all below
    bool warm_ = false;
    int started_ = 0;
    int collected_ = 0;
    double seconds_[maxTrials]{};
    Trial trials_[maxTrials];
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
FERRY_DETAIL_END_BOOKKEEPING
