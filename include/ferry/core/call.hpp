// How a function is called at a position, and which positions its parameters can hold.
#pragma once

#include <ferry/core/fault.hpp>
#include <ferry/core/range.hpp>

#include <limits>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <int Rank>
using Dimensions = std::make_integer_sequence<int, Rank>;

// No alias, which nvcc would resolve before the pack is expanded.
template <int>
struct IndexFor {
    using Type = Index;
};

template <class D, class F, class... Args>
inline constexpr bool takesIndices = false;
template <int... D, class F, class... Args>
inline constexpr bool takesIndices<std::integer_sequence<int, D...>, F, Args...> =
    std::is_invocable_v<F&, typename IndexFor<D>::Type..., Args const&...>;

enum class CallForm { none, position, indices };

/// A plain Index is preferred at rank 1, and a Vec above. No other form is tried, as a generic lambda may not survive
/// the attempt.
template <int Rank, class F, class... Args>
FERRY_FN constexpr CallForm callForm() {
    if constexpr (Rank == 1) {
        if constexpr (takesIndices<Dimensions<1>, F, Args...>) {
            return CallForm::indices;
        } else {
            return std::is_invocable_v<F&, Vec<1> const&, Args const&...> ? CallForm::position : CallForm::none;
        }
    } else if constexpr (std::is_invocable_v<F&, Vec<Rank> const&, Args const&...>) {
        return CallForm::position;
    } else {
        return takesIndices<Dimensions<Rank>, F, Args...> ? CallForm::indices : CallForm::none;
    }
}

template <int Rank, class Kernel, class... Args>
concept CallableAt = callForm<Rank, Kernel const, Args...>() != CallForm::none;

// A narrow parameter has been checked against the range.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
template <int... D, class F, int N, class... Args>
FERRY_DETAIL_INLINE FERRY_FN inline decltype(auto) callWithIndices(std::integer_sequence<int, D...> /*all*/, F& f,
                                                                   Vec<N> const& position, Args const&... args) {
    return f(position[D]..., args...);
}

template <int... D, class F, int N, class... Args>
FERRY_DETAIL_IN_LOOP FERRY_FN inline decltype(auto)
callWithIndicesInLoop(std::integer_sequence<int, D...> /*all*/, F& f, Vec<N> const& position, Args const&... args) {
    return f(position[D]..., args...);
}
#pragma GCC diagnostic pop

/// Calls `f(position, args...)`, or `f(i, j, ..., args...)`.
template <int N, class F, class... Args>
FERRY_DETAIL_INLINE FERRY_FN inline decltype(auto) callAt(F&& f, Vec<N> const& position, Args const&... args) {
    if constexpr (callForm<N, std::remove_reference_t<F>, Args...>() == CallForm::indices) {
        return detail::callWithIndices(Dimensions<N>{}, f, position, args...);
    } else {
        return f(position, args...);
    }
}

/// `callAt`, with no function between that g++ always inlines: see FERRY_DETAIL_IN_LOOP.
template <int N, class F, class... Args>
FERRY_DETAIL_IN_LOOP FERRY_FN inline decltype(auto) callInLoop(F&& f, Vec<N> const& position, Args const&... args) {
    if constexpr (callForm<N, std::remove_reference_t<F>, Args...>() == CallForm::indices) {
        return detail::callWithIndicesInLoop(Dimensions<N>{}, f, position, args...);
    } else {
        return f(position, args...);
    }
}

/// Converts to just those arithmetic types that have at most `Digits` binary digits, and a sign where `Signed`.
template <int Digits, bool Signed = false>
struct NarrowNumber {
    template <class T>
        requires(std::is_arithmetic_v<T> && std::numeric_limits<T>::digits <= Digits &&
                 (!Signed || std::is_signed_v<T>))
    FERRY_FN operator T() const; // NOLINT(google-explicit-constructor)
};

