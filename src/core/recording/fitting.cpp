#include "core/recording/fitting.h"

#include "base/ranges.h"
#include "core/resources/format_rules.h"

#include <algorithm>

namespace verso::core {
namespace {

using bundle::BindingKind;
using bundle::BindingUse;

std::string_view type_name(TextureType type) {
    constexpr std::array names{"2D texture", "2D array", "3D texture", "cube", "cube array"};
    return names.at(size_t(type));
}

std::string_view kind_name(BindingKind kind) {
    constexpr std::array names{"a uniform buffer", "a storage buffer", "a texture with its sampler",
                               "a texture",        "a sampler",        "a storage image"};
    return names.at(size_t(kind));
}

/// What the pipeline's shaders call a binding, as in "`albedo`". SPIR-V may have been stripped of its names.
std::string name_at(const PipelineResource& pipeline, const BindingUse& use) {
    for (const Shader* shader : {&pipeline.desc.fragment, &pipeline.desc.vertex, &pipeline.compute}) {
        if (!*shader) continue;
        for (const bundle::NamedBinding& binding : shader->code().reflection.bindings)
            if (binding.set == use.set && binding.slot == use.slot && !binding.name.empty())
                return '`' + binding.name + '`';
    }
    return "a nameless variable";
}

Result<void> check_sampling(const AdapterInfo& adapter, const PipelineResource& pipeline, const BindingUse& use,
                            const TextureView& view, const SamplerRecord& sampler) {
    Result<void> filtered = check_filtering(adapter, resource_of(view.texture), view, sampler.desc);
    if (!filtered) filtered.error().message += fmt::format(" It is bound to {}.", name_at(pipeline, use));
    return filtered;
}

/// Fits one of a group's entries to what a pipeline wants at its slot.
struct Fitting {
    Factory& factory;
    const GroupResource& group;
    const PipelineResource& pipeline;
    const BindingUse& use;

    Error mismatch(ErrorCode code, std::string_view wanted, std::string_view found) const {
        return refuse(code, group, "{} wants {} for {}, at slot {} of set {}, but finds {}; bind that there",
                      describe(pipeline), wanted, name_at(pipeline, use), use.slot, use.set, found);
    }

    Result<void> buffer(const GroupResource::Entry& from, BindingSetRecord::Entry& to) const {
        if (!from.buffer) return mismatch(ErrorCode::layout_mismatch, kind_name(use.kind), "no buffer");
        const BufferResource& buffer = resource_of(from.buffer);
        const bool uniform = use.kind == BindingKind::uniform_buffer;
        if (!has(buffer.usage, uniform ? Usage::uniform : Usage::storage))
            return mismatch(ErrorCode::missing_usage, uniform ? "Usage::uniform" : "Usage::storage",
                            describe(buffer) + " without it");
        if (from.size < use.min_bytes)
            return mismatch(ErrorCode::layout_mismatch, fmt::format("{} bytes", use.min_bytes),
                            fmt::format("{} bytes of {}", from.size, describe(buffer)));
        const Limits& limits = factory.adapter().limits;
        const uint64_t most = uniform ? limits.uniform_binding_bytes : limits.storage_binding_bytes;
        if (from.size > most && !(uniform && from.to_the_end))
            return refuse(ErrorCode::limit_exceeded, buffer,
                          "{} bytes of it are bound to {}, past the limit of {}; bind a part", from.size,
                          name_at(pipeline, use), most);
        to.buffer = from.buffer;
        to.offset = from.offset;
        to.size = uniform ? std::min(round_up(from.size, 16), most) : from.size;
        return {};
    }

