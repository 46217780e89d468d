// One body for ferry and for hand-written code: a body is a template over a model, which names its indices and arrays.
// It takes its arrays as arguments after the indices, or holds them as members, as a lambda that captures them does.
#pragma once

#include <ferry/algorithm.hpp>
#include <ferry/ferry.hpp>

#include <stdexcept>
#include <utility>

namespace apps {

using ferry::Index;
using ferry::Range;
using ferry::Vec;

/// A pointer with the index arithmetic of hand-written code.
template <class T, int Rank>
struct Raw {
    T* data;
    int extents[Rank];

    FERRY_FN int extent(int dimension) const { return extents[dimension]; }

    template <class... Others>
    FERRY_FN T& operator()(int offset, Others... others) const {
        [[maybe_unused]] int d = 0;
        ((offset = offset * extents[++d] + others), ...);
        return data[offset];
    }
};

struct ByHand {
    using Int = int;
    template <class T, int Rank>
    using Array = Raw<T, Rank>;
};

struct WithSpans {
    using Int = Index;
    template <class T, int Rank>
    using Array = ferry::Span<T, Rank>;
};

template <class Acc>
struct WithArrays {
    using Int = Index;
    template <class T, int Rank>
    using Array = ferry::Array<T, Rank, Acc>;
};

template <class Model>
using Int = typename Model::Int;
template <class Model, class T, int Rank = 1>
using Out = typename Model::template Array<T, Rank>;
template <class Model, class T, int Rank = 1>
using In = typename Model::template Array<T const, Rank>;

template <template <class> class Body>
inline constexpr bool holdsArrays = !std::is_empty_v<Body<ByHand>>;

/// Hand-written code has one set of extents for the arrays of one rank. A body where they differ derives from this.
struct MixedShapes {};

/// Becomes a `Raw` of const or of mutable elements, as the body asks.
template <class T, int Rank>
struct RawArgument {
    T* data;
    int first;
    int const* extents;

    template <class U>
    FERRY_FN operator Raw<U, Rank>() const {
        Raw<U, Rank> raw{data, {first}};
        for (int d = 1; d < Rank; ++d) {
            raw.extents[d] = extents[d];
        }
        return raw;
    }
};

/// All of a hand-written launch but its pointers, which must be parameters of their own to be `restrict`.
template <template <class> class Body, int Rank, int... Ranks>
struct Loop {
    static constexpr int rank = Rank;

    int begin[Rank];
    int extent[Rank];
    int size;
    int shapes[sizeof...(Ranks)][5] = {};

    template <class... Arrays>
    explicit Loop(Range<Rank> const& range, Arrays const&... arrays) : size(static_cast<int>(range.size())) {
        for (int d = 0; d < Rank; ++d) {
            begin[d] = static_cast<int>(range.begin[d]);
            extent[d] = static_cast<int>(range.extent()[d]);
        }
        int k = 0;
        (setShape(k++, arrays.extent()), ...);
    }

    /// The number of runs along the last dimension.
    FERRY_FN int rows() const { return size / extent[Rank - 1]; }

    /// Sets the first `Count` entries of `at` from their row-major number.
    template <int Count>
    FERRY_FN void locate(int number, int (&at)[Rank]) const {
        if constexpr (Count > 1) {
            at[Count - 1] = static_cast<int>(static_cast<unsigned>(number) % extent[Count - 1]);
            locate<Count - 1>(static_cast<int>(static_cast<unsigned>(number) / extent[Count - 1]), at);
        } else if constexpr (Count == 1) {
            at[0] = number;
        }
    }

    /// Calls the body `at` a position that counts from `begin`.
    template <class... T>
    FERRY_FN auto operator()(int const (&at)[Rank], T*... data) const {
        return call(std::make_integer_sequence<int, Rank>{}, std::make_integer_sequence<int, sizeof...(T)>{}, at,
                    data...);
    }

private:
    FERRY_FN static constexpr int shapeOf(int k) {
        constexpr int ranks[] = {Ranks...};
        int first = 0;
        while (ranks[first] != ranks[k]) {
            ++first;
        }
        return std::is_base_of_v<MixedShapes, Body<ByHand>> ? k : first;
    }

    template <int N>
    void setShape(int k, Vec<N> const& shape) {
        for (int d = 0; d < N; ++d) {
            shapes[k][d] = static_cast<int>(shape[d]);
            if (d > 0 && shapes[k][d] != shapes[shapeOf(k)][d]) {
                throw std::logic_error("this body must derive from MixedShapes");
            }
        }
    }

    template <int... D, int... K, class... T>
    FERRY_FN auto call(std::integer_sequence<int, D...> /*dimensions*/, std::integer_sequence<int, K...> /*arrays*/,
                       int const (&at)[Rank], T*... data) const {
        if constexpr (holdsArrays<Body>) {
            return Body<ByHand>{argument<K, Ranks>(data)...}((begin[D] + at[D])...);
        } else {
            return Body<ByHand>{}((begin[D] + at[D])..., argument<K, Ranks>(data)...);
        }
    }

    template <int K, int N, class T>
    FERRY_FN RawArgument<T, N> argument(T* data) const {
        constexpr int shape = shapeOf(K);
        return {data, shapes[K][0], shapes[shape]};
    }
};

/// A struct of the benchmark consists of values of its `Scalar` type.
template <class T>
struct ScalarOf {
    using Type = T;
};
template <class T>
    requires std::is_class_v<T>
struct ScalarOf<T> {
    using Type = typename T::Scalar;
};

FERRY_FN inline unsigned hash(unsigned x) {
    x = (x ^ (x >> 16U)) * 0x7feb352dU;
    x = (x ^ (x >> 15U)) * 0x846ca68bU;
    return x ^ (x >> 16U);
}

/// Rounding may differ, since compilers fuse and reorder.
template <class T>
FERRY_FN bool agree(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
        auto const tolerance = static_cast<T>(sizeof(T) == 4 ? 1e-4 : 1e-9);
        return ferry::math::abs(a - b) <= tolerance * (1 + ferry::math::abs(b));
    } else {
        return a == b;
    }
}

} // namespace apps
