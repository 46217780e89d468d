// Lets a kernel be placed on the GPU as soon as the blocks of the one before it have ended, while their stores are
// still on their way. That closes a gap of a microsecond or two.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/backend/gpu/current_device.hpp>
#include <ferry/backend/gpu/stream.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

/// The first statement of a kernel that may start early. One with `restrict` pointers may not, since a compiler would
/// be free to load through them before this. No kernel lets the next come sooner, with `launch_dependents`: that halves
/// the rate at which blocks start, and the next one's would crowd on the processors that fall free first.
__device__ __forceinline__ void awaitEarlierKernels() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// In its turn, unless it has what `Api::earlyHandle` gave for a kernel with `awaitEarlierKernels`.
struct Start {
    void* early = nullptr;
};

/// Nothing starts early on a shared stream, where it would put a kind of edge in the application's graphs that it may
/// not know. An early launch that fails is repeated in turn, which reports the cause.
#if FERRY_DETAIL_GPU_HOST
FERRY_DETAIL_OUTLINE inline void launchKernel(backend::Target const& target, void const* kernel, dim3 blocks,
                                              dim3 threads, void** arguments, Start start) {
    auto const& stream = static_cast<GpuStream const&>(*target.stream);
    OnDevice const scope(target.driver.index());
    if (start.early == nullptr || stream.shared() ||
        !Api::launchEarly(start.early, blocks, threads, arguments, rawStream(stream))) {
        FERRY_DETAIL_CALL(LaunchKernel, kernel, blocks, threads, arguments, 0, rawStream(stream));
    }
}
#else
void launchKernel(backend::Target const& target, void const* kernel, dim3 blocks, dim3 threads, void** arguments,
                  Start start);
#endif

/// How one kernel can start, on each opening of a device.
class StartOf {
public:
    constexpr explicit StartOf(void const* kernel) : kernel_(kernel) {}

    void const* kernel() const { return kernel_; }

    FERRY_DETAIL_OUTLINE Start earliest(backend::Driver const& driver) {
        int const opening = driver.opening;
        if (opening >= openings) {
            return {};
        }
        unsigned const bit = 1U << static_cast<unsigned>(opening);
        if ((asked_ & bit) == 0) {
            OutsideCapture const scope(driver.index());
            FERRY_DETAIL_API(FuncAttributes) attributes{};
            FERRY_DETAIL_CALL(FuncGetAttributes, &attributes, kernel_);
            handles_[opening] = Api::earlyHandle(driver.index(), kernel_, attributes.ptxVersion);
            asked_ |= bit;
        }
        return {handles_[opening].load()};
    }

private:
    static constexpr int openings = 16;

    void const* kernel_;
    Atomic<void*> handles_[openings]{};
    Atomic<unsigned> asked_{0};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
#endif
