// Positions and extents.
#pragma once

#include <ferry/core/each_dimension.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace ferry::inline FERRY_DETAIL_ABI {

/// The type of every position, extent and stride.
using Index = std::int64_t;

/// The highest rank of a buffer, view or launch.
inline constexpr int maxRank = 8;

template <int N>
class Vec;

template <class T, int Rank>
class Span;

namespace detail {
struct Rebinding;
struct Unoptimised;

template <class T>
concept IndexLike = std::integral<T> || std::same_as<T, Vec<1>>;

struct BracedIndex {
    template <IndexLike I>
    FERRY_FN constexpr BracedIndex(I index) : value(static_cast<Index>(index)) {}
    Index value;
};

/// A parameter that takes `{n, m}`, with integers of any types, and tells how many there are.
template <int N>
using Braces = BracedIndex[N];
} // namespace detail

/// A position or extent of `N` indices, slowest dimension first. Arithmetic is element by element, and an integer
/// operand stands for itself in every dimension.
template <int N>
class Vec {
    static_assert(N >= 1 && N <= maxRank, "ferry: ranks 1 to 8 are supported");

public:
    /// The number of dimensions.
    static constexpr int rank = N;

    /// All zeros.
    constexpr Vec() = default;

    /// From one index per dimension.
    template <detail::IndexLike... I>
        requires(sizeof...(I) == N)
    FERRY_DETAIL_ACCESSOR FERRY_FN constexpr Vec(I... values) : values_{static_cast<Index>(values)...} {}

    /// `value` in every dimension.
    FERRY_FN static constexpr Vec all(Index value) {
        Vec result;
        FERRY_DETAIL_EACH(d, N, result[d] = value);
        return result;
    }

    /// The index of one dimension.
    FERRY_DETAIL_ACCESSOR FERRY_FN constexpr Index& operator[](int dimension) { return values_[dimension]; }
    /// The index of one dimension.
    FERRY_DETAIL_ACCESSOR FERRY_FN constexpr Index operator[](int dimension) const { return values_[dimension]; }

    /// At rank 1, the plain index.
    FERRY_DETAIL_ACCESSOR FERRY_FN constexpr operator Index() const
        requires(N == 1)
    {
        return values_[0];
    }

    /// The number of positions in this extent.
    FERRY_FN constexpr Index product() const {
        Index result = 1;
        FERRY_DETAIL_EACH(d, N, result *= values_[d]);
        return result;
    }

    /// For structured bindings.
    template <std::size_t D>
    FERRY_DETAIL_ACCESSOR FERRY_FN constexpr Index get() const {
        return values_[D];
    }

private:
    friend detail::Rebinding;
    friend detail::Unoptimised;
    template <class, int>
    friend class Span;

    Index values_[static_cast<std::size_t>(N)]{};
};

/// `Vec{rows, columns}` has rank 2.
template <detail::IndexLike... I>
FERRY_DETAIL_GUIDE Vec(I...) -> Vec<static_cast<int>(sizeof...(I))>;

// Exact matches for integers keep rank 1, which also converts to Index, free of ambiguity.
#define FERRY_DETAIL_VEC_OPERATOR(op)                                                                                  \
    template <int N>                                                                                                   \
    FERRY_FN constexpr Vec<N>& operator op##=(Vec<N>& a, std::type_identity_t<Vec<N>> const& b) {                      \
        FERRY_DETAIL_EACH(d, N, a[d] op## = b[d]);                                                                     \
        return a;                                                                                                      \
    }                                                                                                                  \
    template <int N, std::integral I>                                                                                  \
    FERRY_FN constexpr Vec<N>& operator op##=(Vec<N>& a, I b) {                                                        \
        return a op## = Vec<N>::all(static_cast<Index>(b));                                                            \
    }                                                                                                                  \
    template <int N>                                                                                                   \
    FERRY_FN constexpr Vec<N> operator op(Vec<N> a, Vec<N> const& b) {                                                 \
        return a op## = b;                                                                                             \
    }                                                                                                                  \
    template <int N, std::integral I>                                                                                  \
    FERRY_FN constexpr Vec<N> operator op(Vec<N> a, I b) {                                                             \
        return a op## = b;                                                                                             \
    }                                                                                                                  \
    template <int N, std::integral I>                                                                                  \
    FERRY_FN constexpr Vec<N> operator op(I a, Vec<N> const& b) {                                                      \
        return Vec<N>::all(static_cast<Index>(a)) op b;                                                                \
    }
/// \cond
FERRY_DETAIL_VEC_OPERATOR(+)
FERRY_DETAIL_VEC_OPERATOR(-)
FERRY_DETAIL_VEC_OPERATOR(*)
FERRY_DETAIL_VEC_OPERATOR(/)
FERRY_DETAIL_VEC_OPERATOR(%)
/// \endcond
#undef FERRY_DETAIL_VEC_OPERATOR

/// Whether all dimensions are equal.
template <int N>
FERRY_FN constexpr bool operator==(Vec<N> const& a, Vec<N> const& b) {
    bool equal = true;
    FERRY_DETAIL_EACH(d, N, equal = equal && a[d] == b[d]);
    return equal;
}

/// The number of tiles of size `tile` that cover `extent`.
FERRY_FN constexpr Index ceilDiv(Index extent, Index tile) {
    return extent / tile + (extent % tile > 0 ? 1 : 0);
}

/// The same where either is a float, whose fraction counts.
template <std::convertible_to<Index> E, std::convertible_to<Index> T>
    requires(std::floating_point<E> || std::floating_point<T>)
