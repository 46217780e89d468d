// Finds uses of a makeAvailable result that would differ between a back end that copies and one that does not.
#pragma once

#include <ferry/backend/checked/intervals.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::detail::checked {

template <class Serial = std::uint64_t>
class Loans {
public:
    void check(Work const& work) const {
        for (Access const& access : work.accesses) {
            Note const* const note = noteOf(access.resource);
            if (note != nullptr && !note->reason.empty() && access.resource != work.borrower.get() &&
                access.kind != Access::Kind::prepares && note != refreshed(work)) {
                fail(ErrorCode::spentResult,
                     "%s uses %s, which is spent: %s. Call makeAvailable again, or use memcpy "
                     "for an independent copy.",
                     work.operation->caption.text().c_str(), Resource::describe(access.resource).c_str(),
                     note->reason.c_str());
            }
        }
    }

    void commit(Work const& work) {
        Caption const& caption = work.operation->caption;
        if (Note* const note = refreshed(work)) {
            open_.erase(note->key);
            note->reason.clear();
            note->key = open_.insert(note->source, 0, ++serial_, note);
        }
        if (work.borrower) {
            forgetNote(*work.borrower);
        }
        for (Access const& access : work.accesses) {
            if (access.kind == Access::Kind::writes && access.box.bytes() != 0) {
                spend(access.box, caption, "wrote its source by another route",
                      work.copying != Copying::none ? ownLoan(work) : nullptr);
                // Where nothing is copied, this writes the source too.
                Note const* const note = noteOf(access.resource);
                if (note != nullptr && note != refreshed(work) && access.box.bytes() == note->source.bytes()) {
                    spend(note->source, caption, "wrote another result of its source", note);
                }
            }
        }
        if (work.loan == Loan::exclusive) {
            spend(work.lent->value, caption, "made its source available for writing again", nullptr);
        }
        if (work.borrower) {
            Ref<Note> const note = new Note;
            note->source = collapsed(work.lent->value);
            note->result = work.borrower->box;
            note->made = caption;
            note->key = open_.insert(note->source, 0, ++serial_, note);
            work.borrower->checkNote = note;
        }
    }

    void expire(Resource& result, Caption const& cause) {
        Ref<Note> const note = new Note;
        note->reason = format("it came from a coherent buffer, and %s has made a conflicting use of that since",
                              cause.text().c_str());
        result.checkNote = note;
        if (result.box.bytes() != 0) {
            spend(result.box, cause, "made a conflicting use of the coherent buffer behind it", nullptr);
        }
    }

    void forget(Resource const& resource) {
        forgetNote(resource);
        if (resource.owned && resource.box.bytes() != 0) { // its results are now plain buffers on every back end
            open_.visit(resource.box, [](Key const& /*key*/, Ref<Note> const& /*note*/) { return true; });
        }
    }

private:
    struct Note;
    using Key = typename Intervals<Ref<Note>>::Key;

    struct Note final : Counted {
        Box source;
        Box result;
        Caption made;
        Key key;
        std::string reason; // empty until it is spent
    };

    static Note* noteOf(Resource const* resource) {
        return resource != nullptr ? static_cast<Note*>(resource->checkNote.get()) : nullptr;
    }

    void forgetNote(Resource const& resource) {
        if (Note const* const note = noteOf(&resource); note != nullptr && note->key.high != 0) {
            open_.erase(note->key);
        }
    }

    /// The loan that `makeAvailable(queue, result, source)` brings up to date.
    static Note* refreshed(Work const& copy) {
        if (copy.copying != Copying::makesAvailable) {
            return nullptr;
        }
        Note* const note = noteOf(copy.accesses[0].resource);
        return note != nullptr && note->source == collapsed(copy.accesses[1].box) ? note : nullptr;
    }

    /// The loan that a copy hands back, wholly or in part, to where it came from.
    static Note const* ownLoan(Work const& copy) {
        Note const* const note = noteOf(copy.accesses[1].resource);
        if (note == nullptr || note->source.bytes() == 0) {
            return nullptr;
        }
        Index const offset = copy.accesses[1].box.data - note->result.data;
        Index const row = note->source.rowBytes;
        return note->source.row(offset / row) + offset % row == copy.accesses[0].box.data ? note : nullptr;
    }

    void spend(Box const& written, Caption const& cause, char const* how, Note const* spared) {
        List<Ref<Note>> spent;
        open_.visit(written, [&](Key const& /*key*/, Ref<Note> const& note) {
            bool const hit = note.get() != spared && detail::overlap(written, note->source);
            if (hit) {
                spent.push(note);
            }
            return hit;
        });
        for (Ref<Note> const& note : spent) {
            note->reason =
                format("it came from %s, and since then %s %s", note->made.text().c_str(), cause.text().c_str(), how);
            spend(note->result, cause, how, spared); // results of the result
        }
    }

    Intervals<Ref<Note>> open_;
    Serial serial_ = 0;
};

} // namespace ferry::detail::checked
FERRY_DETAIL_END_BOOKKEEPING
