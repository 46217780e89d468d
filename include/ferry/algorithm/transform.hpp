// Element-wise functions.
#pragma once

#include <ferry/algorithm/call.hpp>
#include <ferry/support/streaming.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

template <int Rank, class F, class D, class... S>
struct TransformKernel {
    template <template <class, int> class AnySpan>
    FERRY_FN void operator()(Vec<Rank> const& position, F const& f, AnySpan<D, Rank> dst,
                             AnySpan<S const, Rank>... srcs) const {
        *detail::asStored(__builtin_addressof(dst[position])) = static_cast<Stored<D>>(f(srcs[position]...));
    }
};

template <class T, std::size_t N>
struct alignas(N * sizeof(T)) Pack {
    T values[N];
};

/// Each position is `N` elements, moved with one access for each array.
template <std::size_t N, class F, class D, class... S>
struct PackedTransformKernel {
    static constexpr auto width = static_cast<Index>(N);

    FERRY_DETAIL_INLINE FERRY_FN void operator()(Index i, F const& f, Span<Pack<D, N>> packs, Span<D> dst,
                                                 Span<S const>... srcs) const {
        if (i < packs.size()) {
            packs[i] = apply(f, reinterpret_cast<Pack<S, N> const*>(srcs.data())[i]...);
            return;
        }
        for (Index rest = i * width; rest < dst.size(); ++rest) {
            dst[rest] = static_cast<D>(f(srcs[rest]...));
        }
    }

    FERRY_DETAIL_INLINE FERRY_FN static Pack<D, N> apply(F const& f, Pack<S, N> const... loaded) {
        Pack<D, N> result;
        FERRY_UNROLL
        for (std::size_t k = 0; k < N; ++k) {
            result.values[k] = static_cast<D>(f(loaded.values[k]...));
        }
        return result;
    }
};

template <std::size_t N, class F, class D, class... S>
inline constexpr Index elementsPerCall<PackedTransformKernel<N, F, D, S...>> = static_cast<Index>(N);

/// For a CPU: each position is a stretch of elements, whose results go to memory past the caches, a few lines at a
/// time.
template <class F, class D, class... S>
struct StreamingTransformKernel {
    static constexpr Index stretch = 65536 / sizeof(D);
    static constexpr Index batch = 4 * cacheLine / sizeof(D);

    /// `dst` has `head` elements before its first whole line. Position 0 is those.
    void operator()(Index number, F const& f, Index head, Span<D> dst, Span<S const>... srcs) const {
        Index i = number == 0 ? 0 : head + (number - 1) * stretch;
        Index const end = lesser(head + number * stretch, dst.size());
        for (; i + batch <= end; i += batch) {
            alignas(cacheLine) D results[batch];
            for (Index k = 0; k < batch; ++k) {
                FERRY_DETAIL_AT(position, Vec{i + k}, results[k] = static_cast<D>(f(srcs[i + k]...)));
            }
            detail::streamLines(reinterpret_cast<std::byte*>(dst.data() + i), reinterpret_cast<std::byte*>(results),
                                sizeof results);
        }
        for (; i < end; ++i) {
            FERRY_DETAIL_AT(position, Vec{i}, dst[i] = static_cast<D>(f(srcs[i]...)));
        }
        detail::endStreaming();
    }
};

template <class F, class D, class... S>
inline constexpr Index elementsPerCall<StreamingTransformKernel<F, D, S...>> =
    StreamingTransformKernel<F, D, S...>::stretch;

// A function reads all of its sources before the result is stored, so `restrict` would gain nothing.
template <int Rank, class F, class D, class... S>
inline constexpr bool gainsFromRestrict<TransformKernel<Rank, F, D, S...>> = false;
template <std::size_t N, class F, class D, class... S>
inline constexpr bool gainsFromRestrict<PackedTransformKernel<N, F, D, S...>> = false;
template <class F, class D, class... S>
inline constexpr bool gainsFromRestrict<StreamingTransformKernel<F, D, S...>> = false;

/// How many elements fill 16 bytes of the widest type, or 1 where the types do not lend themselves to it.
template <class... T>
constexpr std::size_t packSize() {
    std::size_t widest = 1;
    ((widest = greater(widest, sizeof(T))), ...);
    return ((16 % sizeof(T) == 0 && Plain<T>) && ...) ? 16 / widest : 1;
}

template <class Acc, class F, class D, int Rank, class... S>
void submitRows(Submission& submission, F const& f, Span<D, Rank> const& dst, Span<S const, Rank> const&... srcs) {
    if (!(dst.contiguous() && ... && srcs.contiguous())) {
        if constexpr (Rank > 1) {
            detail::submitForEach<Acc>(submission, Over(dst.extent()), TransformKernel<Rank, F, D, S...>{}, f, dst,
                                       srcs...);
        }
        return;
    }
    if constexpr (FERRY_DETAIL_STREAMING_STORES && std::same_as<typename Acc::Executor, backend::HostExecutor> &&
                  Arithmetic<D> && !std::is_volatile_v<D>) {
        // In place, the lines have been read in any case.
        if (detail::worthStreaming(dst.size() * Index{sizeof(D)}) &&
            ((static_cast<void const volatile*>(srcs.data()) != dst.data()) && ...)) {
            using Kernel = StreamingTransformKernel<F, D, S...>;
            auto const head = static_cast<Index>(detail::bytesToLine(dst.data()) / sizeof(D));
            detail::submitForEach<Acc>(submission, Over(1 + ceilDiv(dst.size() - head, Kernel::stretch)), Kernel{}, f,
                                       head, detail::flat(dst), detail::flat(srcs)...);
            return;
        }
    }
    constexpr std::size_t n = packSize<D, S...>();
    if constexpr (NumericOf<typename Acc::Executor>::wideAccesses && n > 1) {
        auto const aligned = [](auto* data) {
            return reinterpret_cast<std::uintptr_t>(data) % (n * sizeof *data) == 0;
        };
        if ((aligned(dst.data()) && ... && aligned(srcs.data()))) {
            Span<Pack<D, n>> const packs(reinterpret_cast<Pack<D, n>*>(dst.data()), dst.size() / static_cast<Index>(n));
            detail::submitForEach<Acc>(submission, Over(ceilDiv(dst.size(), n)), PackedTransformKernel<n, F, D, S...>{},
                                       f, packs, detail::flat(dst), detail::flat(srcs)...);
            return;
        }
    }
    detail::submitForEach<Acc>(submission, Over(dst.size()), TransformKernel<1, F, D, S...>{}, f, detail::flat(dst),
                               detail::flat(srcs)...);
}

