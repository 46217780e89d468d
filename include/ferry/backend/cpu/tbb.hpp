// What oneTBB adds to the CPU back end: a parallel loop.
#pragma once

#include <ferry/backend/cpu/tags.hpp>
#include <ferry/contract/thread_settings.hpp>

#ifdef FERRY_ENABLE_TBB
#include <ferry/backend/cpu/team_driver.hpp>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/version.h>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

class FERRY_DETAIL_SHARED TbbDriver final : public TeamDriver<TbbDriver> {
public:
    TbbDriver() : TeamDriver(Tbb::name, "") {
        properties.processors = tbb::this_task_arena::max_concurrency();
        properties.driverVersion = format("oneTBB %s", TBB_runtime_version());
    }

    // Isolated, since a thread that waits inside a task of the application's must not pick up another such task,
    // which may wait for this very loop.
    template <class F>
    static void inPlace(F const& f) {
        auto const run = [&] { tbb::this_task_arena::isolate(f); };
        int const threads = WithSettings::arenaThreads();
        if (threads == 0 || threads == tbb::this_task_arena::max_concurrency()) {
            run();
        } else {
            arenaOf(threads).execute(run);
        }
    }

    static int teamSize() {
        auto const allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
        return static_cast<int>(lesser<std::size_t>(tbb::this_task_arena::max_concurrency(), allowed));
    }

    static void runShares(Shares& shares, FloatingPointMode const mode) {
        auto const task = [&shares, mode](Index share, Index /*next*/) {
            WithFloatingPoint const scope(mode);
            shares.run(static_cast<int>(share));
        };
        oneTaskEach(shares.count(), backend::Loop(task));
    }

    static void gather(Team& team, backend::Loop const& lead) {
        auto const task = [&](Index seat, Index next) {
            seat == 0 ? lead(seat, next) : team.help(static_cast<int>(seat), Team::Idle::dismisses);
        };
        oneTaskEach(team.size(), backend::Loop(task));
    }

    static int unusualArenaSize() {
        static int const usual = tbb::info::default_concurrency();
        int const size = tbb::this_task_arena::max_concurrency();
        return size == usual ? 0 : size;
    }

private:
    /// The calling thread does the first task: it keeps the lower part whenever a range is split.
    static void oneTaskEach(int count, backend::Loop const& task) {
        tbb::task_group_context context(tbb::task_group_context::isolated); // the application cannot cancel it
        tbb::parallel_for(0, count, [task](int i) { task(i, i + 1); }, tbb::static_partitioner(), context);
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
