// Pictures in the PPM format.
#pragma once

#include <ferry/ferry.hpp>

#include <sys/stat.h>

#include <cctype>
#include <cstdio>
#include <memory>

namespace example {

using Pixel = ferry::Texel<unsigned char, 4>; // red, green, blue, and one unused

/// Black at 0, red at 1, yellow at 2 and white at 3.
inline Pixel glow(double heat) {
    auto const channel = [&](double from) {
        return static_cast<unsigned char>(255 * ferry::math::fmin(ferry::math::fmax(heat - from, 0.0), 1.0));
    };
    return {channel(0), channel(1), channel(2), 0};
}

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
        if (magic == '6') {
            readRaster(static_cast<std::size_t>(rows * columns * (white > 255 ? 6 : 3)));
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

    /// Never seeks, since the file may be a pipe. A header from Windows ends in two characters, unless the pixels need
    /// the second.
    void readRaster(std::size_t bytes) {
        std::size_t const most = bytes + (delimiter_ == '\r' ? 1 : 0);
        for (int value = 0; raster_.size() < most && (value = std::fgetc(file_.get())) != EOF;) {
            raster_.push_back(static_cast<unsigned char>(value));
        }
        if (raster_.size() < bytes) {
            refuse("is truncated: it ends before all the pixels that its header announces");
        }
        next_ = raster_.size() > bytes && raster_[0] == '\n' ? 1 : 0;
    }

    int byte() { return raster_[next_++]; }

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
    std::vector<unsigned char> raster_;
    std::size_t next_ = 0;
};

inline bool writeFile(std::string const& path, char const* mode, std::string const& bytes) {
    std::FILE* const file = std::fopen(path.c_str(), mode);
    bool const written = file != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
    return file != nullptr && std::fclose(file) == 0 && written;
}

/// A plain file is written beside `path` and then renamed, so that a failure leaves no half a picture. That would
/// replace a link, a FIFO or a device, so those are written through.
inline void writePpm(std::string const& path, Picture const& picture) {
    std::string bytes =
        "P6\n" + std::to_string(picture.extent[1]) + " " + std::to_string(picture.extent[0]) + "\n255\n";
    for (Pixel const& pixel : picture.pixels) {
        bytes.append(reinterpret_cast<char const*>(pixel.channels), 3);
    }
    struct stat old{};
    bool const exists = lstat(path.c_str(), &old) == 0;
    bool const through = exists && (!S_ISREG(old.st_mode) || old.st_nlink > 1);
    std::string const draft = path + "." + std::to_string(getpid()) + ".part";
    auto const replace = [&] {
        return writeFile(draft, "wbx", bytes) && (!exists || chmod(draft.c_str(), old.st_mode & 0777U) == 0) &&
               std::rename(draft.c_str(), path.c_str()) == 0;
    };
    if (!(through ? writeFile(path, "wb", bytes) : replace())) {
        std::string const why = std::strerror(errno);
        (void)std::remove(draft.c_str());
        throw std::runtime_error(path + " cannot be written: " + why);
    }
    std::printf("wrote %s\n", path.c_str());
}

} // namespace example
