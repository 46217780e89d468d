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

    constexpr Reduction(void const* kernel, int runLength, bool bulky)
        : start_(kernel), runLength_(runLength), termsEach_(bulky ? 2 : 4), bulky_(bulky) {}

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
            left -= slab.size;
            Index const blocks =
                lesser(blocksFor(target.driver, slab.size), Index{processors} * blocksEach(target.driver));
            slab.runs = spreads(target.driver, slab.size) || runLength_ == 1 ? 0 : slab.runs;
            if constexpr (Rank == 1) {
                slab.runs = gpu::evenRuns(slab, runLength_, blocks * reduceThreads, reduceThreads, bulky_);
            }
            Noted<Pass<Rank>> first{faultRecords.noteFor(target),
                                    {slab, letters, before, left == 0 ? result : carried}};
            arguments[0] = &first;
            FERRY_DETAIL_VENDOR::launchKernel(target, start_.kernel(), dim3(static_cast<unsigned>(blocks)),
                                              dim3(reduceThreads), arguments, start);
            before = carried;
        });
    }

    /// Which is to run: this general kernel, the `narrow` one for small arrays, or any that there is for `oneShape`.
    ///
    /// Those two copy the terms, and a table in them that is indexed at run time would go to local memory. Only
    /// `narrow` is roomy. It wins where it takes twice the registers of the other, since it then has many loads in
    /// flight. Else it mostly has branches between its loads, and only leaves room for fewer threads.
    FERRY_DETAIL_OUTLINE Reduction& choose(backend::Driver const& driver, gpu::Assumes offered, Reduction& narrow,
                                           Reduction* oneShape) {
        int const allowed = localBytes(driver);
        bool const roomy = narrow.localBytes(driver) <= allowed && offered != gpu::Assumes::nothing;
        bool const lean =
            oneShape != nullptr && oneShape->localBytes(driver) <= allowed && offered == gpu::Assumes::oneShape;
        if (lean && (!roomy || narrow.registers(driver) < 2 * oneShape->registers(driver))) {
            return *oneShape;
        }
        return roomy ? narrow : *this;
    }

private:
    using Attributes = FERRY_DETAIL_API(FuncAttributes);

    /// Those of a kernel that is missing have more local memory than any. Asking loads the kernel.
    FERRY_DETAIL_OUTLINE Attributes attributes() const {
        Attributes found{};
        if (!succeeded(FERRY_DETAIL_API(FuncGetAttributes)(&found, start_.kernel()))) {
            found.localSizeBytes = missing;
        }
        return found;
    }

    FERRY_DETAIL_OUTLINE int localBytes(backend::Driver const& driver) {
        return askOnce(localBytes_, driver, [&] { return static_cast<int>(attributes().localSizeBytes); });
    }

    FERRY_DETAIL_OUTLINE int registers(backend::Driver const& driver) {
        return askOnce(registers_, driver, [&] { return attributes().numRegs; });
    }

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
    bool bulky_;
    Answers registers_{};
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

/// nvcc's device pass gets the kernel itself, which it only has to meet.
template <gpu::Assumes Assumes, class Narrowed, class T, int Rank, class F, class Op>
FERRY_DETAIL_INLINE inline auto* reductionOf() {
#if FERRY_DETAIL_GPU_HOST
    static Reduction one(reinterpret_cast<void const*>(reduceKernel<Assumes, Narrowed, T, Rank, F, Op>),
                         runLength<T, Rank>, BulkyValue<T>);
    return &one;
#else
    return reinterpret_cast<void const*>(reduceKernel<Assumes, Narrowed, T, Rank, F, Op>);
#endif
}

struct Numeric {
    static constexpr bool wideAccesses = true;

    template <SmallValue T, int Rank, class F, class Op>
    static void reduce(backend::Target const& target, Scratch& scratch, T* result, Terms<T, Rank, F> const& terms,
                       T const& init, Op const& op) {
        using gpu::Assumes;
        using Narrowed = decltype(FERRY_DETAIL_VENDOR::spansToNarrow<T, Rank, F>());
        constexpr bool narrows = !std::same_as<Narrowed, SpanPlaces<>>;
        [[maybe_unused]] auto* const general =
            FERRY_DETAIL_VENDOR::reductionOf<Assumes::nothing, SpanPlaces<>, T, Rank, F, Op>();
        [[maybe_unused]] decltype(+general) narrow = nullptr;
        [[maybe_unused]] decltype(+general) oneShape = nullptr;
        if constexpr (narrows) {
            narrow = FERRY_DETAIL_VENDOR::reductionOf<Assumes::separate, Narrowed, T, Rank, F, Op>();
            if constexpr (gpu::canShareShape(Rank) && spansOfRank<Rank, Narrowed> > 0) {
                oneShape = FERRY_DETAIL_VENDOR::reductionOf<Assumes::oneShape, Narrowed, T, Rank, F, Op>();
            }
        }
#if FERRY_DETAIL_GPU_HOST
        Letter<T>* const letters = scratch.take<Letter<T>>(general->blocksFor(target.driver, terms.extent.product()));
        T* const carried = scratch.take<T>(1);
        if (!scratch.measuring()) {
            void* arguments[] = {nullptr, FERRY_DETAIL_VENDOR::addressOf(terms), FERRY_DETAIL_VENDOR::addressOf(init),
                                 FERRY_DETAIL_VENDOR::addressOf(op)};
            Reduction* chosen = general;
            if constexpr (narrows) {
                Vec<Rank> const origin = detail::asGiven(Vec<Rank>{}, terms.f);
                Assumes const offered =
                    gpu::mayAssume(gpu::formsOf<Terms<T, Rank, F>>, arguments + 1, origin, origin + terms.extent);
                chosen = &general->choose(target.driver, offered, *narrow, oneShape);
            }
            chosen->launch(target, terms.extent, result, carried, letters, arguments);
        }
#endif
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_KERNEL_CODE

template <>
struct ferry::detail::NumericOf<ferry::detail::FERRY_DETAIL_VENDOR::Executor>
    : ferry::detail::FERRY_DETAIL_VENDOR::Numeric {};
#endif
