// Random programs over several queues and accelerators, against a sequential model.
#include "support/support.hpp"

namespace test {
namespace {

struct AddToBox {
    FERRY_FN void operator()(Vec<2> at, Span<int, 2> box, int amount) const { box[at] += amount; }
};

/// Queues 0 and 1 are of `Acc` and queue 2 is Serial. The program puts in exactly the waits that its own model of
/// order, a set of earlier operations for each queue, says that it needs.
template <class Acc>
class Program {
public:
    Program(unsigned seed, int omittedWait) : random_(seed), omitted_(omittedWait) {
        for (std::size_t slot = 0; slot < slots; ++slot) {
            renew(slot, 0);
        }
    }

    void step() {
        auto const queue = static_cast<std::size_t>(between(random_, 0, 2));
        Vec const extent{between(random_, 1, side), between(random_, 1, side)};
        Region const to = randomRegion(extent);
        Region const from = randomRegion(extent);
        int const value = static_cast<int>(between(random_, 1, 99));
        Index const choice = between(random_, 0, 9);
        if (choice == 0) {
            renew(to.slot, queue % 2);
        } else if (choice < 3) {
            access(queue, {{to, true}});
            on(queue, to, [&](auto const& q, auto const& view) { ferry::fill(q, view, value); });
            each(to, [&](Vec<2> at) { cell(to, at) = value; });
        } else if (choice < 6) {
            std::size_t const runner = to.slot < onDevice ? queue % 2 : 2;
            access(runner, {{to, true}});
            if (runner == 2) {
                ferry::forEach(cpu_, extent, AddToBox{}, host_[to.slot].subView(to.offset, extent), value);
            } else {
                ferry::forEach(queues_[runner], extent, AddToBox{}, device_[to.slot].subView(to.offset, extent), value);
            }
            each(to, [&](Vec<2> at) { cell(to, at) += value; });
        } else if (!meet(to, from)) {
            access(queue, {{to, true}, {from, false}});
            on(queue, to, [&](auto const& q, auto const& dst) {
                this->on(queue, from, [&](auto const& /*same*/, auto const& src) { ferry::memcpy(q, dst, src); });
            });
            each(to, [&](Vec<2> at) { cell(to, at) = cell(from, at); });
        }
    }

    bool matchesModel() {
        cpu_.wait();
        queues_[1].wait();
        bool equal = true;
        for (std::size_t slot = 0; slot < slots; ++slot) {
            equal = equal && model_[slot] == (slot < onDevice ? contents(queues_[0], device_[slot])
                                                              : contents(queues_[0], host_[slot]));
        }
        return equal;
    }

    int waits = 0;

private:
    static constexpr std::size_t slots = 4;
    static constexpr std::size_t onDevice = 2;
    static constexpr Index side = 6;

    struct Region {
        std::size_t slot;
        Vec<2> offset;
        Vec<2> extent;
    };
    struct Touch {
        Region region;
        bool writes;
        std::size_t queue = 0;
        int number = 0;
    };

    Region randomRegion(Vec<2> extent) {
        return {static_cast<std::size_t>(between(random_, 0, slots - 1)),
                {between(random_, 0, side - extent[0]), between(random_, 0, side - extent[1])},
                extent};
    }

    static bool meet(Region const& a, Region const& b) {
        auto const along = [&](int d) {
            return a.offset[d] < b.offset[d] + b.extent[d] && b.offset[d] < a.offset[d] + a.extent[d];
        };
        return a.slot == b.slot && along(0) && along(1);
    }

    int& cell(Region const& region, Vec<2> at) {
        return model_[region.slot][(region.offset[0] + at[0]) * side + region.offset[1] + at[1]];
    }

    template <class F>
    static void each(Region const& region, F const& f) {
        for (Index n = 0; n < region.extent.product(); ++n) {
            f(Vec{n / region.extent[1], n % region.extent[1]});
        }
    }

