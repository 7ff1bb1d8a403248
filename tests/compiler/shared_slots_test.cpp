// Textures and samplers that share slots, as HLSL's registers make them, run on each back end.
#include "compiler/other_compilers.h"

#include <fmt/core.h>

namespace verso::test {
namespace {

TEST_P(OtherCompilers, OneStageMayOnlyFetchFromASharedSlot) {
    const Shader vertex = compile_glsl(R"(
        #extension GL_EXT_samplerless_texture_functions : require
        layout(binding = 0) uniform texture2D picture;
        void main() {
            gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, texelFetch(picture, ivec2(0), 0).a);
        })",
                                       Stage::vertex)
                              .value();
    const Shader fragment = compile_glsl(R"(
        layout(binding = 0) uniform sampler smooth_one;
        layout(binding = 0) uniform texture2D picture;
        layout(location = 0) out vec4 color;
        void main() { color = texture(sampler2D(picture, smooth_one), vec2(0.5)); })",
                                         Stage::fragment)
                                .value();
    const Texture picture = upload({1, 1}, Format::rgba8, Words{0xff302010});
    const Sampler sampler = device().create_sampler().value();
    EXPECT_EQ(drawn(vertex, fragment, {{.texture = picture, .sampler = sampler}}), Words(2, 0xff302010));
}

TEST_P(OtherCompilers, OneStageMayOnlyUseTheSamplerOfASharedSlot) {
    const std::string resources = R"(
        layout(binding = 0) uniform sampler shared_one;
        layout(binding = 0) uniform texture2D first;
        layout(binding = 1) uniform texture2D second;)";
    const Texture first = upload({2, 1}, Format::rgba8, Words{0x10, 0x20});
    const Texture second = upload({2, 1}, Format::rgba8, Words{0x30, 0x40});
    const Sampler nearest = device().create_sampler({Filter::nearest, Filter::nearest, Filter::nearest}).value();
    const std::vector<Binding> bindings{{.texture = first, .sampler = nearest}, {.slot = 1, .texture = second}};
    const char* sample_first = "textureLod(sampler2D(first, shared_one), vec2(0.6), 0).r";
    const char* sample_second = "textureLod(sampler2D(second, shared_one), vec2(0.6), 0).r";
    const char* fetch_first = "texelFetch(first, ivec2(0), 0).r";
    for (const auto& [red, green, expected] : {std::tuple{sample_second, sample_first, 0xff002040},
                                               {sample_first, sample_second, 0xff004020},
                                               {fetch_first, sample_second, 0xff004010}}) {
        const std::string vertex = fmt::format(R"(
            #extension GL_EXT_samplerless_texture_functions : require
            {} layout(location = 0) out float red;
            void main() {{
                gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1);
                red = {};
            }})",
                                               resources, red);
        const std::string fragment = fmt::format(R"({} layout(location = 0) in float red;
            layout(location = 0) out vec4 color;
            void main() {{ color = vec4(red, {}, 0, 1); }})",
                                                 resources, green);
        EXPECT_EQ(drawn(compile_glsl(vertex, Stage::vertex).value(), compile_glsl(fragment, Stage::fragment).value(),
                        bindings),
                  Words(2, expected));
    }
}

TEST_P(OtherCompilers, TexturesMayUseEachOthersSamplers) {
    const Shader fragment = compile_glsl(R"(
        layout(binding = 0) uniform texture2D first;
        layout(binding = 0) uniform sampler sharp;
        layout(binding = 1) uniform texture2D second;
        layout(binding = 1) uniform sampler soft;
        layout(location = 0) out vec4 color;
        void main() {
            color = texture(sampler2D(first, soft), vec2(0.5)) + texture(sampler2D(second, sharp), vec2(0.6));
        })",
                                         Stage::fragment)
                                .value();
    const Texture first = upload({2, 1}, Format::rgba8, Words{0x10, 0x30});
    const Texture second = upload({2, 1}, Format::rgba8, Words{0x4000, 0x8000});
    const Sampler nearest = device().create_sampler({Filter::nearest, Filter::nearest, Filter::nearest}).value();
    const Sampler linear = device().create_sampler().value();
    EXPECT_EQ(drawn(cover(), fragment,
                    {{.texture = first, .sampler = nearest}, {.slot = 1, .texture = second, .sampler = linear}}),
              Words(2, 0x8020));
}

} // namespace
} // namespace verso::test
