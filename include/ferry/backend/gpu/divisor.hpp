// Finds the position with a row-major number, without the divisions that take a GPU long.
#pragma once

#include <ferry/core/vec.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu {

/// Divides numbers below 2^31 with a multiplication.
class Divisor {
public:
    Divisor() = default;
    explicit Divisor(std::uint32_t value) : value_(value) {
        while ((std::uint64_t{1} << shift_) < value) {
            ++shift_;
        }
        factor_ = static_cast<std::uint32_t>((((std::uint64_t{1} << shift_) - value) << 32U) / value + 1);
    }

    FERRY_FN std::uint32_t value() const { return value_; }

    FERRY_DETAIL_INLINE FERRY_FN std::uint32_t quotient(std::uint32_t number) const {
        return (static_cast<std::uint32_t>(std::uint64_t{number} * factor_ >> 32U) + number) >> shift_;
    }

private:
    std::uint32_t value_ = 1;
    std::uint32_t factor_ = 1;
    std::uint32_t shift_ = 0;
};

/// Moves `position` on by a row-major `number` in all dimensions but the first, and returns what is left for that.
template <int Rank>
FERRY_DETAIL_INLINE FERRY_FN inline std::uint32_t advanceInPlane(Vec<Rank>& position, Divisor const (&lengths)[Rank],
                                                                 std::uint32_t number) {
    FERRY_UNROLL
    for (int d = Rank - 1; d > 0; --d) {
        std::uint32_t const above = lengths[d].quotient(number);
        position[d] += number - above * lengths[d].value();
        number = above;
    }
    return number;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
FERRY_DETAIL_END_BOOKKEEPING
