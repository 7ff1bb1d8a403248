#include "backends/vulkan/pipeline.h"

#include "backends/vulkan/bindings.h"
#include "backends/vulkan/resources.h"
#include "base/ranges.h"
#include "core/seam/scissor_patch.h"
#include "spirv/index_clamp.h"
#include "state/topology.h"

#include <algorithm>

namespace verso::vulkan {
namespace {

// Each table is in the order of Verso's enumeration.
// clang-format off
constexpr std::array vertex_formats{
    VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32_SFLOAT, VK_FORMAT_R32G32B32A32_SFLOAT,
    VK_FORMAT_R16G16_SFLOAT, VK_FORMAT_R16G16B16A16_SFLOAT,
    VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_SNORM,
    VK_FORMAT_R16G16_UNORM, VK_FORMAT_R16G16B16A16_UNORM, VK_FORMAT_R16G16_SNORM, VK_FORMAT_R16G16B16A16_SNORM,
    VK_FORMAT_R8G8B8A8_UINT, VK_FORMAT_R16G16_UINT, VK_FORMAT_R16G16B16A16_UINT,
    VK_FORMAT_R32_UINT, VK_FORMAT_R32G32_UINT, VK_FORMAT_R32G32B32_UINT, VK_FORMAT_R32G32B32A32_UINT,
    VK_FORMAT_R32_SINT, VK_FORMAT_R32G32_SINT, VK_FORMAT_R32G32B32_SINT, VK_FORMAT_R32G32B32A32_SINT};
constexpr std::array topologies{
    VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
    VK_PRIMITIVE_TOPOLOGY_LINE_LIST, VK_PRIMITIVE_TOPOLOGY_LINE_STRIP, VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
constexpr std::array cull_modes{VK_CULL_MODE_NONE, VK_CULL_MODE_BACK_BIT, VK_CULL_MODE_FRONT_BIT};
constexpr std::array blend_factors{
    VK_BLEND_FACTOR_ZERO, VK_BLEND_FACTOR_ONE,
    VK_BLEND_FACTOR_SRC_COLOR, VK_BLEND_FACTOR_ONE_MINUS_SRC_COLOR,
    VK_BLEND_FACTOR_SRC_ALPHA, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
    VK_BLEND_FACTOR_DST_COLOR, VK_BLEND_FACTOR_ONE_MINUS_DST_COLOR,
    VK_BLEND_FACTOR_DST_ALPHA, VK_BLEND_FACTOR_ONE_MINUS_DST_ALPHA,
    VK_BLEND_FACTOR_CONSTANT_COLOR, VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_COLOR, VK_BLEND_FACTOR_SRC_ALPHA_SATURATE};
constexpr std::array blend_ops{
    VK_BLEND_OP_ADD, VK_BLEND_OP_SUBTRACT, VK_BLEND_OP_REVERSE_SUBTRACT, VK_BLEND_OP_MIN, VK_BLEND_OP_MAX};
constexpr std::array stencil_ops{
    VK_STENCIL_OP_KEEP, VK_STENCIL_OP_ZERO, VK_STENCIL_OP_REPLACE,
    VK_STENCIL_OP_INCREMENT_AND_CLAMP, VK_STENCIL_OP_DECREMENT_AND_CLAMP, VK_STENCIL_OP_INVERT,
    VK_STENCIL_OP_INCREMENT_AND_WRAP, VK_STENCIL_OP_DECREMENT_AND_WRAP};
constexpr std::array shader_stages{
    VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_FRAGMENT_BIT, VK_SHADER_STAGE_COMPUTE_BIT};
// clang-format on
static_assert(vertex_formats.size() == size_t(VertexFormat::sint32x4) + 1);
static_assert(blend_factors.size() == size_t(BlendFactor::source_alpha_saturated) + 1);

Result<void> check_fragment_storage(const PhysicalDevice& physical, const bundle::ShaderCode& code) {
    const size_t used =
        code.reflection.outputs.size() + std::ranges::count_if(code.reflection.bindings, bundle::is_storage);
    const uint32_t limit = physical.properties.limits.maxFragmentCombinedOutputResources;
    if (used <= limit) return {};
    return fail(ErrorCode::bad_shader, "'{}' has {} outputs and storage bindings, and {} allows {}. Merge some.",
                code.name, used, physical.adapter.name, limit);
}

/// A pipeline's shader stages, and all that their descriptions point to.
class Stages {
public:
    Stages(const LogicalDevice& gpu, const Pipeline& pipeline, std::span<const Specialization> values)
        : gpu_(gpu), pipeline_(pipeline) {
        for (uint32_t index = 0; index < values.size(); ++index) {
            const size_t offset = index * sizeof(Specialization) + offsetof(Specialization, bits);
            entries_.push_back({values[index].id, uint32_t(offset), sizeof(uint32_t)});
        }
        specialization_ = {uint32_t(entries_.size()), entries_.data(), values.size_bytes(), values.data()};
    }

    Result<void> add(const bundle::ShaderCode& code) {
        if (code.stage == Stage::fragment) VERSO_TRY(check_fragment_storage(gpu_.physical, code));
        spirv::editing::Editor module(code.spirv);
        spirv::clamp_indices(module);
        if (has_long_constants(code.reflection)) LongConstants::patch(module, pipeline_.long_constants_set());
        const std::vector<uint32_t> words = module.words();
        const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                            .codeSize = words.size() * sizeof(uint32_t),
                                            .pCode = words.data()};
        VERSO_TRY_ASSIGN(modules_.emplace_back(),
                         gpu_.make(gpu_.vkCreateShaderModule, gpu_.vkDestroyShaderModule, info, "load a shader"));
        gpu_.name(modules_.back(), VK_OBJECT_TYPE_SHADER_MODULE, code.name);
        infos.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                         .stage = shader_stages[size_t(code.stage)],
                         .module = modules_.back(),
                         .pName = "main",
                         .pSpecializationInfo = entries_.empty() ? nullptr : &specialization_});
        return {};
    }

