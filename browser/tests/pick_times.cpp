// The main thread's time for a pick, in turns under the same drawing: by Picker, by a blocking readPixels, and by the
// fewest WebGL2 calls that read a pixel without blocking.
#include "load.h"

#include <emscripten/em_js.h>
#include <emscripten/html5.h>

#include <algorithm>
#include <cstdio>

// clang-format off
EM_JS(double, take_timer_milliseconds, (), {
    const spent = watched.timerMilliseconds;
    watched.timerMilliseconds = 0;
    return spent;
});

// From the framebuffer of the last pass.
EM_JS(uint32_t, read_id_blocking, (), {
    const gl = watched.gl, texel = new Uint32Array(4);
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, gl.getParameter(gl.DRAW_FRAMEBUFFER_BINDING));
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
    gl.readPixels(7, 9, 1, 1, gl.RGBA_INTEGER, gl.UNSIGNED_INT, texel);
    return texel[0];
});

EM_JS(void, ask_by_hand, (), {
    const gl = watched.gl;
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, gl.getParameter(gl.DRAW_FRAMEBUFFER_BINDING));
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, gl.packBuffer ||= gl.createBuffer());
    gl.bufferData(gl.PIXEL_PACK_BUFFER, 16, gl.STREAM_READ);
    gl.readPixels(7, 9, 1, 1, gl.RGBA_INTEGER, gl.UNSIGNED_INT, 0);
    gl.fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
});

// 0 until the id has arrived.
EM_JS(uint32_t, take_by_hand, (), {
    const gl = watched.gl, texel = new Uint32Array(1);
    if (gl.clientWaitSync(gl.fence, 0, 0) == gl.TIMEOUT_EXPIRED) return 0;
    gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, 0, texel);
    gl.deleteSync(gl.fence);
    return texel[0];
});
// clang-format on

namespace verso::test {
namespace {

constexpr uint32_t rounds = 41;

class Stopwatch {
public:
    auto time(auto step) {
        const double start = emscripten_performance_now();
        auto result = step();
        milliseconds += emscripten_performance_now() - start;
        return result;
    }
    double milliseconds = 0;
};

double median_of(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

Task<double> time_picker(Device& device, Load& load, uint32_t number, uint32_t steps) {
    Picker picker(device);
    Stopwatch watch;
    co_await NextFrame();
    load.draw(number, steps);
    take_timer_milliseconds();
    watch.time([&] { return picker.hover(load.frame(), {7, 9}); }).value();
    std::optional<Pick> pick;
    while (!(pick = watch.time([&] { return picker.take_hover(); }).value())) co_await NextFrame();
    if (pick->id != number) throw std::runtime_error("the picker's answer is wrong");
    co_return watch.milliseconds + take_timer_milliseconds();
}

Task<double> time_read_pixels(Device& device, Load& load, uint32_t number, uint32_t steps) {
    Stopwatch watch;
    co_await NextFrame();
    load.draw(number, steps);
    if (watch.time(read_id_blocking) != number) throw std::runtime_error("readPixels' answer is wrong");
    const Readback done = device.work_done();
    (co_await done).value();
    co_return watch.milliseconds;
}

Task<double> time_by_hand(Load& load, uint32_t number, uint32_t steps) {
    Stopwatch watch;
    co_await NextFrame();
    load.draw(number, steps);
    watch.time([] { return ask_by_hand(), true; });
    uint32_t id = 0;
    while ((id = watch.time(take_by_hand)) == 0) co_await NextFrame();
    if (id != number) throw std::runtime_error("the answer by hand is wrong");
    co_return watch.milliseconds;
}

} // namespace

Task<> time_picks(Backend backend) {
    Device ours = (co_await request_device({.backend = backend})).value();
    Device peer = (co_await request_device({.backend = Backend::gles})).value();
    Load our_load(ours), peer_load(peer);
    for (const uint32_t steps : {0u, 10u, 40u, 160u}) {
        std::vector<double> picker, blocking, by_hand;
        for (uint32_t number = 1; number <= rounds; ++number) {
            picker.push_back(co_await time_picker(ours, our_load, number, steps));
            blocking.push_back(co_await time_read_pixels(peer, peer_load, number, steps));
            by_hand.push_back(co_await time_by_hand(peer_load, number, steps));
        }
        const double ours_took = median_of(picker), peer_took = median_of(blocking);
        std::printf("| %s | %u | %.2f ms | %.2f ms | %.1fx | %.2f ms |\n",
                    backend == Backend::gles ? "WebGL2" : "WebGPU", steps, ours_took, peer_took, peer_took / ours_took,
                    median_of(by_hand));
    }
}

} // namespace verso::test
