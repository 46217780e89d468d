// The SYCL accelerator. It is declared in every file, so that any file can hold and use its handles.
#pragma once

#include <ferry/contract/accelerator.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {

namespace detail::dpcpp {
class Executor;
}

/// Intel GPUs, and the other devices of DPC++. Enabled by compiling with `icpx -fsycl`.
struct FERRY_DETAIL_SHARED Sycl {
    /// The name for `withAccelerator`.
    static constexpr std::string_view name = "sycl";
    /// \cond
    static constexpr bool usesHostMemory = false;
    using Executor = detail::dpcpp::Executor;
    static backend::Drivers drivers() { return detail::driversIfLinked<Sycl>(); }
    /// \endcond
};

// Other files see these as void*: declaring SYCL's classes there would take the name `sycl` from the program.
#if FERRY_DETAIL_SYCL
template <>
struct detail::NativeOf<Sycl> {
    using Queue = ::sycl::queue*;
    using Event = ::sycl::event*;
    using Image = void*;
};
#endif

} // namespace ferry::inline FERRY_DETAIL_ABI
