// Several reductions in one pass: a tuple that kernels can use, and an operation for each of its components.
#pragma once

#include <ferry/core/narrowing.hpp>
#include <ferry/core/stored.hpp>

#include <utility>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

template <std::size_t I, class T>
struct Component {
    T value;
};

template <class Numbers, class... T>
struct Components;
template <std::size_t... I, class... T>
struct Components<std::index_sequence<I...>, T...> : Component<I, T>... {};

template <std::size_t I, class T>
FERRY_FN constexpr T& componentAt(Component<I, T>& component) {
    return component.value;
}

template <std::size_t I, class T>
FERRY_FN constexpr T const& componentAt(Component<I, T> const& component) {
    return component.value;
}

} // namespace detail

/// A few values of any types, as in `Values{0.0, 1}`. It is trivially copyable if they are, and has structured
/// bindings.
template <class... T>
class Values {
public:
    /// Uninitialised, like a struct; `Values<T...>{}` has zeros.
    Values() = default;
    /// From each component.
    FERRY_FN constexpr Values(T const&... values) : components_{{values}...} {}

    /// From components of other types, none of which would be narrowed.
    template <class... U>
        requires(sizeof...(U) == sizeof...(T) && (detail::keepsValue<U, T> && ...))
    FERRY_FN constexpr Values(Values<U...> const& other) : Values(other, std::index_sequence_for<T...>{}) {}

    /// Component `I`.
    template <std::size_t I>
    FERRY_FN constexpr auto& get() {
        return detail::componentAt<I>(components_);
    }

    /// Component `I`.
    template <std::size_t I>
    FERRY_FN constexpr auto const& get() const {
        return detail::componentAt<I>(components_);
    }

private:
    template <class Other, std::size_t... I>
    FERRY_FN constexpr Values(Other const& other, std::index_sequence<I...> /*all*/)
        : components_{{static_cast<T>(other.template get<I>())}...} {}

    detail::Components<std::index_sequence_for<T...>, T...> components_;
};

/// `Values{0.0, 1}` holds a double and an int.
template <class... T>
FERRY_DETAIL_GUIDE Values(T...) -> Values<T...>;

/// \cond
template <class... T>
inline constexpr bool detail::isSafeToDeclare<Values<T...>> = (detail::isSafeToDeclare<T> && ...);
/// \endcond

/// An operation on `Values` that has one operation for each component, as in `Combined{Plus{}, Maximum{}}`.
template <class... Op>
class Combined {
public:
    /// From operations that need no arguments.
    Combined() = default;
    /// From each operation.
    FERRY_FN constexpr explicit Combined(Op const&... ops) : ops_{{ops}...} {}

    /// Each operation on its components of `a` and `b`.
    template <class... T>
    FERRY_DETAIL_INLINE FERRY_FN Values<T...> operator()(Values<T...> const& a, Values<T...> const& b) const {
        static_assert(sizeof...(T) == sizeof...(Op), "ferry: Combined needs one operation for each of the Values");
        static_assert((detail::mustAccumulateWell<Op, T> && ...));
        return apply(a, b, std::index_sequence_for<T...>{});
    }

    /// Converts the operations as any other.
    template <class Convert>
    auto kernelArgument(Convert convert) const {
        return converted(convert, std::index_sequence_for<Op...>{});
    }

private:
    template <class... T, std::size_t... I>
    FERRY_DETAIL_INLINE FERRY_FN Values<T...> apply(Values<T...> const& a, Values<T...> const& b,
                                                    std::index_sequence<I...> /*all*/) const {
        return Values<T...>(static_cast<T>(
            detail::applyOperation(detail::componentAt<I>(ops_), a.template get<I>(), b.template get<I>()))...);
    }

    template <class Convert, std::size_t... I>
    auto converted(Convert convert, std::index_sequence<I...> /*all*/) const {
        return Combined<decltype(convert(detail::componentAt<I>(ops_)))...>{convert(detail::componentAt<I>(ops_))...};
    }

    detail::Components<std::index_sequence_for<Op...>, Op...> ops_{};
};

/// `Combined{Plus{}, Maximum{}}` holds those two.
template <class... Op>
FERRY_DETAIL_GUIDE Combined(Op...) -> Combined<Op...>;

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_KERNEL_CODE

/// \cond
template <class... T>
struct std::tuple_size<ferry::Values<T...>> : std::integral_constant<std::size_t, sizeof...(T)> {};
template <std::size_t I, class... T>
struct std::tuple_element<I, ferry::Values<T...>> {
    using type = std::remove_reference_t<decltype(std::declval<ferry::Values<T...>&>().template get<I>())>;
};
/// \endcond
