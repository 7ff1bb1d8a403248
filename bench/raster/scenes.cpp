// The scenes that every peer draws.
#include "procedural.h"

#include <stdexcept>

namespace bench {
namespace {

Texture test_card() {
    return make_texture(1024, 1, false, [](float u, float v, int) {
        const float k = checker(u, v, 16) ? 1 : 0.4f;
        return Vec4{u * k, v * k, (0.5f + 0.5f * wave(u * u + v * v, 20)) * k, 1};
    });
}

// 4x4 soft discs of 64x64 texels, premultiplied.
Texture sprite_atlas() {
    return make_texture(256, 1, false, [](float u, float v, int) {
        const float x = std::fmod(u * 4, 1.f) - 0.5f, y = std::fmod(v * 4, 1.f) - 0.5f;
        const float radius = 2 * std::sqrt(x * x + y * y);
        const float alpha = 0.8f * std::clamp((1 - radius) * 5, 0.f, 1.f);
        return Vec4{u * alpha, v * alpha, (1 - radius * u) * alpha, alpha};
    });
}

// Albedo, normal, metallic and roughness, occlusion, emission, and the environment cube.
std::vector<Texture> material_textures() {
    auto map = [](auto texel) {
        return make_texture(1024, 1, true, [&](float u, float v, int) { return texel(u, v); });
    };
    return {
        map([](float u, float v) {
            return checker(u, v, 8) ? Vec4{0.9f, 0.85f, 0.8f, 1} : Vec4{0.5f, 0.35f + 0.1f * wave(u, 64), 0.3f, 1};
        }),
        map([](float u, float v) { return Vec4{0.5f + 0.1f * wave(u, 32), 0.5f + 0.1f * wave(v, 32), 0.98f, 1}; }),
        map([](float u, float v) { return Vec4{0, 0.45f + 0.3f * wave(u + v, 3), checker(u, v, 4) ? 1.f : 0.f, 1}; }),
        map([](float u, float v) { return Vec4{0.8f + 0.2f * wave(u, 8) * wave(v, 8), 0, 0, 1}; }),
        map([](float, float v) { return wave(v, 4) > 0.995f ? Vec4{1, 0.4f, 0.1f, 1} : Vec4{0, 0, 0, 1}; }),
        make_texture(256, 6, true,
                     [](float u, float v, int face) {
                         const float sky = face == 2 ? 1 : face == 3 ? 0 : 1 - v, k = checker(u, v, 4) ? 1 : 0.6f;
                         return Vec4{(0.3f + 0.3f * sky) * k, (0.2f + 0.6f * sky) * k, (0.1f + 0.9f * sky) * k, 1};
                     }),
    };
}

void add_full_screen_pass(Scene& scene, const char* shader, std::vector<int> textures) {
    Draw draw = add_rectangle(scene, -1, -1, 2, 2);
    draw.uniforms.extra = {1.f / scene.width, 1.f / scene.height, float(scene.width) / scene.height, 0};
    scene.passes.push_back({"flat", shader, std::move(textures), {draw}});
}

void add_opaque_pass(Scene& scene, const char* shader, std::vector<int> textures, std::vector<Draw> draws) {
    scene.passes.push_back({.vertex_shader = shader,
                            .fragment_shader = shader,
                            .textures = std::move(textures),
                            .draws = std::move(draws),
                            .depth = true,
                            .cull = true});
}

void sprites(Scene& scene) {
    Random random;
    const float width = 128.f / scene.width, height = 128.f / scene.height;
    for (int i = 0; i < 5000; ++i) {
        const float x = random(-1, 1 - width), y = random(-1, 1 - height);
        add_rectangle(scene, x, y, width, height);
        const int column = i % 4, row = i / 4 % 4;
        for (auto v = scene.vertices.end() - 4; v != scene.vertices.end(); ++v) {
            v->uv[0] = (v->uv[0] + column) / 4;
            v->uv[1] = (v->uv[1] + row) / 4;
        }
    }
    scene.textures = {sprite_atlas()};
    scene.passes.push_back({.vertex_shader = "flat",
                            .fragment_shader = "texture",
                            .textures = {0},
                            .draws = {all_geometry(scene)},
                            .blend = true});
}

// 40 rippled tori of 25,000 triangles in one draw.
void mesh(Scene& scene) {
    Random random;
    for (int i = 0; i < 40; ++i) {
        const int column = i % 8, row = i / 8;
        const Vec3 center{(column - 3.5f) * 2.1f, (row - 2) * 1.85f, random(-1, 1)};
        const Vec4 rotation = random.rotation();
        add_surface(scene, 200, i % 2 ? 62 : 63, [=](float u, float v) {
            const float tube = 0.42f + 0.04f * wave(u, 12) * wave(v, 4), ring = 0.85f + tube * cosine(2 * pi * v);
            return center + rotate(rotation, {ring * cosine(2 * pi * u), ring * wave(u, 1), tube * wave(v, 1)});
        });
    }
    Draw draw = all_geometry(scene);
    draw.uniforms = camera(scene);
    draw.uniforms.color = {0.9f, 0.7f, 0.4f, 1};
    add_opaque_pass(scene, "lambert", {}, {draw});
}

void cubes(Scene& scene) {
    const Vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int face = 0; face < 6; ++face) {
        const float side = face < 3 ? 1 : -1;
        const Vec3 n = axes[face % 3] * side, s = axes[(face + 1) % 3] * side, t = axes[(face + 2) % 3];
        add_surface(scene, 1, 1, [=](float u, float v) { return n + s * (2 * u - 1) + t * (2 * v - 1); });
    }
    Random random;
    std::vector<Draw> draws(10000, all_geometry(scene));
    for (int i = 0; Draw & draw : draws) {
        const int column = i % 125, row = i / 125;
        draw.uniforms = camera(scene);
        draw.uniforms.offset_and_scale = {(column - 62) * 0.138f, (row - 39.5f) * 0.12f, random(-0.2f, 0.2f), 0.05f};
        draw.uniforms.rotation = random.rotation();
        draw.uniforms.color = random.color();
        ++i;
    }
    add_opaque_pass(scene, "lambert", {}, std::move(draws));
}

// 100 spheres of 1,000 triangles in no order of depth, with a back wall drawn halfway through.
void pbr(Scene& scene, int samples) {
    Draw sphere = add_surface(scene, 25, 20, [](float u, float v) {
        const float ring = sine(pi * v);
        return Vec3{ring * wave(u, 1), -cosine(pi * v), ring * cosine(2 * pi * u)};
    });
    Draw wall = add_surface(scene, 16, 8, [](float u, float v) { return Vec3{24 * u - 12, 14 * v - 7, -5}; });
    sphere.uniforms = wall.uniforms = camera(scene);
    const float half_width = 5.f * scene.width / scene.height;
    Random random;
    std::vector<Draw> draws(100, sphere);
    for (Draw& draw : draws) {
        draw.uniforms.offset_and_scale = {random(-half_width, half_width), random(-5, 5), random(-3, 3),
                                          random(0.8f, 1.45f)};
        draw.uniforms.rotation = random.rotation();
        draw.uniforms.color = random.color();
    }
    draws.insert(draws.begin() + 50, wall);
    scene.textures = material_textures();
    add_opaque_pass(scene, "pbr", {0, 1, 2, 3, 4, 5}, std::move(draws));
    scene.passes.back().samples = samples;
}

// The same picture, arranged to reach llvmpipe's special 2D paths: BGRA, and ten quads to a draw.
Scene tuned(Scene scene) {
    scene.bgra = true;
    Pass& pass = scene.passes[0];
    std::swap(pass.clear_color[0], pass.clear_color[2]);
    pass.draws.clear();
    for (uint32_t first = 0, end = scene.indices.size(); first < end; first += 60)
        pass.draws.push_back({first, std::min(60u, end - first)});
    return scene;
}

/// A frame so small that its fixed costs dominate: one of the spheres, filling 64x64 pixels.
Scene tiny_frame() {
    Scene scene = make_scene("pbr", 64, 64);
    scene.passes[0].draws.resize(1);
    scene.passes[0].draws[0].uniforms.offset_and_scale = {0, 0, 0, 4.5f};
    return scene;
}

/// The million triangles of `mesh` several times over in one pass, each copy nearer than the last.
Scene millions(Scene scene, int count) {
    std::vector<Draw>& draws = scene.passes[0].draws;
    draws.resize(count, Draw(draws[0]));
    for (int i = 1; i < count; ++i) draws[i].uniforms.offset_and_scale = {0.1f * i, 0.07f * i, 0.2f * i, 1};
    return scene;
}

} // namespace

