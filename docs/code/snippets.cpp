// The short pieces of code in the manual. Each function tells whether the results are what its page says.
#include "../../example/kernels/transpose.hpp"

#include <ferry/algorithm.hpp>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

using Acc = ferry::Checked;
using ferry::Index;

struct RowSums {
    using Items = ferry::Shape<256>; // eight groups of 32, with a row for each

    FERRY_FN void operator()(auto const& block, ferry::Span<int> sums, ferry::Span<int const, 2> matrix) const {
        ferry::forEachGroup(ferry::groups<32>(block), [&](auto const& group) {
            ferry::Index const row = block.index() * 8 + group.index();
            if (row < matrix.extent(0)) {
                int const sum = ferry::transformReduce(group, matrix.extent(1), 0, ferry::Plus{},
                                                       [&](ferry::Index j) { return matrix(row, j); });
                group.once([&] { sums[row] = sum; });
            }
        });
    }
};

struct IsPositive {
    FERRY_FN bool operator()(int value) const { return value > 0; }
};

struct Negate {
    FERRY_FN void operator()(ferry::Index i, ferry::Span<int> values) const { values[i] = -values[i]; }
};

bool collectives() {
    ferry::Queue<Acc> const queue;
    auto const matrix = ferry::allocate<int>(queue, ferry::Vec{16, 100});
    auto const sums = ferry::allocate<int>(queue, 16);
    ferry::fill(queue, matrix, 1);
    ferry::launch(queue, 2, RowSums{}, sums, matrix);
    return ferry::reduce(queue, sums, 0) == 1600;
}

bool events() {
    ferry::Queue<Acc> const upload;
    ferry::Queue<Acc> const compute;
    auto const values = ferry::makeAvailable(upload, std::vector{1, 2, 3}); // the temporary is moved in
    compute.waitFor(upload.record());
    int const sum = ferry::reduce(compute, values, 0); // 6
    return sum == 6;
}

bool filter() {
    ferry::Queue<Acc> const queue;
    auto const values = ferry::makeAvailable(queue, std::vector{3, -1, 4});
    auto const kept = ferry::allocate<int>(queue, 3);
    auto const count = ferry::allocate<ferry::Index>(queue, 1);
    ferry::copyIf(queue, kept, count, values, IsPositive{});
    ferry::forEach(queue, ferry::upTo(count, kept.extent()), Negate{}, kept);
    return ferry::reduce(queue, kept.subView(0, 2), 0) == -7;
}

bool context() {
    ferry::Queue<Acc> const gpu;
    ferry::Queue<ferry::Serial> const cpu;
    ferry::Context const context{gpu.device(), cpu.device()};
    auto const values = context.allocate<int>(100, "values");
    ferry::fill(cpu, ferry::overwrite(values), 1);
    auto const negate = [] FERRY_FN(Index i, ferry::Span<int> x) { x[i] = -x[i]; };
    ferry::forEach(gpu, 100, negate, ferry::readWrite(values));     // one copy there
    int const sum = ferry::reduce(cpu, ferry::readOnly(values), 0); // and one back: -100
    return sum == -100;
}

bool captures() {
    Index const n = 4;
    Index const m = 5;
    ferry::Queue<Acc> const queue;
    auto const field = ferry::allocate<double>(queue, {n, m});
    ferry::fill(queue, field, 3.0);
    ferry::Array<double, 2, Acc> next = ferry::allocate<double>(queue, {n, m}, "next");
    ferry::Array<double const, 2, Acc> now = field; // const elements: only read
    ferry::forEach(queue, ferry::Range{{1, 1}, {n - 1, m - 1}}, [=] FERRY_FN(Index i, Index j) {
        next(i, j) = (now(i - 1, j) + now(i + 1, j) + now(i, j - 1) + now(i, j + 1)) / 4;
    });
    return ferry::valueAt(queue, next, {2, 3}) == 3;
}

