// One launch of a forEach on a CPU: all that need not be compiled for each kernel.
#pragma once

#include <ferry/backend/cpu/bypass_trials.hpp>
#include <ferry/backend/cpu/copy_trials.hpp>
#include <ferry/backend/cpu/outputs.hpp>
#include <ferry/backend/cpu/separation.hpp>
#include <ferry/core/range.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// What has been learnt of a kernel, for one class of sizes.
struct KernelNotes {
    LoopCost cost;
    CopyTrials copies;
    BypassTrials bypass;
};

/// Is followed in memory by the kernel: each pointer that the other threads have to follow costs them a cache miss.
template <bool TriesCopies>
class Launch {
public:
    /// Runs the positions from `first` up to `last`, in the `second` copy if it can.
    void (*piece)(Launch const&, Index first, Index last, bool second) = nullptr;

    /// `notes` has an entry for each class of sizes. `agree` is for `CopyTrials`.
    template <int Rank>
    FERRY_DETAIL_OUTLINE Launch(backend::Target const& target, Range<Rank> const& range, KernelNotes* notes,
                                [[maybe_unused]] bool (*agree)(), Index width)
        : plan_{target.separate && cpu::suitsNarrowLoop(range.begin[Rank - 1], range.end[Rank - 1])}, width_(width),
          size_(range.size()), notes_(notes + detail::sizeClass(size_)) {
        if constexpr (TriesCopies) {
            if (plan_.second) {
                plan_ = notes_->copies.plan(target.caption, size_, agree);
            }
        }
    }

    /// Those that bypass the caches, or null.
    FERRY_DETAIL_INLINE Outputs const* outputs() const { return outputs_; }

    /// Smaller loops seldom fill the caches, and would feel the time that it takes to find out.
    FERRY_DETAIL_INLINE bool mayBypass() const { return size_ >= Index{1} << 18 && plan_.second; }

    FERRY_DETAIL_INLINE void run(backend::Target const& target) const {
        target.driver.parallelFor(size_, backend::Loop(*this, &notes_->cost));
    }

    /// The same, for one that `mayBypass`. A trial of the copies compares stretches that do not.
    FERRY_DETAIL_OUTLINE void run(backend::Target const& target, Outputs&& outputs, ProvenArrays const& arrays) {
        if (cpu::tuningSetting() == Tuning::off ||
            !outputs.find(arrays, cpu::cachedBytes(target.driver.properties.processors))) {
            return run(target);
        }
        bool const bypasses = notes_->bypass.wanted() && plan_.trial == nullptr;
        outputs_ = bypasses ? &outputs : nullptr;
        Nanoseconds const start = now();
        run(target);
        outputs_ = nullptr;
        notes_->bypass.note(bypasses, now() - start, size_, target.caption);
    }

    FERRY_DETAIL_INLINE void operator()(Index first, Index last) const {
        Stretch<TriesCopies> part(plan_, first, last, width_);
        do {
            piece(*this, part.first, part.last, part.second);
        } while (part.next());
    }

private:
    Plan plan_;
    Outputs const* outputs_ = nullptr;
    Index width_; // how many of the user's positions one stands for
    Index size_;
    KernelNotes* notes_;
};

/// `body(first, last, second, outputs)` holds the kernel by value.
template <bool TriesCopies, class Body>
struct LaunchOf : Launch<TriesCopies> {
    Body body;

    static void callBody(Launch<TriesCopies> const& launch, Index first, Index last, bool second) {
        static_cast<LaunchOf const&>(launch).body(first, last, second, launch.outputs());
    }
};

template <bool TriesCopies, class Body>
LaunchOf(Launch<TriesCopies>, Body) -> LaunchOf<TriesCopies, Body>;

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
FERRY_DETAIL_END_BOOKKEEPING
