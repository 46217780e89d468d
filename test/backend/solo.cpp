// When a small loop runs on one thread, with a clock that the test sets.
#include "support/support.hpp"

#include <ferry/backend/cpu/solo.hpp>

namespace test {
namespace {

using ferry::detail::Nanoseconds;
using ferry::detail::Solo;

/// Loops on 16 threads that share their data: a run alone is slow if the loop before it had the team.
struct StepModel {
    static constexpr int threads = 16;
    static constexpr Nanoseconds onTeam = 3800;

    Nanoseconds warm;
    Nanoseconds cold = warm + 8000;
    Nanoseconds share = 2500; // most of it is for fetching
    Nanoseconds clock = 0;
    bool spread = true;
    bool kept = true; // the team
    ferry::detail::LoopCost costs[4]{};
    Nanoseconds heavier[4]{}; // alone
    Solo solo{};

    /// Says whether it was alone.
    bool run(int loop, Nanoseconds interruption = 0) {
        Nanoseconds const start = clock;
        bool const alone = Solo::wanted(costs[loop]);
        clock += (alone ? (spread ? cold : warm) + heavier[loop] : onTeam) + interruption;
        if (alone) {
            solo.noteAlone(costs[loop], threads, start, clock);
        } else {
            Solo::noteTeam(costs[loop], threads, start, clock, share, threads, kept);
        }
        spread = !alone;
        return alone;
    }

    /// Steps of seven runs, in which the first loop is the most frequent. Returns how many runs were alone.
    int steps(int count) {
        int alone = 0;
        for (int step = 0; step < count; ++step) {
            for (int const loop : {1, 0, 0, 2, 0, 0, 3}) {
                alone += run(loop) ? 1 : 0;
            }
        }
        return alone;
    }
};

TEST_CASE("loops that gain only when all run alone come to do so", "[core][shares]") {
    StepModel model{1000};
    model.steps(10);
    CHECK(model.steps(1000) == 7000);
}

TEST_CASE("a loop that loses a little stays alone where the others gain more", "[core][shares]") {
    StepModel model{1000};
    model.heavier[2] = 5000;
    model.steps(10);
    CHECK(model.steps(1000) == 7000);
}

TEST_CASE("a loop that loses much does not take those with it that have other data", "[core][shares]") {
    StepModel model{1000, 1000};
    model.heavier[2] = 40'000;
    model.steps(100);
    CHECK(model.steps(1000) == 6000);
}

TEST_CASE("loops that are slower alone go back to the team, and their trials cost little", "[core][shares]") {
    for (Nanoseconds const warm : {4500, 8000, 40'000}) {
        StepModel model{warm};
        constexpr int steps = 100'000;
        model.steps(steps);
        CHECK(model.clock < StepModel::onTeam * 7 * steps / 100 * 101);
    }
}

TEST_CASE("threads that are slow to wake do not leave loops alone that a team runs faster", "[core][shares]") {
    for (bool const kept : {true, false}) {
        StepModel model{kept ? 6000 : 9000};
        model.share = 1000;
        model.kept = kept;
        for (int run = 0; run < 4 * 8; ++run) {
            REQUIRE_FALSE(model.run(run % 4, 50 * ferry::detail::microsecond));
        }
        CHECK(model.steps(1) == 7);
        model.steps(100);
        CHECK(model.steps(100) == 0);
    }
}

TEST_CASE("loops that have failed try again later", "[core][shares]") {
    StepModel model{20'000};
    model.steps(100);
    model.warm = 1000;
    model.cold = 9000;
    CHECK(model.steps(100) == 0);
    model.clock += ferry::detail::oneSecond;
    model.steps(10);
    CHECK(model.steps(100) == 700);
}

TEST_CASE("one slow run brings the team at once, and not for long", "[core][shares]") {
    StepModel model{1000};
    model.steps(100);
    CHECK(model.run(2, 100 * ferry::detail::microsecond));
    CHECK_FALSE(model.run(2));
    model.steps(10);
    CHECK(model.steps(100) == 700);
}

TEST_CASE("a loop that now and then has much to do keeps its team for that", "[core][shares]") {
    StepModel model{1000, 1000};
    int alone = 0;
    for (int round = 0; round < 50; ++round) {
        model.steps(20);
        alone += model.run(2, 2 * ferry::detail::millisecond) ? 1 : 0;
    }
    CHECK(alone == 1);
}

TEST_CASE("a loop whose shares take twice as long as starting a team is never tried alone", "[core][shares]") {
    StepModel model{1000};
    model.share = 7000;
    CHECK(model.steps(100) == 0);
}

} // namespace
} // namespace test