bool memory() {
    ferry::Queue<Acc> const queue;
    auto const grid = ferry::allocate<int>(queue, {3, 4}, "grid"); // 3 rows of 4, on the device
    ferry::fill(queue, grid, 0);
    ferry::fill(queue, grid.subView({1, 1}, {2, 2}), 7); // from row 1 and column 1, a box of 2 by 2
    std::vector<int> const row{1, 2, 3, 4};
    ferry::memcpy(queue, grid.slice(0), row);
    auto const onHost = ferry::makeAvailable(queue, ferry::host, grid, ferry::readOnly);
    queue.wait();
    int const sum = onHost(0, 3) + onHost(2, 2); // 4 + 7
    return sum == 11;
}

bool errors() {
    ferry::Queue<Acc> const queue;
    auto const three = ferry::allocate<int>(queue, 3, "three");
    bool refused = false;
    try {
        ferry::memcpy(queue, three, std::vector{1, 2, 3, 4});
        queue.wait();
    } catch (ferry::Error const& error) {
        std::puts(error.what()); // says that the extents differ, and names 'three'
        refused = error.code() == ferry::ErrorCode::invalidArgument;
    }
    return refused;
}

struct Multiples {
    FERRY_FN void operator()(ferry::Index i, ferry::Span<ferry::Index> out, int factor) const { out[i] = factor * i; }
};

bool kernel() {
    ferry::Queue<Acc> const queue;
    auto const table = ferry::allocate<ferry::Index>(queue, 10);
    ferry::forEach(queue, 10, Multiples{}, table, 3); // 0, 3, 6 and so on
    return ferry::valueAt(queue, table, 9) == 27;
}

bool block() {
    ferry::Queue<Acc> const queue;
    auto const in = ferry::allocate<float>(queue, {40, 70});
    auto const out = ferry::allocate<float>(queue, {70, 40});
    ferry::iota(queue, in);
    ferry::launch(queue, ferry::ceilDiv(in.extent(), 32), Transpose{}, in, out); // a block for each tile
    return ferry::valueAt(queue, out, {69, 38}) == 38 * 70 + 69;
}

bool atomics() {
    ferry::Queue<Acc> const queue;
    ferry::Array<int, 1, Acc> const counts = ferry::allocate<int>(queue, 2);
    ferry::fill(queue, counts, 0);
    ferry::forEach(queue, 1000, [=] FERRY_FN(Index i) { ferry::atomicAdd(counts[i % 2], 1); }); // 500 and 500
    return ferry::valueAt(queue, counts, 1) == 500;
}

bool math() {
    ferry::Queue<Acc> const queue;
    ferry::Array<double, 1, Acc> const sines = ferry::allocate<double>(queue, 360);
    ferry::forEach(queue, 360, [=] FERRY_FN(Index degrees) {
        double const angle = static_cast<double>(degrees) * ferry::math::pi<double> / 180;
        sines[degrees] = ferry::math::sin(angle);
    });
    return std::abs(ferry::valueAt(queue, sines, 30) - 0.5) < 1e-15;
}

bool algorithms() {
    ferry::Queue<Acc> const queue;
    auto const values = ferry::makeAvailable(queue, std::vector{3, 1, 2});
    ferry::sort(queue, values);                                                    // 1, 2, 3
    ferry::transform(queue, values, [] FERRY_FN(int x) { return x * x; }, values); // 1, 4, 9
    ferry::inclusiveScan(queue, values, values);                                   // 1, 5, 14
    int const sum = ferry::reduce(queue, values, 0);                               // 20
    return sum == 20;
}

bool patterns() {
    ferry::Queue<Acc> const queue;
    auto const matrix = ferry::allocate<float>(queue, {2, 3});
    auto const columnSums = ferry::allocate<float>(queue, 3);
    ferry::iota(queue, matrix);                             // the rows 0, 1, 2 and 3, 4, 5
    ferry::reduceAlong(queue, columnSums, matrix, 0, 0.0F); // 3, 5, 7
    return ferry::valueAt(queue, columnSums, 2) == 7;
}

