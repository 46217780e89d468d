// A capture in progress: operations in the order they came, each on the branch of its queue.
#pragma once

#include <ferry/runtime/marker.hpp>
#include <ferry/runtime/submission.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <class Deferred = void>
class Recording final : public Recorder {
public:
    struct Node {
        enum class Kind { work, record, wait };
        Kind kind = Kind::work;
        std::size_t branch = 0;
        Work work{};
        std::size_t awaited = 0; // the record node of a wait
    };

    struct Branch {
        Ref<QueueState> queue;
        std::size_t last = 0;   // its latest work, or the fork that made it
        std::size_t joined = 0; // the origin comes after this many nodes of it
    };

    explicit Recording(QueueState& origin) {
        Submission::allowGeneralPath();
        if (Observer* const observer = activeObserver()) {
            races_ = observer->forCapture();
        }
        branches.push({&origin});
    }

    FERRY_DETAIL_OUTLINE void add(QueueState& queue, Work&& work) override {
        Lock const lock(mutex_);
        std::size_t const branch = branchOf(queue);
        if (races_) {
            races_->checkRaces(queue.timeline, queue.driver, work);
            races_->commit(queue.timeline, queue.driver, nodes.size() + 1, work);
        }
        for (Access const& access : work.accesses) {
            work.kept.push(access.resource);
        }
        branches[branch].last = nodes.size();
        nodes.push({Node::Kind::work, branch, std::move(work)});
    }

    FERRY_DETAIL_OUTLINE void record(QueueState& queue, Marker& marker) override {
        Lock const lock(mutex_);
        marker.capture = this;
        marker.node = nodes.size();
        nodes.push({Node::Kind::record, branchOf(queue)});
        if (races_) {
            marker.stamp = races_->stamp(queue.timeline, nodes.size());
        }
    }

    FERRY_DETAIL_OUTLINE void waitFor(QueueState& queue, Marker& marker) override {
        Lock const lock(mutex_);
        if (!open_) {
            marker.refuseCapture("waitFor");
        }
        if (!marker.capture) {
            marker.refuseCapture("waitFor");
            prerequisites.push(&marker);
            return;
        }
        if (queue.recorder().get() != this) {
            if (queue.captured() || !queue.enterCapture(*this)) {
                fail(ErrorCode::invalidCapture, "waitFor: the queue on %s is part of another capture",
                     queue.driver.title());
            }
            branches.push({&queue, nodes.size()});
        }
        nodes.push({Node::Kind::wait, branchOf(queue), {}, marker.node});
        if (races_) {
            races_->waitsFor(queue.timeline, *marker.stamp);
        }
    }

    void allocated(Resource& resource) override {
        Lock const lock(mutex_);
        allocations.push(static_cast<Allocation*>(&resource));
    }

    /// Gives the queues back.
    FERRY_DETAIL_OUTLINE void close() {
        Lock const lock(mutex_);
        if (!detail::exchange(open_, false)) {
            return;
        }
        races_ = {};
        for (Branch const& branch : branches) {
            branch.queue->leaveCapture();
        }
    }

    /// Walks back from the end of the origin through the waits, and throws if that misses work of a branch.
    FERRY_DETAIL_OUTLINE void requireJoined() {
        branches[0].joined = nodes.size();
        for (std::size_t n = nodes.size(); n-- > 0;) {
            if (nodes[n].kind == Node::Kind::wait && n < branches[nodes[n].branch].joined) {
                std::size_t& joined = branches[nodes[nodes[n].awaited].branch].joined;
                joined = greater(joined, nodes[n].awaited + 1);
            }
        }
        for (std::size_t b = 1; b < branches.size(); ++b) {
            if (branches[b].joined <= branches[b].last) {
                fail(ErrorCode::invalidCapture,
                     "capture: a queue on %s was forked and not joined; join it to the captured queue before the end",
                     branches[b].queue->driver.title());
            }
        }
    }

    List<Node> nodes;
    List<Branch> branches;
    List<Ref<Marker>> prerequisites; // events from outside, which each replay waits for first
    List<Ref<Allocation>> allocations;

private:
    std::size_t branchOf(QueueState const& queue) const {
        for (std::size_t b = 0; open_ && b < branches.size(); ++b) {
            if (branches[b].queue.get() == &queue) {
                return b;
            }
        }
        fail(ErrorCode::invalidCapture, "another thread ended the capture of a queue on %s", queue.driver.title());
    }

    Mutex mutex_{locks::recording};
    Ref<Observer> races_;
    bool open_ = true;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
