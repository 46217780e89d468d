// Checked's observer of all queues, and the devices whose memory it watches.
#pragma once

#include <ferry/backend/checked/guarded.hpp>
#include <ferry/backend/checked/loans.hpp>
#include <ferry/backend/checked/memory_map.hpp>
#include <ferry/backend/checked/races.hpp>
#include <ferry/backend/checked/settings.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::checked {

template <class Tick = Ticket>
class FERRY_DETAIL_SHARED Inspector final : public Observer {
public:
    void closed(Timeline timeline, backend::Driver& driver) override {
        Lock const lock(mutex_);
        races_.close(timeline);
        if (driver.observer != nullptr && --checkedQueues == 0) {
            races_ = {}; // other queues go unobserved from here on, so their records would never be cleared
            ShadowMemory<Tick>::release();
        }
    }

    void check(Timeline timeline, backend::Driver& driver, Work const& work) override {
        Lock const lock(mutex_);
        loans_.check(work);
        races_.check(timeline, driver, work);
        for (Access const& access : work.accesses) {
            if (access.kind == Access::Kind::reads && access.resource != nullptr && !access.resource->written &&
                !writes(work, *access.resource)) {
                fail(ErrorCode::uninitialisedRead,
                     "%s reads %s, which nothing has written. Fill it, copy to it or write it in a kernel first.",
                     work.operation->caption.text().c_str(), Resource::describe(access.resource).c_str());
            }
        }
    }

    void checkRaces(Timeline timeline, backend::Driver& driver, Work const& work) override {
        Lock const lock(mutex_);
        races_.check(timeline, driver, work);
    }

    void commit(Timeline timeline, backend::Driver& driver, Ticket ticket, Work const& work) override {
        Lock const lock(mutex_);
        races_.commit(timeline, driver, ticket, work);
        if (!ofCapture_) {
            for (Access const& access : work.accesses) {
                Box const source = Loans<Tick>::sourceBehind(access);
                if (source.bytes() != 0 && Configuration::current().racesWithSource) {
                    races_.commitUseOfResult(timeline, driver, ticket, work, source);
                }
            }
            loans_.commit(work);
        }
    }

    Ref<Counted> stamp(Timeline timeline, Ticket ticket) override {
        Lock const lock(mutex_);
        return new Stamp(races_.stamp(timeline, ticket));
    }

    void waitsFor(Timeline timeline, Counted const& stamp) override {
        Lock const lock(mutex_);
        races_.waitsFor(timeline, static_cast<Stamp const&>(stamp).value);
    }

    void hostSaw(Counted const& stamp) override {
        Lock const lock(mutex_);
        races_.hostSaw(static_cast<Stamp const&>(stamp).value);
    }

    void hostSaw(Timeline timeline, Ticket ticket) override {
        Lock const lock(mutex_);
        races_.hostSaw(timeline, ticket);
    }

    void forget(Resource const& resource) override {
        Lock const lock(mutex_);
        loans_.forget(resource);
        if (!resource.nameless && resource.box.bytes() != 0) {
            immortal<MemoryMap<Tick>>().erase(resource.box, &resource);
        }
        if (resource.owned && resource.box.bytes() != 0) {
            races_.forget(resource.box);
        }
    }

    void expire(Resource& result, Caption const& cause) override {
        Lock const lock(mutex_);
        loans_.expire(result, cause);
    }

    Ref<Observer> forCapture() override {
        auto* const nested = new Inspector;
        nested->ofCapture_ = true;
        return nested;
    }

    Ref<Operation> guarded(Work const& work) override {
        bool any = false;
        for (Access const& access : work.accesses) {
            any = any || (access.resource != nullptr && access.resource->place.driver != nullptr &&
                          access.resource->place.driver->observer != nullptr);
        }
        return any && work.operation->caption.runsUserCode() ? new Guarded<Tick>(work) : work.operation;
    }

