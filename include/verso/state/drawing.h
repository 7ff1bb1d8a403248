// The settings of the fixed-function stages, as plain values. They belong to no device, so the API and our own
// rasterizer share one definition of each. `verso/core/pipeline.h` includes this.
#pragma once

#include <verso/base/geometry.h>
#include <verso/pixels/format.h>
#include <verso/state/sampling.h>

#include <optional>
#include <vector>

namespace verso {

// clang-format off
enum class VertexFormat : uint8_t {
    float32, float32x2, float32x3, float32x4, float16x2, float16x4,
    unorm8x4, snorm8x4, unorm16x2, unorm16x4, snorm16x2, snorm16x4,
    uint8x4, uint16x2, uint16x4, uint32, uint32x2, uint32x3, uint32x4, sint32, sint32x2, sint32x3, sint32x4,
};
// clang-format on

struct VertexAttribute {
    uint32_t location = 0;
    VertexFormat format = VertexFormat::float32x3;
    uint32_t offset = 0; ///< A multiple of 4.
};

struct VertexBufferLayout {
    uint32_t stride = 0; ///< A multiple of 4, at most 252. 0 is the end of the last attribute.
    std::vector<VertexAttribute> attributes{};
    bool per_instance = false;
};

enum class IndexFormat : uint8_t { uint16, uint32 };

/// In whole pixels, inside the attachment.
struct Viewport {
    Region region{};
    float min_depth = 0, max_depth = 1;
    bool operator==(const Viewport&) const = default;
};

/// Points and lines are one pixel wide. An index of all ones restarts a strip.
enum class Topology : uint8_t { triangles, triangle_strip, lines, line_strip, points };
enum class Cull : uint8_t { none, back, front };
enum class Winding : uint8_t { counter_clockwise, clockwise };

// clang-format off
enum class BlendFactor : uint8_t {
    zero, one, source, one_minus_source, source_alpha, one_minus_source_alpha,
    target, one_minus_target, target_alpha, one_minus_target_alpha, constant, one_minus_constant,
    source_alpha_saturated,
};
// clang-format on
/// `min` and `max` ignore the factors.
enum class BlendOp : uint8_t { add, subtract, reverse_subtract, min, max };

struct BlendEquation {
    BlendFactor source = BlendFactor::one, target = BlendFactor::zero;
    BlendOp op = BlendOp::add;
    bool operator==(const BlendEquation&) const = default;
};

struct Blend {
    BlendEquation color{}, alpha{};
    bool operator==(const Blend&) const = default;
};

/// "Over", for premultiplied color.
constexpr Blend blend_over{{BlendFactor::one, BlendFactor::one_minus_source_alpha},
                           {BlendFactor::one, BlendFactor::one_minus_source_alpha}};
constexpr Blend blend_add{{BlendFactor::one, BlendFactor::one}, {BlendFactor::one, BlendFactor::one}};

struct ColorTarget {
    Format format = Format::rgba8;
    std::optional<Blend> blend{};
    uint8_t write_mask = 0b1111; ///< Red is the lowest bit. A target that the shader does not write needs 0.
};

struct DepthState {
    Format format = Format::none; ///< Of the pass's depth attachment, if it has one.
    Compare compare = Compare::less;
    bool write = true;
    int32_t bias = 0;     ///< In the format's smallest steps. Triangles only.
    float slope_bias = 0; ///< Times the triangle's steepest change of depth per pixel.
    /// Draws what lies past the near and far planes, at the viewport's first and last depth. Needs
    /// Feature::depth_clamp.
    bool clamp = false;
};

enum class StencilOp : uint8_t { keep, zero, replace, increment, decrement, invert, increment_wrap, decrement_wrap };

struct StencilFace {
    Compare compare = Compare::always;
    StencilOp fail = StencilOp::keep, depth_fail = StencilOp::keep, pass = StencilOp::keep;
    bool operator==(const StencilFace&) const = default;
};

struct StencilState {
    StencilFace front{}, back{};
    uint8_t read_mask = 0xff, write_mask = 0xff;

    bool enabled() const { return front != StencilFace{} || back != StencilFace{}; }
};

} // namespace verso
