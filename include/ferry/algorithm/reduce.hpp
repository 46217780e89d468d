// Reductions. `op` is associative and commutative. The result has the same bits on every run on one device.
#pragma once

#include <ferry/algorithm/reproducible.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

/// `f(position)` gives what converts to `Stored<T>`.
template <class T, class Acc, int Rank, class F, class Op>
void submitReduce(AlgorithmCall<Acc>& call, Stored<T>* result, Vec<Rank> const& extent, F const& f, T const& init,
                  Op const& op) {
    auto const& bare = detail::bareOperation(op);
    if constexpr (launchable<Acc, F>() && appliesTo<Acc, std::remove_cvref_t<decltype(bare)>, T, T>()) {
        if (checkedProduct(call.submission.caption.verb, extent) == 0) {
            call.submitValue(result, Stored<T>(init));
            return;
        }
        call.submit([result, terms = Terms<Stored<T>, Rank, F>{extent, f}, start = Stored<T>(init),
                     combine = detail::onStored<Stored<T>, T>(bare)]<class Executor>(Steps<Executor> const& steps) {
            if constexpr (isReproducible<Op>) {
                portable::reduce<Executor>(steps.target, steps.scratch, result, terms, start, combine);
            } else {
                steps.reduce(result, terms, start, combine);
            }
        });
    }
}

template <class T, class Acc, class E, int Rank, class Op>
void reduceElements(AlgorithmCall<Acc>& call, Stored<T>* result, Span<E const, Rank> const& span, T const& init,
                    Op const& op) {
    if (span.contiguous()) {
        detail::submitReduce<T>(call, result, Vec{span.size()}, ElementAt<E, 1>{detail::flat(span)}, init, op);
    } else {
        detail::submitReduce<T>(call, result, span.extent(), ElementAt<E, Rank>{span}, init, op);
    }
}

template <class E, int Rank>
struct StridedElementAt {
    StridedSpan<E const, Rank> span;

    FERRY_FN E const& operator()(Vec<Rank> const& position) const { return span[position]; }
};

/// In the order of memory; but the bits of a reproducible result do not depend on the layout.
template <class T, class Acc, class E, int Rank, class Op>
void reduceElements(AlgorithmCall<Acc>& call, Stored<T>* result, StridedSpan<E const, Rank> const& span, T const& init,
                    Op const& op) {
    StridedSpan<E const, Rank> const walked = isReproducible<Op> ? span : MemoryOrder(span)(span);
    if (detail::hasRows(walked)) {
        detail::reduceElements<T>(call, result, detail::asRows(walked), init, op);
    } else {
        detail::submitReduce<T>(call, result, walked.extent(), StridedElementAt<E, Rank>{walked}, init, op);
    }
}

template <class Acc, class T, int Rank, class Op, class F, class... Args>
void submitTransformReduce(AlgorithmCall<Acc>& call, Stored<T>* result, Over<Rank> const& over, T const& init,
                           Op const& op, F const& f, Args const&... args) {
    if constexpr (widens<std::remove_cvref_t<decltype(detail::callAt(f, over.extent(), args...))>, T>()) {
        detail::admit(call.submission, over.options, over.extent(), 0, 0);
        detail::requireIndicesHold<F, Args...>(call.submission, over.range());
        if constexpr (Searches<Acc>) {
            detail::requireInReach<Acc>(call.submission, f, args...);
        }
        detail::submitReduce<T>(call, result, over.extent(),
                                detail::bindAll(AtPosition<Stored<T>, Rank, F>{over.range().begin, f}, args...), init,
                                op);
    }
}

template <class Acc, class Dst, int Rank, class Op, class F, class... Args>
void transformReduceInto(Queue<Acc> const& queue, Dst&& dst, Over<Rank> const& over, ValueOf<Dst> const& init, Op&& op,
                         F&& f, Args&&... args) {
    AlgorithmCall<Acc> call(queue, "transformReduce", over.options.where);
    call.submission.caption.template describe<F>(Subject::kernel);
    Converter<Acc> const convert(call.submission);
    detail::submitTransformReduce<Acc, ValueOf<Dst>>(
        call, call.scalar(std::forward<Dst>(dst)), over, init, call.callable(std::forward<Op>(op)),
        call.callable(std::forward<F>(f)), convert(std::forward<Args>(args))...);
}

/// What is wrong with a transformReduce, or void. An empty init is the op, and the rest have moved up with it.
template <int Rank, class T, class F, class... Args>
auto findTermFault() {
    using Found = decltype(detail::findLoopFault<Rank, F, Args...>());
    if constexpr (!std::is_void_v<Found>) {
        return std::conditional_t<std::is_empty_v<T> || isSpan<F>, Finding<Fault::init>, Found>{};
    }
}

template <class Acc, int Rank, class T, class F, class... Args>
using TermFault = decltype(detail::findTermFault<Rank, T, Received<Acc, F>, Received<Acc, Args>...>());

/// Tells mistakes.hpp that this header is there.
template <class Q>
void algorithmsAreIncluded(Q const& queue, Anything tag);

} // namespace detail

/// A value that a reduction can give.
template <class T>
concept Reducible = std::is_trivially_copyable_v<T> && !std::is_array_v<T>;

