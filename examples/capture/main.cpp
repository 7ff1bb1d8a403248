// Captures a fade from black to red as 4:2:0 video frames, without holding up the drawing.
#include <verso/kit/capture.h>
#include <verso/verso.h>

#include <cstdio>

static verso::Result<void> encode(const verso::CapturedFrame& frame) {
    std::printf("frame %d: %zu bytes, luma %d\n", int(frame.tag), frame.bytes.size(), int(frame.bytes[0]));
    return {};
}

static void draw(verso::Device& device, const verso::Texture& target, int frame) {
    const verso::Color color{frame / 9.0, 0, 0, 1};
    device.submit(device.begin_pass({.color = {{.texture = target, .clear = color}}})).value();
}

int main() {
    verso::Device device = verso::open_device().value();
    const verso::Texture target =
        device.create_texture({.size = {64, 36}, .usage = verso::Usage::target | verso::Usage::sampled}).value();

    auto stream = verso::CaptureStream::create(device, {.format = verso::CaptureFormat::i420}, encode).value();
    for (int frame = 0; frame < 10; ++frame) {
        draw(device, target, frame);
        stream.push(target, frame).value();
    }
    stream.drain().value();
}
