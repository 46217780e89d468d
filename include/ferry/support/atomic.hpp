// An atomic integer or pointer. Each std::atomic<T> takes milliseconds to compile, and the runtime has a
// dozen kinds.
#pragma once

#include <ferry/core/config.hpp>

#include <atomic>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// As std::atomic.
template <class T>
class Atomic {
    using Order = std::memory_order;

public:
    constexpr Atomic(T value = T()) noexcept : value_(value) {}
    Atomic(Atomic const&) = delete;
    Atomic& operator=(Atomic const&) = delete;

    FERRY_DETAIL_INLINE T load(Order order = Order::seq_cst) const noexcept {
        return __atomic_load_n(&value_, static_cast<int>(order));
    }
    FERRY_DETAIL_INLINE void store(T value, Order order) noexcept {
        __atomic_store_n(&value_, value, static_cast<int>(order));
    }
    FERRY_DETAIL_INLINE T exchange(T value, Order order = Order::seq_cst) noexcept {
        return __atomic_exchange_n(&value_, value, static_cast<int>(order));
    }
    FERRY_DETAIL_INLINE bool compareExchange(T& expected, T value) noexcept {
        return __atomic_compare_exchange(&value_, &expected, &value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    }
    /// Returns the old value.
    FERRY_DETAIL_INLINE T fetchAdd(T more, Order order = Order::seq_cst) noexcept {
        return __atomic_fetch_add(&value_, more, static_cast<int>(order));
    }

    FERRY_DETAIL_INLINE operator T() const noexcept { return __atomic_load_n(&value_, __ATOMIC_SEQ_CST); }
    FERRY_DETAIL_INLINE T operator=(T value) noexcept { // NOLINT(*-assign*): as std::atomic
        __atomic_store_n(&value_, value, __ATOMIC_SEQ_CST);
        return value;
    }
    FERRY_DETAIL_INLINE T operator+=(T more) noexcept { return __atomic_add_fetch(&value_, more, __ATOMIC_SEQ_CST); }
    FERRY_DETAIL_INLINE T operator-=(T less) noexcept { return __atomic_sub_fetch(&value_, less, __ATOMIC_SEQ_CST); }
    FERRY_DETAIL_INLINE T operator|=(T bits) noexcept { return __atomic_or_fetch(&value_, bits, __ATOMIC_SEQ_CST); }
    FERRY_DETAIL_INLINE T operator++() noexcept { return *this += 1; }
    FERRY_DETAIL_INLINE T operator--() noexcept { return *this -= 1; }

private:
    T value_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
