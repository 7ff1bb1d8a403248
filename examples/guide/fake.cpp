// Shows a program a slow device, and then a lost one.
#include <verso/backends/fake.h>

#include <cstdio>

using namespace verso;

int main() {
    Fake fake;
    Device device = fake.open().value();
    Texture ids = device.create_texture({.size = {8, 8}, .label = "ids"}).value();

    fake.hold();
    Readback pick = device.readback(ids, Region{2, 3, 1, 1}).value();
    if (!pick.ready()) fake.lose_device();
    std::puts(pick.bytes().error().message.c_str());
    for (const std::string& command : fake.take_commands()) std::puts(command.c_str());
}
