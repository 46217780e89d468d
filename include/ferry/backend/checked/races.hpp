// Finds conflicting accesses that the program has not ordered. Everything is decided when work is enqueued, from
// vector clocks, so the verdict does not depend on timing.
#pragma once

#include <ferry/backend/checked/intervals.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::checked {

// Classes of Checked are templates only so that programs which do not use it do not compile it.
template <class Tick = Ticket>
class Races {
public:
    /// How far each other timeline is known to have got.
    using Clock = Map<Timeline, Tick>;

    void check(Timeline timeline, backend::Driver const& driver, Work const& work) {
        Line& line = lines_[timeline];
        if (line.records.size() == count_) {
            return;
        }
        // Where nothing was copied, a hand-back does nothing.
        bool const handsBack =
            work.copying == Copying::makesAvailable && (isResult(work.accesses[0]) || isResult(work.accesses[1]));
        for (Access const& access : work.accesses) {
            if (!isTracked(access)) {
                continue;
            }
            auto const conflict = [&](Key const& key, Record const& record) {
                if (!(handsBack && record.ofResult) && (record.checked || isChecked(driver, access)) &&
                    !follows(timeline, line, key, record) && detail::overlap(access.box, record.box)) {
                    report(record, access, driver, work.operation->caption);
                }
                return false;
            };
            writes_.visit(access.box, conflict);
            if (access.kind != Access::Kind::reads) {
                reads_.visit(access.box, conflict);
            }
        }
    }

    void commit(Timeline timeline, backend::Driver const& driver, Tick ticket, Work const& work) {
        Line& line = lines_[timeline];
        line.last = greater(line.last, ticket);
        for (Access const& access : work.accesses) {
            add(timeline, driver, ticket, work, access, false);
        }
    }

    /// Where makeAvailable copies nothing, `work` uses `source` too.
    void commitUseOfResult(Timeline timeline, backend::Driver const& driver, Tick ticket, Work const& work,
                           Box const& source) {
        add(timeline, driver, ticket, work, {nullptr, source, Access::Kind::reads}, true);
    }

    /// The clock of an event at `ticket`, without what no record needs any more.
    Clock stamp(Timeline timeline, Tick ticket) {
        auto const found = lines_.find(timeline);
        if (found == lines_.end()) { // it has closed, or has done nothing yet
            return {timeline, ticket};
        }
        found->value.last = greater(found->value.last, ticket);
        Clock& clock = found->value.clock;
        clock.eraseIf([&](auto const& entry) {
            auto const other = lines_.find(entry.key);
            return other == lines_.end() || other->value.records.empty() ||
                   other->value.records.begin()->value.ticket > entry.value;
        });
        Clock result = clock;
        result[timeline] = ticket;
        return result;
    }

    void waitsFor(Timeline timeline, Clock const& stamp) {
        Line& line = lines_[timeline];
        merge(line.clock, stamp);
        merge(line.waits[line.last], stamp);
        if (line.waits.size() > 64) { // taking a wait for earlier than it was can only miss a race
            auto const second = line.waits.begin().next();
            merge(line.waits.begin()->value, second->value);
            line.waits.erase(second);
        }
        for (Clock* clock : {&line.clock, &line.waits.begin()->value, &line.waits[line.last]}) { // those that grow
            clock->eraseIf([&](auto const& entry) { return !lines_.contains(entry.key); });
        }
    }

    /// The host has seen `ticket` done, and with it the events that the queue waited for before that.
    void hostSaw(Timeline timeline, Tick ticket) {
        auto const found = lines_.find(timeline);
        if (found == lines_.end()) {
            return;
        }
        Clock seen{timeline, ticket};
        for (auto& waits = found->value.waits; !waits.empty() && waits.begin()->key < ticket;
             waits.erase(waits.begin())) {
            merge(seen, waits.begin()->value);
        }
        hostSaw(seen);
    }

    /// All that is enqueued from now on follows `clock`, so its records can go.
    void hostSaw(Clock const& clock) {
        for (auto const& [timeline, ticket] : clock) {
            auto const found = lines_.find(timeline);
            if (found == lines_.end()) {
                continue;
            }
            Line& line = found->value;
            line.seen = greater(line.seen, ticket);
            while (!line.records.empty() && line.records.begin()->value.ticket <= ticket) {
                Listed const first = line.records.begin()->value;
                (first.writes ? writes_ : reads_).erase(first.key);
                unlist(first.key);
            }
        }
    }

    void close(Timeline timeline) {
        hostSaw(timeline, ~Tick{0});
        lines_.erase(timeline);
    }

