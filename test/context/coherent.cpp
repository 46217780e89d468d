#include "support/support.hpp"

#include <set>

namespace test {
namespace {

using ferry::overwrite;
using ferry::readOnly;
using ferry::readWrite;

/// Queues on the first and last device of `Acc`, on both of Checked, and on the CPU.
template <class Acc>
struct Mixed {
    ferry::Queue<Acc> own[2]{ferry::Queue<Acc>{}, ferry::Queue<Acc>{ferry::devices<Acc>().back()}};
    ferry::Queue<ferry::Checked> checked[2]{ferry::Queue<ferry::Checked>{},
                                            ferry::Queue<ferry::Checked>{ferry::devices<ferry::Checked>()[1]}};
    ferry::Queue<ferry::Serial> cpu;
    ferry::Context context{ferry::devices<Acc>(), ferry::devices<ferry::Checked>(), cpu.device()};

    /// Calls `f(queue, memory)`, where `memory` names the copy that the queue uses.
    template <class F>
    void on(Index number, F const& f) const {
        auto const call = [&]<class A>(ferry::Queue<A> const& queue) {
            f(queue,
              A::usesHostMemory ? std::string("host") : std::string(A::name) + std::to_string(queue.device().index()));
        };
        number < 2 ? call(own[number]) : number < 4 ? call(checked[number - 2]) : call(cpu);
    }
};

ACCELERATOR_TEST("random uses on mixed devices match a model, with the fewest copies", "[context]") {
    for (unsigned seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        CheckedAs const settings({.peerAccess = seed % 2 == 0});
        std::mt19937 random(seed);
        Mixed<Acc> const mixed;
        std::vector<ferry::CoherentBuffer<int>> buffers;
        std::vector<int> model(3, 1);
        std::vector<std::set<std::string>> valid(3, {"host"});
        for (std::size_t i = 0; i < 3; ++i) {
            ferry::fill(mixed.cpu, overwrite(buffers.emplace_back(mixed.context.template allocate<int>(100))), 1);
        }
        Index fewest = 0;
        Index const copies = ferry::counters().copies;
        Index const waits = ferry::counters().hostWaits;
        for (int step = 0; step < 60; ++step) {
            auto const a = static_cast<std::size_t>(between(random, 0, 2));
            auto const b = (a + 1 + static_cast<std::size_t>(between(random, 0, 1))) % 3;
            Index const choice = between(random, 0, 5);
            mixed.on(between(random, 0, 4), [&](auto const& queue, std::string const& memory) {
                auto const read = [&](std::size_t i) { fewest += valid[i].insert(memory).second ? 1 : 0; };
                if (choice == 0) {
                    buffers[a].prefetch(queue.device());
                    read(a);
                    return;
                }
                if (choice == 1) {
                    ferry::fill(queue, overwrite(buffers[a]), model[a] = step);
                } else {
                    if (choice == 2) {
                        ferry::forEach(queue, 100, AddInto{}, ferry::makeAvailable(queue, buffers[a]),
                                       ferry::makeAvailable(queue, buffers[b], readOnly));
                    } else {
                        ferry::forEach(queue, 100, AddInto{}, readWrite(buffers[a]), readOnly(buffers[b]));
                    }
                    model[a] += model[b];
                    read(a);
                    read(b);
                }
                valid[a] = {memory};
                REQUIRE(buffers[a].validOn(queue.device()));
                REQUIRE(buffers[b].validCopies().size() == valid[b].size());
            });
        }
        CHECK(ferry::counters().copies - copies == fewest);
        CHECK(ferry::counters().hostWaits == waits);
        for (std::size_t i = 0; i < 3; ++i) {
            CHECK(allEqual(contents(mixed.own[0], ferry::makeAvailable(mixed.own[0], buffers[i], readOnly)), model[i]));
        }
    }
}

ACCELERATOR_TEST("readers do not wait for each other, and a writer waits for all", "[context]") {
    std::vector<ferry::Queue<Acc>> const queues(3);
    ferry::Queue<ferry::Serial> const cpu;
    auto const shared = ferry::Context{queues[0].device(), ferry::host}.template allocate<int>(Vec{4, 5});
    std::vector<int> late(20);
    std::vector<int> early(20);
    ferry::fill(cpu, overwrite(shared), 1);
    Gate const gate(queues[0]);
    ferry::memcpy(queues[0], ferry::view(late.data(), Vec{4, 5}), readOnly(shared));
    ferry::memcpy(queues[1], ferry::view(early.data(), Vec{4, 5}), readOnly(shared));
    queues[1].wait();
    ferry::fill(queues[2], overwrite(shared), 2);
    CHECK(allEqual(early, 1));
    CHECK(staysHeld(queues[2]));
    gate.open();
    queues[2].wait();
    CHECK(allEqual(late, 1));
}

ACCELERATOR_TEST("threads use a coherent buffer with no lock of their own", "[context]") {
    Mixed<Acc> const mixed;
    auto const a = mixed.context.template allocate<int>(10);
    auto const one = mixed.context.template allocate<int>(10);
    ferry::fill(mixed.cpu, overwrite(a), 0);
    ferry::fill(mixed.cpu, overwrite(one), 1);
    std::vector<std::thread> threads;
    for (Index number : {0, 3, 4}) {
        threads.emplace_back([&, number] {
            for (int i = 0; i < 50; ++i) {
                mixed.on(number, [&](auto const& queue, std::string const& /*memory*/) {
                    ferry::forEach(queue, 10, AddInto{}, readWrite(a), readOnly(one));
                });
            }
        });
    }
    for (std::thread& thread : threads) {
        thread.join();
    }
    CHECK(allEqual(contents(mixed.cpu, ferry::makeAvailable(mixed.cpu, a, readOnly)), 150));
}

ACCELERATOR_TEST("kept memory gets the latest contents back, also from outside the context", "[context]") {
    ferry::Queue<Acc> const queue;
    ferry::Queue<ferry::Checked> const outside{ferry::devices<ferry::Checked>()[1]};
    ferry::Context const context{queue.device(), ferry::host, queue.device()};
    CHECK(context.native() == std::vector<ferry::DeviceId>{{Acc::name, 0}, {"host", 0}});
    std::vector<int> values(10, 1);
    {
        auto const kept = context.adopt(ferry::host, values.data(), 10, ferry::keep);
        ferry::forEach(queue, 10, AddConstant{}, readWrite(kept), 10);
        ferry::forEach(outside, 10, AddConstant{}, readWrite(kept), 100);
        REQUIRE_REFUSED(ferry::capture(queue, [&] { ferry::fill(queue, overwrite(kept), 0); }), invalidCapture,
                        "coherent");
    }
    CHECK(allEqual(values, 111));

    auto const released = context.adopt(ferry::borrow(values));
    ferry::hostTask(queue, [] { throw std::domain_error("before the write"); });
    ferry::forEach(queue, 10, AddConstant{}, readWrite(released), 1000);
    CHECK_THROWS_AS(released.release(), std::domain_error);
    CHECK(allEqual(values, 1111));
    REQUIRE_REFUSED(ferry::fill(queue, overwrite(released), 0), invalidArgument, "released");
}

} // namespace
} // namespace test
