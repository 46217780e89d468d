// Tells Checked which writable arguments a kernel takes as const, so that it need not watch them.
#pragma once

#include <ferry/contract/work.hpp>
#include <ferry/kernel/mismatch.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <class Taken, class Given>
void noteIfConst([[maybe_unused]] Work& work, [[maybe_unused]] Given const& argument) {
    if constexpr (isSpan<Taken> && isSpan<Given> && !std::same_as<Taken, Given>) {
        for (Access& access : work.accesses) {
            if (access.kind == Access::Kind::writes && !access.takenAsConst && access.box == detail::boxOf(argument)) {
                access.takenAsConst = true;
                return;
            }
        }
    }
}

/// The arguments are the last of the parameters.
template <class First, class... Parameters, class... Args>
void noteConstParameters(Work& work, Types<First, Parameters...> /*signature*/, Args const&... args) {
    if constexpr (sizeof...(Parameters) > sizeof...(Args)) {
        detail::noteConstParameters(work, Types<Parameters...>{}, args...);
    } else if constexpr (sizeof...(Parameters) == sizeof...(Args)) {
        (detail::noteIfConst<std::remove_cvref_t<Parameters>>(work, args), ...);
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
