// What all tests share. One source serves every back end: the command line says which one runs.
#pragma once

#include <ferry/ferry.hpp>

#include <catch2/catch_test_macros.hpp>

#include "options.hpp"
#ifdef FERRY_TEST_SIMULATED
#include "simulated.hpp"
#endif

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace test {

using ferry::ErrorCode;
using ferry::Index;
using ferry::Span;
using ferry::Vec;

struct Simulated;

#ifdef FERRY_TEST_SIMULATED
using Tested = boost::mp11::mp_list<Simulated>;
#elif FERRY_DETAIL_GPU || FERRY_DETAIL_SYCL
using Tested = boost::mp11::mp_list<ferry::DefaultAccelerator>;
#elif defined(FERRY_TEST_ACCELERATORS)
using Tested = boost::mp11::mp_list<FERRY_TEST_ACCELERATORS>;
#else
using Tested = ferry::EnabledAccelerators;
#endif

/// The value of --accelerator.
std::string const& chosenAccelerator();
/// Whether --small was given, as under tools that make large sizes too slow.
bool smallOnly();

/// Holds a queue with a host task until it is opened or ends. Declare it after the queue.
class Gate {
public:
    template <class Queue>
    explicit Gate(Queue const& queue) {
        ferry::hostTask(queue, Waiter{state_});
    }
    Gate(Gate const&) = delete;
    Gate& operator=(Gate const&) = delete;
    ~Gate() { open(); }

    void open() const;
    /// Returns once the queue is inside the gate.
    void awaitEntry() const;

private:
    struct State {
        std::mutex mutex;
        std::condition_variable changed;
        bool entered = false;
        bool open = false;
    };
    struct Waiter {
        std::shared_ptr<State> state;
        void operator()() const;
    };

    std::shared_ptr<State> state_ = std::make_shared<State>();
};

/// Polls until `f()` holds, and gives up after `patience`.
template <class F>
bool eventually(F const& f, std::chrono::milliseconds patience = std::chrono::seconds(20)) {
    auto const deadline = std::chrono::steady_clock::now() + patience;
    while (!f()) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        std::this_thread::yield();
    }
    return true;
}

/// Whether a queue stays behind a gate although it is urged on. A correct queue passes however long it is given.
template <class Queue>
bool staysHeld(Queue const& queue) {
    return !eventually([&] { return queue.idle(); }, std::chrono::milliseconds(30));
}

/// "ok" where `f` throws an Error of kind `code` whose message has all `words`, and else what happened.
std::string errorOf(ferry::backend::Loop const& f, ErrorCode code, std::initializer_list<std::string_view> words);

template <class F>
std::string refusal(F const& f, ErrorCode code, std::initializer_list<std::string_view> words) {
    auto const call = [&](Index /*begin*/, Index /*end*/) { f(); };
    return errorOf(ferry::backend::Loop(call), code, words);
}

/// What `f` prints to stderr.
std::string stderrOf(ferry::backend::Loop const& f);

/// The elements of a view or an image, row-major. Waits for `queue`.
template <class Acc, class V>
std::vector<std::remove_const_t<typename V::Element>> contents(ferry::Queue<Acc> const& queue, V const& source) {
    std::vector<std::remove_const_t<typename V::Element>> values(static_cast<std::size_t>(source.size()));
    ferry::memcpy(queue, ferry::view(values.data(), source.extent()), source);
    queue.wait();
    return values;
}

template <class T = int>
std::vector<T> counting(Index size, T first = 0) {
    std::vector<T> values(static_cast<std::size_t>(size));
    std::iota(values.begin(), values.end(), first);
    return values;
}

template <class T>
bool allEqual(std::vector<T> const& values, std::type_identity_t<T> expected) {
    bool equal = !values.empty();
    for (T const& value : values) {
        equal = equal && value == expected;
    }
    return equal;
}

