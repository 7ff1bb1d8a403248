#include "backends/webgpu/bindings.h"

#include "backends/webgpu/resources.h"
#include "backends/webgpu/translate.h"
#include "base/ranges.h"
#include "bundle/wgsl_interface.h"
#include "core/seam/scissor_patch.h"

#include <algorithm>

namespace verso::webgpu {
namespace {

using bundle::BindingKind;
using bundle::BindingUse;
using bundle::ScalarType;

static_assert(bundle::wgsl::sampler_binding(0) >= max_slots && bundle::wgsl::constants_group == max_groups);

bool has_sampler(const BindingUse& use) {
    return use.kind == BindingKind::sampler || (use.kind == BindingKind::combined_sampler && use.sampled);
}

uint32_t sampler_binding(const BindingUse& use) {
    return use.kind == BindingKind::sampler ? use.slot : bundle::wgsl::sampler_binding(use.slot);
}

WGPUTextureSampleType sample_type(const BindingUse& use, bool unfiltered) {
    if (use.shadow) return WGPUTextureSampleType_Depth;
    if (use.texel_type == ScalarType::signed_integer) return WGPUTextureSampleType_Sint;
    if (use.texel_type == ScalarType::unsigned_integer) return WGPUTextureSampleType_Uint;
    return unfiltered || !use.sampled ? WGPUTextureSampleType_UnfilterableFloat : WGPUTextureSampleType_Float;
}

WGPUSamplerBindingType sampler_type(const BindingUse& use, bool unfiltered) {
    if (use.shadow) return WGPUSamplerBindingType_Comparison;
    const bool integer = use.kind == BindingKind::combined_sampler && use.texel_type != ScalarType::floating;
    return unfiltered || integer ? WGPUSamplerBindingType_NonFiltering : WGPUSamplerBindingType_Filtering;
}

WGPUStorageTextureAccess storage_access(const BindingUse& use) {
    constexpr std::array accesses{WGPUStorageTextureAccess_ReadOnly, WGPUStorageTextureAccess_WriteOnly,
                                  WGPUStorageTextureAccess_ReadWrite};
    return accesses.at(size_t(bundle::wgsl::access_of(use)));
}

void describe(const core::LayoutRecord::Entry& entry, Unfiltered unfiltered,
              std::vector<WGPUBindGroupLayoutEntry>& list) {
    const BindingUse& use = entry.use;
    const WGPUShaderStage stages = (entry.vertex ? WGPUShaderStage_Vertex : 0) |
                                   (entry.fragment ? WGPUShaderStage_Fragment : 0) |
                                   (entry.compute ? WGPUShaderStage_Compute : 0);
    if (has_sampler(use))
        list.push_back({.binding = sampler_binding(use),
                        .visibility = stages,
                        .sampler = {.type = sampler_type(use, (unfiltered & sampler_bit(use.slot)) != 0)}});

    WGPUBindGroupLayoutEntry resource{.binding = use.slot, .visibility = stages};
    switch (use.kind) {
    case BindingKind::sampler: return;
    case BindingKind::uniform_buffer: resource.buffer.type = WGPUBufferBindingType_Uniform; break;
    case BindingKind::storage_buffer:
        resource.buffer.type = use.written ? WGPUBufferBindingType_Storage : WGPUBufferBindingType_ReadOnlyStorage;
        break;
    case BindingKind::combined_sampler:
    case BindingKind::texture:
        resource.texture = {.sampleType = sample_type(use, (unfiltered & texture_bit(use.slot)) != 0),
                            .viewDimension = translate(use.texture_type),
                            .multisampled = use.multisampled};
        break;
    case BindingKind::storage_image:
        resource.storageTexture = {.access = storage_access(use),
                                   .format = translate(use.storage_format),
                                   .viewDimension = translate(use.texture_type)};
        break;
    }
    list.push_back(resource);
}

Unfiltered unfiltered_in(const BindingUse& use, const core::BindingSetRecord::Entry& entry, bool float32_filtering) {
    if (use.shadow) return 0;
    const auto is_unfilterable = [&](const FormatInfo& format) {
        return format.is_depth() || (core::is_float32(format) && !float32_filtering);
    };
    const auto is_nearest = [](const SamplerDesc& desc) {
        return desc.magnify == Filter::nearest && desc.minify == Filter::nearest && desc.mip == Filter::nearest;
    };
    const bool texture = use.kind != BindingKind::sampler && use.sampled && is_unfilterable(info_of(entry.view.format));
    // A sampler that serves other slots cannot know their textures, so it claims no more than it needs.
    const bool serves_others = use.kind == BindingKind::sampler || use.lends_sampler;
    const bool sampler = serves_others ? is_nearest(entry.sampler->desc) : texture;
    return (texture ? texture_bit(use.slot) : 0) | (sampler ? sampler_bit(use.slot) : 0);
}

Ref<WGPUTextureView> make_view(const BindingUse& use, const core::TextureView& view) {
    const Texture& texture = view.texture->as<Texture>();
    if (use.kind == BindingKind::storage_image) return texture.make_view(view, WGPUTextureUsage_StorageBinding);
    const WGPUTextureAspect aspect = info_of(view.format).stencil ? WGPUTextureAspect_DepthOnly : WGPUTextureAspect_All;
    return texture.make_view(view, WGPUTextureUsage_TextureBinding, aspect);
}

Ref<WGPUBindGroupLayout> make_layout(WGPUDevice device, std::span<const WGPUBindGroupLayoutEntry> entries) {
    const WGPUBindGroupLayoutDescriptor descriptor{.entryCount = entries.size(), .entries = entries.data()};
    return Ref<WGPUBindGroupLayout>(wgpu().DeviceCreateBindGroupLayout(device, &descriptor));
}

Ref<WGPUBindGroup> make_group(WGPUDevice device, WGPUBindGroupLayout layout,
                              std::span<const WGPUBindGroupEntry> entries, const std::string& label) {
    const WGPUBindGroupDescriptor descriptor{
        .label = view_of(label), .layout = layout, .entryCount = entries.size(), .entries = entries.data()};
    return Ref<WGPUBindGroup>(wgpu().DeviceCreateBindGroup(device, &descriptor));
}

} // namespace

WGPUBindGroupLayout Layout::variant(Unfiltered unfiltered) {
    const std::lock_guard lock(mutex_);
    Ref<WGPUBindGroupLayout>& layout = variants_[unfiltered];
    if (!layout) {
        std::vector<WGPUBindGroupLayoutEntry> list;
        for (const auto& entry : entries_) describe(entry, unfiltered, list);
        layout = make_layout(device_, list);
    }
    return layout.get();
}

BindingSet::BindingSet(WGPUDevice device, const core::BindingSetRecord& record, bool float32_filtering) {
    std::vector<WGPUBindGroupEntry> list;
    std::vector<Ref<WGPUTextureView>> views;
    for (size_t i = 0; i < record.entries.size(); ++i) {
        const BindingUse& use = record.layout->entries[i].use;
        const auto& entry = record.entries[i];
        if (has_sampler(use))
            list.push_back({.binding = sampler_binding(use), .sampler = entry.sampler->as<Sampler>().sampler.get()});

        if (use.kind == BindingKind::uniform_buffer || use.kind == BindingKind::storage_buffer) {
            const uint64_t granule = use.kind == BindingKind::uniform_buffer ? bundle::wgsl::uniform_granule : 4;
            if (use.written) entry.buffer->as<Buffer>().is_rest_unwritten = false;
            list.push_back({.binding = use.slot,
                            .buffer = buffer_of(entry.buffer),
                            .offset = entry.offset,
                            .size = round_up(entry.size, granule)});
            continue;
        }
        if (use.kind != BindingKind::sampler)
            list.push_back({.binding = use.slot, .textureView = views.emplace_back(make_view(use, entry.view)).get()});
        unfiltered |= unfiltered_in(use, entry, float32_filtering);
    }
    group = make_group(device, record.layout->as<Layout>().variant(unfiltered), list, record.label);
}

namespace corner = core::scissor_corner;
static_assert(corner::set == bundle::wgsl::constants_group);

ConstantsBuffer::ConstantsBuffer(WGPUDevice device, WGPUQueue queue, const AdapterInfo& adapter, uint32_t alignment)
    : device_(device), queue_(queue), alignment_(alignment) {
    const auto block = [](uint32_t slot, WGPUShaderStage stages, uint32_t bytes) {
        return WGPUBindGroupLayoutEntry{
            .binding = slot,
            .visibility = stages,
            .buffer = {.type = WGPUBufferBindingType_Uniform, .hasDynamicOffset = true, .minBindingSize = bytes}};
    };
    const std::array entries{
        block(0, WGPUShaderStage_Vertex | WGPUShaderStage_Fragment | WGPUShaderStage_Compute, max_constants_bytes),
        block(corner::slots[0], WGPUShaderStage_Fragment, corner::block_bytes),
        block(corner::slots[1], WGPUShaderStage_Fragment, corner::block_bytes)};
    layouts_[0] = make_layout(device, std::span(entries).first(1));
    empty_group_ = make_group(device, make_layout(device, {}).get(), {}, "unused set");
    if (core::faults_of(adapter).misplaces_sample_scissor) {
        layouts_[1] = make_layout(device, entries);
        const std::vector<float> values = corner::table(adapter.limits, alignment);
        const size_t bytes = bytes_of(values).size();
        scissor_table_ =
            make_buffer(device, bytes, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst, "scissor corners");
        wgpu().QueueWriteBuffer(queue, scissor_table_.get(), 0, values.data(), bytes);
        replace_buffer(0); // The wider group is bound even where there are no constants.
    }
}

void ConstantsBuffer::replace_buffer(size_t least_bytes) {
    upload(); // The commands recorded so far keep the old buffer alive.
    capacity_ = std::max({size_t(64) << 10, std::min(2 * capacity_, size_t(64) << 20), least_bytes});
    // The binding is always of the longest constants, wherever they start.
    buffer_ = make_buffer(device_, capacity_ + max_constants_bytes, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst,
                          "constants");
    uploaded_.clear();
    const std::array<WGPUBindGroupEntry, 3> entries{
        {{.buffer = buffer_.get(), .size = max_constants_bytes},
         {.binding = corner::slots[0], .buffer = scissor_table_.get(), .size = corner::block_bytes},
         {.binding = corner::slots[1], .buffer = scissor_table_.get(), .size = corner::block_bytes}}};
    groups_[0] = make_group(device_, layout(false), std::span(entries).first(1), "constants");
    if (scissor_table_) groups_[1] = make_group(device_, layout(true), entries, "constants");
}

std::array<uint32_t, 3> ConstantsBuffer::offsets_of(uint32_t constants, const Region& scissor) const {
    const auto [left, top] = corner::offsets_of(scissor, alignment_);
    return {constants, left, top};
}

uint32_t ConstantsBuffer::append(Bytes block) {
    const size_t size = round_up(block.size(), alignment_);
    if (gathered_.size() + size > capacity_) replace_buffer(size);
    const size_t offset = gathered_.size();
    gathered_.insert(gathered_.end(), block.begin(), block.end());
    gathered_.resize(offset + size);
    return uint32_t(offset);
}

void ConstantsBuffer::upload() {
    // A write costs the GPU a copy between two barriers, and a frame's read has the same constants as the last
    // one's.
    if (!gathered_.empty() && gathered_ != uploaded_) {
        wgpu().QueueWriteBuffer(queue_, buffer_.get(), 0, gathered_.data(), gathered_.size());
        uploaded_.swap(gathered_);
    }
    gathered_.clear();
}

} // namespace verso::webgpu
