// The pictures that a view may ask for, and one table of them for code that treats them all alike.
#pragma once

#include <verso/core/texture.h>
#include <verso/scene/frame.h>

#include <array>
#include <string_view>

namespace verso::scene {

/// What to make of a view. All but color are labels: taken at pixel centers, never blended, and 0 where nothing is.
/// They count translucent surfaces as solid, but not holes in an alpha mask or where alpha is 0.
struct Outputs {
    bool color = true, depth = false, ids = false, normals = false;
    /// With color, for `Renderer::draw`. Samples and blends are then mixed in linear light, and not nearer to how they
    /// are seen, which leaves the edges of highlights harder.
    bool radiance = false;
    bool albedo = false, uvs = false, triangle_ids = false, instance_ids = false, object_ids = false;
    bool operator==(const Outputs&) const = default;
};

/// Some of a batch's views on the device, until the renderer's next call. They lie from the top down, with no gaps.
/// Rows may be left over after the last.
struct DrawnAtlas {
    uint32_t first_view = 0, view_count = 0;
    /// As a Frame's, but labels are the same bits in a format of unsigned integers.
    TextureHandle color{}, depth{}, ids{}, normals{};
    TextureHandle albedo{}, uvs{}, triangle_ids{}, instance_ids{}, object_ids{};
};

enum class Output : uint8_t { color, depth, ids, normals, albedo, uvs, triangle_ids, instance_ids, object_ids };
constexpr size_t output_count = size_t(Output::object_ids) + 1;

struct OutputInfo {
    const char* name;
    bool Outputs::* wanted;
    FrameImage Frame::* image;
    TextureHandle DrawnAtlas::* drawn;
    Format format;     ///< In a frame, unless it is linear color.
    uint32_t channels; ///< Those of the format's that mean something.
};

/// In the order of `Output`.
inline constexpr std::array<OutputInfo, output_count> all_outputs{{
    {"color", &Outputs::color, &Frame::color, &DrawnAtlas::color, Format::rgba8, 4},
    {"depth", &Outputs::depth, &Frame::depth, &DrawnAtlas::depth, Format::r32f, 1},
    {"ids", &Outputs::ids, &Frame::ids, &DrawnAtlas::ids, Format::r32ui, 1},
    {"normals", &Outputs::normals, &Frame::normals, &DrawnAtlas::normals, Format::rgba32f, 3},
    {"albedo", &Outputs::albedo, &Frame::albedo, &DrawnAtlas::albedo, Format::rgba8, 4},
    {"uvs", &Outputs::uvs, &Frame::uvs, &DrawnAtlas::uvs, Format::rg32f, 2},
    {"triangle_ids", &Outputs::triangle_ids, &Frame::triangle_ids, &DrawnAtlas::triangle_ids, Format::r32ui, 1},
    {"instance_ids", &Outputs::instance_ids, &Frame::instance_ids, &DrawnAtlas::instance_ids, Format::r32ui, 1},
    {"object_ids", &Outputs::object_ids, &Frame::object_ids, &DrawnAtlas::object_ids, Format::r32ui, 1},
}};

} // namespace verso::scene
