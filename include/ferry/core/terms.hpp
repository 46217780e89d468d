// The things that a reduction adds up, as one copyable function of the position.
#pragma once

#include <ferry/core/call.hpp>
#include <ferry/core/span.hpp>
#include <ferry/core/stored.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// `f` at positions that are counted from `begin`.
template <class T, int Rank, class F>
struct AtPosition {
    Vec<Rank> begin;
    F f;

    template <class... Args>
    FERRY_DETAIL_IN_LOOP FERRY_FN T operator()(Vec<Rank> const& position, Args const&... args) const {
        FERRY_DETAIL_AT(position, shifted(position, Dimensions<Rank>{}),
                        return static_cast<T>(detail::callInLoop(f, shifted(position, Dimensions<Rank>{}), args...)));
    }

    /// With no loop, which g++ would vectorise in place of the one over the terms.
    template <int... D>
    FERRY_FN Vec<Rank> shifted(Vec<Rank> const& position, std::integer_sequence<int, D...> /*all*/) const {
        return Vec<Rank>((position[D] + begin[D])...);
    }
};

template <class F, class Arg>
struct WithArgument {
    F f;
    Arg argument;

    template <int Rank, class... Later>
    FERRY_DETAIL_IN_LOOP FERRY_FN auto operator()(Vec<Rank> const& position, Later const&... later) const {
        return f(position, argument, later...);
    }
};

/// The position that the user's function is given, where `f` is called at `position`.
template <int Rank, class F>
FERRY_DETAIL_INLINE FERRY_FN inline Vec<Rank> asGiven(Vec<Rank> const& position, F const& f) {
    if constexpr (requires { f.argument; }) {
        return detail::asGiven(position, f.f);
    } else if constexpr (requires { f.shifted(position, Dimensions<Rank>{}); }) {
        return f.shifted(position, Dimensions<Rank>{});
    } else {
        return position;
    }
}

template <class F>
F bindAll(F const& f) {
    return f;
}

template <class F, class Arg, class... Later>
auto bindAll(F const& f, Arg const& argument, Later const&... later) {
    return detail::bindAll(WithArgument<F, Arg>{f, argument}, later...);
}

/// `f` at each position of `extent`, converted to `T`, which is Plain.
template <class T, int Rank, class F>
struct Terms {
    using Value = T;
    Vec<Rank> extent;
    F f;

    FERRY_DETAIL_IN_LOOP FERRY_FN T at(Vec<Rank> const& position) const { return static_cast<T>(f(position)); }
    FERRY_FN T operator()(Index number) const { return at(detail::unflatten(number, extent)); }
};

template <class E, int Rank>
struct ElementAt {
    Span<E const, Rank> span;

    FERRY_FN E const& operator()(Vec<Rank> const& position) const { return span[position]; }
};

template <class F>
inline constexpr bool isElementAt = false;
template <class E, int Rank>
inline constexpr bool isElementAt<ElementAt<E, Rank>> = true;

/// `size` values at `data`, as terms.
template <class T, class E>
Terms<T, 1, ElementAt<E, 1>> elementsAs(E const* data, Index size) {
    return {size, {{data, size}}};
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_KERNEL_CODE
