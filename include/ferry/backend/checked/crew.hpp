// The lanes of a block on Checked: fibers that take turns in a fixed order, and change over only at a sync.
#pragma once

#include <ferry/contract/work.hpp>
#include <ferry/support/exchange.hpp>
#include <ferry/support/first_exception.hpp>

#include <ucontext.h>

// Sanitizers have to be told of a change of stack. These are null unless one is linked.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, readability-redundant-declaration)
extern "C" {
__attribute__((weak)) void __sanitizer_start_switch_fiber(void** fakeStack, void const* bottom, std::size_t size);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void* fakeStack, void const** bottom, std::size_t* size);
__attribute__((weak)) void* __tsan_get_current_fiber();
__attribute__((weak)) void* __tsan_create_fiber(unsigned flags);
__attribute__((weak)) void __tsan_switch_to_fiber(void* fiber, unsigned flags);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, readability-redundant-declaration)

namespace ferry::detail::checked {

class FERRY_DETAIL_SHARED Crew {
public:
    static constexpr int lanes = 8;

    /// Runs `body(lane, lane + 1)` on every lane. Throws what a lane throws, or where the lanes part ways.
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
    static Crew*& active() {
        static thread_local Crew* crew = nullptr;
        return crew;
    }

    /// Returns once every lane has got here.
    void meet(Location where) {
        Lane& lane = lanes_[turn_];
        lane.where = where;
        change(lane.fiber, director_);
        if (failure_->thrown()) {
            throw Abandoned{};
        }
    }

    /// The running lane has entered a block loop.
    void countLoop() { ++lanes_[turn_].loops; }

    void const* published[lanes]{};

private:
    struct Abandoned {}; // unwinds the other lanes after one has failed

    struct Fiber {
        ucontext_t context{};
        void const* stack = nullptr;
        std::size_t stackBytes = 0;
        void* tsan = nullptr;
    };

    struct Lane {
        Fiber fiber;
        Location where;
        Index loops = 0;
        bool finished = false;
    };

    struct Spare {
        Mutex mutex{locks::leaf};
        List<Crew*> crews;
    };

    Crew() {
        constexpr std::size_t stackBytes = std::size_t{8} << 20U;
        constexpr std::size_t fence = 65536;
        for (Lane& lane : lanes_) {
            void* const stack = mmap(nullptr, stackBytes, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
            if (stack == MAP_FAILED) {
                fail(ErrorCode::outOfMemory, "launch: no memory for the stacks of a block's lanes");
            }
            mprotect(stack, fence, PROT_NONE);
            prepare(lane.fiber, static_cast<std::byte*>(stack) + fence, stackBytes - fence);
        }
    }

    __attribute__((noinline)) static void prepare(Fiber& fiber, void* stack, std::size_t bytes) {
        getcontext(&fiber.context);
        fiber.context.uc_stack.ss_sp = stack;
        fiber.context.uc_stack.ss_size = bytes;
        makecontext(&fiber.context, [] { active()->serve(); }, 0);
        fiber.context.uc_stack = {}; // or AddressSanitizer wipes its map of the whole stack at every change
        fiber.stack = stack;
        fiber.stackBytes = bytes;
        fiber.tsan = __tsan_create_fiber != nullptr ? __tsan_create_fiber(0) : nullptr;
    }

    void change(Fiber& from, Fiber& to) {
        void* fakeStack = nullptr;
        if (__sanitizer_start_switch_fiber != nullptr) {
            __sanitizer_start_switch_fiber(&fakeStack, to.stack, to.stackBytes);
        }
        if (__tsan_switch_to_fiber != nullptr) {
            __tsan_switch_to_fiber(to.tsan, 0);
        }
        swapcontext(&from.context, &to.context);
        arrive(fakeStack, &from != &director_);
    }

    void arrive(void* fakeStack, bool fromDirector) {
        if (__sanitizer_finish_switch_fiber != nullptr) {
            __sanitizer_finish_switch_fiber(fakeStack, fromDirector ? &director_.stack : nullptr,
                                            fromDirector ? &director_.stackBytes : nullptr);
        }
    }

    [[noreturn]] void serve() {
        arrive(nullptr, true);
        for (Index const turn = turn_;;) {
            failure_->guard([&] { (*body_)(turn, turn + 1); });
            lanes_[turn].finished = true;
            change(lanes_[turn].fiber, director_);
        }
    }

    void direct(backend::Loop const& body, FirstException& failure) {
        body_ = &body;
        failure_ = &failure;
        director_.tsan = __tsan_get_current_fiber != nullptr ? __tsan_get_current_fiber() : nullptr;
        for (Lane& lane : lanes_) {
            lane.finished = false;
            lane.loops = 0;
        }
        for (bool more = true; more;) {
            more = false;
            for (turn_ = 0; turn_ < lanes; ++turn_) {
                if (!lanes_[turn_].finished) {
                    change(director_, lanes_[turn_].fiber);
                    more = more || !lanes_[turn_].finished;
                }
            }
            if (more && !failure.thrown()) {
                failure.guard([this] { requireAgreement(); });
            }
        }
    }

    void requireAgreement() const {
        Lane const& first = lanes_[0];
        for (Lane const& lane : lanes_) {
            if (lane.where.line != first.where.line || lane.loops != first.loops ||
                std::strcmp(lane.where.file, first.where.file) != 0) {
                fail(ErrorCode::divergence,
                     "the items of a block took different paths: some reached %s:%d after %lld block loops, and others "
                     "%s:%d after %lld. Code outside the loops must be the same for all items, and sync() must not "
                     "stand inside one.",
                     first.where.file, first.where.line, static_cast<long long>(first.loops), lane.where.file,
                     lane.where.line, static_cast<long long>(lane.loops));
            }
        }
    }

    Lane lanes_[lanes];
    Fiber director_;
    int turn_ = 0;
    backend::Loop const* body_ = nullptr;
    FirstException* failure_ = nullptr;
};

} // namespace ferry::detail::checked
