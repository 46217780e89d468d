#include "support/support.hpp"

#include <limits>

namespace test {

#if FERRY_DETAIL_GPU
template <class T, int Rank>
FERRY_FN void moveTexel(void const* span) {
    auto const& image = *static_cast<ferry::ImageSpan<T, Rank> const*>(span);
    image.write(Vec<Rank>::all(1), image.read({}));
}

template <class... Channel>
FERRY_FN void moveTexels(void const* span) {
    ((moveTexel<Channel, 1>(span), moveTexel<ferry::Texel<Channel, 2>, 2>(span),
      moveTexel<ferry::Texel<Channel, 4>, 3>(span)),
     ...);
}

/// Never called: the GPU's compiler must take every type of texel. A kernel for each would take far longer to compile.
FERRY_FN void moveEveryTexel(void const* span) { // NOLINT(misc-use-internal-linkage)
    moveTexels<char, signed char, unsigned char, char8_t, short, unsigned short, char16_t, int, unsigned, char32_t,
               wchar_t, float>(span);
}
#endif

namespace {

struct SwapTexels {
    template <class T>
    FERRY_FN void operator()(Vec<2> at, ferry::ImageSpan<T, 2> to, ferry::ImageSpan<T, 2> from) const {
        to.write(at, from.read({at[0], 1 - at[1]}));
    }
};

template <class Acc, class T>
void checkSwap(ferry::Queue<Acc> const& queue, T left, T right) {
    std::vector<T> const texels{left, right};
    auto const from = ferry::allocateImage<T>(queue.device(), Vec{1, 2});
    auto const to = ferry::allocateImage<T>(queue.device(), Vec{1, 2});
    ferry::memcpy(queue, from, ferry::view(texels.data(), from.extent()));
    ferry::forEach(queue, to.extent(), SwapTexels{}, to, from);
    CHECK(contents(queue, to) == std::vector<T>{right, left});
}

ACCELERATOR_TEST("kernels read and write narrow texels with their signs", "[image]") {
    ferry::Queue<Acc> const queue;
    using Limits = std::numeric_limits<char>;
    checkSwap<Acc, std::int8_t>(queue, -128, 127);
    checkSwap<Acc, ferry::Texel<char, 4>>(queue, {Limits::min(), Limits::max(), 0, 1}, {2, 3, 4, 5});
}

} // namespace
} // namespace test
