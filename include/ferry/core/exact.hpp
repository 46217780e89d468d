// Arguments that must become an integer of a given type, and are refused where that would change their value.
#pragma once

#include <ferry/core/error.hpp>
#include <ferry/core/intrinsics.hpp>
#include <ferry/core/scalar.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <class T>
concept WholeNumber = std::integral<T> && !std::same_as<T, bool>;

/// Whether `value` survives conversion to `T`. Bit patterns do: -1 as an unsigned, 0xFFFF as a short.
template <WholeNumber T, class U>
FERRY_FN constexpr bool survives([[maybe_unused]] U value) {
    if constexpr (std::integral<U> && sizeof(U) <= sizeof(T)) {
        return true;
    } else if constexpr (std::integral<U>) {
        return detail::fitsIn<std::make_unsigned_t<T>>(value) ||
               detail::fitsIn<std::make_signed_t<T>>(static_cast<std::make_signed_t<U>>(value));
    } else {
        return detail::fitsIn<T>(value);
    }
}

#define FERRY_DETAIL_INEXACT "%s: the value %.17g does not fit %s integer of %d bits; round or cast it"

#if FERRY_DETAIL_SYCL_PASS // the value is dropped before it makes the kernel need a device that has double
template <class T>
FERRY_DETAIL_INLINE inline void failInexact(ErrorCode /*code*/, char const* call, auto /*value*/) {
    __assert_fail("the value fits the integer type", __FILE__, __LINE__, call);
}
#else
template <class T>
FERRY_DETAIL_OUTLINE FERRY_FN void failInexact(ErrorCode code, char const* call, double value) {
    char const* const kind = std::is_signed_v<T> ? "a signed" : "an unsigned";
    constexpr int bits = 8 * sizeof(T);
#if FERRY_DETAIL_DEVICE_PASS
    (void)code;
    FERRY_DETAIL_PRINTF("ferry: " FERRY_DETAIL_INEXACT "\n", call, value, kind, bits);
    __assert_fail("the value fits", __FILE__, __LINE__, call); // gpuTrap would need a back end, which math.hpp lacks
#else
    fail(code, FERRY_DETAIL_INEXACT, call, value, kind, bits);
#endif
}
#endif

#undef FERRY_DETAIL_INEXACT

/// `value` as a `T`, in a kernel. Fails like an assertion where `T` is an integer and the value does not survive.
template <class T, class U>
FERRY_FN constexpr T exactly(U value, [[maybe_unused]] char const* call = "a kernel") {
    if constexpr (WholeNumber<T> && Promotable<U>) {
        NumberOf<U, T> const number = value;
        if (!detail::survives<T>(number)) {
            detail::failInexact<T>(ErrorCode::assertion, call, static_cast<double>(number));
        }
        return static_cast<T>(number);
    } else {
        return static_cast<T>(value);
    }
}

/// An integer argument that remembers whether it survived its conversion.
template <class T>
class ExactInteger {
public:
    ExactInteger() = default;

    template <std::convertible_to<T> U>
        requires std::is_scalar_v<U>
    ExactInteger(U value) {
        take<NumberOf<U, T>>(value);
    }

    template <std::convertible_to<T> U>
        requires(!std::is_scalar_v<std::remove_reference_t<U>>)
    ExactInteger(U&& value) { // NOLINT(bugprone-forwarding-reference-overload): this class does not convert to T
        take<NumberOf<U, T>>(std::forward<U>(value));
    }

    T const& checked(char const* call) const {
        if (!survived_) {
            detail::failInexact<T>(ErrorCode::invalidArgument, call, given_);
        }
        return value_;
    }

private:
    template <class U>
    void take(U number) {
        survived_ = detail::survives<T>(number);
        value_ = survived_ ? static_cast<T>(number) : T{};
        given_ = static_cast<double>(number);
    }

    T value_{};
    bool survived_ = true;
    double given_ = 0;
};

/// A host function's parameter `Exact<T> const& value` takes all that `T const&` takes, and is read with
/// `detail::exactValue(value, "call")`. It is `T` itself unless that is an integer, so every form of braces works.
template <class T>
using Exact = std::conditional_t<WholeNumber<T>, ExactInteger<T>, T>;

/// The value of an `Exact<T>`. Throws `Error` where it did not survive.
template <class T>
T const& exactValue(ExactInteger<T> const& value, char const* call) {
    return value.checked(call);
}

template <class T>
T const& exactValue(T const& value, char const* /*call*/) {
    return value; // NOLINT(bugprone-return-const-ref-from-parameter)
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
