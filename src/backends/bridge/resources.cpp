#include "backends/bridge/resources.h"

namespace verso::bridge {
namespace {

raster::TextureShape shape_of(const TextureInfo& info) {
    return {info.size,
            info.layers,
            info.levels,
            info.samples,
            info.type == TextureType::volume,
            info.storage == Storage::transient};
}

raster::BoundImage image_of(const core::TextureView& view) {
    const TextureInfo& info = view.texture->info;
    const Size size = level_size(info.size, view.first_level);
    const uint32_t layers =
        view.type == TextureType::volume ? info.layers_at(view.first_level) : view.layers * info.samples;
    const TextureType type = info.samples > 1       ? TextureType::array
                             : has_faces(view.type) ? TextureType::cube
                                                    : view.type;
    return raster::bind_image(store_of(view.texture), view.format,
                              {int32_t(size.width), int32_t(size.height), int32_t(layers), int32_t(view.levels), type},
                              view.first_level, view.first_layer);
}

raster::SamplerState sampler_of(const SamplerDesc& desc) {
    return {desc.magnify,
            desc.minify,
            desc.mip,
            desc.wrap_u,
            desc.wrap_v,
            desc.wrap_w,
            desc.compare.value_or(Compare::always),
            float(desc.anisotropy),
            desc.min_level,
            desc.max_level};
}

} // namespace

Limits limits() {
    return {.texture_side = raster::max_image_side,
            .cube_side = raster::max_image_side,
            .volume_side = 2048,
            .array_layers = 2048,
            .buffer_bytes = 1u << 31,
            .uniform_binding_bytes = 64 << 10,
            .storage_binding_bytes = 1u << 30,
            .textures_per_stage = max_slots,
            .uniform_buffers_per_stage = max_slots,
            .storage_buffers_per_stage = max_slots,
            .storage_images_per_stage = max_slots,
            .anisotropy = raster::max_anisotropy,
            .workgroup_invocations = 1024,
            .workgroup_size = {1024, 1024, 64},
            .shared_memory_bytes = 32 << 10,
            .color_targets = max_color_targets,
            .color_target_bytes = core::unlimited_target_bytes};
}

TextureMemory::TextureMemory(const TextureInfo& info, const raster::TexelStore::Allocate& allocate)
    : texels(shape_of(info), raster::layout_of(info.format), allocate) {
    if (info_of(info.format).stencil) stencil.emplace(shape_of(info), raster::stencil_layout, allocate);
}

raster::PipelineSource source_of(const PipelineDesc& desc) {
    return {desc.vertex,
            desc.fragment,
            desc.specialization,
            desc.vertex_buffers,
            {desc.color.begin(), desc.color.size()},
            {desc.topology, desc.cull, desc.front, desc.depth, desc.stencil, desc.samples, desc.alpha_to_coverage}};
}

BindingTable::BindingTable(const core::BindingSetRecord& record) {
    images_.reserve(record.entries.size()); // The descriptors point into both.
    samplers_.reserve(record.entries.size());
    for (size_t index = 0; index < record.entries.size(); ++index) {
        const core::BindingSetRecord::Entry& entry = record.entries[index];
        const bundle::BindingUse& use = record.layout->entries[index].use;
        raster::Descriptor& descriptor = descriptors[use.slot];
        if (entry.buffer != nullptr)
            descriptor.data = bytes_at(entry.buffer, entry.offset), descriptor.size = entry.size;
        if (entry.sampler != nullptr) descriptor.sampler = &samplers_.emplace_back(sampler_of(entry.sampler->desc));
        if (entry.view.texture != nullptr) images_.emplace_back(image_of(entry.view)).describe(descriptor);
        if (entry.view.texture != nullptr && use.written) written_.push_back(descriptor.image->store);
    }
}

void BindingTable::prepare_storage_images() const {
    for (raster::TexelStore* store : written_) store->make_writable();
}

} // namespace verso::bridge
