#include <verso/verso.h>

#include <cstdio>

int main() {
    verso::Device device = verso::open_device().value(); // The best GPU, else Verso's own rasterizer.
    verso::Texture target = device.create_texture({.size = {640, 480}, .usage = verso::Usage::target}).value();
    verso::RenderPass pass = device.begin_pass({.color = {{.texture = target, .clear = verso::Color{1, 0, 0, 1}}}});
    device.submit(std::move(pass)).value();

    verso::Readback frame = device.readback(target).value(); // Returns at once.
    frame.wait();                                            // Or frame.ready(), or co_await frame.
    verso::Bytes rgba = frame.bytes().value();               // Borrowed, with no copy.
    std::printf("%zu bytes, red is %d\n", rgba.size(), int(rgba[0]));
}
