// Block kernels under CUDA and HIP.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/for_each.hpp>
#include <ferry/backend/gpu/grid.hpp>
#include <ferry/backend/gpu/lanes.hpp>
#include <ferry/backend/gpu/stream.hpp>
#include <ferry/backend/gpu/threads.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

template <class Items>
using ThreadLanes = gpu::ThreadLanes<Threads, Items>;

template <int Rank, class Kernel, class... Args>
__global__ void __launch_bounds__(lesser<Index>(Kernel::Items::size, 1024))
    blockKernel(LaunchNote const note, Vec<3> const first, Vec<Rank> const grid, unsigned const dynamicBytes,
                Kernel const kernel, Args const... args) {
    FERRY_DETAIL_NOTE_LAUNCH(note);
    extern __shared__ __align__(128) unsigned char ferrySharedMemory[];
    auto* shared = reinterpret_cast<std::byte*>(ferrySharedMemory);
    if constexpr (sharedAlignment<Kernel>() > 128) {
        shared += -reinterpret_cast<std::uintptr_t>(shared) % sharedAlignment<Kernel>();
    }
    Vec<Rank> const index = gpu::unfold(first[0] + blockIdx.z, first[1] + blockIdx.y, first[2] + blockIdx.x, grid);
    FERRY_DETAIL_NOTE_POSITION(-Rank, index, 0);
    detail::runBlock(ThreadLanes<typename Kernel::Items>{}, index, grid, shared, dynamicBytes, kernel, args...);
}

/// Lets a kernel use all the shared memory that its collectives leave. Beyond 48 KiB in all, that has to be asked for.
class SharedAllowance {
public:
    FERRY_DETAIL_OUTLINE void require(backend::Driver const& driver, void const* kernel, std::size_t bytes) {
        int const opening = driver.opening;
        std::atomic<std::size_t>& granted = granted_[opening % openings];
        if (bytes <= granted.load(std::memory_order_acquire) && opening < openings) {
            return;
        }
        OnDevice const scope(driver.index());
        FERRY_DETAIL_API(FuncAttributes) attributes{};
        FERRY_DETAIL_CALL(FuncGetAttributes, &attributes, kernel);
        std::size_t const limit = driver.properties.maxSharedBytes - attributes.sharedSizeBytes;
        if (bytes > limit) {
            fail(ErrorCode::limitExceeded,
                 "launch: %zu bytes of shared memory exceed the %zu that collectives leave on %s", bytes, limit,
                 driver.title());
        }
        FERRY_DETAIL_CALL(FuncSetAttribute, kernel, FERRY_DETAIL_API(FuncAttributeMaxDynamicSharedMemorySize),
                          static_cast<int>(limit));
        granted.store(opening < openings ? limit : 0, std::memory_order_release);
    }

private:
    static constexpr int openings = 16;
    std::atomic<std::size_t> granted_[openings]{};
};

/// `arguments` point to the kernel's parameters, of which `first` is a part.
FERRY_DETAIL_OUTLINE inline void launchInParts(backend::Target const& target, void const* kernel, Vec<3> const& blocks,
                                               dim3 threads, std::size_t sharedBytes, Vec<3>& first, void** arguments) {
    OnDevice const scope(target.driver.index());
    gpu::eachPart(blocks, Api::maxGridX, first, [&](Vec<3> const& part) {
        dim3 const grid(static_cast<unsigned>(part[2]), static_cast<unsigned>(part[1]), static_cast<unsigned>(part[0]));
        FERRY_DETAIL_CALL(LaunchKernel, kernel, grid, threads, arguments, sharedBytes, rawStream(*target.stream));
    });
}

class Executor : public ForEach {
public:
    static constexpr bool compilesForDevice = true;

    template <class Items>
    using Lanes = ThreadLanes<Items>;

    template <int Rank, class Kernel, class... Args>
    static void launch(backend::Target const& target, Vec<Rank> const& grid, std::size_t sharedBytes,
                       Kernel const& kernel, Args const&... args) {
        Vec<3> first;
        auto dynamicBytes = static_cast<unsigned>(sharedBytes);
        LaunchNote note = faultRecords.noteFor(target);
        void* arguments[] = {&note,
                             &first,
                             FERRY_DETAIL_VENDOR::addressOf(grid),
                             &dynamicBytes,
                             FERRY_DETAIL_VENDOR::addressOf(kernel),
                             FERRY_DETAIL_VENDOR::addressOf(args)...};
        auto const* const entry = reinterpret_cast<void const*>(blockKernel<Rank, Kernel, Args...>);
        std::size_t const bytes = sharedAlignment<Kernel>() - 128 + staticSharedBytes<Kernel>() + sharedBytes;
        static SharedAllowance allowance;
        allowance.require(target.driver, entry, bytes);
        FERRY_DETAIL_VENDOR::launchInParts(target, entry, gpu::fold(grid),
                                           dim3(static_cast<unsigned>(Kernel::Items::size)), bytes, first, arguments);
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
#endif
