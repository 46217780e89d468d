// How much longer a kernel takes than a plain loop, where neither is optimised. Build it with no -O:
//     c++ -std=c++20 -Iinclude benchmark/unoptimised.cpp -pthread
#include <ferry/algorithm.hpp>
#include <ferry/ferry.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace {

using ferry::Index;
using ferry::Span;
using ferry::Vec;

constexpr Index side = 64;

template <class F>
double secondsOf(F const& f) {
    auto const start = std::chrono::steady_clock::now();
    f();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The best times of both, which take turns.
template <class Plain, class Kernel>
void compare(char const* name, Plain const& plain, Kernel const& kernel) {
    double loop = 1e9;
    double launch = 1e9;
    for (int turn = 0; turn < 15; ++turn) {
        loop = std::min(loop, secondsOf(plain));
        launch = std::min(launch, secondsOf(kernel));
    }
    std::printf("%-32s %5.1f times the plain loop's %.2f ns\n", name, launch / loop, loop * 1e9 / (side * side * side));
}

template <int Rank>
void plainUpdate(float* y, float const* x) {
    if constexpr (Rank == 1) {
        for (Index i = 0; i < side * side * side; ++i) {
            y[i] = 2 * x[i] + y[i];
        }
    } else if constexpr (Rank == 2) {
        for (Index i = 0; i < side * side; ++i) {
            for (Index j = 0; j < side; ++j) {
                y[i * side + j] = 2 * x[i * side + j] + y[i * side + j];
            }
        }
    } else {
        for (Index i = 0; i < side; ++i) {
            for (Index j = 0; j < side; ++j) {
                for (Index k = 0; k < side; ++k) {
                    y[(i * side + j) * side + k] = 2 * x[(i * side + j) * side + k] + y[(i * side + j) * side + k];
                }
            }
        }
    }
}

float plainDot(float const* y, float const* x) {
    float sum = 0;
    for (Index i = 0; i < side * side * side; ++i) {
        sum += x[i] * y[i];
    }
    return sum;
}

/// `I` is one Index for each dimension.
template <class... I>
void measure(Vec<sizeof...(I)> const& extent) {
    constexpr int rank = sizeof...(I);
    using Out = Span<float, rank>;
    using In = Span<float const, rank>;
    using At = std::conditional_t<rank == 1, Index, Vec<rank>>;
    ferry::Queue<ferry::Serial> const queue;
    ferry::Array<float, rank, ferry::Serial> const xs = ferry::allocate<float>(queue, extent);
    ferry::Array<float, rank, ferry::Serial> const ys = ferry::allocate<float>(queue, extent);
    ferry::fill(queue, xs, 1);
    ferry::fill(queue, ys, 1);
    queue.wait();
    auto const update = [&](char const* name, auto const&... kernel) {
        compare(
            name, [&] { plainUpdate<rank>(ys.data(), xs.data()); },
            [&] {
                ferry::forEach(queue, extent, kernel...);
                queue.wait();
            });
    };
    auto const dot = [&](char const* name, auto const&... term) {
        compare(
            name, [&] { return plainDot(ys.data(), xs.data()); },
            [&] { return ferry::transformReduce(queue, extent, 0.0F, ferry::Plus{}, term...); });
    };
    std::printf("rank %d\n", rank);
    update("  Spans, x[at]", [](At at, Out y, In x) { y[at] = 2 * x[at] + y[at]; }, ys, xs);
    update("  Spans, x(i, ...)", [](I... i, Out y, In x) { y(i...) = 2 * x(i...) + y(i...); }, ys, xs);
    update("  Arrays, x[at]", [=](At at) { ys[at] = 2 * xs[at] + ys[at]; });
    update("  Arrays, x(i, ...)", [=](I... i) { ys(i...) = 2 * xs(i...) + ys(i...); });
    dot("  transformReduce of Spans", [](I... i, In y, In x) { return x(i...) * y(i...); }, ys, xs);
    dot("  transformReduce of Arrays", [=](At at) { return xs[at] * ys[at]; });
}

} // namespace

int main() {
    measure<Index>(side * side * side);
    measure<Index, Index>({side * side, side});
    measure<Index, Index, Index>({side, side, side});
}
