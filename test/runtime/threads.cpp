// Random programs on many threads, each against a sequential model of its own. With --soak they run for that long.
#include "support/support.hpp"
#include "support/watchdog.hpp"

#include <deque>

namespace test {
namespace {

using Words = std::vector<unsigned>;

/// No two of these commute, so that any wrong order shows.
struct Stir {
    FERRY_FN void operator()(Index i, Span<unsigned> words, unsigned key) const {
        words[i] = words[i] * 3 + key + static_cast<unsigned>(i);
    }
};

struct Blend {
    FERRY_FN void operator()(Index i, Span<unsigned> to, Span<unsigned const> from) const {
        to[i] = to[i] * 5 + from[i];
    }
};

void stirAll(Span<unsigned> words, unsigned key) {
    for (Index i = 0; i < words.size(); ++i) {
        Stir{}(i, words, key);
    }
}

void stirModel(Words& words, unsigned key) {
    stirAll({words.data(), static_cast<Index>(words.size())}, key);
}

void blendModel(Words& to, Words const& from) {
    std::transform(to.begin(), to.end(), from.begin(), to.begin(), [](unsigned a, unsigned b) { return a * 5 + b; });
}

/// What all threads use: a private and a shared queue with a counter each, and a coherent counter.
template <class Acc>
struct Commons {
    Commons() {
        ferry::fill(cpu, ferry::overwrite(total), 0);
        for (std::size_t i = 0; i < 2; ++i) {
            counters[i] = upload(queues[i], std::vector<int>{0});
            // Loses what another thread adds between its steps.
            increments[i] = ferry::capture(queues[i], [&] {
                auto const copy = ferry::allocate<int>(queues[i], 1);
                ferry::memcpy(queues[i], copy, counters[i]);
                ferry::hostTask(queues[i], [] {});
                ferry::forEach(queues[i], 1, AddConstant{}, copy, 1);
                ferry::memcpy(queues[i], counters[i], copy);
            });
        }
        queues[1].native();
    }

    ferry::Queue<Acc> queues[2];
    ferry::Queue<ferry::Serial> cpu;
    ferry::Context context{ferry::devices<Acc>().front(), ferry::host};
    ferry::CoherentBuffer<int> total = context.allocate<int>(1, "total");
    ferry::DeviceBuffer<int, 1, Acc> counters[2];
    ferry::Graph<Acc> increments[2];
    std::atomic<int> expectedTotal{0};
    std::atomic<int> expectedCounts[2]{};
};

/// One thread's program. Queues 0 and 1 are its own, and 2 and 3 are the common ones. It throws at a wrong result.
template <class Acc>
class Actor {
public:
    Actor(Commons<Acc>& commons, unsigned seed, Index size)
        : commons_(commons), random_(seed), size_(size), queues_{{}, {}, commons.queues[0], commons.queues[1]},
          coherent_(commons.context.template allocate<unsigned>(size, "own")), coherentModel_(words(0)) {
        ferry::fill(commons.cpu, ferry::overwrite(coherent_), 0U);
        for (Slot& slot : slots_) {
            renew(slot, 0, 1);
        }
    }

    void step() {
        std::size_t const q = pick(4);
        std::size_t const first = pick(3);
        Slot& a = slots_[first];
        Slot& b = slots_[(first + 1 + pick(2)) % 3];
        auto const key = static_cast<unsigned>(random_());
        switch (pick(16)) {
        case 0:
            return renew(a, q, key);
        case 1:
            return replaceQueue(q % 2);
        case 2:
            return onHost(a, q, key);
        case 3:
            return download(a, q);
        case 4:
            return withBorrowed(a, q, key);
        case 5:
            return replayNew(a, b, q, key);
        case 6:
            return withCoherent(a, q, key);
        case 7:
            return addToCommons(q);
        case 8:
            return key % 4 == 0 ? exhaustMemory(q) : addToCommons(q);
        case 9:
            return key % 4 == 0 ? verify() : download(a, q);
        case 10:
            return stir(a, q, key, key % 64 == 0 && size_ < 1000 ? 1500 : 3);
        case 11:
            return stirNatively(a, q, key);
        case 12:
            return ferry::memcpy(queues_[q], use(a, q), Words(a.model = words(key)));
        case 13:
            a.model = b.model;
            return ferry::memcpy(queues_[q], use(a, q), use(b, q));
        default:
            ferry::forEach(queues_[q], size_, Blend{}, use(a, q), ferry::readOnly(use(b, q)));
            blendModel(a.model, b.model);
        }
    }

    void finish() {
        withCoherent(slots_[0], 0, 0);
        for (Slot& slot : slots_) {
            download(slot, 0);
        }
        verify();
    }

private:
    using Buffer = ferry::DeviceBuffer<unsigned, 1, Acc>;