    Word arm(Resource& resource, AnyVec const& extent, std::size_t elementBytes, std::size_t alignment) override {
        Ref<Layout> const layout = new Layout(extent, elementBytes, Poison::markOfBuffer(++allocations_), alignment);
        resource.checkedLayout = layout;
        writeGuards(resource.box);
        immortal<MemoryMap<Tick>>().add(resource, true);
        return layout->poison;
    }

    void poison(Box const& box, Word pattern) override {
        writePoison(box.data, box.rowBytes, pattern != 0 ? pattern : Poison::pattern(Poison::ofFreed, 8));
    }

    void learn(Resource const& resource) override {
        if (resource.box.bytes() != 0) {
            immortal<MemoryMap<Tick>>().add(resource, false);
        }
    }

    void freed(Box const& box) override { immortal<MemoryMap<Tick>>().erase(box, nullptr); }

    void allocating(backend::Driver& driver, Index bytes) override {
        auto& configuration = immortal<Configuration>();
        Lock const lock(configuration.mutex);
        if (Index& countdown = configuration.settings.failingAllocation; countdown > 0 && --countdown == 0) {
            fail(ErrorCode::outOfMemory, "allocate: out of memory for %lld bytes on %s, as failingAllocation asked",
                 static_cast<long long>(bytes), driver.title());
        }
    }

private:
    using Stamp = Kept<typename Races<Tick>::Clock>;

    static bool writes(Work const& work, Resource const& resource) {
        bool found = false;
        for (Access const& access : work.accesses) {
            found = found || (access.resource == &resource && access.kind == Access::Kind::writes);
        }
        return found;
    }

    Mutex mutex_{locks::inspector};
    Races<Tick> races_;
    Loans<Tick> loans_;
    Atomic<unsigned> allocations_{0};
    bool ofCapture_ = false;
};

class FERRY_DETAIL_SHARED CheckedDriver final : public backend::Driver {
public:
    CheckedDriver(int number, Observer& inspector) : Driver("checked", number) {
        observer = &inspector;
        properties.name = stringOf("simulated discrete device");
        properties.maxSharedBytes = 227 * 1024;
        properties.maxImageSide = {131072, 65536, 16384};
        resize(0);
    }

    void resize(std::size_t bytes) {
        properties.memoryBytes = bytes != 0 ? bytes : hostDriver().properties.memoryBytes / 2;
    }

    void* allocate(MemoryKind kind, std::size_t bytes) override {
        std::size_t const counted = kind == MemoryKind::device ? bytes : 0;
        void* const memory =
            used_.fetchAdd(counted) + counted <= properties.memoryBytes ? hostDriver().allocate(kind, bytes) : nullptr;
        if (memory == nullptr) {
            used_ -= counted;
        }
        return memory;
    }

    void free(MemoryKind kind, void* memory, std::size_t bytes) noexcept override {
        used_ -= kind == MemoryKind::device ? bytes : 0;
        observer->freed(boxOf(memory, static_cast<Index>(bytes)));
        hostDriver().free(kind, memory, bytes);
    }

    bool reaches(Driver& /*peer*/) override { return Configuration::current().peerAccess; }

private:
    Atomic<std::size_t> used_{0};
};

template <class Tick = Ticket>
struct FERRY_DETAIL_SHARED Machine {
    Machine() {
        for (int i = 0; i < maxDevices; ++i) {
            drivers[i] = new CheckedDriver(i, inspector);
        }
        installedObserver = &inspector;
    }

    Inspector<Tick> inspector;
    backend::Driver* drivers[maxDevices]{};
};

/// All `maxDevices` of them.
template <class Deferred>
backend::Driver* const* allDrivers() {
    return immortal<Machine<Deferred>>().drivers;
}

template <class Deferred>
void resizeDevices(std::size_t bytes) {
    for (backend::Driver* const driver : immortal<Machine<Deferred>>().drivers) {
        static_cast<CheckedDriver*>(driver)->resize(bytes);
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::checked
FERRY_DETAIL_END_BOOKKEEPING
