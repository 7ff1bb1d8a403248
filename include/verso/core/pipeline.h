#pragma once

#include <verso/base/short_list.h>
#include <verso/bundle/shader.h>
#include <verso/core/sampler.h>
#include <verso/state/drawing.h>
#include <verso/state/specialization.h>

#include <vector>

namespace verso {

constexpr uint32_t max_color_targets = 8; ///< Limits::color_targets may be fewer.
constexpr uint32_t max_vertex_buffers = 8;
constexpr uint32_t max_vertex_attributes = 16;
constexpr uint32_t max_constants_bytes = 2048;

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
