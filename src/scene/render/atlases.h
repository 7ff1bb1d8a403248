// Draws a batch as atlases: its views from top to bottom with no gaps, in textures that one read turns into one array.
// A view alone is a batch of one.
//
// Each view must get the bytes that it would get alone. Our own rasterizer gives those wherever a viewport lies, so an
// atlas is one sheet, and its passes do not grow with its views. A GPU rounds by the place in the attachment, so there
// each view is a sheet, and is copied into the atlas. So are views of an odd height, which a sheet holds a row apart,
// and views whose shadow maps do not fit in one page.
#pragma once

#include "scene/render/passes.h"

namespace verso::scene {

/// Some of a batch's views.
struct Atlas {
    uint32_t first_view, view_count;
    uint32_t slots; ///< How many its textures have room for, which is the same for all of a batch's atlases.
};

class Atlases {
public:
    Atlases(Device& device, Passes& passes) : device_(device), passes_(passes) {}

    /// Into as few as the device and the memory allow, of nearly one size.
    std::vector<Atlas> cut(const SceneState& scene, const Batch& batch) const;
    /// Poses and uploads an atlas's views. The shots last until the next call.
    Result<std::span<const Shot>> shoot(const Scene& scene, const Batch& batch, const Atlas& atlas);
    Result<void> draw(std::span<const Shot> shots, uint32_t slots, Targets& targets);

private:
    Result<void> gather(std::span<const Shot> sheet, uint32_t first_slot, uint32_t slots, Targets& targets);

    Device& device_;
    Passes& passes_;
    std::vector<Posture> postures_;
    std::vector<Shot> shots_;
    Targets sheet_targets_; ///< Where a sheet is not its atlas.
};

} // namespace verso::scene