struct WholeIndex {
    template <std::signed_integral T>
        requires(sizeof(T) == sizeof(Index))
    FERRY_FN operator T() const; // NOLINT(google-explicit-constructor)
};

/// Asks about one index parameter. The braces keep a generic one from being deduced.
template <class Before, class After, class F, class... Args>
struct IndexParameter;

template <int... B, int... A, class F, class... Args>
struct IndexParameter<std::integer_sequence<int, B...>, std::integer_sequence<int, A...>, F, Args...> {
    // A function, since clang before 12 would instantiate a variable before the class's parameters are known.
    template <class Probe>
    FERRY_FN static constexpr bool takes() {
        return requires(F& f, Probe probe, Args const&... args) {
            f(std::declval<typename IndexFor<B>::Type>()..., {probe}, std::declval<typename IndexFor<A>::Type>()...,
              args...);
        };
    }

    template <int Digits = 1>
    FERRY_FN static constexpr int digits() {
        if constexpr (Digits >= 63 || takes<NarrowNumber<Digits>>()) {
            return Digits;
        } else { // those of bool, the integers and the floats
            return digits<Digits == 1    ? 7
                          : Digits == 24 ? 31
                          : Digits == 32 ? 53
                          : Digits == 53 ? 63
                          : Digits == 16 ? 24
                          : Digits == 8  ? 15
                                         : Digits + 1>();
        }
    }

    /// The positions that it can hold.
    FERRY_FN static constexpr Range<1> limits() {
        if constexpr (takes<WholeIndex>()) { // NOLINT(bugprone-branch-clone): the second probe is then not compiled
            return {INT64_MIN, INT64_MAX};
        } else if constexpr (!takes<NarrowNumber<64>>()) {
            return {INT64_MIN, INT64_MAX};
        } else {
            constexpr Index end = digits() < 63 ? Index{1} << (digits() % 63) : INT64_MAX;
            return {takes<NarrowNumber<64, true>>() ? -end : 0, end};
        }
    }
};

template <int Rank, class F, class... Args, int... D>
FERRY_FN constexpr Range<Rank> indexLimitsOver(std::integer_sequence<int, D...> /*all*/) {
    return {{IndexParameter<Dimensions<D>, Dimensions<Rank - 1 - D>, F, Args...>::limits().begin...},
            {IndexParameter<Dimensions<D>, Dimensions<Rank - 1 - D>, F, Args...>::limits().end...}};
}

/// The positions that the index parameters of `F` can hold.
template <int Rank, class F, class... Args>
FERRY_FN constexpr Range<Rank> indexLimits() {
    if constexpr (callForm<Rank, F, Args...>() == CallForm::indices) {
        return detail::indexLimitsOver<Rank, F, Args...>(Dimensions<Rank>{});
    } else {
        return {Vec<Rank>::all(INT64_MIN), Vec<Rank>::all(INT64_MAX)};
    }
}

/// Whether the position reaches `F` with all its bits.
template <int Rank, class F, class... Args>
inline constexpr bool takesIndex = detail::indexLimits<Rank, F const, Args...>().end[0] == INT64_MAX;

template <int Rank>
FERRY_FN constexpr bool covers(Range<Rank> const& outer, Range<Rank> const& inner) {
    bool inside = true;
    FERRY_DETAIL_EACH(d, Rank, inside = inside && outer.begin[d] <= inner.begin[d] && inner.end[d] <= outer.end[d]);
    return inside || inner.empty();
}

/// `f` as a function of the position alone, counted from `begin`: for loops that know only extents.
template <int Rank, class F>
struct Shifted {
    Vec<Rank> begin;
    F f;

    template <class... Args>
    FERRY_DETAIL_IN_LOOP FERRY_FN void operator()(Vec<Rank> const& position, Args const&... args) const {
        FERRY_DETAIL_AT(position, position + begin, detail::callInLoop(f, position + begin, args...));
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_KERNEL_CODE
