// The memory of a launch, as reports name it.
#pragma once

#include <ferry/backend/checked/poison.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::checked {

/// Holds no resource, so that it keeps no memory alive.
template <class Deferred = Ticket>
struct Argument {
    explicit Argument(Access const& access)
        : box(normalised(access.box)), written(access.kind == Access::Kind::writes && !access.takenAsConst),
          description(Resource::describe(access.resource)) {
        if (access.resource != nullptr) {
            whole = access.resource->box;
            layout = static_cast<Layout*>(access.resource->checkedLayout.get());
        }
    }

    Index elementBytes() const { return layout ? layout->elementBytes : 1; }

    /// The start of the element that `place` is a part of.
    std::byte const* elementAt(void const* place) const {
        auto const* const byte = static_cast<std::byte const*>(place);
        return layout ? byte - (byte - whole.data) % elementBytes() : byte;
    }

    /// As in "element (3, 4) of 'field' on checked:0", in the extent that it was allocated with.
    std::string name(void const* place) const {
        Index number =
            (static_cast<std::byte const*>(place) - (whole.data != nullptr ? whole : box).data) / elementBytes();
        int const rank = layout ? layout->extent.rank() : 1;
        std::string position;
        for (int d = rank - 1; d > 0; --d) {
            position = format(", %lld%s", static_cast<long long>(number % layout->extent[d]), position.c_str());
            number /= layout->extent[d];
        }
        return format("%s %s%lld%s%s of %s", layout ? "element" : "byte", rank > 1 ? "(" : "",
                      static_cast<long long>(number), position.c_str(), rank > 1 ? ")" : "", description.c_str());
    }

    /// The first element with four bytes that nothing has written, or null.
    std::byte const* firstUnwritten() const {
        for (Index row = 0; layout && row < box.rows(); ++row) {
            std::byte const* const start = box.row(row);
            for (auto i = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(start) % 4); i + 4 <= box.rowBytes;
                 i += 4) {
                if (holdsPoison(start + i, 4, layout->poison)) {
                    return start + i;
                }
            }
        }
        return nullptr;
    }

    Box box;
    Box whole;
    bool written;
    bool hadPoison = false; // anywhere in `whole` when the launch began, if it is `written`
    std::string description;
    Ref<Layout> layout; // null unless Checked allocated it
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::checked
FERRY_DETAIL_END_BOOKKEEPING
