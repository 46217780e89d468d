// Mistakes that would show only sometimes, and only on a GPU, with what Checked says of each.
#include "support.hpp"

using Queue = ferry::Queue<ferry::Checked>;
using ferry::Index;

struct Increment {
    FERRY_FN void operator()(Index i, ferry::Span<int> out, ferry::Span<int const> in) const { out[i] = in[i] + 1; }
};

// "race on 'field' on checked:0: fill at ... writes it ..., and forEach 'Increment' at ... reads it on another queue"
void forgetsAnEvent(Queue const& queue) {
    Queue const other;
    auto const field = ferry::allocate<int>(queue, 100, "field");
    ferry::fill(queue, field, 1);
    ferry::forEach(other, 100, Increment{}, ferry::allocate<int>(other, 100), ferry::readOnly(field));
}

// "makeAvailable at ... uses 'even' on checked:0, which is spent: ... wrote its source by another route"
void handsBackSwappedBuffers(Queue const& queue) {
    std::vector<int> a(100);
    std::vector<int> b(100);
    auto now = ferry::makeAvailable(queue, ferry::borrow(a, "even"));
    auto next = ferry::makeAvailable(queue, ferry::borrow(b, "odd"));
    ferry::forEach(queue, 100, Increment{}, next, now);
    std::swap(now, next);
    ferry::makeAvailable(queue, a, now);
    ferry::makeAvailable(queue, b, next);
}

// "forEach 'Increment' at ... reads 'fresh' on checked:0, which nothing has written"
void readsFreshMemory(Queue const& queue) {
    auto const fresh = ferry::allocate<int>(queue, 100, "fresh");
    ferry::forEach(queue, 100, Increment{}, ferry::allocate<int>(queue, 100), ferry::readOnly(fresh));
}

// "forEach 'Increment' at ... wrote past the end of 'short' on checked:0, at byte 400 of 400"
void runsOneTooFar(Queue const& queue) {
    ferry::forEach(queue, 101, Increment{}, ferry::allocate<int>(queue, 100, "short"),
                   ferry::makeAvailable(queue, std::vector<int>(101)));
}

struct SyncsInALoop {
    using Items = ferry::Shape<64>;
    void operator()(auto const& block) const {
        block.forEach(20, [&](Index /*i*/) { block.sync(); });
    }
};

// "the items of a block took different paths: some reached ..., and others the end of the kernel"
void syncsInALoop(Queue const& queue) {
    ferry::launch(queue, 1, SyncsInALoop{});
}

// "forEach '...' at ... loses an update: two of its positions change element 0 of 'sum'"
void losesAnUpdate(Queue const& queue) {
    auto const sum = ferry::allocate<int>(queue, 1, "sum");
    ferry::fill(queue, sum, 0);
    ferry::forEach(queue, 100, [](Index /*i*/, ferry::Span<int> to) { to[0] += 1; }, sum);
}

// "forEach '...' at ... does an atomic on element 0 of 'counter' on checked:0, which nothing has written"
void neverSetsACounter(Queue const& queue) {
    ferry::forEach(
        queue, 100, [](Index /*i*/, ferry::Span<int> to) { ferry::atomicAdd(to[0], 1); },
        ferry::allocate<int>(queue, 1, "counter"));
}

// "forEach '...' at ... is given the host's stack, which checked:0 cannot reach"
void capturesByReference(Queue const& queue) {
    int value = 1;
    ferry::forEach(queue, 100, [&](Index i, ferry::Span<int> to) { to[i] = value; }, ferry::allocate<int>(queue, 100));
}

// "memcpy at ... copies between 'values' on checked:0 and its own source"
void handsBackWithMemcpy(Queue const& queue) {
    std::vector<int> values(100);
    ferry::memcpy(queue, values, ferry::makeAvailable(queue, ferry::borrow(values, "values")));
}

// "fill at ... uses 'shared' on checked:0, which is spent", though a peer uses it in place
void usesWhatAPeerHasSpent(Queue const& queue) {
    Queue const peer{ferry::devices<ferry::Checked>()[1]};
    auto const source = ferry::allocate<int>(queue.device(), 100, "shared");
    auto const result = ferry::makeAvailable(peer, source, ferry::overwrite);
    ferry::fill(peer, source, 1);
    ferry::fill(peer, result, 2);
}

// "fill at ... uses 'twice' on checked:0, which is spent", though the result in between has gone
void spendsAResultOfAResult(Queue const& queue) {
    auto const source = ferry::allocate<int>(queue, 100, "twice");
    ferry::fill(queue, source, 1);
    auto const result = ferry::makeAvailable(queue, ferry::makeAvailable(queue, ferry::host, source));
    ferry::fill(queue, source, 2);
    ferry::fill(queue, result, 3);
}

// "race on host memory: forEach 'Increment' at ... uses a result of makeAvailable ..., and fill at ... writes it"
void refillsTheSourceTooEarly(Queue const& queue) {
    Queue const other;
    std::vector<int> values(100);
    auto const result = ferry::makeAvailable(queue, values, ferry::readOnly);
    other.waitFor(queue.record());
    ferry::forEach(other, 100, Increment{}, ferry::allocate<int>(other, 100), result);
    ferry::fill(queue, values, 1);
}

int run() {
    ferry::Checked::configure({.peerAccess = true});
    int found = 0;
    for (auto const& [bug, code] : {std::pair{&forgetsAnEvent, ferry::ErrorCode::race},
                                    {&handsBackSwappedBuffers, ferry::ErrorCode::spentResult},
                                    {&readsFreshMemory, ferry::ErrorCode::uninitialisedRead},
                                    {&runsOneTooFar, ferry::ErrorCode::outOfBounds},
                                    {&syncsInALoop, ferry::ErrorCode::divergence},
                                    {&losesAnUpdate, ferry::ErrorCode::race},
                                    {&neverSetsACounter, ferry::ErrorCode::uninitialisedRead},
                                    {&capturesByReference, ferry::ErrorCode::wrongDevice},
                                    {&handsBackWithMemcpy, ferry::ErrorCode::invalidArgument},
                                    {&usesWhatAPeerHasSpent, ferry::ErrorCode::spentResult},
                                    {&spendsAResultOfAResult, ferry::ErrorCode::spentResult},
                                    {&refillsTheSourceTooEarly, ferry::ErrorCode::race}}) {
        try {
            Queue const queue;
            bug(queue);
            queue.wait();
        } catch (ferry::Error const& error) {
            std::printf("%s\n\n", error.what());
            found += error.code() == code ? 1 : 0;
        }
    }
    return example::verdict(found == 12);
}

int main(int argc, char** argv) {
    return example::main<boost::mp11::mp_list<ferry::Checked>>(argc, argv,
                                                               "Shows what Checked reports for twelve planted bugs.",
                                                               {}, [](ferry::Checked /*acc*/) { return run(); });
}
