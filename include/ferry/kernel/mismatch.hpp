// Finds out why a kernel cannot be launched with its arguments. Only a launch that fails instantiates the search.
#pragma once

#include <ferry/core/block.hpp>
#include <ferry/core/span.hpp>
#include <ferry/kernel/refuse.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <class... T>
struct Types {
    static constexpr int size = static_cast<int>(sizeof...(T));
};

template <class R, class... P>
Types<P...> parametersOf(R (*)(P...));
template <class R, class C, class... P>
Types<P...> parametersOf(R (C::*)(P...));
template <class R, class C, class... P>
Types<P...> parametersOf(R (C::*)(P...) const);

/// The parameters of `Kernel`, where they can be told. `Deduced` is the type of a block kernel's `auto`.
template <class Kernel, class... Deduced>
auto signatureOf() {
    if constexpr (requires(Kernel kernel) { detail::parametersOf(kernel); }) {
        return decltype(detail::parametersOf(std::declval<Kernel>())){};
    } else if constexpr (requires { detail::parametersOf(&Kernel::operator()); }) {
        return decltype(detail::parametersOf(&Kernel::operator())){};
    } else if constexpr (sizeof...(Deduced) != 0) {
        if constexpr (requires { detail::parametersOf(&Kernel::template operator()<Deduced...>); }) {
            return decltype(detail::parametersOf(&Kernel::template operator()<Deduced...>)) {};
        }
    }
}

template <class Given, class Taken>
constexpr Fault faultOfArgument() {
    using Bare = std::remove_cvref_t<Taken>;
    if constexpr (std::is_convertible_v<Given const&, Bare>) {
        return Fault::reference;
    } else if constexpr (isSpan<Given> && isSpan<Bare>) {
        using From = typename Given::Element;
        using To = typename Bare::Element;
        return Given::rank != Bare::rank            ? Fault::rank
               : std::same_as<From const, To const> ? Fault::constElements
                                                    : Fault::elementType;
    } else if constexpr (isSpan<Given>) {
        return std::is_pointer_v<Bare>                  ? Fault::takesPointer
               : requires(Bare taken) { taken.size(); } ? Fault::takesOwner
                                                        : Fault::type;
    } else {
        return isSpan<Bare> ? Fault::givesNoMemory : Fault::type;
    }
}

/// The first argument that does not fit its parameter. Those up to number 0 are ferry's own.
template <int Number, class G, class... Gs, class T, class... Ts>
auto firstMisfit(Types<G, Gs...> /*given*/, Types<T, Ts...> /*taken*/) {
    using Passed = std::conditional_t<(Number > 0), G const&, G>;
    if constexpr (!std::is_convertible_v<Passed, T> && Number <= 0) {
        return Finding<Fault::leading, 0, G, T>{};
    } else if constexpr (!std::is_convertible_v<Passed, T>) {
        return Finding<detail::faultOfArgument<G, T>(), Number, G, T>{};
    } else if constexpr (sizeof...(Gs) == 0) {
        return Finding<Fault::constOperator>{}; // all that is left
    } else {
        return detail::firstMisfit<Number + 1>(Types<Gs...>{}, Types<Ts...>{});
    }
}

template <class... T>
constexpr int leadingIntegers(Types<T...> /*types*/) {
    int count = 0;
    (void)((std::integral<std::remove_cvref_t<T>> && ++count != 0) && ...);
    return count;
}

template <class T>
struct Writable {
    using Type = T;
};
template <class T, int Rank>
struct Writable<Span<T const, Rank>> {
    using Type = Span<T, Rank>;
};

/// `Leading` is what ferry passes before the arguments, and `Taken` is void for a generic or overloaded kernel.
template <class Kernel, class Taken, class... Leading, class... Args>
auto findMismatch(Types<Leading...> /*leading*/, Types<Args...> /*arguments*/) {
    using Given = Types<Leading..., Args...>;
    if constexpr (std::is_invocable_v<Kernel&, Leading..., Args const&...>) {
        return Finding<Fault::constOperator, 0, Kernel>{};
    } else if constexpr (std::is_void_v<Taken>) {
        if constexpr (std::is_invocable_v<Kernel&, Leading..., Args&...>) {
            return Finding<Fault::reference, 0, Given>{};
        } else if constexpr (std::is_invocable_v<Kernel&, Leading..., typename Writable<Args>::Type...>) {
            return Finding<Fault::constElements, 0, Given>{};
        } else {
            return Finding<Fault::unknown, 0, Given>{};
        }
    } else if constexpr (Given::size == Taken::size) {
        return detail::firstMisfit<1 - Types<Leading...>::size>(Given{}, Taken{});
    } else if constexpr (detail::leadingIntegers(Given{}) != detail::leadingIntegers(Taken{})) {
        return Finding<Fault::indices, 0, Given, Taken>{};
    } else {
        return Finding<Fault::count, 0, Given, Taken>{};
    }
}

