// Running kernels and host tasks.
#pragma once

#include <ferry/core/block.hpp>
#include <ferry/kernel/argument.hpp>
#include <ferry/kernel/const_parameters.hpp>
#include <ferry/kernel/over.hpp>
#include <ferry/runtime/buffer_names.hpp>
#include <ferry/runtime/queue.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

/// Checks a launch against the device, and says whether there is anything to do. `items` is 0 for a forEach.
FERRY_DETAIL_OUTLINE inline bool admit(Submission& submission, LaunchOptions const& options, AnyVec const& extent,
                                       Index items, std::size_t staticBytes) {
    char const* const call = submission.caption.verb;
    backend::Driver const& driver = submission.queue.driver;
    std::size_t const limit = driver.properties.maxSharedBytes;
    if (items == 0 && options.sharedBytes != 0) {
        fail(ErrorCode::invalidArgument, "%s: sharedBytes is for block kernels; use launch", call);
    }
    if (items > driver.properties.maxItems) {
        fail(ErrorCode::limitExceeded, "%s: %lld items in a block exceed the limit of %d on %s", call,
             static_cast<long long>(items), driver.properties.maxItems, driver.title());
    }
    if (staticBytes > limit || options.sharedBytes > limit - staticBytes) {
        fail(ErrorCode::limitExceeded, "%s: %zu bytes of Shared and %zu of sharedBytes exceed the limit of %zu on %s",
             call, staticBytes, options.sharedBytes, limit, driver.title());
    }
    if (!options.name.empty()) {
        submission.caption.name = options.name;
    }
    Index const size = checkedProduct(call, extent);
    submission.caption.single = size == 1;
    return size != 0;
}

[[noreturn]] FERRY_DETAIL_OUTLINE inline void refuseRange(Submission const& submission, AnyVec const& begin,
                                                          AnyVec const& end, AnyVec const& lowest,
                                                          AnyVec const& beyond) {
    int d = 0;
    while (lowest[d] <= begin[d] && end[d] <= beyond[d]) {
        ++d;
    }
    fail(ErrorCode::invalidArgument,
         "%s: index %d runs from %lld to %lld, and its parameter holds only %lld to %lld; take a ferry::Index",
         submission.caption.text().c_str(), d, static_cast<long long>(begin[d]), static_cast<long long>(end[d] - 1),
         static_cast<long long>(lowest[d]), static_cast<long long>(beyond[d] - 1));
}

/// Throws where an index parameter of `F` is too narrow for `range`.
template <class F, class... Args, int Rank>
void requireIndicesHold(Submission const& submission, Range<Rank> const& range) {
    constexpr Range<Rank> limits = detail::indexLimits<Rank, F const, Args...>();
    if constexpr (limits.begin != Vec<Rank>::all(INT64_MIN)) {
        if (!detail::covers(limits, range)) {
            detail::refuseRange(submission, range.begin, range.end, limits.begin, limits.end);
        }
    }
}

// These two depend on the executor and not on the accelerator, so the CPU accelerators share one copy of a kernel.
template <class Executor, int Rank, class Kernel, class... Args>
Ref<Operation> forEachOperation([[maybe_unused]] Work const& work, Range<Rank> range, Kernel&& kernel,
                                Args const&... args) {
    [[maybe_unused]] bool separate = false;
    if constexpr (compiledInThisPass<Executor> && takesRanges<Executor>) {
        separate = Executor::separate(work, range.size(), kernel, args...);
    }
    Ref<Operation> operation = detail::makeOperation([=, kernel = static_cast<Kernel&&>(kernel)](
                                                         [[maybe_unused]] backend::Target const& target) {
        if constexpr (compiledInThisPass<Executor> && takesRanges<Executor>) {
            Executor::forEach({target.driver, target.stream, target.drained, separate, target.caption, target.survey},
                              range, kernel, args...);
        } else if constexpr (compiledInThisPass<Executor>) {
            Executor::forEach(target, range.extent(), Shifted<Rank, Kernel>{range.begin, kernel}, args...);
        }
    });
    if constexpr (requires { Executor::survey(*operation, work, range); }) {
        if (separate) {
            Executor::survey(*operation, work, range);
        }
    }
    return operation;
}

template <class Executor, int Rank, class Kernel, class... Args>
Ref<Operation> launchOperation(Vec<Rank> grid, std::size_t bytes, Kernel const& kernel, Args const&... args) {
    return detail::makeOperation([=]([[maybe_unused]] backend::Target const& target) {
        if constexpr (compiledInThisPass<Executor>) {
            Executor::launch(target, grid, bytes, kernel, args...);
        }
    });
}

template <class T>
inline constexpr bool isAccumulator = false;

/// Makes the operations of launches with such arguments, in algorithm/accumulate.hpp.
template <class Acc>
struct Accumulation;

template <class Acc, int Rank, class Kernel, class... Args>
void submitForEach(Submission& submission, Over<Rank> const& over, Kernel kernel, Args const&... args) {
    if constexpr (launchable<Acc, Kernel, Args...>()) {
        if (detail::admit(submission, over.options, over.extent(), 0, 0)) {
            detail::requireIndicesHold<Kernel, Args...>(submission, over.range());
            if constexpr (Searches<Acc>) {
                detail::requireInReach<Acc>(submission, kernel, args...);
            }
            FERRY_DETAIL_NAME_BUFFERS(submission);
            if constexpr (requires { Acc::Executor::validates; }) {
                if constexpr (requires {
                                  detail::noteConstParameters(submission.work, detail::signatureOf<Kernel>(), args...);
                              }) {
                    detail::noteConstParameters(submission.work, detail::signatureOf<Kernel>(), args...);
                }
            }
            if constexpr ((isAccumulator<Args> || ...)) { // NOLINT(misc-redundant-expression)
                submission.submit(Accumulation<Acc>::forEach(submission, over.range(), kernel, args...));
            } else {
                submission.submit(detail::forEachOperation<typename Acc::Executor>(
                    submission.work, over.range(), static_cast<Kernel&&>(kernel), args...));
            }
        }
    }
}

