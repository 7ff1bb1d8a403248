// Samplers, and the groups that bind them with buffers and textures.
#include "base/ranges.h"
#include "core/resources/factory.h"
#include "core/resources/textures.h"

#include <algorithm>

namespace verso::core {
namespace {

constexpr uint64_t binding_alignment = 256;

Result<void> bind_buffer(const BufferResource& buffer, const Binding& binding, GroupResource::Entry& entry) {
    if (!has(buffer.usage, Usage::uniform | Usage::storage))
        return refuse(ErrorCode::missing_usage, buffer, "a group needs it to have Usage::uniform or Usage::storage");
    const uint64_t length = round_up(buffer.length, 4);
    if (binding.offset >= length || !fits(binding.offset, binding.size, length) ||
        binding.offset % binding_alignment != 0 || binding.size % 4 != 0)
        return refuse(ErrorCode::bad_range, buffer,
                      "{} bytes at offset {} cannot be bound; stay inside its {} bytes, with an offset that is a "
                      "multiple of {} and a size of 4",
                      binding.size, binding.offset, buffer.length, binding_alignment);
    entry.buffer = &buffer;
    entry.offset = binding.offset;
    entry.to_the_end = binding.size == 0;
    entry.size = entry.to_the_end ? length - binding.offset : binding.size;
    return {};
}

Result<TextureView> view_of(const AdapterInfo& adapter, const TextureResource& texture, const Binding& binding) {
    const TextureInfo& info = texture.info;
    if (info.samples == 1 || info.storage == Storage::transient) {
        VERSO_TRY(check_copyable(texture, info));
    } else if (!has(texture.usage, Usage::sampled)) {
        return refuse(ErrorCode::multisampled_texture, texture,
                      "it is multisampled; bind its resolve target, or give it Usage::sampled and fetch its samples");
    } else {
        VERSO_TRY(require(adapter, Feature::multisample_fetch, texture, "binding a multisampled texture"));
    }
    if (!has(texture.usage, Usage::sampled | Usage::storage))
        return refuse(ErrorCode::missing_usage, texture, "a group needs it to have Usage::sampled or Usage::storage");
    VERSO_TRY(check_level_and_layer(texture, binding.first_level, binding.layer.value_or(0)));
    if (!fits(binding.first_level, binding.levels, info.levels))
        return refuse(ErrorCode::region_out_of_bounds, texture,
                      "{} levels from level {} pass its last, level {}; 0 takes the rest", binding.levels,
                      binding.first_level, info.levels - 1);

    const uint32_t levels = binding.levels != 0 ? binding.levels : info.levels - binding.first_level;
    TextureView view{&texture,
                     format_seen(texture, binding.texture),
                     info.type,
                     binding.first_level,
                     levels,
                     0,
                     texture.tracked_layers()};
    if (view.format != info.format) VERSO_TRY(check_twin(adapter, texture, "sampling through its twin format"));
    if (binding.layer && info.type != TextureType::flat) {
        if (info.type == TextureType::volume)
            return refuse(ErrorCode::invalid_argument, texture, "a volume's slice cannot be bound alone; use an array");
        VERSO_TRY(require(adapter, Feature::texture_views, texture, "binding one layer as a 2D texture"));
        view.type = TextureType::flat;
        view.first_layer = *binding.layer;
        view.layers = 1;
    }
    return view;
}

Result<void> add_binding(const Factory& factory, GroupResource& group, const Binding& binding) {
    const bool taken =
        std::ranges::find(group.entries, binding.slot, &GroupResource::Entry::slot) != group.entries.end();
    if (binding.slot >= max_slots)
        return refuse(ErrorCode::limit_exceeded, group, "slot {} is past the last, {}; move it to another set",
                      binding.slot, max_slots - 1);
    if (taken)
        return refuse(ErrorCode::invalid_argument, group, "slot {} is bound twice; give each binding its own",
                      binding.slot);
    if (binding.buffer && (binding.texture || binding.sampler))
        return refuse(ErrorCode::invalid_argument, group, "slot {} has a buffer and more; give each its own slot",
                      binding.slot);
    if (!binding.buffer && !binding.texture && !binding.sampler)
        return refuse(ErrorCode::stale_handle, group, "slot {} has only empty handles; give it a resource",
                      binding.slot);

    GroupResource::Entry& entry = group.entries.emplace_back();
    entry.slot = binding.slot;
    if (binding.buffer) {
        VERSO_TRY_ASSIGN(BufferResource * buffer, factory.find<BufferResource>(binding.buffer.id));
        VERSO_TRY(bind_buffer(*buffer, binding, entry));
        group.held.emplace_back(buffer);
    }
    if (binding.texture) {
        VERSO_TRY_ASSIGN(TextureResource * texture, factory.find<TextureResource>(binding.texture.id));
        VERSO_TRY_ASSIGN(entry.view, view_of(factory.adapter(), *texture, binding));
        group.held.emplace_back(texture);
    }
    if (binding.sampler) {
        VERSO_TRY_ASSIGN(SamplerResource * sampler, factory.find<SamplerResource>(binding.sampler.id));
        entry.sampler = sampler;
        group.held.emplace_back(sampler);
    }
    return {};
}

} // namespace

Result<Ref<SamplerResource>> Factory::make_sampler(const SamplerDesc& desc, bool internal) {
    Ref<SamplerResource> sampler = registry_.make<SamplerResource>(desc.label);
    sampler->internal = internal;
    sampler->desc = desc;
    sampler->desc.label = sampler->label;
    sampler->desc.anisotropy = std::min(desc.anisotropy, adapter_.limits.anisotropy);
    VERSO_TRY(connection_.create<SamplerRecord>(*sampler));
    return sampler;
}

Result<const BindingSetRecord*> Factory::add_set(BindingSets& sets, std::unique_ptr<BindingSetRecord> set) {
    VERSO_TRY(connection_.create(*set));
    return sets.emplace_back(std::move(set)).get();
}

Result<const SamplerRecord*> Factory::nearest_sampler() {
    if (!nearest_sampler_) {
        const SamplerDesc desc{Filter::nearest, Filter::nearest, Filter::nearest};
        VERSO_TRY_ASSIGN(nearest_sampler_, make_sampler(desc, true));
    }
    return nearest_sampler_.get();
}

Result<SamplerHandle> Factory::create_sampler(const SamplerDesc& desc) {
    const Subject subject{SamplerResource::kind_name, desc.label};
    if (!(desc.min_level >= 0 && desc.max_level >= desc.min_level))
        return refuse(ErrorCode::invalid_argument, subject, "levels {} to {} are no range; keep 0 <= min <= max",
                      desc.min_level, desc.max_level);
    const bool all_linear =
        desc.magnify == Filter::linear && desc.minify == Filter::linear && desc.mip == Filter::linear;
    if (desc.anisotropy == 0 || (desc.anisotropy > 1 && !all_linear))
        return refuse(ErrorCode::invalid_argument, subject,
                      "anisotropy cannot be {}; it is 1, or more with every filter linear", desc.anisotropy);
    VERSO_TRY_ASSIGN(const Ref<SamplerResource> sampler, make_sampler(desc, false));
    return SamplerHandle{registry_.publish(*sampler)};
}

Result<GroupHandle> Factory::create_group(const GroupDesc& desc) {
    const Ref<GroupResource> group = registry_.make<GroupResource>(desc.label);
    for (const Binding& binding : desc.bindings) VERSO_TRY(add_binding(*this, *group, binding));
    VERSO_TRY(connection_.check_usable());
    return GroupHandle{registry_.publish(*group)};
}

} // namespace verso::core
