// Hand-written OpenMP and oneTBB for any body. Variant 0 is the plain one.
#pragma once

#include "model.hpp"

#include <omp.h>

#include <algorithm>
#include <string>
#include <vector>

#ifdef FERRY_ENABLE_TBB
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_reduce.h>
#endif

namespace apps {

/// What threads share out: the first dimension, or from rank 3 on the first two, as under `collapse(2)`.
template <class L>
int unitsOf(L const& loop) {
    if constexpr (L::rank < 3) {
        return loop.extent[0];
    } else {
        return loop.extent[0] * loop.extent[1];
    }
}

/// Nested loops from dimension `D` on.
template <int D, class L, class F>
void nest(L const& loop, int (&at)[L::rank], F const& row) {
    if constexpr (D == L::rank - 1) {
        row(at, 0, loop.extent[D]);
    } else {
        for (at[D] = 0; at[D] < loop.extent[D]; ++at[D]) {
            nest<D + 1>(loop, at, row);
        }
    }
}

/// Calls `row(at, from, to)` for the rows of the units from `first` up to `last`.
template <class L, class F>
void forRows(L const& loop, int first, int last, F const& row) {
    int at[L::rank] = {};
    if constexpr (L::rank == 1) {
        row(at, first, last);
    } else if constexpr (L::rank == 2) {
        for (at[0] = first; at[0] < last; ++at[0]) {
            nest<1>(loop, at, row);
        }
    } else {
        loop.template locate<2>(first, at);
        for (int unit = first; unit < last; ++unit) {
            nest<2>(loop, at, row);
            if (++at[1] == loop.extent[1]) {
                at[1] = 0;
                ++at[0];
            }
        }
    }
}

template <class L, class... T>
auto callInRow(L const& loop, int const (&row)[L::rank], int column, T*... data) {
    int at[L::rank];
    for (int d = 0; d < L::rank - 1; ++d) {
        at[d] = row[d];
    }
    at[L::rank - 1] = column;
    return loop(at, data...);
}

// The loops are functions of their own, because `restrict` does not reach into a parallel region.
template <class L, class... T>
__attribute__((noinline, flatten)) void runUnits(L loop, int first, int last, T* __restrict__... data) {
    forRows(loop, first, last, [&](int const(&row)[L::rank], int from, int to) {
#ifndef __clang__
#pragma GCC ivdep
#endif
        for (int i = from; i < to; ++i) {
            callInRow(loop, row, i, data...);
        }
    });
}

template <class L, class V, class Op, class... T>
__attribute__((noinline, flatten)) V reduceUnits(L loop, int first, int last, V total, Op op, T* __restrict__... data) {
    forRows(loop, first, last, [&](int const(&row)[L::rank], int from, int to) {
        V value = total;
        if constexpr (std::is_same_v<Op, ferry::Plus> && std::is_arithmetic_v<V>) {
#pragma omp simd reduction(+ : value)
            for (int i = from; i < to; ++i) {
                value += callInRow(loop, row, i, data...);
            }
        } else if constexpr (std::is_same_v<Op, ferry::Maximum>) {
#pragma omp simd reduction(max : value)
            for (int i = from; i < to; ++i) {
                V const term = callInRow(loop, row, i, data...);
                value = term > value ? term : value;
            }
        } else {
            for (int i = from; i < to; ++i) {
                value = op(value, callInRow(loop, row, i, data...));
            }
        }
        total = value;
    });
    return total;
}

struct OnCpu {
    static constexpr Index cells = 12'000'000;
    static constexpr Index work = 12'000'000;

    static void wait() {}

    template <class T, class F>
    static void generate(T* data, int size, F f) {
#pragma omp parallel for schedule(static)
        for (int i = 0; i < size; ++i) {
            data[i] = static_cast<T>(f(i));
        }
    }

    template <class T>
    static bool same(T const* a, T const* b, int size) {
        int wrong = 0;
#pragma omp parallel for schedule(static) reduction(+ : wrong)
        for (int i = 0; i < size; ++i) {
            wrong += agree(a[i], b[i]) ? 0 : 1;
        }
        return wrong == 0;
    }
};

template <class Acc>
struct Baseline;

template <>
struct Baseline<ferry::OpenMp> : OnCpu {
    static std::vector<std::string> variants(int /*rank*/, bool /*reduces*/) {
        return {"static", "dynamic, 8 a thread", "dynamic, 64 a thread", "guided"};
    }

    template <class L, class... T>
    static void forEach(int variant, L const& loop, T*... data) {
#pragma omp parallel
        share(variant, unitsOf(loop), [&](int first, int last) { runUnits(loop, first, last, data...); });
    }

    template <class L, class V, class Op, class... T>
    static V reduce(int variant, L const& loop, V identity, Op op, T*... data) {
        static std::vector<V> parts(omp_get_max_threads());
        std::fill(parts.begin(), parts.end(), identity);
#pragma omp parallel
        {
            V part = identity;
            share(variant, unitsOf(loop),
                  [&](int first, int last) { part = reduceUnits(loop, first, last, part, op, data...); });
            parts[omp_get_thread_num()] = part;
        }
        for (V const& part : parts) {
            identity = op(identity, part);
        }
        return identity;
    }

private:
    template <class F>
    static void share(int variant, int units, F const& f) {
        int const pieces = omp_get_num_threads() * (variant == 0 ? 1 : variant == 1 ? 8 : 64);
        auto const piece = [&](Index p) {
            f(static_cast<int>(p * units / pieces), static_cast<int>((p + 1) * units / pieces));
        };
        if (variant == 0) { // NOLINT(bugprone-branch-clone): the schedules differ
#pragma omp for schedule(static) nowait
            for (int p = 0; p < pieces; ++p) {
                piece(p);
            }
        } else if (variant < 3) {
#pragma omp for schedule(dynamic) nowait
            for (int p = 0; p < pieces; ++p) {
                piece(p);
            }
        } else {
#pragma omp for schedule(guided) nowait
            for (int p = 0; p < pieces; ++p) {
                piece(p);
            }
        }
    }
};

#ifdef FERRY_ENABLE_TBB
template <>
struct Baseline<ferry::Tbb> : OnCpu {
    using Units = tbb::blocked_range<int>;

    static std::vector<std::string> variants(int /*rank*/, bool /*reduces*/) { return {"auto", "static"}; }

    template <class L, class... T>
    static void forEach(int variant, L const& loop, T*... data) {
        auto const run = [&](Units const& units) { runUnits(loop, units.begin(), units.end(), data...); };
        if (variant == 0) {
            tbb::parallel_for(Units(0, unitsOf(loop)), run);
        } else {
            tbb::parallel_for(Units(0, unitsOf(loop)), run, tbb::static_partitioner{});
        }
    }

    template <class L, class V, class Op, class... T>
    static V reduce(int variant, L const& loop, V identity, Op op, T*... data) {
        auto const run = [&](Units const& units, V const& before) {
            return reduceUnits(loop, units.begin(), units.end(), before, op, data...);
        };
        Units const all(0, unitsOf(loop));
        return variant == 0 ? tbb::parallel_reduce(all, identity, run, op)
                            : tbb::parallel_reduce(all, identity, run, op, tbb::static_partitioner{});
    }
};
#endif

} // namespace apps
