#pragma once

#include <verso/kit/picker.h>

/// Draws a field of boxes to linear light, ids and depth, and from the light to a picture.
class Boxes {
public:
    struct Settings {
        float turn = 0.5f, sun_stops = 0, exposure_stops = 0;
        uint32_t hovered = 0, selected = 0;
    };
    /// Until the next draw.
    struct Drawn {
        verso::TextureHandle light, picture;
        verso::PickFrame pick;
    };

    explicit Boxes(verso::Device& device);
    Drawn draw(verso::Size size, const Settings& settings);

private:
    void resize(verso::Size size);

    verso::Device& device_;
    verso::Pipeline boxes_, tone_map_;
    verso::Texture light_, ids_, depth_, picture_;
    verso::Group light_group_;
};
