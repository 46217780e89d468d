// Which conversions to the type of a reduction or a scan lose nothing.
#pragma once

#include <ferry/core/operators.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Whether some value of `From` is changed by conversion to `To`.
template <class From, class To>
constexpr bool narrows() {
    if constexpr (Arithmetic<From> && Arithmetic<To>) {
        using Given = Scalar<std::remove_cv_t<From>>;
        using Held = Scalar<std::remove_cv_t<To>>;
        return (Floating<From> && !Floating<To>) || (Signed<From> && !Signed<To>) || Given::digits > Held::digits ||
               Given::maxExponent > Held::maxExponent;
    } else {
        return !std::same_as<From, To> && !requires(From const& from) { static_cast<To>(from); };
    }
}

template <class From, class To>
constexpr bool widens() {
    constexpr bool exact = !narrows<From, To>();
    static_assert(exact, "ferry: converting the elements to the type of init would narrow them; give init a type that "
                         "holds them, such as 0.0 for doubles");
    return exact;
}

/// For kernel code, which may not call those two, nor `accumulatesWell`.
template <class From, class To>
inline constexpr bool keepsValue = !narrows<From, To>();
template <class From, class To>
inline constexpr bool mustWiden = widens<From, To>();
template <class Op, class T>
inline constexpr bool mustAccumulateWell = accumulatesWell<Op, T>();

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
