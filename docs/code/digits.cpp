#include <ferry/ferry.hpp>

#include <cstdio>

using ferry::Index;

struct Count {
    FERRY_FN void operator()(Index i, ferry::Span<int> counts) const { ferry::atomicAdd(counts[i * i % 10], 1); }
};

struct CountInBlocks {
    using Items = ferry::Shape<128>;
    struct Shared {
        int counts[10];
    };

    FERRY_FN void operator()(auto const& block, Shared& shared, ferry::Span<int> counts) const {
        block.forEach(10, [&](Index digit) { shared.counts[digit] = 0; });
        block.sync();
        block.forEach(1000, [&](Index k) {
            Index const i = block.index() * 1000 + k;
            ferry::atomicAdd(shared.counts[i * i % 10], 1, ferry::Scope::block);
        });
        block.sync();
        block.forEach(10, [&](Index digit) { ferry::atomicAdd(counts[digit], shared.counts[digit]); });
    }
};

template <class Acc>
void count() {
    ferry::Queue<Acc> const queue;
    auto const counts = ferry::allocate<int>(queue, 10, "counts");

    ferry::fill(queue, counts, 0);
    ferry::forEach(queue, 50'000, Count{}, counts);
    std::printf("forEach: %d squares end in 6\n", ferry::valueAt(queue, counts, 6));

    ferry::fill(queue, counts, 0);
    ferry::launch(queue, 50, CountInBlocks{}, counts);
    std::printf("launch: %d squares end in 6\n", ferry::valueAt(queue, counts, 6));
}

int main(int argc, char** argv) {
    ferry::withAccelerator(argc > 1 ? argv[1] : "auto", [](auto acc) { count<decltype(acc)>(); });
}
