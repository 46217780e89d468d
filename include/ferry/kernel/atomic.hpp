// Atomic operations and fences. All operations are relaxed, and return the old value. A value of another type that an
// integer place cannot hold fails like an assertion.
#pragma once

#include <ferry/core/exact.hpp>
#include <ferry/core/kernel_watch.hpp>

#include <concepts>
#include <type_traits>

namespace ferry::inline FERRY_DETAIL_ABI {

/// A writable 32- or 64-bit integer.
template <class T>
concept AtomicInteger = std::integral<T> && std::same_as<T, std::remove_cv_t<T>> && (sizeof(T) == 4 || sizeof(T) == 8);

/// An `AtomicInteger`, a float or a double.
template <class T>
concept AtomicValue = AtomicInteger<T> || std::same_as<T, float> || std::same_as<T, double>;

namespace detail {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;

template <AtomicOp Op, class T>
FERRY_FN T combine(T old, T value) {
    if constexpr (Op == AtomicOp::add && std::integral<T>) {
        return static_cast<T>(static_cast<BitsOf<T>>(old) + static_cast<BitsOf<T>>(value));
    } else if constexpr (Op == AtomicOp::add) {
        return old + value;
    } else if constexpr (Op == AtomicOp::min) { // as fmin: a number wins over NaN
        return detail::isNaN(old) || (!detail::isNaN(value) && value < old) ? value : old;
    } else if constexpr (Op == AtomicOp::max) {
        return detail::isNaN(old) || (!detail::isNaN(value) && old < value) ? value : old;
    } else if constexpr (Op == AtomicOp::exchange) {
        return value;
    } else if constexpr (Op == AtomicOp::bitAnd) {
        return old & value;
    } else if constexpr (Op == AtomicOp::bitOr) {
        return old | value;
    } else {
        return old ^ value;
    }
}

/// Tells Checked. An atomic of block scope is plain to any other block.
template <class T>
FERRY_DETAIL_INLINE FERRY_FN inline void
announce([[maybe_unused]] T const& place, [[maybe_unused]] Scope scope,
         [[maybe_unused]] KernelWatch::Atomic effect = KernelWatch::Atomic::updates) {
#if !FERRY_DETAIL_DEVICE_PASS
    if (__builtin_expect(scope != Scope::block && kernelWatch != nullptr, 0)) {
        if (scope == Scope::system) {
            kernelWatch->meetsHost();
        }
        kernelWatch->atomic(&place, sizeof(T), effect);
    }
#endif
}

template <class T>
FERRY_FN T loadRelaxed(T const& place) {
#if FERRY_DETAIL_DEVICE_PASS
    return *static_cast<T const volatile*>(&place);
#else
    T value;
    __atomic_load(&place, &value, __ATOMIC_RELAXED);
    return value;
#endif
}

template <class T>
FERRY_FN T compareExchange(T& place, T expected, T desired, Scope scope) {
    using Bits = BitsOf<T>;
#if FERRY_DETAIL_DEVICE_PASS
    return bitCast<T>(
        gpuCompareExchange(reinterpret_cast<Bits*>(&place), bitCast<Bits>(expected), bitCast<Bits>(desired), scope));
#else
    if (scope == Scope::block) {
        T const old = place;
        place = detail::bitCast<Bits>(old) == detail::bitCast<Bits>(expected) ? desired : old;
        return old;
    }
    // g++ passes a floating-point `expected` through the stack, and the locked instruction waits for that store.
    using Word [[gnu::may_alias]] = Bits;
    auto seen = detail::bitCast<Bits>(expected);
    __atomic_compare_exchange_n(reinterpret_cast<Word*>(&place), &seen, detail::bitCast<Bits>(desired), false,
                                __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return detail::bitCast<T>(seen);
#endif
}

/// Compares bits and not values, and so ends for NaN too. An extreme that loses stores nothing.
template <AtomicOp Op, class T>
FERRY_FN T updateByLoop(T& place, T value, Scope scope) {
    using Bits = BitsOf<T>;
    for (T old = detail::loadRelaxed(place);;) {
        T const wanted = detail::combine<Op>(old, value);
        if (Op != AtomicOp::add && detail::bitCast<Bits>(wanted) == detail::bitCast<Bits>(old)) {
            return old;
        }
        T const seen = detail::compareExchange(place, old, wanted, scope);
        if (detail::bitCast<Bits>(seen) == detail::bitCast<Bits>(old)) {
            return old;
        }
        old = seen;
    }
}

template <AtomicOp Op, class T>
FERRY_DETAIL_INLINE FERRY_FN inline T update(T& place, T value, Scope scope) {
    constexpr bool compares = Op == AtomicOp::min || Op == AtomicOp::max;
#if FERRY_DETAIL_DEVICE_PASS
    constexpr bool addsDoubles = Op == AtomicOp::add && std::same_as<T, double>;
    if constexpr ((compares && !std::integral<T> && !FERRY_DETAIL_FLOAT_EXTREMES) ||
                  (addsDoubles && FERRY_DETAIL_DEVICE_ATOMICS_ONLY)) {
        return updateByLoop<Op>(place, value, scope);
    } else if constexpr (Op == AtomicOp::exchange) {
        return bitCast<T>(gpuAtomic<Op>(reinterpret_cast<BitsOf<T>*>(&place), bitCast<BitsOf<T>>(value), scope));
    } else {
        return gpuAtomic<Op>(&place, value, scope);
    }
#else
    if (scope == Scope::block) { // a block has one thread at a time
        T const old = place;
        place = detail::combine<Op>(old, value);
        return old;
    }
    detail::announce(place, scope,
                     Op == AtomicOp::exchange ? KernelWatch::Atomic::replaces : KernelWatch::Atomic::updates);
    if constexpr (compares || !std::integral<T>) {
        return detail::updateByLoop<Op>(place, value, scope);
    } else if constexpr (Op == AtomicOp::add) {
        return __atomic_fetch_add(&place, value, __ATOMIC_RELAXED);
    } else if constexpr (Op == AtomicOp::exchange) {
        return __atomic_exchange_n(&place, value, __ATOMIC_RELAXED);
    } else if constexpr (Op == AtomicOp::bitAnd) {
        return __atomic_fetch_and(&place, value, __ATOMIC_RELAXED);
    } else if constexpr (Op == AtomicOp::bitOr) {
        return __atomic_fetch_or(&place, value, __ATOMIC_RELAXED);
    } else {
        return __atomic_fetch_xor(&place, value, __ATOMIC_RELAXED);
    }
#endif
}

/// The operand of an operation for which the high bits of an integer cannot matter to an unsigned place.
template <class T, class U>
FERRY_FN T modular(U value, char const* call) {
    if constexpr (std::is_unsigned_v<T> && std::integral<NumberOf<U, T>>) {
        return static_cast<T>(value);
    } else {
        return detail::exactly<T>(value, call);
    }
}

/// Min or max. A value that the place cannot hold does no harm where it loses.
template <AtomicOp Op, class T, class U>
FERRY_FN T updateExtreme(T& place, U value, Scope scope) {
    if constexpr (std::integral<T> && !std::same_as<NumberOf<U, T>, T>) {
        NumberOf<U, T> const number = value;
        if (!detail::fitsIn<T>(number)) {
            using Wide = std::conditional_t<std::integral<NumberOf<U, T>>, NumberOf<U, T>, double>;
            auto const wide = static_cast<Wide>(number);
            T const old = detail::loadRelaxed(place);
            if (!detail::isNaN(wide) && (Op == AtomicOp::min ? detail::isLess(wide, old) : detail::isLess(old, wide))) {
                detail::failInexact<T>(ErrorCode::assertion, Op == AtomicOp::min ? "atomicMin" : "atomicMax",
                                       static_cast<double>(number));
            }
            return old;
        }
    }
    return detail::update<Op>(place, static_cast<T>(value), scope);
}

} // namespace detail

/// Adds `value`. Integers wrap around.
template <AtomicValue T, std::convertible_to<T> U = T>
FERRY_FN T atomicAdd(T& place, U value, Scope scope = Scope::device) {
    return detail::update<detail::AtomicOp::add>(place, detail::modular<T>(value, "atomicAdd"), scope);
}

/// Subtracts `value`. Integers wrap around.
template <AtomicValue T, std::convertible_to<T> U = T>
FERRY_FN T atomicSub(T& place, U value, Scope scope = Scope::device) {
    T const amount = detail::modular<T>(value, "atomicSub");
    if constexpr (std::integral<T>) {
        return ferry::atomicAdd(place, static_cast<T>(0U - static_cast<detail::BitsOf<T>>(amount)), scope);
    } else {
        return ferry::atomicAdd(place, -amount, scope);
    }
}

/// Stores the lesser value. As in `fmin`, a number wins over NaN.
template <AtomicValue T, std::convertible_to<T> U = T>
FERRY_FN T atomicMin(T& place, U value, Scope scope = Scope::device) {
    return detail::updateExtreme<detail::AtomicOp::min>(place, value, scope);
}

/// Stores the greater value. As in `fmax`, a number wins over NaN.
template <AtomicValue T, std::convertible_to<T> U = T>
FERRY_FN T atomicMax(T& place, U value, Scope scope = Scope::device) {
    return detail::updateExtreme<detail::AtomicOp::max>(place, value, scope);
}

/// Stores `value`.
template <AtomicValue T, std::convertible_to<T> U = T>
FERRY_FN T atomicExchange(T& place, U value, Scope scope = Scope::device) {
    return detail::update<detail::AtomicOp::exchange>(place, detail::exactly<T>(value, "atomicExchange"), scope);
}

/// Stores `desired` if `place` has the bits of `expected`.
template <AtomicValue T, std::convertible_to<T> U = T, std::convertible_to<T> V = T>
FERRY_FN T atomicCompareExchange(T& place, U expected, V desired, Scope scope = Scope::device) {
    detail::announce(place, scope);
    return detail::compareExchange(place, detail::exactly<T>(expected, "atomicCompareExchange"),
                                   detail::exactly<T>(desired, "atomicCompareExchange"), scope);
}

/// Clears the bits that are not in `value`.
template <AtomicInteger T, std::convertible_to<T> U = T>
FERRY_FN T atomicAnd(T& place, U value, Scope scope = Scope::device) {
    auto const mask = detail::modular<detail::BitsOf<T>>(static_cast<detail::NumberOf<U, T>>(value), "atomicAnd");
    return detail::update<detail::AtomicOp::bitAnd>(place, static_cast<T>(mask), scope);
}

/// Sets the bits of `value`.
template <AtomicInteger T, std::convertible_to<T> U = T>
FERRY_FN T atomicOr(T& place, U value, Scope scope = Scope::device) {
    auto const mask = detail::exactly<std::make_unsigned_t<T>>(static_cast<detail::NumberOf<U, T>>(value), "atomicOr");
    return detail::update<detail::AtomicOp::bitOr>(place, static_cast<T>(mask), scope);
}

/// Flips the bits of `value`.
template <AtomicInteger T, std::convertible_to<T> U = T>
FERRY_FN T atomicXor(T& place, U value, Scope scope = Scope::device) {
    auto const mask = detail::modular<detail::BitsOf<T>>(static_cast<detail::NumberOf<U, T>>(value), "atomicXor");
    return detail::update<detail::AtomicOp::bitXor>(place, static_cast<T>(mask), scope);
}

/// Reads a value that others may be changing atomically.
template <AtomicValue T>
FERRY_FN T atomicLoad(T const& place) {
    detail::announce(place, Scope::device);
    return detail::loadRelaxed(place);
}

/// Orders the caller's reads and writes before it against those after it, as everybody in `scope` sees them.
FERRY_FN inline void memoryFence(Scope scope = Scope::device) {
#if FERRY_DETAIL_DEVICE_PASS
    detail::gpuFence(scope);
#else
    if (scope != Scope::block) {
        __sync_synchronize();
        if (detail::kernelWatch != nullptr) {
            detail::kernelWatch->fence();
        }
    }
#endif
}

} // namespace ferry::inline FERRY_DETAIL_ABI
