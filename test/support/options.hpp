// What the command line adds to Catch2's options.
#pragma once

#include <string>

namespace test {

struct Options {
    std::string accelerator = "auto";
    bool small = false;        ///< Under tools that make large sizes too slow.
    bool bareStreams = false;  ///< The simulated device has only what the stream contract requires.
    bool sharedQueues = false; ///< Every queue of the simulated device is as after `native()`.
    int soakSeconds = 0;       ///< How long the random programs run on many threads; 0 for a short, fixed run.
};

Options const& options();

} // namespace test
