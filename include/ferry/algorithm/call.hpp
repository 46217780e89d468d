// What every algorithm does around its back end: arguments, scratch memory, and results that are waited for.
#pragma once

#include <ferry/algorithm/steps.hpp>
#include <ferry/core/exact.hpp>
#include <ferry/core/narrowing.hpp>
#include <ferry/kernel/launch.hpp>
#include <ferry/memory/copy.hpp>

#include <limits>

#if FERRY_DETAIL_NVCC_DEVICE_PASS
#include <functional>
#endif

namespace ferry::inline FERRY_DETAIL_ABI::detail {

#if FERRY_DETAIL_NVCC_DEVICE_PASS
template <class T>
inline constexpr Calls operatorBehind<std::plus<T>> = Calls::plus;
template <class T>
inline constexpr Calls operatorBehind<std::multiplies<T>> = Calls::times;
template <class T>
inline constexpr Calls operatorBehind<std::less<T>> = Calls::less;
template <class T>
inline constexpr Calls operatorBehind<std::greater<T>> = Calls::greater;
#endif

template <class T>
inline constexpr bool isAddition<std::plus<T>> = true;

/// The refusals of an operation, comparator or predicate that is called with `Values`.
template <class Acc, class F, class... Values>
constexpr bool appliesTo() {
    constexpr bool callable = std::is_invocable_v<F const&, Values const&...>;
    static_assert(callable, "ferry: the operation, comparator or predicate cannot be called with the elements; make "
                            "its operator() const, and take them by value or const reference");
    return callable && accumulatesWell<F, Values...>() && launchable<Acc, F>();
}

/// Memory from the queue's pool for this call.
template <class Acc>
void* scratchFor(Submission& submission, std::size_t bytes) {
    Ref<Allocation> const memory = detail::allocateBytes(
        detail::placeOf<DeviceMemory<Acc>, Acc>(submission.queue.driver), &submission.queue,
        {Vec{greater<std::size_t>(bytes, 1)}, 1, 1, "scratch", submission.caption.verb, submission.caption.where});
    submission.work.access(memory.get(), memory->box, Access::Kind::writes);
    submission.work.kept.push(memory);
    return memory->box.data;
}

template <class Acc>
class AlgorithmCall {
public:
    AlgorithmCall(Queue<Acc> const& queue, char const* verb, Location where)
        : submission(Internals::of(queue), verb, where) {
        submission.caption.subject = Subject::kernel;
    }

    /// As a kernel's argument, where a std::array is memory too.
    template <class R>
    BoundOf<R> writes(R&& operand) {
        static_assert(!std::is_const_v<ElementOf<R>>,
                      "ferry: the destination has const elements; it comes first, and must be writable");
        return bind(std::forward<R>(operand), Access::Kind::writes);
    }

    template <class R>
    Bound<ElementOf<R> const, operandRank<R>> reads(R&& operand) {
        auto const bound = bind(std::forward<R>(operand), Access::Kind::reads);
        return {bound.span, bound.allocation};
    }

    /// For the calls that take strided views too. `Kind` is what they do with it.
    template <Access::Kind Kind, class R,
              class T = std::conditional_t<Kind == Access::Kind::reads, ElementOf<R> const, ElementOf<R>>>
    StridedBound<T, operandRank<R>> strided(R&& operand) {
        static_assert(Kind == Access::Kind::reads || !std::is_const_v<T>,
                      "ferry: the destination has const elements; it comes first, and must be writable");
        auto const bound = track<R>(detail::bindAny(submission, std::forward<R>(operand), Acc::usesHostMemory), Kind);
        return {bound.span, bound.allocation};
    }

    /// A function of the user's, converted as a kernel is.
    template <class F>
    auto callable(F&& f) {
        auto converted = Converter<Acc>(submission).callable(std::forward<F>(f));
        if constexpr (Searches<Acc>) {
            detail::requireInReach<Acc>(submission, converted);
        }
        return converted;
    }

    /// A destination of one element.
    template <class R>
    Stored<ElementOf<R>>* scalar(R&& operand) {
        if constexpr (StridedLike<R>) {
            return only(strided<Access::Kind::writes>(operand));
        } else {
            return only(writes(std::forward<R>(operand)));
        }
    }

