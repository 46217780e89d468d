// The one conversion of kernel arguments: where spaces are checked, memory is kept alive and Checked learns of it.
#pragma once

#include <ferry/core/scalar.hpp>
#include <ferry/kernel/mismatch.hpp>
#include <ferry/memory/mode.hpp>

#include <array>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <class T>
inline constexpr bool isStdArray = false;
template <class T, std::size_t N>
inline constexpr bool isStdArray<std::array<T, N>> = true;

template <class T>
inline constexpr bool isCoherent = false;
template <class T, int Rank>
inline constexpr bool isCoherent<CoherentBuffer<T, Rank>> = true;

/// Text is passed as itself, and not as a Span of characters.
template <class A>
concept Text = requires { typename std::remove_cvref_t<A>::traits_type; } || std::same_as<std::decay_t<A>, char const*>;

/// An argument that converts itself, such as an image. It has `convert<Acc>(submission)`.
struct SelfConverting {};

/// `Acc` is the accelerator whose code will use the arguments: Host for a host task.
/// With `Use` reads, all elements arrive as const.
template <class Acc, ArrayCapture::For Purpose = ArrayCapture::For::kernel, Access::Kind Use = Access::Kind::writes>
class Converter {
public:
    explicit Converter(Submission& submission) : submission_(&submission) {}

    template <class A>
    auto operator()(A&& argument) const {
        using T = std::remove_cvref_t<A>;
        static_assert(!isCoherent<T>, "ferry: pass a coherent buffer as readOnly(b), readWrite(b) or overwrite(b)");
        constexpr bool converts = requires { std::as_const(argument).kernelArgument(*this); };
        if constexpr ((converts || isStdArray<T> || isReading<T>) && !std::is_lvalue_reference_v<A> &&
                      !std::is_trivially_copyable_v<T> && std::is_constructible_v<T, A>) {
            // A temporary may own containers. It is moved in, and stays with the work if any of them is used.
            Ref<KeptStorage<T>> const kept = new KeptStorage<T>(std::forward<A>(argument));
            Ref<Allocation> const owner = new Allocation({}, {}, kept);
            submission_->work.kept.push(owner);
            Converter inside = *this;
            inside.owner_ = owner.get();
            return inside(kept->value);
        } else if constexpr (converts) {
            return withArrays(std::as_const(argument).kernelArgument(*this));
        } else if constexpr (isReading<T>) {
            return Converter<Acc, Purpose, Access::Kind::reads>(*this)(std::forward<A>(argument).value);
        } else if constexpr (std::derived_from<T, SelfConverting>) {
            if constexpr (Use == Access::Kind::reads && requires { typename T::Element; }) {
                return readOnly(argument).template convert<Acc>(*submission_);
            } else {
                return argument.template convert<Acc>(*submission_);
            }
        } else if constexpr (isStdArray<T>) {
            return each(argument, std::make_index_sequence<std::tuple_size<T>::value>{});
        } else if constexpr (Operand<A> && !Text<A>) {
            constexpr bool reachable = zeroCopy<Acc, OperandSpace<A, Acc>> != Reach::never;
            static_assert(reachable,
                          "ferry: this memory is out of reach where the work runs; pass it through makeAvailable");
            if constexpr (ViewLike<A>) { // the common case counts no references
                auto const parts = Internals::of<decltype(detail::asView(argument))>(argument);
                return track(parts.span, parts.allocation);
            } else if constexpr (StridedLike<A>) {
                auto const parts = Internals::of<decltype(detail::asStridedView(argument))>(argument);
                return track(parts.span, parts.allocation);
            } else {
                auto const bound = detail::bindOperand(*submission_, std::forward<A>(argument), Acc::usesHostMemory);
                auto const span = track(bound.span, bound.allocation ? bound.allocation.get() : owner_);
                if constexpr (StandardVector<A>) {
                    for (Access& access : submission_->work.accesses) {
                        access.ofVector |= access.box.data == static_cast<void const*>(span.data());
                    }
                }
                return span;
            }
        } else {
            return withArrays(std::forward<A>(argument));
        }
    }