    struct Slot {
        Buffer buffer;
        Words model;
        std::size_t queue = 0; // of its last use
    };
    struct Download {
        Words arrived;
        Words expected;
        ferry::Event<Acc> done;
    };

    std::size_t pick(Index count) { return static_cast<std::size_t>(between(random_, 0, count - 1)); }
    Words words(unsigned value) const { return Words(static_cast<std::size_t>(size_), value); }

    static void expect(bool right, char const* what) {
        if (!right) {
            throw std::logic_error(what);
        }
    }

    /// The buffer, with queue `q` ordered after its last use.
    Buffer const& use(Slot& slot, std::size_t q) {
        if (std::size_t const last = std::exchange(slot.queue, q); last != q) {
            queues_[q].waitFor(queues_[last].record());
        }
        return slot.buffer;
    }

    void stir(Slot& slot, std::size_t q, unsigned key, int times) {
        for (int i = 0; i < times; ++i) {
            ferry::forEach(queues_[q], size_, Stir{}, use(slot, q), key);
            stirModel(slot.model, key);
        }
    }

    /// A call of the application's on the stream itself. The kernel after it keeps the buffer alive.
    void stirNatively(Slot& slot, std::size_t q, unsigned key) {
        if constexpr (isSimulated<Acc>) {
            if (q != 2 && !bareStreams<Acc>()) {
                Span<unsigned> const span = use(slot, q).span();
                Acc::stream(queues_[q].native()).enqueue([span, key] { stirAll(span, key); });
                stirModel(slot.model, key);
            }
        }
        stir(slot, q, key, 1);
    }

    /// Drops a buffer, whatever is pending on it.
    void renew(Slot& slot, std::size_t q, unsigned key) {
        slot = {key % 3 == 0 ? ferry::allocate<unsigned>(queues_[q].device(), size_, "slot")
                             : ferry::allocate<unsigned>(queues_[q], size_, "slot"),
                words(key), q};
        ferry::fill(queues_[q], slot.buffer, key);
    }

    /// The old queue's last handle goes here, or perhaps inside its own work.
    void replaceQueue(std::size_t q) {
        ferry::Queue<Acc> const fresh = pick(6) == 0 ? ferry::Queue<Acc>{{}, ferry::blocking} : ferry::Queue<Acc>{};
        if (pick(2) == 0) {
            fresh.native();
        }
        fresh.waitFor(queues_[q].record());
        if (pick(2) == 0) {
            ferry::hostTask(queues_[q], [self = queues_[q]] {});
        }
        queues_[q] = fresh;
    }

    void onHost(Slot& slot, std::size_t q, unsigned key) {
        ferry::HostBuffer<unsigned, 1> const staged =
            key % 2 == 0 ? ferry::allocate<unsigned, ferry::HostMemory>(queues_[q], size_)
                         : ferry::allocate<unsigned, ferry::PinnedMemory<Acc>>(queues_[q], size_);
        ferry::memcpy(queues_[q], staged, use(slot, q));
        ferry::hostTask(queues_[q], [key](Span<unsigned> all) { stirAll(all, key); }, staged);
        ferry::memcpy(queues_[q], slot.buffer, staged);
        stirModel(slot.model, key);
    }

    void download(Slot& slot, std::size_t q) {
        Download& copy = downloads_.emplace_back(Download{words(0), slot.model, {}});
        ferry::memcpy(queues_[q], copy.arrived, use(slot, q));
        copy.done = queues_[q].record();
    }

    void verify() {
        for (; !downloads_.empty(); downloads_.pop_front()) {
            downloads_.front().done.wait();
            expect(downloads_.front().arrived == downloads_.front().expected, "a download differs from the model");
        }
    }

    void withBorrowed(Slot& slot, std::size_t q, unsigned key) {
        Words lent = words(key);
        Words expected = lent;
        {
            auto const borrowed = ferry::borrow(lent);
            auto const available = ferry::makeAvailable(queues_[q], borrowed);
            ferry::forEach(queues_[q], size_, Blend{}, available, ferry::readOnly(use(slot, q)));
            ferry::makeAvailable(queues_[q], borrowed, available);
        }
        blendModel(expected, slot.model);
        expect(lent == expected, "borrowed memory came back wrong");
    }

    /// Captures on its own queues, with a temporary, a fork and perhaps a host step, and replays on any.
    void replayNew(Slot& a, Slot& b, std::size_t q, unsigned key) {
        auto const graph = ferry::capture(queues_[0], [&] {
            auto const temporary = ferry::allocate<unsigned>(queues_[0], size_, "temporary");
            ferry::fork(queues_[0], {queues_[1]});
            ferry::memcpy(queues_[1], temporary, b.buffer);
            ferry::forEach(queues_[0], size_, Stir{}, a.buffer, key);
            ferry::join(queues_[0], {queues_[1]});
            if (key % 2 == 0) {
                ferry::hostTask(queues_[0], [] {});
            }
            ferry::forEach(queues_[0], size_, Blend{}, a.buffer, ferry::readOnly(temporary));
        });
        for (std::size_t left = 1 + pick(3); left > 0; --left, q = pick(4)) {
            use(a, q);
            use(b, q);
            ferry::replay(queues_[q], graph);
            stirModel(a.model, key);
            blendModel(a.model, b.model);
        }
    }

