// Any readable texture as a picture to look at. Link verso::kit_files.
#pragma once

#include <verso/base/api.h>
#include <verso/core/device.h>

namespace verso {

/// How values become colors. NaN and infinity are always magenta, and a single channel is gray.
enum class ShowAs : uint8_t {
    automatic, ///< Each of the others says which formats get it.
    color,     ///< As stored, from 0 to 1. For normalized formats, `rgba8ui` and `rgba16ui`.
    light,     ///< Linear light, clamped and encoded as sRGB. For sRGB formats, and floats of several channels.
    range,     ///< From black for the least value to white for the greatest. For depth, and floats of one channel.
    ids,       ///< A color for each value, the same in every picture, and black for 0. For other integers, and stencil.
};

struct SaveTextureOptions {
    TexturePart part{};
    ShowAs show_as = ShowAs::automatic;
    /// The values that are black and white, to compare pictures or to pick out a band. It implies `ShowAs::range`.
    std::optional<std::array<float, 2>> range{};
};

/// Reads the texture as `read_texels` does, waits, and writes the type of file that the extension names.
///
/// PNG, JPEG and WebP show it, and a PNG has 16 bits where the texture has more than 8. Color and light keep their
/// alpha if it is premultiplied, and are opaque otherwise, so that nothing is hidden. Depths of exactly 0 and 1 are
/// taken for the background, and the rest lie between dark and light gray. OpenEXR and NumPy files hold the values.
VERSO_API Result<void> save_image(const std::string& path, Device& device, const TextureHandle& texture,
                                  const SaveTextureOptions& options = {});

} // namespace verso
