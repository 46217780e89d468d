// Launches a forEach: chooses among its kernels, and has the shape tuned.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU_HOST
#include <ferry/backend/gpu/current_device.hpp>
#include <ferry/backend/gpu/each_patch.hpp>
#include <ferry/backend/gpu/for_each_kernels.hpp>
#include <ferry/backend/gpu/separation.hpp>
#include <ferry/backend/gpu/span_shapes.hpp>
#include <ferry/backend/gpu/tuner.hpp>
#include <ferry/contract/accelerator.hpp>

#include <bit>

namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

/// Fewer positions than this fill no more than a few blocks, however they are launched.
inline constexpr Index fewPositions = 512;

/// From here on the blocks of a launch do not all run at once, so their order decides what is left in the cache.
inline constexpr Index manyPositions = Index{1} << 18;

/// `arguments[0]` is left for the patch. For a variant, `arguments[1]` leads to an empty `ReadAhead`.
template <int Rank>
FERRY_DETAIL_OUTLINE void launchShaped(backend::Target const& target, Range<Rank> const& range,
                                       gpu::LaunchShape const& shape, void const* kernel, void** arguments, Start start,
                                       bool backward = false) {
    gpu::eachPatch(range, shape, [&](gpu::Patch<Rank>& patch, gpu::Triple blocks, gpu::Triple threads) {
        patch.backward = backward ? ~0U : 0U;
        gpu::Sweeps const* const sweeps = shape.ahead != gpu::Ahead::none ? gpu::Sweeps::at(target) : nullptr;
        if (sweeps != nullptr && Index{patch.extent.x} * patch.extent.y * patch.extent.z == range.size()) {
            static_cast<gpu::ReadAhead*>(arguments[1])->plan(*sweeps, shape, patch, blocks, threads);
        }
        Noted<gpu::Patch<Rank>> first{faultRecords.noteFor(target), patch};
        arguments[0] = &first;
        launchKernel(target, kernel, dim3(blocks.x, blocks.y, blocks.z), dim3(threads.x, threads.y, threads.z),
                     arguments, start);
    });
}

/// The kernels of one forEach, and what has been learnt about them. It lasts as long as the process.
class Variants {
public:
    using Kernels = ForEachKernels;

    /// Whether a launch with these `values` of the kernel and its arguments may run as one of the variants.
    FERRY_DETAIL_OUTLINE bool separate(Work const& work, Index positions, gpu::Form const* forms,
                                       void* const* values) const {
        if (positions < fewPositions || positions == indifferentAt_.load(std::memory_order_relaxed)) {
            return false;
        }
        gpu::Words const words(forms, values);
        return words.aligned && gpu::separate(work, words);
    }

    /// `arguments[0]` is left for the patch.
    template <int Rank>
    FERRY_DETAIL_OUTLINE void launch(backend::Target const& target, Range<Rank> const& range, Kernels const& kernels,
                                     void** arguments) {
        gpu::Assumes const offered = target.separate && kernels.forms != nullptr
                                         ? gpu::mayAssume(kernels.forms, arguments + 1, range.begin, range.end)
                                         : gpu::Assumes::nothing;
        if (offered == gpu::Assumes::nothing) {
            launchWith(target, range, kernels, offered, arguments, nullptr);
            return;
        }
        gpu::Words given(kernels.forms, arguments + 1);
        void* canary = nullptr;
        gpu::ReadAhead ahead;
        void* words[gpu::maxWords + 4];
        words[1] = &ahead;
        words[2] = &canary;
        words[3] = &given.words[given.pointers];
        for (std::size_t i = 0; i < given.pointers; ++i) {
            words[i + 4] = &given.words[i];
        }
        launchWith(target, range, kernels, offered, arguments, words);
    }

private:
    /// `words` are the parameters for separate arguments, or null.
    template <int Rank>
    FERRY_DETAIL_OUTLINE void launchWith(backend::Target const& target, Range<Rank> const& range,
                                         Kernels const& kernels, gpu::Assumes offered, void** arguments, void** words) {
        Vec<Rank> const extent = range.extent();
        Search& search = searchFor(target, kernels, offered, extent);
        bool const plain = search.settledOnGeneral();
        if (plain && words != nullptr) {
            indifferentAt_.store(range.size(), std::memory_order_relaxed);
        }
        Start const start = plain ? search.earliest : Start{};
        bool const backward = range.size() >= manyPositions && tuning() != Tuning::off &&
                              static_cast<GpuStream&>(*target.stream).turnRound();
        auto const run = [&](gpu::LaunchShape const& shape) {
            FERRY_DETAIL_VENDOR::launchShaped(target, range, shape, kernels.of(shape),
                                              shape.assumes == gpu::Assumes::nothing ? arguments : words, start,
                                              backward);
        };
        if (search.tuner.settled() || capturing(target)) {
            run(search.tuner.best());
        } else if (search.tuner.launchOn(*target.stream, run) && tuning() == Tuning::show) {
            show(search, kernels, extent);
        }
    }