    void withCoherent(Slot& slot, std::size_t q, unsigned key) {
        if (key % 2 == 0) {
            ferry::forEach(commons_.cpu, size_, Stir{}, ferry::readWrite(coherent_), key);
        } else {
            ferry::forEach(queues_[pick(4)], size_, Stir{}, ferry::readWrite(coherent_), key);
        }
        stirModel(coherentModel_, key);
        ferry::forEach(queues_[q], size_, Blend{}, use(slot, q), ferry::readOnly(coherent_));
        blendModel(slot.model, coherentModel_);
    }

    void addToCommons(std::size_t q) {
        std::size_t const i = q % 2;
        std::size_t const way = pick(4);
        (way < 2 ? commons_.expectedTotal : commons_.expectedCounts[i]).fetch_add(1, std::memory_order_relaxed);
        switch (way) {
        case 0:
            return ferry::forEach(queues_[q], 1, AddConstant{}, ferry::readWrite(commons_.total), 1);
        case 1:
            return ferry::forEach(commons_.cpu, 1, AddConstant{}, ferry::readWrite(commons_.total), 1);
        case 2:
            return ferry::forEach(commons_.queues[i], 1, AddConstant{}, commons_.counters[i], 1);
        default:
            return ferry::replay(commons_.queues[i], commons_.increments[i]);
        }
    }

    /// Asks thrice for more than a third of the device, or for far too much where memory is overcommitted. Two such
    /// buffers leave room for all the small ones.
    void exhaustMemory(std::size_t q) {
        auto const memory = static_cast<Index>(queues_[q].device().properties().memoryBytes);
        std::vector<ferry::DeviceBuffer<char, 1, Acc>> large;
        try {
            while (large.size() < 3) {
                large.push_back(ferry::allocate<char>(queues_[q], onStreams<Acc> ? memory / 20 * 7 : Index{1} << 50));
                ferry::fill(queues_[q], large.back().subView(0, 64), 'x');
            }
        } catch (ferry::Error const& error) {
            expect(error.code() == ErrorCode::outOfMemory, error.what());
        }
        expect(large.size() < 3, "more was allocated than the device has");
    }

    Commons<Acc>& commons_;
    std::mt19937 random_;
    Index size_;
    std::deque<Download> downloads_; // outlives the queues that write it
    ferry::Queue<Acc> queues_[4];
    Slot slots_[3];
    ferry::CoherentBuffer<unsigned> coherent_;
    Words coherentModel_;
};

template <class Acc>
void runActors(unsigned round, unsigned threadCount, Index size) {
    Watchdog watchdog("round " + std::to_string(round) + " of the random programs on many threads");
    Commons<Acc> commons;
    std::vector<std::string> faults(threadCount);
    std::vector<std::thread> threads;
    threads.reserve(threadCount);
    for (unsigned number = 0; number < threadCount; ++number) {
        threads.emplace_back([&, number] {
            try {
                Actor<Acc> actor(commons, round * threadCount + number, size);
                for (int i = 0; i < 200; ++i) {
                    actor.step();
                    watchdog.progress();
                }
                actor.finish();
            } catch (std::exception const& error) {
                faults[number] = error.what();
            }
        });
    }
    for (std::thread& thread : threads) {
        thread.join();
    }
    REQUIRE(faults == std::vector<std::string>(threadCount));
    auto const total = ferry::makeAvailable(commons.cpu, commons.total, ferry::readOnly);
    REQUIRE(contents(commons.cpu, total)[0] == commons.expectedTotal.load());
    for (std::size_t i = 0; i < 2; ++i) {
        REQUIRE(contents(commons.queues[i], commons.counters[i])[0] == commons.expectedCounts[i].load());
    }
}

ACCELERATOR_TEST("random programs on many threads match their models", "[runtime][soak]") {
    bool const soaks = options().soakSeconds > 0;
    auto const end = std::chrono::steady_clock::now() + std::chrono::seconds(options().soakSeconds);
    for (unsigned round = 0; soaks ? std::chrono::steady_clock::now() < end : round < 3; ++round) {
        CAPTURE(round);
        runActors<Acc>(round, soaks ? 16 : 4, round % 8 == 7 && !smallOnly() ? 300'000 : 16);
    }
}

} // namespace
} // namespace test
