#pragma once

#include <verso/base/short_list.h>
#include <verso/bundle/shader.h>
#include <verso/core/sampler.h>
#include <verso/pixels/format.h>

#include <bit>
#include <vector>

namespace verso {

constexpr uint32_t max_color_targets = 4;
constexpr uint32_t max_vertex_buffers = 8;
constexpr uint32_t max_vertex_attributes = 16;
constexpr uint32_t max_constants_bytes = 128;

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

/// A value for `layout(constant_id = id)`, of the type that the shader declares.
struct Specialization {
    Specialization(uint32_t id, uint32_t value) : id(id), bits(value) {}
    Specialization(uint32_t id, int32_t value) : id(id), bits(uint32_t(value)) {}
    Specialization(uint32_t id, bool value) : id(id), bits(value) {}
    Specialization(uint32_t id, float value) : id(id), bits(std::bit_cast<uint32_t>(value)) {}

    uint32_t id{}, bits{};
};

struct PipelineDesc {
    Shader vertex{};
    Shader fragment{}; ///< May be empty where there is no color target.
    std::vector<VertexBufferLayout> vertex_buffers{};
    Topology topology = Topology::triangles;
    Cull cull = Cull::none;
    Winding front = Winding::counter_clockwise;
    ShortList<ColorTarget, max_color_targets> color = {ColorTarget{}}; ///< `{}` for a pass with depth alone.
    DepthState depth{};
    StencilState stencil{};
    uint32_t samples = 1;
    bool alpha_to_coverage = false; ///< Needs 4 samples.
    std::vector<Specialization> specialization{};
    std::string_view label{};
};

struct ComputePipelineDesc {
    Shader shader{};
    std::vector<Specialization> specialization{};
    std::string_view label{};
};

using PipelineHandle = Handle<struct PipelineKind>;
using Pipeline = Owned<PipelineHandle>;
using ComputePipelineHandle = Handle<struct ComputePipelineKind>;
using ComputePipeline = Owned<ComputePipelineHandle>;

} // namespace verso
