// The run-time half of the back-end contract: one object for each device.
#pragma once

#include <ferry/contract/lock_order.hpp>
#include <ferry/core/box.hpp>
#include <ferry/core/error.hpp>
#include <ferry/support/loader.hpp>
#include <ferry/support/pages.hpp>
#include <ferry/support/ref.hpp>
#include <ferry/support/thread.hpp>

#include <cstdlib>
#include <string>
#include <string_view>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {

/// The kinds of memory that a device can allocate.
enum class MemoryKind {
    host,    ///< Ordinary host memory.
    device,  ///< The device's own.
    pinned,  ///< Host memory that is quick to copy.
    mapped,  ///< Host memory that kernels reach in place.
    managed, ///< Memory that migrates to the side that uses it.
};

/// What a device is and what it can do.
struct DeviceProperties {
    std::string name;               ///< The product name.
    std::string driverVersion;      ///< The version of the driver, or of the threading runtime.
    std::size_t memoryBytes = 0;    ///< The size of its memory.
    int processors = 1;             ///< CPU threads, or GPU multiprocessors.
    int maxItems = 1024;            ///< The most work items in a block.
    std::size_t maxSharedBytes = 0; ///< The most shared memory in a block.
    /// The longest side of an image of rank 1, 2 and 3.
    Vec<3> maxImageSide{Index{1} << 24, Index{1} << 16, Index{1} << 14};
    /// Whether `Scope::system` atomics of kernels and of the host on mapped memory are atomic with each other.
    bool hostAtomicsOnMapped = true;
    /// The same on managed memory.
    bool hostAtomicsOnManaged = true;
    /// Whether the host may touch managed memory while any kernel runs on the device.
    bool concurrentManagedAccess = true;
};

namespace detail {
class Observer;
class Pools;
class StreamDevice;
struct Caption;
class Stream;

/// Its address differs between a program and a plug-in that have not come to share ferry's state.
FERRY_DETAIL_STATE inline char stateMark;

/// What a driver has learned of a loop from its earlier runs. Only a hint, so updates that race may be lost.
struct LoopCost {
    std::atomic<Index> nanoseconds{0}; // on one thread; 0 before the first run
    std::atomic<int> streak{0};        // runs in a row that were small for a team
    std::atomic<int> onTeam{0};        // what those took, with its start and end
    std::atomic<int> failedIn{-1};     // the period in which it was last found to be slower alone
};

/// What is learnt of a loop is noted for each power of two of its size.
inline constexpr int sizeClasses = 32;

FERRY_DETAIL_OUTLINE inline int sizeClass(Index positions) {
    return lesser(63 - __builtin_clzll(static_cast<unsigned long long>(positions) | 1U), sizeClasses - 1);
}

/// Of loops with a `Body` over about `positions`.
template <class Body>
FERRY_DETAIL_INLINE inline LoopCost* costOf(Index positions) {
    static constinit LoopCost costs[sizeClasses];
    return &costs[detail::sizeClass(positions)];
}
} // namespace detail

/// What a back end implements.
namespace backend {

/// A loop body: `body(begin, end)` does the iterations from `begin` up to `end`, and may throw.
class Loop {
public:
    /// Refers to `body`, which must outlive it.
    template <std::invocable<Index, Index> F>
    FERRY_DETAIL_SMALL explicit Loop(F const& body) : body_(&body), call_(call<F>) {}

    /// \cond
    template <std::invocable<Index, Index> F>
    FERRY_DETAIL_SMALL Loop(F const& body, detail::LoopCost* cost) : body_(&body), call_(call<F>), cost_(cost) {}
    FERRY_DETAIL_SMALL Loop(void const* body, void (*run)(void const*, Index, Index), detail::LoopCost* cost)
        : body_(body), call_(run), cost_(cost) {}

    detail::LoopCost* cost() const { return cost_; } // null where the loop wants equal shares and nothing else
    /// \endcond

    /// Runs some of the iterations.
    void operator()(Index begin, Index end) const { call_(body_, begin, end); }

private:
    template <class F>
    static void call(void const* body, Index begin, Index end) {
        (*static_cast<F const*>(body))(begin, end);
    }

    void const* body_;
    void (*call_)(void const*, Index, Index);
    detail::LoopCost* cost_ = nullptr;
};

/// One device. The defaults are those of a single CPU thread; a back end overrides what it does differently. A driver
/// lives until the process ends, and is called from several threads at once.
class FERRY_DETAIL_SHARED Driver {
public:
    /// Device number `index` of the accelerator called `accelerator`, with the `driverVersion` given.
    FERRY_DETAIL_OUTLINE Driver(std::string_view accelerator, int index, char const* version = "none")
        : properties{detail::format("CPU"), detail::format("%s", version)}, opening(index), accelerator_(accelerator),
          index_(index) {
        (void)std::snprintf(title_, sizeof title_, "%.*s:%d", static_cast<int>(accelerator.size()), accelerator.data(),
                            index);
        properties.memoryBytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
        properties.maxSharedBytes = std::size_t{4} << 20U;
    }
    Driver(Driver const&) = delete;
    Driver& operator=(Driver const&) = delete;
    virtual ~Driver() = default;

    /// Runs `loop` over 0 to `count`, each iteration once, and returns when all are done or one has thrown.
    virtual void parallelFor(Index count, Loop const& loop) { loop(0, count); }

