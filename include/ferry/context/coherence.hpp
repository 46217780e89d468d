// Which copies of a coherent buffer are valid, and which uses a new one has to follow.
#pragma once

#include <ferry/context/copies.hpp>
#include <ferry/memory/copy.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <class Deferred = void>
class Coherence final : public Counted {
public:
    Coherence(Ref<Members> context, Box const& layout, std::size_t alignment, std::string_view name)
        : label(name), members_(std::move(context)), shape_(layout), alignment_(alignment) {}

    ~Coherence() override {
        try {
            if (!released_ && hasOrigin_ && copies_[0].memory->borrowed) {
                Unlocked unlocked; // dropping the origin's handle then waits for the migration
                unlocked.repeat([&] { return writeBack({"dropping a coherent buffer"}, unlocked); });
            }
        } catch (...) {
            Failure const printed("a context");
        }
    }

    /// Starts with the contents of adopted memory.
    void setOrigin(Allocation& allocation, Box const& box) {
        bool const onDevice = allocation.place.kind == MemoryKind::device;
        copies_.push({onDevice ? allocation.place.driver : &hostDriver(), AllocationHandle(&allocation), box, true});
        hasOrigin_ = true;
        validDevices.set(copies_);
    }

    /// A copy as one use sees it.
    struct Found {
        std::size_t number = 0;
        Ref<Allocation> memory;
        Box box;
    };

    /// The copy on `driver`, allocated if need be. That may wait for queues, so no lock may be held.
    FERRY_DETAIL_OUTLINE Found copyOn(backend::Driver& driver, char const* call) {
        for (;;) {
            backend::Driver* next = nullptr;
            {
                Lock const lock(mutex);
                requireOpen(call);
                if (std::size_t const i = findCopy(copies_, driver); i < copies_.size()) {
                    return {i, copies_[i].memory.get(), copies_[i].box};
                }
                next = &nextToAllocate(copies_, *members_, driver);
            }
            Place const place = next == &hostDriver() ? members_->hostPlace() : Place{next, MemoryKind::device};
            beforeNewMemory(place);
            Ref<Allocation> const memory =
                allocateBytes(place, nullptr, {Vec{shape_.bytes()}, 1, alignment_, label, call});
            Lock const lock(mutex);
            if (!released_ && findCopy(copies_, *next) == copies_.size() &&
                &nextToAllocate(copies_, *members_, driver) == next) { // or another thread came between
                copies_.push({next, AllocationHandle(memory.get()), shape_.packedAt(memory->box.data)});
            }
        }
    }

    // The rest is called with `mutex` held. What returns false needs a mover, and is repeated by `unlocked`.

    void requireOpen(char const* call) const {
        if (released_) {
            fail(ErrorCode::invalidArgument, "%s: the coherent buffer '%s' has been released", call, label.c_str());
        }
    }

    /// Makes `queue` wait for what conflicts with a use of `copy`, and for the contents where it `reads`.
    FERRY_DETAIL_OUTLINE bool before(QueueState& queue, std::size_t copy, bool reads, bool writes,
                                     Caption const& caption, Unlocked& unlocked) {
        endLoans(writes, caption, unlocked);
        if (!writes && isReader(queue, copy)) {
            return true;
        }
        if (reads && !writes && !makeValid(copy, nullptr, caption, unlocked)) {
            return false;
        }
        await(queue, writer_.marker, Passing::uncollected);
        if (writes) {
            for (Point const& reader : readers_) {
                await(queue, reader.marker, Passing::never);
            }
        }
        if (reads) {
            makeValid(copy, &queue, caption, unlocked);
            await(queue, copies_[copy].arrival, Passing::uncollected);
        }
        return true;
    }

    /// Shows the outcome of a write ahead of it, since its own work may ask before `after` is called.
    void announceWrite(std::size_t copy) { validDevices.setOnly(copies_[copy]); }
    void withdrawWrite() { validDevices.set(copies_); }

