// Truevision's TGA: a header, an optional palette, and pixels that may be in runs.
#include "base/fail.h"
#include "image/codecs.h"
#include "image/packed_pixels.h"

#include <algorithm>

namespace verso::image {
namespace {

constexpr size_t header_bytes = 18, longest_run = 128;

size_t bytes_for(uint32_t bits) { return (bits + 7) / 8; }

struct Header {
    enum class Kind : uint8_t { indexed = 1, color, gray };

    explicit Header(Bytes file)
        : note_bytes(number_at(file, 0, 1)),
          has_palette(number_at(file, 1, 1)),
          kind(Kind(number_at(file, 2, 1) & ~8u)),
          has_runs((number_at(file, 2, 1) & 8) != 0),
          first_index(number_at(file, 3, 2)),
          palette_colors(has_palette != 0 ? number_at(file, 5, 2) : 0),
          palette_bits(number_at(file, 7, 1)),
          size{number_at(file, 12, 2), number_at(file, 14, 2)},
          bits(number_at(file, 16, 1)),
          descriptor(number_at(file, 17, 1)) {}

    /// Words of 16 bits have a spare one, which is alpha only if the header says so.
    ChannelMasks masks_of(uint32_t color_bits) const {
        if (color_bits >= 24) return color_bits == 24 ? bgr8 : bgra8;
        return {bgr555[0], bgr555[1], bgr555[2], (descriptor & 15) == 1 ? 0x8000u : 0};
    }

    uint32_t note_bytes, has_palette;
    Kind kind;
    bool has_runs;
    uint32_t first_index, palette_colors, palette_bits;
    Size size;
    uint32_t bits, descriptor;
};

bool is_color_depth(uint32_t bits) { return bits == 15 || bits == 16 || bits == 24 || bits == 32; }

Error cut_short() { return fail(ErrorCode::bad_file, "the TGA is cut short: fetch or save it again"); }

/// A run may cross from one row to the next.
Result<std::vector<std::byte>> expand_runs(Bytes packets, size_t count, size_t pixel_bytes) {
    if (packets.size() < count / longest_run * (1 + pixel_bytes)) return cut_short();
    std::vector<std::byte> pixels = allocate_bytes(count * pixel_bytes);
    for (auto to = pixels.begin(); to != pixels.end();) {
        if (packets.empty()) return cut_short();
        const auto packet = size_t(packets[0]);
        const size_t length = std::min(packet % longest_run + 1, size_t(pixels.end() - to) / pixel_bytes);
        const bool repeats = packet >= longest_run;
        const size_t stored = (repeats ? 1 : length) * pixel_bytes;
        if (packets.size() <= stored) return cut_short();
        for (size_t copy = 0; copy < (repeats ? length : 1); ++copy) to = std::copy_n(&packets[1], stored, to);
        packets = packets.subspan(1 + stored);
    }
    return pixels;
}

} // namespace

bool is_tga(Bytes file) {
    if (file.size() < header_bytes) return false;
    const Header header(file);
    if (header.has_palette > 1 || header.descriptor >= 64) return false;
    if (header.has_palette != 0 && !is_color_depth(header.palette_bits)) return false;
    if (header.kind == Header::Kind::color) return is_color_depth(header.bits);
    const bool has_colors = header.kind == Header::Kind::indexed && header.palette_colors != 0;
    return (has_colors || header.kind == Header::Kind::gray) && (header.bits == 8 || header.bits == 16);
}

Result<Image> decode_tga(Bytes file, const ImageLimits& limits, Reading reading) {
    const Header header(file);
    VERSO_TRY(check_limits(header.size, Format::rgba8, limits));
    if (reading == Reading::header) return Image{header.size};

    const size_t color_bytes = bytes_for(header.palette_bits), pixel_bytes = bytes_for(header.bits);
    const size_t palette_at = header_bytes + header.note_bytes,
                 pixels_at = palette_at + header.palette_colors * color_bytes;
    if (file.size() < pixels_at) return cut_short();
    PackedPixels pixels{.bytes = file.subspan(pixels_at),
                        .size = header.size,
                        .bits = uint32_t(8 * pixel_bytes),
                        .row_stride = header.size.width * pixel_bytes,
                        .bottom_up = (header.descriptor & 32) == 0,
                        .right_to_left = (header.descriptor & 16) != 0,
                        .masks = header.kind == Header::Kind::gray
                                     ? ChannelMasks{0xff, 0xff, 0xff, header.bits == 16 ? 0xff00u : 0}
                                     : header.masks_of(header.bits),
                        .first_index = header.first_index};

    const size_t count = size_t(header.size.width) * header.size.height;
    std::vector<std::byte> expanded;
    if (header.has_runs) {
        VERSO_TRY_ASSIGN(expanded, expand_runs(pixels.bytes, count, pixel_bytes));
        pixels.bytes = expanded;
    }
    if (pixels.bytes.size() < count * pixel_bytes) return cut_short();
    if (header.kind != Header::Kind::indexed) return unpack(pixels);
    const Image palette = unpack({.bytes = file.subspan(palette_at),
                                  .size = {header.palette_colors, 1},
                                  .bits = uint32_t(8 * color_bytes),
                                  .masks = header.masks_of(header.palette_bits)});
    pixels.palette = palette.bytes;
    return unpack(pixels);
}

} // namespace verso::image
