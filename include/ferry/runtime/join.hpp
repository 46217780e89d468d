// Fork and join over many queues. Nothing here waits on the host.
#pragma once

#include <ferry/runtime/queue.hpp>

#include <initializer_list>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {

/// A range of queues.
template <class R>
concept QueueRange = requires(R& range) {
    { *std::begin(range) } -> QueueLike;
    std::end(range);
};

/// Makes later work of `queue` wait for the work so far of each of `others`.
template <QueueLike Q, QueueRange R = std::initializer_list<AnyQueue>>
void join(Q const& queue, R&& others) {
    detail::QueueState& waiting = detail::Internals::of(queue);
    waiting.beforeEnqueue("join");
    for (auto const& other : others) {
        if (detail::QueueState& state = detail::Internals::of(other); &state != &waiting) {
            detail::waitFor(waiting, *detail::record(state));
        }
    }
    waiting.afterEnqueue();
}

/// Makes later work of each of `others` wait for the work so far of `queue`.
template <QueueLike Q, QueueRange R = std::initializer_list<AnyQueue>>
void fork(Q const& queue, R&& others) {
    detail::QueueState& source = detail::Internals::of(queue);
    source.beforeEnqueue("fork");
    detail::Ref<detail::Marker> marker;
    for (auto const& other : others) {
        if (detail::QueueState& state = detail::Internals::of(other); &state != &source) {
            if (!marker) {
                marker = detail::record(source);
            }
            detail::waitFor(state, *marker);
            state.afterEnqueue();
        }
    }
}

namespace detail {

template <class First, class R, class F>
decltype(auto) runJoined(First const& first, R& queues, F& f) {
    using Result = std::invoke_result_t<F&, First const&>;
    ferry::join(first, queues);
    auto const attempt = [&]() -> Result {
        try {
            return f(first);
        } catch (...) {
            ferry::fork(first, queues);
            throw;
        }
    };
    if constexpr (std::is_void_v<Result>) {
        attempt();
        ferry::fork(first, queues);
    } else {
        Result result = attempt();
        ferry::fork(first, queues);
        return result;
    }
}

template <class R>
using QueueOf = std::remove_cvref_t<decltype(*std::begin(std::declval<R&>()))>;

} // namespace detail

/// Joins all `queues` into the first, returns `f(first)`, and forks back even if `f` throws. An empty range is an
/// `Error`.
template <QueueRange R, std::invocable<detail::QueueOf<R>&> F>
std::invoke_result_t<F&, detail::QueueOf<R>&> runJoined(R&& queues, F f) {
    if (std::begin(queues) == std::end(queues)) {
        detail::fail(ErrorCode::invalidArgument, "runJoined: the range of queues is empty");
    }
    detail::QueueOf<R> first = *std::begin(queues);
    auto body = [&](auto const& /*same*/) -> decltype(auto) { return f(first); };
    return detail::runJoined(first, queues, body);
}

/// The same for a braced list of queues.
template <Accelerator Acc, std::invocable<Queue<Acc>&> F>
std::invoke_result_t<F&, Queue<Acc>&> runJoined(std::initializer_list<Queue<Acc>> queues, F f) {
    return ferry::runJoined<std::initializer_list<Queue<Acc>>&>(queues, std::move(f));
}

/// The same where `others` may be of other accelerators, and `f` still gets a typed queue.
template <Accelerator Acc, QueueRange R = std::initializer_list<AnyQueue>, std::invocable<Queue<Acc> const&> F>
std::invoke_result_t<F&, Queue<Acc> const&> runJoined(Queue<Acc> const& first, R&& others, F f) {
    return detail::runJoined(first, others, f);
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
