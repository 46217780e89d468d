// Finds reads of memory that nothing wrote, by the poison that they carry into what a kernel writes.
#pragma once

#include <ferry/backend/checked/arguments.hpp>
#include <ferry/backend/checked/shadow.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::checked {

template <class Deferred = Ticket>
class UnwrittenReads {
    using Memory = Argument<Deferred>;

public:
    UnwrittenReads(Caption const& caption, List<Memory> const& arguments, bool hasShared = false)
        : caption_(caption), arguments_(arguments), hasShared_(hasShared) {}

    void beforeAtomic(Memory const& memory, void const* place, std::size_t bytes) const {
        if (memory.layout && checked::holdsPoison(place, static_cast<Index>(bytes), memory.layout->poison)) {
            fail(ErrorCode::uninitialisedRead, "%s does an atomic on %s, which nothing has written. Fill it first.",
                 caption_.text().c_str(), memory.name(place).c_str());
        }
    }

    /// A NaN is proof. An integer may be near some poison by chance, so it counts only where that is less likely than
    /// one in a million.
    void inspect(Memory const& output, Shadow<Deferred> const& shadow) const {
        struct Tally {
            Index count = 0;
            Index distance = INT64_MAX;
            std::byte const* nearest = nullptr;
        };
        Tally tallies[Poison::marks / 2];
        Index const changed = shadow.visitSuspects([&](Index offset, std::uint32_t bits) {
            if (endsDouble(output, shadow.addressOf(offset))) {
                return;
            }
            if (unsigned const mark = Poison::computedFrom(bits); mark % 2 != 0) {
                report(mark, output, shadow.addressOf(offset), Proof::sure);
            } else if (unsigned const near = Poison::near(bits); near % 2 != 0) {
                std::byte const* const place = shadow.addressOf(offset);
                Index const difference = Index{bits} - Poison::single(near);
                Index const distance = greater(difference, -difference);
                Tally& tally = tallies[near / 2];
                if ((distance != 0 || isCopy(near, output, place)) && !beginsDouble(near, output, place)) {
                    ++tally.count;
                    tally.nearest = distance < tally.distance ? place : tally.nearest;
                    tally.distance = lesser(distance, tally.distance);
                }
            }
        });
        for (unsigned mark = 1; mark < Poison::marks; mark += 2) {
            if (Tally const& tally = tallies[mark / 2];
                tally.count != 0 && (tally.count >= lesser(changed, 3 + changed / 1024) ||
                                     changed * tally.distance < 2048 || upperHalfIsLeft(mark, output, tally.nearest))) {
                report(mark, output, tally.nearest, Proof::likely);
            }
        }
    }

private:
    enum class Proof { sure, likely };

    /// Whether `place` may be the lower half of an ordinary double. Those bits are random, and a smooth or symmetric
    /// field repeats them, so no count of them proves anything.
    static bool endsDouble(Memory const& output, std::byte const* place) {
        if (!output.layout || output.layout->poison != Poison::pattern(output.layout->mark, 8) ||
            output.elementBytes() % 8 != 0 || reinterpret_cast<std::uintptr_t>(place) % 8 != 0) {
            return false;
        }
        Word const exponent = *reinterpret_cast<LooseWord const*>(place) >> 52U & 0x7FFU;
        return exponent >= 0x010 && exponent < 0x7F0; // neither poison nor a small integer is in the upper half
    }

    /// Whether `place` is the upper half of what may be a double above 10^306. The buffer's own poison looks otherwise
    /// there; that of others is believed only while they still hold some.
    static bool beginsDouble(unsigned mark, Memory const& output, std::byte const* place) {
        return output.layout && output.layout->poison == Poison::pattern(mark, 8) &&
               reinterpret_cast<std::uintptr_t>(place) % 8 == 4;
    }

    /// A struct may be copied with its padding, or with a member that is not set, but not with nothing else.
    static bool isCopy(unsigned mark, Memory const& output, std::byte const* place) {
        return output.layout && output.layout->mark != mark && output.elementBytes() >= 4 &&
               (checked::holdsPoison(output.elementAt(place), output.elementBytes(), Poison::pattern(mark, 4)) ||
                checked::holdsPoison(output.elementAt(place), output.elementBytes(), Poison::pattern(mark, 8)));
    }

    static bool upperHalfIsLeft(unsigned mark, Memory const& output, std::byte const* place) {
        return output.elementBytes() == 8 &&
               checked::holdsPoison(output.elementAt(place) + 4, 4, Poison::pattern(mark, 8));
    }

    /// Does nothing where no memory of the launch can have been the source.
    void report(unsigned mark, Memory const& output, std::byte const* place, Proof proof) const {
        std::string source = hasShared_ && mark == Poison::ofShared ? format("shared memory") : std::string();
        if (output.layout && output.layout->mark == mark && (output.hadPoison || proof == Proof::sure)) {
            source = format("a part of %s", output.description.c_str());
        }
        for (Memory const& argument : arguments_) {
            if (argument.layout && argument.layout->mark == mark && argument.whole != output.whole) {
                if (std::byte const* const first = argument.firstUnwritten()) {
                    source = format("%s, or a later one", argument.name(first).c_str());
                } else if (proof == Proof::sure && source.empty()) {
                    source = format("a part of %s", argument.description.c_str());
                }
            }
        }
        if (!source.empty()) {
            fail(ErrorCode::uninitialisedRead, "%s reads %s, which nothing has written, and the poison reaches %s. %s",
                 caption_.text().c_str(), source.c_str(), output.name(place).c_str(),
                 mark == Poison::ofShared ? "Write it first, and sync() before another item reads it."
                                          : "Fill it, copy to it or write it in a kernel first.");
        }
    }

    Caption const& caption_;
    List<Memory> const& arguments_;
    bool hasShared_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::checked
FERRY_DETAIL_END_BOOKKEEPING
