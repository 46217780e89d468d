// The assertions about locks, which are on in every test, do fire.
#include "support/support.hpp"

#include <csignal>
#include <sys/wait.h>

namespace test {
namespace {

using ferry::detail::Lock;
using ferry::detail::LockChecks;
using ferry::detail::Mutex;

constexpr ferry::detail::LockRank outerRank{1, "outer", true};
constexpr ferry::detail::LockRank innerRank{2, "inner", false};

/// What a child process prints before `f` aborts it, or "no abort".
std::string lastWords(void (*f)(Mutex& outer, Mutex& inner)) {
    constexpr int aborted = 42;
    int status = 0;
    auto const inChild = [&](Index /*begin*/, Index /*end*/) {
        pid_t const child = ::fork();
        if (child == 0) {
            (void)std::signal(SIGABRT, [](int /*signal*/) { std::_Exit(aborted); });
            Mutex outer(outerRank);
            Mutex inner(innerRank);
            f(outer, inner);
            std::_Exit(0);
        }
        waitpid(child, &status, 0);
    };
    std::string const words = stderrOf(ferry::backend::Loop(inChild));
    return WIFEXITED(status) && WEXITSTATUS(status) == aborted ? words : "no abort";
}

TEST_CASE("locks that are taken by the rules pass", "[locks]") {
    CHECK(lastWords([](Mutex& outer, Mutex& inner) {
              LockChecks::beforeWait();
              Lock const first(outer);
              LockChecks::beforeSlowCall();
              Lock const second(inner);
          }) == "no abort");
}

TEST_CASE("each broken rule of locking ends the process, and is named", "[locks]") {
    CHECK(lastWords([](Mutex& outer, Mutex& inner) {
              Lock const first(inner);
              Lock const second(outer);
          }).starts_with("ferry: the lock 'outer' is taken out of order"));
    CHECK(lastWords([](Mutex& outer, Mutex& /*inner*/) {
              Lock const lock(outer);
              LockChecks::beforeWait();
          }).starts_with("ferry: the lock 'outer' is taken across a wait"));
    CHECK(lastWords([](Mutex& /*outer*/, Mutex& inner) {
              Lock const lock(inner);
              LockChecks::beforeSlowCall();
          }).starts_with("ferry: the lock 'inner' is taken across a slow call"));
    CHECK(lastWords([](Mutex& outer, Mutex& /*inner*/) {
              LockChecks::setUrgent(true);
              Lock const lock(outer);
          }).starts_with("ferry: the lock 'outer' is taken by a thread that must not be held up"));
    CHECK(lastWords([](Mutex& /*outer*/, Mutex& /*inner*/) {
              LockChecks::setUrgent(true);
              LockChecks::beforeSlowCall();
          }).ends_with("by a thread that must not be held up\n"));
}

} // namespace
} // namespace test
