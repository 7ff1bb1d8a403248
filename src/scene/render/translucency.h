// Draws blended surfaces and clear glass. Their order must be found at each sample, and a shader cannot tell a
// multisampled target's samples apart on every device. So the rectangles that they may touch, called patches, are drawn
// again with a pixel for each sample. The picture's pixels that they do touch are then replaced, and nothing is shaded
// for the others. The patches of a sheet lie one below the other, and share their passes.
#pragma once

#include "scene/render/layers.h"

namespace verso::scene {

class Translucency {
public:
    Translucency(Painter& painter, uint32_t samples, uint32_t tile_side);

    /// The samples of the patches that share their passes. It bounds the memory of the layers.
    uint64_t most_samples() const { return painter_.is_on_cuda() ? 16 << 20 : 4 << 20; }
    /// Samples along a pixel's side.
    uint32_t scale() const { return scale_; }
    /// Whether the shot is drawn in patches alone, since drawing its triangles twice would cost more than shading each
    /// sample does.
    bool draws_all_of(const Shot& shot) const;
    /// `picture` holds the rest of the sheet already.
    Result<void> draw(const Sheet& sheet, const TextureHandle& picture, const GroupHandle& backdrop);

private:
    struct Patch {
        Canvas canvas;
        const Canvas* whole; ///< The canvas that it is a part of.
        bool is_unmarked;    ///< It replaces all of its pixels.
    };

    /// Draws the patches that have gathered, and forgets them.
    Result<void> flush(const TextureHandle& picture, const GroupHandle& backdrop);
    Result<void> make_room();
    /// Leaves the samples that something translucent covers in `marks_`.
    Result<void> draw_marks();
    Result<void> draw_solids(const GroupHandle& backdrop);
    Result<void> draw_layers();
    Result<void> merge(const TextureHandle& picture);
    PatchBlock block_of(const Patch& patch) const;

    Painter& painter_;
    uint32_t scale_;
    uint32_t patch_side_;
    Layers layers_;
    std::vector<Patch> patches_;
    Size extent_;              ///< Of those patches together.
    bool has_flushed_ = false; ///< Some of this sheet's patches.
    Texture marks_, color_, depth_, behind_;
};

} // namespace verso::scene
