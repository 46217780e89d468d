#include "support/support.hpp"

namespace test {
namespace {

template <class Acc, int Rank>
void checkImageCopies(Vec<Rank> const& extent, ferry::Queue<Acc> const& queue) {
    CAPTURE(ferry::detail::AnyVec(extent).text());
    auto const first = ferry::allocateImage<int>(queue.device(), extent);
    auto const second = ferry::allocateImage<int>(queue.device(), extent);
    auto const foreign = ferry::allocateImage<int>(ferry::devices<ferry::Checked>()[1], extent);
    auto const buffer = ferry::allocate<int>(queue, extent);
    std::vector<int> source(static_cast<std::size_t>(extent.product()));
    std::vector<int> result(source.size());
    ferry::fill(queue, second, -1);
    Index const copies = ferry::counters().copies;
    Gate const gate(queue);
    ferry::hostTask(queue, [](Span<int> all) { std::iota(all.begin(), all.end(), 0); }, source);
    ferry::memcpy(queue, first, ferry::view(source.data(), extent));
    ferry::memcpy(queue, second, first);
    ferry::memcpy(queue, buffer, second);
    ferry::fill(queue, first, -1);
    ferry::memcpy(queue, first, buffer);
    ferry::memcpy(queue, foreign, first);
    ferry::fill(queue, second, -1);
    ferry::memcpy(queue, second, foreign);
    ferry::memcpy(queue, ferry::view(result.data(), extent), second);
    auto const end = queue.record();
    CHECK(!end.done());
    CHECK(allEqual(result, 0));
    CHECK(ferry::counters().copies - copies == 7);
    gate.open();
    end.wait();
    CHECK(difference(result, counting(extent.product())) == "none");

    Vec<Rank> const box = extent - 2;
    Vec<Rank> const one = Vec<Rank>::all(1);
    auto const expected = contents(queue, buffer.subView(one, box));
    ferry::memcpy(queue, first.subView(one * 2, box), second.subView(one, box));
    ferry::memcpy(queue, buffer.subView({}, box), first.subView(one * 2, box));
    CHECK(difference(contents(queue, buffer.subView({}, box)), expected) == "none");
    CHECK(difference(contents(ferry::Queue<ferry::Serial>{}, first.subView(one * 2, box)), expected) == "none");
    CHECK(contents(queue, first.subView(one, one))[0] == expected[0]);
}

ACCELERATOR_TEST("image copies of every rank and direction are in queue order", "[image]") {
    ferry::Queue<Acc> const queue;
    checkImageCopies(Vec{1000}, queue);
    checkImageCopies(Vec{9, 13}, queue);
    checkImageCopies(Vec{700, 600}, queue);
    checkImageCopies(Vec{5, 6, 7}, queue);
}

struct Stamp {
    FERRY_FN void operator()(Index i, ferry::ImageSpan<int, 1> image, int value) const { image.write(i, value); }
};

ACCELERATOR_TEST("a rank-1 image copy follows a kernel, in a graph too", "[image]") {
    ferry::Queue<Acc> const queue;
    auto const to = ferry::allocateImage<int>(queue.device(), 30'000);
    for (int round = 0; round < 20; ++round) {
        auto const body = [&] {
            auto const from = ferry::allocateImage<int>(queue.device(), 30'000);
            for (int value = round - 20; value <= round; ++value) {
                ferry::forEach(queue, 30'000, Stamp{}, from, value);
            }
            ferry::memcpy(queue, to, from);
        };
        round % 2 == 0 ? body() : ferry::replay(queue, ferry::capture(queue, body));
        REQUIRE(allEqual(contents(queue, to), round));
    }
    CHECK((to.native() != nullptr) ==
          (onGpu<Acc> && ferry::detail::Internals::of(queue.device()).streams->imageUnits() != nullptr));
}

ACCELERATOR_TEST("bad regions, extents and samplers are refused with their numbers", "[image]") {
    ferry::Queue<Acc> const queue;
    auto const image = ferry::allocateImage<int>(queue.device(), Vec{4, 6}, "picture");
    Index const limit = queue.device().properties().maxImageSide[1];
    std::string const number = std::to_string(limit);
    REQUIRE_REFUSED(ferry::allocateImage<int>(queue.device(), Vec{limit + 1, 1}), limitExceeded, number);
    REQUIRE_REFUSED(image.subView({2, 2}, {2, 5}), outOfBounds, "{2, 5}", "{4, 6}", "'picture'");
    REQUIRE_REFUSED(ferry::memcpy(queue, image, image.subView({}, {4, 5})), invalidArgument, "{4, 5}");
    REQUIRE_REFUSED(ferry::memcpy(queue, image.subView({}, {2, 2}), image.subView({1, 1}, {2, 2})), invalidArgument,
                    "overlap");
    REQUIRE_REFUSED(ferry::sampled(image, {.address = ferry::Address::wrap}), invalidArgument, "normalised");
    REQUIRE_REFUSED(ferry::sampled(image, {.filter = ferry::Filter::linear}), invalidArgument, "sampledAsFloat");
    REQUIRE_REFUSED(ferry::sampledAsFloat(image), invalidArgument, "16-bit");
    auto const empty = ferry::allocateImage<int>(queue.device(), Vec{0, 3});
    CHECK(contents(queue, empty).empty());
}

} // namespace
} // namespace test
