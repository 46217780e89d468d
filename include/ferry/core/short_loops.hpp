// The address of a grid's element, in a form that leaves g++ room to unroll a kernel's short loops.
//
// The loop over positions is vectorised only once those over neighbours or directions are gone. g++ unrolls them up to
// a size that no attribute can raise, and most of a stencil's size is for its offsets. The operands that are given to
// `__builtin_expect` here stay until just after that step, and then nothing of them is left.
#pragma once

#include <ferry/core/vec.hpp>

#if FERRY_DETAIL_SPARES_SHORT_LOOPS
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// `a + b`. An operation whose overflow is asked for has no size.
FERRY_DETAIL_INLINE FERRY_FN inline Index uncountedSum(Index a, Index b) {
    Index sum = 0;
    bool const overflows = __builtin_add_overflow(a, b, &sum);
    return __builtin_expect(sum, overflows);
}

/// `a * b`, likewise.
FERRY_DETAIL_INLINE FERRY_FN inline Index uncountedProduct(Index a, Index b) {
    Index product = 0;
    bool const overflows = __builtin_mul_overflow(a, b, &product);
    return __builtin_expect(product, overflows);
}

/// From version 15 on, a loop that holds no other may be only two thirds as large. So each gets this one. The argument
/// keeps a call before the kernel's loop from standing in for one inside it.
__attribute__((const, noclone, no_profile_instrument_function, no_instrument_function)) FERRY_FN inline Index
innerLoop(Index index) noexcept {
    if (!__builtin_constant_p(index % 8 + 1 < 20)) { // only at -Og, which would keep the loop
        return 0;
    }
    std::uint64_t bits = 1;
    for (int turn = 0; turn < 2; ++turn) {
        bits <<= 32U;
    }
    return static_cast<Index>(bits);
}

/// `D + 1` are the dimensions between the first and the last.
template <class T, int Rank, int... D>
FERRY_DETAIL_INLINE FERRY_FN inline T* elementOfGrid(T* data, Vec<Rank> const& position, Vec<Rank> const& strides,
                                                     std::integer_sequence<int, D...> /*between*/) {
    Index const first = __GNUC__ < 15 ? position[0] : __builtin_expect(position[0], detail::innerLoop(position[0]));
    Index row = detail::uncountedProduct(first, strides[0]);
    ((row = detail::uncountedSum(row, detail::uncountedProduct(position[D + 1], strides[D + 1]))), ...);
    // The last sum stays signed, or the vectoriser would not follow an index under a condition.
    Index const bytes = detail::uncountedProduct(row + position[Rank - 1], sizeof(T));
    void* const start = const_cast<std::remove_cv_t<T>*>(data);
    void* const element = static_cast<char*>(start) + bytes; // a cast from char* would set off -Wcast-align
    return static_cast<T*>(element);
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
#endif
