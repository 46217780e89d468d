// Values of any trivially copyable type, in a form that algorithms can declare, copy and assign.
#pragma once

#include <ferry/core/operators.hpp>

#include <new>
#include <type_traits>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::detail {

/// Declaring and copying one is allowed, and runs none of the user's code.
template <class T>
concept Plain =
    std::is_trivially_default_constructible_v<T> && std::is_trivially_copy_assignable_v<T> &&
    std::is_trivially_move_assignable_v<T> && std::is_trivially_constructible_v<T, T&> &&
    std::is_convertible_v<T const&, T> && std::is_convertible_v<T, T> && !requires(T& value) { value.operator&(); };

/// The bytes of a `T` that is not Plain.
template <class T>
struct Cell {
    Cell() = default;

    template <class U>
        requires(!std::same_as<U, Cell> && (std::same_as<U, T> || std::is_constructible_v<T, U const&>))
    FERRY_FN explicit Cell(U const& value) {
        if constexpr (std::same_as<U, T>) {
            __builtin_memcpy(bytes, __builtin_addressof(value), sizeof(T));
        } else {
            ::new (static_cast<void*>(bytes)) T(static_cast<T>(value));
        }
    }

    alignas(T) unsigned char bytes[sizeof(T)];
};

template <class T>
using Stored = std::conditional_t<Plain<T>, T, Cell<T>>;

template <class T>
FERRY_DETAIL_INLINE FERRY_FN inline T const& valueOf(T const& value) {
    return value;
}

template <class T>
FERRY_DETAIL_INLINE FERRY_FN inline T const& valueOf(Cell<T> const& cell) {
    return *reinterpret_cast<T const*>(cell.bytes);
}

template <class T>
FERRY_FN Stored<T>* asStored(T* data) {
    return reinterpret_cast<Stored<T>*>(data);
}

template <class T>
FERRY_FN Stored<T> const* asStored(T const* data) {
    return reinterpret_cast<Stored<T> const*>(data);
}

/// The user's operation or comparator on stored values, with its result converted.
template <class Result, class F>
struct OnStored {
    F f;

    template <class S>
    FERRY_DETAIL_INLINE FERRY_FN Result operator()(S const& value) const {
        return static_cast<Result>(f(detail::valueOf(value)));
    }

    template <class S>
    FERRY_DETAIL_INLINE FERRY_FN Result operator()(S const& a, S const& b) const {
        return static_cast<Result>(detail::applyOperation(f, detail::valueOf(a), detail::valueOf(b)));
    }
};

/// What a back end is given for `f` on values of `T`. It recognises ferry's own operations on numbers.
template <class Result, class T, class F>
auto onStored(F const& f) {
    if constexpr (std::is_arithmetic_v<T> &&
                  (std::same_as<F, Plus> || std::same_as<F, Minimum> || std::same_as<F, Maximum> ||
                   std::same_as<F, Less> || std::same_as<F, Greater>)) {
        return f;
    } else {
        return OnStored<Result, F>{f};
    }
}

} // namespace ferry::detail
FERRY_DETAIL_END_KERNEL_CODE
