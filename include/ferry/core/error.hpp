// The exception type, and how its messages are made.
#pragma once

#include <ferry/core/vec.hpp>

#include <cstdarg>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {

/// The kind of an `Error`.
enum class ErrorCode {
    invalidArgument = 1, ///< An extent, pointer, name or handle that cannot be used.
    outOfBounds,         ///< A position or region outside its memory.
    outOfMemory,         ///< An allocation failed; later ones may succeed.
    noDevice,            ///< The accelerator has no device here.
    wrongDevice,         ///< Memory or a graph of a device that the queue cannot reach.
    limitExceeded,       ///< More than the device offers.
    invalidCapture,      ///< Something that cannot be part of a graph.
    deadlock,            ///< Queued work waited for its own queue.
    race,                ///< `Checked`: conflicting accesses with no order between them.
    spentResult,         ///< `Checked`: a `makeAvailable` result was used after its source changed.
    uninitialisedRead,   ///< `Checked`: a read of a buffer that nothing wrote.
    divergence,          ///< `Checked`: the items of a block disagreed outside a block loop.
    assertion,           ///< `FERRY_ASSERT` failed.
    driver,              ///< The GPU's runtime reported a failure.
    communication,       ///< MPI reported a failure, or a message did not match.
};

/// What ferry throws. The message names the operation, the device, buffer labels and the values at fault.
class FERRY_DETAIL_SHARED Error : public std::runtime_error {
public:
    /// An error of kind `code`.
    Error(ErrorCode code, std::string const& message) : std::runtime_error(message), code_(code) {}

    /// The kind of error.
    ErrorCode code() const noexcept { return code_; }

private:
    ErrorCode code_;
};

namespace detail {

/// A caller's source line, when used as a default argument.
struct Location {
    char const* file = "";
    int line = 0;

    FERRY_FN static constexpr Location current(char const* file = __builtin_FILE(), int line = __builtin_LINE()) {
        return {file, line};
    }
};

/// Each other way to make or assign a std::string would add to the time to compile every program.
FERRY_DETAIL_OUTLINE inline std::string stringOf(std::string_view text) {
    std::string made(text.size(), '\0');
    std::char_traits<char>::copy(made.data(), text.data(), text.size());
    return made;
}

// Messages are made printf-style: string concatenation would double the time it takes to compile this library.
FERRY_DETAIL_OUTLINE __attribute__((format(printf, 1, 0))) inline std::string formatList(char const* pattern,
                                                                                         std::va_list values) {
    std::va_list again;
    va_copy(again, values);
    std::string text(static_cast<std::size_t>(greater(0, std::vsnprintf(nullptr, 0, pattern, again))), '\0');
    va_end(again);
    (void)std::vsnprintf(text.data(), text.size() + 1, pattern, values);
    return text;
}

FERRY_DETAIL_OUTLINE __attribute__((format(printf, 1, 2))) inline std::string format(char const* pattern, ...) {
    std::va_list values;
    va_start(values, pattern);
    std::string text = formatList(pattern, values);
    va_end(values);
    return text;
}

[[noreturn]] __attribute__((cold, format(printf, 2, 3))) inline void fail(ErrorCode code, char const* pattern, ...) {
    std::va_list values;
    va_start(values, pattern);
    std::string const text = formatList(pattern, values);
    va_end(values);
    throw Error(code, format("ferry: %s", text.c_str()));
}

/// A Vec of any rank, for code that is written once. Its text lives as long as it does.
class AnyVec {
public:
    template <int N>
    AnyVec(Vec<N> const& vec) : rank_(N) {
        for (int d = 0; d < N; ++d) {
            values_[d] = vec[d];
        }
    }

    AnyVec(Index const* values, int rank) : rank_(rank) {
        for (int d = 0; d < rank; ++d) {
            values_[d] = values[d];
        }
    }

    int rank() const { return rank_; }
    Index operator[](int dimension) const { return values_[dimension]; }

    FERRY_DETAIL_OUTLINE char const* text() const {
        char* end = text_;
        for (int d = 0; d < rank_; ++d) {
            end += std::snprintf(end, widest, "%s%lld%s", d == 0 ? "{" : ", ", static_cast<long long>(values_[d]),
                                 d + 1 == rank_ ? "}" : "");
        }
        return text_;
    }

private:
    static constexpr std::size_t widest = 24;
    int rank_;
    Index values_[maxRank]{};
    mutable char text_[maxRank * widest];
};

/// The product of `extent` and `unit`. Throws where an extent is negative or the product overflows.
FERRY_DETAIL_OUTLINE inline Index checkedProduct(char const* operation, AnyVec const& extent, Index unit = 1) {
    Index product = unit;
    bool empty = false;
    for (int d = 0; d < extent.rank(); ++d) {
        if (extent[d] < 0) {
            fail(ErrorCode::invalidArgument, "%s: the extent %s is negative", operation, extent.text());
        }
        empty = empty || extent[d] == 0;
        if (__builtin_mul_overflow(product, greater<Index>(extent[d], 1), &product)) {
            fail(ErrorCode::invalidArgument, "%s: the size of the extent %s overflows 63 bits", operation,
                 extent.text());
        }
    }
    return empty ? 0 : product;
}

} // namespace detail
} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