    /// The same, of one that is bound already.
    template <class AnyBound>
    auto* only(AnyBound const& bound) {
        if (bound.span.size() != 1) {
            fail(ErrorCode::invalidArgument, "%s: the result goes to %s, which has %lld elements and must have 1",
                 submission.caption.verb, Resource::describe(bound.allocation.get()).c_str(),
                 static_cast<long long>(bound.span.size()));
        }
        scalarPlace_ = bound.place();
        return detail::asStored(bound.span.data());
    }

    /// Enqueues nothing but the writing of `value` to what `scalar` returned: the result where there are no elements.
    template <class T>
    void submitValue(T* result, std::type_identity_t<T> const& value) {
        submission.submit(
            new TransferOperation(submission.queue.driver,
                                  {detail::boxOf(result, sizeof(T)), scalarPlace_, {}, {}, detail::patternOf(value)}));
    }

    /// Throws unless `to` and `from` have one extent, and are apart or the very same elements.
    void requireInStep(Region const& to, Region const& from) const {
        requireEqualExtents(submission.caption.verb, to, from);
        if (to.box != from.box) {
            requireApart(submission.caption.verb, to, from);
        }
    }

    /// Enqueues `run(steps)`, having called it once to measure its scratch memory. `run` is generic, so that nvcc's
    /// device pass does not compile it for a CPU.
    template <class Run>
    void submit([[maybe_unused]] Run const& run) {
        if constexpr (compiledInThisPass<typename Acc::Executor>) {
            using Own = Steps<typename Acc::Executor>;
            FERRY_DETAIL_NAME_BUFFERS(submission);
            Scratch measure;
#pragma GCC diagnostic push
#ifndef __clang__ // g++ takes a reference to an empty operation inside `run` for a read of uninitialised memory
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
            run(Own{backend::Target{submission.queue.driver}, measure});
#pragma GCC diagnostic pop
            Scratch const memory(detail::scratchFor<Acc>(submission, measure.taken()));
#pragma GCC diagnostic push // behind nvcc 12, g++ warns of the visibility of a function of an anonymous namespace
#pragma GCC diagnostic ignored "-Wattributes"
            submission.submit(detail::makeOperation([run, memory](backend::Target const& target) {
                Scratch given = memory;
                run(Own{target, given});
            }));
#pragma GCC diagnostic pop
        }
    }

    Submission submission;

private:
    template <class R>
    BoundOf<R> bind(R&& operand, Access::Kind kind) {
        return track<R>(detail::bindOperand(submission, std::forward<R>(operand), Acc::usesHostMemory), kind);
    }

    template <class R, class AnyBound>
    AnyBound track(AnyBound bound, Access::Kind kind) {
        static_assert(zeroCopy<Acc, OperandSpace<R, Acc>> != Reach::never,
                      "ferry: this memory is out of reach where the work runs; pass it through makeAvailable");
        submission.argument(bound.allocation.get(), bound.box(), kind, Acc::usesHostMemory);
        return bound;
    }

    Place scalarPlace_;
};

/// An init with the caller's source line, for which a call that ends in a pack has no other place.
template <class T>
struct InitAt {
    InitAt(Location at = Location::current()) : value(), where(at) {}

    template <std::convertible_to<Exact<T>> U>
    InitAt(U&& given, Location at = Location::current())
        : value(static_cast<Exact<T>>(std::forward<U>(given))), where(at) {} // NOLINT(*-forwarding-reference-overload)

    template <class A, class B, class... More>
        requires std::constructible_from<T, A, B, More...>
    InitAt(A a, B b, More... more) : value(T(a, b, more...)), where{"an unknown line", 0} {}

    Exact<T> value;
    Location where;
};

/// Calls `enqueueInto(view)` with room for one `T` that the device writes in place, waits, and returns it.
template <class T, class Acc, class F>
T waitForValue(Queue<Acc> const& queue, char const* verb, Location where, F const& enqueueInto) {
    Internals::of(queue).refuseCapture(verb);
    auto const result = ferry::allocate<T, MappedMemory<Acc>>(queue, 1, "result", where);
    enqueueInto(result);
    queue.wait();
    return __builtin_bit_cast(T, result[0]);
}

template <class T, int Rank>
Span<T> flat(Span<T, Rank> const& span) {
    return {span.data(), span.size()};
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
