// A GPU has copies of a kernel for small arrays, for arrays of one shape, and for their interior. Whichever runs, each
// array has its own extents and strides, and each position gets what the kernel's tests of the edges ask for.
#include "support/neighbours.hpp"
#include "support/support.hpp"

#include <ferry/numeric.hpp>

namespace test::edges {
namespace {

constexpr int reach = 3; // one more than the compiler is told of
constexpr int offsets = 2 * reach + 1;

/// On a GPU, more than any search for a shape takes.
template <class Acc>
constexpr int launches = onGpu<Acc> && !isSimulated<Acc> ? 22 : 1;

/// Adds up the neighbours in one dimension, found in several ways.
template <class Int, int Rank, int Dimension>
struct AddNeighbours {
    FERRY_FN void operator()(Int i, Int j, Span<int, 4> const& sums) const {
        add(Dimension == 0 ? i : j, {i, j}, sums);
    }

    FERRY_FN void operator()(Int i, Int j, Int k, Span<int, 5> const& sums) const {
        add(Dimension == 0 ? i : Dimension == 1 ? j : k, {i, j, k}, sums);
    }

    template <int Step = -reach>
    FERRY_FN static void add(Int i, Vec<Rank> const& position, Span<int, Rank + 2> const& sums) {
        auto const n = static_cast<Int>(sums.extent(2 + Dimension));
        Int const at = i + Step;
        Int const found[] = {(at + n) % n,
                             Step < 0 ? (i + n + Step) % n : at % n,
                             at < 0    ? at + n
                             : at >= n ? at - n
                                       : at,
                             ferry::math::clamp(at, Int{0}, n - 1),
                             at >= 0 && at < n ? at : outside,
                             i < -Step || i > n - 1 - Step ? outside : at};
        for (int way = 0; way < ways; ++way) {
            sums.slice(way).slice(Step + reach)[position] += static_cast<int>(found[way]);
        }
        if constexpr (Step < reach) {
            add<Step + 1>(i, position, sums);
        }
    }
};

template <class Int, int Dimension, class Acc, int Rank>
void checkNeighbours(ferry::Queue<Acc> const& queue, Vec<Rank> const& extent, Index skipped) {
    CAPTURE(sizeof(Int), Dimension, extent, skipped);
    Vec<Rank + 2> all;
    all[0] = ways;
    all[1] = offsets;
    for (int d = 0; d < Rank; ++d) {
        all[d + 2] = extent[d];
    }
    auto const sums = ferry::allocate<int>(queue, all);
    ferry::fill(queue, sums, 0);
    ferry::Range<Rank> const range(Vec<Rank>::all(skipped), extent);
    for (int launch = 0; launch < launches<Acc>; ++launch) {
        ferry::forEach(queue, range, AddNeighbours<Int, Rank, Dimension>{}, sums);
    }
    std::vector<int> wanted;
    for (Index k = 0; k < sums.size(); ++k) {
        Vec<Rank + 2> const at = ferry::detail::unflatten(k, all);
        bool const visited = range.contains(ferry::detail::unflatten(k % extent.product(), extent));
        wanted.push_back(visited ? launches<Acc> * neighbour(at[0], at[2 + Dimension], at[1] - reach, extent[Dimension])
                                 : 0);
    }
    CHECK(difference(contents(queue, sums), wanted) == "none");
}

ACCELERATOR_TEST("a kernel wraps, clamps and skips in each dimension, whatever shape its launches take", "[kernel]") {
    ferry::Queue<Acc> const queue;
    // Each is of another power of two, and so has its own search. The last interior ends at a wave's end, or before it.
    for (auto const& [extent, skipped] : {std::pair{Vec{15, 99}, 0}, {Vec{10, 130}, 1}, {Vec{17, 97}, 2}}) {
        checkNeighbours<Index, 0>(queue, extent, skipped);
        checkNeighbours<Index, 1>(queue, extent, skipped);
        checkNeighbours<int, 0>(queue, extent, skipped);
        checkNeighbours<int, 1>(queue, extent, skipped);
    }
    checkNeighbours<Index, 0>(queue, Vec{14, 7, 9}, 0);
    checkNeighbours<Index, 1>(queue, Vec{11, 8, 9}, 1);
}

template <class Acc>
void copyWrapped(ferry::Queue<Acc> const& queue, ferry::Array<int, 2, Acc> const& to,
                 ferry::Array<int const, 2, Acc> const& from, short factor) {
    ferry::forEach(queue, to.extent(), [=] FERRY_FN(Index i, Index j) {
        to(i, j) += factor * from((i + 1) % from.extent(0), (j + 1) % from.extent(1));
    });
}

ACCELERATOR_TEST("captured Arrays keep their own extents and strides from one launch to the next", "[kernel]") {
    ferry::Queue<Acc> const queue;
    Vec<2> const extent{12, 100};
    ferry::Array<int const, 1, Acc> const numbers = upload(queue, counting<int>(Index{13} * 101));
    std::pair<Vec<2>, int> const shapes[] = {{extent, 100}, {extent, 101}, {{12, 70}, 100}, {{7, 100}, 100}};
    auto const sums = ferry::allocate<int>(queue, {std::ssize(shapes), extent[0], extent[1]});
    ferry::fill(queue, sums, 0);
    for (int launch = 0; launch < launches<Acc>; ++launch) { // in turn, since a search ends on the general kernel
        for (Index k = 0; auto const& [other, pitch] : shapes) {
            copyWrapped<Acc>(queue, sums.slice(k++),
                             numbers.subView(0, Index{13} * pitch).reshape({13, pitch}).subView({0, 0}, other), 3);
        }
    }
    std::vector<int> wanted;
    for (auto const& [other, pitch] : shapes) {
        for (Index k = 0; k < extent.product(); ++k) {
            Index const number = (k / 100 + 1) % other[0] * pitch + (k % 100 + 1) % other[1];
            wanted.push_back(3 * launches<Acc> * static_cast<int>(number));
        }
    }
    CHECK(difference(contents(queue, sums), wanted) == "none");
}

/// nvcc finds no Span in this, and the host's compiler does.
struct EitherWidth {
    bool wide;
    union {
        Span<short const, 2> shorts;
        Span<int const, 2> ints;
    };

