// The constant state that a pipeline's code is specialized on. The linker writes these structs into registers as plain
// numbers, and the driver's compiler then drops whatever they rule out. They have no padding, so that one pipeline is
// always one text, which the driver's cache finds again.
#pragma once

#include "raster/rules/texel_layout.h"
#include "state/vertex_format.h"

namespace verso::raster::gpu {

/// The registers through which pasted code is given things, by the kernel around it or by the linker.
enum class Bank : uint8_t {
    setting, ///< PipelineSettings, for the whole of a kernel.
    context, ///< From the kernel, for one `paste`.
    detail,  ///< From the linker, for one routine.
    value,   ///< A routine's operands,
    result,  ///< and its results.
};
constexpr uint32_t bank_words = 12;

/// `TestTime`, as the tests see it.
struct TestPlan {
    bool early, late; ///< With both, the early test writes nothing.
};

struct PipelineSettings {
    Topology topology;
    Cull cull;
    Winding front;
    uint8_t samples;

    Format depth_format;
    Compare depth_compare;
    bool tests_depth, writes_depth;
    int32_t depth_bias;
    float slope_bias;

    StencilState stencil;
    bool tests_stencil, alpha_to_coverage;

    TestPlan tests, tests_with_query;
    bool shades_fragments, shader_writes_depth, has_centroid;
    bool has_varyings;
    uint16_t clip_distances, clamps_depth;
};
static_assert(sizeof(PipelineSettings) == 40);

struct AttributeDetail {
    uint32_t stream, stride;
    VertexFormatInfo format;
    bool integer_input;
};

struct VaryingDetail {
    uint16_t is_flat, at_centroid;
};

struct TargetDetail {
    uint32_t index;
    TexelLayout layout;
    std::array<uint32_t, 4> written_bits;
    Blend blend;
    uint16_t writes_all;
};

} // namespace verso::raster::gpu
