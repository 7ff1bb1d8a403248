const vec3 to_light = vec3(0.36, 0.48, 0.8);

// Clip space, as a parallel light sees the scene.
vec3 light_clip(vec3 world) {
    vec3 right = normalize(cross(vec3(0.0, 1.0, 0.0), to_light)), up = cross(to_light, right);
    return vec3(dot(world, right) / 14.0, dot(world, up) / 11.0, 0.5 - dot(world, to_light) / 30.0);
}

float lambert(vec3 normal) { return max(dot(normalize(normal), to_light), 0.0); }
