#include <verso/kit/environment.h>

#include "base/fail.h"
#include "kit_shaders.h"

namespace verso {
namespace {

Result<Texture> upload(Device& device, const TextureImage& cube, std::string_view label) {
    if (cube.type != TextureType::cube || cube.layers != cube_face_count || cube.levels == 0 ||
        cube.bytes.size() != cube.offset_of(cube.levels))
        return fail(ErrorCode::invalid_argument,
                    "The {} is not a whole cube: make it with prefilter_panorama or prefilter_cube", label);
    CubePixels pixels{.size = cube.size.width, .format = cube.format, .label = label};
    for (uint32_t level = 0; level < cube.levels; ++level) {
        std::vector<Bytes>& faces = level == 0 ? pixels.faces : pixels.mip_levels.emplace_back();
        for (uint32_t face = 0; face < cube_face_count; ++face) faces.push_back(cube.view(level, face).bytes);
    }
    return device.create_cube_texture_from_pixels(pixels);
}

struct SkyConstants {
    Vector3 forward;
    float intensity;
    Vector3 right;
    float depth;
    Vector3 up;
    float compression;
};

} // namespace

Result<Environment> create_environment(Device& device, const EnvironmentMaps& maps) {
    Environment environment;
    VERSO_TRY_ASSIGN(environment.radiance, upload(device, maps.radiance, "environment radiance"));
    VERSO_TRY_ASSIGN(environment.irradiance, upload(device, maps.irradiance, "environment irradiance"));
    if (!maps.sky.bytes.empty()) {
        VERSO_TRY_ASSIGN(environment.sky, upload(device, maps.sky, "environment sky"));
    }
    const ImageView table = brdf_table();
    VERSO_TRY_ASSIGN(environment.brdf,
                     device.create_texture_from_pixels(
                         {.size = table.size, .format = table.format, .pixels = table.bytes, .label = "BRDF table"}));
    VERSO_TRY_ASSIGN(environment.sampler, device.create_sampler({.label = "environment"}));
    return environment;
}

Result<Sky> Sky::create(Device& device, const Environment& environment, const SkyDesc& desc) {
    Sky sky;
    sky.far_depth_ = desc.far_depth;
    VERSO_TRY_ASSIGN(const Shader vertex, kit::kit_shaders().shader("sky.vert"));
    VERSO_TRY_ASSIGN(const Shader fragment, kit::kit_shaders().shader("sky.frag"));
    const Compare where_clear = desc.far_depth == 0 ? Compare::greater_equal : Compare::less_equal;
    VERSO_TRY_ASSIGN(sky.pipeline_,
                     device.create_pipeline({.vertex = vertex,
                                             .fragment = fragment,
                                             .color = {{.format = desc.color}},
                                             .depth = {.format = desc.depth, .compare = where_clear, .write = false},
                                             .samples = desc.samples,
                                             .label = "sky"}));
    VERSO_TRY(sky.set_environment(device, environment));
    return sky;
}

Result<void> Sky::set_environment(Device& device, const Environment& environment) {
    const TextureHandle& cube = environment.sky ? environment.sky : environment.radiance;
    VERSO_TRY_ASSIGN(
        group_, device.create_group({.bindings = {{.texture = cube, .sampler = environment.sampler}}, .label = "sky"}));
    return {};
}

void Sky::draw(RenderPass& pass, const SkyView& view) const {
    const SkyConstants constants{view.forward, view.intensity, view.right, far_depth_, view.up, view.compression};
    pass.draw({.pipeline = pipeline_,
               .groups = {group_},
               .constants = bytes_of(constants),
               .mesh = {.count = 3},
               .viewport = view.viewport});
}

} // namespace verso
