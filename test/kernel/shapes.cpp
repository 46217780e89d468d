// Whatever shape and variant a launch takes, its results are the same.
#include "support/support.hpp"

#include <ferry/numeric.hpp>

namespace test {
namespace {

/// More launches than any search for a shape takes.
constexpr int manyLaunches = 24;

template <int Rank>
struct CountVisit {
    FERRY_FN void operator()(Vec<Rank> const& position, Vec<Rank> const& origin, Span<int, Rank> visits) const {
        visits[position - origin] += 1;
    }
};

template <class Acc, int Rank>
void checkVisits(ferry::Range<Rank> const& range) {
    CAPTURE(range.begin, range.end);
    ferry::Queue<Acc> const queue;
    Vec<Rank> const origin = range.begin - 1;
    auto const visits = ferry::allocate<int>(queue, range.extent() + 2);
    ferry::fill(queue, visits, 0);
    for (int i = 0; i < manyLaunches; ++i) {
        ferry::forEach(queue, range, CountVisit<Rank>{}, origin, visits);
    }
    CHECK(allEqual(contents(queue, visits.subView(Vec<Rank>::all(1), range.extent())), manyLaunches));
    std::vector<int> const all = contents(queue, visits);
    CHECK(std::count(all.begin(), all.end(), 0) == visits.size() - range.size());
}

ACCELERATOR_TEST("each of many launches visits every position once", "[kernel]") {
    checkVisits<Acc, 1>({-7, 4100});
    checkVisits<Acc, 2>({{1, 3}, {11, 300}});
    checkVisits<Acc, 2>({{0, 0}, {333, 3}});
    checkVisits<Acc, 3>({{-2, 1, 1}, {5, 6, 134}});
    checkVisits<Acc, 5>({{0, 1, -1, 0, 2}, {3, 6, 6, 4, 5}});
}

/// Needs the sum of a table before it can use any entry again, so they all stay in registers.
struct CountAboveMean {
    static constexpr int entries = 96;