template <class Acc, class F, class D, int Rank, class... S>
void submitTransform(AlgorithmCall<Acc>& call, F const& f, Bound<D, Rank> const& to,
                     Bound<S const, Rank> const&... from) {
    (call.requireInStep(to, from), ...);
    detail::submitRows<Acc>(call.submission, f, to.span, from.span...);
}

/// Walks the memory of the destination in its own order, which may turn all operands into plain ones.
template <class Acc, class F, class D, int Rank, class... S>
void submitTransform(AlgorithmCall<Acc>& call, F const& f, StridedBound<D, Rank> const& to,
                     StridedBound<S const, Rank> const&... from) {
    [[maybe_unused]] auto const requireInStep = [&](Sides const& sides) { call.requireInStep(sides.to, sides.from); };
    (requireInStep(Sides(call.submission.caption.verb, to, from)), ...);
    MemoryOrder const order(to.span);
    StridedSpan<D, Rank> const dst = order(to.span);
    if ((detail::hasRows(dst) && ... && detail::hasRows(order(from.span)))) {
        detail::submitRows<Acc>(call.submission, f, detail::asRows(dst), detail::asRows(order(from.span))...);
    } else {
        detail::submitForEach<Acc>(call.submission, Over(dst.extent()), TransformKernel<Rank, F, D, S...>{}, f, dst,
                                   order(from.span)...);
    }
}

template <class Acc, class Dst, class F, class... Srcs>
void transformAt(Location where, Queue<Acc> const& queue, Dst&& dst, F&& f, Srcs&&... srcs) {
    constexpr bool sameRank = ((operandRank<Srcs> == operandRank<Dst>) && ...);
    using Converted = decltype(std::declval<AlgorithmCall<Acc>&>().callable(std::forward<F>(f)));
    constexpr bool callable = std::is_invocable_v<Converted const&, ValueOf<Srcs> const&...>;
    static_assert(sameRank, "ferry: the ranks differ; use reshape or slice to make them equal");
    static_assert(callable, "ferry: the function cannot be called with one element of each source");
    if constexpr (sameRank && callable) {
        AlgorithmCall<Acc> call(queue, "transform", where);
        call.submission.caption.template describe<F>(Subject::kernel);
        if constexpr ((StridedLike<Dst> || ... || StridedLike<Srcs>)) {
            detail::submitTransform(call, call.callable(std::forward<F>(f)),
                                    call.template strided<Access::Kind::writes>(std::forward<Dst>(dst)),
                                    call.template strided<Access::Kind::reads>(std::forward<Srcs>(srcs))...);
        } else {
            detail::submitTransform(call, call.callable(std::forward<F>(f)), call.writes(std::forward<Dst>(dst)),
                                    call.reads(std::forward<Srcs>(srcs))...);
        }
    }
}

} // namespace detail

/// Sets each element of `dst` to `f` of the element of `src` at its position, in the order of `queue`. Views may be
/// strided, and `dst` may be a source. Throws `Error` where extents differ, or `dst` overlaps a source otherwise.
template <Accelerator Acc, Operand Dst, class F, Operand Src>
void transform(Queue<Acc> const& queue, Dst&& dst, F&& f, Src&& src,
               detail::Location where = detail::Location::current()) {
    detail::transformAt(where, queue, std::forward<Dst>(dst), std::forward<F>(f), std::forward<Src>(src));
}

/// The same with two sources.
template <Accelerator Acc, Operand Dst, class F, Operand A, Operand B>
void transform(Queue<Acc> const& queue, Dst&& dst, F&& f, A&& a, B&& b,
               detail::Location where = detail::Location::current()) {
    detail::transformAt(where, queue, std::forward<Dst>(dst), std::forward<F>(f), std::forward<A>(a),
                        std::forward<B>(b));
}

/// The same with three sources.
template <Accelerator Acc, Operand Dst, class F, Operand A, Operand B, Operand C>
void transform(Queue<Acc> const& queue, Dst&& dst, F&& f, A&& a, B&& b, C&& c,
               detail::Location where = detail::Location::current()) {
    detail::transformAt(where, queue, std::forward<Dst>(dst), std::forward<F>(f), std::forward<A>(a),
                        std::forward<B>(b), std::forward<C>(c));
}

/// The same with any other number of sources. Reports of `Checked` then lack the source line.
template <Accelerator Acc, Operand Dst, class F, Operand... Srcs>
    requires(sizeof...(Srcs) == 0 || sizeof...(Srcs) > 3)
void transform(Queue<Acc> const& queue, Dst&& dst, F&& f, Srcs&&... srcs) {
    detail::transformAt({"an unknown line", 0}, queue, std::forward<Dst>(dst), std::forward<F>(f),
                        std::forward<Srcs>(srcs)...);
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_KERNEL_CODE