/// "none", or where two vectors first differ. Catch2 would print all of both.
template <class T>
std::string difference(std::vector<T> const& got, std::vector<T> const& wanted) {
    if (got.size() != wanted.size()) {
        return std::to_string(got.size()) + " elements, not " + std::to_string(wanted.size());
    }
    auto const [mine, theirs] = std::mismatch(got.begin(), got.end(), wanted.begin());
    if (mine == got.end()) {
        return "none";
    }
    return "element " + std::to_string(mine - got.begin()) + " is " + Catch::StringMaker<T>::convert(*mine) + ", not " +
           Catch::StringMaker<T>::convert(*theirs);
}

/// A device buffer of its own with the contents of `values`.
template <class Acc, class T>
ferry::DeviceBuffer<T, 1, Acc> upload(ferry::Queue<Acc> const& queue, std::vector<T> values,
                                      std::string_view label = {}) {
    auto buffer = ferry::allocate<T>(queue, values.size(), label);
    ferry::memcpy(queue, buffer, std::move(values));
    return buffer;
}

inline Index between(std::mt19937& random, Index low, Index high) {
    return std::uniform_int_distribution<Index>(low, high)(random);
}

struct AddConstant {
    FERRY_FN void operator()(Index i, Span<int> values, int amount) const { values[i] += amount; }
};

struct AddInto {
    FERRY_FN void operator()(Index i, Span<int> sum, Span<int const> values) const { sum[i] += values[i]; }
};

/// Changes the settings of Checked for its lifetime.
class CheckedAs {
public:
    explicit CheckedAs(ferry::CheckedSettings const& settings);
    CheckedAs(CheckedAs const&) = delete;
    CheckedAs& operator=(CheckedAs const&) = delete;
    ~CheckedAs();
};

template <class Acc>
inline constexpr bool onGpu = !std::is_same_v<ferry::NativeQueue<Acc>, void*>;

/// `smallOnly()`, or whether a GPU's code runs on the host's processor, as it may under SYCL.
template <class Acc>
bool tooSlow() {
#if FERRY_DETAIL_SYCL
    return smallOnly() || (onGpu<Acc> && !sycl::device().is_gpu());
#else
    return smallOnly();
#endif
}

template <class Acc>
inline constexpr bool isSimulated = std::is_same_v<Acc, Simulated>;

/// Whether work goes to streams, and so kernels run on no thread of ferry's.
template <class Acc>
inline constexpr bool onStreams = onGpu<Acc> || isSimulated<Acc>;

/// Whether every queue of `Acc` is made with its stream shared.
template <class Acc>
bool allShared() {
    return isSimulated<Acc> && options().sharedQueues;
}

/// Whether the streams of `Acc` have no holds, no capture and no native handle.
template <class Acc>
bool bareStreams() {
    return isSimulated<Acc> && options().bareStreams;
}

/// Calls `f(Acc{})` for the chosen accelerator, or skips the test where that has no device.
template <class F>
void withChosen(F const& f) {
    if (ferry::withAccelerator<Tested>(chosenAccelerator(),
                                       [](auto acc) { return decltype(acc)::drivers().empty(); })) {
        SKIP("there is no device");
    }
    ferry::withAccelerator<Tested>(chosenAccelerator(), f);
}

} // namespace test

#define FERRY_TEST_JOIN(a, b) a##b
#define FERRY_TEST_NAME(number) FERRY_TEST_JOIN(acceleratorTest, number)
#define FERRY_TEST_DEFINE(function, ...)                                                                               \
    template <class Acc>                                                                                               \
    void function();                                                                                                   \
    TEST_CASE(__VA_ARGS__) {                                                                                           \
        test::withChosen([](auto acc) { function<decltype(acc)>(); });                                                 \
    }                                                                                                                  \
    template <class Acc>                                                                                               \
    void function()

/// A test case whose body has the chosen accelerator as `Acc`.
#define ACCELERATOR_TEST(...) FERRY_TEST_DEFINE(FERRY_TEST_NAME(__COUNTER__), __VA_ARGS__)

/// Requires that `statement` throws a ferry::Error of kind `code` whose message has all the words that follow.
#define REQUIRE_REFUSED(statement, code, ...)                                                                          \
    {                                                                                                                  \
        std::string const outcome = test::refusal([&] { statement; }, ferry::ErrorCode::code, {__VA_ARGS__});          \
        REQUIRE(outcome == "ok");                                                                                      \
    }
