// Offsets, keys and indices lie in the device's memory, so only a kernel can look at them. Where that is wanted, one
// runs before the algorithm writes anything.
#pragma once

#include <ferry/algorithm/steps.hpp>
#include <ferry/core/error.hpp>
#include <ferry/core/intrinsics.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <class Executor>
concept Validating =
#ifdef FERRY_CHECK_BOUNDS
    true;
#else
    Executor::validates;
#endif

/// What is looked at. A GPU cannot print the host's strings.
enum class Numbers { reducedOffsets, sortedOffsets, binKeys, gatherIndices, scatterIndices };

FERRY_FN inline char const* nameOf(Numbers which) {
    return which == Numbers::reducedOffsets  ? "reduceSegments: offsets"
           : which == Numbers::sortedOffsets ? "sortSegments: offsets"
           : which == Numbers::binKeys       ? "binBy: keys"
           : which == Numbers::gatherIndices ? "gather: indices"
                                             : "scatter: indices";
}

template <class I>
FERRY_DETAIL_OUTLINE FERRY_FN void failNumber(Numbers which, Index at, I value, Index least, Index most) {
    using Long = long long;
    bool const negative = detail::isNegative(value);
    auto const bits = static_cast<unsigned long long>(value);
#define FERRY_DETAIL_MESSAGE(before, after)                                                                            \
    before "%s[%lld] is %s%llu, and must be from %lld to %lld" after, detail::nameOf(which), Long{at},                 \
        negative ? "-" : "", negative ? 0 - bits : bits, Long{least}, Long {                                           \
        most                                                                                                           \
    }
#if FERRY_DETAIL_DEVICE_PASS
    FERRY_DETAIL_PRINTF(FERRY_DETAIL_MESSAGE("ferry: ", "\n"));
    gpuTrap();
#else
    fail(ErrorCode::outOfBounds, FERRY_DETAIL_MESSAGE("", ""));
#endif
#undef FERRY_DETAIL_MESSAGE
}

/// Each number is from 0 to `most`, and where they are `rising` no less than the one before it.
template <class I>
struct Validate {
    Span<I const> numbers;
    Index most;
    bool rising;
    Numbers which;

    FERRY_FN bool inRange(I value) const { return !detail::isNegative(value) && !detail::isLess(most, value); }

    FERRY_FN void operator()(Index i) const {
        Index const least = rising && i > 0 && inRange(numbers[i - 1]) ? static_cast<Index>(numbers[i - 1]) : 0;
        if (!inRange(numbers[i]) || static_cast<Index>(numbers[i]) < least) {
            detail::failNumber(which, i, numbers[i], least, most);
        }
    }
};

/// Offsets never fall, and lie from 0 to `size`.
template <class Executor, class I>
void validateOffsets(Steps<Executor> const& steps, Numbers which, Span<I const> offsets, Index size) {
    if constexpr (Validating<Executor>) {
        if (offsets.size() != 0) {
            steps.forEach(offsets.extent(), Validate<I>{offsets, size, true, which});
        }
    }
}

/// Keys and indices lie from 0 up to `size`.
template <class Executor, class I>
void validateIndices(Steps<Executor> const& steps, Numbers which, Span<I const> indices, Index size) {
    if constexpr (Validating<Executor>) {
        if (indices.size() != 0) {
            steps.forEach(indices.extent(), Validate<I>{indices, size - 1, false, which});
        }
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_KERNEL_CODE
