// Faults that show only after many frames or many devices.
#include <verso/verso.h>

#include <gtest/gtest.h>

#include <atomic>
#include <filesystem>
#include <thread>

namespace {
std::atomic<uint64_t> allocations = 0;
}

[[gnu::noinline]] void* operator new(size_t size) {
    ++allocations;
    if (void* memory = std::malloc(size)) return memory;
    throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t) noexcept { std::free(memory); }

namespace verso {
namespace {

/// Clears a target to each frame's number, with `depth` reads in flight. Returns how many showed another.
uint32_t count_wrong_frames(Device& device, Size size, uint32_t frames, uint32_t depth,
                            const std::function<void(uint32_t)>& after_frame = {}) {
    const Texture target = device.create_texture({.size = size, .usage = Usage::target}).value();
    std::vector<Readback> ring(depth);
    uint32_t wrong = 0;
    for (uint32_t frame = 0; frame < frames + depth; ++frame) {
        Readback& ticket = ring[frame % depth];
        if (ticket) {
            ticket.wait();
            const Bytes pixel = ticket.bytes().value().last(4);
            wrong += (uint32_t(pixel[0]) | uint32_t(pixel[1]) << 8 | uint32_t(pixel[2]) << 16) != frame - depth;
            ticket = {};
        }
        const Color number{frame % 256 / 255.0, (frame >> 8) % 256 / 255.0, (frame >> 16) / 255.0, 1};
        device.submit(device.begin_pass({.color = {{.texture = target, .clear = number}}})).value();
        ticket = device.readback(target).value();
        if (after_frame) after_frame(frame);
    }
    return wrong;
}

ptrdiff_t count_entries(const char* folder) { return std::distance(std::filesystem::directory_iterator(folder), {}); }

class Endurance : public testing::TestWithParam<Backend> {
protected:
    static Device open() { return open_device({.backend = GetParam()}).value(); }
};

TEST_P(Endurance, EachOf300000TinyFramesShowsItsIndex) {
    Device device = open();
    EXPECT_EQ(count_wrong_frames(device, {1, 1}, 300'000, 64), 0);
}

TEST_P(Endurance, TenThousandCapturesAllocateNothingAfterTheFirstHundred) {
    Device device = open();
    // Pools grow to the most work that was ever in flight. Get there now, and not whenever the device first lags.
    const Texture slow = device.create_texture({.size = {2048, 2048}, .usage = Usage::target}).value();
    const auto fall_behind = [&](uint32_t) {
        device.submit(device.begin_pass({.color = {{.texture = slow, .clear = Color{1}}}})).value();
        device.flush();
    };
    EXPECT_EQ(count_wrong_frames(device, {64, 64}, 16, 16, fall_behind), 0);

    uint64_t settled = 0, last = 0;
    const auto count = [&](uint32_t frame) {
        device.flush();
        (frame < 100 - 32 ? settled : last) = allocations;
    };
    EXPECT_EQ(count_wrong_frames(device, {64, 64}, 10'000, 3, count), 0);
    EXPECT_EQ(last - settled, 0);
}

TEST_P(Endurance, TwoHundredDevicesLeaveNoThreadOrDescriptor) {
    const auto live_once = [] {
        Device device = open();
        EXPECT_EQ(count_wrong_frames(device, {256, 256}, 2, 1), 0);
    };
    live_once(); // A driver may keep threads of its own for the process.
    const ptrdiff_t threads = count_entries("/proc/self/task"), descriptors = count_entries("/proc/self/fd");
    for (int life = 0; life < 200; ++life) live_once();
    // A thread that has been joined stays listed for a moment.
    for (int tries = 0; tries < 100 && count_entries("/proc/self/task") > threads; ++tries)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    EXPECT_LE(count_entries("/proc/self/task"), threads);
    EXPECT_LE(count_entries("/proc/self/fd"), descriptors);
}

TEST_P(Endurance, EightThreadsEachDrawOnTheirOwnDevice) {
    std::array<std::jthread, 8> threads;
    for (std::jthread& thread : threads)
        thread = std::jthread([] {
            for (int life = 0; life < 3; ++life) {
                Device device = open();
                EXPECT_EQ(count_wrong_frames(device, {16, 16}, 50, 3), 0);
            }
        });
}

INSTANTIATE_TEST_SUITE_P(On, Endurance, testing::Values(Backend::soft, Backend::vulkan, Backend::gles, Backend::webgpu),
                         [](const auto& info) { return std::string(name_of(info.param)); });

} // namespace
} // namespace verso
