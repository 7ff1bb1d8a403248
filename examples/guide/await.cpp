// Awaits a buffer's bytes in a coroutine, while the frame loop goes on.
#include <verso/verso.h>

#include <cstdio>

using namespace verso;

namespace {

Task<> print_count(BufferReader reader) {
    uint32_t count = 0;
    if (co_await reader.resolve_into(0, sizeof count, mutable_bytes_of(count))) std::printf("count is %u\n", count);
}

} // namespace

int main() {
    Device device = open_device().value();
    Buffer counter = device.create_buffer({.usage = Usage::readback, .contents = bytes_of(42u)}).value();

    Task<> printing = print_count(device.reader(counter));
    while (!printing.done()) device.poll(); // A real program draws a frame here.
}
