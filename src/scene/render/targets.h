// The textures that the passes leave a view's outputs in.
#pragma once

#include "scene/render/variant.h"

namespace verso::scene {

struct Targets {
    std::array<Texture, output_count> outputs{};
    Texture label_depth{};          ///< The attachment of the passes that draw labels.
    bool keeps_label_depth = false; ///< For a picker.

    Texture& operator[](Output output) { return outputs[size_t(output)]; }
};

/// In a frame.
inline Format format_of(const OutputInfo& output, const View& view) {
    return output.image == &Frame::color && view.linear ? light_format : output.format;
}

} // namespace verso::scene
