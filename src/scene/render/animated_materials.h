// A material that animations change is drawn by the same pipelines at every moment, and only its numbers differ.
#pragma once

#include <verso/scene/model.h>

#include <map>

namespace verso::scene {

struct MaterialEnvelope {
    /// With each factor at its greatest, so that it has every layer that the material ever has. A map's transform that
    /// moves is not a number, and so equal to no other.
    Material material;
    bool fades = false; ///< Its alpha or its cutoff changes.
};

/// By the indices of the materials that any of the model's animations changes.
std::map<uint32_t, MaterialEnvelope> envelopes_of(const Model& model);

} // namespace verso::scene
