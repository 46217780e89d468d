// The kernels of docs/porting.md. Each function tells whether its result is right.
#include <ferry/numeric.hpp>

#include <algorithm>
#include <cstdio>
#include <vector>

using Acc = ferry::Checked;
using ferry::Index;

std::vector<float> ramp() {
    std::vector<float> values(512);
    for (Index i = 0; i < 512; ++i) {
        values[i] = static_cast<float>(i);
    }
    return values;
}

struct Reverse {
    using Items = ferry::Shape<256>;
    struct Shared {
        float tile[256];
    };

    FERRY_FN void operator()(auto const& block, Shared& shared, ferry::Span<float> data) const {
        Index const first = block.index() * 256;
        block.forEachItem([&](Index t) { shared.tile[t] = data[first + t]; });
        block.sync();
        block.forEachItem([&](Index t) { data[first + t] = shared.tile[255 - t]; });
    }
};

bool fromCuda(ferry::Queue<Acc> const& queue) {
    std::vector<float> values = ramp();
    auto const data = ferry::makeAvailable(queue, values);
    ferry::launch(queue, data.size() / 256, Reverse{}, data);
    ferry::makeAvailable(queue, values, data);
    queue.wait();

    std::vector<float> expected = ramp();
    std::reverse(expected.begin(), expected.begin() + 256);
    std::reverse(expected.begin() + 256, expected.end());
    return values == expected;
}

bool fromKokkos(ferry::Queue<Acc> const& queue) {
    Index const n = 6;
    Index const m = 5;
    ferry::Array<double, 2, Acc> const u = ferry::allocate<double>(queue, {n, m}, "u");
    ferry::fill(queue, u, 0.5);
    double const energy = ferry::transformReduce(queue, ferry::Range{{1, 1}, {n - 1, m - 1}}, 0.0, ferry::Plus{},
                                                 [=] FERRY_FN(Index i, Index j) { return u(i, j) * u(i, j); });
    return energy == 0.25 * (n - 2) * (m - 2);
}

struct Scale {
    FERRY_FN void operator()(Index i, ferry::Span<float> x, float factor) const { x[i] *= factor; }
};

bool fromAlpaka(ferry::Queue<Acc> const& queue) {
    auto const x = ferry::makeAvailable(queue, ramp());
    ferry::forEach(queue, x.extent(), Scale{}, x, 2.0F);
    return ferry::reduce(queue, x, 0.0) == 512 * 511;
}

bool fromSycl(ferry::Queue<Acc> const& queue) {
    std::vector<int> const hostKeys{3, 15, 3, 0, 3};
    ferry::Array<int const, 1, Acc> const keys = ferry::makeAvailable(queue, hostKeys);
    ferry::Array<int, 1, Acc> const bins = ferry::allocate<int>(queue, 16);
    ferry::fill(queue, bins, 0);
    ferry::forEach(queue, keys.extent(), [=] FERRY_FN(Index i) { ferry::atomicAdd(bins[keys[i]], 1); });
    queue.wait();
    return ferry::valueAt(queue, bins, 3) == std::count(hostKeys.begin(), hostKeys.end(), 3);
}

int main() {
    ferry::Queue<Acc> const queue;
    int number = 0;
    for (auto* const works : {fromCuda, fromKokkos, fromAlpaka, fromSycl}) {
        if (++number; !works(queue)) {
            std::printf("kernel %d gives a wrong result\n", number);
            return 1;
        }
    }
}
