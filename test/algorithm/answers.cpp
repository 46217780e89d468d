// Inputs on which an algorithm could go wrong without a word: NaN, bad comparators, long sums and awkward types.
#include "support/support.hpp"

#include <ferry/algorithm.hpp>

#include <cmath>
#include <cstring>

namespace test {
namespace {

std::vector<std::uint32_t> bitsOf(std::vector<float> const& values) {
    std::vector<std::uint32_t> bits(values.size());
    std::memcpy(bits.data(), values.data(), values.size() * sizeof(float));
    return bits;
}

std::vector<float> withSpecialValues(Index size) {
    std::mt19937 random(5);
    float const special[] = {NAN, -NAN, std::nanf("7"), 0.0F, -0.0F, INFINITY, -INFINITY, 1e-42F};
    std::vector<float> values;
    for (Index i = 0; i < size; ++i) {
        Index const choice = between(random, 0, 40);
        values.push_back(choice < 8 ? special[choice] : static_cast<float>(between(random, -999, 999)) / 8);
    }
    return values;
}

template <class Acc, class Compare>
void checkOrderWithNaN(ferry::Queue<Acc> const& queue, Index size, Compare compare) {
    auto const values = withSpecialValues(size);
    auto const rank = [&](int i) { return std::isnan(values[i]) ? 2e300 : std::fmin(double{values[i]}, 1e300); };
    auto order = counting(size);
    std::sort(order.begin(), order.end(),
              [&](int a, int b) { return rank(a) == rank(b) ? a < b : compare(rank(a), rank(b)); });
    std::vector<float> sorted;
    for (int const i : order) {
        sorted.push_back(values[i]);
    }
    auto const keys = upload(queue, values);
    auto const positions = upload(queue, counting(size));
    ferry::sortByKey(queue, keys, positions, compare);
    REQUIRE(difference(contents(queue, positions), order) == "none");
    REQUIRE(difference(bitsOf(contents(queue, keys)), bitsOf(sorted)) == "none");
}

ACCELERATOR_TEST("sorts put every NaN above every number, and keep its bits", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    for (Index const size : {9, 100'003}) {
        checkOrderWithNaN(queue, size, ferry::Less{});
        checkOrderWithNaN(queue, size, ferry::Greater{});
    }
}

/// Answers at random where `noise` is not 0, and differently each time.
struct Fickle {
    Span<unsigned> calls;
    unsigned noise;

    FERRY_FN bool operator()(int a, int b) const {
        unsigned const roll = (ferry::atomicAdd(calls[0], 1U) * 2654435761U) >> 16U;
        return noise != 0 && roll % noise == 0 ? b <= a : a < b;
    }
};

template <class Acc>
struct FickleWith {
    ferry::DeviceBuffer<unsigned, 1, Acc> calls;
    unsigned noise;
    auto kernelArgument(auto convert) const { return Fickle{convert(calls), noise}; }
};

ACCELERATOR_TEST("no comparator makes a sort lose an element", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    for (unsigned const noise : {0U, 1U, 2U, 50U, 20'000U}) {
        CAPTURE(noise);
        auto values = counting(20'011);
        std::shuffle(values.begin(), values.end(), std::mt19937(noise));
        auto const keys = upload(queue, values);
        ferry::sort(queue, keys, FickleWith<Acc>{upload(queue, std::vector{0U}), noise});
        values = contents(queue, keys);
        if (noise != 0) {
            std::sort(values.begin(), values.end());
        }
        REQUIRE(difference(values, counting(20'011)) == "none");
    }
}

ACCELERATOR_TEST("Minimum and Maximum prefer a number to NaN", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    std::vector<double> values(10'000, NAN);
    values[17] = 9;
    values[9000] = 2;
    auto const device = upload(queue, values);
    CHECK(ferry::reduce(queue, device, -HUGE_VAL, ferry::Maximum{}) == 9);
    CHECK(ferry::reduce(queue, device, double{NAN}, ferry::reproducible(ferry::Minimum{})) == 2);
    ferry::inclusiveScan(queue, device, device, ferry::Minimum{});
    values = contents(queue, device);
    CHECK(std::isnan(values[16]));
    CHECK(values[8999] == 9);
    CHECK(values[9999] == 2);
}

struct ElementOf {
    FERRY_FN float operator()(Vec<3> const& at, Span<float const, 3> values) const { return values[at]; }
};

ACCELERATOR_TEST("sums and extremes of floats take each term once, for rows of any length", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    std::mt19937 random(6);
    for (int round = 0; round < 48; ++round) {
        Index const many = round < 38 ? round - 29 : between(random, 10, 130); // the length where rows are many
        Vec const box{between(random, 1, 9), between(random, 1, round < 30 ? 7 : 700 / (1 + many / 10)),
                      round < 30 ? between(random, 1, round % 2 == 0 ? 70 : 700) : many};
        std::vector<float> values(static_cast<std::size_t>(box.product()));
        std::generate(values.begin(), values.end(), [&] { return static_cast<float>(between(random, -90, 90)); });
        auto const device = ferry::allocate<float>(queue, box);
        auto const reduced = [&](float init, auto op) {
            ferry::memcpy(queue, device, ferry::view(values.data(), box));
            return ferry::transformReduce(queue, box, init, op, ElementOf{}, device);
        };
        CAPTURE(box);
        REQUIRE(reduced(1, ferry::Plus{}) == std::accumulate(values.begin(), values.end(), 1.0F));
        float least = 1000;
        for (float& value : values) { // a few numbers among NaNs
            value = between(random, 0, round * 10) == 0 || &value == &values.back() ? value : NAN;
            least = value < least ? value : least;
        }
        REQUIRE(reduced(NAN, ferry::Minimum{}) == least);
        std::transform(values.begin(), values.end(), values.begin(), std::negate{});
        REQUIRE(reduced(NAN, ferry::Maximum{}) == -least);
        std::fill(values.begin(), values.end(), NAN);
        REQUIRE(std::isnan(reduced(NAN, ferry::Maximum{})));
    }
}

/// Word k of term n is n + k, and sums wrap around.
template <int Count>
struct Tally {
    std::uint32_t words[Count];

    FERRY_FN Tally operator+(Tally other) const {
        for (int k = 0; k < Count; ++k) {
            other.words[k] += words[k];
        }
        return other;
    }

    struct OfPosition {
        template <int Rank>
        FERRY_FN Tally operator()(Vec<Rank> const& at, Vec<Rank> const& box) const {
            Tally term{};
            auto next = static_cast<std::uint32_t>(Rank == 1 ? at[0] : at[0] * box[Rank - 1] + at[Rank - 1]);
            for (std::uint32_t& word : term.words) {
                word = next++;
            }
            return term;
        }
    };
};

template <int Count, class Acc, int Rank>
void checkTally(ferry::Queue<Acc> const& queue, Vec<Rank> const& box) {
    CAPTURE(Count, box);
    Index const size = box.product();
    Tally<Count> init{};
    std::vector<std::uint32_t> expected;
    for (int k = 0; k < Count; ++k) {
        init.words[k] = 7;
        expected.push_back(static_cast<std::uint32_t>(7 + size * (size - 1) / 2 + size * k));
    }
    auto const total =
        ferry::transformReduce(queue, box, init, ferry::Plus{}, typename Tally<Count>::OfPosition{}, box);
    REQUIRE(std::vector(std::begin(total.words), std::end(total.words)) == expected);
}

ACCELERATOR_TEST("sums of structs take each term and init once, however few fill a wave or a block", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    for (Index const size : {1, 2, 31, 33, 65, 255, 257, 513, 1025, 9001, onGpu<Acc> ? 1'200'007 : 3}) {
        checkTally<10>(queue, Vec{size});
        checkTally<32>(queue, Vec{size % 7 + 1, size});
    }
}

template <class T>
struct Constant {
    T value;
    FERRY_FN T operator()(Index /*i*/) const { return value; }
};

ACCELERATOR_TEST("long sums and running totals of floats stay accurate", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    Index const size = smallOnly() ? 1'000'000 : 20'000'000;
    double const exact = double{0.1F} * static_cast<double>(size);
    using C = ferry::Complex<float>;
    CHECK(std::abs(ferry::transformReduce(queue, size, C{0}, ferry::Plus{}, Constant<C>{0.1F}).re / exact - 1) < 2e-5);
    auto const tenths = ferry::allocate<float>(queue, size);
    ferry::fill(queue, tenths, 0.1F);
    CHECK(std::abs(ferry::reduce(queue, tenths, 0.0F) / exact - 1) < 2e-5);
    ferry::exclusiveScan(queue, tenths, tenths, 0.1F);
    CHECK(std::abs(contents(queue, tenths.subView(size - 1, 1))[0] / exact - 1) < 2e-4);
}

/// No default constructor, no assignment and no address.
template <std::size_t Words, std::size_t Alignment>
struct alignas(Alignment) Awkward {
    FERRY_FN explicit Awkward(int value) : first(value), rest{} { rest[Words - 1] = -value; }
    void operator&() const = delete; // NOLINT(google-runtime-operator)

    FERRY_FN Awkward operator+(Awkward const& other) const { return Awkward(first - other.rest[Words - 1]); }
    FERRY_FN bool operator<(Awkward const& other) const { return first % 7 < other.first % 7; }

    int const first;
    int rest[Words];
};

template <class T>
struct Make {
    FERRY_FN T operator()(int value) const { return T(value); }
};

struct First {
    FERRY_FN int operator()(auto const& value) const { return value.first; }
};

struct FirstIsEven {
    FERRY_FN bool operator()(auto const& value) const { return value.first % 2 == 0; }
};

template <class T, class Acc>
void checkEveryAlgorithm(ferry::Queue<Acc> const& queue, int size) {
    auto const numbers = upload(queue, counting(size));
    auto const firsts = [&](auto const& view) {
        auto const result = ferry::allocate<int>(queue, view.size());
        ferry::transform(queue, result, First{}, view);
        return contents(queue, result);
    };
    auto const values = ferry::allocate<T>(queue, size);
    auto const other = ferry::allocate<T>(queue, size);
    ferry::transform(queue, values, Make<T>{}, numbers);
    CHECK(ferry::reduce(queue, values, T(5)).first == 5 + size * (size - 1) / 2);

    auto expected = counting(size);
    std::exclusive_scan(expected.begin(), expected.end(), expected.begin(), 3);
    ferry::exclusiveScan(queue, other, values, T(3));
    CHECK(difference(firsts(other), expected) == "none");

    expected = counting(size);
    std::erase_if(expected, [](int value) { return value % 2 != 0; });
    CHECK(difference(firsts(other.subView(0, ferry::copyIf(queue, other, values, FirstIsEven{}))), expected) == "none");

    expected = counting(size);
    std::sort(expected.begin(), expected.end(), [](int a, int b) { return std::pair(a % 7, a) < std::pair(b % 7, b); });
    ferry::transform(queue, other, Make<T>{}, numbers);
    ferry::sortByKey(queue, values, other);
    CHECK(difference(firsts(values), expected) == "none");
    CHECK(difference(firsts(other), expected) == "none");
}

ACCELERATOR_TEST("any trivially copyable type works, however large and whatever its constructors", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    checkEveryAlgorithm<Awkward<1, 4>>(queue, 9001);
#ifdef FERRY_TEST_UNOPTIMISED_GPU // PTX cannot pass a value of greater alignment to a function that is not inlined
    checkEveryAlgorithm<Awkward<1030, 128>>(queue, 4500);
#else
    checkEveryAlgorithm<Awkward<1030, 512>>(queue, 4500);
#endif
}

struct ByTable {
    Span<int const> table;
    FERRY_FN bool operator()(int i) const { return table[i] > 0; }
    FERRY_FN int operator()(int i, int j) const { return table[i] < table[j] ? j : i; }
};

template <class Acc>
struct Table {
    ferry::DeviceBuffer<int, 1, Acc> table;
    auto kernelArgument(auto convert) const { return ByTable{convert(ferry::readOnly(table))}; }
};

ACCELERATOR_TEST("predicates and operations are converted like kernels, and keep their buffers", "[algorithm]") {
    ferry::Queue<Acc> const queue;
    auto const positions = upload(queue, counting(4));
    auto const kept = upload(queue, std::vector(4, -1));
    auto const count = ferry::allocate<int>(queue, 1);
    auto const table = [&] { return Table<Acc>{upload(queue, std::vector{3, 0, 8, 1})}; };
    ferry::copyIf(queue, kept, count, positions, table());
    CHECK(contents(queue, kept) == std::vector{0, 2, 3, -1});
    CHECK(ferry::reduce(queue, positions, 1, ferry::reproducible(table())) == 2);
    ferry::inclusiveScan(queue, kept, positions, table());
    CHECK(contents(queue, kept) == std::vector{0, 0, 2, 2});
    REQUIRE_REFUSED(ferry::exclusiveScan(queue, kept, positions, 0.5), invalidArgument, "0.5");
    REQUIRE_REFUSED(ferry::reduce(queue, count, positions, Index{1} << 40), invalidArgument, "does not fit");
}

} // namespace
} // namespace test
