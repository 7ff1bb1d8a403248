// Each kind of shader that a back end patches where its driver lets samples past the scissor.
#include <verso/compiler/compile.h>
#include <verso/verso.h>

#include <gtest/gtest.h>

namespace verso {
namespace {

class SampleScissor : public testing::TestWithParam<Backend> {};

TEST_P(SampleScissor, BoundsDepthAloneAndShadersThatReadTheirPosition) {
    Result<Device> device =
        open_device({.backend = GetParam(), .driver_validation = true, .on_driver_message = [](std::string_view text) {
                         ADD_FAILURE() << text;
                     }});
    if (!device) GTEST_SKIP() << device.error().message;
    const Shader cover =
        compile_glsl(
            "void main() { gl_Position = vec4(ivec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1, 0.5, 1); }",
            Stage::vertex)
            .value();
    const Shader red =
        compile_glsl("layout(location = 0) out vec4 color; void main() { color = vec4(step(0., gl_FragCoord.x)); }",
                     Stage::fragment)
            .value();
    PipelineDesc desc{.vertex = cover, .color = {}, .depth = {.format = Format::depth32f}, .samples = 4};
    const Pipeline masks = device->create_pipeline(desc).value();
    desc.fragment = red;
    desc.color = {{.format = Format::r8}};
    const Pipeline paints = device->create_pipeline(desc).value();

    const auto target = [&](Format format, uint32_t samples) {
        return device->create_texture({.size = {8, 8}, .format = format, .samples = samples, .usage = Usage::target})
            .value();
    };
    const Texture color = target(Format::r8, 4), depth = target(Format::depth32f, 4), resolved = target(Format::r8, 1);
    RenderPass pass = device->begin_pass({.depth = {.texture = depth, .clear = 1.f}});
    pass.draw({.pipeline = masks, .mesh = {.count = 3}, .scissor = Region{3, 5, 2, 2}});
    device->submit(std::move(pass)).value();
    pass = device->begin_pass(
        {.color = {{.texture = color, .clear = Color{}, .resolve = resolved}}, .depth = {.texture = depth}});
    pass.draw({.pipeline = paints, .mesh = {.count = 3}, .scissor = Region{1, 2, 7, 6}});
    device->submit(std::move(pass)).value();

    std::array<uint8_t, 64> actual{}, expected{};
    const Readback ticket = device->read_texels(resolved).value();
    ticket.wait();
    ticket.copy_to(mutable_bytes_of(actual)).value();
    for (size_t y = 2; y < 8; ++y)
        for (size_t x = 1; x < 8; ++x) expected[8 * y + x] = x >= 3 && x < 5 && y >= 5 && y < 7 ? 0 : 255;
    EXPECT_EQ(actual, expected);
}

INSTANTIATE_TEST_SUITE_P(Each, SampleScissor,
                         testing::Values(Backend::soft, Backend::vulkan, Backend::gles, Backend::webgpu),
                         [](const auto& backend) { return std::string(name_of(backend.param)); });

} // namespace
} // namespace verso
