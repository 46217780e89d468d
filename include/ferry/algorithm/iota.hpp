// Evenly spaced numbers.
#pragma once

#include <ferry/algorithm/call.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// What the numbers of an iota are computed in. Integers wrap around, which makes steps down work.
template <class T>
using IotaNumber =
    std::conditional_t<std::integral<T>, std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>,
                       std::conditional_t<std::same_as<T, long double>, T, double>>;

template <class T, int Rank>
struct IotaKernel {
    using Number = IotaNumber<T>;
    Number first;
    Number step;

    template <template <class, int> class AnySpan>
    FERRY_FN void operator()(Vec<Rank> const& position, AnySpan<T, Rank> dst) const {
        dst[position] = static_cast<T>(first + step * static_cast<Number>(detail::flatten(position, dst.extent())));
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_KERNEL_CODE

namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

template <class T, int Rank, class First, class Step>
IotaKernel<T, Rank> iotaKernel(First first, Step step, [[maybe_unused]] Index size) {
    using Number = IotaNumber<T>;
    if constexpr (std::integral<T>) {
        using Bits = std::uint64_t;
        bool const falls = detail::isNegative(step);
        bool fits = detail::fitsIn<T>(first) && (falls ? detail::fitsIn<Index>(step) : detail::fitsIn<Bits>(step));
        Bits const start = fits ? static_cast<Bits>(+static_cast<T>(first)) : 0;
        Bits const stride = !fits ? 0 : falls ? static_cast<Bits>(static_cast<Index>(step)) : static_cast<Bits>(step);
        if (stride != 0) {
            Bits const room = falls ? start - static_cast<Bits>(+std::numeric_limits<T>::min())
                                    : static_cast<Bits>(std::numeric_limits<T>::max()) - start;
            fits = static_cast<Bits>(size - 1) <= room / (falls ? 0 - stride : stride);
        }
        if (!fits) {
            fail(ErrorCode::invalidArgument,
                 "iota: %lld values from %.17g in steps of %.17g do not fit %s integer of %d bits",
                 static_cast<long long>(size), static_cast<double>(first), static_cast<double>(step),
                 std::is_signed_v<T> ? "a signed" : "an unsigned", static_cast<int>(8 * sizeof(T)));
        }
        return {static_cast<Number>(start), static_cast<Number>(stride)};
    } else {
        return {static_cast<Number>(first), static_cast<Number>(step)};
    }
}

} // namespace detail

/// Sets element number `k` of `dst`, counted row-major at any rank and strides, to `first + k * step`, in the order of
/// `queue`. Throws `Error` where the elements are integers that cannot hold all those values.
template <Accelerator Acc, Operand Dst, detail::Promotable First = int, detail::Promotable Step = int>
    requires(std::constructible_from<detail::ValueOf<Dst>, double> && !std::same_as<detail::ValueOf<Dst>, bool>)
void iota(Queue<Acc> const& queue, Dst&& dst, First first = 0, Step step = 1,
          detail::Location where = detail::Location::current()) {
    detail::AlgorithmCall<Acc> call(queue, "iota", where);
    auto const submit = [&](auto const& span) {
        if (span.size() != 0) {
            detail::submitForEach<Acc>(
                call.submission, Over(span.extent()),
                detail::iotaKernel<detail::ValueOf<Dst>, detail::operandRank<Dst>>(+first, +step, span.size()), span);
        }
    };
    if constexpr (detail::StridedLike<Dst>) {
        submit(call.template strided<detail::Access::Kind::writes>(dst).span);
    } else {
        submit(call.writes(std::forward<Dst>(dst)).span);
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI
