// OpenEXR, through its library, which reports errors by exception.
#include <verso/base/thread_pool.h>
#include <verso/pixels/float4.h>

#include "base/fail.h"
#include "base/ranges.h"
#include "image/codecs.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace verso::image {
namespace {

constexpr std::array<const char*, 4> channel_names{"R", "G", "B", "A"};

class MemoryInput final : public Imf::IStream {
public:
    explicit MemoryInput(Bytes bytes) : IStream("the file"), bytes_(bytes) {}

    bool read(char* out, int count) override {
        if (count < 0 || !fits(position_, count, bytes_.size())) throw std::runtime_error("it ends too soon");
        std::copy_n(text_of(bytes_).data() + position_, count, out);
        position_ += count;
        return position_ < bytes_.size();
    }
    uint64_t tellg() override { return position_; }
    void seekg(uint64_t position) override { position_ = position; }

private:
    Bytes bytes_;
    uint64_t position_ = 0;
};

class MemoryOutput final : public Imf::OStream {
public:
    MemoryOutput() : OStream("the file") {}

    void write(const char* data, int count) override {
        bytes.resize(std::max<size_t>(bytes.size(), position_ + count));
        std::memcpy(bytes.data() + position_, data, count);
        position_ += count;
    }
    uint64_t tellp() override { return position_; }
    void seekp(uint64_t position) override { position_ = position; }

    std::vector<std::byte> bytes;

private:
    uint64_t position_ = 0;
};

/// Opening a file allocates tables by its size, so the header is read alone first.
Imf::Header read_header(Bytes file) {
    MemoryInput input(file);
    std::array<int, 2> magic_and_version{};
    input.read(reinterpret_cast<char*>(magic_and_version.data()), sizeof(magic_and_version));
    Imf::Header header;
    header.readFrom(input, magic_and_version[1]);
    return header;
}

/// The channels that hold red, green, blue and alpha: the plain ones, else those of the first layer that has color.
std::array<std::string, 4> find_channels(const Imf::ChannelList& channels) {
    std::set<std::string> layers;
    channels.layers(layers);
    std::vector<std::string> prefixes{""};
    for (const std::string& layer : layers) prefixes.push_back(layer + ".");
    for (const std::string& prefix : prefixes)
        if (channels.findChannel(prefix + "R") || channels.findChannel(prefix + "G") ||
            channels.findChannel(prefix + "B"))
            return {prefix + "R", prefix + "G", prefix + "B", prefix + "A"};
    return {};
}

void read_channels(Bytes file, const std::array<std::string, 4>& names, Image& image) {
    // The library's own threads are the whole process's, so each band opens the file for itself. No compression packs
    // more than 256 lines together.
    constexpr uint32_t band = 256;
    parallel_for(divide_up(image.size.height, band), [&](size_t index) {
        MemoryInput stream(file);
        Imf::InputFile input(stream, 0);
        const Imath::Box2i window = input.header().dataWindow();
        Imf::FrameBuffer frame;
        for (size_t c = 0; c < 4; ++c)
            frame.insert(names[c], Imf::Slice::Make(Imf::FLOAT, &image.bytes[4 * c], window, 16,
                                                    row_bytes(image.format, image.size.width), 1, 1, c == 3));
        input.setFrameBuffer(frame);
        const int first = window.min.y + int(index * band);
        input.readPixels(first, std::min(first + int(band) - 1, window.max.y));
    });
}

/// Gray, or luminance with chroma, which only the library's half-float interface turns into RGB.
void read_luminance(Bytes file, Image& image) {
    MemoryInput stream(file);
    Imf::RgbaInputFile input(stream, 0);
    const Imath::Box2i window = input.dataWindow();
    std::vector<Imf::Rgba> halves(size_t(image.size.width) * image.size.height);
    input.setFrameBuffer(Imf::ComputeBasePointer(halves.data(), window), 1, image.size.width);
    input.readPixels(window.min.y, window.max.y);
    to_floats(Format::rgba16f, bytes_of(halves), {reinterpret_cast<float*>(image.bytes.data()), 4 * halves.size()});
}

} // namespace

Result<Image> decode_exr(Bytes file, const ImageLimits& limits) try {
    const Imf::Header header = read_header(file);
    const Imath::Box2i& window = header.dataWindow();
    const auto extent = [](int64_t first, int64_t last) {
        return uint32_t(std::clamp<int64_t>(last - first + 1, 0, UINT32_MAX));
    };
    const std::array<std::string, 4> names = find_channels(header.channels());
    if (names[0].empty() && !header.channels().findChannel("Y"))
        return fail(ErrorCode::bad_file,
                    "the OpenEXR file has no R, G, B or Y channel: save its color under those names");
    VERSO_TRY_ASSIGN(Image image,
                     allocate_image({extent(window.min.x, window.max.x), extent(window.min.y, window.max.y)},
                                    Format::rgba32f, limits));
    if (names[0].empty())
        read_luminance(file, image);
    else
        read_channels(file, names, image);
    return image;
} catch (const std::bad_alloc&) {
    throw;
} catch (const std::exception& error) {
    return fail(ErrorCode::bad_file, "the OpenEXR file is damaged or cut short ({})", error.what());
}

Result<std::vector<std::byte>> encode_exr(const ImageView& image, const EncodeOptions& options) try {
    const FormatInfo& info = info_of(image.format);
    const bool wide = info.encoding == Encoding::floating && info.block_bytes == 4 * info.channels;
    const Format stored = wide ? Format::rgba32f : Format::rgba16f;
    const size_t texel_bytes = info_of(stored).block_bytes;
    std::vector<pixels::Float4> texels(image.size.width);
    std::vector<std::byte> row(row_bytes(stored, image.size.width));

    Imf::Header header(int(image.size.width), int(image.size.height));
    header.compression() = Imf::ZIP_COMPRESSION;
    Imf::FrameBuffer frame;
    for (size_t c = 0; c < 4; ++c) {
        const Imf::PixelType type = wide ? Imf::FLOAT : Imf::HALF;
        header.channels().insert(channel_names[c], Imf::Channel(type));
        frame.insert(channel_names[c],
                     Imf::Slice(type, reinterpret_cast<char*>(&row[c * texel_bytes / 4]), texel_bytes, 0));
    }
    MemoryOutput stream;
    {
        Imf::OutputFile output(stream, header, 0);
        output.setFrameBuffer(frame);
        const std::span<float> floats = pixels::floats_of(texels.data(), texels.size());
        for (size_t y = 0; y < image.size.height; ++y) {
            to_floats(image.format, row_of(image, y), floats);
            if (options.alpha == Alpha::straight)
                for (pixels::Float4& texel : texels) texel *= pixels::Float4{texel[3], texel[3], texel[3], 1};
            from_floats(floats, stored, row);
            output.writePixels(1);
        }
    }
    return std::move(stream.bytes);
} catch (const std::bad_alloc&) {
    throw;
} catch (const std::exception& error) {
    return fail(ErrorCode::invalid_argument, "The picture cannot be saved as OpenEXR ({})", error.what());
}

} // namespace verso::image
