// Graphs: work that is recorded once and run many times.
#pragma once

#include <ferry/contract/capture.hpp>
#include <ferry/runtime/queue.hpp>
#include <ferry/runtime/recording.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

/// The steps of a replay. The order of capture respects every wait, so one queue can run all branches in it. On a GPU
/// each run of nodes that need no host becomes one native graph, in which the branches are side by side again.
template <class Deferred = void>
class GraphState final : public Counted {
    using Node = typename Recording<Deferred>::Node;

public:
    FERRY_DETAIL_OUTLINE explicit GraphState(Recording<Deferred>& recording)
        : driver(recording.branches[0].queue->driver), prerequisites_(std::move(recording.prerequisites)) {
        List<Node> nodes = std::move(recording.nodes);
        if (driver.hasStreams()) {
            addStream();
        }
        bool const captures = !streams_.empty() && streams_[0]->capture() != nullptr;
        std::size_t start = 0;
        for (std::size_t n = 0; n < nodes.size(); ++n) {
            Work& work = nodes[n].work;
            backend::Driver& device = recording.branches[nodes[n].branch].queue->driver;
            if (work.operation && (&device != &driver || !captures || work.operation->hostStep)) {
                addSegment(nodes, detail::exchange(start, n + 1), n, recording.branches.size());
                if (&device != &driver) {
                    work.operation = new Elsewhere(device, work.operation);
                }
                steps_.push(std::move(work));
            }
        }
        addSegment(nodes, start, nodes.size(), recording.branches.size());
        streams_ = {};
        for (Work const& step : steps_) {
            order_.push(&step);
        }
        List<Ref<Allocation>> const allocations = std::move(recording.allocations);
        for (Ref<Allocation> const& allocation : allocations) {
            if (!allocation->hasHandles()) {
                allocation->temporary = hasTemporaries_ = true;
            }
        }
    }

    FERRY_DETAIL_OUTLINE void replay(QueueState& queue) {
        if (&queue.driver != &driver) {
            requireSameState(queue.driver, driver);
            fail(ErrorCode::wrongDevice, "replay: the graph was captured on %s, and the queue is on %s", driver.title(),
                 queue.driver.title());
        }
        queue.beforeEnqueue("replay");
        Ref<Recorder> const recorder = queue.recorder();
        for (Ref<Marker> const& marker : prerequisites_) {
            waitFor(queue, *marker, Passing::uncollected);
        }
        if (Observer* const observer = recorder ? nullptr : activeObserver()) {
            for (Work const& step : steps_) {
                observer->checkRaces(queue.timeline, driver, step);
            }
        }
        if (recorder || !hasTemporaries_ || queue.captured()) {
            enqueueSteps(queue, recorder.get());
        } else { // replays take turns with the temporaries
            Lock const lock(mutex_);
            if (latest_ && latest_->queue.get() != &queue) {
                waitUnobserved(queue, *latest_, Passing::never);
            }
            enqueueSteps(queue, nullptr);
            latest_ = record(queue);
        }
        queue.afterEnqueue();
    }

    backend::Driver& driver;

private:
    void addStream() {
        streams_.push(driver.streams->createStream());
        streams_.back()->exposeToGraph();
    }

    FERRY_DETAIL_OUTLINE void enqueueSteps(QueueState& queue, Recorder* recorder) {
        if (recorder == nullptr) {
            enqueue(queue, order_);
            return;
        }
        for (Work const& step : steps_) {
            Work copy{step.operation, {},        step.copies,   step.bytesCopied,
                      step.copying,   step.loan, step.borrower, step.lent};
            for (Access const& access : step.accesses) {
                copy.accesses.push(access);
            }
            recorder->add(queue, std::move(copy));
        }
    }

    /// `operation` as a host step that runs it on another device.
    class Elsewhere final : public Operation {
    public:
        Elsewhere(backend::Driver& device, Ref<Operation> const& operation) : device_(device), operation_(operation) {
            hostStep = true;
            caption = operation->caption;
        }

        void run(backend::Target const& /*origin*/) override {
            Ref<Stream> const stream = onStream() ? device_.streams->createStream() : Ref<Stream>();
            operation_->run({device_, stream.get()});
            if (stream) {
                stream->wait();
            }
        }

        bool needsDriver() const override { return onStream() || operation_->needsDriver(); }

    private:
        bool onStream() const { return device_.hasStreams() && !operation_->hostStep; }

        backend::Driver& device_;
        Ref<Operation> operation_;
    };

    FERRY_DETAIL_OUTLINE void addSegment(List<Node> const& nodes, std::size_t begin, std::size_t end,
                                         std::size_t branches) {
        Work segment;
        List<Ref<Operation>> operations; // they may own what the native graph refers to
        for (std::size_t n = begin; n < end; ++n) {
            if (Work const& work = nodes[n].work; work.operation) {
                operations.push(work.operation);
                segment.copies += work.copies;
                segment.bytesCopied += work.bytesCopied;
                for (Access const& access : work.accesses) {
                    segment.accesses.push(access);
                }
            }
        }
        if (operations.empty()) {
            return;
        }
        detail::keepDistinct( // a replay costs a little for each access, and most repeat
            segment.accesses, [](Access const& access) { return reinterpret_cast<std::uintptr_t>(access.box.data); },
            [](Access const& a, Access const& b) {
                return a.resource == b.resource && a.kind == b.kind && a.box == b.box;
            });
        for (Access const& access : segment.accesses) {
            segment.kept.push(access.resource);
        }
        segment.operation = new Segment(captureNatively(nodes, begin, end, branches), std::move(operations));
        segment.operation->caption.verb = "replay";
        steps_.push(std::move(segment));
    }

