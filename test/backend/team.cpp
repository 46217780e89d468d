// A team of threads that stays together over a row of kernels.
#include "support/support.hpp"

#include <ferry/backend/cpu/team.hpp>

#include <cfenv>

namespace test::teams {
namespace {

using ferry::backend::Loop;
using ferry::detail::FloatingPointMode;
using ferry::detail::Team;

bool lead(Team& team, Index size, Loop const& loop) {
    ferry::detail::Shares shares(size, loop, team.size());
    ferry::detail::Solo solo;
    bool const done = shares.runAlone(solo) || team.lead(shares, FloatingPointMode::current());
    shares.finish(true);
    return done;
}

TEST_CASE("each loop of a team sees all of the last, whichever helpers come and when", "[core][team]") {
    std::mt19937 random(19);
    for (int round = 0; round < 40; ++round) {
        Team team(static_cast<int>(between(random, 2, 6)));
        Index const size = between(random, 2, round % 2 == 0 ? 6 : 300);
        constexpr int loops = 12;
        std::vector<int> from = counting(size);
        std::vector<int> to = from;
        auto const rotate = [&](Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                to[i] = from[(i + 1) % size] + 1000;
            }
        };
        std::vector<std::thread> helpers;
        bool led = true;
        for (int loop = 0, seat = team.size() - 1; loop < loops; ++loop) {
            for (; seat > 0 && between(random, 0, 1) == 0; --seat) {
                if (between(random, 0, 3) != 0) {
                    helpers.emplace_back([&team, seat] { team.help(seat, Team::Idle::stays); });
                }
            }
            led = lead(team, size, Loop(rotate)) && led;
            from.swap(to);
        }
        team.dismiss();
        for (std::thread& helper : helpers) {
            helper.join();
        }
        std::vector<int> expected = counting(size, 1000 * loops);
        std::rotate(expected.begin(), expected.begin() + loops % size, expected.end());
        REQUIRE(led);
        REQUIRE(difference(from, expected) == "none");
    }
}

TEST_CASE("a helper runs its share beside the leader's, and rounds as the leader does", "[core][team]") {
    Team team(2);
    std::thread helper([&] { team.help(1, Team::Idle::stays); });
    std::atomic<int> rounding{-1};
    bool met = false;
    auto const meet = [&](Index begin, Index /*end*/) {
        if (begin == 0) {
            met = eventually([&] { return rounding != -1; });
        } else {
            rounding = std::fegetround();
        }
    };
    std::fesetround(FE_UPWARD);
    lead(team, 2, Loop(meet));
    std::fesetround(FE_TONEAREST);
    team.dismiss();
    helper.join();
    CHECK(met);
    CHECK(rounding == FE_UPWARD);
}

TEST_CASE("a helper with other work ends an idle team, which then refuses loops", "[core][team]") {
    Team team(2);
    std::atomic<bool> left{false};
    std::thread helper([&] {
        team.help(1, Team::Idle::dismisses);
        left = true;
    });
    CHECK(eventually([&] { return left.load(); }));
    int calls = 0;
    auto const count = [&](Index /*begin*/, Index /*end*/) { ++calls; };
    CHECK_FALSE(lead(team, 2, Loop(count)));
    CHECK(calls == 0);
    team.dismiss();
    helper.join();
}

thread_local bool inRow = false;

TEST_CASE("a queue offers a team rows of parallel kernels, and nothing else", "[core][team]") {
    auto& keepTeam = ferry::Serial::drivers()[0]->keepTeam;
    keepTeam = [](ferry::backend::Driver& /*driver*/, Loop const& steps) noexcept {
        inRow = true;
        steps(0, 1);
        inRow = false;
    };
    ferry::Queue<ferry::Serial> const queue;
    std::string seen;
    auto const note = [text = &seen](Index position = 0) { *text += position != 0 ? "" : inRow ? "r" : "-"; };
    auto const run = [&] {
        seen.clear();
        Gate const gate(queue);
        for (char const step : std::string_view("kkktktkk1kk")) {
            step == 't' ? ferry::hostTask(queue, note) : ferry::forEach(queue, step == 'k' ? 2 : 1, note);
        }
        gate.open();
        queue.wait();
        return seen == "rrr---rr-rr"; // unless a row has been cut short by the clock
    };
    CHECK(eventually(run));
    keepTeam = nullptr;
}

struct Mix {
    void operator()(Index i, Span<unsigned> to, Span<unsigned const> from) const {
        to[i] = 3 * from[(i + 1) % from.size()] + from[from.size() - 1 - i];
    }
};

ACCELERATOR_TEST("a row of kernels goes on after one that throws or waits for another queue", "[runtime][team]") {
    constexpr Index size = 20'000;
    ferry::Queue<Acc> const queue;
    ferry::Queue<Acc> const other;
    std::vector<unsigned> expected = counting<unsigned>(size);
    std::vector<unsigned> next = expected;
    auto from = upload(queue, expected);
    auto to = upload(queue, expected);
    auto const counts = upload(other, std::vector<int>(size));
    int const rounds = std::is_same_v<Acc, ferry::Checked> ? 1 : 6;
    for (int round = 0; round < rounds; ++round) {
        Gate const gate(queue);
        for (int step = 0; step < 8; ++step) {
            ferry::forEach(queue, size, Mix{}, to, ferry::readOnly(from));
            std::swap(to, from);
            for (Index i = 0; i < size; ++i) {
                Mix{}(i, {next.data(), size}, {expected.data(), size});
            }
            expected.swap(next);
            if (step == 2) {
                ferry::forEach(queue, size,
                               [](Index i) { i + 1 < size ? void() : throw std::range_error("the last"); });
            } else if (step == 4 && !std::is_same_v<Acc, ferry::Checked>) {
                ferry::forEach(queue, size, [second = &other, added = &counts](Index i) {
                    if (i == 0) {
                        ferry::forEach(*second, added->size(), AddConstant{}, *added, 1);
                        second->wait();
                    }
                });
            }
        }
        gate.open();
        CHECK_THROWS_AS(queue.wait(), std::range_error);
    }
    CHECK(difference(contents(queue, from), expected) == "none");
    CHECK(allEqual(contents(other, counts), std::is_same_v<Acc, ferry::Checked> ? 0 : rounds));
}

} // namespace
} // namespace test::teams
