// The loop over the dimensions of a Vec, in code that kernels run.
#pragma once

#include <ferry/core/config.hpp>

#include <utility>

// FERRY_DETAIL_EACH evaluates `expression` for each `d` below the constant `count`. DPC++ unrolls no loop, so a Vec
// that one indexes would stay in private memory, where a device's compiler no longer sees what neighbouring items
// share.
#if FERRY_DETAIL_SYCL_PASS
namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <class F, int... D>
FERRY_DETAIL_INLINE constexpr void callWithEach(std::integer_sequence<int, D...> /*all*/, [[maybe_unused]] F const& f) {
    (f(D), ...);
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail

#define FERRY_DETAIL_EACH(d, count, expression)                                                                        \
    ::ferry::detail::callWithEach(std::make_integer_sequence<int, (count)>{},                                          \
                                  [&](int d) FERRY_DETAIL_INLINE { expression; })
#else
#define FERRY_DETAIL_EACH(d, count, expression)                                                                        \
    for (int d = 0; (d) < (count); ++(d))                                                                              \
    (expression)
#endif
