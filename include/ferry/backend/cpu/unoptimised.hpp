// The inner loops of a build without optimisation, where each layer between a loop and the user's function would cost
// as much as a simple kernel does.
#pragma once

#include <ferry/core/terms.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <class... T>
struct TypesOf {};

/// What `Args` become for the parameters `Taken`, of which the first `Skip` are for the position.
template <int Skip, class Taken, class Args>
struct HeldTypes {
    using Type = Args;
};
template <int Skip, class First, class... Taken, class Args>
    requires(Skip > 0)
struct HeldTypes<Skip, TypesOf<First, Taken...>, Args> : HeldTypes<Skip - 1, TypesOf<Taken...>, Args> {};
template <class... Taken, class... Args>
    requires(sizeof...(Taken) == sizeof...(Args))
struct HeldTypes<0, TypesOf<Taken...>, TypesOf<Args...>> {
    using Type = TypesOf<std::conditional_t<isSpan<Taken> && isSpan<Args>, Taken, Args>...>;
};

template <class Result, class F, class... P>
TypesOf<std::remove_cvref_t<P>...> parameterTypes(Result (F::*call)(P...) const);

/// The types in which a loop holds `Args`, so that a Span gains its const once and not in each call.
template <int Rank, class F, class... Args>
auto heldFor() {
    if constexpr (requires { detail::parameterTypes(&F::operator()); }) {
        constexpr int skip = callForm<Rank, F const, Args...>() == CallForm::indices ? Rank : 1;
        return typename HeldTypes<skip, decltype(detail::parameterTypes(&F::operator())), TypesOf<Args...>>::Type{};
    } else {
        return TypesOf<Args...>{};
    }
}

// A narrow parameter has been checked against the range.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
struct Unoptimised {
    /// A copy of a whole position would have to wait for the store of its last index.
    template <int Rank>
    using Fresh = Vec<Rank> const;

    /// Calls `kernel` along the last dimension, from `begin` up to `end`.
    template <int... D, int Rank, class Kernel, class... Args>
    static void row(std::integer_sequence<int, D...> /*all*/, TypesOf<Args...> /*held*/, Vec<Rank> position,
                    Index begin, Index end, Kernel const& kernel, std::type_identity_t<Args> const&... args) {
        for (position.values_[Rank - 1] = begin; position.values_[Rank - 1] < end; ++position.values_[Rank - 1]) {
            if constexpr (callForm<Rank, Kernel const, Args...>() == CallForm::indices) {
                FERRY_DETAIL_AT(position, position, kernel(Index{position.values_[D]}..., args...));
            } else {
                FERRY_DETAIL_AT(position, position, kernel(Fresh<Rank>(position.values_[D]...), args...));
            }
        }
    }

    /// Calls `row(term, begin, end, 1)`, where `term(0, i)` is `f` at index `i` of the last dimension, as a `T`.
    template <class T, int Rank, class F, class Row, class... Args>
    static void terms(Vec<Rank> position, Index begin, Index end, Row const& row, F const& f, Args const&... args) {
        row(
            [&](Index /*row*/, Index i) FERRY_DETAIL_ACCESSOR {
                position.values_[Rank - 1] = i;
                return static_cast<T>(f(position, args...));
            },
            begin, end, 1);
    }

    template <class T, int Rank, class F, class Arg, class Row, class... Later>
    static void terms(Vec<Rank> position, Index begin, Index end, Row const& row, WithArgument<F, Arg> const& bound,
                      Later const&... later) {
        Unoptimised::terms<T>(position, begin, end, row, bound.f, bound.argument, later...);
    }

    template <class T, int Rank, class F, class Row, class... Args>
    static void terms(Vec<Rank> position, Index begin, Index end, Row const& row, AtPosition<T, Rank, F> const& at,
                      Args const&... args) {
        Unoptimised::given<T>(Dimensions<Rank>{}, detail::heldFor<Rank, F, Args...>(), position + at.begin,
                              begin + at.begin[Rank - 1], end + at.begin[Rank - 1], row, at.f, args...);
    }

private:
    template <class T, int... D, int Rank, class Row, class F, class... Args>
    static void given(std::integer_sequence<int, D...> /*all*/, TypesOf<Args...> /*held*/, Vec<Rank> position,
                      Index begin, Index end, Row const& row, F const& f, std::type_identity_t<Args> const&... args) {
        auto const term = [&](Index /*row*/, Index i) FERRY_DETAIL_ACCESSOR -> T {
            position.values_[Rank - 1] = i;
            if constexpr (callForm<Rank, F const, Args...>() == CallForm::indices) {
                FERRY_DETAIL_AT(position, position, return static_cast<T>(f(Index{position.values_[D]}..., args...)));
            } else {
                FERRY_DETAIL_AT(position, position,
                                return static_cast<T>(f(Fresh<Rank>(position.values_[D]...), args...)));
            }
        };
        row(term, begin, end, 1);
    }
};
#pragma GCC diagnostic pop

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
