// A program compiles the general path of a call only with a feature that needs it, so each has to install it alone.
#include "support/support.hpp"

namespace test {
namespace {

/// Makes the process look as if no feature had been used.
struct FreshPath {
    ~FreshPath() { ferry::detail::Submission::allowGeneralPath(); }

    bool installed() const { return ferry::detail::generalPath != nullptr; }

    void (*earlier)(ferry::detail::Submission&) = ferry::detail::generalPath.exchange(nullptr);
};

TEST_CASE("each feature installs the general path, and plain calls do without it", "[runtime]") {
    ferry::Queue<ferry::Serial> const queue;
    std::vector<int> values(4);
    FreshPath const path;
    SECTION("plain calls") {
        auto const lent = ferry::makeAvailable(queue, values);
        ferry::fill(queue, lent, 7);
        ferry::makeAvailable(queue, values, lent);
        CHECK_FALSE(path.installed());
    }
    SECTION("a capture") {
        ferry::replay(queue, ferry::capture(queue, [&] { ferry::fill(queue, values, 7); }));
    }
    SECTION("a coherent buffer") {
        auto const shared = ferry::Context{queue.device()}.allocate<int>(4);
        ferry::fill(queue, ferry::overwrite(shared), 7);
        ferry::memcpy(queue, values, ferry::readOnly(shared));
    }
    SECTION("a Checked queue beside this one") {
        ferry::Queue<ferry::Checked> const observed;
        ferry::fill(queue, values, 7);
        queue.wait();
    }
    SECTION("a call in parts") {
        ferry::detail::Submission call(ferry::detail::Internals::of(queue), "parts", {});
        call.after.push(
            call.part(ferry::detail::makeOperation([&](ferry::backend::Target const& /*target*/) { values[3] += 4; })));
        call.submit(ferry::detail::makeOperation([&](ferry::backend::Target const& /*target*/) { values[3] = 3; }));
    }
    queue.wait();
    CHECK(values[3] == 7);
}

} // namespace
} // namespace test