    /// Notes a use that has been enqueued. Without a marker it is a loan, which lasts until the next conflicting use.
    FERRY_DETAIL_OUTLINE void after(QueueState& queue, std::size_t copy, bool writes, Ref<Marker> const& marker,
                                    Unlocked& unlocked) {
        if (!writes) {
            noteReader({&queue, copy, marker}, unlocked);
            return;
        }
        for (std::size_t i = 0; i < copies_.size(); ++i) {
            copies_[i].valid = i == copy;
            if (copies_[i].arrival) {
                unlocked.dropped.push(detail::exchange(copies_[i].arrival, {}));
                copies_[i].awaited.clear(unlocked.dropped);
            }
        }
        validDevices.set(copies_);
        while (!readers_.empty()) {
            drop(readers_.popFront(), unlocked);
        }
        drop(detail::exchange(writer_, {&queue, copy, marker}), unlocked);
    }

    /// An allocation for the result of makeAvailable. It is not the copy's own, so that it can expire by itself.
    FERRY_DETAIL_OUTLINE Ref<Allocation> lend(QueueState& queue, std::size_t copy, bool writes, Unlocked& unlocked) {
        AllocationHandle const& memory = copies_[copy].memory;
        Ref<Allocation> result =
            new Allocation(memory->box, memory->place, new KeptStorage<Ref<Allocation>>(memory.get()));
        if (memory->awaited != nullptr) {
            memory->awaited(queue, *memory.get());
        }
        result->opening = memory->opening;
        result->owned = false;
        result->borrowed = memory->borrowed;
        result->label = label;
        result->written = memory->written.load();
        memory->written = writes || memory->written;
        result->lender = this;
        if (installedObserver != nullptr) {
            while (!results_.empty() && !results_.front()->hasHandles()) {
                unlocked.dropped.push(results_.popFront());
            }
            results_.push(result);
        }
        return result;
    }

    bool prefetch(std::size_t copy, Caption const& caption, Unlocked& unlocked) {
        requireOpen(caption.verb);
        endLoans(false, caption, unlocked);
        return makeValid(copy, nullptr, caption, unlocked);
    }

    /// What is left of a buffer that has ended. The caller waits for the markers, with no lock held.
    struct Remains {
        List<Copy> copies;
        List<Ref<Marker>> markers;
    };

    FERRY_DETAIL_OUTLINE bool finish(Remains& remains, Caption const& caption, Unlocked& unlocked) {
        if (released_) {
            return true;
        }
        if (!writeBack(caption, unlocked)) {
            return false;
        }
        released_ = true;
        readers_.push(detail::exchange(writer_, {}));
        while (!readers_.empty()) {
            if (readers_.front().marker) {
                remains.markers.push(readers_.front().marker);
            }
            drop(readers_.popFront(), unlocked);
        }
        remains.copies = std::move(copies_);
        validDevices.set(copies_);
        return true;
    }

    Mutex mutex{locks::coherence};
    ValidDevices validDevices; // needs no lock
    std::string const label;

private:
    struct Point {
        Ref<QueueState> queue;
        std::size_t copy = 0;
        Ref<Marker> marker;
    };

    static void await(QueueState& queue, Ref<Marker> const& marker, Passing passing) {
        if (marker) {
            waitFor(queue, *marker, passing);
        }
    }

    bool isReader(QueueState const& queue, std::size_t copy) const {
        return !readers_.empty() && readers_.back().queue.get() == &queue && readers_.back().copy == copy &&
               copies_[copy].valid;
    }

    static void drop(Point const& point, Unlocked& unlocked) {
        if (point.queue) {
            unlocked.dropped.push(point.marker ? Ref<Counted>(point.marker) : Ref<Counted>(point.queue));
        }
    }

    /// Whether its queue has closed, and left no error that `release` would throw.
    static bool isGone(Point const& point) {
        return point.queue->closed() && !(point.marker && point.marker->failure && !point.marker->failure->collected());
    }

    /// Keeps one entry for each queue, with the latest last.
    FERRY_DETAIL_OUTLINE void noteReader(Point point, Unlocked& unlocked) {
        for (std::size_t i = readers_.size(); i-- > 0;) {
            bool const same = readers_[i].queue.get() == point.queue.get();
            if (same && !readers_[i].marker) { // an open loan stays open
                point.marker = {};
            }
            if (same || isGone(readers_[i])) {
                drop(readers_.take(i), unlocked);
            }
        }
        readers_.push(std::move(point));
    }

