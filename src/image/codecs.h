// The codecs behind decode.h and encode.h. A decoder's message leaves out the file's name, which its caller adds.
#pragma once

#include "base/input_file.h"

#include <verso/image/decode.h>
#include <verso/image/encode.h>

namespace verso::image {

/// Refuses an empty picture, and one past the limits.
Result<void> check_limits(Size size, Format format, const ImageLimits& limits);
inline Image allocate_image(Size size, Format format) {
    return {size, format, allocate_bytes(image_bytes(format, size))};
}

/// The length that a zlib stream unpacks to. Nothing if it is damaged or does not fit.
std::optional<size_t> inflate_zlib(Bytes packed, MutableBytes out);

/// A decoder checks the limits, and then stops with no bytes if only the header is wanted.
enum class Reading : uint8_t { header, first_level, everything };

Result<Image> decode_png(Bytes file, const ImageLimits& limits, Reading reading);
Result<Image> decode_jpeg(Bytes file, const ImageLimits& limits, Reading reading);
Result<Image> decode_webp(Bytes file, const ImageLimits& limits, Reading reading);
Result<Image> decode_radiance(Bytes file, const ImageLimits& limits, Reading reading);
Result<Image> decode_exr(Bytes file, const ImageLimits& limits, Reading reading);
Result<Image> decode_bmp(Bytes file, const ImageLimits& limits, Reading reading);
/// A TGA has no signature, so this asks whether its header could be one. Only such a file may be decoded.
bool is_tga(Bytes file);
Result<Image> decode_tga(Bytes file, const ImageLimits& limits, Reading reading);
Result<TextureImage> decode_ktx2(Bytes file, const ImageLimits& limits, Reading reading);

Result<std::vector<std::byte>> encode_png(const ImageView& image, const EncodeOptions& options);
Result<std::vector<std::byte>> encode_jpeg(const ImageView& image, const EncodeOptions& options);
Result<std::vector<std::byte>> encode_webp(const ImageView& image, const EncodeOptions& options);
Result<std::vector<std::byte>> encode_exr(const ImageView& image, const EncodeOptions& options);
Result<std::vector<std::byte>> encode_npy(const ImageView& image, const EncodeOptions& options);

inline std::string_view text_of(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

inline Bytes row_of(const ImageView& image, size_t y) {
    const size_t length = row_bytes(image.format, image.size.width);
    return image.bytes.subspan(y * length, length);
}

} // namespace verso::image
