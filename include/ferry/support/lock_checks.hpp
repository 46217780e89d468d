// Assertions about the locks that a thread holds. They are empty unless FERRY_DETAIL_CHECK_LOCKS is defined for the
// whole program, as it is for the tests.
#pragma once

#include <ferry/core/config.hpp>

#include <cstdio>
#include <cstdlib>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// The place of a mutex in the order of locking.
struct LockRank {
    int order;        ///< A thread takes only higher ones than it holds, or equal ones where `repeats`.
    char const* name; ///< For the report.
    bool slow;        ///< It may be held across a call that blocks for long.
    bool repeats = false;
};

#ifdef FERRY_DETAIL_CHECK_LOCKS
class FERRY_DETAIL_SHARED LockChecks {
public:
    static void taking(LockRank const& rank) {
        Held& held = ofThread();
        for (int i = 0; i < held.count; ++i) {
            int const order = held.ranks[i]->order;
            require(order < rank.order || (order == rank.order && rank.repeats), "out of order", rank, held.ranks[i]);
        }
        require(!held.urgent || !rank.slow, "by a thread that must not be held up", rank);
        require(held.count < capacity, "beside too many others", rank);
        held.ranks[held.count++] = &rank;
    }

    static void released(LockRank const& rank) {
        Held& held = ofThread();
        int i = held.count - 1;
        while (held.ranks[i] != &rank) {
            --i;
        }
        held.ranks[i] = held.ranks[--held.count];
    }

    /// Before a wait, or any of the user's code but native calls.
    static void beforeWait() { require(ofThread().count == 0, "across a wait", *ofThread().ranks[0]); }

    /// Before a call that may block for long.
    static void beforeSlowCall() {
        Held const& held = ofThread();
        require(!held.urgent, "by a thread that must not be held up", slowCall);
        for (int i = 0; i < held.count; ++i) {
            require(held.ranks[i]->slow, "across a slow call", *held.ranks[i]);
        }
    }

    /// An urgent thread may take no slow lock, and make no slow call. Returns the old state.
    static bool setUrgent(bool urgent) {
        bool const old = ofThread().urgent;
        ofThread().urgent = urgent;
        return old;
    }

private:
    static constexpr int capacity = 256;
    static constexpr LockRank slowCall{0, "inside a slow call", true};

    struct Held {
        LockRank const* ranks[capacity] = {&slowCall};
        int count = 0;
        bool urgent = false;
    };

    FERRY_DETAIL_STATE static Held& ofThread() {
        static thread_local Held held;
        return held;
    }

    static void require(bool right, char const* how, LockRank const& rank, LockRank const* other = nullptr) {
        if (!right) {
            (void)std::fprintf(stderr, "ferry: the lock '%s' is taken %s%s%s\n", rank.name, how,
                               other != nullptr ? ", after " : "", other != nullptr ? other->name : "");
            std::abort();
        }
    }
};
#else
struct LockChecks {
    static void taking(LockRank const& /*rank*/) {}
    static void released(LockRank const& /*rank*/) {}
    static void beforeWait() {}
    static void beforeSlowCall() {}
    static bool setUrgent(bool /*urgent*/) { return false; }
};
#endif

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