template <class Acc, int Rank, class Kernel, class... Args>
void submitLaunch(Submission& submission, Over<Rank> const& over, Kernel const& kernel, Args const&... args) {
    if constexpr (HasShared<Kernel>) {
        static_assert(
            std::is_trivially_copyable_v<typename Kernel::Shared> && alignof(typename Kernel::Shared) <= 1024,
            "ferry: Shared is never constructed; make it trivially copyable, and aligned to 1,024 bytes at most");
    }
    if constexpr (launchable<Acc, Kernel, Args...>()) {
        if (over.range().begin != Vec<Rank>{}) {
            fail(ErrorCode::invalidArgument, "launch: a grid starts at 0; give its extent, and not a Range");
        }
        if (detail::admit(submission, over.options, over.extent(), Kernel::Items::size, staticSharedBytes<Kernel>())) {
            std::size_t const bytes = over.options.sharedBytes;
            if constexpr (Searches<Acc>) {
                detail::requireInReach<Acc>(submission, kernel, args...);
            }
            FERRY_DETAIL_NAME_BUFFERS(submission);
            if constexpr ((isAccumulator<Args> || ...)) { // NOLINT(misc-redundant-expression)
                submission.submit(Accumulation<Acc>::launch(submission, over.extent(), bytes, kernel, args...));
            } else {
                submission.submit(
                    detail::launchOperation<typename Acc::Executor>(over.extent(), bytes, kernel, args...));
            }
        }
    }
}

/// A queue with the caller's source line, for calls whose last parameters are a pack.
struct QueueAt {
    template <QueueLike Q>
    QueueAt(Q const& queue, Location at = Location::current()) : state(Internals::of(queue)), where(at) {}

    QueueState& state;
    Location where;
};

template <class F, class... Args>
void submitHostTask(Submission& submission, F f, Args... args) {
    constexpr bool callable = std::is_invocable_v<F&, Args&...>;
    static_assert(callable, "ferry: the host task cannot be called with its arguments; buffers and ranges arrive as "
                            "Spans of their element type, constness and rank");
    if constexpr (callable) {
        auto task = [call = std::move(f), ... held = std::move(args)](backend::Target const& /*target*/) mutable {
            (void)call(held...);
        };
        Ref<Operation> const operation = detail::makeOperation(std::move(task));
        operation->hostStep = true;
        submission.submit(operation);
    }
}

} // namespace detail

#define FERRY_DETAIL_LAUNCHER(Rank, function, submit, FaultOf)                                                         \
    template <Accelerator Acc, class Kernel, class... Args>                                                            \
    void function(Queue<Acc> const& queue, Over<Rank> const& extent, Kernel&& kernel, Args&&... args) {                \
        using Found = detail::FaultOf<Acc, Rank, detail::Received<Acc, Kernel>, detail::Received<Acc, Args>...>;       \
        if constexpr (!std::is_void_v<Found>) {                                                                        \
            detail::refuse(Found{});                                                                                   \
        } else {                                                                                                       \
            detail::Submission submission(detail::Internals::of(queue), #function, extent.options.where);              \
            submission.caption.describe<Kernel>(detail::Subject::kernel);                                              \
            detail::Converter<Acc> const convert(submission);                                                          \
            detail::submit<Acc>(submission, extent, convert.callable(std::forward<Kernel>(kernel)),                    \
                                convert(std::forward<Args>(args))...);                                                 \
        }                                                                                                              \
    }

/// Calls `kernel(position, args...)`, or else `kernel(i, j, ..., args...)`, once for each position of an extent or a
/// `Range`, in the order of `queue`. The calls are
/// unsequenced, and may meet only through atomics. Buffers, views and ranges arrive as `Span`s. Throws `Error` for a
/// negative extent, an index parameter that is too narrow, or memory of a device that is out of reach. There is an
/// overload for each rank.
template <Accelerator Acc, class Kernel, class... Args>
void forEach(Queue<Acc> const& queue, Over<1> const& extent, Kernel&& kernel, Args&&... args);

/// Calls `kernel(block, [shared,] args...)` for each block of the grid `extent`, in the order of `queue`. Also throws
/// `Error` for more items or shared memory than the device has. There is an overload for each rank.
template <Accelerator Acc, class Kernel, class... Args>
void launch(Queue<Acc> const& queue, Over<1> const& extent, Kernel&& kernel, Args&&... args);

/// \cond
FERRY_DETAIL_EACH_RANK(FERRY_DETAIL_LAUNCHER, forEach, submitForEach, LoopFault)
FERRY_DETAIL_EACH_RANK(FERRY_DETAIL_LAUNCHER, launch, submitLaunch, BlockFault)
/// \endcond
#undef FERRY_DETAIL_LAUNCHER

/// Runs `f(args...)` on the host in the order of `queue`, on the queue's thread or on one that waits for it.
/// Arguments are converted as for a kernel, and need not be trivially copyable.
template <class F, class... Args>
void hostTask(detail::QueueAt queue, F&& f, Args&&... args) {
    detail::Submission submission(queue.state, "hostTask", queue.where);
    submission.caption.describe<F>(detail::Subject::hostTask);
    detail::Converter<Host, detail::ArrayCapture::For::hostTask> const convert(submission);
    detail::submitHostTask(submission, convert(std::forward<F>(f)), convert(std::forward<Args>(args))...);
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
