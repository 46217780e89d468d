// A scan of a function, with its total. The terms are stored first, since a GPU's scan may read one more than once.
#pragma once

#include <ferry/algorithm/sequence.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <class T, class F>
struct StoreTerms {
    T* dst;
    F f;

    FERRY_FN void operator()(Index i) const { dst[i] = f(Vec{i}); }
};

/// Before the scan it keeps the last term, which an exclusive scan drops, and after it adds that to the last sum.
template <class T, class Op>
struct CompleteTotal {
    T* total;
    T const* last;
    Op op;

    FERRY_FN void operator()(Index /*only*/, bool scanned) const { *total = scanned ? op(*last, *total) : *last; }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_KERNEL_CODE

namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

template <class Acc, class T, class Op, class F, class... Args>
void submitTransformScan(AlgorithmCall<Acc>& call, Span<T> dst, Stored<T>* total, T const& init, Op const& op,
                         F const& f, Args const&... args) {
    using S = Stored<T>;
    if constexpr (widens<std::remove_cvref_t<decltype(detail::callAt(f, dst.extent(), args...))>, T>() &&
                  launchable<Acc, F, Args...>() && appliesTo<Acc, Op, T, T>()) {
        S* const out = detail::asStored(dst.data());
        Index const size = dst.size();
        if (size == 0) {
            call.submitValue(total, S(init));
            return;
        }
        if (detail::overlap(detail::boxOf(total, sizeof(S)), detail::boxOf(dst))) {
            fail(ErrorCode::invalidArgument,
                 "transformScan: the total and the destination overlap; it may be the element just past the end");
        }
        detail::requireIndicesHold<F, Args...>(call.submission, Range<1>({}, dst.extent()));
        if constexpr (Searches<Acc>) {
            detail::requireInReach<Acc>(call.submission, f, args...);
        }
        auto const term = detail::bindAll(AtPosition<S, 1, F>{{}, f}, args...);
        auto const combine = detail::onStored<S, T>(op);
        call.submit([store = StoreTerms<S, std::remove_const_t<decltype(term)>>{out, term}, total, size,
                     start = S(init), combine](auto const& steps) {
            CompleteTotal<S, std::remove_const_t<decltype(combine)>> const complete{total, store.dst + size - 1,
                                                                                    combine};
            steps.forEach(Vec{size}, store);
            steps.forEach(Vec<1>{1}, complete, false);
            steps.template scan<true>(store.dst, static_cast<S const*>(store.dst), size, start, combine);
            steps.forEach(Vec<1>{1}, complete, true);
        });
    }
}

template <class Acc, class Dst, class Total, class Op, class F, class... Args>
void transformScanInto(Queue<Acc> const& queue, Location where, Dst&& dst, Total&& total, ValueOf<Dst> const& init,
                       Op&& op, F&& f, Args&&... args) {
    using Found = TermFault<Acc, 1, ValueOf<Dst>, F, Args...>;
    if constexpr (!std::is_void_v<Found>) {
        detail::refuse(Found{});
    } else if constexpr (areSequences<Dst>()) {
        AlgorithmCall<Acc> call(queue, "transformScan", where);
        call.submission.caption.template describe<F>(Subject::kernel);
        Converter<Acc> const convert(call.submission);
        auto const to = call.writes(std::forward<Dst>(dst));
        detail::submitTransformScan(call, to.span, call.scalar(std::forward<Total>(total)), init,
                                    call.callable(std::forward<Op>(op)), call.callable(std::forward<F>(f)),
                                    convert(std::forward<Args>(args))...);
    }
}

} // namespace detail

/// Sets `dst[i]` to `init` combined with `f(0, args...)` up to `f(i - 1, args...)`, and the one element of `total` to
/// `init` combined with all, in the order of `queue`. `op` is associative. `f` is called once for each `i`, as by
/// `forEach`, and may read `dst[i]`. Throws `Error` where `total` is inside `dst`.
template <Accelerator Acc, Operand Dst, Operand Total, class Op, class F, class... Args>
    requires std::same_as<detail::ValueOf<Total>, detail::ValueOf<Dst>>
void transformScan(Queue<Acc> const& queue, Dst&& dst, Total&& total, detail::InitAt<detail::ValueOf<Dst>> const& init,
                   Op&& op, F&& f, Args&&... args) {
    detail::transformScanInto(queue, init.where, std::forward<Dst>(dst), std::forward<Total>(total),
                              detail::exactValue(init.value, "transformScan"), std::forward<Op>(op), std::forward<F>(f),
                              std::forward<Args>(args)...);
}

/// The same, returning the total. Waits for `queue`.
template <Accelerator Acc, Operand Dst, class Op, class F, class... Args>
detail::ValueOf<Dst> transformScan(Queue<Acc> const& queue, Dst&& dst, detail::InitAt<detail::ValueOf<Dst>> const& init,
                                   Op&& op, F&& f, Args&&... args) {
    return detail::waitForValue<detail::ValueOf<Dst>>(queue, "transformScan", init.where, [&](auto const& total) {
        detail::transformScanInto(queue, init.where, std::forward<Dst>(dst), total,
                                  detail::exactValue(init.value, "transformScan"), std::forward<Op>(op),
                                  std::forward<F>(f), std::forward<Args>(args)...);
    });
}

} // namespace ferry::inline FERRY_DETAIL_ABI
