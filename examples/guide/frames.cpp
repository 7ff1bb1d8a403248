// Takes frames off the device while later ones are drawn: borrowed, and then into memory of its own.
#include <verso/verso.h>

#include <cstdio>
#include <deque>

using namespace verso;

namespace {

void draw(Device& device, const Texture& target, int frame) {
    const Color shade{frame / 255.0, 0, 0, 1};
    device.submit(device.begin_pass({.color = {{.texture = target, .clear = shade}}})).value();
}

void encode(const ImageView& picture) { std::printf("%d ", int(picture.bytes[0])); }

} // namespace

int main() {
    Device device = open_device().value();
    Texture target = device.create_texture({.size = {320, 240}, .usage = Usage::target}).value();

    std::deque<Readback> in_flight;
    for (int frame = 0; frame < 6; ++frame) {
        draw(device, target, frame);
        in_flight.push_back(device.readback(target).value());
        for (; in_flight.size() > (frame < 5 ? 2 : 0); in_flight.pop_front()) {
            in_flight.front().wait();
            encode(in_flight.front().pixels().value());
        }
    }

    std::vector<std::byte> mine(320 * 240 * 4);
    HostMemory registered = device.register_memory(mine).value();
    Readback ticket = device.readback_into(registered, target).value();
    ticket.wait();
    if (ticket.bytes()) encode({target.size(), Format::rgba8, mine});
}
