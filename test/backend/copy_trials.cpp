// A CPU times the two copies of a loop against each other. The choice is tested with made-up times.
#include "support/support.hpp"

#include <ferry/numeric.hpp>

#include <array>
#include <cfenv>

#if defined(__x86_64__) && defined(__GLIBC__)
#include <fpu_control.h>
#endif

namespace test::copyTrials {

using ferry::Serial;
using ferry::detail::Tuning;
using ferry::detail::cpu::CopyTrials;
using ferry::detail::cpu::Inward;
using ferry::detail::cpu::Plan;
using ferry::detail::cpu::RivalTrials;
using ferry::detail::cpu::Way;
using ferry::detail::cpu::Ways;

TEST_CASE("FERRY_TUNING takes three words", "[core][trials]") {
    using ferry::detail::parseTuning;
    CHECK(parseTuning(nullptr) == Tuning::on);
    CHECK(parseTuning("off") == Tuning::off);
    CHECK(parseTuning("show") == Tuning::show);
    REQUIRE_REFUSED(parseTuning("0"), invalidArgument, "FERRY_TUNING", "'0'", "off");
}

inline bool agree() {
    return true;
}

struct Launches {
    Launches() {
        if (ferry::detail::tuning() == Tuning::off) {
            SKIP("FERRY_TUNING is off");
        }
    }

    /// Has `count` launches in which the copies would take so long, and says how many chose the general one.
    int run(int count, Index second, Index general) {
        int chosen = 0;
        for (int i = 0; i < count; ++i) {
            Plan const plan = trials.plan(agree);
            chosen += plan.second ? 0 : 1;
            if (plan.trial != nullptr) {
                ++tried;
                plan.trial->vote(second, general);
            }
        }
        return chosen;
    }