    struct Search {
        void const* general = nullptr;
        int opening = 0;
        gpu::Assumes offered = gpu::Assumes::nothing;
        std::uint64_t sizes = 0; // the number of bits in each extent
        int weight = 0;          // of the sweeps
        Start earliest;          // of the general kernel
        gpu::Tuner tuner;
        Search* next = nullptr;

        bool settledOnGeneral() const { return tuner.settled() && tuner.best().assumes == gpu::Assumes::nothing; }
    };

    FERRY_DETAIL_INLINE static int weightOf(backend::Target const& target) {
        gpu::Sweeps const* const sweeps = gpu::Sweeps::at(target);
        return sweeps != nullptr ? sweeps->weight() : 0;
    }

    /// The stream itself knows only of the application's captures.
    FERRY_DETAIL_OUTLINE static bool capturing(backend::Target const& target) {
        CurrentDevice const scope(target.driver.index());
        FERRY_DETAIL_API(StreamCaptureStatus) status = FERRY_DETAIL_API(StreamCaptureStatusNone);
        return !succeeded(FERRY_DETAIL_API(StreamIsCapturing)(rawStream(*target.stream), &status)) ||
               status != FERRY_DETAIL_API(StreamCaptureStatusNone);
    }

    FERRY_DETAIL_OUTLINE Search& searchFor(backend::Target const& target, Kernels const& kernels, gpu::Assumes offered,
                                           AnyVec const& extent) {
        std::uint64_t sizes = 0;
        for (int d = 0; d < extent.rank(); ++d) {
            sizes = sizes << 8U | static_cast<std::uint64_t>(std::bit_width(static_cast<std::uint64_t>(extent[d])));
        }
        int const weight = weightOf(target);
        for (Search* known = searches_.load(std::memory_order_acquire); known != nullptr; known = known->next) {
            if (known->sizes == sizes && known->opening == target.driver.opening && known->general == kernels.general &&
                ((known->offered == offered && known->weight == weight) ||
                 (known->offered > offered && known->settledOnGeneral()))) {
                return *known;
            }
        }
        return begin(target, kernels, offered, extent, sizes);
    }

    // Asking about a kernel loads it, which can wait for the device: so all are loaded by the launch that would anyway.
    FERRY_DETAIL_OUTLINE Search& begin(backend::Target const& target, Kernels const& kernels, gpu::Assumes offered,
                                       AnyVec const& extent, std::uint64_t sizes) {
        backend::Driver const& driver = target.driver;
        bool const tunes = tuning() != Tuning::off;
        OutsideCapture const scope(driver.index());
        FERRY_DETAIL_API(FuncAttributes) general{};
        FERRY_DETAIL_CALL(FuncGetAttributes, &general, kernels.general);
        auto const limitOf = [&](void const* kernel) {
            FERRY_DETAIL_API(FuncAttributes) own{};
            bool const fit = kernel != nullptr && succeeded(FERRY_DETAIL_API(FuncGetAttributes)(&own, kernel)) &&
                             own.sharedSizeBytes == 0 && own.localSizeBytes <= general.localSizeBytes;
            return fit ? own.maxThreadsPerBlock : 0;
        };
        gpu::BlockLimits const limits{general.maxThreadsPerBlock,
                                      {limitOf(kernels.separate[0]), limitOf(kernels.separate[1])},
                                      {limitOf(kernels.oneShape[0]), limitOf(kernels.oneShape[1])},
                                      limitOf(kernels.inner)};
        auto* const search = new Search{kernels.general,
                                        driver.opening,
                                        offered,
                                        sizes,
                                        weightOf(target),
                                        {Api::earlyHandle(driver.index(), kernels.general, general.ptxVersion)},
                                        {}};
        bool const inner = gpu::prefersInnerTurns(extent);
        auto const add = [&](gpu::LaunchShape shape, bool otherWay = false) {
            shape.inner = inner != otherWay;
            search->tuner.add(limits.fitted(shape, offered));
        };
        Index positions = 1;
        for (int d = 0; d < extent.rank(); ++d) {
            positions *= extent[d];
        }
        gpu::LaunchShape usual = gpu::defaultShape(extent, positions, driver.properties.processors, kernels.narrow,
                                                   general.maxThreadsPerBlock >= 1024);
        add(usual);
        if (tunes && positions >= fewPositions) {
            usual.assumes = gpu::Assumes::nothing;
            add(usual);
            if (kernels.inner != nullptr) {
                add({4, 128}, true);
            }
            for (gpu::LaunchShape const& shape : gpu::candidateShapes(extent.rank())) {
                add(shape);
            }
            gpu::Sweeps const* const sweeps = gpu::Sweeps::at(target);
            if (sweeps != nullptr && Api::readsAhead(general.ptxVersion)) {
                for (gpu::LaunchShape shape : gpu::shapesThatReadAhead(extent.rank())) {
                    shape.ahead = sweeps->meant(shape.ahead);
                    add(shape);
                }
            }
        }
        search->next = searches_.load();
        while (!searches_.compare_exchange_weak(search->next, search)) {
        }
        return *search;
    }

