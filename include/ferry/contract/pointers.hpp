// Optional: a driver that can tell what any pointer is.
#pragma once

#include <ferry/contract/driver.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

struct PointerFacts {
    MemoryKind kind = MemoryKind::host;
    int device = 0;
    std::uintptr_t end = 0;      // of its allocation, or 0 where the driver cannot tell
    bool sameAddress = true;     // false where kernels know registered host memory by another address
    bool ownContextOnly = false; // true where memory of another context passes for ordinary host memory
};

class PointerInspector {
public:
    virtual PointerFacts inspect(void const* pointer) = 0;

protected:
    ~PointerInspector() = default;
};

/// Some device that has one, once it has been found.
FERRY_DETAIL_STATE inline Atomic<backend::Driver*> someInspectingDevice{nullptr};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
