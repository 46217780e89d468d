// A matrix transpose through shared memory, so that both its reads and its writes run along rows.
#pragma once

#include <ferry/ferry.hpp>

// [transpose]
struct Transpose {
    using Items = ferry::Shape<8, 32>; // work items in a block: GPU threads
    struct Shared {                    // optional; uninitialised
        float tile[32][33];
    };

    FERRY_FN void operator()(auto const& block, Shared& shared, ferry::Span<float const, 2> in,
                             ferry::Span<float, 2> out) const {
        auto const from = block.index() * 32;
        auto const to = ferry::Vec{from[1], from[0]};
        block.forEach(ferry::Shape<32, 32>{}, in.extent() - from,
                      [&](ferry::Vec<2> i) { shared.tile[i[0]][i[1]] = in[from + i]; });
        block.sync();
        block.forEach(ferry::Shape<32, 32>{}, out.extent() - to,
                      [&](ferry::Vec<2> i) { out[to + i] = shared.tile[i[1]][i[0]]; });
    }
};
// [transpose]