FERRY_FN constexpr Index ceilDiv(E extent, T tile) {
    auto const length = static_cast<double>(extent);
    auto const step = static_cast<double>(tile);
    auto const isWhole = [](double x) {
        return x > -0x1p63 && x < 0x1p63 && static_cast<double>(static_cast<Index>(x)) == x;
    };
    if (isWhole(length) && isWhole(step)) { // a double would round an integer past 2^53
        return ferry::ceilDiv(static_cast<Index>(extent), static_cast<Index>(tile));
    }
    auto const tiles = static_cast<Index>(length / step);
    return tiles + (static_cast<double>(tiles) < length / step ? 1 : 0);
}

/// The number of tiles of size `tile` that cover `extent`, in each dimension.
template <int N>
    requires(N > 1)
FERRY_FN constexpr Vec<N> ceilDiv(Vec<N> extent, std::type_identity_t<Vec<N>> const& tile) {
    FERRY_DETAIL_EACH(d, N, extent[d] = ceilDiv(extent[d], tile[d]));
    return extent;
}

/// The number of tiles of side `tile` that cover `extent`, in each dimension.
template <int N>
    requires(N > 1)
FERRY_FN constexpr Vec<N> ceilDiv(Vec<N> const& extent, Index tile) {
    return ceilDiv(extent, Vec<N>::all(tile));
}

/// The same for a float, whose fraction counts.
template <int N, std::floating_point T>
    requires(N > 1)
FERRY_FN constexpr Vec<N> ceilDiv(Vec<N> extent, T tile) {
    FERRY_DETAIL_EACH(d, N, extent[d] = ferry::ceilDiv(extent[d], tile));
    return extent;
}

/// An extent known at compile time.
template <Index... Extents>
struct Shape {
    static_assert(((Extents > 0) && ...), "ferry: every extent of a Shape must be positive");

    /// The number of dimensions.
    static constexpr int rank = static_cast<int>(sizeof...(Extents));
    /// The number of positions.
    static constexpr Index size = (Extents * ...);
    /// The extents as a value.
    FERRY_FN static constexpr Vec<rank> extent() { return {Extents...}; }
};

namespace detail {

template <class T>
inline constexpr int rankOf = std::integral<T> ? 1 : 0;
template <int N>
inline constexpr int rankOf<Vec<N>> = N;

template <class T>
inline constexpr bool isShape = false;
template <Index... Extents>
inline constexpr bool isShape<Shape<Extents...>> = true;

template <class T>
FERRY_FN constexpr T lesser(T a, T b) {
    return b < a ? b : a;
}

template <class T>
FERRY_FN constexpr T greater(T a, T b) {
    return a < b ? b : a;
}

template <int N>
FERRY_FN constexpr bool isBelow(Vec<N> const& position, Vec<N> const& limit) {
    bool below = true;
    FERRY_DETAIL_EACH(d, N, below = below && position[d] < limit[d]);
    return below;
}

template <int N>
FERRY_FN constexpr Vec<N> denseStrides(Vec<N> const& extent) {
    Vec<N> strides = Vec<N>::all(1);
    FERRY_DETAIL_EACH(d, N - 1, strides[N - 2 - d] = strides[N - 1 - d] * extent[N - 1 - d]);
    return strides;
}

/// The row-major number of `position`.
template <int N>
FERRY_FN constexpr Index flatten(Vec<N> const& position, Vec<N> const& extent) {
    Index linear = position[0];
    FERRY_DETAIL_EACH(d, N - 1, linear = linear * extent[d + 1] + position[d + 1]);
    return linear;
}

/// Divides `number` by `base`, and returns the remainder.
template <class Integer>
FERRY_DETAIL_INLINE FERRY_FN constexpr Index takeDigit(Integer& number, Index base) {
    auto const digit = static_cast<Index>(number % static_cast<Integer>(base));
    number /= static_cast<Integer>(base);
    return digit;
}

/// The position with row-major number `linear`, computed in the type of `linear`: GPUs divide 32 bits much faster.
template <class Integer, int N>
FERRY_FN constexpr Vec<N> unflatten(Integer linear, Vec<N> const& extent) {
    Vec<N> position;
    FERRY_DETAIL_EACH(d, N - 1, position[N - 1 - d] = detail::takeDigit(linear, extent[N - 1 - d]));
    position[0] = static_cast<Index>(linear);
    return position;
}

template <int N>
FERRY_FN constexpr Vec<N> vecOf(Braces<N> const& indices) {
    Vec<N> result;
    FERRY_DETAIL_EACH(d, N, result[d] = indices[d].value);
    return result;
}

template <int N>
FERRY_FN constexpr Vec<N - 1> withoutDimension(Vec<N> const& all, int dimension) {
    Vec<N - 1> rest;
    FERRY_DETAIL_EACH(d, N - 1, rest[d] = d < dimension ? all[d] : all[d + 1]);
    return rest;
}

} // namespace detail

/// `ceilDiv({n, m}, tile)`, for a `tile` that is a `Vec`, in braces too, or one side.
template <int N, class Tile = Vec<N>>
    requires(N > 1)
FERRY_FN constexpr Vec<N> ceilDiv(detail::Braces<N> const& extent, Tile const& tile) {
    return ferry::ceilDiv(detail::vecOf(extent), tile);
}

/// A `Vec`, or an integer for rank 1.
template <class T>
concept Extent = detail::rankOf<T> > 0;

} // namespace ferry::inline FERRY_DETAIL_ABI

/// \cond
template <int N>
struct std::tuple_size<ferry::Vec<N>> : std::integral_constant<std::size_t, static_cast<std::size_t>(N)> {};
template <std::size_t D, int N>
struct std::tuple_element<D, ferry::Vec<N>> {
    using type = ferry::Index;
};
/// \endcond
