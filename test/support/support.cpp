#include "support.hpp"

#include <catch2/catch_session.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>

#include "main.hpp"

#include <cstdio>

namespace test {
namespace {

std::string accelerator = "auto";
bool small = false;
Catch::Counts outcome;

struct Tally : Catch::EventListenerBase {
    using EventListenerBase::EventListenerBase;
    void testRunEnded(Catch::TestRunStats const& stats) override { outcome = stats.totals.testCases; }
};

CATCH_REGISTER_LISTENER(Tally)

} // namespace

std::string const& chosenAccelerator() {
    return accelerator;
}

bool smallOnly() {
    return small;
}

int run(int argc, char** argv) {
    Catch::Session session;
    session.cli(session.cli() | Catch::Clara::Opt(accelerator, "name")["--accelerator"]("the accelerator to test") |
                Catch::Clara::Opt(small)["--small"]("skip the sizes of gigabytes"));
    int const status = session.run(argc, argv);
    if (outcome.skipped > 0 && outcome.skipped == outcome.total()) {
        return 77;
    }
    return status == 0 ? 0 : 1;
}

void Gate::Waiter::operator()() const {
    std::unique_lock lock(state->mutex);
    state->entered = true;
    state->changed.notify_all();
    if (!state->changed.wait_for(lock, std::chrono::seconds(20), [&] { return state->open; })) {
        (void)std::fputs("a call blocked behind a gate\n", stderr);
        std::abort();
    }
}

void Gate::open() const {
    std::lock_guard const lock(state_->mutex);
    state_->open = true;
    state_->changed.notify_all();
}

void Gate::awaitEntry() const {
    std::unique_lock lock(state_->mutex);
    state_->changed.wait(lock, [&] { return state_->entered; });
}

std::string errorOf(ferry::backend::Loop const& f, ErrorCode code, std::initializer_list<std::string_view> words) {
    try {
        f(0, 1);
    } catch (ferry::Error const& error) {
        std::string_view const message = error.what();
        bool matches = error.code() == code;
        for (std::string_view const word : words) {
            matches = matches && message.find(word) != std::string_view::npos;
        }
        return matches ? "ok" : "code " + std::to_string(static_cast<int>(error.code())) + ": " + error.what();
    }
    return "no error";
}

std::string stderrOf(ferry::backend::Loop const& f) {
    std::FILE* const file = std::tmpfile();
    int const original = dup(STDERR_FILENO);
    dup2(fileno(file), STDERR_FILENO);
    f(0, 1);
    dup2(original, STDERR_FILENO);
    close(original);
    std::string text(4096, '\0');
    (void)std::fseek(file, 0, SEEK_SET);
    text.resize(std::fread(text.data(), 1, text.size(), file));
    (void)std::fclose(file);
    return text;
}

CheckedAs::CheckedAs(ferry::CheckedSettings const& settings) {
    ferry::Checked::configure(settings);
}

CheckedAs::~CheckedAs() {
    ferry::Checked::configure({});
}

} // namespace test
