// The OpenMP runtime of the process, as any file sees it, with or without -fopenmp. Each function is null unless the
// program links one.
#pragma once

#include <ferry/core/config.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::omp {

// NOLINTBEGIN(misc-use-anonymous-namespace): a weakref has to be static
[[maybe_unused]] static int maxThreads() noexcept __attribute__((weakref("omp_get_max_threads")));
[[maybe_unused]] static void setThreads(int) noexcept __attribute__((weakref("omp_set_num_threads")));
[[maybe_unused]] static int level() noexcept __attribute__((weakref("omp_get_level")));
[[maybe_unused]] static int processors() noexcept __attribute__((weakref("omp_get_num_procs")));
[[maybe_unused]] static int binding() noexcept __attribute__((weakref("omp_get_proc_bind")));
[[maybe_unused]] static int places() noexcept __attribute__((weakref("omp_get_num_places")));
[[maybe_unused]] static int ownPlace() noexcept __attribute__((weakref("omp_get_place_num")));
[[maybe_unused]] static int placeSize(int) noexcept __attribute__((weakref("omp_get_place_num_procs")));
[[maybe_unused]] static void placeMembers(int, int*) noexcept __attribute__((weakref("omp_get_place_proc_ids")));
// NOLINTEND(misc-use-anonymous-namespace)

/// Hides the callee: clang 11 and 12 know OpenMP's queries by name, and move them ahead of the test for null.
FERRY_DETAIL_INLINE inline int ask(int (*query)() noexcept) {
    int (*const volatile hidden)() noexcept = query;
    return hidden();
}

/// The size of the calling thread's next team; 0 without OpenMP.
inline int threadCount() {
    return maxThreads != nullptr ? maxThreads() : 0;
}

FERRY_DETAIL_INLINE inline void changeThreadCount(int old, int count) {
    if (count != 0 && count != old) {
        setThreads(count);
    }
}

inline bool insideRegion() {
    return level != nullptr && ask(level) > 0;
}

inline bool bindsThreads() {
    return binding != nullptr && placeMembers != nullptr && ask(binding) != 0;
}

/// A runtime binds a thread once, when it first has to do with it. This makes that happen now.
FERRY_DETAIL_INLINE inline void bindNow() {
    if (bindsThreads()) {
        ask(ownPlace);
    }
}

/// Calls `f` with each processor of each place, and returns how many the process had before any thread was bound.
template <class F>
FERRY_DETAIL_INLINE inline int visitPlaces(F const& f) {
    for (int place = 0; place < ask(places); ++place) {
        int const size = placeSize(place);
        int* const members = new int[static_cast<unsigned>(size)];
        placeMembers(place, members);
        for (int i = 0; i < size; ++i) {
            f(members[i]);
        }
        delete[] members;
    }
    return ask(processors);
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::omp
