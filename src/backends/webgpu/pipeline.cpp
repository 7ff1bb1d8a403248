#include "backends/webgpu/pipeline.h"

#include "backends/webgpu/translate.h"
#include "bundle/wgsl_interface.h"
#include "core/seam/scissor_patch.h"
#include "state/topology.h"

#include <algorithm>

namespace verso::webgpu {
namespace {

/// The shader's text, with the pipeline's specialization constants, and its samplers where the layout has them.
std::string wgsl_for(const core::PipelineRecord& record, const Shader& shader) {
    using namespace bundle::wgsl;
    std::string wgsl = shader.code().wgsl;
    if (!in_browser && wgsl.starts_with(primitive_id_directive)) wgsl.erase(0, primitive_id_directive.size());
    for (const Specialization& value : record.desc.specialization) {
        const std::string prefix = specialization_prefix(value.id);
        if (const size_t at = wgsl.find(prefix); at != std::string::npos)
            wgsl.replace(at, wgsl.find(';', at) - at, prefix + std::to_string(value.bits) + "u");
    }
    for (const bundle::BindingUse& use : shader.code().reflection.bindings) {
        const auto joins_texture = [&](const core::LayoutRecord::Entry& entry) {
            return entry.use.slot == use.slot && entry.use.lends_sampler;
        };
        if (use.kind != BindingKind::sampler || std::ranges::none_of(record.layouts[use.set]->entries, joins_texture))
            continue;
        const std::string alone = sampler_prefix(use.set, use.slot);
        if (const size_t at = wgsl.find(alone); at != std::string::npos)
            wgsl.replace(at, alone.size(), sampler_prefix(use.set, sampler_binding(use.slot)));
    }
    return wgsl;
}

/// The vertex shader's text, with its outputs interpolated as the fragment shader asks.
std::string matched_vertex_wgsl(const core::PipelineRecord& record) {
    const PipelineDesc& desc = record.desc;
    std::string wgsl = wgsl_for(record, desc.vertex);
    if (!desc.fragment) return wgsl;
    const auto& inputs = desc.fragment.code().reflection.inputs;
    for (const bundle::Variable& output : desc.vertex.code().reflection.outputs) {
        const auto input = std::ranges::find(inputs, output.location, &bundle::Variable::location);
        if (input == inputs.end()) continue;
        const std::string declared = bundle::wgsl::varying_attributes(output);
        if (const size_t at = wgsl.find(declared); at != std::string::npos)
            wgsl.replace(at, declared.size(), bundle::wgsl::varying_attributes(*input));
    }
    return wgsl;
}

/// The variant for textures that can be filtered, except those that the shaders declare as integers or as depth.
PipelineVariant usual_variant(const core::PipelineRecord& record) {
    PipelineVariant variant;
    for (const Shader* shader : {&record.desc.vertex, &record.desc.fragment, &record.compute}) {
        if (!*shader) continue;
        const bundle::Reflection& reflection = shader->code().reflection;
        const auto use_at = [&](uint32_t set, uint32_t slot) -> const bundle::BindingUse& {
            return *std::ranges::find_if(reflection.bindings,
                                         [&](const auto& use) { return use.set == set && use.slot == slot; });
        };
        for (const bundle::SamplerPair& pair : reflection.sampler_pairs) {
            const bundle::BindingUse& texture = use_at(pair.texture_set, pair.texture_slot);
            const bool filterable = !texture.shadow && texture.texel_type == bundle::ScalarType::floating;
            if (!filterable && !use_at(pair.sampler_set, pair.sampler_slot).shadow)
                variant.unfiltered.at(pair.sampler_set) |= sampler_bit(pair.sampler_slot);
        }
    }
    return variant;
}

struct VertexInput {
    explicit VertexInput(const PipelineDesc& desc) {
        WGPUVertexAttribute* next = attributes.data();
        for (const VertexBufferLayout& layout : desc.vertex_buffers) {
            WGPUVertexBufferLayout buffer{}; // Headers differ in the order of its members.
            buffer.stepMode = layout.per_instance ? WGPUVertexStepMode_Instance : WGPUVertexStepMode_Vertex;
            buffer.arrayStride = layout.attributes.empty() ? 0 : layout.stride;
            buffer.attributeCount = layout.attributes.size();
            buffer.attributes = next;
            buffers.push_back(buffer);
            for (const VertexAttribute& attribute : layout.attributes)
                *next++ = {.format = translate(attribute.format),
                           .offset = attribute.offset,
                           .shaderLocation = attribute.location};
        }
    }

    std::array<WGPUVertexAttribute, max_vertex_attributes> attributes{};
    ShortList<WGPUVertexBufferLayout, max_vertex_buffers> buffers;
};

struct ColorOutput {
    explicit ColorOutput(const PipelineDesc& desc) {
        for (const ColorTarget& target : desc.color) {
            WGPUBlendState& blend = blends[targets.size()];
            if (target.blend) blend = {translate(target.blend->color), translate(target.blend->alpha)};
            targets.push_back({.format = translate(target.format),
                               .blend = target.blend ? &blend : nullptr,
                               .writeMask = target.write_mask});
        }
    }

