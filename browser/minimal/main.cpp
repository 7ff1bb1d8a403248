// Draws a triangle and reads a pixel of it back, without ever blocking the page.
#include "shaders.h"

#include <verso/verso.h>

#include <cstdio>

verso::Task<> draw_and_read() {
    verso::Device device = (co_await verso::request_device()).value(); // WebGPU, or else WebGL2.
    const verso::Texture target = device.create_texture({.size = {64, 64}, .usage = verso::Usage::target}).value();
    const verso::Pipeline pipeline = device
                                         .create_pipeline({.vertex = shaders().shader("triangle.vert").value(),
                                                           .fragment = shaders().shader("triangle.frag").value()})
                                         .value();

    verso::RenderPass pass = device.begin_pass({.color = {{.texture = target, .clear = verso::Color{}}}});
    pass.draw({.pipeline = pipeline, .mesh = {.count = 3}});
    device.submit(std::move(pass)).value();

    const verso::Readback ticket = device.readback(target, verso::Region{32, 32, 1, 1}).value();
    const verso::Bytes pixel = (co_await ticket).value();
    std::printf("The middle is %d %d %d.\n", int(pixel[0]), int(pixel[1]), int(pixel[2]));
}

int main() {
    static const verso::Task<> task = draw_and_read(); // It goes on after main has returned.
}
