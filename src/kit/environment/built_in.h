// What the build works out with bake_built_ins.cpp, as bytes of rgba16f.
#pragma once

#include <cstdint>
#include <string_view>

namespace verso::kit {

constexpr uint32_t brdf_table_size = 64;

struct BakedCube {
    uint32_t size, levels;
    std::string_view bytes;
};

extern const BakedCube studio_radiance, studio_irradiance;
extern const std::string_view brdf_table_bytes;

} // namespace verso::kit
