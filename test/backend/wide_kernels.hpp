// Kernels of each kind that tell whether their loop was compiled for AVX2.
#pragma once

#include <ferry/numeric.hpp>

#include <string>

#if FERRY_DETAIL_WIDE_LOOPS
namespace test::wide {

/// g++ replaces `%~` with a letter that depends on the function which this is inlined into.
inline float withAvx2() {
    int letter = 0;
    __asm__("mov {$'%~', %0|%0, '%~'}" : "=r"(letter));
    return letter == 'i' ? 1 : 0;
}

/// Their names. Most are launched only once, since later launches may be trials.
inline std::string kindsWithoutAvx2() {
    using namespace ferry;
    using Grid = Array<float, 2, Serial>;
    Queue<Serial> const queue{Device<Serial>{}, blocking};
    auto const zeros = [&](Index rows) {
        Grid const grid = allocate<float>(queue, Vec<2>{rows, 20});
        fill(queue, grid, 0);
        return grid;
    };
    Grid const out = zeros(3);
    Grid const a = zeros(3);
    Grid const b = zeros(3);
    Grid const c = zeros(3);
    Grid const taller = zeros(4);
    std::string names;
    auto const note = [&](char const* name) {
        names += out(2, 19) == 1 ? "" : std::string("no AVX2 for ") + name;
        out(2, 19) = 0;
    };
    auto const passed = [](Index i, Index j, Span<float, 2> to, Span<float const, 2> from) {
        to(i, j) = math::sqrt(from(i, j)) + withAvx2();
    };
    forEach(queue, out.extent(), passed, out, a);
    note("arguments; ");
    forEach(queue, out.extent(), [=](Index i, Index j) { out(i, j) = a(i, j) + withAvx2(); });
    note("captures; ");
    forEach(queue, out.extent(), [=](Index i, Index j) { out(i, j) = a(i, j) * b(i, j) + c(i, j) + withAvx2(); });
    note("one shape; ");
    forEach(queue, out.extent(), [=](Index i, Index j) { out(i, j) = a(i, j) * b(i, j) + taller(i, j) + withAvx2(); });
    note("several shapes; ");
    forEach(queue, out.extent(), [=](Index i, Index j) { out(i, j) = withAvx2(); });
    note("one array; ");
    forEach(queue, out.size(), [to = out.data()](Index i) { to[i] = withAvx2(); });
    note("a pointer; ");
    transform(queue, out, [](float x) { return x + withAvx2(); }, a);
    note("transform; ");
    fill(queue, out, 0);
    for (int launch = 0; launch < 6; ++launch) {
        forEach(queue, Vec<2>{3, 5}, [=](Index i, Index j) { out(i, j) += a(i, j) + withAvx2(); });
    }
    out(2, 19) = reduce(queue, out, 0.0F) > 0 ? 1 : 0;
    note("a trial in short rows; ");

    auto const noteSum = [&](char const* name, auto zero, auto const& term, auto const&... arguments) {
        out(2, 19) = transformReduce(queue, out.extent(), zero, Plus{}, term, arguments...) == 60 ? 1 : 0;
        note(name);
    };
#ifndef __SSP_STRONG__ // these terms stay scalar, so their chains are an array in memory
    noteSum("a sum; ", 0.0, [](Index i, Index j, Span<float const, 2> x) { return x(i, j) + withAvx2(); }, a);
    noteSum("a sum of one shape; ", 0.0F, [=](Index i, Index j) { return a(i, j) * b(i, j) + c(i, j) + withAvx2(); });
#endif
    noteSum("a count; ", 0, [=](Index i, Index j) { return a(i, j) < withAvx2() ? 1 : 0; });
    return names;
}

} // namespace test::wide
#endif
