// How much idle memory a pool may keep.
#pragma once

#include <ferry/memory/idle_chunks.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// As much as was ever in use at once, and more for each size that was freed and then asked for again. So sizes that
/// never come back do not pile up, and a cycle through many sizes soon stops calling the driver.
class PoolLimit {
public:
    void noteInUse(std::size_t bytes) { peak_ = greater(peak_, bytes); }

    void noteFreed(std::size_t capacity) {
        std::size_t& largest = largestFreed_[SizeClass(capacity).number()];
        largest = greater(largest, capacity);
    }

    /// The pool had nothing for `bytes`, in a memory of `total`.
    void noteMiss(std::size_t bytes, std::size_t total) {
        SizeClass const sizes(bytes);
        if (largestFreed_[sizes.number()] >= bytes) {
            extra_ = lesser(extra_ + sizes.largest, total / 2);
        }
    }

    std::size_t bytes() const { return greater(peak_, least) + extra_; }

private:
    static constexpr std::size_t least = std::size_t{256} << 20U;

    std::size_t peak_ = 0;
    std::size_t extra_ = 0;
    std::size_t largestFreed_[SizeClass::count]{};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
