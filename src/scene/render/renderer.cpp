// The renderer's front: checks what it is asked, cuts it into atlases or tiles, and has those drawn and read.
#include <verso/kit/exposure.h>

#include "base/fail.h"
#include "base/ranges.h"
#include "scene/render/atlases.h"
#include "scene/render/frame_reader.h"
#include "scene/render/materials.h"

#include <glm/geometric.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <new>

namespace verso::scene {

struct RendererState {
    Device& device;
    RendererOptions options;
    std::unique_ptr<Passes> passes;
    Atlases atlases{device, *passes};
    FramePool pool{device};
    // Each kind of call has targets of its own, so that none resizes another's.
    Targets read_targets{}, view_targets{.keeps_label_depth = true};
    std::vector<Targets> batch_targets{};
};

namespace {

Result<void> validate_size(Size size) {
    const auto [width, height] = size;
    if (width == 0 || height == 0)
        return fail(ErrorCode::invalid_argument, "a {}x{} picture is empty: give it a size", width, height);
    if (std::max(width, height) > max_view_side || uint64_t(width) * height > max_view_pixels)
        return fail(ErrorCode::limit_exceeded,
                    "a {}x{} picture is past the limit of {} pixels a side and {} in all: make it smaller", width,
                    height, max_view_side, max_view_pixels);
    return {};
}

bool is_amount(double value) { return value >= 0 && std::isfinite(value); }

Result<void> validate(const PlacedLight& placed, size_t index) {
    const auto refuse = [&](std::string_view flaw) {
        return fail(ErrorCode::invalid_argument, "light {} {}", index, flaw);
    };
    const Light& light = placed.light;
    if (!std::ranges::all_of(std::array{light.color.r, light.color.g, light.color.b, light.intensity, light.range},
                             is_amount))
        return refuse("has a color, intensity or range that is negative or not finite: give 0 or more");
    if (!std::isfinite(glm::length(placed.position)))
        return refuse("has a position that is not finite: give a finite one");
    if (light.type != Light::Type::point && !std::isnormal(glm::length(placed.direction)))
        return refuse("has no direction: give a finite one that is not 0");
    if (light.type == Light::Type::spot && !(light.inner_cone >= 0 && light.inner_cone <= light.outer_cone &&
                                             light.outer_cone > 0 && light.outer_cone <= 1.5708f))
        return refuse(
            "has impossible cones: the inner must lie within the outer, and that within a right angle of the axis");
    return {};
}

Result<void> validate(const Lighting& lighting) {
    constexpr ErrorCode invalid = ErrorCode::invalid_argument;
    for (size_t index = 0; index < lighting.lights.size(); ++index) VERSO_TRY(validate(lighting.lights[index], index));
    if (!std::isfinite(lighting.environment_rotation) || !is_amount(lighting.environment_intensity))
        return fail(
            invalid,
            "the environment's rotation is {} and its intensity {}: both must be finite, and the intensity 0 or more",
            lighting.environment_rotation, lighting.environment_intensity);
    if (const auto& floor = lighting.contact_shadow;
        floor && !(std::isfinite(floor->height + floor->reach) && floor->reach > 0))
        return fail(invalid,
                    "the contact shadow's height is {} and its reach {}: both must be finite, and the reach above 0",
                    floor->height, floor->reach);
    return {};
}

Result<void> validate(const View& view) {
    VERSO_TRY(validate_size(view.size));
    if (!(std::abs(view.exposure) <= 64))
        return fail(ErrorCode::invalid_argument, "the exposure is {} stops, and must lie from -64 to 64",
                    view.exposure);
    VERSO_TRY(validate(view.lighting));
    return validate(view.camera);
}

Result<void> validate(const Batch& batch) {
    constexpr ErrorCode invalid = ErrorCode::invalid_argument;
    const size_t count = batch.views.size();
    if (count == 0) return fail(invalid, "the batch is empty: give it a view");
    if (!batch.poses.empty() && batch.pose_of) return fail(invalid, "the batch has both poses and pose_of: give one");
    if (!batch.poses.empty() && batch.poses.size() != count)
        return fail(invalid, "the batch has {} views but {} poses: give one for each, or none", count,
                    batch.poses.size());
    const View& first = batch.views.front();
    VERSO_TRY(validate_size(first.size));
    if (uint64_t(first.size.width) * first.size.height > max_batch_pixels / count)
        return fail(ErrorCode::limit_exceeded, "{} views of {}x{} are past the limit of {} pixels: split the batch",
                    count, first.size.width, first.size.height, max_batch_pixels);
    for (size_t index = 0; index < count; ++index) {
        Result<void> valid = validate(batch.views[index]);
        if (!valid && count > 1) valid.error().message = fmt::format("view {}: {}", index, valid.error().message);
        VERSO_TRY(std::move(valid));
        if (!can_share_batch(batch.views[index], first))
            return fail(invalid, "view {} differs from view 0 in its size, outputs or linear: give it another batch",
                        index);
    }
    return {};
}

Result<void> check_fits_a_texture(Size size, const AdapterInfo& adapter) {
    if (std::max(size.width, size.height) <= adapter.limits.texture_side) return {};
    return fail(ErrorCode::limit_exceeded,
                "a {}x{} view is past the limit of {} pixels a side on {}: only still pictures are drawn in tiles",
                size.width, size.height, adapter.limits.texture_side, adapter.name);
}

/// Waits for all but the last tile, so that staging holds no more than one.
Result<void> read_in_tiles(RendererState& renderer, std::span<const Shot> shot, uint32_t top, FrameReader& reader) {
    const Region all = whole(shot.front().view.size);
    VERSO_TRY(renderer.passes->draw_inputs(shot, 1));
    for (const Region tile : tiles_of(all, renderer.options.tile_side)) {
        VERSO_TRY(renderer.passes->draw(shot, 1, tile, renderer.read_targets));
        VERSO_TRY(reader.collect());
        Region inside = *overlap(tile, all);
        inside.y += top;
        VERSO_TRY(reader.read(renderer.read_targets, inside));
    }
    return {};
}

Result<void> read_batch(RendererState& renderer, const Scene& scene, const Batch& batch, FrameReader& reader) {
    const auto [width, height] = batch.views.front().size;
    for (const Atlas& atlas : renderer.atlases.cut(SceneState::of(scene), batch)) {
        VERSO_TRY_ASSIGN(const std::span<const Shot> shots, renderer.atlases.shoot(scene, batch, atlas));
        if (std::max(width, height) > renderer.options.tile_side) {
            VERSO_TRY(read_in_tiles(renderer, shots, atlas.first_view * height, reader));
        } else {
            VERSO_TRY(renderer.atlases.draw(shots, atlas.slots, renderer.read_targets));
            VERSO_TRY(
                reader.read(renderer.read_targets, {0, atlas.first_view * height, width, atlas.view_count * height}));
        }
        renderer.device.flush();
    }
    return {};
}

/// The same view of the same things, in at most `side` pixels a side.
View shrunk(View view, uint32_t side) {
    const Size full = view.size;
    const uint32_t factor = divide_up(std::max(full.width, full.height), side);
    view.size = {divide_up(full.width, factor), divide_up(full.height, factor)};
    if (auto* lens = std::get_if<Intrinsics>(&view.camera.lens))
        *lens = {lens->fx / factor, lens->fy / factor, (lens->cx + 0.5) / factor - 0.5,
                 (lens->cy + 0.5) / factor - 0.5};
    return view;
}

} // namespace

bool can_share_batch(const View& a, const View& b) {
    return a.size == b.size && a.outputs == b.outputs && a.linear == b.linear;
}

uint32_t good_batch_size(Size view) {
    constexpr uint64_t pixels = 2 << 20, most_views = 64;
    return uint32_t(
        std::clamp<uint64_t>(pixels / std::max<uint64_t>(uint64_t(view.width) * view.height, 1), 1, most_views));
}

Renderer::Renderer(std::unique_ptr<RendererState> state) : state_(std::move(state)) {}
Renderer::Renderer(Renderer&& other) noexcept = default;
Renderer& Renderer::operator=(Renderer&& other) noexcept = default;
Renderer::~Renderer() = default;

Result<Renderer> Renderer::create(Device& device, const RendererOptions& options) {
    if (options.samples != 1 && options.samples != 4)
        return fail(ErrorCode::invalid_argument, "a renderer takes 1 or 4 samples, not {}", options.samples);
    if (options.tile_side < 2)
        return fail(ErrorCode::invalid_argument, "a tile's side is {}, and must be at least 2", options.tile_side);
    if (!device.has(Feature::float_targets))
        return fail(ErrorCode::missing_feature,
                    "{} lacks float_targets, which the renderer needs; try the soft back end", device.adapter().name);
    RendererOptions lowered = options;
    lowered.tile_side = std::min(options.tile_side, device.adapter().limits.texture_side);
    VERSO_TRY_ASSIGN(std::unique_ptr<Passes> passes, Passes::create(device, options.samples, lowered.tile_side));
    return Renderer(std::make_unique<RendererState>(RendererState{device, lowered, std::move(passes)}));
}

Result<void> Renderer::set_environment(const EnvironmentMaps& maps) { return state_->passes->set_environment(maps); }

Result<Scene> Renderer::upload(Model model) {
    VERSO_TRY(validate(model));
    const std::string name = model.name;
    const auto upload_valid = [&]() -> Result<Scene> {
        VERSO_TRY_ASSIGN(const auto uploaded, UploadedModel::create(state_->device, std::move(model)));
        VERSO_TRY(check_texture_bytes(uploaded->model, uploaded->materials, state_->options.max_texture_bytes));
        Scene scene(uploaded);
        VERSO_TRY(state_->passes->prepare(*scene.state_));
        VERSO_TRY_ASSIGN(UploadedMaterials materials,
                         upload_materials(state_->device, uploaded->model, uploaded->materials,
                                          std::move(uploaded->vertex_table), state_->options));
        uploaded->take_materials(std::make_shared<UploadedMaterials>(std::move(materials)));
        scene.state_->demands = uploaded->demands;
        return scene;
    };
    Result<Scene> scene = Scene();
    try {
        scene = upload_valid();
    } catch (const std::bad_alloc&) {
        scene = fail(ErrorCode::out_of_memory, "there is not enough memory to upload it: free some, or simplify it");
    }
    if (scene) return scene;
    return fail(scene.error().code, "{}{}{}", name, name.empty() ? "" : ": ", scene.error().message);
}

Result<PendingFrame> Renderer::submit_batch(const Scene& scene, const Batch& batch) {
    VERSO_TRY(validate(batch));
    const View& view = batch.views.front();
    const auto count = uint32_t(batch.views.size());
    try {
        FrameReader reader(state_->device, state_->pool, view, count);
        VERSO_TRY(read_batch(*state_, scene, batch, reader));
        return reader.take();
    } catch (const std::bad_alloc&) {
        return no_memory_for({view.size.width, view.size.height * count});
    }
}

Result<Frame> Renderer::render_batch(const Scene& scene, const Batch& batch) {
    VERSO_TRY_ASSIGN(PendingFrame pending, submit_batch(scene, batch));
    return std::move(pending).finish();
}

Result<PendingFrame> Renderer::submit(const Scene& scene, const View& view) {
    return submit_batch(scene, {{&view, 1}});
}
Result<Frame> Renderer::render(const Scene& scene, const View& view) { return render_batch(scene, {{&view, 1}}); }

Result<std::vector<DrawnAtlas>> Renderer::draw_batch(const Scene& scene, const Batch& batch) try {
    VERSO_TRY(validate(batch));
    const View& view = batch.views.front();
    VERSO_TRY(check_fits_a_texture(view.size, state_->device.adapter()));
    const std::vector<Atlas> atlases = state_->atlases.cut(*scene.state_, batch);
    state_->batch_targets.resize(atlases.size());

    std::vector<DrawnAtlas> all;
    for (const Atlas& atlas : atlases) {
        Targets& targets = state_->batch_targets[all.size()];
        VERSO_TRY_ASSIGN(const std::span<const Shot> shots, state_->atlases.shoot(scene, batch, atlas));
        VERSO_TRY(state_->atlases.draw(shots, atlas.slots, targets));
        DrawnAtlas& drawn = all.emplace_back(DrawnAtlas{atlas.first_view, atlas.view_count});
        for (size_t output = 0; output < output_count; ++output)
            if (view.outputs.*all_outputs[output].wanted) drawn.*all_outputs[output].drawn = targets.outputs[output];
    }
    return all;
} catch (const std::bad_alloc&) {
    return no_memory_for(batch.views.front().size);
}

Result<DrawnView> Renderer::draw(const Scene& scene, const View& view) try {
    VERSO_TRY(validate(view));
    VERSO_TRY(check_fits_a_texture(view.size, state_->device.adapter()));
    Targets& targets = state_->view_targets;
    VERSO_TRY_ASSIGN(const std::span<const Shot> shot, state_->atlases.shoot(scene, {{&view, 1}}, {0, 1, 1}));
    VERSO_TRY(state_->atlases.draw(shot, 1, targets));

    DrawnView drawn;
    if (view.outputs.color) drawn.color = targets[Output::color];
    if (view.outputs.color && view.outputs.radiance) drawn.radiance = state_->passes->radiance();
    if (view.outputs.ids) {
        const glm::mat4 world_from_clip = shot.front().world_from_clip();
        drawn.pick = {targets[Output::ids], targets.label_depth, std::bit_cast<Matrix4>(world_from_clip)};
    }
    return drawn;
} catch (const std::bad_alloc&) {
    return no_memory_for(view.size);
}

Result<float> Renderer::meter(const Scene& scene, const View& view) {
    VERSO_TRY(validate(view));
    // One small picture of the whole view, so that tiles cannot disagree.
    View small = shrunk(view, 256);
    small.outputs = {.radiance = true};
    small.highlight = 0;
    small.lighting.contact_shadow.reset();
    VERSO_TRY_ASSIGN(const DrawnView drawn, draw(scene, small));
    VERSO_TRY_ASSIGN(ExposureMeter meter, ExposureMeter::create(state_->device, {.weigh_by_alpha = true}));
    VERSO_TRY(meter.measure(drawn.radiance));
    return meter.settle();
}

} // namespace verso::scene
