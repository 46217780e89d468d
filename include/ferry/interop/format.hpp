// ferry's types in std::format and {fmt}, wherever either is found. Vec and Range take the options of a string, and
// Half and BFloat16 those of a float.
#pragma once

#include <ferry/version.hpp>

#include <ferry/core/hide_macros.hpp>
#ifndef FERRY_DETAIL_REFUSED

#include <ferry/core/print.hpp>
#include <ferry/core/short_float.hpp>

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
namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <class StringFormatter>
struct TextFormatter : StringFormatter {
    template <class T, class Context>
    auto format(T const& value, Context& context) const {
        return StringFormatter::format(detail::textOf(value), context);
    }
};

template <class Formatter>
struct WideningFormatter : Formatter {
    template <class Context>
    auto format(float value, Context& context) const {
        return Formatter::format(value, context);
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail

#ifdef __cpp_lib_format
template <int N>
struct std::formatter<ferry::Vec<N>> : ferry::detail::TextFormatter<std::formatter<std::string_view>> {};
template <int N>
struct std::formatter<ferry::Range<N>> : ferry::detail::TextFormatter<std::formatter<std::string_view>> {};
template <int Digits>
struct std::formatter<ferry::ShortFloat<Digits>> : ferry::detail::WideningFormatter<std::formatter<float>> {};
#endif

#ifdef FMT_VERSION
// Its tuple_size would give a Vec a second formatter.
template <int N>
struct fmt::is_tuple_like<ferry::Vec<N>> : std::false_type {};
template <int N>
struct fmt::formatter<ferry::Vec<N>> : ferry::detail::TextFormatter<fmt::formatter<fmt::string_view>> {};
template <int N>
struct fmt::formatter<ferry::Range<N>> : ferry::detail::TextFormatter<fmt::formatter<fmt::string_view>> {};
template <int Digits>
struct fmt::formatter<ferry::ShortFloat<Digits>> : ferry::detail::WideningFormatter<fmt::formatter<float>> {};
#endif
/// \endcond

#endif
#include <ferry/core/restore_macros.hpp>