    FERRY_FN void operator()(Index i, Span<int> counts, Span<int const> table) const {
        int held[entries];
        int sum = 0;
        FERRY_UNROLL
        for (int k = 0; k < entries; ++k) {
            sum += held[k] = table(i + k);
        }
        int count = 0;
        FERRY_UNROLL
        for (int const value : held) {
            count += value * entries > sum ? 1 : 0;
        }
        counts(i) += count;
    }
};

ACCELERATOR_TEST("a kernel of many registers is given no larger blocks than it can have", "[kernel]") {
    constexpr int size = 800;
    ferry::Queue<Acc> const queue;
    auto const table = upload(queue, counting(size + CountAboveMean::entries));
    auto const counts = upload(queue, std::vector(size, 0));
    for (int i = 0; i < manyLaunches; ++i) {
        ferry::forEach(queue, size, CountAboveMean{}, counts, ferry::readOnly(table));
    }
    CHECK(allEqual(contents(queue, counts), manyLaunches * CountAboveMean::entries / 2));
}

struct MirrorAndAdd {
    FERRY_FN void operator()(Index i, Span<int> to, Span<int const> from) const {
        to[i] = from[from.size() - 1 - i] + 1;
    }
};

ACCELERATOR_TEST("each of a row of brief kernels and sums sees all that those before it wrote", "[kernel]") {
    int const rounds = onGpu<Acc> && !tooSlow<Acc>() ? 2000 : manyLaunches;
    ferry::Queue<Acc> const queue;
    for (Index const size : {300, 40'000}) {
        auto const a = upload(queue, std::vector(static_cast<std::size_t>(size), 0));
        auto const b = ferry::allocate<int>(queue, size);
        auto const sums = ferry::allocate<int>(queue, rounds);
        std::vector<int> expected;
        for (int round = 0; round < rounds; ++round) {
            ferry::forEach(queue, size, MirrorAndAdd{}, b, ferry::readOnly(a));
            ferry::forEach(queue, size, MirrorAndAdd{}, a, ferry::readOnly(b));
            ferry::reduce(queue, sums.subView(round, 1), a, 0);
            expected.push_back(2 * (round + 1) * static_cast<int>(size));
            if (round == manyLaunches) { // the search for a shape is then over
                queue.wait();
            }
        }
        CHECK(difference(contents(queue, sums), expected) == "none");
    }
}

/// Stores through one name and loads through the other. Under `restrict` the loop would be folded.
FERRY_FN inline void ping(Index i, Span<int> const& a, int const* b) {
    for (int round = 0; round < 3; ++round) {
        a(i) = b[i] + 1;
    }
}

struct Holder {
    int const* pointer;
};

struct PingSpans {
    FERRY_FN void operator()(Index i, Span<int> a, Span<int const> b) const { ping(i, a, b.data()); }
};
struct PingShifted {
    FERRY_FN void operator()(Index i, Span<int> a, Span<int const> b) const { ping(i, a, b.data() + 1); }
};
struct PingStruct {
    FERRY_FN void operator()(Index i, Span<int> a, Holder b) const { ping(i, a, b.pointer - 5); }
};
struct PingMember {
    Holder b;
    FERRY_FN void operator()(Index i, Span<int> a) const { ping(i, a, b.pointer); }
};
struct PingTable {
    FERRY_FN void operator()(Index i, Span<int> a, Span<Span<int> const> table) const { ping(i, a, table(0).data()); }
};
struct PingRawTable {
    FERRY_FN void operator()(Index i, Span<int> a, Span<int> const* table) const { ping(i, a, table->data()); }
};

template <class Acc>
void pingCaptured(ferry::Queue<Acc> const& queue, ferry::Array<int, 1, Acc> const& a,
                  ferry::Array<int const, 1, Acc> const& b) {
    ferry::forEach(queue, a.size(), [=] FERRY_FN(Index i) { ping(i, {a.data(), a.size()}, b.data()); });
}

ACCELERATOR_TEST("arguments may alias in any way", "[kernel]") {
    if constexpr (std::same_as<Acc, ferry::Checked>) {
        SKIP("Checked objects to bare pointers");
    } else {
        constexpr Index n = 2000;
        ferry::Queue<Acc> const queue;
        auto const all = upload(queue, std::vector(n + 1, 0));
        auto const a = all.subView(1, n);
        auto const table = upload(queue, std::vector{Span<int>(a.data(), n)});
        auto const check = [&](char const* way, auto const& launch) {
            CAPTURE(way);
            ferry::fill(queue, a, 0);
            for (int i = 0; i < manyLaunches; ++i) {
                launch();
            }
            CHECK(allEqual(contents(queue, a), 3 * manyLaunches));
        };
        check("twice", [&] { ferry::forEach(queue, n, PingSpans{}, a, ferry::readOnly(a)); });
        check("overlap", [&] { ferry::forEach(queue, n, PingShifted{}, a, all); });
        check("struct", [&] { ferry::forEach(queue, n, PingStruct{}, a, Holder{a.data() + 5}); });
        check("functor", [&] { ferry::forEach(queue, n, PingMember{{a.data()}}, a); });
        check("table", [&] { ferry::forEach(queue, n, PingTable{}, a, table); });
        check("raw table", [&] { ferry::forEach(queue, n, PingRawTable{}, a, table.data()); });
        check("captures", [&] { pingCaptured<Acc>(queue, a, a); });
    }
}

struct Body {
    float x, y, z, mass;
};

struct Drift {
    FERRY_FN void operator()(Index i, Span<Body> to, Span<Body const> from) const {
        Body body = from(i);
        body.x += body.mass;
        to(i) = body;
    }
};

ACCELERATOR_TEST("structs are moved whole at any alignment", "[kernel]") {
    constexpr Index n = 1000;
    ferry::Queue<Acc> const queue;
    for (Index const offset : {0, 1}) {
        auto const from = upload(queue, counting<float>(4 * n + 1));
        auto const to = ferry::allocate<Body>(queue, n);
        Span<Body const> const bodies(reinterpret_cast<Body const*>(from.data() + offset), n);
        auto const adopted = ferry::adopt(queue.device(), bodies.data(), n, ferry::keep);
        for (int i = 0; i < manyLaunches; ++i) {
            ferry::forEach(queue, n, Drift{}, to, adopted);
        }
        CHECK(contents(queue, to)[n - 1].x == static_cast<float>(2 * (4 * (n - 1) + offset) + 3));
    }
}

template <int Rank>
struct WeighPosition {
    FERRY_FN Index operator()(Vec<Rank> const& position) const {
        Index weight = 1;
        for (int d = 0; d < Rank; ++d) {
            weight = weight * 31 + position[d];
        }
        return weight * weight % 1009;
    }
};

ACCELERATOR_TEST("a reduction meets each position once, whatever its rows", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    for (Vec<3> const extent : {Vec{1, 1, 1}, Vec{3, 5, 7}, Vec{513, 1, 1}, Vec{2, 70001, 3}, Vec{9, 2, 70001}}) {
        if (smallOnly() && extent.product() > 500000) {
            continue;
        }
        Index expected = 5;
        for (Index n = 0; n < extent.product(); ++n) {
            expected += WeighPosition<3>{}({n / extent[2] / extent[1], n / extent[2] % extent[1], n % extent[2]});
        }
        CAPTURE(extent);
        for (int again = 0; again < 2; ++again) { // the second finds the first's scratch memory
            CHECK(ferry::transformReduce(queue, extent, Index{5}, ferry::Plus{}, WeighPosition<3>{}) == expected);
        }
    }
}

} // namespace
} // namespace test
