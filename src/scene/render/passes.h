// The passes that make a picture, and the textures between them:
//
//   backdrop (if there is glass) -> light, multisampled -> radiance -> tone map -> color
//   labels -> depth, ids, normals
#pragma once

#include "scene/render/lighting.h"

namespace verso::scene {

/// A sampled target, with the group that binds it at slot 0.
struct Sampled {
    Texture texture;
    Group group;
};

class Passes {
public:
    static Result<std::unique_ptr<Passes>> create(Device& device, uint32_t samples);
    Passes(Device& device, uint32_t samples) : device_(device), samples_(samples), pipelines_(device, samples) {}

    Result<void> set_environment(const EnvironmentMaps& maps);
    /// Asks for the scene's pipelines now, so that they compile while its textures are decoded.
    Result<void> prepare(const SceneState& scene);

    /// Draws what glass shows, once for the whole shot, in at most `side` pixels a side.
    Result<void> draw_backdrop(const Shot& shot, uint32_t side);
    /// Draws the outputs that the view asks for. `part` may reach past the view's edges.
    Result<void> draw(const Shot& shot, Region part);

    const Texture& radiance() const { return radiance_.texture; }
    const Texture& color() const { return color_; }
    /// Depth, ids and normals.
    const std::array<Texture, 3>& labels() const { return labels_; }
    const Texture& label_depth() const { return label_depth_; }

private:
    struct Attachments {
        Texture samples, depth;
    };
    /// Which draws a pass of light takes, and where.
    struct Selection {
        Region part;
        Window window;
        bool backdrop = false;
        std::optional<Region> scissor;
    };

    Result<Lighting*> lighting();
    /// Keeps the texture if it already has the size, format and levels.
    Result<bool> renew(Texture& texture, const TextureDesc& desc);
    Result<void> renew(Sampled& sampled, Size size, uint32_t levels, std::string_view label);
    Result<Group> bind(const TextureHandle& texture, uint32_t first_level, uint32_t levels);

    Result<void> draw_light(const Shot& shot, const Selection& selection, Attachments& attachments,
                            const TextureHandle& target);
    Result<void> draw_part(RenderPass& pass, const Shot& shot, const Placed& placed, const Variant& variant,
                           const Selection& selection);
    Result<void> draw_labels(const Shot& shot, const Selection& selection);
    Result<void> draw_tonemap(const View& view, Size size);
    Result<void> blur_backdrop();
    Result<void> draw_screen(const ColorAttachment& target, const Draw& draw);

    Device& device_;
    uint32_t samples_;
    Pipelines pipelines_;
    std::optional<Lighting> lighting_;
    Sampler sampler_;

    Attachments main_attachments_, backdrop_attachments_;
    Sampled radiance_, backdrop_, no_backdrop_;
    float backdrop_blur_levels_ = 0;
    Texture color_, label_depth_;
    std::array<Texture, 3> labels_;
};

} // namespace verso::scene
