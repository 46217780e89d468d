// Reductions along one dimension, such as the sums of rows or of columns.
#pragma once

#include <ferry/algorithm/portable/reduce_along.hpp>
#include <ferry/algorithm/reduce.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

/// Throws where several positions of a destination are one element, as a stride of 0 makes them.
template <class T, int Rank>
void requireDistinct(char const* call, StridedSpan<T, Rank> const& dst) {
    for (int d = 0; d < Rank && dst.size() != 0; ++d) {
        if (dst.strides()[d] == 0 && dst.extent(d) > 1) {
            fail(ErrorCode::invalidArgument, "%s: with the strides %s, the destination overlaps itself", call,
                 AnyVec(dst.strides()).text());
        }
    }
}

/// The first pass. Neighbouring dimensions become one where both sides allow it.
template <class T, class E, int N>
Pass<N> firstPass(StridedSpan<T, N> const& dst, StridedSpan<E, N> const& src, Index length, Index stride) {
    Pass<N> pass{Vec<N>::all(1), {}, {}, length, stride};
    int at = N;
    for (int d = N - 1; d >= 0; --d) {
        if (src.extent(d) == 1) {
            continue;
        }
        if (at == N || src.strides()[d] != pass.from[at] * pass.extent[at] ||
            dst.strides()[d] != pass.to[at] * pass.extent[at]) {
            --at;
            pass.from[at] = src.strides()[d];
            pass.to[at] = dst.strides()[d];
        }
        pass.extent[at] *= src.extent(d);
    }
    return pass;
}

/// No part of the lambda that calls it, since nvcc 12.4 crashes on a requirement that names a capture.
template <class Executor, class... Args>
void runReduceAlong(Steps<Executor> const& steps, Args const&... args) {
    if constexpr (requires { ReduceAlongOf<Executor>::run(steps.target, steps.scratch, args...); }) {
        ReduceAlongOf<Executor>::run(steps.target, steps.scratch, args...);
    } else {
        portable::reduceAlong<Executor>(steps.target, steps.scratch, args...);
    }
}

template <class Acc, class T, int N, class E, class Op>
void submitReduceAlong(AlgorithmCall<Acc>& call, StridedBound<T, N> const& to, StridedBound<E const, N + 1> const& from,
                       int dimension, T const& init, Op const& op) {
    StridedSpan<E const, N> const first(from.span.data(), detail::withoutDimension(from.span.extent(), dimension),
                                        detail::withoutDimension(from.span.strides(), dimension));
    if (to.span.extent() != first.extent()) {
        fail(ErrorCode::invalidArgument,
             "reduceAlong: the destination, %s, has the extent %s and must have %s: that of the source, %s, without "
             "dimension %d",
             Resource::describe(to.allocation.get()).c_str(), AnyVec(to.span.extent()).text(),
             AnyVec(first.extent()).text(), Resource::describe(from.allocation.get()).c_str(), dimension);
    }
    detail::requireDistinct("reduceAlong", to.span);
    if (first.size() == 0) {
        return;
    }
    if (from.span.extent(dimension) == 0) {
        call.submission.submit(new TransferOperation(
            call.submission.queue.driver, {to.box(), to.place(), {}, {}, detail::patternOf(Stored<T>(init))}));
        return;
    }
    if constexpr (appliesTo<Acc, Op, T, T>()) {
        MemoryOrder const order(first);
        call.submit([dst = detail::asStored(order(to.span).data()), src = order(first).data(),
                     pass = detail::firstPass(order(to.span), order(first), from.span.extent(dimension),
                                              from.span.strides()[dimension]),
                     start = Stored<T>(init),
                     combine = detail::onStored<Stored<T>, T>(op)]<class Executor>(Steps<Executor> const& steps) {
            detail::runReduceAlong(steps, dst, src, pass, start, combine);
        });
    }
}

} // namespace detail

/// Sets each element of `dst` to `init` combined with the elements of `src` that differ only in `dimension`, each
/// converted to the type of `dst`, in the order of `queue`. Both may have any strides. Throws `Error` where they
/// overlap, or `dst` has not the extent of `src` without `dimension`: one element, where `src` has rank 1.
template <Accelerator Acc, Operand Dst, Operand Src, class Op = Plus>
void reduceAlong(Queue<Acc> const& queue, Dst&& dst, Src&& src, Index dimension,
                 detail::Exact<detail::ValueOf<Dst>> const& init, Op&& op = {},
                 detail::Location where = detail::Location::current()) {
    using T = detail::ValueOf<Dst>;
    constexpr int rank = detail::operandRank<Src>;
    constexpr bool ranksFit = detail::operandRank<Dst> == detail::greater(rank - 1, 1);
    static_assert(ranksFit, "ferry: the destination of reduceAlong must be one rank lower than the source");
    if constexpr (ranksFit && detail::widens<detail::ValueOf<Src>, T>()) {
        detail::AlgorithmCall<Acc> call(queue, "reduceAlong", where);
        if (dimension < 0 || dimension >= rank) {
            detail::fail(ErrorCode::invalidArgument, "reduceAlong: there is no dimension %lld at rank %d",
                         static_cast<long long>(dimension), rank);
        }
        T const& start = detail::exactValue(init, "reduceAlong");
        auto const to = call.template strided<detail::Access::Kind::writes>(std::forward<Dst>(dst));
        auto const from = call.template strided<detail::Access::Kind::reads>(std::forward<Src>(src));
        detail::requireApart("reduceAlong", to, from);
        if constexpr (rank == 1) {
            detail::reduceElements<T>(call, call.only(to), from.span, start, call.callable(std::forward<Op>(op)));
        } else {
            detail::submitReduceAlong(call, to, from, static_cast<int>(dimension), start,
                                      call.callable(std::forward<Op>(op)));
        }
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI
