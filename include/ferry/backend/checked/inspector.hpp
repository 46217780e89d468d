// Checked's observer of all queues, and the devices whose memory it watches.
#pragma once

#include <ferry/backend/checked/loans.hpp>
#include <ferry/backend/checked/races.hpp>
#include <ferry/backend/checked/settings.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::detail::checked {

template <class Tick = Ticket>
class FERRY_DETAIL_SHARED Inspector final : public Observer {
public:
    void closed(Timeline timeline, backend::Driver& driver) override {
        Lock const lock(mutex_);
        races_.close(timeline);
        if (driver.observer != nullptr && --checkedQueues == 0) {
            races_ = {}; // other queues go unobserved from here on, so their records would never be cleared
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
        Ref<Guarded> wrapper;
        for (Access const& access : work.accesses) {
            if (work.operation->caption.runsUserCode() && access.kind == Access::Kind::writes &&
                access.resource != nullptr && access.resource->guarded) {
                if (!wrapper) {
                    wrapper = new Guarded(work.operation);
                }
                wrapper->buffers.push({access.resource->box, Resource::describe(access.resource)});
            }
        }
        return wrapper ? Ref<Operation>(wrapper) : work.operation;
    }

    void arm(Box const& box) override { writeGuards(box); }
    void poison(Box const& box) override { std::memset(box.data, poisonByte, static_cast<std::size_t>(box.rowBytes)); }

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

    static void writeGuards(Box const& box) {
        std::memset(box.data - guardBytes, guardByte, guardBytes);
        std::memset(box.data + box.rowBytes, guardByte, guardBytes);
    }

    struct Guarded final : Operation {
        explicit Guarded(Ref<Operation> operation) : inner(std::move(operation)) {
            hostStep = inner->hostStep;
            caption = inner->caption;
        }

        void run(backend::Target const& target) override {
            inner->run(target);
            for (auto const& [box, description] : buffers) {
                for (Index i = 0; i < guardBytes; ++i) {
                    bool const past = box.data[box.rowBytes + i] != std::byte{guardByte};
                    if (past || box.data[-1 - i] != std::byte{guardByte}) {
                        writeGuards(box);
                        fail(ErrorCode::outOfBounds,
                             "%s wrote %s %s, at byte %lld of %lld. Compare its extent with the buffer's; "
                             "FERRY_CHECK_BOUNDS names the index.",
                             caption.text().c_str(), past ? "past the end of" : "before the start of",
                             description.c_str(), static_cast<long long>(past ? box.rowBytes + i : -1 - i),
                             static_cast<long long>(box.rowBytes));
                    }
                }
            }
        }

        Ref<Operation> inner;
        struct Described {
            Box box;
            std::string description;
        };
        List<Described> buffers;
    };

    Mutex mutex_{locks::inspector};
    Races<Tick> races_;
    Loans<Tick> loans_;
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

} // namespace ferry::detail::checked
FERRY_DETAIL_END_BOOKKEEPING