    std::vector<VkPipelineShaderStageCreateInfo> infos;

private:
    const LogicalDevice& gpu_;
    const Pipeline& pipeline_;
    std::vector<Object<VkShaderModule>> modules_;
    std::vector<VkSpecializationMapEntry> entries_;
    VkSpecializationInfo specialization_;
};

struct VertexInput {
    explicit VertexInput(std::span<const VertexBufferLayout> buffers) {
        for (uint32_t index = 0; index < buffers.size(); ++index) {
            const VertexBufferLayout& buffer = buffers[index];
            if (buffer.attributes.empty()) continue; // Core binds no buffer there.
            bindings.push_back({index, buffer.stride,
                                buffer.per_instance ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX});
            for (const VertexAttribute& attribute : buffer.attributes)
                attributes.push_back(
                    {attribute.location, index, vertex_formats[size_t(attribute.format)], attribute.offset});
        }
        info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                .vertexBindingDescriptionCount = uint32_t(bindings.size()),
                .pVertexBindingDescriptions = bindings.data(),
                .vertexAttributeDescriptionCount = uint32_t(attributes.size()),
                .pVertexAttributeDescriptions = attributes.data()};
    }

    std::vector<VkVertexInputBindingDescription> bindings;
    std::vector<VkVertexInputAttributeDescription> attributes;
    VkPipelineVertexInputStateCreateInfo info;
};

VkPipelineColorBlendAttachmentState blend_of(const ColorTarget& target) {
    const Blend blend = target.blend.value_or(Blend{});
    return {.blendEnable = target.blend.has_value(),
            .srcColorBlendFactor = blend_factors[size_t(blend.color.source)],
            .dstColorBlendFactor = blend_factors[size_t(blend.color.target)],
            .colorBlendOp = blend_ops[size_t(blend.color.op)],
            .srcAlphaBlendFactor = blend_factors[size_t(blend.alpha.source)],
            .dstAlphaBlendFactor = blend_factors[size_t(blend.alpha.target)],
            .alphaBlendOp = blend_ops[size_t(blend.alpha.op)],
            .colorWriteMask = target.write_mask};
}

struct Targets {
    Targets(const PhysicalDevice& physical, const PipelineDesc& desc) {
        const auto count = uint32_t(desc.color.size());
        for (uint32_t index = 0; index < count; ++index) {
            color_formats[index] = physical.format_of(desc.color[index].format);
            blends[index] = blend_of(desc.color[index]);
        }
        const VkFormat depth = physical.format_of(desc.depth.format);
        formats = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                   .colorAttachmentCount = count,
                   .pColorAttachmentFormats = color_formats.data(),
                   .depthAttachmentFormat = depth,
                   .stencilAttachmentFormat = info_of(desc.depth.format).stencil ? depth : VK_FORMAT_UNDEFINED};
        blending = {.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                    .attachmentCount = count,
                    .pAttachments = blends.data()};
    }

    std::array<VkFormat, max_color_targets> color_formats{};
    std::array<VkPipelineColorBlendAttachmentState, max_color_targets> blends{};
    VkPipelineRenderingCreateInfo formats;
    VkPipelineColorBlendStateCreateInfo blending;
};

