#include "support/support.hpp"

namespace test {
namespace {

ACCELERATOR_TEST("the round trip copies only where there is something to cross", "[memory]") {
    std::vector<int> x(1000, 1);
    std::vector<int> y(1000, 2);
    ferry::Queue<Acc> const queue;
    ferry::Counters const before = ferry::counters();
    auto const dx = ferry::makeAvailable(queue, x, ferry::readOnly);
    auto const dy = ferry::makeAvailable(queue, y);
    static_assert(std::is_same_v<decltype(dx), ferry::DeviceBuffer<int const, 1, Acc> const>);
    static_assert(std::is_same_v<decltype(ferry::makeAvailable(queue, std::as_const(x))),
                                 ferry::DeviceBuffer<int const, 1, Acc>>);
    ferry::forEach(queue, dy.extent(), AddInto{}, dy, dx);
    ferry::makeAvailable(queue, y, dy);
    queue.wait();
    ferry::Counters const after = ferry::counters();
    CHECK(allEqual(y, 3));
    CHECK(allEqual(x, 1));
    CHECK((dy.data() == y.data()) == Acc::usesHostMemory);
    CHECK(ferry::canZeroCopy(queue.device(), x) == Acc::usesHostMemory);
    CHECK(after.bytesCopied - before.bytesCopied == (Acc::usesHostMemory ? 0 : 3 * 4000));
    CHECK(after.copies - before.copies == (Acc::usesHostMemory ? 0 : 3));
    CHECK(after.allocations - before.allocations == (Acc::usesHostMemory ? 0 : 2));
}

ACCELERATOR_TEST("overwrite copies nothing in, and a pitched source is handed back in place", "[memory]") {
    ferry::Queue<Acc> const queue;
    int values[6] = {1, 1, 1, 1, 1, 1};
    auto const columns = ferry::view(values + 1, Vec{2, 2}, {3, 1});
    Index const copies = ferry::counters().copies;
    auto const result = ferry::makeAvailable(queue, columns, ferry::overwrite);
    CHECK(ferry::counters().copies == copies);
    ferry::fill(queue, result, 5);
    ferry::makeAvailable(queue, columns, result);
    CHECK(contents(queue, ferry::HostView<int>(values)) == std::vector{1, 5, 5, 1, 5, 5});
}

template <class Space, class Acc>
void checkSpace(ferry::Queue<Acc> const& queue, bool inPlace, bool onHost) {
    auto const source = ferry::allocate<int, Space>(queue, 1000);
    ferry::fill(queue, source, 4);
    auto const result = ferry::makeAvailable(queue, source);
    CHECK(ferry::canZeroCopy(queue.device(), source) == inPlace);
    CHECK((result.data() == source.data()) == inPlace);
    ferry::forEach(queue, 1000, AddConstant{}, result, 1);
    ferry::makeAvailable(queue, source, result);
    ferry::HostBuffer<int const> const seen = ferry::makeAvailable(queue, ferry::host, source, ferry::readOnly);
    queue.wait();
    CHECK(seen[999] == 5);
    CHECK((seen.data() == source.data()) == onHost);
}

ACCELERATOR_TEST("each memory space is used in place or copied as its trait says", "[memory]") {
    ferry::Queue<Acc> const queue;
    checkSpace<ferry::DeviceMemory<Acc>>(queue, true, Acc::usesHostMemory);
    checkSpace<ferry::PinnedMemory<Acc>>(queue, Acc::usesHostMemory, true);
    checkSpace<ferry::MappedMemory<Acc>>(queue, true, true);
    checkSpace<ferry::ManagedMemory<Acc>>(queue, true, true);
}

ACCELERATOR_TEST("a second device uses memory in place only where it reaches it", "[memory]") {
    if (ferry::devices<Acc>().size() < 2) {
        SKIP("there is only one device");
    }
    for (bool const peers : {false, true}) {
        CheckedAs const settings({.peerAccess = peers});
        ferry::Queue<Acc> const first;
        ferry::Queue<Acc> const second{ferry::devices<Acc>()[1]};
        auto const source = upload(first, counting(100), "source");
        second.waitFor(first.record());
        bool const reaches = ferry::canZeroCopy(second.device(), source);
        if constexpr (!onStreams<Acc>) {
            CHECK(reaches == peers);
        }
        if (!reaches) {
            REQUIRE_REFUSED(ferry::forEach(second, 100, AddConstant{}, source, 1), wrongDevice, "'source'",
                            "makeAvailable");
        }
        auto const result = ferry::makeAvailable(second, source);
        ferry::forEach(second, 100, AddConstant{}, result, 1);
        ferry::makeAvailable(second, source, result);
        CHECK((result.data() == source.data()) == reaches);
        CHECK(contents(second, source) == counting(100, 1));
        REQUIRE_REFUSED(ferry::replay(second, ferry::capture(first, [] {})), wrongDevice, "captured on");
    }
}

ACCELERATOR_TEST("adopted memory is freed once, after its work, or not at all", "[memory]") {
    ferry::Queue<Acc> const producer;
    ferry::Queue<Acc> const queue;
    auto const owner = ferry::allocate<int>(queue.device(), 12);
    std::atomic<int> freed{0};
    auto const deleter = [&](int* pointer) { freed += pointer == owner.data() ? 1 : 100; };
    REQUIRE_REFUSED(ferry::adopt(queue.device(), static_cast<int*>(nullptr), 4, ferry::transfer, deleter),
                    invalidArgument, "null");
    auto* const odd = reinterpret_cast<int*>(reinterpret_cast<char*>(owner.data()) + 1);
    REQUIRE_REFUSED(ferry::adopt(queue.device(), odd, 4, ferry::transfer, deleter), invalidArgument, "misaligned");
    {
        Gate const gate(producer);
        ferry::fill(producer, owner, 1);
        ferry::fill(queue,
                    ferry::adopt(queue.device(), owner.data(), Vec{3, 2}, {4, 1},
                                 ferry::transfer.after(producer.record()), deleter),
                    2);
        CHECK(staysHeld(queue));
        CHECK(freed == 0);
    }
    queue.wait();
    CHECK(eventually([&] { return freed != 0; }));
    ferry::forEach(queue, 4, AddConstant{}, ferry::adopt(queue.device(), owner.data(), 4, ferry::keep), 10);
    CHECK(queue.idle());
    CHECK(freed == 1);
    CHECK(contents(queue, owner) == std::vector{12, 12, 11, 11, 2, 2, 1, 1, 2, 2, 1, 1});
    ferry::fill(queue, ferry::adopt(ferry::host, static_cast<int*>(std::malloc(16)), 4, ferry::transfer), 0);
}

} // namespace
} // namespace test
