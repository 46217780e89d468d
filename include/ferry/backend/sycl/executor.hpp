// Kernels under SYCL. The algorithms are ferry's portable ones, which run through the same two functions.
#pragma once

#include <ferry/backend/sycl/devices.hpp>

#if FERRY_DETAIL_SYCL
#include <ferry/backend/gpu/each_patch.hpp>
#include <ferry/backend/gpu/grid.hpp>
#include <ferry/backend/gpu/lanes.hpp>
#include <ferry/backend/sycl/intrinsics.hpp>
#include <ferry/contract/work.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp {

/// A value on its way to a kernel.
template <class T>
struct Passed {
    explicit Passed(T const& original) : value(original) {}
    T const& get() const { return value; }

    T value;
};

/// SYCL refuses what is not trivially copyable, as an Array is not. The copy that a kernel gets owns nothing.
template <class T>
    requires(!std::is_trivially_copyable_v<T>)
struct Passed<T> {
    explicit Passed(T const& original) { __builtin_memcpy(words, __builtin_addressof(original), sizeof(T)); }
    T const& get() const { return *reinterpret_cast<T const*>(words); }

    using Word [[gnu::may_alias]] = std::conditional_t<alignof(T) >= alignof(void*), void*, unsigned char>;
    alignas(T) Word words[sizeof(T) / sizeof(Word)];
};

/// The same in device memory, for more than the 1,024 bytes of parameters that every device takes.
template <class T>
struct Uploaded {
    T const& get() const { return *value; }

    T const* value;
};

template <class T>
auto parameterFor(SyclStream& stream, T const& value) {
    static_assert(sizeof(T) <= SyclStream::argumentCapacity && alignof(T) <= 256,
                  "ferry: a kernel and its arguments may have 32 KiB at most; put large data in a buffer");
    if constexpr (sizeof(T) <= 768 && alignof(T) <= 16) {
        return Passed<T>(value);
    } else {
        return Uploaded<T>{static_cast<T const*>(stream.upload({reinterpret_cast<char const*>(&value), sizeof(T)}))};
    }
}

template <std::uint64_t File, int Rank, class Body>
struct ForEachKernel {
    gpu::Patch<Rank> patch;
    Body body;

    void operator()(::sycl::nd_item<3> item) const {
        if constexpr (Rank > 3) {
            auto const place = [&](int d) { return static_cast<std::uint32_t>(item.get_global_id(d)); };
            patch.template visit<1>({place(2), place(1), 0}, body.get());
        } else { // in 32 bits a column might wrap around, so a CPU would gather what is contiguous
            auto const place = [&](int d) { return static_cast<Index>(item.get_global_id(d)); };
            // A CPU makes its loop's bounds of tests on the bare numbers. Any other test masks every access.
            if (place(2) < patch.skipped || place(2) >= Index{patch.skipped} + patch.extent.x ||
                (Rank > 1 && place(1) >= patch.extent.y) || (Rank > 2 && place(0) >= patch.extent.z)) {
                return;
            }
            Index const column = place(2) - patch.skipped;
            Vec<Rank> position = patch.begin;
            FERRY_DETAIL_EACH(d, Rank, position[d] += d == Rank - 1 ? column : place(d + 3 - Rank));
            body.get()(position);
        }
    }
};

template <std::uint64_t File, class Body>
struct BlockKernel {
    Vec<3> first;
    ::sycl::local_accessor<gpu::Quad> shared;
    Body body;

    FERRY_DETAIL_IN_WAVES void operator()(::sycl::nd_item<3> item) const {
        Threads::requireWaves();
        auto const block = [&](int d) { return first[d] + static_cast<Index>(item.get_group(d)); };
        body.get()(block(0), block(1), block(2),
                   reinterpret_cast<std::byte*>(shared.get_multi_ptr<::sycl::access::decorated::no>().get()));
    }
};

class Executor {
public:
    static constexpr bool compilesForDevice = true;

    template <class Items>
    using Lanes = gpu::ThreadLanes<Threads, Items>;

    static bool separate(Work const& /*work*/, Index /*positions*/, auto const&... /*values*/) { return false; }