    FERRY_DETAIL_OUTLINE Ref<NativeGraph> captureNatively(List<Node> const& nodes, std::size_t begin, std::size_t end,
                                                          std::size_t branches) {
        while (streams_.size() < branches) {
            addStream();
        }
        Stream& origin = *streams_[0];
        Ref<Fence> start; // all last until the end: the driver does not survive another thread destroying one before
        List<Ref<Fence>> fences;
        origin.capture()->begin();
        try {
            start = origin.record(Timing::untimed);
            for (std::size_t b = 1; b < branches; ++b) {
                streams_[b]->waitFor(*start);
            }
            for (std::size_t n = begin; n < end; ++n) {
                Node const& node = nodes[n];
                Stream& stream = *streams_[node.branch];
                fences.push(node.kind == Node::Kind::record ? stream.record(Timing::untimed) : Ref<Fence>());
                if (node.kind == Node::Kind::work) {
                    node.work.operation->run({driver, &stream});
                } else if (node.kind == Node::Kind::wait && node.awaited >= begin) {
                    Fence* awaited = fences[node.awaited - begin].get();
                    // Waits for earlier branches form no cycle; the others then go by way of the origin.
                    if (node.branch != 0 && nodes[node.awaited].branch >= node.branch &&
                        !origin.capture()->allowsMutualWaits()) {
                        origin.waitFor(*awaited);
                        fences.back() = origin.record(Timing::untimed);
                        awaited = fences.back().get();
                    }
                    stream.waitFor(*awaited);
                }
            }
            for (std::size_t b = 1; b < branches; ++b) {
                fences.push(streams_[b]->record(Timing::untimed));
                origin.waitFor(*fences.back());
            }
        } catch (...) {
            origin.capture()->abandon();
            throw;
        }
        return origin.capture()->end();
    }

    class Segment final : public Operation {
    public:
        Segment(Ref<NativeGraph> graph, List<Ref<Operation>> parts)
            : graph_(std::move(graph)), parts_(std::move(parts)) {}

        void run(backend::Target const& target) override {
            if (!target.stream->captured()) {
                graph_->launch(*target.stream);
                return;
            }
            for (Ref<Operation> const& part : parts_) { // a native graph cannot be launched inside a capture
                part->run(target);
            }
        }

    private:
        Ref<NativeGraph> graph_;
        List<Ref<Operation>> parts_;
    };

    List<Ref<Marker>> prerequisites_;
    List<Work> steps_;
    List<Work const*> order_;
    List<Ref<Stream>> streams_;
    bool hasTemporaries_ = false;
    Mutex mutex_{locks::turns};
    Ref<Marker> latest_;
};

/// Ends a capture however its body does.
template <class Deferred = void>
class CaptureScope {
public:
    explicit CaptureScope(QueueState& queue) : recording(new Recording<Deferred>(queue)) {
        QueueState::refuseNativeCalls("capture");
        if (queue.captured() || !queue.enterCapture(*recording)) {
            fail(ErrorCode::invalidCapture, "capture: the queue on %s is already being captured", queue.driver.title());
        }
        ++captureDepth;
    }
    CaptureScope(CaptureScope const&) = delete;
    CaptureScope& operator=(CaptureScope const&) = delete;
    ~CaptureScope() {
        recording->close();
        recording->nodes = {}; // events of the capture may outlive it, and must not keep its buffers
        recording->allocations = {};
        --captureDepth;
    }

    Ref<GraphState<Deferred>> finish() const {
        recording->close();
        recording->requireJoined();
        return new GraphState<Deferred>(*recording);
    }

    Ref<Recording<Deferred>> const recording;
};

} // namespace detail

/// Recorded work. It keeps its buffers alive; memory that it borrows is the caller's to keep.
template <Accelerator Acc>
class Graph {
public:
    /// A graph that was never captured. Replaying it is an `Error`.
    Graph() = default;

    /// Whether the graph was captured.
    explicit operator bool() const { return static_cast<bool>(state_); }
    /// The device on whose queues it can be replayed.
    Device<Acc> device() const { return detail::Internals::make<Device<Acc>>(internals().driver); }

private:
    friend detail::Internals;
    Graph(detail::Internals /*key*/, detail::Ref<detail::GraphState<>> state) : state_(std::move(state)) {}

    detail::GraphState<>& internals() const {
        if (!state_) {
            detail::fail(ErrorCode::invalidArgument, "the graph is empty; get one from capture");
        }
        return *state_;
    }

    detail::Ref<detail::GraphState<>> state_;
};

/// Records what `f()` enqueues on `queue`, and on queues forked from it, without running it. A wait for those queues
/// inside, or a fork that is not joined, is an `Error`; the queues work afterwards.
template <Accelerator Acc, std::invocable F>
Graph<Acc> capture(Queue<Acc> const& queue, F&& f) {
    detail::CaptureScope<> const scope(detail::Internals::of(queue));
    std::forward<F>(f)();
    return detail::Internals::make<Graph<Acc>>(scope.finish());
}

/// Enqueues the work of `graph`, which may have been captured on any queue of the same device.
template <Accelerator Acc>
void replay(Queue<Acc> const& queue, Graph<Acc> const& graph) {
    detail::Internals::of(graph).replay(detail::Internals::of(queue));
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
