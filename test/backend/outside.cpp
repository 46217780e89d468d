// A back end from outside the tree, written against docs/back-ends.md alone.
#include "support/support.hpp"

namespace test {
namespace {

// [back end]
/// A discrete device that does each loop in two halves, the second one first.
class HalvesDriver final : public ferry::backend::Driver {
public:
    HalvesDriver() : Driver("halves", 0) { properties.name = "two halves"; }

    void parallelFor(ferry::Index count, ferry::backend::Loop const& loop) override {
        loop(count / 2, count);
        if (count > 1) {
            loop(0, count / 2);
        }
    }
};

struct Halves {
    static constexpr std::string_view name = "halves";
    static constexpr bool usesHostMemory = false;
    using Executor = ferry::backend::HostExecutor;
    static ferry::backend::Drivers drivers() { return ferry::backend::singleDriver<HalvesDriver>(); }
};
// [back end]

static_assert(ferry::Accelerator<Halves>);

TEST_CASE("a back end from outside runs kernels, and gets copies and graphs for nothing", "[outside]") {
    std::vector<int> order(4);
    int next = 0;
    ferry::Queue<Halves> const queue;
    auto const device = ferry::makeAvailable(queue, order);
    ferry::replay(queue, ferry::capture(queue, [&] {
                      ferry::forEach(queue, 4, [&next](Index i, Span<int> out) { out[i] = next++; }, device);
                  }));
    ferry::makeAvailable(queue, order, device);
    queue.wait();
    CHECK(order == std::vector{2, 3, 0, 1});
    CHECK(device.data() != order.data());
    CHECK(ferry::withAccelerator<boost::mp11::mp_list<ferry::Serial, Halves>>(
              "halves", [](auto acc) { return acc.name; }) == Halves::name);
}

} // namespace
} // namespace test