VkStencilOpState stencil_of(const StencilState& stencil, const StencilFace& face) {
    return {.failOp = stencil_ops[size_t(face.fail)],
            .passOp = stencil_ops[size_t(face.pass)],
            .depthFailOp = stencil_ops[size_t(face.depth_fail)],
            .compareOp = compare_op_of(face.compare),
            .compareMask = stencil.read_mask,
            .writeMask = stencil.write_mask};
}

VkPipelineDepthStencilStateCreateInfo depth_and_stencil_of(const PipelineDesc& desc) {
    const bool has_depth = desc.depth.format != Format::none;
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
            .depthTestEnable = has_depth,
            .depthWriteEnable = has_depth && desc.depth.write,
            .depthCompareOp = compare_op_of(desc.depth.compare),
            .stencilTestEnable = desc.stencil.enabled(),
            .front = stencil_of(desc.stencil, desc.stencil.front),
            .back = stencil_of(desc.stencil, desc.stencil.back)};
}

/// Vulkan judges winding as it looks in the picture, so the flipped viewport leaves it as the caller meant.
VkPipelineRasterizationStateCreateInfo rasterization_of(const PipelineDesc& desc) {
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
            .depthClampEnable = desc.depth.clamp,
            .cullMode = VkCullModeFlags(cull_modes[size_t(desc.cull)]),
            .frontFace = desc.front == Winding::clockwise ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE,
            .depthBiasEnable = desc.depth.bias != 0 || desc.depth.slope_bias != 0,
            .depthBiasConstantFactor = float(desc.depth.bias),
            .depthBiasSlopeFactor = desc.depth.slope_bias,
            .lineWidth = 1};
}

VkResult create_render_pipeline(const LogicalDevice& gpu, const PipelineDesc& desc, const Stages& stages,
                                VkPipelineLayout layout, VkPipeline& pipeline) {
    const VertexInput vertices(desc.vertex_buffers);
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = topologies[size_t(desc.topology)],
        .primitiveRestartEnable = is_strip(desc.topology)};
    const VkPipelineViewportStateCreateInfo viewport{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};

    // Left alone, some GPUs draw a line as a thin rectangle, which lights more pixels on a diagonal than other APIs do.
    VkPipelineRasterizationStateCreateInfo rasterization = rasterization_of(desc);
    VkPipelineRasterizationLineStateCreateInfoEXT lines{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT,
        .lineRasterizationMode = VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT};
    if (gpu.physical.bresenham_lines && desc.samples == 1) extend(rasterization, lines);

    const VkPipelineMultisampleStateCreateInfo samples{.sType =
                                                           VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                       .rasterizationSamples = VkSampleCountFlagBits(desc.samples),
                                                       .alphaToCoverageEnable = desc.alpha_to_coverage};
    const VkPipelineDepthStencilStateCreateInfo depth = depth_and_stencil_of(desc);
    const Targets targets(gpu.physical, desc);
    constexpr std::array set_per_draw{VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR,
                                      VK_DYNAMIC_STATE_BLEND_CONSTANTS, VK_DYNAMIC_STATE_STENCIL_REFERENCE};
    const VkPipelineDynamicStateCreateInfo dynamic{.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                   .dynamicStateCount = set_per_draw.size(),
                                                   .pDynamicStates = set_per_draw.data()};

    const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            .pNext = &targets.formats,
                                            .stageCount = uint32_t(stages.infos.size()),
                                            .pStages = stages.infos.data(),
                                            .pVertexInputState = &vertices.info,
                                            .pInputAssemblyState = &assembly,
                                            .pViewportState = &viewport,
                                            .pRasterizationState = &rasterization,
                                            .pMultisampleState = &samples,
                                            .pDepthStencilState = &depth,
                                            .pColorBlendState = &targets.blending,
                                            .pDynamicState = &dynamic,
                                            .layout = layout};
    return gpu.vkCreateGraphicsPipelines(gpu.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
}

