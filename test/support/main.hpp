#pragma once

namespace test {

/// Runs the tests. The status is 0, 1, or 77 where all were skipped.
int run(int argc, char** argv);

} // namespace test
