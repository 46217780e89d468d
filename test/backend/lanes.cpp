// The lanes of a block on Checked: who gets which position, and how they stop.
#include "support/support.hpp"

#include <stdexcept>

namespace test::lanes {

using Queue = ferry::Queue<ferry::Checked>;

/// Counts the visits of each position, by the block and by each of its groups.
struct CountVisits {
    using Items = ferry::Shape<24>;

    void operator()(auto const& block, Index length, Span<int, 3> visits) const {
        block.forEach(ferry::Vec{3, length}, [&](Index i, Index j) { ++visits(0, i, j); });
        ferry::forEachGroup(ferry::groups<8>(block), [&](auto const& group) {
            group.forEach(length, [&](Index j) { ++visits(1, group.index(), j); });
        });
    }
};

TEST_CASE("the lanes visit each position once", "[checked]") {
    Queue const queue;
    for (Index length = 1; length < 60; ++length) {
        auto const visits = ferry::allocate<int, ferry::MappedMemory<ferry::Checked>>(queue.device(), {2, 3, length});
        ferry::fill(queue, visits, 0);
        ferry::launch(queue, 1, CountVisits{}, length, visits);
        queue.wait();
        CHECK(std::vector<int>(visits.data(), visits.data() + visits.size()) == std::vector<int>(6 * length, 1));
    }
}

enum class Ending { well, throwing, withAnotherCollective };

/// `counts` are of the lanes that have begun, and of those that have been unwound or have returned.
struct Ends {
    using Items = ferry::Shape<8>;

    void operator()(auto const& block, Ending ending, Index culprit, Span<int> counts) const {
        ferry::atomicAdd(counts[0], 1);
        auto const left = ferry::detail::atEndOfScope([&] { ferry::atomicAdd(counts[1], 1); });
        bool guilty = false;
        block.forEachItem([&](Index item) { guilty = item == culprit && block.index()[0] == 1; });
        block.sync();
        if (guilty && ending == Ending::throwing) {
            throw std::range_error("from a lane");
        }
        if (guilty && ending == Ending::withAnotherCollective) {
            ferry::reduce(block, ferry::perItem<char>(block));
        } else {
            ferry::reduce(block, ferry::perItem<double>(block));
        }
    }
};

TEST_CASE("whichever lane fails, all are unwound and can be used again", "[checked]") {
    Queue const queue;
    auto const counts = ferry::allocate<int, ferry::MappedMemory<ferry::Checked>>(queue.device(), 2);
    auto const run = [&](Ending ending, Index culprit) {
        ferry::fill(queue, counts, 0);
        ferry::launch(queue, 3, Ends{}, ending, culprit, counts);
        queue.wait();
    };
    for (Index culprit = 0; culprit < 8; ++culprit) {
        CHECK_THROWS(run(Ending::throwing, culprit));
        CHECK(counts[1] == counts[0]);
        REQUIRE_REFUSED(run(Ending::withAnotherCollective, culprit), divergence, "a collective");
        CHECK(counts[1] == counts[0]);
        run(Ending::well, culprit);
        CHECK(counts[1] == 3 * 8);
    }
}

} // namespace test::lanes
