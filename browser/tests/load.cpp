#include "load.h"

#include "shaders.h"

#include <emscripten/html5.h>

namespace verso::test {

Load::Load(Device& device) : device_(device) {
    ids = device.create_texture({.size = {256, 256}, .format = Format::r32ui, .usage = Usage::target}).value();
    depth = device.create_texture({.size = ids.size(), .format = Format::depth32f, .usage = Usage::target}).value();
    pipeline_ = device
                    .create_pipeline({.vertex = shaders().shader("cover.vert").value(),
                                      .fragment = shaders().shader("load.frag").value(),
                                      .color = {{.format = Format::r32ui}},
                                      .depth = {.format = Format::depth32f}})
                    .value();
}

void Load::draw(uint32_t number, uint32_t steps) {
    RenderPass pass =
        device_.begin_pass({.color = {{.texture = ids, .clear = Color{}}}, .depth = {.texture = depth, .clear = 1}});
    pass.draw({.pipeline = pipeline_, .constants = bytes_of(std::array{number, steps}), .mesh = {.count = 3}});
    device_.submit(std::move(pass)).value();
    device_.flush();
}

PickFrame Load::frame() const { return {ids, depth, {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}}; }

void NextFrame::await_suspend(std::coroutine_handle<> coroutine) {
    const auto resume = [](double, void* address) {
        std::coroutine_handle<>::from_address(address).resume();
        return false;
    };
    emscripten_request_animation_frame(resume, coroutine.address());
}

} // namespace verso::test
