// A GoogleTest test with a golden picture.
#include <verso/kit/golden.h>
#include <verso/verso.h>

#include "shaders.h"

#include <gtest/gtest.h>

static verso::Texture draw_triangle(verso::Device& device) {
    verso::Texture target = device.create_texture({.size = {64, 64}, .usage = verso::Usage::target}).value();
    const verso::PipelineDesc desc{.vertex = shaders().shader("triangle.vert").value(),
                                   .fragment = shaders().shader("triangle.frag").value()};
    const verso::Pipeline pipeline = device.create_pipeline(desc).value();
    verso::RenderPass pass = device.begin_pass({.color = {{.texture = target}}});
    pass.draw({.pipeline = pipeline, .mesh = {.count = 3}});
    device.submit(std::move(pass)).value();
    return target;
}

TEST(Triangle, LooksRight) {
    verso::Device device = verso::open_device().value();
    const verso::Texture picture = draw_triangle(device);
    EXPECT_EQ(verso::golden_mismatch("examples/golden_test/triangle.png", device, picture), "");
}
