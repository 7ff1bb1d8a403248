#include "scene/render/atlases.h"

#include "base/fail.h"

namespace verso::scene {
namespace {

/// Of what the host keeps for the views of one atlas.
constexpr uint64_t most_host_bytes = 32 << 20;

/// Counting about two maps for each light's shadows, and for a floor's.
uint64_t shots_of(const SceneState& scene, const View& view) {
    const Lighting& lighting = view.lighting;
    const uint64_t own = lighting.model_lights == ModelLights::shadows ? scene.demands.lights : 0;
    return 1 + 2 * (lighting.lights.size() + own + lighting.contact_shadow.has_value());
}

uint64_t host_bytes_of_a_view(const SceneState& scene, const Batch& batch) {
    uint64_t shots = 1;
    for (const View& view : batch.views) shots = std::max(shots, shots_of(scene, view));
    const Demands& demands = scene.demands;
    return sizeof(Posture) + demands.draws * sizeof(Placed) + demands.pose_texels * sizeof(glm::uvec4) +
           demands.lights * (2 * sizeof(PlacedLight) + sizeof(LightBlock)) +
           demands.animated_materials * 2 * sizeof(MaterialBlock) +
           shots * (sizeof(Shot) + demands.draws * sizeof(ObjectBlock));
}

Result<void> check_light_counts(const Shot& shot) {
    if (shot.lights.size() > max_lights)
        return fail(ErrorCode::limit_exceeded,
                    "the view and its models have {} lights, past the limit of {}: use fewer", shot.lights.size(),
                    max_lights);
    const auto casting = size_t(std::ranges::count(shot.lights, true, &PlacedLight::casts_shadows));
    if (casting <= max_shadow_lights) return {};
    return fail(ErrorCode::limit_exceeded, "{} lights cast shadows, past the limit of {}: let fewer of them", casting,
                max_shadow_lights);
}

/// Poses the scene as the batch has it in one view.
Result<void> assume(Posture& posture, const Scene& scene, const Batch& batch, uint32_t view) {
    const Scene& own = batch.scene_of ? batch.scene_of(view) : scene;
    if (&own != &scene && !own.has_objects_of(scene))
        return fail(ErrorCode::invalid_argument,
                    "the scene of view {} has other objects or vertices than the batch's: give it another batch", view);
    const Pose* pose = batch.pose_of ? &batch.pose_of(view) : batch.poses.empty() ? nullptr : &batch.poses[view];
    if (pose != nullptr && !own.objects().empty()) VERSO_TRY(check_pose(SceneState::uploaded(own.objects()[0]), *pose));
    posture.assume(own.objects(), pose);
    return {};
}

} // namespace

std::vector<Atlas> Atlases::cut(const SceneState& scene, const Batch& batch) const {
    const auto views = uint32_t(batch.views.size());
    const auto most = uint32_t(std::clamp<uint64_t>(most_host_bytes / host_bytes_of_a_view(scene, batch), 1,
                                                    passes_.most_slots(scene, batch.views.front())));
    const uint32_t slots = divide_up(views, divide_up(views, most));
    std::vector<Atlas> atlases;
    for (uint32_t first = 0; first < views; first += atlases.back().view_count)
        atlases.push_back({first, std::min(slots, views - first), slots});
    return atlases;
}

Result<std::span<const Shot>> Atlases::shoot(const Scene& scene, const Batch& batch, const Atlas& atlas) {
    const SceneState& state = SceneState::of(scene);
    const bool has_poses = batch.scene_of || batch.pose_of || !batch.poses.empty();
    shots_.clear();
    if (has_poses && postures_.size() < atlas.view_count) postures_.resize(atlas.view_count);
    for (uint32_t slot = 0; slot < atlas.view_count; ++slot) {
        const uint32_t view = atlas.first_view + slot;
        if (has_poses) VERSO_TRY(assume(postures_[slot], scene, batch, view));
        shots_.emplace_back(state, has_poses ? postures_[slot] : state.posture(), batch.views[view]);
        VERSO_TRY(check_light_counts(shots_.back()));
    }
    VERSO_TRY(passes_.upload(shots_));
    return std::span<const Shot>(shots_);
}

Result<void> Atlases::draw(std::span<const Shot> shots, uint32_t slots, Targets& targets) {
    const Size size = shots.front().view.size;
    const uint32_t sheet_slots = passes_.rounds_by_place() ? 1 : slots;
    const bool is_one_page = shots.front().shadows.page == shots.back().shadows.page;
    const bool is_one_sheet = slots == 1 || (sheet_slots == slots && is_one_page && slot_height(size) == size.height);
    for (uint32_t first = 0, end = 0; first < shots.size(); first = end) {
        while (end < shots.size() && end - first < sheet_slots && shots[end].shadows.page == shots[first].shadows.page)
            ++end;
        const std::span sheet = shots.subspan(first, end - first);
        VERSO_TRY(passes_.draw_inputs(sheet, sheet_slots));
        VERSO_TRY(passes_.draw(sheet, sheet_slots, whole(size), is_one_sheet ? targets : sheet_targets_));
        if (!is_one_sheet) VERSO_TRY(gather(sheet, first, slots, targets));
    }
    return {};
}

Result<void> Atlases::gather(std::span<const Shot> sheet, uint32_t first_slot, uint32_t slots, Targets& targets) {
    const View& view = sheet.front().view;
    const auto [width, height] = view.size;
    for (size_t output = 0; output < output_count; ++output) {
        if (!(view.outputs.*all_outputs[output].wanted)) continue;
        const Texture& from = sheet_targets_.outputs[output];
        Texture& to = targets.outputs[output];
        VERSO_TRY(passes_.renew(to, {width, slots * height}, from.format()));
        for (uint32_t slot = 0; slot < sheet.size(); ++slot)
            VERSO_TRY(device_.copy_texture(from, {Region{0, slot * slot_height(view.size), width, height}}, to,
                                           {0, (first_slot + slot) * height}));
    }
    return {};
}

} // namespace verso::scene
