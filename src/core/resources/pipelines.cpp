// The rules for pipelines. Those for their bindings are in layouts.cpp.
#include "core/resources/factory.h"
#include "core/resources/format_rules.h"
#include "core/resources/layouts.h"
#include "core/resources/specialization.h"
#include "state/topology.h"

#include <algorithm>
#include <cmath>

namespace verso::core {
namespace {

using bundle::Reflection;
using bundle::ScalarType;
using bundle::Variable;

constexpr uint32_t max_vertex_stride = 252, max_varyings = 15;

const Variable* at_location(const std::vector<Variable>& variables, uint32_t location) {
    const auto found = std::ranges::find(variables, location, &Variable::location);
    return found == variables.end() ? nullptr : &*found;
}

ScalarType scalar_type_of(VertexFormat format) {
    switch (info_of(format).kind) {
    case VertexFormatInfo::Kind::unsigned_integer: return ScalarType::unsigned_integer;
    case VertexFormatInfo::Kind::signed_integer: return ScalarType::signed_integer;
    default: return ScalarType::floating;
    }
}

Result<void> check_stage(const Subject& subject, const Shader& shader, Stage stage) {
    constexpr std::array names{"vertex", "fragment", "compute"};
    if (!shader) return refuse(ErrorCode::bad_shader, subject, "it needs a {} shader", names.at(size_t(stage)));
    if (shader.stage() != stage)
        return refuse(ErrorCode::bad_shader, subject,
                      "{} is a {} shader, where a {} shader belongs; pass one of that stage", shader.name(),
                      names.at(size_t(shader.stage())), names.at(size_t(stage)));
    return {};
}

/// Fills in the stride, and drops the attributes that the shader ignores. `locations` gathers a bit for each.
Result<void> settle_vertex_buffer(PipelineResource& pipeline, VertexBufferLayout& layout, uint32_t& locations) {
    const size_t index = pipeline.vertex_inputs.size();
    const std::vector<Variable>& inputs = pipeline.desc.vertex.code().reflection.inputs;
    if (layout.attributes.empty())
        return refuse(ErrorCode::invalid_argument, pipeline, "vertex buffer {} has no attributes; leave it out", index);
    uint64_t extent = 0;
    for (const VertexAttribute& attribute : layout.attributes) {
        if (attribute.location >= max_vertex_attributes)
            return refuse(ErrorCode::limit_exceeded, pipeline, "attribute location {} is past the last, {}; pack some",
                          attribute.location, max_vertex_attributes - 1);
        if ((locations >> attribute.location & 1) != 0)
            return refuse(ErrorCode::invalid_argument, pipeline, "two attributes have location {}; give each its own",
                          attribute.location);
        if (attribute.offset % 4 != 0)
            return refuse(ErrorCode::invalid_argument, pipeline, "attribute {} is at offset {}; use a multiple of 4",
                          attribute.location, attribute.offset);
        const Variable* input = at_location(inputs, attribute.location);
        if (input && input->type != scalar_type_of(attribute.format))
            return refuse(ErrorCode::layout_mismatch, pipeline,
                          "attribute {} gives {}, but `{}` takes {}; change its format", attribute.location,
                          name_of(scalar_type_of(attribute.format)), input->name, name_of(input->type));
        locations |= 1u << attribute.location;
        extent = std::max(extent, uint64_t(attribute.offset) + info_of(attribute.format).bytes());
    }

    const uint64_t stride = layout.stride != 0 ? layout.stride : extent;
    if (stride > max_vertex_stride)
        return refuse(ErrorCode::limit_exceeded, pipeline,
                      "vertex buffer {} has a stride of {}, past the limit of {}; split it", index, stride,
                      max_vertex_stride);
    if (stride % 4 != 0 || stride < extent)
        return refuse(ErrorCode::invalid_argument, pipeline,
                      "vertex buffer {} has a stride of {}; use a multiple of 4 that holds its {} bytes of attributes",
                      index, stride, extent);
    layout.stride = uint32_t(stride);
    pipeline.vertex_inputs.push_back({layout.stride, uint32_t(extent), layout.per_instance});
    std::erase_if(layout.attributes, [&](const auto& attribute) { return !at_location(inputs, attribute.location); });
    return {};
}

Result<void> settle_vertex_input(PipelineResource& pipeline) {
    PipelineDesc& desc = pipeline.desc;
    if (desc.vertex_buffers.size() > max_vertex_buffers)
        return refuse(ErrorCode::limit_exceeded, pipeline,
                      "{} vertex buffers are past the limit of {}; interleave some", desc.vertex_buffers.size(),
                      max_vertex_buffers);
    uint32_t locations = 0;
    for (VertexBufferLayout& layout : desc.vertex_buffers) VERSO_TRY(settle_vertex_buffer(pipeline, layout, locations));
    for (const Variable& input : desc.vertex.code().reflection.inputs)
        if (input.location >= max_vertex_attributes || (locations >> input.location & 1) == 0)
            return refuse(ErrorCode::layout_mismatch, pipeline, "{} reads `{}` at location {}; give it an attribute",
                          desc.vertex.name(), input.name, input.location);
    return {};
}

Result<void> check_varyings(const PipelineResource& pipeline, const Reflection& fragment) {
    const std::vector<Variable>& outputs = pipeline.desc.vertex.code().reflection.outputs;
    for (const Variable& output : outputs)
        if (output.location >= max_varyings)
            return refuse(ErrorCode::limit_exceeded, pipeline, "`{}` reaches location {}, past the last, {}; pack some",
                          output.name, output.location, max_varyings - 1);
    for (const Variable& input : fragment.inputs) {
        const Variable* output = at_location(outputs, input.location);
        if (!output || output->type != input.type || output->components != input.components)
            return refuse(ErrorCode::layout_mismatch, pipeline,
                          "{} reads `{}` at location {}; make {} write {} {} components there",
                          pipeline.desc.fragment.name(), input.name, input.location, pipeline.desc.vertex.name(),
                          input.components, name_of(input.type));
    }
    return {};
}

bool reads_source_alpha(BlendFactor factor) {
    return factor == BlendFactor::source_alpha || factor == BlendFactor::one_minus_source_alpha ||
           factor == BlendFactor::source_alpha_saturated;
}

Result<void> settle_target(const AdapterInfo& adapter, PipelineResource& pipeline, const Reflection& fragment,
                           uint32_t index) {
    ColorTarget& target = pipeline.desc.color[index];
    const FormatInfo& format = info_of(target.format);
    if (format.is_depth() || target.write_mask > 0b1111)
        return refuse(ErrorCode::invalid_argument, pipeline,
                      "target {} is {} with write mask {}; use a color format and four bits", index, format.name,
                      target.write_mask);
    VERSO_TRY(check_target_format(adapter, pipeline, target.format, pipeline.desc.samples));
    pipeline.targets.color[index] = target.format;

    uint32_t components = format.channels;
    if (target.blend) {
        VERSO_TRY(check_blend_format(adapter, pipeline, target.format));
        for (BlendEquation* equation : {&target.blend->color, &target.blend->alpha})
            if (equation->op == BlendOp::min || equation->op == BlendOp::max)
                equation->source = equation->target = BlendFactor::one;
        if (reads_source_alpha(target.blend->color.source) || reads_source_alpha(target.blend->color.target))
            components = 4;
    }
    const Variable* output = at_location(fragment.outputs, index);
    if (output ? output->type != core::scalar_type_of(target.format) || output->components < components
               : target.write_mask != 0)
        return refuse(ErrorCode::layout_mismatch, pipeline,
                      "target {0} is {1}, so the fragment shader must write {2} {3} components at location {0}, or "
                      "nothing with a write mask of 0",
                      index, format.name, components, name_of(core::scalar_type_of(target.format)));

    const ColorTarget& first = pipeline.desc.color[0];
    if (target.blend == first.blend && target.write_mask == first.write_mask) return {};
    return require(adapter, Feature::per_target_blending, pipeline, "a blend or mask that differs by target");
}

Result<void> settle_targets(const AdapterInfo& adapter, PipelineResource& pipeline, const Reflection& fragment) {
    PipelineDesc& desc = pipeline.desc;
    if (desc.color.overflowed())
        return refuse(ErrorCode::limit_exceeded, pipeline, "it has more than {} color targets; use fewer",
                      max_color_targets);
    if (desc.color.empty() && desc.depth.format == Format::none)
        return refuse(ErrorCode::invalid_argument, pipeline, "it needs a color target or a depth format");
    if (desc.samples != 1 && desc.samples != 4)
        return refuse(ErrorCode::invalid_argument, pipeline, "it cannot have {} samples; use 1 or 4", desc.samples);
    pipeline.targets.samples = uint8_t(desc.samples);
    for (uint32_t index = 0; index < desc.color.size(); ++index)
        VERSO_TRY(settle_target(adapter, pipeline, fragment, index));
    if (desc.alpha_to_coverage) {
        const FormatInfo& first = info_of(pipeline.targets.color[0]);
        if (desc.samples == 1 || first.channels != 4 || first.is_integer() || !at_location(fragment.outputs, 0))
            return refuse(ErrorCode::invalid_argument, pipeline,
                          "alpha to coverage needs 4 samples, and a first target that has alpha, is not of integers, "
                          "and is written");
    }
    for (const Variable& output : fragment.outputs)
        if (output.location >= adapter.limits.color_targets)
            return refuse(ErrorCode::limit_exceeded, pipeline,
                          "`{}` is at location {}, past the limit of {} color targets; use fewer", output.name,
                          output.location, adapter.limits.color_targets);
    return check_targets(adapter.limits, pipeline, pipeline.targets.color);
}

bool writes_stencil(const StencilState& stencil) {
    const auto keeps = [](StencilFace face) { return face == StencilFace{face.compare}; };
    return stencil.write_mask != 0 && !(keeps(stencil.front) && keeps(stencil.back));
}

Result<void> settle_depth(PipelineResource& pipeline, const Reflection& fragment) {
    PipelineDesc& desc = pipeline.desc;
    const FormatInfo& format = info_of(desc.depth.format);
    pipeline.targets.depth = desc.depth.format;
    if (!format.stencil) desc.stencil = {};
    if (desc.depth.format == Format::none) {
        desc.depth = {.compare = Compare::always, .write = false, .clamp = desc.depth.clamp};
        if (!fragment.writes_depth) return {};
        return refuse(ErrorCode::layout_mismatch, pipeline, "{} writes gl_FragDepth; set depth.format",
                      desc.fragment.name());
    }
    if (!format.is_depth())
        return refuse(ErrorCode::invalid_argument, pipeline, "depth.format is {}; use a depth format", format.name);
    if (!writes_stencil(desc.stencil))
        desc.stencil = {{desc.stencil.front.compare}, {desc.stencil.back.compare}, desc.stencil.read_mask, 0};
    pipeline.writes_depth_or_stencil = desc.depth.write || desc.stencil.write_mask != 0;
    const bool triangles = desc.topology == Topology::triangles || desc.topology == Topology::triangle_strip;
    if (!std::isfinite(desc.depth.slope_bias) || (!triangles && (desc.depth.bias != 0 || desc.depth.slope_bias != 0)))
        return refuse(ErrorCode::invalid_argument, pipeline, "a depth bias must be finite, and is for triangles only");
    return {};
}

Result<void> check_primitives(const AdapterInfo& adapter, const PipelineResource& pipeline,
                              const Reflection& fragment) {
    const PipelineDesc& desc = pipeline.desc;
    if (desc.depth.clamp) VERSO_TRY(require(adapter, Feature::depth_clamp, pipeline, "depth.clamp"));
    if (desc.vertex.code().reflection.clip_distances != 0)
        VERSO_TRY(require(adapter, Feature::clip_distances, pipeline, "gl_ClipDistance"));
    if (!fragment.reads_primitive_id) return {};
    if (is_strip(desc.topology))
        return refuse(ErrorCode::invalid_argument, pipeline,
                      "{} reads gl_PrimitiveID, which a strip does not give; draw a list", desc.fragment.name());
    return require(adapter, Feature::primitive_id, pipeline, "gl_PrimitiveID");
}

Result<void> check_workgroup(const Limits& limits, const Subject& subject, const Reflection& shader) {
    const auto [x, y, z] = shader.workgroup_size;
    const auto [most_x, most_y, most_z] = limits.workgroup_size;
    if (x > most_x || y > most_y || z > most_z || uint64_t(x) * y * z > limits.workgroup_invocations)
        return refuse(ErrorCode::limit_exceeded, subject,
                      "a workgroup of {}x{}x{} is past the limits of {}x{}x{} and {} invocations; make it smaller", x,
                      y, z, most_x, most_y, most_z, limits.workgroup_invocations);
    if (shader.shared_memory_bytes > limits.shared_memory_bytes)
        return refuse(ErrorCode::limit_exceeded, subject,
                      "{} bytes of shared memory are past the limit of {}; use less", shader.shared_memory_bytes,
                      limits.shared_memory_bytes);
    return {};
}

} // namespace

Result<void> Factory::compile(PipelineResource& pipeline, std::span<const Shader> shaders) {
    pipeline.desc.label = pipeline.label;
    VERSO_TRY(lay_out(connection_, layouts_, pipeline.internal ? connection_.adapter : adapter_, pipeline, shaders));
    return connection_.create_unlocked<PipelineRecord>(pipeline);
}

Result<Ref<PipelineResource>> Factory::make_pipeline(const PipelineDesc& desc, bool internal) {
    Ref<PipelineResource> pipeline = registry_.make<PipelineResource>(desc.label);
    pipeline->internal = internal;
    pipeline->desc = desc;
    pipeline->scissors_in_shader = faults_.misplaces_sample_scissor && desc.samples > 1;
    VERSO_TRY(check_stage(*pipeline, desc.vertex, Stage::vertex));
    if (desc.fragment || !desc.color.empty()) VERSO_TRY(check_stage(*pipeline, desc.fragment, Stage::fragment));

    const Reflection nothing;
    const Reflection& fragment = desc.fragment ? desc.fragment.code().reflection : nothing;
    VERSO_TRY(settle_vertex_input(*pipeline));
    VERSO_TRY(check_varyings(*pipeline, fragment));
    VERSO_TRY(settle_targets(adapter_, *pipeline, fragment));
    VERSO_TRY(settle_depth(*pipeline, fragment));
    VERSO_TRY(check_primitives(adapter_, *pipeline, fragment));
    VERSO_TRY(specialize(*pipeline));
    const std::array shaders{pipeline->desc.vertex, pipeline->desc.fragment};
    VERSO_TRY(compile(*pipeline, std::span(shaders).first(desc.fragment ? 2 : 1)));
    return pipeline;
}

Result<Ref<PipelineResource>> Factory::make_pipeline(const ComputePipelineDesc& desc, bool internal) {
    Ref<PipelineResource> pipeline = registry_.make<PipelineResource>(desc.label);
    pipeline->internal = internal;
    pipeline->compute = desc.shader;
    pipeline->desc.specialization = desc.specialization;
    if (!internal) VERSO_TRY(require(adapter_, Feature::compute, *pipeline, "a compute shader"));
    VERSO_TRY(check_stage(*pipeline, desc.shader, Stage::compute));
    VERSO_TRY(specialize(*pipeline));
    VERSO_TRY(check_workgroup(adapter_.limits, *pipeline, pipeline->compute.code().reflection));
    VERSO_TRY(compile(*pipeline, {&pipeline->compute, 1}));
    return pipeline;
}

Result<PipelineHandle> Factory::create_pipeline(const PipelineDesc& desc) {
    VERSO_TRY_ASSIGN(const auto pipeline, make_pipeline(desc, false));
    return PipelineHandle{registry_.publish(*pipeline)};
}

Result<ComputePipelineHandle> Factory::create_compute_pipeline(const ComputePipelineDesc& desc) {
    VERSO_TRY_ASSIGN(const auto pipeline, make_pipeline(desc, false));
    return ComputePipelineHandle{registry_.publish(*pipeline)};
}

} // namespace verso::core