/// Writes `init` combined with all elements of `src`, each converted to the type of `dst`, to the one element of
/// `dst`, in the order of `queue`. `src` may have any rank and strides.
template <Accelerator Acc, Operand Dst, Operand Src, class Op = Plus>
void reduce(Queue<Acc> const& queue, Dst&& dst, Src&& src, detail::Exact<detail::ValueOf<Dst>> const& init,
            Op&& op = {}, detail::Location where = detail::Location::current()) {
    using T = detail::ValueOf<Dst>;
    using E = detail::ValueOf<Src>;
    if constexpr (detail::widens<E, T>()) {
        detail::AlgorithmCall<Acc> call(queue, "reduce", where);
        T const& start = detail::exactValue(init, "reduce");
        auto* const result = call.scalar(std::forward<Dst>(dst));
        if constexpr (detail::StridedLike<Src>) {
            auto const span = call.template strided<detail::Access::Kind::reads>(src).span;
            detail::reduceElements<T>(call, result, span, start, call.callable(std::forward<Op>(op)));
        } else {
            auto const span = call.reads(std::forward<Src>(src)).span;
            detail::reduceElements<T>(call, result, span, start, call.callable(std::forward<Op>(op)));
        }
    }
}

/// `init` combined with all elements of `src`, each converted to its type. Waits for `queue`.
template <Accelerator Acc, Operand Src, Reducible T, class Op = Plus>
    requires(!detail::Arithmetic<std::remove_cvref_t<Op>>)
T reduce(Queue<Acc> const& queue, Src&& src, T const& init, Op&& op = {},
         detail::Location where = detail::Location::current()) {
    if constexpr (std::is_empty_v<T> && detail::narrows<detail::ValueOf<Src>, T>()) {
        static_assert(detail::accepted<T>, "ferry: reduce needs an init before its op: reduce(queue, src, init, op)");
        return init;
    } else if constexpr (detail::widens<detail::ValueOf<Src>, T>()) {
        return detail::waitForValue<T>(queue, "reduce", where, [&](auto const& dst) {
            ferry::reduce(queue, dst, std::forward<Src>(src), init, std::forward<Op>(op), where);
        });
    } else {
        return __builtin_bit_cast(T, init);
    }
}

#define FERRY_DETAIL_TRANSFORM_REDUCE(Rank, unused)                                                                    \
    template <Accelerator Acc, Operand Dst, class Op, class F, class... Args>                                          \
    void transformReduce(Queue<Acc> const& queue, Dst&& dst, Over<Rank> const& extent,                                 \
                         detail::Exact<detail::ValueOf<Dst>> const& init, Op&& op, F&& f, Args&&... args) {            \
        using Found = detail::TermFault<Acc, Rank, detail::ValueOf<Dst>, F, Args...>;                                  \
        if constexpr (!std::is_void_v<Found>) {                                                                        \
            detail::refuse(Found{});                                                                                   \
        } else {                                                                                                       \
            detail::transformReduceInto(queue, std::forward<Dst>(dst), extent,                                         \
                                        detail::exactValue(init, "transformReduce"), std::forward<Op>(op),             \
                                        std::forward<F>(f), std::forward<Args>(args)...);                              \
        }                                                                                                              \
    }                                                                                                                  \
    template <Accelerator Acc, Reducible T, class Op, class F, class... Args>                                          \
    T transformReduce(Queue<Acc> const& queue, Over<Rank> const& extent, T const& init, Op&& op, F&& f,                \
                      Args&&... args) {                                                                                \
        using Found = detail::TermFault<Acc, Rank, T, F, Args...>;                                                     \
        if constexpr (!std::is_void_v<Found>) {                                                                        \
            detail::refuse(Found{});                                                                                   \
            return __builtin_bit_cast(T, init);                                                                        \
        } else {                                                                                                       \
            return detail::waitForValue<T>(queue, "transformReduce", extent.options.where, [&](auto const& dst) {      \
                detail::transformReduceInto(queue, dst, extent, init, std::forward<Op>(op), std::forward<F>(f),        \
                                            std::forward<Args>(args)...);                                              \
            });                                                                                                        \
        }                                                                                                              \
    }

/// Writes `init` combined with `f(position, args...)` of every position to the one element of `dst`, in the order of
/// `queue`. Arguments are converted as for a kernel. There is an overload for each rank.
template <Accelerator Acc, Operand Dst, class Op, class F, class... Args>
void transformReduce(Queue<Acc> const& queue, Dst&& dst, Over<1> const& extent,
                     detail::Exact<detail::ValueOf<Dst>> const& init, Op&& op, F&& f, Args&&... args);

/// `init` combined with `f(position, args...)` of every position. Waits for `queue`.
template <Accelerator Acc, Reducible T, class Op, class F, class... Args>
T transformReduce(Queue<Acc> const& queue, Over<1> const& extent, T const& init, Op&& op, F&& f, Args&&... args);

/// \cond
FERRY_DETAIL_EACH_RANK(FERRY_DETAIL_TRANSFORM_REDUCE, )
/// \endcond
#undef FERRY_DETAIL_TRANSFORM_REDUCE

} // namespace ferry::inline FERRY_DETAIL_ABI