    std::array<WGPUBlendState, max_color_targets> blends{};
    ShortList<WGPUColorTargetState, max_color_targets> targets;
};

WGPUDepthStencilState depth_stencil_state(const PipelineDesc& desc) {
    return {.format = translate(desc.depth.format),
            .depthWriteEnabled = desc.depth.write ? WGPUOptionalBool_True : WGPUOptionalBool_False,
            .depthCompare = translate(desc.depth.compare),
            .stencilFront = translate(desc.stencil.front),
            .stencilBack = translate(desc.stencil.back),
            .stencilReadMask = desc.stencil.read_mask,
            .stencilWriteMask = desc.stencil.write_mask,
            .depthBias = desc.depth.bias,
            .depthBiasSlopeScale = desc.depth.slope_bias};
}

} // namespace

Ref<WGPUShaderModule> make_module(WGPUDevice device, const std::string& name, const std::string& wgsl) {
    const WGPUShaderSourceWGSL source{.chain = {.sType = WGPUSType_ShaderSourceWGSL}, .code = view_of(wgsl)};
    const WGPUShaderModuleDescriptor descriptor{.nextInChain = &source.chain, .label = view_of(name)};
    return Ref<WGPUShaderModule>(wgpu().DeviceCreateShaderModule(device, &descriptor));
}

Pipeline::Pipeline(WGPUDevice device, const core::PipelineRecord& record, WGPUBindGroupLayout constants)
    : device_(device), record_(record), constants_(constants) {
    if (record.compute) {
        compute_ = make_module(device, record.compute.code().name, wgsl_for(record, record.compute));
        compute(usual_variant(record));
        return;
    }
    const PipelineDesc& desc = record.desc;
    vertex_ = make_module(device, desc.vertex.code().name, matched_vertex_wgsl(record));
    if (desc.fragment) fragment_ = make_module(device, desc.fragment.code().name, wgsl_for(record, desc.fragment));
    render(usual_variant(record));
}

WGPURenderPipeline Pipeline::render(PipelineVariant variant) {
    if (!is_strip(record_.desc.topology)) variant.strip_indices = IndexFormat::uint32;
    Ref<WGPURenderPipeline>& pipeline = render_variants_[variant];
    if (!pipeline) pipeline = make_render(variant);
    return pipeline.get();
}

WGPUComputePipeline Pipeline::compute(const PipelineVariant& variant) {
    Ref<WGPUComputePipeline>& pipeline = compute_variants_[variant];
    if (!pipeline) pipeline = make_compute(variant);
    return pipeline.get();
}

uint32_t Pipeline::set_count() const {
    uint32_t count = max_groups;
    while (!has_constants_group() && count > 0 && record_.layouts[count - 1]->entries.empty()) --count;
    return count;
}

Ref<WGPUPipelineLayout> Pipeline::make_layout(const PipelineVariant& variant) const {
    ShortList<WGPUBindGroupLayout, max_groups + 1> layouts;
    for (uint32_t set = 0; set < set_count(); ++set)
        layouts.push_back(record_.layouts[set]->as<Layout>().variant(variant.unfiltered[set]));
    if (has_constants_group()) layouts.push_back(constants_);
    const WGPUPipelineLayoutDescriptor descriptor{.bindGroupLayoutCount = layouts.size(),
                                                  .bindGroupLayouts = layouts.begin()};
    return Ref<WGPUPipelineLayout>(wgpu().DeviceCreatePipelineLayout(device_, &descriptor));
}

Ref<WGPURenderPipeline> Pipeline::make_render(const PipelineVariant& variant) const {
    const PipelineDesc& desc = record_.desc;
    const Ref<WGPUPipelineLayout> layout = make_layout(variant);
    const VertexInput input(desc);
    const ColorOutput output(desc);
    const WGPUDepthStencilState depth_stencil = depth_stencil_state(desc);
    Ref<WGPUShaderModule> patched;
    if (variant.tests_scissor)
        patched = make_module(device_, record_.label, wgsl_for(record_, core::with_scissor_test(desc)));
    const WGPUFragmentState fragment{.module = patched ? patched.get() : fragment_.get(),
                                     .entryPoint = view_of("main"),
                                     .targetCount = output.targets.size(),
                                     .targets = output.targets.begin()};
    WGPURenderPipelineDescriptor descriptor{
        .label = view_of(record_.label),
        .layout = layout.get(),
        .vertex = {.module = vertex_.get(),
                   .entryPoint = view_of("main"),
                   .bufferCount = input.buffers.size(),
                   .buffers = input.buffers.begin()},
        .primitive = {.topology = translate(desc.topology),
                      .stripIndexFormat =
                          is_strip(desc.topology) ? translate(variant.strip_indices) : WGPUIndexFormat_Undefined,
                      .frontFace = desc.front == Winding::clockwise ? WGPUFrontFace_CW : WGPUFrontFace_CCW,
                      .cullMode = translate(desc.cull)},
        .depthStencil = desc.depth.format == Format::none ? nullptr : &depth_stencil,
        .multisample = {.count = desc.samples, .mask = ~0u, .alphaToCoverageEnabled = desc.alpha_to_coverage},
        .fragment = fragment.module != nullptr ? &fragment : nullptr};
    if (desc.depth.clamp) unclip_depth(descriptor.primitive);
    return Ref<WGPURenderPipeline>(wgpu().DeviceCreateRenderPipeline(device_, &descriptor));
}

Ref<WGPUComputePipeline> Pipeline::make_compute(const PipelineVariant& variant) const {
    const Ref<WGPUPipelineLayout> layout = make_layout(variant);
    const WGPUComputePipelineDescriptor descriptor{
        .label = view_of(record_.label),
        .layout = layout.get(),
        .compute = {.module = compute_.get(), .entryPoint = view_of("main")}};
    return Ref<WGPUComputePipeline>(wgpu().DeviceCreateComputePipeline(device_, &descriptor));
}

} // namespace verso::webgpu
