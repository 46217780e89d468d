// What every algorithm does around its back end: arguments, scratch memory, and results that are waited for.
#pragma once

#include <ferry/core/terms.hpp>
#include <ferry/kernel/launch.hpp>
#include <ferry/memory/copy.hpp>

namespace ferry::detail {

template <class Acc>
class AlgorithmCall {
public:
    using Algorithms = AlgorithmsOf<typename Acc::Executor>;

    AlgorithmCall(Queue<Acc> const& queue, char const* verb, Location where)
        : submission(Internals::of(queue), verb, where) {
        submission.caption.signature = signatureWith<void>();
        submission.caption.name = verb;
    }

    /// As a kernel's argument, where a std::array is memory too.
    template <class R>
    BoundOf<R> writes(R&& operand) {
        static_assert(!std::is_const_v<ElementOf<R>>,
                      "ferry: the destination has const elements; it comes first, and must be writable");
        return bind(std::forward<R>(operand), true);
    }

    template <class R>
    Bound<ElementOf<R> const, operandRank<R>> reads(R&& operand) {
        auto const bound = bind(std::forward<R>(operand), false);
        return {bound.span, bound.allocation};
    }

    /// A destination of one element.
    template <class R>
    ElementOf<R>* scalar(R&& operand) {
        auto const bound = writes(std::forward<R>(operand));
        if (bound.span.size() != 1) {
            fail(ErrorCode::invalidArgument, "%s: the result goes to %s, which has %lld elements and must have 1",
                 submission.caption.verb, Resource::describe(bound.allocation.get()).c_str(),
                 static_cast<long long>(bound.span.size()));
        }
        scalarPlace_ = bound.place();
        return bound.span.data();
    }

    /// Enqueues nothing but the writing of `value` to what `scalar` returned: the result where there are no elements.
    template <class T>
    void submitValue(T* result, std::type_identity_t<T> const& value) {
        submission.submit(new TransferOperation(
            submission.queue.driver,
            {boxOf(result, sizeof(T)), scalarPlace_, {}, {}, {reinterpret_cast<std::byte const*>(&value), sizeof(T)}}));
    }

    /// Throws unless `to` and `from` have one extent, and are apart or the very same elements.
    void requireInStep(Region const& to, Region const& from) const {
        requireEqualExtents(submission.caption.verb, to, from);
        if (to.box != from.box) {
            requireApart(submission.caption.verb, to, from);
        }
    }

    /// Memory from the queue's pool for this call.
    void* scratch(std::size_t bytes) {
        Ref<Allocation> const memory = allocateBytes(
            placeOf<DeviceMemory<Acc>, Acc>(submission.queue.driver), &submission.queue,
            {Vec{greater<std::size_t>(bytes, 1)}, 1, 1, "scratch", submission.caption.verb, submission.caption.where});
        submission.access(memory.get(), memory->box, true);
        submission.work.kept.push(memory);
        return memory->box.data;
    }

    /// Enqueues `run(target, scratch)`, having called it once to learn the size of its scratch memory.
    template <class Run>
    void submit(Run const& run) {
        Scratch memory;
        run(backend::Target{submission.queue.driver}, memory);
        memory.data = scratch(memory.bytes);
        submission.submit(makeOperation([run, memory](backend::Target const& target) {
            Scratch given = memory;
            run(target, given);
        }));
    }

    Submission submission;

private:
    template <class R>
    BoundOf<R> bind(R&& operand, bool written) {
        static_assert(zeroCopy<Acc, OperandSpace<R, Acc>> != Reach::never,
                      "ferry: this memory is out of reach where the work runs; pass it through makeAvailable");
        auto bound = detail::bindOperand(submission, std::forward<R>(operand), Acc::usesHostMemory);
        submission.argument(bound.allocation.get(), bound.box(), written, Acc::usesHostMemory);
        return bound;
    }

    Place scalarPlace_;
};

/// Calls `enqueueInto(view)` with room for one `T` that the device writes in place, waits, and returns it.
template <class T, class Acc, class F>
T waitForValue(Queue<Acc> const& queue, char const* verb, Location where, F const& enqueueInto) {
    Internals::of(queue).refuseCapture(verb);
    auto const result = ferry::allocate<T, MappedMemory<Acc>>(queue, 1, "result", where);
    enqueueInto(result);
    queue.wait();
    return result[0];
}

template <class T, int Rank>
Span<T> flat(Span<T, Rank> const& span) {
    return {span.data(), span.size()};
}

} // namespace ferry::detail
