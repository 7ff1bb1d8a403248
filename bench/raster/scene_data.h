// A scene is plain data, so that every contestant draws exactly the same thing.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace bench {

struct Vertex {
    float position[3], normal[3], tangent[3], uv[2];
};

// RGBA8, bilinear. With one level it clamps; with several it is trilinear and repeats.
struct Texture {
    int size = 0;
    int faces = 1;                            // 6 for a cube
    std::vector<std::vector<uint8_t>> levels; // each holds its faces one after another
};

using Vec4 = std::array<float, 4>;

// 128 bytes: a uniform array in GL, push constants in Vulkan. See shaders/common.glsl.
struct Uniforms {
    Vec4 view_projection[4]; // columns
    Vec4 offset_and_scale{0, 0, 0, 1};
    Vec4 rotation{0, 0, 0, 1};
    Vec4 color{1, 1, 1, 1};
    Vec4 extra{};
};

struct Draw {
    uint32_t first_index = 0, index_count = 0;
    Uniforms uniforms{};
};

// Every pass clears its own target, draws, and resolves it if it is multisampled.
struct Pass {
    static constexpr int previous_pass = -1;
    std::string vertex_shader, fragment_shader;
    std::vector<int> textures; // indices into Scene::textures, or previous_pass
    std::vector<Draw> draws;
    Vec4 clear_color{0.1f, 0.12f, 0.16f, 1};
    bool depth = false;      // a D32F attachment and the LESS test
    bool cull = false;       // back faces
    bool blend = false;      // premultiplied "over"
    bool half_float = false; // RGBA16F instead of RGBA8
    int samples = 1;
};

struct Scene {
    int width = 0, height = 0;
    bool bgra = false; // the same bytes, but every 8-bit image is declared BGRA
    std::vector<Vertex> vertices;
    std::vector<uint32_t> indices;
    std::vector<Texture> textures;
    std::vector<Pass> passes;
};

/// Throws if there is no such scene.
Scene make_scene(const std::string& name, int width, int height);

} // namespace bench
