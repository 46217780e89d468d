// The things that a reduction adds up, as one copyable function of the position.
#pragma once

#include <ferry/core/operators.hpp>
#include <ferry/core/span.hpp>

#include <limits>

namespace ferry::detail {

/// Whether some value of `From` is changed by conversion to `To`.
template <class From, class To>
constexpr bool narrows() {
    if constexpr (std::is_arithmetic_v<From> && std::is_arithmetic_v<To>) {
        return (std::floating_point<From> && std::integral<To>) || (std::is_signed_v<From> && !std::is_signed_v<To>) ||
               std::numeric_limits<From>::digits > std::numeric_limits<To>::digits;
    } else {
        return !requires(From const& from) { static_cast<To>(from); };
    }
}

template <class F>
struct AtPosition {
    F f;

    FERRY_DETAIL_EITHER_SIDE
    template <int Rank, class... Args>
    FERRY_FN auto operator()(Vec<Rank> const& position, Args const&... args) const {
        return callAt(f, position, args...);
    }
};

template <class F, class Arg>
struct WithArgument {
    F f;
    Arg argument;

    template <int Rank, class... Later>
    FERRY_FN auto operator()(Vec<Rank> const& position, Later const&... later) const {
        return f(position, argument, later...);
    }
};

template <class F>
F bindAll(F const& f) {
    return f;
}

template <class F, class Arg, class... Later>
auto bindAll(F const& f, Arg const& argument, Later const&... later) {
    return detail::bindAll(WithArgument<F, Arg>{f, argument}, later...);
}

/// `f` at each position of `extent`, converted to `T`.
template <class T, int Rank, class F>
struct Terms {
    using Value = T;
    Vec<Rank> extent;
    F f;

    FERRY_FN T at(Vec<Rank> const& position) const { return static_cast<T>(f(position)); }
    FERRY_FN T operator()(Index number) const { return at(unflatten(number, extent)); }
};

template <class E, int Rank>
struct ElementAt {
    Span<E const, Rank> span;

    FERRY_FN E operator()(Vec<Rank> const& position) const { return span[position]; }
};

/// Scratch memory as CUB has it: an algorithm is called first without any, only to set `bytes`.
struct Scratch {
    void* data = nullptr;
    std::size_t bytes = 0;
};

/// The algorithms of a back end, chosen by its executor.
template <class Executor>
struct AlgorithmsOf;

} // namespace ferry::detail