    template <class F>
    void on(std::size_t queue, Region const& region, F const& f) {
        auto const with = [&](auto const& view) { queue == 2 ? f(cpu_, view) : f(queues_[queue], view); };
        region.slot < onDevice ? with(device_[region.slot].subView(region.offset, region.extent))
                               : with(host_[region.slot].subView(region.offset, region.extent));
    }

    void access(std::size_t queue, std::vector<Touch> const& touches) {
        std::vector<std::size_t> needed;
        for (Touch const& now : touches) {
            for (Touch const& earlier : history_) {
                if ((now.writes || earlier.writes) && meet(now.region, earlier.region) &&
                    known_[queue][earlier.queue] < earlier.number &&
                    std::find(needed.begin(), needed.end(), earlier.queue) == needed.end()) {
                    needed.push_back(earlier.queue);
                }
            }
        }
        // Where two are needed, one may imply the other, so only a lone wait is sure to be missed.
        if (needed.size() == 1 && waits++ == omitted_) {
            needed.clear();
        }
        for (std::size_t const other : needed) {
            ferry::join(any(queue), {any(other)});
            for (std::size_t third = 0; third < 3; ++third) {
                known_[queue][third] = std::max(known_[queue][third], known_[other][third]);
            }
        }
        ++known_[queue][queue];
        for (Touch const& touch : touches) {
            history_.push_back({touch.region, touch.writes, queue, known_[queue][queue]});
        }
    }

    ferry::AnyQueue any(std::size_t queue) const {
        return queue == 2 ? ferry::AnyQueue(cpu_) : ferry::AnyQueue(queues_[queue]);
    }

    /// Drops a buffer, whatever is pending on it, and allocates another.
    void renew(std::size_t slot, std::size_t queue) {
        std::erase_if(history_, [&](Touch const& touch) { return touch.region.slot == slot; });
        Region const whole{slot, {}, {side, side}};
        if (slot < onDevice) {
            device_[slot] = {};
            device_[slot] = ferry::allocate<int>(queues_[queue], whole.extent, "random");
        } else {
            host_[slot] = {};
            host_[slot] = slot == onDevice
                              ? ferry::allocate<int, ferry::HostMemory>(queues_[queue], whole.extent, "random")
                              : ferry::allocate<int, ferry::PinnedMemory<Acc>>(queues_[queue], whole.extent, "random");
        }
        access(queue, {{whole, true}});
        on(queue, whole, [](auto const& q, auto const& view) { ferry::fill(q, view, 0); });
        model_[slot].assign(side * side, 0);
    }

    std::mt19937 random_;
    int omitted_;
    ferry::Queue<Acc> queues_[2];
    ferry::Queue<ferry::Serial> cpu_;
    ferry::DeviceBuffer<int, 2, Acc> device_[slots];
    ferry::HostBuffer<int, 2> host_[slots];
    std::vector<int> model_[slots];
    std::vector<Touch> history_;
    int known_[3][3] = {};
};

ACCELERATOR_TEST("random programs match a sequential model", "[runtime]") {
    for (unsigned seed = 0; seed < 25; ++seed) {
        CAPTURE(seed);
        Program<Acc> program(seed, -1);
        for (int i = 0; i < 200; ++i) {
            program.step();
        }
        REQUIRE(program.matchesModel());
    }
}

#if !FERRY_DETAIL_GPU && !FERRY_DETAIL_SYCL && !defined(FERRY_TEST_SIMULATED)
TEST_CASE("Checked reports a random program that lacks one wait", "[checked]") {
    for (unsigned seed = 0; seed < 100; ++seed) {
        CAPTURE(seed);
        int const omitted = static_cast<int>(seed % 25);
        Program<ferry::Checked> program(seed, omitted);
        REQUIRE_REFUSED(while (program.waits <= omitted) { program.step(); }, race, "'random'");
        REQUIRE(program.waits == omitted + 1);
    }
}
#endif

} // namespace
} // namespace test
