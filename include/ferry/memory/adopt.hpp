// Buffers over memory that was allocated elsewhere.
#pragma once

#include <ferry/contract/pointers.hpp>
#include <ferry/memory/allocate.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {

/// Who frees what is adopted, and optionally when it is ready: the type of `keep` and `transfer`.
template <bool Transfers>
struct Ownership {
    /// The same, and queued work on what is adopted waits for `event`.
    template <Accelerator Acc>
    Ownership after(Event<Acc> const& event) const {
        return {&detail::Internals::of(event)};
    }

    /// \cond
    detail::Ref<detail::Marker> ready;
    /// \endcond
};

/// The type of `keep`.
using KeepOwnership = Ownership<false>;
/// The type of `transfer`.
using TransferOwnership = Ownership<true>;

/// The caller goes on owning it. The last handle waits for the work that uses it, and frees nothing.
inline KeepOwnership const keep{};
/// ferry owns it from now on, and frees it once, after the work that uses it. Dropping does not block.
inline TransferOwnership const transfer{};

namespace detail {

/// Stands for the call that fits the kind of memory.
struct DefaultDeleter {};

inline char const* nameOf(MemoryKind kind) {
    constexpr char const* names[] = {"ordinary host", "device", "pinned", "mapped", "managed"};
    return names[static_cast<int>(kind)];
}

/// Throws unless `box` is memory of the kind and device of `place`. Returns where it really is.
FERRY_DETAIL_OUTLINE inline Place verifyPointer(Place const& place, backend::Driver& asked, Box const& box) {
    backend::Driver* const judge = asked.hasStreams()               ? &asked
                                   : place.kind == MemoryKind::host ? someInspectingDevice.load()
                                                                    : nullptr;
    if (judge == nullptr || box.data == nullptr) {
        return {};
    }
    PointerInspector* const inspector = judge->streams->pointerInspector();
    if (inspector == nullptr) {
        return place;
    }
    PointerFacts const facts = inspector->inspect(box.data);
    if (box.bytes() == 0) { // any pointer will do, but it may have to be freed
        return facts.kind == MemoryKind::host ? Place{} : Place{judge, facts.kind};
    }
    bool const fits = place.kind == MemoryKind::host
                          ? facts.kind != MemoryKind::device
                          : facts.kind == (place.kind == MemoryKind::mapped ? MemoryKind::pinned : place.kind);
    if (!fits) {
        fail(ErrorCode::invalidArgument,
             "adopt: %p is %s memory%s, and not %s memory; name its space, as in adopt<Space>",
             static_cast<void*>(box.data), nameOf(facts.kind),
             facts.kind == MemoryKind::host && facts.ownContextOnly ? " or of another context" : "",
             nameOf(place.kind));
    }
    if (facts.kind == MemoryKind::device && facts.device != asked.index()) {
        fail(ErrorCode::wrongDevice, "adopt: %p is on device %d, and not on %s", static_cast<void*>(box.data),
             facts.device, asked.title());
    }
    bool const overruns = facts.end != 0 && box.high() > facts.end;
    if (facts.kind == MemoryKind::pinned && place.kind == MemoryKind::host && overruns) {
        return {}; // somebody has registered its first pages
    }
    if (!facts.sameAddress && place.kind == MemoryKind::mapped) {
        fail(ErrorCode::invalidArgument, "adopt: kernels on %s know %p by another address; adopt it as pinned memory",
             asked.title(), static_cast<void*>(box.data));
    }
    if (overruns) {
        fail(ErrorCode::outOfBounds, "adopt: the extent reaches %llu bytes past the allocation at %p",
             static_cast<unsigned long long>(box.high() - facts.end), static_cast<void*>(box.data));
    }
    return facts.kind == MemoryKind::host || !facts.sameAddress ? Place{} : Place{judge, facts.kind};
}

/// Runs `freeing` when the memory is idle: at once on a CPU, and on a GPU when that holds nobody up.
class ForeignStorage final : public Storage {
public:
    ForeignStorage(backend::Driver& driver, Ref<Counted> freeing, Index bytes, FreedBy by)
        : driver_(driver), bytes_(static_cast<std::size_t>(bytes)), freeing_(std::move(freeing)), by_(by) {}
    ~ForeignStorage() override {
        if (driver_.hasStreams()) {
            freeWhenQuiet(driver_, std::move(freeing_), bytes_, by_);
        }
    }

private:
    backend::Driver& driver_;
    std::size_t bytes_;
    Ref<Counted> freeing_;
    FreedBy by_;
};

template <class Result, class Acc, template <class, int> class AnySpan, class T, int Rank, bool Transfers,
          class Deleter>
Result adoptSpan(Device<Acc> const& device, AnySpan<T, Rank> const& span, Ownership<Transfers> const& ownership,
                 Deleter deleter) {
    Place const named = detail::placeOf<typename Result::Where, Acc>(Internals::of(device));
    Box const box = detail::boxOf(span);
    Place const real =
        detail::verifyPointer(named, named.kind == MemoryKind::host ? Internals::of(device) : *named.driver, box);
    // Copies of pinned memory may be done by kernels, so what those cannot address is copied as ordinary memory.
    Place const place = named.kind == MemoryKind::pinned && box.bytes() != 0 ? real : named;
    if (place.driver->hasStreams()) {
        place.driver->streams->noticeReset();
    }
    Ref<Allocation> const allocation = Transfers ? new Allocation(box, place, {}) : borrowedAllocation(box, place);
    if (ownership.ready) {
        ownership.ready->refuseCapture("adopt");
        allocation->ready = ownership.ready;
        allocation->awaited = [](Sequencer& queue, Resource& self) {
            auto& marker = static_cast<Marker&>(*static_cast<Allocation&>(self).ready);
            if (!marker.queue->completed(marker.ticket) || marker.failure || activeObserver() != nullptr) {
                waitFor(static_cast<QueueState&>(queue), marker, Passing::uncollected);
            }
        };
    }
    if constexpr (Transfers) {
        detail::beforeNewMemory(real);
        auto freeing = [real, opening = real.driver->opening.load(), pointer = span.data(),
                        call = std::move(deleter)]() mutable noexcept {
            if constexpr (std::same_as<Deleter, DefaultDeleter>) {
                (void)call;
                real.driver->freeUnlessReset(opening, real.kind, const_cast<std::remove_const_t<T>*>(pointer), 0);
            } else {
                (void)opening;
                try {
                    call(pointer);
                } catch (...) {
                    Failure const printed(real.driver->title());
                }
            }
        };
        allocation->storage =
            new ForeignStorage(*real.driver, detail::atRelease(std::move(freeing)),
                               box.bytes() == 0 ? 0 : static_cast<Index>(box.high() - box.low()),
                               std::same_as<Deleter, DefaultDeleter> ? FreedBy::ferry : FreedBy::deleter);
    }
    detail::announce(*allocation);
    return Internals::make<Result>(span, allocation.get());
}

template <class D, class T, bool Transfers>
concept DeleterFor = std::same_as<D, DefaultDeleter> || (Transfers && std::invocable<D&, T*>);

} // namespace detail

