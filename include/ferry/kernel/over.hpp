// The extent of a launch, with its options.
#pragma once

#include <ferry/core/error.hpp>

#include <string_view>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry {
namespace detail {
struct LaunchOptions {
    Location where;
    std::string name{};
    std::size_t sharedBytes = 0;
};
} // namespace detail

/// An extent with the caller's source line. Any extent converts to one; written out, it carries options.
template <int Rank>
class Over {
public:
    /// Over `extent`.
    template <Extent E>
        requires(detail::rankOf<E> == Rank)
    Over(E const& extent, detail::Location where = detail::Location::current()) : options{where}, extent_(extent) {}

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

    /// The extent.
    Vec<Rank> extent() const { return extent_; }

    /// \cond
    detail::LaunchOptions options;
    /// \endcond

private:
    Vec<Rank> extent_;
};

/// `Over{extent}` has the rank of `extent`.
template <Extent E>
Over(E const&) -> Over<detail::rankOf<E>>;

} // namespace ferry
FERRY_DETAIL_END_BOOKKEEPING
