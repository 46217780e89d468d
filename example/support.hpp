// The command line that all examples share.
#pragma once

#include <ferry/ferry.hpp>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace example {

/// `--name VALUE`: text, or a whole number within limits.
struct Option {
    char const* name;
    char const* help;
    ferry::Index* number = nullptr;
    ferry::Index least = 1;
    ferry::Index most = 1'000'000'000;
    std::string* text = nullptr;

    void set(char const* value) const {
        if (text != nullptr) {
            *text = value;
            return;
        }
        char* end = nullptr;
        errno = 0;
        *number = std::strtoll(value, &end, 10);
        if (*value == '\0' || *end != '\0' || errno != 0 || *number < least || *number > most) {
            throw std::invalid_argument(std::string(name) + " takes a whole number from " + std::to_string(least) +
                                        " to " + std::to_string(most) + ", not '" + value + "'");
        }
    }
};

/// False where help was asked for, and printed.
inline bool parse(int argc, char** argv, char const* purpose, std::vector<Option> const& options) {
    for (int i = 1; i < argc; ++i) {
        std::string const word = argv[i];
        if (word == "--help" || word == "-h") {
            std::printf("%s\n\nusage: %s [OPTION VALUE]...\n", purpose, argv[0]);
            for (Option const& option : options) {
                std::string const value = option.text != nullptr ? *option.text : std::to_string(*option.number);
                std::printf("  %-14s %s (default: %s)\n", option.name, option.help,
                            value.empty() ? "none" : value.c_str());
            }
            return false;
        }
        std::size_t const equals = word.find('=');
        Option const* found = nullptr;
        for (Option const& option : options) {
            found = word.substr(0, equals) == option.name ? &option : found;
        }
        if (found == nullptr) {
            throw std::invalid_argument("unknown option '" + word + "'; try --help");
        }
        if (equals == std::string::npos && i + 1 == argc) {
            throw std::invalid_argument(word + " needs a value");
        }
        found->set(equals == std::string::npos ? argv[++i] : argv[i] + equals + 1);
    }
    return true;
}

/// Prints the verdict, and turns it into an exit status.
inline int verdict(bool right) {
    std::puts(right ? "verified" : "WRONG RESULT");
    return right ? 0 : 1;
}

template <class Acc>
ferry::Queue<Acc> announce(ferry::Device<Acc> const& device = {}) {
    std::printf("device: %s %d, %s\n", Acc::name.data(), device.index(), device.name().c_str());
    return ferry::Queue<Acc>{device};
}

/// Parses the command line, and returns `run(Acc{})` for the chosen accelerator. An error is one line on stderr, with
/// status 2, or 77 where the accelerator has no device.
template <class List = ferry::EnabledAccelerators, class Run>
int main(int argc, char** argv, char const* purpose, std::vector<Option> options, Run run,
         std::string accelerator = "auto") {
    std::string known = "auto";
    ferry::forEachAccelerator<List>([&](auto acc) { known.append(", ").append(acc.name); });
    options.push_back({.name = "--accelerator", .help = known.c_str(), .text = &accelerator});
    try {
        return parse(argc, argv, purpose, options) ? ferry::withAccelerator<List>(accelerator, run) : 0;
    } catch (std::exception const& error) {
        (void)std::fprintf(stderr, "error: %s\n", error.what());
        auto const* const own = dynamic_cast<ferry::Error const*>(&error);
        return own != nullptr && own->code() == ferry::ErrorCode::noDevice ? 77 : 2;
    }
}

} // namespace example
