#include "support/support.hpp"

namespace test {
namespace {

struct CountInSystem {
    FERRY_FN void operator()(Index /*i*/, Span<unsigned> count, unsigned times) const {
        for (unsigned n = 0; n < times; ++n) {
            ferry::atomicAdd(count[0], 1U, ferry::Scope::system);
        }
    }
};

/// The host counts for as long as the kernel does, up to a limit: managed memory may move a page for each update.
template <class Space, class Acc>
void countWithHost(ferry::Queue<Acc> const& queue) {
    constexpr unsigned items = 64;
    constexpr unsigned times = 200;
    auto const count = ferry::allocate<unsigned, Space>(queue.device(), 1);
    unsigned* const place = count.data();
    ferry::forEach(queue, 1, CountInSystem{}, count, 0U); // loads the kernel
    queue.wait();
    *place = 0;
    ferry::forEach(queue, items, CountInSystem{}, count, times);
    unsigned mine = 0;
    while (mine == 0 || (mine < 2'000'000 && !queue.idle())) {
        for (int n = 0; n < 1000; ++n, ++mine) {
            ferry::atomicAdd(*place, 1U, ferry::Scope::system);
        }
    }
    queue.wait();
    CHECK(*place == mine + items * times);
}

ACCELERATOR_TEST("the host and a kernel count together in mapped memory, where the device says so", "[kernel]") {
    ferry::Queue<Acc> const queue;
    bool const promised = queue.device().properties().hostAtomicsOnMapped;
    if (onGpu<Acc> && !promised) {
        SKIP("the link has no atomics");
    }
    CHECK(promised);
    countWithHost<ferry::MappedMemory<Acc>>(queue);
}

ACCELERATOR_TEST("the host and a kernel count together in managed memory, where the device says so", "[kernel]") {
    ferry::Queue<Acc> const queue;
    bool const promised = queue.device().properties().hostAtomicsOnManaged;
    if (onGpu<Acc> && !promised) {
        SKIP("the host may not use managed memory beside a kernel");
    }
    CHECK(promised);
    countWithHost<ferry::ManagedMemory<Acc>>(queue);
}

} // namespace
} // namespace test