VkResult create_compute_pipeline(const LogicalDevice& gpu, const Stages& stages, VkPipelineLayout layout,
                                 VkPipeline& pipeline) {
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stages.infos.front(), .layout = layout};
    return gpu.vkCreateComputePipelines(gpu.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
}

Result<Object<VkPipelineLayout>> make_pipeline_layout(const LogicalDevice& gpu, const core::PipelineRecord& record,
                                                      const Pipeline& pipeline, const LongConstants& long_constants) {
    ShortList<VkDescriptorSetLayout, max_groups + 2> sets;
    for (const core::LayoutRecord* layout : record.layouts) sets.push_back(layout->as<Layout>().handle);
    if (pipeline.scissor_table) sets.push_back(pipeline.scissor_table->layout());
    if (pipeline.long_constants_bytes != 0) sets.push_back(long_constants.layout());
    const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = uint32_t(sets.size()),
                                          .pSetLayouts = sets.begin(),
                                          .pushConstantRangeCount = pipeline.constants.size != 0 ? 1u : 0u,
                                          .pPushConstantRanges = &pipeline.constants};
    return gpu.make(gpu.vkCreatePipelineLayout, gpu.vkDestroyPipelineLayout, info, "lay out a pipeline");
}

} // namespace

core::NativeResult make_pipeline(const LogicalDevice& gpu, const core::PipelineRecord& record,
                                 const ScissorTable* scissor_table, const LongConstants& long_constants) {
    auto pipeline = std::make_unique<Pipeline>();
    if (record.scissors_in_shader) pipeline->scissor_table = scissor_table;
    pipeline->bind_point = record.compute ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS;

    Stages stages(gpu, *pipeline, record.desc.specialization);
    for (const Shader* shader : {&record.desc.vertex, &record.desc.fragment, &record.compute}) {
        if (!*shader) continue;
        VERSO_TRY(stages.add(shader->code()));
        const bundle::Reflection& reflection = shader->code().reflection;
        if (has_long_constants(reflection)) {
            pipeline->long_constants_bytes = bundle::readable_constants(record.constants_bytes);
        } else if (reflection.constants_bytes != 0) {
            pipeline->constants.stageFlags |= stages.infos.back().stage;
            pipeline->constants.size = std::max(pipeline->constants.size, round_up(reflection.constants_bytes, 4));
        }
    }
    VERSO_TRY_ASSIGN(pipeline->layout, make_pipeline_layout(gpu, record, *pipeline, long_constants));

    VkPipeline handle = VK_NULL_HANDLE;
    const VkResult result = record.compute ? create_compute_pipeline(gpu, stages, pipeline->layout, handle)
                                           : create_render_pipeline(gpu, record.desc, stages, pipeline->layout, handle);
    // Vulkan has no code for a shader that the driver's compiler rejects. These are the ones that drivers use.
    if (result == VK_ERROR_UNKNOWN || result == VK_ERROR_INITIALIZATION_FAILED || result == VK_ERROR_INVALID_SHADER_NV)
        return fail(ErrorCode::bad_shader,
                    "The Vulkan driver could not compile pipeline '{}'. Turn on driver_validation to learn why.",
                    record.label);
    VERSO_TRY(check(result, "make a pipeline"));
    pipeline->handle = Object<VkPipeline>(gpu.handle, handle, gpu.vkDestroyPipeline);
    gpu.name(pipeline->handle, VK_OBJECT_TYPE_PIPELINE, record.label);
    return pipeline;
}

Result<VkPipeline> pipeline_with_scissor_test(const LogicalDevice& gpu, const core::PipelineRecord& record) {
    auto& pipeline = record.as<Pipeline>();
    Object<VkPipeline>& patched = pipeline.with_scissor_test;
    if (VkPipeline(patched) != VK_NULL_HANDLE) return VkPipeline(patched);

    const PipelineDesc& desc = record.desc;
    Stages stages(gpu, pipeline, desc.specialization);
    VERSO_TRY(stages.add(desc.vertex.code()));
    VERSO_TRY(stages.add(core::with_scissor_test(desc).code()));
    VkPipeline handle = VK_NULL_HANDLE;
    VERSO_TRY(check(create_render_pipeline(gpu, desc, stages, pipeline.layout, handle), "make a pipeline"));
    patched = Object<VkPipeline>(gpu.handle, handle, gpu.vkDestroyPipeline);
    return handle;
}

} // namespace verso::vulkan
