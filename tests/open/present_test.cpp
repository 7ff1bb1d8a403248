#include <verso/verso.h>

#include "open/coded_picture.h"

#include <gtest/gtest.h>

#include <thread>

// After GoogleTest, whose names Xlib's macros would replace.
#include <X11/Xlib.h>
#include <X11/Xutil.h>

namespace verso {
namespace {

class Present : public testing::TestWithParam<Backend> {
protected:
    void SetUp() override {
        if (const Result<Device> device = open_device({.backend = GetParam()}); !device)
            GTEST_SKIP() << device.error().message;
        display = XOpenDisplay(nullptr);
        if (!display) GTEST_SKIP() << "There is no X server; run this under xvfb-run.";
        window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 16, 16, 0, 0, 0);
        XMapWindow(display, window);
        XSync(display, False);
        native = {.system = WindowSystem::x11, .display = display, .x11_window = window};
    }
    void TearDown() override {
        if (display) XCloseDisplay(display);
    }

    Device open(const NativeWindow& where) {
        return open_device({.backend = GetParam(),
                            .window = where,
                            .driver_validation = true,
                            .on_driver_message = [](std::string_view message) { ADD_FAILURE() << message; }})
            .value();
    }

    bool shows_now(Size size, uint8_t blue) const {
        XImage* image = XGetImage(display, window, 0, 0, size.width, size.height, AllPlanes, ZPixmap);
        bool same = true;
        for (uint32_t y = 0; y < size.height; ++y)
            for (uint32_t x = 0; x < size.width; ++x)
                same &= (XGetPixel(image, x, y) & 0xffffff) == (x * 7 << 16 | y * 9 << 8 | blue);
        XDestroyImage(image);
        return same;
    }

    /// A presentation reaches the window some time after its call.
    bool comes_to_show(Size size, uint8_t blue) const {
        for (int attempt = 0; attempt < 1000 && !shows_now(size, blue); ++attempt)
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        return shows_now(size, blue);
    }

    Display* display = nullptr;
    Window window = 0;
    NativeWindow native;
};

TEST_P(Present, TheWindowShowsStoredBytesThroughResizesAndChangesOfFormat) {
    Device device = open(native);
    for (const bool vsync : {true, false}) {
        const Surface surface = device.create_surface({.window = native, .vsync = vsync}).value();
        Size size{20, 12};
        uint8_t blue = vsync ? 10 : 100;
        for (const Format format : {Format::rgba8, Format::bgra8, Format::rgba8_srgb, Format::bgra8_srgb}) {
            size = {size.width + 3, size.height + 1};
            XResizeWindow(display, window, size.width, size.height);
            XSync(display, False);
            for (int frame = 0; frame < 5; ++frame)
                device.present(surface, make_picture(device, size, format, ++blue)).value();
            EXPECT_TRUE(comes_to_show(size, blue)) << name_of(format);
        }
    }
}

TEST_P(Present, AHiddenWindowOrAPictureOfAnotherSizeIsNoError) {
    Device device = open(native);
    const Surface surface = device.create_surface({.window = native}).value();
    EXPECT_TRUE(device.present(surface, make_picture(device, {9, 25}, Format::rgba8, 1)));
    XUnmapWindow(display, window);
    XSync(display, False);
    EXPECT_TRUE(device.present(surface, make_picture(device, {16, 16}, Format::rgba8, 2)));
    XMapWindow(display, window);
    XSync(display, False);
    EXPECT_TRUE(device.present(surface, make_picture(device, {16, 16}, Format::rgba8, 3)));
    EXPECT_TRUE(comes_to_show({16, 16}, 3));
}

TEST_P(Present, ADeviceOpenedWithoutTheWindowSaysSo) {
    Device device = open({});
    EXPECT_EQ(device.create_surface({.window = native}).error().code, ErrorCode::unavailable);
    EXPECT_FALSE(device.lost());
}

INSTANTIATE_TEST_SUITE_P(, Present, testing::Values(Backend::vulkan, Backend::gles),
                         [](const auto& backend) { return std::string(name_of(backend.param)); });

} // namespace
} // namespace verso
