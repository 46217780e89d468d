// What a kernel on Checked does that memory alone would not show.
#pragma once

#include <ferry/core/config.hpp>

#include <cstddef>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

class KernelWatch {
public:
    enum class Atomic { updates, replaces };

    /// Before an atomic operation of device scope or more. Throws where it reads what nothing wrote.
    virtual void atomic(void const* place, std::size_t bytes, Atomic effect) = 0;
    virtual void fence() = 0;
    /// The kernel works together with the host, which may change memory at any time.
    virtual void meetsHost() = 0;

protected:
    ~KernelWatch() = default;
};

/// Null but in a kernel on Checked.
FERRY_DETAIL_STATE inline constinit thread_local KernelWatch* kernelWatch = nullptr;

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
