// Lookups take shortcuts where neighboring pixels read neighboring texels, and those must not change a bit.
#include <verso/compiler/compile.h>
#include <verso/verso.h>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace verso {
namespace {

constexpr Size size{45, 21}, picture{56, 30}; // The picture reaches past the texture.

class Lookups : public testing::TestWithParam<Format> {
protected:
    /// With some zeros of both signs and some infinities, in whichever format.
    Texture random_texture(Size sides, uint32_t levels = 1) {
        std::vector<uint16_t> halves((size_t(sides.width) * sides.height * info_of(GetParam()).block_bytes + 1) / 2);
        constexpr std::array<uint16_t, 6> special{0, 0, 0x8000, 0x7c00, 0x7f80, 0x07c0};
        for (uint16_t& half : halves)
            half = random() % 4 == 0 ? special[random() % special.size()] : uint16_t(random());
        Texture made = device.create_texture({.size = sides, .format = GetParam(), .levels = levels}).value();
        device
            .write_texture(made, {},
                           bytes_of(halves).first(size_t(sides.width) * sides.height * info_of(GetParam()).block_bytes))
            .value();
        return made;
    }

    /// `lookup` reads `t` at `at`, in texels. With `hidden`, that is multiplied by a 1 that hides how evenly it
    /// changes.
    Pipeline pipeline_for(std::string_view lookup, bool hidden) {
        return pipeline_of(fmt::format(R"(
            precise vec2 at = (gl_FragCoord.xy * place.xy + place.zw) * {};
            vec2 uv = at / vec2(textureSize(t, 0));
            color = {};)",
                                       hidden ? "(gl_FragCoord.x / gl_FragCoord.x)" : "1.0", lookup));
    }

    Pipeline pipeline_of(std::string_view body) {
        const std::string source = fmt::format(R"(#version 450
            layout(binding = 0) uniform sampler2D t;
            layout(binding = 1) uniform sampler2D twin;
            layout(push_constant) uniform Place {{ vec4 place; }};
            layout(location = 0) out vec4 color;
            void main() {{ {} }})",
                                               body);
        return device
            .create_pipeline({.vertex = vertex,
                              .fragment = compile_glsl(source, Stage::fragment).value(),
                              .color = {{Format::rgba32f}}})
            .value();
    }

    std::vector<std::byte> draw(const Pipeline& pipeline, const Texture& texture, const Sampler& sampler,
                                std::array<float, 4> place) {
        return draw(pipeline,
                    device.create_group({.bindings = {{.slot = 0, .texture = texture, .sampler = sampler}}}).value(),
                    place);
    }

    std::vector<std::byte> draw(const Pipeline& pipeline, const Group& group, std::array<float, 4> place,
                                std::optional<Region> scissor = {}) {
        RenderPass pass = device.begin_pass({.color = {{target, Color{}}}});
        pass.draw({.pipeline = pipeline,
                   .groups = {group},
                   .constants = bytes_of(place),
                   .mesh = {.count = 3},
                   .scissor = scissor});
        device.submit(std::move(pass)).value();
        std::vector<std::byte> bytes(size_t(picture.width) * picture.height * sizeof(float[4]));
        const Readback ticket = device.read_texels(target).value();
        ticket.wait();
        ticket.copy_to(bytes).value();
        return bytes;
    }

    std::mt19937 random{1};
    Device device = open_device({.backend = Backend::soft, .threads = 1}).value();
    Texture target =
        device.create_texture({.size = picture, .format = Format::rgba32f, .usage = Usage::target}).value();
    Shader vertex = compile_glsl(R"(#version 450
        void main() { gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1); })",
                                 Stage::vertex)
                        .value();
};

