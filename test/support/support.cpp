#include "support.hpp"

#include <catch2/catch_session.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>

#include "main.hpp"

#include <cstdio>

namespace test {
namespace {

Options given;
Catch::Counts outcome;

struct Tally : Catch::EventListenerBase {
    using EventListenerBase::EventListenerBase;
    void testRunEnded(Catch::TestRunStats const& stats) override { outcome = stats.totals.testCases; }
};

CATCH_REGISTER_LISTENER(Tally)

} // namespace

Options const& options() {
    return given;
}

std::string const& chosenAccelerator() {
    return given.accelerator;
}

bool smallOnly() {
    return given.small;
}

int run(int argc, char** argv) {
    Catch::Session session;
    using Catch::Clara::Opt;
    using Catch::Clara::ParserResult;
    auto const streams = [](std::string const& kind) {
        given.bareStreams = kind == "bare";
        return given.bareStreams || kind == "full" ? ParserResult::ok(Catch::Clara::ParseResultType::Matched)
                                                   : ParserResult::runtimeError("--streams is full or bare");
    };
    session.cli(session.cli() | Opt(given.accelerator, "name")["--accelerator"]("the accelerator to test") |
                Opt(given.small)["--small"]("skip the sizes of gigabytes") |
                Opt(streams, "full|bare")["--streams"]("the capabilities of the simulated device") |
                Opt(given.sharedQueues)["--shared"]("share the stream of every simulated queue") |
                Opt(given.soakSeconds, "seconds")["--soak"]("run the random programs on 16 threads for so long"));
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
