// Pictures in the PPM format.
#pragma once

#include <ferry/ferry.hpp>

#include <cctype>
#include <cstdio>
#include <memory>

namespace example {

using Pixel = ferry::Texel<unsigned char, 4>; // red, green, blue, and one unused

struct Picture {
    static constexpr ferry::Index longestSide = 16384;

    ferry::Vec<2> extent; // rows and columns
    std::vector<Pixel> pixels;

    ferry::HostView<Pixel, 2> view() { return ferry::view(pixels.data(), extent); }
};

struct CloseFile {
    void operator()(std::FILE* file) const { (void)std::fclose(file); }
};

/// Reads P3 and P6, with comments, any white space and up to 16 bits a channel.
class PpmReader {
public:
    explicit PpmReader(std::string path) : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rb")) {
        if (!file_) {
            refuse(std::string("cannot be opened: ") + std::strerror(errno));
        }
    }

    Picture read() {
        int const magic = std::fgetc(file_.get()) == 'P' ? std::fgetc(file_.get()) : 0;
        if (magic != '3' && magic != '6') {
            refuse("is no PPM picture: it starts with neither P3 nor P6");
        }
        ferry::Index const columns = number("width", 1, Picture::longestSide);
        ferry::Index const rows = number("height", 1, Picture::longestSide);
        ferry::Index const white = number("largest value", 1, 65535);
        if (magic == '6' && delimiter_ == '\r') { // a header from Windows, unless the pixels need that byte
            long const here = std::ftell(file_.get());
            bool const spare = std::fseek(file_.get(), rows * columns * (white > 255 ? 6 : 3), SEEK_CUR) == 0 &&
                               std::fgetc(file_.get()) != EOF;
            if (here >= 0 &&
                (std::fseek(file_.get(), here, SEEK_SET) != 0 || !spare || std::fgetc(file_.get()) != '\n')) {
                (void)std::fseek(file_.get(), here, SEEK_SET);
            }
        }
        Picture picture{{rows, columns}, {}};
        for (ferry::Index n = 0; n < rows * columns; ++n) { // grows with the data, so a false header costs no memory
            Pixel pixel{};
            for (int channel = 0; channel < 3; ++channel) {
                ferry::Index value = magic == '3' ? number("pixel value", 0, white) : byte();
                value = magic == '6' && white > 255 ? value * 256 + byte() : value;
                if (value > white) {
                    refuse("has a pixel value above its largest, " + std::to_string(white));
                }
                pixel[channel] = static_cast<unsigned char>((value * 255 + white / 2) / white);
            }
            picture.pixels.push_back(pixel);
        }
        return picture;
    }

private:
    [[noreturn]] void refuse(std::string const& why) const { throw std::runtime_error(path_ + " " + why); }

    int byte() {
        int const value = std::fgetc(file_.get());
        if (value == EOF) {
            refuse("is truncated: it ends before all the pixels that its header announces");
        }
        return value;
    }

    /// A comment counts as the end of its line.
    int character() {
        int value = std::fgetc(file_.get());
        for (bool const comment = value == '#'; comment && value != '\n' && value != '\r' && value != EOF;) {
            value = std::fgetc(file_.get());
        }
        return value;
    }

    ferry::Index number(std::string const& what, ferry::Index least, ferry::Index most) {
        while (std::isspace(delimiter_ = character()) != 0) {
        }
        if (delimiter_ == EOF) {
            refuse("is truncated: a " + what + " is missing");
        }
        ferry::Index value = std::isdigit(delimiter_) != 0 ? 0 : -1;
        for (; std::isdigit(delimiter_) != 0; delimiter_ = character()) {
            if (value = value * 10 + (delimiter_ - '0'); value > most) {
                refuse("is oversized: a " + what + " is above " + std::to_string(most));
            }
        }
        if (value < least || (delimiter_ != EOF && std::isspace(delimiter_) == 0)) {
            refuse("has a " + what + " that is no whole number of at least " + std::to_string(least));
        }
        return value;
    }

    std::string path_;
    std::unique_ptr<std::FILE, CloseFile> file_;
    int delimiter_ = 0;
};

/// Writes beside `path` and then renames, so that a failure leaves no half a picture.
inline void writePpm(std::string const& path, Picture const& picture) {
    std::string bytes =
        "P6\n" + std::to_string(picture.extent[1]) + " " + std::to_string(picture.extent[0]) + "\n255\n";
    for (Pixel const& pixel : picture.pixels) {
        bytes.append(reinterpret_cast<char const*>(pixel.channels), 3);
    }
    std::string const draft = path + "." + std::to_string(getpid()) + ".part";
    std::FILE* const file = std::fopen(draft.c_str(), "wbx");
    bool const written = file != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
    if (file == nullptr || std::fclose(file) != 0 || !written || std::rename(draft.c_str(), path.c_str()) != 0) {
        std::string const why = std::strerror(errno);
        (void)std::remove(draft.c_str());
        throw std::runtime_error(path + " cannot be written: " + why);
    }
    std::printf("wrote %s\n", path.c_str());
}

} // namespace example
