#include "support/support.hpp"

namespace test {
namespace {

ACCELERATOR_TEST("runJoined starts after every queue, and every queue goes on after it", "[runtime]") {
    for (std::size_t late = 0; late < 4; ++late) {
        std::vector<ferry::Queue<Acc>> const queues(4);
        std::vector<ferry::DeviceBuffer<int, 1, Acc>> parts;
        parts.reserve(queues.size());
        for (auto const& queue : queues) {
            parts.push_back(upload(queue, std::vector<int>(8, 0)));
        }
        Gate const gate(queues[late]);
        Index const waits = ferry::counters().hostWaits;
        for (std::size_t i = 0; i < 4; ++i) {
            ferry::fill(queues[i], parts[i], 1);
        }
        int const result = ferry::runJoined(queues, [&](ferry::Queue<Acc> const& first) {
            for (std::size_t i = 1; i < 4; ++i) {
                ferry::forEach(first, 8, AddInto{}, parts[i], ferry::readOnly(parts[i - 1]));
            }
            return 42;
        });
        CHECK(result == 42);
        CHECK(ferry::counters().hostWaits == waits);
        for (auto const& queue : queues) {
            CHECK(staysHeld(queue));
        }
        gate.open();
        for (std::size_t i = 4; i-- > 0;) {
            CHECK(allEqual(contents(queues[i], parts[i]), static_cast<int>(i) + 1));
        }
    }
}

ACCELERATOR_TEST("runJoined forks back after an exception, across accelerators", "[runtime]") {
    ferry::Queue<Acc> const first;
    ferry::Queue<ferry::Serial> const cpu;
    std::vector<ferry::AnyQueue> const others{cpu, first, cpu};
    std::unique_ptr<Gate> gate;
    auto const body = [&](ferry::Queue<Acc> const& queue) {
        gate = std::make_unique<Gate>(queue);
        throw std::domain_error("body");
    };
    CHECK_THROWS_AS(ferry::runJoined(first, others, body), std::domain_error);
    CHECK(staysHeld(cpu));
}

ACCELERATOR_TEST("one queue costs no event, and none is an error", "[runtime]") {
    ferry::Queue<Acc> const queue;
    ferry::runJoined({queue, queue}, [](ferry::Queue<Acc> const& /*first*/) {});
    ferry::join(queue, {queue});
    CHECK(ferry::detail::Internals::of(queue).enqueued() == 0);
    std::vector<ferry::Queue<Acc>> const none;
    REQUIRE_REFUSED(ferry::runJoined(none, [](ferry::Queue<Acc> const& /*first*/) {}), invalidArgument, "empty");
}

} // namespace
} // namespace test
