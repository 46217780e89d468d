// The two ways to run a body. A row is a generic lambda that is called with each.
#pragma once

#ifdef __CUDACC__
#include "cuda_baselines.cuh"
#else
#include "cpu_baselines.hpp"
#endif

#include "own_memory.hpp"

#include <cstring>

namespace apps {

/// What a row's launches leave behind, apart from their arrays.
struct Trace {
    int rank = 0;               // of the last `forEach`
    std::vector<double> result; // the members of the last reduction's value

    template <class V>
    void keep(V const& value) {
        using Scalar = typename ScalarOf<V>::Type;
        Scalar members[sizeof(V) / sizeof(Scalar)]; // NOLINT(bugprone-sizeof-expression)
        std::memcpy(members, &value, sizeof value);
        result.assign(std::begin(members), std::end(members));
    }
};

template <class Acc>
struct WithFerry {
    ferry::Queue<Acc> const& queue;
    Trace& trace;

    template <template <class> class Body, int Rank, class... Arrays>
    void forEach(Range<Rank> const& range, Arrays const&... arrays) const {
        if constexpr (holdsArrays<Body>) {
            ferry::forEach(queue, range, Body<WithArrays<Acc>>{arrays...});
        } else {
            ferry::forEach(queue, range, Body<WithSpans>{}, arrays...);
        }
    }

    template <template <class> class Body, int Rank, class V, class Op, class... Arrays>
    void reduce(Range<Rank> const& range, V identity, Op op, Arrays const&... arrays) const {
        if constexpr (holdsArrays<Body>) {
            trace.keep(ferry::transformReduce(queue, range, identity, op, Body<WithArrays<Acc>>{arrays...}));
        } else {
            trace.keep(ferry::transformReduce(queue, range, identity, op, Body<WithSpans>{}, arrays...));
        }
    }
};

template <class Acc>
struct WithoutFerry {
    int variant;
    Trace& trace;
    OwnMemory* own; // or null for ferry's

    template <class T, int Rank>
    T* dataOf(ferry::Array<T, Rank, Acc> const& array) const {
        return own != nullptr ? own->of(array.data(), static_cast<std::size_t>(array.size())) : array.data();
    }

    template <template <class> class Body, int Rank, class... T, int... Ranks>
    void forEach(Range<Rank> const& range, ferry::Array<T, Ranks, Acc> const&... arrays) const {
        trace.rank = Rank;
        Baseline<Acc>::forEach(variant, Loop<Body, Rank, Ranks...>(range, arrays...), dataOf(arrays)...);
    }

    template <template <class> class Body, int Rank, class V, class Op, class... T, int... Ranks>
    void reduce(Range<Rank> const& range, V identity, Op op, ferry::Array<T, Ranks, Acc> const&... arrays) const {
        Loop<Body, Rank, Ranks...> const loop(range, arrays...);
        trace.keep(Baseline<Acc>::reduce(variant, loop, identity, op, dataOf(arrays)...));
    }
};

/// Runs `Body` at each position.
template <template <class> class Body, class On, int Rank, class... Arrays>
void each(On const& on, Range<Rank> const& range, Arrays const&... arrays) {
    on.template forEach<Body>(range, arrays...);
}

/// Combines what `Body` returns at each position, and waits for the value.
template <template <class> class Body, class On, int Rank, class V, class Op, class... Arrays>
void total(On const& on, Range<Rank> const& range, V identity, Op op, Arrays const&... arrays) {
    on.template reduce<Body>(range, identity, op, arrays...);
}

/// The positions that are at least `margin` from every face.
template <int Rank>
Range<Rank> inside(Vec<Rank> const& extent, Index margin = 0) {
    return {Vec<Rank>::all(margin), extent - margin};
}

} // namespace apps
