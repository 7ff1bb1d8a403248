// wgpu-native ends the process on many calls to a lost device. The back end must make none of them.
#include "backends/webgpu/driver.h"

#include <verso/verso.h>

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>

namespace verso::test {
namespace {

class WebgpuLoss : public testing::Test {
protected:
    void SetUp() override {
        Result<Device> opened = open_device({.backend = Backend::webgpu, .on_lost = [&](const Error&) { ++losses; }});
        if (!opened) GTEST_SKIP() << opened.error().message;
        device = std::make_unique<Device>(std::move(*opened));
        texture = device->create_texture_from_pixels({{128, 128}, Format::rgba8, pixels}).value();
    }

    /// Leaves it as wgpu itself does when a call to Vulkan fails.
    void lose() const {
        void* library = dlopen("libwgpu_native.so", RTLD_NOW | RTLD_NOLOAD);
        const auto destroy = reinterpret_cast<decltype(&wgpuDeviceDestroy)>(dlsym(library, "wgpuDeviceDestroy"));
        destroy(webgpu::device_of(core::driver_of(*device)));
        dlclose(library);
    }

    const std::vector<std::byte> pixels = std::vector(size_t(128) * 128 * 4, std::byte{7});
    int losses = 0;
    std::unique_ptr<Device> device;
    Texture texture;
};

TEST_F(WebgpuLoss, IsReportedAsSuchByMakingAResource) {
    lose();
    const Result<Buffer> buffer = device->create_buffer({.size = 4});
    ASSERT_FALSE(buffer);
    EXPECT_EQ(buffer.error().code, ErrorCode::device_lost) << buffer.error().message;
    EXPECT_EQ(losses, 1);
}

TEST_F(WebgpuLoss, EndsPendingTicketsAndKeepsArrivedBytes) {
    const Readback arrived = device->readback(texture).value();
    arrived.wait();
    const Readback in_flight = device->readback(texture).value();
    const Readback held_back = (device->flush(), device->readback(texture).value());
    lose();
    held_back.wait();
    ASSERT_FALSE(held_back.bytes());
    EXPECT_EQ(held_back.bytes().error().code, ErrorCode::device_lost);
    EXPECT_TRUE(in_flight.ready());
    device.reset();
    EXPECT_TRUE(std::ranges::equal(arrived.bytes().value(), pixels));
    EXPECT_EQ(losses, 1);
}

} // namespace
} // namespace verso::test
