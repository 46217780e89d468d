// A kernel and its arguments as plain words. Each word that may be a pointer becomes a `restrict` parameter of its own.
// The others travel as one, since nvcc's host code for a kernel grows with the number of its parameters.
#pragma once

#include <ferry/core/scalar.hpp>
#include <ferry/core/span_places.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu {

using Word = std::uintptr_t;

/// Beyond this, the variants take too long to compile.
inline constexpr std::size_t maxWords = 128;

/// Under `nvcc -G` no variant would be fit to run.
#ifdef __CUDACC_DEBUG__
constexpr bool compilesVariants = false;
#else
constexpr bool compilesVariants = true;
#endif

template <class T>
inline constexpr std::size_t wordsOf = (sizeof(T) + sizeof(Word) - 1) / sizeof(Word);

/// Whether a pointer could lie anywhere in it.
template <class T>
inline constexpr bool isOpaque = !isSpan<T> && !Arithmetic<T> && !std::is_empty_v<T>;

/// How many of its first words may be pointers. A Span starts with its own.
template <class T>
inline constexpr std::size_t pointersOf = isOpaque<T> ? wordsOf<T> : std::size_t{isSpan<T>};

template <class T>
inline constexpr std::size_t numbersOf = wordsOf<T> - pointersOf<T>;

/// The alignment that lets the elements of a Span be moved with wider accesses, or 1.
template <class T>
inline constexpr std::size_t wideAlignment = 1;
template <class T, int Rank>
inline constexpr std::size_t wideAlignment<Span<T, Rank>> = sizeof(T) % 16 == 0 && alignof(T) < 16 ? 16
                                                            : sizeof(T) % 8 == 0 && alignof(T) < 8 ? 8
                                                                                                   : 1;

/// A `SpanAt` as a value.
struct SpanPlace {
    int start;
    int rank;
};

/// What the host needs to know of one value's type.
struct Form {
    std::size_t bytes;
    std::size_t pointers;
    std::size_t numbers;
    std::size_t alignment;
    bool opaque;
    SpanPlace const* spans; // they end with one of rank 0
};

template <class Places>
inline constexpr SpanPlace listOf[] = {{}};
template <int... Start, int... Rank>
inline constexpr SpanPlace listOf<SpanPlaces<SpanAt<Start, Rank>...>>[] = {{Start, Rank}..., {}};

// The last word of nvcc's wrapper leads to the host's own copy of the lambda.
template <class T>
inline constexpr std::size_t bytesThatCount =
    std::is_empty_v<T> ? 0 : sizeof(T) - (FERRY_DETAIL_WRAPPED_LAMBDA(T) ? sizeof(void*) : 0);

/// It ends with one of no words.
template <class... T>
inline constexpr Form formsOf[] = {
    {bytesThatCount<T>, pointersOf<T>, numbersOf<T>, wideAlignment<T>, isOpaque<T>, listOf<SpansIn<T>>}..., {}};

/// The possible pointers of some values in order, and then their numbers.
struct Words {
    /// `values` have `forms`, and at most `maxWords` in all.
    FERRY_DETAIL_OUTLINE Words(Form const* forms, void* const* values) {
        int count = 0;
        for (; forms[count].pointers + forms[count].numbers != 0; ++count) {
            pointers += forms[count].pointers;
            size += forms[count].pointers + forms[count].numbers;
        }
        __builtin_memset(words, 0, (size + 1) * sizeof(Word));
        Word* pointer = words;
        Word* number = words + pointers;
        for (int i = 0; i < count; ++i) {
            Form const& form = forms[i];
            std::size_t const front = lesser(form.bytes, form.pointers * sizeof(Word));
            __builtin_memcpy(pointer, values[i], front);
            __builtin_memcpy(number, static_cast<char const*>(values[i]) + front, form.bytes - front);
            aligned = aligned && (*pointer & (form.alignment - 1)) == 0;
            opaque = opaque || form.opaque;
            pointer += form.pointers;
            number += form.numbers;
        }
    }

    Word words[maxWords + 1]; // the last stands in where there are no numbers
    std::size_t pointers = 0;
    std::size_t size = 0;
    bool aligned = true; // for wide accesses
    bool opaque = false;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
