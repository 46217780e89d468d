// The positions of a launch, with its options.
#pragma once

#include <ferry/core/error.hpp>
#include <ferry/core/range.hpp>
#include <ferry/support/shared_text.hpp>

#include <string_view>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {
struct LaunchOptions {
    Location where;
    SharedText name{};
    std::size_t sharedBytes = 0;
};

/// The first index in braces brings the caller's source line, which cannot follow the others.
struct FirstIndex {
    template <IndexLike I>
    FirstIndex(I index, Location at = Location::current()) : value(static_cast<Index>(index)), where(at) {}

    Index value;
    Location where;
};
} // namespace detail

/// An extent or a range with the caller's source line. Either converts to one; written out, it carries options.
template <int Rank>
class Over {
public:
    /// Over `extent`.
    template <Extent E>
        requires(detail::rankOf<E> == Rank)
    Over(E const& extent, detail::Location where = detail::Location::current()) : options{where}, extent_(extent) {}

    /// Over the extent `{n, m, ...}`.
    template <detail::IndexLike... I>
        requires(Rank > 1 && sizeof...(I) + 1 == Rank)
    Over(detail::FirstIndex first, I... others) : options{first.where}, extent_(first.value, others...) {}

    /// Over the extent `{{n, m, ...}}`.
    template <int N>
        requires(N == Rank && Rank > 1)
    explicit Over(detail::Braces<N> const& extent, detail::Location where = detail::Location::current())
        : Over(detail::vecOf(extent), where) {}

    /// Over `range`. Throws `Error` where it is too long to count.
    Over(Range<Rank> const& range, detail::Location where = detail::Location::current())
        : options{where}, begin_(range.begin) {
        for (int d = 0; d < Rank && !range.empty(); ++d) {
            if (__builtin_sub_overflow(range.end[d], range.begin[d], &extent_[d])) {
                detail::fail(ErrorCode::invalidArgument, "the range from %s to %s is longer than 63 bits can count",
                             detail::AnyVec(range.begin).text(), detail::AnyVec(range.end).text());
            }
        }
    }

    /// The same with a name, which errors and profilers use in place of the kernel's type.
    [[nodiscard]] Over name(std::string_view text) const {
        Over named = *this;
        named.options.name = text;
        return named;
    }

    /// The same with `bytes` of shared memory for `Block::dynamicShared`, on top of `Shared`.
    template <std::integral I>
    [[nodiscard]] Over sharedBytes(I bytes) const {
        if (std::cmp_less(bytes, 0)) {
            detail::fail(ErrorCode::invalidArgument, "sharedBytes: %lld is negative", static_cast<long long>(bytes));
        }
        Over sized = *this;
        sized.options.sharedBytes = static_cast<std::size_t>(bytes);
        return sized;
    }

    /// The number of positions in each dimension.
    Vec<Rank> extent() const { return extent_; }
    /// The positions.
    Range<Rank> range() const { return {begin_, begin_ + extent_}; }

    /// \cond
    detail::LaunchOptions options;
    /// \endcond

private:
    Vec<Rank> begin_;
    Vec<Rank> extent_;
};

/// `Over{extent}` has the rank of `extent`.
template <Extent E>
Over(E const&) -> Over<detail::rankOf<E>>;
/// `Over{n, m}` has rank 2.
template <detail::IndexLike A, detail::IndexLike B, detail::IndexLike... I>
Over(A, B, I...) -> Over<2 + static_cast<int>(sizeof...(I))>;
/// So has `Over{{n, m}}`.
template <int N>
Over(detail::Braces<N> const&) -> Over<N>;

} // namespace ferry::inline FERRY_DETAIL_ABI
FERRY_DETAIL_END_BOOKKEEPING

/// Expands `macro(rank, ...)` for each rank: an extent cannot both convert to Over and have its rank deduced.
#define FERRY_DETAIL_EACH_RANK(macro, ...)                                                                             \
    macro(1, __VA_ARGS__) macro(2, __VA_ARGS__) macro(3, __VA_ARGS__) macro(4, __VA_ARGS__) macro(5, __VA_ARGS__)      \
        macro(6, __VA_ARGS__) macro(7, __VA_ARGS__) macro(8, __VA_ARGS__)
