// What oneTBB adds to the CPU back end: a parallel loop.
#pragma once

#include <ferry/backend/cpu/tags.hpp>

#ifdef FERRY_ENABLE_TBB
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/version.h>

namespace ferry::detail {

class FERRY_DETAIL_SHARED TbbDriver final : public backend::Driver {
public:
    TbbDriver() : Driver(Tbb::name, 0) {
        properties.processors = tbb::this_task_arena::max_concurrency();
        properties.driverVersion = format("oneTBB %s", TBB_runtime_version());
    }

    // Isolated, since a thread that waits inside a task of the application's must not pick up another such task,
    // which may wait for this very loop.
    void parallelFor(Index count, backend::Loop const& loop) override {
        tbb::this_task_arena::isolate([&] {
            tbb::task_group_context context(tbb::task_group_context::isolated);
            tbb::parallel_for(
                tbb::blocked_range<Index>(0, count),
                [&](tbb::blocked_range<Index> const& range) { loop(range.begin(), range.end()); }, context);
        });
    }
};

__attribute__((constructor(101))) static void linkTbb() {
    linkedDrivers<Tbb> = backend::singleDriver<TbbDriver>;
}

} // namespace ferry::detail
#endif