    /// The same for what the device calls: a kernel, term, operation, predicate or comparator.
    template <class F>
    auto callable(F&& f) const {
        constexpr bool hostAddress = std::is_function_v<std::remove_reference_t<F>> ||
                                     (std::is_pointer_v<F> && std::is_function_v<std::remove_pointer_t<F>>);
        static_assert(!hostAddress || !DeviceExecutor<typename Acc::Executor>,
                      "ferry: a GPU cannot call a function by the host's address; call it from a FERRY_FN functor");
        return (*this)(std::forward<F>(f));
    }

private:
    template <class, ArrayCapture::For, Access::Kind>
    friend class Converter;

    template <Access::Kind Other>
    explicit Converter(Converter<Acc, Purpose, Other> const& other)
        : submission_(other.submission_), owner_(other.owner_) {}

    template <template <class, int> class AnySpan, class T, int Rank,
              class E = std::conditional_t<Use == Access::Kind::reads, T const, T>>
    AnySpan<E, Rank> track(AnySpan<T, Rank> const& span, Allocation* allocation) const {
        submission_->argument(allocation, span, accessTo<E>, Acc::usesHostMemory);
        return span;
    }

    /// The value itself. Copying it finds the Arrays inside, however deep.
    template <class A>
    std::decay_t<A> withArrays(A&& value) const {
        using T = std::decay_t<A>;
        if constexpr (std::is_trivially_copyable_v<T>) {
            return T(std::forward<A>(value));
        } else {
            ArrayCapture capture(*submission_, Purpose, Acc::usesHostMemory, __builtin_addressof(value),
                                 FERRY_DETAIL_WRAPPED_LAMBDA(T) ? sizeof(T) : 0);
            // Moving nvcc's wrapper of a lambda would hand over the host's captures unseen, and with their handles.
            constexpr bool copies = Purpose == ArrayCapture::For::kernel && std::is_copy_constructible_v<T>;
            T copy(static_cast<std::conditional_t<copies, T const&, A&&>>(value));
            capture.end();
            return copy;
        }
    }

    // An array is taken by value, so what its elements own has to be tracked or copied with it.
    template <class T, std::size_t N, std::size_t... I>
    auto each(std::array<T, N> const& array, std::index_sequence<I...> /*all*/) const {
        if constexpr (Arithmetic<T> || N == 0) {
            return array;
        } else {
            return std::array<decltype((*this)(array[0])), N>{(*this)(array[I])...};
        }
    }

    Submission* submission_;
    Allocation* owner_ = nullptr; // of the temporary that is being converted
};

/// On Checked, throws where a converted function or its arguments lead to memory that the device cannot reach.
template <class Acc, class... Converted>
void requireInReach(Submission const& submission, Converted const&... values) {
    typename Acc::template Search<> search(submission.caption, submission.queue.driver);
    (search.next(values), ...);
}

template <class Acc>
concept Searches = requires { typename Acc::template Search<>; };

/// What a kernel receives for an argument of type `A`.
template <class Acc, class A>
using Received = decltype(std::declval<Converter<Acc> const&>()(std::declval<A>()));

template <class Acc, int Rank, class Kernel, class... Args>
using LoopFault = decltype(detail::findLoopFault<Rank, Kernel, Args...>());
template <class Acc, int Rank, class Kernel, class... Args>
using BlockFault = decltype(detail::findBlockFault<typename Acc::Executor, Rank, Kernel, Args...>());

/// The refusals that every launch shares. False spares the reader the errors that would follow.
template <class Acc, class... Converted>
constexpr bool launchable() {
    constexpr bool plain = (Launchable<Converted> && ...);
    if constexpr (!plain) {
        detail::refuse(detail::findHolder<0, Converted...>());
    }
    constexpr bool compiled = backend::Executor<typename Acc::Executor>;
    static_assert(compiled,
                  "ferry: this file is not compiled for the accelerator; use its compiler, as ferry_enable does");
    return plain && compiled;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
