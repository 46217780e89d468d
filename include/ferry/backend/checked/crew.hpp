// The lanes of a block on Checked: fibers that take turns in a fixed order, and change over only at a sync.
#pragma once

#include <ferry/backend/checked/fiber.hpp>
#include <ferry/support/exchange.hpp>
#include <ferry/support/first_exception.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::checked {

inline constexpr int laneCount = 8;

/// Where a lane waits for the others.
struct Meeting {
    Location where; // the line is not above 0 where the file is only a description
    Index loops;    // that the lane has entered
};

template <class Deferred = Ticket>
class FERRY_DETAIL_SHARED Crew {
public:
    /// Runs `body(lane, lane + 1)` on every lane, which must end with a meeting. Throws what a lane throws, or where
    /// the lanes part ways.
    static void run(backend::Loop const& body) {
        Crew* crew = nullptr;
        auto& spare = immortal<Spare>();
        {
            Lock const lock(spare.mutex);
            crew = spare.crews.empty() ? nullptr : spare.crews.take(spare.crews.size() - 1);
        }
        FirstException failure;
        crew = crew != nullptr ? crew : new Crew;
        Crew* const outer = detail::exchange(active(), crew);
        crew->direct(body, failure);
        active() = outer;
        {
            Lock const lock(spare.mutex);
            spare.crews.push(crew);
        }
        failure.rethrow();
    }

    /// The crew whose lane is running on this thread.
    FERRY_DETAIL_STATE static Crew*& active() {
        static thread_local Crew* crew = nullptr;
        return crew;
    }

    /// Returns once every lane has got here: first on lane 0, and on the next when that has reached another meeting.
    FERRY_DETAIL_INLINE void meet(int lane, Location where, Index loops) {
        if (lane == 0 && !stopping_) {
            first_ = {where, loops};
        } else if (__builtin_expect(where.file != first_.where.file || where.line != first_.where.line ||
                                        loops != first_.loops || stopping_,
                                    0)) {
            requireAgreement({where, loops});
        }
        turn_ = (lane + 1) & (laneCount - 1);
        lanes_[lane].passTo(lanes_[turn_]);
        if (__builtin_expect(stopping_, 0)) {
            abandon();
        }
    }

    void* published[laneCount]{};

private:
    struct Abandoned {}; // unwinds the other lanes after one has failed

    struct Spare {
        Mutex mutex{locks::leaf};
        List<Crew*> crews;
    };

    Crew() {
        for (std::size_t lane = 0; lane < laneCount; ++lane) {
            lanes_[lane].prepare([] { active()->serve(); }, lane);
        }
    }

    [[noreturn]] void serve() {
        int const lane = turn_;
        lanes_[lane].arrive();
        for (;;) {
            busy_[lane] = true;
            failure_->guard([&] { (*body_)(lane, lane + 1); });
            busy_[lane] = false;
            stopping_ = failure_->thrown();
            lanes_[lane].passTo(director_);
        }
    }

    /// Lanes pass to each other until one ends. Then the others are let out of their last meeting.
    void direct(backend::Loop const& body, FirstException& failure) {
        body_ = &body;
        failure_ = &failure;
        stopping_ = false;
        turn_ = 0;
        director_.adoptCaller();
        director_.passTo(lanes_[0]);
        for (int lane = 0; lane < laneCount; ++lane) {
            if (busy_[lane]) {
                director_.passTo(lanes_[lane]);
            }
        }
    }

    [[noreturn]] __attribute__((noinline)) void abandon() {
        stopping_ = true;
        throw Abandoned{};
    }

    __attribute__((noinline)) void requireAgreement(Meeting const other) {
        auto const name = [](Location at) {
            return at.line > 0 ? format("%s:%d", at.file, at.line) : format("%s", at.file);
        };
        if (!stopping_ && other.where.line == first_.where.line && other.loops == first_.loops &&
            std::strcmp(other.where.file, first_.where.file) == 0) {
            return;
        }
        failure_->guard([&] {
            fail(ErrorCode::divergence,
                 "the items of a block took different paths: some reached %s after %lld block loops, and others %s "
                 "after %lld. Code outside the loops must be the same for all items, and sync() must not stand inside "
                 "one.",
                 name(first_.where).c_str(), static_cast<long long>(first_.loops), name(other.where).c_str(),
                 static_cast<long long>(other.loops));
        });
        abandon();
    }

    Meeting first_{}; // of lane 0
    int turn_ = 0;
    bool stopping_ = false;
    bool busy_[laneCount]{};
    backend::Loop const* body_ = nullptr;
    FirstException* failure_ = nullptr;
    Fiber<Deferred> lanes_[laneCount];
    Fiber<Deferred> director_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::checked