TEST_P(Lookups, ShortcutsChangeNoBit) {
    const std::array<std::array<float, 4>, 6> places{
        {{1, 1, 0, 0}, {1, 1, -3, -2}, {1, 1, 0.25f, -1.5f}, {0.4f, 0.7f, 0, 0}, {2, 1, 0, 0.5f}, {-1, 1, 40, 0}}};
    const Texture texture = random_texture(size), thin = random_texture({2, 5});
    const std::array samplers{device.create_sampler().value(),
                              device.create_sampler({.wrap_u = Wrap::repeat, .wrap_v = Wrap::mirror}).value(),
                              device.create_sampler({Filter::nearest, Filter::nearest, Filter::nearest}).value()};
    for (const char* lookup : {"texture(t, uv)", "texelFetch(t, ivec2(floor(at)), 0)", "textureGather(t, uv)"}) {
        const Pipeline plain = pipeline_for(lookup, false), hidden = pipeline_for(lookup, true);
        for (const Texture* image : {&texture, &thin})
            for (const Sampler& sampler : samplers)
                for (const std::array<float, 4>& place : places) {
                    const std::vector<std::byte> drawn = draw(plain, *image, sampler, place);
                    ASSERT_TRUE(drawn == draw(hidden, *image, sampler, place))
                        << fmt::format("{} at {}", lookup, fmt::join(place, ", "));
                    if (image == &texture) {
                        ASSERT_GT(std::ranges::count_if(drawn, [](std::byte byte) { return byte != std::byte(); }),
                                  100);
                    }
                }
    }
}

/// A shader's code depends on what is bound, so one pipeline must follow each change of it.
TEST_P(Lookups, OnePipelineServesEachKindOfTextureAndSampler) {
    const Pipeline shared = pipeline_for("texture(t, uv)", false);
    const Texture other = device.create_texture({.size = {8, 8}, .format = Format::rg16f, .levels = 3}).value();
    const Texture texture = random_texture(size);
    const Sampler clamping = device.create_sampler({Filter::nearest, Filter::nearest, Filter::nearest}).value();
    const Sampler repeating =
        device.create_sampler({Filter::nearest, Filter::nearest, Filter::nearest, Wrap::repeat}).value();

    const std::vector<std::byte> first = draw(shared, texture, clamping, {1, 1, 0, 0});
    EXPECT_FALSE(draw(shared, other, clamping, {1, 1, 0, 0}) == first);
    const std::vector<std::byte> repeated = draw(shared, texture, repeating, {1, 1, 0, 0});
    EXPECT_FALSE(repeated == first);
    EXPECT_TRUE(draw(shared, texture, repeating, {1, 1, size.width, 0}) == repeated);
    EXPECT_TRUE(draw(shared, texture, clamping, {1, 1, 0, 0}) == first);
}

/// The discard cuts the shader in two, between the address that its lookups share and the second's load. The lanes past
/// the only packet must not take that address from what another shader has left behind.
TEST_P(Lookups, IdleLanesStayInsideTheTexture) {
    const Pipeline litters = pipeline_of(R"(
        int words[256];
        for (int i = 0; i < 256; ++i) words[i] = 0x7fffff00 + i;
        color = texture(t, place.xy) + texture(twin, place.xy) + words[int(gl_FragCoord.x)];)");
    const Pipeline cut = pipeline_of(R"(
        if (texture(t, gl_FragCoord.xy * place.xy).r == place.z) discard;
        color = texture(twin, gl_FragCoord.xy * place.xy);
        for (int i = 0; i < int(place.w); ++i) color = sin(color);)");
    const Texture texture = random_texture(size);
    const Sampler sampler = device.create_sampler({Filter::nearest, Filter::nearest, Filter::nearest}).value();

    const Group group = device
                            .create_group({.bindings = {{.slot = 0, .texture = texture, .sampler = sampler},
                                                        {.slot = 1, .texture = texture, .sampler = sampler}}})
                            .value();

    const std::vector<std::byte> clean = draw(cut, group, {0.1f, 0.1f, -7, 1}, Region{0, 0, 4, 2});
    draw(litters, group, {}, Region{0, 0, 8, 8}); // One full batch.
    EXPECT_TRUE(draw(cut, group, {0.1f, 0.1f, -7, 1}, Region{0, 0, 4, 2}) == clean);
}

/// Where each lane has its own level, taps wrap in another way, and a large image's texels are asked for ahead.
TEST_P(Lookups, TheFirstOfManyLevelsReadsAsTheOnlyOneDoes) {
    const Pipeline pipeline =
        pipeline_for("abs(textureLod(t, uv, gl_FragCoord.z))", false); // A zero may differ in sign.
    for (const Size sides : {size, Size{700, 400}}) {
        random.seed(2);
        const Texture only = random_texture(sides);
        random.seed(2);
        const Texture many = random_texture(sides, 3);
        for (const auto& [across, down] :
             {std::pair(Wrap::repeat, Wrap::repeat), {Wrap::repeat, Wrap::clamp}, {Wrap::mirror, Wrap::repeat}}) {
            const Sampler sampler = device.create_sampler({.wrap_u = across, .wrap_v = down}).value();
            EXPECT_TRUE(draw(pipeline, many, sampler, {0.7f, 0.9f, -9, -4}) ==
                        draw(pipeline, only, sampler, {0.7f, 0.9f, -9, -4}));
        }
    }
}

class LoopedLookups : public Lookups {};

/// A loop whose bounds are constants is written out. Adding a zero that only the draw knows keeps it a loop.
TEST_P(LoopedLookups, CountedLoopsGiveWhatOthersDo) {
    const Texture texture = random_texture(size);
    const Sampler sampler = device.create_sampler().value();
    for (const char* loop : {
             "for (int i = ZERO; i < 3; ++i) sum += tap(i, 0);",
             "for (int i = ZERO + 2; i >= -2; i -= 2) sum = sum / 2 + tap(0, i);",
             "for (int i = ZERO; i < 0; ++i) sum += tap(i, 0);",
             "for (float x = ZERO - 1.0; x <= 1.0; x += 0.5) sum += tap(x, x);",
             "int i = ZERO + 1; for (; i < 20; i *= 3) sum += tap(i, 1); sum.x = i;",
             "for (int y = ZERO; y < 3; ++y) for (int x = y; x < 3; ++x) sum += tap(x, y);",
             "for (int i = ZERO; i < 4; ++i) if (tap(i, 0).r > 0.5) sum += tap(0, i); else sum = sum.yzwx;",
             "for (int i = ZERO; i < 3; ++i) for (float r = tap(i, 0).r + 0.1; r < 1; r *= 2) sum += r;",
             "for (int i = ZERO; i < 5; ++i) { if (tap(i, 0).r > 0.6) break; sum += 1; }",
             "vec4 b = vec4(2); for (int i = ZERO; i < 3; ++i) { vec4 a = sum; sum = b + tap(i, i); b = a; }",
         }) {
        const auto drawn_with = [&](std::string_view zero) {
            const Pipeline pipeline = pipeline_of(fmt::format(R"(
                #define ZERO {}
                #define tap(across, down) texture(t, (gl_FragCoord.xy + vec2(across, down)) / 64)
                precise vec4 sum = tap(0, 0);
                {}
                color = sum;)",
                                                              zero, loop));
            return draw(pipeline, texture, sampler, {});
        };
        const std::vector<std::byte> drawn = drawn_with("0");
        EXPECT_TRUE(drawn == drawn_with("int(place.x)")) << loop;
        EXPECT_GT(std::ranges::count_if(drawn, [](std::byte byte) { return byte != std::byte(); }), 100) << loop;
    }
}

TEST_P(LoopedLookups, DiscardsAndLoopsReachEveryLaneOfALongBatch) {
    const Texture texture = random_texture(size);
    const Sampler sampler = device.create_sampler().value();
    const auto drawn_with = [&](std::string_view leaving) {
        const Pipeline pipeline = pipeline_of(fmt::format(R"(
            color = texture(t, gl_FragCoord.xy / 64);
            for (int i = 0; i < int(gl_FragCoord.x) % 5; ++i) color += 1;
            if (int(gl_FragCoord.x * gl_FragCoord.y) % 3 == 0) {};)",
                                                          leaving));
        return draw(pipeline, texture, sampler, {});
    };
    EXPECT_TRUE(drawn_with("discard") == drawn_with("color = vec4(0)"));
    EXPECT_FALSE(drawn_with("discard") == drawn_with(""));
}

INSTANTIATE_TEST_SUITE_P(Bytes, LoopedLookups, testing::Values(Format::rgba8));
INSTANTIATE_TEST_SUITE_P(Formats, Lookups,
                         testing::Values(Format::r8, Format::rg8, Format::rgba8, Format::rgba8_srgb, Format::r16f,
                                         Format::rgba16f, Format::rg11b10f, Format::r32f, Format::rg32f,
                                         Format::rgba32f),
                         [](const auto& test) { return std::string(name_of(test.param)); });

} // namespace
} // namespace verso
