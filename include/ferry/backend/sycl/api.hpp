// SYCL's runtime as ferry uses it: in-order queues, and errors that become ferry's.
#pragma once

#include <ferry/backend/sycl/tag.hpp>

#if FERRY_DETAIL_SYCL
#include <ferry/support/lock_checks.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp {

namespace experimental = ::sycl::ext::oneapi::experimental;

[[noreturn]] FERRY_DETAIL_OUTLINE inline void failCall(backend::Driver const& device, char const* call,
                                                       ::sycl::exception const& error) {
    using Cause = ::sycl::errc;
    bool const beyond = error.code() == Cause::kernel_not_supported || error.code() == Cause::nd_range;
    fail(beyond                                     ? ErrorCode::limitExceeded
         : error.code() == Cause::memory_allocation ? ErrorCode::outOfMemory
                                                    : ErrorCode::driver,
         "%s failed on %s: %s%s", call, device.title(), error.what(),
         std::strstr(error.what(), "fp64") != nullptr
             ? "; this device has no double, so use float, and write constants as 0.1F"
             : "");
}

/// Returns `f()`, and throws `Error` where SYCL refuses.
template <class F>
decltype(auto) guarded(backend::Driver const& device, char const* call, F const& f) {
    try {
        return f();
    } catch (::sycl::exception const& error) {
        failCall(device, call, error);
    }
}

/// Only a device that cannot time a single event pays for timing every command.
FERRY_DETAIL_OUTLINE inline ::sycl::queue makeQueue(::sycl::context const& context, ::sycl::device const& device) {
    namespace property = ::sycl::property::queue;
    auto const rethrow = [](::sycl::exception_list const& errors) { // the default handler ends the process
        if (errors.size() != 0) {
            std::rethrow_exception(*errors.begin());
        }
    };
    if (!device.has(::sycl::aspect::ext_oneapi_queue_profiling_tag) && device.has(::sycl::aspect::queue_profiling)) {
        return {context, device, rethrow, {property::in_order{}, property::enable_profiling{}}};
    }
    return {context, device, rethrow, {property::in_order{}}};
}

/// SYCL finds a kernel by its mangled name, which is the same for types of one name in the unnamed namespaces of two
/// files. So each kernel's type also has a number of its file.
static char const fileMark = 0;
constexpr std::uint64_t thisFile = [] {
    std::uint64_t hash = 0xCBF2'9CE4'8422'2325; // FNV-1a
    for (char const* letter = __builtin_sycl_unique_stable_id(fileMark); *letter != 0; ++letter) {
        hash = (hash ^ static_cast<unsigned char>(*letter)) * 0x100'0000'01B3;
    }
    return hash;
}();

/// SYCL's last dimension is the fastest, as ferry's is.
inline ::sycl::nd_range<3> rangeOf(Vec<3> const& blocks, Vec<3> const& threads) {
    auto const range = [](Vec<3> const& v) {
        return ::sycl::range<3>(static_cast<std::size_t>(v[0]), static_cast<std::size_t>(v[1]),
                                static_cast<std::size_t>(v[2]));
    };
    return {range(blocks * threads), range(threads)};
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp
#endif
