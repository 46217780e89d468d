// It does not matter which thread runs queued work.
#include "support/support.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <bit>
#include <cfenv>
#include <sys/resource.h>

#ifdef FERRY_ENABLE_TBB
#include <oneapi/tbb/task_arena.h>
#endif

namespace test {
namespace {

enum class Runner { waiter, queuesThread };

template <class Queue>
void finishBy(Runner runner, Queue const& queue) {
    if (runner == Runner::queuesThread) {
        REQUIRE(eventually([&] { return queue.idle(); }));
    }
    queue.wait();
}

bool roundsUp() {
    float const volatile tiny = 1e-20F;
    return 1.0F + tiny > 1.0F;
}

struct NoteRounding {
    void operator()(Index i, Span<int> up) const { up[i] = roundsUp() ? 1 : 0; }
};

ACCELERATOR_TEST("work is rounded as the thread that enqueued it was", "[runtime][threads]") {
    Runner const runner = GENERATE(Runner::waiter, Runner::queuesThread);
    ferry::Queue<Acc> const queue;
    auto const up = ferry::allocate<int>(queue, 20'000);
    for (int const mode : {FE_TONEAREST, FE_UPWARD, FE_TONEAREST}) {
        bool taskRoundedUp = false;
        std::fesetround(mode);
        ferry::forEach(queue, up.extent(), NoteRounding{}, up);
        ferry::hostTask(queue, [&] {
            taskRoundedUp = roundsUp();
            std::fesetround(FE_DOWNWARD);
        });
        std::fesetround(FE_TONEAREST);
        finishBy(runner, queue);
        CHECK(std::fegetround() == FE_TONEAREST);
        CHECK(taskRoundedUp == (mode == FE_UPWARD));
        CHECK(allEqual(contents(queue, up), mode == FE_UPWARD ? 1 : 0));
    }
}

#ifdef __x86_64__
struct NoteFlushing {
    void operator()(Index i, Span<int> flushed) const {
        float const volatile least = std::numeric_limits<float>::min();
        flushed[i] = std::bit_cast<int>(least / 2) == 0 ? 1 : 0;
    }
};

ACCELERATOR_TEST("kernels flush to zero where the thread that enqueued them did", "[runtime][threads]") {
    Runner const runner = GENERATE(Runner::waiter, Runner::queuesThread);
    ferry::Queue<Acc> const queue;
    auto const flushed = ferry::allocate<int>(queue, 20'000);
    unsigned const usual = __builtin_ia32_stmxcsr();
    for (int const flush : {0, 1, 0}) {
        __builtin_ia32_ldmxcsr(usual | (flush == 1 ? 0x8000U : 0U));
        ferry::forEach(queue, flushed.extent(), NoteFlushing{}, flushed);
        __builtin_ia32_ldmxcsr(usual);
        finishBy(runner, queue);
        CHECK(allEqual(contents(queue, flushed), flush));
    }
}
#endif

ACCELERATOR_TEST("a waiter with a small stack leaves work to the queue's thread", "[runtime][threads]") {
    ferry::Queue<Acc> const queue;
    std::size_t stackBytes = 0;
    auto const enqueueAndWait = [&] {
        ferry::hostTask(queue, [&] {
            pthread_attr_t own;
            pthread_getattr_np(pthread_self(), &own);
            pthread_attr_getstacksize(&own, &stackBytes);
            pthread_attr_destroy(&own);
        });
        queue.wait();
    };
    rlimit limit{};
    getrlimit(RLIMIT_STACK, &limit);
    std::size_t const wanted = std::min<std::size_t>(limit.rlim_cur, std::size_t{1} << 30U);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, wanted / 4);
    pthread_t thread{};
    auto const body = [](void* f) -> void* {
        (*static_cast<decltype(enqueueAndWait)*>(f))();
        return nullptr;
    };
    REQUIRE(pthread_create(&thread, &small, body, const_cast<void*>(static_cast<void const*>(&enqueueAndWait))) == 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&small);
    CHECK(stackBytes >= wanted);
}

#ifdef _OPENMP
struct NoteTeam {
    void operator()(Index i, Span<int> sizes) const { sizes[i] = omp_get_num_threads(); }
};

ACCELERATOR_TEST("work has the OpenMP thread count of the thread that enqueued it", "[runtime][threads]") {
    Runner const runner = GENERATE(Runner::waiter, Runner::queuesThread);
    ferry::Queue<Acc> const queue;
    auto const sizes = ferry::allocate<int>(queue, 100);
    int const usual = omp_get_max_threads();
    int ofTask = 0;
    omp_set_num_threads(usual + 1);
    ferry::forEach(queue, 100, NoteTeam{}, sizes);
    ferry::hostTask(queue, [&] { ofTask = omp_get_max_threads(); });
    omp_set_num_threads(usual);
    finishBy(runner, queue);
    CHECK(omp_get_max_threads() == usual);
    CHECK(ofTask == usual + 1);
    CHECK(allEqual(contents(queue, sizes), std::is_same_v<Acc, ferry::OpenMp> ? usual + 1 : 1));
}

ACCELERATOR_TEST("each kernel of a row has its own thread count, and a host task is in no team", "[runtime][threads]") {
    ferry::Queue<Acc> const queue;
    int const usual = omp_get_max_threads();
    auto const sizes = ferry::allocate<int>(queue, Vec{2, 20'000});
    for (int round = 0; round < 4; ++round) {
        int level = -1;
        Gate const gate(queue);
        for (int step = 0; step < 6; ++step) {
            omp_set_num_threads(2 + step / 3);
            ferry::forEach(
                queue, 20'000, [row = step / 3](Index i, Span<int, 2> to) { to(row, i) = omp_get_num_threads(); },
                sizes);
        }
        ferry::hostTask(queue, [&] { level = omp_get_level(); });
        omp_set_num_threads(usual);
        gate.open();
        std::vector<int> const got = contents(queue, sizes);
        CHECK(level == 0);
        CHECK(got.front() == (std::is_same_v<Acc, ferry::OpenMp> ? 2 : 1));
        CHECK(got.back() == (std::is_same_v<Acc, ferry::OpenMp> ? 3 : 1));
    }
}

ACCELERATOR_TEST("a waiter inside a parallel region runs no work", "[runtime][threads]") {
    ferry::Queue<Acc> const queue;
    int level = -1;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        ferry::hostTask(queue, [&] { level = omp_get_level(); });
        queue.wait();
    }
    CHECK(level == 0);
}

ACCELERATOR_TEST("a kernel's rounding does not stay with the application's OpenMP threads", "[runtime][threads]") {
    int roundingUp = 0;
    std::thread([&] { // it has no team yet
        ferry::Queue<Acc> const queue;
        auto const up = ferry::allocate<int>(queue, 100);
        std::fesetround(FE_UPWARD);
        ferry::forEach(queue, 100, NoteRounding{}, up);
        std::fesetround(FE_TONEAREST);
        queue.wait();
#pragma omp parallel reduction(+ : roundingUp)
        roundingUp += roundsUp() ? 1 : 0;
    })
        .join();
    CHECK(roundingUp == 0);
}
#endif

#ifdef FERRY_ENABLE_TBB
struct NoteArena {
    void operator()(Index i, Span<int> sizes) const { sizes[i] = tbb::this_task_arena::max_concurrency(); }
};

TEST_CASE("a oneTBB kernel runs in an arena like that of the thread that enqueued it", "[runtime][threads]") {
    ferry::Queue<ferry::Tbb> const queue;
    auto const sizes = ferry::allocate<int>(queue, 100);
    int const usual = tbb::this_task_arena::max_concurrency();
    int const other = usual == 1 ? 2 : 1;
    tbb::task_arena arena(other);
    arena.execute([&] { ferry::forEach(queue, 100, NoteArena{}, sizes); });
    CHECK(allEqual(contents(queue, sizes), other));
    ferry::forEach(queue, 100, NoteArena{}, sizes);
    arena.execute([&] { queue.wait(); });
    CHECK(allEqual(contents(queue, sizes), usual));
}
#endif

} // namespace
} // namespace test
