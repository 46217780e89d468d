// What the work items of a group do together under SYCL.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_SYCL
#include <ferry/backend/gpu/launch_shape.hpp>

#include <cassert>

// A sub-group has to hold whole waves. NVIDIA's and AMD's always do; the compilers of other devices have a choice.
#if defined(__NVPTX__) || defined(__AMDGCN__)
#define FERRY_DETAIL_IN_WAVES
#else
#define FERRY_DETAIL_IN_WAVES [[sycl::reqd_sub_group_size(::ferry::detail::gpu::wave)]]
#endif

namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp {

namespace current = ::sycl::ext::oneapi::this_work_item;

struct Threads {
    /// A shuffle takes the whole sub-group, and on AMD that may be two waves.
    static constexpr bool divergesIn(int width) { return width == gpu::wave && !FERRY_DETAIL_AMDGCN; }

    /// A device may ignore FERRY_DETAIL_IN_WAVES and still tell the host that it obeys, as the CPU's does without
    /// optimisation. A device's compiler knows the size, so where it is right no test is left.
    FERRY_DETAIL_INLINE static void requireWaves() {
#if FERRY_DETAIL_SYCL_PASS && !defined(__NVPTX__) && !defined(__AMDGCN__)
        if (current::get_sub_group().get_max_local_range()[0] != gpu::wave) {
            __assert_fail("ferry needs sub-groups of 32, and the device runs others; drop -cl-opt-disable", __FILE__,
                          __LINE__, "a block kernel");
        }
#endif
    }

    /// Only for a kernel that is FERRY_DETAIL_IN_WAVES. Numbered by sub-groups, so that a compiler sees what the items
    /// of one have in common: a CPU then loads the rows of a tile whole, and does not gather them.
    FERRY_DETAIL_INLINE static unsigned inBlock() {
        constexpr unsigned width = gpu::wave;
        if constexpr (FERRY_DETAIL_AMDGCN) {
            return static_cast<unsigned>(current::get_nd_item<3>().get_local_id(2));
        }
        unsigned const lane = current::get_sub_group().get_local_linear_id();
        __builtin_assume(lane < width);
        return current::get_sub_group().get_group_linear_id() * width + lane;
    }
    FERRY_DETAIL_INLINE static void sync() { ::sycl::group_barrier(current::get_work_group<3>()); }

    template <class T>
    FERRY_DETAIL_INLINE static T* shared() {
        return &*::sycl::ext::oneapi::group_local_memory_for_overwrite<T>(current::get_work_group<3>());
    }

    template <unsigned Count, bool InWave>
    struct Wave {
        FERRY_DETAIL_INLINE static void sync() { ::sycl::group_barrier(current::get_sub_group()); }

        template <bool Xor>
        FERRY_DETAIL_INLINE static unsigned shuffle(unsigned word, int source) {
            auto const lane = static_cast<unsigned>(source);
            return Xor ? ::sycl::permute_group_by_xor(current::get_sub_group(), word, lane)
                       : ::sycl::select_from_group(current::get_sub_group(), word, firstLane() + lane);
        }

        FERRY_DETAIL_INLINE static std::uint64_t ballot(bool vote) {
            std::uint32_t votes = 0;
            ::sycl::ext::oneapi::group_ballot(current::get_sub_group(), vote).extract_bits(votes, firstLane());
            return votes;
        }

        /// Of the caller's wave within its sub-group.
        FERRY_DETAIL_INLINE static unsigned firstLane() {
            return FERRY_DETAIL_AMDGCN ? current::get_sub_group().get_local_linear_id() & gpu::wave : 0;
        }
    };
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp
#endif