Scene make_scene(const std::string& name, int width, int height) {
    if (name == "blit-tuned") return tuned(make_scene("blit", width, height));
    if (name == "sprites-tuned") return tuned(make_scene("sprites", width, height));
    if (name == "tiny-frames") return tiny_frame();
    if (name == "4k") return make_scene("pbr", 3840, 2160);
    if (name == "triangles-1m") return millions(make_scene("mesh", width, height), 1);
    if (name == "triangles-10m") return millions(make_scene("mesh", width, height), 10);
    Scene scene{width, height};
    if (name == "clear") {
        add_full_screen_pass(scene, "count", {});
        scene.passes[0].draws.clear();
        scene.passes[0].depth = true;
    } else if (name == "blit") {
        scene.textures = {test_card()};
        add_full_screen_pass(scene, "texture", {0});
    } else if (name == "sprites") {
        sprites(scene);
    } else if (name == "mesh") {
        mesh(scene);
    } else if (name == "draws") {
        cubes(scene);
    } else if (name == "pbr" || name == "pbr-msaa") {
        pbr(scene, name == "pbr" ? 1 : 4);
    } else if (name == "alu") {
        add_full_screen_pass(scene, "raymarch", {});
    } else if (name == "post") {
        scene.textures = {test_card()};
        add_full_screen_pass(scene, "hdr", {0});
        scene.passes[0].half_float = true;
        add_full_screen_pass(scene, "post", {Pass::previous_pass});
    } else {
        throw std::runtime_error("no scene is called " + name);
    }
    return scene;
}

} // namespace bench
