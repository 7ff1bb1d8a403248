#include "sunset.h"

#include <verso/pixels/cube.h>

#include <algorithm>
#include <cmath>

namespace demo {
namespace {

using verso::Vector3;

Vector3 mix(const Vector3& a, const Vector3& b, float t) {
    return {std::lerp(a[0], b[0], t), std::lerp(a[1], b[1], t), std::lerp(a[2], b[2], t)};
}

Vector3 sky_light(const Vector3& along) {
    constexpr Vector3 sun{0.80f, 0.16f, 0.578f}, zenith{0.05f, 0.14f, 0.42f};
    const float from_sun = 1 - (along[0] * sun[0] + along[1] * sun[1] + along[2] * sun[2]);
    const Vector3 horizon = mix({0.62f, 0.42f, 0.42f}, {5.0f, 2.4f, 0.9f}, std::exp(-2.2f * from_sun));
    const Vector3 air = mix(zenith, horizon, std::exp(-5 * along[1]));
    return mix(air, {300, 200, 100}, std::exp(-1200 * from_sun) + 0.015f * std::exp(-40 * from_sun));
}

/// The plain mirrors the sky, most of all toward the horizon.
Vector3 light_along(const Vector3& along) {
    if (along[1] >= 0) return sky_light(along);
    const float down = -along[1], haze = std::exp(-14 * down);
    const float tiles = std::sin(2.5f * along[0] / down) * std::sin(2.5f * along[2] / down);
    const float light_tile = 0.5f + 0.5f * std::clamp(60 * down * down * tiles, -1.0f, 1.0f);
    const Vector3 ground = mix({0.025f, 0.024f, 0.03f}, {0.11f, 0.09f, 0.085f}, light_tile);
    return mix(ground, sky_light({along[0], down, along[2]}), 0.04f + 0.96f * haze);
}

} // namespace

verso::EnvironmentMaps make_sunset() {
    constexpr uint32_t side = 256;
    std::array<std::vector<float>, verso::cube_face_count> texels;
    std::vector<verso::ImageView> faces;
    for (uint32_t face = 0; face < verso::cube_face_count; ++face) {
        for (uint32_t index = 0; index < side * side; ++index) {
            const auto [x, y, z] = verso::cube_direction(face, verso::cube_coordinate(index % side, side),
                                                         verso::cube_coordinate(index / side, side));
            const float length = std::sqrt(x * x + y * y + z * z);
            const auto [red, green, blue] = light_along({x / length, y / length, z / length});
            texels[face].insert(texels[face].end(), {red, green, blue, 1});
        }
        faces.push_back({{side, side}, verso::Format::rgba32f, verso::bytes_of(texels[face])});
    }
    return verso::prefilter_cube(faces, {.size = 128, .sharp_sky = true}).value();
}

} // namespace demo