    FERRY_FN int operator()(Index i, Index j) const { return wide ? ints(i, j) : shorts(i, j); }
    FERRY_FN void operator()(Index i, Index j, Span<int, 2> to) const { to(i, j) = (*this)(i, j); }
};

ACCELERATOR_TEST("a kernel may hold Spans in an anonymous union", "[kernel]") {
    if constexpr (std::same_as<Acc, ferry::Checked>) {
        SKIP("Checked objects to bare Spans");
    } else {
        ferry::Queue<Acc> const queue;
        auto const from = upload(queue, counting<short>(1200));
        auto const to = ferry::allocate<int>(queue, {12, 100});
        EitherWidth const kernel{false, {Span<short const, 2>(from.data(), to.extent())}};
        ferry::forEach(queue, to.extent(), kernel, to);
        CHECK(ferry::transformReduce(queue, to.extent(), 0, ferry::Plus{}, kernel) == 1200 * 1199 / 2);
        CHECK(contents(queue, to) == counting(1200));
    }
}

struct Weigh {
    FERRY_FN Index operator()(Index i, Index j, Span<char, 2> shape) const {
        return i + 3 * j + shape.extent(0) + shape.strides()[0];
    }
};

struct AddWeight {
    FERRY_FN void operator()(Index i, Index j, Vec<2> const& origin, Span<Index, 2> sums, Span<char, 2> shape) const {
        sums(i - origin[0], j - origin[1]) += Weigh{}(i, j, shape);
    }
};

ACCELERATOR_TEST("indices, extents and strides beyond an int arrive whole, in loops and reductions", "[kernel]") {
    ferry::Queue<Acc> const queue;
    Index const large = Index{1} << 31;
    Index width = 100; // doubles, so that each has its own search
    for (auto const& [origin, rows, stride] : {std::tuple{Vec{large - 9, large - 100}, large - 1, large - 1},
                                               {Vec{large - 8, 0}, 8, 100},
                                               {Vec{0, 2 * large}, 8, 100},
                                               {Vec{0, -1}, 8, 100},
                                               {Vec{0, 0}, large, 100},
                                               {Vec{0, 0}, 8, 2 * large}}) {
        CAPTURE(origin, rows, stride);
        ferry::Range<2> const range(origin, origin + Vec{9, width});
        auto const sums = ferry::allocate<Index>(queue, range.extent());
        ferry::fill(queue, sums, 0);
        Span<char, 2> const shape(nullptr, {rows, 0}, {stride, 1});
        for (int launch = 0; launch < launches<Acc>; ++launch) {
            ferry::forEach(queue, range, AddWeight{}, origin, sums, shape);
        }
        std::vector<Index> wanted;
        for (Index k = 0; k < range.size(); ++k) {
            wanted.push_back(launches<Acc> * (origin[0] + k / width + 3 * (origin[1] + k % width) + rows + stride));
        }
        CHECK(difference(contents(queue, sums), wanted) == "none");
        CHECK(launches<Acc> * ferry::transformReduce(queue, range, Index{0}, ferry::Plus{}, Weigh{}, shape) ==
              std::reduce(wanted.begin(), wanted.end()));
        width *= 2;
    }
}

} // namespace
} // namespace test::edges
