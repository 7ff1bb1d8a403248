#include "base/fail.h"
#include "image/codecs.h"

#include <turbojpeg.h>

#include <map>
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

/// What the markers say of how much is there.
struct Extent {
    bool ends = false;      ///< With the marker for that.
    bool all_scans = false; ///< A scan is begun for the last bit of each coefficient of each component.
};

Extent extent_of(std::string_view file) {
    constexpr uint8_t progressive_frame = 0xc2, first_restart = 0xd0, end_of_image = 0xd9, start_of_scan = 0xda;
    std::map<char, uint64_t> finished; // A bit for each coefficient, by component.
    size_t components = 0;
    bool progressive = false;
    Extent extent;
    for (size_t at = 0; !extent.ends && (at = file.find('\xff', at)) < file.size() - 1; ++at) {
        const auto marker = uint8_t(file[at + 1]);
        extent.ends = marker == end_of_image;
        if (marker < 0xc0 || marker == 0xff || (marker >= first_restart && marker <= end_of_image)) continue;
        if (at + 4 > file.size()) break;
        const size_t length = std::max(uint8_t(file[at + 2]) << 8 | uint8_t(file[at + 3]), 2);
        const std::string_view segment = file.substr(at + 4, length - 2);
        at += length + 1;
        if (segment.size() < 6) continue;
        if (marker <= progressive_frame) components = uint8_t(segment[5]), progressive = marker == progressive_frame;
        if (marker != start_of_scan) continue;
        const std::string_view range = segment.substr(segment.size() - 3); // First, last, and the bits still to come.
        const uint64_t band = (UINT64_MAX << (range[0] & 63)) & (UINT64_MAX >> (63 - (range[1] & 63)));
        for (size_t id = 1; id < segment.size() - 3; id += 2)
            finished[segment[id]] |= !progressive ? UINT64_MAX : (range[2] & 15) == 0 ? band : 0;
    }
    extent.all_scans = finished.size() == components;
    for (const auto& [component, coefficients] : finished)
        extent.all_scans = extent.all_scans && coefficients == UINT64_MAX;
    return extent;
}

/// A download that stopped may leave zeros, which would decode as pixels. A whole scan can end in a few.
std::vector<std::byte> with_end_marker(Bytes file) {
    constexpr size_t most_zeros = 4;
    if (const size_t last = text_of(file).find_last_not_of('\0'); file.size() > last + 1 + most_zeros)
        file = file.first(last + (file[last] == std::byte{0xff} ? 2 : 1)); // In a scan, a zero follows each 0xff.
    std::vector<std::byte> ended(file.begin(), file.end());
    ended.insert(ended.end(), {std::byte{0xff}, std::byte{0xd9}});
    return ended;
}

} // namespace

Result<Image> decode_jpeg(Bytes file, const ImageLimits& limits, Reading reading) {
    const Extent extent = reading == Reading::header ? Extent{.ends = true} : extent_of(text_of(file));
    std::vector<std::byte> ended;
    if (!extent.ends && extent.all_scans) file = ended = with_end_marker(file);

    const Codec codec(tjInitDecompress(), tjDestroy);
    if (!codec) throw std::bad_alloc();
    const auto checked = [&](int status) -> Result<void> {
        if (status == 0) return {};
        const bool warning = tjGetErrorCode(codec.get()) == TJERR_WARNING;
        const std::string_view reason = tjGetErrorStr2(codec.get());
        // Only the first warning is kept, so one from before the end could hide that the last scan is cut short.
        if (warning && is_harmless(reason) && (extent.ends || reason.ends_with("marker 0xd9"))) return {};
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
