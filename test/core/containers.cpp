// The runtime's own containers, against the standard's.
#include "support/support.hpp"

#include <deque>
#include <map>
#include <random>
#include <string>

using ferry::detail::List;

TEST_CASE("a Map holds what a std::map does", "[core][containers]") {
    std::mt19937 random(1); // NOLINT(*-msc*)
    ferry::detail::Map<unsigned, int> map;
    std::map<unsigned, int> reference;
    for (int step = 0; step < 20000; ++step) {
        auto const key = static_cast<unsigned>(random() % 2000);
        if (random() % 3 == 0) {
            REQUIRE(map.erase(key) == (reference.erase(key) == 1));
        } else {
            REQUIRE((map[key] += step) == (reference[key] += step));
        }
    }
    map.eraseIf([](auto const& entry) { return entry.key % 5 == 0; });
    std::erase_if(reference, [](auto const& entry) { return entry.first % 5 == 0; });
    CHECK(map.lowerBound(1000)->key == reference.lower_bound(1000)->first);

    auto const copy = map;
    std::vector<std::pair<unsigned, int>> found;
    for (auto const& [key, value] : copy) {
        found.emplace_back(key, value);
    }
    CHECK(copy.size() == reference.size());
    CHECK(found == std::vector<std::pair<unsigned, int>>(reference.begin(), reference.end()));
}

TEST_CASE("a List holds what a std::deque does", "[core][containers]") {
    std::mt19937 random(2); // NOLINT(*-msc*)
    List<std::string> list;
    std::deque<std::string> reference;
    for (int step = 0; step < 2000; ++step) {
        if (reference.empty() || random() % 5 < 3) {
            list.push(reference.emplace_back(random() % 40, static_cast<char>('a' + step % 26)));
        } else if (random() % 2 == 0) {
            REQUIRE(list.popFront() == reference.front());
            reference.pop_front();
        } else {
            std::size_t const at = random() % reference.size();
            REQUIRE(list.take(at) == reference[at]);
            reference[at] = reference.back();
            reference.pop_back();
        }
        REQUIRE(list.size() == reference.size());
    }
}

TEST_CASE("a List that is moved leaves its Room behind", "[core][containers]") {
    for (int const count : {0, 3, 4, 9}) {
        ferry::detail::Room<int, 4> room;
        List<int> list;
        list.startIn(room);
        for (int i = 0; i < count; ++i) {
            list.push(i);
        }
        List<int> moved = std::move(list);
        moved.push(count);
        room = {};
        for (int i = 0; i <= count; ++i) {
            CHECK(moved[i] == i);
        }
    }
}

TEST_CASE("exactly the last drop of a biased count says so, whichever thread is favoured", "[core][containers]") {
    using ferry::detail::BiasedCount;
    std::mt19937 random(2); // NOLINT(*-msc*)
    for (int round = 0; round < 200; ++round) {
        BiasedCount count;
        REQUIRE(count.add());
        for (int call = 0; call < BiasedCount::callsToFavour; ++call) {
            count.favourCaller();
        }
        constexpr int threads = 3;
        int const each = 1 + static_cast<int>(random() % 3);
        for (int handle = 1; handle < threads * each; ++handle) {
            REQUIRE_FALSE(count.add());
        }
        std::atomic<int> left{threads * each};
        std::atomic<int> lasts{0};
        std::atomic<int> early{0};
        auto const drop = [&] {
            --left;
            if (!count.dropQuickly() && count.drop()) {
                ++lasts;
                early += left != 0 ? 1 : 0;
            }
        };
        auto const use = [&](unsigned copies) {
            for (int handle = 0; handle < each; ++handle) {
                for (unsigned copy = 0; copy < copies; ++copy) {
                    ++left;
                    early += count.add() ? 1 : 0;
                    drop();
                }
                drop();
            }
        };
        std::thread first(use, random() % 50);
        std::thread second(use, random() % 50);
        use(static_cast<unsigned>(random() % 5000));
        first.join();
        second.join();
        REQUIRE(lasts == 1);
        REQUIRE(early == 0);
        REQUIRE_FALSE(count.any());
    }
}