bool forks() {
    ferry::Queue<Acc> const queue;
    ferry::Queue<Acc> const helper;
    auto const values = ferry::allocate<int>(queue, 100);
    ferry::fork(queue, {helper});
    ferry::fill(queue, values.subView(0, 50), 1); // these two may run at the same time
    ferry::fill(helper, values.subView(50, 50), 2);
    ferry::join(queue, {helper});
    int const sum = ferry::reduce(queue, values, 0); // 150
    return sum == 150;
}

bool graphs() {
    ferry::Queue<Acc> const queue;
    ferry::Array<int, 1, Acc> const x = ferry::allocate<int>(queue, 100);
    ferry::fill(queue, x, 0);
    auto const add = [=] FERRY_FN(Index i) { x[i] += 1; };
    auto const twice = [=] FERRY_FN(Index i) { x[i] *= 2; };
    auto const graph = ferry::capture(queue, [&] {
        ferry::forEach(queue, 100, add);
        ferry::forEach(queue, 100, twice);
    });
    for (int step = 0; step < 3; ++step) {
        ferry::replay(queue, graph); // 2, then 6, then 14
    }
    return ferry::valueAt(queue, x, 99) == 14;
}

bool images() {
    ferry::Queue<Acc> const queue;
    auto const image = ferry::allocateImage<float>(queue.device(), 2, "ramp");
    ferry::memcpy(queue, image, std::vector{10.0F, 20.0F});
    auto const result = ferry::allocate<float>(queue, 1);
    auto const between = [] FERRY_FN(Index i, ferry::Span<float> out, ferry::Texture<float, 1> in) {
        out[i] = in(1.0F); // 15: the centres of the two texels are at 0.5 and 1.5
    };
    ferry::forEach(queue, 1, between, result, ferry::sampled(image, {ferry::Filter::linear}));
    return ferry::valueAt(queue, result, 0) == 15;
}

bool adopting() {
    ferry::Queue<ferry::Serial> const queue;
    auto* const memory = static_cast<int*>(std::malloc(100 * sizeof(int)));         // or cudaMalloc, for a GPU
    auto const buffer = ferry::adopt(queue.device(), memory, 100, ferry::transfer); // ferry will free it
    ferry::fill(queue, buffer, 1);
    return ferry::reduce(queue, buffer, 0) == 100;
}

bool race() {
    ferry::Queue<ferry::Checked> const first;
    ferry::Queue<ferry::Checked> const second;
    auto const field = ferry::allocate<int>(first.device(), 100, "field");
    bool found = false;
    try {
        ferry::fill(first, field, 1);
        ferry::fill(second, field, 2); // nothing says which fill comes first
    } catch (ferry::Error const& error) {
        std::puts(error.what());
        found = error.code() == ferry::ErrorCode::race;
    }
    return found;
}

bool assertion() {
    try {
        ferry::Queue<Acc> const queue;
        ferry::Array<float, 1, Acc> const density = ferry::makeAvailable(queue, std::vector{1.0F, -1.0F});
        ferry::forEach(queue, 2, [=] FERRY_FN(Index i) { FERRY_ASSERT(density[i] > 0); });
        queue.wait(); // throws, and names position 1
    } catch (ferry::Error const& error) {
        std::puts(error.what());
        return error.code() == ferry::ErrorCode::assertion;
    }
    return false;
}

bool settings() {
    ferry::Checked::configure({.devices = 4, .memoryBytes = 1 << 30, .peerAccess = true, .seed = 7});
    return ferry::devices<ferry::Checked>().size() == 4;
}

int main() {
    int number = 0;
    for (auto* const works :
         {collectives, events,     filter,   context, captures, memory, errors,   kernel, block,     atomics,
          math,        algorithms, patterns, forks,   graphs,   images, adopting, race,   assertion, settings}) {
        if (++number; !works()) {
            std::printf("piece %d gives a wrong result\n", number);
            return 1;
        }
    }
}
