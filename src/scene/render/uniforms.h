// The host's side of the blocks that the shaders declare, in std140 layout.
#pragma once

#include "scene/map_slots.h"

namespace verso::scene {

struct ViewBlock {
    glm::mat4 clip_from_stage;
    glm::vec3 forward;
    float orthographic;
    glm::vec3 eye;
    float origin_depth;
    glm::vec3 page;
    float glare;
    float model_units, near, far;
    int32_t light_count;
};

struct LightBlock {
    glm::vec3 position;
    float inverse_range_squared;
    glm::vec3 direction;
    float cone_scale;
    glm::vec3 intensity;
    float cone_offset;
    uint32_t first_map = 0, map_count = 0;
    std::array<uint32_t, 2> padding{};
};

struct ShadowMapBlock {
    glm::mat4 map_from_stage;
    Region place;
    float texel, depth_step;
    std::array<float, 2> padding{};
};

struct ObjectBlock {
    std::array<glm::vec4, 3> position_rows, normal_rows;
    glm::vec3 glow;
    uint32_t id;
    float handedness, scale;
    uint32_t morph_count = 0, influence_sets = 0;
};

struct DrawBlock {
    glm::vec4 crop;
    glm::vec2 half_sample;
    float compression, layer_slack;
    uint32_t view = 0, object = 0, first_light = 0;
    float radiance_last_level;
    Size backdrop_size;
    uint32_t backdrop_top, backdrop_last_level;
    uint32_t joints = 0, morphs = 0;
    uint32_t influences = 0, second_uv_sets = 0;
    uint32_t part_tally = 0, canvas_tally = 0;
    glm::vec2 point_radius{0};
    uint32_t instance_id = 0, object_id = 0;
    glm::vec2 environment_turn{1, 0};
    float environment_intensity = 1;
};

struct UvBlock {
    glm::vec4 matrix;
    glm::vec2 offset;
    float second_set, padding = 0;
};

struct MaterialBlock {
    glm::vec4 base_color;
    glm::vec3 emissive;
    float alpha_cutoff;
    glm::vec3 specular_f0;
    float specular;
    glm::vec3 sheen_color;
    float sheen_roughness;
    glm::vec3 absorption;
    float thickness;
    float metallic, roughness, normal_scale, occlusion_strength;
    float clearcoat, clearcoat_roughness, clearcoat_normal_scale, transmission;
    float ior, dispersion, iridescence, iridescence_ior;
    glm::vec2 iridescence_thickness, anisotropy;
    std::array<UvBlock, map_slot_count + 1> uv; ///< The last serves every map, where they all agree.
    std::array<glm::vec4, map_slot_count> map_size;
};

struct PatchBlock {
    glm::vec2 corner, pixel_to_mark;
    float top, compression;
    float least_mark;
};

struct BlurBlock {
    glm::vec2 pixel;
    Size source_size;
    uint32_t source_top, top;
};

struct FloorBlock {
    Region place;
    glm::uvec2 below_corner;
    glm::vec2 top_height, bottom_height;
    float reach;
};

struct ContactBlock {
    std::array<glm::vec4, 3> floor_from_pixel;
    Region place;
    float top, gamma;
};

struct TonemapBlock {
    glm::vec4 background;
    float exposure, compression;
};

} // namespace verso::scene
