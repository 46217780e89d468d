// Host memory in Checked's kernels, and results of makeAvailable that would differ on a CPU.
#include "support/support.hpp"

#include <ferry/algorithm.hpp>

namespace test::reach {

using ferry::Checked;
using Queue = ferry::Queue<Checked>;

void viaPointer(Queue const& queue, int const* pointer) {
    ferry::forEach(queue, 1, [](Index /*i*/, int /*first*/, int const* /*second*/) {}, 0, pointer);
}

template <class T>
void carry(Queue const& queue, T const& value) {
    ferry::forEach(queue, 1, [](Index /*i*/, T const& /*value*/) {}, value);
}

struct Parameters {
    float step;
    int const* onlyForTheHost;
};

struct Fields {
    double step;
    Span<int, 2> field;
};

struct Solver {
    int factor = 2;

    void run(Queue const& queue) const {
        ferry::forEach(queue, 1, [this](Index /*i*/) { (void)factor; });
    }
};

struct InBlocks {
    using Items = ferry::Shape<1>;
    int* counter;
    void operator()(auto const& /*block*/) const {}
};

TEST_CASE("host memory in a kernel is reported with its owner", "[checked]") {
    Queue const queue;
    std::vector<int> values(6);
    int& local = *static_cast<int*>(__builtin_alloca(sizeof(int))); // ASan keeps variables off the stack
    local = 0;
    REQUIRE_REFUSED(viaPointer(queue, values.data()), wrongDevice, "host_memory.cpp:", "host memory", "argument 2",
                    "makeAvailable");
    REQUIRE_REFUSED(viaPointer(queue, &local), wrongDevice, "stack");
    auto const borrowed = ferry::borrow(values, "values");
    REQUIRE_REFUSED(carry(queue, borrowed.span()), wrongDevice, "'values'", "a Span");
    REQUIRE_REFUSED(carry(queue, Fields{1, {values.data(), {2, 3}}}), wrongDevice, "byte 8 of argument 1");
    auto const pinned = ferry::allocate<int, ferry::PinnedMemory<Checked>>(queue.device(), 4, "staged");
    REQUIRE_REFUSED(viaPointer(queue, pinned.data()), wrongDevice, "pinned", "'staged'");
    auto const far = ferry::allocate<int>(ferry::devices<Checked>()[1], 4, "far");
    REQUIRE_REFUSED(viaPointer(queue, far.data()), wrongDevice, "peer access", "'far' on checked:1");

    Index const step = local + 3;
    REQUIRE_REFUSED(ferry::forEach(queue, 1, [&local, step](Index /*i*/) { local = static_cast<int>(step); }),
                    wrongDevice, "captures", "[=]");
    REQUIRE_REFUSED(Solver{}.run(queue), wrongDevice, "`this`");
    REQUIRE_REFUSED(ferry::launch(queue, 1, InBlocks{&local}), wrongDevice, "InBlocks");
    auto const out = upload(queue, counting(4));
    REQUIRE_REFUSED(ferry::transform(queue, out, [&local](int x) { return x + local; }, out), wrongDevice, "transform");
    std::string const line = "host_memory.cpp:" + std::to_string(__LINE__ + 2);
    auto const term = [](Index i, int const* from) { return from[i]; };
    auto const scan = [&] { ferry::transformScan(queue, out, 0, ferry::Plus{}, term, values.data()); };
    REQUIRE_REFUSED(scan(), wrongDevice, line, "argument 1");

    CheckedAs const settings({.peerAccess = true});
    CHECK_NOTHROW(viaPointer(queue, far.data()));
    CheckedAs const off({.hostMemory = false});
    CHECK_NOTHROW(viaPointer(queue, &local));
}

TEST_CASE("what only looks like host memory is not reported", "[checked]") {
    Queue const queue;
    std::vector<int> values(6);
    auto const device = ferry::allocate<int>(queue, 64);
    auto const mapped = ferry::allocate<int, ferry::MappedMemory<Checked>>(queue, 4);
    auto const managed = ferry::allocate<int, ferry::ManagedMemory<Checked>>(queue, 4);
    for (int const* const pointer : {device.data(), device.data() + 64, mapped.data(), managed.data()}) {
        CHECK_NOTHROW(viaPointer(queue, pointer));
    }
    CHECK_NOTHROW(viaPointer(queue, nullptr));
    CHECK_NOTHROW(carry(queue, Span<int>(values.data(), 0)));
    CHECK_NOTHROW(carry(queue, +"literal"));
    Parameters const parameters{1, values.data()};
    CHECK_NOTHROW(carry(queue, parameters));
    CHECK_NOTHROW(ferry::forEach(queue, 1, [parameters](Index /*i*/) { (void)parameters; }));
    auto const number = reinterpret_cast<std::uintptr_t>(values.data());
    CHECK_NOTHROW(ferry::forEach(queue, 1, [number](Index /*i*/) { (void)number; }));
    CHECK_NOTHROW(ferry::forEach(queue, 1, [text = +"text", f = &viaPointer](Index /*i*/) { (void)text, (void)f; }));

    struct Padded {
        unsigned char low;
        int* device;
        void operator()(Index /*i*/) const {}
    } padded{};
    std::memcpy(&padded, &number, sizeof number);
    padded.device = device.data();
    CHECK_NOTHROW(ferry::forEach(queue, 1, padded));
    {
        auto const adopted = ferry::adopt(queue.device(), values.data(), 6, ferry::keep);
        CHECK_NOTHROW(viaPointer(queue, values.data() + 6));
    }
    REQUIRE_REFUSED(viaPointer(queue, values.data()), wrongDevice, "host memory");
}

TEST_CASE("a memcpy between a result and its own source is reported", "[checked]") {
    Queue const queue;
    std::vector<int> values(8);
    auto const source = ferry::borrow(values, "values");
    auto const result = ferry::makeAvailable(queue, source);
    REQUIRE_REFUSED(ferry::memcpy(queue, source, result), invalidArgument, "'values'", "own source", "makeAvailable(");
    REQUIRE_REFUSED(ferry::memcpy(queue, result.subView(0, 4), source.subView(3, 4)), invalidArgument, "own source");
    CHECK_NOTHROW(ferry::memcpy(queue, result.subView(0, 4), source.subView(4, 4)));
    CheckedAs const off({.copiesOntoSource = false});
    CHECK_NOTHROW(ferry::memcpy(queue, source, result));
}

TEST_CASE("a result in the memory of a peer is spent as a copy is", "[checked]") {
    CheckedAs const settings({.peerAccess = true});
    Queue const first;
    Queue const second{ferry::devices<Checked>()[1]};
    auto const source = upload(first, counting(4), "source");
    first.wait();
    auto const result = ferry::makeAvailable(second, source);
    CHECK(result.data() == source.data());
    ferry::fill(second, result, 1);
    ferry::makeAvailable(second, source, result);
    CHECK(allEqual(contents(second, result), 1));
    ferry::fill(second, source, 2);
    REQUIRE_REFUSED(contents(second, result), spentResult, "'source'", "another route");
    ferry::makeAvailable(second, result, source);
    auto const onHost = ferry::makeAvailable(second, ferry::host, result);
    ferry::fill(second, onHost, 3);
    ferry::makeAvailable(second, result, onHost);
    CHECK(allEqual(contents(second, result), 3));

    CheckedAs const off({.peerAccess = true, .spentInPlace = false});
    auto const unseen = ferry::makeAvailable(second, source);
    ferry::fill(second, source, 4);
    CHECK(allEqual(contents(second, unseen), 4));
}

TEST_CASE("a result of a dropped result is spent with the first source", "[checked]") {
    auto const run = [] {
        Queue const queue;
        auto const source = upload(queue, counting(4), "source");
        auto const last = ferry::makeAvailable(queue, ferry::makeAvailable(queue, ferry::host, source));
        ferry::makeAvailable(queue, source, last);
        CHECK(contents(queue, last) == counting(4));
        ferry::fill(queue, source, 1);
        contents(queue, last);
    };
    REQUIRE_REFUSED(run(), spentResult, "'source'", "fill");
    CheckedAs const off({.spentThroughDropped = false});
    Queue const queue;
    auto const source = upload(queue, counting(4));
    auto const last = ferry::makeAvailable(queue, ferry::makeAvailable(queue, ferry::host, source));
    ferry::fill(queue, source, 1);
    CHECK(contents(queue, last) == counting(4));
}

TEST_CASE("a write of a source races with a use of its result, and a hand-back does not", "[checked]") {
    auto const run = [](bool waits) {
        Queue const first;
        Queue const second;
        std::vector<int> values(8);
        auto const source = ferry::borrow(values, "values");
        auto const result = ferry::makeAvailable(first, source);
        second.waitFor(first.record());
        ferry::memcpy(second, ferry::allocate<int>(second, 4), result.subView(0, 4));
        ferry::makeAvailable(first, source, result);
        ferry::fill(first, source.subView(4, 4), 1);
        if (waits) {
            first.waitFor(second.record());
        }
        ferry::fill(first, source.subView(3, 1), 1);
    };
    REQUIRE_REFUSED(run(false), race, "'values'", "memcpy", "result of makeAvailable", "waitFor");
    CHECK_NOTHROW(run(true));
    CheckedAs const off({.racesWithSource = false});
    CHECK_NOTHROW(run(false));
}

} // namespace test::reach
