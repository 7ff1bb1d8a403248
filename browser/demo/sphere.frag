#version 450
#include "scene.glsl"

layout(binding = 0) uniform samplerCube radiance;
layout(binding = 1) uniform samplerCube irradiance;
layout(binding = 2) uniform sampler2D brdf;
layout(constant_id = 0) const float last_radiance_level = 0;

layout(location = 0) in vec3 normal;
layout(location = 1) in vec3 position;
layout(location = 2) flat in int sphere;
layout(location = 0) out vec4 color;

void main() {
    // By row: silver, gold and red lacquer. Each grows rougher to the right.
    const vec3 reflectances[] = {{0.95, 0.95, 0.95}, {1.0, 0.71, 0.29}, {0.04, 0.04, 0.04}};
    const vec3 albedos[] = {{0, 0, 0}, {0, 0, 0}, {0.65, 0.03, 0.02}};
    int row = sphere / columns;
    float roughness = 0.02 + 0.15 * (sphere % columns);

    vec3 n = normalize(normal), v = normalize(scene.eye - position);
    float facing = max(dot(n, v), 0);
    vec2 split = textureLod(brdf, vec2(facing, roughness), 0).rg;
    vec3 specular = reflectances[row] * split.r + split.g;
    float level = last_radiance_level * roughness * (1.7 - 0.7 * roughness);
    vec3 light = specular * textureLod(radiance, reflect(-v, n), level).rgb +
                 (1 - specular) * albedos[row] * textureLod(irradiance, n, 0).rgb;
    if (sphere + 1 == scene.hovered) light += vec3(0.1, 0.9, 1.6) * pow(1 - facing, 2);
    color = vec4(min(light, 16), 1); // A brighter sample would outweigh the others at an edge.
}
