// The JIT knows nothing of formats or filters. It hands each image instruction to its caller, who knows what is bound,
// and who writes the instruction into the program as plain arithmetic and loads.
#pragma once

#include "jit/program/value.h"

#include <functional>

namespace verso::jit {

enum class ImageOp : uint8_t {
    sample,          ///< The level comes from differences across each quad.
    sample_biased,   ///< The same, plus `level`.
    sample_level,    ///< At `level`.
    sample_gradient, ///< From `dx` and `dy`.
    gather,          ///< Channel `gather_channel` of the four bilinear taps, in GLSL's order.
    fetch,           ///< Integer coordinates and `level`. Also a storage image's load, with a `level` of 0.
    store,           ///< Writes `texel` at integer coordinates, in the lanes that are `enabled`.
    size,            ///< Integer width, height and depth or layers at `level`, and then the number of levels.
};

/// Four channels, each a float or an integer.
using Texel = std::array<Value, 4>;
/// The third is an array's layer, a multisampled texture's sample, or the third axis of a volume or a cube.
using Coordinates = std::array<Value, 3>;

/// Any operand may hold any bits. Projection is already divided out.
struct ImageInstruction {
    ImageOp op = ImageOp::sample;
    ImageUse use;
    bool is_storage = false; ///< Its texels may change while the shader runs.
    bool compare = false;    ///< With `reference`; the result is in channel 0, or in all four for a gather.
    uint32_t gather_channel = 0;
    std::array<int32_t, 3> offset{}; ///< In texels. A fetch has it in its coordinates already.

    Coordinates coordinates{0.0f, 0.0f, 0.0f}, dx = coordinates, dy = coordinates;
    Value level = 0.0f, reference = 0.0f;
    Value cube = 0.0f; ///< In a cube array.
    Texel texel{0, 0, 0, 0};
    Value enabled = true;
};

/// Gives nothing for an image that `Interface::images` does not list, whose results are never used.
using ImageWriter = std::function<std::optional<Texel>(Builder& builder, const ImageInstruction& instruction)>;

} // namespace verso::jit
