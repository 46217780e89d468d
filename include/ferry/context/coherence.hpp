// Which copies of a coherent buffer are valid, and which uses a new one has to follow.
#pragma once

#include <ferry/context/members.hpp>
#include <ferry/memory/copy.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::detail {

class Coherence final : public Counted {
public:
    struct Copy {
        backend::Driver* driver = nullptr; // the host's for all CPUs
        AllocationHandle memory;
        Box box;
        bool valid = false;
        Ref<Marker> arrival{}; // of the migration that made it valid
        std::uint64_t number = ++lastTimeline;
    };

    Coherence(Ref<Members> context, Box const& layout, std::size_t alignment, std::string_view name)
        : label(name), members_(std::move(context)), shape_(layout), alignment_(alignment) {}

    ~Coherence() override {
        try {
            if (!released_ && hasOrigin_ && copies_[0].memory->borrowed) {
                writeBack({"dropping a coherent buffer"}); // dropping the origin's handle then waits for it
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
    }

    // The rest is called with `mutex` held.

    void requireOpen(char const* call) const {
        if (released_) {
            fail(ErrorCode::invalidArgument, "%s: the coherent buffer '%s' has been released", call, label.c_str());
        }
    }

    /// The number of the copy on `driver`, allocated if need be.
    FERRY_DETAIL_OUTLINE std::size_t copyOn(backend::Driver& driver, char const* call) {
        requireOpen(call);
        for (std::size_t i = 0; i < copies_.size(); ++i) {
            if (copies_[i].driver == &driver) {
                return i;
            }
        }
        Place const place = &driver == &hostDriver() ? members_->hostPlace() : Place{&driver, MemoryKind::device};
        Ref<Allocation> const memory = allocateBytes(place, nullptr, {Vec{shape_.bytes()}, 1, alignment_, label, call});
        copies_.push({&driver, AllocationHandle(memory.get()), shape_.packedAt(memory->box.data)});
        return copies_.size() - 1;
    }

    List<Copy> const& copies() const { return copies_; }

    /// Makes `queue` wait for what conflicts with a use of `copy`, and for the contents where it `reads`.
    FERRY_DETAIL_OUTLINE void before(QueueState& queue, std::size_t copy, bool reads, bool writes,
                                     Caption const& caption) {
        endLoans(writes, caption);
        if (!writes && isReader(queue, copy)) {
            return;
        }
        await(queue, writer_.marker, Passing::uncollected);
        if (writes) {
            for (Point const& reader : readers_) {
                await(queue, reader.marker, Passing::never);
            }
        }
        if (reads) {
            makeValid(copy, writes ? &queue : nullptr, caption);
            await(queue, copies_[copy].arrival, Passing::uncollected);
        }
    }

    /// Notes a use that has been enqueued. Without a marker it is a loan, which lasts until the next conflicting use.
    FERRY_DETAIL_OUTLINE void after(QueueState& queue, std::size_t copy, bool writes, Ref<Marker> const& marker) {
        if (!writes) {
            noteReader({&queue, copy, marker});
            return;
        }
        for (std::size_t i = 0; i < copies_.size(); ++i) {
            copies_[i].valid = i == copy;
            copies_[i].arrival = {};
        }
        readers_ = {};
        writer_ = {&queue, copy, marker};
    }

    /// An allocation for the result of makeAvailable. It is not the copy's own, so that it can expire by itself.
    FERRY_DETAIL_OUTLINE Ref<Allocation> lend(QueueState& queue, std::size_t copy, bool writes) {
        AllocationHandle const& memory = copies_[copy].memory;
        Ref<Allocation> result =
            new Allocation(memory->box, memory->place, new KeptStorage<Ref<Allocation>>(memory.get()));
        if (memory->awaited != nullptr) {
            memory->awaited(queue, *memory.get());
        }
        result->owned = false;
        result->borrowed = memory->borrowed;
        result->label = label;
        result->written = memory->written.load();
        memory->written = writes || memory->written;
        result->lender = this;
        if (installedObserver != nullptr) {
            while (!results_.empty() && !results_.front()->hasHandles()) {
                results_.popFront();
            }
            results_.push(result);
        }
        return result;
    }

    void prefetch(std::size_t copy, Caption const& caption) {
        endLoans(false, caption);
        makeValid(copy, nullptr, caption);
    }

    /// Ends the buffer. The caller waits for the returned markers, with no lock held.
    FERRY_DETAIL_OUTLINE List<Ref<Marker>> finish(Caption const& caption) {
        List<Ref<Marker>> markers;
        if (!released_) {
            writeBack(caption);
            released_ = true;
            for (Point const& reader : readers_) {
                markers.push(reader.marker);
            }
            if (writer_.marker) {
                markers.push(writer_.marker);
            }
        }
        return markers;
    }

    List<Copy> takeCopies() { return std::move(copies_); }

    Mutex mutex{locks::coherence};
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

    /// Keeps one entry for each queue, with the latest last.
    void noteReader(Point point) {
        for (std::size_t i = readers_.size(); i-- > 0;) {
            if (readers_[i].queue.get() == point.queue.get()) {
                point.marker = readers_[i].marker ? point.marker : Ref<Marker>(); // an open loan stays open
                readers_.take(i);
            }
        }
        readers_.push(std::move(point));
    }

    /// Ends the loans that conflict with a new use, at the point that their queues have reached.
    FERRY_DETAIL_OUTLINE void endLoans(bool writes, Caption const& cause) {
        bool const lentForWriting = writer_.queue && !writer_.marker;
        if (lentForWriting) {
            writer_.marker = recordUncaptured(*writer_.queue);
        }
        for (std::size_t i = 0; writes && i < readers_.size(); ++i) {
            if (!readers_[i].marker) {
                readers_[i].marker = recordUncaptured(*readers_[i].queue);
            }
        }
        while ((writes || lentForWriting) && !results_.empty()) {
            installedObserver.load()->expire(*results_.popFront(), cause);
        }
    }

    void writeBack(Caption const& caption) {
        endLoans(true, caption);
        if (hasOrigin_) {
            makeValid(0, nullptr, caption);
        }
    }

    /// The valid copy that is quickest to reach `target`, or `copies_.size()` where nothing was ever written.
    std::size_t sourceFor(backend::Driver& target) const {
        std::size_t best = copies_.size();
        int bestMerit = 0;
        for (std::size_t i = 0; i < copies_.size(); ++i) {
            backend::Driver& source = *copies_[i].driver;
            bool const peers = members_->contains(source) && members_->contains(target) &&
                               source.accelerator() == target.accelerator() && target.reaches(source);
            int const merit = !copies_[i].valid ? 0 : peers ? 3 : &source == &hostDriver() ? 2 : 1;
            if (merit > bestMerit) {
                best = i;
                bestMerit = merit;
            }
        }
        return best;
    }

    /// Migrates on `own`, a writer's queue that has waited for all, or else on a queue of the context.
    FERRY_DETAIL_OUTLINE void makeValid(std::size_t copy, QueueState* own, Caption const& caption) {
        backend::Driver& target = *copies_[copy].driver;
        std::size_t source = copies_[copy].valid ? copies_.size() : sourceFor(target);
        if (source == copies_.size()) {
            return;
        }
        backend::Driver* from = copies_[source].driver;
        if (&target != &hostDriver() && from != &hostDriver() &&
            !(members_->contains(target) && members_->contains(*from))) {
            source = copyOn(hostDriver(), caption.verb);
            from = &hostDriver();
            makeValid(source, own, caption);
        }
        auto const migrate = [&](QueueState& queue) {
            await(queue, writer_.marker, Passing::never);
            await(queue, copies_[source].arrival, Passing::never);
            enqueueCopy(queue, copies_[copy], copies_[source], caption);
            copies_[copy].arrival = recordUncaptured(queue);
            copies_[copy].valid = true;
            noteReader({&queue, ~std::size_t{0}, copies_[copy].arrival});
        };
        if (own != nullptr) {
            migrate(*own);
        } else {
            members_->withMover(target.hasStreams() || from == &hostDriver() ? target : *from, copies_[copy].number,
                                migrate);
        }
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

} // namespace ferry::detail
FERRY_DETAIL_END_BOOKKEEPING