/// A buffer over dense memory of `Space`, by default `DeviceMemory<Acc>`. With `transfer` it is freed by
/// `deleter(pointer)`, or else by `cudaFree`, `cudaFreeHost`, their HIP twins, `sycl::free`, `zeMemFree` or
/// `std::free`, as fits. Throws `Error`, and takes nothing over, for a pointer that is null, misaligned, of another
/// kind or device, or too short.
template <MemorySpace Space = detail::DefaultSpace, Accelerator Acc, class T, Extent E, bool Transfers,
          detail::DeleterFor<T, Transfers> Deleter = detail::DefaultDeleter>
Buffer<T, detail::rankOf<E>, detail::SpaceOr<Space, Acc>> adopt(Device<Acc> const& device, T* pointer, E const& extent,
                                                                Ownership<Transfers> const& ownership,
                                                                Deleter deleter = {}) {
    return detail::adoptSpan<Buffer<T, detail::rankOf<E>, detail::SpaceOr<Space, Acc>>>(
        device, detail::checkedSpan<T, detail::rankOf<E>>("adopt", pointer, extent, nullptr), ownership,
        std::move(deleter));
}

/// The same for pitched memory. `strides` are in elements, and the last one is 1.
template <MemorySpace Space = detail::DefaultSpace, Accelerator Acc, class T, Extent E, bool Transfers,
          detail::DeleterFor<T, Transfers> Deleter = detail::DefaultDeleter>
