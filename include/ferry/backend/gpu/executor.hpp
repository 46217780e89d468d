// Kernels on a GPU. A launch that exceeds the hardware's grid is cut into several, so no kernel needs a loop for that.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/lanes.hpp>
#include <ferry/backend/gpu/stream.hpp>

namespace ferry::detail::FERRY_DETAIL_VENDOR {

inline constexpr unsigned forEachThreads = 256;

/// Any rank as planes, rows and columns: the last two dimensions, and all before them as one.
template <int Rank>
FERRY_FN Vec<3> fold(Vec<Rank> const& extent) {
    Vec<3> folded{1, 1, extent[Rank - 1]};
    for (int d = 0; d < Rank - 1; ++d) {
        folded[d == Rank - 2 ? 1 : 0] *= extent[d];
    }
    return folded;
}

template <int Rank>
__device__ __forceinline__ Vec<Rank> unfold(Index plane, Index row, Index column, Vec<Rank> const& extent) {
    Vec<Rank> position;
    position[Rank - 1] = column;
    if constexpr (Rank > 1) {
        position[Rank - 2] = row;
    }
    if constexpr (Rank > 2) {
        for (int d = Rank - 3; d > 0; --d) {
            position[d] = plane % extent[d];
            plane /= extent[d];
        }
        position[0] = plane;
    }
    return position;
}

/// How a forEach is spread. Each thread takes `turns` positions: columns at rank 1, planes at rank 3, and else rows.
struct Spread {
    Vec<3> firstBlock; // set by launchInParts
    Index planes = 1;
    int turns = 1;
    bool adjacent = false; // a thread's rows follow each other, so that a stencil finds them in the cache
};

template <int Rank, class Kernel, class... Args>
__global__ void __launch_bounds__(forEachThreads)
    forEachKernel(Spread const spread, Vec<Rank> const extent, Kernel const kernel, Args const... args) {
    auto const turns = static_cast<unsigned>(spread.turns);
    if constexpr (Rank == 1) {
        Index i = (spread.firstBlock[2] + blockIdx.x) * (blockDim.x * turns) + threadIdx.x;
#pragma unroll 1
        for (unsigned turn = 0; turn < turns && i < extent[0]; ++turn, i += blockDim.x) {
            detail::callAt(kernel, Vec<1>(i), args...);
        }
    } else if constexpr (Rank == 3) {
        Vec<3> position{((spread.firstBlock[0] + blockIdx.z) * blockDim.z + threadIdx.z) * turns,
                        (spread.firstBlock[1] + blockIdx.y) * blockDim.y + threadIdx.y,
                        (spread.firstBlock[2] + blockIdx.x) * blockDim.x + threadIdx.x};
        if (position[1] < extent[1] && position[2] < extent[2]) {
            Index const end = lesser(position[0] + turns, extent[0]);
            if (end - position[0] == 4) { // a stencil's address arithmetic is then shared among the planes
#pragma unroll
                for (int turn = 0; turn < 4; ++turn) {
                    detail::callAt(kernel, position + Vec{turn, 0, 0}, args...);
                }
                return;
            }
#pragma unroll 1
            for (; position[0] < end; ++position[0]) {
                detail::callAt(kernel, position, args...);
            }
        }
    } else {
        Index const column = (spread.firstBlock[2] + blockIdx.x) * blockDim.x + threadIdx.x;
        Index const plane = Rank > 2 ? (spread.firstBlock[0] + blockIdx.z) * blockDim.z + threadIdx.z : 0;
        if (column >= extent[Rank - 1] || (Rank > 2 && plane >= spread.planes)) {
            return;
        }
        Index const row =
            (spread.firstBlock[1] + blockIdx.y) * (blockDim.y * turns) + threadIdx.y * (spread.adjacent ? turns : 1);
        unsigned const step = spread.adjacent ? 1 : blockDim.y;
        Vec<Rank> position = unfold(plane, row, column, extent);
#pragma unroll 1
        for (unsigned turn = 0; turn < turns && position[Rank - 2] < extent[Rank - 2];
             ++turn, position[Rank - 2] += step) {
            detail::callAt(kernel, position, args...);
        }
    }
}

template <int Rank, class Kernel, class... Args>
__global__ void __launch_bounds__(lesser<Index>(Kernel::Items::size, 1024))
    blockKernel(Vec<3> const first, Vec<Rank> const grid, unsigned const dynamicBytes, Kernel const kernel,
                Args const... args) {
    extern __shared__ __align__(128) unsigned char ferrySharedMemory[];
    auto* shared = reinterpret_cast<std::byte*>(ferrySharedMemory);
    if constexpr (sharedAlignment<Kernel>() > 128) {
        shared += -reinterpret_cast<std::uintptr_t>(shared) % sharedAlignment<Kernel>();
    }
    detail::runBlock(ThreadLanes<typename Kernel::Items>{},
                     unfold(first[0] + blockIdx.z, first[1] + blockIdx.y, first[2] + blockIdx.x, grid), grid, shared,
                     dynamicBytes, kernel, args...);
}

/// Lets a kernel use all the shared memory that its collectives leave. Beyond 48 KiB in all, that has to be asked for.
class SharedAllowance {
public:
    FERRY_DETAIL_OUTLINE void require(backend::Driver const& driver, void const* kernel, std::size_t bytes) {
        std::atomic<std::size_t>& granted = granted_[driver.index() % devices];
        if (bytes <= granted.load(std::memory_order_acquire) && driver.index() < devices) {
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
        granted.store(driver.index() < devices ? limit : 0, std::memory_order_release);
    }

private:
    static constexpr int devices = 16;
    std::atomic<std::size_t> granted_[devices]{};
};

/// `arguments` point to the kernel's parameters, of which `first` is a part.
FERRY_DETAIL_OUTLINE inline void launchInParts(backend::Target const& target, void const* kernel, Vec<3> const& blocks,
                                               dim3 threads, std::size_t sharedBytes, Vec<3>& first, void** arguments) {
    OnDevice const scope(target.driver.index());
    Vec<3> const most{65535, 65535, Api::maxGridX};
    auto const part = [&](int d) { return static_cast<unsigned>(lesser(blocks[d] - first[d], most[d])); };
    for (first[0] = 0; first[0] < blocks[0]; first[0] += most[0]) {
        for (first[1] = 0; first[1] < blocks[1]; first[1] += most[1]) {
            for (first[2] = 0; first[2] < blocks[2]; first[2] += most[2]) {
                FERRY_DETAIL_CALL(LaunchKernel, kernel, dim3(part(2), part(1), part(0)), threads, arguments,
                                  sharedBytes, rawStream(*target.stream));
            }
        }
    }
}

/// The default launch shape; docs/performance.md gives the reasons. `elementBytes` is of the widest Span.
FERRY_DETAIL_OUTLINE inline void launchForEach(backend::Target const& target, void const* kernel, int rank,
                                               Vec<3> const& extent, std::size_t elementBytes, Spread& spread,
                                               void** arguments) {
    bool const narrow = elementBytes < 8;
    Index const waves = extent.product() / (Index{target.driver.properties.processors} * 2048);
    Index const wanted = rank == 1 ? (narrow ? 8 : 2) : 4;
    int const along = rank == 1 ? 2 : rank == 3 ? 0 : 1;
    Index const turns = lesser(wanted, greater<Index>(waves / 8, 1)); // small launches keep all their parallelism
    Vec<3> threads{1, 1, rank == 1 && turns >= 4 ? 64 : forEachThreads};
    if (rank > 1) {
        Index const widest = extent[0] * extent[1] < 8 ? forEachThreads : rank == 3 ? 64 : 128;
        Index const columns = ceilDiv(extent[2], ceilDiv(extent[2], widest));
        threads[2] = extent[2] <= widest ? columns : ceilDiv(columns, wave) * wave;
        threads[1] = lesser(forEachThreads / threads[2], ceilDiv(extent[1], along == 1 ? turns : 1));
        threads[0] = lesser(lesser<Index>(forEachThreads / (threads[2] * threads[1]), 64),
                            ceilDiv(extent[0], along == 0 ? turns : 1));
    }
    spread.planes = extent[0];
    spread.turns = static_cast<int>(turns);
    spread.adjacent = threads[2] >= wave;
    Vec<3> covered = threads;
    covered[along] *= turns;
    launchInParts(
        target, kernel, ceilDiv(extent, covered),
        dim3(static_cast<unsigned>(threads[2]), static_cast<unsigned>(threads[1]), static_cast<unsigned>(threads[0])),
        0, spread.firstBlock, arguments);
}

template <class T>
inline constexpr std::size_t elementBytesOf = 0;
template <class T, int Rank>
inline constexpr std::size_t elementBytesOf<Span<T, Rank>> = sizeof(T);

template <class T>
void* addressOf(T const& value) {
    return const_cast<void*>(static_cast<void const*>(__builtin_addressof(value)));
}

/// Starts each row `skipped` positions early, so that waves are aligned as if it started at 0.
template <int Rank, class Kernel>
struct Aligned {
    Shifted<Rank, Kernel> kernel;
    Index skipped;

