// What a portable shader stays within. The compiler refuses more, and so does loading a bundle.
#pragma once

#include <cstdint>

namespace verso::bundle {

constexpr uint32_t set_count = 3, slot_count = 32;
constexpr uint32_t location_count = 16, color_output_count = 4;
constexpr uint32_t varying_count = 15; // WebGL2's guarantee.
constexpr uint32_t constants_capacity = 128;

} // namespace verso::bundle