Buffer<T, detail::rankOf<E>, detail::SpaceOr<Space, Acc>>
adopt(Device<Acc> const& device, T* pointer, E const& extent,
      std::type_identity_t<Vec<detail::rankOf<E>>> const& strides, Ownership<Transfers> const& ownership,
      Deleter deleter = {}) {
    return detail::adoptSpan<Buffer<T, detail::rankOf<E>, detail::SpaceOr<Space, Acc>>>(
        device, detail::checkedSpan<T, detail::rankOf<E>>("adopt", pointer, extent, &strides), ownership,
        std::move(deleter));
}

/// Dense memory with an extent in braces.
template <MemorySpace Space = detail::DefaultSpace, Accelerator Acc, class T, int N, bool Transfers,
          detail::DeleterFor<T, Transfers> Deleter = detail::DefaultDeleter>
Buffer<T, N, detail::SpaceOr<Space, Acc>> adopt(Device<Acc> const& device, T* pointer, detail::Braces<N> const& extent,
                                                Ownership<Transfers> const& ownership, Deleter deleter = {}) {
    return ferry::adopt<Space>(device, pointer, detail::vecOf(extent), ownership, std::move(deleter));
}

/// Pitched memory with an extent in braces.
template <MemorySpace Space = detail::DefaultSpace, Accelerator Acc, class T, int N, bool Transfers,
          detail::DeleterFor<T, Transfers> Deleter = detail::DefaultDeleter>
Buffer<T, N, detail::SpaceOr<Space, Acc>> adopt(Device<Acc> const& device, T* pointer, detail::Braces<N> const& extent,
                                                std::type_identity_t<Vec<N>> const& strides,
                                                Ownership<Transfers> const& ownership, Deleter deleter = {}) {
    return ferry::adopt<Space>(device, pointer, detail::vecOf(extent), strides, ownership, std::move(deleter));
}

/// The same for memory with any `strides`, such as a column-major array.
template <MemorySpace Space = detail::DefaultSpace, Accelerator Acc, class T, Extent E, bool Transfers,
          detail::DeleterFor<T, Transfers> Deleter = detail::DefaultDeleter>
StridedBuffer<T, detail::rankOf<E>, detail::SpaceOr<Space, Acc>>
adoptStrided(Device<Acc> const& device, T* pointer, E const& extent,
             std::type_identity_t<Vec<detail::rankOf<E>>> const& strides, Ownership<Transfers> const& ownership,
             Deleter deleter = {}) {
    auto const span = detail::checkedStridedSpan<T, detail::rankOf<E>>("adoptStrided", pointer, extent, strides);
    return detail::adoptSpan<StridedBuffer<T, detail::rankOf<E>, detail::SpaceOr<Space, Acc>>>(device, span, ownership,
                                                                                               std::move(deleter));
}

/// Strided memory with an extent in braces.
template <MemorySpace Space = detail::DefaultSpace, Accelerator Acc, class T, int N, bool Transfers,
          detail::DeleterFor<T, Transfers> Deleter = detail::DefaultDeleter>
StridedBuffer<T, N, detail::SpaceOr<Space, Acc>>
adoptStrided(Device<Acc> const& device, T* pointer, detail::Braces<N> const& extent,
             std::type_identity_t<Vec<N>> const& strides, Ownership<Transfers> const& ownership, Deleter deleter = {}) {
    return ferry::adoptStrided<Space>(device, pointer, detail::vecOf(extent), strides, ownership, std::move(deleter));
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
