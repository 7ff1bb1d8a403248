#include "scene/render/shot_tables.h"

#include "base/fail.h"
#include "base/ranges.h"
#include "scene/render/shadow_map.h"

#include <algorithm>

namespace verso::scene {
namespace {

constexpr size_t most_pages_in_a_buffer = Limits().buffer_bytes / page_bytes;

} // namespace

Result<bool> PageBuffers::upload(Device& device, Bytes pages) {
    const size_t needed = std::max<size_t>(divide_up(pages.size(), page_bytes), 1);
    const bool grows = needed > capacity_;
    if (grows) {
        buffers_.clear();
        capacity_ = 0;
        const size_t each = std::min(std::bit_ceil(needed), most_pages_in_a_buffer);
        for (; capacity_ < needed; capacity_ += each) {
            VERSO_TRY_ASSIGN(Buffer buffer, device.create_buffer(
                                                {.size = each * page_bytes, .usage = Usage::uniform, .label = label_}));
            buffers_.push_back(std::move(buffer));
        }
    }
    for (auto buffer = buffers_.begin(); !pages.empty(); ++buffer) {
        const size_t length = std::min(pages.size(), most_pages_in_a_buffer * page_bytes);
        VERSO_TRY(device.write_buffer(*buffer, 0, pages.first(length)));
        pages = pages.subspan(length);
    }
    return grows;
}

Binding PageBuffers::binding(uint32_t slot, uint32_t page) const {
    return {.slot = slot,
            .buffer = buffers_[page / most_pages_in_a_buffer],
            .offset = page % most_pages_in_a_buffer * page_bytes,
            .size = page_bytes};
}

void ShotTables::add(Shot& shot, const Shot* before) {
    const Posture& posture = shot.posture;
    const bool shares_pose = before != nullptr && &before->posture == &posture;
    const ShotShadows& shadows = shot.shadows;
    lights_.keep_together(shot.lights.size());
    shadow_maps_.keep_together(shadows.light_map_count);
    shot.entries = {.view = views_.size(),
                    .first_light = lights_.size(),
                    .first_object = objects_.size(),
                    .first_texel = shares_pose ? before->entries.first_texel : uint32_t(poses_.size()),
                    .first_shadow_map = shadow_maps_.size(),
                    .first_material = shares_pose ? before->entries.first_material : materials_.size()};
    views_.push_back(shot.view_block());
    for (size_t index = 0; index < shot.lights.size(); ++index) {
        LightBlock block = shot.light_block(shot.lights[index]);
        if (!shadows.of_lights.empty()) {
            block.first_map =
                shot.entries.first_shadow_map % decltype(shadow_maps_)::per_page + shadows.of_lights[index].first;
            block.map_count = shadows.of_lights[index].count;
        }
        lights_.push_back(block);
    }
    for (const ShadowMap* map : std::span(shadows.maps).first(shadows.light_map_count))
        shadow_maps_.push_back(shot.shadow_map_block(*map));
    for (const Sighting& seen : shot.in_sight) objects_.push_back(shot.object_block(*seen.placed));
    if (shares_pose) return;
    poses_.insert(poses_.end(), posture.texels.begin(), posture.texels.end());
    for (const MaterialBlock& block : posture.materials) materials_.push_back({block});
}

Result<void> ShotTables::fill(std::span<Shot> shots) {
    views_.clear();
    lights_.clear();
    objects_.clear();
    shadow_maps_.clear();
    materials_.clear();
    material_groups_.clear();
    poses_.clear();
    const Shot* before = nullptr;
    for (Shot& shot : shots) {
        add(shot, before);
        for (ShadowMap* map : shot.shadows.maps) add(map->shot, &shot);
        before = &shot;
    }

    for (Result<bool> is_new : {views_.upload(device_), lights_.upload(device_), objects_.upload(device_),
                                shadow_maps_.upload(device_), write_table(device_, pose_table_, poses_, "poses")}) {
        if (is_new.value_or(true)) groups_.clear();
        VERSO_TRY(std::move(is_new));
    }
    if (materials_.size() != 0) VERSO_TRY(materials_.upload(device_));
    return {};
}

Result<GroupHandle> ShotTables::bind_material(const Shot& shot, const Placed& placed) {
    const UploadedMaterials& uploaded = *placed.part->owner->uploaded_materials;
    if (!placed.material) return uploaded.groups[placed.part->material].handle();
    const uint32_t entry = shot.entries.first_material + *placed.material, per_page = decltype(materials_)::per_page;
    Group& group = material_groups_[entry];
    if (group) return group.handle();
    GroupDesc desc = uploaded.patterns.at(placed.part->material).group;
    Binding& numbers = *std::ranges::find(desc.bindings, material_block_slot, &Binding::slot);
    numbers = materials_.binding(material_block_slot, entry / per_page);
    numbers.offset += entry % per_page * sizeof(MaterialEntry);
    numbers.size = sizeof(MaterialBlock);
    VERSO_TRY_ASSIGN(group, device_.create_group(desc));
    return group.handle();
}

Result<GroupHandle> ShotTables::bind(const Shot& shot, const Sighting& seen, const LightTextures& textures,
                                     DrawBlock& draw) {
    const auto locate = []<class Array>(const Array&, uint32_t entry, uint32_t& index) {
        index = entry % Array::per_page;
        return entry / Array::per_page;
    };
    const uint32_t object = shot.entries.first_object + uint32_t(&seen - shot.in_sight.data());
    const auto& [environment, shadow_page, nearest] = textures;
    // A shot with no lights or no maps may lie past the last page of those.
    const uint32_t first_map = shot.shadows.light_map_count != 0 ? shot.entries.first_shadow_map : 0;
    const std::array pages{locate(views_, shot.entries.view, draw.view),
                           locate(lights_, shot.lights.empty() ? 0 : shot.entries.first_light, draw.first_light),
                           locate(objects_, object, draw.object),
                           shadow_page ? first_map / decltype(shadow_maps_)::per_page + 1 : 0};
    Bound& bound = groups_[pages];
    if (bound.group && bound.radiance == environment.radiance.id && bound.shadow_page == shadow_page.id)
        return bound.group.handle();

    GroupDesc desc{.bindings = {views_.binding(0, pages[0]),
                                lights_.binding(1, pages[1]),
                                {.slot = 2, .texture = environment.radiance, .sampler = environment.sampler},
                                {.slot = 3, .texture = environment.irradiance, .sampler = environment.sampler},
                                objects_.binding(4, pages[2]),
                                {.slot = 5, .texture = pose_table_}},
                   .label = "shots"};
    if (shadow_page) {
        desc.bindings.push_back(shadow_maps_.binding(6, pages[3] - 1));
        desc.bindings.push_back({.slot = 7, .texture = shadow_page, .sampler = nearest});
    }
    VERSO_TRY_ASSIGN(Group group, device_.create_group(desc));
    bound = {std::move(group), environment.radiance.id, shadow_page.id};
    return bound.group.handle();
}

} // namespace verso::scene
