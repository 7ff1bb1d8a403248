#pragma once

#include <verso/base/api.h>
#include <verso/base/bytes.h>
#include <verso/core/handle.h>
#include <verso/core/usage.h>
#include <verso/pixels/format.h>

#include <optional>
#include <string_view>
#include <vector>

namespace verso {

/// A transient texture is an attachment whose contents last for one pass, and may never reach memory.
enum class Storage : uint8_t { persistent, transient };

struct TextureDesc {
    Size size{};
    Format format = Format::rgba8;
    TextureType type = TextureType::flat;
    uint32_t layers = 1; ///< Of an array, or a volume's depth. A cube array has six for each cube; a cube knows.
    uint32_t levels = 1;
    uint32_t samples = 1; ///< 1 or 4.
    Usage usage = Usage::sampled;
    Storage storage = Storage::persistent;
    std::string_view label{};
};

struct TextureInfo {
    Size size{};
    Format format = Format::none;
    TextureType type = TextureType::flat;
    Storage storage = Storage::persistent;
    uint8_t samples = 1;
    uint16_t layers = 1; ///< 6 for a cube.
    uint8_t levels = 1;
    Usage usage = Usage::none;

    /// A volume's slices halve with its level.
    uint32_t layers_at(uint32_t level) const {
        return type == TextureType::volume ? level_side(layers, level) : layers;
    }
};

struct VERSO_API TextureHandle : Handle<struct TextureKind> {
    TextureInfo info{};

    Size size() const { return info.size; }
    Format format() const { return info.format; }

    /// The same bytes, without or with sRGB decoding; the texture itself where it has no such twin. Reads always work
    /// through a view. Sampling and drawing through one need Feature::texture_views.
    TextureHandle linear_view() const;
    TextureHandle srgb_view() const;
};
using Texture = Owned<TextureHandle>;

/// A filled 2D texture. Rows are tight, top row first.
struct TexturePixels {
    Size size{};
    Format format = Format::rgba8;
    Bytes pixels{};
    std::vector<Bytes> mip_levels{}; ///< From half size down. A partial chain is fine; the device generates none.
    Usage usage = Usage::sampled;
    std::string_view label{};
};

/// A filled cube. Faces are `size` by `size`, in the order +X, -X, +Y, -Y, +Z, -Z.
struct CubePixels {
    uint32_t size = 0;
    Format format = Format::rgba8;
    std::vector<Bytes> faces{};
    std::vector<std::vector<Bytes>> mip_levels{}; ///< From half size down, six faces each.
    Usage usage = Usage::sampled;
    std::string_view label{};
};

/// `automatic` is color, or depth for a depth format.
enum class Aspect : uint8_t { automatic, color, depth, stencil };

/// A rectangle in one level of one layer, cube face or volume slice.
struct TexturePart {
    std::optional<Region> region{}; ///< The whole level if absent.
    uint32_t level = 0;
    uint32_t layer = 0;
    Aspect aspect = Aspect::automatic;
};

} // namespace verso
