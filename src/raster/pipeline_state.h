// A render pipeline, worked out once into what the kernels ask of it.
#pragma once

#include "bundle/shader_code.h"
#include "raster/limits.h"
#include "raster/rules/texel_layout.h"
#include "state/vertex_format.h"

#include <verso/base/short_list.h>
#include <verso/state/specialization.h>

#include <functional>

namespace verso::jit {
struct Interface;
} // namespace verso::jit

namespace verso::raster {

using bundle::Interpolation;

class Debugger;

/// The settings that the kernels read as they are.
struct FixedState {
    Topology topology = Topology::triangles;
    Cull cull = Cull::none;
    Winding front = Winding::counter_clockwise;
    DepthState depth;
    StencilState stencil;
    uint32_t samples = 1;
    bool alpha_to_coverage = false;
};

/// What a pipeline is made from. It is valid, with its strides filled in, and need last only for that call.
struct PipelineSource {
    const Shader &vertex, &fragment; ///< The fragment shader may be empty.
    std::span<const Specialization> specialization;
    std::span<const VertexBufferLayout> vertex_buffers;
    std::span<const ColorTarget> color;
    FixedState fixed;
};

/// When depth and stencil are tested.
enum class TestTime : uint8_t {
    early, ///< As triangles are rasterized, so that hidden fragments are never shaded.
    late,  ///< After shading, which decides the outcome.
    both,  ///< Late, but what fails already is dropped early, with nothing written.
};

struct AttributeFetch {
    uint32_t buffer, offset, stride;
    uint32_t first_input, components; ///< In Batch::inputs.
    VertexFormatInfo format;
    bool per_instance, integer_input;

    /// How many of its values lie wholly in a buffer of that size.
    uint32_t elements_in(uint64_t buffer_size) const {
        const uint64_t end_of_first = offset + format.bytes();
        return buffer_size < end_of_first ? 0 : uint32_t(buffer_size - end_of_first) / stride + 1;
    }
};

/// Four varyings, stored side by side in each vertex.
struct VaryingRow {
    Interpolation interpolation;
    uint8_t count = 0;
    std::array<uint8_t, 4> slots{}; ///< In the vertex shader's outputs, and the fragment shader's inputs.
};

struct TargetState {
    uint32_t index; ///< Of its attachment, and its shader output.
    TexelLayout layout;
    std::optional<Blend> blend;
    std::array<uint32_t, 4> written_bits; ///< Of each word.
    bool writes_all;
    bool is_over = false;    ///< Its blend is `blend_over`.
    bool composites = false; ///< Its blend is one that Compositing can do.
};

/// Each engine derives from it, and adds the shaders' code.
struct PipelineState {
    TestTime test_time(bool has_query) const;

    FixedState fixed;
    bool shades_fragments = false; ///< It has a fragment shader, and that has an effect.
    std::vector<AttributeFetch> attributes;
    std::vector<VaryingRow> varyings;
    ShortList<TargetState, max_color_attachments> targets; ///< Those that are written.

    uint32_t clip_distances = 0;
    bool reads_primitive_id = false;
    bool shares_vertices = true; ///< Otherwise each corner is shaded for its own primitive, and no other vertex is.

    bool tests_depth = false, writes_depth = false, tests_stencil = false;
    uint8_t frag_coord = 0; ///< A bit for each component that the fragment shader reads.
    bool reads_front_facing = false, has_centroid = false;
    bool shader_writes_depth = false, shader_writes_storage = false, early_fragment_tests = false;
    bool is_ordered = false;    ///< Its fragment shader uses the result of an atomic, and so must run in one order.
    bool drops_samples = false; ///< By discarding, or by alpha to coverage.
    /// A stamp that touches fewer quads has them packed with others. Packing pays only where shading costs more than it
    /// does.
    uint32_t least_quads_for_a_strip = 4;
    bool hides = false; ///< Whatever was drawn beneath it need not be shaded.

    Debugger* debugger = nullptr; ///< Only if its shaders are debugged.
    uint32_t vertex_debug_id = 0;

protected:
    /// Compiles a shader for the outputs in a ComponentMask, or throws an Exception.
    using Compile = std::function<jit::Interface(const Shader& shader, uint64_t wanted_outputs)>;
    void plan(const PipelineSource& source, const Compile& compile);

private:
    uint64_t plan_fragment_stage(const PipelineSource& source, const Compile& compile);
};

} // namespace verso::raster
