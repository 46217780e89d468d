// The accelerators, and the choice among them. The only header that names the back ends.
#pragma once

#include <ferry/backend/checked/tag.hpp>
#include <ferry/backend/cpu/openmp.hpp>
#include <ferry/backend/cpu/tbb.hpp>
#include <ferry/backend/gpu/driver.hpp>
#include <ferry/backend/gpu/executor.hpp>
#include <ferry/backend/gpu/intrinsics.hpp>
#include <ferry/backend/gpu/tags.hpp>
#include <ferry/backend/sycl/tag.hpp>
#if FERRY_DETAIL_SYCL
#include <ferry/backend/sycl/executor.hpp>
#endif

#include <boost/mp11/list.hpp>

#include <strings.h>

namespace ferry::inline FERRY_DETAIL_ABI {

/// A Boost.Mp11 list of the accelerators that this file is compiled for, best first. It differs from file to file.
using EnabledAccelerators = boost::mp11::mp_list<
#if FERRY_DETAIL_CUDA
    Cuda,
#endif
#if FERRY_DETAIL_HIP
    Hip,
#endif
#if FERRY_DETAIL_SYCL
    Sycl,
#endif
#ifdef _OPENMP
    OpenMp,
#endif
#ifdef FERRY_ENABLE_TBB
    Tbb,
#endif
    Serial, Checked>;

/// The best of `EnabledAccelerators`: a GPU, OpenMP, oneTBB or serial.
using DefaultAccelerator = boost::mp11::mp_first<EnabledAccelerators>;

#if defined(FERRY_DETAIL_LINKED) || defined(FERRY_DETAIL_DOCUMENTATION)
/// In a target of `ferry_add_per_accelerator`, a Boost.Mp11 list of the accelerators that were named, best first.
using LinkedAccelerators = boost::mp11::mp_rest<boost::mp11::mp_list<void
#ifdef FERRY_DETAIL_LINKED_CUDA
                                                                     ,
                                                                     Cuda
#endif
#ifdef FERRY_DETAIL_LINKED_HIP
                                                                     ,
                                                                     Hip
#endif
#ifdef FERRY_DETAIL_LINKED_SYCL
                                                                     ,
                                                                     Sycl
#endif
#ifdef FERRY_DETAIL_LINKED_OPENMP
                                                                     ,
                                                                     OpenMp
#endif
#ifdef FERRY_DETAIL_LINKED_TBB
                                                                     ,
                                                                     Tbb
#endif
#ifdef FERRY_DETAIL_LINKED_SERIAL
                                                                     ,
                                                                     Serial
#endif
#ifdef FERRY_DETAIL_LINKED_CHECKED
                                                                     ,
                                                                     Checked
#endif
                                                                     >>;
#endif

#if defined(FERRY_ACCELERATOR) || defined(FERRY_DETAIL_DOCUMENTATION)
/// In a source of `ferry_add_per_accelerator`, the accelerator that it is being compiled for.
using CurrentAccelerator = FERRY_ACCELERATOR;
#endif

namespace detail {

template <class Acc>
inline constexpr int merit = std::same_as<Acc, Checked>  ? 0
                             : std::same_as<Acc, Serial> ? 1
                             : std::same_as<Acc, Tbb>    ? 2
                             : std::same_as<Acc, OpenMp> ? 3
                             : Acc::usesHostMemory       ? 2
                                                         : 4;

struct Candidate {
    std::string_view name;
    int merit;
    bool (*present)();
};

FERRY_DETAIL_OUTLINE inline std::size_t choose(Candidate const* candidates, std::size_t count, std::string_view name) {
    auto const is = [&](std::string_view known) {
        return known.size() == name.size() && strncasecmp(known.data(), name.data(), name.size()) == 0;
    };
    for (int merit = 4; merit >= 0; --merit) {
        for (std::size_t i = 0; i < count; ++i) {
            if (is(candidates[i].name) || (is("auto") && candidates[i].merit == merit && candidates[i].present())) {
                return i;
            }
        }
    }
    std::string known = stringOf("auto");
    for (std::size_t i = 0; i < count; ++i) {
        Candidate const& candidate = candidates[i];
        known = format("%s, %.*s", known.c_str(), static_cast<int>(candidate.name.size()), candidate.name.data());
    }
    if (is("auto")) {
        fail(ErrorCode::noDevice, "none of these accelerators has a device here: %s", known.c_str() + 6);
    }
    fail(ErrorCode::invalidArgument, "unknown accelerator '%.*s'; this program knows: %s",
         static_cast<int>(name.size()), name.data(), known.c_str());
}

template <class List>
struct Accelerators;

template <template <class...> class List, class... Acc>
struct Accelerators<List<Acc...>> {
    template <class F>
    static void each(F& f) {
        ((void)f(Acc{}), ...);
    }

    template <class Result, class F>
    static Result with(std::string_view name, F& f) {
        Candidate const candidates[] = {{Acc::name, merit<Acc>, present<Acc>}...};
        Result (*const calls[])(F&) = {call<Result, F, Acc>...};
        return calls[detail::choose(candidates, sizeof...(Acc), name)](f);
    }

private:
    template <class One>
    static bool present() {
        return !One::drivers().empty();
    }

    template <class Result, class F, class One>
    static Result call(F& f) {
        return f(One{});
    }
};

} // namespace detail

/// Calls `f(Acc{})` for each accelerator of `List`, whether or not it has a device.
template <class List = EnabledAccelerators, std::invocable<boost::mp11::mp_first<List>> F>
void forEachAccelerator(F&& f) {
    detail::Accelerators<List>::each(f);
}

/// Returns `f(Acc{})` for the accelerator of `List` called `name`, in any case; `"auto"` is the best that has a
/// device. Throws `Error`, listing the known names, for any other.
template <class List = EnabledAccelerators, std::invocable<boost::mp11::mp_first<List>> F>
std::invoke_result_t<F&, boost::mp11::mp_first<List>> withAccelerator(std::string_view name, F&& f) {
    return detail::Accelerators<List>::template with<std::invoke_result_t<F&, boost::mp11::mp_first<List>>>(name, f);
}

} // namespace ferry::inline FERRY_DETAIL_ABI
