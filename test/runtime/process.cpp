// What depends on how a process was started, or ends one: binding, the stack's limit, and fork(). The program starts
// itself again with the setting that its argument names, since OpenMP reads its variables before main.
#include <ferry/contract/janitor.hpp>
#include <ferry/ferry.hpp>

#include <atomic>
#include <cstdio>
#include <string>
#include <sys/resource.h>
#include <sys/wait.h>
#include <vector>

namespace {

constexpr int skipped = 77;

#define EXPECT_EQUAL(a, b) expectEqual(static_cast<long>(a), static_cast<long>(b), #a)

void expectEqual(long actual, long expected, char const* what) {
    if (actual != expected) {
        (void)std::fprintf(stderr, "%s is %ld, and not %ld\n", what, actual, expected);
        std::_Exit(1);
    }
}

cpu_set_t ownProcessors() {
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    return set;
}

int ownProcessorCount() {
    cpu_set_t const set = ownProcessors();
    return CPU_COUNT(&set);
}

template <class Acc, class F>
void onThreadOf(ferry::Queue<Acc> const& queue, F const& f) {
    ferry::hostTask(queue, f);
    while (!queue.idle()) {
        sched_yield();
    }
}

#ifdef _OPENMP
struct NoteProcessor {
    void operator()(ferry::Index i, ferry::Span<int> where) const {
        where[i] = ownProcessorCount() == 1 ? sched_getcpu() : -1;
    }
};

void checkBinding(int given) {
    EXPECT_EQUAL(ferry::detail::processorCount(), given);
    ferry::Queue<ferry::OpenMp> const queue;
    onThreadOf(queue, [&] { EXPECT_EQUAL(ownProcessorCount(), given); });
    std::vector<int> where(static_cast<std::size_t>(given));
    omp_set_num_threads(given);
    ferry::forEach(queue, given, NoteProcessor{}, where);
    onThreadOf(queue, [&] { EXPECT_EQUAL(ownProcessorCount(), given); });
    for (std::size_t i = 1; i < where.size(); ++i) { // each member of the team has a processor to itself
        for (std::size_t j = 0; j < i; ++j) {
            EXPECT_EQUAL(where[i] >= 0 && where[i] != where[j], true);
        }
    }
}
#endif

int useStack(int megabytes) { // NOLINT(misc-no-recursion)
    char volatile block[1 << 20];
    for (std::size_t i = 0; i < sizeof block; i += 4096) {
        block[i] = 1;
    }
    return megabytes == 0 ? 0 : useStack(megabytes - 1) + block[0];
}

struct Square {
    void operator()(ferry::Index i, ferry::Span<int> values) const { values[i] = static_cast<int>(i * i); }
};

template <class Acc>
void useFreshQueue() {
    ferry::Queue<Acc> const queue;
    auto const values = ferry::allocate<int>(queue, 100);
    std::vector<int> result(100);
    ferry::forEach(queue, 100, Square{}, values);
    queue.wait();
    ferry::memcpy(queue, result, values);
    onThreadOf(queue, [] {});
    queue.wait();
    EXPECT_EQUAL(result[99], 9801);
}

void useFreshQueues() {
    useFreshQueue<ferry::Serial>();
    useFreshQueue<ferry::Checked>();
#ifdef _OPENMP
    useFreshQueue<ferry::OpenMp>();
#endif
}

struct CountAttempts final : ferry::detail::Chore {
    bool attempt() noexcept override {
        ++attempts;
        return false;
    }
    void awaitAttempt() const {
        for (int const before = attempts; attempts == before;) {
            sched_yield();
        }
    }
    std::atomic<int> attempts{0};
};

void checkFork() {
    useFreshQueues();
    ferry::detail::Ref<CountAttempts> const parents = new CountAttempts;
    ferry::detail::Janitor::add(parents);
    for (int round = 0; round < 10; ++round) {
        parents->awaitAttempt();
        pid_t child = 0;
        {
            ferry::Queue<ferry::Serial> const inherited;
            onThreadOf(inherited, [] {});
            child = fork();
            alarm(20);
        }
        if (child == 0) {
            int const before = parents->attempts;
            useFreshQueues();
            ferry::detail::Ref<CountAttempts> const own = new CountAttempts;
            ferry::detail::Janitor::add(own);
            own->awaitAttempt();
            EXPECT_EQUAL(parents->attempts, before);
            std::exit(0); // NOLINT(concurrency-mt-unsafe): its handlers are under test
        }
        int status = -1;
        waitpid(child, &status, 0);
        EXPECT_EQUAL(status, 0);
    }
}

/// False where this machine cannot give the setting.
bool arrange(std::string const& setting) {
    if (setting == "stack") {
        rlimit const none{RLIM_INFINITY, RLIM_INFINITY};
        return setrlimit(RLIMIT_STACK, &none) == 0;
    }
    if (ownProcessorCount() < 2) {
        return false;
    }
    if (setting == "narrowed") { // as taskset would
        cpu_set_t set = ownProcessors();
        CPU_CLR(sched_getcpu(), &set);
        sched_setaffinity(0, sizeof set, &set);
    }
    // NOLINTNEXTLINE(concurrency-mt-unsafe)
    return setenv("OMP_PROC_BIND", "true", 1) == 0 && setenv("OMP_PLACES", "threads", 1) == 0;
}

} // namespace

int main(int count, char** arguments) {
    std::string const setting = count > 1 ? arguments[1] : "fork";
    if (setting == "fork") {
        checkFork();
    } else if (count == 2) {
        if (!arrange(setting)) {
            return skipped;
        }
        execl(arguments[0], arguments[0], arguments[1], std::to_string(ownProcessorCount()).c_str(), nullptr);
        return 1;
    } else if (setting == "stack") {
        onThreadOf(ferry::Queue<ferry::Serial>{}, [] { EXPECT_EQUAL(useStack(40), 40); });
    } else {
#ifdef _OPENMP
        checkBinding(std::stoi(arguments[2]));
#else
        return skipped;
#endif
    }
}
