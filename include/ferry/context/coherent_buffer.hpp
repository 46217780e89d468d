// Buffers that know where their valid copies are.
#pragma once

#include <ferry/context/uses.hpp>
#include <ferry/memory/mode.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {

/// A device of any accelerator, by name and number.
struct DeviceId {
    std::string_view accelerator; ///< `Acc::name`.
    int native = 0;               ///< `Device::native()`, which is also its position in `devices<Acc>()`.

    /// Whether both name the same device.
    bool operator==(DeviceId const&) const = default;
};

namespace detail {
/// Sized at once, since a vector that can grow takes much longer to compile.
inline std::vector<DeviceId> idsOf(List<backend::Driver*> const& drivers) {
    std::vector<DeviceId> ids(drivers.size());
    for (std::size_t i = 0; i < drivers.size(); ++i) {
        ids[i] = {drivers[i]->accelerator(), drivers[i]->index()};
    }
    return ids;
}

/// The driver whose memory `device` uses.
template <class Acc>
backend::Driver& memoryOf(Device<Acc> const& device) {
    return Acc::usesHostMemory ? hostDriver() : Internals::of(device);
}
} // namespace detail

/// Memory with a copy on each device that uses it. Made by a `Context`, and passed as `readOnly(buffer)`,
/// `readWrite(buffer)` or `overwrite(buffer)`.
template <class T, int Rank = 1>
class CoherentBuffer {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
                  "ferry: the elements of a coherent buffer must be trivially copyable, and not const");

public:
    /// Empty. Using it is an `Error`.
    CoherentBuffer() = default;

    /// The number of elements in each dimension.
    Vec<Rank> extent() const { return state_ ? extent_ : Vec<Rank>{}; }
    /// The number of elements.
    Index size() const { return extent().product(); }
    /// The name that errors give the buffer.
    std::string label() const { return state_ ? state_->label : std::string(); }

    /// The devices whose copies are valid once all that is enqueued has run. All CPUs are the one device `"host"`.
    std::vector<DeviceId> validCopies() const { return detail::idsOf(internals().validDevices.list()); }

    /// Whether a use on `device` would need no migration.
    template <Accelerator Acc>
    bool validOn(Device<Acc> const& device) const {
        bool valid = false;
        for (backend::Driver const* driver : internals().validDevices.list()) {
            valid = valid || driver == &detail::memoryOf(device);
        }
        return valid;
    }

    /// Starts the migration that a read on `device` would need, after the latest write. Does not block.
    template <Accelerator Acc>
    void prefetch(Device<Acc> const& device, detail::Location where = detail::Location::current()) const {
        detail::Coherence<>::Found const copy = internals().copyOn(detail::memoryOf(device), "prefetch");
        detail::Unlocked unlocked;
        unlocked.repeat([&] {
            detail::Lock const lock(state_->mutex);
            return state_->prefetch(copy.number, {"prefetch", where}, unlocked);
        });
    }

    /// Ends the buffer for all its handles: waits for its uses, brings the latest contents back to adopted memory,
    /// and frees the copies. Throws an error of that work that no wait has thrown.
    void release(detail::Location where = detail::Location::current()) const {
        detail::Coherence<>& state = internals();
        detail::Coherence<>::Remains remains;
        detail::Unlocked unlocked;
        unlocked.repeat([&] {
            detail::Lock const lock(state.mutex);
            return state.finish(remains, {"release", where}, unlocked);
        });
        for (auto const& marker : remains.markers) {
            marker->await();
        }
        for (auto const& marker : remains.markers) {
            if (marker->failure && !marker->failure->collected()) {
                marker->failure->rethrow();
            }
        }
    }

private:
    friend detail::Internals;
    CoherentBuffer(detail::Internals /*key*/, detail::Ref<detail::Coherence<>> state, Vec<Rank> const& extent)
        : state_(std::move(state)), extent_(extent) {}

    detail::Coherence<>& internals() const {
        if (!state_) {
            detail::fail(ErrorCode::invalidArgument, "the coherent buffer is empty; get one from a Context");
        }
        return *state_;
    }

    detail::Ref<detail::Coherence<>> state_;
    Vec<Rank> extent_;
};

