// The instructions that core/intrinsics.hpp declares, under SYCL.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_SYCL_PASS
#include <ferry/core/intrinsics.hpp>

#include <cassert>

namespace ferry::inline FERRY_DETAIL_ABI::detail {
namespace dpcpp {

/// Returns `f(scope)` with SYCL's own, which some devices need as a constant.
template <class F>
FERRY_DETAIL_INLINE inline auto withScope(Scope scope, F const& f) {
    return scope == Scope::block    ? f(::sycl::memory_scope::work_group)
           : scope == Scope::device ? f(::sycl::memory_scope::device)
                                    : f(::sycl::memory_scope::system);
}

inline constexpr auto relaxed = ::sycl::memory_order::relaxed;

/// In the generic address space, which has both shared and global memory.
template <class T>
using AtomicRef = ::sycl::atomic_ref<T, relaxed, ::sycl::memory_scope::device>;

} // namespace dpcpp

/// The devices ignore a trap instruction.
template <class>
void gpuTrap() {
    __assert_fail("a check of ferry's holds", __FILE__, __LINE__, "a kernel");
}

template <class>
void gpuFence(Scope scope) {
    dpcpp::withScope(scope, [](::sycl::memory_scope among)
                                FERRY_DETAIL_INLINE { ::sycl::atomic_fence(::sycl::memory_order::acq_rel, among); });
}

template <AtomicOp Op, class T>
T gpuAtomic(T* place, T value, Scope scope) {
    using Unsigned = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
    using Integer = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<Unsigned>, Unsigned>;
    using Native = std::conditional_t<std::floating_point<T>, T, Integer>;
    dpcpp::AtomicRef<Native> const at(*reinterpret_cast<Native*>(place));
    auto const operand = static_cast<Native>(value);
    return static_cast<T>(dpcpp::withScope(scope, [&](::sycl::memory_scope among) FERRY_DETAIL_INLINE {
        if constexpr (Op == AtomicOp::add) {
            return at.fetch_add(operand, dpcpp::relaxed, among);
        } else if constexpr (Op == AtomicOp::min) {
            return at.fetch_min(operand, dpcpp::relaxed, among);
        } else if constexpr (Op == AtomicOp::max) {
            return at.fetch_max(operand, dpcpp::relaxed, among);
        } else if constexpr (Op == AtomicOp::exchange) {
            return at.exchange(operand, dpcpp::relaxed, among);
        } else if constexpr (Op == AtomicOp::bitAnd) {
            return at.fetch_and(operand, dpcpp::relaxed, among);
        } else if constexpr (Op == AtomicOp::bitOr) {
            return at.fetch_or(operand, dpcpp::relaxed, among);
        } else {
            return at.fetch_xor(operand, dpcpp::relaxed, among);
        }
    }));
}

template <class Bits>
Bits gpuCompareExchange(Bits* place, Bits expected, Bits desired, Scope scope) {
    dpcpp::withScope(scope, [&](::sycl::memory_scope among) FERRY_DETAIL_INLINE {
        dpcpp::AtomicRef<Bits>(*place).compare_exchange_strong(expected, desired, dpcpp::relaxed, among);
    });
    return expected;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
#endif
