// A block on a CPU: one thread runs the loops over its items, and has its shared memory.
#pragma once

#include <ferry/core/block.hpp>

#include <new>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <int D = 0, int Rank, class F>
FERRY_DETAIL_IN_LOOP inline void visitBox(Vec<Rank> const& extent, F& f, Vec<Rank> position = {}) {
    Index const length = extent[D];
    for (Index i = 0; i < length; ++i) {
        position[D] = i;
        if constexpr (D + 1 < Rank) {
            detail::visitBox<D + 1>(extent, f, position);
        } else {
            FERRY_DETAIL_AT(position, position, detail::callInLoop(f, position));
        }
    }
}

/// One thread does all items of a block.
template <class ItemShape>
struct SerialLanes {
    using Items = ItemShape;
    static constexpr int slots = static_cast<int>(Items::size);
    static constexpr bool concurrent = false;

    FERRY_FN static Index slot(Vec<Items::rank> const& item) { return flatten(item, Items::extent()); }

    template <Index... E, class F>
    FERRY_DETAIL_IN_LOOP void visit(Shape<E...> shape, F& f) const {
        detail::visitBox(shape.extent(), f);
    }

    template <int Rank, class F>
    FERRY_DETAIL_IN_LOOP void visit(Vec<Rank> const& extent, F& f) const {
        detail::visitBox(extent, f);
    }

    template <class S, class F>
    FERRY_DETAIL_IN_LOOP void visitBelow(S shape, Vec<S::rank> limit, F& f) const {
        for (int d = 0; d < S::rank; ++d) {
            limit[d] = lesser(limit[d], shape.extent()[d]);
        }
        detail::visitBox(limit, f);
    }

    bool leads() const { return true; }
    void sync(Location /*where*/) const {}

    template <class Values>
    Values gather(Values const& values) const {
        return values;
    }
};

template <class Items>
inline constexpr bool isSerial<SerialLanes<Items>> = true;

class SharedBytes {
public:
    explicit SharedBytes(std::size_t bytes)
        : data(bytes == 0 ? nullptr : static_cast<std::byte*>(::operator new(bytes, alignment))) {}
    SharedBytes(SharedBytes const&) = delete;
    SharedBytes& operator=(SharedBytes const&) = delete;
    ~SharedBytes() { ::operator delete(data, alignment); }

    std::byte* const data;

private:
    static constexpr std::align_val_t alignment{1024};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