    /// Memory aligned to 256 bytes, or null where there is none left.
    virtual void* allocate(MemoryKind /*kind*/, std::size_t bytes) {
        std::size_t const alignment = bytes < detail::hugePageBytes ? 256 : 4096;
        return bytes > properties.memoryBytes ? nullptr : detail::allocateAligned(alignment, bytes);
    }

    /// Gives back what `allocate` returned. No work uses it any more.
    virtual void free(MemoryKind /*kind*/, void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

    /// Whether kernels here can use the device memory of `peer`, which is another device.
    virtual bool reaches(Driver& /*peer*/) { return false; }

    /// Called on a queue's own thread when it has run out of work.
    virtual void rest() noexcept {}

    /// The name of the accelerator.
    std::string_view accelerator() const { return accelerator_; }
    /// The number of the device among those of its accelerator.
    int index() const { return index_; }
    /// The accelerator and number, as messages give them.
    char const* title() const { return title_; }

    /// Filled in by the constructor of the back end.
    DeviceProperties properties;

    /// \cond
    bool hasStreams() const { return streams != nullptr; }

    /// A reset has freed the memory of an earlier opening, and its address may be in use again.
    void freeUnlessReset(int itsOpening, MemoryKind kind, void* memory, std::size_t bytes) noexcept {
        if (itsOpening == opening) {
            free(kind, memory, bytes);
        }
    }

    detail::StreamDevice* streams =
        nullptr;                          // set where work goes to streams, and the host cannot address device memory
    detail::Observer* observer = nullptr; // set by Checked
    detail::Atomic<detail::Pools*> pools{nullptr};
    // The index, until a reset of the device gives it a number that none of its accelerator has had, and new pools.
    detail::Atomic<int> opening;
    // Set while it pays: calls `steps` once on this thread, and keeps one team for all the loops in them.
    detail::Atomic<void (*)(Driver&, Loop const& steps) noexcept> keepTeam{nullptr};
    char const* state = &detail::stateMark;
    int nativeIndex = -1; // the vendor's number of the device, where that is not `index()`
    /// \endcond

private:
    std::string_view accelerator_;
    int index_;
    char title_[48]{};
};

/// The devices of an accelerator.
using Drivers = std::span<Driver* const>;

/// Where an operation runs.
struct Target {
    /// The device.
    Driver& driver;
    /// \cond
    detail::Stream* stream = nullptr;
    bool drained = false;                     // the stream is known to be idle
    bool separate = false;                    // what the kernel writes, it reaches through one pointer only
    detail::Caption const* caption = nullptr; // of the operation
    detail::Counted const* survey = nullptr;  // likewise
    /// \endcond
};

} // namespace backend

namespace detail {

/// Where share `number` begins, when `count` is cut into `shares` that differ by 1 at most.
inline Index shareStart(Index count, Index shares, Index number) {
    return count / shares * number + lesser(number, count % shares);
}

[[noreturn]] FERRY_DETAIL_INLINE inline void failUnsharedState(backend::Driver const& device) {
    fail(ErrorCode::wrongDevice,
         "%s exists twice, as a plug-in has devices of its own. Link the program to ferry::ferry, or with "
         "-Wl,--export-dynamic-symbol=*" FERRY_DETAIL_STATE_TAG "* or -rdynamic, and leave those symbols global in "
         "the plug-in. Load what clang has built with RTLD_GLOBAL, and without RTLD_DEEPBIND",
         device.title());
}

/// For two devices that were found to differ: throws where the reason is that each has its own copy of ferry's state.
FERRY_DETAIL_INLINE inline void requireSameState(backend::Driver const& one, backend::Driver const& other) {
    if (one.state != other.state && std::strcmp(one.title(), other.title()) == 0) {
        failUnsharedState(one);
    }
}

/// Back ends may pair `Driver::allocate` with `std::free`, so only this driver staggers its memory.
class FERRY_DETAIL_SHARED HostDriver final : public backend::Driver {
public:
    HostDriver() : Driver("host", 0) {}

    void* allocate(MemoryKind /*kind*/, std::size_t bytes) override {
        std::size_t const turn = staggerOf(bytes) == 1 ? 0 : turns_.fetchAdd(1);
        return bytes > properties.memoryBytes ? nullptr : allocateStaggered(bytes, turn);
    }

    void free(MemoryKind /*kind*/, void* memory, std::size_t bytes) noexcept override { freeStaggered(memory, bytes); }

private:
    Atomic<std::size_t> turns_{0};
};

/// Stands for plain host memory.
FERRY_DETAIL_STATE FERRY_DETAIL_OUTLINE inline backend::Driver& hostDriver() {
    static backend::Driver* const driver = new HostDriver;
    return *driver;
}

/// Where some memory is.
struct Place {
    backend::Driver* driver = &hostDriver();
    MemoryKind kind = MemoryKind::host;

    /// Whether the host cannot dereference it.
    bool remote() const { return kind == MemoryKind::device && driver->hasStreams(); }
};

FERRY_DETAIL_OUTLINE inline bool reachesPeer(backend::Driver& device, Place const& place) {
    return place.driver->accelerator() == device.accelerator() &&
           (place.kind != MemoryKind::device || device.reaches(*place.driver));
}

/// Whether kernels on `device` may use memory at `place`.
FERRY_DETAIL_INLINE inline bool reaches(backend::Driver& device, bool usesHostMemory, Place const& place) {
    if (usesHostMemory) {
        return place.kind != MemoryKind::device;
    }
    return place.kind != MemoryKind::host && place.kind != MemoryKind::pinned &&
           (place.driver == &device || reachesPeer(device, place));
}

} // namespace detail
} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
