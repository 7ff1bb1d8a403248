// Reading PNG, JPEG, WebP, Radiance HDR, OpenEXR and KTX2. A file is known by its content, never by its name.
#pragma once

#include <verso/base/result.h>
#include <verso/pixels/texture_image.h>

namespace verso {

/// A file past one of these gets `limit_exceeded` from its header, before its pixels are allocated.
struct ImageLimits {
    uint32_t side = 32768;
    uint32_t layers = 2048;
    uint64_t decoded_bytes = uint64_t(2) << 30;
};

struct DecodeOptions {
    bool srgb = false; ///< Labels the bytes of a PNG, JPEG or WebP `rgba8_srgb`, as color wants, and not `rgba8`.
    ImageLimits limits{};
    std::string_view name = "image"; ///< For messages. The `load` calls use the path.
};

/// PNG, JPEG and WebP give 8-bit RGBA with straight alpha; 16-bit samples are rounded, and color profiles and
/// orientation tags are ignored, as glTF asks. HDR and OpenEXR give linear `rgba32f`. KTX2 gives its first picture in
/// its own format, decoded if it is compressed; Basis payloads are refused. Any thread may call.
Result<Image> decode_image(Bytes file, const DecodeOptions& options = {});
Result<Image> load_image(const std::string& path, const DecodeOptions& options = {});

/// The same files, keeping a KTX2's levels, layers, faces and compressed blocks. Others have one level.
Result<TextureImage> decode_texture(Bytes file, const DecodeOptions& options = {});
Result<TextureImage> load_texture(const std::string& path, const DecodeOptions& options = {});
/// What `decode_texture` would give, but with no bytes. It reads only the header, and checks the same limits.
Result<TextureImage> describe_texture(Bytes file, const DecodeOptions& options = {});

} // namespace verso