    /// Ends the loans that conflict with a new use, at the point that their queues have reached.
    FERRY_DETAIL_OUTLINE void endLoans(bool writes, Caption const& cause, Unlocked& unlocked) {
        bool const lentForWriting = writer_.queue && !writer_.marker;
        if (lentForWriting) {
            writer_.marker = detail::recordUncaptured(*writer_.queue);
        }
        for (std::size_t i = 0; writes && i < readers_.size(); ++i) {
            if (!readers_[i].marker) {
                readers_[i].marker = detail::recordUncaptured(*readers_[i].queue);
            }
        }
        while ((writes || lentForWriting) && !results_.empty()) {
            installedObserver.load()->expire(*results_.front(), cause);
            unlocked.dropped.push(results_.popFront());
        }
    }

    bool writeBack(Caption const& caption, Unlocked& unlocked) {
        endLoans(true, caption, unlocked);
        return !hasOrigin_ || makeValid(0, nullptr, caption, unlocked);
    }

    /// Migrates on `own`, a writer's queue that has waited for all, or else on a mover.
    FERRY_DETAIL_OUTLINE bool makeValid(std::size_t copy, QueueState* own, Caption const& caption, Unlocked& unlocked) {
        Copy& to = copies_[copy];
        std::size_t source = to.valid ? copies_.size() : bestSource(copies_, *members_, *to.driver);
        if (source == copies_.size()) {
            return true;
        }
        if (throughHost(*members_, *copies_[source].driver, *to.driver)) {
            source = findCopy(copies_, hostDriver());
            if (!makeValid(source, own, caption, unlocked)) {
                return false;
            }
        }
        Copy const& from = copies_[source];
        auto const migrate = [&](QueueState& queue) {
            await(queue, writer_.marker, Passing::never);
            await(queue, from.arrival, Passing::never);
            enqueueCopy(queue, to, from, caption);
            to.arrival = recordUncaptured(queue);
            to.valid = true;
            validDevices.set(copies_);
            noteReader({&queue, ~std::size_t{0}, to.arrival}, unlocked);
        };
        if (own != nullptr) {
            migrate(*own);
            to.awaited.add(to.arrival, unlocked.dropped);
            return true;
        }
        Prerequisites needed;
        needed.add(writer_.marker, unlocked.dropped);
        needed.add(from.awaited, unlocked.dropped);
        for (Allocation const* memory : {to.memory.get(), from.memory.get()}) {
            needed.add(static_cast<Marker*>(memory->ready.get()), unlocked.dropped);
        }
        Route const route{to.driver->hasStreams() || from.driver == &hostDriver() ? to.driver : from.driver, to.driver};
        return members_->movers.run(route, needed, unlocked, [&](Mover& mover) {
            migrate(mover.queue());
            to.awaited.add(mover.awaited, unlocked.dropped);
            unlocked.dropped.push(detail::exchange(mover.latest, to.arrival));
        });
    }

    FERRY_DETAIL_OUTLINE static void enqueueCopy(QueueState& queue, Copy const& to, Copy const& from,
                                                 Caption const& caption) {
        if (to.box.bytes() == 0) {
            return;
        }
        Work work{new TransferOperation(queue.driver, {to.box, to.memory->place, from.box, from.memory->place}),
                  {},
                  1,
                  to.box.bytes()};
        work.operation->caption = {"migration", caption.where};
        work.accesses.push({to.memory.get(), to.box, Access::Kind::writes});
        work.accesses.push({from.memory.get(), from.box, Access::Kind::reads});
        enqueue(queue, work);
    }

    Ref<Members> members_;
    Box shape_;
    std::size_t alignment_;
    List<Copy> copies_;
    Point writer_;
    List<Point> readers_;
    List<Ref<Allocation>> results_; // of loans, for Checked
    bool hasOrigin_ = false;
    bool released_ = false;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
