// The copies of a coherent buffer: their memory, and what the program is told about which are valid.
#pragma once

#include <ferry/context/members.hpp>
#include <ferry/memory/allocate.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

struct Copy {
    backend::Driver* driver = nullptr; // the host's for all CPUs
    AllocationHandle memory;
    Box box;
    bool valid = false;
    Ref<Marker> arrival{};   // of the migration that made it valid
    Prerequisites awaited{}; // by that migration
};

/// The devices with valid copies, behind a lock of their own: the buffer's may be held by a launch that waits for the
/// host task which asks.
class ValidDevices {
public:
    FERRY_DETAIL_OUTLINE List<backend::Driver*> list() {
        List<backend::Driver*> result;
        Lock const lock(mutex_);
        for (backend::Driver* driver : drivers_) {
            result.push(driver);
        }
        return result;
    }

    FERRY_DETAIL_OUTLINE void set(List<Copy> const& copies) {
        Lock const lock(mutex_);
        clear();
        for (Copy const& copy : copies) {
            if (copy.valid) {
                drivers_.push(copy.driver);
            }
        }
    }

    FERRY_DETAIL_OUTLINE void setOnly(Copy const& copy) {
        Lock const lock(mutex_);
        clear();
        drivers_.push(copy.driver);
    }

private:
    void clear() {
        while (!drivers_.empty()) {
            drivers_.popFront();
        }
    }

    Mutex mutex_{locks::leaf};
    List<backend::Driver*> drivers_;
};

/// The number of the copy on `driver`, or `copies.size()`.
inline std::size_t findCopy(List<Copy> const& copies, backend::Driver const& driver) {
    std::size_t i = 0;
    while (i < copies.size() && copies[i].driver != &driver) {
        ++i;
    }
    return i;
}

/// Whether data goes from one to the other by way of the host's copy.
inline bool throughHost(Members const& members, backend::Driver const& from, backend::Driver const& to) {
    return &from != &hostDriver() && &to != &hostDriver() && !(members.contains(from) && members.contains(to));
}

/// Whose copy has to be allocated next so that `driver` has one, and a way to all others.
inline backend::Driver& nextToAllocate(List<Copy> const& copies, Members const& members, backend::Driver& driver) {
    for (Copy const& copy : copies) {
        if (throughHost(members, *copy.driver, driver) && findCopy(copies, hostDriver()) == copies.size()) {
            return hostDriver();
        }
    }
    return driver;
}

/// The valid copy that is quickest to reach `target`, or `copies.size()` where nothing was ever written.
inline std::size_t bestSource(List<Copy> const& copies, Members const& members, backend::Driver& target) {
    std::size_t best = copies.size();
    int bestMerit = 0;
    for (std::size_t i = 0; i < copies.size(); ++i) {
        backend::Driver& source = *copies[i].driver;
        bool const peers = members.contains(source) && members.contains(target) &&
                           source.accelerator() == target.accelerator() && target.reaches(source);
        int const merit = !copies[i].valid ? 0 : peers ? 3 : &source == &hostDriver() ? 2 : 1;
        if (merit > bestMerit) {
            best = i;
            bestMerit = merit;
        }
    }
    return best;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
