// Overloads that exist only to tell the user how to mend a call.
#pragma once

#include <ferry/core/vec.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// The condition of a static_assert that always fails. Compilers print its arguments.
template <class...>
inline constexpr bool accepted = false;

/// A parameter for arguments whose type passes `Test`; braces count as a Vec. It is reached by a conversion, so any
/// real overload is preferred: ferry's, the user's, or ::memcpy and ::atomicAdd under `using namespace ferry`.
template <template <class> class Test>
struct Like {
    Like() = default;
    template <class T>
        requires Test<std::decay_t<T>>::value
    FERRY_FN Like(T&& /*argument*/) {} // NOLINT(bugprone-forwarding-reference-overload)
    template <IndexLike... I>
        requires(sizeof...(I) > 1 && Test<Vec<static_cast<int>(sizeof...(I))>>::value)
    FERRY_FN Like(I... /*indices*/) {}
};

template <class>
struct IsAnything : std::true_type {};
template <class T>
struct IsExtent : std::bool_constant<Extent<T>> {};

template <int Rank>
struct OtherRank {
    template <class T>
    struct Is : std::bool_constant<Extent<T> && rankOf<T> != Rank> {};
};

using Anything = Like<IsAnything>;

/// An aggregate, since a constructor would have the compiler copy each letter.
template <std::size_t N>
struct Sentence {
    char letters[N];
};
template <std::size_t N>
FERRY_DETAIL_GUIDE Sentence(char const (&)[N]) -> Sentence<N>;

/// The same, but the conversion is an error that quotes `Mend`, and a requires-expression is false.
template <auto Mend, template <class> class Test>
struct Mistake {
    template <class T>
        requires Test<std::decay_t<T>>::value
    FERRY_FN Mistake(T&&) = delete;
    template <IndexLike... I>
        requires(sizeof...(I) > 1 && Test<Vec<static_cast<int>(sizeof...(I))>>::value)
    FERRY_FN Mistake(I...) = delete;
};

template <int Rank>
struct GiveAllIndicesAtOnceInRoundBrackets {
    template <class T>
        requires OtherRank<Rank>::template
    Is<std::decay_t<T>>::value FERRY_FN GiveAllIndicesAtOnceInRoundBrackets(T&&) = delete;
};

/// std::vector<bool>, told without its header.
template <class T>
concept PackedBits = std::same_as<typename T::value_type, bool> && requires(T& bits) {
    bits.flip();
    bits.capacity();
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail

#define FERRY_DETAIL_BITS_MEND                                                                                         \
    "std::vector<bool> packs bits, and has no array of elements; use std::vector<std::uint8_t>, or allocate<bool>"
#define FERRY_DETAIL_DEVICE_INDEX_MEND                                                                                 \
    "a device Buffer or View cannot be indexed. In a kernel, capture a ferry::Array<T, Rank, Acc> made from it, or "   \
    "pass it as an argument; on the host, use valueAt or makeAvailable(queue, host, buffer) and wait"
#define FERRY_DETAIL_INIT_MEND                                                                                         \
    "transformReduce needs an init and an op: transformReduce(queue, [dst,] extent, init, op, f, arguments...)"

// Declares `name` for a first argument that passes `Test`, and then the given parameters. It follows a template head
// that has a parameter `Late`. The undeclared result keeps nvcc from reporting each use of it.
#if FERRY_DETAIL_QUOTES_SENTENCES
#define FERRY_DETAIL_REFUSE(name, qualifier, mend, Test, ...)                                                          \
    detail::Anything name(detail::Mistake<FERRY_DETAIL_SENTENCE(mend), Test> __VA_OPT__(, ) __VA_ARGS__) qualifier;
#else
#define FERRY_DETAIL_REFUSE(name, qualifier, mend, Test, ...)                                                          \
    auto name(detail::Like<Test> __VA_OPT__(, ) __VA_ARGS__) qualifier {                                               \
        static_assert(detail::accepted<Late>, mend);                                                                   \
        return Late::seeTheErrorAbove;                                                                                 \
    }
#endif

// For a class with a `Rank` whose operator[] takes a position. Generic code asks whether `x[0]` is valid, so under nvcc
// too that has to be false and no error: there the message has the mend as a name.
#if FERRY_DETAIL_QUOTES_SENTENCES
#define FERRY_DETAIL_REFUSE_SUBSCRIPT                                                                                  \
    template <class Late = detail::Anything>                                                                           \
    FERRY_FN FERRY_DETAIL_REFUSE(                                                                                      \
        operator[], const, "ferry: give all indices at once: x(i, j) or x[{i, j}], not x[i][j]; a row is x.slice(i)",  \
        detail::OtherRank<Rank>::template Is)
#else
#define FERRY_DETAIL_REFUSE_SUBSCRIPT                                                                                  \
    template <class Late = detail::Anything>                                                                           \
    FERRY_FN detail::Anything operator[](detail::GiveAllIndicesAtOnceInRoundBrackets<Rank>) const;
#endif
