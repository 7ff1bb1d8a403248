// Writing PNG, JPEG, WebP, OpenEXR and NumPy files. Any thread may call.
#pragma once

#include <verso/base/api.h>
#include <verso/base/result.h>
#include <verso/pixels/convert.h>
#include <verso/pixels/image.h>

#include <optional>

namespace verso {

enum class FileType : uint8_t {
    png,  ///< Straight alpha. 16 bits from `rgba16ui`, else what `to_rgba8` gives: nothing is tone mapped or encoded.
    jpeg, ///< What `to_rgba8` gives, over black.
    exr,  ///< Linear and premultiplied: 32-bit floats from those, else halves.
    npy,  ///< The stored values, shaped (height, width) or (height, width, channels). Depth formats are float32.
    webp, ///< What `to_rgba8` gives, with straight alpha, which is always exact.
};

/// By the extension, in any case: .png, .jpg, .jpeg, .webp, .exr or .npy.
VERSO_API std::optional<FileType> file_type_of(std::string_view path);

struct EncodeOptions {
    Alpha alpha = Alpha::premultiplied; ///< Of the picture given.
    int jpeg_quality = 92;
    uint32_t npy_channels = 0; ///< Keeps only the first few, such as the 3 of a normal. 0 keeps all.
    int webp_quality = 92;     ///< 100 is lossless.
};

VERSO_API Result<std::vector<std::byte>> encode_image(const ImageView& image, FileType type,
                                                      const EncodeOptions& options = {});
/// The extension picks the type. The file appears whole or not at all.
VERSO_API Result<void> save_image(const std::string& path, const ImageView& image, const EncodeOptions& options = {});

} // namespace verso
