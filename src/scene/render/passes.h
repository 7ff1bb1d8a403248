// The passes that make a sheet's pictures, and the textures between them. Each pass draws all of the sheet's canvases.
//
//   color:  shadows -> backdrop (for rough or thick glass) -> solids and masks, multisampled -> translucency -> tone
//   map labels: all the other outputs, four to a pass
#pragma once

#include "scene/render/backdrop.h"
#include "scene/render/shadows.h"
#include "scene/render/targets.h"
#include "scene/render/translucency.h"

namespace verso::scene {

class Passes {
public:
    static Result<std::unique_ptr<Passes>> create(Device& device, uint32_t samples, uint32_t tile_side);
    Passes(Device& device, uint32_t samples, uint32_t tile_side);

    Result<void> set_environment(const EnvironmentMaps& maps) { return painter_.skies.set_environment(maps); }
    /// Makes the pipelines that nearly any view of the scene needs.
    Result<void> prepare(const SceneState& scene);
    /// How many such views one sheet can hold, which is at least 1.
    uint32_t most_slots(const SceneState& scene, const View& view) const;

    /// Comes once for any number of shots, before they are drawn.
    Result<void> upload(std::span<Shot> shots);
    /// Comes once for the shots of a sheet, before any part of them: their shadows and backdrops.
    Result<void> draw_inputs(std::span<const Shot> shots, uint32_t slots);
    /// Draws the same part of each shot, `slot_height` apart, into the outputs that the views ask for. The part may
    /// reach past the views' edges.
    Result<void> draw(std::span<const Shot> shots, uint32_t slots, Region part, Targets& targets);
    Result<void> renew(Texture& texture, Size size, Format format) {
        return painter_.renew(texture, size, format, "output");
    }

    bool rounds_by_place() const { return painter_.rounds_by_place(); }
    const Texture& radiance() const { return radiance_; }

private:
    Result<void> draw_labels(Targets& targets);
    Result<void> draw_labels(const Labels& labels, Targets& targets);
    Result<Group> find_nearest_fringes();
    Result<void> draw_fringes(RenderPass& pass, const Canvas& canvas, const GroupHandle& nearest);
    Result<void> draw_light();
    Result<void> draw_tonemap(Texture& color);

    uint32_t samples_, tile_side_;
    Painter painter_;
    Shadows shadows_;
    Backdrop backdrop_;
    Translucency translucency_;

    Sheet sheet_;
    Transients transients_;
    Texture radiance_, nearest_fringe_;
};

} // namespace verso::scene
