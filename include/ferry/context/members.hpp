// What the buffers of a context share: its devices, and the queues that carry out migrations for readers.
#pragma once

#include <ferry/context/movers.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class Members final : public Counted {
public:
    /// The host is part of every context.
    bool contains(backend::Driver const& driver) const {
        bool found = &driver == &hostDriver();
        for (backend::Driver const* member : drivers) {
            found = found || member == &driver;
        }
        return found;
    }

    /// Where the copy that CPUs share is allocated: pinned, if there is a GPU to copy it to.
    Place hostPlace() const {
        for (backend::Driver* member : drivers) {
            if (member->hasStreams()) {
                return {member, MemoryKind::pinned};
            }
        }
        return {};
    }

    List<backend::Driver*> drivers;
    Movers movers;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
