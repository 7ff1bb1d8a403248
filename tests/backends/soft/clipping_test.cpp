#include <verso/compiler/compile.h>
#include <verso/verso.h>

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace verso {
namespace {

// With reversed depth and no far plane, z is the near plane's distance at every vertex, however small that is.
TEST(Clipping, AFloorThatPassesTheEyeKeepsItsDepthAtAnyNearPlane) {
    Device device = open_device({.backend = Backend::soft}).value();
    const PipelineDesc desc{
        .vertex =
            compile_glsl("layout(location = 0) in vec4 at; void main() { gl_Position = at; }", Stage::vertex).value(),
        .vertex_buffers = {{.attributes = {{0, VertexFormat::float32x4}}}},
        .color = {},
        .depth = {Format::depth32f, Compare::greater}};
    const Pipeline pipeline = device.create_pipeline(desc).value();
    constexpr uint32_t side = 16;
    const Texture depth =
        device.create_texture({.size = {side, side}, .format = Format::depth32f, .usage = Usage::target}).value();

    std::mt19937 random(1);
    const auto about = [&](float value) { return value * (1 + float(random() % 1000) / 1000); };
    for (int exponent = -2; exponent > -90; --exponent) {
        const float nearest = std::ldexp(1.0f, exponent);
        const std::array corners{about(-90), -1.f,      nearest,     about(-3), about(90), -1.f,
                                 nearest,    about(-3), about(0.1f), -1.f,      nearest,   about(90)};
        const Buffer floor = device.create_buffer({.usage = Usage::vertex, .contents = bytes_of(corners)}).value();
        RenderPass pass = device.begin_pass({.depth = {depth, 0.0f}});
        pass.draw({.pipeline = pipeline, .mesh = {.vertices = {floor}, .count = 3}});
        device.submit(std::move(pass)).value();

        std::array<std::array<float, side>, side> rows{};
        device.read_texels(depth).value().copy_to(mutable_bytes_of(rows)).value();
        for (uint32_t y = side / 2; y < side; ++y) {
            const float below_horizon = (float(y) + 0.5f) * 2 / side - 1; // Which is 1 / w there.
            ASSERT_NEAR(rows[y][side / 2] / nearest, below_horizon, 1e-3) << "near 2^" << exponent << ", row " << y;
        }
    }
}

} // namespace
} // namespace verso
