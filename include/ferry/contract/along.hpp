// A reduction along one dimension goes in passes. Each cuts the dimension into chunks and leaves one sum for each,
// which the next pass reduces, so no chain of additions is long.
#pragma once

#include <ferry/contract/algorithms.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Where one pass finds its terms and leaves its sums. Strides are in elements.
template <int N>
struct Pass {
    Vec<N> extent; // of the dimensions that stay, in the order of the source's memory; unused ones come first
    Vec<N> from;   // their strides in the source
    Vec<N> to;     // and in the destination
    Index length = 0;
    Index stride = 0; // between two terms
    Index chunk = 1;  // how many terms make one sum
    Index chunks = 1;
    Index chunkStride = 0; // between the sums of two chunks

    FERRY_FN Index outputs() const { return extent.product(); }
    FERRY_FN Index width() const { return extent[N - 1]; }
    FERRY_FN Index termsOf(Index chunkNumber) const { return lesser(chunk, length - chunkNumber * chunk); }

    /// Whether the terms of one output lie closer together than those of two neighbours.
    bool alongRows() const { return width() == 1 || magnitude(stride) < magnitude(from[N - 1]); }

    /// How far output `number` is from the first, given `from` or `to`.
    FERRY_FN Index distance(Index number, Vec<N> const& strides) const {
        Index sum = 0;
        FERRY_UNROLL
        for (int d = N - 1; d > 0; --d) {
            Index above = 0;
            if (number >= extent[d]) { // 64-bit division is slow
                above = number <= INT32_MAX ? static_cast<unsigned>(number) / static_cast<unsigned>(extent[d])
                                            : number / extent[d];
            }
            sum += (number - above * extent[d]) * strides[d];
            number = above;
        }
        return sum + number * strides[0];
    }

    /// Makes chunks of about one size, which is a multiple of `unit` and not much above `most`.
    void cut(Index most, Index unit) {
        Index const terms = greater<Index>(length, 1);
        chunk = ceilDiv(ceilDiv(terms, ceilDiv(terms, most)), unit) * unit;
        chunks = ceilDiv(terms, chunk);
    }

    /// Sends the sums to dense memory instead, and gives the pass that takes them from there.
    Pass divert(bool asRows) {
        Pass next = *this;
        to = detail::denseStrides(extent) * (asRows ? chunks : 1);
        chunkStride = asRows ? 1 : outputs();
        next.from = to;
        next.length = chunks;
        next.stride = chunkStride;
        return next;
    }

    static Index magnitude(Index value) { return value < 0 ? -value : value; }
};

/// `Count` terms from `first` on, `stride` apart, combined in pairs.
template <class T, int Count, class E, class Op>
FERRY_DETAIL_INLINE FERRY_FN inline T combineRun(E const* first, Index stride, Op const& op) {
    if constexpr (Count == 1) {
        return static_cast<T>(*first);
    } else {
        return op(detail::combineRun<T, Count / 2>(first, stride, op),
                  detail::combineRun<T, Count - Count / 2>(first + Count / 2 * stride, stride, op));
    }
}

/// A back end may specialise this with a static `run(target, scratch, T* dst, E const* src, pass, init, op)`.
template <class Executor>
struct ReduceAlongOf {};

/// Calls `run(dst, src, pass)` for each pass. `plan(pass, src)` cuts it first, and says whether its sums should be
/// stored as rows.
template <class T, class E, int N, class Plan, class Run>
void inPasses(Scratch& scratch, T* dst, E const* src, Pass<N> pass, Plan const& plan, Run const& run) {
    auto const step = [&](auto const* terms) {
        bool const asRows = plan(pass, terms);
        Pass<N> current = pass;
        T* sums = dst;
        if (current.chunks > 1) {
            pass = current.divert(asRows);
            sums = scratch.take<T>(current.outputs() * current.chunks);
        }
        if (!scratch.measuring()) {
            run(sums, terms, current);
        }
        return static_cast<T const*>(sums);
    };
    T const* sums = step(src);
    while (pass.chunks > 1) {
        sums = step(sums);
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_KERNEL_CODE
