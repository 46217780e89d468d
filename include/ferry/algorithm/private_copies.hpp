// Accumulators on a CPU: each thread adds up in a copy of its own, and a second loop adds the copies to the view.
#pragma once

#include <ferry/algorithm/accumulator.hpp>
#include <ferry/support/clock.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Nobody knows how often a kernel adds, so where its view is large it is timed with copies and without.
class Trials {
public:
    enum Way { withCopies, withAtomics };

    Way next() {
        Index const copies = least_[withCopies];
        Index const atomics = least_[withAtomics];
        Index const launch = ++launches_;
        if (launch <= 4) { // the first finds its pages untouched
            return launch == 3 ? withAtomics : withCopies;
        }
        // One timing may be unlucky, so a way that lost narrowly is tried again, ever more rarely.
        bool const retries = (launch & (launch - 1)) == 0 && greater(atomics, copies) < 3 * lesser(atomics, copies);
        return (atomics != 0 && atomics < copies) != retries ? withAtomics : withCopies;
    }

    void note(Way way, Nanoseconds took, Index calls) {
        Index const each = took * 1024 / calls + 1;
        least_[way] = least_[way] == 0 ? each : lesser<Index>(least_[way], each);
    }

private:
    Atomic<Index> launches_{0};
    Atomic<Index> least_[2]{};
};

/// For each power of two of the ratio of elements to calls.
template <class Loop>
inline constinit Trials trialsOf[12];

/// Which of `N` arguments get copies, and where those lie.
template <std::size_t N>
class CopyPlan {
public:
    template <class... Args>
    CopyPlan(DeviceProperties const& device, Index positions, std::span<Trials> known, Args const&... args)
        : threads(device.processors), calls(positions),
          room_(static_cast<Index>(device.memoryBytes / 16) / threads - Index{sizeof(int)}), known_(known) {
        std::size_t i = 0;
        ((offsets[i++] = place(args)), ...);
    }

    /// The copies of one thread follow each other, and the state of each such slot comes last.
    std::size_t bytes() const {
        return slotBytes == 0 ? 0 : static_cast<std::size_t>((slotBytes + Index{sizeof(int)}) * threads);
    }

    int threads;
    Index calls;
    Index slotBytes = 0;
    Index offsets[N]; // negative for an argument with no copies
    void* memory = nullptr;
    Trials* trials = nullptr;
    Trials::Way way = Trials::withCopies;

private:
    template <class T>
    Index place([[maybe_unused]] T const& argument) {
        if constexpr (isAccumulator<T>) {
            auto const& sums = AccumulatorAccess::sums(argument);
            Index const bytes =
                (ceilDiv(sums.size() * Index{sizeof *sums.data()}, 256) | 1) * 256; // not in one cache set
            if (threads > 1 && sums.size() != 0 && slotBytes + bytes <= room_ && pays(sums.size())) {
                return std::exchange(slotBytes, slotBytes + bytes);
            }
        }
        return -1;
    }

    bool pays(Index elements) {
        if (elements <= calls / 16 || elements / 64 >= calls) {
            return elements <= calls / 16;
        }
        if (trials == nullptr) {
            trials = &known_[static_cast<std::size_t>(
                63 - __builtin_clzll(static_cast<std::uint64_t>(elements * 16 / calls) | 1U))];
            way = trials->next();
        }
        return way == Trials::withCopies;
    }

    Index room_;
    std::span<Trials> known_;
};

/// A slot for the time of a piece of the loop. A thread that finds none, in a team larger than planned, uses atomics.
class SlotLease {
public:
    enum State { untouched, busy, used };

    FERRY_DETAIL_OUTLINE SlotLease(std::byte* memory, Index slotBytes, int* states, int count) {
        static thread_local int accustomed = 0; // its cache has that one
        for (int step = 0; step < count && slot == nullptr; ++step) {
            int const number = (accustomed + step) % count;
            if (int const before = __atomic_exchange_n(&states[number], int{busy}, __ATOMIC_ACQUIRE); before != busy) {
                accustomed = number;
                state_ = &states[number];
                slot = memory + number * slotBytes;
                if (before == untouched) {
                    std::memset(slot, 0, static_cast<std::size_t>(slotBytes));
                }
            }
        }
    }

