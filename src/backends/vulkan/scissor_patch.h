// For `scissors_in_shader`: the driver lets half a pixel through on the left and the top of the scissor. No state
// cures that, and every byte of the push constants is the caller's, so such draws get a shader with their corner built
// in.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace verso::vulkan {

/// A fragment shader that discards the pixels left of `x` or above `y`, and otherwise runs `spirv`, which may be empty.
std::vector<uint32_t> discarding_before(std::span<const uint32_t> spirv, uint32_t x, uint32_t y);

} // namespace verso::vulkan
