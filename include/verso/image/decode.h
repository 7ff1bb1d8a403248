// Reading PNG, JPEG, WebP, TGA, BMP, Radiance HDR, OpenEXR and KTX2. A file is known by its content, not by its name.
#pragma once

#include <verso/base/api.h>
#include <verso/base/result.h>
#include <verso/pixels/texture_image.h>

namespace verso {

/// A file past one of these gets `limit_exceeded` from its header, before its pixels are allocated.
struct ImageLimits {
    uint32_t side = 32768;
    uint32_t layers = 2048;
    uint64_t decoded_bytes = uint64_t(2) << 30;
};

/// What the samples of a 16-bit PNG become. Verso has no 16-bit normalized format.
enum class DeepSamples : uint8_t {
    floats,   ///< `rgba32f` from 0 to 1, which loses nothing. With `srgb`, color is made linear.
    integers, ///< `rgba16ui`, as stored. `compare_images` and PNG writing take that as color too.
    bytes,    ///< Rounded to 8 bits.
};

struct DecodeOptions {
    bool srgb = false; ///< Labels the bytes of any file but a KTX2 `rgba8_srgb`, as color wants, and not `rgba8`.
    ImageLimits limits{};
    std::string_view name = "image"; ///< For messages. The `load` calls use the path.
    DeepSamples deep = DeepSamples::floats;
};

/// PNG, JPEG and WebP give RGBA with straight alpha, in 8 bits unless a PNG has 16; color profiles and orientation tags
/// are ignored, as glTF asks. HDR and OpenEXR give linear `rgba32f`. KTX2 gives its first picture in its own format and
/// with straight alpha, decoded if it is compressed. Basis Universal is always decoded, to RGBA8. Any thread may call.
VERSO_API Result<Image> decode_image(Bytes file, const DecodeOptions& options = {});
VERSO_API Result<Image> load_image(const std::string& path, const DecodeOptions& options = {});

/// The same files, keeping a KTX2's levels, layers, faces, compressed blocks and premultiplied alpha. Others have
/// one level.
VERSO_API Result<TextureImage> decode_texture(Bytes file, const DecodeOptions& options = {});
VERSO_API Result<TextureImage> load_texture(const std::string& path, const DecodeOptions& options = {});
/// What `decode_texture` would give, but with no bytes. It reads only the header, and checks the same limits.
VERSO_API Result<TextureImage> describe_texture(Bytes file, const DecodeOptions& options = {});

} // namespace verso
