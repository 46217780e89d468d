// The pull of all bodies on each. A block loads the others a tile at a time into shared memory.
#pragma once

#include <ferry/ferry.hpp>

struct alignas(16) Body {
    float x, y, z;
    float mass;
};

struct Pull {
    float x, y, z;
};

struct Gravity {
    static constexpr int tile = 256;
    static constexpr float softening = 0.01F; // added to each squared distance

    using Items = ferry::Shape<tile>;
    struct Shared {
        Body bodies[tile];
    };

    FERRY_FN void operator()(auto const& block, Shared& shared, ferry::Span<Body const> bodies,
                             ferry::Span<Pull> pulls) const {
        ferry::Index const first = block.index() * tile;
        auto const bodyOrNothing = [&](ferry::Index i) { return i < bodies.size() ? bodies[i] : Body{}; };
        auto own = ferry::perItem<Body>(block);
        auto pull = ferry::perItem<Pull>(block);
        block.forEachItem([&](ferry::Index item) { own[item] = bodyOrNothing(first + item); });
        for (ferry::Index start = 0; start < bodies.size(); start += tile) {
            block.forEachItem([&](ferry::Index item) { shared.bodies[item] = bodyOrNothing(start + item); });
            block.sync();
            block.forEachItem([&](ferry::Index item) { pull[item] = addTile(pull[item], own[item], shared); });
            block.sync();
        }
        block.forEachItem([&](ferry::Index item) {
            if (first + item < pulls.size()) {
                pulls[first + item] = pull[item];
            }
        });
    }

    FERRY_FN static Pull addTile(Pull sum, Body const own, Shared const& shared) {
        for (Body const other : shared.bodies) {
            float const dx = other.x - own.x;
            float const dy = other.y - own.y;
            float const dz = other.z - own.z;
            float const inverse = ferry::math::rsqrt(dx * dx + dy * dy + dz * dz + softening);
            float const strength = other.mass * inverse * inverse * inverse;
            sum = {sum.x + dx * strength, sum.y + dy * strength, sum.z + dz * strength};
        }
        return sum;
    }
};
