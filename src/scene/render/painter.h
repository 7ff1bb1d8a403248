// What all the passes share: the pipelines, the light, the shots' tables, and the calls that put parts or a screen
// shader into a pass.
#pragma once

#include "scene/render/shot_tables.h"
#include "scene/render/skies.h"
#include "scene/render/tallies.h"

namespace verso::scene {

/// The attachments of a pass of light that last only for that pass.
struct Transients {
    Texture samples, depth;
};

/// What a draw of parts does, and what it reads.
struct Brush {
    Role role;
    GroupHandle inputs{}; ///< Set 2, for those of the parts that read it in this role.
    LayerTallies gate{};  ///< Parts with no fragment in that layer are skipped.
    bool tallies = false; ///< It counts its fragments, in the buffer that `inputs` holds.
    Labels labels{};      ///< For that role.
    bool edges = false;   ///< A caster's triangles are drawn as lines.
};

class Painter {
public:
    explicit Painter(Device& device) : device(device), pipelines(device), skies(device), tables_(device) {}
    Result<void> start();

    Device& device;
    Pipelines pipelines;
    Skies skies;
    Texture shadow_page, floors; ///< Of the present sheet: see shadows.h.
    Size backdrop_size{};        ///< Of one shot's.
    uint32_t backdrop_levels = 1;

    /// A card has no cache for a sheet to stay in, and needs much work at once to fill it.
    bool is_on_cuda() const { return device.adapter().backend == Backend::cuda; }
    /// A GPU rounds a picture by its place in the attachment, and our own rasterizer does not.
    bool rounds_by_place() const;

    /// Comes before the shots are drawn.
    Result<void> upload(std::span<Shot> shots);

    /// Keeps the texture if it already has the size, format and levels.
    Result<void> renew(Texture& texture, const TextureDesc& desc);
    /// The same for a target that can be sampled.
    Result<void> renew(Texture& texture, Size size, Format format, std::string_view label, uint32_t levels = 1);
    /// Binds textures at slots 0 and up: color to be filtered, and depth to be fetched. An empty one reads as zero.
    GroupDesc bindings_of(std::initializer_list<TextureHandle> textures) const;
    Result<Group> bind(std::initializer_list<TextureHandle> textures) {
        return device.create_group(bindings_of(textures));
    }

    /// Begins a pass that clears `target` and fills it with light.
    Result<RenderPass> begin_light(uint32_t samples, const TextureHandle& target, Transients& transients);
    /// Begins a pass that leaves the nearest depth of what it draws.
    RenderPass begin_depth(const TextureHandle& depth);

    /// `stack_tally` is that of the parts' stack, if the brush has any use for it.
    Result<void> draw(RenderPass& pass, const Canvas& canvas, std::span<const Sighting* const> parts,
                      const Brush& brush, uint32_t stack_tally = 0);
    /// Comes after the solids. It draws the sky and the contact shadow, if the view has them.
    Result<void> draw_background(RenderPass& pass, const Canvas& canvas);
    /// Adds the pipeline to `draw`, and a triangle that covers `area`.
    Result<void> draw_screen(RenderPass& pass, const ScreenVariant& variant, Region area, Draw draw);

private:
    DrawBlock block_of(const Canvas& canvas) const;

    ShotTables tables_;
    Sampler linear_, nearest_;
    Texture blank_;
    Group no_inputs_;
};

/// The pipeline that draws a part with a brush. `lighting` has the traits of the light that it is in.
Variant variant_of(const Placed& placed, const Brush& brush, Antialiasing antialiasing, Traits lighting);

} // namespace verso::scene