template <class Taken>
inline constexpr bool startsWithVec = false;
template <class First, class... Others>
inline constexpr bool startsWithVec<Types<First, Others...>> =
    rankOf<std::remove_cvref_t<First>> > 0 && !std::integral<std::remove_cvref_t<First>>;

template <int... D>
Types<typename IndexFor<D>::Type...> indicesOf(std::integer_sequence<int, D...>);

/// Whether a device can be given a copy.
template <class T>
concept Launchable =
    !FERRY_DETAIL_SEES_LAMBDAS || std::is_trivially_copyable_v<T> || std::is_nothrow_copy_constructible_v<T>;

/// The first of a kernel, which is number 0, and its arguments that is not Launchable.
template <int Number, class T, class... Others>
auto findHolder() {
    if constexpr (PackedBits<T>) {
        return Finding<Fault::bits, Number, T>{};
    } else if constexpr (!Launchable<T>) {
        return Finding<Fault::holds, Number, T>{};
    } else {
        return detail::findHolder<Number + 1, Others...>();
    }
}

template <class T>
concept Passable = Launchable<T> && !PackedBits<T>;

/// What is wrong with a call of `Kernel` at positions of `Rank`, or void.
template <int Rank, class Kernel, class... Args>
auto findLoopFault() {
    if constexpr (!(Passable<Kernel> && ... && Passable<Args>)) {
        return detail::findHolder<0, Kernel, Args...>();
    } else if constexpr (!CallableAt<Rank, Kernel, Args...>) {
        using Taken = decltype(detail::signatureOf<Kernel>());
        using Indices = decltype(detail::indicesOf(Dimensions<Rank>{}));
        if constexpr (startsWithVec<Taken>) {
            return detail::findMismatch<Kernel, Taken>(Types<Vec<Rank>>{}, Types<Args...>{});
        } else if constexpr (std::is_void_v<Taken> && Rank > 1) {
            using First = decltype(detail::findMismatch<Kernel, Taken>(Types<Vec<Rank>>{}, Types<Args...>{}));
            if constexpr (First::fault != Fault::unknown) {
                return First{};
            } else {
                return detail::findMismatch<Kernel, Taken>(Indices{}, Types<Args...>{});
            }
        } else {
            return detail::findMismatch<Kernel, Taken>(Indices{}, Types<Args...>{});
        }
    }
}

/// What is wrong with a block kernel on a grid of `Rank`, or void.
template <class Executor, int Rank, class Kernel, class... Args>
auto findBlockFault() {
    if constexpr (!(Passable<Kernel> && ... && Passable<Args>)) {
        return detail::findHolder<0, Kernel, Args...>();
    } else if constexpr (!requires { requires isShape<typename Kernel::Items>; }) {
        return Finding<Fault::items, 0, Kernel>{};
    } else if constexpr (requires { typename Executor::template Lanes<typename Kernel::Items>; }) {
        using Own = Block<typename Executor::template Lanes<typename Kernel::Items>, Rank>;
        if constexpr (HasShared<Kernel>) {
            using Shared = typename Kernel::Shared;
            if constexpr (!std::is_invocable_v<Kernel const&, Own const&, Shared&, Args const&...>) {
                return detail::findMismatch<Kernel, decltype(detail::signatureOf<Kernel, Own>())>(
                    Types<Own const&, Shared&>{}, Types<Args...>{});
            }
        } else if constexpr (!std::is_invocable_v<Kernel const&, Own const&, Args const&...>) {
            return detail::findMismatch<Kernel, decltype(detail::signatureOf<Kernel, Own>())>(Types<Own const&>{},
                                                                                              Types<Args...>{});
        }
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
