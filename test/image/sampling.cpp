#include "support/support.hpp"

namespace test {
namespace {

using ferry::Address;
using ferry::Filter;
using ferry::Texel;

struct SampleAt {
    template <class T, int Rank>
    FERRY_FN void operator()(Index i, Span<T> out, ferry::Texture<T, Rank> texture, Span<float const> at) const {
        if constexpr (Rank == 1) {
            out[i] = texture(at[i]);
        } else if constexpr (Rank == 2) {
            out[i] = texture(at[2 * i], at[2 * i + 1]);
        } else {
            out[i] = texture(at[3 * i], at[3 * i + 1], at[3 * i + 2]);
        }
    }
};

template <class T, class Acc, class S>
std::vector<T> sampleAll(ferry::Queue<Acc> const& queue, S const& sampled, std::vector<float> const& at, Index rank) {
    auto const out = ferry::allocate<T>(queue, std::ssize(at) / rank);
    ferry::forEach(queue, out.extent(), SampleAt{}, out, sampled, ferry::makeAvailable(queue, at));
    return contents(queue, out);
}

template <class Acc, class T, int Rank>
ferry::Image<T, Rank, Acc> imageOf(ferry::Queue<Acc> const& queue, std::vector<T> const& texels,
                                   Vec<Rank> const& extent) {
    auto image = ferry::allocateImage<T>(queue.device(), extent);
    ferry::memcpy(queue, image, ferry::view(texels.data(), extent));
    queue.wait();
    return image;
}

ACCELERATOR_TEST("samples have the values that the definitions give", "[image]") {
    for (bool const software : {true, false}) {
        ferry::detail::softwareImagesOnly = software;
        ferry::Queue<Acc> const queue;
        auto const image = imageOf(queue, std::vector{1.0F, 2.0F, 3.0F, 4.0F}, Vec{4});
        auto const at = [&](ferry::Sampler sampler, float u) {
            return sampleAll<float>(queue, ferry::sampled(image, sampler), {u}, 1)[0];
        };
        CHECK(at({Filter::nearest, Address::wrap, true}, 1.375F) == 2.0F);
        CHECK(at({Filter::nearest, Address::mirror, true}, 1.375F) == 3.0F);
        CHECK(at({Filter::nearest, Address::clamp, true}, 1.375F) == 4.0F);
        CHECK(at({Filter::nearest, Address::border, true}, 1.375F) == 0.0F);
        CHECK(at({Filter::linear}, 1.75F) == 2.25F);
        CHECK(at({Filter::linear, Address::wrap, true}, 0) == 2.5F);
        CHECK(at({Filter::linear, Address::border}, 4) == 2.0F);
        auto const bytes = imageOf(queue, std::vector<std::int8_t>{-128, 127, 0, 5}, Vec{2, 2});
        CHECK(sampleAll<float>(queue, ferry::sampledAsFloat(bytes), {0.5F, 0.5F, 0.5F, 1.5F}, 2) ==
              std::vector{-1.0F, 1.0F});
        CHECK(sampleAll<std::int8_t>(queue, ferry::sampled(bytes), {0.5F, 0.5F, 9, 9}, 2) ==
              std::vector<std::int8_t>{-128, 5});
    }
}

struct AddNeighbour {
    template <class T, int Rank>
    FERRY_FN void operator()(Vec<Rank> at, ferry::ImageSpan<T, Rank> out, ferry::ImageSpan<T const, Rank> in) const {
        T texel = in.read(at);
        texel[1] = in.read(in.extent() - 1 - at)[0];
        out.write(at, texel);
    }
};

template <class T, class Acc, int Rank>
void checkReadsAndWrites(ferry::Queue<Acc> const& queue, Vec<Rank> const& extent) {
    std::vector<T> texels(static_cast<std::size_t>(extent.product()));
    for (std::size_t i = 0; i < texels.size(); ++i) {
        texels[i][0] = static_cast<std::remove_reference_t<decltype(texels[i][0])>>(i);
    }
    auto const larger = ferry::allocateImage<T>(queue.device(), extent + 3);
    auto const part = larger.subView(Vec<Rank>::all(2), extent);
    auto const in = imageOf(queue, texels, extent);
    ferry::forEach(queue, extent, AddNeighbour{}, part, ferry::readOnly(in));
    for (std::size_t i = 0; i < texels.size(); ++i) {
        texels[i][1] = texels[texels.size() - 1 - i][0];
    }
    CHECK(difference(contents(queue, part), texels) == "none");
}

ACCELERATOR_TEST("kernels read and write exact texels", "[image]") {
    ferry::Queue<Acc> const queue;
    checkReadsAndWrites<Texel<std::uint8_t, 2>>(queue, Vec{50});
    checkReadsAndWrites<Texel<std::int16_t, 4>>(queue, Vec{7, 9});
    checkReadsAndWrites<Texel<float, 4>>(queue, Vec{3, 4, 5});
}

template <class Stored, class Acc, int Rank>
void compareWithSoftware(ferry::Queue<Acc> const& queue, Vec<Rank> const& extent) {
    using T = Texel<float, 2>;
    std::mt19937 random(Rank);
    std::vector<Texel<Stored, 2>> texels(static_cast<std::size_t>(extent.product()));
    for (auto& texel : texels) {
        texel = {static_cast<Stored>(between(random, 0, 255)), static_cast<Stored>(between(random, 0, 255))};
    }
    float const range = std::is_same_v<Stored, float> ? 255 : 1;
    ferry::Queue<ferry::Serial> const cpu;
    auto const hardware = imageOf(queue, texels, extent);
    auto const software = imageOf(cpu, texels, extent);
    for (int mode = 0; mode < 16; ++mode) {
        ferry::Sampler const sampler{static_cast<Filter>(mode % 2), static_cast<Address>(mode / 4), mode / 2 % 2 == 1};
        if (!sampler.normalised && sampler.address >= Address::wrap) {
            continue;
        }
        std::vector<float> at(20'000 * Rank);
        for (std::size_t i = 0; i < at.size(); ++i) {
            at[i] = std::uniform_real_distribution<float>(-1.5F, 2.5F)(random) *
                    static_cast<float>(sampler.normalised ? 1 : extent[i % Rank]);
        }
        auto const got = sampleAll<T>(queue, ferry::sampledAsFloat(hardware, sampler), at, Rank);
        auto const expected = sampleAll<T>(cpu, ferry::sampledAsFloat(software, sampler), at, Rank);
        float worst = 0;
        for (std::size_t i = 0; i < got.size(); ++i) {
            worst = std::max({worst, std::abs(got[i][0] - expected[i][0]), std::abs(got[i][1] - expected[i][1])});
        }
        CAPTURE(Rank, mode);
        CHECK(worst <= (sampler.filter == Filter::linear ? range * Rank / 256 : 0));
    }
}

ACCELERATOR_TEST("hardware and software sampling agree in every mode", "[image]") {
    if constexpr (onGpu<Acc>) {
        ferry::Queue<Acc> const queue;
        compareWithSoftware<float>(queue, Vec{37});
        compareWithSoftware<std::uint8_t>(queue, Vec{13, 29});
        compareWithSoftware<float>(queue, Vec{5, 8, 11});
    } else {
        SKIP("there is no hardware to compare with");
    }
}

} // namespace
} // namespace test
