// A store to the stack costs a card far more than arithmetic, and one loop that is left rolled puts an object there.
#include <verso/compiler/compile.h>
#include <verso/verso.h>

#include <gtest/gtest.h>

#include <cstdlib>

namespace verso::test {
namespace {

bool draws_with_no_stack(const char* kernels, const std::string& depth) {
    setenv("STAND_IN_NO_STACK", kernels, true);
    Device device = open_device({.backend = Backend::cuda}).value();
    const std::string vertex = "layout(location = 0) out float x; void main() { x = gl_VertexIndex % 2;"
                               "gl_Position = vec4(x, gl_VertexIndex / 2, " +
                               depth + ", 1); }";
    const char* fragment = "layout(location = 0) in float x; layout(location = 0) out vec4 color;"
                           "void main() { color = vec4(x); }";
    const Pipeline pipeline = device
                                  .create_pipeline({.vertex = compile_glsl(vertex, Stage::vertex).value(),
                                                    .fragment = compile_glsl(fragment, Stage::fragment).value(),
                                                    .depth = {Format::depth32f}})
                                  .value();
    const Texture color = device.create_texture({.size = {8, 8}, .usage = Usage::target}).value();
    const Texture depths =
        device.create_texture({.size = {8, 8}, .format = Format::depth32f, .usage = Usage::target}).value();
    RenderPass pass = device.begin_pass({.color = {{.texture = color}}, .depth = {.texture = depths, .clear = 1}});
    pass.draw({.pipeline = pipeline, .mesh = {.count = 3}});
    device.submit(std::move(pass)).value();
    const Readback done = device.work_done();
    done.wait();
    unsetenv("STAND_IN_NO_STACK");
    return bool(done.bytes());
}

TEST(StandInStack, AWholeOpaqueTriangleTakesNone) { EXPECT_TRUE(draws_with_no_stack("_nearest", "0.5")); }

TEST(StandInStack, ATriangleIsNotClippedAgainToShadeIt) {
    EXPECT_FALSE(draws_with_no_stack("find_nearest", "x - 0.5"));
    EXPECT_TRUE(draws_with_no_stack("shade_nearest", "x - 0.5"));
}

} // namespace
} // namespace verso::test
