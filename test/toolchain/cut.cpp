// A wide cut of ferry in few lines, for compilers that have no time to build the tests. It exits with 0 if all is
// right.
#include <ferry/algorithm.hpp>

#include <cstdio>
#include <vector>

namespace {

constexpr int size = 256;
constexpr int bins = 4;

struct Reverse {
    using Items = ferry::Shape<size>;
    struct Shared {
        int tile[size];
    };

    FERRY_FN void operator()(auto const& block, Shared& shared, ferry::Span<int> values) const {
        block.forEach(ferry::Shape<size>{}, [&](ferry::Index i) { shared.tile[i] = values[i]; });
        block.sync();
        block.forEach(ferry::Shape<size>{}, [&](ferry::Index i) { values[i] = shared.tile[size - 1 - i]; });
    }
};

struct Element {
    FERRY_FN int operator()(ferry::Index /*segment*/, ferry::Index i, ferry::Span<int> values) const {
        return values[i];
    }
};

int failures = 0;

void expect(bool holds, char const* what) {
    if (!holds) {
        std::printf("wrong: %s\n", what);
        ++failures;
    }
}

} // namespace

int main() {
    using Acc = ferry::DefaultAccelerator;
    ferry::Queue<Acc> const queue;
    auto const download = [&](auto const& from) {
        std::vector<int> result(static_cast<std::size_t>(from.size()));
        ferry::memcpy(queue, result, from);
        queue.wait();
        return result;
    };

    ferry::Array<int, 1, Acc> const values = ferry::allocate<int>(queue, size);
    ferry::Array<int, 1, Acc> const odd = ferry::allocate<int>(queue, 1);
    ferry::Array<double, 1, Acc> const total = ferry::allocate<double>(queue, 1);
    ferry::fill(queue, odd, 0);
    ferry::fill(queue, total, 0.0);
    ferry::forEach(queue, size, [=] FERRY_FN(ferry::Index i) {
        ferry::Half const half(static_cast<float>(i));
        values[i] = static_cast<int>(static_cast<float>(half + half)) / 2;
        ferry::atomicAdd(odd[0], static_cast<int>(i % 2));
        ferry::atomicAdd(total[0], 0.5);
    });
    expect(ferry::reduce(queue, total, 0.0) == size / 2.0, "atomicAdd of doubles");
    expect(download(odd)[0] == size / 2, "atomicAdd");
    expect(ferry::reduce(queue, values, 0) == size * (size - 1) / 2, "reduce");

    // clang 22 tries to deduce a parameter such as Vec<rankOf<E>>, and then refuses a number for it.
    expect(ferry::valueAt(queue, values, 7) == 7, "valueAt a number");
    int host[] = {1, 2, 3};
    expect(ferry::view(host + 1, 2, 1)[0] == 2 && ferry::stridedView(host + 0, 2, 2)[1] == 3, "a number as the stride");

    int seen = 0;
    auto const note = [&](auto /*stream*/, int value) { seen = value; };
    ferry::enqueueNative(queue, "note", note, 1);
    ferry::hostTask(queue, [&](int value) { seen += value; }, 2);
    queue.wait();
    expect(seen == 3, "enqueueNative and a host task");

    ferry::launch(queue, 1, Reverse{}, values);
    expect(download(values)[0] == size - 1, "launch");
    ferry::sort(queue, values);
    expect(download(values)[3] == 3, "sort");

    ferry::Array<int, 1, Acc> const sums = ferry::allocate<int>(queue, bins);
    ferry::reduceAlong(queue, sums, values.reshape(ferry::Vec{size / bins, bins}), 0, 0);
    expect(download(sums)[1] == 8128, "reduceAlong");
    ferry::Array<int, 1, Acc> const offsets = ferry::allocate<int>(queue, bins + 1);
    ferry::memcpy(queue, offsets, std::vector{0, 1, 3, 3, 6});
    ferry::reduceSegments(queue, sums, offsets, 0, ferry::Plus{}, Element{}, values);
    expect(download(sums) == std::vector{0, 3, 0, 12}, "reduceSegments");

    auto const image = ferry::allocateImage<int>(queue.device(), bins);
    ferry::forEach(
        queue, bins,
        [] FERRY_FN(ferry::Index i, ferry::ImageSpan<int, 1> texels) {
            texels.write(i, ferry::math::isnan(ferry::math::nan("")) ? static_cast<int>(i) : 0);
        },
        image);
    expect(download(image) == std::vector{0, 1, 2, 3}, "an image");
    return failures;
}