    void forget(Box const& box) {
        auto const remove = [&](Key const& key, Record const& /*record*/) { return unlist(key); };
        writes_.visit(box, remove);
        reads_.visit(box, remove);
    }

    /// How many timelines, and points in other timelines, are remembered.
    std::size_t remembered() const {
        std::size_t count = lines_.size();
        for (auto const& entry : lines_) {
            count += entry.value.clock.size();
        }
        return count;
    }

private:
    struct Record {
        Box box;
        Tick ticket;
        Access::Kind kind;
        bool checked;
        backend::Driver const* driver;
        Caption caption;
        bool ofResult; // it used a copy of the box
    };
    using Key = typename Intervals<Record>::Key;

    struct Listed {
        Key key;
        Tick ticket;
        bool writes;
    };

    struct Line {
        Clock clock;
        Map<std::uint64_t, Listed> records; // in the order of their tickets
        Map<Tick, Clock> waits;             // by the last ticket before them
        Tick last = 0;
        Tick seen = 0;
    };

    void add(Timeline timeline, backend::Driver const& driver, Tick ticket, Work const& work, Access const& access,
             bool ofResult) {
        Line& line = lines_[timeline];
        if (!isTracked(access) || ticket <= line.seen) {
            return;
        }
        bool const writes = access.kind != Access::Kind::reads;
        Box const box = collapsed(access.box);
        // Whatever would race with a record that this access follows and covers races with this access too.
        auto const superseded = [&](Key const& key, Record const& record) {
            bool const covered = record.box == box || (box.rank == 0 && box.low() <= key.low && key.high <= box.high());
            return covered && (record.ofResult || !ofResult) && follows(timeline, line, key, record) && unlist(key);
        };
        if (writes && line.records.size() != count_) {
            writes_.visit(box, superseded);
            reads_.visit(box, superseded);
        }
        Intervals<Record>& file = writes ? writes_ : reads_;
        file.visitEqual(box, timeline, superseded);
        Key const key = file.insert(
            box, timeline, ++serial_,
            {box, ticket, access.kind, isChecked(driver, access), &driver, work.operation->caption, ofResult});
        line.records.insert(key.serial, Listed{key, ticket, writes});
        ++count_;
    }

    static void merge(Clock& clock, Clock const& more) {
        for (auto const& [timeline, ticket] : more) {
            clock[timeline] = greater(clock[timeline], ticket);
        }
    }

    static bool isResult(Access const& access) { return access.resource != nullptr && access.resource->checkNote; }

    static bool isTracked(Access const& access) {
        return access.box.bytes() != 0 && !(access.resource != nullptr && access.resource->temporary);
    }

    /// Races among other accelerators' queues over their own memory are not Checked's to report.
    static bool isChecked(backend::Driver const& driver, Access const& access) {
        return driver.observer != nullptr ||
               (access.resource != nullptr && access.resource->place.driver->observer != nullptr);
    }

    static bool follows(Timeline timeline, Line const& line, Key const& key, Record const& record) {
        auto const known = line.clock.find(key.owner);
        return key.owner == timeline || (known != line.clock.end() && known->value >= record.ticket);
    }

    bool unlist(Key const& key) {
        count_ -= lines_[key.owner].records.erase(key.serial) ? 1 : 0;
        return true;
    }

    [[noreturn]] static void report(Record const& first, Access const& access, backend::Driver const& driver,
                                    Caption const& caption) {
        auto const does = [](Access::Kind kind) {
            return kind == Access::Kind::reads ? "reads" : kind == Access::Kind::writes ? "writes" : "allocates";
        };
        bool const guessed = (first.kind == Access::Kind::writes && first.caption.runsUserCode()) ||
                             (access.kind == Access::Kind::writes && caption.runsUserCode());
        fail(ErrorCode::race,
             "race on %s: %s %s it on a queue of %s, and %s %s it on another queue of %s, with no order between them. "
             "Put second.waitFor(first.record()), a join or a wait between them.%s",
             Resource::describe(access.resource).c_str(), first.caption.text().c_str(),
             first.ofResult ? "uses a result of makeAvailable that stands for" : does(first.kind),
             first.driver->title(), caption.text().c_str(), does(access.kind), driver.title(),
             guessed
                 ? " A kernel counts as writing every argument whose elements are not const: if it only reads, pass "
                   "readOnly(buffer)."
                 : "");
    }

    Map<Timeline, Line> lines_;
    Intervals<Record> reads_;
    Intervals<Record> writes_;
    std::size_t count_ = 0;
    std::uint64_t serial_ = 0;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::checked
FERRY_DETAIL_END_BOOKKEEPING
