#include "kit/environment/built_in.h"

#include <verso/kit/environment_maps.h>
#include <verso/pixels/cube.h>

namespace verso {
namespace {

TextureImage copy_of(const kit::BakedCube& cube) {
    const Bytes bytes = bytes_of(cube.bytes);
    return {{cube.size, cube.size}, Format::rgba16f, TextureType::cube,
            cube_face_count,        cube.levels,     {bytes.begin(), bytes.end()}};
}

} // namespace

EnvironmentMaps studio_environment() { return {copy_of(kit::studio_radiance), copy_of(kit::studio_irradiance)}; }

ImageView brdf_table() {
    return {{kit::brdf_table_size, kit::brdf_table_size}, Format::rgba16f, bytes_of(kit::brdf_table_bytes)};
}

} // namespace verso
