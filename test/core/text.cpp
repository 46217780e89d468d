#define FMT_HEADER_ONLY
#include <ferry/interop/format.hpp>

#include <catch2/catch_test_macros.hpp>

#include <iomanip>
#include <sstream>

namespace test {
namespace {

TEST_CASE("positions and ranges are printed to streams", "[core]") {
    std::ostringstream narrow;
    narrow << std::setw(8) << ferry::Vec{2, -3} << ' ' << ferry::Vec{7} << ' ' << ferry::Range{1, 5};
    CHECK(narrow.str() == " {2, -3} 7 [1, 5)");
    CHECK((std::wostringstream{} << ferry::Range{{0, 1}, {2, 3}}).str() == L"[{0, 1}, {2, 3})");
    CHECK(Catch::Detail::stringify(ferry::Vec{1, 2, 3}) == "{1, 2, 3}");
    CHECK(Catch::Detail::stringify(ferry::Range{1, 5}) == "[1, 5)");
}

TEST_CASE("positions and ranges go through std::format", "[core]") {
#ifdef __cpp_lib_format
    CHECK(std::format("{:>8} {} {}", ferry::Vec{2, -3}, ferry::Vec{7}, ferry::Range{1, 5}) == " {2, -3} 7 [1, 5)");
#else
    SKIP("the standard library has no std::format");
#endif
}

TEST_CASE("positions and ranges go through {fmt}", "[core]") {
#ifdef FMT_VERSION
    CHECK(fmt::format("{:>8} {} {}", ferry::Vec{2, -3}, ferry::Vec{7}, ferry::Range{1, 5}) == " {2, -3} 7 [1, 5)");
    CHECK(fmt::format("{:.2f} {}", ferry::Half(1.5), ferry::BFloat16(-3)) == "1.50 -3");
#else
    SKIP("{fmt} was not found");
#endif
}

} // namespace
} // namespace test
