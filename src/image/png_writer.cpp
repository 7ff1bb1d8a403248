// Nearly all of a PNG's time is deflate, so this filters rows itself and hands them to libdeflate in one piece.
#include "base/fail.h"
#include "image/codecs.h"

#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <memory>

namespace verso::image {
namespace {

std::array<std::byte, 4> big_endian(uint32_t value) {
    return std::bit_cast<std::array<std::byte, 4>>(__builtin_bswap32(value));
}

void append(std::vector<std::byte>& file, Bytes bytes) { file.insert(file.end(), bytes.begin(), bytes.end()); }

void append_chunk(std::vector<std::byte>& file, std::string_view type, Bytes data) {
    append(file, big_endian(uint32_t(data.size())));
    const size_t start = file.size();
    append(file, bytes_of(type));
    append(file, data);
    append(file, big_endian(libdeflate_crc32(0, &file[start], file.size() - start)));
}

/// Writes each byte less its Paeth prediction. Both rows have a pixel of zeros before them. It vectorizes.
void filter_paeth(const uint8_t* row, const uint8_t* above, ptrdiff_t length, uint8_t* __restrict out) {
    const auto distance = [](uint8_t a, uint8_t b) { return uint8_t((a > b ? a : b) - (a < b ? a : b)); };
    for (ptrdiff_t i = 0; i < length; ++i) {
        const uint8_t left = row[i - 4], up = above[i], corner = above[i - 4];
        const uint8_t to_left = distance(up, corner), to_up = distance(left, corner);
        const uint8_t nearer = to_left <= to_up ? left : up, to_nearer = to_left < to_up ? to_left : to_up;
        // The corner can win only from between its neighbors.
        const uint8_t between = uint8_t(up < corner ? 255 : 0) ^ uint8_t(left < corner ? 255 : 0);
        const uint8_t to_corner = distance(to_left, to_up) | uint8_t(~between);
        out[i] = uint8_t(row[i] - (to_nearer <= to_corner ? nearer : corner));
    }
}

std::vector<std::byte> filtered_rows(const ImageView& image, Alpha alpha) {
    constexpr std::byte paeth{4};
    const size_t length = row_bytes(Format::rgba8, image.size.width);
    std::vector<std::byte> rows = allocate_bytes((length + 1) * image.size.height);
    std::vector<uint8_t> row(4 + length), above(4 + length);
    for (size_t y = 0; y < image.size.height; ++y, row.swap(above)) {
        const MutableBytes pixels = mutable_bytes_of(row).subspan(4);
        to_rgba8(image.format, row_of(image, y), pixels);
        if (alpha == Alpha::premultiplied) unpremultiply(pixels);
        std::byte* out = &rows[y * (length + 1)];
        out[0] = paeth;
        filter_paeth(&row[4], &above[4], ptrdiff_t(length), reinterpret_cast<uint8_t*>(out + 1));
    }
    return rows;
}

} // namespace

Result<std::vector<std::byte>> encode_png(const ImageView& image, const EncodeOptions& options) {
    const std::vector<std::byte> rows = filtered_rows(image, options.alpha);
    const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
        libdeflate_alloc_compressor(1), libdeflate_free_compressor);
    if (!compressor) throw std::bad_alloc();
    const size_t bound = libdeflate_zlib_compress_bound(compressor.get(), rows.size());
    const auto buffer = std::make_unique_for_overwrite<std::byte[]>(bound);
    Bytes packed(buffer.get(),
                 libdeflate_zlib_compress(compressor.get(), rows.data(), rows.size(), buffer.get(), bound));

    std::vector<std::byte> header, file;
    append(header, big_endian(image.size.width));
    append(header, big_endian(image.size.height));
    append(header, bytes_of(std::array<uint8_t, 5>{8, 6})); // 8-bit RGBA, not interlaced.
    file.reserve(packed.size() + 128);
    append(file, bytes_of(std::string_view("\x89PNG\r\n\x1a\n")));
    append_chunk(file, "IHDR", header);
    while (!packed.empty()) {
        const size_t length = std::min<size_t>(packed.size(), 4 << 20); // Some readers refuse larger chunks.
        append_chunk(file, "IDAT", packed.first(length));
        packed = packed.subspan(length);
    }
    append_chunk(file, "IEND", {});
    return file;
}

} // namespace verso::image
