// Sums that the calls of a kernel scatter over a view. Where a launch knows no better way, they are atomics.
#pragma once

#include <ferry/kernel/atomic.hpp>
#include <ferry/kernel/complex_type.hpp>
#include <ferry/kernel/launch.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI {

/// What an `Accumulator` can add up: an `AtomicValue`, or a complex number of floats or doubles.
template <class T>
concept Accumulable = AtomicValue<T> || (ComplexLike<T> && !std::is_const_v<T> && AtomicValue<typename T::value_type>);

template <Accumulable T, int Rank = 1>
class Accumulator;

namespace detail {

/// Whether others may add to the same memory at the same time.
enum class Sharing : bool { shared, exclusive };

/// Calls `f(part of place, part of value)` for a number, or for both parts of a complex one.
template <class T, class F>
FERRY_DETAIL_INLINE FERRY_FN inline void eachPart(T& place, T const& value, F const& f) {
    if constexpr (AtomicValue<T>) {
        f(place, value);
    } else {
        using Part = typename T::value_type;
        f(reinterpret_cast<Part*>(&place)[0], reinterpret_cast<Part const*>(&value)[0]);
        f(reinterpret_cast<Part*>(&place)[1], reinterpret_cast<Part const*>(&value)[1]);
    }
}

struct AccumulatorAccess {
    template <class T, int Rank>
    FERRY_FN static Accumulator<T, Rank> over(Span<T, Rank> const& sums, Sharing sharing) {
        return {sums, sharing};
    }

    template <class T, int Rank>
    FERRY_FN static Span<T, Rank> const& sums(Accumulator<T, Rank> const& accumulator) {
        return accumulator.sums_;
    }

    /// True for any other argument.
    template <class T>
    static bool exclusive([[maybe_unused]] T const& argument) {
        if constexpr (isAccumulator<T>) {
            return argument.sharing_ == Sharing::exclusive;
        } else {
            return true;
        }
    }
};

template <class T, int Rank>
inline constexpr bool isAccumulator<Accumulator<T, Rank>> = true;

template <class V>
struct AccumulateInto {
    V view;

    template <class Convert>
    auto kernelArgument(Convert const& convert) const {
        return AccumulatorAccess::over(convert(view), Sharing::shared);
    }
};

} // namespace detail

/// What a kernel takes for `accumulateInto(view)`. It can only add: the view has the sums once the launch is done.
template <Accumulable T, int Rank>
class Accumulator {
public:
    /// Adds `value` at `position`, which is checked under `FERRY_CHECK_BOUNDS`. Converts and wraps as `atomicAdd` does.
    template <std::convertible_to<T> U = T>
    FERRY_DETAIL_INLINE FERRY_FN void add(Vec<Rank> const& position, U const& value) const {
        if constexpr (AtomicValue<T>) {
            addTo(sums_[position], detail::modular<T>(value, "add"));
        } else {
            detail::eachPart(sums_[position], static_cast<T>(value),
                             [&](auto& place, auto part) { addTo(place, part); });
        }
    }

    /// The extent of the view.
    FERRY_FN Vec<Rank> extent() const { return sums_.extent(); }
    /// The same in one dimension.
    FERRY_FN Index extent(int dimension) const { return sums_.extent(dimension); }
    /// The number of its elements.
    FERRY_FN Index size() const { return sums_.size(); }
    /// Whether `position` is inside.
    FERRY_FN bool contains(Vec<Rank> const& position) const { return sums_.contains(position); }

private:
    friend detail::AccumulatorAccess;

    FERRY_FN Accumulator(Span<T, Rank> const& sums, detail::Sharing sharing) : sums_(sums), sharing_(sharing) {}

    template <class Part>
    FERRY_DETAIL_INLINE FERRY_FN void addTo(Part& place, Part value) const {
        if (!FERRY_DETAIL_DEVICE_PASS && sharing_ == detail::Sharing::exclusive) {
            Part volatile& sum = place; // a CPU's loop may assume that its calls never meet, and vectorise them
            sum = detail::combine<detail::AtomicOp::add, Part>(sum, value);
        } else {
            ferry::atomicAdd(place, value);
        }
    }

    Span<T, Rank> sums_;
    detail::Sharing sharing_;
};

/// `view` as an argument that the kernel takes as an `Accumulator`. The launch adds to what it holds, with atomics,
/// bins in shared memory or private copies.
template <class R>
    requires Operand<R> || detail::isCoherent<std::remove_cvref_t<R>>
auto accumulateInto(R&& view) {
    if constexpr (detail::isCoherent<std::remove_cvref_t<R>>) {
        return ferry::accumulateInto(readWrite(view));
    } else {
        static_assert(
            Accumulable<detail::ElementOf<R>> && !detail::StridedLike<R>,
            "ferry: accumulateInto takes a plain, writable view of 32- or 64-bit numbers, or of complex ones");
        if constexpr (detail::ViewLike<R>) {
            return detail::AccumulateInto<decltype(detail::asView(view))>{view};
        } else if constexpr (detail::DeferredOperand<R>) {
            return detail::AccumulateInto<std::remove_cvref_t<R>>{view};
        } else {
            return detail::AccumulateInto<HostView<detail::ElementOf<R>>>{readWrite(std::forward<R>(view))};
        }
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_KERNEL_CODE
