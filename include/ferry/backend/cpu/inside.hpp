// What is true of an index that is far enough from both ends of its extent. g++ does not reason about sums, so it is
// told of each expression with which a kernel is likely to test, clamp or wrap a neighbour, in `Index` and in `int`.
#pragma once

#include <ferry/backend/cpu/assume.hpp>

#if FERRY_DETAIL_INTERIOR_LOOPS
namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

template <int Margin, class Steps = std::make_integer_sequence<int, Margin>>
class Inside;

/// A rising index that is at least `Margin` from both ends of its extent.
template <int Margin, int... Step>
class Inside<Margin, std::integer_sequence<int, Step...>> {
public:
    FERRY_DETAIL_FACTS explicit Inside(int start)
        : own_(start), after_{(start + (Step + 1))...}, before_{(start - (Step + 1))...} {}

    FERRY_DETAIL_FACTS void advance() { (++own_, ..., (++after_[Step], ++before_[Step])); }

    /// States the outcomes of comparisons.
    FERRY_DETAIL_FACTS static void compare(Assumptions const& known, int i, int extent) {
        compareAs<Index>(known, i, extent);
        compareAs<int>(known, i, extent);
    }

    /// States those of remainders and minima too. `i` is the index, and twice the extent fits an `int`.
    FERRY_DETAIL_FACTS void resolve(Assumptions const& known, int i, int extent) const {
        compare(known, i, extent);
        resolveAs<int>(known, i, extent); // first, as these are to be the first uses of the counters
        resolveAs<Index>(known, i, extent);
    }

private:
    template <class T>
    struct Result {
        T value;
        int const& counter;
    };

    /// The weakest first, since g++ drops a fact that it can prove.
    template <class T>
    FERRY_DETAIL_FACTS static void compareAs(Assumptions const& known, T i, T n) {
        known.add(Below<T>{Margin - 1, i}, Below<T>{i - (Margin - Step), n}..., Below<T>{i + Step, n}...,
                  Below<T>{i + Margin, n}, Below<T>{i - (Margin - Step), n - 1}..., Below<T>{i + Step, n - 1}...,
                  Below<T>{i, n - (Step + 1)}...);
    }

    template <class T>
    FERRY_DETAIL_FACTS void resolveAs(Assumptions const& known, T i, T n) const {
        using Is = Result<T>;
        addAll(known, Is{i % n, own_}, Is{(i + n) % n, own_}, Is{clamped(i, n), own_},
               Is{(i + (Step + 1)) % n, after_[Step]}..., Is{(i + (Step + 1) + n) % n, after_[Step]}...,
               Is{(i - (Step + 1) + n) % n, before_[Step]}..., Is{(i + n - (Step + 1)) % n, before_[Step]}...,
               Is{clamped<T>(i + (Step + 1), n), after_[Step]}..., Is{clamped<T>(i - (Step + 1), n), before_[Step]}...);
    }

    template <class T>
    FERRY_DETAIL_FACTS static T clamped(T i, T n) {
        T const last = n - 1;
        return i < last ? i : last;
    }

    /// Reads the counters only when all values are there.
    template <class... T>
    FERRY_DETAIL_FACTS static void addAll(Assumptions const& known, Result<T>... results) {
        known.add(Equal<T>{results.value, results.counter}...);
    }

    // The index and its neighbours. Those that take the place of nothing are dropped.
    int own_;
    int after_[Margin];
    int before_[Margin];
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
#endif
