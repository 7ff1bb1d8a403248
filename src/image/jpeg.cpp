#include "base/fail.h"
#include "image/codecs.h"

#include <turbojpeg.h>

#include <memory>

namespace verso::image {
namespace {

using Codec = std::unique_ptr<void, int (*)(tjhandle)>;

/// Adobe stores inks inverted, so a channel's light is its value times that of black.
void rgba_from_cmyk(MutableBytes pixels) {
    premultiply(pixels);
    for (size_t i = 3; i < pixels.size(); i += 4) pixels[i] = std::byte{255};
}

/// Cameras and editors leave oddities that cost no pixel. Any other warning means that the decoder made some up.
bool is_harmless(std::string_view warning) {
    for (std::string_view phrase :
         {"extraneous bytes", "JFIF revision", "Invalid SOS parameters", "Adobe color transform"})
        if (warning.find(phrase) != std::string_view::npos) return true;
    return false;
}

} // namespace

Result<Image> decode_jpeg(Bytes file, const ImageLimits& limits, Reading reading) {
    const Codec codec(tjInitDecompress(), tjDestroy);
    if (!codec) throw std::bad_alloc();
    const auto checked = [&](int status) -> Result<void> {
        if (status == 0) return {};
        const bool warning = tjGetErrorCode(codec.get()) == TJERR_WARNING;
        const std::string_view reason = tjGetErrorStr2(codec.get());
        // Only the first warning is kept, so a harmless one could hide a missing end.
        const bool ends = text_of(file).find("\xff\xd9", text_of(file).rfind("\xff\xda")) != std::string_view::npos;
        if (warning && is_harmless(reason) && ends) return {};
        return fail(ErrorCode::bad_file,
                    "the JPEG is damaged, cut short or of a rare kind ({}): fetch or save it again", reason);
    };
    const auto* data = reinterpret_cast<const unsigned char*>(file.data());
    int width = 0, height = 0, subsampling = 0, color_space = 0;
    // A subsampling that the library has no name for fails here, yet decodes.
    const int status = tjDecompressHeader3(codec.get(), data, file.size(), &width, &height, &subsampling, &color_space);
    if (subsampling >= 0) VERSO_TRY(checked(status));
    const Size size{uint32_t(width), uint32_t(height)};
    VERSO_TRY(check_limits(size, Format::rgba8, limits));
    // The library makes up whatever is missing, however much. Huffman codes give each 8x8 block at least one bit.
    constexpr uint64_t most_pixels_a_byte = 1024;
    if (uint64_t(size.width) * size.height > file.size() * most_pixels_a_byte)
        return fail(
            ErrorCode::bad_file,
            "the JPEG is cut short or of a rare kind: it has only {} bytes for {}x{} pixels: fetch or save it again",
            file.size(), width, height);
    if (reading == Reading::header) return Image{size};

    Image image = allocate_image(size, Format::rgba8);
    const bool inks = color_space == TJCS_CMYK || color_space == TJCS_YCCK;
    VERSO_TRY(
        checked(tjDecompress2(codec.get(), data, file.size(), reinterpret_cast<unsigned char*>(image.bytes.data()),
                              width, 0, height, inks ? TJPF_CMYK : TJPF_RGBA, TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS)));
    if (inks) rgba_from_cmyk(image.bytes);
    return image;
}

Result<std::vector<std::byte>> encode_jpeg(const ImageView& image, const EncodeOptions& options) {
    if (options.jpeg_quality < 1 || options.jpeg_quality > 100)
        return fail(ErrorCode::invalid_argument, "The JPEG quality is {}: give 1 to 100", options.jpeg_quality);
    std::vector<std::byte> pixels = allocate_bytes(image_bytes(Format::rgba8, image.size));
    to_rgba8(image.format, image.bytes, pixels);
    if (options.alpha == Alpha::straight) premultiply(pixels);

    const Codec codec(tjInitCompress(), tjDestroy);
    if (!codec) throw std::bad_alloc();
    unsigned char* packed = nullptr;
    unsigned long length = 0;
    // Drawn edges are sharp in color too, so chroma keeps its full size.
    const int status = tjCompress2(codec.get(), reinterpret_cast<const unsigned char*>(pixels.data()),
                                   int(image.size.width), 0, int(image.size.height), TJPF_RGBX, &packed, &length,
                                   TJSAMP_444, options.jpeg_quality, TJFLAG_ACCURATEDCT);
    const std::unique_ptr<unsigned char, void (*)(unsigned char*)> owner(packed, tjFree);
    if (status != 0)
        return fail(ErrorCode::invalid_argument, "A {}x{} picture cannot be a JPEG ({}): save it as PNG",
                    image.size.width, image.size.height, tjGetErrorStr2(codec.get()));
    const Bytes file = std::as_bytes(std::span(packed, length));
    return std::vector(file.begin(), file.end());
}

} // namespace verso::image
