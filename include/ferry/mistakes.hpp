// Calls that newcomers write, each refused with its mend.
#pragma once

#include <ferry/core/mistake.hpp>

/// \cond
namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

template <class Q>
concept TypedQueue = requires(Q const& queue) {
    queue.device();
    queue.idle();
};

template <class T>
concept HasSize = requires(T const& memory) { memory.size(); };

template <class T>
struct IsQueue : std::bool_constant<TypedQueue<T>> {};
template <class T>
struct IsNoQueue : std::bool_constant<!TypedQueue<T>> {};
template <class T>
        struct IsQueueOrDevice : std::bool_constant < TypedQueue<T> ||
    requires(T const& device) {
    device.properties();
}>{};
template <class T>
        struct IsMemory : std::bool_constant < HasSize<T> ||
    requires {
    typename T::Element;
}>{};
template <class T>
struct IsBits : std::bool_constant<PackedBits<T>> {};
template <class T>
struct IsNoBits : std::bool_constant<!PackedBits<T>> {};

/// algorithm/reduce.hpp declares the function that is looked for.
template <class T>
    struct IsQueueWithAlgorithms : std::bool_constant < TypedQueue<T>&& requires(T const& queue) {
    algorithmsAreIncluded(queue, Anything{});
}>{};
template <class T>
struct IsQueueWithoutAlgorithms : std::bool_constant<TypedQueue<T> && !IsQueueWithAlgorithms<T>::value> {};

using AnyBits = Like<IsBits>;
using NoBits = Like<IsNoBits>;
using AnyPointer = Like<std::is_pointer>;

} // namespace detail

// A pack would match exactly, and so compete with real overloads.
#define FERRY_DETAIL_REST                                                                                              \
    detail::Anything = {}, detail::Anything = {}, detail::Anything = {}, detail::Anything = {}, detail::Anything = {}, \
    detail::Anything = {}, ...
#define FERRY_DETAIL_WRONG_CALL(name, mend, ...)                                                                       \
    template <class = void, class = void, class Late = detail::Anything>                                               \
    FERRY_DETAIL_REFUSE(name, , "ferry: " mend, __VA_ARGS__)
