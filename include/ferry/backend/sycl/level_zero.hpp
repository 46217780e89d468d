// What SYCL cannot do for memory that Level Zero has allocated: measure it, and free it.
#pragma once

#include <ferry/backend/sycl/tag.hpp>

#if FERRY_DETAIL_SYCL
#include <dlfcn.h>

namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp {

/// Does nothing for a context of another platform. For its own, SYCL has loaded the library, so no program has to link
/// it.
class LevelZero {
public:
    explicit LevelZero(::sycl::context const& context) {
        constexpr auto platform = ::sycl::backend::ext_oneapi_level_zero;
        void* const loader =
            context.get_backend() == platform ? dlopen("libze_loader.so.1", RTLD_LAZY | RTLD_NOLOAD) : nullptr;
        if (loader != nullptr) {
            context_ = ::sycl::get_native<platform>(context);
            range_ = reinterpret_cast<decltype(range_)>(dlsym(loader, "zeMemGetAddressRange"));
            free_ = reinterpret_cast<decltype(free_)>(dlsym(loader, "zeMemFree"));
        }
    }

    /// The end of the allocation around `pointer`, or 0. For a part of one of SYCL's pools it is the end of the whole.
    std::uintptr_t endOf(void const* pointer) const {
        void* start = nullptr;
        std::size_t bytes = 0;
        bool const known = range_ != nullptr && range_(context_, pointer, &start, &bytes) == 0;
        return known ? reinterpret_cast<std::uintptr_t>(start) + bytes : 0;
    }

    /// For what `sycl::free` has refused, which is all that did not come from its pools.
    void free(void* memory) const noexcept {
        if (free_ != nullptr) {
            free_(context_, memory);
        }
    }

private:
    void* context_ = nullptr;
    int (*range_)(void*, void const*, void**, std::size_t*) = nullptr;
    int (*free_)(void*, void*) = nullptr;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::dpcpp
#endif
