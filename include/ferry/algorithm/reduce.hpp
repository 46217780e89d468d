// Reductions. `op` is associative and commutative. The result has the same bits on every run on one device.
#pragma once

#include <ferry/algorithm/reproducible.hpp>

namespace ferry {
namespace detail {

template <class Acc, class T, int Rank, class F, class Op>
void submitReduce(AlgorithmCall<Acc>& call, T* result, Terms<T, Rank, F> const& terms, T const& init, Op const& op) {
    if constexpr (launchable<Acc, F, Op>()) {
        if (checkedProduct(call.submission.caption.verb, terms.extent) == 0) {
            call.submitValue(result, init);
            return;
        }
        call.submit([=](backend::Target const& target, Scratch& scratch) {
            if constexpr (isReproducible<Op>) {
                reduceReproducibly<typename Acc::Executor>(target, scratch, result, terms, init, op.op);
            } else {
                AlgorithmCall<Acc>::Algorithms::reduce(target, scratch, result, terms, init, op);
            }
        });
    }
}

template <class From, class To>
constexpr bool widens() {
    constexpr bool exact = !narrows<From, To>();
    static_assert(exact, "ferry: converting the elements to the type of init would narrow them; give init a type that "
                         "holds them, such as 0.0 for doubles");
    return exact;
}

template <class Acc, class T, int Rank, class Op, class F, class... Args>
void submitTransformReduce(AlgorithmCall<Acc>& call, T* result, Over<Rank> const& over, T const& init, Op const& op,
                           F const& f, Args const&... args) {
    constexpr bool callable = CallableAt<Rank, F, Args...>;
    static_assert(callable, "ferry: the function cannot be called with (position, arguments...); match the rank of the "
                            "position and the element type, constness and rank of each Span");
    if constexpr (callable) {
        if constexpr (widens<std::remove_cvref_t<decltype(callAt(f, over.extent(), args...))>, T>()) {
            admit(call.submission, over.options, over.extent(), 0, 0);
            auto const bound = detail::bindAll(AtPosition<F>{f}, args...);
            submitReduce(call, result, Terms<T, Rank, std::remove_const_t<decltype(bound)>>{over.extent(), bound}, init,
                         op);
        }
    }
}

template <class Acc, class Dst, int Rank, class Op, class F, class... Args>
void transformReduceInto(Queue<Acc> const& queue, Dst&& dst, Over<Rank> const& over, ValueOf<Dst> const& init,
                         Op const& op, F const& f, Args&&... args) {
    AlgorithmCall<Acc> call(queue, "transformReduce", over.options.where);
    call.submission.caption.signature = signatureWith<F>();
    call.submission.caption.name.clear();
    Converter<Acc> const convert(call.submission);
    detail::submitTransformReduce(call, call.scalar(std::forward<Dst>(dst)), over, init, op, convert(f),
                                  convert(std::forward<Args>(args))...);
}

} // namespace detail

/// A value that a reduction can give.
template <class T>
concept Reducible = std::is_trivially_copyable_v<T> && !std::is_array_v<T>;

/// Writes `init` combined with all elements of `src`, each converted to the type of `dst`, to the one element of
/// `dst`, in the order of `queue`. `src` may have any rank and pitch.
template <Accelerator Acc, Operand Dst, Operand Src, class Op = Plus>
void reduce(Queue<Acc> const& queue, Dst&& dst, Src&& src, detail::ValueOf<Dst> const& init, Op const& op = {},
            detail::Location where = detail::Location::current()) {
    using T = detail::ValueOf<Dst>;
    using E = detail::ValueOf<Src>;
    constexpr int rank = detail::operandRank<Src>;
    if constexpr (detail::widens<E, T>()) {
        detail::AlgorithmCall<Acc> call(queue, "reduce", where);
        T* const result = call.scalar(std::forward<Dst>(dst));
        auto const span = call.reads(std::forward<Src>(src)).span;
        if (span.contiguous()) {
            detail::submitReduce(call, result,
                                 detail::Terms<T, 1, detail::ElementAt<E, 1>>{span.size(), {detail::flat(span)}}, init,
                                 op);
        } else {
            detail::submitReduce(call, result,
                                 detail::Terms<T, rank, detail::ElementAt<E, rank>>{span.extent(), {span}}, init, op);
        }
    }
}

/// `init` combined with all elements of `src`, each converted to its type. Waits for `queue`.
template <Accelerator Acc, Operand Src, Reducible T, class Op = Plus>
    requires(!std::is_arithmetic_v<Op>)
T reduce(Queue<Acc> const& queue, Src&& src, T const& init, Op const& op = {},
         detail::Location where = detail::Location::current()) {
    if constexpr (detail::widens<detail::ValueOf<Src>, T>()) {
        return detail::waitForValue<T>(queue, "reduce", where, [&](auto const& dst) {
            ferry::reduce(queue, dst, std::forward<Src>(src), init, op, where);
        });
    } else {
        return init;
    }
}

#define FERRY_DETAIL_TRANSFORM_REDUCE(Rank)                                                                            \
    template <Accelerator Acc, Operand Dst, class Op, class F, class... Args>                                          \
    void transformReduce(Queue<Acc> const& queue, Dst&& dst, Over<Rank> const& extent,                                 \
                         detail::ValueOf<Dst> const& init, Op const& op, F const& f, Args&&... args) {                 \
        detail::transformReduceInto(queue, std::forward<Dst>(dst), extent, init, op, f, std::forward<Args>(args)...);  \
    }                                                                                                                  \
    template <Accelerator Acc, Reducible T, class Op, class F, class... Args>                                          \
    T transformReduce(Queue<Acc> const& queue, Over<Rank> const& extent, T const& init, Op const& op, F const& f,      \
                      Args&&... args) {                                                                                \
        return detail::waitForValue<T>(queue, "transformReduce", extent.options.where, [&](auto const& dst) {          \
            detail::transformReduceInto(queue, dst, extent, init, op, f, std::forward<Args>(args)...);                 \
        });                                                                                                            \
    }

/// Writes `init` combined with `f(position, args...)` of every position to the one element of `dst`, in the order of
/// `queue`. Arguments are converted as for a kernel. There is an overload for each rank.
template <Accelerator Acc, Operand Dst, class Op, class F, class... Args>
void transformReduce(Queue<Acc> const& queue, Dst&& dst, Over<1> const& extent, detail::ValueOf<Dst> const& init,
                     Op const& op, F const& f, Args&&... args);

/// `init` combined with `f(position, args...)` of every position. Waits for `queue`.
template <Accelerator Acc, Reducible T, class Op, class F, class... Args>
T transformReduce(Queue<Acc> const& queue, Over<1> const& extent, T const& init, Op const& op, F const& f,
                  Args&&... args);

/// \cond
FERRY_DETAIL_TRANSFORM_REDUCE(1)
FERRY_DETAIL_TRANSFORM_REDUCE(2)
FERRY_DETAIL_TRANSFORM_REDUCE(3)
FERRY_DETAIL_TRANSFORM_REDUCE(4)
FERRY_DETAIL_TRANSFORM_REDUCE(5)
/// \endcond
#undef FERRY_DETAIL_TRANSFORM_REDUCE

} // namespace ferry