namespace detail {
template <class T, int Rank>
Span<T, Rank> spanOfBox(Box const& box, Vec<Rank> const& extent) {
    Vec<Rank> strides = Vec<Rank>::all(1);
    for (int d = 0; d + 1 < Rank; ++d) {
        strides[d] = box.stride[d] / static_cast<Index>(sizeof(T));
    }
    return {reinterpret_cast<T*>(box.data), extent, strides};
}
} // namespace detail

/// A coherent buffer with its mode, as an argument. Kernels get it as a `Span<T, Rank>`.
template <class T, int Rank>
class CoherentUse : public detail::Deferred {
public:
    /// The element type, const for `readOnly`.
    using Element = T;
    /// The number of dimensions.
    static constexpr int rank = Rank;

    /// The number of elements in each dimension.
    Vec<Rank> extent() const { return buffer_.extent(); }

    /// \cond
    detail::Bound<T, Rank> bind(detail::Submission& submission, backend::Driver& driver) const {
        auto const copy = detail::CoherentUses<>::add(submission, detail::Internals::of(buffer_), driver, reads_,
                                                      !std::is_const_v<T>);
        return {detail::spanOfBox<T>(copy.box, extent()), copy.memory};
    }
    /// \endcond

private:
    friend detail::Internals;
    CoherentUse(detail::Internals /*key*/, CoherentBuffer<std::remove_const_t<T>, Rank> buffer, bool reads)
        : buffer_(std::move(buffer)), reads_(reads) {}

    CoherentBuffer<std::remove_const_t<T>, Rank> buffer_;
    bool reads_;
};

/// The copy of `src` on `device`, up to date in the order of `queue`. It serves that queue until the next use of
/// `src` that conflicts with `mode`.
template <Accelerator Acc, Accelerator Target, class T, int Rank, bool Reads = true, bool Writes = true>
DeviceBuffer<std::conditional_t<Writes, T, T const>, Rank, Target>
makeAvailable(Queue<Acc> const& queue, Device<Target> const& device, CoherentBuffer<T, Rank> const& src,
              Mode<Reads, Writes> /*mode*/ = {}, detail::Location where = detail::Location::current()) {
    detail::Submission submission(detail::Internals::of(queue), "makeAvailable", where);
    detail::Coherence<>& state = detail::Internals::of(src);
    detail::CoherentUses<>::refuseCapture(submission, state);
    detail::Coherence<>::Found const copy = state.copyOn(detail::memoryOf(device), "makeAvailable");
    DeviceBuffer<std::conditional_t<Writes, T, T const>, Rank, Target> result;
    detail::Unlocked unlocked;
    unlocked.repeat([&] {
        detail::Lock const lock(state.mutex);
        state.requireOpen("makeAvailable");
        if (!state.before(submission.queue, copy.number, Reads, Writes, submission.caption, unlocked)) {
            return false;
        }
        state.after(submission.queue, copy.number, Writes, {}, unlocked);
        result = detail::fromBound<decltype(result)>(detail::Bound<T, Rank>{
            detail::spanOfBox<T>(copy.box, src.extent()), state.lend(submission.queue, copy.number, Writes, unlocked)});
        return true;
    });
    submission.queue.afterEnqueue();
    return result;
}

/// The same for the device of `queue`.
template <Accelerator Acc, class T, int Rank, bool Reads = true, bool Writes = true>
DeviceBuffer<std::conditional_t<Writes, T, T const>, Rank, Acc>
makeAvailable(Queue<Acc> const& queue, CoherentBuffer<T, Rank> const& src, Mode<Reads, Writes> mode = {},
              detail::Location where = detail::Location::current()) {
    return ferry::makeAvailable(queue, queue.device(), src, mode, where);
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING
