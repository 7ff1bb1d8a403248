// Draws of random bits: any float as a position or a coordinate, and any index. The rasterizer's scratch memory is one
// block, so a stray write shows as a picture that depends on the threads or the instruction set.
// VERSO_FUZZ_SEEDS sets how many frames are tried.
#include <verso/compiler/compile.h>
#include <verso/verso.h>

#include <gtest/gtest.h>

#include <bit>
#include <cstdlib>
#include <limits>
#include <random>

namespace verso {
namespace {

constexpr std::string_view vertex_source = R"(
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 given;
layout(location = 0) out vec4 at;
#ifdef CLIPS
out float gl_ClipDistance[8];
#endif
void main() {
    gl_Position = position + vec4(gl_InstanceIndex * 0.1, 0, 0, 0);
    at = given;
#ifdef CLIPS
    for (int i = 0; i < 8; ++i) gl_ClipDistance[i] = i < 4 ? given[i] + 0.5 : position[i - 4] + 0.6;
#endif
})";

constexpr std::string_view fragment_source = R"(
layout(binding = 0) uniform sampler2D plain;
layout(binding = 1) uniform sampler2D mipped;
layout(binding = 2) uniform samplerCube cube;
layout(binding = 3) uniform sampler3D volume;
layout(binding = 4) uniform samplerCubeArray cubes;
layout(location = 0) in vec4 at;
layout(location = 0) out vec4 color;
void main() {
    color = texture(plain, at.xy) + texture(mipped, at.yz) + textureLodOffset(mipped, at.zw, at.x, ivec2(-8, 7)) +
            texture(cube, at.xyz, at.w) + texture(volume, at.wzy) + texelFetch(mipped, ivec2(at.xy), int(at.z));
    color = (color + texture(cubes, at.yzxw)) * 0.15;
})";

struct Shaders {
    std::array<Shader, 2> vertex{compile_glsl(vertex_source, Stage::vertex).value(),
                                 compile_glsl(vertex_source, Stage::vertex, "clips", {.defines = {"CLIPS"}}).value()};
    Shader fragment = compile_glsl(fragment_source, Stage::fragment).value();
};

class WildFrame {
public:
    WildFrame(Device& device, uint32_t seed) : device_(device), random_(seed) {}

    std::vector<std::byte> draw(const Shaders& shaders) {
        const Size size{1 + below(200), 1 + below(150)};
        const uint32_t samples = below(2) == 0 ? 1 : 4;
        const auto target = [&](Format format, uint32_t count) {
            return device_.create_texture({.size = size, .format = format, .samples = count, .usage = Usage::target})
                .value();
        };
        const Texture color = target(Format::rgba8, samples), resolved = target(Format::rgba8, 1);
        const Texture depth = target(Format::depth32f, samples);
        const Group textures = random_textures();
        RenderPass pass = device_.begin_pass({.color = {{.texture = color,
                                                         .clear = Color{},
                                                         .resolve = samples > 1 ? resolved.handle() : TextureHandle()}},
                                              .depth = {.texture = depth, .clear = 1.f}});

        for (int draw = 0; draw < 4; ++draw) {
            const Pipeline pipeline =
                device_
                    .create_pipeline(
                        {.vertex = shaders.vertex[below(3) / 2],
                         .fragment = shaders.fragment,
                         .vertex_buffers =
                             {{.attributes = {{.location = 0, .format = VertexFormat::float32x4},
                                              {.location = 1, .format = VertexFormat::float32x4, .offset = 16}}}},
                         .topology = Topology(below(5)),
                         .color = {{.blend = below(2) == 0 ? std::optional(blend_over) : std::nullopt}},
                         .depth = {.format = Format::depth32f, .clamp = below(3) == 0},
                         .samples = samples})
                    .value();
            const uint32_t count = 3 + below(below(8) == 0 ? 1000 : 60);
            const Buffer vertices = random_vertices(count), indices = random_indices(count);
            const uint32_t x = below(size.width), y = below(size.height);
            pass.draw({.pipeline = pipeline,
                       .groups = {textures},
                       .mesh = {.vertices = {vertices},
                                .indices = {below(3) == 0 ? BufferHandle() : indices.handle()},
                                .index_format = IndexFormat(below(2)),
                                .count = count,
                                .base_vertex = below(4) == 0 ? int32_t(random_()) >> below(32) : 0},
                       .instances = 1 + below(3),
                       .viewport = Viewport{{x / 2, y / 2, size.width - x, size.height - y}}});
        }
        device_.submit(std::move(pass)).value();
        std::vector<std::byte> pixels(size_t(4) * size.width * size.height);
        const Readback ticket = device_.readback(samples > 1 ? resolved : color).value();
        ticket.wait();
        ticket.copy_to(pixels).value();
        return pixels;
    }

private:
    uint32_t below(uint32_t end) { return uint32_t(random_() % end); }

    /// One in `rarity` is wild.
    float random_float(uint32_t rarity) {
        using Limits = std::numeric_limits<float>;
        constexpr std::array edges{0.f,     1.f,           Limits::infinity(), Limits::quiet_NaN(),
                                   0x1p31f, Limits::max(), Limits::min(),      Limits::denorm_min(),
                                   32000.f};
        if (below(rarity) != 0) return float(below(4096)) / 2048 - 0.75f;
        if (below(2) == 0) return std::bit_cast<float>(uint32_t(random_()));
        const float edge = edges[below(edges.size())];
        return below(2) == 0 ? edge : -edge;
    }

    Buffer random_vertices(uint32_t count) {
        const uint32_t rarity = 2 << below(6);
        std::vector<float> values(8 * count);
        for (float& value : values) value = random_float(rarity);
        return device_.create_buffer({.usage = Usage::vertex, .contents = bytes_of(values)}).value();
    }

    Buffer random_indices(uint32_t count) {
        std::vector<uint32_t> values(count);
        for (uint32_t& value : values)
            value = below(12) != 0 ? below(count) : below(2) == 0 ? ~0u : uint32_t(random_());
        return device_.create_buffer({.usage = Usage::index, .contents = bytes_of(values)}).value();
    }

    Texture random_texture(TextureType type, bool mipped) {
        const uint32_t width = 1 + below(20), height = has_faces(type) ? width : 1 + below(20);
        const uint32_t layers = type == TextureType::volume ? 1 + below(5) : type == TextureType::cube_array ? 12 : 1;
        constexpr std::array formats{Format::rgba8, Format::r8, Format::rgba16f, Format::rgba32f, Format::rgba8_srgb};
        Texture texture = device_
                              .create_texture({.size = {width, height},
                                               .format = formats[below(formats.size())],
                                               .type = type,
                                               .layers = layers,
                                               .levels = mipped ? uint32_t(std::bit_width(width | height)) : 1})
                              .value();
        for (uint32_t level = 0; level < texture.info.levels; ++level) {
            for (uint32_t layer = 0; layer < texture.info.layers_at(level); ++layer) {
                std::vector<uint8_t> texels(image_bytes(texture.info.format, level_size(texture.size(), level)));
                for (uint8_t& byte : texels) byte = uint8_t(random_() & 0xbf); // As floats, these are below 2.
                device_.write_texture(texture, {.level = level, .layer = layer}, bytes_of(texels)).value();
            }
        }
        return texture;
    }

    Group random_textures() {
        const std::array textures{random_texture(TextureType::flat, false), random_texture(TextureType::flat, true),
                                  random_texture(TextureType::cube, true), random_texture(TextureType::volume, true),
                                  random_texture(TextureType::cube_array, true)};
        std::array<Sampler, textures.size()> samplers;
        GroupDesc group;
        for (uint32_t slot = 0; slot < textures.size(); ++slot) {
            SamplerDesc desc{.wrap_u = Wrap(below(3)), .wrap_v = Wrap(below(3)), .wrap_w = Wrap(below(3))};
            if (below(2) == 0)
                desc.magnify = Filter(below(2)), desc.minify = Filter(below(2)), desc.mip = Filter(below(2));
            else if (below(2) == 0)
                desc.anisotropy = 4;
            samplers[slot] = device_.create_sampler(desc).value();
            group.bindings.push_back({.slot = slot, .texture = textures[slot], .sampler = samplers[slot]});
        }
        return device_.create_group(group).value();
    }

    Device& device_;
    std::mt19937 random_;
};

void expect_the_same_bytes(Device& alone, std::initializer_list<Device*> others) {
    const Shaders shaders;
    const char* asked = std::getenv("VERSO_FUZZ_SEEDS");
    const auto seeds = uint32_t(asked ? std::stoul(asked) : 30);
    uint32_t drawn = 0;
    for (uint32_t seed = 0; seed < seeds; ++seed) {
        const std::vector<std::byte> pixels = WildFrame(alone, seed).draw(shaders);
        for (Device* other : others) EXPECT_TRUE(pixels == WildFrame(*other, seed).draw(shaders)) << "seed " << seed;
        drawn += pixels != std::vector<std::byte>(pixels.size());
    }
    EXPECT_GT(drawn, seeds / 2); // Empty frames would test little.
}

TEST(WildDraws, GiveTheSameBytesOnAnyThreadsAndInstructionSet) {
    Device alone = open_device({.backend = Backend::soft, .threads = 1}).value();
#ifdef __x86_64__
    setenv("VERSO_SIMD", "avx2", 0);
#endif
    Device together = open_device({.backend = Backend::soft, .threads = 3}).value();
    Device background = open_device({.backend = Backend::soft, .threads = 3, .draw_in_background = true}).value();
    expect_the_same_bytes(alone, {&together, &background});
}

TEST(WildDraws, GiveTheSameBytesOnCuda) {
    Device soft = open_device({.backend = Backend::soft}).value();
    Result<Device> cuda = open_device({.backend = Backend::cuda});
    if (!cuda) GTEST_SKIP() << cuda.error().message;
    expect_the_same_bytes(soft, {&*cuda});
}

} // namespace
} // namespace verso
