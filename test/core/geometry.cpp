#include "support/support.hpp"

namespace test {
namespace {

using ferry::detail::Box;

static_assert(std::is_trivially_copyable_v<Span<float, 3>>);
static_assert(Vec{2, 3} * 2 + Vec{1, 1} == Vec{5, 7} && Vec{7} - 2 == 5 &&
              ferry::ceilDiv(Vec{33, 64}, 32) == Vec{2, 2});
static_assert(std::is_same_v<ferry::PinnedMemory<ferry::Tbb>, ferry::HostMemory>);
static_assert(ferry::zeroCopy<ferry::OpenMp, ferry::PinnedMemory<ferry::Cuda>> == ferry::Reach::always);
static_assert(ferry::zeroCopy<ferry::Cuda, ferry::PinnedMemory<ferry::Cuda>> == ferry::Reach::never);
static_assert(ferry::zeroCopy<ferry::Cuda, ferry::DeviceMemory<ferry::Cuda>> == ferry::Reach::perDevice);
static_assert(ferry::zeroCopy<ferry::Cuda, ferry::ManagedMemory<ferry::Hip>> == ferry::Reach::never);
static_assert(ferry::zeroCopy<ferry::Serial, ferry::DeviceMemory<ferry::Checked>> == ferry::Reach::never);

std::vector<std::byte*> bytesOf(Box const& box) {
    std::vector<std::byte*> bytes;
    for (Index n = 0; n < box.bytes(); ++n) {
        bytes.push_back(box.row(n / box.rowBytes) + n % box.rowBytes);
    }
    return bytes;
}

Box randomBox(std::mt19937& random, std::byte* middle) {
    Box box{middle + between(random, -40, 40), between(random, 1, 5), static_cast<int>(between(random, 0, 3))};
    for (int d = 0; d < box.rank; ++d) {
        box.extent[d] = between(random, 1, 4);
        box.stride[d] = between(random, -2, 6) * 6 + between(random, 0, 1);
    }
    return box;
}

TEST_CASE("boxes overlap exactly where they share a byte", "[core]") {
    std::mt19937 random(1);
    std::vector<std::byte> memory(2000);
    int wrong = 0;
    int meetings = 0;
    for (int round = 0; round < 5000; ++round) {
        Box const a = randomBox(random, &memory[1000]);
        Box const b = randomBox(random, &memory[1000]);
        auto const inA = bytesOf(a);
        auto const inB = bytesOf(b);
        bool const meet = std::find_first_of(inA.begin(), inA.end(), inB.begin(), inB.end()) != inA.end();
        meetings += meet ? 1 : 0;
        wrong += meet != ferry::detail::overlap(a, b) ? 1 : 0;
    }
    CHECK(wrong == 0);
    CHECK(meetings > 500);
}

TEST_CASE("collapsing and cutting a box keep its bytes and their order", "[core]") {
    std::mt19937 random(2);
    std::vector<std::byte> memory(2000);
    for (int round = 0; round < 500; ++round) {
        Box const box = randomBox(random, &memory[1000]);
        Index const limit = between(random, 1, 40);
        ferry::detail::Pieces const pieces(box, limit);
        std::vector<std::byte*> joined;
        bool fit = true;
        for (Index n = 0; n < pieces.count(); ++n) {
            auto const part = bytesOf(pieces.piece(box, n));
            fit = fit && std::ssize(part) <= limit;
            joined.insert(joined.end(), part.begin(), part.end());
        }
        REQUIRE(fit);
        REQUIRE(joined == bytesOf(box));
        REQUIRE(bytesOf(ferry::detail::collapsed(box)) == joined);
    }
}

TEST_CASE("a Span knows its layout", "[core]") {
    auto values = counting(24);
    Span<int, 2> const pitched(values.data(), {3, 2}, {8, 1});
    auto const [rows, columns] = pitched.extent();
    CHECK(rows == 3);
    CHECK(columns == 2);
    CHECK(pitched.size() == 6);
    CHECK(pitched(2, 1) == 17);
    CHECK(!pitched.contiguous());
    CHECK(Span<int, 2>(values.data(), {1, 2}, {8, 1}).contiguous());
    CHECK(pitched.contains({2, 1}));
    CHECK(!pitched.contains({3, 0}));
    CHECK(!pitched.contains({0, -1}));
}

TEST_CASE("accelerators are chosen by name", "[core]") {
    using List = boost::mp11::mp_list<ferry::Checked, ferry::Serial>;
    auto const nameOf = [](auto acc) { return std::string(acc.name); };
    CHECK(ferry::withAccelerator<List>("CHECKED", nameOf) == "checked");
    CHECK(ferry::withAccelerator<List>("Auto", nameOf) == "serial");
    REQUIRE_REFUSED(ferry::withAccelerator<List>("sycl", nameOf), invalidArgument, "sycl", "checked, serial");
    std::string all;
    ferry::forEachAccelerator<List>([&](auto acc) { all += nameOf(acc); });
    CHECK(all == "checkedserial");
}

TEST_CASE("an accelerator that is not linked has no devices", "[core]") {
    using Absent = std::conditional_t<std::is_same_v<ferry::DefaultAccelerator, ferry::Hip>, ferry::Cuda, ferry::Hip>;
    CHECK(ferry::devices<Absent>().empty());
    REQUIRE_REFUSED(ferry::Queue<Absent>{}, noDevice, Absent::name);
}

} // namespace
} // namespace test
