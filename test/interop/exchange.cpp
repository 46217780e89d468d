#include "support/support.hpp"

#include <ferry/interop/dlpack.hpp>
#include <ferry/interop/mdspan.hpp>
#include <ferry/interop/profiling.hpp>

#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#endif

#if __has_include(<cuda/std/mdspan>) && !FERRY_DETAIL_GPU
#include <cuda/std/mdspan>
#define MDSPAN_NAMESPACE ::cuda::std
#elif __has_include(<mdspan>) && __cplusplus > 202002L
#include <mdspan>
#define MDSPAN_NAMESPACE ::std
#elif __has_include(<experimental/mdspan>)
#include <experimental/mdspan>
#define MDSPAN_NAMESPACE ::std::experimental
#endif

namespace test {
namespace {

TEST_CASE("mdspans convert both ways", "[interop]") {
#ifdef MDSPAN_NAMESPACE
    namespace md = MDSPAN_NAMESPACE;
    using Extents = md::dextents<int, 2>;
    auto values = counting(12);
    auto const whole = ferry::view(md::mdspan<int, Extents>(values.data(), 3, 4));
    auto const box = whole.subView({1, 1}, {2, 2});
    auto const strided = ferry::toMdspan<md::mdspan<int, Extents, md::layout_stride>>(box);
    CHECK(strided.data_handle()[strided.mapping()(1, 1)] == 10);
    CHECK(ferry::view(strided)(1, 0) == 9);
    CHECK(ferry::toMdspan<md::mdspan<int const, md::extents<int, 3, 4>>>(whole).data_handle() == values.data());
    REQUIRE_REFUSED((ferry::toMdspan<md::mdspan<int, Extents>>(box)), invalidArgument, "layout_stride");
    REQUIRE_REFUSED((ferry::toMdspan<md::mdspan<int, md::extents<int, 3, 5>>>(whole)), invalidArgument, "{3, 4}");
    REQUIRE_REFUSED((ferry::view(md::mdspan<int, Extents, md::layout_left>(values.data(), 3, 4))), invalidArgument,
                    "must be 1", "stridedView");

    using Left = md::mdspan<int, Extents, md::layout_left>;
    auto const columnMajor = ferry::stridedView(Left(values.data(), 3, 4));
    CHECK(columnMajor(1, 2) == 7);
    CHECK(ferry::toMdspan<Left>(ferry::permuted(whole, {1, 0})).mapping()(1, 2) == 9);
    REQUIRE_REFUSED((ferry::toMdspan<md::mdspan<int, Extents>>(columnMajor)), invalidArgument, "layout_stride");
    using Column = md::mdspan<int, md::dextents<int, 1>, md::layout_stride>;
    CHECK(ferry::stridedView(ferry::toMdspan<Column>(ferry::sliceAlong(whole, 1, 3)))[2] == 11);
    REQUIRE_REFUSED(ferry::toMdspan<Column>(ferry::stridedView(&values[2], 3, -1)), invalidArgument, "{-1}");
#else
    SKIP("no mdspan was found");
#endif
}

#ifdef MDSPAN_NAMESPACE
/// Takes offset `i` to element `Step * i`, of memory that is aligned to `Alignment` bytes.
template <std::size_t Step, std::size_t Alignment = alignof(int)>
struct SteppingAccessor {
    // NOLINTBEGIN(readability-identifier-naming): the names are the standard's
    using element_type = int;
    using reference = int&;
    using data_handle_type = int*;
    using offset_policy = SteppingAccessor;
    static constexpr std::size_t byte_alignment = Alignment;
    // NOLINTEND(readability-identifier-naming)
    int& access(int* data, std::size_t i) const { return data[Step * i]; }
    int* offset(int* data, std::size_t i) const { return data + Step * i; }
};

/// Rank 1, with element `i` at `(i + Shift) % Period`. It always says that it is strided.
template <int Shift, int Period>
struct ShiftedLayout {
    // NOLINTBEGIN(readability-identifier-naming)
    template <class Extents>
    struct mapping : MDSPAN_NAMESPACE::layout_right::mapping<Extents> {
        using layout_type = ShiftedLayout;
        mapping() = default;
        explicit mapping(Extents const& extents) : MDSPAN_NAMESPACE::layout_right::mapping<Extents>(extents) {}
        int operator()(int i) const { return (i + Shift) % Period; }
        int required_span_size() const { return std::min(this->extents().extent(0) + Shift, Period); }
    };
    // NOLINTEND(readability-identifier-naming)
};

TEST_CASE("an mdspan with an accessor or a mapping of its own is read rightly, or refused", "[interop]") {
    namespace md = MDSPAN_NAMESPACE;
    using Extents = md::dextents<int, 1>;
    using Aligned = md::mdspan<int, Extents, md::layout_right, SteppingAccessor<1, 16>>;
    using EveryOther = md::mdspan<int, Extents, md::layout_right, SteppingAccessor<2>>;
    using Shifted = md::mdspan<int, Extents, ShiftedLayout<2, 8>>;
    using Rotated = md::mdspan<int, Extents, ShiftedLayout<2, 4>>;
    alignas(16) int values[] = {0, 1, 2, 3, 4, 5, 6, 7};
    int* const data = values;
    auto const four = ferry::view(data, 4);

    CHECK(ferry::view(Aligned(data, 4))[3] == 3);
    CHECK(ferry::toMdspan<Aligned>(four).data_handle() == data);
    REQUIRE_REFUSED(ferry::toMdspan<Aligned>(four.subView(1, 2)), invalidArgument, "alignment");
    REQUIRE_REFUSED(ferry::view(EveryOther(data, 4)), invalidArgument, "accessor");
    REQUIRE_REFUSED(ferry::toMdspan<EveryOther>(four), invalidArgument, "accessor");

    CHECK(ferry::view(Shifted(data, 4))[3] == 5);
    CHECK(ferry::view(Shifted(data, 0)).size() == 0);
    REQUIRE_REFUSED(ferry::toMdspan<Shifted>(four), invalidArgument, "offset");
    REQUIRE_REFUSED(ferry::view(Rotated(data, 4)), invalidArgument, "not strided");
}
#endif

ACCELERATOR_TEST("a DLPack tensor keeps its owner, and knows its device", "[interop]") {
#if __has_include(<dlpack/dlpack.h>)
    using Space = ferry::DeviceMemory<Acc>;
    ferry::Queue<Acc> const queue;
    auto const owner = upload(queue, counting(6));
    queue.wait();
    std::atomic<int> freed{0};
    auto* const tensor = ferry::toDLPack<DLManagedTensor>(ferry::adopt(
        queue.device(), owner.data(), Vec{2, 2}, {3, 1}, ferry::transfer, [&](int* /*data*/) { ++freed; }));
    CHECK(tensor->dl_tensor.data == owner.data());
    CHECK(tensor->dl_tensor.strides[0] == 3);
    CHECK(tensor->dl_tensor.dtype.code == kDLInt);
    CHECK((tensor->dl_tensor.device.device_type == kDLCPU) == Acc::usesHostMemory);
    CHECK((static_cast<int>(tensor->dl_tensor.device.device_type) == 14) == (Acc::name == "sycl")); // kDLOneAPI
    REQUIRE_REFUSED((ferry::fromDLPack<float, 2, Space>(tensor)), invalidArgument, "holds int32", "and float32");
    REQUIRE_REFUSED((ferry::fromDLPack<int, 1, Space>(tensor)), invalidArgument, "rank 2");
    if constexpr (!Acc::usesHostMemory) {
        REQUIRE_REFUSED((ferry::fromDLPack<int, 2>(tensor)), wrongDevice, "device 0");
    }
    {
        Gate const gate(queue);
        ferry::fill(queue, ferry::fromDLPack<int, 2, Space>(tensor), 9);
        CHECK(freed == 0);
    }
    CHECK(contents(queue, owner) == std::vector{9, 9, 2, 9, 9, 5});
    CHECK(eventually([&] { return freed == 1; }));
#else
    SKIP("dlpack.h was not found");
#endif
}

ACCELERATOR_TEST("DLPack carries Fortran order, steps and reversals", "[interop]") {
#if __has_include(<dlpack/dlpack.h>)
    using Space = ferry::DeviceMemory<Acc>;
    ferry::Queue<Acc> const queue;
    auto const matrix = ferry::allocate<int>(queue, {2, 4});
    ferry::memcpy(queue, matrix.reshape(8), counting(8));
    queue.wait();
    auto* const fortran = ferry::toDLPack<DLManagedTensor>(ferry::permuted(matrix, {1, 0}));
    CHECK(fortran->dl_tensor.strides[1] == 4);
    REQUIRE_REFUSED((ferry::fromDLPack<int, 2, Space>(fortran)), invalidArgument, "stridedFromDLPack");
    CHECK(contents(queue, ferry::stridedFromDLPack<int, 2, Space>(fortran)) == std::vector{0, 4, 1, 5, 2, 6, 3, 7});

    auto* const stepped = ferry::toDLPack<DLManagedTensor>(matrix); // becomes a[:, ::-2]
    stepped->dl_tensor.byte_offset = 3 * sizeof(int);
    stepped->dl_tensor.shape[1] = 2;
    stepped->dl_tensor.strides[1] = -2;
    CHECK(contents(queue, ferry::stridedFromDLPack<int, 2, Space>(stepped)) == std::vector{3, 1, 7, 5});
#else
    SKIP("dlpack.h was not found");
#endif
}

ACCELERATOR_TEST("work runs with NVTX ranges on", "[interop]") {
#if __has_include(<nvtx3/nvToolsExt.h>)
    ferry::Queue<Acc> const queue;
    ferry::enableNvtx();
    CHECK(contents(queue, upload(queue, counting(3))) == counting(3));
    ferry::setProfiler(nullptr);
#else
    SKIP("NVTX was not found");
#endif
}

} // namespace
} // namespace test
