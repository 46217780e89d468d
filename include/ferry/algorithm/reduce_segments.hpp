// Reductions of segments of any lengths, such as the rows of a sparse matrix or lists of neighbours.
#pragma once

#include <ferry/algorithm/portable/reduce_segments.hpp>
#include <ferry/algorithm/reduce_along.hpp>
#include <ferry/algorithm/validate.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

/// No part of the lambda that calls it, since nvcc 12.4 crashes on a requirement that names a capture.
template <class Executor, class Sums, class T>
void runReduceSegments(Steps<Executor> const& steps, Sums const& sums, T const& start) {
    if constexpr (requires { ReduceSegmentsOf<Executor>::run(steps.target, steps.scratch, sums, start); }) {
        ReduceSegmentsOf<Executor>::run(steps.target, steps.scratch, sums, start);
    } else {
        portable::reduceSegments<Executor>(steps.target, steps.scratch, sums, start);
    }
}

template <class T, class F>
struct SegmentTerm {
    F f;

    template <class... Args>
    FERRY_FN T operator()(Vec<2> const& at, Args const&... args) const {
        return static_cast<T>(detail::callWithIndices(Dimensions<2>{}, f, at, args...));
    }
};

/// The refusals of a function that gives the terms.
template <class T, class I, class F, class... Args>
constexpr bool givesTerms() {
    constexpr bool callable = takesIndices<Dimensions<2>, F const, Args...>;
    static_assert(callable, "ferry: the function of reduceSegments cannot be called as f(segment, k, args...); make "
                            "its operator() const, and take each buffer as a Span");
    if constexpr (callable) {
        constexpr Index end = detail::indexLimitsOver<2, F const, Args...>(Dimensions<2>{}).end[1];
        constexpr bool holds = end == INT64_MAX || detail::isLess(std::numeric_limits<I>::max(), end);
        static_assert(holds, "ferry: the parameter k is narrower than the offsets; take a ferry::Index");
        return holds && widens<std::remove_cvref_t<std::invoke_result_t<F const&, Index, Index, Args const&...>>, T>();
    } else {
        return false;
    }
}

template <class Acc, class T, class I, class Op, class F, class... Args>
void submitReduceSegments(AlgorithmCall<Acc>& call, StridedBound<T, 1> const& to, Bound<I const, 1> const& offsets,
                          T const& init, Op const& op, F const& f, Args const&... args) {
    if constexpr (launchable<Acc, F, Args...>() && appliesTo<Acc, Op, T, T>() && givesTerms<T, I, F, Args...>()) {
        Index const count = to.span.size();
        if (offsets.span.size() != count + 1) {
            fail(ErrorCode::invalidArgument,
                 "reduceSegments: the offsets, %s, have %lld elements and must have one more than the %lld of the "
                 "destination, %s",
                 Resource::describe(offsets.allocation.get()).c_str(), static_cast<long long>(offsets.span.size()),
                 static_cast<long long>(count), Resource::describe(to.allocation.get()).c_str());
        }
        detail::requireApart("reduceSegments", to, offsets);
        detail::requireDistinct("reduceSegments", to.span);
        detail::requireIndicesHold<F, Args...>(call.submission, Range<2>({}, Vec{count, 1}));
        if (count == 0) {
            return;
        }
        using S = Stored<T>;
        auto const term = detail::bindAll(SegmentTerm<S, F>{f}, args...);
        auto const combine = detail::onStored<S, T>(op);
        SegmentSums<S, I, std::remove_const_t<decltype(term)>, std::remove_const_t<decltype(combine)>> const sums{
            {detail::asStored(to.span.data()), count, to.span.strides()}, {offsets.span.data(), count}, term, combine};
        call.submit([sums, numbers = offsets.span, start = S(init)]<class Executor>(Steps<Executor> const& steps) {
            detail::validateOffsets(steps, Numbers::reducedOffsets, numbers, INT64_MAX / 2);
            detail::runReduceSegments(steps, sums, start);
        });
    }
}

} // namespace detail

/// Sets `dst[s]` to `init` combined with `f(s, k, args...)` for each `k` from `offsets[s]` up to `offsets[s + 1]`, in
/// the order of `queue`. `f` is called once for each `k`, and must not use `dst`. Arguments are converted as for a
/// kernel. Throws `Error` unless `offsets` has one element more than `dst`, and lies apart from it.
template <Accelerator Acc, Operand Dst, Operand Offsets, class Op, class F, class... Args>
    requires std::integral<detail::ValueOf<Offsets>>
void reduceSegments(Queue<Acc> const& queue, Dst&& dst, Offsets&& offsets,
                    detail::InitAt<detail::ValueOf<Dst>> const& init, Op&& op, F&& f, Args&&... args) {
    constexpr bool flat = detail::operandRank<Dst> == 1 && detail::operandRank<Offsets> == 1;
    static_assert(flat, "ferry: the destination and the offsets of reduceSegments have rank 1; use reshape or slice");
    if constexpr (flat) {
        detail::AlgorithmCall<Acc> call(queue, "reduceSegments", init.where);
        call.submission.caption.template describe<F>(detail::Subject::kernel);
        [[maybe_unused]] detail::Converter<Acc> const convert(call.submission);
        auto const to = call.template strided<detail::Access::Kind::writes>(std::forward<Dst>(dst));
        auto const starts = call.reads(std::forward<Offsets>(offsets));
        detail::submitReduceSegments<Acc, detail::ValueOf<Dst>>(
            call, to, starts, detail::exactValue(init.value, "reduceSegments"), call.callable(std::forward<Op>(op)),
            call.callable(std::forward<F>(f)), convert(std::forward<Args>(args))...);
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_KERNEL_CODE
