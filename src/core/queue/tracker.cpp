#include "core/queue/tracker.h"

#include <algorithm>

namespace verso::core {
namespace {

using bundle::BindingKind;

constexpr uint16_t storage_access(const bundle::BindingUse& use) {
    return use.written ? Access::storage_read | Access::storage_write : Access::storage_read;
}

SubresourceRange range_of(const TextureArea& area) {
    return {area.level, 1, area.texture->info.type == TextureType::volume ? 0 : area.layer, 1};
}

template <class Visit>
void for_each_in(TextureResource& texture, const SubresourceRange& range, const Visit& visit) {
    for (uint32_t level = range.first_level; level < range.first_level + range.levels; ++level)
        for (uint32_t layer = range.first_layer; layer < range.first_layer + range.layers; ++layer)
            visit(texture.at(level, layer), level, layer);
}

void clear_by_pass(const TextureRecord& texture, uint32_t level, uint32_t layer, CommandStream& commands) {
    const command::BeginPass::Target target{&texture, texture.info.format, level, layer};
    command::BeginPass pass{
        .size = level_size(texture.info.size, level), .samples = texture.info.samples, .label = "zero"};
    const FormatInfo& format = info_of(texture.info.format);
    if (format.is_depth())
        pass.depth = {target, 0.0f, format.stencil ? std::optional<uint8_t>(0) : std::nullopt};
    else
        pass.color.push_back({.target = target, .clear = Color{}});
    commands.push(pass);
    commands.push(command::EndPass{});
}

} // namespace

void Tracker::use(BufferResource& buffer, uint16_t access) {
    buffer.finish_write();
    if (buffer.wanted == Access::none)
        buffers_.push_back(&buffer);
    else if (buffer.wanted != access && ((buffer.wanted | access) & Access::writes) != 0)
        clash_ = buffer;
    buffer.wanted |= access;
}

void Tracker::copy_into(BufferResource& buffer, uint64_t offset, uint64_t size) {
    buffer.finish_write();
    if (buffer.access == Access::copy_target && (offset >= buffer.copied_end || offset + size <= buffer.copied_begin)) {
        buffer.copied_begin = std::min(buffer.copied_begin, offset);
        buffer.copied_end = std::max(buffer.copied_end, offset + size);
        return;
    }
    buffer.copied_begin = offset;
    buffer.copied_end = offset + size;
    use(buffer, Access::copy_target);
}

void Tracker::use(const TextureArea& area, uint16_t access, bool overwrites) {
    const TextureInfo& info = area.texture->info;
    const bool one_of_many_slices = info.type == TextureType::volume && info.layers_at(area.level) > 1;
    overwrites = overwrites && !one_of_many_slices && area.region.size() == level_size(info.size, area.level);
    use({&resource_of(area.texture), range_of(area), access, overwrites});
}

void Tracker::use(const TextureUse& use) {
    use.texture->finish_write();
    const bool exclusive = (use.access & (Access::attachment | Access::copy_target)) != 0;
    bool is_new = false;
    for_each_in(*use.texture, use.range, [&](TextureResource::Subresource& part, uint32_t, uint32_t) {
        if (part.wanted == Access::none)
            is_new = true;
        else if (exclusive || part.wanted != use.access)
            clash_ = *use.texture;
        part.wanted = use.access;
    });
    if (is_new) textures_.push_back(use);
}

void Tracker::use(const BindingSetRecord& bindings) {
    for (size_t index = 0; index < bindings.entries.size(); ++index) {
        const BindingSetRecord::Entry& entry = bindings.entries[index];
        const bundle::BindingUse& wanted = bindings.layout->entries[index].use;
        if (entry.buffer) {
            use(resource_of(entry.buffer),
                wanted.kind == BindingKind::uniform_buffer ? Access::uniform : storage_access(wanted));
        } else if (const TextureView& view = entry.view; view.texture) {
            TextureResource& texture = resource_of(view.texture);
            const SubresourceRange range{view.first_level, view.levels, view.first_layer,
                                         std::min(view.layers, texture.tracked_layers())};
            use({&texture, range, wanted.kind == BindingKind::storage_image ? storage_access(wanted) : Access::sampled,
                 false});
        }
    }
}

Result<void> Tracker::check(const Subject& user) {
    if (!clash_) return {};
    for (BufferResource* buffer : buffers_) buffer->wanted = Access::none;
    for (const TextureUse& use : textures_)
        for_each_in(*use.texture, use.range, [](auto& part, uint32_t, uint32_t) { part.wanted = Access::none; });
    buffers_.clear();
    textures_.clear();
    return refuse(ErrorCode::feedback_loop, user,
                  "it uses {} in two ways that clash, such as reading what it writes; use a copy, another level or "
                  "layer, or for depth `read_only`",
                  describe(*std::exchange(clash_, std::nullopt)));
}

void Tracker::commit(CommandStream& commands) {
    for (const TextureUse& use : textures_) fill(use, commands);
    for (const TextureUse& use : textures_) transition(use, commands);
    for (BufferResource* buffer : buffers_) transition(*buffer, commands);
    textures_.clear();
    buffers_.clear();
}

void Tracker::fill(const TextureUse& use, CommandStream& commands) {
    TextureResource& texture = *use.texture;
    for_each_in(texture, use.range, [&](TextureResource::Subresource& part, uint32_t level, uint32_t layer) {
        if (std::exchange(part.filled, true) || use.overwrites) return;
        const bool by_pass = texture.info.samples > 1 || info_of(texture.info.format).is_depth();
        const uint16_t access = by_pass ? Access::attachment : Access::copy_target;
        if (needs_barriers_) commands.push(command::TextureBarrier{&texture, level, 1, layer, 1, part.access, access});
        part.access = access;
        if (by_pass)
            clear_by_pass(texture, level, layer, commands);
        else
            commands.push(command::ZeroTexture{&texture, level, layer});
    });
}

void Tracker::transition(const TextureUse& use, CommandStream& commands) {
    TextureResource& texture = *use.texture;
    if (texture.foreign && std::ranges::find(borrowed_, &texture) == borrowed_.end()) borrowed_.push_back(&texture);

    command::TextureBarrier run{}; // Neighboring layers with the same past share a barrier.
    for_each_in(texture, use.range, [&](TextureResource::Subresource& part, uint32_t level, uint32_t layer) {
        if (std::exchange(part.wanted, Access::none) == Access::none) return; // An overlapping use has seen to it.
        const uint16_t before = std::exchange(part.access, use.access);
        if (!needs_barriers_ || (before == use.access && (before & Access::writes) == 0)) return;
        if (run.texture && run.first_level == level && run.first_layer + run.layers == layer && run.before == before) {
            ++run.layers;
            return;
        }
        if (run.texture) commands.push(run);
        run = {&texture, level, 1, layer, 1, before, use.access};
    });
    if (run.texture) commands.push(run);
}

void Tracker::transition(BufferResource& buffer, CommandStream& commands) const {
    const uint16_t before = buffer.access, wanted = std::exchange(buffer.wanted, Access::none);
    const bool only_reads = ((before | wanted) & Access::writes) == 0;
    buffer.access = only_reads ? before | wanted : wanted;
    if (needs_barriers_ && before != Access::none && (!only_reads || buffer.access != before))
        commands.push(command::BufferBarrier{&buffer, before, buffer.access});
}

void Tracker::discard(const TextureArea& area, CommandStream& commands) {
    if (area.texture->info.type != TextureType::volume && !area.texture->foreign) {
        resource_of(area.texture).at(area.level, area.layer).filled = false;
        return;
    }
    // A volume's slices share one state, and the others must stay. Zeros put off could land on a host's next frame.
    use(area, Access::attachment);
    commit(commands);
    clear_by_pass(*area.texture, area.level, area.layer, commands);
}

bool Tracker::is_filled(const TextureArea& area) {
    return resource_of(area.texture).at(area.level, range_of(area).first_layer).filled;
}

bool Tracker::is_wanted(const TextureArea& area) {
    return resource_of(area.texture).at(area.level, range_of(area).first_layer).wanted != Access::none;
}

void Tracker::return_foreign_textures(CommandStream& commands) {
    for (TextureResource* texture : borrowed_) {
        const SubresourceRange all{0, texture->info.levels, 0, texture->tracked_layers()};
        for_each_in(*texture, all, [&](TextureResource::Subresource& part, uint32_t level, uint32_t layer) {
            const uint16_t before = std::exchange(part.access, Access::host);
            if (needs_barriers_ && before != Access::host)
                commands.push(command::TextureBarrier{texture, level, 1, layer, 1, before, Access::host});
        });
    }
    borrowed_.clear();
}

} // namespace verso::core
