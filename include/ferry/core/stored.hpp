// Values of any trivially copyable type, in a form that algorithms can declare, copy and assign.
#pragma once

#include <ferry/core/operators.hpp>

#include <new>
#include <type_traits>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Too large for registers. A GPU's compiler takes minutes to spread such values over them, unless it is kept from it.
template <class T>
concept Large = sizeof(T) > 256;

/// Whether declaring one runs at most ferry's own code.
template <class T>
inline constexpr bool isSafeToDeclare = std::is_trivially_default_constructible_v<T>;

/// Declaring and copying one is allowed, is quick, and runs none of the user's code.
template <class T>
concept Plain =
    !Large<T> && isSafeToDeclare<T> && std::is_trivially_copy_assignable_v<T> &&
    std::is_trivially_move_assignable_v<T> && std::is_trivially_constructible_v<T, T&> &&
    std::is_convertible_v<T const&, T> && std::is_convertible_v<T, T> && !requires(T& value) { value.operator&(); };

template <std::size_t Size, std::size_t Alignment>
struct alignas(Alignment) Bytes {
    FERRY_FN void copyFrom(void const* from) { __builtin_memcpy(data, from, Size); }

    unsigned char data[Size];
};

template <std::size_t Size, std::size_t Alignment>
    requires Large<unsigned char[Size]>
struct alignas(Alignment) Bytes<Size, Alignment> {
    Bytes() = default;
    FERRY_FN Bytes(Bytes const& other) { copyFrom(other.data); }
    FERRY_FN Bytes& operator=(Bytes const& other) { // NOLINT(bugprone-unhandled-self-assignment): it is harmless
        copyFrom(other.data);
        return *this;
    }

    FERRY_DETAIL_OUTLINE FERRY_FN void copyFrom(void const* from) {
#if FERRY_DETAIL_DEVICE_PASS
        using Word = std::conditional_t<Alignment >= 8, unsigned long long,
                                        std::conditional_t<Alignment == 4, unsigned, unsigned char>>;
#pragma unroll 4
        for (std::size_t i = 0; i < Size / sizeof(Word); ++i) {
            reinterpret_cast<Word*>(data)[i] = static_cast<Word const*>(from)[i];
        }
#else
        __builtin_memmove(data, from, Size);
#endif
    }

    unsigned char data[Size];
};

/// The bytes of a `T` that is not Plain.
template <class T>
struct Cell {
    Cell() = default;

    template <class U>
        requires(!std::same_as<U, Cell> && (std::same_as<U, T> || std::is_constructible_v<T, U const&>))
    FERRY_FN explicit Cell(U const& value) {
        if constexpr (std::same_as<U, T>) {
            bytes.copyFrom(__builtin_addressof(value));
        } else {
            ::new (static_cast<void*>(bytes.data)) T(static_cast<T>(value));
        }
    }

    Bytes<sizeof(T), alignof(T)> bytes;
};

template <class T>
using Stored = std::conditional_t<Plain<T>, T, Cell<T>>;

template <class T>
FERRY_DETAIL_INLINE FERRY_FN inline T const& valueOf(T const& value) {
    return value; // NOLINT(bugprone-return-const-ref-from-parameter): used within the expression
}

template <class T>
FERRY_DETAIL_INLINE FERRY_FN inline T const& valueOf(Cell<T> const& cell) {
    return *reinterpret_cast<T const*>(cell.bytes.data);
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
        if constexpr (Large<S>) {
            return outlined(a, b);
        } else {
            return static_cast<Result>(detail::applyOperation(f, detail::valueOf(a), detail::valueOf(b)));
        }
    }

    template <class S>
    FERRY_DETAIL_OUTLINE FERRY_FN Result outlined(S const& a, S const& b) const {
        return static_cast<Result>(detail::applyOperation(f, detail::valueOf(a), detail::valueOf(b)));
    }
};

/// What a back end is given for `f` on values of `T`. It recognises ferry's own operations on numbers.
template <class Result, class T, class F>
auto onStored(F const& f) {
    if constexpr (Arithmetic<T> && (std::same_as<F, Plus> || std::same_as<F, Minimum> || std::same_as<F, Maximum> ||
                                    std::same_as<F, Less> || std::same_as<F, Greater>)) {
        return f;
    } else {
        return OnStored<Result, F>{f};
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_KERNEL_CODE
