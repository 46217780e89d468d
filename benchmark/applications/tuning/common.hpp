// What several files of the tuning set use.
#pragma once

#include "../suite.hpp"

namespace apps::tuning {

namespace math = ferry::math;

/// An input of floats.
template <class Acc, int Rank>
auto floats(Suite<Acc>& s, Vec<Rank> const& extent) {
    return s.template input<float>(extent);
}

/// An input of doubles.
template <class Acc, int Rank>
auto doubles(Suite<Acc>& s, Vec<Rank> const& extent) {
    return s.template input<double>(extent);
}

template <class T>
FERRY_FN T square(T x) {
    return x * x;
}

struct Point {
    using Scalar = float;
    float x, y, z;
};

struct Particle {
    using Scalar = float;
    float x, y, z, mass, vx, vy, vz, charge;
};

/// Entries below `count`, each of which holds for `run` positions.
struct Runs {
    unsigned run, count;

    FERRY_FN int operator()(int i) const { return static_cast<int>(hash(i / run) % count); }
};

/// Any index below `size`.
struct AnyOf {
    int size;
    unsigned seed;

    FERRY_FN int operator()(int i) const { return static_cast<int>(hash(hash(i) + seed) % size); }
};

} // namespace apps::tuning
