#pragma once

#include "scene/render/regions.h"
#include "scene/render/shot.h"

namespace verso::scene {

/// How finely a picture is drawn.
struct Antialiasing {
    uint32_t samples = 1;            ///< Of each pixel of the attachments.
    bool smooth_masks = samples > 1; ///< Masks are tested at four points of such a pixel.
    bool supersampled = false;       ///< Four such pixels make one of the view's.
};

/// A part of a shot, and the pixels that some passes draw it on: those at the left of their attachments, from the row
/// `top` down. That row is even, so that the 2x2 quads, and so the derivatives, are those of a canvas drawn alone.
struct Canvas {
    const Shot& shot;
    Region part; ///< In the view's pixels. It may reach past the view's edges.
    Size size = part.size();
    uint32_t top = 0, left = 0; ///< Only a shadow map lies away from the left.
    Antialiasing antialiasing{};
    float compression = 0;        ///< See compression_of.
    uint32_t backdrop_top = 0;    ///< The first row of its shot's backdrop.
    Region scissor = whole(size); ///< In its own pixels.

    /// Where a region of the view lies on it, if it is not supersampled.
    Region pixels_of(Region region) const {
        return {region.x - part.x, region.y - part.y, region.width, region.height};
    }
    /// Where some of its own pixels lie in the attachments.
    Region in_attachments(Region pixels) const {
        return {pixels.x + left, pixels.y + top, pixels.width, pixels.height};
    }
    Viewport viewport() const { return {in_attachments(whole(size))}; }

    /// The parts that may show on it and pass the test, in the model's order.
    template <class Test>
    Sightings select(const Test& test) const {
        Sightings chosen;
        for (const Sighting& seen : shot.in_sight)
            if (test(*seen.part) && overlap(seen.footprint, part)) chosen.push_back(&seen);
        return chosen;
    }
};

/// The canvases that one run of the passes draws, one below the other.
struct Sheet {
    std::vector<Canvas> canvases;
    Size size; ///< Of its attachments, which may have room for more.
};

/// The rows that a picture takes in a sheet.
inline uint32_t slot_height(Size picture) { return round_up(picture.height, 2); }

} // namespace verso::scene
