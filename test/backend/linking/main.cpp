// Compiled by the host compiler alone.
#include "other.hpp"
#include "support/support.hpp"

namespace test {
namespace {

template <class Acc>
void checkHandles() {
    CHECK(Other<Acc>::layouts() == layouts<Acc>);
    if (ferry::devices<Acc>().empty()) {
        SKIP("there is no device");
    }
    ferry::Queue<Acc> const queue;
    CHECK(&ferry::detail::Internals::of(Other<Acc>::device()) == &ferry::detail::Internals::of(queue.device()));
    Gate const gate(queue);
    Index const copies = ferry::counters().copies;
    auto const result = Other<Acc>::next(queue, upload(queue, counting(5)));
    CHECK(ferry::counters().copies - copies == 2);
    gate.open();
    REQUIRE_REFUSED(queue.wait(), deadlock, "itself");
    CHECK(contents(queue, result) == counting(5, 1));
}

TEST_CASE("handles have one layout and one state across files and libraries") {
    ferry::withAccelerator<ferry::LinkedAccelerators>(chosenAccelerator(),
                                                      [](auto acc) { checkHandles<decltype(acc)>(); });
}

} // namespace
} // namespace test