    template <int Rank, class Kernel, class... Args, std::uint64_t File = thisFile>
    static void forEach(backend::Target const& target, Range<Rank> const& range, Kernel const& kernel,
                        Args const&... args) {
        auto const body = dpcpp::parameterFor(
            streamOf(target), [f = Passed<Kernel>(kernel), ... values = Passed<Args>(args)](Vec<Rank> const& position)
                                  FERRY_DETAIL_INLINE { detail::callAt(f.get(), position, values.get()...); });
        gpu::eachPatch(range, shapeFor(target, range.extent(), range.size()),
                       [&](gpu::Patch<Rank> const& patch, gpu::Triple blocks, gpu::Triple threads) {
                           submit(target, [&](::sycl::handler& handler) {
                               handler.parallel_for(
                                   rangeOf({blocks.z, blocks.y, blocks.x}, {threads.z, threads.y, threads.x}),
                                   ForEachKernel<File, Rank, std::remove_const_t<decltype(body)>>{patch, body});
                           });
                       });
    }

    template <int Rank, class Kernel, class... Args>
    static void forEach(backend::Target const& target, Vec<Rank> const& extent, Kernel const& kernel,
                        Args const&... args) {
        forEach(target, Range<Rank>({}, extent), kernel, args...);
    }

    template <int Rank, class Kernel, class... Args, std::uint64_t File = thisFile>
    static void launch(backend::Target const& target, Vec<Rank> const& grid, std::size_t sharedBytes,
                       Kernel const& kernel, Args const&... args) {
        constexpr std::size_t alignment = sharedAlignment<Kernel>();
        constexpr Index items = Kernel::Items::size;
        auto const body = dpcpp::parameterFor(
            streamOf(target), [grid, sharedBytes, f = Passed<Kernel>(kernel), ... values = Passed<Args>(args)](
                                  Index plane, Index row, Index column, std::byte* shared) FERRY_DETAIL_INLINE {
                detail::runBlock(Lanes<typename Kernel::Items>{}, gpu::unfold(plane, row, column, grid), grid,
                                 shared + -reinterpret_cast<std::uintptr_t>(shared) % alignment, sharedBytes, f.get(),
                                 values.get()...);
            });
        std::size_t const quads = (staticSharedBytes<Kernel>() + sharedBytes + alignment - 1) / sizeof(gpu::Quad);
        Vec<3> first;
        gpu::eachPart(gpu::fold(grid), INT32_MAX / items, first, [&](Vec<3> const& blocks) {
            submit(target, [&](::sycl::handler& handler) {
                handler.parallel_for(
                    rangeOf(blocks, {1, 1, items}),
                    BlockKernel<File, std::remove_const_t<decltype(body)>>{first, {quads, handler}, body});
            });
        });
    }

private:
    static SyclStream& streamOf(backend::Target const& target) { return static_cast<SyclStream&>(*target.stream); }

    /// A CPU runs a group as one vectorised loop over its rows, so these are long there.
    FERRY_DETAIL_OUTLINE static gpu::LaunchShape shapeFor(backend::Target const& target, AnyVec const& extent,
                                                          Index positions) {
        DeviceProperties const& device = target.driver.properties;
        gpu::LaunchShape shape = gpu::defaultShape(extent, positions, device.processors, false);
        shape.turns = 1;
        shape.threads = lesser(shape.threads, device.maxItems);
        auto const& driver = static_cast<SyclDriver&>(target.driver);
        if (Index const share = positions / device.processors; driver.isCpu && share >= device.maxItems) {
            shape.threads = shape.width = share / 16 >= driver.largestGroup ? driver.largestGroup : device.maxItems;
        }
        return shape;
    }

    template <class Group>
    static void submit(backend::Target const& target, Group const& group) {
        auto const call = [&](Index /*begin*/, Index /*end*/) {
            static_cast<::sycl::queue*>(target.stream->native())->submit(group);
        };
        try {
            streamOf(target).callNatively(backend::Loop(call));
        } catch (::sycl::exception const& error) {
            failCall(target.driver, target.caption != nullptr ? target.caption->text().c_str() : "a kernel", error);
        }
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp
#endif
