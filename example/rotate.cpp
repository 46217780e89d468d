// Rotates and rescales a picture by sampling an image.
#include "ppm.hpp"
#include "support.hpp"

using example::Picture;
using example::Pixel;
using ferry::Index;
using ferry::Vec;

// [sampling]
struct Rotate {
    float cosine; // both divided by the scale
    float sine;

    FERRY_FN void operator()(Vec<2> at, ferry::Span<Pixel, 2> out, ferry::Texture<ferry::Texel<float, 4>, 2> in) const {
        float const y = static_cast<float>(2 * at[0] + 1 - out.extent(0)) / 2;
        float const x = static_cast<float>(2 * at[1] + 1 - out.extent(1)) / 2;
        auto const colour = in(static_cast<float>(in.extent()[0]) / 2 + cosine * y + sine * x,
                               static_cast<float>(in.extent()[1]) / 2 + cosine * x - sine * y);
        for (int c = 0; c < 4; ++c) {
            out[at][c] = static_cast<unsigned char>(ferry::math::round(colour[c] * 255));
        }
    }
};
// [sampling]

Picture testCard() {
    Picture picture{{240, 320}, {}};
    for (int y = 0; y < 240; ++y) {
        for (int x = 0; x < 320; ++x) {
            picture.pixels.push_back({static_cast<unsigned char>(x * 255 / 319), static_cast<unsigned char>(y),
                                      static_cast<unsigned char>((x / 20 + y / 20) % 2 * 255), 0});
        }
    }
    return picture;
}

/// Anticlockwise, into a picture that holds all of it.
template <class Acc>
Picture rotated(ferry::Queue<Acc> const& queue, ferry::Image<Pixel, 2, Acc> const& image, Index degrees,
                Index percent) {
    double const angle = static_cast<double>(degrees) * ferry::math::pi<double> / 180;
    double const scale = static_cast<double>(percent) / 100;
    auto const side = [&](int d) {
        double const length = std::abs(std::cos(angle)) * static_cast<double>(image.extent()[d]) +
                              std::abs(std::sin(angle)) * static_cast<double>(image.extent()[1 - d]);
        return ferry::math::max<Index>(std::llround(scale * length), 1);
    };
    if (side(0) > Picture::longestSide || side(1) > Picture::longestSide) {
        throw std::runtime_error("the result would be oversized: a side is above " +
                                 std::to_string(Picture::longestSide));
    }
    Picture result{{side(0), side(1)}, std::vector<Pixel>(static_cast<std::size_t>(side(0) * side(1)))};
    auto const out = ferry::makeAvailable(queue, result.view(), ferry::overwrite);
    ferry::forEach(queue, out.extent(),
                   Rotate{static_cast<float>(std::cos(angle) / scale), static_cast<float>(std::sin(angle) / scale)},
                   out, ferry::sampledAsFloat(image, {ferry::Filter::linear, ferry::Address::border}));
    ferry::makeAvailable(queue, result.view(), out);
    queue.wait();
    return result;
}

int main(int argc, char** argv) {
    std::string input;
    std::string output = "rotated.ppm";
    Index degrees = 30;
    Index percent = 150;
    return example::main(argc, argv, "Rotates and rescales a PPM picture, or a test card.",
                         {{.name = "--input", .help = "a PPM file", .text = &input},
                          {.name = "--output", .help = "the PPM file to write", .text = &output},
                          {"--degrees", "anticlockwise", &degrees, -360, 360},
                          {"--percent", "the scale", &percent, 1, 10'000}},
                         [&]<class Acc>(Acc /*acc*/) {
                             Picture picture = input.empty() ? testCard() : example::PpmReader(input).read();
                             auto const queue = example::announce<Acc>();
                             auto const image = ferry::allocateImage<Pixel>(queue.device(), picture.extent, "picture");
                             ferry::memcpy(queue, image, picture.view());
                             example::writePpm(output, rotated(queue, image, degrees, percent));
                             std::vector<Pixel> const reversed(picture.pixels.rbegin(), picture.pixels.rend());
                             return example::verdict(rotated(queue, image, 180, 100).pixels == reversed);
                         });
}
