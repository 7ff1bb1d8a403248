// Draws the shadow maps of shots, and their contact shadows. The maps of a sheet lie side by side in one texture of
// depth, called a page, so one pass draws them all and one binding serves any number of lights. Shaders fetch whole
// texels from it, and so a view's bytes do not depend on where its maps lie.
#pragma once

#include "scene/render/painter.h"
#include "scene/render/shadow_map.h"

#include <deque>

namespace verso::scene {

class Shadows {
public:
    explicit Shadows(Painter& painter) : painter_(painter) {}

    /// Gives each shot its maps and its page. Comes before the shots are uploaded.
    void plan(std::span<Shot> shots);
    /// For shots of one page.
    Result<void> draw(std::span<const Shot> shots);

private:
    /// Fills a page with rows of rectangles.
    struct Shelves {
        Size limit;
        Size used{};
        glm::uvec2 next{0};

        /// Their corners. Absent if they do not all fit, and then nothing has changed.
        std::optional<std::vector<glm::uvec2>> take(std::span<const MapCamera> maps);
    };

    void plan(Shot& shot, const Shot* before);
    Result<void> make_room(Size used);
    Result<void> draw_depths(std::span<const Shot> shots);
    Result<void> draw_floors(std::span<const Shot> shots);

    Painter& painter_;
    std::deque<ShadowMap> maps_;
    std::vector<Shelves> pages_;
    Texture rough_floors_; ///< Before they are blurred.
};

} // namespace verso::scene