    Result<void> texture(const GroupResource::Entry& from, BindingSetRecord::Entry& to) const {
        if (!from.view.texture) return mismatch(ErrorCode::layout_mismatch, kind_name(use.kind), "no texture");
        const TextureResource& texture = resource_of(from.view.texture);
        const FormatInfo& format = info_of(from.view.format);
        const auto unlike = [&](const std::string& wanted) {
            return mismatch(ErrorCode::layout_mismatch, wanted,
                            fmt::format("{}, a {} of {}", describe(texture), type_name(from.view.type), format.name));
        };
        const bool storage = use.kind == BindingKind::storage_image;
        if (!has(texture.usage, storage ? Usage::storage : Usage::sampled))
            return mismatch(ErrorCode::missing_usage, storage ? "Usage::storage" : "Usage::sampled",
                            describe(texture) + " without it");
        if (from.view.type != use.texture_type) return unlike(fmt::format("a {}", type_name(use.texture_type)));
        if ((texture.info.samples > 1) != use.multisampled)
            return mismatch(ErrorCode::layout_mismatch, use.multisampled ? "a multisampled texture" : "one sample",
                            fmt::format("{}, with {}", describe(texture), use.multisampled ? "one sample" : "four"));
        if (scalar_type_of(format.format) != use.texel_type)
            return unlike(fmt::format("{} texels", name_of(use.texel_type)));
        if (use.shadow && !format.is_depth()) return unlike("a depth texture");
        if (storage && format.format != use.storage_format)
            return unlike(std::string(info_of(use.storage_format).name));
        to.view = from.view;
        if (storage) to.view.levels = 1;
        return {};
    }

    Result<void> sampler(const GroupResource::Entry& from, BindingSetRecord::Entry& to) const {
        if (use.kind == BindingKind::combined_sampler && !use.sampled && !use.shadow) {
            // GL reads zeros through a sampler that could not filter the texture, even where a shader only fetches.
            VERSO_TRY_ASSIGN(to.sampler, factory.nearest_sampler());
            return {};
        }
        if (!from.sampler) return mismatch(ErrorCode::layout_mismatch, kind_name(use.kind), "no sampler");
        if (from.sampler->desc.compare.has_value() != use.shadow)
            return mismatch(ErrorCode::layout_mismatch,
                            use.shadow ? "a sampler with `compare`" : "a sampler without `compare`", "the other kind");
        to.sampler = from.sampler;
        if (!to.view.texture) return {};
        return check_sampling(factory.adapter(), pipeline, use, to.view, *to.sampler);
    }

