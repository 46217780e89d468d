// The application's own streams and native calls.
#pragma once

#include <ferry/kernel/argument.hpp>
#include <ferry/kernel/launch.hpp>
#include <ferry/memory/adopt.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

template <class Acc>
Queue<Acc> adoptStream(Device<Acc> const& device, void* native, StreamOwner owner, Ref<Marker> const& ready) {
    backend::Driver& driver = Internals::of(device);
    Ref<Stream> const stream = driver.hasStreams() ? driver.streams->adoptStream(native, owner) : Ref<Stream>();
    if (!stream && native != nullptr) {
        fail(ErrorCode::invalidArgument, "adoptQueue: %s has no native streams; only a null one is accepted",
             driver.title());
    }
    Ref<QueueHandle> const handle = stream ? openQueueOn(driver, stream, Enqueuing::asynchronous) : openQueue(driver);
    handle->state->native();
    if (ready) {
        waitFor(*handle->state, *ready);
    }
    return Internals::make<Queue<Acc>>(handle);
}

/// Text with the caller's source line.
struct Name {
    template <std::convertible_to<std::string_view> S>
    Name(S const& name, Location at = Location::current()) : text(name), where(at) {}

    std::string_view text;
    Location where;
};

template <class Acc, class F, class... Args>
void submitNative(Submission& submission, F f, Args... args) {
    static_assert(std::is_invocable_v<F&, NativeQueue<Acc>, Args&...>,
                  "ferry: the function cannot be called with (stream, arguments...); buffers arrive as Spans");
    auto calls = [call = std::move(f), ... held = std::move(args)](backend::Target const& target) mutable {
        if (target.stream == nullptr) {
            call(NativeQueue<Acc>{}, held...);
            return;
        }
        struct Inside {
            explicit Inside(backend::Driver const& driver) { insideNativeCalls = &driver; }
            ~Inside() { insideNativeCalls = nullptr; }
        } const inside(target.driver);
        // The pack is passed on, since nvcc up to 12.4 loses its name in a lambda that captures it again.
        [&](auto&... arguments) {
            auto const body = [&](Index /*begin*/, Index /*end*/) {
                call(static_cast<NativeQueue<Acc>>(target.stream->native()), arguments...);
            };
            auto const onStream = [&](Index /*begin*/, Index /*end*/) {
                target.stream->callNatively(backend::Loop(body));
            };
            target.driver.streams->whileCurrent(backend::Loop(onStream));
        }(held...);
    };
    Ref<Operation> const operation = detail::makeOperation(std::move(calls));
    submission.submit(operation);
}

} // namespace detail

/// A queue over a stream of the application's, whose own calls on it are in queue order. The stream has to outlive
/// the queue. Throws `Error` for a stream of another device. On a CPU, a null stream gives a new queue.
template <Accelerator Acc>
Queue<Acc> adoptQueue(Device<Acc> const& device, NativeQueue<Acc> stream, KeepOwnership const& ownership) {
    return detail::adoptStream(device, stream, detail::StreamOwner::application, ownership.ready);
}

/// The same, and the last handle destroys the stream.
template <Accelerator Acc>
Queue<Acc> adoptQueue(Device<Acc> const& device, NativeQueue<Acc> stream, TransferOwnership const& ownership) {
    return detail::adoptStream(device, stream, detail::StreamOwner::ferry, ownership.ready);
}

/// Calls `f(stream, args...)` when it is the turn of native calls on the stream of `queue`, with its device current,
/// perhaps on another thread. Arguments are converted and tracked as for a kernel. `f` only enqueues on `stream`,
/// and makes no call of ferry's. Where there are no streams it gets a null one, and does the work itself. `name` is
/// for errors and profilers.
template <Accelerator Acc, class F, class... Args>
void enqueueNative(Queue<Acc> const& queue, detail::Name const& name, F&& f, Args&&... args) {
    detail::Submission submission(detail::Internals::of(queue), "enqueueNative", name.where);
    submission.caption.describe<F>(detail::Subject::nativeCalls);
    submission.caption.name = name.text;
    detail::Converter<Acc, detail::ArrayCapture::For::nativeCalls> const convert(submission);
    detail::submitNative<Acc>(submission, convert(std::forward<F>(f)), convert(std::forward<Args>(args))...);
}

} // namespace ferry::inline FERRY_DETAIL_ABI
