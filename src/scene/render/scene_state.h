// What stands behind a Scene: its objects, and what follows from them whichever camera looks.
#pragma once

#include "scene/render/posture.h"

namespace verso::scene {

/// Gives out ranges of numbers, and takes them back, so that a scene whose objects come and go does not grow.
class NumberRanges {
public:
    /// The first of `count` numbers.
    uint32_t take(uint32_t count);
    void give_back(uint32_t first, uint32_t count);
    uint32_t end() const { return end_; }

private:
    std::map<uint32_t, uint32_t> gaps_; ///< Their first numbers, and their counts.
    uint32_t end_ = 0;
};

struct SceneState {
    static const SceneState& of(const Scene& scene) { return *scene.state_; }
    static const UploadedModel& uploaded(const SceneObject& object) { return *object.uploaded_; }

    /// It lasts until the scene changes.
    const Posture& posture() const;

    std::vector<SceneObject> objects;
    Device* device = nullptr; ///< Null until it has had an object.
    Demands demands;          ///< Of hidden objects too, so that all the views of a batch agree in them.
    uint32_t last_id = 0;
    NumberRanges nodes, instances;
    mutable std::shared_ptr<const Posture> known_posture;
};

} // namespace verso::scene
