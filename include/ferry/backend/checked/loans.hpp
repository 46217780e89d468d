// Finds uses of a makeAvailable result that would differ between a back end that copies and one that does not.
#pragma once

#include <ferry/backend/checked/intervals.hpp>
#include <ferry/backend/checked/settings.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::checked {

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
        for (std::size_t side = 0; side < 2 && work.copying == Copying::plain && !work.borrower; ++side) {
            Box const source = sourceBehind(work.accesses[side]);
            if (source.bytes() != 0 && detail::overlap(source, work.accesses[1 - side].box) &&
                Configuration::current().copiesOntoSource) {
                fail(ErrorCode::invalidArgument,
                     "%s copies between %s and its own source, which overlap where %s copies nothing, as on a CPU. "
                     "Call makeAvailable(queue, dst, src) instead.",
                     work.operation->caption.text().c_str(), Resource::describe(work.accesses[side].resource).c_str(),
                     noteOf(work.accesses[side].resource)->made.text().c_str());
            }
        }
    }

    /// What `access` would touch if its memory had not been copied. Empty where it is no copy, or that is not known.
    static Box sourceBehind(Access const& access) {
        Note const* const note = noteOf(access.resource);
        return note != nullptr && note->open && !note->inPlace && access.kind != Access::Kind::prepares
                   ? note->inSource(access.box)
                   : Box{};
    }

    void commit(Work const& work) {
        Caption const& caption = work.operation->caption;
        if (Note* const note = refreshed(work)) {
            open_.erase(note->key);
            note->reason.clear();
            reopen(*note);
        }
        if (work.borrower) {
            forgetNote(*work.borrower);
        }
        for (Access const& access : work.accesses) {
            Note const* const note = noteOf(access.resource);
            if (access.kind != Access::Kind::writes || access.box.bytes() == 0) {
                continue;
            }
            if (note != nullptr && note->inPlace) {
                if (note != refreshed(work)) {
                    spend(access.box, caption, "wrote another result of its source", note, ownLoan(work));
                }
            } else {
                spend(access.box, caption, "wrote its source by another route", ownLoan(work));
                // Where nothing is copied, this writes the source too.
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
            note->inPlace = work.borrower->sameAsSource;
            reopen(*note);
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
        Note const* const own = noteOf(&resource);
        bool const passesOn = own != nullptr && own->open && Configuration::current().spentThroughDropped;
        forgetNote(resource);
        if (!resource.owned || resource.box.bytes() == 0) {
            return;
        }
        // Its results now stand for its own source, or else are plain buffers on every back end.
        for (Ref<Note> const& note : close(resource.box, nullptr, nullptr)) {
            if (Box const source = passesOn ? own->inSource(note->source) : Box{};
                source.bytes() != 0 && !note->inPlace) {
                note->source = source;
                reopen(*note);
            }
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
        bool open = false;  // it is in `open_`
        bool inPlace = false;

        Box inSource(Box part) const {
            if (source.rank != 0 || source.bytes() != result.bytes()) {
                return collapsed(part) == result ? source : Box{};
            }
            part.data = source.data + (part.data - result.data);
            return part;
        }
    };

    static Note* noteOf(Resource const* resource) {
        return resource != nullptr ? static_cast<Note*>(resource->checkNote.get()) : nullptr;
    }

    void forgetNote(Resource const& resource) {
        if (Note* const note = noteOf(&resource); note != nullptr && detail::exchange(note->open, false)) {
            open_.erase(note->key);
        }
    }

    void reopen(Note& note) {
        note.open = true;
        note.key = open_.insert(note.source, 0, ++serial_, &note);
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
        Note const* const note = copy.copying != Copying::none ? noteOf(copy.accesses[1].resource) : nullptr;
        if (note == nullptr || note->source.bytes() == 0) {
            return nullptr;
        }
        if (note->inPlace) {
            return copy.accesses[0].box.data == copy.accesses[1].box.data ? note : nullptr;
        }
        Index const offset = copy.accesses[1].box.data - note->result.data;
        Index const row = note->source.rowBytes;
        return note->source.row(offset / row) + offset % row == copy.accesses[0].box.data ? note : nullptr;
    }

    /// Takes out the loans of `source`, but for two.
    List<Ref<Note>> close(Box const& source, Note const* spared, Note const* alsoSpared) {
        List<Ref<Note>> closed;
        open_.visit(source, [&](Key const& /*key*/, Ref<Note> const& note) {
            note->open = note.get() == spared || note.get() == alsoSpared || !detail::overlap(source, note->source);
            if (!note->open) {
                closed.push(note);
            }
            return !note->open;
        });
        return closed;
    }

    void spend(Box const& written, Caption const& cause, char const* how, Note const* spared,
               Note const* alsoSpared = nullptr) {
        for (Ref<Note> const& note : close(written, spared, alsoSpared)) {
            note->reason =
                format("it came from %s, and since then %s %s", note->made.text().c_str(), cause.text().c_str(), how);
            if (!note->inPlace) {
                spend(note->result, cause, how, spared); // results of the result
            }
        }
    }

    Intervals<Ref<Note>> open_;
    Serial serial_ = 0;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::checked
FERRY_DETAIL_END_BOOKKEEPING
