// What the compiler says of a kernel that cannot be launched.
#pragma once

#include <ferry/core/mistake.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

enum class Fault {
    holds,
    bits,
    items,
    init,
    constOperator,
    leading,
    indices,
    count,
    reference,
    constElements,
    elementType,
    rank,
    takesPointer,
    takesOwner,
    givesNoMemory,
    type,
    unknown,
};

/// The compiler prints these parameters with the message. The first of the user's arguments is number 1.
template <Fault F, int Argument = 0, class Given = void, class Taken = void>
struct Finding {
    static constexpr Fault fault = F;
};

template <int Number>
struct Argument;
template <class T>
struct Given;
template <class T>
struct Taken;

/// Call it from the public function itself: clang prints three lines for each function in between.
template <Fault F, int Argument, class Given, class Taken>
void refuse(Finding<F, Argument, Given, Taken> /*finding*/) {
    using A = detail::Argument<Argument>;
    using G = detail::Given<Given>;
    using T = detail::Taken<Taken>;
    if constexpr (F == Fault::holds) {
        static_assert(accepted<A, G, T>,
                      "ferry: a kernel and its arguments cannot hold a Buffer, View, container or string. Hold a "
                      "ferry::Array<T, Rank, Acc>, made from the buffer or from makeAvailable(queue, container); or "
                      "pass it as an argument rather than capturing it, or give its struct a kernelArgument(convert)");
    } else if constexpr (F == Fault::bits) {
        static_assert(accepted<A, G, T>, "ferry: " FERRY_DETAIL_BITS_MEND);
    } else if constexpr (F == Fault::items) {
        static_assert(accepted<A, G, T>,
                      "ferry: a block kernel is a struct with `using Items = ferry::Shape<...>;`; or use forEach");
    } else if constexpr (F == Fault::init) {
        static_assert(accepted<A, G, T>, "ferry: " FERRY_DETAIL_INIT_MEND);
    } else if constexpr (F == Fault::constOperator) {
        static_assert(accepted<A, G, T>,
                      "ferry: the kernel's operator() must be const; add const, or drop the lambda's mutable");
    } else if constexpr (F == Fault::leading) {
        static_assert(
            accepted<A, G, T>,
            "ferry: the kernel's first parameters do not fit; match the rank of the extent with a Vec<Rank> or one "
            "Index for each dimension, by value. A block kernel starts with (auto const& block[, Shared& shared])");
    } else if constexpr (F == Fault::indices) {
        static_assert(accepted<A, G, T>,
                      "ferry: wrong number of indices, or of integer arguments after them; match the rank of the "
                      "extent with a Vec<Rank> or one Index for each dimension (see Given and Taken)");
    } else if constexpr (F == Fault::count) {
        static_assert(accepted<A, G, T>,
                      "ferry: wrong number of arguments; the kernel takes the position, or the block "
                      "and its Shared, and then one parameter for each argument (see Given and Taken)");
    } else if constexpr (F == Fault::reference) {
        static_assert(accepted<A, G, T>,
                      "ferry: the kernel takes an argument by non-const reference; take it by value: a "
                      "Span's elements stay writable (see Argument, Given and Taken)");
    } else if constexpr (F == Fault::constElements) {
        static_assert(accepted<A, G, T>,
                      "ferry: an argument has const elements, and its parameter lacks the const; match the constness "
                      "with Span<T const>, or pass writable memory (see Argument, Given and Taken)");
    } else if constexpr (F == Fault::elementType) {
        static_assert(accepted<A, G, T>,
                      "ferry: an argument has another element type than its parameter; make them equal "
                      "(see Argument, Given and Taken)");
    } else if constexpr (F == Fault::rank) {
        static_assert(accepted<A, G, T>,
                      "ferry: an argument has another rank than its parameter; take Span<T, Rank>, or "
                      "use reshape or slice (see Argument, Given and Taken)");
    } else if constexpr (F == Fault::takesPointer) {
        static_assert(accepted<A, G, T>, "ferry: the kernel takes a pointer, and memory arrives as a Span; take "
                                         "ferry::Span<T>, whose data() is the pointer (see Argument, Given and Taken)");
    } else if constexpr (F == Fault::takesOwner) {
        static_assert(accepted<A, G, T>,
                      "ferry: the kernel takes an Array, Buffer, View or container, and memory arrives "
                      "as a Span; take ferry::Span<T, Rank> (see Argument, Given and Taken)");
    } else if constexpr (F == Fault::givesNoMemory) {
        static_assert(
            accepted<A, G, T>,
            "ferry: the kernel takes a Span, and its argument is no buffer, view or container; check their order, wrap "
            "a pointer in view or adopt, and pass a std::array as readWrite(array) (see Argument, Given and Taken)");
    } else if constexpr (F == Fault::type) {
        static_assert(accepted<A, G, T>, "ferry: an argument does not convert to its parameter; check their order and "
                                         "types (see Argument, Given and Taken)");
    } else if constexpr (F == Fault::unknown) {
        static_assert(
            accepted<A, G, T>,
            "ferry: the kernel cannot be called with what is Given; match the rank of the position, the number of "
            "arguments, and the element type, constness and rank of each Span, which is how all memory arrives");
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
