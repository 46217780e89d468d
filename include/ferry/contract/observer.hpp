// Optional: what Checked is told of all queues.
#pragma once

#include <ferry/contract/work.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Checked's view of all queues. Only order that the program asked for is reported here, never ferry's own waits.
class Observer : public Counted {
public:
    static constexpr Index guardBytes = 256;

    /// Queues of other accelerators are observed only while a Checked queue exists.
    Atomic<int> checkedQueues{0};
    /// Held from `check` to `commit`.
    Mutex submitting{locks::checking};

    virtual void closed(Timeline timeline, backend::Driver& driver) = 0;
    /// Throws, having changed nothing, where `work` would be a hazard.
    virtual void check(Timeline timeline, backend::Driver& driver, Work const& work) = 0;
    virtual void checkRaces(Timeline timeline, backend::Driver& driver, Work const& work) = 0;
    virtual void commit(Timeline timeline, backend::Driver& driver, Ticket ticket, Work const& work) = 0;
    /// The order that an event recorded now carries.
    virtual Ref<Counted> stamp(Timeline timeline, Ticket ticket) = 0;
    virtual void waitsFor(Timeline timeline, Counted const& stamp) = 0;
    virtual void hostSaw(Counted const& stamp) = 0;
    virtual void hostSaw(Timeline timeline, Ticket ticket) = 0;
    /// The memory of `resource` is about to be reused.
    virtual void forget(Resource const& resource) = 0;
    /// The results of earlier uses of a coherent buffer no longer serve.
    virtual void expire(Resource& result, Caption const& cause) = 0;

    /// An observer of races among the branches of one capture.
    virtual Ref<Observer> forCapture() = 0;
    /// `work.operation`, watched, and followed by a look at the guard bytes of what it writes.
    virtual Ref<Operation> guarded(Work const& work) = 0;
    /// Writes the guard bytes on both sides of new memory, and returns the pattern of its poison.
    virtual std::uint64_t arm(Resource& resource, AnyVec const& extent, std::size_t elementBytes,
                              std::size_t alignment) = 0;
    /// With `pattern` 0, as memory that has been freed.
    virtual void poison(Box const& box, std::uint64_t pattern) = 0;
    /// `resource` has been adopted or borrowed.
    virtual void learn(Resource const& resource) = 0;
    /// A device has freed `box`.
    virtual void freed(Box const& box) = 0;
    /// Throws where an allocation has been set to fail.
    virtual void allocating(backend::Driver& driver, Index bytes) = 0;
};

/// Null until the process first uses Checked.
FERRY_DETAIL_STATE inline Atomic<Observer*> installedObserver{nullptr};

inline Observer* activeObserver() {
    Observer* const observer = installedObserver.load(std::memory_order_acquire);
    return observer != nullptr && observer->checkedQueues > 0 ? observer : nullptr;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