    CopyTrials trials;
    int tried = 0;
};

TEST_CASE_METHOD(Launches, "a loop begins in its second copy, and is seldom tried", "[core][trials]") {
    CHECK(run(1, 8000, 1000) == 0);
    CHECK(tried == 0);
    CHECK(run(6399, 1000, 1000) == 0);
    CHECK(tried == 6 + 6400 / 61);
}

TEST_CASE_METHOD(Launches, "a loop moves to its general copy where that is faster", "[core][trials]") {
    SECTION("by far") {
        CHECK(run(1000, 8000, 1000) == 998);
    }
    SECTION("by a tenth") {
        run(20, 1111, 1000);
        CHECK(run(1000, 1111, 1000) == 1000);
    }
    SECTION("but not by noise") {
        CHECK(run(1000, 1030, 1000) == 0);
    }
}

TEST_CASE_METHOD(Launches, "the choice of a copy follows the data", "[core][trials]") {
    run(1000, 8000, 1000);
    CHECK(run(1000, 1000, 8000) < 70);
    CHECK(run(1000, 8000, 1000) > 930);
}

TEST_CASE_METHOD(Launches, "an interrupted trial does not cost a loop its second copy", "[core][trials]") {
    run(121, 1000, 4000);
    int const before = tried;
    CHECK(run(1, 4'000'000'000, 4000) == 0);
    CHECK(tried == before + 1);
    CHECK(run(200, 1000, 4000) == 0);
}

TEST_CASE("the votes of all pieces count", "[core][trials]") {
    for (int const forGeneral : {3, 7}) {
        CopyTrials trials;
        for (int piece = 0; piece < 10; ++piece) {
            piece < forGeneral ? trials.vote(3000, 1000) : trials.vote(1000, 3000);
        }
        CHECK(trials.plan(agree).second == (forGeneral == 3));
    }
}

TEST_CASE("a trial runs each position once and in order, and few in the other copy", "[core][trials]") {
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        CopyTrials trials;
        Index const first = between(random, 0, 1000);
        Index const size = between(random, 1, Index{2} << between(random, 0, 40));
        Index const width = round % 3 == 0 ? 8192 : 1;
        Plan const plan{round % 2 == 0, static_cast<unsigned>(round), &trials};
        CAPTURE(first, size, width, round);
        ferry::detail::cpu::Stretch<true> part(plan, first, first + size, width);
        Index done = 0;
        Index inOther = 0;
        do {
            REQUIRE(part.first == first + done);
            REQUIRE(part.first < part.last);
            done += part.last - part.first;
            inOther += part.second == plan.second ? 0 : part.last - part.first;
        } while (part.next());
        REQUIRE(done == size);
        REQUIRE((size < 4 || (inOther > 0 && inOther <= std::min(size / 4, std::max<Index>(size / 64, 1024)))));
    }
}

TEST_CASE("pieces that are too short to cut take turns in the copies", "[core][trials]") {
    CopyTrials trials;
    for (int piece = 0; piece < 12; ++piece) {
        ferry::detail::cpu::Stretch<true> part({piece < 6, 1, &trials}, 10, 11 + piece % 3, 1);
        CHECK(part.second == (piece % 2 == 0));
        CHECK(!part.next());
    }
    CopyTrials slowSecond;
    slowSecond.unpaired = 1000 * ferry::detail::oneSecond;
    ferry::detail::cpu::Stretch<true>({true, 1, &slowSecond}, 0, 1, 1).next();
    CHECK(!slowSecond.plan(agree).second);
}

TEST_CASE_METHOD(Launches, "copies that may round differently have no trials", "[core][trials]") {
    for (int launch = 0; launch < 200; ++launch) {
        REQUIRE(trials.plan([] { return false; }).trial == nullptr);
    }
    CHECK((ferry::detail::cpu::roundsAsWritten<Launches>() || !FERRY_DETAIL_TRIES_COPIES));
}

/// Of the general copy, the usual way, and each rival.
using EachWay = std::array<Index, 4>;

/// For a kernel that would take such `times`. Says in which way it ran.
inline std::size_t launchOnce(RivalTrials& rivals, CopyTrials& copies, Ways const& ways, EachWay const& times) {
    auto const numberOf = [&](Way way) -> std::size_t { return way == ways.usual ? 1 : way == ways.rivals[0] ? 2 : 3; };
    Plan plan{};
    auto const choice = rivals.plan(plan, ways, copies, agree);
    std::size_t const second = numberOf(choice.way);
    std::size_t const other = choice.triesRival ? numberOf(choice.rival) : 0;
    if (plan.trial != nullptr) {
        plan.trial->vote(times.at(second), times.at(other));
    }
    return plan.second ? second : other;
}

/// How many of 1000 launches run in each way.
inline EachWay launchesByWay(Ways const& ways, EachWay const& times) {
    CopyTrials copies;
    RivalTrials rivals;
    EachWay counts{};
    for (int launch = 0; launch < 1000; ++launch) {
        ++counts.at(launchOnce(rivals, copies, ways, times));
    }
    return counts;
}

TEST_CASE_METHOD(Launches, "a loop with an interior or with short rows finds its fastest copy", "[core][trials]") {
    for (Ways const& ways : {Ways(2, 100, true, Inward::ifFaster), Ways(2, 5, true, Inward::never)}) {
        EachWay times{1000, 2000, 4000, 8000};
        auto* const end = times.data() + 2 + ways.count;
        do {
            CAPTURE(ways.count, times);
            auto const fastest = static_cast<std::size_t>(std::min_element(times.data(), end) - times.data());
            CHECK(launchesByWay(ways, times).at(fastest) > 960);
        } while (std::next_permutation(times.data(), end));
        CHECK(launchesByWay(ways, {1000, 1000, 1000, 1000})[1] == 1000);
    }
}

TEST_CASE_METHOD(Launches, "launches with other rivals learn nothing from each other", "[core][trials]") {
    CopyTrials copies;
    RivalTrials rivals;
    Ways const strip(2, 4, true, Inward::never);
    Ways const band(2, 1000, true, Inward::ifFaster);
    std::array<int, 2> usual{};
    for (std::size_t launch = 0; launch < 400; ++launch) {
        Ways const& ways = launch % 2 == 0 ? strip : band;
        Plan plan{};
        auto const choice = rivals.plan(plan, ways, copies, agree);
        if (plan.trial != nullptr) {
            plan.trial->vote(2000, choice.triesRival && launch % 2 == 0 ? 1000 : 4000);
        }
        usual.at(launch % 2) += plan.second && choice.way == ways.usual ? 1 : 0;
    }
    CHECK(usual[0] < 10);
    CHECK(usual[1] == 200);
    CHECK(band.kind() != Ways(2, 1000, true, Inward::never).kind());
}

TEST_CASE_METHOD(Launches, "each move is shown once, and names the copy that then runs", "[core][trials]") {
    CopyTrials copies;
    RivalTrials rivals;
    Ways const ways(2, 5, true, Inward::never);
    auto const movesWith = [&](EachWay const& times) {
        std::array<char, 1000> text{};
        std::FILE* const out = fmemopen(text.data(), text.size(), "w");
        for (int launch = 0; launch < 3000; ++launch) {
            launchOnce(rivals, copies, ways, times);
            rivals.showMove(out, ways, copies, {}, 35);
        }
        std::fclose(out);
        std::string const all = text.data();
        return all.empty() ? all : all.substr(all.find(" over 35 positions: ") + 20);
    };
    CHECK(movesWith({8000, 4000, 4000, 4000}).empty());
    CHECK(movesWith({8000, 4000, 4000, 1000}).starts_with("the wide copy; "));
    CHECK(movesWith({8000, 4000, 2000, 1000}).empty());
    CHECK(movesWith({8000, 4000, 8000, 1000}).empty());
    CHECK(movesWith({8000, 4000, 8000, 5000}) == "the second copy again\n");
    CHECK(movesWith({1000, 4000, 8000, 5000}).starts_with("the general copy; "));
}

TEST_CASE("only short rows try other vectors, and wide ones only where those may run", "[core][trials]") {
    using enum Way;
    auto const all = [](int rank, Index length, bool mayBeWide, Inward inward = Inward::never) {
        Ways const ways(rank, length, mayBeWide, inward);
        std::vector<Way> found{ways.usual};
        std::copy_n(ways.rivals, ways.count, std::back_inserter(found));
        return found;
    };
    CHECK(all(2, 1, true) == std::vector<Way>{scalar});
    CHECK(all(2, 3, true) == std::vector{scalar, vectors});
    CHECK(all(5, 5, true) == std::vector{scalar, vectors, wide});
    CHECK(all(5, 5, false) == std::vector{scalar, vectors});
    CHECK(all(3, 7, true) == std::vector{vectors, wide, scalar});
    CHECK(all(3, 8, true) == std::vector{wide, vectors});
    CHECK(all(3, 8, false) == std::vector<Way>{vectors});
    CHECK(all(3, 16, true) == std::vector<Way>{wide});
    CHECK(all(1, 5, true) == std::vector<Way>{vectors});
    CHECK(all(2, 32, true, Inward::ifFaster) == std::vector{wide, inside});
    CHECK(all(2, 32, true, Inward::always) == std::vector<Way>{inside});
}

/// Divides by zero if both sides are worked out.
struct Limiter {
    float operator()(float left, float right) const {
        return left * right > 0 ? left * right / (left + right) : 0.5F * left;
    }
};

/// One position at a time, where no vectoriser sees it.
__attribute__((noinline)) inline float limited(float left, float right) {
    float const volatile product = left * right;
    return product > 0 ? product / (left + right) : 0.5F * left;
}

/// Runs the limiter 70 times in each way that has a second copy, on the sum of its earlier results.
template <class Acc>
void checkLimiters(ferry::Queue<Acc> const& queue, Vec<2> const& extent = {53, 101}) {
    constexpr int launches = 70;
    std::mt19937 random(2);
    std::vector<float> slopes;
    while (std::ssize(slopes) <= extent.product()) {
        slopes.push_back(static_cast<float>(between(random, -3, 3)));
    }
    std::vector<float> wanted(extent.product());
    for (int step = 0; step < launches; ++step) {
        for (std::size_t i = 0; i < wanted.size(); ++i) {
            wanted[i] += limited(slopes[i], slopes[i + 1]);
        }
    }
    auto const all = upload(queue, slopes);
    auto const shifted = upload(queue, std::vector(slopes.begin() + 1, slopes.end()));
    auto const left = all.subView(0, extent.product()).reshape(extent);
    auto const right = shifted.reshape(extent);
    auto const sums = ferry::allocate<float>(queue, extent);
    auto const check = [&](auto const& step) {
        ferry::fill(queue, sums, 0);
        for (int i = 0; i < launches; ++i) {
            step();
        }
        CHECK(difference(contents(queue, sums), wanted) == "none");
    };
    auto const separate = [](Vec<2> at, Span<float, 2> to, Span<float, 2> l, Span<float, 2> r) {
        to[at] += Limiter{}(l[at], r[at]);
    };
    auto const narrow = [to = sums.data(), from = all.data()](Index i) { to[i] += Limiter{}(from[i], from[i + 1]); };
    auto const added = [](float sum, float l, float r) { return sum + Limiter{}(l, r); };
    check([&] { ferry::forEach(queue, extent, separate, sums, left, right); });
    check([&] { ferry::forEach(queue, extent.product(), narrow); });
    check([&] { ferry::transform(queue, sums, added, sums, left, right); });
}

ACCELERATOR_TEST("conditions give the same bits in both copies, and in trials", "[kernel][trials]") {
    if constexpr (std::same_as<typename Acc::Executor, ferry::backend::HostExecutor>) {
        for (Index const length : {3, 5, 7, 11, 101}) {
            checkLimiters(ferry::Queue<Acc>{}, {5353 / length, length});
        }
    } else {
        SKIP("this accelerator has other loops");
    }
}

TEST_CASE("arithmetic that a kernel's condition rules out does not trap", "[core][trials]") {
    std::feclearexcept(FE_ALL_EXCEPT);
    if (!FERRY_DETAIL_SPECULATES || feenableexcept(FE_DIVBYZERO) == -1) {
        SKIP("this build never works out both sides of a condition");
    }
    checkLimiters(ferry::Queue<Serial>{ferry::Device<Serial>{}, ferry::blocking});
    fedisableexcept(FE_DIVBYZERO);
    CHECK(std::fetestexcept(FE_DIVBYZERO) == 0);
}

#if defined(__x86_64__) && defined(__GLIBC__)
TEST_CASE("traps for long double alone rule out the second copy too", "[core][trials]") {
    fpu_control_t before = 0;
    _FPU_GETCW(before);
    std::feclearexcept(FE_ALL_EXCEPT);
    fpu_control_t const trapping = before & ~_FPU_MASK_ZM;
    _FPU_SETCW(trapping);
    bool const suits = ferry::detail::cpu::suitsNarrowLoop(0, 10);
    _FPU_SETCW(before);
    CHECK(!suits);
    CHECK(ferry::detail::cpu::suitsNarrowLoop(0, 10));
}
#endif

} // namespace test::copyTrials
