// Keeps ferry's own frees and holds from deadlocking each other. A free waits for every held stream, and stalls all
// launches meanwhile. Each side first says that it is under way, and then looks for the other.
#pragma once

#include <ferry/contract/holds.hpp>
#include <ferry/contract/work.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class FERRY_DETAIL_SHARED HoldGuard {
public:
    /// Where `operation` needs the driver, the hold depends on a launch or copy that has yet to be made.
    FERRY_DETAIL_OUTLINE static Ref<Hold> place(StreamHolds& stream, Operation const& operation) {
        Counts& counts = immortal<Counts>();
        ++counts.placing;
        auto const end = detail::atEndOfScope([&] { --counts.placing; });
        for (Nanoseconds const deadline = now() + oneSecond; counts.quietFrees != 0 && now() < deadline;) {
            sched_yield();
        }
        if (!operation.needsDriver()) {
            return stream.place();
        }
        Ref<Dependent> const dependent = new Dependent;
        while (counts.frees != freesHere()) {
            usleep(50);
        }
        dependent->hold = stream.place();
        return dependent;
    }

    /// Calls `free()` unless a stream is about to be held. `free` itself asks whether the device is quiet.
    template <class F>
    static bool unlessHolding(F const& free) {
        Counts& counts = immortal<Counts>();
        ++counts.quietFrees;
        bool const freed = counts.placing == 0 && free();
        --counts.quietFrees;
        return freed;
    }

    /// Stands around any free of GPU memory. It waits out the holds that a stalled launch would never let go.
    class Freeing {
    public:
        FERRY_DETAIL_OUTLINE Freeing() {
            Counts& counts = immortal<Counts>();
            for (++counts.frees; counts.dependent != 0 && freesHere() == 0; ++counts.frees) {
                --counts.frees;
                usleep(200);
            }
            ++freesHere();
        }
        Freeing(Freeing const&) = delete;
        Freeing& operator=(Freeing const&) = delete;
        ~Freeing() {
            --freesHere();
            --immortal<Counts>().frees;
        }
    };

private:
    struct Counts {
        Atomic<int> placing{0};
        Atomic<int> dependent{0};
        Atomic<int> quietFrees{0};
        Atomic<int> frees{0};
    };

    struct Dependent final : Hold {
        Dependent() { ++immortal<Counts>().dependent; }
        ~Dependent() override { --immortal<Counts>().dependent; }
        bool awaitArrival() override { return hold->awaitArrival(); }
        void letGo() override { hold->letGo(); }

        Ref<Hold> hold;
    };

    /// A deleter may free more, or enqueue.
    FERRY_DETAIL_STATE static int& freesHere() {
        static thread_local int depth = 0;
        return depth;
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