    FERRY_DETAIL_OUTLINE static void show(Search const& search, Kernels const& kernels, AnyVec const& extent) {
        gpu::LaunchShape const shape = search.tuner.best();
        Caption caption;
        caption.signature = kernels.signature;
        std::fprintf(stderr,
                     "ferry: '%s' over %s: %d a thread%s in blocks of %d%s%s%s, %.1f us (the default took %.1f)\n",
                     caption.title().c_str(), extent.text(), shape.turns,
                     shape.inner ? format(" along dimension %d", shape.along(extent.rank())).c_str() : "",
                     shape.threads, shape.width == 0 ? "" : format(", %d wide", shape.width).c_str(),
                     shape.assumes == gpu::Assumes::nothing    ? ""
                     : shape.assumes == gpu::Assumes::separate ? ", restrict"
                                                               : ", restrict, one shape",
                     shape.ahead == gpu::Ahead::none     ? ""
                     : shape.ahead == gpu::Ahead::inputs ? ", reading its inputs ahead"
                                                         : ", reading all ahead",
                     search.tuner.bestSeconds() * 1e6, search.tuner.defaultSeconds() * 1e6);
    }

    std::atomic<Search*> searches_{nullptr};
    Atomic<Index> indifferentAt_{0}; // a size whose launches gained nothing from separate arguments
};

template <class Kernel, class... Args>
inline constinit Variants variantsOf;

/// The functions of an executor that concern forEach.
class ForEach {
public:
    /// Whether `forEach` may be told that its target is `separate`.
    template <class... T>
    static bool separate(Work const& work, Index positions, [[maybe_unused]] T const&... values) {
        if constexpr (hasVariants<T...>) {
            void* const addresses[] = {FERRY_DETAIL_VENDOR::addressOf(values)...};
            return variantsOf<T...>.separate(work, positions, gpu::formsOf<T...>, addresses);
        } else {
            return false;
        }
    }

    /// For a launch that is `separate`.
    template <int Rank>
    FERRY_DETAIL_OUTLINE static void survey(Operation& operation, Work const& work, Range<Rank> const& range) {
        if (Index const positions = range.size(); positions >= manyPositions) {
            operation.survey = gpu::Sweeps::of(work, positions, range.end[0] - range.begin[0]);
        }
    }

    template <int Rank, class Kernel, class... Args>
    static void forEach(backend::Target const& target, Range<Rank> const& range, Kernel const& kernel,
                        Args const&... args) {
        void* arguments[] = {nullptr, FERRY_DETAIL_VENDOR::addressOf(kernel), FERRY_DETAIL_VENDOR::addressOf(args)...};
        variantsOf<Kernel, Args...>.launch(target, range, FERRY_DETAIL_VENDOR::kernelsOf<Rank, Kernel, Args...>(),
                                           arguments);
    }

    /// For the steps of ferry's own algorithms, which are not tuned.
    template <int Rank, class Kernel, class... Args>
    static void forEach(backend::Target const& target, Vec<Rank> const& extent, Kernel const& kernel,
                        Args const&... args) {
        void* arguments[] = {nullptr, FERRY_DETAIL_VENDOR::addressOf(kernel), FERRY_DETAIL_VENDOR::addressOf(args)...};
        gpu::LaunchShape shape =
            gpu::defaultShape(extent, extent.product(), target.driver.properties.processors, false);
        shape.assumes = gpu::Assumes::nothing;
        FERRY_DETAIL_VENDOR::launchShaped(target, Range<Rank>({}, extent), shape,
                                          reinterpret_cast<void const*>(forEachKernel<Rank, Kernel, Args...>),
                                          arguments, Start{});
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
#elif FERRY_DETAIL_GPU
#include <ferry/backend/gpu/for_each_kernels.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

/// For nvcc's device pass, which only has to meet the same kernels.
class ForEach {
public:
    template <class... T>
    static bool separate(Work const&, Index, T const&...) {
        return false;
    }

    template <int Rank, class Kernel, class... Args>
    static void forEach(backend::Target const&, Range<Rank> const&, Kernel const&, Args const&...) {
        (void)FERRY_DETAIL_VENDOR::kernelsOf<Rank, Kernel, Args...>();
    }

    template <int Rank, class Kernel, class... Args>
    static void forEach(backend::Target const&, Vec<Rank> const&, Kernel const&, Args const&...) {
        (void)reinterpret_cast<void const*>(forEachKernel<Rank, Kernel, Args...>);
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
#endif