    SlotLease(SlotLease const&) = delete;
    SlotLease& operator=(SlotLease const&) = delete;
    ~SlotLease() {
        if (state_ != nullptr) {
            __atomic_store_n(state_, int{used}, __ATOMIC_RELEASE);
        }
    }

    std::byte* slot = nullptr;

private:
    int* state_ = nullptr;
};

/// `argument` as the holder of `slot` has it. Where there is one thread, that adds to the view itself.
template <class T>
decltype(auto) inSlot(T const& argument, [[maybe_unused]] std::byte* slot, [[maybe_unused]] Index offset,
                      [[maybe_unused]] Sharing sharing) {
    if constexpr (isAccumulator<T>) {
        auto const& sums = AccumulatorAccess::sums(argument);
        return slot != nullptr && offset >= 0
                   ? AccumulatorAccess::over(
                         Span(reinterpret_cast<decltype(sums.data())>(slot + offset), sums.extent()),
                         Sharing::exclusive)
                   : AccumulatorAccess::over(sums, sharing);
    } else {
        return argument;
    }
}

/// `kernel` where the compiler knows that it needs no atomics. A loop with half the instructions has twice the cache
/// misses in flight.
template <int Rank, class Kernel>
struct WithoutAtomics {
    Kernel kernel;

    template <class... Args>
    FERRY_DETAIL_INLINE void operator()(Vec<Rank> const& position, Args const&... args) const {
        detail::callAt(kernel, position, detail::inSlot(args, nullptr, -1, Sharing::exclusive)...);
    }
};

template <class T, int Rank>
struct AddCopies {
    Span<T, Rank> sums;
    std::byte const* first;
    Index slotBytes;
    Span<int const> slots;

    void operator()(Vec<Rank> const& position) const {
        Index const number = detail::flatten(position, sums.extent());
        T total = sums[position];
        for (int const slot : slots) {
            detail::eachPart(total, reinterpret_cast<T const*>(first + slot * slotBytes)[number],
                             [](auto& sum, auto part) { sum = detail::combine<AtomicOp::add>(sum, part); });
        }
        sums[position] = total;
    }
};

/// `part(executor, first, last, args...)` does some of the `size` iterations.
template <class Executor, std::size_t N, class Part, std::size_t... I, class... Args>
void runInCopies(backend::Target const& target, CopyPlan<N> const& plan, Index size, Part const& part,
                 std::index_sequence<I...> /*all*/, Args const&... args) {
    Nanoseconds const start = plan.trials != nullptr ? now() : 0;
    auto* const memory = static_cast<std::byte*>(plan.memory);
    int const slots = memory != nullptr ? plan.threads : 0;
    int* const states = reinterpret_cast<int*>(memory + slots * plan.slotBytes);
    for (int slot = 0; slot < slots; ++slot) {
        states[slot] = SlotLease::untouched;
    }
    Sharing const sharing = plan.threads == 1 ? Sharing::exclusive : Sharing::shared;
    auto const body = [&](Index first, Index last) {
        SlotLease const lease(memory, plan.slotBytes, states, slots);
        part(Executor{}, first, last, detail::inSlot(args, lease.slot, plan.offsets[I], sharing)...);
    };
    plan.threads == 1 ? body(0, size)
                      : target.driver.parallelFor(size, backend::Loop(body, detail::costOf<decltype(body)>(size)));

    int used = 0;
    for (int slot = 0; slot < slots; ++slot) { // the states become the list of those in use
        if (states[slot] == SlotLease::used) {
            states[used++] = slot;
        }
    }
    auto const handIn = [&]<class T>([[maybe_unused]] T const& argument, [[maybe_unused]] Index offset) {
        if constexpr (isAccumulator<T>) {
            if (auto const& sums = AccumulatorAccess::sums(argument); used != 0 && offset >= 0) {
                using Sums = std::remove_cvref_t<decltype(sums)>;
                Executor::forEach(target, sums.extent(),
                                  AddCopies<typename Sums::Element, Sums::rank>{
                                      sums, memory + offset, plan.slotBytes, {states, used}});
            }
        }
    };
    (handIn(args, plan.offsets[I]), ...);
    if (plan.trials != nullptr) {
        plan.trials->note(plan.way, now() - start, plan.calls);
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
