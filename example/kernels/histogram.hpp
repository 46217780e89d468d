// Counts bytes. Each block counts its share in shared memory, where atomics are quick on a GPU and free on a CPU.
#pragma once

#include <ferry/ferry.hpp>

// [histogram]
struct Histogram {
    static constexpr ferry::Index share = 65536;

    using Items = ferry::Shape<256>;
    struct Shared {
        unsigned bins[256];
    };

    FERRY_FN void operator()(auto const& block, Shared& shared, ferry::Span<unsigned char const> bytes,
                             ferry::Span<unsigned> bins) const {
        ferry::Index const first = block.index() * share;
        block.forEachItem([&](ferry::Index bin) { shared.bins[bin] = 0; });
        block.sync();
        block.forEach(ferry::Shape<share>{}, bytes.size() - first,
                      [&](ferry::Index i) { ferry::atomicAdd(shared.bins[bytes[first + i]], 1, ferry::Scope::block); });
        block.sync();
        block.forEachItem([&](ferry::Index bin) { ferry::atomicAdd(bins[bin], shared.bins[bin]); });
    }
};
// [histogram]