    Result<void> entry(BindingSetRecord::Entry& to) const {
        const auto from = std::ranges::find(group.entries, use.slot, &GroupResource::Entry::slot);
        if (from == group.entries.end()) return mismatch(ErrorCode::missing_binding, kind_name(use.kind), "nothing");
        switch (use.kind) {
        case BindingKind::uniform_buffer:
        case BindingKind::storage_buffer: return buffer(*from, to);
        case BindingKind::texture:
        case BindingKind::storage_image: return texture(*from, to);
        case BindingKind::combined_sampler: VERSO_TRY(texture(*from, to)); break;
        case BindingKind::sampler: break;
        }
        return sampler(*from, to);
    }
};

bool overlap(uint64_t first, uint64_t count, uint64_t other_first, uint64_t other_count) {
    return first < other_first + other_count && other_first < first + count;
}

bool overlap(const BindingSetRecord::Entry& a, const BindingSetRecord::Entry& b) {
    if (a.buffer) return a.buffer == b.buffer && overlap(a.offset, a.size, b.offset, b.size);
    return a.view.texture == b.view.texture && a.view.first_level == b.view.first_level &&
           overlap(a.view.first_layer, a.view.layers, b.view.first_layer, b.view.layers);
}

/// Without views, GL keeps a range of levels in the texture itself, so one draw sees one range.
Result<void> check_level_ranges(const AdapterInfo& adapter, const BoundSets& sets) {
    const auto for_each_view = [&](const auto& visit) {
        for (const BindingSetRecord* set : sets)
            for (size_t entry = 0; set && entry < set->entries.size(); ++entry)
                if (const TextureView& view = set->entries[entry].view; view.texture)
                    visit(view, set->layout->entries[entry]);
    };
    const TextureRecord* twice = nullptr;
    for_each_view([&](const TextureView& part, const LayoutRecord::Entry& wanted) {
        if (part.levels == part.texture->info.levels || wanted.use.kind == BindingKind::storage_image) return;
        for_each_view([&](const TextureView& other, const LayoutRecord::Entry& other_wanted) {
            if (other.texture == part.texture && other_wanted.use.kind != BindingKind::storage_image &&
                (other.first_level != part.first_level || other.levels != part.levels))
                twice = part.texture;
        });
    });
    if (!twice) return {};
    return require(adapter, Feature::texture_views, resource_of(twice), "sampling two ranges of its levels at once");
}

} // namespace

Result<const BindingSetRecord*> fit(Factory& factory, GroupResource& group, const PipelineResource& pipeline,
                                    uint32_t set) {
    const LayoutRecord* layout = pipeline.layouts[set];
    for (const std::unique_ptr<BindingSetRecord>& bindings : group.sets)
        if (bindings->layout == layout) return bindings.get();

    auto bindings = std::make_unique<BindingSetRecord>();
    bindings->label = group.label;
    bindings->layout = layout;
    for (const LayoutRecord::Entry& wanted : layout->entries)
        VERSO_TRY(Fitting{factory, group, pipeline, wanted.use}.entry(bindings->entries.emplace_back()));
    return factory.add_set(group.sets, std::move(bindings));
}

Error missing_group(const PipelineResource& pipeline, uint32_t set) {
    std::string names;
    for (const LayoutRecord::Entry& entry : pipeline.layouts[set]->entries)
        names.append(names.empty() ? "" : ", ").append(name_at(pipeline, entry.use));
    return refuse(ErrorCode::missing_binding, pipeline, "its shaders use set {0}, for {1}; put a group in groups[{0}]",
                  set, names);
}

Result<void> check_together(const AdapterInfo& adapter, const PipelineResource& pipeline, const BoundSets& sets) {
    const auto at = [&](PipelineResource::EntryPlace place) -> const auto& {
        return sets[place.set]->entries[place.entry];
    };
    const auto use_at = [&](PipelineResource::EntryPlace place) -> const BindingUse& {
        return pipeline.layouts[place.set]->entries[place.entry].use;
    };
    for (const auto& [texture, sampler] : pipeline.sampler_pairs)
        VERSO_TRY(check_sampling(adapter, pipeline, use_at(texture), at(texture).view, *at(sampler).sampler));
    for (size_t later = 1; later < pipeline.written.size(); ++later) {
        const BindingSetRecord::Entry& entry = at(pipeline.written[later]);
        for (size_t earlier = 0; earlier < later; ++earlier)
            if (overlap(entry, at(pipeline.written[earlier])))
                return refuse(
                    ErrorCode::feedback_loop, pipeline, "it writes {} and {}, which overlap in {}; bind separate parts",
                    name_at(pipeline, use_at(pipeline.written[earlier])),
                    name_at(pipeline, use_at(pipeline.written[later])),
                    entry.buffer ? describe(resource_of(entry.buffer)) : describe(resource_of(entry.view.texture)));
    }
    return adapter.features.has(Feature::texture_views) ? Result<void>() : check_level_ranges(adapter, sets);
}

bool needs_check_together(const AdapterInfo& adapter, const PipelineResource& pipeline) {
    return !pipeline.sampler_pairs.empty() || pipeline.written.size() > 1 ||
           !adapter.features.has(Feature::texture_views);
}

Error wrong_constants(const PipelineResource& pipeline, size_t bytes) {
    if (bytes > max_constants_bytes)
        return refuse(ErrorCode::limit_exceeded, pipeline,
                      "{} bytes of constants are past the limit of {}; move some to a uniform buffer", bytes,
                      max_constants_bytes);
    return refuse(bytes == 0 ? ErrorCode::missing_binding : ErrorCode::layout_mismatch, pipeline,
                  "its shaders read {} bytes of constants, but {} were given; pass the whole push-constant block",
                  pipeline.own_constants_bytes, bytes);
}

} // namespace verso::core
