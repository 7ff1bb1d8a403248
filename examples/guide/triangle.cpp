// Draws a textured triangle, and reads the pixel at its center.
#include "triangle_shaders.h"

#include <verso/verso.h>

#include <cstdio>

using namespace verso;

int main() {
    Device device = open_device().value();

    const float corners[] = {-1, -1, 1, -1, 0, 1};
    const uint8_t yellow[] = {255, 255, 0, 255};
    Buffer vertices = device.create_buffer({.usage = Usage::vertex, .contents = bytes_of(corners)}).value();
    Texture picture = device.create_texture_from_pixels({.size = {1, 1}, .pixels = bytes_of(yellow)}).value();
    Texture target = device.create_texture({.size = {64, 64}, .usage = Usage::target, .label = "frame"}).value();

    const PipelineDesc desc{
        .vertex = triangle_shaders().shader("triangle.vert").value(),
        .fragment = triangle_shaders().shader("triangle.frag").value(),
        .vertex_buffers = {{.attributes = {{.location = 0, .format = VertexFormat::float32x2}}}},
    };
    Pipeline pipeline = device.create_pipeline(desc).value();
    Sampler sampler = device.create_sampler().value();
    Group material = device.create_group({.bindings = {{.slot = 0, .texture = picture, .sampler = sampler}}}).value();

    const float tint[] = {0, 1, 1, 1};
    const Mesh triangle{.vertices = {vertices}, .count = 3};
    RenderPass pass = device.begin_pass({.color = {{.texture = target, .clear = Color{}}}});
    pass.draw({.pipeline = pipeline, .groups = {material}, .constants = bytes_of(tint), .mesh = triangle});
    if (Result<void> submitted = device.submit(std::move(pass)); !submitted) {
        std::puts(submitted.error().message.c_str());
        return 1;
    }

    Readback center = device.readback(target, Region{32, 32, 1, 1}).value();
    center.wait();
    const Bytes rgba = center.bytes().value();
    std::printf("center is %d %d %d\n", int(rgba[0]), int(rgba[1]), int(rgba[2]));
}
