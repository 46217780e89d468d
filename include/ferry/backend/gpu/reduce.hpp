// Launches a reduction on a GPU. The grid depends only on the size, the kernel and the device, so the bits repeat.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/reduce_kernel.hpp>
#include <ferry/backend/gpu/span_shapes.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

#if FERRY_DETAIL_GPU_HOST
/// One `reduceKernel`, and what is known of it on each device.
class Reduction {
public:
    static constexpr int maxBlocksEach = 2048 / reduceThreads; // on a processor

    constexpr Reduction(void const* kernel, int runLength, int termsEach)
        : start_(kernel), runLength_(runLength), termsEach_(termsEach) {}

    Index blocksFor(backend::Driver const& driver, Index terms) const {
        return lesser(ceilDiv(terms, Index{reduceThreads} * (spreads(driver, terms) ? 1 : termsEach_)),
                      Index{driver.properties.processors} * maxBlocksEach);
    }

    /// `carried` has room for a total, and `arguments[0]` is left for the pass.
    template <int Rank>
    FERRY_DETAIL_OUTLINE void launch(backend::Target const& target, Vec<Rank> const& extent, void* result,
                                     void* carried, void* letters, void** arguments) {
        int const processors = target.driver.properties.processors;
        Index left = extent.product();
        Start const start = start_.earliest(target.driver);
        if (left >= manyPositions) {
            static_cast<GpuStream&>(*target.stream).endedHigh.store(true, std::memory_order_relaxed);
        }
        void const* before = nullptr;
        gpu::eachSlab(Range<Rank>({}, extent), runLength_, [&](gpu::Slab<Rank> slab) {
            slab.runs = spreads(target.driver, slab.size) ? 0 : slab.runs;
            left -= slab.size;
            Index const blocks =
                lesser(blocksFor(target.driver, slab.size), Index{processors} * blocksEach(target.driver));
            Noted<Pass<Rank>> first{faultRecords.noteFor(target),
                                    {slab, letters, before, left == 0 ? result : carried}};
            arguments[0] = &first;
            FERRY_DETAIL_VENDOR::launchKernel(target, start_.kernel(), dim3(static_cast<unsigned>(blocks)),
                                              dim3(reduceThreads), arguments, start);
            before = carried;
        });
    }

    /// The local memory of a thread, or more than any where the kernel is missing. Asking loads the kernel.
    FERRY_DETAIL_OUTLINE int localBytes(backend::Driver const& driver) {
        return askOnce(localBytes_, driver, [&] {
            FERRY_DETAIL_API(FuncAttributes) attributes{};
            return succeeded(FERRY_DETAIL_API(FuncGetAttributes)(&attributes, start_.kernel()))
                       ? static_cast<int>(attributes.localSizeBytes)
                       : missing;
        });
    }

private:
    /// Whether each thread takes one term, since terms may be long loops and several each would leave processors idle.
    /// What fits one block stays there, and needs no letters.
    bool spreads(backend::Driver const& driver, Index terms) const {
        Index const full = ceilDiv(terms, Index{reduceThreads} * termsEach_);
        return full > 1 && full < driver.properties.processors;
    }

    /// As many as a processor runs at once: all have equal work, so any more would run with the device half empty.
    FERRY_DETAIL_OUTLINE int blocksEach(backend::Driver const& driver) {
        return askOnce(blocksEach_, driver, [&] {
            int count = 0;
            FERRY_DETAIL_CALL(OccupancyMaxActiveBlocksPerMultiprocessor, &count, start_.kernel(), reduceThreads, 0);
            return greater(count, 1);
        });
    }

    static constexpr int missing = INT32_MAX - 1;
    static constexpr int devices = 16;
    using Answers = Atomic<int>[devices]; // 0, or one more than the answer

    template <class Ask>
    FERRY_DETAIL_INLINE static int askOnce(Answers& answers, backend::Driver const& driver, Ask const& ask) {
        int known = driver.index() < devices ? answers[driver.index()].load(std::memory_order_relaxed) : 0;
        if (known == 0) {
            OutsideCapture const scope(driver.index());
            known = ask() + 1;
            if (driver.index() < devices) {
                answers[driver.index()].store(known, std::memory_order_relaxed);
            }
        }
        return known - 1;
    }

    StartOf start_;
    int runLength_;
    int termsEach_; // for a thread, at least
    Answers blocksEach_{};
    Answers localBytes_{};
};

#endif

/// The Spans that a second kernel knows to be small, or none where there is no such kernel. At rank 1, and where the
/// terms are elements, little of the work is with indices.
template <class T, int Rank, class F>
constexpr auto spansToNarrow() {
    if constexpr (gpu::compilesVariants && Rank > 1 && !isElementAt<F> &&
                  gpu::wordsOf<Terms<T, Rank, F>> <= gpu::maxWords) {
        return SpansIn<Terms<T, Rank, F>>{};
    } else {
        return SpanPlaces<>{};
    }
}

struct Numeric {
    static constexpr bool wideAccesses = true;

    template <SmallValue T, int Rank, class F, class Op>
    static void reduce(backend::Target const& target, Scratch& scratch, T* result, Terms<T, Rank, F> const& terms,
                       T const& init, Op const& op) {
        using None = SpanPlaces<>;
        using Narrowed = decltype(FERRY_DETAIL_VENDOR::spansToNarrow<T, Rank, F>());
#if FERRY_DETAIL_GPU_HOST
        static Reduction general(reinterpret_cast<void const*>(reduceKernel<None, T, Rank, F, Op>), runLength<T, Rank>,
                                 lesser(termsInFlight<T>, 4));
        Letter<T>* const letters = scratch.take<Letter<T>>(general.blocksFor(target.driver, terms.extent.product()));
        T* const carried = scratch.take<T>(1);
        if (!scratch.measuring()) {
            void* arguments[] = {nullptr, FERRY_DETAIL_VENDOR::addressOf(terms), FERRY_DETAIL_VENDOR::addressOf(init),
                                 FERRY_DETAIL_VENDOR::addressOf(op)};
            Reduction* chosen = &general;
            if constexpr (!std::same_as<Narrowed, None>) {
                static Reduction narrow(reinterpret_cast<void const*>(reduceKernel<Narrowed, T, Rank, F, Op>),
                                        runLength<T, Rank>, lesser(termsInFlight<T>, 4));
                Vec<Rank> const origin = detail::asGiven(Vec<Rank>{}, terms.f);
                // It copies the terms, and a table in them that is indexed at run time would go to local memory.
                if (narrow.localBytes(target.driver) <= general.localBytes(target.driver) &&
                    gpu::mayAssume(gpu::formsOf<Terms<T, Rank, F>>, arguments + 1, origin, origin + terms.extent) !=
                        gpu::Assumes::nothing) {
                    chosen = &narrow;
                }
            }
            chosen->launch(target, terms.extent, result, carried, letters, arguments);
        }
#else // nvcc's device pass only has to meet the kernels
        (void)reinterpret_cast<void const*>(reduceKernel<None, T, Rank, F, Op>);
        (void)reinterpret_cast<void const*>(reduceKernel<Narrowed, T, Rank, F, Op>);
#endif
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_KERNEL_CODE

template <>
struct ferry::detail::NumericOf<ferry::detail::FERRY_DETAIL_VENDOR::Executor>
    : ferry::detail::FERRY_DETAIL_VENDOR::Numeric {};
#endif
