#include "core/resources/layouts.h"

#include "bundle/limits.h"
#include "core/resources/format_rules.h"

#include <algorithm>

namespace verso::core {
namespace {

using bundle::BindingKind;
using bundle::BindingUse;
using Entries = std::vector<LayoutRecord::Entry>;

Result<void> check_binding(const AdapterInfo& adapter, const Subject& subject, const bundle::NamedBinding& use,
                           Stage stage) {
    if (use.set >= max_groups || use.slot >= max_slots)
        return refuse(ErrorCode::limit_exceeded, subject,
                      "`{}` is at set {}, binding {}; use sets below {} and bindings below {}", use.name, use.set,
                      use.slot, max_groups, max_slots);
    if (use.kind == BindingKind::uniform_buffer && use.min_bytes > adapter.limits.uniform_binding_bytes)
        return refuse(ErrorCode::limit_exceeded, subject, "`{}` takes {} bytes, past the limit of {}; split it",
                      use.name, use.min_bytes, adapter.limits.uniform_binding_bytes);
    if (use.multisampled) VERSO_TRY(require(adapter, Feature::multisample_fetch, subject, '`' + use.name + '`'));
    if (use.texture_type == TextureType::cube_array)
        VERSO_TRY(require(adapter, Feature::cube_arrays, subject, '`' + use.name + '`'));
    if (!is_storage(use)) return {};
    VERSO_TRY(require(adapter, Feature::compute, subject, "a storage binding"));
    if (stage == Stage::vertex) VERSO_TRY(require(adapter, Feature::vertex_storage, subject, "its vertex shader"));
    if (stage == Stage::fragment)
        VERSO_TRY(require(adapter, Feature::fragment_storage, subject, "its fragment shader"));
    if (use.kind != BindingKind::storage_image) return {};
    VERSO_TRY(check_storage_format(adapter, subject, use.storage_format));
    if (has_faces(use.texture_type))
        return refuse(ErrorCode::invalid_argument, subject, "`{}` is a storage cube; bind one face at a time",
                      use.name);
    if (const FormatInfo& format = info_of(use.storage_format);
        use.read && use.written && !(format.channels == 1 && is_32_bit_color(format)))
        return refuse(ErrorCode::invalid_argument, subject,
                      "`{}` is both read and written, which needs r32f, r32ui or r32i; use two images", use.name);
    return {};
}

Result<void> check_counts(const Limits& limits, const Subject& subject, const Shader& shader) {
    const std::vector<bundle::NamedBinding>& bindings = shader.code().reflection.bindings;
    const auto count = [&](BindingKind kind) {
        return uint32_t(std::ranges::count(bindings, kind, &BindingUse::kind));
    };
    const uint32_t combined = count(BindingKind::combined_sampler);
    const struct {
        const char* what;
        uint32_t used, most;
    } counts[] = {
        {"textures", combined + count(BindingKind::texture), limits.textures_per_stage},
        {"samplers", combined + count(BindingKind::sampler), limits.textures_per_stage},
        {"uniform buffers", count(BindingKind::uniform_buffer), limits.uniform_buffers_per_stage},
        {"storage buffers", count(BindingKind::storage_buffer), limits.storage_buffers_per_stage},
        {"storage images", count(BindingKind::storage_image), limits.storage_images_per_stage},
        {"bytes of constants", shader.code().reflection.constants_bytes, max_constants_bytes},
    };
    for (const auto& [what, used, most] : counts)
        if (used > most)
            return refuse(ErrorCode::limit_exceeded, subject, "{} uses {} {}, past the limit of {}; use fewer",
                          shader.name(), used, what, most);
    return {};
}

bool has_texture(const BindingUse& use) {
    return use.kind == BindingKind::texture || use.kind == BindingKind::combined_sampler;
}

bool has_sampler(const BindingUse& use) {
    return use.kind == BindingKind::sampler || use.kind == BindingKind::combined_sampler;
}

/// The back ends look up both sides of each pair, and trust what they find. Only an edited bundle can fail this.
Result<void> check_sampler_pairs(const Subject& subject, const Shader& shader) {
    const bundle::Reflection& reflection = shader.code().reflection;
    const auto holds = [&](uint32_t set, uint32_t slot, bool (*has_part)(const BindingUse&)) {
        return std::ranges::any_of(reflection.bindings, [&](const BindingUse& use) {
            return use.set == set && use.slot == slot && has_part(use);
        });
    };
    for (const bundle::SamplerPair& pair : reflection.sampler_pairs)
        if (!holds(pair.texture_set, pair.texture_slot, has_texture) ||
            !holds(pair.sampler_set, pair.sampler_slot, has_sampler))
            return refuse(ErrorCode::bad_shader, subject,
                          "{} uses a texture or a sampler that it does not declare; bake it again", shader.name());
    return {};
}

/// A texture and a sampler may share a slot, and a stage may use only one of them. It is then given both.
void widen_to_combined(BindingUse& use, const BindingUse& other_stage) {
    if (use.kind == BindingKind::sampler) {
        use.texture_type = other_stage.texture_type;
        use.texel_type = other_stage.texel_type;
        use.multisampled = other_stage.multisampled;
        use.sampled = use.lends_sampler = true;
    }
    use.kind = BindingKind::combined_sampler;
}

Result<void> merge(const Subject& subject, Entries& entries, bundle::NamedBinding use, Stage stage) {
    auto entry = std::ranges::lower_bound(entries, use.slot, {}, [](const auto& entry) { return entry.use.slot; });
    if (entry == entries.end() || entry->use.slot != use.slot) entry = entries.insert(entry, {use});
    BindingUse& merged = entry->use;
    if ((has_texture(merged) && has_sampler(use)) || (has_sampler(merged) && has_texture(use))) {
        widen_to_combined(merged, use);
        widen_to_combined(use, merged);
    }
    if (merged.kind != use.kind || merged.texture_type != use.texture_type || merged.texel_type != use.texel_type ||
        merged.shadow != use.shadow || merged.multisampled != use.multisampled ||
        merged.storage_format != use.storage_format)
        return refuse(ErrorCode::layout_mismatch, subject,
                      "its stages disagree on the type of `{}` at set {}, binding {}; give each its own binding",
                      use.name, use.set, use.slot);
    merged.min_bytes = std::max(merged.min_bytes, use.min_bytes);
    merged.sampled |= use.sampled;
    merged.lends_sampler |= use.lends_sampler;
    merged.read |= use.read;
    merged.written |= use.written;
    (stage == Stage::vertex ? entry->vertex : stage == Stage::fragment ? entry->fragment : entry->compute) = true;
    if (entry->vertex && merged.written)
        return refuse(ErrorCode::invalid_argument, subject,
                      "`{}` is written, so its vertex shader cannot use it; write it in a dispatch first", use.name);
    return {};
}

Result<const LayoutRecord*> intern(Connection& connection, Layouts& layouts, Entries entries) {
    for (const std::unique_ptr<LayoutRecord>& layout : layouts)
        if (layout->entries == entries) return layout.get();
    auto layout = std::make_unique<LayoutRecord>();
    layout->internal = true;
    layout->entries = std::move(entries);
    VERSO_TRY(connection.create(*layout));
    return layouts.emplace_back(std::move(layout)).get();
}

PipelineResource::EntryPlace place_of(const PipelineRecord& pipeline, uint32_t set, uint32_t slot) {
    const Entries& entries = pipeline.layouts.at(set)->entries;
    const auto entry = std::ranges::find(entries, slot, [](const auto& entry) { return entry.use.slot; });
    return {set, uint32_t(entry - entries.begin())};
}

} // namespace

Result<void> lay_out(Connection& connection, Layouts& layouts, const AdapterInfo& adapter, PipelineResource& pipeline,
                     std::span<const Shader> shaders) {
    std::array<Entries, max_groups> sets;
    for (const Shader& shader : shaders) {
        const bundle::Reflection& reflection = shader.code().reflection;
        for (const bundle::NamedBinding& use : reflection.bindings) {
            VERSO_TRY(check_binding(adapter, pipeline, use, shader.stage()));
            VERSO_TRY(merge(pipeline, sets[use.set], use, shader.stage()));
        }
        VERSO_TRY(check_sampler_pairs(pipeline, shader));
        VERSO_TRY(check_counts(adapter.limits, pipeline, shader));
        pipeline.constants_bytes = std::max(pipeline.constants_bytes, reflection.constants_bytes);
        pipeline.own_constants_bytes = std::max(pipeline.own_constants_bytes, reflection.own_constants_bytes);
        pipeline.reads_base_vertex |= reflection.reads_base_vertex;
        pipeline.reads_base_instance |= reflection.reads_base_instance;
    }
    if ((pipeline.reads_base_vertex || pipeline.reads_base_instance) &&
        pipeline.own_constants_bytes > bundle::base_vertex_offset)
        return refuse(ErrorCode::limit_exceeded, pipeline,
                      "{} reads the draw's base vertex or instance, which leaves {} bytes of constants, not {}; move "
                      "some to a uniform buffer",
                      pipeline.desc.vertex.name(), bundle::base_vertex_offset, pipeline.own_constants_bytes);

    VERSO_TRY(connection.check_usable());
    for (uint32_t set = 0; set < max_groups; ++set) {
        for (uint32_t entry = 0; entry < sets[set].size(); ++entry)
            if (sets[set][entry].use.written) pipeline.written.push_back({set, entry});
        VERSO_TRY_ASSIGN(pipeline.layouts[set], intern(connection, layouts, std::move(sets[set])));
    }
    for (const Shader& shader : shaders)
        for (const bundle::SamplerPair& pair : shader.code().reflection.sampler_pairs)
            pipeline.sampler_pairs.push_back({place_of(pipeline, pair.texture_set, pair.texture_slot),
                                              place_of(pipeline, pair.sampler_set, pair.sampler_slot)});
    return {};
}

} // namespace verso::core
