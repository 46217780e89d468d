// Vec and Range in std::format and {fmt}, wherever either is found. They take the options of a string.
#pragma once

#include <ferry/core/print.hpp>

#include <string_view>
#include <version>

#if __has_include(<format>)
#include <format>
#endif
#if __has_include(<fmt/format.h>)
#include <fmt/format.h>
#include <fmt/ranges.h>
#endif

/// \cond
namespace ferry::detail {

template <class StringFormatter>
struct TextFormatter : StringFormatter {
    template <class T, class Context>
    auto format(T const& value, Context& context) const {
        return StringFormatter::format(detail::textOf(value), context);
    }
};

} // namespace ferry::detail

#ifdef __cpp_lib_format
template <int N>
struct std::formatter<ferry::Vec<N>> : ferry::detail::TextFormatter<std::formatter<std::string_view>> {};
template <int N>
struct std::formatter<ferry::Range<N>> : ferry::detail::TextFormatter<std::formatter<std::string_view>> {};
#endif

#ifdef FMT_VERSION
// Its tuple_size would give a Vec a second formatter.
template <int N>
struct fmt::is_tuple_like<ferry::Vec<N>> : std::false_type {};
template <int N>
struct fmt::formatter<ferry::Vec<N>> : ferry::detail::TextFormatter<fmt::formatter<fmt::string_view>> {};
template <int N>
struct fmt::formatter<ferry::Range<N>> : ferry::detail::TextFormatter<fmt::formatter<fmt::string_view>> {};
#endif
/// \endcond
