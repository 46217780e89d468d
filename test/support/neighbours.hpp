// The reference for kernels that reach their neighbours across an edge.
#pragma once

#include <ferry/core/vec.hpp>

#include <cstdlib>

namespace test {

inline constexpr int outside = -1;

/// Three that wrap, one that clamps, and two that skip what is `outside`.
inline constexpr ferry::Index ways = 6;

/// Where each way of a kernel leads from `i` by `step`, computed with no way of the kernel's.
inline int neighbour(ferry::Index way, ferry::Index i, ferry::Index step, ferry::Index size) {
    using ferry::Index;
    Index wrapped = i;
    Index stopped = i;
    for (Index k = 0; k < std::abs(step); ++k) {
        wrapped = step > 0 ? wrapped + 1 : wrapped - 1;
        wrapped = wrapped == size ? 0 : wrapped == -1 ? size - 1 : wrapped;
        stopped += step > 0 ? Index{stopped != size - 1} : -Index{stopped != 0};
    }
    return static_cast<int>(way < 3 ? wrapped : way == 3 ? stopped : stopped == i + step ? stopped : outside);
}

} // namespace test