#define FERRY_DETAIL_NO_QUEUE(name, Test, parameters)                                                                  \
    FERRY_DETAIL_WRONG_CALL(name, "a Queue<Acc> comes first: " #name parameters, detail::Test, FERRY_DETAIL_REST)
#define FERRY_DETAIL_NO_HEADER(name)                                                                                   \
    FERRY_DETAIL_WRONG_CALL(name, #name " on a queue needs #include <ferry/algorithm.hpp>",                            \
                            detail::IsQueueWithoutAlgorithms, FERRY_DETAIL_REST)
#define FERRY_DETAIL_BITS(name, ...)                                                                                   \
    FERRY_DETAIL_WRONG_CALL(name, FERRY_DETAIL_BITS_MEND, __VA_ARGS__, FERRY_DETAIL_REST)
#define FERRY_DETAIL_POINTERS(name, ...)                                                                               \
    FERRY_DETAIL_WRONG_CALL(name,                                                                                      \
                            #name                                                                                      \
                            " takes a queue and buffers, views or containers, with no pointer and no count; wrap "     \
                            "host memory in ferry::view(pointer, extent) and device memory in ferry::adopt, and take " \
                            "a part with subView",                                                                     \
                            __VA_ARGS__, FERRY_DETAIL_REST)
#define FERRY_DETAIL_ATOMIC(name, parameters)                                                                          \
    template <class Late = detail::Anything>                                                                           \
    FERRY_DETAIL_LIKE_VENDORS FERRY_DETAIL_REFUSE(                                                                     \
        name, , "ferry: atomics take the element and not its address; drop the &: " #name parameters, std::is_pointer, \
        detail::Anything = {}, detail::Anything = {}, detail::Anything = {})

// NOLINTBEGIN(cert-dcl50-cpp,readability-named-parameter)
FERRY_DETAIL_NO_QUEUE(forEach, IsNoQueue, "(queue, extent, kernel, arguments...)")
FERRY_DETAIL_NO_QUEUE(launch, IsNoQueue, "(queue, grid, kernel, arguments...)")
FERRY_DETAIL_NO_QUEUE(allocate, IsExtent, "<T>(queue, extent); a device or ferry::host will also do")
FERRY_DETAIL_NO_QUEUE(memcpy, IsMemory, "(queue, dst, src)")
FERRY_DETAIL_NO_QUEUE(fill, IsMemory, "(queue, dst, value)")
FERRY_DETAIL_NO_QUEUE(makeAvailable, IsNoQueue, "(queue, src) or (queue, dst, src)")
FERRY_DETAIL_NO_QUEUE(reduce, IsMemory, "(queue, src, init)")
FERRY_DETAIL_NO_QUEUE(transformReduce, IsNoQueue, "(queue, extent, init, op, f, arguments...)")

FERRY_DETAIL_NO_HEADER(reduce)
FERRY_DETAIL_NO_HEADER(transformReduce)
FERRY_DETAIL_WRONG_CALL(reduce,
                        "reduce needs a buffer, view or container, and an init: reduce(queue, src, init[, op]) or "
                        "reduce(queue, dst, src, init[, op])",
                        detail::IsQueueWithAlgorithms, detail::NoBits, FERRY_DETAIL_REST)
FERRY_DETAIL_WRONG_CALL(transformReduce, FERRY_DETAIL_INIT_MEND, detail::IsQueueWithAlgorithms, FERRY_DETAIL_REST)

FERRY_DETAIL_WRONG_CALL(allocate, "the extent is one argument; put it in braces: allocate<T>(queue, {n, m})",
                        detail::IsQueueOrDevice, detail::Like<detail::IsExtent>, detail::Like<detail::IsExtent>,
                        FERRY_DETAIL_REST)

FERRY_DETAIL_POINTERS(memcpy, std::is_pointer)
FERRY_DETAIL_POINTERS(memcpy, detail::IsQueue, detail::NoBits, detail::NoBits)
FERRY_DETAIL_POINTERS(fill, detail::IsQueue, detail::AnyPointer)
FERRY_DETAIL_POINTERS(makeAvailable, detail::IsQueue, detail::AnyPointer)

FERRY_DETAIL_BITS(memcpy, detail::IsQueue, detail::AnyBits)
FERRY_DETAIL_BITS(memcpy, detail::IsQueue, detail::NoBits, detail::AnyBits)
FERRY_DETAIL_BITS(fill, detail::IsQueue, detail::AnyBits)
FERRY_DETAIL_BITS(makeAvailable, detail::IsQueue, detail::AnyBits)
FERRY_DETAIL_BITS(makeAvailable, detail::IsQueue, detail::NoBits, detail::AnyBits)
FERRY_DETAIL_BITS(reduce, detail::IsQueueWithAlgorithms, detail::AnyBits)
FERRY_DETAIL_BITS(borrow, detail::IsBits)

FERRY_DETAIL_ATOMIC(atomicAdd, "(x[i], value)")
FERRY_DETAIL_ATOMIC(atomicSub, "(x[i], value)")
FERRY_DETAIL_ATOMIC(atomicMin, "(x[i], value)")
FERRY_DETAIL_ATOMIC(atomicMax, "(x[i], value)")
FERRY_DETAIL_ATOMIC(atomicExchange, "(x[i], value)")
FERRY_DETAIL_ATOMIC(atomicCompareExchange, "(x[i], expected, desired)")
FERRY_DETAIL_ATOMIC(atomicAnd, "(x[i], value)")
FERRY_DETAIL_ATOMIC(atomicOr, "(x[i], value)")
FERRY_DETAIL_ATOMIC(atomicXor, "(x[i], value)")
FERRY_DETAIL_ATOMIC(atomicLoad, "(x[i])")
// NOLINTEND(cert-dcl50-cpp,readability-named-parameter)

#undef FERRY_DETAIL_ATOMIC
#undef FERRY_DETAIL_POINTERS
#undef FERRY_DETAIL_BITS
#undef FERRY_DETAIL_NO_HEADER
#undef FERRY_DETAIL_NO_QUEUE
#undef FERRY_DETAIL_WRONG_CALL
#undef FERRY_DETAIL_REST

} // namespace ferry::inline FERRY_DETAIL_ABI
/// \endcond
