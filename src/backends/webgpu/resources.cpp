#include "backends/webgpu/resources.h"

#include "backends/webgpu/translate.h"
#include "base/ranges.h"
#include "bundle/wgsl_interface.h"
#include "core/seam/vertex_padding.h"

#include <algorithm>

namespace verso::webgpu {
namespace {

WGPUBufferUsage usage_of(const core::BufferRecord& record) {
    WGPUBufferUsage usage = WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;
    if (has(record.usage, Usage::vertex)) usage |= WGPUBufferUsage_Vertex;
    if (has(record.usage, Usage::index)) usage |= WGPUBufferUsage_Index;
    if (has(record.usage, Usage::uniform)) usage |= WGPUBufferUsage_Uniform;
    if (has(record.usage, Usage::storage)) usage |= WGPUBufferUsage_Storage;
    if (has(record.usage, Usage::indirect)) usage |= WGPUBufferUsage_Indirect;
    return usage;
}

WGPUTextureUsage usage_of(const TextureInfo& info) {
    if (info.samples > 1 || info.storage == Storage::transient)
        return WGPUTextureUsage_RenderAttachment |
               (has(info.usage, Usage::sampled) ? WGPUTextureUsage_TextureBinding : 0);
    // Any texture may be read, and core's reads both copy and sample.
    WGPUTextureUsage usage = WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst | WGPUTextureUsage_TextureBinding;
    if (has(info.usage, Usage::target) || info_of(info.format).is_depth()) usage |= WGPUTextureUsage_RenderAttachment;
    if (has(info.usage, Usage::storage)) usage |= WGPUTextureUsage_StorageBinding;
    return usage;
}

WGPUFilterMode filter_mode(Filter filter) {
    return filter == Filter::linear ? WGPUFilterMode_Linear : WGPUFilterMode_Nearest;
}

/// wgpu zeroes a level on first use, but misses that use when it is a pass or a copy to a later slice. Writing the
/// first texel makes it do so now.
void zero_volume(WGPUQueue queue, WGPUTexture texture, uint32_t levels) {
    const std::array<std::byte, 16> zeros{};
    const WGPUTexelCopyBufferLayout layout{.bytesPerRow = zeros.size(), .rowsPerImage = 1};
    const WGPUExtent3D texel{1, 1, 1};
    for (uint32_t level = 0; level < levels; ++level) {
        const WGPUTexelCopyTextureInfo corner{.texture = texture, .mipLevel = level, .aspect = WGPUTextureAspect_All};
        wgpu().QueueWriteTexture(queue, &corner, zeros.data(), zeros.size(), &layout, &texel);
    }
}

} // namespace

Ref<WGPUBuffer> make_buffer(WGPUDevice device, uint64_t size, WGPUBufferUsage usage, const std::string& label) {
    const WGPUBufferDescriptor descriptor{.label = view_of(label),
                                          .usage = usage,
                                          .size = round_up(size, bundle::wgsl::uniform_granule),
                                          .mappedAtCreation = (usage & WGPUBufferUsage_MapWrite) != 0};
    return Ref<WGPUBuffer>(wgpu().DeviceCreateBuffer(device, &descriptor));
}

Buffer::Buffer(WGPUDevice device, const core::BufferRecord& record, const Limits& limits)
    : buffer(make_buffer(device, core::size_with_padding(record, limits), usage_of(record), record.label)) {}

Texture::Texture(WGPUDevice device, const core::TextureRecord& record, WGPUQueue queue) {
    const TextureInfo& info = record.info;
    const WGPUTextureFormat twin = translate(info_of(info.format).twin);
    const WGPUTextureDescriptor descriptor{.label = view_of(record.label),
                                           .usage = usage_of(info),
                                           .dimension = info.type == TextureType::volume ? WGPUTextureDimension_3D
                                                                                         : WGPUTextureDimension_2D,
                                           .size = {info.size.width, info.size.height, info.layers},
                                           .format = translate(info.format),
                                           .mipLevelCount = info.levels,
                                           .sampleCount = info.samples,
                                           .viewFormatCount = twin != WGPUTextureFormat_Undefined,
                                           .viewFormats = &twin};
    texture_.reset(wgpu().DeviceCreateTexture(device, &descriptor));
    if (info.type == TextureType::volume && info.storage != Storage::transient) zero_volume(queue, get(), info.levels);
}

Ref<WGPUTextureView> Texture::make_view(const core::TextureView& view, WGPUTextureUsage usage,
                                        WGPUTextureAspect aspect) const {
    const bool volume = view.type == TextureType::volume;
    const WGPUTextureViewDescriptor descriptor{// One aspect has a format of its own, which WebGPU works out.
                                               .format = aspect == WGPUTextureAspect_All ? translate(view.format)
                                                                                         : WGPUTextureFormat_Undefined,
                                               .dimension = translate(view.type),
                                               .baseMipLevel = view.first_level,
                                               .mipLevelCount = view.levels,
                                               .baseArrayLayer = volume ? 0 : view.first_layer,
                                               .arrayLayerCount = volume ? 1 : view.layers,
                                               .aspect = aspect,
                                               .usage = usage};
    return Ref<WGPUTextureView>(wgpu().TextureCreateView(get(), &descriptor));
}

WGPUTextureView Texture::attachment(const core::command::BeginPass::Target& target) {
    const bool volume = target.texture->info.type == TextureType::volume;
    Ref<WGPUTextureView>& view = attachments_[{target.format, target.level, volume ? 0 : target.layer}];
    if (!view)
        view = make_view({.format = target.format,
                          .type = volume ? TextureType::volume : TextureType::flat,
                          .first_level = target.level,
                          .first_layer = target.layer},
                         WGPUTextureUsage_RenderAttachment);
    return view.get();
}

Sampler::Sampler(WGPUDevice device, const core::SamplerRecord& record) {
    constexpr float past_all_levels = 32; // A browser throws at infinity.
    const SamplerDesc& desc = record.desc;
    const WGPUSamplerDescriptor descriptor{
        .label = view_of(record.label),
        .addressModeU = translate(desc.wrap_u),
        .addressModeV = translate(desc.wrap_v),
        .addressModeW = translate(desc.wrap_w),
        .magFilter = filter_mode(desc.magnify),
        .minFilter = filter_mode(desc.minify),
        .mipmapFilter = desc.mip == Filter::linear ? WGPUMipmapFilterMode_Linear : WGPUMipmapFilterMode_Nearest,
        .lodMinClamp = std::min(desc.min_level, past_all_levels),
        .lodMaxClamp = std::min(desc.max_level, past_all_levels),
        .compare = desc.compare ? translate(*desc.compare) : WGPUCompareFunction_Undefined,
        .maxAnisotropy = uint16_t(desc.anisotropy)};
    sampler.reset(wgpu().DeviceCreateSampler(device, &descriptor));
}

QuerySet::QuerySet(WGPUDevice device, const core::QuerySetRecord& record)
    : answers(make_buffer(device, record.count * sizeof(uint64_t),
                          WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc, record.label)) {
    const WGPUQuerySetDescriptor descriptor{.label = view_of(record.label),
                                            .type = record.type == QueryType::occlusion ? WGPUQueryType_Occlusion
                                                                                        : WGPUQueryType_Timestamp,
                                            .count = record.count};
    set.reset(wgpu().DeviceCreateQuerySet(device, &descriptor));
}

} // namespace verso::webgpu
