// Whose memory an address is.
#pragma once

#include <ferry/backend/checked/intervals.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::checked {

template <class Deferred = Ticket>
class FERRY_DETAIL_SHARED MemoryMap {
public:
    /// Memory of Checked's stays known, with its guard bytes, until `erase`. Other memory ends with `resource`.
    void add(Resource const& resource, bool allocated) {
        Index const margin = allocated ? Observer::guardBytes : 0;
        Box const& box = resource.box;
        Box range = boxOf(box.data - (reinterpret_cast<std::uintptr_t>(box.data) - box.low()) - margin,
                          static_cast<Index>(box.high() - box.low()) + greater<Index>(2 * margin, 1));
        Lock const lock(mutex_);
        known_.visit(range, [&](Key const& key, Entry const& entry) {
            bool const reused = allocated && entry.resource == nullptr && key.low == range.low();
            range.rowBytes = greater(range.rowBytes, reused ? static_cast<Index>(key.high - key.low) : 0);
            return reused;
        });
        known_.insert(range, 0, ++serial_,
                      {resource.place, Resource::describe(&resource), allocated ? nullptr : &resource});
    }

    /// What was added for `resource`, or with null what was allocated in `box`.
    void erase(Box const& box, Resource const* resource) {
        Lock const lock(mutex_);
        known_.visit(box, [&](Key const& /*key*/, Entry const& entry) { return entry.resource == resource; });
    }

    /// Whose memory `address` is, if a kernel on `device` cannot use it, and else nothing. The program's code and
    /// constants count only with `constants`.
    std::string outOfReach(backend::Driver& device, void const* address, bool constants) {
        List<Entry> found;
        {
            Lock const lock(mutex_);
            known_.visit(boxOf(address, 1), [&](Key const& /*key*/, Entry const& entry) {
                found.push(entry);
                return false;
            });
        }
        for (Entry const& entry : found) {
            if (detail::reaches(device, false, entry.place)) {
                return {};
            }
        }
        if (found.empty()) {
            return format("%s", askSystem(reinterpret_cast<std::uintptr_t>(address), constants));
        }
        MemoryKind const kind = found.back().place.kind;
        return format("%s (%s)",
                      kind == MemoryKind::device   ? "the memory of another device, with no peer access"
                      : kind == MemoryKind::pinned ? "pinned host memory"
                                                   : "host memory",
                      found.back().description.c_str());
    }

private:
    struct Entry {
        Place place;
        std::string description;
        Resource const* resource; // only compared
    };
    using Key = typename Intervals<Entry>::Key;

    char const* askSystem(std::uintptr_t address, bool constants) {
        auto const page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
        Lock const lock(mutex_);
        if ((!constants && constantPages_.contains(address / page)) ||
            msync(reinterpret_cast<void*>(address - address % page), 1, MS_ASYNC) != 0) { // NOLINT(*-no-int-to-ptr)
            return "";
        }
        std::FILE* const maps = std::fopen("/proc/self/maps", "re");
        if (maps == nullptr) {
            return constants ? "host memory" : "";
        }
        unsigned long low = 0;
        unsigned long high = 0;
        char rights[5]{};
        // NOLINTNEXTLINE(cert-err34-c)
        while (high <= address && std::fscanf(maps, "%lx-%lx %4s%*[^\n]", &low, &high, rights) == 3) {
        }
        (void)std::fclose(maps);
        if (rights[1] != 'w' && !constants) {
            constantPages_[address / page] = true;
            return "";
        }
        auto const frame = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
        return low <= frame && frame < address ? "the host's stack" : "host memory";
    }

    Mutex mutex_{locks::leaf};
    Intervals<Entry> known_;
    Map<std::uintptr_t, bool> constantPages_;
    std::uint64_t serial_ = 0;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::checked
FERRY_DETAIL_END_BOOKKEEPING