    template <class... Args>
    FERRY_DETAIL_INLINE FERRY_FN void operator()(Vec<Rank> const& position, Args const&... args) const {
        if (position[Rank - 1] >= skipped) {
            kernel(position, args...);
        }
    }
};

class Executor {
public:
    static constexpr bool compilesForDevice = true;

    template <class Items>
    using Lanes = ThreadLanes<Items>;

    template <int Rank, class Kernel, class... Args>
    static void forEach(backend::Target const& target, Range<Rank> range, Kernel const& kernel, Args const&... args) {
        Index const skipped = range.extent()[Rank - 1] >= 2 * wave ? range.begin[Rank - 1] & (wave - 1) : 0;
        range.begin[Rank - 1] -= skipped;
        forEach(target, range.extent(), Aligned<Rank, Kernel>{{range.begin, kernel}, skipped}, args...);
    }

    template <int Rank, class Kernel, class... Args>
    static void forEach(backend::Target const& target, Vec<Rank> const& extent, Kernel const& kernel,
                        Args const&... args) {
        std::size_t widest = 0;
        ((widest = greater(widest, elementBytesOf<Args>)), ...);
        Spread spread;
        void* arguments[] = {&spread, FERRY_DETAIL_VENDOR::addressOf(extent), FERRY_DETAIL_VENDOR::addressOf(kernel),
                             FERRY_DETAIL_VENDOR::addressOf(args)...};
        FERRY_DETAIL_VENDOR::launchForEach(target, reinterpret_cast<void const*>(forEachKernel<Rank, Kernel, Args...>),
                                           Rank, fold(extent), widest == 0 ? 8 : widest, spread, arguments);
    }

    template <int Rank, class Kernel, class... Args>
    static void launch(backend::Target const& target, Vec<Rank> const& grid, std::size_t sharedBytes,
                       Kernel const& kernel, Args const&... args) {
        Vec<3> first;
        auto dynamicBytes = static_cast<unsigned>(sharedBytes);
        void* arguments[] = {&first, FERRY_DETAIL_VENDOR::addressOf(grid), &dynamicBytes,
                             FERRY_DETAIL_VENDOR::addressOf(kernel), FERRY_DETAIL_VENDOR::addressOf(args)...};
        auto const* const entry = reinterpret_cast<void const*>(blockKernel<Rank, Kernel, Args...>);
        std::size_t const bytes = sharedAlignment<Kernel>() - 128 + staticSharedBytes<Kernel>() + sharedBytes;
        static SharedAllowance allowance;
        allowance.require(target.driver, entry, bytes);
        FERRY_DETAIL_VENDOR::launchInParts(target, entry, fold(grid), dim3(static_cast<unsigned>(Kernel::Items::size)),
                                           bytes, first, arguments);
    }
};

} // namespace ferry::detail::FERRY_DETAIL_VENDOR
#endif
