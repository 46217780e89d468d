// What oneTBB adds to the CPU back end: a parallel loop.
#pragma once

#include <ferry/backend/cpu/tags.hpp>
#include <ferry/contract/thread_settings.hpp>

#ifdef FERRY_ENABLE_TBB
#include <ferry/backend/cpu/shares.hpp>

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/version.h>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

class FERRY_DETAIL_SHARED TbbDriver final : public backend::Driver {
public:
    TbbDriver() : Driver(Tbb::name, 0) {
        properties.processors = tbb::this_task_arena::max_concurrency();
        properties.driverVersion = format("oneTBB %s", TBB_runtime_version());
    }

    // Isolated, since a thread that waits inside a task of the application's must not pick up another such task,
    // which may wait for this very loop.
    void parallelFor(Index count, backend::Loop const& loop) override {
        FloatingPointMode const mode = FloatingPointMode::current();
        WithFloatingPoint const forNewArenas(WithSettings::ownFloatingPoint());
        auto const run = [&] { tbb::this_task_arena::isolate([&] { runInThisArena(count, loop, mode); }); };
        int const threads = WithSettings::arenaThreads();
        if (threads == 0 || threads == tbb::this_task_arena::max_concurrency()) {
            run();
        } else {
            arenaOf(threads).execute(run);
        }
    }

    static int unusualArenaSize() {
        static int const usual = tbb::info::default_concurrency();
        int const size = tbb::this_task_arena::max_concurrency();
        return size == usual ? 0 : size;
    }

private:
    static void runInThisArena(Index count, backend::Loop const& loop, FloatingPointMode const& mode) {
        Shares shares(count, loop, tbb::this_task_arena::max_concurrency());
        if (WithFloatingPoint const scope(mode); shares.runAlone()) {
            return;
        }
        auto const task = [&shares, mode](int share) {
            WithFloatingPoint const scope(mode);
            shares.run(share);
        };
        tbb::task_group_context context(tbb::task_group_context::isolated); // the application cannot cancel it
        tbb::parallel_for(0, shares.count(), task, tbb::static_partitioner(), context);
        shares.finish();
    }

    /// One for each thread, so that no queue waits for a slot in another's.
    static tbb::task_arena& arenaOf(int threads) {
        static thread_local tbb::task_arena arena;
        if (!arena.is_active() || arena.max_concurrency() != threads) {
            arena.terminate();
            arena.initialize(threads);
        }
        return arena;
    }
};

__attribute__((constructor(101))) static void linkTbb() {
    linkDrivers<Tbb>(backend::singleDriver<TbbDriver>);
    askArenaSize = TbbDriver::unusualArenaSize;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
#endif
