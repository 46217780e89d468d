#include "support/support.hpp"

namespace test {
namespace {

struct Throws {
    char const* message;
    void operator()() const { throw std::domain_error(message); }
};

ACCELERATOR_TEST("an exception is rethrown once, and the queue goes on", "[runtime]") {
    ferry::Queue<Acc> const queue;
    auto const before = queue.record();
    ferry::hostTask(queue, Throws{"first"});
    auto const between = queue.record();
    auto const values = upload(queue, counting(4));
    CHECK_NOTHROW(before.wait());
    CHECK_THROWS_AS(between.wait(), std::domain_error);
    CHECK_THROWS_AS(queue.wait(), std::domain_error);
    CHECK_NOTHROW(queue.wait());
    CHECK_NOTHROW(queue.record().wait());
    CHECK(contents(queue, values) == counting(4));
}

ACCELERATOR_TEST("an error passes to the queues that wait for its event", "[runtime]") {
    ferry::Queue<Acc> const setUp;
    ferry::Queue<Acc> const same;
    ferry::Queue<ferry::Serial> const other;
    {
        Gate const gate(setUp);
        ferry::hostTask(setUp, Throws{"set-up"});
        same.waitFor(setUp.record());
        other.waitFor(same.record());
    }
    CHECK_THROWS_AS(other.wait(), std::domain_error);
    CHECK_THROWS_AS(same.wait(), std::domain_error);
    CHECK_THROWS_AS(setUp.wait(), std::domain_error);
    CHECK_NOTHROW(same.wait());
}

ACCELERATOR_TEST("errors that no wait throws are printed", "[runtime]") {
    auto const scenario = [](Index /*begin*/, Index /*end*/) {
        ferry::Queue<Acc> const queue;
        ferry::hostTask(queue, Throws{"collected one"});
        ferry::hostTask(queue, Throws{"overtaken"});
        CHECK_THROWS(queue.wait());
        ferry::hostTask(queue, Throws{"abandoned"});
    };
    std::string const printed = stderrOf(ferry::backend::Loop(scenario));
    CHECK(printed.find("overtaken") != std::string::npos);
    CHECK(printed.find("abandoned") != std::string::npos);
    CHECK(printed.find("collected one") == std::string::npos);
}

ACCELERATOR_TEST("a task that waits for its own queue is an error, not a hang", "[runtime]") {
    ferry::Queue<Acc> const queue;
    ferry::hostTask(queue, [queue] { queue.wait(); });
    REQUIRE_REFUSED(queue.wait(), deadlock, "itself");
}

ACCELERATOR_TEST("a profiler sees names only while it is set", "[runtime]") {
    static std::vector<std::string> names;
    static int depth = 0;
    static constexpr ferry::Profiler profiler{[](char const* name) { names.emplace_back(name), ++depth; },
                                              [] { --depth; }};
    ferry::Queue<Acc> const queue{{}, ferry::blocking};
    auto const values = upload(queue, counting(4));
    ferry::setProfiler(&profiler);
    ferry::forEach(queue, 4, AddConstant{}, values, 1);
    ferry::forEach(queue, ferry::Over{4}.name("push"), AddConstant{}, values, 1);
    contents(queue, values);
    ferry::setProfiler(nullptr);
    ferry::fill(queue, values, 0);
    CHECK(depth == 0);
    CHECK(std::exchange(names, {}) == std::vector<std::string>{"test::AddConstant", "push", "memcpy"});
}

template <class A, class B>
struct Tagged {
    FERRY_FN void operator()(Index /*i*/) const {}
};

TEST_CASE("a kernel's name leaves out the namespace of ferry's version", "[runtime]") {
    static std::string seen;
    static constexpr ferry::Profiler profiler{[](char const* name) { seen = name; }, [] {}};
    ferry::Queue<ferry::Serial> const queue{{}, ferry::blocking};
    ferry::setProfiler(&profiler);
    ferry::forEach(queue, 1, Tagged<ferry::Serial, ferry::Host>{});
    ferry::setProfiler(nullptr);
    CHECK(seen.substr(seen.find("Tagged")) == "Tagged<ferry::Serial, ferry::Host>");
}

TEST_CASE("regions nest around operations, and end in the profiler in which they began", "[runtime]") {
    static std::string log;
    static constexpr ferry::Profiler round{[](char const* name) { log += std::string("(") + name; },
                                           [] { log += ')'; }};
    static constexpr ferry::Profiler square{[](char const* name) { log += std::string("[") + name; },
                                            [] { log += ']'; }};
    ferry::Queue<ferry::Serial> const queue{{}, ferry::blocking};
    std::vector<int> values(4);
    {
        ferry::ProfileRegion const unseen("unseen");
        ferry::setProfiler(&round);
        ferry::ProfileRegion const outer("step");
        ferry::fill(queue, values, 1);
        ferry::setProfiler(&square);
        ferry::ProfileRegion const inner(std::string_view("halo exchange").substr(0, 4));
        ferry::setProfiler(nullptr);
    }
    CHECK(std::exchange(log, {}) == "(step(fill)[halo])");
}

} // namespace
} // namespace test
